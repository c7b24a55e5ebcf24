// A character's motion from one entry to the next.
//
// Each number follows a cubic Hermite curve, whose slopes come from the entries on either side, so
// speeds do not jump at each packet. The slopes are limited as by Fritsch and Butland, so a curve
// never passes its ends: a foot that lands does not dip, and a bone that stops stays still.
#pragma once

#include <span>
#include <vector>

#include "sinew/replication.h"
#include "solvers/replication/packet.h"

namespace sinew::replication {

class Segment {
 public:
  // The entries are of one epoch, by rising tick. Any but `from` may be null. With no `to`, it
  // holds still.
  void Set(const Quantizer& quantizer, const Entry* before, const Entry& from, const Entry* to,
           const Entry* after);

  // Fills in the moment, the root and the bones, whose numbers go into `numbers`.
  void Evaluate(double tick, std::span<float> numbers, Pose& pose) const;

  size_t number_count() const { return from_.size(); }

 private:
  double start_ = 0;
  double length_ = 0;  // In ticks.
  Vec3d origin_;       // The root's translations are from here, so that floats will do.
  // Every node's rotation, then their translations, then their scales.
  std::vector<float> from_;
  std::vector<float> change_;
  std::vector<float> from_slope_;
  std::vector<float> to_slope_;
};

Moment MomentOf(double tick);

}  // namespace sinew::replication

// Reads one looped cycle of a gait: how the ground goes by, when each foot is on it, and from those
// the gait's style.
//
// A planted foot is low, and goes back with the ground. So the ground's velocity is the one that
// the most low feet agree on.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "solvers/locomotion/study/body_trace.h"

namespace sinew {

// In cycles. `up` is after `down`, and may be past 1.
struct FootContact {
  float down;
  float up;
};

class Footfalls {
 public:
  // The last frame of `cycle` repeats its first.
  Footfalls(BodyTrace cycle, const WalkingBody& body);

  // How far the body goes in the cycle.
  Planar stride() const { return stride_; }
  // The mean height of the feet when they bear the body.
  float floor() const;
  // Nothing if the foot never keeps pace with the ground.
  std::optional<FootContact> FindContact(size_t leg) const;
  // Its phase is 0 in the middle of the first contact.
  LegStyle StyleOf(size_t leg, const FootContact& contact, const FootContact& first) const;

 private:
  size_t count() const { return cycle_.size() - 1; }
  TracedFrame::Foot FootAt(size_t leg, float cycles) const;
  // From a frame to the next, for each cycle.
  Planar VelocityAt(size_t leg, size_t frame) const;
  bool IsLow(size_t leg, size_t frame) const;
  void FindStride();

  BodyTrace cycle_;
  const WalkingBody& body_;
  std::vector<float> floors_;  // For each foot.
  Planar stride_;
};

// The frames of the longest stretch in which no foot steps, if that is most of `trace`.
std::optional<std::pair<size_t, size_t>> StandingStretch(const BodyTrace& trace, size_t legs);
// How the feet stand, on average.
GaitStyle StandingStyle(const BodyTrace& trace, const WalkingBody& body);

}  // namespace sinew

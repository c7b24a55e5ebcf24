// A BVH's channels as each joint's local transform.
#pragma once

#include <Eigen/Geometry>
#include <cstddef>
#include <string>
#include <vector>

#include "tools/importers/bvh/bvh_parser.h"

namespace sinew {

// Most writers put a joint's whole translation in its position channels, and some only the change
// from its OFFSET. Nothing in the file says which, so every frame votes.
class BvhSampler {
 public:
  explicit BvhSampler(const BvhFile& bvh);

  Eigen::Vector3d Translation(size_t frame, const BvhJoint& joint) const;
  Eigen::Quaterniond Rotation(size_t frame, const BvhJoint& joint) const;
  Eigen::Vector3d Scale(size_t frame, const BvhJoint& joint) const;

  // How it reads position channels, where the other reading would differ. Lines for a person.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  // Each channel's frames, weighted by its part of the OFFSET.
  struct Votes {
    double whole = 0;   // The value is near the OFFSET.
    double change = 0;  // It is near 0, or beyond: a bone of no length, or hips under the floor.
    double all = 0;
  };

  Votes CountVotes(bool of_roots) const;
  double Value(size_t frame, const BvhChannel& channel) const {
    return bvh_.values[frame * bvh_.columns + channel.column];
  }

  const BvhFile& bvh_;
  bool roots_add_ = false;
  bool others_add_ = false;
  std::vector<std::string> notes_;
};

}  // namespace sinew

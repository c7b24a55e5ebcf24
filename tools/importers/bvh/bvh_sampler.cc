#include "tools/importers/bvh/bvh_sampler.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"

namespace sinew {

BvhSampler::BvhSampler(const BvhFile& bvh) : bvh_(bvh) {
  const auto note = [&](const char* whose, bool add) {
    notes_.push_back(
        absl::StrCat("position channels ", whose, " are read as ",
                     add ? "changes from OFFSET" : "whole translations, in place of OFFSET",
                     ", which fits the frames better"));
  };
  // A root's OFFSET is often just where the take starts, and it may go anywhere from there.
  const Votes roots = CountVotes(true);
  roots_add_ = roots.whole == 0 && roots.change > roots.all / 2;
  if (roots.all > 0) note("of the root", roots_add_);

  const Votes others = CountVotes(false);
  others_add_ = others.change > others.whole && others.change > others.all / 3;
  if (others.all > 0) note("below the root", others_add_);
}

BvhSampler::Votes BvhSampler::CountVotes(bool of_roots) const {
  // The hips of one who lies on the floor are at a tenth of their standing height.
  constexpr double kNearZero = 0.06;
  constexpr double kNearOffset = 0.25;
  Votes votes;
  for (const BvhJoint& joint : bvh_.joints) {
    if (joint.parent.has_value() == of_roots) continue;
    // Travel and sway would drown a small part of the OFFSET.
    const double least = 0.1 * joint.offset.cwiseAbs().maxCoeff();
    for (const BvhChannel& channel : joint.channels) {
      const double offset = joint.offset[channel.axis];
      if (channel.kind != BvhChannel::kPosition || offset == 0 || std::abs(offset) < least)
        continue;
      for (size_t frame = 0; frame < bvh_.frames; ++frame) {
        const double share = Value(frame, channel) / offset;
        if (std::abs(share - 1) < kNearOffset) votes.whole += std::abs(offset);
        if (share < kNearZero && share > -1) votes.change += std::abs(offset);
        votes.all += std::abs(offset);
      }
    }
  }
  return votes;
}

Eigen::Vector3d BvhSampler::Translation(size_t frame, const BvhJoint& joint) const {
  const bool adds = joint.parent ? others_add_ : roots_add_;
  Eigen::Vector3d translation = joint.offset;
  for (const BvhChannel& channel : joint.channels) {
    if (channel.kind != BvhChannel::kPosition) continue;
    translation[channel.axis] = (adds ? joint.offset[channel.axis] : 0) + Value(frame, channel);
  }
  return translation;
}

// The first channel is the outermost turn.
Eigen::Quaterniond BvhSampler::Rotation(size_t frame, const BvhJoint& joint) const {
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  for (const BvhChannel& channel : joint.channels) {
    if (channel.kind != BvhChannel::kRotation) continue;
    rotation *= Eigen::Quaterniond(Eigen::AngleAxisd(
        Value(frame, channel) * (std::numbers::pi / 180), Eigen::Vector3d::Unit(channel.axis)));
  }
  return rotation;
}

Eigen::Vector3d BvhSampler::Scale(size_t frame, const BvhJoint& joint) const {
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
  for (const BvhChannel& channel : joint.channels) {
    if (channel.kind == BvhChannel::kScale) scale[channel.axis] = Value(frame, channel);
  }
  return scale;
}

}  // namespace sinew

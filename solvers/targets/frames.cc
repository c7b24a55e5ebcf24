#include "solvers/targets/frames.h"

#include <algorithm>

namespace sinew {

Transformd Relative(const Transformd& parent, const Transformd& frame) {
  const bool is_unscaled = parent.scale.x == 1 && parent.scale.y == 1 && parent.scale.z == 1;
  const auto unscaled = [&](const Vec3d& v) {
    return is_unscaled ? v
                       : Vec3d{v.x / parent.scale.x, v.y / parent.scale.y, v.z / parent.scale.z};
  };
  const Quatd back = Inverse(parent.rotation);
  const Quatd turn = back * frame.rotation;
  const Vec3d axis = MirrorAxis({turn.x, turn.y, turn.z}, parent.scale);
  return {unscaled(Rotate(back, frame.translation - parent.translation)),
          {axis.x, axis.y, axis.z, turn.w},
          unscaled(frame.scale)};
}

Transformd LocalTransform(const PoseView& pose, BoneIndex bone, size_t lane) {
  return {pose.translation(bone).Get(lane).As<double>(), pose.rotation(bone).Get(lane).As<double>(),
          pose.scale(bone).Get(lane).As<double>()};
}

Transformd InCharacter(const Skeleton& skeleton, const PoseView& pose, BoneIndex bone,
                       size_t lane) {
  Transformd frame;
  for (std::optional next = bone; next; next = skeleton.parent(*next)) {
    frame = Compose(LocalTransform(pose, *next, lane), frame);
  }
  return frame;
}

BoneFrame RestPlace(const Skeleton& skeleton, BoneIndex bone,
                    std::optional<BoneIndex> measured_in) {
  const BonePath to_bone = skeleton.PathTo(bone);
  const BonePath to_carrier = measured_in ? skeleton.PathTo(*measured_in) : BonePath();
  // The ancestors that they share cancel out.
  const auto [below_bone, below_carrier] = std::ranges::mismatch(to_bone, to_carrier);
  Transformd place = skeleton.RestAlong({below_bone, to_bone.end()});
  for (auto step = below_carrier; step != to_carrier.end(); ++step) {
    place = Relative(skeleton.rest(*step), place);
  }
  return {to_carrier, place.translation.As<float>(), place.rotation.As<float>()};
}

}  // namespace sinew

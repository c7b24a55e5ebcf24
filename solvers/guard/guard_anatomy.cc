#include "solvers/guard/guard_anatomy.h"

#include <algorithm>

#include "solvers/anatomy/anatomy.h"

namespace sinew {
namespace {

// Each bone and socket at rest, in character space, without any shear.
std::vector<Transformd> RestFrames(const Skeleton& skeleton) {
  std::vector<Transformd> frames(skeleton.node_count());
  for (const BoneIndex bone : skeleton.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    frames[Number(bone)] =
        Compose(parent ? frames[Number(*parent)] : Transformd(), skeleton.rest(bone));
  }
  return frames;
}

}  // namespace

std::vector<double> ParentUnits(const Skeleton& skeleton) {
  const std::vector<Transformd> frames = RestFrames(skeleton);
  std::vector<double> units(skeleton.node_count(), 1);
  for (size_t i = 0; i < units.size(); ++i) {
    const std::optional<BoneIndex> parent = skeleton.parent(static_cast<BoneIndex>(i));
    if (!parent) continue;
    const Vec3d& scale = frames[Number(*parent)].scale;
    const double largest = LargestAbs(scale);
    if (largest > 1e-12) units[i] = largest;
  }
  return units;
}

std::vector<v1::Guard::Bone> DefaultBoneLimits(const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const std::vector<double> units = ParentUnits(skeleton);
  double body_size = 0;
  const std::vector<Transformd> frames = RestFrames(skeleton);
  for (const Transformd& frame : std::span(frames).first(skeleton.bone_count())) {
    body_size = std::max(body_size, Length(frame.translation));
  }
  const std::optional<BoneIndex> hips = compiler.roles.Find("hips");
  const BonePath path_to_hips = hips ? skeleton.PathTo(*hips) : BonePath();

  const std::vector<std::optional<v1::Guard::Rotation>> ranges = AnatomicalRanges(compiler);
  std::vector<v1::Guard::Bone> limits(skeleton.bone_count());
  for (size_t i = 0; i < limits.size(); ++i) {
    const auto bone = static_cast<BoneIndex>(i);
    const bool moves_body = !skeleton.parent(bone) || std::ranges::count(path_to_hips, bone) > 0;
    const double max_offset = std::min(
        kPositionRange.max, moves_body ? body_size / units[i]
                                       : kDefaultStretch * Length(skeleton.rest(bone).translation));
    limits[i].set_bone(compiler.schema().bone_names[i]);
    Write(Vec3d{1, 1, 1} * -max_offset, *limits[i].mutable_translation()->mutable_min());
    Write(Vec3d{1, 1, 1} * max_offset, *limits[i].mutable_translation()->mutable_max());
    if (ranges[i]) *limits[i].mutable_rotation() = *ranges[i];
  }
  return limits;
}

}  // namespace sinew

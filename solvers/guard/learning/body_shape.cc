#include "solvers/guard/learning/body_shape.h"

#include "solvers/anatomy/rotation_ranges.h"

namespace sinew {

std::optional<BodyShape> BodyShape::Of(const Compiler& compiler) {
  constexpr double kMostSize = 1e9;  // So that every default is within the range of its field.
  const Skeleton& skeleton = compiler.skeleton();
  const std::optional<BoneIndex> hips = compiler.roles.Find("hips");
  const std::optional<BoneIndex> head = compiler.roles.Find("head");
  if (!hips || !head || !skeleton.IsBelow(*head, *hips)) return std::nullopt;
  const Transformd pelvis = skeleton.RestInCharacter(*hips);
  BodyShape shape = {
      .to_hips = skeleton.PathTo(*hips),
      .to_head = skeleton.PathTo(*head),
      .rest = {pelvis.translation, pelvis.rotation, skeleton.RestInCharacter(*head).translation},
      .up = compiler.up,
      .forward = Normalized(compiler.forward - compiler.up * Dot(compiler.forward, compiler.up))};
  for (const char* role : {"hips", "leftFoot", "rightFoot", "leftToes", "rightToes"}) {
    if (const std::optional<BoneIndex> bone = compiler.roles.Find(role)) {
      shape.floor =
          std::min(shape.floor, Dot(skeleton.RestInCharacter(*bone).translation, shape.up));
    }
  }
  const double trunk = Length(shape.rest.trunk());
  shape.height = Dot(shape.rest.hips, shape.up) - shape.floor + trunk;
  if (!(trunk > 0 && shape.height + Length(shape.rest.hips) < kMostSize)) return std::nullopt;

  for (size_t i = shape.to_hips.size(); i < shape.to_head.size(); ++i) {
    const BoneIndex bone = shape.to_head[i];
    const Vec3d axis = Normalized(
        Rotate(Inverse(skeleton.rest(bone).rotation),
               skeleton.RestDirectionInto(BoneSpan(shape.to_head).first(i), shape.rest.trunk())));
    if (!(Length(axis) > 0.5)) continue;  // A scale of 0 leaves it without axes.
    shape.spine.push_back(
        {bone, RangeAbout(compiler.joints[Number(bone)].rest, axis, DefaultBendAxis(axis))});
  }
  return shape;
}

}  // namespace sinew

#include "solvers/ik/arm/arm_shape.h"

#include <algorithm>
#include <string>
#include <utility>

#include "solvers/ik/limb/limb_shape.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

// In widths of the shoulders. The radius includes the arm's own thickness, and the height is for a
// body whose chest does not hang from its hips.
constexpr double kTrunkRadius = 0.42;
constexpr double kTrunkHeight = 1.3;

// The direction of the part of `way` that is perpendicular to a unit `line`.
Vec3d SquareTo(const Vec3d& line, const Vec3d& way) {
  return Normalized(way - line * Dot(way, line));
}

// The least rotation from one direction to another. Opposites turn through `across`.
Quatd ArcThrough(const Vec3d& from, const Vec3d& to, const Vec3d& across) {
  const Vec3d halfway = Length(from + to) > 1e-6 ? Normalized(from + to) : across;
  const Vec3d axis = Cross(from, halfway);
  return {axis.x, axis.y, axis.z, Dot(from, halfway)};
}

bool IsUniform(const Vec3d& scale) {
  return LargestAbs(scale) <=
         1.0001 * std::min({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
}

class ArmShaper {
 public:
  ArmShaper(LimbShape limb, bool left, Compiler& compiler)
      : compiler_(compiler),
        skeleton_(compiler.skeleton()),
        collar_(compiler.roles.Find(left ? "leftShoulder" : "rightShoulder")),
        other_arm_(compiler.roles.Find(left ? "rightUpperArm" : "leftUpperArm")),
        shape_{.limb = std::move(limb)} {
    if (collar_ && !skeleton_.IsBelow(shape_.limb.root.bone, *collar_)) collar_.reset();
  }

  ArmShape Build(Collar collar) && {
    AddLinks();
    AddAxes();
    if (collar_) {
      const Vec3d toward =
          InChest(shape_.limb.root.bone).translation - InChest(*collar_).translation;
      shape_.collar_at_rest = Normalized(toward).As<float>();
      shape_.collar_moves = collar == Collar::kMoves && Length(toward) > 0;
      if (shape_.collar_moves) compiler_.Move(*collar_);
    }
    if (other_arm_) AddTrunk();
    AddElbowAndHand();
    return std::move(shape_);
  }

 private:
  // A bone of the arm, at rest.
  Transformd InChest(BoneIndex bone) const {
    return skeleton_.RestAlong(BoneSpan(skeleton_.PathTo(bone)).subspan(shape_.links.above.size()));
  }

  // Where any bone rests.
  Vec3d PlaceInChest(BoneIndex bone) const {
    Vec3d point = skeleton_.RestInCharacter(bone).translation;
    for (const BoneIndex step : shape_.links.above) {
      const Transformd& rest = skeleton_.rest(step);
      point = Rotate(Inverse(rest.rotation), point - rest.translation) *
              Vec3d{1 / rest.scale.x, 1 / rest.scale.y, 1 / rest.scale.z};
    }
    return point;
  }

  void AddLinks() {
    const LimbShape& limb = shape_.limb;
    std::vector<Joint> joints = {limb.root, limb.mid, limb.tip};
    if (collar_) joints.insert(joints.begin(), compiler_.joints[Number(*collar_)]);
    shape_.links.above = skeleton_.PathTo(joints.front().bone);
    shape_.links.above.pop_back();
    shape_.free = limb.root.free() && limb.mid.free();
    for (size_t i = 0; i + 1 < joints.size(); ++i) {
      const BonePath to_next = skeleton_.PathBelow(joints[i].bone, joints[i + 1].bone);
      shape_.links.links.push_back({joints[i], to_next});
      for (const BoneIndex bone : to_next) {
        shape_.free = shape_.free && IsUniform(skeleton_.rest(*skeleton_.parent(bone)).scale);
      }
    }
    shape_.links.links.push_back({limb.tip, {}});
  }

  void AddAxes() {
    const Vec3d up = skeleton_.RestDirectionInto(shape_.links.above, compiler_.up);
    const Vec3d forward =
        SquareTo(up, skeleton_.RestDirectionInto(shape_.links.above, compiler_.forward));
    // Which side is the left depends on the engine's handedness, so the bones have the last word.
    const Vec3d from_middle =
        PlaceInChest(shape_.limb.root.bone) - (other_arm_ ? PlaceInChest(*other_arm_) : Vec3d{});
    shape_.handedness = Dot(Cross(up, forward), from_middle) < 0 ? -1 : 1;
    shape_.outward = (Cross(up, forward) * shape_.handedness).As<float>();
    shape_.up = up.As<float>();
    shape_.forward = forward.As<float>();
  }

  void AddTrunk() {
    const Vec3d own = PlaceInChest(shape_.limb.root.bone);
    const Vec3d other = PlaceInChest(*other_arm_);
    const Vec3d top = (own + other) * 0.5;
    const double width = Length(own - other);
    shape_.trunk = {.top = top.As<float>(), .radius = static_cast<float>(kTrunkRadius * width)};
    const BonePath& above = shape_.links.above;
    const auto hips = std::ranges::find(above, compiler_.roles.Find("hips"));
    if (hips != above.end()) {
      shape_.trunk.spine = {hips + 1, above.end()};
    } else {
      shape_.trunk.bottom = (top - shape_.up.As<double>() * (kTrunkHeight * width)).As<float>();
    }
  }

  void AddElbowAndHand() {
    const LimbShape& limb = shape_.limb;
    const Transformd upper = InChest(limb.root.bone);
    const Transformd lower = InChest(limb.mid.bone);
    const Transformd hand = InChest(limb.tip.bone);
    const Vec3d upper_along = Normalized(lower.translation - upper.translation);
    const Vec3d lower_along = Normalized(hand.translation - lower.translation);
    const Vec3d hinge = Rotate(lower.rotation, MirrorAxis(limb.straight_axis.As<double>(),
                                                          InChest(limb.upper.back()).scale));
    shape_.hinge = Rotate(Inverse(upper.rotation), hinge).As<float>();
    shape_.neutral = Neutral(upper.rotation, upper_along, SquareTo(upper_along, hinge)).As<float>();
    shape_.hand_along = Rotate(Inverse(hand.rotation), lower_along).As<float>();
    shape_.hand_hinge = Rotate(Inverse(hand.rotation), hinge).As<float>();
    shape_.hand_at_rest = skeleton_.RestAlong(limb.lower).rotation.As<float>();
    const bool mirrored = lower.scale.x * lower.scale.y * lower.scale.z < 0;
    shape_.pronation = mirrored ? -shape_.handedness : shape_.handedness;
  }

  // See ArmShape::neutral. The arguments are the upper arm's at rest.
  Quatd Neutral(const Quatd& frame, const Vec3d& along, const Vec3d& hinge) const {
    const Vec3d middle = Normalized(shape_.outward.As<double>() + shape_.forward.As<double>());
    const Vec3d side =
        Rotate(AboutAxis(middle, kMiddleSwivel * shape_.handedness), shape_.up.As<double>() * -1);
    const Quatd swing = ArcThrough(along, middle, hinge);
    const Vec3d swung = Rotate(swing, hinge);
    const Quatd neutral =
        ArcThrough(swung, Cross(side, middle), Cross(middle, swung)) * swing * frame;

    const Transformd parent =
        collar_ ? InChest(*skeleton_.parent(shape_.limb.root.bone)) : Transformd();
    const Quatd local = Inverse(parent.rotation) * neutral;
    const Vec3d axis = MirrorAxis({local.x, local.y, local.z}, parent.scale);
    return {axis.x, axis.y, axis.z, local.w};
  }

  Compiler& compiler_;
  const Skeleton& skeleton_;
  std::optional<BoneIndex> collar_;
  std::optional<BoneIndex> other_arm_;
  ArmShape shape_;
};

}  // namespace

std::optional<ArmShape> ReadArmShape(v1::Limb limb, Collar collar, const Path& path,
                                     Compiler& compiler) {
  const bool left = limb.role() == "leftArm";
  for (const v1::Limb::TwistBone& twist : compiler.twist_bones[left ? 0 : 1]) {
    *limb.add_twist_bones() = twist;
  }
  std::optional<LimbShape> shape = ReadLimbShape(limb, path, compiler);
  if (!shape) return std::nullopt;
  return ArmShaper(*std::move(shape), left, compiler).Build(collar);
}

}  // namespace sinew

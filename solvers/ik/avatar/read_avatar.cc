#include "solvers/ik/avatar/read_avatar.h"

#include <algorithm>

#include "solvers/math/series.h"

namespace sinew {
namespace {

// The neck follows this part of the head's turn from the trunk. Without one, the top of the trunk
// stands in for it.
constexpr float kNeckShare = 0.5F;
// How high the hips are over the ankles in the deepest squat.
constexpr float kDeepestSquat = 0.22F;
constexpr float kRoomToPass = 0.35F;

Vec3d RestOfRole(const std::string& role, const Compiler& compiler) {
  return compiler.skeleton().RestInCharacter(*compiler.roles.Find(role)).translation;
}

double LengthOfLimb(const LimbRoles& limb, const Compiler& compiler) {
  const Vec3d mid = RestOfRole(limb.mid, compiler);
  return Length(mid - RestOfRole(limb.root, compiler)) +
         Length(RestOfRole(limb.tip, compiler) - mid);
}

// The rotation that takes y to `up`, and z to the level part of `forward`.
Quatd AxesOf(const Vec3d& up, const Vec3d& forward) {
  const Vec3d y = {0, 1, 0};
  const Vec3d halfway = Length(y + up) > 1e-6 ? Normalized(y + up) : Vec3d{0, 0, 1};
  const Vec3d axis = Cross(y, halfway);
  const Quatd tilt = {axis.x, axis.y, axis.z, Dot(y, halfway)};
  const Vec3d ahead = Rotate(Inverse(tilt), forward);
  const double degrees = DegreesBetween({0, 0, 1}, {ahead.x, 0, ahead.z});
  return tilt * AboutAxis(y, (ahead.x < 0 ? -degrees : degrees) * kRadiansPerDegree);
}

class AvatarShaper {
 public:
  AvatarShaper(const GroundingShape& grounding, Compiler& compiler)
      : grounding_(grounding),
        compiler_(compiler),
        skeleton_(compiler.skeleton()),
        axes_(AxesOf(compiler.up, compiler.forward)),
        metre_((grounding.feet[0].length + grounding.feet[1].length) / (2 * kPersonsLeg)) {
    origin_ = grounding.body.pivot.As<double>() + compiler.up * grounding.body.rest_floor;
  }

  AvatarShape Build() && {
    shape_.axes = axes_.As<float>();
    shape_.metre = static_cast<float>(metre_);
    for (size_t i = 0; i < kPullingTrackers; ++i) shape_.rests[i] = Rest(Bone(kTrackedRoles[i]));
    for (size_t side = 0; side < 2; ++side) {
      const std::string prefix = side == 0 ? "left" : "right";
      shape_.arms[side] = Limb(*FindLimbRoles(prefix + "Arm"));
      shape_.legs[side] = Limb(*FindLimbRoles(prefix + "Leg"));
      shape_.feet[side] = Foot(grounding_.feet[side], prefix + "Toes");
    }
    // Which side is the left depends on the engine's handedness, so the bones have the last word.
    const Vec3d left = Place(shape_.legs[0].to_root.back());
    const Vec3d right = Place(shape_.legs[1].to_root.back());
    const float side = left.x < right.x ? -1 : 1;
    shape_.arms[0].side = shape_.legs[0].side = side;
    shape_.arms[1].side = shape_.legs[1].side = -side;

    const Vec3d seat = (left + right) * 0.5;
    const Vec3d head = Place(Bone("head"));
    shape_.head = head.As<float>();
    shape_.seat = seat.As<float>();
    shape_.to_hips = (Place(Bone("hips")) - seat).As<float>();
    shape_.trunk = static_cast<float>(Length(head - seat));
    AddSpine();

    const float knelt = kJointRadius + shape_.legs[0].upper;
    shape_.squatting_seat = shape_.feet[0].ankle.y + kDeepestSquat;
    const AvatarFoot& foot = shape_.feet[0];
    shape_.passing_seat = static_cast<float>(Length({0, foot.ankle.y, foot.toe.z})) + kRoomToPass;
    shape_.sitting_seat = kHipsRadius + std::max(-shape_.to_hips.y, 0.0F);
    shape_.kneeling_head = knelt + shape_.trunk;
    shape_.lying_head = kHipsRadius + 0.15F * shape_.trunk;
    shape_.crawling_head = std::max(knelt, 2 * kHipsRadius) + 0.2F * shape_.trunk;
    return std::move(shape_);
  }

 private:
  BoneIndex Bone(const std::string& role) const { return *compiler_.roles.Find(role); }

  Vec3d InAvatar(const Vec3d& vector) const {
    return Rotate(Inverse(axes_), vector) * (1 / metre_);
  }
  Vec3d Place(BoneIndex bone) const {
    return InAvatar(skeleton_.RestInCharacter(bone).translation - origin_);
  }
  Quatf Rest(BoneIndex bone) const {
    return (Inverse(axes_) * skeleton_.RestInCharacter(bone).rotation).As<float>();
  }
  Quatf Local(BoneIndex bone) const { return skeleton_.rest(bone).rotation.As<float>(); }

  AvatarLimb Limb(const LimbRoles& roles) const {
    const BoneIndex root = Bone(roles.root);
    const BoneIndex mid = Bone(roles.mid);
    const BoneIndex tip = Bone(roles.tip);
    for (const BoneIndex bone : {root, mid, tip}) {
      if (!roles.toes.empty()) compiler_.Move(bone);
    }
    return {.to_root = compiler_.Read(root),
            .to_mid = compiler_.Read(mid),
            .to_tip = compiler_.Read(tip),
            .locals = {Local(root), Local(mid), Local(tip)},
            .upper = static_cast<float>(Length(Place(mid) - Place(root))),
            .lower = static_cast<float>(Length(Place(tip) - Place(mid))),
            .forearm = Normalized(Place(tip) - Place(mid)).As<float>()};
  }

  AvatarFoot Foot(const FootShape& measured, const std::string& toes_role) const {
    const auto in_character = [&](Vec3d point) {
      for (size_t i = measured.to_ankle.size(); i-- > 0;) {
        point = Apply(skeleton_.rest(measured.to_ankle[i]), point);
      }
      return point;
    };
    const Vec3d sole = InAvatar(in_character(measured.sole[kToe].As<double>()) -
                                in_character(measured.sole[kHeel].As<double>()));
    Vec3d ankle = Place(measured.to_ankle.back());
    ankle.y = measured.ankle_height / metre_;
    AvatarFoot foot = {ankle.As<float>(), Vec3d{sole.x, 0, sole.z}.As<float>()};

    const std::optional<BoneIndex> toes = compiler_.roles.Find(toes_role);
    if (!toes || !compiler_.joints[Number(*toes)].free()) return foot;
    // Crossed in the bone's own space, so that a mirror above it cannot flip the sign.
    const BonePath path = compiler_.Read(*toes);
    const Vec3d hinge = Normalized(Cross(skeleton_.RestDirectionInto(path, compiler_.forward),
                                         skeleton_.RestDirectionInto(path, compiler_.up)));
    compiler_.Move(*toes);
    foot.toes = {*toes, Local(*toes), MirrorAxis(hinge, skeleton_.rest(*toes).scale).As<float>()};
    return foot;
  }

  void AddSpine() {
    const BonePath& path = shape_.to_head = compiler_.Read(Bone("head"));
    shape_.above_hips = static_cast<size_t>(std::ranges::find(path, Bone("hips")) - path.begin());
    const auto neck =
        static_cast<size_t>(std::ranges::find(path, compiler_.roles.Find("neck")) - path.begin());
    for (size_t i = shape_.above_hips; i < path.size(); ++i) {
      const Vec3d from = Place(path[i]);
      const Vec3d to = Place(path[std::min(i + 1, path.size() - 1)]);
      const double height = ((from.y + to.y) / 2 - shape_.seat.y) / shape_.trunk;
      const bool stands_in = neck == path.size() && i + 2 == neck && i > shape_.above_hips;
      shape_.spine.push_back(
          {.rest = Rest(path[i]),
           .to_next = (to - from).As<float>(),
           .height = static_cast<float>(std::clamp(height, 0.0, 1.0)),
           .neck_share = i >= neck   ? kNeckShare
                         : stands_in ? kNeckShare / 2
                                     : 0,
           .turns = std::ranges::find(compiler_.moves, path[i]) != compiler_.moves.end()});
    }
  }

  const GroundingShape& grounding_;
  Compiler& compiler_;
  const Skeleton& skeleton_;
  Quatd axes_;
  double metre_;
  Vec3d origin_;
  AvatarShape shape_;
};

}  // namespace

bool CanBeAvatar(const Compiler& compiler) {
  const std::optional<BoneIndex> hips = compiler.roles.Find("hips");
  const auto is_below = [&](const std::string& role) {
    const std::optional<BoneIndex> bone = compiler.roles.Find(role);
    return hips && bone && compiler.skeleton().IsBelow(*bone, *hips);
  };
  const auto is_whole = [&](const LimbRoles& limb) {
    return is_below(limb.root) && is_below(limb.mid) && is_below(limb.tip) &&
           LengthOfLimb(limb, compiler) > 1e-9;
  };
  return is_below("head") && std::ranges::all_of(AllLimbRoles(), is_whole) &&
         Dot(RestOfRole("head", compiler) - RestOfRole("leftUpperLeg", compiler), compiler.up) >
             1e-9;
}

std::vector<LegBones> AvatarLegs(const Compiler& compiler) {
  const auto bones_of = [&](const LimbRoles& leg) {
    const Roles& roles = compiler.roles;
    return LegBones{*roles.Find(leg.root), *roles.Find(leg.mid), *roles.Find(leg.tip),
                    roles.Find(leg.toes)};
  };
  return {bones_of(*FindLimbRoles("leftLeg")), bones_of(*FindLimbRoles("rightLeg"))};
}

AvatarShape ReadAvatarShape(const GroundingShape& grounding, Compiler& compiler) {
  return AvatarShaper(grounding, compiler).Build();
}

}  // namespace sinew

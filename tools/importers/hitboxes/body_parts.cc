#include "tools/importers/hitboxes/body_parts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace sinew {
namespace {

// Lengths are in the unit of a part's space.
class PartFinder {
 public:
  PartFinder(const v1::Rig& rig, const RestSkeleton& skeleton) : skeleton_(skeleton) {
    for (const auto& [role, name] : rig.roles()) {
      const auto bone = std::ranges::find(rig.bones(), name, &v1::Bone::name);
      bones_[role] = static_cast<size_t>(bone - rig.bones().begin());
    }
    pelvis_ = (At("leftUpperLeg") + At("rightUpperLeg")) * 0.5;
    unit_ = Length(At("leftFoot") - At("leftLowerLeg")) +
            Length(At("leftLowerLeg") - At("leftUpperLeg")) + Length(At("head") - pelvis_);
    up_ = Normalized(rig.has_up() ? PlainVector(VectorOf(rig.up())) : At("head") - pelvis_);
    forward_ = Normalized(rig.has_forward() ? PlainVector(VectorOf(rig.forward()))
                                            : Cross(At("leftUpperLeg") - pelvis_, up_));
  }

  bool HasSize() const {
    return unit_ > 1e-12 && skeleton_.extent() < 1e15 && Length(Cross(up_, forward_)) > 0;
  }

  std::vector<FittedPart> Find() && {
    Add("head", Kind::kHead, At("head"), At("head") + up_ * (0.1 * unit_));
    if (bones_.contains("neck")) AddLimb("neck", "head");
    AddTrunk();
    for (const std::string side : {"left", "right"}) {
      AddLimb(side + "UpperArm", side + "LowerArm");
      AddLimb(side + "LowerArm", side + "Hand");
      const Vec3d wrist = At(side + "Hand");
      Add(side + "Hand", Kind::kHand, wrist, wrist + (wrist - At(side + "LowerArm")) * 0.3);
      AddLimb(side + "UpperLeg", side + "LowerLeg");
      AddLimb(side + "LowerLeg", side + "Foot");
      const Vec3d ankle = At(side + "Foot");
      Add(side + "Foot", Kind::kFoot, ankle, ankle - up_ * (0.04 * unit_));
    }
    return std::move(parts_);
  }

 private:
  using Kind = FittedPart::Kind;

  Vec3d At(const std::string& role) const {
    return PlainVector(skeleton_.Position(bones_.at(role)));
  }

  void Add(const std::string& role, Kind kind, const Vec3d& from, const Vec3d& to) {
    const double length = Length(to - from) / unit_;
    const Vec3d y = length > 1e-6 ? Normalized(to - from) : up_;
    const Vec3d x = Normalized(Cross(y, std::abs(Dot(y, forward_)) < 0.9 ? forward_ : up_));
    parts_.push_back({role, kind, bones_.at(role), from, {x, y, Cross(x, y)}, unit_, length});
  }

  void AddLimb(const std::string& role, const std::string& next) {
    Add(role, Kind::kLimb, At(role), At(next));
  }

  // The hips bone may be anywhere, so the trunk ends just below the hip joints.
  void AddTrunk() {
    Vec3d top = At(bones_.contains("neck") ? "neck" : "head");
    for (const std::string role : {"upperChest", "chest", "spine", "hips"}) {
      if (!bones_.contains(role)) continue;
      const Vec3d bottom = role == "hips" ? pelvis_ - up_ * (0.04 * unit_) : At(role);
      Add(role, Kind::kTrunk, bottom, std::exchange(top, bottom));
    }
  }

  const RestSkeleton& skeleton_;
  std::map<std::string, size_t> bones_;
  Vec3d pelvis_;
  Vec3d up_;
  Vec3d forward_;
  double unit_;
  std::vector<FittedPart> parts_;
};

bool IsFarFromCore(const FittedPart& part, const Vec3d& point) {
  constexpr double kFar = 0.2;
  if (part.kind == FittedPart::Kind::kHand || part.kind == FittedPart::Kind::kFoot) return false;
  const Vec3d local = part.FromCharacter(point);
  return Length(local - Vec3d{0, std::clamp(local.y, 0.0, part.length), 0}) > kFar;
}

// A branch is a tree of bones that leads to no part. A lone bone, such as a head's tip, never
// strays.
std::vector<bool> StrayBones(const BodyParts& body, const RestSkeleton& skeleton) {
  std::vector<bool> in_branch(skeleton.size(), true);
  for (const FittedPart& part : body.parts) {
    for (const size_t bone : skeleton.Path(std::nullopt, part.bone)) in_branch[bone] = false;
  }
  std::vector<bool> strays(skeleton.size());
  for (size_t bone = skeleton.size(); bone-- > 0;) {
    const std::optional<size_t> part = body.part_of_bone[bone];
    if (!part || !in_branch[bone]) continue;
    const size_t parent = *skeleton.Parent(bone);
    const Vec3d joint = PlainVector(skeleton.Position(bone));
    if (in_branch[parent] && (strays[bone] || IsFarFromCore(body.parts[*part], joint))) {
      strays[bone] = strays[parent] = true;
    }
  }
  for (size_t bone = 0; bone < skeleton.size(); ++bone) {
    if (const auto parent = skeleton.Parent(bone); parent && strays[*parent]) strays[bone] = true;
  }
  return strays;
}

}  // namespace

bool HasHumanoidRoles(const v1::Rig& rig) {
  const auto has = [&](const std::string& role) { return rig.roles().count(role) != 0; };
  for (const std::string bone : {"UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"}) {
    if (!has("left" + bone) || !has("right" + bone)) return false;
  }
  return has("hips") && has("head");
}

std::optional<BodyParts> FindBodyParts(const v1::Rig& rig, const RestSkeleton& skeleton) {
  PartFinder finder(rig, skeleton);
  if (!finder.HasSize()) return std::nullopt;
  BodyParts body{.parts = std::move(finder).Find()};
  body.part_of_bone.resize(skeleton.size());
  for (size_t i = 0; i < body.parts.size(); ++i) body.part_of_bone[body.parts[i].bone] = i;
  for (size_t bone = 0; bone < skeleton.size(); ++bone) {
    const std::optional<size_t> parent = skeleton.Parent(bone);
    if (parent && !body.part_of_bone[bone]) body.part_of_bone[bone] = body.part_of_bone[*parent];
  }
  body.strays = StrayBones(body, skeleton);
  return body;
}

}  // namespace sinew

#include "solvers/hitboxes/hitbox_fit.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// The lengths below are the metres of an adult who measures this from the ankle to the head joint.
constexpr double kAnkleToHead = 1.5;

// Shapes are laid out in character space, at rest, and then carried into their bones' spaces.
class HumanoidFitter {
 public:
  HumanoidFitter(const Compiler& compiler, double thickness)
      : compiler_(compiler),
        up_(compiler.up),
        side_(Normalized(Cross(up_, compiler.forward))),
        forward_(Cross(side_, up_)),
        pelvis_((At("leftUpperLeg") + At("rightUpperLeg")) * 0.5),
        metre_((Span("leftFoot", "leftLowerLeg") + Span("leftLowerLeg", "leftUpperLeg") +
                Length(At("head") - pelvis_)) /
               kAnkleToHead),
        girth_(metre_ * thickness) {}

  std::vector<BoneHitbox> Fit() && {
    const Vec3d skull = At("head") + (up_ * 0.085 + forward_ * 0.02) * metre_;
    AddCapsuleOrSphere("head", HitboxKind::kSphere, skull, skull, 0.115);
    if (Has("neck")) AddLimb("neck", "head", 0.055);
    AddTrunk();
    for (const std::string side : {"left", "right"}) {
      AddLimb(side + "UpperArm", side + "LowerArm", 0.052);
      AddLimb(side + "LowerArm", side + "Hand", 0.042);
      AddHand(side);
      AddLimb(side + "UpperLeg", side + "LowerLeg", kThighRadius);
      AddLimb(side + "LowerLeg", side + "Foot", 0.058);
      AddFoot(side);
    }
    return std::move(hitboxes_);
  }

 private:
  static constexpr double kThighRadius = 0.08;

  bool Has(const std::string& role) const { return compiler_.roles.Find(role).has_value(); }
  BoneIndex Bone(const std::string& role) const { return *compiler_.roles.Find(role); }
  Transformd Rest(const std::string& role) const {
    return compiler_.skeleton().RestInCharacter(Bone(role));
  }
  Vec3d At(const std::string& role) const { return Rest(role).translation; }
  double Span(const std::string& a, const std::string& b) const { return Length(At(a) - At(b)); }

  Vec3d ToBoneSpace(const std::string& role, const Vec3d& point) const {
    Transformd frame = {point};
    for (const BoneIndex bone : compiler_.skeleton().PathTo(Bone(role))) {
      frame = Relative(compiler_.skeleton().rest(bone), frame);
    }
    return frame.translation;
  }

  // Out of range, it is not a float's to hold.
  static Vec3f Narrow(const Vec3d& v) {
    return kPositionRange.Holds(v) ? v.As<float>() : Vec3f{NAN, NAN, NAN};
  }

  void AddCapsuleOrSphere(const std::string& role, HitboxKind kind, const Vec3d& from,
                          const Vec3d& to, double radius) {
    const double scale = LargestAbs(Rest(role).scale);
    hitboxes_.push_back({role,
                         Bone(role),
                         {kind, Narrow(ToBoneSpace(role, from)), Narrow(ToBoneSpace(role, to)),
                          Narrow({radius * girth_ / scale}).x}});
  }

  void AddBox(const std::string& role, const Vec3d& centre, const std::array<Vec3d, 3>& half_axes) {
    const Vec3d origin = ToBoneSpace(role, centre);
    HitboxShape shape = {HitboxKind::kBox, Narrow(origin)};
    for (size_t i = 0; i < 3; ++i) {
      shape.half_axes[i] = Narrow(ToBoneSpace(role, centre + half_axes[i]) - origin);
    }
    hitboxes_.push_back({role, Bone(role), shape});
  }

  void AddLimb(const std::string& role, const std::string& next, double radius) {
    AddCapsuleOrSphere(role, HitboxKind::kCapsule, At(role), At(next), radius);
  }

  // A box for each bone, from the neck down. They overlap, so that bending opens no gap in the
  // middle, and go from the shoulders' width to the hips'.
  void AddTrunk() {
    const Vec3d neck = At(Has("neck") ? "neck" : "head");
    const double height = Length(neck - pelvis_);
    const Vec3d along = Normalized(neck - pelvis_);
    const Vec3d ahead = Normalized(Cross(side_, along));
    const double overlap = 0.02 * metre_;
    const double shoulders = 0.45 * Span("leftUpperArm", "rightUpperArm");
    const double hips = 0.5 * Span("leftUpperLeg", "rightUpperLeg") + kThighRadius * metre_;

    Vec3d top = neck - along * overlap;
    for (const std::string role : {"upperChest", "chest", "spine", "hips"}) {
      if (!Has(role)) continue;
      const Vec3d bottom = role == "hips" ? pelvis_ - along * (0.06 * metre_) : At(role);
      const Vec3d centre = (std::exchange(top, bottom) + bottom) * 0.5;
      const double level = std::clamp(Dot(centre - pelvis_, along) / height, 0.0, 1.0);
      const double half_width = (hips + (shoulders - hips) * level) * girth_ / metre_;
      AddBox(role, centre,
             {Cross(along, ahead) * half_width,
              along * (std::abs(Dot(centre - bottom, along)) + overlap), ahead * (0.11 * girth_)});
    }
  }

  void AddHand(const std::string& side) {
    const Vec3d wrist = At(side + "Hand");
    const Vec3d way = Normalized(Has(side + "MiddleProximal") ? At(side + "MiddleProximal") - wrist
                                                              : wrist - At(side + "LowerArm"));
    AddCapsuleOrSphere(side + "Hand", HitboxKind::kCapsule, wrist + way * (0.04 * metre_),
                       wrist + way * (0.13 * metre_), 0.045);
  }

  // Level, and toward the toes.
  void AddFoot(const std::string& side) {
    const Vec3d ankle = At(side + "Foot");
    const Vec3d usual = (forward_ * 0.13 - up_ * 0.06) * metre_;
    const Vec3d given = Has(side + "Toes") ? At(side + "Toes") - ankle : usual;
    const Vec3d toes = Length(Cross(given, up_)) > 0.01 * metre_ ? given : usual;
    const Vec3d level = toes - up_ * Dot(toes, up_);
    const Vec3d ahead = Normalized(level);
    AddBox(side + "Foot", ankle + toes * 0.5,
           {Cross(up_, ahead) * (0.05 * girth_),
            up_ * (0.5 * std::abs(Dot(toes, up_)) + 0.02 * metre_),
            ahead * (0.5 * Length(level) + 0.06 * metre_)});
  }

  const Compiler& compiler_;
  Vec3d up_;
  Vec3d side_;
  Vec3d forward_;
  Vec3d pelvis_;  // Between the hip joints. The hips bone itself may be anywhere.
  double metre_;
  double girth_;  // A metre across the body.
  std::vector<BoneHitbox> hitboxes_;
};

bool HasRolesToFit(const Path& path, const Compiler& compiler) {
  std::vector<std::string> roles = {"hips", "head"};
  for (const LimbRoles& limb : AllLimbRoles()) {
    roles.insert(roles.end(), {limb.root, limb.mid, limb.tip});
  }
  return std::ranges::all_of(roles, [&](const std::string& role) {
    return compiler.roles.Require(role, path, compiler.problems()).has_value();
  });
}

bool HasSize(const BoneHitbox& hitbox) {
  const auto& [kind, centre, other_end, radius, half_axes] = hitbox.shape;
  const auto has_length = [](const Vec3f& axis) { return Length(axis.As<double>()) > 0; };
  return kPositionRange.Holds(centre) && kPositionRange.Holds(other_end) &&
         (kind == HitboxKind::kBox ? std::ranges::all_of(half_axes, has_length) : radius > 0);
}

// A box's Y runs along its bone.
void Thicken(double thickness, HitboxShape& shape) {
  shape.radius = static_cast<float>(shape.radius * thickness);
  for (const size_t across : {0, 2}) {
    shape.half_axes[across] = (shape.half_axes[across].As<double>() * thickness).As<float>();
  }
}

void Omit(const v1::Hitboxes::Humanoid& humanoid, const Path& path, Problems& problems,
          std::vector<BoneHitbox>& hitboxes) {
  std::vector<std::string> names;
  for (const BoneHitbox& hitbox : hitboxes) names.push_back(hitbox.name);
  for (int i = 0; i < humanoid.omit_size(); ++i) {
    const std::string& name = humanoid.omit(i);
    std::erase_if(hitboxes, [&](const BoneHitbox& hitbox) { return hitbox.name == name; });
    if (std::ranges::find(names, name) != names.end()) continue;
    ReportUnknown(code::kUnknownRole, "fitted hitbox", name, names, path.Item("omit", i), problems);
  }
}

}  // namespace

void ReplaceOrAppend(std::vector<BoneHitbox> given, std::vector<BoneHitbox>& hitboxes) {
  for (BoneHitbox& hitbox : given) {
    const auto same = std::ranges::find(hitboxes, hitbox.name, &BoneHitbox::name);
    (same == hitboxes.end() ? hitboxes.emplace_back() : *same) = std::move(hitbox);
  }
}

std::vector<BoneHitbox> FitHitboxes(const v1::Hitboxes::Humanoid& humanoid,
                                    std::vector<BoneHitbox> of_mesh, const Path& path,
                                    Compiler& compiler) {
  Problems& problems = compiler.problems();
  const double thickness = humanoid.has_thickness() ? ReadNumber(humanoid.thickness(), {0.1, 10},
                                                                 path.Field("thickness"), problems)
                                                    : 1;
  if (!problems.WithinLimit(static_cast<uint64_t>(humanoid.omit_size()), compiler.limits().hitboxes,
                            "hitboxes", path.Field("omit")) ||
      !HasRolesToFit(path, compiler)) {
    return {};
  }
  std::vector<BoneHitbox> hitboxes = HumanoidFitter(compiler, thickness).Fit();
  for (BoneHitbox& hitbox : of_mesh) Thicken(thickness, hitbox.shape);
  ReplaceOrAppend(std::move(of_mesh), hitboxes);
  Omit(humanoid, path, problems, hitboxes);
  const auto flat = std::ranges::find_if_not(hitboxes, HasSize);
  if (flat == hitboxes.end()) return hitboxes;
  problems.Error(code::kZeroLength, path,
                 absl::StrCat("no hitbox fits the ", flat->name,
                              ": at rest the body has no size there, or a scale is 0; mend the "
                              "rest pose, or list it in `omit`"));
  return {};
}

}  // namespace sinew

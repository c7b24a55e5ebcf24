#include "solvers/anatomy/anatomy.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "solvers/core/role_names.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

// A direction of the body. Outward is away from its middle, on the bone's own side.
enum class BodyDirection : uint8_t { kUpward, kDownward, kForward, kBackward, kOutward };

struct DegreeSpan {
  double min;
  double max;
};

// What a role's joint can do, generously: a guard must pass athletes and cartoons.
struct RoleAnatomy {
  enum class Kind : uint8_t {
    kPlain,  // It points `along`, and its ranges are measured from the rest pose.
    kBall,   // It points at `next`, and its ranges are measured from pointing `along`.
    kHinge,  // It points at `next`, and its bend is measured from a straight limb.
    kLoose,  // It points as the bone before it does, and swings alike every way.
  };

  std::string_view role;  // Or the end of its name.
  Kind kind;
  BodyDirection along;
  BodyDirection bend_direction;  // Where a positive `bend` takes it.
  DegreeSpan bend;
  BodyDirection side_direction;
  DegreeSpan side;
  double twist;
  std::string_view next;
};

constexpr auto kAnatomy = [] {
  using enum BodyDirection;
  using enum RoleAnatomy::Kind;
  return std::to_array<RoleAnatomy>({
      {"spine", kPlain, kUpward, kForward, {-45, 70}, kOutward, {-45, 45}, 60},
      {"chest", kPlain, kUpward, kForward, {-40, 60}, kOutward, {-40, 40}, 60},
      {"upperChest", kPlain, kUpward, kForward, {-40, 60}, kOutward, {-40, 40}, 60},
      {"neck", kPlain, kUpward, kForward, {-60, 60}, kOutward, {-45, 45}, 60},
      {"head", kPlain, kUpward, kForward, {-70, 70}, kOutward, {-50, 50}, 85},
      {"jaw", kPlain, kForward, kDownward, {-15, 45}, kOutward, {-15, 15}, 15},
      {"Eye", kPlain, kForward, kUpward, {-50, 50}, kOutward, {-55, 55}, 15},
      {"Shoulder", kPlain, kOutward, kForward, {-45, 45}, kUpward, {-35, 55}, 45},
      {"UpperArm", kBall, kOutward, kForward, {-100, 150}, kUpward, {-135, 120}, 135, "LowerArm"},
      {"LowerArm", kHinge, kOutward, kForward, {-15, 160}, kUpward, {-100, 100}, 110, "Hand"},
      {"Hand", kLoose, kOutward, kForward, {-90, 90}, kUpward, {-90, 90}, 135},
      {"UpperLeg", kBall, kDownward, kForward, {-70, 140}, kOutward, {-50, 95}, 80, "LowerLeg"},
      {"LowerLeg", kHinge, kDownward, kBackward, {-10, 165}, kOutward, {-20, 20}, 45, "Foot"},
      {"Foot", kPlain, kForward, kUpward, {-80, 80}, kOutward, {-50, 50}, 50},
      {"Toes", kPlain, kForward, kUpward, {-60, 85}, kOutward, {-25, 25}, 25},
      {"Metacarpal", kLoose, kOutward, kForward, {-80, 80}, kUpward, {-80, 80}, 80},
      {"Proximal", kLoose, kOutward, kForward, {-110, 110}, kUpward, {-110, 110}, 60},
      {"Intermediate", kLoose, kOutward, kForward, {-120, 120}, kUpward, {-120, 120}, 45},
      {"Distal", kLoose, kOutward, kForward, {-100, 100}, kUpward, {-100, 100}, 45},
  });
}();

// A limb that rests bent by more than this shows which way it bends, and needs less room to the
// side. A straight arm does not: some motion capture bends its elbows 30 degrees off forward.
constexpr double kClearBendDegrees = 12;
constexpr DegreeSpan kSideOfKnownHinge = {-20, 20};

// `span`, as seen from a rest pose that is already `offset` into it.
void WriteAngles(const DegreeSpan& span, double offset, v1::Guard::Angles& out) {
  out.set_min_degrees(static_cast<float>(std::min(std::floor(span.min - offset), 0.0)));
  out.set_max_degrees(static_cast<float>(std::max(std::ceil(span.max - offset), 0.0)));
}

// One bone with a role, at rest. Directions are in character space.
class RestingJoint {
 public:
  RestingJoint(BoneIndex bone, std::string role, const RoleAnatomy& anatomy,
               const Compiler& compiler)
      : bone_(bone), role_(std::move(role)), anatomy_(anatomy), compiler_(compiler) {}

  // Nothing if a scale of 0 leaves the bone without axes.
  std::optional<v1::Guard::Rotation> Range() const {
    using enum RoleAnatomy::Kind;
    const Vec3d pointing = Pointing();
    Vec3d side_direction = Direction(anatomy_.side_direction);
    Vec3d bend_direction = Direction(anatomy_.bend_direction);
    DegreeSpan side = anatomy_.side;
    double bent = 0;
    double aside = 0;
    if (anatomy_.kind == kBall) {
      bent = 90 - DegreesBetween(pointing, bend_direction);
      aside = 90 - DegreesBetween(pointing, side_direction);
      // An arm that hangs down rises by going outward.
      side_direction = Cross(Cross(Direction(anatomy_.along), side_direction), pointing);
    } else if (anatomy_.kind == kHinge) {
      Vec3d upper = Between(Sibling(anatomy_.next == "Hand" ? "UpperArm" : "UpperLeg"), bone_);
      if (Length(upper) == 0) upper = pointing;
      bent = DegreesBetween(upper, pointing);
      if (bent > kClearBendDegrees) {
        bend_direction = upper * -1;
        side = kSideOfKnownHinge;
      } else {
        bent = DegreesBetween(upper, bend_direction) - DegreesBetween(pointing, bend_direction);
      }
    }
    // Pointing the way that it bends, it goes on away from where it came from.
    if (Length(Cross(pointing, bend_direction)) < 0.1)
      bend_direction = Direction(anatomy_.along) * -1;

    // Crossed in the bone's own space, so that a mirror above it cannot flip the sign.
    const Vec3d twist_axis = Local(pointing);
    const Vec3d bend_axis = Normalized(Cross(twist_axis, Local(bend_direction)));
    if (!(Length(bend_axis) > 0.5)) return std::nullopt;

    v1::Guard::Rotation range;
    Write(twist_axis, *range.mutable_twist_axis());
    Write(bend_axis, *range.mutable_bend_axis());
    WriteAngles({-anatomy_.twist, anatomy_.twist}, 0, *range.mutable_twist());
    WriteAngles(anatomy_.bend, bent, *range.mutable_bend());
    // A positive turn about the third axis takes the bone toward `bend_axis`.
    if (Dot(bend_axis, Local(side_direction)) >= 0) {
      WriteAngles(side, aside, *range.mutable_side());
    } else {
      WriteAngles({-side.max, -side.min}, -aside, *range.mutable_side());
    }
    return range;
  }

 private:
  std::optional<BoneIndex> Sibling(std::string_view part) const {
    return compiler_.roles.Find((role_.starts_with("left") ? "left" : "right") + std::string(part));
  }

  // Zero without both.
  Vec3d Between(std::optional<BoneIndex> from, std::optional<BoneIndex> to) const {
    if (!from || !to) return {};
    return Normalized(compiler_.skeleton().RestInCharacter(*to).translation -
                      compiler_.skeleton().RestInCharacter(*from).translation);
  }

  Vec3d Direction(BodyDirection direction) const {
    if (direction == BodyDirection::kUpward) return compiler_.up;
    if (direction == BodyDirection::kDownward) return compiler_.up * -1;
    if (direction == BodyDirection::kForward) return compiler_.forward;
    if (direction == BodyDirection::kBackward) return compiler_.forward * -1;
    // Which side is the left depends on the engine's handedness, so the bones have the last word.
    const Vec3d across = Normalized(Cross(compiler_.up, compiler_.forward));
    const double sideways = Dot(across, Between(compiler_.roles.Find("hips"), bone_));
    return across * ((sideways == 0 ? role_.starts_with("right") : sideways < 0) ? -1 : 1);
  }

  Vec3d Pointing() const {
    Vec3d pointing;
    if (!anatomy_.next.empty()) pointing = Between(bone_, Sibling(anatomy_.next));
    if (anatomy_.kind == RoleAnatomy::Kind::kLoose) {
      pointing = Between(compiler_.skeleton().parent(bone_), bone_);
    }
    return Length(pointing) > 0 ? pointing : Direction(anatomy_.along);
  }

  Vec3d Local(const Vec3d& direction) const {
    const Skeleton& skeleton = compiler_.skeleton();
    BonePath above = skeleton.PathTo(bone_);
    above.pop_back();
    return Rotate(Inverse(skeleton.rest(bone_).rotation),
                  skeleton.RestDirectionInto(above, direction));
  }

  BoneIndex bone_;
  std::string role_;
  const RoleAnatomy& anatomy_;
  const Compiler& compiler_;
};

// A twist bone, or one more vertebra: without a limit, it could do what its neighbours may not.
void LimitHelperBone(v1::Guard::Rotation& range) {
  WriteAngles({-90, 90}, 0, *range.mutable_twist());
  WriteAngles({-30, 30}, 0, *range.mutable_bend());
  WriteAngles({-30, 30}, 0, *range.mutable_side());
}

}  // namespace

std::vector<std::optional<v1::Guard::Rotation>> AnatomicalRanges(const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  std::vector<std::optional<v1::Guard::Rotation>> ranges(skeleton.bone_count());
  std::vector<bool> has_role(ranges.size());
  BonePath with_roles;
  for (const std::string& role : RoleNames()) {
    const std::optional<BoneIndex> bone = compiler.roles.Find(role);
    if (!bone) continue;
    has_role[Number(*bone)] = true;
    for (const RoleAnatomy& anatomy : kAnatomy) {
      if (!role.ends_with(anatomy.role)) continue;
      // A bone between a wrist and a finger is no mere helper: in some rigs it bends the whole
      // hand.
      if (anatomy.kind != RoleAnatomy::Kind::kLoose || anatomy.role == "Hand") {
        with_roles.push_back(*bone);
      }
      if (auto range = RestingJoint(*bone, role, anatomy, compiler).Range()) {
        ranges[Number(*bone)] = std::move(range);
      }
    }
  }
  for (const BoneIndex bone : with_roles) {
    bool below_a_role = false;
    for (const BoneIndex step : skeleton.PathTo(bone)) {
      if (has_role[Number(step)]) {
        below_a_role = true;
      } else if (below_a_role) {
        LimitHelperBone(ranges[Number(step)].emplace());
      }
    }
  }
  // What the rig says of a joint outranks a guess.
  for (const Joint& joint : compiler.joints) {
    if (joint.limited || joint.coned) ranges[Number(joint.bone)].reset();
  }
  return ranges;
}

}  // namespace sinew

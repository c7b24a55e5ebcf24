#include "solvers/ik/whole_body/whole_body_shape.h"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "solvers/anatomy/anatomy.h"
#include "solvers/anatomy/rotation_ranges.h"
#include "solvers/ik/arm/arm_shape.h"
#include "solvers/ik/avatar/avatar_shape.h"
#include "solvers/ik/grounding/grounder.h"
#include "solvers/ik/limb/limb_shape.h"
#include "solvers/ik/read_links.h"

namespace sinew {
namespace {

constexpr float kSoftestSpring = 0.25F;

// The most that each pulls. A hand gives up before the body would fall over.
constexpr float kPinnedStrength = 400;
constexpr float kUsualStrength = 60;
constexpr float kHandStrength = 16;
// Under a tracked head, which must stay where it is.
constexpr float kYieldingStrength = 5;

constexpr float kArmSway = 0.04F;
constexpr float kLegSway = 0.2F;
// How far the hips go back as the head goes down.
constexpr double kSquatLean = 0.5;

struct RoleStiffness {
  std::string_view role;  // Or the end of its name.
  float stiffness;
};

constexpr auto kRoleStiffness = std::to_array<RoleStiffness>({
    {"hips", 0.7F},
    {"spine", 0.75F},
    {"chest", 0.75F},
    {"upperChest", 0.75F},
    {"neck", 0.5F},
    {"head", 0.4F},
    {"Shoulder", 0.65F},
    {"Hand", 0.3F},
    {"Foot", 0.3F},
    {"Toes", 0.5F},
});

const RoleStiffness& StiffnessOfRole(const std::string& role) {
  static constexpr RoleStiffness kLoose = {"", 0};
  const auto found = std::ranges::find_if(
      kRoleStiffness, [&](const RoleStiffness& each) { return role.ends_with(each.role); });
  return found == kRoleStiffness.end() ? kLoose : *found;
}

RotationRange RangeOfJoint(const Joint& joint) {
  const Vec3d axis = joint.axis.As<double>();
  RotationRange range = RangeAbout(joint.rest, axis, DefaultBendAxis(axis));
  if (joint.hinged) range.cone = range.low.x = range.low.y = range.high.x = range.high.y = 0;
  if (joint.coned) range.cone = std::min(range.cone, std::max(joint.cone, 1e-6F));
  if (joint.limited) {
    range.low.z = joint.centre - joint.half_range;
    range.high.z = joint.centre + joint.half_range;
  }
  return range;
}

// The part of `way` across a unit `line`, at length 1. Any way across, if it has none.
Vec3d WayAcross(const Vec3d& line, const Vec3d& way) {
  const Vec3d axis = Cross(line, way);
  return Normalized(Cross(Length(axis) > 1e-3 ? axis : Cross(line, DefaultBendAxis(line)), line));
}

// Worked out once, however many whole bodies a rig has.
const std::vector<std::optional<v1::Guard::Rotation>>& AnatomyOf(Compiler& compiler) {
  if (compiler.anatomy.empty()) compiler.anatomy = AnatomicalRanges(compiler);
  return compiler.anatomy;
}

class WholeBodyShaper {
 public:
  WholeBodyShaper(const WholeBodySettings& settings, const Path& path, Compiler& compiler)
      : settings_(settings),
        path_(path),
        compiler_(compiler),
        skeleton_(compiler.skeleton()),
        anatomy_(AnatomyOf(compiler)) {}

  std::optional<WholeBodyShape> Build() {
    const uint64_t errors = compiler_.problems().error_count();
    TreeShape& tree = shape_.tree;
    tree.above = compiler_.Read(settings_.pelvis);
    CheckScales(tree.above, tree.above.size(), path_, compiler_);
    tree.above.pop_back();
    tree.up = compiler_.up.As<float>();
    tree.give = 1 - settings_.pelvis_stiffness;
    tree.iterations = settings_.iterations;
    AddJoint(settings_.pelvis, 0, {});
    if (tree.give > 0) compiler_.Shift(settings_.pelvis);

    double size = 0;
    for (const EffectorSettings& effector : settings_.effectors) {
      if (!AddEffector(effector) || compiler_.problems().error_count() > errors)
        return std::nullopt;
      size = std::max(size, RestLengthTo(effector.bone));
    }
    if (size > 1e-12) tree.size = static_cast<float>(size);
    if (!SpendSweeps((tree.joints.size() + tree.effectors.size()) * tree.iterations, path_,
                     compiler_)) {
      return std::nullopt;
    }
    for (size_t i = 1; i < tree.joints.size(); ++i) tree.joints[i].bend = PreferredBend(i);
    if (settings_.head_and_hands) AddFollower();
    return std::move(shape_);
  }

 private:
  // A bone at rest, in the space of the pelvis's parent.
  Transformd InTree(BoneIndex bone) const {
    return skeleton_.RestAlong(BoneSpan(skeleton_.PathTo(bone)).subspan(shape_.tree.above.size()));
  }

  Vec3d IntoTree(const Vec3d& direction) const {
    return skeleton_.RestDirectionInto(shape_.tree.above, direction);
  }

  Vec3d InFrameOf(BoneIndex joint, const Vec3d& direction) const {
    return Rotate(Inverse(InTree(joint).rotation), IntoTree(direction));
  }

  double RestLengthTo(BoneIndex end) const {
    double length = 0;
    Vec3d scale = skeleton_.rest(settings_.pelvis).scale;
    for (const BoneIndex bone : skeleton_.PathBelow(settings_.pelvis, end)) {
      length += Length(scale * skeleton_.rest(bone).translation);
      scale = scale * skeleton_.rest(bone).scale;
    }
    return length;
  }

  float Stiffness(BoneIndex bone) const {
    if (Number(bone) >= skeleton_.bone_count()) return 1;
    if (const std::optional<float> given = settings_.Of(bone).stiffness) return *given;
    std::string role = compiler_.roles.RoleOf(bone);
    // Only a role, or a helper between two, has an anatomy.
    if (!role.empty() || !anatomy_[Number(bone)]) return StiffnessOfRole(role).stiffness;
    const std::optional<BoneIndex> head = compiler_.roles.Find("head");
    if (!head || !skeleton_.IsBelow(*head, bone)) return 1;
    for (BoneIndex above = bone; role.empty(); role = compiler_.roles.RoleOf(above)) {
      above = *skeleton_.parent(above);
    }
    return StiffnessOfRole(role).stiffness;
  }

  std::optional<JointStops> StopsOf(BoneIndex bone) const {
    if (const Joint& joint = compiler_.joints[Number(bone)]; !joint.free()) {
      return JointStops{RangeOfJoint(joint)};
    }
    // A knee that is told to bend backward is no person's.
    if (!anatomy_[Number(bone)] || settings_.Of(bone).bend_hint) return std::nullopt;
    const std::optional<RotationRange> range =
        ReadRotationRange(*anatomy_[Number(bone)], bone, path_, compiler_);
    return range ? std::optional(JointStops{*range, true}) : std::nullopt;
  }

  void AddJoint(BoneIndex bone, size_t parent, BonePath path) {
    const float give = 1 - Stiffness(bone);
    if (give > 0) compiler_.Move(bone);
    shape_.tree.joints.push_back({.bone = bone,
                                  .parent = parent,
                                  .path = std::move(path),
                                  .turns = give > 0,
                                  .spring = give > 0 ? kSoftestSpring / (give * give) : 0,
                                  .stops = StopsOf(bone)});
  }

  // The limb that ends in the effector, if nothing stands in the way of a closed form.
  const LimbRoles* LimbOf(const EffectorSettings& effector) const {
    for (const LimbRoles& limb : AllLimbRoles()) {
      const std::optional<BoneIndex> root = compiler_.roles.Find(limb.root);
      if (compiler_.roles.Find(limb.tip) != effector.bone || effector.position_weight == 0 ||
          !root || !compiler_.roles.Find(limb.mid) || !skeleton_.IsBelow(*root, settings_.pelvis)) {
        continue;
      }
      const auto within = [&](BoneIndex bone) {
        return bone == *root || skeleton_.IsBelow(bone, *root);
      };
      const bool stiffened = std::ranges::any_of(settings_.bones, [&](const auto& entry) {
        return entry.second.stiffness && within(entry.first);
      });
      const auto pulls =
          std::ranges::count_if(settings_.effectors, within, &EffectorSettings::bone);
      return pulls == 1 && !stiffened ? &limb : nullptr;
    }
    return nullptr;
  }

  // Adds the joints from the pelvis down to `last`. `effector` gets the last of them, and the rest
  // of the way.
  bool AddJointsDownTo(BoneIndex last, TreeEffector& effector) {
    const std::vector<TreeJoint>& joints = shape_.tree.joints;
    BoneIndex above = settings_.pelvis;
    for (const BoneIndex bone : skeleton_.PathBelow(settings_.pelvis, last)) {
      if (scale_checked_.insert(above).second)
        CheckScales(BonePath{above, bone}, 0, path_, compiler_);
      above = bone;
      effector.path.push_back(bone);
      if (Stiffness(bone) == 1) continue;
      const auto known =
          static_cast<size_t>(std::ranges::find(joints, bone, &TreeJoint::bone) - joints.begin());
      if (known == joints.size()) AddJoint(bone, effector.joint, effector.path);
      if (!compiler_.problems().WithinLimit(joints.size(), compiler_.limits().chain_joints,
                                            "chain_joints", path_)) {
        return false;
      }
      effector.joint = known;
      effector.path.clear();
    }
    return true;
  }

  TreeEffector TraitsOf(const EffectorSettings& settings) const {
    const std::string role = compiler_.roles.RoleOf(settings.bone);
    TreeEffector effector = {.position_weight = settings.position_weight,
                             .rotation_weight = settings.rotation_weight,
                             .strength = role.ends_with("Hand") ? kHandStrength : kUsualStrength,
                             .pinned = settings.pinned,
                             .holds = settings.holds};
    if (settings.pinned || role.ends_with("Foot")) effector.bears = effector.steers = 1;
    if (settings.bone == settings_.pelvis) effector.bears = effector.steers = 20;
    if (role == "head") {
      effector.steers = 0.5F;
      effector.sag = (InFrameOf(settings_.pelvis, compiler_.forward) * -kSquatLean).As<float>();
    }
    if (settings_.head_and_hands && role == "head") {
      effector.strength = kPinnedStrength;
    } else if (settings_.head_and_hands &&
               (settings.holds || (role.ends_with("Hand") && !settings.tracker))) {
      effector.strength = kYieldingStrength;
    }
    if (settings.pinned) effector.strength = kPinnedStrength;
    return effector;
  }

  bool AddEffector(const EffectorSettings& settings) {
    if (!SpendSweeps(compiler_.Read(settings.bone).size(), path_, compiler_)) return false;
    TreeEffector effector = TraitsOf(settings);
    const LimbRoles* limb = LimbOf(settings);
    const BoneIndex last =
        limb == nullptr ? settings.bone : *skeleton_.parent(*compiler_.roles.Find(limb->root));
    if (!AddJointsDownTo(last, effector) ||
        (limb != nullptr && !AddLimb(*limb, settings.pinned, effector))) {
      return false;
    }
    shape_.tree.effectors.push_back(std::move(effector));
    return true;
  }

  // A collar bone with a stiffness or an effector of its own is the tree's alone.
  Collar CollarOf(const LimbRoles& arm) const {
    const std::optional<BoneIndex> collar =
        compiler_.roles.Find(arm.limb == "leftArm" ? "leftShoulder" : "rightShoulder");
    if (!collar || !skeleton_.IsBelow(*collar, settings_.pelvis) ||
        settings_.Of(*collar).stiffness) {
      return Collar::kStays;
    }
    const auto carried = [&](BoneIndex bone) {
      return bone == *collar || skeleton_.IsBelow(bone, *collar);
    };
    return std::ranges::count_if(settings_.effectors, carried, &EffectorSettings::bone) == 1
               ? Collar::kMoves
               : Collar::kStays;
  }

  bool AddLimb(const LimbRoles& roles, bool pinned, TreeEffector& effector) {
    const std::optional<Vec3d> hint = settings_.Of(*compiler_.roles.Find(roles.mid)).bend_hint;
    v1::Limb message;
    message.set_role(roles.limb);
    message.set_rotation_weight(effector.rotation_weight);
    if (hint) Write(*hint, *message.mutable_bend_hint());
    const bool leg = !roles.toes.empty();
    TetheredLimb limb = {shape_.tree.effectors.size()};
    if (leg || hint) {
      std::optional<LimbShape> shape = ReadLimbShape(message, path_, compiler_);
      if (!shape) return false;
      limb.shape = *std::move(shape);
      limb.posture = DefaultPoleOf(limb.shape, leg, hint.has_value());
    } else {
      std::optional<ArmShape> arm = ReadArmShape(message, CollarOf(roles), path_, compiler_);
      if (!arm) return false;
      limb.shape = arm->limb;
      limb.shape.twist_bones.clear();  // They take their share once, from the arm.
      limb.posture = *std::move(arm);
    }
    if (!settings_.trackers.empty() && !hint) {
      limb.swivel =
          (leg ? kKneeTrackers : kElbowTrackers) + (roles.limb.starts_with("left") ? 0 : 1);
      if (leg) limb.shape.straight_sine = kStraightKneeSine;
    }
    for (const Joint& joint : {limb.shape.root, limb.shape.mid, limb.shape.tip}) {
      const std::optional<JointStops> stops = StopsOf(joint.bone);
      if (stops && stops->anatomical) limb.anatomy.push_back({joint.bone, *stops});
    }

    const auto down_to = [&](const Joint& joint) {
      return skeleton_.PathBelow(shape_.tree.joints[effector.joint].bone, joint.bone);
    };
    effector.tether = {
        down_to(limb.shape.root),
        down_to(limb.shape.mid),
        InFrameOf(shape_.tree.joints[effector.joint].bone, OutwardOf(limb.shape) * -1).As<float>(),
        leg ? kLegSway : kArmSway,
        leg,
        leg && pinned};
    effector.path = down_to(limb.shape.tip);
    shape_.limbs.push_back(std::move(limb));
    return true;
  }

  // Which side is the left depends on the engine's handedness, so the bones have the last word.
  Vec3d OutwardOf(const LimbShape& limb) const {
    const Vec3d across = Normalized(Cross(compiler_.up, compiler_.forward));
    const Vec3d way = skeleton_.RestInCharacter(limb.root.bone).translation -
                      skeleton_.RestInCharacter(settings_.pelvis).translation;
    return Dot(across, way) < 0 ? across * -1 : across;
  }

  DefaultPole DefaultPoleOf(const LimbShape& limb, bool leg, bool hinted) const {
    DefaultPole pole = {.to_mid = limb.upper};
    pole.to_mid.push_back(limb.mid.bone);
    pole.to_tip = pole.to_mid;
    pole.to_tip.insert(pole.to_tip.end(), limb.lower.begin(), limb.lower.end());

    const Transformd tip = skeleton_.RestAlong(pole.to_tip);
    const Transformd mid = skeleton_.RestAlong(pole.to_mid);
    const Vec3d resting = Normalized(tip.translation - skeleton_.rest(limb.root.bone).translation);
    const Vec3d bend_axis = Rotate(mid.rotation, MirrorAxis(limb.straight_axis.As<double>(),
                                                            skeleton_.RestAlong(limb.upper).scale));

    Vec3d line = resting;
    Vec3d side = Cross(resting, bend_axis);
    if (!hinted) {
      line = skeleton_.RestDirectionInto(limb.above, compiler_.forward * 0.5 - compiler_.up);
      side = skeleton_.RestDirectionInto(limb.above, compiler_.forward);
    }
    pole.line = line.As<float>();
    pole.side = WayAcross(line, side).As<float>();
    if (leg) {
      pole.knee_axis =
          Rotate(Inverse(tip.rotation), Cross(WayAcross(resting, side), resting)).As<float>();
    }
    return pole;
  }

  std::optional<TreeJoint::Bend> PreferredBend(size_t index) const {
    const std::vector<TreeJoint>& joints = shape_.tree.joints;
    const TreeJoint& joint = joints[index];
    const auto next = std::ranges::find(joints, index, &TreeJoint::parent);
    const std::vector<TreeEffector>& effectors = shape_.tree.effectors;
    const auto end = std::ranges::find(effectors, index, &TreeEffector::joint);
    const bool last = next == joints.end();
    if (last && (end == effectors.end() || end->tether || end->path.empty())) return std::nullopt;
    const Transformd here = InTree(joint.bone);
    const Vec3d upper = here.translation - InTree(joints[joint.parent].bone).translation;
    const Vec3d lower = InTree(last ? end->path.back() : next->bone).translation - here.translation;
    const double shorter = std::min(Length(upper), Length(lower));
    if (shorter == 0) return std::nullopt;

    const Vec3d line = Normalized(Normalized(upper) + Normalized(lower));
    Vec3d way = Normalized(upper) - Normalized(lower);
    const std::string role = compiler_.roles.RoleOf(joint.bone);
    if (const std::optional<Vec3d> hint = settings_.Of(joint.bone).bend_hint) {
      way = IntoTree(*hint);
    } else if (role.ends_with("LowerLeg") || role.ends_with("LowerArm")) {
      if (Length(way) < 0.2) way = IntoTree(compiler_.forward) * (role.ends_with("Leg") ? 1 : -1);
    } else if (!role.empty() || anatomy_[Number(joint.bone)]) {
      return std::nullopt;
    } else if (Length(way) < 1e-3) {
      way = IntoTree(compiler_.forward);
    }
    // A long line of short bones shares one bend.
    return TreeJoint::Bend{
        static_cast<size_t>(last ? end - effectors.begin() : next - joints.begin()), last,
        Rotate(Inverse(here.rotation), Cross(WayAcross(line, way), line)).As<float>(),
        static_cast<float>(std::min(2 * shorter / shape_.tree.size, 0.6))};
  }

  void AddFollower() {
    HeadFollower follower;
    FollowShape& follow = follower.shape;
    const auto find = [&](const char* role, BonePath& path, Scratch<TargetRows>& target) {
      const auto found = std::ranges::find(settings_.effectors, compiler_.roles.Find(role),
                                           &EffectorSettings::bone);
      if (found == settings_.effectors.end()) return false;
      path = skeleton_.PathTo(found->bone);
      target = found->target;
      return true;
    };
    if (!find("head", follow.to_head, follower.head) ||
        !find("leftHand", follow.to_hands[0], follower.hands[0]) ||
        !find("rightHand", follow.to_hands[1], follower.hands[1])) {
      return;
    }
    follow.to_pelvis = skeleton_.PathTo(settings_.pelvis);
    follow.up = compiler_.up.As<float>();
    follow.forward = WayAcross(compiler_.up, compiler_.forward).As<float>();
    follow.size =
        static_cast<float>(std::max(Length(skeleton_.RestAlong(follow.to_head).translation -
                                           skeleton_.RestAlong(follow.to_pelvis).translation),
                                    1e-9));
    const EffectorSettings& head =
        *std::ranges::find(settings_.effectors, follow.to_head.back(), &EffectorSettings::bone);
    follow.turns = shape_.tree.joints.front().turns ? head.rotation_weight : 0;
    follow.moves = shape_.tree.give * head.position_weight;
    shape_.follower = std::move(follower);
  }

  const WholeBodySettings& settings_;
  const Path& path_;
  Compiler& compiler_;
  const Skeleton& skeleton_;
  const std::vector<std::optional<v1::Guard::Rotation>>& anatomy_;
  std::set<BoneIndex> scale_checked_;
  WholeBodyShape shape_;
};

}  // namespace

std::optional<WholeBodyShape> ShapeWholeBody(const WholeBodySettings& settings, const Path& path,
                                             Compiler& compiler) {
  return WholeBodyShaper(settings, path, compiler).Build();
}

}  // namespace sinew

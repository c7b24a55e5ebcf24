#include "solvers/ik/whole_body/whole_body_settings.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/ik/avatar/read_avatar.h"
#include "solvers/ik/read_links.h"

namespace sinew {
namespace {

// The bone of an Effector or a Bone. Only an effector can be a socket.
template <typename Message>
std::optional<BoneIndex> BoneOrRole(const Message& message, const Path& path,
                                    const Compiler& compiler) {
  if (message.role().empty()) {
    return std::is_same_v<Message, v1::WholeBody::Effector>
               ? compiler.BoneOrSocket(message.bone(), path.Field("bone"))
               : compiler.Bone(message.bone(), path.Field("bone"));
  }
  if (!message.bone().empty()) {
    compiler.problems().Error(code::kConflict, path.Field("role"),
                              "it names both a role and a bone; keep one or the other");
    return std::nullopt;
  }
  return compiler.roles.Require(message.role(), path.Field("role"), compiler.problems());
}

std::optional<EffectorSettings> ReadEffector(const v1::WholeBody::Effector& message,
                                             const Path& path, Compiler& compiler) {
  Problems& problems = compiler.problems();
  const std::optional<BoneIndex> bone = BoneOrRole(message, path, compiler);
  EffectorSettings effector = {
      .name = message.role().empty() ? message.bone() : message.role(),
      .position_weight = ReadFloat(message.has_position_weight() ? message.position_weight() : 1,
                                   kUnitRange, path.Field("position_weight"), problems),
      .rotation_weight = ReadFloat(message.has_rotation_weight() ? message.rotation_weight() : 1,
                                   kUnitRange, path.Field("rotation_weight"), problems),
      .pinned = message.pinned(),
      .holds = message.pinned()};
  if (!bone) return std::nullopt;
  effector.bone = *bone;
  effector.slot = message.target().empty() ? effector.name : message.target();
  effector.target = compiler.Target(effector.slot, path.Field("target"), bone);
  return effector;
}

void AddPresetEffectors(const Path& path, Compiler& compiler, WholeBodySettings& settings) {
  for (const std::string role : {"head", "leftHand", "rightHand", "leftFoot", "rightFoot"}) {
    const std::optional<BoneIndex> bone = compiler.roles.Require(role, path, compiler.problems());
    if (!bone || std::ranges::count(settings.effectors, *bone, &EffectorSettings::bone) > 0) {
      continue;
    }
    const bool foot = role.ends_with("Foot");
    settings.effectors.push_back({.name = role,
                                  .bone = *bone,
                                  .slot = role,
                                  .target = compiler.Target(role, path, bone),
                                  .pinned = foot && !settings.head_and_hands,
                                  .holds = foot});
  }
}

bool IsInFull(const EffectorSettings& effector) {
  return effector.position_weight == 1 && effector.rotation_weight == 1;
}

// An avatar places the hips, the head and the feet by itself, so nothing else may hold them back.
bool IsAvatar(const v1::WholeBody& message, const WholeBodySettings& settings,
              const Compiler& compiler) {
  const auto holds_back = [&](const EffectorSettings& effector) {
    const std::string role = compiler.roles.RoleOf(effector.bone);
    return effector.pinned || ((role == "head" || role.ends_with("Foot")) && !IsInFull(effector));
  };
  return settings.head_and_hands && message.has_grounding() && CanBeAvatar(compiler) &&
         compiler.roles.Find("hips") == settings.pelvis && settings.pelvis_stiffness == 0 &&
         settings.Of(settings.pelvis).stiffness != 1.0F &&
         std::ranges::none_of(settings.effectors, holds_back);
}

// Gives each of an avatar's trackers a slot: that of an effector on its bone, or else its role's.
// An elbow or a knee then only swivels its limb, and is an effector no more.
void AddTrackers(const Path& path, Compiler& compiler, WholeBodySettings& settings) {
  for (size_t i = 0; i < kTrackerCount; ++i) {
    const std::string role = kTrackedRoles[i];
    const BoneIndex bone = *compiler.roles.Find(role);
    auto effector = std::ranges::find(settings.effectors, bone, &EffectorSettings::bone);
    if (effector == settings.effectors.end()) {
      effector = settings.effectors.insert(
          effector,
          {.name = role, .bone = bone, .slot = role, .target = compiler.Target(role, path, bone)});
    }
    settings.trackers.push_back({bone, effector->slot, effector->target});
    if (i < kPullingTrackers) {
      effector->tracker = i;
    } else if (IsInFull(*effector)) {
      settings.effectors.erase(effector);
    }
  }
}

// An effector that is above the others is the pelvis itself.
std::optional<BoneIndex> BoneAboveEffectors(const std::vector<EffectorSettings>& effectors,
                                            const Path& path, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  BonePath shared = skeleton.PathTo(effectors.front().bone);
  bool alone = true;
  for (const EffectorSettings& effector : effectors) {
    const BonePath own = skeleton.PathTo(effector.bone);
    shared.erase(std::ranges::mismatch(shared, own).in1, shared.end());
    alone = alone && effector.bone == effectors.front().bone;
  }
  if (alone) shared.pop_back();
  if (!shared.empty()) return shared.back();
  compiler.problems().Error(
      code::kMissing, path,
      "no bone is above all of the effectors; give them a common ancestor, or name the pelvis");
  return std::nullopt;
}

void ReadBoneSettings(const v1::WholeBody::Bone& message, const Path& path,
                      const Compiler& compiler, WholeBodySettings& settings) {
  Problems& problems = compiler.problems();
  BoneSettings read;
  if (message.has_stiffness()) {
    read.stiffness = ReadFloat(message.stiffness(), kUnitRange, path.Field("stiffness"), problems);
  }
  if (message.has_bend_hint()) {
    read.bend_hint = ReadDirection(message.bend_hint(), path.Field("bend_hint"), problems);
  }
  const std::optional<BoneIndex> bone = BoneOrRole(message, path, compiler);
  if (bone && !settings.bones.emplace(*bone, read).second) {
    problems.Error(code::kDuplicate, path,
                   absl::StrCat(compiler.QuotedName(*bone), " is listed already; merge the two"));
  }
}

void WarnOfIdleBones(const v1::WholeBody& message, const WholeBodySettings& settings,
                     const Path& path, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  for (int i = 0; i < message.bones_size(); ++i) {
    const Path at = path.Item("bones", i);
    const BoneIndex bone = BoneOrRole(message.bones(i), at, compiler).value_or(settings.pelvis);
    const auto carried = [&](const EffectorSettings& effector) {
      return effector.bone == bone || skeleton.IsBelow(effector.bone, bone);
    };
    if (std::ranges::any_of(settings.effectors, carried) &&
        !skeleton.IsBelow(settings.pelvis, bone)) {
      continue;
    }
    compiler.problems().Warning(
        code::kNoEffect, at,
        absl::StrCat(compiler.QuotedName(bone),
                     " is not between the pelvis and an effector, so it never turns; remove it"));
  }
}

}  // namespace

std::optional<WholeBodySettings> ReadWholeBody(const v1::WholeBody& message, const Path& path,
                                               Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t errors = problems.error_count();
  const auto few_enough = [&](size_t effectors) {
    return problems.WithinLimit(effectors, compiler.limits().effectors, "effectors",
                                path.Field("effectors"));
  };
  if (!few_enough(message.effectors_size()) ||
      !problems.WithinLimit(message.bones_size(), compiler.limits().bones, "bones",
                            path.Field("bones"))) {
    return std::nullopt;
  }
  WholeBodySettings settings = {
      .head_and_hands = message.preset() == v1::WholeBody::HEAD_AND_HANDS,
      .pelvis_stiffness = ReadFloat(message.pelvis_stiffness(), kUnitRange,
                                    path.Field("pelvis_stiffness"), problems),
      .iterations = ReadIterations(message, path, compiler),
      .tolerance = message.has_tolerance() ? ReadFloat(message.tolerance(), {0, kFloatRange.max},
                                                       path.Field("tolerance"), problems)
                                           : compiler.Metres(0.001)};
  for (int i = 0; i < message.effectors_size(); ++i) {
    if (auto effector = ReadEffector(message.effectors(i), path.Item("effectors", i), compiler)) {
      settings.effectors.push_back(*std::move(effector));
    }
  }
  const bool listed_all = std::ssize(settings.effectors) == message.effectors_size();
  const bool preset = settings.head_and_hands || message.effectors().empty();
  if (preset) AddPresetEffectors(path, compiler, settings);
  for (int i = 0; i < message.bones_size(); ++i) {
    ReadBoneSettings(message.bones(i), path.Item("bones", i), compiler, settings);
  }

  std::optional<BoneIndex> pelvis = compiler.roles.Find("hips");
  if (!message.pelvis().empty()) pelvis = compiler.Bone(message.pelvis(), path.Field("pelvis"));
  // A role that is in error has been reported already, and adds no error here.
  if (problems.error_count() > errors || !listed_all || settings.effectors.empty() ||
      !few_enough(settings.effectors.size())) {
    return std::nullopt;
  }
  if (!pelvis) pelvis = BoneAboveEffectors(settings.effectors, path.Field("pelvis"), compiler);
  if (!pelvis) return std::nullopt;
  settings.pelvis = *pelvis;

  bool below = true;
  for (int i = 0; i < std::ssize(settings.effectors); ++i) {
    const BoneIndex bone = settings.effectors[i].bone;
    const Path at = i < message.effectors_size() ? path.Item("effectors", i) : path.Field("pelvis");
    below = (bone == *pelvis || compiler.RequireBelow(bone, *pelvis, at)) && below;
  }
  if (!below) return std::nullopt;
  WarnOfIdleBones(message, settings, path, compiler);
  if (IsAvatar(message, settings, compiler)) AddTrackers(path, compiler, settings);
  for (const EffectorSettings& effector : settings.effectors) {
    if (effector.position_weight > 0) compiler.pulls.emplace_back(effector.slot, effector.bone);
  }
  return settings;
}

}  // namespace sinew

#include "solvers/ik/walking/read_locomotion.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/locomotion/study/bake_loop.h"

namespace sinew {
namespace {

constexpr double kUsualTurnDegrees = 200;
constexpr uint64_t kClipKeysPerBakedKey = 8;
constexpr float kMostHipTwist = 0.8F;  // In radians.

}  // namespace

bool LocomotionReader::FindBody(const v1::Locomotion& message, const ClipLibrary& clips,
                                const Path& path) {
  std::optional<WalkingBody> body = FindWalkingBody(rig_, message.feet(), path, compiler_);
  if (!body) return false;
  if (!studier_) {
    parts_.body = *std::move(body);
    parts_.pace =
        compiler_.schema().layout.Add("locomotion.pace", ColumnKind::kValue, 0.0F, Range{0, 1e6});
    studier_.emplace(parts_.body, clips, compiler_);
    return true;
  }
  const auto ankle = [](const WalkingLeg& leg) { return leg.bones.ankle; };
  if (message.feet().empty() || std::ranges::equal(body->legs, parts_.body.legs, {}, ankle, ankle))
    return true;
  compiler_.problems().Error(code::kConflict, path.Field("feet"),
                             "a rig's locomotion states share their feet; give these in the first");
  return false;
}

WalkingState LocomotionReader::ReadSettings(const v1::Locomotion& message, const Path& path) const {
  Problems& problems = compiler_.problems();
  const auto share = [&](bool given, float value, std::string_view field) {
    return ReadFloat(given ? value : 1, kUnitRange, path.Field(field), problems);
  };
  WalkingState state = {.settings = {share(message.has_variety(), message.variety(), "variety"),
                                     share(message.has_lean(), message.lean(), "lean"),
                                     kMostHipTwist}};
  const double degrees =
      ReadNumber(message.has_max_turn_degrees() ? message.max_turn_degrees() : kUsualTurnDegrees,
                 {1, 1e6}, path.Field("max_turn_degrees"), problems);
  if (message.facing() == v1::Locomotion::TRAVEL) {
    state.steering = static_cast<float>(degrees * kRadiansPerDegree);
  } else if (message.has_max_turn_degrees()) {
    problems.Warning(code::kNoEffect, path.Field("max_turn_degrees"),
                     "the client turns this root; set `facing` to TRAVEL, or remove it");
  }
  return state;
}

// A loop is baked with keys for every bone, however few its clip has.
bool LocomotionReader::CanBake(const ChosenGaits& chosen, const Path& path) {
  const auto count = [&](const StudiedClip& studied) {
    if (studied.recentring) baked_keys_ += MostBakedKeys(studied, compiler_.skeleton());
  };
  std::ranges::for_each(chosen.gaits, count);
  if (chosen.idle) count(*chosen.idle);
  const uint64_t most = compiler_.limits().clip_keys / kClipKeysPerBakedKey;
  if (baked_keys_ <= most) return true;
  compiler_.problems().Error(
      code::kOutOfRange, path,
      absl::StrCat("the loops that it cuts from clips would have ", baked_keys_,
                   " keys, and a rig's can have ", most,
                   ", an eighth of the limit `clip_keys`; use fewer or shorter gaits"));
  return false;
}

State::Point LocomotionReader::PointOf(const StudiedClip& studied, ClipLibrary& clips) {
  const Clip* clip = studied.clip;
  if (studied.recentring && studied.seconds > 0) {
    clip = &clips.AddVersion(*clip, BakeLoop(studied, parts_.body, compiler_), compiler_);
  } else if (studied.recentring) {
    clip = &clips.AddVersion(*clip, BakeMeanPose(studied, parts_.body, compiler_), compiler_);
  }
  State::Point point = {.clip = clip,
                        .from_seconds = studied.from,
                        .seconds = studied.seconds,
                        .lap = {studied.from, studied.seconds},
                        .is_idle = studied.is_idle()};
  if (studied.is_gait()) {
    point.gait = GaitFinder(compiler_).Find(*clip, point.lap).gait;
    point.offset = (studied.contacts[0].down + studied.contacts[0].up) / 2;
  }
  return point;
}

void LocomotionReader::ReadState(int index, ClipLibrary& clips, State& state) {
  Problems& problems = compiler_.problems();
  const v1::Animator::State& owner = rig_.animator().states(index);
  const v1::Locomotion& message = owner.locomotion();
  const Path animator = path_.Field("animator");
  const Path owner_path = animator.Item("states", index);
  const Path path = owner_path.Field("locomotion");
  // What is wrong with a bone or a clip has been reported, and would only mislead the study.
  if (problems.error_count() > errors_) return;
  if (parts_.states.size() == GaitBlend::kMostSets) {
    problems.Error(
        code::kOutOfRange, path,
        absl::StrCat("a rig can have ", GaitBlend::kMostSets, " locomotion states; remove some"));
    return;
  }
  WalkingState walking = ReadSettings(message, path);
  if (!FindBody(message, clips, path)) return;
  ChosenGaits chosen = ChooseGaits(message, clips, *studier_, path, compiler_);
  if (problems.error_count() > errors_) return;
  if (chosen.gaits.empty()) {
    problems.Error(code::kAnimatorInvalid, path,
                   absl::StrCat("it has no gait to walk with: ", chosen.Summary(),
                                "; add a clip of a walk, or describe one in `gaits`"));
    return;
  }

  if (!CanBake(chosen, path)) return;

  if (chosen.idle) {
    state.points = {PointOf(*chosen.idle, clips)};
  } else {
    const v1::Clip mean = BakeMeanPose(chosen.gaits[0], parts_.body, compiler_);
    state.points = {
        {.clip = &clips.AddVersion(*chosen.gaits[0].clip, mean, compiler_), .is_idle = true}};
  }
  for (const StudiedClip& gait : chosen.gaits) state.points.push_back(PointOf(gait, clips));
  const WeighedGaits& gaits = parts_.sets.emplace_back(WeighedGaits::Declare(
      chosen.MakeSet(parts_.body), ColumnKey("locomotion", NameOfState(owner)),
      compiler_.schema().layout));
  while (state.points.size() < gaits.set.styles().size()) {
    State::Point reversed = state.points[gaits.set.source(state.points.size())];
    reversed.laps = -1;
    reversed.gait = nullptr;
    state.points.push_back(std::move(reversed));
  }
  state.driven = {gaits.weights, parts_.pace};
  state.is_plain = false;
  walking.number = static_cast<uint32_t>(index) + kFirstState;
  parts_.states.push_back(walking);
  first_ = first_.value_or(index);
  chosen.report.set_state(NameOfState(owner));
  studies_.push_back(std::move(chosen.report));
}

WalkerStages LocomotionReader::Finish() {
  if (!first_) return {};
  const Path animator = path_.Field("animator");
  const Path state = animator.Item("states", *first_);
  return MakeWalker(std::move(parts_), state.Field("locomotion"), compiler_);
}

}  // namespace sinew

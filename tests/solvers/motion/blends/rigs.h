// Rigs and helpers that the tests of blends share.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "sinew/importers.h"
#include "tests/support/dancer.h"
#include "tests/support/motion/measures.h"
#include "tests/support/paths.h"

namespace sinew::test {

inline constexpr double kFullTurn = 2 * std::numbers::pi;

// "j0" turns, and "j1" is half a metre from it.
inline v1::Rig Arm() {
  return With(LineOfBones({{0.5, 0, 0}}), R"({"parameters": [{"name": "x"}]})");
}

// A clip of "j0", with `count` keys `spacing` apart from `first` on.
inline v1::Clip& AddTurns(v1::Rig& rig, const std::string& name, double first, double spacing,
                          int count, const std::function<Eigen::Quaterniond(int key)>& rotation) {
  std::vector<float> times;
  std::vector<Eigen::Quaterniond> rotations;
  for (int key = 0; key < count; ++key) {
    times.push_back(static_cast<float>(first + spacing * key));
    rotations.push_back(rotation(key));
  }
  v1::Clip& clip = *rig.add_clips();
  clip.set_name(name);
  v1::Clip::Track& track = *clip.add_tracks();
  track.set_bone("j0");
  *track.mutable_rotation() = KeysOf(times, rotations);
  return clip;
}

inline v1::Rig Animated(const v1::Rig& rig, const std::string& animator) {
  return With(rig, absl::StrCat(R"({"animator": {)", animator, "}}"));
}

// Sends `json` on one tick.
inline Director OnTick(size_t tick, const std::string& json) {
  return [tick, sent = FromJson<v1::SessionUpdate>(json)](double, size_t index,
                                                          v1::SessionUpdate& update) {
    if (index == tick) update.MergeFrom(sent);
  };
}

// Plays a stretch of a loop from `start` of the way through it, and keeps that as a new clip.
inline void AddRecording(v1::Rig& rig, const std::string& name, const std::string& source,
                         double start, int laps, double seconds) {
  constexpr int kKeysInALap = 32;
  const auto clip = std::ranges::find(rig.clips(), source, &v1::Clip::name);
  const double hz = kKeysInALap / clip->seconds();
  const double at = (start + 1 - 1.0 / kKeysInALap) * clip->seconds();
  const Motion motion =
      Play(WithClips(rig, {source}), {.seconds = (laps * kKeysInALap + 1) / hz, .hz = hz},
           OnTick(0, Playing(absl::StrCat(R"("state": ")", source, R"(", "atSeconds": )", at))));
  v1::Clip& recording = *rig.add_clips();
  recording.set_name(name);
  recording.set_seconds(static_cast<float>(seconds));
  for (const v1::Bone& bone : rig.bones()) {
    v1::Clip::Track& track = *recording.add_tracks();
    track.set_bone(bone.name());
    for (size_t key = 0; key < motion.poses.size(); ++key) {
      const auto add = [&](const auto& values, v1::Clip::Keys& keys) {
        keys.add_times(
            static_cast<float>(seconds * static_cast<double>(key) / (laps * kKeysInALap)));
        for (const double value : values) keys.add_values(static_cast<float>(value));
      };
      const BoneTransform& local = motion.poses[key].Local(bone.name());
      add(local.rotation.coeffs(), *track.mutable_rotation());
      add(local.translation, *track.mutable_translation());
    }
  }
}

inline constexpr const char* kClipLibrary = "quaternius/AnimationLibrary_Godot_Standard.gltf";

inline bool HasModels() { return std::filesystem::exists(AssetPath(kClipLibrary)); }

inline v1::Rig Model(const std::string& file, const std::vector<std::string>& clips) {
  return WithClips(ReadRig(AssetPath(file), {.clips = clips}).value().rig, clips);
}

// One session, whose only output is what it plays.
class PlayingProbe {
 public:
  explicit PlayingProbe(const v1::Rig& rig)
      : troupe_(rig, R"({"output": {"bones": "NONE", "playing": true}})", 1) {}

  PlayingProbe& After(double dt, const std::string& update = "{}") {
    return After(dt, FromJson<v1::SessionUpdate>(update));
  }

  PlayingProbe& After(double dt, v1::SessionUpdate update) {
    v1::Tick tick;
    tick.set_dt(dt);
    update.set_id(1);
    *tick.add_updates() = std::move(update);
    const v1::Frame frame = troupe_.Tick(tick);
    EXPECT_THAT(Places(frame.problems()), testing::IsEmpty());
    result_ = frame.sessions(0);
    return *this;
  }

  // The newest entry of a clip, or else an empty one.
  v1::Playing Of(const std::string& clip) const {
    v1::Playing found;
    for (const v1::Playing& playing : result_.playing()) {
      if (playing.clip() == clip) found = playing;
    }
    return found;
  }

  const v1::SessionResult& result() const { return result_; }

 private:
  Troupe troupe_;
  v1::SessionResult result_;
};

}  // namespace sinew::test

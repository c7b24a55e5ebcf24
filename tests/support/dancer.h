// A small rig whose clips are easy to read off a pose: each turns every bone about Z.
#pragma once

#include <numbers>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/puppet.h"

namespace sinew::test {

inline v1::Clip::Keys KeysOf(const std::vector<float>& times,
                             const std::vector<Eigen::Quaterniond>& rotations) {
  v1::Clip::Keys keys;
  keys.mutable_times()->Add(times.begin(), times.end());
  for (const Eigen::Quaterniond& q : rotations) {
    for (const double number : {q.x(), q.y(), q.z(), q.w()})
      keys.add_values(static_cast<float>(number));
  }
  return keys;
}

inline Eigen::Quaterniond AboutZ(double degrees) { return Turn(degrees, Eigen::Vector3d::UnitZ()); }

inline v1::Clip& AddClip(v1::Rig& rig, const std::string& name, const v1::Clip::Keys& rotations) {
  v1::Clip& clip = *rig.add_clips();
  clip.set_name(name);
  for (const v1::Bone& bone : rig.bones()) {
    v1::Clip::Track& track = *clip.add_tracks();
    track.set_bone(bone.name());
    *track.mutable_rotation() = rotations;
  }
  return clip;
}

// "ten", "fifty" and "ninety" hold those degrees for 1 s. "rise" goes from 0 to 100 in 1 s, "slow"
// does so in 2 s, and "lean" from 20 to 50 in 1 s. `json` is merged in.
inline v1::Rig Dancer(const std::string& json = "{}") {
  auto rig = FromJson<v1::Rig>(R"({"bones": [
      {"name": "hips"},
      {"name": "spine", "parent": "hips", "rest": {"translation": {"y": 0.3}}},
      {"name": "neck", "parent": "spine", "rest": {"translation": {"y": 0.3}}},
      {"name": "head", "parent": "neck", "rest": {"translation": {"y": 0.1}}},
      {"name": "shoulder", "parent": "spine", "rest": {"translation": {"x": 0.2}}},
      {"name": "elbow", "parent": "shoulder", "rest": {"translation": {"x": 0.3}}},
      {"name": "hand", "parent": "elbow", "rest": {"translation": {"x": 0.3}}},
      {"name": "leg", "parent": "hips", "rest": {"translation": {"y": -0.4}}}],
    "parameters": [{"name": "x"}, {"name": "y"}, {"name": "go", "type": "TRIGGER"},
                   {"name": "on", "type": "BOOL"}]})");
  AddClip(rig, "ten", KeysOf({0, 1}, {AboutZ(10), AboutZ(10)}));
  AddClip(rig, "fifty", KeysOf({0, 1}, {AboutZ(50), AboutZ(50)}));
  AddClip(rig, "ninety", KeysOf({0, 1}, {AboutZ(90), AboutZ(90)}));
  AddClip(rig, "rise", KeysOf({0, 1}, {AboutZ(0), AboutZ(100)}));
  AddClip(rig, "slow", KeysOf({0, 2}, {AboutZ(0), AboutZ(100)}));
  AddClip(rig, "lean", KeysOf({0, 1}, {AboutZ(20), AboutZ(50)}));
  return With(rig, json);
}

inline v1::Rig DancerWith(const std::string& animator) {
  return Dancer(absl::StrCat(R"({"animator": {)", animator, "}}"));
}

inline double Angle(const Puppet& puppet, const std::string& bone = "hips") {
  const Eigen::Quaterniond q = puppet.pose().LocalRotation(bone);
  return std::remainder(2 * std::atan2(q.z(), q.w()) * 180 / std::numbers::pi, 360);
}

inline auto IsAngle(double degrees) { return testing::DoubleNear(degrees, 1e-3); }

// The bones' angle after `dt` more.
inline double After(Puppet& puppet, double dt, const std::string& update = "{}") {
  return Angle(puppet.Update(update, dt));
}

inline std::string Playing(const std::string& play) {
  return absl::StrCat(R"({"play": [{)", play, "}]}");
}

// A scene with `rig` as "rig", and sessions from 1 to `count` that its first tick has yet to spawn.
struct Troupe {
  Troupe(const v1::Rig& rig, const std::string& settings, uint64_t count) {
    auto description = FromJson<v1::Scene>(settings);
    (*description.mutable_rigs())["rig"] = rig;
    scene = MakeScene(description);
    for (uint64_t id = 1; id <= count; ++id) {
      v1::Spawn& spawn = *next.add_spawn();
      spawn.set_id(id);
      spawn.set_rig("rig");
    }
  }

  v1::Frame Tick(const v1::Tick& tick) {
    next.MergeFrom(tick);
    return Step(*scene, std::exchange(next, {}));
  }
  v1::Frame Tick(const std::string& json = "{}") { return Tick(FromJson<v1::Tick>(json)); }

  std::unique_ptr<Scene> scene;
  v1::Tick next;
};

inline const v1::SessionResult* ResultOf(const v1::Frame& frame, uint64_t id) {
  for (const v1::SessionResult& result : frame.sessions()) {
    if (result.id() == id) return &result;
  }
  return nullptr;
}

template <typename Number>
std::string BytesOf(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

template <typename Number>
std::vector<Number> NumbersOf(const std::string& bytes) {
  const auto* first = reinterpret_cast<const Number*>(bytes.data());
  const size_t count = bytes.size() / sizeof(Number);
  return {first, first + count};
}

}  // namespace sinew::test

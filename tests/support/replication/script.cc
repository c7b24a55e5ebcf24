#include "tests/support/replication/script.h"

#include <cstdint>

#include "solvers/base/values.h"
#include "solvers/math/series.h"

namespace sinew::test {
namespace {

constexpr uint64_t kWaver = 1;
constexpr uint64_t kStill = 2;
constexpr uint64_t kSlow = 7;  // It has a result on every fourth tick.
constexpr uint64_t kCrane = 0xFEDC'BA98'7654'3210;

void AddScriptBone(v1::Rig& rig, const char* name, const char* parent, const Transformd& rest) {
  v1::Bone& bone = *rig.add_bones();
  bone.set_name(name);
  bone.set_parent(parent);
  Write(rest, *bone.mutable_rest());
}

void AddScriptSpawn(v1::Tick& tick, uint64_t id, const char* rig) {
  v1::Spawn& spawn = *tick.add_spawn();
  spawn.set_id(id);
  spawn.set_rig(rig);
}

v1::SessionUpdate& PlaceRoot(v1::Tick& tick, uint64_t id, const Transformd& root) {
  v1::SessionUpdate& update = *tick.add_updates();
  update.set_id(id);
  Write(root, *update.mutable_root());
  return update;
}

v1::Pose& AddBentResult(v1::Frame& frame, uint64_t id, int bones, double radians) {
  v1::SessionResult& result = *frame.add_sessions();
  result.set_id(id);
  for (int i = 0; i < bones; ++i) {
    const Quatf q = AboutAxis(Normalized({1, 1.0 * i, -2}), radians * (i + 1)).As<float>();
    for (const float part : {q.x, q.y, q.z, q.w}) result.mutable_pose()->add_rotations(part);
  }
  return *result.mutable_pose();
}

}  // namespace

v1::Scene ScriptScene() {
  v1::Scene scene;
  scene.mutable_output()->set_bones(v1::Output::MOVING);
  v1::Rig& arm = (*scene.mutable_rigs())["arm"];
  AddScriptBone(arm, "shoulder", "", {{0, 1.5, 0}, {0, 0.6, 0, 0.8}});
  AddScriptBone(arm, "elbow", "shoulder", {{0.3, 0, 0}});
  AddScriptBone(arm, "wrist", "elbow", {{0.25, 0, 0}});
  v1::Rig& crane = (*scene.mutable_rigs())["crane"];
  AddScriptBone(crane, "hook", "jib", {{0, -2, 0}});
  AddScriptBone(crane, "jib", "", {{0, 4, 0}, {}, {2, 2, 2}});
  return scene;
}

std::pair<v1::Tick, v1::Frame> ScriptTick(int number) {
  v1::Tick tick;
  v1::Frame frame;
  tick.set_dt(0.05);
  frame.set_number(number);
  const double t = number;
  if (number == 1) {
    for (const uint64_t id : {kWaver, kStill, kSlow}) AddScriptSpawn(tick, id, "arm");
  }
  if (number == 4) AddScriptSpawn(tick, kCrane, "crane");
  if (number == 18) tick.add_despawn(kStill);

  PlaceRoot(tick, kWaver, {{0.2 * t, 0, number < 14 ? 0.0 : 30.0}, AboutAxis({0, 1, 0}, 0.3 * t)})
      .set_teleport(number == 14);
  AddBentResult(frame, kWaver, 3, 0.11 * t);
  if (number < 18) AddBentResult(frame, kStill, 3, 0.5);
  if (number % 4 == 1) AddBentResult(frame, kSlow, 3, -0.02 * t);
  if (number >= 4) {
    const double size = 1 + 0.1 * t;
    PlaceRoot(tick, kCrane, {{1e9, -5, 0.01 * t * t}, {}, {size, size, -size}});
    v1::Pose& pose = AddBentResult(frame, kCrane, 2, 0.04 * t);
    const auto grown = static_cast<float>(size);
    for (const float part : {0.0F, -2 * grown, 0.0F}) pose.add_translations(part);
    for (const float part : {1.0F, 1.0F, 1.0F, 2.0F, grown, 2.0F}) pose.add_scales(part);
    pose.add_translated_bones(0);
  }
  return {tick, frame};
}

}  // namespace sinew::test

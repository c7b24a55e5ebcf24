// Faults that players notice, looked for through a real server.
#include <gtest/gtest.h>

#include "sinew/client/client.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/paths.h"
#include "tests/support/puppet.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

v1::Tick OpeningTick(const std::string& settings, const v1::Rig& rig) {
  v1::Tick tick;
  tick.set_scene("match");
  *tick.mutable_open() = FromJson<v1::Scene>(settings);
  (*tick.mutable_open()->mutable_rigs())["rig"] = rig;
  return tick;
}

void AddSpawn(uint64_t id, v1::Tick& tick) {
  v1::Spawn& spawn = *tick.add_spawn();
  spawn.set_id(id);
  spawn.set_rig("rig");
}

// Straight down onto `point`.
v1::Ray RayAt(const Eigen::Vector3d& point, uint64_t tick) {
  v1::Ray ray;
  *ray.mutable_origin() = ToMessage(Eigen::Vector3d(point + Eigen::Vector3d(0, 5, 0)));
  ray.mutable_direction()->set_y(-1);
  ray.set_tick(tick);
  ray.add_show_sessions(1);
  return ray;
}

TEST(LookingBackTest, HistoryAtEachTickOfASweepingAimIsThePoseThatWasReturnedThen) {
  constexpr int kTicks = 60;
  constexpr double kRadius = 0.02;
  const v1::Rig turret = With(LineOfBones({{0, 0, 0.5}, {0, 0, 0.5}}), R"({
      "sets": [{"solvers": [{"aim": {"root": "j0", "tip": "j1", "target": "mark"}}]}],
      "hitboxes": {"shapes": [{"name": "muzzle", "bone": "j2", "sphere": {"radius": 0.02}}]}})");
  const ServerProcess server(ProgramPath("sinewd"));
  const Client client = Client::Connect(server.address()).value();
  TickStream stream = client.OpenStream();

  v1::Tick tick = OpeningTick(
      R"({"history": {"ticks": 60}, "output": {"bones": "ALL", "hitboxes": true}})", turret);
  AddSpawn(1, tick);
  std::vector<v1::SessionResult> returned;
  v1::RaycastRequest request;
  request.set_id("match");
  for (int number = 1; number <= kTicks; ++number, tick.Clear()) {
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(1);
    *(*update.mutable_targets())["mark"].mutable_position() =
        ToMessage(Eigen::Vector3d(Turn(2.5 * number - 75, {0, 1, 0}) * Eigen::Vector3d(0, 0, 20)));
    const v1::Frame frame = stream.Step(tick).value();
    ASSERT_THAT(Places(frame.problems()), testing::IsEmpty());
    returned.push_back(frame.sessions(0));
    const Eigen::Vector3d muzzle = Oracle(turret).Lay(returned.back().pose()).Position("j2");
    *request.add_rays() = RayAt(muzzle, number);
    *request.add_rays() = RayAt(muzzle, number == 1 ? 2 : number - 1);
  }

  const v1::RaycastResponse answer = client.Raycast(request).value();
  ASSERT_EQ(answer.rays_size(), 2 * kTicks);
  for (int i = 0; i < kTicks; ++i) {
    SCOPED_TRACE(i + 1);
    const v1::RayResult& then = answer.rays(2 * i);
    EXPECT_EQ(then.hitbox(), "muzzle");
    EXPECT_NEAR(then.distance(), 5 - kRadius, 1e-5);
    EXPECT_EQ(Bits(then.shown().at(0).hitboxes().at(0)), Bits(returned[i].hitboxes().at(0)));
    EXPECT_EQ(answer.rays(2 * i + 1).outcome(), v1::RayResult::MISS) << "one tick off";
  }
}

// It has one of each thing that carries over from tick to tick.
v1::Rig FigureWithAMemory() {
  return With(Mannequin(), R"({
      "parameters": [{"name": "reaching"}],
      "slots": [{"name": "cup", "modifiers": [{"spring": {"half_life_seconds": 0.2}}]}],
      "guard": {},
      "sets": [
        {"solvers": [{"humanoid": {"grounding": {"foot_lock": {}}, "look": {"half_life_seconds": 0.3}}}]},
        {"fade_in_seconds": 0.5, "fade_out_seconds": 0.5,
         "processors": [{"parameter": {"name": "reaching"}}],
         "solvers": [{"chain": {"root": "leftUpperArm", "tip": "leftHand", "target": "cup",
                                "iterations": 2, "start_from": "LAST_SOLUTION"}}]}]})");
}

v1::SessionUpdate& AddWalk(uint64_t id, const Eigen::Vector3d& place, double reaching,
                           v1::Tick& tick) {
  v1::SessionUpdate& update = *tick.add_updates();
  update.set_id(id);
  *update.mutable_root()->mutable_translation() = ToMessage(place);
  (*update.mutable_parameters())["reaching"] = reaching;
  *(*update.mutable_targets())["cup"].mutable_position() =
      ToMessage(Eigen::Vector3d(place + Eigen::Vector3d(0.3, 1.2, 0.3)));
  *(*update.mutable_targets())["look"].mutable_position() = ToMessage(Eigen::Vector3d(3, 1, 8));
  return update;
}

TEST(TeleportTest, ATeleportedSessionGoesOnAsAFreshOneDoesInThatPlace) {
  const ServerProcess server(ProgramPath("sinewd"));
  TickStream stream = Client::Connect(server.address()).value().OpenStream();
  v1::Tick tick =
      OpeningTick(R"({"output": {"bones": "ALL", "world": ["leftHand"], "diagnostics": true},
      "ground": {"planes": [{"normal": {"x": 0.1, "y": 1}}]}})",
                  FigureWithAMemory());
  constexpr uint64_t kTeleported = 1;
  constexpr uint64_t kDragged = 2;
  constexpr uint64_t kFresh = 3;
  AddSpawn(kTeleported, tick);
  AddSpawn(kDragged, tick);
  for (int i = 0; i < 20; ++i, tick.Clear()) {
    for (const uint64_t id : {kTeleported, kDragged}) AddWalk(id, {0, 0, 0.002 * i}, 0.2, tick);
    ASSERT_THAT(Places(stream.Step(tick).value().problems()), testing::IsEmpty());
  }

  AddSpawn(kFresh, tick);
  for (int i = 0; i < 20; ++i, tick.Clear()) {
    SCOPED_TRACE(i);
    for (const uint64_t id : {kTeleported, kDragged, kFresh}) {
      AddWalk(id, {1, -0.1, 40 + 0.002 * i}, 1, tick).set_teleport(id == kTeleported && i == 0);
    }
    v1::Frame frame = stream.Step(tick).value();
    ASSERT_THAT(Places(frame.problems()), testing::IsEmpty());
    ASSERT_EQ(frame.sessions_size(), 3);
    for (v1::SessionResult& result : *frame.mutable_sessions()) result.clear_id();
    EXPECT_EQ(Bits(frame.sessions(0)), Bits(frame.sessions(2)));
    EXPECT_NE(Bits(frame.sessions(1).pose()), Bits(frame.sessions(2).pose()));
  }
}

}  // namespace
}  // namespace sinew::test

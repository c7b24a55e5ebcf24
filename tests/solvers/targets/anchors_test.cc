#include "sinew/engine/thread_pool.h"
#include "tests/support/gated_arm.h"

namespace sinew::test {
namespace {

// Session 1 follows `point` of session 2, which stands at x = -0.3 and has been in no frame yet.
Puppet Following(const std::string& point) {
  Puppet puppet(ArmWith(""));
  puppet.Tick(
      R"({"spawn": [{"id": 2, "rig": "rig"}], "updates": [{"id": 2, "root": {"translation": {"x": -0.3}}},
      {"id": 1, "targets": {"t": {"session": 2, )" +
      point + "}}}]}");
  return puppet;
}

bool Waits(const Puppet& puppet) {
  return puppet.solver().outcome() == v1::SolverDiagnostics::WAITING;
}

TEST(SessionTargetTest, SeesTheOthersRootPoseAndSocketAsOfTheTickBefore) {
  Puppet puppet = Following(R"("socket": "grip")");
  EXPECT_TRUE(Waits(puppet));
  puppet.Tick(R"({"updates": [{"id": 2, "root": {"translation": {"y": 0.1}},
      "targets": {"t": {"position": {"y": 0.6}, "rotation": {}}}, "sockets": {"grip": {"translation": {"z": 0.1}}}}]})");
  EXPECT_THAT(puppet.Position("j2"), IsAt(0.4, 0, 0));
  EXPECT_THAT(puppet.Update("{}").Position("j2"), IsAt(0, 0.6, 0.1));
}

TEST(SessionTargetTest, IsAnOffsetInTheFrameOfABoneOrOfTheRoot) {
  const std::string turn = R"({"updates": [{"id": 2, "root": {"rotation": {"z": 1, "w": 1}}}]})";
  Puppet bone = Following(R"("socket": "j1", "position": {"x": 0.1}, "rotation": {})");
  EXPECT_THAT(bone.Tick(turn).Update("{}").Position("j2"), IsAt(0, 0.4, 0));
  EXPECT_LT(Degrees(bone.pose().Rotation("j2"), Turn(90, {0, 0, 1})), 1e-3);
  Puppet root = Following(R"("position": {"y": 0.2})");
  EXPECT_THAT(root.Tick(turn).Position("j2"), IsAt(-0.3, 0.2, 0));
  EXPECT_THAT(root.Update("{}").Position("j2"), IsAt(-0.2, 0, 0));
}

TEST(SessionTargetTest, WaitsOnceTheOtherIsGoneOrNewAgain) {
  Puppet puppet = Following(R"("socket": "grip")");
  EXPECT_FALSE(Waits(puppet.Update("{}")));
  EXPECT_TRUE(Waits(puppet.Tick(R"({"despawn": [2], "spawn": [{"id": 2, "rig": "rig"}]})")));
  EXPECT_FALSE(Waits(puppet.Update("{}")));
  EXPECT_FALSE(Waits(puppet.Tick(ReplacingRig(ArmWith(R"("weight": 0.5)")))));
  EXPECT_TRUE(Waits(puppet.Tick(R"({"despawn": [2]})")));
}

TEST(SessionTargetTest, AnUnknownSocketWarnsAndWaits) {
  Puppet puppet = Following(R"("socket": "gripp")");
  EXPECT_THAT(Places(puppet.frame().problems()),
              ElementsAre(R"(unknown-bone @ updates[1].targets["t"].socket)"));
  EXPECT_TRUE(Waits(puppet.Update("{}")));
}

TEST(SessionTargetTest, TheAimerCanFollowASession) {
  Puppet puppet(ArmWith("", R"("slots": [{"name": "t", "whenEmpty": {"aimer": {}}}])"));
  puppet.Tick(R"({"spawn": [{"id": 2, "rig": "rig"}]})");
  puppet.Update(R"({"aimer": {"target": {"session": 2, "socket": "j1"}}})");
  EXPECT_THAT(puppet.Position("j2"), IsAt(0.3, 0, 0));
}

TEST(SessionTargetTest, FieldsThatContradictAreRefused) {
  Puppet puppet(ArmWith(""));
  EXPECT_THAT(
      FaultsOfUpdate(puppet,
                     R"("targets": {"t": {"session": 2, "entity": "e", "space": "CHARACTER"}})"),
      ElementsAre(R"(conflict @ updates[0].targets["t"])",
                  R"(conflict @ updates[0].targets["t"].space)"));
  EXPECT_THAT(FaultsOfUpdate(puppet, R"("targets": {"t": {"socket": "grip"}})"),
              ElementsAre(R"(missing @ updates[0].targets["t"].socket)"));
}

TEST(SessionTargetTest, ARingOfFollowersDoesNotDependOnSpawnOrderOrThreads) {
  constexpr uint64_t kRing = 600;  // Enough blocks for two threads.
  const auto run = [](bool reversed, ThreadPool* pool) {
    v1::Scene description;
    (*description.mutable_rigs())["rig"] = ArmWith("");
    const auto scene = MakeScene(description, {.pool = pool});
    v1::Tick tick;
    for (uint64_t i = 1; i <= kRing; ++i) {
      const uint64_t id = reversed ? kRing + 1 - i : i;
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_id(id);
      spawn.set_rig("rig");
      v1::SessionUpdate& update = *tick.add_updates();
      update.set_id(id);
      v1::Target& target = (*update.mutable_targets())["t"];
      target.set_session(id % kRing + 1);
      target.set_socket("j1");
      target.mutable_position()->set_y(static_cast<double>(id) / 2000);
    }
    std::vector<std::string> frames = {Bits(Step(*scene, tick))};
    for (int i = 0; i < 3; ++i) frames.push_back(Bits(Step(*scene, v1::Tick())));
    return frames;
  };
  ThreadPool pool(1);
  const std::vector<std::string> expected = run(false, nullptr);
  EXPECT_FALSE(expected[2].substr(2) == expected[3].substr(2)) << "the poses should be moving";
  EXPECT_TRUE(run(true, &pool) == expected);
}

// Puppet's oracle knows neither ridden entities nor moved sockets, so these read the world output.
Eigen::Vector3d Reported(const Puppet& puppet, const std::string& point) {
  return ToEigen(puppet.result().world().at(point).translation());
}

TEST(RidingTest, ARootIsAnOffsetInItsEntitysFrameUntilItGetsOff) {
  Puppet puppet(ArmWith(""));
  puppet.Tick(R"({"entities": {"cart": {"translation": {"z": 1e7}, "rotation": {"z": 1, "w": 1}}},
      "updates": [{"id": 1, "rootEntity": "cart", "root": {"translation": {"x": 1}}, "output": {"world": ["j0", "j2"]}}]})");
  EXPECT_THAT(Reported(puppet, "j2"), IsAt(0, 1.7, 1e7));
  EXPECT_THAT(Reported(puppet.Aim("t", {0.3, 1.2, 1e7}), "j2"), IsAt(0.3, 1.2, 1e7));

  puppet.Tick(
      R"({"entities": {"cart": {"translation": {"y": 5}, "scale": {"x": 2, "y": 2, "z": 2}}}})");
  EXPECT_THAT(Reported(puppet, "j0"), IsAt(2, 5, 0));
  EXPECT_THAT(Reported(puppet.Tick(R"({"removeEntities": ["cart"]})"), "j0"), IsAt(2, 5, 0));
  EXPECT_THAT(Reported(puppet.Update(R"({"rootEntity": ""})"), "j0"), IsAt(1, 0, 0));
  EXPECT_THAT(Reported(puppet.Update(R"({"rootEntity": "cart"})"), "j0"), IsAt(1, 0, 0));
  EXPECT_THAT(Reported(puppet.Tick(R"({"entities": {"cart": {"translation": {"y": 1}}}})"), "j0"),
              IsAt(1, 1, 0));
}

TEST(RidingTest, ARiderThatChangesBlockKeepsRiding) {
  Puppet puppet(ArmWith(""));
  auto tick = FromJson<v1::Tick>(
      R"({"updates": [{"id": 17, "rootEntity": "cart", "output": {"world": ["j0"]}}]})");
  for (uint64_t id = 2; id <= 17; ++id) {
    *tick.add_spawn() = FromJson<v1::Spawn>(R"({"rig": "rig", "id": )" + std::to_string(id) + "}");
  }
  puppet.Tick(tick).Tick(R"({"despawn": [2], "entities": {"cart": {"translation": {"y": 3}}}})");
  EXPECT_EQ(puppet.frame().sessions(15).world().at("j0").translation().y(), 3);
}

TEST(MovedSocketTest, StaysThroughNewPosesAndRigsUntilItIsReset) {
  Puppet puppet(ArmWith(""));
  puppet.Update(R"({"output": {"world": ["grip"]}})");
  EXPECT_THAT(
      Reported(puppet.Update(R"({"sockets": {"grip": {"translation": {"y": 0.1}}}})"), "grip"),
      IsAt(0.7, 0.1, 0));
  puppet.Update(R"({"pose": {"named": {"j2": {"translation": {"x": 1}}}}})")
      .Update(R"({"pose": {}})");
  EXPECT_THAT(Reported(puppet.Tick(ReplacingRig(ArmWith(R"("weight": 0)"))), "grip"),
              IsAt(0.7, 0.1, 0));
  EXPECT_THAT(Reported(puppet.Update(R"({"resetSockets": ["grip"]})"), "grip"), IsAt(0.7, 0, 0));
}

TEST(MovedSocketTest, OnlyASocketCanBeMovedAndOnlyToAFinitePlace) {
  Puppet puppet(ArmWith(""));
  EXPECT_THAT(
      FaultsOfUpdate(
          puppet,
          R"("resetSockets": ["x"], "sockets": {"j1": {}, "grip": {"scale": {"x": "Infinity"}}})"),
      ElementsAre("unknown-bone @ updates[0].reset_sockets[0]",
                  R"(not-finite @ updates[0].sockets["grip"].scale.x)",
                  R"(unknown-bone @ updates[0].sockets["j1"])"));
}

}  // namespace
}  // namespace sinew::test

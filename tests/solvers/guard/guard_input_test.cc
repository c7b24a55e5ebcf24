// What a guard does with roots, held input, trackers and bad numbers.

#include <limits>

#include "sinew/columns.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/players/guarded.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::ElementsAre;
using testing::IsEmpty;

v1::Rig Solving(const std::string& solver_json, const std::string& guard_json = "{}") {
  return Guarded(With(Mannequin(), R"({"hitboxes": {"humanoid": {}}, "sets": [{"solvers": [)" +
                                       solver_json + "]}]}"),
                 guard_json);
}

v1::Rig Reaching(const std::string& guard_json = "{}") {
  return Solving(R"({"humanoid": {}})", guard_json);
}

std::string RootAtX(double x, const std::string& more_json = "") {
  return R"({"root": {"translation": )" + Json(Vector3d(x, 0, 0)) + "}" + more_json + "}";
}

// Whether a shot along Z at the height of the chest hits, on a tick in which no time passes.
bool IsHitAt(Puppet& puppet, double x) {
  puppet.Tick(R"({"dt": 0, "rays": [{"direction": {"z": 1}, "origin": )" +
              Json(Vector3d(x, 1.25, -5)) + "}]}");
  return puppet.frame().rays(0).outcome() == v1::RayResult::HITBOX;
}

TEST(RootGuardTest, ARootThatGoesTooFastFollowsAtTheLimitUntilATeleport) {
  Puppet puppet(Reaching(R"({"max_root_speed": 4})"));
  puppet.Update(RootAtX(100));
  for (int tick = 1; tick <= 60; ++tick) {
    puppet.Update(tick % 6 == 0 ? RootAtX(100 + 3.9 * tick / 60) : "{}");
    ASSERT_THAT(Charges(puppet.frame()), IsEmpty()) << tick;
  }
  puppet.Update("{}", 1).Update(RootAtX(113.9), 0.25);
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("ROOT_SPEED "));
  EXPECT_THAT(ToEigen(puppet.frame().violations(0).legal_position()), IsAt(105.9, 0, 0));
  EXPECT_TRUE(IsHitAt(puppet.Update("{}", 1), 109.9));
  EXPECT_THAT(Charges(puppet.Update("{}", 1.1).frame()), IsEmpty());
  EXPECT_TRUE(IsHitAt(puppet, 113.9));
  EXPECT_THAT(Charges(puppet.Update(RootAtX(0, R"(, "teleport": true)")).frame()), IsEmpty());
}

TEST(RootGuardTest, ARiderIsJudgedOnWhatItRides) {
  Puppet puppet(Reaching(R"({"max_root_speed": 4})"));
  puppet.Update(RootAtX(50));
  puppet.Tick(
      R"({"entities": {"train": {}}, "updates": [{"id": 1, "root": {}, "root_entity": "train"}]})");
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
  EXPECT_THAT(
      Charges(puppet.Tick(R"({"entities": {"train": {"translation": {"x": 90}}}})").frame()),
      IsEmpty());
  EXPECT_TRUE(IsHitAt(puppet.Update(RootAtX(9), 0.25), 92));
}

TEST(GuardTimeTest, TheToleranceOnSpeedIsGrantedOnce) {
  Puppet puppet(Reaching(R"({"max_degrees_per_second": 10, "max_root_speed": 0.01,
                             "targets": [{"slot": "leftHand", "max_speed": 0.01}]})"));
  for (int tick = 0; tick <= 120; ++tick) {
    puppet.Update(Turned("head", Turn(0.6 * tick, Vector3d::UnitY()),
                         R"(, "root": {"translation": )" + Json(Vector3d(0.001 * tick, 0, 0)) +
                             R"(}, "targets": {"leftHand": {"space": "CHARACTER", "position": )" +
                             Json(Vector3d(0.3, 1.2 + 0.001 * tick, 0.3)) + "}}"));
  }
  ASSERT_THAT(Charges(puppet.frame()),
              ElementsAre("ROOT_SPEED ", "TURN_SPEED head", "TARGET_SPEED leftHand"));
  // Two seconds, and the quarter that was saved up.
  EXPECT_NEAR(puppet.frame().violations(0).legal_position().x(), 0.0225, 1e-4);
  EXPECT_NEAR(Degrees(puppet.pose().LocalRotation("head")), 22.5, 0.1);
  EXPECT_NEAR(puppet.Position("leftHand").y(), 1.2225, 1e-3);
}

TEST(GuardTimeTest, HeldInputIsInterpolatedAndArrivesBitForBit) {
  const auto sample = [](int tick) {
    return Turned("head", Turn(tick, Vector3d::UnitY()),
                  R"(, "targets": {"leftHand": {"position": )" +
                      Json(Vector3d(0.3, 1.1 + 0.01 * tick, 0.3)) + R"(, "rotation": )" +
                      Json(Turn(2 * tick, Vector3d::UnitX())) + "}}");
  };
  // A game may send each value once, or again on every tick.
  for (const bool repeats : {false, true}) {
    Puppet puppet(Reaching(R"({"interpolation_seconds": 0.05})"));
    for (int tick = 0; tick <= 32; ++tick) {
      puppet.Update(repeats || tick % 3 == 0 ? sample(tick - tick % 3) : "{}");
      const int shown = std::max(tick - 2, 0);
      ASSERT_NEAR(Degrees(puppet.pose().LocalRotation("head")), shown, 0.05) << tick;
      ASSERT_NEAR(puppet.Position("leftHand").y(), 1.1 + 0.01 * shown, 1e-4) << tick;
      ASSERT_NEAR(Degrees(puppet.pose().Rotation("leftHand")), 2 * shown, 0.05) << tick;
    }
    EXPECT_EQ(Bits(puppet.result().pose()),
              Bits(Puppet(Reaching()).Update(sample(30)).result().pose()));
  }
}

// A headset and two controllers, `way` from where a standing player has them.
std::string Trackers(const Vector3d& way, double facing_degrees = 0,
                     const Vector3d& right_hand = {-0.25, -0.45, 0.35}) {
  const Eigen::Quaterniond facing = Turn(facing_degrees, Vector3d::UnitY());
  const auto at = [&](const Vector3d& offset) {
    return R"({"position": )" + Json(Vector3d(Vector3d(0, 1.58, 0) + way + facing * offset));
  };
  return R"({"targets": {"head": )" + at({0, 0, 0}) + R"(, "rotation": )" + Json(facing) +
         R"(}, "leftHand": )" + at({0.25, -0.45, 0.35}) + R"(}, "rightHand": )" + at(right_hand) +
         "}}}";
}

v1::Rig Avatar() { return Solving(R"({"whole_body": {"preset": "HEAD_AND_HANDS"}})"); }

TEST(GuardTrackersTest, APlayerMayCrouchTurnAndWalkAboutTheRoom) {
  for (const Vector3d& way :
       {Vector3d(0, -0.8, 0.1), Vector3d(1.5, 0, -1.5), Vector3d(-1, -0.6, 0)}) {
    Puppet puppet(Avatar());
    Puppet unguarded(Avatar());
    unguarded.Update(R"({"guarded": false})", 0);
    for (int step = 0; step <= 20; ++step) {
      const std::string update = Trackers(way * step / 20, 9 * step);
      ASSERT_THAT(Charges(puppet.Update(update, 0.05).frame()), IsEmpty()) << step;
      ASSERT_EQ(Bits(puppet.result().pose()), Bits(unguarded.Update(update, 0.05).result().pose()));
    }
  }
}

TEST(GuardTrackersTest, TheHeadStaysInTheRoomAndTheHandsWithTheHead) {
  Puppet far(Avatar());
  far.Update(Trackers({6, 0, 0}));
  EXPECT_THAT(Charges(far.frame()), ElementsAre("TARGET_DISTANCE head", "TARGET_DISTANCE leftHand",
                                                "TARGET_DISTANCE rightHand"));
  EXPECT_THAT(far.Position("head"), IsAt(2.5, 1.58, 0, 0.05));
  EXPECT_GT(Puppet(Avatar()).Update(Trackers({0, -3, 0})).Position("head").y(), 0);

  Puppet reaching(Avatar());
  reaching.Update(Trackers({1, 0, 0}, 0, {0, 0, 3}));
  EXPECT_THAT(Charges(reaching.frame()), ElementsAre("TARGET_DISTANCE rightHand"));
  EXPECT_LT(reaching.Position("hips").z(), 0.5);

  Puppet darting(Avatar());
  for (int tick = 0; tick < 30; ++tick) darting.Update(Trackers({tick % 2 * 1.0, 0, 0}));
  EXPECT_THAT(Charges(darting.Update(Trackers({-1, 0, 0})).frame()),
              testing::Contains("TARGET_SPEED head"));
}

constexpr const char* kGoodInput = R"({
    "pose": {"named": {"neck": {"rotation": {"x": 0.1, "w": 1}}, "hips": {"translation": {"y": 0.9}}}},
    "targets": {"leftHand": {"space": "CHARACTER", "position": {"x": 0.3, "y": 1.2, "z": 0.3}}},
    "aimer": {"direction": {"x": 1}}})";

TEST(BadNumberTest, IsAViolationAndItsInputKeepsItsValueWhileTheRestApplies) {
  Puppet puppet(Reaching());
  const Oracle before = puppet.Update(kGoodInput).pose();
  puppet.Update(RootAtX(5, R"(, "aimer": {"direction": {}},
      "pose": {"named": {"neck": {"rotation": {"x": "NaN"}}, "hips": {"translation": {"y": 2e12}},
                         "head": {"rotation": {"y": 0.2, "w": 1}}}},
      "targets": {"leftHand": {"position": {"x": "Infinity"}}, "rightHand": {"rotation": {"w": "NaN"}}})"));
  EXPECT_THAT(Charges(puppet.frame()),
              ElementsAre("BAD_NUMBER hips", "BAD_NUMBER neck", "BAD_NUMBER leftHand",
                          "BAD_NUMBER rightHand", "BAD_NUMBER "));
  EXPECT_THAT(puppet.frame().problems(), IsEmpty());
  for (const char* bone : {"head", "leftHand", "rightHand"}) {
    EXPECT_THAT(puppet.Position(bone),
                IsNear(Vector3d(before.Position(bone) + Vector3d(5, 0, 0)), 1e-5));
  }
  EXPECT_NEAR(Degrees(puppet.pose().LocalRotation("head")), 22.62, 0.01);
  EXPECT_TRUE(IsHitAt(puppet, 5));
  EXPECT_THAT(Charges(puppet.frame()), IsEmpty());
}

TEST(BadNumberTest, SoIsOneInABlockButNotOnAnUnguardedSessionOrInTheRoot) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  auto description = FromJson<v1::Scene>(R"({"output": {"bones": "ALL", "world": ["leftHand"]}})");
  (*description.mutable_rigs())["rig"] = Reaching();
  const auto scene = MakeScene(description);
  v1::Tick tick;
  v1::Block& block = *tick.add_blocks();
  block.set_ids(ToColumn(std::vector<uint64_t>{1, 2, 3, 4}));
  block.set_spawn("rig");
  *block.mutable_shared() = FromJson<v1::SessionUpdate>(kGoodInput);
  Step(*scene, tick);

  block.clear_spawn();
  block.clear_shared();
  block.set_guarded(std::string("\1\1\0\1", 4));
  block.set_root_positions(ToColumn(std::vector<double>{5, 0, 0, 5, 0, 0, 5, 0, 0, kNan, 0, 0}));
  block.add_bones(0);
  block.set_translations(
      ToColumn(std::vector<float>{kNan, 0, 0, 0, 0.95F, 0, kNan, 0, 0, 0, 1, 0}));
  v1::Block::Targets& hand = *block.add_targets();
  hand.set_slot("leftHand");
  hand.set_positions(ToColumn(std::vector<double>{kNan, 0, 0, 5.3, 1.3, 0.3, 0, 1, 0, 0, 1, 0}));
  const v1::Frame frame = Step(*scene, tick);
  EXPECT_THAT(Charges(frame), ElementsAre("BAD_NUMBER hips", "BAD_NUMBER leftHand"));
  EXPECT_THAT(Places(frame.problems()), ElementsAre("not-finite @ blocks[0].root_positions[3].x",
                                                    "not-finite @ blocks[0].translations[2].x"));
  const auto hand_of = [&](int row) {
    return ToEigen(frame.sessions(row).world().at("leftHand").translation());
  };
  EXPECT_EQ(frame.sessions(0).pose().translations(1), 0.9F);
  EXPECT_THAT(hand_of(0), IsAt(5.3, 1.2, 0.3, 1e-4));
  EXPECT_THAT(hand_of(1), IsAt(5.3, 1.3, 0.3, 1e-4));
  EXPECT_THAT(hand_of(2), IsAt(0.3, 1.2, 0.3, 1e-4));
}

TEST(BadNumberTest, IsReportedOnTheSessionsNextUpdate) {
  Puppet puppet(Reaching());
  puppet.Update(R"({"update_period": 4})");
  int reports = 0;
  for (int tick = 0; tick < 20; ++tick) {
    puppet.Update(tick % 5 == 0 ? PoseWith("head", "scale", R"({"x": "NaN"})") : "{}");
    reports += puppet.frame().violations_size();
  }
  EXPECT_EQ(reports, 4);
}

}  // namespace
}  // namespace sinew::test

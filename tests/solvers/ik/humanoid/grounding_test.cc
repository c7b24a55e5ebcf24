#include "absl/strings/str_cat.h"
#include "tests/support/crowd.h"
#include "tests/support/figures.h"

namespace sinew::test {
namespace {

constexpr char kSmooth[] = R"({"half_life_seconds": 0.1})";
constexpr char kLocking[] = R"({"foot_lock": {}})";

double SoleHeight(const Puppet& puppet, const std::string& bone = "leftFoot") {
  return Sole(Figure(), puppet.pose(), bone).y();
}

void Wait(Puppet& puppet, int ticks, double dt = 1.0 / 60) {
  for (int i = 0; i < ticks; ++i) puppet.Update("{}", dt);
}

v1::Rig LockedByParameter() {
  return With(GroundedFigure(R"({"foot_lock": {"release_distance": 0.2,
                                               "contacts": {"leftFoot": "down"}}})"),
              R"({"parameters": [{"name": "down", "type": "BOOL", "initial": 1}]})");
}

TEST(GroundingTest, ASoleIsHalfwayToANewTiltAfterOneHalfLifeAtAnyRate) {
  for (const int rate : {30, 60, 120}) {
    Puppet puppet(GroundedFigure(kSmooth));
    puppet.Tick(SlopeTick(0));
    auto tick = FromJson<v1::Tick>(SlopeTick(10));
    tick.set_dt(1.0 / rate);
    Wait(puppet.Tick(tick), rate / 10 - 1, 1.0 / rate);
    EXPECT_NEAR(Degrees(puppet.pose().Rotation("leftFoot")), 5, 0.01) << rate;
  }
}

TEST(GroundingTest, AFootThatIsThrustAtAStepWaitsAtTheRiserAndThenStandsOnIt) {
  for (const int rate : {30, 60, 120}) {
    Puppet puppet(GroundedFigure());
    puppet.Update(RootAt({0, 0, -0.3})).Tick(StepTick(0, 0.18));
    for (int i = 0; i < rate; ++i) {
      puppet.Update(RootAt({0, 0, std::min(-0.3 + 2.0 * i / rate, 0.15)}), 1.0 / rate);
      const Eigen::Vector3d toe = Sole(Figure(), puppet.pose(), "leftToes");
      ASSERT_GT(toe.y(), (toe.z() > 0 ? 0.18 : 0) - 1e-4) << rate << " " << i;
    }
    EXPECT_NEAR(SoleHeight(puppet), 0.18, 1e-4) << rate;
  }
}

TEST(GroundingTest, AnAnkleThatWobblesOverAnEdgeDoesNotBounceThePelvis) {
  Puppet puppet(GroundedFigure(kSmooth));
  puppet.Tick(StepTick(0, 0.18))
      .Update(RootAt({0, 0.18, -0.001}, 180))
      .Update(R"({"teleport": true})");
  const double pelvis = puppet.Position("hips").y();
  EXPECT_NEAR(pelvis, 0.98, 1e-4);
  for (int i = 0; i < 40; ++i) {
    puppet.Update(RootAt({0, 0.18, i / 5 % 2 == 0 ? 0.001 : -0.001}, 180));
    ASSERT_NEAR(puppet.Position("hips").y(), pelvis, 1e-5) << i;
  }
}

TEST(GroundingTest, AToeEndsOnTheStepAndNotInIt) {
  Puppet puppet(GroundedFigure(R"({"half_life_seconds": 0})"));
  puppet.Tick(StepTick(0, 0.18)).Update(RootAt({0, 0, -0.05}));
  EXPECT_NEAR(SoleHeight(puppet, "leftToes"), 0.18, 1e-5);
}

TEST(GroundingTest, ThePelvisComesBackAfterALedge) {
  Puppet puppet(GroundedFigure(kSmooth));
  puppet.Tick(R"({"ground": {"meshes": [)" + Slab(0, 0, 1, -1, 1) + "," +
              Slab(-0.3, -1, 0, -1, 1, "ledge") + "]}}");
  Wait(puppet, 60);
  EXPECT_NEAR(puppet.Position("hips").y(), 0.68, 1e-4);
  EXPECT_NEAR(puppet.solver().pelvis_drop(), 0.3, 1e-4);
  puppet.Tick(R"({"remove_ground": ["ledge"]})");
  EXPECT_LT(puppet.Position("hips").y(), 0.75);
  Wait(puppet, 69);
  EXPECT_NEAR(puppet.Position("hips").y(), 0.98, 1e-3);
}

TEST(GroundingTest, AFootIgnoresAnOverhang) {
  Puppet puppet(GroundedFigure(R"({"ray_up": 1, "max_step": 0.4})"));
  puppet.Tick(R"({"ground": {"planes": [{}], "meshes": [)" + Slab(0.6, -1, 1, -1, 1) + "," +
              Slab(0.7, -1, 1, -1, 1) + "]}}");
  EXPECT_NEAR(SoleHeight(puppet), 0, 1e-5);
  EXPECT_TRUE(puppet.solver().feet(0).grounded());
}

TEST(GroundingTest, ALockLetsGoByAngleAndATeleportClearsIt) {
  Puppet puppet(LockedByParameter());
  puppet.Tick(SlopeTick(0));
  for (int degrees = 2; degrees <= 120; degrees += 2) {
    const Eigen::Quaterniond before = puppet.pose().Rotation("leftFoot");
    puppet.Update(RootAt({0, 0, 0}, degrees));
    const Eigen::Quaterniond foot = puppet.pose().Rotation("leftFoot");
    EXPECT_LT(Degrees(foot, Turn(degrees, {0, 1, 0})), 45.1);
    EXPECT_LT(Degrees(foot, before), 11);
    if (degrees > 44) continue;
    EXPECT_THAT(puppet.Position("leftFoot"), IsAt(0.1, 0.08, 0, 1e-4));
    EXPECT_LT(Degrees(foot), 0.01);
    EXPECT_TRUE(puppet.solver().feet(0).locked());
  }
  const Eigen::Vector3d animated = Turn(120, {0, 1, 0}) * Eigen::Vector3d(0.1, 0.08, 0);
  EXPECT_THAT(puppet.Position("leftFoot"), testing::Not(IsNear(animated, 1e-3)));
  EXPECT_THAT(puppet.Update(R"({"teleport": true})").Position("leftFoot"), IsNear(animated, 1e-5));
}

TEST(GroundingTest, ALockLetsGoByDistanceOrByItsParameter) {
  Puppet puppet(LockedByParameter());
  Wait(puppet.Tick(SlopeTick(0)).Update(RootAt({0, 0, 0.19})), 30);
  EXPECT_THAT(puppet.Position("leftFoot"), IsAt(0.1, 0.08, 0, 1e-4));
  EXPECT_FALSE(puppet.Update(RootAt({0, 0, 0.21})).solver().feet(0).locked());
  EXPECT_LT(puppet.Position("leftFoot").z(), 0.06);
  Wait(puppet, 30);
  EXPECT_TRUE(puppet.solver().feet(0).locked());
  EXPECT_NEAR(puppet.Position("leftFoot").z(), 0.21, 0.011);
  EXPECT_FALSE(puppet.Update(R"({"parameters": {"down": 0}})").solver().feet(0).locked());
}

TEST(GroundingTest, ALockThatVersion010SavedStillHolds) {
  // Its standing root had gone 0.1 m along Z, at 0.3 m/s, from feet that were locked at 0.
  constexpr char kState[] =
      "U05XQwEwAQAAH632tpxKtAAvBjuqBJqZmZmZmbk/DzbPXQSamZmZmZm5P9BM2RgBAQAAANt2BJIBAQAAACpDnvMB"
      "AACAP1HRdVQEmpmZmZmZuT+mui2qBwAAgD8AAIA/AACAPzEOU88BAAAAQE64pawFzczMPc7MzL3ynwXsBc3MzD3O"
      "zMy9lF3cRgIAAIA/zoNK9AIAAIA/Qu/bMgPNzMw9ENejPfvLorAEmpkZPjaW5nABAACAP+bRCQEEzszMvSD6huAE"
      "mpmZmZmZuT81YdBRBwAAgD8AAIA/AACAP9Bi3tUBAAAAQN6trvMFzczMvc7MzL31gcBdBc3MzL3OzMy9ZAd/pAIA"
      "AIA/zeMBsQIAAIA/416cZgPNzMy9ENejPS+BsBwEmpkZPg5tgakBAACAPx9B7DcEzszMvfmZxgE=";
  Puppet puppet(GroundedFigure(kLocking));
  puppet.Tick(SlopeTick(0)).Update(absl::StrCat(R"({"restore": ")", kState, R"("})"));
  Wait(puppet.Update(RootAt({0, 0, 0.105})), 30);
  EXPECT_TRUE(puppet.solver().feet(0).locked());
  EXPECT_THAT(puppet.Position("leftFoot"), IsAt(0.1, 0.08, 0, 1e-4));
}

TEST(GroundingTest, LockedFeetRideAMovingPlatformWithoutLag) {
  Puppet puppet(GroundedFigure(kLocking));
  puppet.Tick(R"({"entities": {"lift": {}}, "ground": {"planes": [{"entity": "lift"}]}})");
  for (int i = 1; i <= 20; ++i) {
    const Eigen::Vector3d place(0.004 * i, 0.01 * i, 0);
    const Eigen::Quaterniond turn = Turn(i, {0, 1, 0});
    puppet.Tick(absl::StrCat(R"({"entities": {"lift": {"translation": )", Json(place),
                             R"(, "rotation": )", Json(turn), "}}}"));
    ASSERT_THAT(puppet.Position("leftFoot"),
                IsNear(Eigen::Vector3d(place + turn * Eigen::Vector3d(0.1, 0.08, 0)), 1e-4));
  }
  EXPECT_FALSE(puppet.Tick(R"({"remove_entities": ["lift"]})").solver().feet(0).grounded());
}

TEST(GroundingTest, SmoothingDoesNotLagOnASlope) {
  Puppet puppet(GroundedFigure());
  puppet.Tick(SlopeTick(20));
  const Eigen::Vector3d normal = Turn(-20, {1, 0, 0}) * Eigen::Vector3d::UnitY();
  for (int i = 0; i < 20; ++i) {
    puppet.Update(RootAt({0, 0.004 * i, 0.03 * i}));
    for (const char* bone : {"leftFoot", "rightToes"}) {
      ASSERT_NEAR(Sole(Figure(), puppet.pose(), bone).dot(normal), 0, 1e-4) << i;
    }
  }
}

TEST(GroundingTest, ASoleTiltsNoMoreThanTheLimitAndKeepsItsLift) {
  Puppet puppet(GroundedFigure(R"({"max_slope_degrees": 10, "half_life_seconds": 0})"));
  puppet.Tick(SlopeTick(-30));
  puppet.Update(R"({"pose": {"named": {"hips": {"translation": {"y": 1.03}}}}})");
  EXPECT_NEAR(Degrees(puppet.pose().Rotation("leftFoot")), 10, 1e-3);
  EXPECT_NEAR(SoleHeight(puppet), 0.05, 1e-5);
}

TEST(GroundingTest, WithoutGroundOrWeightThePoseKeepsItsBits) {
  const std::string rest = Bits(Puppet(Figure()).Update("{}").result().pose());
  Puppet puppet(GroundedFigure(kLocking));
  EXPECT_EQ(Bits(puppet.Update("{}").result().pose()), rest);
  EXPECT_EQ(puppet.solver().outcome(), v1::SolverDiagnostics::WAITING);
  puppet.Tick(StepTick(-0.2, -0.2));
  EXPECT_NE(Bits(puppet.result().pose()), rest);
  EXPECT_EQ(Bits(puppet.Update(R"({"global_weight": 0})").result().pose()), rest);
}

TEST(GroundingTest, TheClientsHitReplacesTheScenesGroundUntilItIsCleared) {
  Puppet puppet(GroundedFigure(R"({"half_life_seconds": 0})"));
  puppet.Tick(SlopeTick(0)).Update(R"({"ground_hits": {"leftFoot": {"point": {"y": 0.2}}}})");
  EXPECT_NEAR(SoleHeight(puppet.Update("{}")), 0.2, 1e-5);
  EXPECT_NEAR(SoleHeight(puppet.Update(R"({"reset_ground_hits": ["leftFoot"]})")), 0, 1e-5);
  EXPECT_THAT(Places(puppet.Tick(R"({"updates": [{"id": 1, "ground_hits": {"head": {}}}]})")
                         .frame()
                         .problems()),
              testing::ElementsAre(R"(unknown-bone @ updates[0].ground_hits["head"])"));
}

TEST(GroundingTest, AFootWithATargetIgnoresItsRayAndThePelvisSinksForIt) {
  Puppet puppet(GroundedFigure());
  puppet.Tick(SlopeTick(0)).Aim("leftFoot", {0.1, -0.1, 0.3});
  EXPECT_THAT(puppet.Position("leftFoot"), IsAt(0.1, -0.1, 0.3));
  EXPECT_NEAR(puppet.pose().Distance("leftUpperLeg", "leftFoot"), 0.84, 1e-5);
  EXPECT_NEAR(SoleHeight(puppet, "rightFoot"), 0, 1e-5);
}

TEST(GroundingTest, AnInvalidSolveKeepsTheLastPelvisAndRecovers) {
  Puppet puppet(GroundedFigure(kLocking));
  const std::string good = Bits(puppet.Tick(StepTick(-0.2, -0.2)).result().pose());
  puppet.Tick(R"({"updates": [{"id": 1, "pose": {"named": {"hips": {"scale": {}}}}}]})");
  EXPECT_THAT(Places(puppet.frame().problems()), testing::ElementsAre("solve-invalid @ "));
  EXPECT_EQ(Bits(puppet.result().pose()), good);
  EXPECT_NEAR(SoleHeight(puppet.Update(R"({"pose": {}})")), -0.2, 1e-5);
}

TEST(GroundingTest, ATeleportEqualsAFreshSessionAndFarEqualsNear) {
  const auto arrive = [](double far, bool has_a_past) {
    Puppet puppet(GroundedFigure(kLocking));
    puppet.Tick(absl::StrCat(R"({"ground": {"height_fields": [{"columns": 2, "origin": )",
                             Json(Eigen::Vector3d(far - 0.5, 0, far - 0.5)),
                             R"(, "heights": [0, 0.25, -0.25, 0.125]}]}})"));
    for (int i = 0; has_a_past && i < 5; ++i) puppet.Update(RootAt({far + 0.004 * i, 0, far}, i));
    auto update = FromJson<v1::SessionUpdate>(RootAt({far, 0.125, far + 0.125}, 30));
    update.set_teleport(true);
    return puppet.Update(update).result().pose();
  };
  EXPECT_EQ(Bits(arrive(0, true)), Bits(arrive(0, false)));
  EXPECT_THAT(Oracle(Figure()).Lay(arrive(1e5, false)).Position("leftToes"),
              IsNear(Oracle(Figure()).Lay(arrive(0, false)).Position("leftToes"), 1e-6));
}

v1::Rig Beast(const std::string& settings) {
  auto rig =
      FromJson<v1::Rig>(R"({"bones": [{"name": "body", "rest": {"translation": {"y": 0.5}}}]})");
  std::string legs;
  for (int i = 0; i < 4; ++i) {
    const std::string n = std::to_string(i);
    rig = With(
        rig,
        absl::StrCat(
            R"({"bones": [{"name": "hip)", n, R"(", "parent": "body", "rest": {"translation": )",
            Json(Eigen::Vector3d(i % 2 == 0 ? 0.15 : -0.15, 0, i < 2 ? 0.4 : -0.4)), R"(}},
        {"name": "knee)",
            n, R"(", "parent": "hip)", n, R"(", "rest": {"translation": {"y": -0.23, "z": 0.1}}},
        {"name": "paw)",
            n, R"(", "parent": "knee)", n,
            R"(", "rest": {"translation": {"y": -0.23, "z": -0.1}}}]})"));
    absl::StrAppend(&legs, i == 0 ? "" : ",", R"({"root": "hip)", n, R"(", "tip": "paw)", n, "\"}");
  }
  return With(rig, R"({"sets": [{"solvers": [{"grounder": {)" + settings + R"("legs": [)" + legs +
                       "]}}]}]}");
}

TEST(GrounderTest, AFourLeggedBodyTiltsToTheSlopeAsFarAsItMay) {
  const Eigen::Vector3d normal = Turn(-20, {1, 0, 0}) * Eigen::Vector3d::UnitY();
  for (const auto& [settings, left] : {std::pair("", 0), std::pair(R"("body_tilt": 0.5,)", 10),
                                       std::pair(R"("max_tilt_degrees": 5,)", 15)}) {
    const v1::Rig rig = Beast(settings);
    Puppet puppet(rig);
    puppet.Tick(SlopeTick(20)).Update(RootAt({0, 0, 0}, 40)).Update(R"({"teleport": true})");
    EXPECT_NEAR(Degrees(puppet.pose().Rotation("body") * Eigen::Vector3d::UnitY(), normal), left,
                0.05);
    for (const char* paw : {"paw0", "paw1", "paw2", "paw3"}) {
      EXPECT_NEAR(Sole(rig, puppet.pose(), paw).dot(normal), 0, 1e-5) << settings;
    }
  }
}

TEST(GrounderTest, GivesTheSameBitsEverywhere) {
  const auto update_for = [](std::vector<std::string> feet, bool humanoid) {
    return [=](std::mt19937& random, int tick) {
      const auto some = [&](double most) { return Uniform(random, -most, most); };
      auto update =
          FromJson<v1::SessionUpdate>(RootAt({some(0.01), some(0.1), 0.005 * tick}, some(3)));
      for (const std::string& foot : feet) {
        v1::GroundHit& hit = (*update.mutable_ground_hits())[foot];
        hit.mutable_point()->set_y(some(0.3));
        *hit.mutable_normal() = ToMessage(Eigen::Vector3d{some(1), 1, some(1)});
        hit.set_miss(Chance(random, 0.3));
      }
      for (const char* slot : {"leftFoot", "rightHand", "look"}) {
        if (!humanoid) break;
        update.add_clear_targets(slot);
        if (Chance(random, 0.6)) continue;
        *(*update.mutable_targets())[slot].mutable_position() =
            ToMessage(Eigen::Vector3d{some(1), some(1), some(1)});
      }
      update.set_global_weight(Chance(random, 0.6) ? 1
                                                   : static_cast<float>(std::max(some(1), 0.0)));
      update.set_teleport(Chance(random, 0.1));
      return update;
    };
  };
  const CrowdRun run = {.sessions = 20, .ticks = 6};
  ExpectSameBitsEverywhere(GroundedFigure(kLocking), update_for({"leftFoot", "rightFoot"}, true),
                           run);
  ExpectSameBitsEverywhere(Beast(R"("grounding": {"foot_lock": {}},)"),
                           update_for({"paw0", "paw3"}, false), run);
}

}  // namespace
}  // namespace sinew::test

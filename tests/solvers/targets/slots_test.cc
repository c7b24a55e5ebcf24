#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "tests/support/gated_arm.h"

namespace sinew::test {
namespace {

// `slot` is fields of the slot "t".
v1::Rig ArmWithSlot(const std::string& slot, const std::string& set = "",
                    const std::string& rig = R"("tags": [])") {
  return ArmWith(set, R"("slots": [{"name": "t", )" + slot + "}], " + rig);
}

v1::Rig ModifiedArm(const std::string& modifiers, const std::string& set = "") {
  return ArmWithSlot(R"("modifiers": [)" + modifiers + "]", set);
}

constexpr char kSpring[] = R"({"spring": {"halfLifeSeconds": 0.1}})";
// Takes the character's X to the world's Y.
constexpr char kTurnedRoot[] =
    R"("root": {"translation": {"z": 1e7}, "rotation": {"z": 1, "w": 1}})";

TEST(SlotDefaultTest, APointInCharacterSpaceStandsInUntilTheSessionGivesATarget) {
  Puppet puppet(ArmWithSlot(R"("whenEmpty": {"point": {"x": 0.5}})"));
  EXPECT_THAT(puppet.Update(std::string("{") + kTurnedRoot + "}").Position("j2"),
              IsAt(0, 0.5, 1e7));
  EXPECT_THAT(puppet.Aim("t", {0.4, 0, 1e7}).Position("j2"), IsAt(0.4, 0, 1e7));
  EXPECT_THAT(puppet.Update(R"({"targets": {"t": {"entity": "gone"}}})").Position("j2"),
              IsAt(0, 0.5, 1e7));
}

// A second arm k0, k1, k2, solved after the first to the slot "u", which has this default.
v1::Rig TwoArms(const std::string& when_empty) {
  return ArmWith("", R"("slots": [{"name": "u", "whenEmpty": )" + when_empty + R"(}],
      "bones": [{"name": "k0", "rest": {"translation": {"z": 0.2}}},
                {"name": "k1", "parent": "k0", "rest": {"translation": {"x": 0.4}}},
                {"name": "k2", "parent": "k1", "rest": {"translation": {"y": 0.4}}}],
      "sockets": [{"name": "fore", "bone": "j2", "offset": {"translation": {"x": -0.1}, "rotation": {"x": 1, "w": 2}}}],
      "sets": [{"solvers": [{"limb": {"root": "k0", "tip": "k2", "target": "u"}}]}])");
}

TEST(SlotDefaultTest, ASocketIsReadAsSolvedSoFarAndGivesItsRotationOnRequest) {
  Puppet turned(TwoArms(R"({"socket": "fore", "withRotation": true})"));
  const Oracle pose = turned.Aim("t", {0.1, 0.5, 0}).pose();
  EXPECT_THAT(pose.Position("j2"), IsAt(0.1, 0.5, 0));
  EXPECT_LT(pose.Distance("k2", "fore"), 1e-5);
  EXPECT_LT(Degrees(pose.Rotation("k2"), pose.Rotation("fore")), 1e-3);

  Puppet plain(TwoArms(R"({"socket": "fore"})"));
  EXPECT_LT(plain.Aim("t", {0.1, 0.5, 0}).pose().Distance("k2", "fore"), 1e-5);
  EXPECT_EQ(Degrees(plain.pose().LocalRotation("k2")), 0);
}

TEST(SlotDefaultTest, ARestPlaceIsCarriedByTheBoneThatItIsMeasuredIn) {
  v1::Rig rig =
      TwoArms(R"({"restPlace": {"bone": "k2", "measuredIn": "body"}, "withRotation": true})");
  rig = With(rig, R"({"bones": [{"name": "body", "rest": {"translation": {"y": 0.1},
      "rotation": {"x": 1, "y": 2, "w": 3}, "scale": {"x": -2, "y": 2, "z": 2}}}]})");
  Puppet puppet(rig);
  const Oracle rest(rig);
  const Oracle pose =
      puppet
          .Update(
              R"({"pose": {"named": {"body": {"rotation": {"x": 1, "y": 2, "z": 1, "w": 3}}}}})")
          .pose();
  const Eigen::Affine3d expected =
      pose.World("body") * rest.World("body").inverse() * rest.World("k2");
  EXPECT_GT((expected.translation() - rest.Position("k2")).norm(), 0.05);
  EXPECT_LT((pose.World("k2").matrix() - expected.matrix()).norm(), 1e-5);
}

TEST(SlotDefaultTest, ARestPlaceWithoutABoneIsFixedInCharacterSpace) {
  Puppet puppet(TwoArms(R"({"restPlace": {"bone": "k2"}})"));
  puppet.Update(R"({"pose": {"named": {"k0": {"rotation": {"z": 1, "w": 1}}}}})");
  EXPECT_THAT(puppet.Position("k2"), IsAt(0.4, 0.4, 0.2));
}

TEST(SlotDefaultTest, ASolverCanAskForARestPlaceWithoutASlot) {
  struct Spy final : Solver {
    void Solve(BatchView& block, LaneMask, const Rows<float>&) const override {
      const Vec3f at = block[target].position.Get(0);
      if (block[target].is.filled.Has(0)) *seen = {at.x, at.y, at.z};
    }
    void Explain(const BatchView&, size_t, v1::SolverDiagnostics&) const override {}

    Scratch<TargetRows> target;
    Eigen::Vector3d* seen = nullptr;
  };
  Eigen::Vector3d seen = Eigen::Vector3d::Zero();
  Registry types = BuiltInTypes();
  types.solvers["limb"] = [&](const v1::Solver&, const Path&, Compiler& compiler) {
    auto spy = std::make_unique<Spy>();
    spy->target = compiler.RestPlaceTarget(BoneIndex{2}, BoneIndex{0});
    spy->seen = &seen;
    return spy;
  };
  Puppet(ArmWith(R"("fadeOutSeconds": 1)"), {.types = &types})
      .Update(R"({"pose": {"bones": [0, 1], "rotations": [0, 0, 1, 1, 0, 1, 0, 1]}})");
  EXPECT_THAT(seen, IsAt(0, 0.7, 0));
}

TEST(SlotDefaultTest, TheAimerGivesItsTargetOrAPointAHundredMetresAlongItsDirection) {
  Puppet puppet(ArmWithSlot(R"("whenEmpty": {"aimer": {}})"));
  EXPECT_EQ(puppet.Update("{}").solver().outcome(), v1::SolverDiagnostics::WAITING);
  EXPECT_THAT(puppet.Update(R"({"aimer": {"direction": {"y": 3}}})").Position("j2"),
              IsAt(0, 0.7, 0, 1e-3));
  EXPECT_FLOAT_EQ(puppet.solver().target_distance(), 100);
  puppet.Update(R"({"aimer": {"direction": {"y": 3}, "target": {"position": {"z": 0.5}}}})");
  EXPECT_THAT(puppet.Position("j2"), IsAt(0, 0, 0.5));
  EXPECT_EQ(puppet.Update(R"({"aimer": {}})").solver().outcome(), v1::SolverDiagnostics::WAITING);

  Puppet near(ArmWithSlot(R"("whenEmpty": {"aimer": {}})", "",
                          R"("aimer": {"origin": "j1", "distance": 0.4})"));
  near.Update(std::string("{") + kTurnedRoot +
              R"(, "aimer": {"direction": {"y": 2}, "space": "CHARACTER"}})");
  EXPECT_THAT(near.Position("j2"), IsAt(-0.4, 0.3, 1e7));
}

TEST(SlotDefaultTest, AFadingSetHoldsAClearedTargetOverTheDefaultAndHoldsAClearedAimer) {
  const auto distance_after = [](const std::string& first, const std::string& second) {
    Puppet puppet(ArmWithSlot(R"("whenEmpty": {"aimer": {}})", R"("fadeOutSeconds": 1)"));
    puppet.Update(R"({"aimer": {"target": {"position": {"y": 0.2}}}})").Update(first);
    return puppet.Update(R"({"globalWeight": 0, )" + second + "}").solver().target_distance();
  };
  EXPECT_FLOAT_EQ(
      distance_after(R"({"targets": {"t": {"position": {"y": 0.5}}}})", R"("clearTargets": ["t"])"),
      0.5);
  EXPECT_FLOAT_EQ(distance_after("{}", R"("aimer": {})"), 0.2);
  EXPECT_FLOAT_EQ(distance_after("{}", R"("aimer": {"target": {"position": {"y": 0.3}}})"), 0.3);
}

TEST(SpringTest, IsHalfWayAfterItsHalfLifeAtAnyTickRateFarFromTheOrigin) {
  for (const int ticks : {1, 3, 6, 12, 100}) {
    Puppet puppet(ModifiedArm(kSpring));
    puppet.Update(R"({"root": {"translation": {"z": 1e7}},
                      "targets": {"t": {"position": {"x": 0.5, "z": 1e7}, "rotation": {}}}})");
    EXPECT_THAT(puppet.Position("j2"), IsAt(0.5, 0, 1e7));
    const auto wait = [&] {
      for (int i = 0; i < ticks; ++i) {
        puppet.Update(R"({"targets": {"t": {"position": {"x": 0.5, "y": 0.4, "z": 1e7},
                                            "rotation": {"x": -1, "w": -1}}}})",
                      0.1 / ticks);
      }
      return puppet.pose();
    };
    EXPECT_THAT(wait().Position("j2"), IsAt(0.5, 0.2, 1e7)) << ticks;
    EXPECT_LT(Degrees(puppet.pose().Rotation("j2"), Turn(45, {1, 0, 0})), 1e-2) << ticks;
    const double y = 2 * 1.67834699;  // The rate of a critically damped spring, times the time.
    EXPECT_THAT(wait().Position("j2"), IsAt(0.5, 0.4 - 0.4 * (1 + y) * std::exp(-y), 1e7)) << ticks;
  }
}

TEST(SpringTest, StandsStillInNoTimeAndArrivesInALongOne) {
  Puppet puppet(ModifiedArm(kSpring));
  EXPECT_THAT(puppet.Aim("t", {0.5, 0, 0}).Aim("t", {0, 0.5, 0}, 0).Position("j2"),
              IsAt(0.5, 0, 0));
  EXPECT_THAT(puppet.Update("{}", 1e6).Position("j2"), IsAt(0, 0.5, 0));
}

TEST(SpringTest, IsResetByATeleportAnEmptySlotAndASetThatStops) {
  const std::vector<std::pair<std::string, std::string>> breaks = {
      {"{}", R"("teleport": true)"},
      {R"({"clearTargets": ["t"]})", R"("teleport": false)"},
      {R"({"globalWeight": 0})", R"("globalWeight": 1)"}};
  for (const auto& [before, with] : breaks) {
    Puppet puppet(ModifiedArm(kSpring));
    puppet.Aim("t", {0.5, 0, 0}).Aim("t", {0, 0, 0.5}).Update(before);
    puppet.Update(R"({"targets": {"t": {"position": {"y": 0.5}}}, )" + with + "}");
    EXPECT_THAT(puppet.Position("j2"), IsAt(0, 0.5, 0)) << before << with;
    EXPECT_THAT(puppet.Update("{}").Position("j2"), IsAt(0, 0.5, 0)) << before << with;
  }
}

TEST(SpringTest, GlidesFromADefaultInAnotherSpaceAndReturnsToItAtOnce) {
  Puppet puppet(ArmWithSlot(R"("whenEmpty": {"point": {"x": 0.5}}, "modifiers": [)" +
                            std::string(kSpring) + "]"));
  puppet.Update(std::string("{") + kTurnedRoot + "}");
  EXPECT_THAT(puppet.Aim("t", {0.4, 0.1, 1e7}, 0.1).Position("j2"), IsAt(0.2, 0.3, 1e7));
  puppet.Update(R"({"targets": {"t": {"position": {"x": 0.3, "y": 0.4}, "space": "CHARACTER"}}})",
                0.1);
  EXPECT_THAT(puppet.Position("j2"), IsAt(-0.1, 0.3, 1e7));
  EXPECT_THAT(puppet.Update(R"({"clearTargets": ["t"]})").Position("j2"), IsAt(0, 0.5, 1e7));
}

TEST(SpringTest, TrailsInTheTargetsOwnSpace) {
  Puppet puppet(ModifiedArm(kSpring));
  puppet.Update(R"({"targets": {"t": {"position": {"x": 0.5}, "space": "CHARACTER"}}})");
  EXPECT_THAT(puppet.Update(R"({"root": {"translation": {"x": 9}}})").Position("j2"),
              IsAt(9.5, 0, 0));
}

TEST(ModifierTest, SnapRoundsTheAxesThatHaveASpacing) {
  Puppet puppet(ModifiedArm(R"({"snap": {"cell": {"x": 0.25, "z": 0.1}, "origin": {"x": 0.05}}})"));
  puppet.Update(R"({"root": {"translation": {"z": 1e7}}})");
  EXPECT_THAT(puppet.Aim("t", {-0.3, 0.123, 1e7 + 0.26}).Position("j2"),
              IsAt(-0.2, 0.123, 1e7 + 0.3));
}

TEST(ModifierTest, AnOffsetRunsAlongItsAxesWhateverTheTargetsSpace) {
  // One target, facing so that its X is the world's Z, in each space.
  const Eigen::Quaterniond facing = Turn(-90, {0, 1, 0});
  const std::vector<std::string> targets = {
      R"({"position": {"y": 0.4, "z": 1e7}, "rotation": )" + Json(facing) + "}",
      R"({"position": {"x": 0.4}, "space": "CHARACTER", "rotation": )" +
          Json(Turn(-90, {0, 0, 1}) * facing) + "}"};
  const std::map<std::string, Eigen::Vector3d> expected = {
      {"WORLD", {0.1, 0.4, 1e7}}, {"CHARACTER", {0, 0.5, 1e7}}, {"TARGET", {0, 0.4, 1e7 + 0.1}}};
  for (const auto& [axes, position] : expected) {
    for (const std::string& target : targets) {
      Puppet puppet(ModifiedArm(
          R"({"offset": {"translation": {"x": 0.1}, "rotation": {"x": 1, "w": 1}, "axes": ")" +
          axes + R"("}})"));
      puppet.Update(std::string("{") + kTurnedRoot + R"(, "targets": {"t": )" + target + "}}");
      EXPECT_THAT(puppet.Position("j2"), IsNear(position, 1e-5)) << axes << target;
      EXPECT_LT(Degrees(puppet.pose().Rotation("j2"), facing * Turn(90, {1, 0, 0})), 1e-3);
    }
  }
}

TEST(ModifierTest, ABlendGoesPartOfTheWayFromTheAnimatedTip) {
  // The pose puts the tip at (0.3, 0.4, 0) in character space, turned a quarter about Z.
  for (const std::string target :
       {R"({"position": {"y": 0.3, "z": 1e7}, "rotation": {"z": 1, "w": 1}})",
        R"({"position": {"x": 0.3}, "rotation": {}, "space": "CHARACTER"})"}) {
    Puppet puppet(ModifiedArm(R"({"blend": {"weight": 0.25}})"));
    puppet.Update(std::string("{") + kTurnedRoot +
                  R"(, "pose": {"bones": [1], "rotations": [0, 0, 1, 1]}, "targets": {"t": )" +
                  target + "}}");
    EXPECT_THAT(puppet.Position("j2"), IsAt(-0.3, 0.3, 1e7));
    EXPECT_LT(Degrees(puppet.pose().Rotation("j2"), Turn(157.5, {0, 0, 1})), 1e-3);
  }
}

TEST(ModifierTest, TheyApplyInOrder) {
  const std::string snap = R"({"snap": {"cell": {"x": 0.25}}})";
  const std::string offset = R"({"offset": {"translation": {"x": 0.1}}})";
  EXPECT_THAT(Puppet(ModifiedArm(snap + "," + offset)).Aim("t", {0.3, 0, 0}).Position("j2"),
              IsAt(0.35, 0, 0));
  EXPECT_THAT(Puppet(ModifiedArm(offset + "," + snap)).Aim("t", {0.3, 0, 0}).Position("j2"),
              IsAt(0.5, 0, 0));
}

TEST(ModifierTest, ARootScaleOfZeroShowsNoNanAndDoesNotPoisonTheSpring) {
  for (const std::string weight : {"0", "1"}) {
    Puppet puppet(
        ModifiedArm(R"({"offset": {"translation": {"x": 0.1}}},)" + std::string(kSpring)));
    const auto faults = FaultsOfUpdate(
        puppet, R"("root": {"scale": {}}, "globalWeight": )" + weight +
                    R"(, "targets": {"t": {"position": {"y": 0.4}, "space": "CHARACTER"}})");
    EXPECT_EQ(faults.size(), weight == "1" ? 1 : 0);
    EXPECT_THAT(puppet.frame().DebugString(),
                testing::Not(testing::ContainsRegex(": -?(nan|inf)")));
    EXPECT_THAT(puppet.Update(R"({"root": {}, "globalWeight": 1})").Position("j2"),
                IsAt(0.1, 0.4, 0));
  }
}

TEST(SlotRulesTest, BadOnesAreRefusedByPath) {
  const std::vector<std::array<std::string, 3>> cases = {
      {R"("whenEmpty": {})", "missing", "when_empty"},
      {R"("whenEmpty": {"socket": "x"})", "unknown-bone", "when_empty.socket"},
      {R"("whenEmpty": {"point": {"x": 1e13}})", "out-of-range", "when_empty.point.x"},
      {R"("whenEmpty": {"point": {}, "withRotation": true})", "conflict",
       "when_empty.with_rotation"},
      {R"("whenEmpty": {"restPlace": {}})", "missing", "when_empty.rest_place.bone"},
      {R"("whenEmpty": {"restPlace": {"bone": "j2", "measuredIn": "flat"}})", "zero-length",
       "when_empty.rest_place.measured_in"},
      {R"("modifiers": [{}])", "unknown-type", "modifiers[0]"},
      {R"("modifiers": [{"spring": {}}])", "out-of-range", "modifiers[0].spring.half_life_seconds"},
      {R"("modifiers": [)" + std::string(kSpring) + "," + kSpring + "]", "duplicate",
       "modifiers[1].spring"},
      {R"("modifiers": [{"snap": {}}])", "missing", "modifiers[0].snap.cell"},
      {R"("modifiers": [{"snap": {"cell": {"y": -1}}}])", "out-of-range",
       "modifiers[0].snap.cell.y"},
      {R"("modifiers": [{"offset": {"rotation": {"x": "NaN"}}}])", "not-finite",
       "modifiers[0].offset.rotation"},
      {R"("modifiers": [{"blend": {"weight": 2}}])", "out-of-range", "modifiers[0].blend.weight"},
      {R"("modifiers": [{}, {}, {}, {}, {}, {}, {}, {}, {}])", "limit-exceeded", "modifiers"}};
  for (const auto& [fields, code, place] : cases) {
    const v1::CheckRigResponse check =
        CheckRig(ArmWithSlot(fields, "", R"("bones": [{"name": "flat", "rest": {"scale": {}}}])"));
    EXPECT_FALSE(check.ok()) << fields;
    EXPECT_THAT(Places(check.problems()), ElementsAre(code + " @ slots[0]." + place));
  }
  EXPECT_THAT(Faults(ArmWith("", R"("slots": [{"name": "t"}, {"name": "t"}, {}])")),
              ElementsAre("duplicate @ slots[1].name", "missing @ slots[2].name"));
  EXPECT_THAT(
      Places(CheckRig(GatedArm(R"({"targetExists": {"slot": "u"}})"), BuiltInTypes(), {.slots = 1})
                 .problems()),
      ElementsAre("limit-exceeded @ sets[0].solvers[0].limb.target"));
}

TEST(SlotRulesTest, OnesWithNoEffectDrawAWarning) {
  v1::Rig rig =
      ArmWith("", R"("slots": [{"name": "pole", "modifiers": [{"blend": {}}]}, {"name": "typo"}])");
  rig.mutable_sets(0)->mutable_solvers(0)->mutable_limb()->set_pole("pole");
  EXPECT_TRUE(CheckRig(rig).ok());
  EXPECT_THAT(Faults(rig),
              ElementsAre("no-effect @ sets[0].solvers[0].limb.pole", "no-effect @ slots[1].name"));
}

}  // namespace
}  // namespace sinew::test

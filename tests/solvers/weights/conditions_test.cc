#include "tests/support/gated_arm.h"

namespace sinew::test {
namespace {

v1::Rig ArmWhen(const std::string& condition, const std::string& rig = "") {
  return GatedArm(R"({"conditions": )" + condition + "}", rig);
}

TEST(CompareTest, EachOperatorPassesItsSidesOfTheValue) {
  const std::map<std::string, std::array<float, 3>> below_at_above = {
      {"EQUAL", {0, 1, 0}},         {"NOT_EQUAL", {1, 0, 1}}, {"LESS", {1, 0, 0}},
      {"LESS_OR_EQUAL", {1, 1, 0}}, {"GREATER", {0, 0, 1}},   {"GREATER_OR_EQUAL", {0, 1, 1}}};
  for (const auto& [op, expected] : below_at_above) {
    // No float is 0.1, so this also checks that both sides round alike.
    Puppet puppet(
        GatedArm(R"({"compare": {"parameter": "a", "value": 0.1, "op": ")" + op + R"("}})"));
    EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": 0.09}})"), expected[0]) << op;
    EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": 0.1}})"), expected[1]) << op;
    EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": 0.11}})"), expected[2]) << op;
  }
}

TEST(CompareTest, TakesIntsAndBools) {
  Puppet puppet(GatedArm(
      R"({"compare": {"parameter": "ammo", "op": "EQUAL", "value": 16777215}},
                            {"compare": {"parameter": "alive", "op": "EQUAL", "value": 1}})",
      R"("parameters": [{"name": "ammo", "type": "INT"}, {"name": "alive", "type": "BOOL"}])"));
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"ammo": 16777215}})"), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"alive": 1}})"), 1);
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"ammo": 16777216}})"), 0);
}

TEST(TargetExistsTest, NeedsTheSlotFilledAndItsEntityThereAndIgnoresADefault) {
  Puppet puppet(GatedArm(R"({"targetExists": {"slot": "t"}})",
                         R"("slots": [{"name": "t", "whenEmpty": {"point": {}}}])"));
  EXPECT_EQ(WeightAfter(puppet), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"targets": {"t": {"entity": "hold"}}})"), 0);
  EXPECT_EQ(puppet.Tick(R"({"entities": {"hold": {}}})").set().final_weight(), 1);
  EXPECT_EQ(WeightAfter(puppet, R"({"clearTargets": ["t"]})"), 0);
}

TEST(TargetExistsTest, AnIndexCountsSlotsAsTheRigFirstNamesThem) {
  const v1::Rig rig = GatedArm(R"({"targetExists": {"index": 2}})", R"("slots": [{"name": "first"}],
      "sets": [{"processors": [{"targetExists": {"slot": "later"}}, {"targetExists": {"index": 0}}]}])");
  EXPECT_THAT(CheckRig(rig).slots(), ElementsAre("first", "t", "later"));
  EXPECT_THAT(Faults(rig), IsEmpty());
  EXPECT_EQ(WeightOf(rig, R"({"targets": {"first": {}, "t": {}}})"), 0);
  EXPECT_EQ(WeightOf(rig, R"({"targets": {"later": {}}})"), 1);
}

TEST(ConditionsTest, AllAnyAndNotFollowTheirTruthTable) {
  Puppet puppet(ArmWhen(
      R"({"any": {"of": [{"all": {"of": [{"tag": "p"}, {"negate": {"tag": "q"}}]}}, {"tag": "r"}]}})",
      R"("tags": ["p", "q", "r"])"));
  for (int bits = 0; bits < 8; ++bits) {
    v1::SessionUpdate update;
    auto& tags = *update.mutable_tags();
    const bool p = tags["p"] = (bits & 1) != 0;
    const bool q = tags["q"] = (bits & 2) != 0;
    const bool r = tags["r"] = (bits & 4) != 0;
    EXPECT_EQ(puppet.Update(update).set().final_weight(), (p && !q) || r ? 1 : 0) << bits;
  }
  EXPECT_EQ(puppet.set().processors(0).label(),
            "Any of (All of (Has tag p; Not (Has tag q)); Has tag r)");
  EXPECT_THAT(FaultsOfUpdate(puppet, R"("tags": {"x": true})"),
              ElementsAre(R"(unknown-tag @ updates[0].tags["x"])"));
}

TEST(ConditionsTest, TestsTheControllerAndParameters) {
  Puppet puppet(
      ArmWhen(R"({"all": {"of": [{"state": {"states": ["walk"]}}, {"mode": {"exclude": true}},
      {"stance": {"stances": ["crouch"], "initialWeight": 0.1}}, {"compare": {"parameter": "a", "op": "LESS", "value": 1}}]}})",
              kController));
  EXPECT_EQ(WeightAfter(puppet), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"controller": {"state": "walk"}})"), 1);
  EXPECT_EQ(WeightAfter(puppet, R"({"controller": {"stance": "stand"}})"), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"controller": {"stance": "crouch", "mode": "throw"}})"), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"controller": {"mode": ""}})"), 1);
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": 1}})"), 0);
}

TEST(ConditionsTest, MeasuresBetweenAnyTwoKindsOfPointInWorldUnitsFarFromTheOrigin) {
  // The root is scaled by 2, and turned so that its X is the world's Y.
  const std::string tick = R"({"entities": {"e": {"translation": {"x": 1e7, "z": 0.3}}},
      "updates": [{"id": 1, "targets": {"near": {"position": {"y": 0.1}, "space": "CHARACTER"}},
        "root": {"translation": {"x": 1e7}, "rotation": {"z": 1, "w": 1}, "scale": {"x": 2, "y": 2, "z": 2}}}]})";
  const std::map<std::string, Eigen::Vector3d> points = {{R"({"bone": "j1"})", {0, 0.6, 0}},
                                                         {R"({"socket": "grip"})", {0, 1.4, 0}},
                                                         {R"({"slot": "near"})", {-0.2, 0, 0}},
                                                         {R"({"entity": "e"})", {0, 0, 0.3}}};
  for (const auto& [a, from] : points) {
    for (const auto& [b, to] : points) {
      for (const double error : {-1e-4, 1e-4}) {
        if (a == b) continue;
        Puppet puppet(ArmWhen(R"({"distance": {"op": "LESS", "a": )" + a + R"(, "b": )" + b +
                                  R"(, "value": )" + std::to_string((to - from).norm() + error) +
                                  "}}",
                              R"("slots": [{"name": "near"}])"));
        EXPECT_EQ(puppet.Tick(tick).set().final_weight(), error > 0 ? 1 : 0) << a << b;
      }
    }
  }
}

TEST(ConditionsTest, ADistanceToAMissingPointDoesNotHold) {
  for (const std::string point : {R"({"slot": "t"})", R"({"entity": "e"})"}) {
    EXPECT_EQ(
        WeightOf(ArmWhen(R"({"distance": {"op": "GREATER_OR_EQUAL", "a": {"bone": "j0"}, "b": )" +
                         point + "}}")),
        0);
  }
}

TEST(ConditionsTest, ADistanceSeesWhatEarlierSetsSolved) {
  Puppet puppet(ArmWith("", R"("sets": [{"processors": [{"conditions": {"distance":
      {"a": {"socket": "grip"}, "b": {"slot": "t"}, "op": "LESS", "value": 0.01}}}]}])"));
  EXPECT_EQ(puppet.Aim("t", {0, 0.5, 0}).set(1).final_weight(), 1);
  EXPECT_EQ(puppet.Aim("t", {0, 5, 0}).set(1).final_weight(), 0);
}

TEST(ConditionsTest, SpeedIsTheRootsAndIsZeroAtTheStartAndOnATeleport) {
  Puppet puppet(GatedArm(R"({"parameter": {"name": "a"}, "invert": true},
                            {"conditions": {"speed": {"op": "GREATER", "value": 2}}})"));
  const auto fast_at = [&](const std::string& x, double dt, const std::string& more = "") {
    return WeightAfter(puppet, R"({"root": {"translation": {"x": )" + x + "}}" + more + "}", dt) ==
           1;
  };
  EXPECT_FALSE(fast_at("100", 1));
  EXPECT_TRUE(fast_at("100.21", 0.1));
  EXPECT_TRUE(fast_at("100.21", 0));  // No time has passed, so it is as it was.
  EXPECT_FALSE(fast_at("100.4", 0.1));
  EXPECT_FALSE(fast_at("500", 0.1, R"(, "teleport": true)"));
  EXPECT_TRUE(fast_at("501", 0.1));
  EXPECT_EQ(WeightAfter(puppet), 0);
  // It is measured even on ticks when the chain stops short of it.
  EXPECT_FALSE(fast_at("900", 0.1, R"(, "parameters": {"a": 1})"));
  EXPECT_FALSE(fast_at("900.1", 0.1, R"(, "parameters": {"a": 0})"));
}

TEST(ConditionsTest, ATreePastItsDepthOrTheRigsCountIsRefusedOnce) {
  const auto tree = [](int depth, int width) {
    v1::Rig rig = ArmWhen("{}", R"("tags": ["p"])");
    v1::Condition* node = rig.mutable_sets(0)->mutable_processors(0)->mutable_conditions();
    for (int i = 2; i < depth; ++i) node = node->mutable_negate();
    for (int i = 0; i < width; ++i) node->mutable_all()->add_of()->set_tag("p");
    return rig;
  };
  EXPECT_THAT(Faults(tree(16, 1)), IsEmpty());
  EXPECT_THAT(Faults(tree(17, 1)), ElementsAre(testing::StartsWith("limit-exceeded")));
  EXPECT_THAT(Faults(tree(2, 1023)), IsEmpty());
  EXPECT_THAT(Faults(tree(2, 5000)),
              ElementsAre("limit-exceeded @ sets[0].processors[0].conditions.all.of[1023]"));
}

}  // namespace
}  // namespace sinew::test

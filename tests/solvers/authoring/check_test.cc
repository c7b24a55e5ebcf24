#include "sinew/engine/check.h"

#include <google/protobuf/unknown_field_set.h>

#include "solvers/base/problems.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

v1::CheckRigResponse CheckArmWith(const std::string& json) {
  return CheckRig(With(LineOfBones({{0.3, 0, 0}, {0.4, 0, 0}}), json));
}

TEST(ProblemsTest, OnlyTheFirstThatAreListedAreWorthASearchForANearName) {
  for (const auto& [most, searches] : {std::pair(0, 0), {1, 1}, {10'000, 32}}) {
    Problems problems(most);
    int wanted = 0;
    for (int i = 0; i < 100; ++i) {
      wanted += problems.wants_suggestions() ? 1 : 0;
      problems.Error(code::kUnknownBone, {}, "no such bone");
    }
    EXPECT_EQ(wanted, searches) << most;
  }
}

TEST(CheckRigTest, AGoodRigHasNoProblemsAndListsItsSlotsInOrder) {
  const v1::CheckRigResponse check = CheckArmWith(R"({"sets": [{
      "processors": [{"targetExists": {"slot": "hold"}}],
      "solvers": [{"limb": {"root": "j0", "tip": "j2", "target": "hand", "pole": "elbow"}}]}]})");
  EXPECT_TRUE(check.ok());
  EXPECT_THAT(Places(check.problems()), ElementsAre());
  EXPECT_THAT(check.slots(), ElementsAre("hold", "hand", "elbow"));
}

TEST(CheckRigTest, ReportsEveryProblemAtOnce) {
  const v1::CheckRigResponse check = CheckArmWith(R"({
      "bones": [{"name": "a", "parent": "b"}, {"name": "b", "parent": "a"}, {"name": "j1"},
                {"name": "c", "parent": "nobody", "rest": {"translation": {"y": "NaN"}}}, {}],
      "sockets": [{"name": "j0", "bone": "j9"}],
      "parameters": [{"name": "p", "type": "BOOL", "initial": 0.5}, {"name": "p"}],
      "joints": [{"bone": "j1", "hinge": "CUSTOM", "limit": {"minDegrees": 9}}, {"bone": "j1"}],
      "sets": [{"name": "s", "weight": 2, "fadeInSeconds": -1, "processors": [{}],
                "solvers": [{"limb": {"root": "j2", "tip": "j0", "target": "t", "softness": "NaN"}},
                            {"limb": {"root": "j0", "tip": "J2"}},
                            {"limb": {"root": "j0", "tip": "j1", "target": "t"}},
                            {"limb": {"root": "j0", "tip": "c", "target": "t"}}]},
               {"name": "s"}]})");
  EXPECT_FALSE(check.ok());
  EXPECT_THAT(Places(check.problems()),
              testing::UnorderedElementsAreArray({"bone-cycle @ bones[3].parent",
                                                  "duplicate @ bones[5].name",
                                                  "unknown-bone @ bones[6].parent",
                                                  "not-finite @ bones[6].rest.translation.y",
                                                  "missing @ bones[7].name",
                                                  "duplicate @ sockets[0].name",
                                                  "unknown-bone @ sockets[0].bone",
                                                  "out-of-range @ parameters[0].initial",
                                                  "duplicate @ parameters[1].name",
                                                  "zero-length @ joints[0].custom_axis",
                                                  "out-of-range @ joints[0].limit.min_degrees",
                                                  "duplicate @ joints[1].bone",
                                                  "out-of-range @ sets[0].weight",
                                                  "out-of-range @ sets[0].fade_in_seconds",
                                                  "unknown-type @ sets[0].processors[0]",
                                                  "not-below @ sets[0].solvers[0].limb.tip",
                                                  "not-finite @ sets[0].solvers[0].limb.softness",
                                                  "unknown-bone @ sets[0].solvers[1].limb.tip",
                                                  "missing @ sets[0].solvers[1].limb.target",
                                                  "missing @ sets[0].solvers[2].limb.tip",
                                                  "duplicate @ sets[1].name"}));
  for (const v1::Problem& problem : check.problems())
    EXPECT_THAT(problem.message(), HasSubstr("; "));
}

TEST(CheckRigTest, SuggestsTheNearestName) {
  for (const auto& [typed, meant] :
       {std::pair{"lefthand", "LeftHand"}, {"Foot_L", "mixamorig:Foot_L"}}) {
    const v1::CheckRigResponse check = CheckArmWith(
        R"({"bones": [{"name": "LeftHand"}, {"name": "mixamorig:Foot_L"}],
            "sockets": [{"name": "s", "bone": ")" +
        std::string(typed) + R"("}]})");
    EXPECT_EQ(check.problems(0).message(),
              "no bone \"" + std::string(typed) + "\"; did you mean \"" + meant + "\"?");
  }
}

TEST(CheckRigTest, NamesStayTextInMessages) {
  const v1::CheckRigResponse check =
      CheckArmWith(R"({"sockets": [{"name": "s", "bone": "\u001b[2J\n\"é\u202e"}]})");
  EXPECT_THAT(check.problems(0).message(), HasSubstr(R"("\u001b[2J\n\"é\u202e")"));
}

TEST(CheckRigTest, RefusesAnUnknownEnumAndWarnsOfAnUnknownField) {
  v1::Rig rig = With(LineOfBones({}), R"({"joints": [{"bone": "j0", "hinge": 77}]})");
  v1::Bone& bone = *rig.mutable_bones(0);
  bone.GetReflection()->MutableUnknownFields(&bone)->AddVarint(999, 1);
  EXPECT_THAT(Places(CheckRig(rig).problems()),
              ElementsAre("unknown-field @ bones[0]", "unknown-enum @ joints[0].hinge"));
}

TEST(CheckRigTest, WarnsOfANonUniformScaleInsideALimbAndRefusesAZeroOneAboveIt) {
  v1::Rig rig =
      With(LineOfBones({{1, 0, 0}, {1, 0, 0}, {1, 0, 0}}),
           R"({"sets": [{"solvers": [{"limb": {"root": "j1", "tip": "j3", "target": "t"}}]}]})");
  *rig.mutable_bones(0)->mutable_rest()->mutable_scale() = ToMessage(Eigen::Vector3d(1, 2, 3));
  EXPECT_EQ(CheckRig(rig).problems_size(), 0);
  *rig.mutable_bones(1)->mutable_rest()->mutable_scale() = ToMessage(Eigen::Vector3d(1, 2, 3));
  EXPECT_TRUE(CheckRig(rig).ok());
  EXPECT_THAT(Places(CheckRig(rig).problems()),
              ElementsAre("non-uniform-scale @ sets[0].solvers[0].limb"));
  rig.mutable_bones(0)->mutable_rest()->mutable_scale()->set_y(0);
  EXPECT_FALSE(CheckRig(rig).ok());
}

TEST(CheckRigTest, AcceptsARigAtALimitAndRefusesOnePastIt) {
  const v1::Rig rig = LineOfBones({{1, 0, 0}, {1, 0, 0}});
  EXPECT_TRUE(CheckRig(rig, BuiltInTypes(), {.bones = 3}).ok());
  const v1::CheckRigResponse check = CheckRig(rig, BuiltInTypes(), {.bones = 2});
  EXPECT_THAT(Places(check.problems()), ElementsAre("limit-exceeded @ bones"));
  EXPECT_THAT(check.problems(0).message(), HasSubstr("`bones` of 2"));
  EXPECT_FALSE(CheckRig(rig, BuiltInTypes(), {.name_bytes = 1}).ok());
  EXPECT_THAT(Places(CheckRig({}).problems()), ElementsAre("missing @ bones"));
}

TEST(ListBonesTest, GivesTheTreeDepthFirstWithPositions) {
  const std::vector<BonePlace> places = ListBones(FromJson<v1::Rig>(R"({"bones": [
      {"name": "leaf", "parent": "top", "rest": {"translation": {"x": 1}}},
      {"name": "top", "rest": {"rotation": {"z": 1, "w": 1}, "scale": {"x": 2, "y": 2, "z": 2}}}]})"));
  ASSERT_EQ(places.size(), 2);
  EXPECT_EQ(places[1].name, "leaf");
  EXPECT_EQ(places[1].index, 0);
  EXPECT_EQ(places[1].depth, 1);
  EXPECT_THAT(ToEigen(places[1].position), IsAt(0, 2, 0));
  EXPECT_TRUE(ListBones(FromJson<v1::Rig>(R"({"bones": [{"name": "a", "parent": "a"}]})")).empty());
}

}  // namespace
}  // namespace sinew::test

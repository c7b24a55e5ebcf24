#include "sinew/engine/chain_authoring.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "sinew/engine/check.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// j0 to j4, which zigzag in the XY plane, and "aside" on j1.
v1::Rig ZigzagRig(const std::string& more = "{}") {
  return With(With(LineOfBones({{1, 0, 0}, {1, 1, 0}, {1, 0, 0}, {1, 0, 0}}),
                   R"({"bones": [{"name": "aside", "parent": "j1"}]})"),
              more);
}

std::string ChainBits(const std::string& json) { return Bits(FromJson<v1::Chain>(json)); }

// Where `tip` is when `bone` has turned from rest by `degrees` about `axis`.
Eigen::Vector3d TipAfterTurn(const v1::Rig& rig, const SuggestedHinge& hinge, double degrees,
                             const std::string& tip) {
  Oracle body(rig);
  v1::Pose pose;
  *(*pose.mutable_named())[hinge.bone].mutable_rotation() = ToMessage(
      body.LocalRotation(hinge.bone) * Turn(degrees, {hinge.axis.x, hinge.axis.y, hinge.axis.z}));
  return body.Lay(pose).Position(tip);
}

TEST(BuildChainTest, ListsTheJointsBaseFirstWithoutTheTipOrThoseHeldFixed) {
  v1::Rig rig = ZigzagRig(R"({"joints": [{"bone": "j2", "hinge": "X", "limit": {}}],
                              "sockets": [{"name": "grip", "bone": "j4"}]})");
  auto chain = FromJson<v1::Chain>(R"({"bonesAboveTip": 2, "spread": 0.5})");
  ASSERT_TRUE(BuildChain(rig, chain, "j1", "grip").ok());
  EXPECT_EQ(Bits(chain), ChainBits(R"({"tip": "grip", "spread": 0.5,
                                       "joints": [{"bone": "j1"}, {"bone": "j3"}, {"bone": "j4"}]})"));
  ASSERT_TRUE(BuildChain(rig, chain, "", "j1").ok());
  EXPECT_EQ(Bits(chain), ChainBits(R"({"tip": "j1", "spread": 0.5, "joints": [{"bone": "j0"}]})"));
}

TEST(BuildChainTest, DoingItAgainLosesNoAxisOrLimit) {
  v1::Rig rig = ZigzagRig();
  auto chain = FromJson<v1::Chain>(R"({"joints": [{"bone": "j2"}, {"bone": "typo"},
      {"bone": "j2", "coneDegrees": 20}, {"bone": "j0", "hinge": "Z", "limit": {"maxDegrees": 140}}]})");
  const std::string knee = Bits(chain.joints(3));
  EXPECT_THAT(BuildChain(rig, chain, "j0", "j3").value(), ElementsAre());
  EXPECT_EQ(Bits(chain.joints(0)), knee);
  EXPECT_EQ(chain.joints(2).cone_degrees(), 20);

  EXPECT_THAT(BuildChain(rig, chain, "j1", "j3").value(), ElementsAre("j0"));
  EXPECT_EQ(Bits(rig.joints(0)), knee);
}

TEST(BuildChainTest, ARefusalSaysWhyAndChangesNothing) {
  const std::vector<std::array<std::string, 4>> cases = {
      {"{}", "j9", "j3", "unknown-bone: root"},
      {"{}", "j0", "", "missing: tip"},
      {"{}", "aside", "j3", "not-below: tip"},
      {"{}", "j3", "j3", "not-below: tip"},
      {"{}", "j2", "j3", "held fixed"},
      {R"({"tips": [{"bone": "j3"}]})", "j0", "j3", "conflict: tips"},
      {R"({"joints": [{"bone": "typo", "hinge": "X"}]})", "j0", "j3", "unknown-bone: joints"},
      {R"({"joints": [{"bone": "j2", "hinge": "Y"}]})", "j0", "j2", "would lose one"},
      {R"({"joints": [{"bone": "j0", "hinge": "Y"}, {"bone": "j0", "hinge": "Z"}]})", "j0", "j2",
       "would lose one"},
  };
  for (const auto& [json, root, tip, cause] : cases) {
    v1::Rig rig = ZigzagRig(R"({"joints": [{"bone": "j2", "hinge": "X", "limit": {}}]})");
    auto chain = FromJson<v1::Chain>(json);
    const std::string before = Bits(rig);
    EXPECT_THAT(BuildChain(rig, chain, root, tip).status().ToString(), HasSubstr(cause));
    EXPECT_EQ(Bits(rig), before);
    EXPECT_EQ(Bits(chain), ChainBits(json));
  }
  v1::Rig cyclic = ZigzagRig(R"({"bones": [{"name": "loop", "parent": "loop"}]})");
  v1::Chain chain;
  EXPECT_THAT(BuildChain(cyclic, chain, "", "loop").status().ToString(), HasSubstr("bone-cycle"));
}

TEST(AddJointsTest, AppendsEachNewBoneOnceOrNoneIfOneIsUnknown) {
  auto chain = FromJson<v1::Chain>(R"({"joints": [{"bone": "j1", "hinge": "Y"}]})");
  EXPECT_FALSE(AddJoints(ZigzagRig(), chain, std::vector<std::string>{"j0", "j9"}).ok());
  EXPECT_THAT(
      AddJoints(ZigzagRig(), chain, std::vector<std::string>{"j3", "j1", "j2", "j3"}).value(),
      ElementsAre("j3", "j2"));
  EXPECT_EQ(
      Bits(chain),
      ChainBits(R"({"joints": [{"bone": "j1", "hinge": "Y"}, {"bone": "j3"}, {"bone": "j2"}]})"));
}

TEST(AddJointsTest, AnEntryThatNamesARoleIsItsBones) {
  v1::Rig rig = ZigzagRig(R"({"roles": {"neck": "j1", "head": "j2"},
      "joints": [{"bone": "neck", "hinge": "Y", "limit": {"maxDegrees": 10}}]})");
  auto chain =
      FromJson<v1::Chain>(R"({"tip": "j3", "joints": [{"bone": "j1"}, {"bone": "head"}]})");
  EXPECT_THAT(AddJoints(rig, chain, std::vector<std::string>{"neck", "j2"}).value(), ElementsAre());
  EXPECT_THAT(SuggestHinges(rig, chain).value(),
              ElementsAre(testing::Field(&SuggestedHinge::bone, "j2")));
  EXPECT_EQ(chain.joints_size(), 2);
}

TEST(SuggestHingesTest, SignsEachBendAndLendsItToTheBaseAndToStraightJoints) {
  v1::Rig rig = ZigzagRig();
  auto chain = FromJson<v1::Chain>(R"({"tip": "j4"})");
  ASSERT_TRUE(SuggestHinges(rig, chain).ok());
  EXPECT_EQ(Bits(chain), ChainBits(R"({"tip": "j4", "joints": [
      {"bone": "j0", "hinge": "Z"}, {"bone": "j1", "hinge": "Z"},
      {"bone": "j2", "hinge": "CUSTOM", "customAxis": {"z": -1}},
      {"bone": "j3", "hinge": "CUSTOM", "customAxis": {"z": -1}}]})"));
  EXPECT_TRUE(SuggestHinges(rig, chain).value().empty());
}

TEST(SuggestHingesTest, LeavesHingesAndLimitedBallsAloneAndKeepsAWaitingLimit) {
  v1::Rig rig = ZigzagRig(
      R"({"joints": [{"bone": "j0", "hinge": "Y"}, {"bone": "j1", "limit": {"maxDegrees": 90}},
                                         {"bone": "j2", "limit": {"axis": {"x": 1}}}]})");
  auto chain = FromJson<v1::Chain>(
      R"({"tip": "j4", "root": "j0", "joints": [{"bone": "j3", "coneDegrees": 9}]})");
  ASSERT_EQ(SuggestHinges(rig, chain).value().size(), 1);
  EXPECT_EQ(Bits(chain), ChainBits(R"({"tip": "j4", "root": "j0", "joints": [{"bone": "j0"},
      {"bone": "j1", "hinge": "Z", "limit": {"maxDegrees": 90}}, {"bone": "j2"}, {"bone": "j3", "coneDegrees": 9}]})"));
}

TEST(SuggestHingesTest, AStraightChainSwingsForwardOrElseUp) {
  for (const auto& [along, toward] :
       {std::pair<Eigen::Vector3d, Eigen::Vector3d>({0, -1, 0}, {0, 0, 1}),
        {{0, 0, -1}, {0, 1, 0}}}) {
    v1::Rig rig = LineOfBones({along, {0, 0, 0}, along, {0, 0, 0}});
    auto chain = FromJson<v1::Chain>(R"({"tip": "j4"})");
    const std::vector<SuggestedHinge> hinges = SuggestHinges(rig, chain).value();
    ASSERT_EQ(hinges.size(), 3);  // j3 rests on the tip.
    EXPECT_THAT(TipAfterTurn(rig, hinges[0], 90, "j4"), IsNear(Eigen::Vector3d(2 * toward), 1e-6));
    EXPECT_THAT(TipAfterTurn(rig, hinges[1], 90, "j4"),
                IsNear(Eigen::Vector3d(along + toward), 1e-6));
  }
}

TEST(SuggestHingesTest, APositiveAngleBendsFurtherUnderAnyRestRotationScaleOrMirror) {
  std::mt19937 random(5);
  std::normal_distribution<double> normal;
  const auto vector = [&] {
    return Eigen::Vector3d{normal(random), normal(random), normal(random)};
  };
  int judged = 0;
  for (int trial = 0; trial < 200; ++trial) {
    v1::Rig rig = LineOfBones({vector(), vector(), vector()});
    for (v1::Bone& bone : *rig.mutable_bones()) {
      const Eigen::Vector3d turn = vector();
      *bone.mutable_rest()->mutable_rotation() = ToMessage(Turn(100 * turn.norm(), turn));
      const Eigen::Vector3d scale = vector().cwiseSign() * (bone.name() == "j0" ? 0.01 : 1.5);
      *bone.mutable_rest()->mutable_scale() = ToMessage(scale);
    }
    const Oracle rest(rig);
    const Eigen::Vector3d knee = rest.Position("j2");
    const Eigen::Vector3d thigh = knee - rest.Position("j1");
    const double bend = Degrees(thigh, rest.Position("j3") - knee);
    if (bend < 5 || bend > 165) continue;
    auto chain = FromJson<v1::Chain>(R"({"tip": "j3", "root": "j1"})");
    const SuggestedHinge hinge = SuggestHinges(rig, chain).value().at(1);
    EXPECT_NEAR(Degrees(thigh, TipAfterTurn(rig, hinge, 10, "j3") - knee), bend + 10, 0.01);
    ++judged;
  }
  EXPECT_GT(judged, 150);
}

TEST(SuggestHingesTest, AChainOfManyTipsGetsItsHingesInTheRig) {
  v1::Rig rig = ZigzagRig(R"({"sets": [{"solvers": [{"chain":
      {"bonesAboveTip": 2, "tips": [{"bone": "j2"}, {"bone": "j3"}]}}]}]})");
  ASSERT_TRUE(SuggestHinges(rig, *rig.mutable_sets(0)->mutable_solvers(0)->mutable_chain()).ok());
  EXPECT_EQ(rig.joints_size(), 3);
  EXPECT_THAT(Places(CheckRig(rig).problems()), ElementsAre());
}

TEST(SuggestHingesTest, AFaultyListIsRefusedAndAScaleOfZeroGivesNoAxis) {
  v1::Rig rig = ZigzagRig();
  auto chain = FromJson<v1::Chain>(R"({"tip": "j4", "joints": [{"bone": "aside"}]})");
  EXPECT_THAT(SuggestHinges(rig, chain).status().ToString(), HasSubstr("remove joints[0]"));
  chain.clear_joints();
  rig.mutable_bones(0)->mutable_rest()->mutable_scale();
  EXPECT_TRUE(SuggestHinges(rig, chain).value().empty());
}

}  // namespace
}  // namespace sinew::test

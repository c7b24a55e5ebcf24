// The whole-body solver on skeletons that have no roles.
#include <iostream>

#include "absl/strings/str_format.h"
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

v1::Rig PulledTree(const v1::Rig& tree, const std::string& settings) {
  return With(tree, R"({"sets": [{"solvers": [{"whole_body": {)" + settings + "}}]}]}");
}

TEST(WholeBodyTreeTest, AStraightLineThatIsPushedTogetherBendsAsHinted) {
  // With a stiff tip, the middle joint is the last that turns.
  for (const auto& [side, tip_stiffness] : {std::pair(1, 0), {-1, 0}, {1, 1}, {-1, 1}}) {
    Puppet puppet(
        PulledTree(LineOfBones({{0, 1, 0}, {0, 1, 0}}), absl::StrFormat(R"(
        "pelvis": "j0", "pelvis_stiffness": 1, "effectors": [{"bone": "j2"}],
        "bones": [{"bone": "j1", "bend_hint": {"x": %d}}, {"bone": "j2", "stiffness": %d}])",
                                                                        side, tip_stiffness)));
    puppet.Aim("j2", {0, 1.2, 0});
    EXPECT_THAT(puppet.Position("j2"), IsAt(0, 1.2, 0, 0.001));
    EXPECT_THAT(puppet.Position("j1"), IsAt(0.8 * side, 0.6, 0, 0.001));
  }
}

TEST(WholeBodyTreeTest, APinnedTipHoldsWhileASocketPullsThePelvisAlong) {
  const v1::Rig tree = With(LineOfBones({{0.2, -0.4, 0}, {-0.2, -0.4, 0}}), R"({
      "bones": [{"name": "neck", "parent": "j0", "rest": {"translation": {"z": 0.5}}}],
      "sockets": [{"name": "nose", "bone": "neck", "offset": {"translation": {"z": 0.2}}}]})");
  Puppet puppet(
      PulledTree(tree, R"("effectors": [{"bone": "nose"}, {"bone": "j2", "pinned": true}])"));
  puppet.Aim("nose", {0, 0, 1});
  EXPECT_THAT(puppet.Position("nose"), IsAt(0, 0, 1, 0.001));
  EXPECT_THAT(puppet.Position("j2"), IsAt(0, -0.8, 0, 0.001));
  EXPECT_GT(puppet.Position("j0").z(), 0.29);

  puppet.Aim("nose", {0, 0, 9});
  EXPECT_THAT(puppet.Position("j2"), IsAt(0, -0.8, 0, 0.001));
  EXPECT_EQ(puppet.solver().outcome(), v1::SolverDiagnostics::OUT_OF_REACH);
}

TEST(WholeBodyTreeTest, BonesOfNoLengthAndALonePelvisStayFinite) {
  for (const char* bone : {"j0", "j2"}) {
    Puppet puppet(PulledTree(
        LineOfBones({{0, 0, 0}, {0, 0, 0}}),
        R"("pelvis": "j0", "effectors": [{"target": "t", "bone": ")" + std::string(bone) + "\"}]"));
    EXPECT_THAT(puppet.Aim("t", {0.3, 0.2, 0}).Position(bone), IsAt(0.3, 0.2, 0, 0.001));
  }
}

// Three branches, with any rest rotations and mirrors, go to the places of a random pose.
TEST(WholeBodyTreeTest, RandomTreesReachTheTipsOfAnotherPose) {
  int arrived = 0;
  const int trees = ForSeeds(200, [&](std::mt19937& random) {
    v1::Rig tree = RandomSkeleton(random, 5, false);
    const double length = ToEigen(tree.bones(0).rest().translation()).norm();
    for (const auto& [name, parent] :
         {std::pair("a1", "aside"), {"a2", "a1"}, {"b1", "j2"}, {"b2", "b1"}}) {
      v1::Bone& bone = *tree.add_bones();
      bone.set_name(name);
      bone.set_parent(parent);
      *bone.mutable_rest()->mutable_translation() = ToMessage(length * RandomDirection(random));
    }
    v1::Pose pose = RandomPose(random, tree, 40);
    for (const char* above : {"top", "hook"}) {
      *(*pose.mutable_named())[above].mutable_rotation() =
          ToMessage(Oracle(tree).LocalRotation(above));
    }
    const Oracle posed = Oracle(tree).Lay(pose);
    v1::SessionUpdate update;
    for (const char* tip : {"j5", "a2", "b2"}) {
      *(*update.mutable_targets())[tip].mutable_position() = ToMessage(posed.Position(tip));
    }
    const Oracle solved =
        Puppet(PulledTree(tree, R"("effectors": [{"bone": "j5"}, {"bone": "a2"}, {"bone": "b2"}])"))
            .Update(update)
            .pose();
    double miss = 0;
    for (const char* tip : {"j5", "a2", "b2"}) {
      miss = std::max(miss, (solved.Position(tip) - posed.Position(tip)).norm());
    }
    arrived += miss < 0.001 ? 1 : 0;
  });
  std::cout << arrived << " of " << trees << " trees arrived\n";
  EXPECT_GE(arrived, 0.98 * trees);
}

}  // namespace
}  // namespace sinew::test

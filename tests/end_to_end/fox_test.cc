// A real quadruped, whose tail and head follow two targets through a server.
#include <gtest/gtest.h>

#include "sinew/v1/scenario.pb.h"
#include "sinew/v1/service.pb.h"
#include "tests/support/paths.h"
#include "tests/support/puppet.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

// It is modelled in centimetres, and its bones point along their +X.
constexpr const char* kFoxScenario = R"({"scene": {"metresPerUnit": 0.01, "rigs": {"fox": {"sets": [
    {"solvers": [{"chain": {"root": "b_Tail01_012", "tip": "b_Tail03_014", "target": "tail", "method": "FABRIK"}}]},
    {"solvers": [{"lookAt": {"root": "b_Neck_04", "tip": "b_Head_05", "target": "look",
                             "axis": {"x": 1}, "clampDegrees": 60}}]}]}}}})";
constexpr const char* kFoxHead = "b_Head_05";
constexpr int kFoxTicks = 72;

Eigen::Vector3d FoxGaze(const Oracle& fox) { return fox.World(kFoxHead).linear().col(0); }

// The tail's target wags, nearer than the tail is long. The other goes right round the fox.
void AddFoxTicks(const Oracle& rest, v1::Scenario& scenario) {
  const Eigen::Vector3d base = rest.Position("b_Tail01_012");
  const Eigen::Vector3d tail = rest.Position("b_Tail03_014") - base;
  for (int i = 0; i < kFoxTicks; ++i) {
    v1::SessionUpdate& update = *scenario.add_ticks()->add_updates();
    update.set_id(1);
    const Eigen::Vector3d wag = base + Turn(50 * std::sin(0.2 * i), {0, 1, 0}) * tail * 0.85;
    const Eigen::Vector3d circle =
        rest.Position(kFoxHead) + Turn(5 * i + 2, {0, 1, 0}) * Eigen::Vector3d(0, 0, 300);
    *(*update.mutable_targets())["tail"].mutable_position() = ToMessage(wag);
    *(*update.mutable_targets())["look"].mutable_position() = ToMessage(circle);
  }
  *scenario.mutable_ticks(0)->add_spawn() = FromJson<v1::Spawn>(R"({"id": 1, "rig": "fox"})");
}

TEST(FoxTest, ItsTailAndItsClampedGazeFollowTwoTargetsThroughAServer) {
  const std::string model = AssetPath("Fox.glb");
  if (!std::filesystem::exists(model)) GTEST_SKIP() << "no " << model;
  const Workspace folder;
  const Oracle rest(FromJson<v1::Rig>(folder.Sinew({"import", model}).out));
  auto scenario = FromJson<v1::Scenario>(kFoxScenario);
  scenario.add_imports()->set_rig("fox");
  scenario.mutable_imports(0)->set_path(model);
  AddFoxTicks(rest, scenario);
  folder.Write("fox.pb", Bits(scenario));

  const auto report =
      FromJson<v1::CheckRigResponse>(folder.Sinew({"check", "fox.pb", "--json"}).out);
  EXPECT_THAT(Places(report.problems()), testing::IsEmpty());
  EXPECT_EQ(report.facings().at(0).axis(), "+X");

  const ServerProcess server(ProgramPath("sinewd"));
  const auto frames = FramesOf(folder.Sinew({"run", "fox.pb", "--server", server.address()}).out);
  ASSERT_EQ(std::ssize(frames), kFoxTicks);
  EXPECT_EQ(server.Metric("sinew_ticks_total"), kFoxTicks);
  int followed = 0;
  int clamped = 0;
  for (int i = 0; i < kFoxTicks; ++i) {
    SCOPED_TRACE(i);
    const auto& targets = scenario.ticks(i).updates(0).targets();
    const Oracle fox = Oracle(rest).Lay(frames[i].sessions(0).pose());
    EXPECT_THAT(fox.Position("b_Tail03_014"), IsNear(ToEigen(targets.at("tail").position()), 0.1));

    const Eigen::Vector3d sight = ToEigen(targets.at("look").position()) - fox.Position(kFoxHead);
    const auto level = [](const Eigen::Vector3d& v) { return Eigen::Vector3d(v.x(), 0, v.z()); };
    const double needed = Degrees(level(FoxGaze(rest)), level(sight));
    if (needed < 59) {
      EXPECT_LT(Degrees(FoxGaze(fox), sight), 0.1);
      ++followed;
    } else if (needed > 61) {
      const Eigen::Vector3d up = Eigen::Vector3d::UnitY();
      EXPECT_NEAR(Degrees(level(FoxGaze(rest)), level(FoxGaze(fox))), 60, 0.1);
      EXPECT_NEAR(Degrees(up, FoxGaze(fox)), Degrees(up, sight), 0.1);
      EXPECT_LT(Degrees(level(FoxGaze(fox)), level(sight)), needed);
      ++clamped;
    }
  }
  EXPECT_GT(followed, 15);
  EXPECT_GT(clamped, 40);
}

TEST(FoxTest, TheHingesSuggestedForAFreshlyImportedLegFoldItFurther) {
  const std::string model = AssetPath("Fox.glb");
  if (!std::filesystem::exists(model)) GTEST_SKIP() << "no " << model;
  const Workspace folder;
  const std::vector<std::string> leg = {"b_LeftLeg01_015", "b_LeftLeg02_016", "b_LeftFoot01_017",
                                        "b_LeftFoot02_018"};
  folder.Sinew(
      {"chain", "build", model, "--root", leg.front(), "--tip", leg.back(), "-o", "fox.json"});
  const auto rig = FromJson<v1::Rig>(folder.Sinew({"chain", "suggest", "fox.json"}).out);
  const Oracle rest(rig);
  for (const int i : {1, 2}) {
    const v1::Joint& joint = rig.sets(0).solvers(0).chain().joints(i);
    ASSERT_NE(joint.hinge(), v1::Joint::FREE);
    const Eigen::Vector3d axis = joint.has_custom_axis()
                                     ? ToEigen(joint.custom_axis())
                                     : Eigen::Vector3d::Unit(joint.hinge() - v1::Joint::X);
    v1::Pose pose;
    *(*pose.mutable_named())[leg[i]].mutable_rotation() =
        ToMessage(rest.LocalRotation(leg[i]) * Turn(20, axis));
    const auto bend = [&](const Oracle& fox) {
      return Degrees(Eigen::Vector3d(fox.Position(leg[i]) - fox.Position(leg[i - 1])),
                     fox.Position(leg[i + 1]) - fox.Position(leg[i]));
    };
    EXPECT_NEAR(bend(Oracle(rest).Lay(pose)), bend(rest) + 20, 0.05);
  }
}

}  // namespace
}  // namespace sinew::test

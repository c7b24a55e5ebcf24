#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "sinew/importers/imports.h"
#include "tests/solvers/ik/humanoid/stance.h"
#include "tests/support/figures.h"
#include "tests/support/paths.h"
#include "tools/importers/bvh/bvh.h"
#include "tools/importers/document.h"

namespace sinew::test {
namespace {

const std::filesystem::path kCheckout = InCheckout();
const std::filesystem::path kRealFiles = kCheckout / "../shared/assets";

v1::Rig RealRig(const std::string& name) { return ReadRig(kRealFiles / name).value().rig; }

TEST(RealBodiesTest, OneConfigurationMakesEveryHumanoidReachLookAndStand) {
  if (!std::filesystem::exists(kRealFiles)) GTEST_SKIP() << "no " << kRealFiles;
  const auto files = nlohmann::json::parse(std::ifstream(kRealFiles / "roles.json"))["files"];
  int humanoids = 0;
  for (const auto& [name, file] : files.items()) {
    if (file["roles"].empty()) continue;
    SCOPED_TRACE(name);
    ++humanoids;
    std::cout << name << ": worst sole " << 100 * ExpectToReachLookAndStand(RealRig(name))
              << "% of the head's height\n";
  }
  EXPECT_GE(humanoids, 7);
}

// A foot's heel and toe.
using SoleEnds = std::array<Eigen::Vector3d, 2>;

// Where each sole is in each frame, with the root's travel multiplied by `haste`.
std::vector<std::array<SoleEnds, 2>> Soles(const v1::Rig& body, const BvhMotion& motion,
                                           const std::string& grounding, double haste) {
  Puppet puppet(With(body, R"({"sets": [{"solvers": [{"humanoid": {)" + grounding + "}}]}]}"));
  puppet.Tick(SlopeTick(0));
  const Oracle rest(body);
  const auto sole_of = [&](const Oracle& pose, const std::string& side) {
    const std::string& foot = body.roles().at(side + "Foot");
    const Eigen::Vector3d toes = rest.Position(body.roles().at(side + "Toes"));
    Eigen::Vector3d heel = rest.Position(foot);
    heel.y() = toes.y();
    const Eigen::Affine3d carried = pose.World(foot) * rest.World(foot).inverse();
    return SoleEnds{carried * heel, carried * toes};
  };
  std::vector<std::array<SoleEnds, 2>> soles;
  // The first frame is a T-pose.
  for (size_t i = 1; i < motion.frames.size(); ++i) {
    v1::SessionUpdate update;
    *update.mutable_pose() = motion.frames[i].pose;
    *update.mutable_root()->mutable_translation() =
        ToMessage(Eigen::Vector3d(ToEigen(motion.frames[i].root.translation()) * haste));
    update.set_teleport(i == 1);
    const Oracle pose = puppet.Update(update, motion.frame_seconds).pose();
    soles.push_back({sole_of(pose, "left"), sole_of(pose, "right")});
  }
  return soles;
}

TEST(RealBodiesTest, LockingStopsNineTenthsOfTheSlideOfAWalkThatIsTooFast) {
  if (!std::filesystem::exists(kRealFiles)) GTEST_SKIP() << "no " << kRealFiles;
  const v1::Rig body = RealRig("walk.bvh");
  const BvhMotion motion = ReadBvhMotion(ReadFile(kRealFiles / "walk.bvh").value()).value();
  const auto captured = Soles(body, motion, "", 1);
  const auto free = Soles(body, motion, R"("grounding": {})", 1.2);
  const auto locked = Soles(body, motion, R"("grounding": {"foot_lock": {}})", 1.2);

  // A foot travels as far as the slower of its heel and its toe. It is planted where the capture
  // moves it at under 0.2 m/s, over a 20th of a second.
  constexpr double kMetresPerUnit = 0.0564;
  int planted = 0;
  double free_slide = 0;
  double locked_slide = 0;
  for (size_t i = 3; i + 3 < captured.size(); ++i) {
    for (const size_t foot : {0, 1}) {
      const auto travel = [&](const auto& track, size_t from, size_t to) {
        const Eigen::Vector3d heel = track[to][foot][0] - track[from][foot][0];
        const Eigen::Vector3d toe = track[to][foot][1] - track[from][foot][1];
        return std::min(std::hypot(heel.x(), heel.z()), std::hypot(toe.x(), toe.z())) *
               kMetresPerUnit;
      };
      if (travel(captured, i - 3, i + 3) > 0.2 * 6 * motion.frame_seconds) continue;
      ++planted;
      free_slide += travel(free, i - 1, i);
      locked_slide += travel(locked, i - 1, i);
    }
  }
  std::cout << planted << " planted frames slide " << free_slide << " m, and " << locked_slide
            << " m with locking\n";
  EXPECT_GT(planted, 200);
  EXPECT_LT(locked_slide, 0.1 * free_slide);
}

TEST(GroundExamplesTest, EveryFootFindsGroundAndReachesItsGoal) {
  for (const char* name : {"steps_and_slope.json", "animal_on_a_hill.json"}) {
    v1::Scenario scenario = ReadScenario(kCheckout / "examples/demos" / name).value().scenario;
    scenario.mutable_scene()->mutable_output()->set_diagnostics(true);
    const auto scene = MakeScene(scenario.scene());
    for (const v1::Tick& tick : scenario.ticks()) {
      const v1::Frame frame = Step(*scene, tick);
      ASSERT_THAT(Places(frame.problems()), testing::IsEmpty()) << name;
      const v1::SolverDiagnostics& solver = frame.sessions(0).sets(0).solvers(0);
      ASSERT_TRUE(solver.arrived()) << name << " " << frame.number() << ": " << solver.status();
      for (const v1::FootDiagnostics& foot : solver.feet()) ASSERT_TRUE(foot.grounded()) << name;
    }
  }
}

}  // namespace
}  // namespace sinew::test

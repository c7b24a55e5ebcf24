#include "sinew/engine/custom_solver.h"

#include "sinew/engine/check.h"
#include "tests/support/crowd.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

// Reaches with a limb, and turns "dial" a quarter turn about Z for each call so far. It misbehaves
// as the parameter "fault" says.
class DialSolver final : public CustomSolver<int> {
 public:
  explicit DialSolver(SolverSetup& setup)
      : limb_(setup.Limb()),
        dial_(setup.MovedBone("dial")),
        fixed_(setup.Bone("fixed", "fixed")),
        slot_(setup.Slot("target", "t")),
        fault_(setup.Parameter("fault", "fault")) {}

  void Solve(Body& body, int& calls) const override {
    if (const std::optional<CustomTarget> target = body.Target(slot_)) {
      body.SolveLimb(limb_, *target, Vec3d{0, 0, 1});
    } else {
      body.Report(v1::SolverDiagnostics::WAITING, "No target.");
    }
    constexpr Quatd kQuarters[] = {{0, 0, 0, 1}, {0, 0, 1, 1}, {0, 0, 1, 0}, {0, 0, -1, 1}};
    body.SetRotation(dial_, kQuarters[++calls % 4]);
    if (body.Parameter(fault_) == 1) body.SetLocalRotation(dial_, {NAN, 0, 0, 1});
    if (body.Parameter(fault_) == 2) body.SetLocalRotation(fixed_, {});
    if (body.Parameter(fault_) == 3) body.SolveLimb(limb_, {{NAN, 0, 0}});
  }

 private:
  LimbId limb_;
  BoneId dial_;
  BoneId fixed_;
  SlotId slot_;
  ParameterId fault_;
};

const Registry& TypesWithDial() {
  static const Registry kTypes = [] {
    Registry extended = BuiltInTypes();
    EXPECT_TRUE(RegisterSolver<DialSolver>(extended, "dial").ok());
    return extended;
  }();
  return kTypes;
}

v1::Rig DialRig(const std::string& settings = R"("tip": "j2", "dial": "dial")") {
  return With(LineOfBones({{0.3, 0, 0}, {0.4, 0, 0}}), R"({"parameters": [{"name": "fault"}],
      "bones": [{"name": "fixed", "rest": {"rotation": {"z": -1, "w": 1}}}, {"name": "dial", "parent": "fixed"}],
      "sets": [{"solvers": [{"custom": {"type": "dial", "settings": {"root": "j0", )" +
                                                           settings + "}}}]}]}");
}

TEST(CustomSolverTest, SetsBonesCallsTheLimbSolveAndKeepsItsState) {
  Puppet puppet(DialRig(), {.types = &TypesWithDial()});
  EXPECT_LT(Degrees(puppet.Update("{}").pose().Rotation("dial"), Turn(90, {0, 0, 1})), 1e-3);
  EXPECT_EQ(puppet.solver().status(), "No target.");
  EXPECT_FALSE(puppet.solver().ready());
  EXPECT_THAT(puppet.Aim("t", {0.5, 0, 0}).Position("j1"), IsAt(0.18, 0, 0.24));
  EXPECT_LT(Degrees(puppet.pose().Rotation("dial"), Turn(180, {0, 0, 1})), 1e-3);
  EXPECT_EQ(puppet.solver().outcome(), v1::SolverDiagnostics::ACTED);
}

TEST(CustomSolverTest, IsNotCalledAtWeightZeroAndIsLimitedAndBlended) {
  Puppet puppet(
      With(DialRig(),
           R"({"joints": [{"bone": "dial", "hinge": "Z", "limit": {"maxDegrees": 100}}]})"),
      {.types = &TypesWithDial()});
  EXPECT_EQ(Degrees(puppet.Update(R"({"globalWeight": 0})").pose().LocalRotation("dial")), 0);
  puppet.Update(R"({"globalWeight": 0.5})");
  EXPECT_LT(Degrees(puppet.pose().LocalRotation("dial"), Turn(50, {0, 0, 1})), 1e-3);
}

TEST(CustomSolverTest, MisbehavingMakesTheSolveInvalidAndUndoesItsState) {
  for (const std::string fault : {"1", "2", "3"}) {
    Puppet puppet(DialRig(), {.types = &TypesWithDial()});
    const std::string good = Bits(puppet.Update("{}").result().pose());
    puppet.Tick(R"({"updates": [{"id": 1, "parameters": {"fault": )" + fault + "}}]}");
    EXPECT_THAT(Places(puppet.frame().problems()), testing::ElementsAre("solve-invalid @ "));
    EXPECT_EQ(Bits(puppet.result().pose()), good);
    puppet.Update(R"({"parameters": {"fault": 0}})");
    EXPECT_LT(Degrees(puppet.pose().Rotation("dial"), Turn(180, {0, 0, 1})), 1e-3);
  }
}

TEST(CustomSolverTest, BadSettingsAreRefusedByPath) {
  EXPECT_THAT(Places(CheckRig(DialRig(R"("tip": "j9", "dial": "j7")"), TypesWithDial()).problems()),
              testing::ElementsAre(R"(unknown-bone @ sets[0].solvers[0].custom.settings["tip"])",
                                   R"(unknown-bone @ sets[0].solvers[0].custom.settings["dial"])"));
  EXPECT_THAT(Places(CheckRig(DialRig()).problems()),
              testing::ElementsAre("unknown-type @ sets[0].solvers[0].custom.type"));
}

TEST(CustomSolverTest, GivesTheSameBitsEverywhere) {
  const v1::Rig rig = DialRig();
  ExpectSameBitsEverywhere(
      rig, [&](std::mt19937& random, int) { return RandomSolverUpdate(rig, random); },
      {.sessions = 20, .ticks = 4, .types = &TypesWithDial()});
}

}  // namespace
}  // namespace sinew::test

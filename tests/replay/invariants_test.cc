// What a debug build asserts of the engine's own stages.

#include <gmock/gmock.h>

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

// It says that its column is from 0 to 1, and leaves 2 there.
struct Overstepper final : Solver {
  void Solve(BatchView& batch, LaneMask, const Rows<float>&) const override {
    batch[share].Fill(2);
  }
  void Explain(const BatchView&, size_t, v1::SolverDiagnostics&) const override {}

  Column<float> share;
};

TEST(InvariantsDeathTest, ASnapshotDoesNotDropAValueOutsideItsRangeInSilence) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Registry types = BuiltInTypes();
  types.solvers["limb"] = [](const v1::Solver&, const Path&, Compiler& compiler) {
    auto solver = std::make_unique<Overstepper>();
    solver->share = compiler.AddColumn("share", ColumnKind::kState, 0.0F, kUnitRange);
    return solver;
  };
  const std::unique_ptr<Scene> scene = MakeScene(
      FromJson<v1::Scene>(
          R"({"rigs": {"r": {"bones": [{"name": "b"}], "sets": [{"solvers": [{"limb": {}}]}]}}})"),
      {.types = &types});
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "r"}]})");
  EXPECT_DEBUG_DEATH(scene->Snapshot().IgnoreError(), "outside its column's range");
}

}  // namespace
}  // namespace sinew::test

// Changes the rigs and the settings of scenarios. A rig is refused by cause, or can be solved.
#include <set>

#include "sinew/engine/check.h"
#include "solvers/format/seal.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/message_fuzzer.h"
#include "tests/fuzz/seeds.h"

namespace sinew::fuzz {
namespace {

// Two ticks are enough to run every stage from its own state.
std::vector<v1::Scenario> ShortSeeds() {
  std::vector<v1::Scenario> seeds;
  std::set<std::string> scenes;
  for (v1::Scenario& seed : SeedScenarios()) {
    while (seed.ticks_size() > 2) seed.mutable_ticks()->RemoveLast();
    if (scenes.insert(SortedBytes(seed.scene())).second) seeds.push_back(std::move(seed));
  }
  return seeds;
}

Target::Message& ChooseScene(Target::Message& input, Mutator& mutator) {
  return mutator.Below(10) == 0 ? input : *static_cast<v1::Scenario&>(input).mutable_scene();
}

void CheckRigs(const Target::Message& input) {
  const auto& scenario = static_cast<const v1::Scenario&>(input);
  for (const auto& [name, rig] : scenario.scene().rigs()) {
    const v1::CheckRigResponse report = CheckRig(rig, BuiltInTypes(), kFuzzLimits);
    for (const v1::Problem& problem : report.problems()) {
      Require(!problem.code().empty() && !problem.message().empty(), "a problem has a cause");
    }
  }
  CheckScenario(scenario);
}

}  // namespace

Target TheTarget() {
  return {v1::Scenario::default_instance(), BoxedSeeds<ShortSeeds>, ChooseScene, CheckRigs};
}

}  // namespace sinew::fuzz

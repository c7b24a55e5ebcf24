// Changes the ticks of scenarios, and the sessions' states in them.
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/message_fuzzer.h"
#include "tests/fuzz/seeds.h"

namespace sinew::fuzz {
namespace {

Target::Message& ChooseTick(Target::Message& input, Mutator& mutator) {
  auto& ticks = *static_cast<v1::Scenario&>(input).mutable_ticks();
  if (ticks.empty() || mutator.Below(50) == 0) return *ticks.Add();
  return ticks[static_cast<int>(mutator.Below(ticks.size()))];
}

void CheckTicks(const Target::Message& input) {
  CheckScenario(static_cast<const v1::Scenario&>(input));
}

}  // namespace

Target TheTarget() {
  return {v1::Scenario::default_instance(), BoxedSeeds<SeedScenarios>, ChooseTick, CheckTicks};
}

}  // namespace sinew::fuzz

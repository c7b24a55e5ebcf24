// What the engine's fuzzers start from: the pinned recording and the examples, cut down.
#pragma once

#include <vector>

#include "sinew/v1/saved_scene.pb.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew::fuzz {

// Each has a few ticks, and clips of a few keys.
std::vector<v1::Scenario> SeedScenarios();
// Those, once they have been played.
std::vector<v1::SavedScene> SeedSnapshots();

}  // namespace sinew::fuzz

// The game's side of the example: agents who walk in circles on a sloping plaza, and watch its
// middle. It knows nothing of servers.
#pragma once

#include <cstdint>

#include "sinew/v1/scene.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::demo {

// The agents stay between x = 0 and this, in metres.
inline constexpr double kPlazaWidth = 24;
inline constexpr const char* kAgentRig = "walker";

// Its frames have a checksum of each whole pose.
v1::Scene Plaza();

// What `agent` does on the tick `number`. On the first it starts to walk and to watch.
v1::SessionUpdate Walk(uint64_t agent, uint64_t number);

}  // namespace sinew::demo

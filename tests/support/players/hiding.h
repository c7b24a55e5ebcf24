// A search for the legal pose that hides the head best.
#pragma once

#include "tests/support/players/players.h"

namespace sinew::test {

// How far a pose that `"guard": {}` accepts takes the head from every place where the rig's clips
// can put it: alone, in a cross-fade, or with a second clip as a layer from the spine up.
//
// It climbs hills from seeded random starts. Each try is a session's first pose, so that no limit
// of time applies, and is replaced by the legal pose that the guard returns.
double FarthestLegalHead(const v1::Rig& rig, const WorldPose& start);

}  // namespace sinew::test

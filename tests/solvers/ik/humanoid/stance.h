// What one unchanged configuration must do for any humanoid.
#pragma once

#include "sinew/v1/rig.pb.h"

namespace sinew::test {

// Gives `body` a humanoid solver with default grounding. On a slope of 20 degrees and on stairs, it
// must reach, look, keep its knees forward and stand. Its rest pose's soles are at height `floor`.
// Returns how far the worst sole was from the ground, as a part of the head's height.
double ExpectToReachLookAndStand(const v1::Rig& body, double floor = 0);

}  // namespace sinew::test

// Keeps feet planted, and on the floor, on legs of other proportions.
#pragma once

#include "tools/importers/retarget/body/take.h"

namespace sinew::retarget {

// `made` has the turns of `source`'s bones. Wherever the source's foot bears weight, this makes the
// target's sole move as the source's does and lie as high, so it needs no list of footsteps and
// serves gaits in place too. It raises or lowers the body to suit, and turns the thighs and shins.
// The joints below those are left for Skeleton::Settle.
void PlantFeet(const Take& source, Take& made);

}  // namespace sinew::retarget

// Keeps hands together, and arms out of the body and the floor, on a body of other proportions.
#pragma once

#include "tools/importers/retarget/body/take.h"
#include "tools/importers/retarget/bulk.h"

namespace sinew::retarget {

// `made` has the turns of `source`'s bones. This turns its upper arms and forearms, and leaves the
// joints below those for Skeleton::Settle.
void PlaceArms(const Take& source, const Bulk& bulk, Take& made);

}  // namespace sinew::retarget

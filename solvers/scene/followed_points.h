// Targets on other sessions. Those are measured before any batch is solved, from the poses and
// roots of the tick before, so that no result depends on which batch or thread comes first.
#pragma once

#include "solvers/scene/population.h"

namespace sinew {

// Makes an anchor of each point of a session that some target names.
void MeasureFollowedPoints(Population& population, Anchors& anchors);

}  // namespace sinew

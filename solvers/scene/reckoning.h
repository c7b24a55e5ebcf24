// Dead reckoning: on a tick that gives no root, a root moves on by its velocity.
//
// The next root that is given is seldom just where that has led. It is taken as it is, and the miss
// is added to an error, which is added to the world root and dies away on a critically damped
// spring. So a root that comes on every tick, or that agrees with its velocity, has no error. A
// turn that comes after a gap is spread over as long again, since no velocity foretold it.
#pragma once

#include "solvers/core/schema.h"

namespace sinew {

// Notes that `lanes` are about to be given roots.
void NoteGivenRoots(const Schema& schema, LaneMask lanes, CacheLine* batch);
// Puts a session at its given root, now and when it is next given one.
void CutToGivenRoot(const Schema& schema, Lane session);

// Once on each tick, after its inputs are written. `metre` is in world units.
void ReckonRoots(const Schema& schema, double dt, double metre, LaneMask live, CacheLine* batch);

LaneMask LanesWithVelocity(const Schema& schema, const CacheLine* batch);
// Those of `lanes` whose EasedRoot is not the given one.
LaneMask EasingLanes(const Schema& schema, LaneMask lanes, const CacheLine* batch);
// In the frame that the root is given in.
Transformd EasedRoot(const Schema& schema, Lane session);

}  // namespace sinew

// Finds a footprint its place on stairs.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "solvers/ground/ground_point.h"
#include "solvers/locomotion/planar.h"

namespace sinew {

// The ground at a place, if there is any. Its x, y and z are the body's left, up and forward, in
// legs' lengths.
using FloorProbe = absl::FunctionRef<std::optional<GroundPoint>(Planar place)>;

// How far to move a foot whose toe is `sole` ahead of `place`, along the unit vector `facing`. Of
// two treads it takes the one that is nearer to `headed`, and so keeps to its choice.
float ShiftOntoTread(Planar place, Planar facing, float sole, float headed, FloorProbe probe);

// If a step from `from` to `to` is high, and has a tread in between, that tread's farther edge.
std::optional<Planar> EdgeOfSkippedTread(Planar from, Planar to, FloorProbe probe);

}  // namespace sinew

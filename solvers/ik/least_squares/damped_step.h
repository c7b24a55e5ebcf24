// The linear part of damped least squares: how far to move each joint, if joints acted linearly.
#pragma once

#include <array>
#include <span>

namespace sinew {

// A small move of a chain's end: three numbers along the axes, and three about them.
using Shift = std::array<double, 6>;

// One way in which a joint can turn.
struct Freedom {
  Shift effect;  // Of one radian.
  double least;  // Its bounds: 0 or less,
  double most;   // and 0 or more.
  double step;
  double drift;  // The step that damping favours.
  bool held;     // The step is at a bound.
};

// Sets the steps that make |gap - sum(step * effect)|^2 + damping * sum((step - drift)^2) least, as
// far as their bounds allow. Returns what they take off |gap|^2. `damping` is above 0.
double ChooseSteps(std::span<Freedom> freedoms, const Shift& gap, double damping);

}  // namespace sinew

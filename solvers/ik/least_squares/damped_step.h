// One step of damped least squares: J^T (J J^T + damping I)^-1 residual, by an LDL^T factorisation.
// Joint limits are met by an active-set method: a step that passes its bound is clamped there, and
// the system is solved again for the others.
#pragma once

#include <array>
#include <span>

namespace sinew {

// A small move of a chain's end: three numbers along the axes, and three about them.
using SpatialVector = std::array<double, 6>;

// One way in which a joint can move.
struct DegreeOfFreedom {
  SpatialVector jacobian;  // Its column: how a step of 1 moves the chain's end.
  double least;            // Its bounds: 0 or less,
  double most;             // and 0 or more.
  double step;
  double preferred_step;  // What damping pulls the step toward.
  bool clamped;           // The step is at a bound.
};

// Sets the steps that minimise |residual - J step|^2 + damping * |step - preferred_step|^2, as far
// as their bounds allow. Returns how much they reduce |residual|^2. `damping` is above 0.
double ChooseSteps(std::span<DegreeOfFreedom> dofs, const SpatialVector& residual, double damping);

}  // namespace sinew

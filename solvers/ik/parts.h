// Diagnostics for a solver that is made of others.
#pragma once

#include <string>

#include "solvers/core/stage.h"

namespace sinew {

// Adds an entry to `out.parts`, for a part that acted at `weight` of the whole's weight.
v1::SolverDiagnostics& AddPart(const std::string& name, float weight, v1::SolverDiagnostics& out);

// The same, filled in by `part`.
v1::SolverDiagnostics& ExplainPart(const Solver& part, const std::string& name, float weight,
                                   const BatchView& batch, size_t lane, v1::SolverDiagnostics& out);

// Fills in `out` from the one of its parts that fares worst. It has at least one.
void SumUpParts(v1::SolverDiagnostics& out);

}  // namespace sinew

#include "solvers/ik/parts.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace sinew {

v1::SolverDiagnostics& AddPart(const std::string& name, float weight, v1::SolverDiagnostics& out) {
  v1::SolverDiagnostics& part = *out.add_parts();
  part.set_name(name);
  part.set_applied_weight(out.applied_weight() * weight);
  return part;
}

v1::SolverDiagnostics& ExplainPart(const Solver& part, const std::string& name, float weight,
                                   const BatchView& batch, size_t lane,
                                   v1::SolverDiagnostics& out) {
  v1::SolverDiagnostics& explained = AddPart(name, weight, out);
  part.Explain(batch, lane, explained);
  return explained;
}

void SumUpParts(v1::SolverDiagnostics& out) {
  const auto trouble = [](const v1::SolverDiagnostics& part) {
    return std::tuple(part.ready(), part.applied_weight() > 0, !part.arrived(),
                      part.distance_left());
  };
  const v1::SolverDiagnostics& worst =
      *std::max_element(out.parts().begin(), out.parts().end(),
                        [&](const auto& a, const auto& b) { return trouble(a) < trouble(b); });
  out.clear_status();
  absl::StrAppend(out.mutable_status(), worst.name(), ": ", worst.status());
  out.set_outcome(worst.outcome());
  out.set_ready(worst.ready());
  out.set_arrived(worst.arrived());
  out.set_iterations(worst.iterations());
  out.set_reach(worst.reach());
  if (worst.has_target_distance()) out.set_target_distance(worst.target_distance());
  if (worst.has_distance_left()) out.set_distance_left(worst.distance_left());
  if (worst.has_degrees_left()) out.set_degrees_left(worst.degrees_left());

  uint32_t bone_count = 0;
  bool clamped = false;
  for (const v1::SolverDiagnostics& part : out.parts()) {
    bone_count += part.bone_count();
    clamped = clamped || part.clamped();
  }
  out.set_bone_count(bone_count);
  out.set_clamped(clamped);
}

}  // namespace sinew

#include "solvers/ik/reach_report.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "solvers/core/values.h"

namespace sinew {
namespace {

float ReportedLength(double length) {
  return static_cast<float>(std::min(length, kFloatRange.max));
}

}  // namespace

void ReportReach(const ReachFacts& facts, const TargetRows& target, const BlockView& block,
                 size_t lane, v1::SolverDiagnostics& out) {
  std::string* status = out.mutable_status();
  out.set_reach(ReportedLength(facts.reach));
  out.set_ready(target.is.filled.Has(lane));
  out.set_arrived(false);
  out.set_clamped(facts.clamped);
  if (!out.ready()) {
    out.set_outcome(v1::SolverDiagnostics::WAITING);
    absl::StrAppendFormat(status, "Waiting for %s in slot %s.",
                          target.is.anchored.Has(lane) ? "the entity of the target" : "a target",
                          facts.quoted_slot);
    return;
  }

  const Vec3d goal = target.OffsetFromRoot(block.root, lane);
  const double distance = Length(goal - facts.root);
  const double left = Length(goal - facts.tip);
  out.set_target_distance(ReportedLength(distance));
  out.set_distance_left(ReportedLength(left));
  out.set_arrived(left <= facts.tolerance);
  if (out.applied_weight() == 0) {
    out.set_outcome(v1::SolverDiagnostics::OFF);
    status->append("Off: its weight is 0.");
  } else if (out.arrived()) {
    out.set_outcome(v1::SolverDiagnostics::ARRIVED);
    status->append("Arrived.");
  } else if (distance > facts.reach) {
    out.set_outcome(v1::SolverDiagnostics::OUT_OF_REACH);
    absl::StrAppendFormat(status, "Out of reach: the target is %.4g away and the reach is %.4g.",
                          distance, facts.reach);
  } else if (distance < facts.least_reach) {
    out.set_outcome(v1::SolverDiagnostics::OUT_OF_REACH);
    absl::StrAppendFormat(status,
                          "Out of reach: the target is %.4g away and the bones fold only to %.4g.",
                          distance, facts.least_reach);
  } else if (facts.clamped) {
    out.set_outcome(v1::SolverDiagnostics::LIMITED);
    absl::StrAppendFormat(status, "Stopped %.4g short by a joint's limit.", left);
  } else {
    out.set_outcome(v1::SolverDiagnostics::PARTIAL);
    absl::StrAppendFormat(status, "Ends %.4g short, at weight %.3g.", left, out.applied_weight());
  }
}

}  // namespace sinew

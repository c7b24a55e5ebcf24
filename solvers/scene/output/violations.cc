#include "solvers/scene/output/violations.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

void WriteViolation(uint64_t session, const Finding& finding, const Schema& schema,
                    v1::Violation& out) {
  out.set_session(session);
  out.set_rule(static_cast<v1::Violation::Rule>(finding.rule));
  // A restored state can hold a place so far off that a speed from it overflows.
  out.set_amount(std::fmin(finding.amount, std::numeric_limits<float>::max()));
  out.set_corrected(finding.corrected);
  using Kind = Finding::Subject::Kind;
  const auto [kind, number] = finding.subject;
  if (kind == Kind::kBone) out.set_bone(schema.bone_names[number]);
  if (kind == Kind::kSlot) out.set_slot(schema.slot_names[number]);
  if (finding.legal_position) Write(*finding.legal_position, *out.mutable_legal_position());
}

}  // namespace

void ViolationList::Add(const Rig& rig, const Batch& batch) {
  LaneMask lanes;
  for (const Finding& finding : batch.findings) {
    lanes |= LaneMask::Only(finding.lane);
    ++counts_[static_cast<size_t>(finding.rule)];
  }
  for (const size_t lane : lanes) {
    sessions_.push_back({batch.sessions[lane]->id, lane, &rig.schema, &batch});
  }
}

ViolationCounts ViolationList::Write(const Limits& limits, Problems& problems, v1::Frame& frame) {
  frame.clear_violations();
  std::ranges::sort(sessions_, {}, &ViolatingSession::id);
  uint64_t room = limits.violations;
  for (const ViolatingSession& session : sessions_) {
    if (room == 0) break;
    for (const Finding& finding : session.batch->findings) {
      if (finding.lane != session.lane || room == 0) continue;
      WriteViolation(session.id, finding, *session.schema, *frame.add_violations());
      --room;
    }
  }
  sessions_.clear();

  const uint64_t total = std::accumulate(counts_.begin(), counts_.end(), uint64_t{0});
  if (total > limits.violations) {
    const Path top;
    problems.set_session(0);
    problems.Warning(
        code::kLimitExceeded, top.Field("violations"),
        absl::StrCat(
            total - limits.violations, " more were left out, past ",
            DescribeLimit("violations", limits.violations),
            ", though the guards acted on them; if these sessions are honest, widen the guard"));
  }
  return std::exchange(counts_, {});
}

}  // namespace sinew

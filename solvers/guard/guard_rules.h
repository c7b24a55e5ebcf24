// What every part of a guard shares: whom it checks, each rule's action, and the tolerances.
#pragma once

#include <array>

#include "sinew/v1/guard.pb.h"
#include "solvers/batch/batch_view.h"
#include "solvers/core/session_columns.h"

namespace sinew {

inline LaneMask LanesWithBits(const Rows<uint32_t>& words, uint32_t bits) {
  uint32_t lanes = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    lanes |= ((words.row[0][lane] & bits) != 0 ? 1U : 0U) << lane;
  }
  return LaneMask(lanes);
}

inline Finding::Subject SubjectBone(BoneIndex bone) {
  return {Finding::Subject::Kind::kBone, static_cast<uint32_t>(bone)};
}

inline Finding::Subject SubjectSlot(uint32_t slot) { return {Finding::Subject::Kind::kSlot, slot}; }

struct GuardRules {
  bool Checks(GuardRule rule) const { return ActionOf(rule) != v1::Guard::OFF; }
  bool Corrects(GuardRule rule) const { return ActionOf(rule) == v1::Guard::CORRECT; }
  v1::Guard::Action ActionOf(GuardRule rule) const { return actions[static_cast<size_t>(rule)]; }

  LaneMask Guarded(const BatchView& batch) const {
    return LanesWithBits(batch[guarded], 1) & batch.live;
  }
  // Those of them that have sent a pose.
  LaneMask Streaming(const BatchView& batch) const {
    return Guarded(batch) & LanesWithBits(batch[posed], kStreamed);
  }

  Finding& Report(GuardRule rule, Finding::Subject subject, size_t lane, double amount,
                  const BatchView& batch) const {
    return batch.findings.emplace_back(Finding{rule, Corrects(rule), static_cast<uint8_t>(lane),
                                               subject,
                                               static_cast<float>(std::min(amount, 1e38))});
  }

  std::array<v1::Guard::Action, kGuardRuleSlots> actions{};  // By GuardRule.
  Column<uint32_t> guarded;
  Column<uint32_t> posed;
  float tolerance_degrees = 0;
  float tolerance = 0;
  float catch_up_seconds = 0;
};

}  // namespace sinew

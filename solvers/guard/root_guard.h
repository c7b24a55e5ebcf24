// The speed limit of a session's root, in the frame that the root is given in.
#pragma once

#include "solvers/guard/time_budget.h"

namespace sinew {

class RootGuard {
 public:
  RootGuard(const GuardRules& rules, float speed, Compiler& compiler);

  // Call it once the world roots are where the sessions put them. It moves back those that have
  // gone too far, and returns their lanes.
  LaneMask HoldBack(const BatchView& batch) const;

 private:
  GuardRules rules_;
  double speed_;
  Column<Vec3d> given_;
  Column<uint64_t> entity_;
  Column<Vec3d> in_world_;
  TimeBudget time_budget_;
  Column<Vec3d> last_;  // It follows the given root, at no more than the limit.
  Column<uint64_t> last_entity_;
};

}  // namespace sinew

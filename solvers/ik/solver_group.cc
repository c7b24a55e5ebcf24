#include "solvers/ik/solver_group.h"

#include <algorithm>
#include <utility>

namespace sinew {
namespace {

bool FaresWorse(const v1::SolverDiagnostics& a, const v1::SolverDiagnostics& b) {
  if (a.ready() != b.ready()) return b.ready();
  return a.arrived() != b.arrived() ? b.arrived() : a.distance_left() > b.distance_left();
}

class SolverGroup final : public Solver {
 public:
  explicit SolverGroup(std::vector<std::unique_ptr<Solver>> parts) : parts_(std::move(parts)) {}

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    for (const auto& part : parts_) part->Solve(batch, lanes, weight);
  }

  bool NoticesIdling() const override {
    return std::ranges::any_of(parts_, [](const auto& part) { return part->NoticesIdling(); });
  }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    for (const auto& part : parts_) {
      if (part->NoticesIdling()) part->Idle(batch, lanes);
    }
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    thread_local v1::SolverDiagnostics next;
    thread_local v1::SolverDiagnostics worst;
    uint32_t bone_count = 0;
    for (const auto& part : parts_) {
      next.Clear();
      next.set_applied_weight(out.applied_weight());
      part->Explain(batch, lane, next);
      out.mutable_joint_angles()->MergeFrom(next.joint_angles());
      next.clear_joint_angles();
      bone_count += next.bone_count();
      if (part == parts_.front() || FaresWorse(next, worst)) worst = next;
    }
    out.MergeFrom(worst);
    out.set_bone_count(bone_count);
  }

 private:
  std::vector<std::unique_ptr<Solver>> parts_;
};

}  // namespace

std::unique_ptr<Solver> GroupSolvers(std::vector<std::unique_ptr<Solver>> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  return std::make_unique<SolverGroup>(std::move(parts));
}

}  // namespace sinew

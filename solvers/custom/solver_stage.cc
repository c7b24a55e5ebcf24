// Runs a custom solver on a batch, one character at a time.

#include <algorithm>
#include <functional>

#include "sinew/engine/custom_solver.h"
#include "solvers/core/stage.h"
#include "solvers/custom/custom_compiler.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew::internal {
namespace {

class CustomSolverStage final : public Solver {
 public:
  CustomSolverStage(std::unique_ptr<AnySolver> solver, CustomInputs inputs, Compiler& compiler)
      : solver_(std::move(solver)), inputs_(std::move(inputs)) {
    BonePath& moved = inputs_.moved = compiler.moves;
    std::ranges::sort(moved);
    moved.erase(std::unique(moved.begin(), moved.end()), moved.end());
    for (const BoneIndex bone : moved) joints_.push_back(compiler.joints[Number(bone)]);
    incoming_ = compiler.AddScratch<Rows<Quatf>>(moved.size());
    inputs_.reports = compiler.AddScratch<CustomReport>(kLanes);
  }

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    const BonePath& moved = inputs_.moved;
    for (size_t i = 0; i < moved.size(); ++i) batch[incoming_[i]] = batch.pose.rotation(moved[i]);
    inputs_.ForEach(batch, lanes, [&](const LaneView& view, StateWords& state) {
      batch[inputs_.reports[view.lane]] = {};
      Body body(view);
      solver_->CallSolve(body, state);
    });
    for (size_t i = 0; i < joints_.size(); ++i) {
      LimitAndBlend(batch.pose, joints_[i], batch[incoming_[i]], weight);
    }
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    using Diagnostics = v1::SolverDiagnostics;
    out.set_bone_count(static_cast<uint32_t>(inputs_.moved.size()));
    if (out.applied_weight() == 0) {
      out.set_outcome(Diagnostics::OFF);
      out.set_status("Off: its weight is 0.");
      return;
    }
    const CustomReport& report = batch[inputs_.reports[lane]];
    out.set_outcome(report.outcome);
    out.set_status(report.status[0] == '\0' ? "It ran." : report.status.data());
    out.set_ready(report.outcome != Diagnostics::WAITING && report.outcome != Diagnostics::FAILED);
    out.set_arrived(report.outcome == Diagnostics::ARRIVED);
    out.set_clamped(report.outcome == Diagnostics::LIMITED);
    if (report.outcome == Diagnostics::FAILED) out.set_error(out.status());
  }

  void Draw(const BatchView& batch, size_t lane, Canvas& canvas) const override {
    inputs_.Show(batch, lane, [&](const LaneView& view, StateWords& state) {
      solver_->CallDraw(Character(view), state, canvas);
    });
  }

 private:
  std::unique_ptr<const AnySolver> solver_;
  CustomInputs inputs_;
  std::vector<Joint> joints_;  // Of the moved bones.
  Scratch<Rows<Quatf>> incoming_;
};

std::unique_ptr<Solver> CompileCustomSolver(const SolverType& type, const v1::Solver& message,
                                            const Path& path, Compiler& compiler) {
  CustomCompiler custom(message.custom(), CustomCompiler::Kind::kSolver, path, compiler);
  SolverSetup setup(custom);
  std::unique_ptr<AnySolver> solver;
  if (!custom.Build(type.initial_state, [&] { solver = type.construct(setup); })) return nullptr;
  return std::make_unique<CustomSolverStage>(std::move(solver), custom.inputs(), compiler);
}

}  // namespace

absl::Status Register(Registry& types, const std::string& name, SolverType type) {
  return AddCustomType<v1::Solver>(types.solvers, name,
                                   std::bind_front(CompileCustomSolver, std::move(type)));
}

}  // namespace sinew::internal

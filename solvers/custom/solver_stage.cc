#include "sinew/engine/custom_solver.h"

#include <algorithm>

#include "solvers/skeleton/pose_kernel.h"

namespace sinew::internal {
namespace {

class CustomSolverStage final : public Solver {
 public:
  CustomSolverStage(SolverCalls calls, const SolverSetup& setup, Compiler& compiler)
      : calls_(std::move(calls)),
        inputs_(setup.inputs()),
        limbs_(setup.limbs()),
        moved_(compiler.moves) {
    std::ranges::sort(moved_);
    moved_.erase(std::unique(moved_.begin(), moved_.end()), moved_.end());
    for (const BoneIndex bone : moved_) joints_.push_back(compiler.joints[Number(bone)]);
    incoming_ = compiler.AddScratch<Rows<Quatf>>(moved_.size());
    reports_ = compiler.AddScratch<CustomReport>(kLanes);
  }

  void Solve(BlockView& block, LaneMask lanes, const Rows<float>& weight) const override {
    for (size_t i = 0; i < moved_.size(); ++i) block[incoming_[i]] = block.pose.rotation(moved_[i]);
    inputs_.ForEach(block, lanes, [&](const Character& character, size_t lane) {
      Body body(character, moved_, limbs_, inputs_.schema->skeleton, block[reports_[lane]] = {});
      calls_.solve(body, block, lane);
    });
    for (size_t i = 0; i < joints_.size(); ++i) {
      LimitAndBlend(block.pose, joints_[i], block[incoming_[i]], weight);
    }
  }

  void Explain(const BlockView& block, size_t lane, v1::SolverDiagnostics& out) const override {
    using Diagnostics = v1::SolverDiagnostics;
    out.set_bone_count(static_cast<uint32_t>(moved_.size()));
    if (out.applied_weight() == 0) {
      out.set_outcome(Diagnostics::OFF);
      out.set_status("Off: its weight is 0.");
      return;
    }
    const CustomReport& report = block[reports_[lane]];
    out.set_outcome(report.outcome);
    out.set_status(report.status[0] == '\0' ? "It ran." : report.status.data());
    out.set_ready(report.outcome != Diagnostics::WAITING && report.outcome != Diagnostics::FAILED);
    out.set_arrived(report.outcome == Diagnostics::ARRIVED);
    out.set_clamped(report.outcome == Diagnostics::LIMITED);
    if (report.outcome == Diagnostics::FAILED) out.set_error(out.status());
  }

  void Draw(const BlockView& block, size_t lane, Canvas& canvas) const override {
    inputs_.Show(block, lane,
                 [&](const Character& character) { calls_.draw(character, block, lane, canvas); });
  }

 private:
  SolverCalls calls_;
  CustomInputs inputs_;
  std::vector<LimbShape> limbs_;
  BonePath moved_;
  std::vector<Joint> joints_;
  Scratch<Rows<Quatf>> incoming_;
  Scratch<CustomReport> reports_;
};

}  // namespace

std::unique_ptr<Solver> CompileCustomSolver(
    const v1::Custom& message, const Path& path, Compiler& compiler,
    absl::FunctionRef<SolverCalls(SolverSetup&)> construct) {
  SolverSetup setup(message, path, compiler);
  SolverCalls calls;
  if (!setup.Build([&] { calls = construct(setup); })) return nullptr;
  return std::make_unique<CustomSolverStage>(std::move(calls), setup, compiler);
}

}  // namespace sinew::internal

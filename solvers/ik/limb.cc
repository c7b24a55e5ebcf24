#include "solvers/ik/limb.h"

#include "solvers/core/text.h"
#include "solvers/ik/limb_shape.h"
#include "solvers/ik/reach_report.h"

namespace sinew {
namespace {

struct LimbSlots {
  std::string quoted_target;
  Scratch<TargetRows> target;
  std::optional<Scratch<TargetRows>> pole;
};

class Limb final : public Solver {
 public:
  Limb(LimbShape shape, LimbSlots slots, Compiler& compiler)
      : shape_(std::move(shape)),
        slots_(std::move(slots)),
        to_tip_(compiler.Read(shape_.tip.bone)),
        tolerance_(compiler.Metres(0.001)),
        clamped_(compiler.AddScratch<LaneMask>()) {}

  void Solve(BlockView& block, LaneMask, const Rows<float>& weight) const override {
    const TargetRows* pole = slots_.pole ? &block[*slots_.pole] : nullptr;
    block[clamped_] = SolveLimb(shape_, {block[slots_.target], pole, weight}, block.pose);
  }

  void Explain(const BlockView& block, size_t lane, v1::SolverDiagnostics& out) const override {
    const size_t root_depth = shape_.above.size() + 1;
    const BoneSpan path = to_tip_;
    const Vec3d root = block.OffsetFromRoot(path.first(root_depth), lane);
    const Vec3d mid = block.OffsetFromRoot(path.first(root_depth + shape_.upper.size()), lane);
    const Vec3d tip = block.OffsetFromRoot(path, lane);
    const double upper = Length(mid - root);
    const double lower = Length(tip - mid);
    const TargetRows& target = block[slots_.target];
    const bool acted = out.applied_weight() > 0 && target.is.filled.Has(lane);
    ReportReach({.quoted_slot = slots_.quoted_target,
                 .root = root,
                 .tip = tip,
                 .least_reach = std::abs(upper - lower),
                 .reach = upper + lower,
                 .tolerance = tolerance_,
                 .clamped = acted && block[clamped_].Has(lane)},
                target, block, lane, out);
    out.set_bone_count(static_cast<uint32_t>(path.size() - shape_.above.size()));
    out.set_has_pole(slots_.pole && block[*slots_.pole].is.filled.Has(lane));
    out.set_iterations(acted ? 1 : 0);
  }

 private:
  LimbShape shape_;
  LimbSlots slots_;
  BonePath to_tip_;
  float tolerance_;
  Scratch<LaneMask> clamped_;
};

}  // namespace

std::unique_ptr<Solver> CompileLimb(const v1::Solver& message, const Path& path,
                                    Compiler& compiler) {
  const v1::Limb& limb = message.limb();
  std::optional<LimbShape> shape = ReadLimbShape(limb, path, compiler);
  const std::optional<BoneIndex> tip = shape ? std::optional(shape->tip.bone) : std::nullopt;
  LimbSlots slots = {Quoted(limb.target()),
                     compiler.Target(limb.target(), path.Field("target"), tip)};
  if (!limb.pole().empty()) slots.pole = compiler.Target(limb.pole(), path.Field("pole"));
  return shape ? std::make_unique<Limb>(*std::move(shape), std::move(slots), compiler) : nullptr;
}

}  // namespace sinew

#include "solvers/ik/limb/limb.h"

#include "solvers/ik/limb/limb_shape.h"

namespace sinew {

LimbTargets ReadLimbTargets(const v1::Limb& limb, const LimbShape* shape, const Path& path,
                            Compiler& compiler) {
  const std::optional<BoneIndex> tip =
      shape != nullptr ? std::optional(shape->tip.bone) : std::nullopt;
  LimbTargets targets = {SlotInWords(limb.target()),
                         compiler.Target(limb.target(), path.Field("target"), tip)};
  if (!limb.pole().empty()) targets.pole = compiler.Target(limb.pole(), path.Field("pole"));
  return targets;
}

std::unique_ptr<Solver> MakeLimb(LimbShape shape, const LimbTargets& targets, float tolerance,
                                 Compiler& compiler) {
  return std::make_unique<LimbSolver<LimbShape, SolveLimb>>(shape, shape, targets, tolerance,
                                                            compiler);
}

std::unique_ptr<Solver> CompileLimb(const v1::Solver& message, const Path& path,
                                    Compiler& compiler) {
  std::optional<LimbShape> shape = ReadLimbShape(message.limb(), path, compiler);
  const LimbTargets targets =
      ReadLimbTargets(message.limb(), shape ? &*shape : nullptr, path, compiler);
  return shape ? MakeLimb(*std::move(shape), targets, compiler.Metres(0.001), compiler) : nullptr;
}

}  // namespace sinew

// Keeps a solver at a part weight from leaping when its solution passes 180 degrees from the
// incoming pose. Solvers blend along the shortest arc, and know nothing of this. Their set then
// finds the few blends that are wide, and redoes those on the side that they were on, as the mixes
// of animation do: see arc_memory.h.
#pragma once

#include "solvers/animation/arc_memory.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

class PartWeights {
 public:
  // `moves` are the bones that the solver turns, and `solver` is its place in its set.
  PartWeights(const v1::Solver& message, size_t solver, BonePath moves, Compiler& compiler);

  size_t bone_count() const { return bones_.size(); }

  // As Solver::Solve.
  void Solve(const Solver& solver, BatchView& batch, LaneMask lanes, const Rows<float>& weight,
             ArcMemory& arcs) const;

 private:
  void KeepSide(BoneIndex bone, const Rows<Quatf>& incoming, BatchView& batch, LaneMask lanes,
                const Rows<float>& weight, ArcMemory& arcs) const;

  size_t solver_;
  BonePath bones_;  // Those that may go either way round.
  Scratch<Rows<Quatf>> incoming_;
};

}  // namespace sinew

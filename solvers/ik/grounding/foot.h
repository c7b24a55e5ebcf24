// One foot's dealings with the world, a lane at a time: it probes the ground in doubles, and keeps
// track of how that ground moves under the character.
#pragma once

#include <optional>
#include <string>

#include "sinew/v1/frame.pb.h"
#include "solvers/batch/batch_view.h"
#include "solvers/core/compiler.h"
#include "solvers/ik/grounding/foot_kernel.h"

namespace sinew {

// What a session can say of a foot.
struct FootInputs {
  std::optional<Scratch<TargetRows>> target;
  float target_weight = 1;
  std::optional<Column<float>> contact;
};

class Foot {
 public:
  // Declares its columns, and lets sessions give it ground hits.
  Foot(const FootShape& shape, const FootInputs& inputs, Scratch<FootRows> rows,
       Compiler& compiler);

  // The two halves of finding the foot's goal in `lanes`. Between them, the body learns from the
  // probes whether it is still `airborne`.
  void PlaceAndProbe(const GroundedBody& body, const FootShape& shape, BatchView& batch,
                     LaneMask lanes, LaneMask airborne) const;
  void Settle(const GroundedBody& body, const FootShape& shape, BatchView& batch, LaneMask lanes,
              LaneMask airborne) const;
  // After SinkBody. A foot that its leg has lifted goes on from there, at that speed.
  void KeepLiftOff(const FootShape& shape, BatchView& batch, LaneMask lanes) const;
  // Where it is rising or falling over a step, once it has probed.
  LaneMask OnSteps(const BatchView& batch, LaneMask lanes) const;
  // It will start afresh.
  void Forget(BatchView& batch, LaneMask lanes) const;
  void Explain(const GroundedBody& body, const FootShape& shape, const BatchView& batch,
               size_t lane, v1::FootDiagnostics& out) const;

 private:
  class Prober;

  FootMemory MemoryIn(const BatchView& batch) const;
  void MeasureMotion(const FootShape& shape, BatchView& batch, LaneMask lanes) const;
  void RememberRoot(uint64_t carrier, BatchView& batch, size_t lane) const;

  std::string name_;
  FootInputs inputs_;
  Scratch<FootRows> rows_;
  HitColumns given_hit_;
  std::optional<Column<float>> planned_swing_;
  FootState<Column> state_;
  // The entity whose ground was last under it, and the root at that time in the entity's frame.
  Column<uint64_t> carrier_;
  RootColumns last_root_;
};

}  // namespace sinew

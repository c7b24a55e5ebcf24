// One foot's dealings with the world, a lane at a time: it probes the ground in doubles, and keeps
// track of how that ground moves under the character.
#pragma once

#include <optional>
#include <string>

#include "sinew/v1/frame.pb.h"
#include "solvers/batch/batch_view.h"
#include "solvers/core/compiler.h"
#include "solvers/ground/ray.h"
#include "solvers/ik/grounding/footing_kernel.h"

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

  // Works out the foot's goal in `lanes`.
  void Find(const BodyShape& body, const FootShape& shape, BatchView& batch, LaneMask lanes) const;
  // It will start afresh.
  void Forget(BatchView& batch, LaneMask lanes) const;
  void Explain(const BodyShape& body, const FootShape& shape, const BatchView& batch, size_t lane,
               v1::FootDiagnostics& out) const;

 private:
  void MeasureMotion(BatchView& batch, LaneMask lanes) const;
  std::optional<RayHit> Cast(const Ray& ray, const BatchView& batch, size_t lane) const;
  void Probe(const Vec3d& up, size_t probe_count, BatchView& batch, size_t lane) const;

  std::string name_;
  FootInputs inputs_;
  Scratch<FootRows> rows_;
  HitColumns given_hit_;
  FootState<Column> state_;
  // The entity whose ground was last under it, and the root at that time in the entity's frame.
  Column<uint64_t> carrier_;
  RootColumns last_root_;
};

}  // namespace sinew

// Where a made-up crowd stands: a grid of places, on rolling ground with a step here and there.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sinew/v1/scene.pb.h"
#include "tools/load/workload/prepared_rig.h"

namespace sinew::load {

// Its lengths follow the rig's size, and its up is the rig's.
class Terrain {
 public:
  // With room for the ids from 1 to `characters`.
  Terrain(const PreparedRig& rig, uint64_t characters);

  // The point of the ground at `offset` from that character's place. The offset is level, in the
  // rig's sizes across and ahead, and under 1.
  Vec3d PointNear(uint64_t id, double across, double ahead) const;
  void AddTo(v1::Scene& scene) const;

 private:
  // Of a sample, in the rig's sizes.
  static double Height(size_t column, size_t row);

  const Vec3d up_;
  const Vec3d across_;  // These two are as long as a cell.
  const Vec3d ahead_;
  const double size_;
  const uint64_t places_;
};

}  // namespace sinew::load

#include "solvers/ground/standing.h"

#include "solvers/ground/ground.h"

namespace sinew {
namespace {

// What is more than this above a root that is standing is a bridge or a ceiling.
constexpr double kClimbMetres = 1;

}  // namespace

LaneMask StandRoots(const Schema& schema, const Rows<Vec3d>& before, const BatchView& batch) {
  const StandingColumns& columns = schema.standing;
  const Ground& ground = batch.ground;
  Rows<Vec3d>& positions = batch[schema.world_root.position];
  LaneMask standing;
  for (const size_t lane : batch.live) {
    if (batch[columns.wanted].Get(lane) == 0) {
      batch[columns.stood].Set(lane, 0);
      continue;
    }
    standing |= LaneMask::Only(lane);
    const Vec3d given = positions.Get(lane);
    const auto cast_from = [&](double height) {
      return ground.Cast({given, ground.up() * -1, -height, kPositionRange.max});
    };
    std::optional<RayHit> hit;
    if (batch[columns.stood].Get(lane) != 0) {
      hit = cast_from(Dot(before.Get(lane) - given, ground.up()) + kClimbMetres * ground.metre());
    }
    if (!hit) hit = cast_from(batch[columns.ray_up].Get(lane));
    if (hit) positions.Set(lane, given - ground.up() * hit->t);
    batch[columns.stood].Set(lane, hit ? 1 : 0);
  }
  return standing;
}

}  // namespace sinew

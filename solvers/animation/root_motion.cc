#include "solvers/animation/root_motion.h"

#include <algorithm>
#include <cmath>

namespace sinew {
namespace {

// Where a clip has got to, `laps` from the start of its lap.
Vec3d TravelAfter(const Passage& passage, double laps) {
  const Lap& lap = passage.lap;
  const Track& travel = *passage.clip->travel;
  const auto at = [&](double fraction) {
    const double time = lap.start + fraction * lap.seconds;
    if (!lap.seam || lap.seam->last_key <= lap.seam->first_key) return VectorAt(travel, time);
    // It goes on through the frame that has no keys.
    const auto [last, first, holds] = *lap.seam;
    const double keyed = std::clamp<double>(time, first, last);
    const Vec3d drift = VectorAt(travel, last) - VectorAt(travel, first);
    return VectorAt(travel, keyed) + drift * ((time - keyed) / (double{last} - first));
  };
  const double whole = passage.loops ? std::floor(laps) : 0;
  return whole == 0 ? at(laps) : at(laps - whole) + (at(1) - at(0)) * whole;
}

}  // namespace

void MoveRootAlong(std::span<const Passage> passages, double weight, const Schema& schema,
                   Lane session) {
  Vec3d way;
  for (const Passage& passage : passages) {
    if (!passage.clip->travel) continue;
    way = way +
          (TravelAfter(passage, passage.from + passage.laps) - TravelAfter(passage, passage.from)) *
              passage.weight;
  }
  // A streamed pose covers the clips' travel as it does their pose.
  if ((session.Get(schema.posed) & kStreamed) != 0) weight *= 1 - session.Get(schema.pose_weight);
  const Transformd root = schema.root.In(session.memory).Get(session.index);
  const Vec3d moved = WithinWorld(Apply(root, way * weight));
  session.Set(schema.root.position, moved);
  if ((session.Get(schema.reckoning.flags) & ReckoningColumns::kHasVelocity) != 0) {
    session.Set(schema.reckoning.last_position, moved);
  }
}

}  // namespace sinew

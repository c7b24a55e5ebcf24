#include "solvers/locomotion/root_tracker.h"

#include "solvers/ground/ground.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// In legs' lengths, from the root's floor. A stride up a flight of stairs is within them.
constexpr double kHighestFoothold = 0.95;
constexpr double kLowestFoothold = -1.3;

}  // namespace

std::optional<GroundPoint> BodyInWorld::Probe(const Ground& ground, Planar place,
                                              uint64_t* carrier) const {
  const Vec3d down = Rotate(root.rotation, root.scale * body.up) * -1;
  const std::optional<RayHit> hit =
      ground.Cast({ToWorld(AtHeight(place, 0)), down, -kHighestFoothold * body.length,
                   -kLowestFoothold * body.length});
  if (!hit) return std::nullopt;
  if (carrier != nullptr) *carrier = hit->carrier;
  const Vec3d normal = root.scale * Rotate(Inverse(root.rotation), hit->normal);
  return GroundPoint{AtHeight(place, -hit->t / body.length), Normalized(body.ToBody(normal))};
}

RootTracker::RootTracker(const std::string& key, Compiler& compiler)
    : ridden_(compiler.schema().root_entity) {
  Layout& layout = compiler.schema().layout;
  carrier_ = layout.Add(key + "carrier", ColumnKind::kState, uint64_t{0});
  last_ = {layout.Add(key + "root.position", ColumnKind::kState, Vec3d{}),
           layout.Add(key + "root.rotation", ColumnKind::kState, Quatf{}, Range{-2, 2}),
           layout.Add(key + "root.scale", ColumnKind::kState, Vec3f{})};
}

std::optional<BodyMove> RootTracker::Follow(const BodyInWorld& now, const BatchView& batch,
                                            size_t lane) const {
  const Lane session = {batch.columns, lane};
  const auto frame_of = [&](uint64_t carrier) {
    return carrier == 0 ? nullptr : batch.anchors.Find({carrier});
  };
  const Transformd last = last_.In(batch.columns).Get(lane);
  const uint64_t last_carrier = session.Get(carrier_);
  const Transformd* last_frame = frame_of(last_carrier);
  const Transformd moved =
      Relative(last_frame != nullptr ? Compose(*last_frame, last) : last, now.root);

  uint64_t carrier = 0;
  if (batch.ground.platform_count() > 0) now.Probe(batch.ground, {}, &carrier);
  if (carrier == 0) carrier = session.Get(ridden_);
  const Transformd* frame = frame_of(carrier);
  const Transformd carried = frame != nullptr ? Relative(*frame, now.root) : now.root;
  const bool is_sound = Length(carried.translation) + Length(carried.scale) < 1e29;
  session.Set(carrier_, frame != nullptr ? carrier : 0);
  session.Set(last_.position, is_sound ? carried.translation : Vec3d{});
  session.Set(last_.rotation, carried.rotation.As<float>());
  session.Set(last_.scale, is_sound ? carried.scale.As<float>() : Vec3f{});

  const Vec3d shift = now.body.ToBody(moved.translation);
  if ((last_carrier != 0 && last_frame == nullptr) || !(Length(shift) < 1e15)) return std::nullopt;
  const Planar facing =
      OnFloor(now.body.ToBody(Rotate(moved.rotation, now.body.forward * now.body.length)));
  // Rounding alone must not turn a body that stands.
  const float turn = std::abs(facing.left) < 1e-6F && facing.forward > 0 ? 0 : HeadingOf(facing);
  return BodyMove{OnFloor(shift), turn, static_cast<float>(shift.y)};
}

}  // namespace sinew

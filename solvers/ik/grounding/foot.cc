#include "solvers/ik/grounding/foot.h"

#include "solvers/ground/ground.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// Every solver that grounds a foot shares its hit, which answers to its bone and to its role.
HitColumns DeclareHit(BoneIndex foot, Compiler& compiler) {
  Schema& schema = compiler.schema();
  const std::string& name = schema.bone_names[Number(foot)];
  if (const std::optional<uint32_t> known = schema.foot_names.Find(name)) {
    return schema.ground_hits[*known];
  }
  const std::string key = ColumnKey("ground_hit", name);
  const HitColumns hit = {
      schema.layout.Add(key + "given", ColumnKind::kValue, uint32_t{0}, kUnitRange),
      schema.layout.Add(key + "found", ColumnKind::kValue, uint32_t{0}, kUnitRange),
      schema.layout.Add(key + "point", ColumnKind::kValue, Vec3d{}, kPositionRange),
      schema.layout.Add(key + "normal", ColumnKind::kValue, Vec3f{}, kPositionRange)};
  const std::string role = compiler.roles.RoleOf(foot);
  schema.foot_names.Intern(name);
  if (!role.empty() && !schema.bone_names.Find(role)) schema.foot_names.Intern(role);
  schema.ground_hits.resize(schema.foot_names.size(), hit);
  return hit;
}

// Its t is a depth in character space: minus the height.
Ray ProbeRay(const Transformd& root, const Vec3d& up, const FootRows& rows, size_t probe,
             size_t lane) {
  return {Apply(root, rows.probes[probe].place.Get(lane).As<double>()),
          Rotate(root.rotation, root.scale * up) * -1, -rows.top.Get(lane), -rows.bottom.Get(lane)};
}

size_t ProbeCount(const FootShape& shape) { return shape.to_toe.empty() ? 1 : 2; }

Vec3d Divided(const Vec3d& v, const Vec3d& by) { return {v.x / by.x, v.y / by.y, v.z / by.z}; }

}  // namespace

Foot::Foot(const FootShape& shape, const FootInputs& inputs, Scratch<FootRows> rows,
           Compiler& compiler)
    : name_(compiler.schema().bone_names[Number(shape.to_ankle.back())]),
      inputs_(inputs),
      rows_(rows),
      given_hit_(DeclareHit(shape.to_ankle.back(), compiler)) {
  // A foot that gains or loses its lock starts afresh.
  const std::string key = ColumnKey(shape.lock ? "locking_foot" : "foot", name_);
  const auto declare = [&]<typename Value>(Column<Value>& column, const char* name) {
    column = compiler.AddColumn(key + name, ColumnKind::kState, Value{});
  };
  declare(carrier_, "carrier");
  declare(last_root_.position, "root.position");
  declare(last_root_.rotation, "root.rotation");
  declare(last_root_.scale, "root.scale");
  declare(state_.mode, "mode");
  declare(state_.probe, "probe");
  declare(state_.support, "support");
  declare(state_.normal, "normal");
  declare(state_.rise, "rise");
  declare(state_.lag, "lag");
  declare(state_.tilt, "tilt");
  if (!shape.lock) return;
  declare(state_.ankle, "ankle");
  declare(state_.to_toe, "to_toe");
  declare(state_.side, "side");
  declare(state_.shift, "shift");
  declare(state_.yaw, "yaw");
}

void Foot::Forget(BatchView& batch, LaneMask lanes) const {
  for (const size_t lane : lanes) batch[state_.mode].Set(lane, kFootFresh);
}

void Foot::MeasureMotion(BatchView& batch, LaneMask lanes) const {
  TransformRows& rows = batch[rows_].motion;
  rows = {};
  for (const size_t lane : lanes) {
    Transformd last = last_root_.In(batch.columns).Get(lane);
    const uint64_t carrier = batch[carrier_].Get(lane);
    const Transformd* frame = carrier == 0 ? nullptr : batch.anchors.Find({carrier});
    if (frame != nullptr) last = Compose(*frame, last);
    const Transformd motion = Relative(batch.root.Get(lane), last);
    if ((carrier != 0 && frame == nullptr) || !kPositionRange.Holds(motion.translation) ||
        !kScaleRange.Holds(motion.scale)) {
      Forget(batch, LaneMask::Only(lane));
      continue;
    }
    rows.translation.Set(lane, motion.translation.As<float>());
    rows.rotation.Set(lane, motion.rotation.As<float>());
    rows.scale.Set(lane, motion.scale.As<float>());
  }
}

std::optional<RayHit> Foot::Cast(const Ray& ray, const BatchView& batch, size_t lane) const {
  if (batch[given_hit_.given].Get(lane) == 0) return batch.ground.Cast(ray);
  if (batch[given_hit_.found].Get(lane) == 0) return std::nullopt;
  Vec3d normal = batch[given_hit_.normal].Get(lane).As<double>();
  if (Length(normal) == 0) normal = ray.direction;
  if (Dot(normal, ray.direction) > 0) normal = normal * -1;
  return HitPlane(ray, batch[given_hit_.point].Get(lane), normal);
}

void Foot::Probe(const Vec3d& up, size_t probe_count, BatchView& batch, size_t lane) const {
  FootRows& rows = batch[rows_];
  const Transformd root = batch.root.Get(lane);
  std::optional<RayHit> highest;
  for (size_t i = 0; i < probe_count; ++i) {
    const std::optional<RayHit> hit = Cast(ProbeRay(root, up, rows, i, lane), batch, lane);
    if (!hit) continue;
    ProbeRows& probe = rows.probes[i];
    probe.found |= LaneMask::Only(lane);
    probe.height.Set(lane, static_cast<float>(-hit->t));
    probe.normal.Set(
        lane, Normalized(root.scale * Rotate(Inverse(root.rotation), hit->normal)).As<float>());
    if (!highest || hit->t < highest->t) highest = hit;
  }

  const uint64_t carrier = highest ? highest->carrier : 0;
  const Transformd* frame = carrier == 0 ? nullptr : batch.anchors.Find({carrier});
  const Transformd carried = frame == nullptr ? root : Relative(*frame, root);
  batch[carrier_].Set(lane, carrier);
  batch[last_root_.position].Set(lane, carried.translation);
  batch[last_root_.rotation].Set(lane, carried.rotation.As<float>());
  batch[last_root_.scale].Set(lane, carried.scale.As<float>());
}

void Foot::Find(const BodyShape& body, const FootShape& shape, BatchView& batch,
                LaneMask lanes) const {
  const FootMemory memory = {&batch[state_.mode],   &batch[state_.probe], &batch[state_.support],
                             &batch[state_.normal], &batch[state_.rise],  &batch[state_.lag],
                             &batch[state_.tilt],   &batch[state_.ankle], &batch[state_.to_toe],
                             &batch[state_.side],   &batch[state_.shift], &batch[state_.yaw]};
  const FootTick tick = {batch.pose, lanes, batch.dt, memory, batch[rows_]};
  MeasureMotion(batch, lanes);
  PlaceFoot(body, shape, inputs_.contact ? &batch[*inputs_.contact] : nullptr, tick);
  for (ProbeRows& probe : tick.rows.probes) probe.found = {};
  for (const size_t lane : lanes) Probe(body.up.As<double>(), ProbeCount(shape), batch, lane);
  SettleFoot(body, shape, inputs_.target ? &batch[*inputs_.target] : nullptr, inputs_.target_weight,
             tick);
}

void Foot::Explain(const BodyShape& body, const FootShape& shape, const BatchView& batch,
                   size_t lane, v1::FootDiagnostics& out) const {
  const FootRows& rows = batch[rows_];
  const Transformd root = batch.root.Get(lane);
  bool found = false;
  for (size_t i = 0; i < ProbeCount(shape); ++i) {
    const Ray ray = ProbeRay(root, body.up.As<double>(), rows, i, lane);
    v1::FootDiagnostics::Ray& drawn = *out.add_rays();
    Write(ray.At(ray.near), *drawn.mutable_start());
    Write(ray.At(ray.far), *drawn.mutable_end());
    const ProbeRows& probe = rows.probes[i];
    if (!probe.found.Has(lane)) continue;
    found = true;
    const Vec3d normal = Divided(probe.normal.Get(lane).As<double>(), root.scale);
    Write(ray.At(-probe.height.Get(lane)), *drawn.mutable_hit());
    Write(Normalized(Rotate(root.rotation, normal)), *drawn.mutable_normal());
  }
  Vec3d sole = shape.sole.As<double>();
  for (size_t i = shape.to_ankle.size(); i-- > 0;) {
    sole = Apply(LocalTransform(batch.pose, shape.to_ankle[i], lane), sole);
  }
  Write(Apply(root, sole), *out.mutable_sole());
  const bool free = rows.pull.Get(lane) < 1;
  out.set_bone(name_);
  out.set_grounded(free && found);
  out.set_locked(free && rows.mode.Get(lane) == kFootLocked);
}

}  // namespace sinew

#include "solvers/ik/grounding/foot.h"

#include "solvers/ground/ground.h"
#include "solvers/ik/grounding/given_hit.h"
#include "solvers/ik/grounding/planned_swing.h"
#include "solvers/ik/grounding/steps.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// In leg lengths. A root that goes farther in one update leaves its feet nothing to carry over.
constexpr double kLongestRootMove = 2;
// In leg lengths a second. A foot that is jerked off the ground does not fly on any faster.
constexpr float kFastestLiftOff = 2;

// The direction of a probe, in the world. Its t is a depth in character space: minus the height.
Vec3d ProbeDirection(const Transformd& root, const Vec3d& up) {
  return Rotate(root.rotation, root.scale * up) * -1;
}

size_t ProbeCount(const FootShape& shape) { return shape.has_toe ? 2 : 1; }

Vec3d InDoubles(const Rows<Vec3f>& rows, size_t lane) { return rows.Get(lane).As<double>(); }

void AddTo(Rows<Vec3f>& rows, size_t lane, const Vec3d& more) {
  rows.Set(lane, (InDoubles(rows, lane) + more).As<float>());
}

Vec3d Divided(const Vec3d& v, const Vec3d& by) { return {v.x / by.x, v.y / by.y, v.z / by.z}; }

}  // namespace

// Probes the ground for one session's foot, and plans its way over any steps that it finds.
class Foot::Prober {
 public:
  Prober(const Foot& foot, const GroundedBody& body, const FootShape& shape, const FootTick& tick,
         const BatchView& batch, size_t lane)
      : hit_(foot.given_hit_),
        planned_swing_(foot.planned_swing_),
        shape_(shape),
        tick_(tick),
        rows_(tick.rows),
        batch_(batch),
        lane_(lane),
        root_(batch.root.Get(lane)),
        up_(body.up.As<double>()),
        down_(ProbeDirection(root_, up_)),
        top_(rows_.top.Get(lane)),
        given_(batch[hit_.given].Get(lane) != 0),
        looks_ahead_(body.half_life_seconds > 0 && !given_ && !tick.airborne.Has(lane) &&
                     batch.ground.has_steps()) {}

  // Returns the entity that carries the ground under the foot, or 0.
  uint64_t Run() {
    uint64_t carrier = 0;
    for (size_t i = 0; i < ProbeCount(shape_); ++i) {
      ground_[i] = Probe(InDoubles(rows_.sole[i].place, lane_), top_);
      const bool highest =
          i == kHeel || !ground_[kHeel] ||
          (ground_[i] && Dot(ground_[i]->position - ground_[kHeel]->position, up_) > 0);
      if (ground_[i] && highest) carrier = last_carrier_;
    }
    const bool timed = tick_.dt.Get(lane_) > 0;
    if (timed) tick_.memory.foothold->Set(lane_, {});
    if (looks_ahead_ && IsUneven()) TakeSteps(timed && !rows_.fresh.Has(lane_));
    IgnoreRisersLean();

    for (size_t i = 0; i < ProbeCount(shape_); ++i) {
      if (!ground_[i]) continue;
      rows_.sole[i].found |= LaneMask::Only(lane_);
      rows_.sole[i].height.Set(lane_, static_cast<float>(Dot(ground_[i]->position, up_)));
      rows_.sole[i].normal.Set(lane_, ground_[i]->normal.As<float>());
      if (!given_) rows_.solid |= LaneMask::Only(lane_);
    }
    return carrier;
  }

 private:
  std::optional<RayHit> Cast(const Ray& ray) const {
    return given_ ? CastAtGivenHit(hit_, {batch_.columns, lane_}, ray) : batch_.ground.Cast(ray);
  }

  std::optional<GroundPoint> Probe(const Vec3d& place, double top) {
    const double bottom = rows_.bottom.Get(lane_) + std::min(top - top_, 0.0);
    const std::optional<RayHit> hit = Cast({Apply(root_, place), down_, -top, -bottom});
    if (!hit) return std::nullopt;
    last_carrier_ = hit->carrier;
    const Vec3d normal = Rotate(Inverse(root_.rotation), hit->normal);
    const bool is_unscaled = root_.scale.x == 1 && root_.scale.y == 1 && root_.scale.z == 1;
    return GroundPoint{place - up_ * hit->t,
                       is_unscaled ? normal : Normalized(root_.scale * normal)};
  }

  // A sole with one end over a leaning riser lies as the ground under its other end does.
  void IgnoreRisersLean() {
    auto& [heel, toe] = ground_;
    if (!heel || !toe) return;
    const bool heel_on_riser = Dot(heel->normal, up_) < kRiserCosine;
    if (heel_on_riser == (Dot(toe->normal, up_) < kRiserCosine)) return;
    heel->normal = toe->normal = (heel_on_riser ? toe : heel)->normal;
  }

  GroundPoint LastSupport() const {
    return {InDoubles(rows_.last_support, lane_), InDoubles(rows_.last_normal, lane_)};
  }

  // Whether there is a step under the foot, just behind it or ahead of it. On even ground this one
  // more probe is all that looking ahead costs, and only a swinging foot makes it.
  bool IsUneven() {
    if (!ground_[kHeel] && !ground_[kToe]) return false;
    const GroundPoint& under = ground_[kHeel] ? *ground_[kHeel] : *ground_[kToe];
    const auto differs = [&](const GroundPoint& other) {
      return std::abs(StepBetween(under, other, up_)) > kLowestStep * shape_.length;
    };
    if (ground_[kToe] && differs(*ground_[kToe])) return true;
    if (rows_.fresh.Has(lane_)) return false;
    if (tick_.memory.lag->Get(lane_) != 0 || differs(LastSupport())) return true;

    const Vec3d velocity = InDoubles(rows_.velocity, lane_);
    const double sight = SightDistance(Length(velocity), rows_.pace.Get(lane_), shape_.length);
    if (sight == 0) return false;
    const size_t leading =
        Dot(InDoubles(rows_.sole[kToe].place, lane_) - InDoubles(rows_.sole[kHeel].place, lane_),
            velocity) > 0
            ? kToe
            : kHeel;
    const std::optional<GroundPoint> ahead = Probe(
        InDoubles(rows_.sole[leading].place, lane_) + Normalized(velocity) * sight, top_ + sight);
    return !ahead || differs(*ahead);
  }

  SteppingFoot Describe() const {
    const FootMemory& memory = tick_.memory;
    SteppingFoot foot = {
        .up = up_,
        .length = shape_.length,
        .max_step = shape_.max_step,
        .top = top_,
        .dt = tick_.dt.Get(lane_),
        .pace = rows_.pace.Get(lane_),
        .acceleration = rows_.acceleration.Get(lane_),
        .lift = std::max(rows_.lift.Get(lane_), 0.0F) - rows_.spare_lift.Get(lane_),
        .swing_left = rows_.swing_left.Get(lane_),
        .lag = memory.lag->Get(lane_),
        .lag_speed = memory.lag_speed->Get(lane_),
        .velocity = InDoubles(rows_.velocity, lane_),
        .root_move = InDoubles(rows_.motion.translation, lane_) * -1,
        .shift = InDoubles(*memory.shift, lane_),
        .last_support = LastSupport()};
    foot.is_planned = planned_swing_ && batch_[*planned_swing_].Get(lane_) != kUnplannedSwing;
    if (foot.is_planned) foot.swing_left = batch_[*planned_swing_].Get(lane_);
    for (const size_t i : {kHeel, kToe}) {
      const SolePointRows& point = rows_.sole[i];
      foot.sole[i] = {InDoubles(point.place, lane_), InDoubles(point.move, lane_),
                      point.lift.Get(lane_), ground_[i]};
    }
    return foot;
  }

  void TakeSteps(bool moving) {
    SteppingFoot foot = Describe();
    const auto probe = [&](const Vec3d& place, double top) { return Probe(place, top); };
    if (moving) Adopt(PlanSteps(foot, probe));
    for (size_t i = 0; i < ProbeCount(shape_); ++i) ground_[i] = foot.sole[i].ground;
    rows_.dip.Set(lane_, static_cast<float>(DipOverEdge(foot, probe)));
  }

  void Adopt(const StepPlan& plan) {
    const FootMemory& memory = tick_.memory;
    memory.foothold->Set(lane_, plan.foothold.As<float>());
    if (plan.climb) {
      rows_.stepping |= LaneMask::Only(lane_);
      rows_.climb.Set(lane_, static_cast<float>(*plan.climb));
    }
    if (Length(plan.held_back) == 0) return;
    for (Rows<Vec3f>* moved :
         {memory.shift, &rows_.ankle, &rows_.sole[kHeel].place, &rows_.sole[kToe].place}) {
      AddTo(*moved, lane_, plan.held_back);
    }
    AddTo(*memory.shift_velocity, lane_, plan.held_back * (1 / tick_.dt.Get(lane_)));
  }

  const HitColumns& hit_;
  const std::optional<Column<float>>& planned_swing_;
  const FootShape& shape_;
  const FootTick& tick_;
  FootRows& rows_;
  const BatchView& batch_;
  size_t lane_;
  Transformd root_;
  Vec3d up_;
  Vec3d down_;
  double top_;
  bool given_;
  bool looks_ahead_;
  std::array<std::optional<GroundPoint>, 2> ground_;
  uint64_t last_carrier_ = 0;
};

Foot::Foot(const FootShape& shape, const FootInputs& inputs, Scratch<FootRows> rows,
           Compiler& compiler)
    : name_(compiler.schema().bone_names[Number(shape.to_ankle.back())]),
      inputs_(inputs),
      rows_(rows),
      given_hit_(DeclareHit(shape.to_ankle.back(), compiler)),
      planned_swing_(FindPlannedSwing(shape.to_ankle.back(), compiler)) {
  // A foot that gains or loses its lock starts afresh.
  const std::string key = ColumnKey(shape.contact.locks ? "locking_foot" : "foot", name_);
  const auto declare = [&]<typename Value>(Column<Value>& column, const char* name) {
    column = compiler.AddColumn(key + name, ColumnKind::kState, Value{});
  };
  declare(carrier_, "carrier");
  declare(last_root_.position, "root.position");
  declare(last_root_.rotation, "root.rotation");
  declare(last_root_.scale, "root.scale");
  declare(state_.mode, "mode");
  declare(state_.heel, "probe");
  declare(state_.support, "support");
  declare(state_.normal, "normal");
  declare(state_.rise, "rise");
  declare(state_.lag, "lag");
  declare(state_.tilt, "tilt");
  declare(state_.ankle, "ankle");
  declare(state_.to_toe, "to_toe");
  declare(state_.shift, "shift");
  declare(state_.lag_speed, "lag_speed");
  declare(state_.shift_velocity, "shift_velocity");
  declare(state_.foothold, "foothold");
  declare(state_.swung, "swung");
  declare(state_.stride, "stride");
  if (!shape.contact.locks) return;
  declare(state_.side, "side");
  declare(state_.yaw, "yaw");
}

FootMemory Foot::MemoryIn(const BatchView& batch) const {
  return {&batch[state_.mode],      &batch[state_.heel],  &batch[state_.support],
          &batch[state_.normal],    &batch[state_.rise],  &batch[state_.lag],
          &batch[state_.lag_speed], &batch[state_.tilt],  &batch[state_.ankle],
          &batch[state_.to_toe],    &batch[state_.shift], &batch[state_.shift_velocity],
          &batch[state_.foothold],  &batch[state_.swung], &batch[state_.stride],
          &batch[state_.side],      &batch[state_.yaw]};
}

void Foot::Forget(BatchView& batch, LaneMask lanes) const {
  for (const size_t lane : lanes) batch[state_.mode].Set(lane, kFootFresh);
}

void Foot::MeasureMotion(const FootShape& shape, BatchView& batch, LaneMask lanes) const {
  TransformRows& rows = batch[rows_].motion;
  rows = {};
  for (const size_t lane : lanes) {
    Transformd last = last_root_.In(batch.columns).Get(lane);
    const uint64_t carrier = batch[carrier_].Get(lane);
    const Transformd* frame = carrier == 0 ? nullptr : batch.anchors.Find({carrier});
    if (frame != nullptr) last = Compose(*frame, last);
    const Transformd motion = Relative(batch.root.Get(lane), last);
    if ((carrier != 0 && frame == nullptr) ||
        !(Length(motion.translation) <= kLongestRootMove * shape.length) ||
        !kScaleRange.Holds(motion.scale)) {
      Forget(batch, LaneMask::Only(lane));
      continue;
    }
    rows.translation.Set(lane, motion.translation.As<float>());
    rows.rotation.Set(lane, motion.rotation.As<float>());
    rows.scale.Set(lane, motion.scale.As<float>());
  }
}

void Foot::RememberRoot(uint64_t carrier, BatchView& batch, size_t lane) const {
  const Transformd root = batch.root.Get(lane);
  const Transformd* frame = carrier == 0 ? nullptr : batch.anchors.Find({carrier});
  const Transformd carried = frame == nullptr ? root : Relative(*frame, root);
  batch[carrier_].Set(lane, carrier);
  batch[last_root_.position].Set(lane, carried.translation);
  batch[last_root_.rotation].Set(lane, carried.rotation.As<float>());
  batch[last_root_.scale].Set(lane, carried.scale.As<float>());
}

void Foot::PlaceAndProbe(const GroundedBody& body, const FootShape& shape, BatchView& batch,
                         LaneMask lanes, LaneMask airborne) const {
  const FootMemory memory = MemoryIn(batch);
  FootRows& rows = batch[rows_];
  const FootTick tick = {batch.pose, lanes, airborne, batch.dt, memory, rows};
  MeasureMotion(shape, batch, lanes);
  PlaceFoot(body, shape, inputs_.contact ? &batch[*inputs_.contact] : nullptr, tick);
  rows.sole[kHeel].found = rows.sole[kToe].found = rows.solid = rows.stepping = {};
  rows.dip = {};
  for (const size_t lane : lanes) {
    RememberRoot(Prober(*this, body, shape, tick, batch, lane).Run(), batch, lane);
  }
}

void Foot::Settle(const GroundedBody& body, const FootShape& shape, BatchView& batch,
                  LaneMask lanes, LaneMask airborne) const {
  const FootMemory memory = MemoryIn(batch);
  SettleFoot(body, shape, inputs_.target ? &batch[*inputs_.target] : nullptr, inputs_.target_weight,
             {batch.pose, lanes, airborne, batch.dt, memory, batch[rows_]});
}

void Foot::KeepLiftOff(const FootShape& shape, BatchView& batch, LaneMask lanes) const {
  for (const size_t lane : lanes) {
    const float lifted = batch[rows_].lifted_off.Get(lane);
    if (!(lifted > 0)) continue;
    // It trails only while the root moves, so time has passed.
    const float last = batch[state_.lag_speed].Get(lane);
    const float speed = std::min(last + lifted / batch.dt.Get(lane),
                                 std::max(last, kFastestLiftOff * shape.length));
    batch[state_.lag].Set(lane, batch[state_.lag].Get(lane) + lifted);
    batch[state_.lag_speed].Set(lane, speed);
  }
}

LaneMask Foot::OnSteps(const BatchView& batch, LaneMask lanes) const {
  LaneMask on_steps = batch[rows_].stepping;
  for (const size_t lane : lanes) {
    if (batch[state_.lag].Get(lane) != 0) on_steps |= LaneMask::Only(lane);
  }
  return on_steps;
}

void Foot::Explain(const GroundedBody& body, const FootShape& shape, const BatchView& batch,
                   size_t lane, v1::FootDiagnostics& out) const {
  const FootRows& rows = batch[rows_];
  const Transformd root = batch.root.Get(lane);
  bool found = false;
  for (size_t i = 0; i < ProbeCount(shape); ++i) {
    const SolePointRows& probe = rows.sole[i];
    const Ray ray = {Apply(root, InDoubles(probe.place, lane)),
                     ProbeDirection(root, body.up.As<double>()), -rows.top.Get(lane),
                     -rows.bottom.Get(lane)};
    v1::FootDiagnostics::Ray& drawn = *out.add_rays();
    Write(ray.At(ray.near), *drawn.mutable_start());
    Write(ray.At(ray.far), *drawn.mutable_end());
    if (!probe.found.Has(lane)) continue;
    found = true;
    const Vec3d normal = Divided(probe.normal.Get(lane).As<double>(), root.scale);
    Write(ray.At(-probe.height.Get(lane)), *drawn.mutable_hit());
    Write(Normalized(Rotate(root.rotation, normal)), *drawn.mutable_normal());
  }
  Vec3d sole = shape.sole[kHeel].As<double>();
  for (size_t i = shape.to_ankle.size(); i-- > 0;) {
    sole = Apply(LocalTransform(batch.pose, shape.to_ankle[i], lane), sole);
  }
  Write(Apply(root, sole), *out.mutable_sole());
  const bool free = rows.pull.Get(lane) < 1;
  out.set_bone(name_);
  out.set_grounded(free && found);
  out.set_locked(free && shape.contact.locks && rows.mode.Get(lane) == kFootHeld);
}

}  // namespace sinew

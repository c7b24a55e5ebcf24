#include "solvers/ik/avatar/avatar.h"

#include "solvers/ik/avatar/read_avatar.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

constexpr Range kStanceRange = {-1e13, 1e13};

TrackerState<Column> DeclareTracker(const std::string& role, Compiler& compiler) {
  using enum ColumnKind;
  const std::string key = "avatar." + role + ".";
  return {compiler.AddColumn(key + "seen", kState, kNeverSeen, Range{kNeverSeen, kSeenTurned}),
          compiler.AddColumn(key + "presence", kState, 0.0F, kUnitRange),
          compiler.AddColumn(key + "offset", kState, Vec3f{}),
          compiler.AddColumn(key + "velocity", kState, Vec3f{}),
          compiler.AddColumn(key + "turn", kState, Quatf{})};
}

bool IsSound(const StanceState& state) {
  return std::ranges::all_of(std::bit_cast<Rows<StanceState>::Components>(state),
                             [](float number) { return kStanceRange.Holds(number); });
}

}  // namespace

Avatar::Avatar(std::span<const TrackedBone> trackers, WalkingBody body,
               const GroundingShape& grounding, const Path& path, Compiler& compiler)
    : shape_(ReadAvatarShape(grounding, compiler)),
      body_(std::move(body)),
      feet_(body_, grounding, path, compiler),
      started_(compiler.AddColumn("avatar.started", ColumnKind::kState, 0U, kUnitRange)),
      stance_(compiler.AddColumn("avatar.stance", ColumnKind::kState, StanceState{}, kStanceRange)),
      root_(compiler.scope + "avatar.", compiler),
      calibration_(*compiler.schema().calibration),
      airborne_(compiler.schema().airborne),
      rows_(compiler.AddScratch<AvatarRows>()),
      spine_(compiler.AddScratch<Rows<Quatf>>(shape_.spine.size())) {
  for (size_t i = 0; i < kTrackerCount; ++i) {
    trackers_[i] = trackers[i].target;
    memory_[i] = DeclareTracker(kTrackedRoles[i], compiler);
  }
}

AvatarTick Avatar::TickOf(BatchView& batch) const {
  AvatarTick tick = {batch.pose, batch.dt,     {},
                     {},         batch[rows_], {&batch[spine_], shape_.spine.size()}};
  for (size_t i = 0; i < kTrackerCount; ++i) {
    const TrackerState<Column>& memory = memory_[i];
    tick.trackers[i] = &batch[trackers_[i]];
    tick.memory[i] = {&batch[memory.seen], &batch[memory.presence], &batch[memory.offset],
                      &batch[memory.velocity], &batch[memory.turn]};
  }
  return tick;
}

LaneMask Avatar::Pose(BatchView& batch, LaneMask lanes, Rows<Vec3f>& translation) const {
  const AvatarTick tick = TickOf(batch);
  AvatarRows& rows = tick.rows;
  const LaneMask headed = lanes & tick.trackers[kHeadTracker]->is.filled;
  LaneMask started;
  LaneMask calibrated;
  for (const size_t lane : lanes) {
    started |= LaneMask::If(batch[started_].Get(lane) != 0, lane);
    calibrated |= LaneMask::If(batch[calibration_.asked].Get(lane) != 0, lane);
  }
  rows.lanes = started | headed;
  if (rows.lanes.none()) return {};
  rows.fresh = headed & ((lanes - started) | calibrated);
  rows.stance = {};
  rows.feet = {};
  for (size_t lane = 0; lane < kLanes; ++lane) {
    rows.unit.Set(lane, shape_.metre * batch[calibration_.size].Get(lane));
  }
  for (size_t i = 0; i < kTrackerCount; ++i) {
    rows.goals[i].is = i < kPullingTrackers ? tick.trackers[i]->is : SlotFlags();
    if (i >= kPullingTrackers || rows.lanes == lanes) continue;
    rows.goals[i].position = tick.trackers[i]->position;
    rows.goals[i].rotation = tick.trackers[i]->rotation;
  }

  SightTrackers(shape_, tick);
  for (const size_t lane : rows.lanes) Decide(tick, batch, lane);
  PoseTrunk(shape_, tick, translation);
  PlaceHandsAndFeet(shape_, tick);
  return rows.lanes;
}

StanceInput Avatar::ReadInput(const AvatarTick& tick, const BatchView& batch, size_t lane) const {
  StanceInput input = {.dt = batch.dt.Get(lane),
                       .fresh = tick.rows.fresh.Has(lane),
                       .airborne = batch[airborne_].Get(lane) != 0};
  for (size_t i = 0; i < kPullingTrackers; ++i) {
    const SlotFlags& is = tick.trackers[i]->is;
    const bool is_head = i == kHeadTracker;
    if (!is_head && !is.filled.Has(lane)) continue;
    const PlacementRows& sighted = tick.rows.sighted[i];
    input.trackers[i] = {sighted.place.Get(lane)};
    if (is_head ? tick.memory[i].seen->Get(lane) == kSeenTurned : is.has_rotation.Has(lane)) {
      input.trackers[i]->turn = sighted.turn.Get(lane).As<double>();
    }
  }
  return input;
}

void Avatar::Decide(const AvatarTick& tick, BatchView& batch, size_t lane) const {
  const double unit = tick.rows.unit.Get(lane);
  const Transformd in_character = {{}, shape_.axes.As<double>(), {unit, unit, unit}};
  const Transformd root = batch.root.Get(lane);
  const AvatarSession session = {batch, lane, Compose(root, in_character)};
  StanceInput input = ReadInput(tick, batch, lane);
  StanceState state = batch[stance_].Get(lane);
  if (const std::optional<BodyMove> move = root_.Follow({body_, root}, batch, lane)) {
    const auto metres = static_cast<float>(body_.length / unit);
    input.root = {move->shift * metres, move->turn, move->climb * metres};
  }
  input.fresh = input.fresh || HasLeapt(state, input);
  feet_.FindFloor(shape_, session, input);
  const StrideCues cues = DecideStance(shape_, input, state, lane, tick.rows.stance);
  if (!IsSound(state)) {
    batch.invalid |= LaneMask::Only(lane);
    return;
  }
  feet_.Step(shape_, input, cues, session, tick.rows);
  batch[stance_].Set(lane, state);
  batch[started_].Set(lane, 1);
}

void Avatar::Idle(BatchView& batch, LaneMask lanes) const {
  for (const size_t lane : lanes) batch[started_].Set(lane, 0);
}

const TargetRows& Avatar::Pole(BatchView& batch, size_t tracker, const TargetRows& goal) const {
  if (tracker >= kKneeTrackers) {
    PlaceKnee(shape_, TickOf(batch), tracker - kKneeTrackers, goal);
  } else {
    PlaceElbow(shape_, TickOf(batch), tracker - kElbowTrackers);
  }
  return batch[rows_].goals[tracker];
}

}  // namespace sinew

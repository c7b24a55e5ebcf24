#include "solvers/guard/root_guard.h"

namespace sinew {

RootGuard::RootGuard(const GuardRules& rules, float speed, Compiler& compiler)
    : rules_(rules),
      speed_(speed),
      given_(compiler.schema().root.position),
      entity_(compiler.schema().root_entity),
      in_world_(compiler.schema().world_root.position),
      time_budget_("root.", rules, compiler),
      last_(compiler.AddColumn("root.last", ColumnKind::kState, Vec3d{}, kPositionRange)),
      last_entity_(compiler.AddColumn("root.entity", ColumnKind::kState, uint64_t{0})) {}

LaneMask RootGuard::HoldBack(const BatchView& batch) const {
  const LaneMask checked = rules_.Guarded(batch);
  TimeBudget::Interval interval = time_budget_.Begin(batch, checked);
  LaneMask held;
  for (const size_t lane : checked) {
    const Lane session = {batch.columns, lane};
    const Vec3d given = session.Get(given_);
    const Vec3d last = session.Get(last_);
    const uint64_t entity = session.Get(entity_);
    const bool comparable = interval.timed.Has(lane) && session.Get(last_entity_) == entity;
    session.Set(last_, given);
    session.Set(last_entity_, entity);
    if (!comparable) continue;

    const double move = Length(given - last);
    const double allowed = speed_ * interval.seconds.Get(lane);
    interval.spent.Set(lane, static_cast<float>(std::min(move, allowed) / speed_));
    if (move <= allowed) continue;
    const Vec3d legal = last + (given - last) * (allowed / move);
    const bool violated = move > allowed + rules_.tolerance;
    const bool corrects = rules_.Corrects(GuardRule::kRootSpeed);
    if (corrects || !violated) session.Set(last_, legal);
    const Transformd* frame = entity == 0 ? nullptr : batch.anchors.Find({entity});
    // A root whose entity does not exist stays where it was.
    if (!violated || (entity != 0 && frame == nullptr)) continue;

    const Vec3d in_world = frame != nullptr ? Apply(*frame, legal) : legal;
    rules_.Report(GuardRule::kRootSpeed, {}, lane, move - allowed, batch).legal_position = in_world;
    if (!corrects) continue;
    session.Set(in_world_, in_world);
    held |= LaneMask::Only(lane);
  }
  time_budget_.End(batch, checked, interval);
  return held;
}

}  // namespace sinew

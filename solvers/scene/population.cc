#include "solvers/scene/population.h"

#include <algorithm>
#include <cassert>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"

namespace sinew {

void Population::UpdateRoster() {
  if (!ended_.empty()) {
    const auto has_ended = [](const Session* session) { return session->id == 0; };
    std::erase_if(roster_, has_ended);
    std::erase_if(arrived_, has_ended);
    unused_.insert(unused_.end(), ended_.begin(), ended_.end());
    ended_.clear();
  }
  if (!arrived_.empty()) {
    std::ranges::sort(arrived_, {}, &Session::id);
    scratch_.clear();
    std::ranges::merge(roster_, arrived_, std::back_inserter(scratch_), {}, &Session::id,
                       &Session::id);
    std::swap(roster_, scratch_);
    arrived_.clear();
  }
  assert(roster_.size() == by_id_.size() && "the roster lists each session once");
}

bool Population::TakeChanged() {
  UpdateRoster();
  if (std::exchange(arrangement_taken_, arrangement_) == arrangement_) return false;
  for (const auto& [name, group] : groups_) group->SweepPlans();
  return true;
}

Group* Population::FindGroup(const std::string& rig, const Path& path) const {
  const auto entry = groups_.find(rig);
  if (entry != groups_.end()) return entry->second.get();
  std::vector<std::string> known;
  if (problems_.wants_suggestions()) {
    for (const auto& [name, group] : groups_) known.push_back(name);
  }
  ReportUnknown(code::kUnknownRig, "rig", rig, known, path, problems_);
  return nullptr;
}

Session* Population::FindSession(uint64_t id, const Path& path) {
  const auto entry = by_id_.find(id);
  if (entry != by_id_.end()) return entry->second;
  problems_.Error(code::kUnknownSession, path, absl::StrCat("no session ", id, "; spawn it first"));
  return nullptr;
}

const Session* Population::Find(uint64_t id) const {
  const auto entry = by_id_.find(id);
  return entry == by_id_.end() ? nullptr : entry->second;
}

void Population::SetRig(const std::string& name, std::shared_ptr<const Rig> rig, const Path& path) {
  const auto entry = groups_.find(name);
  const Group* old = entry == groups_.end() ? nullptr : entry->second.get();
  const auto load_under = [&](const Rig& of) {
    return LoadOf(of, old->size(), periods_.cohorts());
  };
  const bool fits = old == nullptr
                        ? problems_.WithinLimit(groups_.size() + 1, limits_.rigs, "rigs", path)
                        : Reserve(load_ - load_under(old->rig()) + load_under(*rig), path);
  if (!fits) return;

  for (const std::string& point : scene_output_.world()) {
    if (rig->schema.point_names.Find(point)) continue;
    problems_.Warning(code::kUnknownBone, path,
                      absl::StrCat("the scene's output asks for ", Quoted(point),
                                   ", which is no bone or socket of this rig, and is left out"));
  }
  auto group = std::make_shared<Group>(name, std::move(rig), scene_output_);
  if (old != nullptr) {
    old->ForEachBatch([&](const Batch& batch) {
      for (const size_t lane : batch.live()) Adopt(*batch.sessions[lane], *group);
    });
  }
  groups_[name] = std::move(group);
  for (const auto& each : groups_) each.second->ForgetMigration();
  ++arrangement_;
}

void Population::Spawn(uint64_t id, Group& group, const Path& path) {
  if (id == 0) {
    problems_.Error(code::kMissing, path, "a session's id cannot be 0; give any other number");
  } else if (by_id_.contains(id)) {
    problems_.Error(code::kDuplicate, path,
                    absl::StrCat("session ", id, " exists; despawn it first, or use another id"));
  } else if (problems_.WithinLimit(size() + 1, limits_.sessions, "sessions", path) &&
             Reserve(load_ + LoadOfLast(group.rig(), group.size() + 1), path)) {
    if (unused_.empty()) unused_.push_back(&sessions_.emplace_back());
    Session* session = unused_.back();
    unused_.pop_back();
    session->id = id;
    group.Add(*session);
    periods_.Add(1);
    result_bytes_ += session->output->frame_bytes;
    by_id_[id] = session;
    arrived_.push_back(session);
    ++arrangement_;
  }
}

void Population::Despawn(uint64_t id, const Path& path) {
  Session* session = FindSession(id, path);
  if (session == nullptr) return;
  const uint32_t period = session->batch->cadence.period;
  load_ = load_ - LoadOfLast(session->group->rig(), session->group->size());
  result_bytes_ -= session->output->frame_bytes;
  session->group->FreeLane(*session->batch, session->index);
  periods_.Remove(period);
  if (!periods_.Has(period)) load_ = TotalLoad(periods_.cohorts());
  *session = {};
  by_id_.erase(id);
  ended_.push_back(session);
  ++arrangement_;
}

bool Population::CanProbe(uint64_t probe_work, const Path& path) const {
  return problems_.WithinLimit(load_.work + load_.probes * probe_work, limits_.tick_work,
                               "tick_work", path);
}

bool Population::Move(Session& session, Group& to, const Path& path) {
  Group& from = *session.group;
  if (&from == &to) return true;
  const Load load =
      load_ - LoadOfLast(from.rig(), from.size()) + LoadOfLast(to.rig(), to.size() + 1);
  if (!Reserve(load, path)) return false;
  Batch& batch = *session.batch;
  const size_t index = session.index;
  Adopt(session, to);
  from.FreeLane(batch, index);
  ++arrangement_;
  return true;
}

void Population::SetOutput(Session& session, const v1::Output& output) {
  if (session.output->Is(output)) return;
  result_bytes_ -= session.output->frame_bytes;
  session.output = session.group->PlanFor(output);
  result_bytes_ += session.output->frame_bytes;
  session.lane().Set(session.group->rig().schema.returned, 0);
  ++arrangement_;
}

void Population::SetStanding(Session& session, bool stands) {
  session.batch->roots_stale = true;
  if (session.stands != stands) ++arrangement_;
  session.stands = stands;
  session.lane().Set(session.group->rig().schema.standing.wanted, stands ? 1 : 0);
}

void Population::SetReckoning(Session& session, bool has_velocity) {
  if (std::exchange(session.has_velocity, has_velocity) == has_velocity) return;
  ++arrangement_;
  session.batch->roots_stale = true;
  const Column<uint32_t> flags = session.group->rig().schema.reckoning.flags;
  if (has_velocity)
    session.lane().Set(flags, session.lane().Get(flags) | ReckoningColumns::kHasVelocity);
}

void Population::ReviewEverything(Session& session) {
  const Schema& schema = session.group->rig().schema;
  session.batch->stale = kWholePose;
  SetStanding(session, session.lane().Get(schema.standing.wanted) != 0);
  SetReckoning(session,
               (session.lane().Get(schema.reckoning.flags) & ReckoningColumns::kHasVelocity) != 0);
  ReviewPeriod(session);
  may_have_followers = true;
}

void Population::Regroup(const LevelOfDetail& detail) {
  const auto period_of = [&](const Session& session) {
    return detail.PeriodOf(session.group->rig().schema.detail, session.lane());
  };
  scratch_.clear();
  with_new_periods_.clear();
  for (const auto& [name, group] : groups_) {
    group->ForEachBatch([&](Batch& batch) {
      if (!std::exchange(batch.cadence_stale, false)) return;
      for (const size_t lane : batch.live()) {
        Session* session = batch.sessions[lane];
        const uint32_t period = period_of(*session);
        if (period == batch.cadence.period) continue;
        (periods_.Has(period) ? scratch_ : with_new_periods_).push_back(session);
      }
    });
  }
  const uint64_t cohorts = periods_.cohorts();
  for (Session* session : scratch_) SetPeriod(*session, period_of(*session));
  // Which of these are refused must not depend on their lanes.
  std::ranges::sort(with_new_periods_, {}, &Session::id);
  const Path top;
  for (Session* session : with_new_periods_) {
    const uint32_t period = period_of(*session);
    problems_.set_session(session->id);
    if (!periods_.Has(period) &&
        !Reserve(TotalLoad(periods_.cohorts() + period), top.Field("update_period"))) {
      session->lane().Set(session->group->rig().schema.detail.given_period, 0);
    }
    SetPeriod(*session, period_of(*session));
  }
  if (periods_.cohorts() != cohorts || !with_new_periods_.empty()) {
    load_ = TotalLoad(periods_.cohorts());
    problems_.set_session(0);
  }
  periods_changed_ = false;
}

void Population::CopyTo(Copy& copy) const {
  copy.owner = identity_;
  copy.groups = groups_;
  copy.sessions.assign(sessions_.begin(), sessions_.end());
  copy.roster = roster_;
  copy.periods = periods_;
  copy.result_bytes = result_bytes_;
  copy.may_have_followers = may_have_followers;
  size_t used = 0;
  for (const auto& [name, group] : groups_) {
    group->ForEachBatch([&](const Batch& batch) {
      if (used < copy.batches.size()) {
        copy.batches[used] = batch;
      } else {
        copy.batches.push_back(batch);
      }
      ++used;
    });
  }
  while (copy.batches.size() > used) copy.batches.pop_back();
}

bool Population::RollBack(const Copy& copy) {
  if (copy.owner != identity_) return false;
  const Session ended;
  const auto saved = [&](size_t i) -> const Session& {
    return i < copy.sessions.size() ? copy.sessions[i] : ended;
  };
  // An id can have been ended and spawned again at another address, so all go before any comes.
  for (size_t i = 0; i < sessions_.size(); ++i) {
    if (sessions_[i].id != saved(i).id) by_id_.erase(sessions_[i].id);
  }
  unused_.clear();
  for (size_t i = 0; i < sessions_.size(); ++i) {
    Session& session = sessions_[i];
    if (saved(i).id == 0) {
      unused_.push_back(&session);
    } else if (session.id != saved(i).id) {
      by_id_[saved(i).id] = &session;
    }
    session = saved(i);
  }

  groups_ = copy.groups;
  for (const auto& [name, group] : groups_) group->ClearBatches();
  for (const Batch& batch : copy.batches) batch.sessions[0]->group->AddCopy(batch);
  roster_ = copy.roster;
  periods_ = copy.periods;
  load_ = TotalLoad(periods_.cohorts());
  result_bytes_ = copy.result_bytes;
  may_have_followers = copy.may_have_followers;
  ++arrangement_;
  return true;
}

Population::Load Population::LoadOf(const Rig& rig, uint64_t sessions, uint64_t cohorts) {
  const uint64_t lanes = MostLanes(sessions, cohorts);
  return {lanes * rig.schema.layout.session_bytes(), lanes * rig.work, sessions * rig.probes};
}

Population::Load Population::TotalLoad(uint64_t cohorts) const {
  Load total;
  for (const auto& [name, group] : groups_)
    total = total + LoadOf(group->rig(), group->size(), cohorts);
  return total;
}

Population::Load Population::LoadOfLast(const Rig& rig, uint64_t sessions) const {
  return LoadOf(rig, sessions, periods_.cohorts()) - LoadOf(rig, sessions - 1, periods_.cohorts());
}

bool Population::Reserve(const Load& load, const Path& path) {
  if (!problems_.WithinLimit(load.bytes, limits_.scene_bytes, "scene_bytes", path) ||
      !problems_.WithinLimit(load.work + load.probes * ground_.probe_work(), limits_.tick_work,
                             "tick_work", path)) {
    return false;
  }
  load_ = load;
  return true;
}

void Population::Adopt(Session& session, Group& to) {
  result_bytes_ -= session.output->frame_bytes;
  to.Adopt(session);
  result_bytes_ += session.output->frame_bytes;
}

void Population::SetPeriod(Session& session, uint32_t period) {
  if (period == session.batch->cadence.period) return;
  periods_.Remove(session.batch->cadence.period);
  periods_.Add(period);
  session.group->SetPeriod(session, period);
  ++arrangement_;
}

}  // namespace sinew

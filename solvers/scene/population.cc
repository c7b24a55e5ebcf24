#include "solvers/scene/population.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "solvers/core/text.h"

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
}

bool Population::TakeChanged() {
  UpdateRoster();
  return std::exchange(changed_, false);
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
  const bool fits = old == nullptr
                        ? problems_.WithinLimit(groups_.size() + 1, limits_.rigs, "rigs", path)
                        : Reserve(old->size(), &old->rig(), rig.get(), path);
  if (!fits) return;

  for (const std::string& point : scene_output_.world()) {
    if (rig->schema.point_names.Find(point)) continue;
    problems_.Warning(code::kUnknownBone, path,
                      absl::StrCat("the scene's output asks for ", Quoted(point),
                                   ", which is no bone or socket of this rig, and is left out"));
  }
  auto group = std::make_shared<Group>(name, std::move(rig), scene_output_);
  if (old != nullptr) {
    old->ForEachBlock([&](const Block& block) {
      for (const size_t lane : block.live()) group->Adopt(*block.sessions[lane]);
    });
  }
  groups_[name] = std::move(group);
  changed_ = true;
}

void Population::Spawn(uint64_t id, Group& group, const Path& path) {
  if (id == 0) {
    problems_.Error(code::kMissing, path, "a session's id cannot be 0; give any other number");
  } else if (by_id_.contains(id)) {
    problems_.Error(code::kDuplicate, path,
                    absl::StrCat("session ", id, " exists; despawn it first, or use another id"));
  } else if (problems_.WithinLimit(size() + 1, limits_.sessions, "sessions", path) &&
             Reserve(1, nullptr, &group.rig(), path)) {
    if (unused_.empty()) unused_.push_back(&sessions_.emplace_back());
    Session* session = unused_.back();
    unused_.pop_back();
    session->id = id;
    group.Add(*session);
    by_id_[id] = session;
    arrived_.push_back(session);
    changed_ = true;
  }
}

void Population::Despawn(uint64_t id, const Path& path) {
  Session* session = FindSession(id, path);
  if (session == nullptr) return;
  Reserve(1, &session->group->rig(), nullptr, path);
  session->group->Vacate(*session->block, session->index);
  *session = {};
  by_id_.erase(id);
  ended_.push_back(session);
  changed_ = true;
}

bool Population::Move(Session& session, Group& to, const Path& path) {
  Group& from = *session.group;
  if (&from == &to) return true;
  if (!Reserve(1, &from.rig(), &to.rig(), path)) return false;
  Block& block = *session.block;
  const size_t index = session.index;
  to.Adopt(session);
  from.Vacate(block, index);
  changed_ = true;
  return true;
}

void Population::SetOutput(Session& session, const v1::Output& output) {
  if (session.output->Is(output)) return;
  session.output = session.group->PlanFor(output);
  session.lane().Set(session.group->rig().schema.returned, 0);
  changed_ = true;
}

void Population::SetStanding(Session& session, bool stands) {
  session.block->roots_stale = true;
  changed_ = changed_ || session.stands != stands;
  session.stands = stands;
  session.lane().Set(session.group->rig().schema.standing.wanted, stands ? 1 : 0);
}

void Population::ReviewEverything(Session& session) {
  session.block->stale = kWholePose;
  SetStanding(session, session.lane().Get(session.group->rig().schema.standing.wanted) != 0);
  ReviewPeriod(session);
  may_have_followers = true;
}

void Population::Regroup(const Detail& detail) {
  const auto period_of = [&](const Session& session) {
    return detail.PeriodOf(session.group->rig().schema.detail, session.lane());
  };
  scratch_.clear();
  for (const auto& [name, group] : groups_) {
    group->ForEachBlock([&](Block& block) {
      if (!std::exchange(block.cadence_stale, false)) return;
      for (const size_t lane : block.live()) {
        Session* session = block.sessions[lane];
        if (period_of(*session) != block.cadence.period) scratch_.push_back(session);
      }
    });
  }
  for (Session* session : scratch_) session->group->SetPeriod(*session, period_of(*session));
  changed_ = changed_ || !scratch_.empty();
  periods_changed_ = false;
}

void Population::CopyTo(Copy& copy) const {
  copy.owner = identity_;
  copy.groups = groups_;
  copy.sessions.assign(sessions_.begin(), sessions_.end());
  copy.roster = roster_;
  copy.bytes = bytes_;
  copy.may_have_followers = may_have_followers;
  size_t used = 0;
  for (const auto& [name, group] : groups_) {
    group->ForEachBlock([&](const Block& block) {
      if (used < copy.blocks.size()) {
        copy.blocks[used] = block;
      } else {
        copy.blocks.push_back(block);
      }
      ++used;
    });
  }
  while (copy.blocks.size() > used) copy.blocks.pop_back();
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
  for (const auto& [name, group] : groups_) group->ClearBlocks();
  for (const Block& block : copy.blocks) block.sessions[0]->group->AddCopy(block);
  roster_ = copy.roster;
  bytes_ = copy.bytes;
  may_have_followers = copy.may_have_followers;
  changed_ = true;
  return true;
}

bool Population::Reserve(uint64_t count, const Rig* from, const Rig* to, const Path& path) {
  const auto bytes = [&](const Rig* rig) {
    return rig == nullptr ? 0 : count * rig->schema.layout.session_bytes();
  };
  const uint64_t total = bytes_ - bytes(from) + bytes(to);
  if (!problems_.WithinLimit(total, limits_.scene_bytes, "scene_bytes", path)) return false;
  bytes_ = total;
  return true;
}

}  // namespace sinew

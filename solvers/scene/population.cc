#include "solvers/scene/population.h"

#include "absl/strings/str_cat.h"
#include "solvers/core/text.h"

namespace sinew {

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

Place* Population::FindSession(uint64_t id, const Path& path) {
  const auto entry = places_.find(id);
  if (entry != places_.end()) return &entry->second;
  problems_.Error(code::kUnknownSession, path, absl::StrCat("no session ", id, "; spawn it first"));
  return nullptr;
}

const Place* Population::Find(uint64_t id) const {
  const auto entry = places_.find(id);
  return entry == places_.end() ? nullptr : &entry->second;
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
  auto group = std::make_unique<Group>(name, std::move(rig), scene_output_);
  for (size_t i = 0; old != nullptr && i < old->size(); ++i) {
    places_[old->SessionAt(i).id] = {group.get(), group->Adopt(*old, i)};
  }
  groups_[name] = std::move(group);
  changed_ = true;
}

void Population::Spawn(uint64_t id, Group& group, const Path& path) {
  if (id == 0) {
    problems_.Error(code::kMissing, path, "a session's id cannot be 0; give any other number");
  } else if (places_.contains(id)) {
    problems_.Error(code::kDuplicate, path,
                    absl::StrCat("session ", id, " exists; despawn it first, or use another id"));
  } else if (problems_.WithinLimit(size() + 1, limits_.sessions, "sessions", path) &&
             Reserve(1, nullptr, &group.rig(), path)) {
    places_[id] = {&group, group.Add(id)};
    changed_ = true;
  }
}

void Population::Despawn(uint64_t id, const Path& path) {
  const Place* place = FindSession(id, path);
  if (place == nullptr) return;
  Reserve(1, &place->group->rig(), nullptr, path);
  Vacate(*place);
  places_.erase(id);
}

bool Population::Move(Place& place, Group& to, const Path& path) {
  if (place.group == &to) return true;
  if (!Reserve(1, &place.group->rig(), &to.rig(), path)) return false;
  Vacate(std::exchange(place, {&to, to.Adopt(*place.group, place.index)}));
  return true;
}

void Population::SetOutput(const Place& place, const v1::Output& output) {
  Session& session = place.session();
  if (session.output->Is(output)) return;
  session.output = place.group->PlanFor(output);
  changed_ = true;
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

void Population::Vacate(const Place& place) {
  place.group->Remove(place.index);
  if (place.index < place.group->size())
    places_.find(place.session().id)->second.index = place.index;
  changed_ = true;
}

}  // namespace sinew

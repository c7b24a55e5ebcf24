#include "solvers/scene/input/tick_reader.h"

#include "absl/strings/str_cat.h"
#include "solvers/base/sorted_map.h"
#include "solvers/base/text.h"
#include "solvers/rig/shared_rig.h"
#include "solvers/scene/input/entities.h"

namespace sinew {

void TickReader::SetRigs(const google::protobuf::Map<std::string, v1::Rig>& rigs) {
  if (!problems_.WithinLimit(rigs.size(), options_.limits.rigs, "rigs", top_.Field("rigs"))) return;
  ForEachSorted(rigs, [&](const std::string& name, const v1::Rig& message) {
    const Path path = top_.Entry("rigs", name);
    const bool named = CheckName(name, options_.limits, path, problems_);
    std::shared_ptr<const Rig> rig = CompileOrShareRig(message, path, options_, problems_);
    if (!named || rig == nullptr) return;
    population_.SetRig(name, std::move(rig), path);
  });
}

void TickReader::SetGround(const v1::Ground& ground, const Path& path) {
  ground_.Set(ground, path, problems_, [&](uint64_t probe_work, const Path& piece) {
    return population_.CanProbe(probe_work, piece);
  });
}

double TickReader::Apply(const v1::Tick& tick) {
  const double dt = ReadDt(tick);
  budget_.Renew();
  SetRigs(tick.rigs());
  ApplyGround(tick);
  ApplySpawns(tick);
  ApplyEntities(tick);
  ApplyVectors(tick);
  for (int i = 0; i < tick.updates_size() && !budget_.exceeded(); ++i) {
    ApplyUpdate(tick.updates(i), top_.Item("updates", i));
  }
  for (int i = 0; i < tick.blocks_size() && !budget_.exceeded(); ++i) {
    problems_.set_session(0);
    blocks_.Apply(tick.blocks(i), top_.Item("blocks", i));
  }
  return dt;
}

double TickReader::ReadDt(const v1::Tick& tick) {
  if (!tick.has_dt()) return 1.0 / 60;
  const double dt = ReadNumber(tick.dt(), kSecondsRange, top_.Field("dt"), problems_);
  return kSecondsRange.Holds(tick.dt()) ? dt : 0;
}

void TickReader::ApplyGround(const v1::Tick& tick) {
  problems_.set_session(0);
  for (int i = 0; i < tick.remove_ground_size(); ++i) {
    ground_.Remove(tick.remove_ground(i), top_.Item("remove_ground", i), problems_);
  }
  if (tick.has_ground()) SetGround(tick.ground(), top_.Field("ground"));
}

void TickReader::ApplySpawns(const v1::Tick& tick) {
  for (int i = 0; i < tick.despawn_size(); ++i) {
    problems_.set_session(tick.despawn(i));
    population_.Despawn(tick.despawn(i), top_.Item("despawn", i));
  }
  for (int i = 0; i < tick.spawn_size(); ++i) {
    const v1::Spawn& spawn = tick.spawn(i);
    const Path path = top_.Item("spawn", i);
    problems_.set_session(spawn.id());
    if (Group* group = population_.FindGroup(spawn.rig(), path.Field("rig"))) {
      population_.Spawn(spawn.id(), *group, path.Field("id"));
    }
  }
}

void TickReader::ApplyEntities(const v1::Tick& tick) {
  problems_.set_session(0);
  for (int i = 0; i < tick.remove_entities_size(); ++i) {
    const std::string& name = tick.remove_entities(i);
    if (anchors_.RemoveEntity({NameHash(name)})) continue;
    problems_.Warning(code::kUnknownEntity, top_.Item("remove_entities", i),
                      absl::StrCat("no entity ", Quoted(name), " to remove; check its spelling"));
  }
  ForEachSorted(tick.entities(), [&](const std::string& name, const v1::Transform& transform) {
    const Path path = top_.Entry("entities", name);
    const uint64_t errors = problems_.error_count();
    const Transformd world = ReadTransform(transform, path, problems_);
    if (problems_.error_count() > errors) return;
    SetEntity(name, world, options_.limits, path, problems_, anchors_);
  });
}

void TickReader::ApplyVectors(const v1::Tick& tick) {
  const Limits& limits = options_.limits;
  ForEachSorted(tick.vectors(), [&](const std::string& name, const v1::Vec3& vector) {
    const Path path = top_.Entry("vectors", name);
    const uint64_t errors = problems_.error_count();
    CheckName(name, limits, path, problems_);
    const Vec3d direction = ReadDirection(vector, path, problems_);
    if (problems_.error_count() > errors) return;
    const uint64_t key = NameHash(name);
    const uint64_t count = anchors_.vector_count() + (anchors_.FindVector(key) == nullptr ? 1 : 0);
    if (problems_.WithinLimit(count, limits.vectors, "vectors", path)) {
      anchors_.SetVector(key, direction);
    }
  });
}

void TickReader::ApplyUpdate(const v1::SessionUpdate& update, const Path& path) {
  problems_.set_session(update.id());
  Session* session = population_.FindSession(update.id(), path.Field("id"));
  if (session == nullptr) return;
  Group* group = update.rig().empty() ? session->group
                                      : population_.FindGroup(update.rig(), path.Field("rig"));
  if (group != nullptr && budget_.Spend(UpdateWork(group->rig().schema), path, problems_) &&
      update_.Read(update, *group, IsGuarded(*session, update, *group), path) &&
      population_.Move(*session, *group, path.Field("rig"))) {
    update_.Apply(*session);
  }
}

}  // namespace sinew

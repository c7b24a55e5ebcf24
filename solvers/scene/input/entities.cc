#include "solvers/scene/input/entities.h"

#include "solvers/scene/input/input_column.h"

namespace sinew {
namespace {

template <typename Value>
Value EntityPart(std::string_view bytes, size_t row, const Value& otherwise) {
  return bytes.empty() ? otherwise : ItemAt<Value>(bytes, row);
}

}  // namespace

void SetEntity(const std::string& name, const Transformd& world, const Limits& limits,
               const Path& path, Problems& problems, Anchors& anchors) {
  if (!CheckName(name, limits, path, problems)) return;
  const AnchorKey key = {NameHash(name)};
  const uint64_t count = anchors.entity_count() + (anchors.Find(key) == nullptr ? 1 : 0);
  if (problems.WithinLimit(count, limits.entities, "entities", path)) {
    anchors.SetEntity(key, name, world);
  }
}

void SetEntities(const v1::Block::Entities& entities, const Limits& limits, const Path& path,
                 Problems& problems, Anchors& anchors) {
  const auto count = static_cast<size_t>(entities.names_size());
  const auto fits = [&](std::string_view bytes, size_t row_bytes, std::string_view field) {
    return bytes.empty() || CheckColumnLength(bytes, count, row_bytes, path.Field(field), problems);
  };
  if (!fits(entities.positions(), sizeof(Vec3d), "positions") ||
      !fits(entities.rotations(), sizeof(Quatf), "rotations") ||
      !fits(entities.scales(), sizeof(Vec3f), "scales")) {
    return;
  }
  for (int i = 0; i < entities.names_size(); ++i) {
    const auto row = static_cast<size_t>(i);
    const uint64_t errors = problems.error_count();
    const Transformd world = {
        ReadVector(EntityPart(entities.positions(), row, Vec3d{}), kPositionRange,
                   path.Item("positions", i), problems),
        ReadRotation(EntityPart(entities.rotations(), row, Quatf{}), path.Item("rotations", i),
                     problems)
            .As<double>(),
        ReadVector(EntityPart(entities.scales(), row, Vec3f{1, 1, 1}).As<double>(), kScaleRange,
                   path.Item("scales", i), problems)};
    if (problems.error_count() > errors) continue;
    SetEntity(entities.names(i), world, limits, path.Item("names", i), problems, anchors);
  }
}

}  // namespace sinew

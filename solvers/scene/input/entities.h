// The named frames that a tick sets.
#pragma once

#include <string>

#include "sinew/v1/tick.pb.h"
#include "solvers/base/names.h"
#include "solvers/batch/anchors.h"

namespace sinew {

// Both keep to the limits, and leave out an entity that has an error.
void SetEntity(const std::string& name, const Transformd& world, const Limits& limits,
               const Path& path, Problems& problems, Anchors& anchors);
void SetEntities(const v1::Block::Entities& entities, const Limits& limits, const Path& path,
                 Problems& problems, Anchors& anchors);

}  // namespace sinew

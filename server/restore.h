// Scenes from snapshots, within a server's limits.
#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/runtime.h"
#include "solvers/scene/scene.h"

namespace sinew {

// What is inside a snapshot is a message too, and is held to `parsed_bytes` like any other.
absl::StatusOr<std::unique_ptr<Scene>> RestoreScene(const Runtime& runtime,
                                                    std::string_view snapshot);

}  // namespace sinew

// Where a command's work is done: in this process, or on a server. Both give the same answers.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "sinew/client/access_flags.h"
#include "sinew/engine/registry.h"
#include "sinew/engine/scene.h"
#include "sinew/v1/service.pb.h"

namespace sinew::cli {

class Backend {
 public:
  using FrameHandler = absl::FunctionRef<absl::Status(const v1::Frame&)>;

  virtual ~Backend() = default;

  // Of the engine that does the work.
  virtual absl::StatusOr<std::string> EngineVersion() = 0;

  virtual absl::StatusOr<v1::CheckRigResponse> CheckRig(const v1::Rig& rig) = 0;

  // Plays `scenario` in a scene that lasts for this call, whatever its id. `handle` gets every
  // frame up to the first error, its own included.
  virtual absl::Status Play(const v1::Scenario& scenario, FrameHandler handle) = 0;
};

struct BackendOptions {
  std::vector<std::string> servers;  // None: in process.
  AccessFlags access;
  double timeout_seconds = 10;
  int threads = 1;  // In process.
  // In process: it may look at the scene after each tick.
  std::function<absl::Status(const Scene&, const v1::Tick&)> after_step;
};

// `types` must outlive the backend.
absl::StatusOr<std::unique_ptr<Backend>> OpenBackend(const BackendOptions& options,
                                                     const Registry& types);

}  // namespace sinew::cli

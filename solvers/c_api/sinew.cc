#include "sinew/sinew.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "sinew/engine/scene.h"
#include "sinew/engine/thread_pool.h"
#include "sinew/engine/version.h"
#include "sinew/v1/service.pb.h"
#include "solvers/base/limits.h"
#include "solvers/base/names.h"
#include "solvers/base/text.h"
#include "solvers/c_api/call.h"
#include "solvers/format/seal.h"

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct sinew_scene {
  std::unique_ptr<sinew::ThreadPool> pool;
  std::unique_ptr<sinew::Scene> engine;
  bool broken = false;  // An exception left a change half made.

  // Kept, so that a steady tick of blocks allocates nothing.
  sinew::v1::Tick tick;
  std::string frame;
  std::string inspection;
  std::string rays;
  std::string snapshot;
};

struct sinew_checkpoint {
  sinew::Checkpoint saved;
};
// NOLINTEND(readability-identifier-naming)

namespace sinew {
namespace {

constexpr uint64_t kMostThreads = 1024;

// Only work that is given the engine to change can break it.
template <typename Work>
absl::Status Use(sinew_scene& scene, Work work) {
  if (scene.broken) {
    return absl::FailedPreconditionError(
        "scene-broken: scene: an earlier call ran out of memory part way; destroy it, and restore "
        "a snapshot");
  }
  scene.broken = !std::is_invocable_v<Work, const Scene&>;
  absl::Status status = work(*scene.engine);
  scene.broken = false;
  return status;
}

absl::Status Give(const google::protobuf::MessageLite& message, std::string& home,
                  sinew_bytes& answer) {
  if (!WriteSorted(message, home)) {
    return absl::ResourceExhaustedError(
        "limit-exceeded: the answer is over the 2 GiB that a message can hold; ask for less");
  }
  answer = {reinterpret_cast<const uint8_t*>(home.data()), home.size()};
  return absl::OkStatus();
}

absl::Status ReadSetting(const sinew_setting& setting, Limits& limits, uint64_t& threads) {
  const std::string name = setting.name == nullptr ? "" : setting.name;
  if (name == "threads") {
    threads = setting.value;
#ifdef __EMSCRIPTEN__
    if (threads == 1) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "out-of-range: settings: \"threads\": in WebAssembly there is one; leave it out, and give "
        "each worker a scene");
#endif
    if (threads >= 1 && threads <= kMostThreads) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("out-of-range: settings: \"threads\" is ",
                                                   threads, "; give 1 to ", kMostThreads));
  }
  std::vector<std::string> known = {"threads"};
  for (const NamedLimit& limit : kNamedLimits) {
    if (known.emplace_back(limit.name) != name) continue;
    limits.*limit.value = setting.value;
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("unknown-field: settings: no setting ",
                                                 Quoted(name), "; ", MendForUnknown(name, known)));
}

// `start` makes the engine from its options.
template <typename Start>
sinew_status NewScene(Pointer bytes, const sinew_setting* settings, size_t count, sinew_scene** out,
                      Start start) {
  if (out != nullptr) *out = nullptr;
  return Call({bytes, {"settings", settings != nullptr || count == 0}, {"scene", out != nullptr}},
              [&] {
                SceneOptions options;
                uint64_t threads = 1;
                for (const sinew_setting& setting : std::span(settings, count)) {
                  if (absl::Status read = ReadSetting(setting, options.limits, threads); !read.ok())
                    return read;
                }
                auto scene = std::make_unique<sinew_scene>();
                if (threads > 1)
                  scene->pool = std::make_unique<ThreadPool>(static_cast<int>(threads) - 1);
                options.pool = scene->pool.get();
                absl::StatusOr<std::unique_ptr<Scene>> engine = start(options);
                if (!engine.ok()) return engine.status();
                scene->engine = *std::move(engine);
                *out = scene.release();
                return absl::OkStatus();
              });
}

// For a call that gives bytes: after a failure, there are none.
template <typename Work>
sinew_status Answer(sinew_scene* scene, Pointer input, const char* name, sinew_bytes* answer,
                    Work work) {
  if (answer != nullptr) *answer = {};
  return Call({{"scene", scene != nullptr}, input, {name, answer != nullptr}},
              [&] { return Use(*scene, work); });
}

}  // namespace
}  // namespace sinew

using sinew::Answer;
using sinew::Call;
using sinew::Give;
using sinew::Input;
using sinew::Parse;
using sinew::Scene;
using sinew::Use;

const char* sinew_version() { return sinew::Version().data(); }

sinew_status sinew_scene_create(const void* description, size_t size, const sinew_setting* settings,
                                size_t setting_count, sinew_scene** scene) {
  const auto create =
      [&](const sinew::SceneOptions& options) -> absl::StatusOr<std::unique_ptr<Scene>> {
    sinew::v1::Scene message;
    absl::Status parsed = Parse(description, size, "description", "Scene", message);
    if (!parsed.ok()) return parsed;
    return Scene::Create(message, options);
  };
  return sinew::NewScene(Input("description", description, size), settings, setting_count, scene,
                         create);
}

sinew_status sinew_scene_restore(const void* snapshot, size_t size, const sinew_setting* settings,
                                 size_t setting_count, sinew_scene** scene) {
  const auto restore = [&](const sinew::SceneOptions& options) {
    return Scene::Restore(std::string_view(static_cast<const char*>(snapshot), size), options);
  };
  return sinew::NewScene(Input("snapshot", snapshot, size), settings, setting_count, scene,
                         restore);
}

void sinew_scene_destroy(sinew_scene* scene) { delete scene; }

sinew_status sinew_scene_step(sinew_scene* scene, const void* tick, size_t size,
                              sinew_bytes* frame) {
  return Answer(scene, Input("tick", tick, size), "frame", frame, [&](Scene& engine) {
    if (absl::Status parsed = Parse(tick, size, "tick", "Tick", scene->tick); !parsed.ok())
      return parsed;
    const absl::StatusOr<const sinew::v1::Frame*> stepped = engine.Step(scene->tick);
    return stepped.ok() ? Give(**stepped, scene->frame, *frame) : stepped.status();
  });
}

sinew_status sinew_scene_inspect(sinew_scene* scene, const void* request, size_t size,
                                 sinew_bytes* frame) {
  return Answer(scene, Input("request", request, size), "frame", frame, [&](const Scene& engine) {
    sinew::v1::InspectSceneRequest message;
    absl::Status parsed = Parse(request, size, "request", "InspectSceneRequest", message);
    if (!parsed.ok()) return parsed;
    const absl::StatusOr<sinew::v1::Frame> seen =
        engine.Inspect(message.output(),
                       {message.sessions().data(), static_cast<size_t>(message.sessions_size())});
    return seen.ok() ? Give(*seen, scene->inspection, *frame) : seen.status();
  });
}

sinew_status sinew_scene_raycast(sinew_scene* scene, const void* request, size_t size,
                                 sinew_bytes* response) {
  return Answer(scene, Input("request", request, size), "response", response,
                [&](const Scene& engine) {
                  sinew::v1::RaycastRequest message;
                  absl::Status parsed = Parse(request, size, "request", "RaycastRequest", message);
                  if (!parsed.ok()) return parsed;
                  const absl::StatusOr<sinew::v1::RaycastResponse> hits = engine.Raycast(message);
                  return hits.ok() ? Give(*hits, scene->rays, *response) : hits.status();
                });
}

sinew_status sinew_scene_snapshot(sinew_scene* scene, sinew_bytes* snapshot) {
  return Answer(scene, {"", true}, "snapshot", snapshot, [&](const Scene& engine) {
    absl::StatusOr<std::string> bytes = engine.Snapshot();
    if (!bytes.ok()) return bytes.status();
    scene->snapshot = *std::move(bytes);
    *snapshot = {reinterpret_cast<const uint8_t*>(scene->snapshot.data()), scene->snapshot.size()};
    return absl::OkStatus();
  });
}

sinew_status sinew_checkpoint_create(sinew_checkpoint** checkpoint) {
  return Call({{"checkpoint", checkpoint != nullptr}}, [&] {
    *checkpoint = nullptr;
    *checkpoint = new sinew_checkpoint;
    return absl::OkStatus();
  });
}

void sinew_checkpoint_destroy(sinew_checkpoint* checkpoint) { delete checkpoint; }

sinew_status sinew_scene_save(sinew_scene* scene, sinew_checkpoint* checkpoint) {
  return Call({{"scene", scene != nullptr}, {"checkpoint", checkpoint != nullptr}}, [&] {
    return Use(*scene, [&](const Scene& engine) {
      // If this throws, the checkpoint is left empty, and not half saved.
      sinew::Checkpoint saved = std::move(checkpoint->saved);
      engine.Save(saved);
      checkpoint->saved = std::move(saved);
      return absl::OkStatus();
    });
  });
}

sinew_status sinew_scene_roll_back(sinew_scene* scene, const sinew_checkpoint* checkpoint) {
  return Call({{"scene", scene != nullptr}, {"checkpoint", checkpoint != nullptr}}, [&] {
    return Use(*scene, [&](Scene& engine) { return engine.RollBack(checkpoint->saved); });
  });
}

// The scenes that pages play their scenarios in: one for each tab.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/engine/scene.h"
#include "sinew/v1/scenario.pb.h"
#include "sinew/v1/service.pb.h"

namespace sinew::viewer {

// All that the page draws, of a scene here or on a server.
v1::WatchRequest PageWatchRequest(const std::string& scene_id);

// Any thread may use it.
class TabScenes {
 public:
  // `types` must outlive it.
  explicit TabScenes(const Registry& types) : types_(types) {}

  // Applies the ticks to the scene of `tab`, which the scenario's own, if it has one, first
  // replaces. The answer is as of the last tick, but has the problems of them all. Of a crowd,
  // it has only the first few sessions.
  absl::StatusOr<v1::WatchResponse> Play(const std::string& tab, const v1::Scenario& scenario);
  // The sessions that Play left out, as blocks: packed poses, levels of detail, and the world
  // transforms of the bones that have no parent.
  absl::StatusOr<v1::Frame> Crowd(const std::string& tab);

 private:
  struct Tab {
    std::string id;
    std::unique_ptr<Scene> scene;
    v1::Output crowd_output;
  };

  absl::StatusOr<Tab*> TabFor(const std::string& tab, const v1::Scenario& scenario);

  const Registry& types_;
  std::mutex mutex_;
  std::list<Tab> tabs_;  // The most recently used is first.
};

}  // namespace sinew::viewer

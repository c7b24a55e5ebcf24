// What a draining server does with its scenes.
#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <vector>

#include "server/scenes/scene_table.h"
#include "server/store/handover.h"

namespace sinew {

// For the one thread that drains the server and then stops it, which calls these in order.
class Departure {
 public:
  // `handover` is null if there is no store.
  Departure(Runtime runtime, SceneTable& table, Handover* handover)
      : runtime_(runtime), table_(table), handover_(handover) {}

  // As the drain begins: tells the store of every scene, so that a move of one can be noticed.
  void Announce();
  // Before the server ends the streams that are left, which then look like those that have moved.
  void NoteMoves();
  // Stops every scene, and leaves in the store those that were not taken away. It returns how many
  // it could not leave there in `time`.
  uint64_t Complete(std::chrono::milliseconds time);

 private:
  struct Leaving {
    ScenePointer scene;
    bool taken_away = false;
    std::atomic<uint64_t> token = 0;  // Of its entry, while that is LEAVING.
    std::future<absl::Status> attempt;
    int failures = 0;
    absl::Status outcome;
  };

  Leaving& RecordOf(const ScenePointer& scene);
  void StoreAll(std::vector<Leaving*> left, SteadyClock::time_point deadline);
  void StartAttempt(Leaving& leaving, bool refusable);
  // On the scene's strand.
  absl::Status Leave(Leaving& leaving, std::chrono::milliseconds lease_left, bool refusable);
  // Whether the id's entry is this scene's.
  absl::StatusOr<bool> HoldPlace(Leaving& leaving, std::chrono::milliseconds lease_left);
  void ReportLoss(const HostedScene& scene, absl::string_view why);

  const Runtime runtime_;
  SceneTable& table_;
  Handover* const handover_;
  std::map<ScenePointer, Leaving> scenes_;
  std::atomic<uint64_t> lost_ = 0;
};

}  // namespace sinew

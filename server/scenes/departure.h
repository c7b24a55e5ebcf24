// What a draining server does with its scenes.
#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "server/scenes/scene_table.h"
#include "server/store/handover.h"

namespace sinew {

// For the one thread that drains the server and then stops it.
class Departure {
 public:
  // `handover` is null if there is no store.
  Departure(Runtime runtime, SceneTable& table, Handover* handover)
      : runtime_(runtime), table_(table), handover_(handover) {}

  // As the drain begins: tells the store of every scene, so that a move of one can be noticed.
  void Announce();
  // At its end: stops every scene, and leaves in the store those that were not taken away. It
  // returns how many it could not leave there in `time`.
  uint64_t Complete(std::chrono::milliseconds time);

 private:
  // On the scene's strand. `announced` is empty if the store has not been told of the scene.
  absl::Status Leave(HostedScene& scene, Handover::Entry& announced,
                     std::chrono::milliseconds lease_left) const;
  absl::StatusOr<Handover::Entry> Announce(const HostedScene& scene,
                                           std::chrono::milliseconds lease_left) const;

  const Runtime runtime_;
  SceneTable& table_;
  Handover* const handover_;
  std::map<ScenePointer, Handover::Entry> announced_;
};

}  // namespace sinew

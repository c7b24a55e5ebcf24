// What a Scene is made of, for the files that define its methods.
//
// A scene owns rigs, sessions, entities, ground and a history, and turns each Tick into a Frame.
// The Population keeps each rig's sessions in a Group, packed into batches of 16 lanes. Scene::Step
// (scene_step.cc) checks and applies the tick (input/), finds the batches that are due, and gives
// their results room in the frame (output/). It then runs the batches, on several threads if it has
// a pool (run_batch.h), records the history and answers the rays. A batch writes only its own
// columns and its own part of the frame, so no result depends on the order of batches or on the
// threads. saving/ has snapshots, checkpoints and sessions' states, and memory/ estimates a scene's
// size.
#pragma once

#include <utility>
#include <vector>

#include "sinew/engine/scene.h"
#include "solvers/ground/ground.h"
#include "solvers/scene/input/tick_reader.h"
#include "solvers/scene/level_of_detail.h"
#include "solvers/scene/memory/census.h"
#include "solvers/scene/output/result_layout.h"
#include "solvers/scene/output/violations.h"
#include "solvers/scene/rewind.h"
#include "solvers/scene/saving/snapshot.h"

namespace sinew {

struct Scene::Parts {
  Parts(const v1::Scene& description, const SceneOptions& scene_options);

  // Lists the batches, finds those that are due, and gives their sessions room in the frame.
  void Plan();
  void PlaceResults();
  void Solve(double dt);
  void Summarise();
  void ListProblems();
  MemorySources memory_sources() {
    return {population, anchors, ground, rewind.history(), peaks, options.limits};
  }
  v1::Scene SettingsAndRigs() const;
  SceneContents contents() {
    return {population, anchors, ground, rewind.history(), frame, frame_is_restored};
  }
  // After the contents have been replaced.
  void Resume() {
    detail.FindObservers(anchors);
    rewind.Rearrange();
    stats = {};
  }

  const Path top;
  v1::Scene settings;
  ThreadPool* pool;
  Problems problems;
  RigOptions options;
  Anchors anchors;
  Ground ground;
  LevelOfDetail detail;
  Population population;
  TickReader reader;
  Rewind rewind;
  std::vector<v1::Problem> warnings;

  std::vector<std::pair<const Rig*, Batch*>> batches;
  bool frame_has_everyone = false;  // And they are where the layout put them.
  std::vector<uint64_t> invalid_sessions;
  ResultLayout results;
  ViolationList violations;
  v1::Frame frame;
  bool frame_is_restored = false;
  TickStats stats;

  // For memory_bytes.
  Peaks peaks;
  uint64_t settings_bytes;
  // The frame's problems, or what a snapshot left. The next tick frees them.
  uint64_t transient_bytes = 0;
};

}  // namespace sinew

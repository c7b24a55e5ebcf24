// What a Scene is made of, for the files that define its methods.
//
// A scene owns rigs, sessions, entities, ground and a history, and turns each Tick into a Frame.
// The Population keeps each rig's sessions in a Group, packed into batches of 16 lanes. Scene::Step
// (scene_step.cc) checks and applies the tick (input/), finds the batches that are due, and gives
// their results room in the frame (output/). It then runs the batches, on several threads if it has
// a pool (run_batch.h), records the history and answers the rays. A batch writes only its own
// columns and its own part of the frame, so no result depends on the order of batches or on the
// threads. saving/ has snapshots, checkpoints and sessions' states, and memory/ tells the scene's
// host what it takes.
#pragma once

#include <utility>
#include <vector>

#include "sinew/engine/scene.h"
#include "solvers/ground/ground.h"
#include "solvers/scene/input/tick_reader.h"
#include "solvers/scene/level_of_detail.h"
#include "solvers/scene/memory/tally.h"
#include "solvers/scene/output/result_layout.h"
#include "solvers/scene/output/violations.h"
#include "solvers/scene/rewind.h"
#include "solvers/scene/run_batch.h"
#include "solvers/scene/saving/snapshot.h"

namespace sinew {

struct SceneParts {
  SceneParts(const v1::Scene& description, const SceneOptions& scene_options);

  // Lists the batches, finds those that are due, and gives their sessions room in the frame.
  void Plan();
  void PlaceResults();
  void Solve(double dt);
  void Summarise();
  void ListProblems();
  Tally TallyWithoutGroups() const;
  Tally TallyAll(uint64_t cohorts) const;
  Footprint Measure() const {
    return TallyAll(population.periods().cohorts()).Total(rewind.history());
  }
  // What reading `tick` and answering its rays leave allocated, for the next tick to use.
  uint64_t ScratchBytes(const v1::Tick& tick, uint64_t hitbox_bytes) const;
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
  SceneHost& host;
  const bool hosted;  // If not, nobody needs to be told what a call will take.
  const SceneThreads threads;
  Problems problems;
  RigOptions options;
  Anchors anchors;
  Ground ground;
  LevelOfDetail detail;
  Population population;
  TickReader reader;
  Rewind rewind;
  std::vector<v1::Problem> warnings;

  std::vector<RigBatch> batches;
  bool frame_has_everyone = false;  // And they are where the layout put them.
  std::vector<uint64_t> invalid_sessions;
  ResultLayout results;
  ViolationList violations;
  v1::Frame frame;
  bool frame_is_restored = false;
  TickStats stats;

  uint64_t settings_bytes = 0;
  uint64_t scratch_bytes = 0;  // The most that any tick has needed.
  // The frame's problems, or all of a restored frame. The next tick frees them.
  uint64_t transient_bytes = 0;
};

}  // namespace sinew

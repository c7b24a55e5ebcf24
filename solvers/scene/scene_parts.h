// What a Scene is made of, for the files that define its methods.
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
  Holdings holdings() {
    return {population, anchors, ground, rewind.history(), peaks, options.limits};
  }
  v1::Scene SettingsAndRigs() const;
  SceneContents contents() {
    return {population, anchors, ground, rewind.history(), frame, frame_is_foreign};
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
  bool frame_is_foreign = false;
  TickStats stats;

  // For memory_bytes.
  Peaks peaks;
  uint64_t settings_bytes;
  // The frame's problems, or what a snapshot left. The next tick frees them.
  uint64_t passing_bytes = 0;
};

}  // namespace sinew

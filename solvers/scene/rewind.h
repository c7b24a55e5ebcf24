// A scene's history: when it is recorded, and the rays that are asked of it.
#pragma once

#include <cstdint>
#include <vector>

#include "solvers/history/history_recorder.h"
#include "solvers/history/ray_answers.h"
#include "solvers/scene/population.h"
#include "solvers/scene/scene_threads.h"

namespace sinew {

class Rewind {
 public:
  // What it is given must outlive it.
  Rewind(const v1::History& settings, const Population& population, const Ground& ground,
         const Limits& limits, SceneThreads threads, Problems& problems);

  // Sessions have come, gone or changed lanes.
  void Rearrange() { arranged_ = false; }
  // After each solve. Without a past to keep, it does nothing.
  void EndTick(uint64_t number, Problems& problems);
  // `number` is the scene's last tick.
  void Answer(const RayMessages& rays, uint64_t number, Problems& problems, RayResults& results);

  History& history() { return history_; }
  const History& history() const { return history_; }

 private:
  void Record(uint64_t number);
  void Arrange();

  const Population& population_;
  const Ground& ground_;
  const Limits& limits_;
  SceneThreads threads_;
  History history_;
  HistoryRecorder recorder_;
  std::vector<Batch*> batches_;  // The recorder's.
  bool arranged_ = false;
};

}  // namespace sinew

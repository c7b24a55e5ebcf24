// Applies what a Tick changes, in the order that tick.proto gives.
#pragma once

#include "sinew/v1/tick.pb.h"
#include "solvers/ground/ground.h"
#include "solvers/scene/input/block_reader.h"

namespace sinew {

class TickReader {
 public:
  TickReader(Population& population, Anchors& anchors, Ground& ground, const RigOptions& options,
             Problems& problems)
      : population_(population),
        anchors_(anchors),
        ground_(ground),
        options_(options),
        problems_(problems),
        budget_("tick_work", options.limits.tick_work,
                "this update and all after it were not applied; send each session fewer"),
        update_(population, options.limits, problems),
        blocks_(population, anchors, options.limits, budget_, problems) {}

  void SetRigs(const google::protobuf::Map<std::string, v1::Rig>& rigs);
  void SetGround(const v1::Ground& ground, const Path& path);
  // Returns the tick's dt. Blocks are left with pending_writes that point into `tick`.
  double Apply(const v1::Tick& tick);
  // Makes those now.
  void Flush() { blocks_.Flush(); }
  // After the solve.
  void EndTick() { blocks_.EndTick(); }

 private:
  double ReadDt(const v1::Tick& tick);
  void ApplyGround(const v1::Tick& tick);
  void ApplySpawns(const v1::Tick& tick);
  void ApplyEntities(const v1::Tick& tick);
  void ApplyVectors(const v1::Tick& tick);
  void ApplyUpdate(const v1::SessionUpdate& update, const Path& path);

  const Path top_;
  Population& population_;
  Anchors& anchors_;
  Ground& ground_;
  const RigOptions& options_;
  Problems& problems_;
  WorkBudget budget_;  // For the updates. That of the solve is spent when sessions come.
  ResolvedUpdate update_;
  BlockReader blocks_;
};

}  // namespace sinew

// What a tick adds to a scene, found before any of it is applied. It supposes that everything asked
// for is granted, and that nothing is taken away.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "solvers/scene/memory/tally.h"
#include "solvers/scene/scene_parts.h"

namespace sinew {

// It allocates nothing for a tick like the ones before. It holds the rigs that it has compiled, so
// that the tick finds them ready for as long as it lasts.
class TickGrowth {
 public:
  using Rigs = google::protobuf::Map<std::string, v1::Rig>;

  explicit TickGrowth(const SceneParts& scene);

  // Each asks the scene's host, if there is anything to ask for.
  absl::Status AskFor(const v1::Tick& tick);
  absl::Status AskFor(const Rigs& rigs, const v1::Ground& ground);

 private:
  class SessionIds;

  // A rig that sessions may come to.
  struct Destination {
    std::shared_ptr<const Group> group;
    uint64_t sessions = 0;
  };

  absl::Status AddRigs(const Rigs& rigs);
  void AddGround(const v1::Ground& ground);
  void AddEntity(const std::string& name);
  void AddVector(const std::string& name);
  void AddBlock(const v1::Block& block);
  void AddUpdate(const v1::SessionUpdate& update, const SessionIds& ids);
  void AddSpawns(const std::string& rig, uint64_t count);
  void AddMoves(const std::string& rig, const SessionIds& ids);
  void AddPeriod(uint32_t period);
  void AddOutput(const v1::Output& output, const SessionIds& ids);
  // Null if there is no such rig.
  Destination* FindDestination(const std::string& name);
  void CarryOutput(const Session& session, const Group& to);
  // Returns what one session's result takes under it.
  uint64_t AddPlan(const v1::Output& output, const Group& group);
  Tally TallyWithGroups() const;
  absl::Status Ask() const;

  const SceneParts& scene_;
  const Limits& limits_;
  const Population& population_;
  Tally tally_;  // Of what is new, but for the destinations.
  bool grows_ = false;
  bool spawns_ = false;
  uint64_t cohorts_;
  uint64_t longest_output_ = 0;
  std::map<std::string_view, Destination> destinations_;
  std::set<uint32_t> new_periods_;
  std::map<std::pair<const OutputPlan*, const Group*>, uint64_t> carried_;
};

}  // namespace sinew

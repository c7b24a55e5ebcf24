// Every character of a scene, as of its last frame.
//
// A frame has poses, but only the roots that the engine has moved, and no word of who has left.
// Those are in the tick. So a roster follows both, and skips what the frame's problems say was
// refused.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "sinew/replication.h"
#include "solvers/replication/precision.h"

namespace sinew::replication {

struct Character {
  // As the ticks have left it.
  uint64_t spawned_at = 0;
  std::string rig;
  bool has_whole_pose = false;  // In its output.
  bool is_left_out = false;     // On purpose, by an output of its own with no bones.
  bool changed_only = false;
  uint32_t update_period = 0;  // 0: by its level of detail.
  Transformd root;             // In the world, or on `root_entity`.
  std::string root_entity;
  Transformd world_root;
  bool teleported = true;  // Since its last result.

  // As of its last result.
  uint64_t tick = 0;
  uint64_t epoch = 0;  // It changes whenever the character jumps, and is never used again.
  uint32_t skeleton = 0;
  std::vector<Transformd> nodes;  // Empty until it has had a pose.
  bool result_had_root = false;

  // Frames usually come more often than packets, so poses are quantised only when asked for.
  bool is_quantized = false;
  std::shared_ptr<const QuantizedPose> quantized;
  int refinement = 0;
  int poses_at_refinement = 0;
};

class Roster {
 public:
  absl::Status Start(const v1::Scene& scene, const SourceOptions& options);
  absl::Status Add(const v1::Tick& tick, const v1::Frame& frame);

  uint64_t tick() const { return tick_; }
  double seconds() const { return seconds_; }
  double metre() const { return metre_; }
  const std::deque<Precision>& skeletons() const { return skeletons_; }
  std::map<uint64_t, Character>& characters() { return characters_; }

  // The same object for as long as the pose stays the same.
  const std::shared_ptr<const QuantizedPose>& Quantized(Character& character) const;

 private:
  class Refusals;

  // roster_ticks.cc
  absl::Status SetRig(const std::string& name, const v1::Rig& rig, const Path& path);
  void ReadTick(const v1::Tick& tick, const v1::Frame& frame);
  void ReadBlock(const v1::Block& block, const Path& path, const Refusals& refusals);
  void Spawn(uint64_t id, const std::string& rig);
  void Update(const v1::SessionUpdate& update, Character& character);

  // roster_frames.cc
  absl::Status ReadFrame(const v1::Frame& frame);
  absl::Status ReadResult(const v1::SessionResult& result);
  absl::Status ReadResults(const v1::ResultBlock& block);
  absl::StatusOr<Character*> StartResult(uint64_t id);

  double metre_ = 1;  // In world units, as is the tolerance.
  double tolerance_ = 0;
  v1::Output output_;
  uint32_t longest_period_ = 1;  // Of the levels of detail.
  uint64_t tick_ = 0;
  double seconds_ = 0;
  uint64_t last_epoch_ = 0;

  std::deque<Precision> skeletons_;
  absl::flat_hash_map<std::string, uint32_t> skeleton_of_rig_;
  absl::flat_hash_map<std::string, Transformd> entities_;
  std::map<uint64_t, Character> characters_;
};

struct Source::State {
  Roster roster;
  uint32_t encoders = 0;
};

}  // namespace sinew::replication

// What a scene's sessions did, tick by tick, in the form that animation files need.
//
// A TakeRecorder looks at the scene after each tick. It asks for every bone itself, so a take does
// not depend on the output that the scenario asks for. glb_export.h and bvh_export.h write it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/scene.h"

namespace sinew {

// In its parent's space.
struct JointPose {
  std::array<float, 3> translation = {0, 0, 0};
  std::array<float, 4> rotation = {0, 0, 0, 1};
  std::array<float, 3> scale = {1, 1, 1};
};

struct TakeJoint {
  std::string name;
  std::optional<size_t> parent;
  JointPose rest;
};

// One session, for all the time that it has one skeleton.
struct Performer {
  // The pose of every joint at its `key`th frame.
  std::span<const JointPose> Pose(size_t key) const {
    return std::span(poses).subspan(key * joints.size(), joints.size());
  }

  std::string rig;
  // The first is the session's root, in a world of metres with +Y up. Then come the rig's bones,
  // depth first.
  std::vector<TakeJoint> joints;
  std::vector<size_t> frames;  // Those in which it exists, rising.
  std::vector<JointPose> poses;
};

struct Take {
  std::vector<double> seconds;  // Of each frame, rising from 0.
  std::vector<Performer> performers;
};

inline constexpr uint64_t kMostJointPoses = 20'000'000;

class TakeRecorder {
 public:
  // With no `sessions`, it records them all.
  explicit TakeRecorder(std::vector<uint64_t> sessions, uint64_t most_poses = kMostJointPoses)
      : sessions_(std::move(sessions)), most_poses_(most_poses) {}

  // `scene` has just stepped `tick`. If no time has passed, its frame replaces the last.
  absl::Status Add(const Scene& scene, const v1::Tick& tick);
  // From the first frame that has a performer to the last. Refuses a session that never was.
  absl::StatusOr<Take> Finish() &&;

 private:
  struct Skeleton {
    std::vector<TakeJoint> joints;
    std::vector<size_t> bones;  // For each joint but the first, its index in Rig.bones.
    size_t id = 0;              // The same for rigs that have the same bones.
  };

  void ReadRigs(const Scene& scene);
  void StartFrame(double dt);
  void AddBlock(const v1::ResultBlock& block);
  Performer& PerformerOf(uint64_t session, const std::string& rig);

  std::vector<uint64_t> sessions_;
  uint64_t most_poses_;
  uint64_t poses_ = 0;
  double now_ = 0;
  JointPose world_;                            // From the scene's units and up to the take's.
  std::map<std::string, Skeleton> skeletons_;  // By rig.
  v1::Output output_;
  std::map<std::string, size_t> skeleton_ids_;         // By their bones, serialised.
  std::map<uint64_t, std::map<size_t, size_t>> cast_;  // Performers, by session and Skeleton.id.
  Take take_;
};

}  // namespace sinew

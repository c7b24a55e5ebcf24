// Poses over time, and playing a rig to get them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sinew/v1/tick.pb.h"
#include "tests/support/motion/terrain.h"
#include "tests/support/motion/world_pose.h"

namespace sinew::test {

// Poses at a steady rate. There is at least one.
struct Motion {
  const JudgedBody& body() const { return poses.front().body(); }
  // Without its first and last seconds.
  Motion Trimmed(double start_seconds, double end_seconds = 0) const;
  // Of a point over the terrain, in the body's centimetres.
  double Height(const Eigen::Vector3d& point) const;

  std::vector<WorldPose> poses;
  double hz = 60;
  Terrain terrain;
};

struct PlayOptions {
  double seconds = 1;
  double hz = 60;
  std::string state;  // Played from the first tick, if it is not empty.
  Terrain terrain;
  double metres_per_unit = 1;
};

// Fills in the update of tick `index`, which ends `seconds` after the start.
using Director = std::function<void(double seconds, size_t index, v1::SessionUpdate& update)>;

// One session, which starts at the origin facing +Z. It throws if the rig is refused, or a frame
// has an error.
Motion Play(const v1::Rig& rig, const PlayOptions& options, const Director& direct = {});

// The rig with only these clips, which compiles sooner.
v1::Rig WithClips(v1::Rig rig, const std::vector<std::string>& clips);

}  // namespace sinew::test

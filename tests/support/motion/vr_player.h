// A player in a headset, acted out or captured, and the avatar that its trackers drive.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/support/motion/measures.h"
#include "tests/support/motion/smooth_paths.h"

namespace sinew::test {

// In the world.
struct Tracked {
  Eigen::Vector3d place;
  Eigen::Quaterniond rotation;
};

using Slots = std::vector<std::string>;
using Trackers = std::map<std::string, Tracked>;

// The first 3, 5, 6 or 10 of: the head, the hands, the feet, the hips, the elbows and the knees.
Slots TrackedPoints(size_t count);
Trackers TrackersOf(const WorldPose& pose, const Slots& slots);
// Each changes `slots`, or else all.
Trackers Shifted(Trackers trackers, const Eigen::Vector3d& way, const Slots& slots = {});
Trackers Turned(Trackers trackers, double degrees, const Eigen::Vector3d& axis,
                const Eigen::Vector3d& about, const Slots& slots = {});
// Fills their slots, and empties those of the other trackers.
void Send(const Trackers& trackers, v1::SessionUpdate& update);

// The rig, with an avatar's whole configuration for its solver.
v1::Rig AsAvatar(v1::Rig rig);

// A given head leaves the legs less freedom than a root does.
inline constexpr Measures kSteppingLimits = {10, 85, 3.5, 100, 4, 14, 300, 100, 3, 0, 4};

struct Performance {
  // The farthest that one of these bones is from its tracker, in the body's centimetres.
  double Miss(const Slots& slots) const;

  Motion motion;
  std::vector<Trackers> sent;  // For each pose.
};

using Script = std::function<Trackers(double seconds)>;

// The first 0.4 s are left out. `direct` adds to each update.
Performance Perform(const v1::Rig& avatar, const Script& script, const PlayOptions& options,
                    const Director& direct = {});

// A person of the avatar's own size, who stands at the origin and faces +Z.
struct VrPlayer {
  VrPlayer(std::string body_name, const v1::Rig& rig);

  // A point from between the shoulders, in metres for an arm as long as the mannequin's.
  Eigen::Vector3d Reach(Side side, const Eigen::Vector3d& out_up_ahead) const;
  // Stands for 0.5 s, goes smoothly from `pose(0)` to `pose(1)`, and holds that, on a level floor.
  Performance Act(const std::function<Trackers(double part)>& pose, double seconds = 2,
                  double hold = 1.5, double hz = 60) const;

  std::string name;
  v1::Rig avatar;
  WorldPose stood;
  double size;
  Eigen::Vector3d head;
  Trackers ready;  // With the hands ahead, and their thumbs up.
};

// The mannequin and then, if they are there, a chibi, a VRM model that faces -Z, and a figure with
// bent knees and no collar bones. None has clips.
const std::vector<VrPlayer>& VrPlayers();

// A capture, and its own skeleton driven by some of its points, both from half a second in.
struct Likeness {
  Motion real;
  Performance avatar;
  double error;  // The mean over all 22 joints, in true centimetres.
};

Likeness Rebuild(const std::string& capture, size_t points);

// The captures that the avatar's constants were chosen on, and the others.
const std::vector<std::string>& AvatarFittedCaptures();
const std::vector<std::string>& AvatarHeldOutCaptures();

}  // namespace sinew::test

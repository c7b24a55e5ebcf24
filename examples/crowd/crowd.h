// The game's side of the demo: mannequins on a grid, each reaching for two moving points.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/v1/frame.pb.h"
#include "sinew/v1/rig.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::demo {

inline constexpr int kTicksPerSecond = 60;

// Where the hands of one frame are.
struct Hands {
  size_t reaching = 0;     // Their weight has had time to reach 1.
  size_t fading = 0;       // Neither at rest nor on the target.
  double worst_error = 0;  // Of those reaching, in metres.
};

class Crowd {
 public:
  explicit Crowd(size_t size);

  // Ticks count from 1. The first opens the scene and spawns the crowd.
  v1::Tick MakeTick(int number) const;

  // Finds the hands by forward kinematics from the returned rotations, in double precision.
  absl::StatusOr<Hands> Measure(const v1::Frame& frame) const;

 private:
  struct Arm {
    const char* side;
    double outward;          // Along X.
    std::vector<int> chain;  // From the top of the skeleton to the hand.
  };

  static Eigen::Vector3d Target(size_t character, const Arm& arm, int tick);
  Eigen::Vector3d HandPosition(const Arm& arm, const std::vector<Eigen::Quaterniond>& pose) const;

  v1::Rig rig_;
  std::array<Arm, 2> arms_;
  std::vector<uint64_t> ids_;
};

}  // namespace sinew::demo

// What a clip's feet do: whether they step or stand, how many strides a lap has, and when in a
// stride each foot swings.
//
// Each foot's path over a lap is found by forward kinematics, and any steady travel is taken out.
// The strongest harmonic of the paths gives the number of strides. The clip is a gait if that
// harmonic is most of the motion, the feet go backward together while they are lowest, and they
// take turns. Backward is the clip's own, so a strafe or a retreat is in step with a walk when the
// same foot bears the body.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "solvers/animation/bone_tracer.h"
#include "solvers/animation/lap.h"
#include "solvers/core/compiler.h"

namespace sinew {

struct Gait {
  static constexpr size_t kMostFeet = 8;

  // After `s` strides, a foot is about cosine * cos(2 pi s) + sine * sin(2 pi s) legs' lengths
  // ahead of its mean place. So it lands near the peak, and is in mid-stance a quarter later.
  struct Swing {
    double cosine = 0;
    double sine = 0;
  };

  double strides = 1;                   // In a lap. Whole, if the lap ends as it starts.
  std::array<Swing, kMostFeet> swings;  // In the rig's order of feet. 0 for one that does not step.
};

// Add this to a place in `from`, in strides, for the place in `to` whose feet agree best with it.
// It is from -0.5 to 0.5, and exactly 0 for two gaits that were made in step.
double StridesBetween(const Gait& from, const Gait& to);

// The ends of the skeleton that rest in the lowest quarter of its height, lowest first.
BonePath LowestEnds(const Skeleton& skeleton, const Vec3d& up);

struct Footwork {
  std::shared_ptr<const Gait> gait;  // Null if it is none.
  bool stands = false;               // It is no gait, and some foot is still for most of the time.
};

class GaitFinder {
 public:
  // The feet are the roles' two or, without those, the lowest ends of the skeleton.
  explicit GaitFinder(const Compiler& compiler);

  Footwork Find(const Clip& clip, const Lap& lap);

 private:
  // For each foot, its place in legs' lengths at `count` + 1 even times, from the lap's start to
  // its end.
  std::vector<std::vector<Vec3d>> TraceFeet(const Clip& clip, const Lap& lap, size_t count) const;

  Vec3d forward_;
  Vec3d up_;
  BonePath feet_;
  BoneTracer tracer_;
  double leg_length_ = 0;
  uint64_t work_ = 0;
};

}  // namespace sinew

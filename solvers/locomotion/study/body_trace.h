// A body's pelvis and feet through a clip, in the body's axes and in legs' lengths.
#pragma once

#include <vector>

#include "solvers/animation/bone_tracer.h"
#include "solvers/locomotion/walking_body.h"

namespace sinew {

struct TracedFrame {
  // As in gait_style.h.
  struct Foot {
    Planar place;
    float lift;
    float yaw;
    float pitch;
  };

  Vec3d pelvis;
  float heading;  // Of the hips.
  float stature;  // The height of the head, or without one of the pelvis.
  std::array<Foot, kMostWalkingLegs> feet;
};

// At even times. The last is at the end of the stretch.
using BodyTrace = std::vector<TracedFrame>;

class BodyTracer {
 public:
  BodyTracer(const WalkingBody& body, const Compiler& compiler);

  size_t node_count() const { return bones_.node_count(); }
  // `count` + 1 frames, or none if a pose is past all reason.
  BodyTrace Trace(const Clip& clip, double start, double seconds, size_t count) const;

 private:
  const WalkingBody& body_;
  BoneTracer bones_;
};

}  // namespace sinew

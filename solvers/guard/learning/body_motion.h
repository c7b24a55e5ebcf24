// What a clip does to the body as a whole, for learning its limits.
#pragma once

#include <vector>

#include "solvers/animation/clip_sampler.h"
#include "solvers/guard/learning/body_shape.h"

namespace sinew {

// Of the points that it is given, keeps the farthest along each of 98 directions. Their hull falls
// short of that of all the points by under 2% of its size.
class Outline {
 public:
  void Add(const Vec3d& point);
  void Add(const Outline& other);
  // Each once.
  std::vector<Vec3d> Points() const;

 private:
  struct Farthest {
    double along;
    Vec3d point;
  };

  std::vector<Farthest> farthest_;  // Empty, or one for each direction.
};

struct BodyMotion {
  // At no more than `most_frames` evenly spaced times.
  static BodyMotion Of(const Clip& clip, size_t most_frames, const BodyShape& shape,
                       ClipSampler& sampler);
  // There must be a frame.
  static BodyMotion Of(std::vector<Placement> frames, double frame_seconds, const BodyShape& shape);

  // The trunk's lean, and the heights of the hips and the head over the floor.
  struct Posture {
    // The greater lean, and the lower heights.
    void Extend(const Posture& other);

    double lean_degrees = 0;
    double hips = kNoLimit;
    double head = kNoLimit;
  };

  static Posture PostureOf(const Placement& frame, const BodyShape& shape);

  std::vector<Placement> frames;
  double frame_seconds = 0;
  Outline hips;
  Outline head;
  Outline trunk;      // In the frame of the hips: what a layer takes from the clip.
  Posture extreme;    // Of all frames.
  Posture sustained;  // What it keeps up for half of its length, or holds at its end.
  bool goes_down = false;
  bool ends_down = false;
  bool travels = false;  // It takes the hips far from the root.
  double speed = 0;      // See SustainedSpeed.
  double degrees_per_second = 0;
  double twist_degrees = 0;
};

}  // namespace sinew

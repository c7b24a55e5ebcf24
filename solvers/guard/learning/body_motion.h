// What a clip does to the body as a whole, for learning its limits.
#pragma once

#include <vector>

#include "solvers/animation/clip_sampler.h"
#include "solvers/guard/learning/body_shape.h"

namespace sinew {

struct BodyMotion {
  // At no more than `most_frames` evenly spaced times.
  static BodyMotion Of(const Clip& clip, size_t most_frames, const BodyShape& shape);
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

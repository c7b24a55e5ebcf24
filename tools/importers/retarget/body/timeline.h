// The frames at which a clip is retargeted, and filters over them. A clip that loops is filtered
// round its seam, so that it still loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sinew/v1/animation.pb.h"
#include "tools/importers/retarget/body/body.h"

namespace sinew::retarget {

class Timeline {
 public:
  // Even steps from the clip's first key to its last. They fall on its keys if those are even, and
  // there are 30 to 120 in a second.
  explicit Timeline(const v1::Clip& clip);

  size_t size() const { return size_; }
  double step() const { return step_; }
  std::vector<float> Times() const;

  // Notes whether the body ends as it starts, or a frame short of that, wherever it has got to.
  void FindLoop(const Body& body, const std::vector<Pose>& poses);

  // Units a second, at each frame.
  std::vector<Vector3d> Velocities(const std::vector<Vector3d>& path) const;
  // The weighted mean of the values within `seconds` of each.
  template <typename Value>  // A double or a Vector3d.
  std::vector<Value> Blurred(const std::vector<Value>& values, double seconds) const;
  // A smooth curve that is nowhere below the values.
  std::vector<double> Envelope(const std::vector<double>& values, double seconds) const;

  // One frame's step to the next, for Follow.
  struct Step {
    Vector3d move = Vector3d::Zero();
    double firmness = 0;  // 0 to 1.
  };
  // An offset that makes each step as far as that is firm, and otherwise eases back to nothing in
  // about `seconds`. It is a least-squares fit, so it also starts early on what is to come.
  std::vector<Vector3d> Follow(const std::vector<Step>& steps, double seconds) const;

  // The frame that is so many after `frame`: round a loop, or else no further than the ends.
  size_t After(size_t frame, int64_t count) const;

 private:
  int64_t FramesIn(double seconds) const;

  double start_ = 0;
  double step_ = 1;
  size_t size_ = 1;
  size_t period_ = 0;  // The frames in a lap, if it loops.
};

}  // namespace sinew::retarget

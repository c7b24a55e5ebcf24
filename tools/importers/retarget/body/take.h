// One clip on one body, as poses in body space.
#pragma once

#include <array>
#include <vector>

#include "tools/importers/retarget/body/body.h"
#include "tools/importers/retarget/body/timeline.h"

namespace sinew::retarget {

struct Take {
  Body body;
  Timeline timeline;
  std::vector<Pose> poses;  // One for each frame.
};

// A body that was built for its clips is trusted. Of a capture, or a posed rest pose, much is
// unknown, and is learnt from the clip: how the limbs bend, how the feet lie when flat, and which
// way is up. The take then starts at the origin, on a level floor at height 0. It has no poses if
// the clip's numbers are not finite, or absurd.
Take ReadTake(const Body& body, const v1::Clip& clip, const Timeline& timeline, bool captured);

// For each frame, how fast each foot goes over the ground, by its slower end. Under a gait that is
// made in place, the ground moves.
std::array<std::vector<double>, 2> FootSpeeds(const Take& take);

// The height of the lower end.
inline double HeightOf(const Sole& sole) { return std::min(sole[kHeel].y(), sole[kToe].y()); }

}  // namespace sinew::retarget

// What the judge measures of a motion, and what real people's motion scores. Lengths are in the
// body's centimetres. Differences in time are taken over 1/30 s, or as near as the rate allows.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/motion/motion.h"

namespace sinew::test {

// Of a humanoid. A foot is near the ground while its heel or its toe is within 2.5 cm of it. Of two
// such feet the slower bears the body, and a foot's speed is that of its slower end.
struct Measures {
  double slide = 0;          // cm/s: the bearing foot's mean speed, away from any flight.
  double planted = 0;        // % of ticks on which that is under 30 cm/s. A body that hovers has 0.
  double depth = 0;          // cm: the deepest that a heel or a toe is in the ground.
  double inside = 0;         // % of ticks on which one is over 2 cm deep.
  double trunk_leap = 0;     // cm: the largest Leap of the hips and the head.
  double leg_leap = 0;       // cm: the same of the knees and the ankles.
  double jerk = 0;           // m/s³: of the hips, as a root mean square.
  double knees_locked = 0;   // % of ticks on which a knee is within 1° of straight.
  double knee_backward = 0;  // Degrees past straight.
  double arm_in_trunk = 0;   // cm: the most of ArmInTrunk.
  double leg_gap = 0;        // cm: the least between the legs' bones, from the knees down.
};

struct NamedMeasure {
  std::string_view name;
  double Measures::* value;
  bool more_is_better = false;
};

inline constexpr auto kNamedMeasures = std::to_array<NamedMeasure>({
    {"slide", &Measures::slide},
    {"planted", &Measures::planted, true},
    {"depth", &Measures::depth},
    {"inside", &Measures::inside},
    {"trunk leap", &Measures::trunk_leap},
    {"leg leap", &Measures::leg_leap},
    {"jerk", &Measures::jerk},
    {"knees locked", &Measures::knees_locked},
    {"knee backward", &Measures::knee_backward},
    {"arm in trunk", &Measures::arm_in_trunk},
    {"leg gap", &Measures::leg_gap, true},
});

Measures Measure(const Motion& motion);

// The worst that each measure may be. Every capture of its kind is within them: see JudgeTest.
inline constexpr Measures kStandingLimits = {2, 98, 3.5, 100, 3, 5, 180, 100, 3, 0, 4};
inline constexpr Measures kWalkingLimits = {10, 85, 3.5, 100, 3, 14, 180, 5, 3, 0, 4};
inline constexpr Measures kRunningLimits = {40, 10, 4, 100, 6, 32, 700, 5, 3, 0, 4};

// A line for each measure that is past its limit, such as "slide 12.3 is past 10".
std::vector<std::string> Faults(const Measures& measures, const Measures& limits);
// The worse of each measure. It loosens limits to what a stylised clip scores by itself.
Measures WorseOf(const Measures& a, const Measures& b);

// These serve any rig.

// The largest second difference of a joint's place. A pop shows as its own size, and smooth motion
// as little.
double Leap(const Motion& motion, const std::vector<std::string>& bones);
// The farthest that one of the joints goes in a tick, and the most degrees that one of them turns.
double LongestMove(const Motion& motion, const std::vector<std::string>& bones);
double LargestTurn(const Motion& motion, const std::vector<std::string>& bones);
// The mean distance between a joint's places in one motion at two rates, at the slower one's ticks.
// The faster rate is a multiple of the slower.
double MeanGap(const Motion& slow, const Motion& fast, const std::string& bone);

// How deep a point is in the terrain, by the shortest way out: up, or else sideways from a step.
double Depth(const Motion& motion, const Eigen::Vector3d& point);
// How deep an elbow or a wrist is in a capsule round the spine, two thirds as wide as the
// shoulders.
double ArmInTrunk(const WorldPose& pose);

}  // namespace sinew::test

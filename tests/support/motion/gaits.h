// Bodies in each of their gaits, and courses to take them over with default grounding.
#pragma once

#include <string>
#include <vector>

#include "tests/support/motion/measures.h"

namespace sinew::test {

// A clip that is played in place, while the root moves as fast as its feet say.
struct Gait {
  std::string Name() const { return body + " " + clip; }

  std::string body;
  std::string clip;
  v1::Rig rig;               // With that clip alone, and no solver.
  double size = 1;           // As in JudgedBody.
  double speed = 0;          // In metres a second; 0 for an idle.
  double degrees = 0;        // The way that it goes, from the way that it faces, toward its left.
  const Measures* limits{};  // For standing, walking or running.
  Measures own;              // What the clip scores on a level floor, with no solver.
};

// Whether the public models are there. The mannequin needs none.
bool HasPublicBodies();
// The mannequin's, and those of Rogue.glb, CesiumMan.glb and Quaternius's library if they are
// there.
const std::vector<Gait>& Gaits();
// Such as "mannequin walk". It throws if there is none.
const Gait& GaitNamed(const std::string& name);

// It goes along the Z axis, and rises toward +Z. An idle stands in the middle of it, facing across
// and a little up or down.
struct Course {
  bool has_stairs() const { return rise > 0; }

  std::string name;
  bool down = false;
  double slope_degrees = 0;
  // In metres, for a body of the mannequin's size. The stairs have a level floor at each end.
  double rise = 0;
  double tread = 0;
  // The root has `stand_on_ground`. Otherwise it rides a ramp through the middles of the treads.
  bool stood = false;
};

// Level ground, and up and down each of a slope of 15 degrees and stairs of 17 by 30 cm.
const std::vector<Course>& Courses();
const Course& CourseNamed(const std::string& name);

struct TravelOptions {
  bool lock = false;
  double hz = 30;
  double pace = 1;   // Multiplies the speeds of both the clip and the root.
  double haste = 1;  // Multiplies the root's again, so the feet slide.
  double askew_degrees = 0;
  double start = 0;  // Metres of the body's size by which it starts farther back.
};

// The motion, without the moment in which it starts.
Motion Travel(const Gait& gait, const Course& course, const TravelOptions& options = {});

// The limits of the gait's kind, loosened to what the clip itself scores. On stairs a walk need be
// planted for only 75% of the time, since a foot that comes down a step lands late.
Measures LimitsFor(const Gait& gait, const Course& course);

}  // namespace sinew::test

// Pictures of a motion, for judging it by eye.
#pragma once

#include <string>

#include "tests/support/motion/motion.h"

namespace sinew::test {

// An SVG file of `frames` evenly spaced poses, each over the terrain's profile: a row from the
// side, in which +Z is to the right, and a row from the front. Left limbs are blue and right ones
// red. A heel or a toe that is over 1 cm deep is ringed.
void WriteFilmStrip(const Motion& motion, const std::string& title, const std::string& path,
                    int frames = 12);

}  // namespace sinew::test

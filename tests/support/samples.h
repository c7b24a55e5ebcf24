// Judges what this build makes of the sample files that a version stored.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include "sinew/engine/version.h"
#include "sinew/v1/frame.pb.h"

namespace sinew::test {

// A later version may have corrected a solver, but it goes on with the same clips, inputs and
// weights. So most bones must be where the sample's version put them, and all if it is this one.
inline void ExpectLikeSample(const v1::Pose& now, const v1::Pose& stored,
                             const std::filesystem::path& samples) {
  ASSERT_GT(stored.rotations_size(), 0);
  ASSERT_EQ(now.rotations_size(), stored.rotations_size());
  const int bones = stored.rotations_size() / 4;
  int alike = 0;
  for (int bone = 0; bone < bones; ++bone) {
    float gap = 0;
    for (int i = 4 * bone; i < 4 * bone + 4; ++i) {
      gap = std::max(gap, std::abs(now.rotations(i) - stored.rotations(i)));
    }
    alike += gap < 0.01F ? 1 : 0;
  }
  EXPECT_GE(alike, samples.filename() == Version() ? bones : bones * 2 / 3);
}

}  // namespace sinew::test

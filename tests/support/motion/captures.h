// Real motion: one man's captures from ACCAD, The Ohio State University (CC BY 3.0).
#pragma once

#include <string>
#include <vector>

#include "tests/support/motion/measures.h"

namespace sinew::test {

bool HasCaptures();

// His skeleton in metres, with roles. At rest he stands on the origin, facing +Z.
const v1::Rig& CapturedRig();

// Such as "B3_Walk", on that rig, over a level floor at height 0.
Motion ReadCapture(const std::string& name);

// Without its first and last 0.1 s, in which he runs into the cameras' view and out of it.
Measures MeasureCapture(const std::string& name);

struct CaptureKind {
  std::string name;
  const Measures* limits;
  std::vector<std::string> captures;
};

// Standing, walking and running.
const std::vector<CaptureKind>& CaptureKinds();

}  // namespace sinew::test

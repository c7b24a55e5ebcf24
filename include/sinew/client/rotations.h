// Columns of rotations in any v1::RotationFormat, which geometry.proto describes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sinew/v1/geometry.pb.h"

namespace sinew {

// `rotations` has x, y, z, w for each, at unit length.
std::string PackRotations(std::span<const float> rotations, v1::RotationFormat format);

// x, y, z, w for each whole rotation in `column`.
std::vector<float> UnpackRotations(const std::string& column, v1::RotationFormat format);

}  // namespace sinew

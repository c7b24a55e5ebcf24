// Version 1 of meshopt's attribute codec, from appendix A of KHR_meshopt_compression. The
// meshoptimizer library decodes all the rest, but this only from its 0.23, which Debian 12 lacks.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace sinew {

bool IsMeshoptV1(std::string_view packed);

// Fills `elements`, which are `stride` bytes each: a multiple of 4, up to 256. False if the data is
// damaged.
bool DecodeMeshoptV1(std::string_view packed, size_t stride, std::span<char> elements);

}  // namespace sinew

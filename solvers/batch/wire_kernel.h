// Between lanes and columns of bytes, in which each session has a row.
#pragma once

#include <array>
#include <string_view>

#include "solvers/skeleton/pose.h"

namespace sinew {

// Where each lane's row starts. None is null, and none need be aligned.
using RowsIn = std::array<const char*, kLanes>;
using RowsOut = std::array<char*, kLanes>;

// As RotationFormat in geometry.proto.
enum class Packing : uint8_t { kFloats, kBits32, kBits48 };

constexpr size_t BytesOf(Packing packing) {
  constexpr std::array<size_t, 3> kBytes = {16, 4, 6};
  return kBytes[static_cast<size_t>(packing)];
}

// Whether every number in `bytes` is from -most to most. NaN is not.
bool FloatsAreWithin(std::string_view bytes, float most);
bool DoublesAreWithin(std::string_view bytes, double most);

// Reads item `i` of each row in `lanes` to first[bones[i]], or to first[i] if `bones` is null.
// Returns the lanes that got a rotation whose length is not 1.
LaneMask ReadRotations(const RowsIn& rows, Packing packing, const uint32_t* bones, size_t count,
                       LaneMask lanes, Rows<Quatf>* first);

// Each writes first[bones[i]] as item `i` of every row, counting from `offset` bytes into it.
// There is at least one bone.
void WriteRotations(const Rows<Quatf>* first, BoneSpan bones, Packing packing, const RowsOut& rows,
                    size_t offset);
void WriteVectors(const Rows<Vec3f>* first, BoneSpan bones, const RowsOut& rows, size_t offset);

// Copies `bones` of `pose` to first[bone], in `lanes`.
void CopyRotations(const PoseView& pose, BoneSpan bones, LaneMask lanes, Rows<Quatf>* first);

// Stirs `lines` cache lines of 32-bit words into each lane's sum. A change to one word always
// shows.
void Stir(const void* words, size_t lines, Rows<uint64_t>& sums);

}  // namespace sinew

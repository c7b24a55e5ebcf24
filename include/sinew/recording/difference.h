// Compares a frame with the one that was recorded, bit for bit. Sentences for people are not
// compared, so that a recording outlives a change of wording.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sinew/v1/frame.pb.h"

namespace sinew {

struct Difference {
  uint64_t session = 0;          // 0 if no one session's result differs.
  std::optional<uint32_t> bone;  // An index into Rig.bones, if the frames hold that bone.
  std::string part;              // Such as "rotation", "checksum" or "rays".
  std::string recorded;          // Both in words, or empty if they are too long for that.
  std::string replayed;
};

// That of the lowest session and then the lowest bone, or else of the frame as a whole.
std::optional<Difference> FirstDifference(const v1::Frame& recorded, const v1::Frame& replayed);

// One number for all that FirstDifference compares, over a run of frames.
class RunChecksum {
 public:
  void Add(const v1::Frame& frame);
  std::string ToString() const;

 private:
  uint64_t sum_ = 0xCBF29CE484222325;
};

}  // namespace sinew

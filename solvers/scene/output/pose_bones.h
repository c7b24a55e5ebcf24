// Which bones a result has, for each part of a transform.
//
// MOVING returns those that the rig's clips and solvers can move, and any other that the solved
// pose has off rest, whatever put it there. So what it leaves out is always exactly at rest.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "solvers/animation/clip.h"
#include "solvers/core/schema.h"

namespace sinew {

struct PoseBones {
  const BonePath& operator[](Part part) const { return parts[static_cast<size_t>(part)]; }
  BonePath& operator[](Part part) { return parts[static_cast<size_t>(part)]; }
  bool operator==(const PoseBones&) const = default;

  std::array<BonePath, kParts> parts;  // Each rises.
};

// A part of a bone that the rig cannot move by itself, and the lanes in which it has moved.
struct OffRest {
  bool operator==(const OffRest&) const = default;

  Part part;
  BoneIndex bone;
  LaneMask lanes;
};

// Some parts of some bones, to be listed.
class PartSet {
 public:
  // It starts again, with `bones`.
  void Reset(const PoseBones& bones, size_t bone_count);
  void Add(Part part, BoneIndex bone) { Add(part, {&bone, 1}); }
  void Add(Part part, BoneSpan bones);
  void Add(std::span<const OffRest> off_rest, size_t lane);
  bool HasAny(Part part) const { return (any_ & BitOf(part)) != 0; }
  bool Has(Part part, BoneIndex bone) const { return (bits_[Number(bone)] & BitOf(part)) != 0; }
  // Those that it has or, if not `present`, those that it lacks.
  void List(PoseBones& out, bool present = true) const;

 private:
  static uint8_t BitOf(Part part) { return static_cast<uint8_t>(1U << static_cast<size_t>(part)); }

  std::vector<uint8_t> bits_;
  uint8_t any_ = 0;
};

// What a rig's clips and solvers can move.
PartSet MovingParts(const Schema& schema);

// Adds to `out` those of the parts `among` that `pose` has off rest in `lanes`.
void FindOffRest(const PoseColumns& pose, const PoseBones& among, const CacheLine* batch,
                 LaneMask lanes, std::vector<OffRest>& out);

}  // namespace sinew

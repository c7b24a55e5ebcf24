// Which way round each mix of two rotations goes.
//
// A slerp takes the shorter of two arcs. When its ends pass 180 degrees from each other the other
// arc becomes the shorter, and the result would leap. No rule without memory avoids that, so a
// session remembers the arc of each mix that is wider than 120 degrees, and keeps to that side.
//
// An end that spins would wind the mix up without limit, and the turns would all come out again
// when the weight moved. So at 270 degrees the mix changes to the short arc, and what that changes
// in the result is eased in (inertialization). The part that is still to come is scaled by the
// weight's distance from 0 or 1, which leaves those two weights exact.
//
// Few mixes are so wide, so a session has a short table of them, and it is worked one lane at a
// time.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "solvers/batch/columns.h"
#include "solvers/skeleton/pose.h"

namespace sinew {

// The cosine of half the angle above which a mix is remembered.
inline constexpr float kWideMixCosine = 0.5F;

// Tells one of a session's mixes from the others, from tick to tick.
struct MixName {
  enum class Step : uint8_t {
    kClip,       // A layer's clips so far, and the next.
    kReference,  // The same for their reference poses.
    kLayer,      // What is below a layer or a solver, and its own pose.
    kPose,       // The state machine, and the streamed pose.
    kParent,     // A bone's parent as it is, and as a layer in character space has it.
  };

  BoneIndex bone;
  size_t layer;
  Step step;
  uint32_t clip;
};

struct ArcColumns {
  // A table for so many `mixes`, or as many as one can hold. If its `kind` is kState, a teleport
  // empties it.
  static ArcColumns Declare(const std::string& name, size_t mixes, ColumnKind kind, Layout& layout);

  size_t capacity;
  Column<uint32_t> used;  // A bit for each entry of the table.
  Column<uint32_t> table;
};

// The memory of one batch's sessions, during one update.
class ArcMemory {
 public:
  ArcMemory(const ArcColumns& columns, CacheLine* batch, const Rows<float>& dt);

  // The lanes that came into this update with some mix remembered.
  LaneMask remembering() const { return remembering_; }
  // The places among `bones`, which are at most 16, of those that such a lane may remember.
  LaneMask RememberedAmong(size_t lane, BoneSpan bones) const;
  // The lanes that may remember some mix of `bone`.
  LaneMask Remembering(BoneIndex bone) const {
    return HasBit(any_bones_, bone) ? FindRemembering(bone) : LaneMask();
  }

  // The mix at a `weight` between 0 and 1, or nothing if that is the plain slerp. Call it for each
  // mix that is wide or whose bone is remembered.
  std::optional<Quatf> Mix(size_t lane, const MixName& name, const Quatf& from, const Quatf& to,
                           float weight);

  // Forgets the mixes that this update did not renew.
  void ForgetTheRest();

 private:
  static bool HasBit(uint64_t bits, BoneIndex bone) {
    return ((bits >> Number(bone) % 64) & 1) != 0;
  }
  LaneMask FindRemembering(BoneIndex bone) const;

  const ArcColumns& columns_;
  CacheLine* batch_;
  const Rows<float>& dt_;
  LaneMask remembering_;
  // A bit for each bone that a lane remembers, and that any does. Bones 64 apart share one.
  std::array<uint64_t, kLanes> bones_;
  uint64_t any_bones_ = 0;
  std::array<uint32_t, kLanes> renewed_ = {};
};

}  // namespace sinew

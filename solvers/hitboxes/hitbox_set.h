// Hitboxes are capsules, spheres and boxes that follow a session's bones, for rays to hit.
//
// A rig lists its hitboxes, or has them fitted to its humanoid roles (hitbox_fit.h). Compiling them
// gives a plan, which visits only the bones that carry a hitbox and their ancestors. The kernel
// runs that plan on a batch's solved poses, and writes each hitbox as a few floats that are
// measured from the session's root, so that they stay precise anywhere in the world. Results and
// the history both read those floats through BlendedHitboxes.
#pragma once

#include <memory>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/hitboxes/blended_hitboxes.h"

namespace sinew {

struct HitboxSet {
  std::shared_ptr<const HitboxList> list;
  HitboxPlan plan;
  // A history sets both to 1. A teleport resets the first and a change of rig the second, so while
  // both stand, the session has come from its last record without a jump.
  Column<uint32_t> same_place;
  Column<uint32_t> same_rig;
};

// Null if there are none. It says that their bones are read.
std::unique_ptr<const HitboxSet> CompileHitboxes(const v1::Rig& rig, const Path& path,
                                                 Compiler& compiler);

// The hitboxes of a batch's sessions, in the thread's own memory. It lasts until that thread makes
// another.
class PlacedHitboxes {
 public:
  PlacedHitboxes(const HitboxSet& set, const PoseView& pose, const RootView& root);

  const PlacedRows& rows() const { return rows_; }
  // Each is null, or has room for that lane's numbers.
  void CopyNumbers(const std::array<float*, kLanes>& out) const;
  // Overwrites `out`, in world space. A lane that is not valid has none.
  void Describe(size_t lane, google::protobuf::RepeatedPtrField<v1::Hitbox>& out) const;

 private:
  const HitboxList& list_;
  RootView root_;
  PlacedRows& rows_;
};

}  // namespace sinew

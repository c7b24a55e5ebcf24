// The limits of a whole body, for a guard that lists none.
//
// The regions of the hips and the head cover where the clips put them, and a seeded sample of their
// cross-fades and layers, with a margin for IK. Clips that keep the body up and over its root make
// the lasting envelope. Those that lay it down or carry it away only widen the brief one, which
// holds for as long as the longest of them needs. A rig without clips is taken to stand, crouch,
// lean, jump and roll as a person does.
#pragma once

#include <vector>

#include "sinew/v1/guard.pb.h"
#include "solvers/guard/learning/body_motion.h"
#include "solvers/guard/learning/bone_motion.h"
#include "solvers/guard/limits/body_settings.h"

namespace sinew {

class BodyLearner {
 public:
  // Samples every clip. The shape and the library must outlive it.
  BodyLearner(const BodyShape& shape, const ClipLibrary& library, const Margins& margins,
              const Compiler& compiler);

  // From `clips`, or all if there are none, and the rest pose.
  BodyLimits ForAnyStance(ClipList clips) const;
  // From the stance's clips alone. The game has said that the body is in that stance, so a clip
  // that ends down is a lasting one.
  BodyLimits ForStance(const v1::Guard::Stance& stance, const Path& path, Problems& problems) const;

 private:
  using Motions = std::vector<const BodyMotion*>;

  Motions MotionsOf(ClipList clips) const;
  BodyLimits Learn(Motions motions, bool may_stay_down, bool with_rest) const;
  // Extends `extreme` by what cross-fades and layers do.
  EnvelopeLimits RegionsAbout(const Motions& motions, const Placement& home,
                              BodyMotion::Posture& extreme) const;
  double FloorUnder(double height, double sinking) const;
  double SecondsOutside(const Motions& motions, const EnvelopeLimits& lasting) const;

  const BodyShape& shape_;
  const ClipLibrary& library_;
  double speed_factor_;
  double margin_;  // Of the regions.
  BodyMotion rest_;
  std::vector<BodyMotion> motions_;  // One for each clip, or else a person's.
};

}  // namespace sinew

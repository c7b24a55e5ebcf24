// Picks the idle and the gaits of a locomotion state from among a rig's clips.
//
// A library has many clips that stand or step: crouched, pushing, carrying a torch. Those that are
// not listed must be upright, and of several that would do, the one with the plainest name wins.
#pragma once

#include <optional>
#include <vector>

#include "solvers/locomotion/study/clip_study.h"

namespace sinew {

struct ChosenGaits {
  // Its styles follow the order here: the idle, and then the gaits. There must be a gait.
  GaitSet MakeSet(const WalkingBody& body) const;
  // The first few findings, for a message.
  std::string Summary() const;

  std::optional<StudiedClip> idle;
  std::vector<StudiedClip> gaits;  // The slowest that goes forward is first.
  v1::LocomotionStudy report;
};

// It reports what is wrong with `message`, but not that there is no gait.
ChosenGaits ChooseGaits(const v1::Locomotion& message, const ClipLibrary& library,
                        ClipStudier& studier, const Path& path, const Compiler& compiler);

}  // namespace sinew

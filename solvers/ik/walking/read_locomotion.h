// Checks the Locomotion messages of a rig's states, and compiles them.
#pragma once

#include <optional>
#include <vector>

#include "solvers/ik/walking/walker.h"
#include "solvers/locomotion/study/choose_gaits.h"

namespace sinew {

class LocomotionReader {
 public:
  // `path` is the rig's, and `errors` the count of those from before it.
  LocomotionReader(const v1::Rig& rig, const Path& path, uint64_t errors, Compiler& compiler)
      : rig_(rig), path_(path), errors_(errors), compiler_(compiler) {}

  // A DrivenStateReader, for the animator.
  void ReadState(int index, ClipLibrary& clips, State& state);
  // Once the animator is compiled. Both are null for a rig with no locomotion.
  WalkerStages Finish();

  const std::vector<v1::LocomotionStudy>& studies() const { return studies_; }

 private:
  bool FindBody(const v1::Locomotion& message, const ClipLibrary& clips, const Path& path);
  WalkingState ReadSettings(const v1::Locomotion& message, const Path& path) const;
  bool CanBake(const ChosenGaits& chosen, const Path& path);
  State::Point PointOf(const StudiedClip& studied, ClipLibrary& clips);

  const v1::Rig& rig_;
  const Path& path_;
  uint64_t errors_;
  Compiler& compiler_;
  std::optional<int> first_;  // The first locomotion state.
  uint64_t baked_keys_ = 0;
  WalkerParts parts_;
  std::optional<ClipStudier> studier_;
  std::vector<v1::LocomotionStudy> studies_;
};

}  // namespace sinew

// Makes a clip that loops in place from a stretch that does not. It is resampled, its pelvis is
// recentred, and what each bone's last key lacks of its first is made up along the way.
#pragma once

#include "solvers/locomotion/study/clip_study.h"

namespace sinew {

// Its keys have the times that the stretch has in its clip.
v1::Clip BakeLoop(const StudiedClip& studied, const WalkingBody& body, const Compiler& compiler);

uint64_t MostBakedKeys(const StudiedClip& studied, const Skeleton& skeleton);

// A pose to stand in, for want of an idle: the mean of a gait's cycle, at the gait's full height.
v1::Clip BakeMeanPose(const StudiedClip& gait, const WalkingBody& body, const Compiler& compiler);

}  // namespace sinew

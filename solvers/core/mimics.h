// Ties a rig's mimic joints to their leaders.
#pragma once

#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// Reads each Joint.mimic of `rig` into `joints`, which has the rest of each bone's joint. A mimic
// of a mimic comes to follow the first leader directly.
void ReadMimics(const v1::Rig& rig, const Path& path, const Compiler& compiler,
                std::vector<Joint>& joints);

// Narrows a leader's stops and speed so that `follower` keeps within its own. False, with the stops
// as they were, if no coordinate does that.
bool KeepFollowerLegal(const Joint& follower, Joint& leader);

}  // namespace sinew

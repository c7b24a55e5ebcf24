// Keys are nearly all of an animated rig, and the page needs none of them. They stay in this
// process.
#pragma once

#include <string>

#include "sinew/v1/rig.pb.h"
#include "sinew/v1/scene.pb.h"

namespace sinew::viewer {

// Leaves each clip only its name and its length.
void StripKeys(v1::Rig& rig);
void StripKeys(v1::Scene& scene);

// Gives each stripped clip of `rig` what it has in the rig called `name` in `whole`. A clip that
// the page has added has its own keys.
void RestoreKeys(const v1::Scene& whole, const std::string& name, v1::Rig& rig);

}  // namespace sinew::viewer

// Checks a rig without a scene.
#pragma once

#include <string>
#include <vector>

#include "sinew/engine/limits.h"
#include "sinew/engine/registry.h"
#include "sinew/v1/rig.pb.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

// Every problem of `rig` at once.
v1::CheckRigResponse CheckRig(const v1::Rig& rig, const Registry& types = BuiltInTypes(),
                              const Limits& limits = {});

struct BonePlace {
  std::string name;
  std::string parent;  // Empty at the top.
  int index = 0;       // In Rig.bones.
  int depth = 0;       // 0 at the top.
  v1::Vec3 position;   // In character space, at rest.
};

// The bones as a tree, depth first. It is empty if they do not form one: CheckRig says why.
std::vector<BonePlace> ListBones(const v1::Rig& rig, const Limits& limits = {});

}  // namespace sinew

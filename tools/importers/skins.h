// Many exporters write a skin for each mesh, all with the same joints and matrices. Each would cost
// its own skinning matrices in every frame.
#pragma once

#include <cstddef>

#include "sinew/v1/rig.pb.h"

namespace sinew {

// Adds the skin that has `index` in its file, or lets an earlier one stand for it if that has the
// same bones in the same order, and the same matrices but for rounding. False if it would take the
// rig over the limit skin_bones, and is left out.
bool AddSkin(v1::Skin skin, size_t index, v1::Rig& rig);

}  // namespace sinew

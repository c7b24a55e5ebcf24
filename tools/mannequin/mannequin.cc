#include "sinew/importers/mannequin.h"

#include <array>
#include <string>

#include "tools/mannequin/mannequin_clips.h"

namespace sinew {
namespace {

// Metres from the bone before it.
struct BoneOffset {
  const char* name;
  double x;
  double y;
  double z;
};

constexpr auto kTrunk = std::to_array<BoneOffset>({
    {"hips", 0, 0.98, 0},
    {"spine", 0, 0.1, 0},
    {"chest", 0, 0.12, 0},
    {"upperChest", 0, 0.13, 0},
    {"neck", 0, 0.16, 0},
    {"head", 0, 0.09, 0},
});

using LeftLimb = std::array<BoneOffset, 4>;

constexpr LeftLimb kArm = {{
    {"Shoulder", 0.04, 0.11, 0},
    {"UpperArm", 0.14, 0, 0},
    {"LowerArm", 0.29, 0, -0.02},
    {"Hand", 0.26, 0, 0.02},
}};

constexpr LeftLimb kLeg = {{
    {"UpperLeg", 0.09, -0.06, 0},
    {"LowerLeg", 0, -0.42, 0.025},
    {"Foot", 0, -0.42, -0.025},
    {"Toes", 0, -0.06, 0.13},
}};

template <size_t N>
void AddChain(const std::array<BoneOffset, N>& links, const std::string& side, std::string parent,
              v1::Rig& rig) {
  for (const BoneOffset& link : links) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(side + link.name);
    bone.set_parent(parent);
    v1::Vec3& offset = *bone.mutable_rest()->mutable_translation();
    if (link.x != 0) offset.set_x(side == "right" ? -link.x : link.x);
    offset.set_y(link.y);
    offset.set_z(link.z);
    (*rig.mutable_roles())[bone.name()] = bone.name();
    parent = bone.name();
  }
}

v1::Rig BuildMannequin() {
  v1::Rig rig;
  AddChain(kTrunk, "", "", rig);
  for (const char* side : {"left", "right"}) AddChain(kArm, side, "upperChest", rig);
  for (const char* side : {"left", "right"}) AddChain(kLeg, side, "hips", rig);
  AddCrossbowAndClips(rig);
  return rig;
}

}  // namespace

v1::Rig Mannequin() {
  static const v1::Rig* const kRig = new v1::Rig(BuildMannequin());
  return *kRig;
}

}  // namespace sinew

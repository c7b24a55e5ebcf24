#include "tools/importers/skins.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "sinew/engine/limits.h"

namespace sinew {
namespace {

bool AreEqualSkins(const v1::Skin& a, const v1::Skin& b) {
  const auto& ours = a.inverse_bind_matrices();
  const auto& theirs = b.inverse_bind_matrices();
  if (ours.size() != theirs.size() || !std::ranges::equal(a.bones(), b.bones())) return false;
  // Axes, and then translations, which are in another unit.
  std::array<float, 2> largest = {};
  std::array<float, 2> difference = {};
  for (int i = 0; i < ours.size(); ++i) {
    if (i % 4 == 3) continue;  // The last row is always 0, 0, 0, 1.
    const size_t kind = i % 16 / 12;
    largest[kind] = std::max(largest[kind], std::abs(ours[i]));
    difference[kind] = std::max(difference[kind], std::abs(ours[i] - theirs[i]));
  }
  constexpr float kRounding = 2e-6F;
  return difference[0] <= kRounding * largest[0] && difference[1] <= kRounding * largest[1];
}

}  // namespace

bool AddSkin(v1::Skin skin, size_t index, v1::Rig& rig) {
  uint64_t bones = skin.bones_size();
  for (v1::Skin& earlier : *rig.mutable_skins()) {
    bones += earlier.bones_size();
    if (!AreEqualSkins(earlier, skin)) continue;
    earlier.add_file_skins(static_cast<uint32_t>(index));
    return true;
  }
  if (bones > Limits().skin_bones) return false;
  skin.add_file_skins(static_cast<uint32_t>(index));
  *rig.add_skins() = std::move(skin);
  return true;
}

}  // namespace sinew

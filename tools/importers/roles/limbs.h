// Finds a skeleton's arms and legs.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "tools/importers/rest_skeleton.h"
#include "tools/importers/roles/bone_names.h"

namespace sinew {

struct LimbBones {
  bool has_tip() const { return tip != lower; }

  size_t upper = 0;
  size_t lower = 0;
  // A foot may hang from some other bone than `lower`. With no hand or foot, it is `lower` itself.
  size_t tip = 0;
};

using LimbPair = std::array<LimbBones, 2>;

struct FourLimbs {
  LimbPair arms;
  LimbPair legs;
};

// Left first. `names` has one for each bone. The hierarchy settles what a name leaves open.
std::optional<FourLimbs> LimbsByName(const RestSkeleton& skeleton, std::span<const BoneName> names);

// Two mirrored pairs that stand upright. The first arm is on the side of the first leg. No bone
// gets a place that its name rules out.
std::optional<FourLimbs> LimbsByShape(const RestSkeleton& skeleton,
                                      std::span<const BoneName> names);

// From between the thighs to between the shoulders.
Eigen::Vector3d TrunkOf(const RestSkeleton& skeleton, const FourLimbs& limbs);

// Whether the legs go on from the trunk, as a person's do, and not across it, as a dog's do.
bool StandsUpright(const RestSkeleton& skeleton, const FourLimbs& limbs);

}  // namespace sinew

// The parts of a humanoid that get a hitbox each, and the bones that belong to them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sinew/engine/geometry.h"
#include "sinew/v1/rig.pb.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {

// A part has a space of its own, which owes nothing to its bone's axes. The part's core, a line
// that should be inside it, runs from the origin to `length` along Y. Z is as near to the body's
// forward as it can be, and the unit is the body's size.
struct FittedPart {
  enum class Kind : uint8_t { kHead, kTrunk, kLimb, kHand, kFoot };  // The neck is a limb.

  Vec3d FromCharacter(const Vec3d& point) const {
    const Vec3d offset = (point - origin) * (1 / unit);
    return {Dot(offset, axes[0]), Dot(offset, axes[1]), Dot(offset, axes[2])};
  }
  Vec3d VectorToCharacter(const Vec3d& v) const {
    return (axes[0] * v.x + axes[1] * v.y + axes[2] * v.z) * unit;
  }
  Vec3d ToCharacter(const Vec3d& point) const { return origin + VectorToCharacter(point); }

  std::string role;
  Kind kind;
  size_t bone;
  Vec3d origin;
  std::array<Vec3d, 3> axes;
  double unit;  // From the ankle up to the head joint: 1.5 m in an adult.
  double length;
};

struct BodyParts {
  // The head first, then down the trunk, then the limbs.
  std::vector<FittedPart> parts;
  // For each bone: the part of the nearest bone, at or above it, that has one.
  std::vector<std::optional<size_t>> part_of_bone;
  // For each bone: whether it is in a branch that strays from its part, as a tail's or a cape's is.
  std::vector<bool> strays;
};

// Whether it has the hips, the head and the three bones of each limb.
bool HasHumanoidRoles(const v1::Rig& rig);

// `rig` has those roles, and `skeleton` has its bones. Nothing if the body has no size.
std::optional<BodyParts> FindBodyParts(const v1::Rig& rig, const RestSkeleton& skeleton);

}  // namespace sinew

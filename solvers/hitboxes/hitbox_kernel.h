// Places a batch's hitboxes on its poses, by forward kinematics with 3 x 4 affine matrices. A box's
// axes are then orthonormalised, which leaves out any shear. The same pass finds each session's
// axis-aligned bounds.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

enum class HitboxKind : uint8_t { kCapsule, kSphere, kBox };

// A placed hitbox is this many floats: the fields of its message, in order.
constexpr size_t NumberCount(HitboxKind kind) {
  return kind == HitboxKind::kCapsule ? 7 : kind == HitboxKind::kSphere ? 4 : 10;
}

// In its bone's space.
struct HitboxShape {
  HitboxKind kind = HitboxKind::kSphere;
  Vec3f centre;  // Of a capsule's first end.
  Vec3f other_end;
  float radius = 0;
  std::array<Vec3f, 3> half_axes;  // From a box's centre to three of its faces.
};

// Frame 0 is the root's, and frame i + 1 that of steps[i].
struct HitboxPlan {
  struct Step {
    BoneIndex bone;
    uint32_t parent_frame;
  };
  struct Attachment {
    HitboxShape shape;
    uint32_t frame;
  };

  std::vector<Step> steps;
  std::vector<Attachment> attachments;
};

// A matrix, so that points are exact under any scales.
struct FrameRows {
  Rows<Vec3f> x, y, z, origin;
};

// Measured from the roots' positions, along the world's axes.
struct PlacedRows {
  std::vector<Rows<float>> numbers;
  // They hold each box however it is turned, and so hold every blend of two placings.
  Rows<Vec3f> low, high;
  LaneMask valid;  // The others have scales too extreme for floats.
};

// `frames` and `out.numbers` have room for those of `plan`.
void PlaceHitboxes(const HitboxPlan& plan, const PoseView& pose, const RootView& root,
                   std::span<FrameRows> frames, PlacedRows& out);

// Writes each lane's numbers, of which there are at least four, one after another at its address.
void ScatterNumbers(std::span<const Rows<float>> numbers, char* const* addresses);

// No number of a valid lane is larger.
inline constexpr float kMostHitboxNumber = 1e15F;

}  // namespace sinew

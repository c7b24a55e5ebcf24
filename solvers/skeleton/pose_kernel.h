// Work on a batch's poses.
#pragma once

#include "solvers/skeleton/joint.h"
#include "solvers/skeleton/matrix.h"
#include "solvers/skeleton/skeleton.h"

namespace sinew {

// The last bone of `path`, in the space of the first one's parent.
void Locate(const PoseView& pose, BoneSpan path, TransformRows& out);

// A bone in a list that has its parent, if it has one, earlier.
struct ListedBone {
  BoneIndex bone;
  std::optional<uint32_t> parent;  // Its place in the list.
};

struct PlacedBone {
  Columns<Rows<Vec3f>> matrix;
  Rows<Quatf> rotation;
  Rows<Vec3f> scale;
};

// Each of `bones` in character space, in one pass from the top down. `out` is as long.
void PlaceBones(const PoseView& pose, std::span<const ListedBone> bones, std::span<PlacedBone> out);

// In radians: see HingeAngle, and NearestTurn if `near` is given. That may be `out`.
void MeasureHinge(const PoseView& pose, const Joint& hinge, const Rows<float>* near,
                  Rows<float>& out);

// Where `pose` has turned the joint's bone from `incoming`, makes the turn legal and takes `weight`
// of it.
void LimitAndBlend(const PoseView& pose, const Joint& joint, const Rows<Quatf>& incoming,
                   const Rows<float>& weight);

// The lanes in which any of `bones` has a rotation that is not finite and of unit length.
LaneMask BrokenRotations(const PoseView& pose, BoneSpan bones);

// The lanes in which the scales along some line of bones multiply to more than `most`. Within that,
// forward kinematics cannot overflow. `scratch` has a row for each bone and socket.
LaneMask OverScaled(const PoseView& pose, const Skeleton& skeleton, float most,
                    std::span<Rows<float>> scratch);

}  // namespace sinew

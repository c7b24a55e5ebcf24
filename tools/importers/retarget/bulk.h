// The room that a body's trunk and head take up, which its arms must stay out of.
#pragma once

#include <vector>

#include "tools/importers/retarget/body/body.h"

namespace sinew::retarget {

// Every body has a core round its spine, two thirds as wide as its shoulders. The rig's
// `mesh_hitboxes` add the shapes of its mesh.
class Bulk {
 public:
  Bulk(const v1::Rig& rig, const Body& body);

  // The move that takes a point of an arm's bones toward the outside of the core, or of the mesh.
  // It leads away from the spine, so a point never leaves by the far side.
  Vector3d OutOfCore(const Pose& pose, const Vector3d& point) const;
  Vector3d OutOfMesh(const Pose& pose, const Vector3d& point) const;

 private:
  // The points within `radius` of a box, which may be as thin as a line. It rides a bone.
  struct Shape {
    size_t bone = 0;
    Vector3d centre;
    Quaterniond rotation;
    Vector3d half_size;
    double radius = 0;
  };

  static Shape ShapeOf(const v1::Rig& rig, const v1::Hitbox& hitbox, const Body& body, size_t bone);
  // From the nearest point of the line between the hips and the shoulders.
  Vector3d FromSpine(const Pose& pose, const Vector3d& point) const;

  const Body& body_;
  double core_radius_;
  std::vector<Shape> shapes_;
};

}  // namespace sinew::retarget

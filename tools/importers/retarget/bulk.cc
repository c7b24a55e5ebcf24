#include "tools/importers/retarget/bulk.h"

#include <algorithm>

#include "tools/importers/clips/sampling.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew::retarget {

Bulk::Bulk(const v1::Rig& rig, const Body& body) : body_(body) {
  const auto& [left, right] = body.arms();
  // With a little to spare, for the frames between keys.
  core_radius_ =
      0.35 * (body.rest()[left.upper].position - body.rest()[right.upper].position).norm();
  for (const v1::Hitbox& hitbox : rig.mesh_hitboxes()) {
    const std::optional<size_t> bone = body.Role(hitbox.name());
    if (!bone) continue;
    if (hitbox.name() == "head" || std::ranges::count(body.spine().bones, *bone) != 0) {
      shapes_.push_back(ShapeOf(rig, hitbox, body, *bone));
    }
  }
}

Bulk::Shape Bulk::ShapeOf(const v1::Rig& rig, const v1::Hitbox& hitbox, const Body& body,
                          size_t bone) {
  const Eigen::Affine3d frame = body.skeleton().placement().Affine() *
                                AnimatedChain(PathFromRoot(rig, hitbox.bone()), {}).FrameAt(0);
  const double scale = frame.linear().colwise().norm().maxCoeff();
  Shape shape = {bone, frame * VectorOf(hitbox.sphere().centre()), Quaterniond::Identity(),
                 Vector3d::Zero(), scale * hitbox.sphere().radius()};
  if (hitbox.has_capsule()) {
    const Vector3d start = frame * VectorOf(hitbox.capsule().start());
    const Vector3d end = frame * VectorOf(hitbox.capsule().end());
    shape = {bone, (start + end) / 2, Swing(kUp, end - start), (end - start).norm() / 2 * kUp,
             scale * hitbox.capsule().radius()};
  } else if (hitbox.has_box()) {
    // No body has corners.
    const Eigen::Matrix3d axes = frame.linear() * RotationOf(hitbox.box().rotation());
    const Vector3d half_size = scale * VectorOf(hitbox.box().half_size());
    const double radius = 0.7 * half_size.minCoeff();
    shape = {bone, frame * VectorOf(hitbox.box().centre()),
             Align(kLeft, kUp, axes.col(0), axes.col(1)), half_size.array() - radius, radius};
  }
  const Joint& joint = body.rest()[bone];
  shape.centre = joint.rotation.conjugate() * (shape.centre - joint.position);
  shape.rotation = joint.rotation.conjugate() * shape.rotation;
  return shape;
}

Vector3d Bulk::OutOfCore(const Pose& pose, const Vector3d& point) const {
  const Vector3d from_spine = FromSpine(pose, point);
  return std::max(0.0, core_radius_ - from_spine.norm()) * from_spine.normalized();
}

Vector3d Bulk::OutOfMesh(const Pose& pose, const Vector3d& point) const {
  Vector3d push = Vector3d::Zero();
  for (const Shape& shape : shapes_) {
    const Joint& joint = pose[shape.bone];
    const Vector3d from_centre = point - joint.position - joint.rotation * shape.centre;
    const Vector3d beyond =
        ((joint.rotation * shape.rotation).conjugate() * from_centre).cwiseAbs() - shape.half_size;
    const double depth =
        shape.radius - beyond.cwiseMax(0).norm() - std::min(0.0, beyond.maxCoeff());
    if (depth <= push.norm()) continue;
    const bool in_trunk = std::ranges::count(body_.spine().bones, shape.bone) != 0;
    push = depth * (in_trunk ? FromSpine(pose, point) : from_centre).normalized();
  }
  return push;
}

Vector3d Bulk::FromSpine(const Pose& pose, const Vector3d& point) const {
  const Vector3d& low = pose[body_.hips()].position;
  const Vector3d spine = body_.Shoulders(pose) - low;
  const double part = (point - low).dot(spine) / std::max(spine.squaredNorm(), 1e-12);
  return point - low - std::clamp(part, 0.0, 1.0) * spine;
}

}  // namespace sinew::retarget

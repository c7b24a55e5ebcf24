// The legs that a rig walks on, measured for the footstep planner.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/anatomy/legs.h"
#include "solvers/locomotion/foot_geometry.h"
#include "solvers/locomotion/gait_blend.h"
#include "solvers/math/series.h"

namespace sinew {

struct WalkingLeg {
  LegBones bones;
  SteppingLeg stepping;
  FootGeometry foot;
  Quatd flat;  // The ankle's rotation in character space, when it stands and points forward.
  Planar rest_place;
  float rest_yaw = 0;
};

struct WalkingBody {
  // Between character space and the body's axes: left, up and forward, in legs' lengths.
  Vec3d ToBody(const Vec3d& v) const {
    return Vec3d{Dot(v, left), Dot(v, up), Dot(v, forward)} * (1 / length);
  }
  Vec3d FromBody(const Vec3d& v) const { return (left * v.x + up * v.y + forward * v.z) * length; }

  std::vector<SteppingLeg> SteppingLegs() const;
  // Each foot where it rests.
  GaitStyle StandingAtRest() const;

  std::vector<WalkingLeg> legs;
  BoneIndex pelvis;
  double length = 0;  // The mean of the legs'.
  Vec3d left;         // Unit vectors in character space.
  Vec3d up;
  Vec3d forward;
};

inline Planar OnFloor(const Vec3d& in_body) {
  return {static_cast<float>(in_body.x), static_cast<float>(in_body.z)};
}
inline Vec3d AtHeight(Planar place, double height) { return {place.left, height, place.forward}; }

// `feet` is as Locomotion.feet, of the message at `path`. Nothing after an error.
std::optional<WalkingBody> FindWalkingBody(
    const v1::Rig& rig, const google::protobuf::RepeatedPtrField<std::string>& feet,
    const Path& path, const Compiler& compiler);

}  // namespace sinew

// Numbers at the boundary. Everything that a client sends passes through here, so the rest of the
// engine can take its inputs to be finite and bounded, and its rotations to be of unit length.
#pragma once

#include <cmath>
#include <limits>
#include <optional>

#include "sinew/engine/geometry.h"
#include "sinew/engine/range.h"
#include "sinew/v1/geometry.pb.h"
#include "solvers/base/problems.h"

namespace sinew {

// The product along any line of bones. It keeps forward kinematics far from the largest float.
inline constexpr double kMostCombinedScale = 1e9;

// `rotation` at unit length, or nothing if it is not finite. See Quat in geometry.proto.
std::optional<Quatf> RescaledRotation(const Quatf& rotation);

inline std::optional<Quatf> UnitRotation(const Quatf& q) {
  const float square = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
  return std::abs(square - 1) <= 1.8e-6F ? q : RescaledRotation(q);
}

// Each reader reports a bad value and returns a harmless one, so that checking can go on.
double ReadNumber(double value, const Range& range, const Path& path, Problems& problems);
float ReadFloat(double value, const Range& range, const Path& path, Problems& problems);
Vec3d ReadVector(const Vec3d& vector, const Range& range, const Path& path, Problems& problems);
Vec3d ReadVector(const v1::Vec3& vector, const Range& range, const Path& path, Problems& problems);
Quatf ReadRotation(const Quatf& rotation, const Path& path, Problems& problems);
Quatf ReadRotation(const v1::Quat& rotation, const Path& path, Problems& problems);
// At unit length.
Vec3d ReadDirection(const v1::Vec3& direction, const Path& path, Problems& problems);
// The rotation and scale are rounded to floats, as columns hold them.
Transformd ReadTransform(const v1::Transform& transform, const Path& path, Problems& problems);
// Reports a number that `type` does not list. Proto3 lets any through.
void CheckEnum(int value, const google::protobuf::EnumDescriptor* type, const Path& path,
               Problems& problems);

void Write(const Vec3d& vector, v1::Vec3& out);
void Write(const Quatf& rotation, v1::Quat& out);
void Write(const Transformd& transform, v1::Transform& out);

}  // namespace sinew

#include "solvers/base/values.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace sinew {

std::optional<Quatf> RescaledRotation(const Quatf& rotation) {
  const Quatd q = rotation.As<double>();
  const double length = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  if (!std::isfinite(length)) return std::nullopt;
  if (length == 0) return Quatf{};
  return Quatd{q.x / length, q.y / length, q.z / length, q.w / length}.As<float>();
}

double ReadNumber(double value, const Range& range, const Path& path, Problems& problems) {
  if (range.Holds(value)) return value;
  const std::string mend = absl::StrFormat("give a %snumber from %.9g to %.9g",
                                           range.whole ? "whole " : "", range.min, range.max);
  if (std::isfinite(value)) {
    problems.Error(code::kOutOfRange, path, absl::StrFormat("%g is not allowed; %s", value, mend));
  } else {
    problems.Error(code::kNotFinite, path,
                   absl::StrFormat("it is %s; %s", std::isnan(value) ? "NaN" : "infinite", mend));
  }
  return std::clamp(1.0, range.min, range.max);
}

float ReadFloat(double value, const Range& range, const Path& path, Problems& problems) {
  return static_cast<float>(ReadNumber(value, range, path, problems));
}

Vec3d ReadVector(const Vec3d& vector, const Range& range, const Path& path, Problems& problems) {
  if (range.Holds(vector)) return vector;
  return {ReadNumber(vector.x, range, path.Field("x"), problems),
          ReadNumber(vector.y, range, path.Field("y"), problems),
          ReadNumber(vector.z, range, path.Field("z"), problems)};
}

Vec3d ReadVector(const v1::Vec3& vector, const Range& range, const Path& path, Problems& problems) {
  return ReadVector(Vec3d{vector.x(), vector.y(), vector.z()}, range, path, problems);
}

Quatf ReadRotation(const Quatf& rotation, const Path& path, Problems& problems) {
  const std::optional<Quatf> unit = UnitRotation(rotation);
  if (!unit) {
    problems.Error(code::kNotFinite, path,
                   "the rotation has a NaN or an infinity; give a quaternion x, y, z, w");
  }
  return unit.value_or(Quatf{});
}

Quatf ReadRotation(const v1::Quat& rotation, const Path& path, Problems& problems) {
  return ReadRotation(Quatf{rotation.x(), rotation.y(), rotation.z(), rotation.w()}, path,
                      problems);
}

Vec3d ReadDirection(const v1::Vec3& direction, const Path& path, Problems& problems) {
  const Vec3d vector = ReadVector(direction, kPositionRange, path, problems);
  if (Length(vector) > 1e-30) return Normalized(vector);
  problems.Error(code::kZeroLength, path,
                 R"(a direction cannot have length 0; give one such as {"z": 1})");
  return {0, 0, 1};
}

Transformd ReadTransform(const v1::Transform& transform, const Path& path, Problems& problems) {
  Transformd read = {
      ReadVector(transform.translation(), kPositionRange, path.Field("translation"), problems),
      ReadRotation(transform.rotation(), path.Field("rotation"), problems).As<double>()};
  if (transform.has_scale()) {
    const Vec3d scale = ReadVector(transform.scale(), kScaleRange, path.Field("scale"), problems);
    read.scale = scale.As<float>().As<double>();
  }
  return read;
}

void CheckEnum(int value, const google::protobuf::EnumDescriptor* type, const Path& path,
               Problems& problems) {
  if (type->FindValueByNumber(value) != nullptr) return;
  std::string names;
  for (int i = 0; i < type->value_count(); ++i) {
    absl::StrAppendFormat(&names, "%s%s", i == 0 ? "" : ", ", type->value(i)->name());
  }
  problems.Error(code::kUnknownEnum, path,
                 absl::StrFormat("this version has no value %d; use one of %s", value, names));
}

void Write(const Vec3d& vector, v1::Vec3& out) {
  out.set_x(vector.x);
  out.set_y(vector.y);
  out.set_z(vector.z);
}

void Write(const Quatf& rotation, v1::Quat& out) {
  out.set_x(rotation.x);
  out.set_y(rotation.y);
  out.set_z(rotation.z);
  out.set_w(rotation.w);
}

void Write(const Transformd& transform, v1::Transform& out) {
  Write(transform.translation, *out.mutable_translation());
  Write(transform.scale, *out.mutable_scale());
  Write(transform.rotation.As<float>(), *out.mutable_rotation());
}

}  // namespace sinew

// Between the benchmarks' plain numbers and ozz's.
#pragma once

#include <ozz/base/maths/simd_math.h>
#include <ozz/base/maths/simd_quaternion.h>

#include <stdexcept>

#include "sinew/engine/geometry.h"

namespace sinew::bench {

using ozz::math::Float4x4;
using ozz::math::SimdFloat4;
using ozz::math::SimdQuaternion;

inline SimdFloat4 ToOzz(const Vec3f& v) { return ozz::math::simd_float4::Load(v.x, v.y, v.z, 0); }

inline SimdQuaternion ToOzz(const Quatf& q) {
  return {ozz::math::simd_float4::Load(q.x, q.y, q.z, q.w)};
}

inline Quatf FromOzz(const SimdQuaternion& q) {
  float xyzw[4];
  ozz::math::StorePtrU(q.xyzw, xyzw);
  return {xyzw[0], xyzw[1], xyzw[2], xyzw[3]};
}

template <typename Job>
void RunJob(const Job& job) {
  if (!job.Run()) throw std::runtime_error("ozz refused a job");
}

}  // namespace sinew::bench

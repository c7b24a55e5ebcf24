// A Body in ozz: its skeleton, and the IK of one character.
#pragma once

#include <ozz/animation/runtime/skeleton.h>
#include <ozz/base/maths/soa_transform.h>
#include <ozz/base/memory/unique_ptr.h>
#include <ozz/base/span.h>

#include "tests/benchmarks/cast.h"
#include "tests/benchmarks/ozz/numbers.h"

namespace sinew::bench {

using ozz::math::SoaTransform;

// ozz keeps the rotations of four joints together, a component to a vector.
inline SimdQuaternion RotationOf(const SoaTransform* locals, int joint) {
  const auto* row = reinterpret_cast<const float*>(&locals[joint / 4].rotation) + joint % 4;
  return ToOzz(Quatf{row[0], row[4], row[8], row[12]});
}

inline void SetRotationOf(SoaTransform* locals, int joint, const Quatf& rotation) {
  auto* row = reinterpret_cast<float*>(&locals[joint / 4].rotation) + joint % 4;
  row[0] = rotation.x;
  row[4] = rotation.y;
  row[8] = rotation.z;
  row[12] = rotation.w;
}

class OzzBody {
 public:
  // The new local rotations of the joints that IK turns: two for each limb, then the look-at's.
  using Solved = std::array<SimdQuaternion, 11>;

  explicit OzzBody(const Body& body);

  const ozz::animation::Skeleton& skeleton() const { return *skeleton_; }

  void Solve(const Character& character, ozz::span<const SoaTransform> locals, Solved& solved);
  void Apply(const Solved& solved, SoaTransform* locals) const;
  void AppendRotations(const SoaTransform* locals, Rotations& rotations) const;

 private:
  struct Range {
    int from;
    int to;
  };

  void FindRanges();
  void Reach(const Body::Limb& limb, const Vec3f& target, SimdQuaternion* corrections) const;
  void Look(const Vec3f& target, SimdQuaternion* corrections) const;

  std::array<Body::Limb, 4> limbs_;
  int head_;
  Vec3f gaze_;
  ozz::unique_ptr<ozz::animation::Skeleton> skeleton_;
  std::vector<int> turned_;    // The joints of Solved.
  std::vector<Range> ranges_;  // The joints whose model matrices IK reads.
  std::vector<Float4x4> models_;
};

}  // namespace sinew::bench

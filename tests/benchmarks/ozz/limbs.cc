// ozz is handed its three model matrices ready made, so only its job is timed, and the two products
// that turn its corrections into rotations.
#include <ozz/animation/runtime/ik_two_bone_job.h>

#include <memory>

#include "tests/benchmarks/ozz/numbers.h"
#include "tests/benchmarks/peer.h"

namespace sinew::bench {
namespace {

struct OzzLimb {
  explicit OzzLimb(const LoneLimb& limb)
      : incoming{ToOzz(limb.root), ToOzz(limb.mid)},
        target(ToOzz(limb.target)),
        pole(ToOzz(limb.pole) - ToOzz(limb.position)),
        weight(limb.weight) {
    const auto local = [](const Vec3f& offset, const Quatf& rotation) {
      return Float4x4::FromAffine(ToOzz(offset), ToOzz(rotation).xyzw, ToOzz(Vec3f{1, 1, 1}));
    };
    models[0] = local(limb.position, limb.root);
    models[1] = models[0] * local({limb.upper_length, 0, 0}, limb.mid);
    models[2] = models[1] * local({limb.lower_length, 0, 0}, {});
  }

  Float4x4 models[3];
  SimdQuaternion incoming[2];
  SimdQuaternion solved[2] = {};
  SimdFloat4 target;
  SimdFloat4 pole;
  float weight;
};

void SolveAll(std::vector<OzzLimb>& limbs) {
  SimdQuaternion corrections[2];
  ozz::animation::IKTwoBoneJob job;
  job.mid_axis = ToOzz(Vec3f{0, -1, 0});
  job.start_joint_correction = &corrections[0];
  job.mid_joint_correction = &corrections[1];
  for (OzzLimb& limb : limbs) {
    job.target = limb.target;
    job.pole_vector = limb.pole;
    job.weight = limb.weight;
    job.start_joint = &limb.models[0];
    job.mid_joint = &limb.models[1];
    job.end_joint = &limb.models[2];
    RunJob(job);
    for (int i = 0; i < 2; ++i) limb.solved[i] = limb.incoming[i] * corrections[i];
  }
}

}  // namespace

std::optional<Peer> OzzLimbs(const std::vector<LoneLimb>& limbs) {
  const auto own = std::make_shared<std::vector<OzzLimb>>(limbs.begin(), limbs.end());
  const auto rotations = [own] {
    Rotations all;
    for (const OzzLimb& limb : *own) {
      for (const SimdQuaternion& rotation : limb.solved) all.push_back(FromOzz(rotation));
    }
    return all;
  };
  return Peer{[own] { SolveAll(*own); }, rotations};
}

}  // namespace sinew::bench

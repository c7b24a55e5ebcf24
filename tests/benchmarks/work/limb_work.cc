// Sinew and Eigen take local rotations, a target, a pole and a weight for each character, in the
// layout that suits them, and write two local rotations. Eigen is spared degenerate cases, which
// the kernel pays for.
#include <Eigen/Geometry>
#include <algorithm>
#include <memory>
#include <vector>

#include "solvers/ik/limb/limb_kernel.h"
#include "tests/benchmarks/peer.h"
#include "tests/benchmarks/work.h"

namespace sinew::bench {
namespace {

using Eigen::AngleAxisf;
using Eigen::Quaternionf;
using Eigen::Vector3f;

struct ScalarLimb {
  Vector3f root_position, mid_offset, tip_offset, target, pole;
  Quaternionf root, mid;
  float weight = 1;
  Quaternionf solved_root, solved_mid;
};

void SolveScalar(ScalarLimb& limb) {
  const Vector3f upper = limb.mid_offset;
  const Vector3f lower = limb.mid * limb.tip_offset;
  const Vector3f target = limb.target - limb.root_position;
  const float a = upper.norm();
  const float b = lower.norm();

  const auto angle = [](float cosine) { return std::acos(std::clamp(cosine, -1.0F, 1.0F)); };
  const Vector3f axis = upper.cross(lower).normalized();
  const float turn = angle((target.squaredNorm() - a * a - b * b) / (2 * a * b)) -
                     angle(upper.dot(lower) / (a * b));
  const Quaternionf bend(AngleAxisf(turn, axis));

  const Vector3f aim = target.normalized();
  const Quaternionf swung =
      Quaternionf::FromTwoVectors(limb.root * (upper + bend * lower), aim) * limb.root;
  const Vector3f normal = swung * axis;
  const Vector3f pole = limb.pole - limb.root_position;
  const Quaternionf roll(
      AngleAxisf(std::atan2(-pole.dot(normal), pole.dot(aim.cross(normal))), aim));

  limb.solved_root = roll * swung;
  limb.solved_mid = bend * limb.mid;
  if (limb.weight < 1) {
    limb.solved_root = limb.root.slerp(limb.weight, limb.solved_root);
    limb.solved_mid = limb.mid.slerp(limb.weight, limb.solved_mid);
  }
}

struct LaneLimbs {
  Rows<Quatf> incoming[2];
  Rows<Quatf> rotations[3];
  Rows<Vec3f> translations[3];
  Rows<float> weight;
  TargetRows target;
  TargetRows pole;
  Rows<Vec3f> scales[3];
};

ScalarLimb ToScalar(const LoneLimb& limb) {
  const auto vector = [](const Vec3f& v) { return Vector3f(v.x, v.y, v.z); };
  const auto rotation = [](const Quatf& q) { return Quaternionf(q.w, q.x, q.y, q.z); };
  return {.root_position = vector(limb.position),
          .mid_offset = {limb.upper_length, 0, 0},
          .tip_offset = {limb.lower_length, 0, 0},
          .target = vector(limb.target),
          .pole = vector(limb.pole),
          .root = rotation(limb.root),
          .mid = rotation(limb.mid),
          .weight = limb.weight,
          .solved_root = Quaternionf::Identity(),
          .solved_mid = Quaternionf::Identity()};
}

void CopyToLane(const LoneLimb& limb, size_t lane, LaneLimbs& block) {
  block.incoming[0].Set(lane, limb.root);
  block.incoming[1].Set(lane, limb.mid);
  block.rotations[2].Set(lane, {});
  block.translations[0].Set(lane, limb.position);
  block.translations[1].Set(lane, {limb.upper_length, 0, 0});
  block.translations[2].Set(lane, {limb.lower_length, 0, 0});
  for (Rows<Vec3f>& scale : block.scales) scale.Set(lane, {1, 1, 1});
  block.target.position.Set(lane, limb.target);
  block.pole.position.Set(lane, limb.pole);
  block.target.is.filled |= LaneMask::Only(lane);
  block.pole.is.filled |= LaneMask::Only(lane);
  block.weight.Set(lane, limb.weight);
}

struct LimbCrowd {
  explicit LimbCrowd(const std::vector<LoneLimb>& given)
      : blocks((given.size() + kLanes - 1) / kLanes) {
    for (size_t i = 0; i < given.size(); ++i) {
      limbs.push_back(ToScalar(given[i]));
      CopyToLane(given[i], i % kLanes, blocks[i / kLanes]);
    }
  }

  void SolveWithEigen() {
    for (ScalarLimb& limb : limbs) SolveScalar(limb);
  }

  void SolveOnLanes() {
    // What a scene tells the kernel of sessions that were sent no scales.
    static constexpr uint8_t kScaled[3] = {};
    for (LaneLimbs& block : blocks) {
      std::ranges::copy(block.incoming, block.rotations);
      SolveLimb(shape, {block.target, &block.pole, block.weight},
                {block.rotations, block.translations, block.scales, kScaled});
    }
  }

  Rotations ByEigen() const {
    Rotations rotations;
    for (const ScalarLimb& limb : limbs) {
      for (const Quaternionf& q : {limb.solved_root, limb.solved_mid}) {
        rotations.push_back({q.x(), q.y(), q.z(), q.w()});
      }
    }
    return rotations;
  }

  Rotations ByLanes() const {
    Rotations rotations;
    for (size_t i = 0; i < limbs.size(); ++i) {
      for (const int bone : {0, 1}) {
        rotations.push_back(blocks[i / kLanes].rotations[bone].Get(i % kLanes));
      }
    }
    return rotations;
  }

  LimbShape shape = {.upper = {BoneIndex{0}},
                     .lower = {BoneIndex{2}},
                     .root = {BoneIndex{0}},
                     .mid = {BoneIndex{1}},
                     .tip = {BoneIndex{2}},
                     .straight_axis = {0, 1, 0}};
  std::vector<ScalarLimb> limbs;
  std::vector<LaneLimbs> blocks;
};

Works LimbWorks(int count) {
  const std::vector<LoneLimb> limbs = RandomLimbs(count);
  const auto crowd = std::make_shared<LimbCrowd>(limbs);
  crowd->SolveWithEigen();
  crowd->SolveOnLanes();
  CheckSameRotations(crowd->ByLanes(), crowd->ByEigen(), "Eigen's limbs");
  Works works = {{"limb/scalar", {[crowd] { crowd->SolveWithEigen(); }, 1.0 * count}},
                 {"limb/lanes", {[crowd] { crowd->SolveOnLanes(); }, 1.0 * count}}};
  if (const std::optional<Peer> ozz = OzzLimbs(limbs)) {
    ozz->pass();
    CheckSameRotations(crowd->ByLanes(), ozz->rotations(), "ozz's limbs");
    works["limb/ozz"] = {ozz->pass, 1.0 * count};
  }
  return works;
}

void ConcludeLimbs(Summary& summary) {
  summary.AddRatio("limb_vs_ozz", "limb/ozz", "limb/lanes");
  summary.AddRatio("limb_vs_scalar", "limb/scalar", "limb/lanes");
}

}  // namespace

const Suite kLimbSuite = {"limb", LimbWorks, ConcludeLimbs};

}  // namespace sinew::bench

// Both sides take local rotations, a target, a pole and a weight for each character, in the layout
// that suits them, and write two local rotations. The scalar side is spared scales and degenerate
// cases, which the kernel pays for.
#include <Eigen/Geometry>
#include <algorithm>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include "solvers/ik/limb_kernel.h"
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
  Rows<Vec3f> scales[3];
  TargetRows target;
  TargetRows pole;
  Rows<float> weight;
};

ScalarLimb RandomLimb(std::mt19937& random) {
  std::uniform_real_distribution<float> unit(0, 1);
  std::normal_distribution<float> normal;
  const auto direction = [&] {
    return Vector3f{normal(random), normal(random), normal(random)}.normalized();
  };
  ScalarLimb limb;
  limb.root_position = direction();
  limb.mid_offset = Vector3f(0.25F + 0.1F * unit(random), 0, 0);
  limb.tip_offset = Vector3f(0.25F + 0.1F * unit(random), 0, 0);
  limb.root = AngleAxisf(3 * unit(random), direction());
  limb.mid = AngleAxisf(0.2F + 2 * unit(random), Vector3f::UnitY());
  const Vector3f aim = direction();
  limb.target = limb.root_position + aim * (0.15F + 0.6F * unit(random));
  limb.pole = limb.root_position + aim.cross(direction()).normalized() + aim * unit(random);
  limb.weight = std::min(1.0F, 0.1F + 1.8F * unit(random));  // Half are at full weight.
  return limb;
}

void CopyToLane(const ScalarLimb& limb, size_t lane, LaneLimbs& block) {
  const auto vector = [](const Vector3f& v) { return Vec3f{v.x(), v.y(), v.z()}; };
  const auto rotation = [](const Quaternionf& q) { return Quatf{q.x(), q.y(), q.z(), q.w()}; };
  block.incoming[0].Set(lane, rotation(limb.root));
  block.incoming[1].Set(lane, rotation(limb.mid));
  block.rotations[2].Set(lane, {});
  block.translations[0].Set(lane, vector(limb.root_position));
  block.translations[1].Set(lane, vector(limb.mid_offset));
  block.translations[2].Set(lane, vector(limb.tip_offset));
  for (Rows<Vec3f>& scale : block.scales) scale.Set(lane, {1, 1, 1});
  block.target.position.Set(lane, vector(limb.target));
  block.pole.position.Set(lane, vector(limb.pole));
  block.target.is.filled = block.pole.is.filled = LaneMask::All();
  block.weight.Set(lane, limb.weight);
}

struct LimbCrowd {
  LimbCrowd() : blocks(kCharacters / kLanes) {
    std::mt19937 random(1);
    for (size_t i = 0; i < kCharacters; ++i) {
      CopyToLane(limbs.emplace_back(RandomLimb(random)), i % kLanes, blocks[i / kLanes]);
    }
  }

  void SolveWithEigen() {
    for (ScalarLimb& limb : limbs) SolveScalar(limb);
  }

  void SolveOnLanes() {
    for (LaneLimbs& block : blocks) {
      std::ranges::copy(block.incoming, block.rotations);
      SolveLimb(shape, {block.target, &block.pole, block.weight},
                {block.rotations, block.translations, block.scales});
    }
  }

  void CheckAgreement() const {
    for (size_t i = 0; i < limbs.size(); ++i) {
      const auto apart = [&](size_t bone, const Quaternionf& scalar) {
        const Quatf q = blocks[i / kLanes].rotations[bone].Get(i % kLanes);
        return scalar.angularDistance(Quaternionf(q.w, q.x, q.y, q.z));
      };
      if (!(apart(0, limbs[i].solved_root) + apart(1, limbs[i].solved_mid) < 0.01F)) {
        throw std::runtime_error("the limb solvers disagree on character " + std::to_string(i));
      }
    }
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

}  // namespace

void AddLimbWorks(Works& works) {
  const auto crowd = std::make_shared<LimbCrowd>();
  crowd->SolveWithEigen();
  crowd->SolveOnLanes();
  crowd->CheckAgreement();
  works["limb/scalar"] = [crowd] { crowd->SolveWithEigen(); };
  works["limb/lanes"] = [crowd] { crowd->SolveOnLanes(); };
}

}  // namespace sinew::bench

#include "solvers/replication/precision.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>
#include <vector>

#include "solvers/base/values.h"
#include "solvers/rig/read_skeleton.h"
#include "solvers/skeleton/matrix.h"

namespace sinew::replication {
namespace {

// Of the tolerance, what one step may move a point by. A humanoid's worst joint is then off by a
// quarter of the tolerance in most poses, which keeps slow motion from trembling.
constexpr double kShareOfStep = 0.2;
// A root's scale seldom changes and has no levels, so it can be far finer.
constexpr double kShareOfRootScale = 0.002;
// The rest is left for the rounding of the decoder's floats.
constexpr double kUsableTolerance = 0.95;
// What a bone at the end of a limb is taken to carry, at least, as a share of the rig's reach.
constexpr double kLeastLeafReach = 0.03;

// In character space at rest, for a bone or, last, for the root.
struct Extent {
  double outer_scale = 1;
  double inner_scale = 1;
  double reach = 0;  // Along the bones, to the farthest thing that it carries.
};

std::vector<Extent> MeasureExtents(const Skeleton& skeleton, double metre) {
  constexpr double kLeastScale = 1e-6;
  std::vector<Extent> extents(skeleton.node_count() + 1);
  const auto above = [&](BoneIndex bone) -> Extent& {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    return parent ? extents[Number(*parent)] : extents.back();
  };
  for (const BoneIndex bone : skeleton.tree_order()) {
    const double outer = above(bone).inner_scale;
    const double inner = outer * LargestAbs(skeleton.rest(bone).scale);
    extents[Number(bone)] = {outer, inner < kLeastScale ? outer : inner};
  }
  // The skeleton does not say how far a head or a toe goes on. Its own length stands in for that.
  const auto measure = [&](double least_leaf) {
    for (const BoneIndex bone : std::views::reverse(skeleton.tree_order())) {
      Extent& extent = extents[Number(bone)];
      const double length = Length(skeleton.rest(bone).translation) * extent.outer_scale;
      if (extent.reach == 0 && Number(bone) < skeleton.bone_count()) extent.reach = length;
      extent.reach = std::max(extent.reach, least_leaf);
      above(bone).reach = std::max(above(bone).reach, length + extent.reach);
    }
  };
  measure(0);
  measure(extents.back().reach > 0 ? kLeastLeafReach * extents.back().reach : metre);
  return extents;
}

void WriteSteps(const Skeleton& skeleton, double tolerance, double metre,
                v1::ReplicationSetup::Skeleton& out) {
  const std::vector<Extent> extents = MeasureExtents(skeleton, metre);
  const Extent& root = extents.back();
  const std::span bones = std::span(extents).first(skeleton.bone_count());
  const double move = kShareOfStep * tolerance;
  const auto add = [&](double step) {
    out.add_steps(static_cast<float>(std::clamp(step, kLeastStep, kMostStep)));
  };
  add(move / root.reach);
  for (const Extent& bone : bones) add(move / bone.reach);
  add(move);
  for (const Extent& bone : bones) add(move / bone.outer_scale);
  add(kShareOfRootScale * tolerance / root.reach);
  for (const Extent& bone : bones) add(move / bone.reach * bone.inner_scale / bone.outer_scale);
}

// A root of twice the size shows errors twice as much.
int LevelForScale(const Vec3d& scale) {
  int exponent = 0;
  std::frexp(LargestAbs(scale) * (2.0 / 3), &exponent);
  return -exponent;
}

Columns<Vec3d> Below(const Columns<Vec3d>& parent, const Transformd& child) {
  const auto out = [&](const Vec3d& v) {
    return parent[0] * v.x + parent[1] * v.y + parent[2] * v.z;
  };
  const auto& [translation, rotation, scale] = child;
  return {out(Rotate(rotation, {scale.x, 0, 0})), out(Rotate(rotation, {0, scale.y, 0})),
          out(Rotate(rotation, {0, 0, scale.z})), parent[3] + out(translation)};
}

}  // namespace

absl::StatusOr<Precision> Precision::ForRig(const std::string& name, const v1::Rig& rig,
                                            const Path& path, double tolerance, double metre) {
  const Limits limits = {.name_bytes = UINT64_MAX};  // The scene has had its say on those.
  Problems problems(limits.problems);
  Schema schema;
  ReadSkeleton(rig, path, limits, problems, schema);
  if (absl::Status status = ErrorsAsStatus(problems.Take()); !status.ok()) return status;

  Precision precision;
  precision.skeleton_ = std::move(schema.skeleton);
  precision.tolerance_ = tolerance;
  precision.message_.set_rig(name);
  *precision.message_.mutable_bones() = rig.bones();
  WriteSteps(precision.skeleton_, tolerance, metre, precision.message_);
  absl::StatusOr<Quantizer> quantizer = Quantizer::Read(precision.message_, path);
  if (!quantizer.ok()) return quantizer.status();
  precision.quantizer_ = *std::move(quantizer);
  return precision;
}

QuantizedPose Precision::Quantize(std::span<const Transformd> nodes, int& refinement) const {
  constexpr int kMostRefinement = 24;  // A float has no more bits to give.
  for (;; ++refinement) {
    const int level = LevelForScale(nodes[0].scale) - refinement;
    QuantizedPose pose = quantizer_.Quantize(nodes, std::clamp(level, -kMostLevel, kMostLevel));
    if (refinement == kMostRefinement || IsWithinTolerance(nodes, pose)) return pose;
  }
}

bool Precision::IsWithinTolerance(std::span<const Transformd> nodes,
                                  const QuantizedPose& pose) const {
  struct Placed {
    Columns<Vec3d> given;
    Columns<Vec3d> sent;
  };
  const Columns<Vec3d> world = {Vec3d{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, nodes[0].translation * -1};
  const Placed root = {Below(world, nodes[0]), Below(world, quantizer_.Dequantize(pose, 0))};
  std::vector<Placed> placed(skeleton_.node_count());
  for (const BoneIndex bone : skeleton_.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton_.parent(bone);
    const Placed& above = parent ? placed[Number(*parent)] : root;
    const size_t node = Number(bone) + 1;
    const bool is_socket = node >= nodes.size();
    const auto& [given, sent] = placed[Number(bone)] = {
        Below(above.given, is_socket ? skeleton_.rest(bone) : nodes[node]),
        Below(above.sent, is_socket ? skeleton_.rest(bone) : quantizer_.Dequantize(pose, node))};
    if (Length(sent[3] - given[3]) > kUsableTolerance * tolerance_) return false;
  }
  return true;
}

}  // namespace sinew::replication

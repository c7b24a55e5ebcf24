#include "solvers/ik/read_links.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace sinew {

void CheckScales(BoneSpan path, size_t first, const Path& at, const Compiler& compiler) {
  for (size_t i = 0; i + 1 < path.size(); ++i) {
    const Vec3d& scale = compiler.skeleton().rest(path[i]).scale;
    const auto [least, most] =
        std::minmax({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
    if (least == 0) {
      compiler.problems().Error(code::kZeroLength, at,
                                absl::StrCat(compiler.QuotedName(path[i]),
                                             " has a scale of 0, which flattens the solver's "
                                             "bones; give x, y and z"));
    } else if (i >= first && most > least * 1.0001) {
      compiler.problems().Warning(
          code::kNonUniformScale, at,
          absl::StrCat(
              compiler.QuotedName(path[i]),
              " has a non-uniform scale, so the tip may miss; apply the scale in the model"));
    }
  }
}

bool SpendSweeps(uint64_t joints, const Path& path, Compiler& compiler) {
  compiler.joint_sweeps += joints;
  return compiler.problems().WithinLimit(compiler.joint_sweeps, compiler.limits().joint_sweeps,
                                         "joint_sweeps", path);
}

void WarnOfMimics(const std::vector<Joint>& joints, const Path& path, const Compiler& compiler) {
  for (const Joint& joint : joints) {
    if (!joint.leader || joint.slides) continue;
    compiler.problems().Warning(
        code::kConflict, path,
        absl::StrCat(compiler.QuotedName(joint.bone), " follows ",
                     compiler.QuotedName(*joint.leader),
                     ", which this solver does not allow for, so it may miss; use a DLS chain"));
  }
}

std::vector<Joint> ReadJointsDownTo(const std::string& root, const std::string& tip,
                                    const Path& path, Compiler& compiler) {
  std::optional<BoneIndex> first;
  if (!root.empty()) first = compiler.Bone(root, path.Field("root"));
  const std::optional<BoneIndex> last = compiler.Bone(tip, path.Field("tip"));
  if (root.empty()) first = last;
  if (!first || !last) return {};
  if (*first != *last && !compiler.RequireBelow(*last, *first, path.Field("tip"))) return {};

  std::vector<Joint> joints = {compiler.Move(*first)};
  for (const BoneIndex bone : compiler.skeleton().PathBelow(*first, *last)) {
    joints.push_back(compiler.Move(bone));
  }
  WarnOfMimics(joints, path, compiler);
  return joints;
}

std::optional<LinksShape> ReadLinks(const std::vector<Joint>& joints, BoneIndex end,
                                    uint32_t iterations, const Path& path, Compiler& compiler) {
  const Limits& limits = compiler.limits();
  const BonePath all = compiler.Read(end);
  auto at = std::ranges::find(all, joints.front().bone);
  if (!SpendSweeps(joints.size() * iterations + all.size(), path, compiler) ||
      !compiler.problems().WithinLimit(joints.size(), limits.chain_joints, "chain_joints", path)) {
    return std::nullopt;
  }

  LinksShape shape = {.above = {all.begin(), at}};
  for (size_t i = 0; i < joints.size(); ++i) {
    const auto next = std::find(at, all.end(), i + 1 < joints.size() ? joints[i + 1].bone : end);
    shape.links.push_back({joints[i], {at + 1, next + 1}});
    shape.free = shape.free && joints[i].free();
    shape.hinged = shape.hinged || joints[i].hinged;
    at = next;
  }
  CheckScales(all, shape.above.size(), path, compiler);
  return shape;
}

NamedAxis NearestAxis(const Vec3d& direction) {
  const NamedAxis axes[] = {{{0, 0, 1}, "+Z"},  {{0, 0, -1}, "-Z"}, {{1, 0, 0}, "+X"},
                            {{-1, 0, 0}, "-X"}, {{0, 1, 0}, "+Y"},  {{0, -1, 0}, "-Y"}};
  return *std::ranges::max_element(
      axes, {}, [&](const NamedAxis& axis) { return Dot(axis.direction, direction); });
}

NamedAxis NoteFacing(BoneIndex bone, const Path& path, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  NamedAxis axis = NearestAxis(skeleton.RestDirectionInto(skeleton.PathTo(bone), compiler.forward));
  if (std::vector<FacingNote>* notes = compiler.options().facings) {
    notes->push_back({path.ToString(), compiler.schema().point_names[Number(bone)], axis.name});
  }
  return axis;
}

}  // namespace sinew

#include "solvers/rig/read_skeleton.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/core/role_names.h"

namespace sinew {
namespace {

using Nodes = std::vector<Skeleton::Node>;

void DeclareNodeNames(const v1::Rig& rig, const Path& path, const Limits& limits,
                      Problems& problems, Schema& schema) {
  Problems reported_already(0);
  for (int i = 0; i < rig.bones_size(); ++i) {
    const Path at = path.Item("bones", i);
    schema.bone_names.Declare(rig.bones(i).name(), limits, at.Field("name"), problems);
    schema.point_names.Declare(rig.bones(i).name(), limits, at.Field("name"), reported_already);
  }
  for (int i = 0; i < rig.sockets_size(); ++i) {
    const Path at = path.Item("sockets", i);
    schema.point_names.Declare(rig.sockets(i).name(), limits, at.Field("name"), problems);
    schema.socket_names.Declare(rig.sockets(i).name(), limits, at.Field("name"), reported_already);
  }
  for (size_t i = 0; i < schema.point_names.size(); ++i) {
    schema.points_by_hash[NameHash(schema.point_names[i])] = static_cast<BoneIndex>(i);
  }
}

// A role's name then does wherever its bone's does. Roles reports what is wrong with any.
void DeclareRoleNames(const v1::Rig& rig, Schema& schema) {
  std::vector<std::pair<const std::string*, uint32_t>> holders;
  for (const std::string& role : RoleNames()) {
    const auto entry = rig.roles().find(role);
    if (entry == rig.roles().end()) continue;
    if (const auto bone = schema.bone_names.Find(entry->second)) holders.emplace_back(&role, *bone);
  }
  for (const auto& [role, bone] : holders) {
    schema.bone_names.Alias(*role, bone);
    if (schema.point_names.Alias(*role, bone))
      schema.points_by_hash[NameHash(*role)] = BoneIndex{bone};
  }
}

void CutCycles(const NameTable& names, const Path& path, Problems& problems, Nodes& nodes,
               BonePath& cut_off) {
  constexpr size_t kUnseen = SIZE_MAX;
  std::vector<size_t> seen_from(nodes.size(), kUnseen);
  for (size_t start = 0; start < nodes.size(); ++start) {
    std::optional bone = static_cast<BoneIndex>(start);
    for (; bone && seen_from[Number(*bone)] == kUnseen; bone = nodes[Number(*bone)].parent) {
      seen_from[Number(*bone)] = start;
    }
    if (!bone || seen_from[Number(*bone)] != start) continue;

    std::optional<BoneIndex>& parent = nodes[Number(*bone)].parent;
    const Path at = path.Item("bones", static_cast<int64_t>(Number(*bone)));
    problems.Error(code::kBoneCycle, at.Field("parent"),
                   absl::StrCat(Quoted(names[Number(*bone)]), " is its own ancestor, through ",
                                Quoted(names[Number(parent.value_or(*bone))]),
                                "; give a bone of that cycle another parent, or none"));
    parent.reset();
    cut_off.push_back(*bone);
  }
}

void CheckCombinedScales(const Skeleton& skeleton, const Path& path, Problems& problems) {
  std::vector<double> combined(skeleton.node_count());
  for (const BoneIndex bone : skeleton.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    const Vec3d& scale = skeleton.rest(bone).scale;
    double& product = combined[Number(bone)];
    product = std::max(parent ? combined[Number(*parent)] : 1.0, 1.0) * LargestAbs(scale);
    if (product <= kMostCombinedScale) continue;
    const auto number = static_cast<int64_t>(Number(bone));
    const auto bones = static_cast<int64_t>(skeleton.bone_count());
    problems.Error(
        code::kOutOfRange,
        number < bones ? path.Item("bones", number) : path.Item("sockets", number - bones),
        absl::StrCat("its scale times its ancestors' is ", product, ", which is over ",
                     kMostCombinedScale, "; apply the scales in the model"));
    return;
  }
}

// The least rotation that takes +Z to the unit vector `direction`.
Quatd Facing(const Vec3d& direction) {
  const Vec3d halfway = Normalized(direction + Vec3d{0, 0, 1});
  return Length(halfway) > 0 ? Quatd{-halfway.y, halfway.x, 0, halfway.z} : Quatd{0, 1, 0, 0};
}

Transformd ReadSocketOffset(const v1::Socket& socket, const Path& path, Problems& problems) {
  if (!socket.has_front() && !socket.has_rear()) {
    return ReadTransform(socket.offset(), path.Field("offset"), problems);
  }
  const uint64_t errors = problems.error_count();
  const Vec3d front = ReadVector(socket.front(), kPositionRange, path.Field("front"), problems);
  const Vec3d rear = ReadVector(socket.rear(), kPositionRange, path.Field("rear"), problems);
  if (socket.has_offset()) {
    problems.Error(code::kConflict, path.Field("offset"),
                   "`front` and `rear` place the socket too; keep one or the other");
  } else if (!socket.has_front()) {
    problems.Error(code::kMissing, path.Field("front"),
                   "`rear` needs it; give the point where the socket sits");
  } else if (Length(front - rear) < 1e-30 && problems.error_count() == errors) {
    problems.Error(code::kZeroLength, path.Field("front"),
                   "it lies on `rear`, which gives no direction; move them apart");
  }
  return {front, Facing(Normalized(front - rear)).As<float>().As<double>()};
}

}  // namespace

BonePath ReadSkeleton(const v1::Rig& rig, const Path& path, const Limits& limits,
                      Problems& problems, Schema& schema) {
  if (rig.bones().empty()) {
    problems.Error(code::kMissing, path.Field("bones"),
                   "the rig has no bones; list them, or get them from a model with `sinew import`");
  }
  DeclareNodeNames(rig, path, limits, problems, schema);

  Nodes nodes;
  BonePath cut_off;
  const auto add = [&](const std::string& parent, const Path& parent_path) -> Transformd& {
    const auto bone = static_cast<BoneIndex>(nodes.size());
    Skeleton::Node& node = nodes.emplace_back();
    if (!parent.empty()) {
      const std::optional<uint32_t> number =
          schema.bone_names.Resolve(parent, parent_path, problems);
      if (number) node.parent = static_cast<BoneIndex>(*number);
      if (!number) cut_off.push_back(bone);
    }
    return node.rest;
  };
  for (int i = 0; i < rig.bones_size(); ++i) {
    const Path at = path.Item("bones", i);
    Transformd& rest = add(rig.bones(i).parent(), at.Field("parent"));
    rest = ReadTransform(rig.bones(i).rest(), at.Field("rest"), problems);
  }
  DeclareRoleNames(rig, schema);  // Roles are given to a skeleton, so they do not make one.
  for (int i = 0; i < rig.sockets_size(); ++i) {
    const Path at = path.Item("sockets", i);
    Transformd& rest = add(rig.sockets(i).bone(), at.Field("bone"));
    rest = ReadSocketOffset(rig.sockets(i), at, problems);
  }
  CutCycles(schema.point_names, path, problems, nodes, cut_off);

  schema.skeleton = Skeleton(std::move(nodes), schema.bone_names.size());
  CheckCombinedScales(schema.skeleton, path, problems);
  return cut_off;
}

}  // namespace sinew

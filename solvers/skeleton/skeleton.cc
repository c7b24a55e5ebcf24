#include "solvers/skeleton/skeleton.h"

#include <algorithm>

namespace sinew {

Skeleton::Skeleton(std::vector<Node> nodes, size_t bone_count)
    : nodes_(std::move(nodes)), bone_count_(bone_count) {
  // Gathered last to first, so that they come off the stack in the rig's order.
  std::vector<BonePath> children(nodes_.size());
  BonePath stack;
  for (size_t i = nodes_.size(); i-- > 0;) {
    const std::optional<BoneIndex> above = nodes_[i].parent;
    (above ? children[Number(*above)] : stack).push_back(static_cast<BoneIndex>(i));
  }
  while (!stack.empty()) {
    const BoneIndex bone = stack.back();
    stack.pop_back();
    tree_order_.push_back(bone);
    stack.insert(stack.end(), children[Number(bone)].begin(), children[Number(bone)].end());
  }
}

bool Skeleton::IsBelow(BoneIndex bone, BoneIndex ancestor) const {
  for (auto above = parent(bone); above; above = parent(*above)) {
    if (*above == ancestor) return true;
  }
  return false;
}

BonePath Skeleton::PathTo(BoneIndex bone) const {
  BonePath path;
  for (std::optional next = bone; next; next = parent(*next)) path.push_back(*next);
  std::reverse(path.begin(), path.end());
  return path;
}

BonePath Skeleton::PathBelow(BoneIndex ancestor, BoneIndex bone) const {
  const BonePath path = PathTo(bone);
  return {std::find(path.begin(), path.end(), ancestor) + 1, path.end()};
}

std::optional<Vec3d> Skeleton::TowardChild(BoneIndex bone) const {
  for (const Node& node : nodes_) {
    const Vec3d offset = rest(bone).scale * node.rest.translation;
    if (node.parent == bone && Length(offset) > 0) return Normalized(offset);
  }
  return std::nullopt;
}

Vec3d Skeleton::RestDirectionOutOf(BoneSpan path, Vec3d direction) const {
  for (size_t i = path.size(); i-- > 0;) {
    direction = Normalized(Rotate(rest(path[i]).rotation, rest(path[i]).scale * direction));
  }
  return direction;
}

Vec3d Skeleton::RestDirectionInto(BoneSpan path, Vec3d direction) const {
  for (const BoneIndex bone : path) {
    const Vec3d& scale = rest(bone).scale;
    const Vec3d turned = Rotate(Inverse(rest(bone).rotation), direction);
    direction = Normalized({turned.x / scale.x, turned.y / scale.y, turned.z / scale.z});
  }
  return direction;
}

Transformd Skeleton::RestAlong(BoneSpan path) const {
  Transformd transform;
  for (size_t i = path.size(); i-- > 0;) {
    transform = Compose(rest(path[i]), transform);
  }
  return transform;
}

}  // namespace sinew

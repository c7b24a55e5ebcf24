// The tree of a rig's bones and sockets, at rest.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

class Skeleton {
 public:
  struct Node {
    std::optional<BoneIndex> parent;
    Transformd rest;
  };

  Skeleton() = default;
  // `nodes` are the bones, then the sockets. Their parents must form no cycle.
  Skeleton(std::vector<Node> nodes, size_t bone_count);

  size_t bone_count() const { return bone_count_; }
  size_t node_count() const { return nodes_.size(); }
  std::optional<BoneIndex> parent(BoneIndex bone) const { return nodes_[Number(bone)].parent; }
  const Transformd& rest(BoneIndex bone) const { return nodes_[Number(bone)].rest; }
  // Every node, depth first: parents come before their children.
  BoneSpan tree_order() const { return tree_order_; }

  // Strictly: a bone is not below itself.
  bool IsBelow(BoneIndex bone, BoneIndex ancestor) const;
  // From the top down to `bone`, which is included.
  BonePath PathTo(BoneIndex bone) const;
  // From the child of `ancestor` down to `bone`, which is included.
  BonePath PathBelow(BoneIndex ancestor, BoneIndex bone) const;
  // The direction of the first child that rests apart from `bone`, before the bone's own rotation.
  std::optional<Vec3d> TowardChild(BoneIndex bone) const;
  // A direction in the inner space of `path`, at rest, in its outer space; and the other way.
  Vec3d RestDirectionOutOf(BoneSpan path, Vec3d direction) const;
  Vec3d RestDirectionInto(BoneSpan path, Vec3d direction) const;
  // The last bone of `path`, at rest, in the space of the first one's parent.
  Transformd RestAlong(BoneSpan path) const;
  Transformd RestInCharacter(BoneIndex bone) const { return RestAlong(PathTo(bone)); }

 private:
  std::vector<Node> nodes_;
  size_t bone_count_ = 0;
  BonePath tree_order_;
};

}  // namespace sinew

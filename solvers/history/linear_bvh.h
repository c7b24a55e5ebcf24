// A bounding volume hierarchy that finds the boxes that a ray passes through, nearer nodes first.
//
// Each tick needs a new tree, so this is a linear BVH (LBVH), which is quick to build: the boxes
// are radix-sorted by the Morton codes of their centres, and each range is split at the highest bit
// in which its codes differ. Traversal is depth first, with a slab test for each child. Nodes are
// floats measured from the midst of the boxes, so the tree is as precise anywhere in the world.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvers/ground/ray.h"

namespace sinew {

struct Bounds {
  Vec3d low;
  Vec3d high;
};

Bounds Union(const Bounds& a, const Bounds& b);

// Makes room for `count` items, and gives back what is far beyond them: at most a quarter is spare.
template <typename T>
void FitCapacity(std::vector<T>& vector, size_t count) {
  if (vector.capacity() >= count && vector.capacity() <= count + count / 4 + 16) return;
  vector = std::vector<T>();
  vector.reserve(count + count / 8);
}

class LinearBvh {
 public:
  // Scratch memory for a build.
  struct Workspace {
    std::vector<Bounds> boxes;  // The caller fills these.
    std::vector<uint64_t> keys;
    std::vector<uint64_t> spare_keys;
  };

  static constexpr size_t kBytesForEachBox = 64;

  // Empties it, and makes room for so many boxes.
  void Reset(size_t count);
  void Build(Workspace& workspace);

  // Calls `visit` with the index of each box that a sphere on the ray may touch. That returns how
  // far the ray now goes; a box at just that distance is still visited. The direction is of length
  // 1, and the ray starts at t = 0. Returns how many nodes it opened.
  uint64_t Traverse(const Ray& ray, double radius, absl::FunctionRef<double(uint32_t)> visit) const;

 private:
  class Builder;

  // Set in a link to a box, as against a node.
  static constexpr uint32_t kLeaf = 1U << 31;

  // One cache line, since waiting for memory is most of a ray's time in a large crowd. Its floats
  // are from `origin_`, and rounded outward.
  struct alignas(64) Node {
    std::array<std::array<Vec3f, 2>, 2> bounds;
    std::array<uint32_t, 2> links;
  };
  static_assert(sizeof(Node) <= kBytesForEachBox);

  std::vector<Node> nodes_;
  Vec3d origin_;
  bool empty_ = true;
  uint32_t root_ = 0;
};

}  // namespace sinew

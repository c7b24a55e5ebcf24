// A bounding volume hierarchy for boxes that stay where they are. Each node has 16 children, one in
// each lane, so a ray among a million boxes opens about six nodes.
//
// It is built once, top down, by the binned surface area heuristic (SAH) of Wald, "On fast
// construction of SAH-based bounding volume hierarchies" (2007). Hitboxes need a new tree every
// tick, and have history/linear_bvh.h, which is several times quicker to build and slower to
// search.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvers/ground/ray.h"
#include "solvers/ground/wide_bvh_kernel.h"

namespace sinew {

class WideBvh {
 public:
  struct Item {
    std::array<float, 3> low;
    std::array<float, 3> high;
    uint32_t number;  // Below 2^31.
  };
  // Is given an item's number, and returns how far the ray now goes.
  using Visitor = absl::FunctionRef<double(uint32_t)>;

  // The most that a tree of more than one node takes.
  static constexpr size_t kBytesForEachItem = 80;

  // It reorders `items`, of which there is at least one.
  void Build(std::span<Item> items);

  // Visits each item whose box, grown by `radius`, is on the ray, nearer nodes first. The direction
  // is of length 1, and the ray starts at t = 0. It works in floats, so `radius` must allow for
  // the rounding of the ray's origin and of the boxes.
  void Traverse(const Ray& ray, double radius, Visitor visit) const;

 private:
  // Set in a link to an item, as against a node.
  static constexpr uint32_t kLeaf = 1U << 31;

  struct Node {
    BoxRows boxes;
    std::array<uint32_t, kLanes> links;
  };

  // Returns the link to a tree of `items`.
  uint32_t Add(std::span<Item> items);
  void Open(const Node& node, const SlabRay& ray, float& far, Visitor visit) const;

  std::vector<Node> nodes_;  // The root is first.
};

}  // namespace sinew

#include "solvers/history/linear_bvh.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <limits>
#include <numeric>
#include <utility>

namespace sinew {
namespace {

// Past this depth a range is halved wherever its boxes are, so no tree is 32 deeper.
constexpr size_t kMostSplitsByPlace = 64;
// A cell with more boxes than this gets a finer grid of its own.
constexpr size_t kCrowdedCell = 16;

// A key is the Morton code of a box's cell in a grid of 1,024 a side, above the box's index.
uint32_t CodeOf(uint64_t key) { return static_cast<uint32_t>(key >> 32); }
uint32_t IndexOf(uint64_t key) { return static_cast<uint32_t>(key); }

// Puts two zeros after each of ten bits.
uint64_t SpreadBits(double cell) {
  auto bits = static_cast<uint32_t>(cell);
  bits = (bits | bits << 16) & 0x030000FF;
  bits = (bits | bits << 8) & 0x0300F00F;
  bits = (bits | bits << 4) & 0x030C30C3;
  return (bits | bits << 2) & 0x09249249;
}

// A radix sort. `spare` is as long as `keys`.
void SortByCode(std::span<uint64_t> keys, std::span<uint64_t> spare) {
  for (const int shift : {32, 42, 52}) {
    std::array<uint32_t, 1024> starts{};
    for (const uint64_t key : keys) ++starts[(key >> shift) & 1023];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const uint64_t key : keys) spare[starts[(key >> shift) & 1023]++] = key;
    std::ranges::copy(spare, keys.begin());
  }
}

// Floats that hold `box`, measured from `origin`.
std::array<Vec3f, 2> RoundOutward(const Bounds& box, const Vec3d& origin) {
  const auto moved = [](const Vec3d& v, double way) {
    return (v + Vec3d{std::abs(v.x), std::abs(v.y), std::abs(v.z)} * (way * 0x1p-23)).As<float>();
  };
  return {moved(box.low - origin, -1), moved(box.high - origin, 1)};
}

// The slab test of one ray against many boxes, each grown by the radius of the swept sphere.
class SlabTest {
 public:
  SlabTest(const Ray& ray, double radius, const Vec3d& origin) {
    const auto reciprocal = [](double speed) {
      return std::abs(speed) > 1e-200 ? 1 / speed : 1e200;
    };
    // Far more than rounding can move a hit.
    const double reach = radius * (1 + 1e-9) + 1e-13 * (Length(ray.origin) + Length(origin));
    from_low_ = ray.origin - origin + Vec3d{reach, reach, reach};
    from_high_ = ray.origin - origin - Vec3d{reach, reach, reach};
    inverse_direction_ = {reciprocal(ray.direction.x), reciprocal(ray.direction.y),
                          reciprocal(ray.direction.z)};
  }

  // Infinite for a miss.
  double Entry(const std::array<Vec3f, 2>& box) const {
    const Vec3d a = (box[0].As<double>() - from_low_) * inverse_direction_;
    const Vec3d b = (box[1].As<double>() - from_high_) * inverse_direction_;
    const double entry = std::max(std::max(std::min(a.x, b.x), std::min(a.y, b.y)),
                                  std::max(std::min(a.z, b.z), 0.0));
    const double exit =
        std::min(std::min(std::max(a.x, b.x), std::max(a.y, b.y)), std::max(a.z, b.z));
    return entry <= exit ? entry : std::numeric_limits<double>::infinity();
  }

 private:
  Vec3d from_low_;
  Vec3d from_high_;
  Vec3d inverse_direction_;
};

}  // namespace

Bounds Union(const Bounds& a, const Bounds& b) {
  return {
      {std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y), std::min(a.low.z, b.low.z)},
      {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y), std::max(a.high.z, b.high.z)}};
}

class LinearBvh::Builder {
 public:
  Builder(Workspace& workspace, LinearBvh& tree) : workspace_(workspace), tree_(tree) {}

  // Returns the link to a tree of `keys`, and sets `bounds` to hold them.
  uint32_t Add(std::span<uint64_t> keys, size_t depth, Bounds& bounds) {
    if (keys.size() == 1) {
      bounds = workspace_.boxes[IndexOf(keys[0])];
      return kLeaf | IndexOf(keys[0]);
    }
    const size_t split = depth < kMostSplitsByPlace ? SplitByPlace(keys) : keys.size() / 2;
    Bounds second;
    const std::array links = {Add(keys.first(split), depth + 1, bounds),
                              Add(keys.subspan(split), depth + 1, second)};
    tree_.nodes_.push_back(
        {{RoundOutward(bounds, tree_.origin_), RoundOutward(second, tree_.origin_)}, links});
    bounds = Union(bounds, second);
    return static_cast<uint32_t>(tree_.nodes_.size() - 1);
  }

  // Lays a grid of cubes over the boxes of `keys`, and sorts them by their cells.
  void Sort(std::span<uint64_t> keys) {
    const auto place = [&](uint64_t key) {
      const Bounds& box = workspace_.boxes[IndexOf(key)];
      return box.low + box.high;
    };
    Bounds grid = {place(keys[0]), place(keys[0])};
    for (const uint64_t key : keys) grid = Union(grid, {place(key), place(key)});
    const Vec3d size = grid.high - grid.low;
    const double cells_per_unit = 1023 / std::max({size.x, size.y, size.z, 1e-30});
    for (uint64_t& key : keys) {
      const Vec3d cell = (place(key) - grid.low) * cells_per_unit;
      const uint64_t code = SpreadBits(cell.x) << 2 | SpreadBits(cell.y) << 1 | SpreadBits(cell.z);
      key = code << 32 | IndexOf(key);
    }
    SortByCode(keys, std::span(workspace_.spare_keys).first(keys.size()));
  }

 private:
  // At the highest bit in which their codes differ.
  size_t SplitByPlace(std::span<uint64_t> keys) {
    const auto differing = [&] { return CodeOf(keys.front() ^ keys.back()); };
    if (differing() == 0 && keys.size() > kCrowdedCell) Sort(keys);
    if (differing() == 0) return keys.size() / 2;
    const uint32_t bit = std::bit_floor(differing());
    const auto below = [bit](uint64_t key) { return (CodeOf(key) & bit) == 0; };
    return static_cast<size_t>(std::ranges::partition_point(keys, below) - keys.begin());
  }

  Workspace& workspace_;
  LinearBvh& tree_;
};

void LinearBvh::Reset(size_t count) {
  FitCapacity(nodes_, count);
  nodes_.clear();
  empty_ = true;
}

void LinearBvh::Build(Workspace& workspace) {
  const size_t count = workspace.boxes.size();
  Reset(count);
  if (count == 0) return;
  workspace.keys.resize(count);
  workspace.spare_keys.resize(count);
  std::iota(workspace.keys.begin(), workspace.keys.end(), 0);
  Builder builder(workspace, *this);
  builder.Sort(workspace.keys);
  // A median, which no stray box can pull away from the crowd.
  const auto median = [&](double Vec3d::* axis) {
    std::array<double, 9> samples;
    for (size_t i = 0; i < samples.size(); ++i) {
      samples[i] = workspace.boxes[count * i / samples.size()].low.*axis;
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
  };
  origin_ = {median(&Vec3d::x), median(&Vec3d::y), median(&Vec3d::z)};
  Bounds all;
  root_ = builder.Add(workspace.keys, 0, all);
  empty_ = false;
}

uint64_t LinearBvh::Traverse(const Ray& ray, double radius,
                             absl::FunctionRef<double(uint32_t)> visit) const {
  if (empty_) return 0;
  struct StackEntry {
    uint32_t link;
    double entry;
  };
  std::array<StackEntry, kMostSplitsByPlace + 34> stack;
  size_t stack_size = 0;
  stack[stack_size++] = {root_, 0};
  const SlabTest test(ray, radius, origin_);
  double far = ray.far;
  uint64_t opened = 0;
  while (stack_size > 0) {
    StackEntry next = stack[--stack_size];
    while (next.entry <= far && (next.link & kLeaf) == 0) {
      ++opened;
      const Node& node = nodes_[next.link];
      next = {node.links[0], test.Entry(node.bounds[0])};
      StackEntry other = {node.links[1], test.Entry(node.bounds[1])};
      if (other.entry < next.entry) std::swap(next, other);
      assert(stack_size < stack.size() && "the builder bounds the depth of the tree");
      if (other.entry <= far) stack[stack_size++] = other;
    }
    if (next.entry <= far) far = visit(next.link - kLeaf);
  }
  return opened;
}

}  // namespace sinew

#include "solvers/ground/wide_bvh.h"

#include <algorithm>
#include <limits>

namespace sinew {
namespace {

using Item = WideBvh::Item;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr size_t kBins = 16;
// Each side of a split has at least this many items, which bounds the tree's memory,
constexpr size_t kFewestItems = 6;
// and at least one in this many, which bounds its depth.
constexpr size_t kMostImbalance = 16;

struct Extent {
  void Add(const std::array<float, 3>& other_low, const std::array<float, 3>& other_high) {
    for (size_t i = 0; i < 3; ++i) {
      low[i] = std::min(low[i], other_low[i]);
      high[i] = std::max(high[i], other_high[i]);
    }
  }
  double Size(size_t axis) const { return double{high[axis]} - low[axis]; }
  double HalfArea() const { return Size(0) * Size(1) + Size(1) * Size(2) + Size(2) * Size(0); }

  std::array<float, 3> low = {kInfinity, kInfinity, kInfinity};
  std::array<float, 3> high = {-kInfinity, -kInfinity, -kInfinity};
};

// Twice the centre, which orders items as well.
std::array<float, 3> PlaceOf(const Item& item) {
  return {item.low[0] + item.high[0], item.low[1] + item.high[1], item.low[2] + item.high[2]};
}

// The items that will be under one child of a node.
struct Cluster {
  Cluster() = default;
  explicit Cluster(std::span<Item> members) : items(members) {
    for (const Item& item : items) {
      box.Add(item.low, item.high);
      places.Add(PlaceOf(item), PlaceOf(item));
    }
  }

  std::span<Item> items;
  Extent box;
  Extent places;
};

// Equal slices of a cluster along one axis.
class Binning {
 public:
  Binning(const Cluster& cluster, size_t axis)
      : axis_(axis),
        start_(cluster.places.low[axis]),
        bins_per_unit_((kBins - 0.5) / std::max(cluster.places.Size(axis), 1e-50)) {}

  size_t BinOf(const Item& item) const {
    return static_cast<uint32_t>((PlaceOf(item)[axis_] - start_) * bins_per_unit_);
  }

 private:
  size_t axis_;
  double start_;
  double bins_per_unit_;
};

struct Cut {
  double cost = std::numeric_limits<double>::infinity();
  size_t axis = 0;
  size_t first_bin_beyond = 0;  // 0 if there is no cut.
};

// A ray meets each side in proportion to its area, and then pays for its items.
Cut CheapestCut(const Cluster& cluster, size_t axis) {
  struct Bin {
    void Add(const Bin& other) {
      box.Add(other.box.low, other.box.high);
      count += other.count;
    }
    double Cost() const { return box.HalfArea() * static_cast<double>(count); }

    Extent box;
    size_t count = 0;
  };
  const Binning binning(cluster, axis);
  std::array<Bin, kBins> bins;
  for (const Item& item : cluster.items) bins[binning.BinOf(item)].Add({{item.low, item.high}, 1});
  std::array<Bin, kBins> beyond = bins;
  for (size_t i = kBins - 1; i > 0; --i) beyond[i - 1].Add(beyond[i]);

  const size_t fewest = std::max(kFewestItems, cluster.items.size() / kMostImbalance);
  Cut cheapest;
  Bin before;
  for (size_t i = 1; i < kBins; ++i) {
    before.Add(bins[i - 1]);
    if (std::min(before.count, beyond[i].count) < fewest) continue;
    const double cost = before.Cost() + beyond[i].Cost();
    if (cost < cheapest.cost) cheapest = {cost, axis, i};
  }
  return cheapest;
}

// Reorders the cluster's items, and returns how many are on the first side.
size_t Divide(const Cluster& cluster) {
  const std::span<Item> items = cluster.items;
  const Cut cut = std::ranges::min(
      {CheapestCut(cluster, 0), CheapestCut(cluster, 1), CheapestCut(cluster, 2)}, {}, &Cut::cost);
  if (cut.first_bin_beyond > 0) {
    const Binning binning(cluster, cut.axis);
    const auto before = [&](const Item& item) {
      return binning.BinOf(item) < cut.first_bin_beyond;
    };
    return items.size() - std::ranges::partition(items, before).size();
  }
  // Nearly all are in one bin, so they are halved.
  const size_t axis =
      std::ranges::max({0U, 1U, 2U}, {}, [&](size_t along) { return cluster.places.Size(along); });
  const size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.subspan(half).begin(), {},
                           [&](const Item& item) { return PlaceOf(item)[axis]; });
  return half;
}

// The children of a node over `items`: each item, if they fit. If not, the largest cluster that is
// too many for a node is divided, until there is none or the node is full.
std::array<Cluster, kLanes> ChildrenOf(std::span<Item> items) {
  std::array<Cluster, kLanes> children;
  if (items.size() <= kLanes) {
    for (size_t i = 0; i < items.size(); ++i) children[i] = Cluster(items.subspan(i, 1));
    return children;
  }
  children[0] = Cluster(items);
  for (size_t count = 1; count < kLanes; ++count) {
    Cluster& largest = *std::ranges::max_element(children, {}, [](const Cluster& child) {
      return child.items.size() > kLanes ? child.box.HalfArea() : -1;
    });
    if (largest.items.size() <= kLanes) break;
    const size_t first_side = Divide(largest);
    children[count] = Cluster(largest.items.subspan(first_side));
    largest = Cluster(largest.items.first(first_side));
  }
  return children;
}

SlabRay::Axis SlabAxis(double origin, double speed, double radius) {
  const double way = speed < 0 ? -1 : 1;
  return {speed < 0 ? 1U : 0U, static_cast<float>(origin + way * radius),
          static_cast<float>(origin - way * radius),
          static_cast<float>(way / std::max(std::abs(speed), 1e-30))};
}

}  // namespace

void WideBvh::Build(std::span<Item> items) {
  nodes_.clear();
  Add(items);
  nodes_.shrink_to_fit();
}

uint32_t WideBvh::Add(std::span<Item> items) {
  const auto link = static_cast<uint32_t>(nodes_.size());
  nodes_.emplace_back();
  const std::array<Cluster, kLanes> children = ChildrenOf(items);
  Node node = {};
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const Cluster& child = children[lane];
    node.boxes[0].Set(lane, std::bit_cast<Vec3f>(child.box.low));
    node.boxes[1].Set(lane, std::bit_cast<Vec3f>(child.box.high));
    if (child.items.empty()) continue;
    node.links[lane] = child.items.size() == 1 ? kLeaf | child.items[0].number : Add(child.items);
  }
  nodes_[link] = node;
  return link;
}

void WideBvh::Traverse(const Ray& ray, double radius, Visitor visit) const {
  const SlabRay slabs = {{SlabAxis(ray.origin.x, ray.direction.x, radius),
                          SlabAxis(ray.origin.y, ray.direction.y, radius),
                          SlabAxis(ray.origin.z, ray.direction.z, radius)}};
  auto far = static_cast<float>(ray.far);
  Open(nodes_[0], slabs, far, visit);
}

void WideBvh::Open(const Node& node, const SlabRay& ray, float& far, Visitor visit) const {
  Rows<float> entries;
  for (LaneMask left = EnterBoxes(node.boxes, ray, far, entries); left.any();) {
    size_t nearest = *left.begin();
    for (const size_t lane : left - LaneMask::Only(nearest)) {
      if (entries.Get(lane) < entries.Get(nearest)) nearest = lane;
    }
    if (entries.Get(nearest) > far) return;
    left -= LaneMask::Only(nearest);
    const uint32_t link = node.links[nearest];
    if ((link & kLeaf) != 0) {
      far = static_cast<float>(visit(link - kLeaf));
    } else {
      Open(nodes_[link], ray, far, visit);
    }
  }
}

}  // namespace sinew

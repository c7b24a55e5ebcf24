#include "tools/importers/hitboxes/outline_fit.h"

#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

namespace sinew {
namespace {

// A shot that passes through a body is worse than one that hits beside it. At this cost, a shape
// grows for as long as a third of what it gains is body.
constexpr double kCostOfAir = 0.5;

constexpr std::array<Vec3d, 3> kUnitAxes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

// A point of a view: along its rows, and across them.
struct Flat {
  double u = 0;
  double v = 0;
};

// A part of a row. It starts empty.
struct Interval {
  void Add(double u) {
    low = std::min(low, u);
    high = std::max(high, u);
  }
  double Overlap(const Interval& other) const {
    return std::max(0.0, std::min(high, other.high) - std::max(low, other.low));
  }

  double low = OutlineBounds::kFar;
  double high = -OutlineBounds::kFar;
};

// A convex or nearly convex outline, on rows that are evenly spaced.
class Outline {
 public:
  static constexpr int kRows = 32;

  Outline(double first, double spacing) : first_(first), spacing_(spacing) {}

  Outline Emptied() const { return {first_, spacing_}; }

  void AddLine(Flat a, Flat b) {
    if (a.v > b.v) std::swap(a, b);
    const int from = RowsBelow(a.v);
    const int to = RowsBelow(b.v);
    if (from == to) return;
    const double slope = (b.u - a.u) / (b.v - a.v);
    for (int row = from; row < to; ++row) rows_[row].Add(a.u + slope * (Level(row) - a.v));
  }

  void AddDisc(Flat centre, double radius) {
    const int to = RowsBelow(centre.v + radius);
    for (int row = RowsBelow(centre.v - radius); row < to; ++row) {
      const double off = Level(row) - centre.v;
      const double half = std::sqrt(std::max(0.0, radius * radius - off * off));
      rows_[row].Add(centre.u - half);
      rows_[row].Add(centre.u + half);
    }
  }

  double Overlap(const Outline& other) const {
    double length = 0;
    for (int row = 0; row < kRows; ++row) length += rows_[row].Overlap(other.rows_[row]);
    return length * spacing_;
  }

 private:
  double Level(int row) const { return first_ + spacing_ * (row + 0.5); }
  int RowsBelow(double v) const {
    return static_cast<int>(std::clamp((v - first_) / spacing_ + 0.5, 0.0, double{kRows}));
  }

  double first_;
  double spacing_;
  std::array<Interval, kRows> rows_;
};

// The surface, as it is seen from one side.
class View {
 public:
  View(const Vec3d& toward, std::span<const Edge> edges) {
    // Rows that ran along a face of a box would make its score move in steps, so they are tilted.
    const Vec3d level =
        Normalized(Cross(toward, toward.x == 0 && toward.z == 0 ? kUnitAxes[2] : kUnitAxes[1]));
    const Vec3d upright = Normalized(Cross(level, toward));
    u_ = level * 0.8 + upright * 0.6;
    v_ = upright * 0.8 - level * 0.6;
    Interval span;
    for (const Edge& edge : edges) span.Add(Dot(edge.from, v_));
    outline_ = {span.low, std::max(span.high - span.low, 1e-9) / Outline::kRows};
    for (const Edge& edge : edges) outline_.AddLine(Project(edge.from), Project(edge.to));
  }

  double area() const { return outline_.Overlap(outline_); }

  double Score(const FittedCapsule& capsule) const {
    const Flat a = Project(capsule.start);
    const Flat b = Project(capsule.end);
    const double r = capsule.radius;
    const double length = std::sqrt((b.u - a.u) * (b.u - a.u) + (b.v - a.v) * (b.v - a.v));
    Outline shape = outline_.Emptied();
    shape.AddDisc(a, r);
    shape.AddDisc(b, r);
    for (const double side : {-r, r}) {
      if (length == 0) break;
      const Flat off = {side * (b.v - a.v) / length, side * (a.u - b.u) / length};
      shape.AddLine({a.u + off.u, a.v + off.v}, {b.u + off.u, b.v + off.v});
    }
    return Score(shape, r * (std::numbers::pi * r + 2 * length));
  }

  // Its outline is a hexagon. Up its left and its right run its three axes, in the order of their
  // slopes.
  double Score(const FittedBox& box) const {
    std::array<Flat, 3> sides;
    Flat left = Project(box.centre);
    for (size_t i = 0; i < 3; ++i) {
      const Vec3d& axis = box.axes[i];
      sides[i] = Project(axis * (Dot(axis, v_) < 0 ? -2 : 2) * box.half_size[i]);
      left = {left.u - sides[i].u / 2, left.v - sides[i].v / 2};
    }
    const auto turn = [](const Flat& a, const Flat& b) { return a.u * b.v - a.v * b.u; };
    // Every pair is compared, since a side of no length has no slope.
    for (const auto& [i, j] : {std::pair(0, 1), std::pair(0, 2), std::pair(1, 2)}) {
      if (turn(sides[i], sides[j]) > 0) std::swap(sides[i], sides[j]);
    }
    Outline shape = outline_.Emptied();
    Flat right = left;
    for (size_t i = 0; i < 3; ++i) {
      for (const auto& [corner, side] :
           {std::pair(&left, sides[i]), std::pair(&right, sides[2 - i])}) {
        const Flat from = std::exchange(*corner, {corner->u + side.u, corner->v + side.v});
        shape.AddLine(from, *corner);
      }
    }
    return Score(shape, std::abs(turn(sides[0], sides[1])) + std::abs(turn(sides[0], sides[2])) +
                            std::abs(turn(sides[1], sides[2])));
  }

 private:
  Flat Project(const Vec3d& p) const { return {Dot(p, u_), Dot(p, v_)}; }

  double Score(const Outline& shape, double area) const {
    const double covered = outline_.Overlap(shape);
    return covered - kCostOfAir * (area - covered);
  }

  Vec3d u_;
  Vec3d v_;
  Outline outline_ = {0, 1};
};

// Climbs from `shape` by `nudged`, and returns the share of a perfect score that it ends with.
template <typename Shape, typename Nudge>
double Climb(std::span<const View> views, double first_step, int moves, Nudge nudged,
             Shape& shape) {
  constexpr int kHalvings = 5;
  constexpr int kMostRounds = 8;
  const auto score = [&](const Shape& candidate) {
    double sum = 0;
    for (const View& view : views) sum += view.Score(candidate);
    return sum;
  };
  double perfect = 0;
  for (const View& view : views) perfect += view.area();
  double best = score(shape);
  double step = first_step;
  for (int halving = 0; halving < kHalvings; ++halving, step /= 2) {
    bool improved = true;
    for (int round = 0; improved && round < kMostRounds; ++round) {
      improved = false;
      for (int move = 0; move < moves; ++move) {
        for (const double by : {-step, step}) {
          const Shape candidate = nudged(shape, move, by);
          const double its = score(candidate);
          if (!(its > best + 1e-4 * perfect)) continue;
          best = its;
          shape = candidate;
          improved = true;
          break;
        }
      }
    }
  }
  return best / perfect;
}

// Each end, or both, along each axis; or the radius, with the tips held where they are.
constexpr int kCapsuleMoves = 10;
FittedCapsule NudgedCapsule(FittedCapsule capsule, int move, double by) {
  if (move < 9) {
    const Vec3d shift = kUnitAxes[move % 3] * by;
    if (move / 3 != 0) capsule.start = capsule.start + shift;
    if (move / 3 != 1) capsule.end = capsule.end + shift;
    return capsule;
  }
  const Vec3d line = capsule.end - capsule.start;
  const double growth = std::max(by / 2, -capsule.radius / 2);
  const Vec3d inward = Normalized(line) * std::min(growth, Length(line) / 2);
  return {capsule.start + inward, capsule.end - inward, capsule.radius + growth};
}

// Each face, or a turn about each axis that moves the furthest face as far.
constexpr int kBoxMoves = 9;
FittedBox NudgedBox(FittedBox box, int move, double by) {
  const size_t i = move % 3;
  if (move < 6) {
    const double growth = std::max(by / 2, -box.half_size[i] / 2);
    box.half_size[i] += growth;
    box.centre = box.centre + box.axes[i] * (move < 3 ? growth : -growth);
    return box;
  }
  const size_t j = (i + 1) % 3;
  const size_t k = (i + 2) % 3;
  const double tangent = by / std::max(box.half_size[j], box.half_size[k]);
  box.axes[j] = Normalized(box.axes[j] + box.axes[k] * tangent);
  box.axes[k] = Cross(box.axes[i], box.axes[j]);
  return box;
}

// Where both searches start. Unlike the bounds, it is not moved by a few stray vertices.
FittedBox BoxOfSameSpread(std::span<const Edge> edges) {
  double total = 0;
  Vec3d sum;
  Vec3d squares;
  for (const auto& [from, to] : edges) {
    const double length = Length(to - from);
    total += length;
    sum = sum + (from + to) * (length / 2);
    squares = squares + (from * from + from * to + to * to) * (length / 3);
  }
  FittedBox box{.centre = sum * (1 / total), .axes = kUnitAxes};
  const Vec3d variance = squares * (1 / total) - box.centre * box.centre;
  const double least = 1e-3 * LargestAbs(variance) + 1e-12;
  for (size_t i = 0; i < 3; ++i) {
    box.half_size[i] = 1.5 * std::sqrt(std::max(Dot(variance, kUnitAxes[i]), least));
  }
  return box;
}

}  // namespace

double FittedCapsule::Depth(const Vec3d& point) const {
  const Vec3d way = Normalized(end - start);
  const double along = std::clamp(Dot(point - start, way), 0.0, Length(end - start));
  return radius - Length(point - start - way * along);
}

double FittedBox::Depth(const Vec3d& point) const {
  double depth = OutlineBounds::kFar;
  for (size_t i = 0; i < 3; ++i) {
    depth = std::min(depth, half_size[i] - std::abs(Dot(point - centre, axes[i])));
  }
  return depth;
}

OutlineFit FitOutline(std::span<const Edge> edges) {
  std::vector<View> views;
  for (size_t i = 0; i < 3; ++i) {
    views.emplace_back(kUnitAxes[i], edges);
    views.emplace_back(kUnitAxes[i] + kUnitAxes[(i + 1) % 3], edges);
    views.emplace_back(kUnitAxes[i] - kUnitAxes[(i + 1) % 3], edges);
  }

  OutlineFit fit{.box = BoxOfSameSpread(edges)};
  const std::array<double, 3> sizes = fit.box.half_size;
  const auto longest = static_cast<size_t>(std::ranges::max_element(sizes) - sizes.begin());
  const double radius = (sizes[(longest + 1) % 3] + sizes[(longest + 2) % 3]) / 2;
  const Vec3d reach = kUnitAxes[longest] * (sizes[longest] - radius);
  fit.capsule = {fit.box.centre - reach, fit.box.centre + reach, radius};

  const double step = 0.3 * radius;
  fit.capsule_score = Climb(views, step, kCapsuleMoves, NudgedCapsule, fit.capsule);
  fit.box_score = Climb(views, step, kBoxMoves, NudgedBox, fit.box);
  return fit;
}

}  // namespace sinew

#include "tests/solvers/history/brute_force.h"

#include <algorithm>
#include <limits>

namespace sinew::test {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

TrueShape Turned(TrueShape shape, const Eigen::Quaterniond& rotation) {
  shape.rotation = rotation.normalized();
  const Eigen::Matrix3d matrix = shape.rotation.toRotationMatrix();
  for (int i = 0; i < 3; ++i) shape.axes[i] = Point::Of(matrix.col(i));
  return shape;
}

double TouchOne(const TrueShape& shape, const Point& origin, const Point& direction,
                double radius) {
  for (double t = 0;;) {
    const auto [distance, outward] = shape.GapTo(origin + direction * t);
    if (distance - radius < 1e-9) return t;
    const double closing = -outward.Dot(direction);
    if (closing <= 0) return kNever;
    t += (distance - radius) / closing;
  }
}

}  // namespace

TrueShape::Gap TrueShape::GapTo(const Point& point) const {
  const Point offset = point - from;
  if (half_size.x == 0) {
    const Point line = to - from;
    const double along = line.Dot(line) > 0 ? offset.Dot(line) / line.Dot(line) : 0;
    const Point away = offset - line * std::clamp(along, 0.0, 1.0);
    return {away.Norm() - radius, away * (1 / away.Norm())};
  }
  const double halves[] = {half_size.x, half_size.y, half_size.z};
  Gap nearest_face = {-kNever};
  Point away;
  for (size_t i = 0; i < 3; ++i) {
    const double along = offset.Dot(axes[i]);
    const Gap face = {std::abs(along) - halves[i], axes[i] * (along < 0 ? -1 : 1)};
    if (face.distance > 0) away = away + face.outward * face.distance;
    if (face.distance > nearest_face.distance) nearest_face = face;
  }
  return nearest_face.distance > 0 ? Gap{away.Norm(), away * (1 / away.Norm())} : nearest_face;
}

TrueShape PlaceShape(const v1::Hitbox& hitbox, const Eigen::Affine3d& bone_to_world) {
  const double scale = bone_to_world.linear().col(0).norm();
  const auto place = [&](const v1::Vec3& v) { return Point::Of(bone_to_world * ToEigen(v)); };
  TrueShape shape = {.name = hitbox.name()};
  if (hitbox.has_capsule()) {
    shape.from = place(hitbox.capsule().start());
    shape.to = place(hitbox.capsule().end());
    shape.radius = hitbox.capsule().radius() * scale;
    return shape;
  }
  shape.from = shape.to =
      place(hitbox.has_box() ? hitbox.box().centre() : hitbox.sphere().centre());
  shape.radius = hitbox.sphere().radius() * scale;
  shape.half_size = Point::Of(hitbox.box().half_size()) * scale;
  Eigen::Matrix3d axes = bone_to_world.linear() * ToEigen(hitbox.box().rotation()) / scale;
  if (axes.determinant() < 0) axes = -axes;
  return Turned(shape, Eigen::Quaterniond(axes));
}

TrueShape BlendShapes(const TrueShape& from, const TrueShape& to, double fraction) {
  const auto blend = [&](const auto& a, const auto& b) {
    return a * (1 - fraction) + b * fraction;
  };
  TrueShape shape = from;
  shape.from = blend(from.from, to.from);
  shape.to = blend(from.to, to.to);
  shape.radius = blend(from.radius, to.radius);
  shape.half_size = blend(from.half_size, to.half_size);
  const double take = from.rotation.dot(to.rotation) < 0 ? -fraction : fraction;
  return Turned(shape, Eigen::Quaterniond(Eigen::Vector4d(from.rotation.coeffs() * (1 - fraction) +
                                                          to.rotation.coeffs() * take)));
}

double FirstTouch(std::span<const TrueShape> shapes, const Point& origin, const Point& direction,
                  double radius, uint64_t ignored) {
  double first = kNever;
  for (const TrueShape& shape : shapes) {
    if (shape.session == ignored) continue;
    first = std::min(first, TouchOne(shape, origin, direction, radius));
  }
  return first;
}

}  // namespace sinew::test

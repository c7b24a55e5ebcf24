#include "sinew/engine/canvas.h"

#include <cmath>

#include "solvers/base/values.h"

namespace sinew {

void Canvas::Line(const Vec3d& from, const Vec3d& to) {
  if (result_.shapes_size() >= kMostShapes) return;
  if (!kPositionRange.Holds(from) || !kPositionRange.Holds(to)) return;
  v1::Shape::Line& line = *result_.add_shapes()->mutable_line();
  Write(Apply(character_to_world_, from), *line.mutable_start());
  Write(Apply(character_to_world_, to), *line.mutable_end());
}

void Canvas::Sphere(const Vec3d& centre, double radius) {
  if (result_.shapes_size() >= kMostShapes) return;
  if (!kPositionRange.Holds(centre) || !kPositionRange.Holds(radius)) return;
  v1::Shape::Sphere& sphere = *result_.add_shapes()->mutable_sphere();
  Write(Apply(character_to_world_, centre), *sphere.mutable_centre());
  sphere.set_radius(std::abs(radius) * LargestAbs(character_to_world_.scale));
}

}  // namespace sinew

#include "tests/support/motion/terrain.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinew::test {

Terrain Flat() { return Slope(0); }

Terrain Slope(double degrees) {
  const double grade = std::tan(degrees * std::numbers::pi / 180);
  Terrain terrain = {.height = [grade](double, double z) { return grade * z; }};
  v1::Ground::Plane& plane = *terrain.pieces.add_planes();
  plane.set_name("floor");
  plane.mutable_normal()->set_y(1);
  plane.mutable_normal()->set_z(-grade);
  return terrain;
}

Terrain Stairs(double rise, double tread, int count) {
  Terrain terrain = Flat();
  terrain.height = [=](double, double z) {
    return rise * std::clamp<double>(std::floor(z / tread) + 1, 0, count);
  };
  // The flight's profile, drawn out to both sides.
  v1::Ground::Mesh& mesh = *terrain.pieces.add_meshes();
  mesh.set_name("stairs");
  const double far = 200 * tread;
  const auto add_edge = [&](double y, double z) {
    for (const double number : {-far, y, z, far, y, z})
      mesh.add_vertices(static_cast<float>(number));
    const auto left = static_cast<uint32_t>(mesh.vertices_size() / 3 - 2);
    if (left == 0) return;
    for (const uint32_t corner : {left - 2, left, left - 1, left - 1, left, left + 1}) {
      mesh.add_triangles(corner);
    }
  };
  for (int step = 0; step < count; ++step) {
    add_edge(step * rise, step * tread);
    add_edge((step + 1) * rise, step * tread);
  }
  add_edge(count * rise, count * tread + far);
  return terrain;
}

}  // namespace sinew::test

#include "examples/station/building.h"

namespace sinew::station {
namespace {

constexpr double kSlab = 0.3;
constexpr double kRailHeight = 1;
constexpr double kRailWidth = 0.1;

// Its top and its four sides.
void AddBox(const Vec3d& low, const Vec3d& high, v1::Ground::Mesh& mesh) {
  const auto first = static_cast<uint32_t>(mesh.vertices_size() / 3);
  for (int corner = 0; corner < 8; ++corner) {
    mesh.add_vertices(static_cast<float>((corner & 1) != 0 ? high.x : low.x));
    mesh.add_vertices(static_cast<float>((corner & 4) != 0 ? high.y : low.y));
    mesh.add_vertices(static_cast<float>((corner & 2) != 0 ? high.z : low.z));
  }
  constexpr uint32_t kFaces[][4] = {
      {4, 6, 7, 5}, {0, 4, 5, 1}, {1, 5, 7, 3}, {3, 7, 6, 2}, {2, 6, 4, 0}};
  for (const auto& face : kFaces) {
    for (const int i : {0, 1, 2, 0, 2, 3}) mesh.add_triangles(first + face[i]);
  }
}

void AddRail(double x, double from_z, double to_z, v1::Ground::Mesh& mesh) {
  AddBox({x - kRailWidth / 2, 0, from_z}, {x + kRailWidth / 2, kRailHeight, to_z}, mesh);
}

}  // namespace

v1::Ground::Mesh Building() {
  v1::Ground::Mesh mesh;
  mesh.set_name("station");
  AddBox({0, -kSlab, 0}, {kWidth, 0, kDepth}, mesh);
  AddBox({0, kGalleryHeight - kSlab, kGalleryEdge}, {kWidth, kGalleryHeight, kDepth}, mesh);
  for (const double x : kFlights) {
    const double left = x - kFlightWidth / 2;
    const double right = x + kFlightWidth / 2;
    for (int step = 0; step < kSteps; ++step) {
      const double z = kStairsFoot + step * kTread;
      AddBox({left, 0, z}, {right, (step + 1) * kRise, z + kTread}, mesh);
    }
    // Nobody steps onto the lowest treads from the side.
    for (const double side : {left, right}) AddRail(side, kStairsFoot, kStairsFoot + 1.5, mesh);
  }
  for (const double x : kQueues) {
    AddBox({x - 1, 0, 0}, {x + 1, kRailHeight, kQueueHead - 0.8}, mesh);
    for (const double side : {x - 0.8, x + 0.8}) AddRail(side, kQueueHead + 1, kQueueTail, mesh);
  }
  for (const double x : {kQueues.front() - 2, kQueues.back() + 3.2})
    AddRail(x, 0, kQueueTail, mesh);
  return mesh;
}

}  // namespace sinew::station

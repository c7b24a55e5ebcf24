#include "examples/station/navigation.h"

#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace sinew::station {
namespace {

constexpr float kCell = 0.15F;
constexpr float kCellHeight = 0.05F;
// These are in cells.
constexpr int kHeadroom = 40;
constexpr int kClimb = 5;
constexpr int kLongestEdge = 80;
constexpr int kSmallestRegion = 64;
constexpr int kMergedRegion = 400;

template <typename T>
std::unique_ptr<T, void (*)(T*)> Owned(T* made, void (*release)(T*)) {
  return {made, release};
}

bool FindOpenSpace(const v1::Ground::Mesh& mesh, rcContext& context, rcCompactHeightfield& open) {
  const float* vertices = mesh.vertices().data();
  const int vertex_count = mesh.vertices_size() / 3;
  const std::vector<int> triangles(mesh.triangles().begin(), mesh.triangles().end());
  const int count = mesh.triangles_size() / 3;
  std::vector<unsigned char> areas(count);
  rcMarkWalkableTriangles(&context, 45, vertices, vertex_count, triangles.data(), count,
                          areas.data());

  float low[3];
  float high[3];
  int width = 0;
  int depth = 0;
  rcCalcBounds(vertices, vertex_count, low, high);
  high[1] += 1;
  rcCalcGridSize(low, high, kCell, &width, &depth);
  const auto solid = Owned(rcAllocHeightfield(), rcFreeHeightField);
  if (!rcCreateHeightfield(&context, *solid, width, depth, low, high, kCell, kCellHeight) ||
      !rcRasterizeTriangles(&context, vertices, vertex_count, triangles.data(), areas.data(), count,
                            *solid, kClimb)) {
    return false;
  }
  rcFilterWalkableLowHeightSpans(&context, kHeadroom, *solid);
  return rcBuildCompactHeightfield(&context, kHeadroom, kClimb, *solid, open);
}

NavMesh ToNavMesh(const rcPolyMesh& polygons, const rcPolyMeshDetail& detail, float clearance) {
  std::fill_n(polygons.flags, polygons.npolys, 1);
  dtNavMeshCreateParams tile = {.verts = polygons.verts,
                                .vertCount = polygons.nverts,
                                .polys = polygons.polys,
                                .polyFlags = polygons.flags,
                                .polyAreas = polygons.areas,
                                .polyCount = polygons.npolys,
                                .nvp = polygons.nvp,
                                .detailMeshes = detail.meshes,
                                .detailVerts = detail.verts,
                                .detailVertsCount = detail.nverts,
                                .detailTris = detail.tris,
                                .detailTriCount = detail.ntris,
                                .walkableHeight = kHeadroom * kCellHeight,
                                .walkableRadius = clearance,
                                .walkableClimb = kClimb * kCellHeight,
                                .cs = kCell,
                                .ch = kCellHeight,
                                .buildBvTree = true};
  rcVcopy(tile.bmin, polygons.bmin);
  rcVcopy(tile.bmax, polygons.bmax);
  NavMesh navigation(dtAllocNavMesh(), dtFreeNavMesh);
  unsigned char* bytes = nullptr;
  int size = 0;
  if (!dtCreateNavMeshData(&tile, &bytes, &size) ||
      dtStatusFailed(navigation->init(bytes, size, DT_TILE_FREE_DATA))) {
    navigation.reset();
  }
  return navigation;
}

}  // namespace

NavMesh BuildNavMesh(const v1::Ground::Mesh& mesh, float clearance) {
  rcContext context(false);
  const auto open = Owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  const auto contours = Owned(rcAllocContourSet(), rcFreeContourSet);
  const auto polygons = Owned(rcAllocPolyMesh(), rcFreePolyMesh);
  const auto detail = Owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
  const bool built =
      FindOpenSpace(mesh, context, *open) &&
      rcErodeWalkableArea(&context, static_cast<int>(std::ceil(clearance / kCell)), *open) &&
      rcBuildDistanceField(&context, *open) &&
      rcBuildRegions(&context, *open, 0, kSmallestRegion, kMergedRegion) &&
      rcBuildContours(&context, *open, 1.3F, kLongestEdge, *contours) &&
      rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons) &&
      rcBuildPolyMeshDetail(&context, *polygons, *open, 1, 0.2F, *detail);
  return built ? ToNavMesh(*polygons, *detail, clearance) : NavMesh(nullptr, dtFreeNavMesh);
}

}  // namespace sinew::station

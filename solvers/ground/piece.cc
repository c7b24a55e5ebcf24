#include "solvers/ground/piece.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/values.h"
#include "solvers/ground/sweep.h"
#include "solvers/ground/triangle_index.h"

namespace sinew {
namespace {

// Of 40 degrees. In a coarse grid a kerb is a short ramp, and less steep than a riser.
constexpr double kGentleCosine = 0.766;

struct PlanePiece final : GroundPiece {
  std::optional<RayHit> Cast(const Ray& ray, CastWork& /*work*/) const override {
    return HitPlane(ray, point, normal);
  }
  std::optional<RayHit> Sweep(const Ray& ray, double radius, const Vec3d& scale,
                              uint64_t& /*work*/) const override {
    return SweepAtPlane(ray, radius, point * scale,
                        {normal.x / scale.x, normal.y / scale.y, normal.z / scale.z});
  }
  void Describe(v1::Ground& out) const override { *out.add_planes() = message; }

  v1::Ground::Plane message;
  Vec3d point;
  Vec3d normal;
};

struct TrianglePiece : GroundPiece {
  std::optional<RayHit> Cast(const Ray& ray, CastWork& work) const override {
    return index->Cast({ray.origin - origin, ray.direction, ray.near, ray.far}, work);
  }
  std::optional<RayHit> Sweep(const Ray& ray, double radius, const Vec3d& scale,
                              uint64_t& work) const final {
    const Ray local = {ray.origin - origin * scale, ray.direction, 0, ray.far};
    work += index->SweepWork(local, radius, scale);
    return index->Sweep(local, radius, scale);
  }

  Vec3d origin;
  std::unique_ptr<TriangleIndex> index;
};

struct MeshPiece final : TrianglePiece {
  void Describe(v1::Ground& out) const override { *out.add_meshes() = message; }

  Triangle3d Corners(size_t triangle) const {
    const uint32_t* indices = message.triangles().data() + 3 * triangle;
    const auto vertex = [&](size_t number) {
      const float* xyz = message.vertices().data() + 3 * number;
      return Vec3d{xyz[0], xyz[1], xyz[2]};
    };
    return {vertex(indices[0]), vertex(indices[1]), vertex(indices[2])};
  }

  v1::Ground::Mesh message;
};

struct HeightFieldPiece final : TrianglePiece {
  void Describe(v1::Ground& out) const override { *out.add_height_fields() = message; }

  // Feet and roots probe straight down, and such a ray can meet only the triangle under it.
  std::optional<RayHit> Cast(const Ray& ray, CastWork& work) const override {
    constexpr double kClearOfEdges = 1e-6;  // Of a cell.
    const Vec3d local = ray.origin - origin;
    const double across = Dot(local, to_column);
    const double along = Dot(local, to_row);
    const bool is_plumb = Dot(ray.direction, to_column) == 0 && Dot(ray.direction, to_row) == 0;
    if (is_plumb && !work.crossed && across > 0 && along > 0 && across < last_column &&
        along < last_row) {
      const auto column = static_cast<uint32_t>(across);
      const auto row = static_cast<uint32_t>(along);
      const double x = across - column;
      const double y = along - row;
      if (std::min({x, y, 1 - x, 1 - y, std::abs(x - y)}) > kClearOfEdges) {
        ++work.tested;
        return HitTriangle({local, ray.direction, ray.near, ray.far}, Corners(column, row, x > y));
      }
    }
    return TrianglePiece::Cast(ray, work);
  }

  Vec3d Sample(uint32_t column, uint32_t row) const {
    return column_step * column + row_step * row +
           up * message.heights(static_cast<int>(row * message.columns() + column));
  }

  Triangle3d Corners(uint32_t column, uint32_t row, bool is_first) const {
    return {Sample(column, row), Sample(column + 1, row + 1),
            is_first ? Sample(column + 1, row) : Sample(column, row + 1)};
  }
  Triangle3d Corners(uint32_t triangle) const {
    const uint32_t cells = message.columns() - 1;
    return Corners(triangle / 2 % cells, triangle / 2 / cells, triangle % 2 == 0);
  }

  bool IsSteep() const {
    for (uint32_t triangle = 0; triangle < TriangleCount(message); ++triangle) {
      const auto [a, b, c] = Corners(triangle);
      if (std::abs(Dot(Normalized(Cross(b - a, c - a)), up)) < kGentleCosine) return true;
    }
    return false;
  }

  v1::Ground::HeightField message;
  Vec3d column_step;
  Vec3d row_step;
  Vec3d up;
  // A point's dot products with these are its column and its row.
  Vec3d to_column;
  Vec3d to_row;
  double last_column = 0;
  double last_row = 0;
};

// Reports the first that is bad.
void CheckCoordinates(const google::protobuf::RepeatedField<float>& numbers, std::string_view field,
                      const Path& path, Problems& problems) {
  const auto bad = std::find_if_not(numbers.begin(), numbers.end(),
                                    [](float number) { return kPositionRange.Holds(number); });
  if (bad == numbers.end()) return;
  ReadNumber(*bad, kPositionRange, path.Item(field, bad - numbers.begin()), problems);
}

void CheckTriples(int count, const char* what, const Path& path, Problems& problems) {
  if (count > 0 && count % 3 == 0) return;
  problems.Error(count == 0 ? code::kMissing : code::kWrongLength, path,
                 absl::StrCat("it has ", count, " numbers; give 3 for each ", what));
}

template <typename Piece>
std::unique_ptr<GroundPiece> Indexed(std::unique_ptr<Piece> piece, uint64_t count,
                                     const Vec3d& up) {
  piece->index = std::make_unique<TriangleIndex>(
      static_cast<uint32_t>(count),
      [&shape = *piece](uint32_t triangle) { return shape.Corners(triangle); });
  piece->depth = piece->index->Depth(up);
  return piece;
}

}  // namespace

uint64_t TriangleCount(const v1::Ground::Mesh& mesh) {
  // Vertices that no triangle could use take memory all the same.
  return static_cast<uint64_t>(std::max(mesh.triangles_size() / 3, mesh.vertices_size() / 9));
}

uint64_t TriangleCount(const v1::Ground::HeightField& field) {
  const uint64_t columns = field.columns();
  const uint64_t rows = columns == 0 ? 0 : static_cast<uint64_t>(field.heights_size()) / columns;
  return rows == 0 ? 0 : 2 * (columns - 1) * (rows - 1);
}

Footprint FootprintOfPiece(const google::protobuf::Message& piece, uint64_t triangles) {
  constexpr uint64_t kPieceBytes = 512;
  constexpr uint64_t kIndexBytes = 2048;
  constexpr uint64_t kIndexedTriangleBytes = 96;
  static_assert(WideBvh::kBytesForEachItem <= kIndexedTriangleBytes);
  // It is kept as a message, and serialised, as the key that scenes share it by.
  const uint64_t copies = kPieceBytes + piece.SpaceUsedLong() + piece.ByteSizeLong();
  return {copies + (triangles == 0 ? 0 : kIndexBytes + triangles * kIndexedTriangleBytes), copies};
}

std::unique_ptr<GroundPiece> ReadPiece(const v1::Ground::Plane& plane, const Vec3d& up,
                                       const Path& path, Problems& problems) {
  const uint64_t errors = problems.error_count();
  auto piece = std::make_unique<PlanePiece>();
  piece->message = plane;
  piece->has_risers = false;
  piece->point = ReadVector(plane.point(), kPositionRange, path.Field("point"), problems);
  piece->normal =
      plane.has_normal() ? ReadDirection(plane.normal(), path.Field("normal"), problems) : up;
  return problems.error_count() == errors ? std::move(piece) : nullptr;
}

std::unique_ptr<GroundPiece> ReadPiece(const v1::Ground::Mesh& mesh, const Vec3d& up,
                                       const Path& path, Problems& problems) {
  const uint64_t errors = problems.error_count();
  auto piece = std::make_unique<MeshPiece>();
  piece->origin = ReadVector(mesh.origin(), kPositionRange, path.Field("origin"), problems);
  CheckTriples(mesh.vertices_size(), "vertex", path.Field("vertices"), problems);
  CheckTriples(mesh.triangles_size(), "triangle", path.Field("triangles"), problems);
  if (problems.error_count() > errors) return nullptr;

  CheckCoordinates(mesh.vertices(), "vertices", path, problems);
  const auto count = static_cast<uint32_t>(mesh.vertices_size() / 3);
  const auto& indices = mesh.triangles();
  const auto bad =
      std::find_if(indices.begin(), indices.end(), [&](uint32_t index) { return index >= count; });
  if (bad != indices.end()) {
    problems.Error(code::kOutOfRange, path.Item("triangles", bad - indices.begin()),
                   absl::StrCat("no vertex ", *bad, ": the mesh has ", count,
                                ", numbered from 0; give a lower index"));
  }
  if (problems.error_count() > errors) return nullptr;
  piece->message = mesh;
  return Indexed(std::move(piece), static_cast<uint64_t>(indices.size() / 3), up);
}

std::unique_ptr<GroundPiece> ReadPiece(const v1::Ground::HeightField& field, const Vec3d& up,
                                       const Path& path, Problems& problems) {
  const uint64_t errors = problems.error_count();
  const auto step = [&](bool given, const v1::Vec3& vector, const Vec3d& usual,
                        std::string_view name) {
    if (given) return ReadVector(vector, {-1e9, 1e9}, path.Field(name), problems);
    return std::abs(Dot(up, usual)) > 0.9 ? Vec3d{0, 1, 0} : usual;
  };
  auto piece = std::make_unique<HeightFieldPiece>();
  piece->up = up;
  piece->origin = ReadVector(field.origin(), kPositionRange, path.Field("origin"), problems);
  piece->column_step = step(field.has_column_step(), field.column_step(), {1, 0, 0}, "column_step");
  piece->row_step = step(field.has_row_step(), field.row_step(), {0, 0, 1}, "row_step");
  const Vec3d across = Cross(Normalized(piece->column_step), Normalized(piece->row_step));
  if (problems.error_count() == errors && std::abs(Dot(across, up)) < 1e-6) {
    problems.Error(code::kZeroLength, path.Field("row_step"),
                   "seen from above, the cells have no area; give two steps that lie across each "
                   "other and across the scene's up");
  }
  if (field.columns() < 2) {
    problems.Error(
        code::kOutOfRange, path.Field("columns"),
        absl::StrCat("it is ", field.columns(), "; give the samples in a row, 2 or more"));
  } else if (TriangleCount(field) == 0 ||
             static_cast<uint32_t>(field.heights_size()) % field.columns() != 0) {
    problems.Error(code::kWrongLength, path.Field("heights"),
                   absl::StrCat("it has ", field.heights_size(), " numbers; give ", field.columns(),
                                " for each of 2 or more rows"));
  }
  CheckCoordinates(field.heights(), "heights", path, problems);
  if (problems.error_count() > errors) return nullptr;
  const double cell = Dot(piece->column_step, Cross(piece->row_step, up));
  piece->to_column = Cross(piece->row_step, up) * (1 / cell);
  piece->to_row = Cross(up, piece->column_step) * (1 / cell);
  piece->last_column = field.columns() - 1;
  const uint32_t rows = static_cast<uint32_t>(field.heights_size()) / field.columns();
  piece->last_row = rows - 1;
  piece->message = field;
  piece->has_risers = piece->IsSteep();
  return Indexed(std::move(piece), TriangleCount(field), up);
}

}  // namespace sinew

#include "tools/load/workload/terrain.h"

#include <algorithm>
#include <cmath>

namespace sinew::load {
namespace {

// A larger crowd stands several to a place, which keeps the ground to 400,000 triangles.
constexpr uint64_t kPlacesInRow = 25;
constexpr uint64_t kMostPlaces = 2000;
constexpr uint64_t kCellsAcrossPlace = 10;
constexpr double kCellSize = 0.3;

v1::Vec3 ToMessage(const Vec3d& vector) {
  v1::Vec3 message;
  message.set_x(vector.x);
  message.set_y(vector.y);
  message.set_z(vector.z);
  return message;
}

}  // namespace

Terrain::Terrain(const PreparedRig& rig, uint64_t characters)
    : up_(rig.up),
      across_(Normalized(Cross(rig.up, rig.forward)) * (kCellSize * rig.size)),
      ahead_(Cross(across_, rig.up)),
      size_(rig.size),
      places_(std::min(characters, kMostPlaces)) {}

// Slopes of up to about 15 degrees, and a stair's height up or down after every seventh row.
double Terrain::Height(size_t column, size_t row) {
  const double x = kCellSize * static_cast<double>(column);
  const double z = kCellSize * static_cast<double>(row);
  const double hills = 0.3 * std::sin(0.5 * x + 0.2 * z) + 0.08 * std::sin(1.3 * z - 0.7 * x);
  return hills + (row / 7 % 2 == 1 ? 0.15 : 0);
}

Vec3d Terrain::PointNear(uint64_t id, double across, double ahead) const {
  const auto in_cells = [](uint64_t place, double offset) {
    return (static_cast<double>(place) + 0.5) * kCellsAcrossPlace + offset / kCellSize;
  };
  const uint64_t place = (id - 1) % kMostPlaces;
  const double x = in_cells(place % kPlacesInRow, across);
  const double z = in_cells(place / kPlacesInRow, ahead);
  const auto column = static_cast<size_t>(x);
  const auto row = static_cast<size_t>(z);
  const double u = x - std::floor(x);
  const double v = z - std::floor(z);
  // A cell's two triangles share the diagonal from its first sample to its last.
  const double corner = u > v ? Height(column + 1, row) : Height(column, row + 1);
  const double height = (1 - std::max(u, v)) * Height(column, row) + std::abs(u - v) * corner +
                        std::min(u, v) * Height(column + 1, row + 1);
  return across_ * x + ahead_ * z + up_ * (height * size_);
}

void Terrain::AddTo(v1::Scene& scene) const {
  const size_t columns = std::min(places_, kPlacesInRow) * kCellsAcrossPlace + 1;
  const size_t rows = (places_ + kPlacesInRow - 1) / kPlacesInRow * kCellsAcrossPlace + 1;
  *scene.mutable_up() = ToMessage(up_);
  v1::Ground::HeightField& field = *scene.mutable_ground()->add_height_fields();
  field.set_columns(columns);
  *field.mutable_column_step() = ToMessage(across_);
  *field.mutable_row_step() = ToMessage(ahead_);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column)
      field.add_heights(static_cast<float>(Height(column, row) * size_));
  }
}

}  // namespace sinew::load

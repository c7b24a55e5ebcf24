#include "tools/importers/gltf/matrix.h"
#include "solvers/base/values.h"

#include <Eigen/Geometry>

namespace sinew {
namespace {

// Exporters round to floats, and many print only six digits.
constexpr double kShearTolerance = 1e-4;

// A rotation whose axes follow the columns of `axes`, as far as those are square and not zero.
Eigen::Matrix3d SquareUp(const Eigen::Matrix3d& axes) {
  Eigen::Index a = 0;
  if (axes.colwise().squaredNorm().maxCoeff(&a) == 0) return Eigen::Matrix3d::Identity();
  const Eigen::Index b = (a + 1) % 3;
  const Eigen::Index c = (a + 2) % 3;

  const Eigen::Vector3d first = axes.col(a).normalized();
  const auto across = [&](Eigen::Index i) -> Eigen::Vector3d {
    const Eigen::Vector3d unit = axes.col(i).normalized();
    return unit - first * first.dot(unit);
  };
  Eigen::Vector3d second = across(b);
  if (second.norm() < kShearTolerance) second = across(c).cross(first);
  if (second.norm() < kShearTolerance) second = first.unitOrthogonal();
  second.normalize();

  Eigen::Matrix3d rotation;
  rotation.col(a) = first;
  rotation.col(b) = second;
  rotation.col(c) = first.cross(second);
  return rotation;
}

}  // namespace

DecomposedMatrix DecomposeMatrix(std::span<const double, 16> matrix) {
  const Eigen::Map<const Eigen::Matrix4d> affine(matrix.data());
  const Eigen::Matrix3d linear = affine.topLeftCorner<3, 3>();
  Eigen::Vector3d scale = linear.colwise().norm();
  Eigen::Matrix3d axes = linear;
  if (linear.determinant() < 0) {
    // Any axis could take the sign. The one that points most nearly backwards leaves the least
    // turn.
    Eigen::Index mirrored = 0;
    linear.diagonal().cwiseQuotient(scale).minCoeff(&mirrored);
    scale[mirrored] *= -1;
    axes.col(mirrored) *= -1;
  }
  const Eigen::Matrix3d turn = SquareUp(axes);
  const Eigen::Quaternionf rotation = Eigen::Quaterniond(turn).normalized().cast<float>();

  DecomposedMatrix result;
  Write(Vec3d{matrix[12], matrix[13], matrix[14]}, *result.transform.mutable_translation());
  Write(Vec3d{scale.x(), scale.y(), scale.z()}, *result.transform.mutable_scale());
  Write(Quatf{rotation.x(), rotation.y(), rotation.z(), rotation.w()},
        *result.transform.mutable_rotation());
  result.sheared = (turn * scale.asDiagonal() - linear).norm() > kShearTolerance * scale.norm();
  return result;
}

}  // namespace sinew

#include "solvers/ik/least_squares/damped_step.h"

#include <algorithm>
#include <cstddef>

// Unrolled, a whole matrix stays in registers.
#define SINEW_UNROLL_SIX _Pragma("GCC unroll 6")

namespace sinew {
namespace {

// Each pass clamps the steps that have passed a bound, and lets the others make up for them.
constexpr int kClampingPasses = 4;

// Only the diagonal and what lies below it are kept.
using SymmetricMatrix6 = std::array<SpatialVector, 6>;

double Dot6(const SpatialVector& a, const SpatialVector& b) {
  double sum = 0;
  SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) sum += a[i] * b[i];
  return sum;
}

void AddMultiple(const SpatialVector& vector, double factor, SpatialVector& sum) {
  SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) sum[i] += vector[i] * factor;
}

// J J^T + damping I, where J has the columns of the degrees of freedom that are not clamped.
SymmetricMatrix6 NormalMatrix(std::span<const DegreeOfFreedom> dofs, double damping) {
  SymmetricMatrix6 normal = {};
  SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) normal[i][i] = damping;
  for (const DegreeOfFreedom& dof : dofs) {
    if (dof.clamped) continue;
    SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) {
      SINEW_UNROLL_SIX for (size_t j = 0; j <= i; ++j) {
        normal[i][j] += dof.jacobian[i] * dof.jacobian[j];
      }
    }
  }
  return normal;
}

// The x for which m x = b, by Cholesky's method without square roots. `m` is positive definite, so
// it needs no pivoting.
SpatialVector SolveLdlt(SpatialVector b, SymmetricMatrix6 m) {
  SpatialVector inverse_pivot;
  SINEW_UNROLL_SIX for (size_t k = 0; k < 6; ++k) {
    inverse_pivot[k] = 1 / m[k][k];
    SINEW_UNROLL_SIX for (size_t i = k + 1; i < 6; ++i) {
      const double factor = m[i][k] * inverse_pivot[k];
      SINEW_UNROLL_SIX for (size_t j = k + 1; j <= i; ++j) m[i][j] -= factor * m[j][k];
      b[i] -= factor * b[k];
    }
  }
  SINEW_UNROLL_SIX for (size_t done = 0; done < 6; ++done) {
    const size_t k = 5 - done;
    SINEW_UNROLL_SIX for (size_t i = k + 1; i < 6; ++i) b[k] -= m[i][k] * b[i];
    b[k] *= inverse_pivot[k];
  }
  return b;
}

}  // namespace

// The normal matrix is 6 by 6 however many joints there are.
double ChooseSteps(std::span<DegreeOfFreedom> dofs, const SpatialVector& residual, double damping) {
  SpatialVector remaining = residual;  // After the preferred and the clamped steps.
  for (DegreeOfFreedom& dof : dofs) {
    dof.clamped = false;
    if (dof.preferred_step != 0) AddMultiple(dof.jacobian, -dof.preferred_step, remaining);
  }
  bool within_bounds = false;
  for (int pass = 0; pass < kClampingPasses && !within_bounds; ++pass) {
    const SpatialVector multipliers = SolveLdlt(remaining, NormalMatrix(dofs, damping));
    within_bounds = true;
    for (DegreeOfFreedom& dof : dofs) {
      if (dof.clamped) continue;
      const double wanted = dof.preferred_step + Dot6(dof.jacobian, multipliers);
      dof.step = std::clamp(wanted, dof.least, dof.most);
      if (dof.step == wanted) continue;
      dof.clamped = true;
      within_bounds = false;
      AddMultiple(dof.jacobian, dof.preferred_step - dof.step, remaining);
    }
  }

  SpatialVector predicted = {};
  for (const DegreeOfFreedom& dof : dofs) AddMultiple(dof.jacobian, dof.step, predicted);
  return 2 * Dot6(predicted, residual) - Dot6(predicted, predicted);
}

}  // namespace sinew

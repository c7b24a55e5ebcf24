#include "solvers/ik/least_squares/damped_step.h"

#include <algorithm>
#include <cstddef>

// Unrolled, a whole matrix stays in registers.
#define SINEW_UNROLL_SIX _Pragma("GCC unroll 6")

namespace sinew {
namespace {

// Each holds the freedoms that have passed a bound, and lets the others make up for them.
constexpr int kHoldingPasses = 4;

// Only the diagonal and what lies below it are kept.
using SymmetricSix = std::array<Shift, 6>;

double DotSix(const Shift& a, const Shift& b) {
  double sum = 0;
  SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) sum += a[i] * b[i];
  return sum;
}

void AddMultiple(const Shift& shift, double factor, Shift& sum) {
  SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) sum[i] += shift[i] * factor;
}

// J J^T + damping, where J's columns are the effects of the freedoms that are not held.
SymmetricSix Ease(std::span<const Freedom> freedoms, double damping) {
  SymmetricSix ease = {};
  SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) ease[i][i] = damping;
  for (const Freedom& freedom : freedoms) {
    if (freedom.held) continue;
    SINEW_UNROLL_SIX for (size_t i = 0; i < 6; ++i) {
      SINEW_UNROLL_SIX for (size_t j = 0; j <= i; ++j) {
        ease[i][j] += freedom.effect[i] * freedom.effect[j];
      }
    }
  }
  return ease;
}

// The x for which m x = b, by Cholesky's method without square roots. `m` is positive definite, so
// it needs no pivoting.
Shift Divided(Shift b, SymmetricSix m) {
  Shift per_pivot;
  SINEW_UNROLL_SIX for (size_t k = 0; k < 6; ++k) {
    per_pivot[k] = 1 / m[k][k];
    SINEW_UNROLL_SIX for (size_t i = k + 1; i < 6; ++i) {
      const double factor = m[i][k] * per_pivot[k];
      SINEW_UNROLL_SIX for (size_t j = k + 1; j <= i; ++j) m[i][j] -= factor * m[j][k];
      b[i] -= factor * b[k];
    }
  }
  SINEW_UNROLL_SIX for (size_t done = 0; done < 6; ++done) {
    const size_t k = 5 - done;
    SINEW_UNROLL_SIX for (size_t i = k + 1; i < 6; ++i) b[k] -= m[i][k] * b[i];
    b[k] *= per_pivot[k];
  }
  return b;
}

}  // namespace

// The steps are J^T (J J^T + damping)^-1 gap. That matrix is 6 by 6 however many joints there are.
double ChooseSteps(std::span<Freedom> freedoms, const Shift& gap, double damping) {
  Shift open = gap;  // What the drifts, and the freedoms that are held, leave to be closed.
  for (Freedom& freedom : freedoms) {
    freedom.held = false;
    if (freedom.drift != 0) AddMultiple(freedom.effect, -freedom.drift, open);
  }
  bool within_bounds = false;
  for (int pass = 0; pass < kHoldingPasses && !within_bounds; ++pass) {
    const Shift pull = Divided(open, Ease(freedoms, damping));
    within_bounds = true;
    for (Freedom& freedom : freedoms) {
      if (freedom.held) continue;
      const double wanted = freedom.drift + DotSix(freedom.effect, pull);
      freedom.step = std::clamp(wanted, freedom.least, freedom.most);
      if (freedom.step == wanted) continue;
      freedom.held = true;
      within_bounds = false;
      AddMultiple(freedom.effect, freedom.drift - freedom.step, open);
    }
  }

  Shift closed = {};
  for (const Freedom& freedom : freedoms) AddMultiple(freedom.effect, freedom.step, closed);
  return 2 * DotSix(closed, gap) - DotSix(closed, closed);
}

}  // namespace sinew

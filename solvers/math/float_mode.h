#pragma once

#include <cfenv>

// MinGW's fesetenv leaves the mode of the vector unit as it is, and that unit does all the work.
#if defined(__MINGW32__) && defined(__x86_64__)
#define SINEW_SET_MXCSR
#include <xmmintrin.h>
#endif

namespace sinew {

// While it lives, this thread rounds to nearest, keeps denormals and traps nothing, whatever the
// host program has set. Game engines often flush denormals, which would change the bits.
class StandardFloatMode {
 public:
#ifdef SINEW_SET_MXCSR
  StandardFloatMode() : host_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK); }
  ~StandardFloatMode() { _mm_setcsr(host_); }
#else
  StandardFloatMode() {
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardFloatMode() { std::fesetenv(&host_); }
#endif

  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
#ifdef SINEW_SET_MXCSR
  unsigned host_;
#else
  std::fenv_t host_{};
#endif
};

}  // namespace sinew

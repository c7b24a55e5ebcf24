#pragma once

#include <cfenv>

namespace sinew {

// While it lives, this thread rounds to nearest, keeps denormals and traps nothing, whatever the
// host program has set. Game engines often flush denormals, which would change the bits.
class StandardFloatMode {
 public:
  StandardFloatMode() {
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardFloatMode() { std::fesetenv(&host_); }

  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
  std::fenv_t host_{};
};

}  // namespace sinew

// The sanitizers' build is many times slower, so long tests take fewer cases there.
#pragma once

namespace sinew::test {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace sinew::test

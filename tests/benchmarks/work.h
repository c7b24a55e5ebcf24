// What the benchmarks time.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace sinew::bench {

inline constexpr int kCharacters = 4096;

// One pass over all the characters, on one core. It throws if it finds that its results are wrong.
using Work = std::function<void()>;
using Works = std::map<std::string, Work>;

// limb/lanes and limb/scalar: the same solves, by the engine's kernel and by plain Eigen.
void AddLimbWorks(Works& works);
// tick/*: whole ticks of an embedded scene, columns in to columns out.
void AddSceneWorks(Works& works);

}  // namespace sinew::bench

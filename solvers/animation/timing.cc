#include "solvers/animation/timing.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "solvers/animation/gait.h"

namespace sinew {
namespace {

uint64_t WholeStrides(const Gait& gait) { return static_cast<uint64_t>(std::round(gait.strides)); }

// A blend's lap lasts until all its gaits come round together. Each gait is put in step with the
// nearest before it, since that is the one that it will be mixed with most.
void PutGaitsInStep(State& state) {
  uint64_t strides = 1;
  for (const State::Point& point : state.points) {
    if (point.gait) strides = std::lcm(strides, WholeStrides(*point.gait));
  }
  state.strides = static_cast<double>(strides);

  std::vector<const State::Point*> placed;
  for (State::Point& point : state.points) {
    if (!point.gait) continue;
    const auto own = static_cast<double>(WholeStrides(*point.gait));
    point.laps = state.strides / own;
    if (!placed.empty()) {
      const State::Point& nearest = *std::ranges::min(placed, {}, [&](const State::Point* other) {
        return Length({double{other->x} - point.x, double{other->y} - point.y, 0});
      });
      const double start = nearest.offset * static_cast<double>(WholeStrides(*nearest.gait));
      point.offset = (start + StridesBetween(*nearest.gait, *point.gait)) / own;
    }
    placed.push_back(&point);
  }
}

bool IsPlain(const State::Point& point) {
  return !point.is_idle && point.laps == 1 && point.offset == 0 && !point.lap.seam &&
         point.lap.start == point.from_seconds;
}

class LoopTimer {
 public:
  explicit LoopTimer(const Compiler& compiler) : gaits_(compiler) {}

  void Time(State& state) {
    for (State::Point& point : state.points) {
      const Stretch& stretch = Study(point);
      point.lap = stretch.lap;
      point.gait = stretch.footwork.gait;
    }
    if (state.points.size() > 1) {
      PutGaitsInStep(state);
      MarkIdles(state);
    } else if (state.points[0].gait) {
      state.strides = state.points[0].gait->strides;
    }
    state.is_plain = std::ranges::all_of(state.points, IsPlain);
  }

 private:
  struct Stretch {
    Lap lap;
    Footwork footwork;
    bool is_motionless;
  };

  const Stretch& Study(const State::Point& point) {
    const Clip& clip = *point.clip;
    const auto [entry, is_new] = stretches_.try_emplace({&clip, point.from_seconds, point.seconds});
    if (is_new) {
      const Lap lap = FindLap(clip, point.from_seconds, point.seconds);
      entry->second = {lap, gaits_.Find(clip, lap), IsMotionless(clip)};
    }
    return entry->second;
  }

  // A pose is an idle beside anything that moves, and a clip that stands is one beside a gait.
  void MarkIdles(State& state) {
    const bool has_gait = std::ranges::any_of(
        state.points, [](const State::Point& point) { return point.gait != nullptr; });
    const bool moves = std::ranges::any_of(
        state.points, [&](const State::Point& point) { return !Study(point).is_motionless; });
    for (State::Point& point : state.points) {
      const Stretch& stretch = Study(point);
      point.is_idle = (moves && stretch.is_motionless) || (has_gait && stretch.footwork.stands);
    }
  }

  GaitFinder gaits_;
  std::map<std::tuple<const Clip*, double, double>, Stretch> stretches_;
};

}  // namespace

void TimeLoops(std::span<State> states, const Compiler& compiler) {
  if (states.empty()) return;
  LoopTimer timer(compiler);
  const auto was_read = [](const State::Point& point) {
    return point.clip != nullptr && !point.clip->tracks[0].empty() && point.seconds >= 0;
  };
  for (State& state : states) {
    if (!state.driven && !state.points.empty() && std::ranges::all_of(state.points, was_read))
      timer.Time(state);
  }
}

}  // namespace sinew

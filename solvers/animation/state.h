// What an animator can play, and the ways between.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "solvers/animation/clip.h"
#include "solvers/animation/lap.h"
#include "solvers/batch/columns.h"

namespace sinew {

struct Gait;

// From 0 to 1.
inline double Wrapped(double laps) {
  return laps >= 0 && laps < 1 ? laps : laps - std::floor(laps);
}

// Where one session is in a state.
struct Playhead {
  static constexpr double kUnset = 1e300;

  // Without a clock, each clip is simply `phase` of the way through its stretch. So it is in a
  // plain state, and in one that plays once.
  bool has_clock() const { return clock != kUnset; }

  double phase;  // 0 to 1.
  double clock;  // The time of a blend's idles.
  double x;      // Its place among a blend's points.
  double y;
  Lane session = {};  // For a driven state.
};

struct Transition {
  // The sides of `value` on which the parameter passes.
  struct Condition {
    Column<float> parameter;
    float value = 0;
    bool below = true;
    bool at = false;
    bool above = true;
    bool is_trigger = false;
  };

  bool IsAllowed(Lane session) const;

  uint32_t order = 0;
  uint32_t to = 0;
  std::vector<Condition> conditions;
  std::optional<double> exit_time;
  double fade_seconds = 0;
};

// A stretch of one clip, a blend of whole clips, or locomotion's idle and gaits.
struct State {
  static constexpr size_t kMostPoints = 32;

  // The times in a clip that make its pose: one, or two on the way across a lap's seam.
  struct Moments {
    struct Moment {
      float seconds;
      double weight;
    };

    const Moment* begin() const { return moments.data(); }
    const Moment* end() const { return moments.data() + count; }

    std::array<Moment, 2> moments;
    size_t count;
  };

  struct Point {
    Moments MomentsAt(const Playhead& head) const {
      if (head.has_clock()) return MomentsInLap(LapFractionAt(head));
      return {{{{static_cast<float>(from_seconds + head.phase * seconds), 1}}}, 1};
    }
    Moments MomentsInLap(double fraction) const;
    // How far it is through its own lap.
    double LapFractionAt(const Playhead& head) const {
      if (!is_idle) return Wrapped(head.phase * laps + offset);
      return lap.seconds > 0 ? Wrapped(head.clock / lap.seconds) : 0;
    }
    // A phase of the state at which that is `fraction`.
    double PhaseFor(double fraction) const { return Wrapped((fraction - offset) / laps); }

    const Clip* clip = nullptr;
    double from_seconds = 0;
    double seconds = 0;
    float x = 0;
    float y = 0;

    // How it runs when the state loops.
    Lap lap;
    std::shared_ptr<const Gait> gait;
    bool is_idle = false;  // It keeps its own time, and has no say in the blend's.
    double laps = 1;       // In one of the state's.
    double offset = 0;     // In its own laps.
  };

  // A locomotion state's phase and weights are set by the footstep planner, as each session
  // updates.
  struct Driven {
    Column<float>
        weights;  // One for each point. The first is its own share, and the others divide the rest.
    Column<float> pace;  // Laps in a second.
  };

  // The points that play in one session. Their weights are above 0, and add up to 1.
  struct Mixture {
    struct Share {
      const Point* point;
      double weight;
    };

    const Share* begin() const { return shares.data(); }
    const Share* end() const { return shares.data() + count; }

    std::array<Share, kMostPoints> shares;
    size_t count;
  };

  // The most moments that it can play at once.
  size_t MostMoments() const;
  Mixture MixAt(const Playhead& head) const {
    Mixture mixture;
    mixture.shares[0] = {points.data(), 1};
    mixture.count = 1;
    if (points.size() > 1) Weigh(head, mixture);
    return mixture;
  }
  void Weigh(const Playhead& head, Mixture& mixture) const;
  // How long the phase takes from 0 to 1, at a speed of 1.
  double LengthAt(const Playhead& head) const;
  // The time, as Play.at_seconds counts it, at which the phase is 0.
  double LeadInAt(const Playhead& head) const {
    return points.size() == 1 && head.has_clock() ? points[0].lap.start - points[0].from_seconds
                                                  : 0;
  }
  // The Play.at_seconds that starts the state as `head` has it, or as near to that as any can.
  double SecondsAt(const Playhead& head) const;
  // Null if no gait has weight.
  const Point* HeaviestGaitAt(const Playhead& head) const;
  // The clock that puts the heaviest idle as far through its lap as the phase is.
  double ClockFor(const Playhead& head) const;
  // Gives a clock to a loop that has run without one, under another rig or an older version. Its
  // heaviest clips keep their times.
  void AddClock(Playhead& head) const;
  double SpeedIn(Lane session) const {
    return speed_parameter ? speed * session.Get(*speed_parameter) : speed;
  }

  std::vector<Point> points;  // With one dimension, by rising x.
  std::optional<Driven> driven;
  Column<float> x;
  std::optional<Column<float>> y;
  double half_life_seconds = 0;
  double extent = 0;     // The greatest difference between two points in either parameter.
  bool is_plain = true;  // A loop runs its points as playing once does, and so needs no clock.
  double strides = 1;    // Of its gaits, in one lap.
  bool once = false;
  bool root_motion = false;
  std::optional<double> start_at;
  double speed = 1;
  std::optional<Column<float>> speed_parameter;
  std::vector<Transition> transitions;
};

}  // namespace sinew

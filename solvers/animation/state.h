// What an animator can play, and the ways between.
#pragma once

#include <optional>
#include <vector>

#include "solvers/animation/clip.h"
#include "solvers/batch/columns.h"

namespace sinew {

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

// A stretch of one clip, or a blend of whole clips.
struct State {
  static constexpr size_t kMostPoints = 32;

  struct Point {
    const Clip* clip = nullptr;
    double from_seconds = 0;
    double seconds = 0;
    float x = 0;
    float y = 0;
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

  Mixture MixIn(Lane session) const;
  double SecondsIn(Lane session) const;
  double SpeedIn(Lane session) const {
    return speed_parameter ? speed * session.Get(*speed_parameter) : speed;
  }

  std::vector<Point> points;  // With one dimension, by rising x.
  Column<float> x;
  std::optional<Column<float>> y;
  bool once = false;
  std::optional<double> start_at;
  double speed = 1;
  std::optional<Column<float>> speed_parameter;
  std::vector<Transition> transitions;
};

}  // namespace sinew

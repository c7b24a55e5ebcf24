#include "solvers/animation/state.h"

#include <algorithm>

namespace sinew {
namespace {

void MixOnLine(const std::vector<State::Point>& points, double x, State::Mixture& mixture) {
  size_t next = 0;
  for (const State::Point& point : points) next += point.x <= x ? 1 : 0;
  const State::Point& below = points[std::max<size_t>(next, 1) - 1];
  if (next == points.size() || x <= below.x) {
    mixture.shares[mixture.count++] = {&below, 1};
    return;
  }
  const double toward = (x - below.x) / (double{points[next].x} - below.x);
  if (toward < 1) mixture.shares[mixture.count++] = {&below, 1 - toward};
  mixture.shares[mixture.count++] = {&points[next], toward};
}

// Rune Skovbo Johansen's gradient bands: a point's weight falls from 1 to 0 on the way to each of
// the others, and it has the least of those. It needs no triangles, and is continuous everywhere.
void MixOnPlane(const std::vector<State::Point>& points, double x, double y,
                State::Mixture& mixture) {
  double total = 0;
  for (const State::Point& point : points) {
    double weight = 1;
    for (const State::Point& other : points) {
      if (&other == &point) continue;
      const double dx = double{other.x} - point.x;
      const double dy = double{other.y} - point.y;
      weight =
          std::min(weight, 1 - ((x - point.x) * dx + (y - point.y) * dy) / (dx * dx + dy * dy));
    }
    if (weight <= 0) continue;
    mixture.shares[mixture.count++] = {&point, weight};
    total += weight;
  }
  for (size_t i = 0; i < mixture.count; ++i) mixture.shares[i].weight /= total;
  // The nearest point has at least a half, unless the parameters are so large that it rounds away.
  if (mixture.count == 0) mixture.shares[mixture.count++] = {points.data(), 1};
}

}  // namespace

bool Transition::IsAllowed(Lane session) const {
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    const float value = session.Get(condition.parameter);
    if (value == condition.value) return condition.at;
    return value < condition.value ? condition.below : condition.above;
  });
}

State::Mixture State::MixIn(Lane session) const {
  Mixture mixture;
  mixture.count = 0;
  if (points.size() == 1) {
    mixture.shares[mixture.count++] = {points.data(), 1};
  } else if (y) {
    MixOnPlane(points, session.Get(x), session.Get(*y), mixture);
  } else {
    MixOnLine(points, session.Get(x), mixture);
  }
  return mixture;
}

double State::SecondsIn(Lane session) const {
  double seconds = 0;
  for (const auto& [point, weight] : MixIn(session)) seconds += point->seconds * weight;
  return seconds;
}

}  // namespace sinew

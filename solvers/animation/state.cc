#include "solvers/animation/state.h"

#include <algorithm>
#include <functional>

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

void MixAsDriven(const State& state, Lane session, State::Mixture& mixture) {
  const Column<float> weights = state.driven->weights;
  double total = 0;
  for (size_t i = 1; i < state.points.size(); ++i) total += session.Get(weights[i]);
  const double standing = total > 0 ? session.Get(weights) : 1;
  for (size_t i = 1; i < state.points.size() && standing < 1; ++i) {
    const double weight = session.Get(weights[i]);
    if (weight > 0)
      mixture.shares[mixture.count++] = {&state.points[i], weight / total * (1 - standing)};
  }
  if (standing > 0) mixture.shares[mixture.count++] = {state.points.data(), standing};
}

bool HasOnlyIdles(const State::Mixture& mixture) {
  return std::ranges::all_of(
      mixture, [](const State::Mixture::Share& share) { return share.point->is_idle; });
}

// Among the points that `counts`. Null if there is none.
template <typename Counts>
const State::Point* Heaviest(const State::Mixture& mixture, const Counts& counts) {
  State::Mixture::Share heaviest = {nullptr, 0};
  for (const State::Mixture::Share& share : mixture) {
    if (share.weight > heaviest.weight && counts(*share.point)) heaviest = share;
  }
  return heaviest.point;
}

}  // namespace

bool Transition::IsAllowed(Lane session) const {
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    const float value = session.Get(condition.parameter);
    if (value == condition.value) return condition.at;
    return value < condition.value ? condition.below : condition.above;
  });
}

State::Moments State::Point::MomentsInLap(double fraction) const {
  const double time = lap.start + fraction * lap.seconds;
  const std::optional<double> across = lap.AcrossSeam(time);
  if (!across) return {{{{static_cast<float>(time), 1}}}, 1};
  return {{{{lap.seam->last_key, 1 - *across}, {lap.seam->first_key, *across}}},
          *across > 0 ? 2U : 1U};
}

size_t State::MostMoments() const {
  size_t count = 0;
  for (const Point& point : points) count += point.lap.seam ? 2 : 1;
  return count;
}

void State::Weigh(const Playhead& head, Mixture& mixture) const {
  mixture.count = 0;
  if (driven) return MixAsDriven(*this, head.session, mixture);
  y ? MixOnPlane(points, head.x, head.y, mixture) : MixOnLine(points, head.x, mixture);
}

double State::LengthAt(const Playhead& head) const {
  if (driven) {
    const double pace = head.session.Get(driven->pace);
    return pace > 1e-6 ? 1 / pace : 0;
  }
  const Mixture mixture = MixAt(head);
  double seconds = 0;
  if (!head.has_clock()) {
    for (const auto& [point, weight] : mixture) seconds += point->seconds * weight;
    return seconds;
  }
  // Idles count only when nothing else plays.
  const bool only_idles = HasOnlyIdles(mixture);
  double total = 0;
  for (const auto& [point, weight] : mixture) {
    if (point->is_idle && !only_idles) continue;
    seconds += point->lap.seconds * point->laps * weight;
    total += weight;
  }
  return seconds / total;
}

double State::SecondsAt(const Playhead& head) const {
  const Mixture mixture = MixAt(head);
  const double phase = head.has_clock() && HasOnlyIdles(mixture)
                           ? Heaviest(mixture, std::mem_fn(&Point::is_idle))->LapFractionAt(head)
                           : head.phase;
  return LeadInAt(head) + phase * LengthAt(head);
}

const State::Point* State::HeaviestGaitAt(const Playhead& head) const {
  return Heaviest(MixAt(head), [](const Point& point) { return point.gait != nullptr; });
}

double State::ClockFor(const Playhead& head) const {
  if (const Point* idle = Heaviest(MixAt(head), std::mem_fn(&Point::is_idle))) {
    return head.phase * idle->lap.seconds;
  }
  const auto unweighted = std::ranges::find_if(points, &Point::is_idle);
  return unweighted != points.end() ? head.phase * unweighted->lap.seconds : 0;
}

void State::AddClock(Playhead& head) const {
  head.clock = ClockFor(head);
  const Point* paced = Heaviest(MixAt(head), [](const Point& point) { return !point.is_idle; });
  if (paced == nullptr || paced->lap.seconds == 0) return;
  const double time = paced->from_seconds + head.phase * paced->seconds;
  head.phase = paced->PhaseFor(std::max(time - paced->lap.start, 0.0) / paced->lap.seconds);
}

}  // namespace sinew

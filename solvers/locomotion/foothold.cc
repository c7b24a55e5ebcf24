#include "solvers/locomotion/foothold.h"

namespace sinew {
namespace {

// A shoe is longer than the way from its heel to its toe, and keeps this far from a riser. It may
// hang over a brink, if those two points are this far back from it.
constexpr float kRiserMargin = 0.08F;
constexpr float kBrinkMargin = 0.035F;
// Anything lower is a bump, and anything higher a wall or a cliff.
constexpr double kLowestRiser = 0.03;
constexpr double kHighestRiser = 0.6;
constexpr int kEdgeBisections = 5;
constexpr double kHighestEasyStep = 0.3;

double RiserBetween(const std::optional<GroundPoint>& from, const std::optional<GroundPoint>& to) {
  const double step = from && to ? StepBetween(*from, *to, {0, 1, 0}) : 0;
  return std::abs(step) > kLowestRiser && std::abs(step) < kHighestRiser ? step : 0;
}

}  // namespace

float ShiftOntoTread(Planar place, Planar facing, float sole, float headed, FloorProbe probe) {
  const auto ground_at = [&](float along) { return probe(place + facing * along); };
  float behind = -kRiserMargin;
  float ahead = sole + kRiserMargin;
  std::optional<GroundPoint> near = ground_at(behind);
  std::optional<GroundPoint> far = ground_at(ahead);
  if (RiserBetween(near, far) == 0) return 0;
  for (int i = 0; i < kEdgeBisections; ++i) {
    const float middle = (behind + ahead) / 2;
    const std::optional<GroundPoint> there = ground_at(middle);
    const bool is_past = std::abs(RiserBetween(near, there)) > std::abs(RiserBetween(there, far));
    (is_past ? ahead : behind) = middle;
    (is_past ? far : near) = there;
  }
  const double riser = RiserBetween(near, far);
  if (riser == 0) return 0;

  const bool rises = riser > 0;
  const float short_of_it = behind - sole - (rises ? kRiserMargin : kBrinkMargin);
  const float past_it = ahead + (rises ? kBrinkMargin : kRiserMargin);
  if (short_of_it >= 0 || past_it <= 0) return 0;
  const float lower = rises ? short_of_it : past_it;
  const float upper = rises ? past_it : short_of_it;
  if (std::abs(lower - headed) < std::abs(upper - headed)) return lower;
  // On a tread that is shorter than the foot, only the place against its riser is clear.
  const float other_end = rises ? upper + sole + kRiserMargin : upper - kRiserMargin;
  const bool fits = RiserBetween(rises ? far : near, ground_at(other_end)) <= 0;
  return fits ? upper : lower;
}

std::optional<Planar> EdgeOfSkippedTread(Planar from, Planar to, FloorProbe probe) {
  const std::optional<GroundPoint> start = probe(from);
  const auto rise_to = [&](Planar place) {
    const std::optional<GroundPoint> end = probe(place);
    return start && end ? std::abs(StepBetween(*start, *end, {0, 1, 0})) : 0;
  };
  const double whole = rise_to(to);
  if (whole < kHighestEasyStep) return std::nullopt;
  for (int i = 0; i < kEdgeBisections; ++i) {
    const Planar middle = Between(from, to, 0.5F);
    (rise_to(middle) < 0.75 * whole ? from : to) = middle;
  }
  return rise_to(from) > 0.25 * whole ? std::optional(from) : std::nullopt;
}

}  // namespace sinew

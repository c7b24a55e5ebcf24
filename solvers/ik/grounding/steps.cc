#include "solvers/ik/grounding/steps.h"

#include <algorithm>

#include "solvers/ik/grounding/grounding_shape.h"

namespace sinew {
namespace {

// Lengths are parts of the leg's length, and times are seconds.

// A foot looks as far as it will go while the root travels this far, so it takes the same path at
// any pace.
constexpr double kSightTravel = 0.2;
constexpr double kShortestSightSeconds = 0.1;
constexpr double kLongestSightSeconds = 0.3;
constexpr double kNearestSight = 0.1;
constexpr double kFarthestSight = 1.5;
// A foothold is looked for from this far off.
constexpr double kFootholdSight = 0.9;
// The survey's probes are this far apart, which is less than a tread.
constexpr double kSurveySpacing = 0.25;
constexpr double kFarthestSurvey = 2;
constexpr int kBisections = 5;

// A foot is longer than the way from its heel to its toe, by this much at each end.
constexpr double kOverhang = 0.06;
// It passes this far above an edge.
constexpr double kClearance = 0.02;
// It makes up what it lacks in no less time than this, so that it does not shoot past.
constexpr double kQuickestClimbSeconds = 0.03;
// It does not dive for a low edge, since another may be just out of sight.
constexpr double kSteepestDescent = 0.8;
// A step holds it no farther than this from its animation.
constexpr double kFarthestHold = 0.5;
// A foot is being dragged if it is this low, and goes against a root that has at least this pace.
// It is stopped at an edge until it is this far from its animation.
constexpr double kDraggedLift = 0.06;
constexpr double kDraggingPace = 0.25;
constexpr double kFarthestDrag = 0.45;

struct StepEdge {
  double distance;  // From where the heel or the toe was.
  double step;      // Above 0 if it leads up.
  double top;       // Above the last support.
  double sole;      // How much of the sole's length lies along the way.
};

// The ground on each side of an edge.
struct EdgeSides {
  GroundPoint near;
  GroundPoint far;
};

Vec3d LevelPart(const Vec3d& v, const Vec3d& up) { return v - up * Dot(v, up); }

EdgeSides Bisect(EdgeSides sides, const SteppingFoot& foot, GroundProbe probe) {
  const double top = std::max(Dot(sides.near.position, foot.up), Dot(sides.far.position, foot.up)) +
                     kLowestStep * foot.length;
  for (int i = 0; i < kBisections; ++i) {
    const Vec3d place = LevelPart((sides.near.position + sides.far.position) * 0.5, foot.up);
    const std::optional<GroundPoint> middle = probe(place, top);
    if (!middle) break;
    const double before = StepBetween(sides.near, *middle, foot.up);
    const double after = StepBetween(*middle, sides.far, foot.up);
    // Of two edges that are about as high, it finds the nearer.
    (std::abs(before) > 0.5 * std::abs(after) ? sides.far : sides.near) = *middle;
  }
  return sides;
}

// The edges along a swinging foot's way. A rising edge meets the end of the sole that leads, and a
// falling edge is left last by the other.
class Survey {
 public:
  Survey(const SteppingFoot& foot, const Vec3d& way, double distance, GroundProbe probe) {
    const Vec3d to_toe = foot.sole[kToe].place - foot.sole[kHeel].place;
    const double lead = Dot(Normalized(to_toe), way);
    const double sole = std::abs(Dot(to_toe, way));
    Follow(foot, foot.sole[kHeel], {way, distance, sole, lead<0.7, lead> - 0.7}, probe);
    if (Length(to_toe) == 0) return;
    Follow(foot, foot.sole[kToe], {way, distance, sole, lead > -0.7, lead < 0.7}, probe);
  }

  const StepEdge* begin() const { return edges_.data(); }
  const StepEdge* end() const { return edges_.data() + count_; }

 private:
  struct Line {
    Vec3d way;
    double distance;
    double sole;
    bool meets_rises;
    bool leaves_falls;
  };

  void Follow(const SteppingFoot& foot, const SteppingFoot::Point& point, const Line& line,
              GroundProbe probe) {
    const Vec3d start = point.place - point.move;
    const double spacing = kSurveySpacing * foot.length;
    const double first = -kOverhang * foot.length;
    const double last = std::min(line.distance, kFarthestSurvey * foot.length);
    std::optional<GroundPoint> near = probe(start + line.way * first, foot.top);
    for (double along = first; near && along < last && count_ < edges_.size();) {
      along = std::min(along + spacing, last);
      const std::optional<GroundPoint> far =
          probe(start + line.way * along, Dot(near->position, foot.up) + foot.max_step);
      const double step = far ? StepBetween(*near, *far, foot.up) : 0;
      if (std::abs(step) > kLowestStep * foot.length &&
          (step > 0 ? line.meets_rises : line.leaves_falls)) {
        const EdgeSides sides = Bisect({*near, *far}, foot, probe);
        const GroundPoint& upper = step > 0 ? sides.far : sides.near;
        const GroundPoint& lower = step > 0 ? sides.near : sides.far;
        // A riser that leans has only a part of its height between the two sides.
        const bool leans =
            std::min(Dot(upper.normal, foot.up), Dot(lower.normal, foot.up)) < kRiserCosine;
        if (leans || StepBetween(lower, upper, foot.up) > kLowestStep * foot.length) {
          const GroundPoint& tread = !leans ? upper : step > 0 ? *far : *near;
          edges_[count_++] = {Dot(lower.position - start, line.way), step,
                              StepBetween(foot.last_support, tread, foot.up), line.sole};
        }
      }
      near = far;
    }
  }

  std::array<StepEdge, 12> edges_;
  size_t count_ = 0;
};

// How far the foot should go before it lands, in place of `distance`: the nearest place at which
// its sole neither touches a riser nor hangs off a tread. Of two such places it takes the one
// nearer to where it is `headed`, and so keeps to its choice.
double ChooseFoothold(const Survey& survey, double distance, double headed, double length) {
  for (const StepEdge& edge : survey) {
    const double overhang = kOverhang * length;
    const double before = edge.distance - (edge.step > 0 ? overhang : edge.sole + 0.5 * overhang);
    const double after = edge.distance + (edge.step > 0 ? 0.5 * (edge.sole + overhang) : overhang);
    if (distance > before && distance < after) {
      return headed - before < after - headed ? before : after;
    }
  }
  return distance;
}

// The least steady speed at which the foot clears every edge within `distance`, if there is one.
std::optional<double> ClimbToClear(const SteppingFoot& foot, const Survey& survey, double speed,
                                   double distance) {
  const double clearance = kClearance * foot.length;
  std::optional<double> climb;
  for (const StepEdge& edge : survey) {
    const double overhang = kOverhang * foot.length;
    if (edge.distance > distance || (edge.step > 0 && edge.distance < 0)) continue;
    // The animation's own lift does some of the work, but it may be on its way down.
    const double height =
        edge.top + clearance - std::min(0.6 * foot.lift, 0.5 * std::abs(edge.step) + clearance);
    const double seconds = (edge.distance + (edge.step > 0 ? -overhang : 0.5 * overhang)) / speed;
    // A falling edge that it passes on this tick will be behind it when it is next seen.
    const double needed =
        edge.step < 0 && seconds < foot.dt
            ? -kSteepestDescent * speed
            : (height - foot.lag) /
                  std::max({seconds, height > foot.lag ? kQuickestClimbSeconds : 0, foot.dt});
    climb = std::max(climb.value_or(-kSteepestDescent * speed), needed);
  }
  return climb;
}

// The farthest that the foot can go on this tick, and still rise over each riser in time.
double FarthestMove(const SteppingFoot& foot, const Survey& survey, double lag, double lag_speed) {
  double farthest = kFarthestSight * foot.length;
  for (const StepEdge& edge : survey) {
    const double lacking = edge.top - foot.lift - lag;
    if (edge.step < 0 || lacking <= 0 || edge.distance < -kLowestStep * foot.length) continue;
    const double seconds =
        (std::sqrt(lag_speed * lag_speed + 2 * foot.acceleration * lacking) - lag_speed) /
        foot.acceleration;
    const double room = std::max(edge.distance - 0.5 * kOverhang * foot.length, 0.0);
    farthest = std::min(farthest, room * foot.dt / (foot.dt + seconds));
  }
  return farthest;
}

void HoldBack(const Vec3d& by, SteppingFoot& foot, StepPlan& plan, GroundProbe probe) {
  if (Length(foot.shift + by) > kFarthestHold * foot.length) return;
  foot.shift = foot.shift + by;
  plan.held_back = plan.held_back + by;
  for (SteppingFoot::Point& point : foot.sole) {
    point.place = point.place + by;
    point.move = point.move + by;
    point.ground = probe(point.place, foot.top);
  }
}

// A foot that creeps or turns into a riser stays where it was, if that is the shorter way out.
void StopAtRisers(double lag, SteppingFoot& foot, StepPlan& plan, GroundProbe probe) {
  for (const SteppingFoot::Point& point : foot.sole) {
    if (!point.ground) continue;
    const double depth =
        StepBetween(foot.last_support, *point.ground, foot.up) - lag - foot.lift - point.lift;
    if (depth < std::max(kLowestStep * foot.length, Length(point.move))) continue;
    const std::optional<GroundPoint> before = probe(point.place - point.move, foot.top);
    if (before && StepBetween(*before, *point.ground, foot.up) > kLowestStep * foot.length) {
      HoldBack(point.move * -1, foot, plan, probe);
    }
  }
}

// A walker's foot that stands on an edge does not creep off it.
void StopAtBrink(SteppingFoot& foot, StepPlan& plan, GroundProbe probe) {
  const auto is_below = [&](const std::optional<GroundPoint>& ground) {
    return !ground || StepBetween(foot.last_support, *ground, foot.up) < -kLowestStep * foot.length;
  };
  if (foot.lift > kDraggedLift * foot.length || foot.pace < kDraggingPace * foot.length ||
      !std::ranges::all_of(foot.sole, is_below, &SteppingFoot::Point::ground)) {
    return;
  }
  for (const SteppingFoot::Point& point : foot.sole) {
    if (!is_below(probe(point.place - point.move, foot.top))) {
      return HoldBack(point.move * -1, foot, plan, probe);
    }
  }
}

bool IsDragged(const SteppingFoot& foot, const Vec3d& way) {
  return foot.lift < kDraggedLift * foot.length && foot.pace > kDraggingPace * foot.length &&
         Dot(way, Normalized(LevelPart(foot.root_move, foot.up))) < -0.5 &&
         Length(foot.shift) < kFarthestDrag * foot.length;
}

void StopAtEdges(const Vec3d& way, SteppingFoot& foot, StepPlan& plan, GroundProbe probe) {
  const double move = Dot(foot.sole[kHeel].move, way);
  if (move <= 0) return;
  const Survey survey(foot, way, move + kOverhang * foot.length, probe);
  if (survey.begin() != survey.end()) HoldBack(way * -move, foot, plan, probe);
}

}  // namespace

double SightDistance(double speed, double pace, double length) {
  const double seconds = std::clamp(kSightTravel * length / std::max(pace, 1e-30),
                                    kShortestSightSeconds, kLongestSightSeconds);
  const double distance = speed * seconds;
  return distance > kNearestSight * length ? std::min(distance, kFarthestSight * length) : 0;
}

StepPlan PlanSteps(SteppingFoot& foot, GroundProbe probe) {
  StepPlan plan;
  double lag = foot.lag;
  const double speed = Length(foot.velocity);
  double sight = SightDistance(speed, foot.pace, foot.length);
  const Vec3d way = sight > 0 ? foot.velocity * (1 / speed) : Vec3d{};
  if (IsDragged(foot, way)) {
    StopAtEdges(way, foot, plan, probe);
  } else if (sight > 0) {
    const double move = Dot(foot.sole[kHeel].move, way);
    sight = std::min(std::max(sight, move + kOverhang * foot.length), kFarthestSight * foot.length);
    const double to_landing = foot.swing_left - Dot(foot.shift, way);
    const bool foretold = foot.swing_left > 0 && to_landing < kFootholdSight * foot.length;
    const double sole = Length(foot.sole[kToe].place - foot.sole[kHeel].place);
    const Survey survey(
        foot, way, foretold ? std::max(to_landing, move) + sole + kOverhang * foot.length : sight,
        probe);
    if (foretold) {
      const double landing = foot.is_planned
                                 ? foot.swing_left
                                 : ChooseFoothold(survey, to_landing, foot.swing_left, foot.length);
      if (!foot.is_planned) plan.foothold = way * (landing - to_landing);
      sight = std::min(sight, landing);
    }
    plan.climb = ClimbToClear(foot, survey, speed, sight);

    const double change = foot.acceleration * foot.dt;
    const double lag_speed =
        std::clamp(plan.climb.value_or(0), foot.lag_speed - change, foot.lag_speed + change);
    lag += lag_speed * foot.dt;
    const double farthest = FarthestMove(foot, survey, lag, lag_speed);
    if (move > farthest) HoldBack(way * (farthest - move), foot, plan, probe);
  } else {
    StopAtBrink(foot, plan, probe);
  }
  StopAtRisers(lag, foot, plan, probe);
  return plan;
}

double DipOverEdge(const SteppingFoot& foot, GroundProbe probe) {
  const auto& [heel, toe] = foot.sole;
  if (!heel.ground || !toe.ground) return 0;
  const double step = StepBetween(*heel.ground, *toe.ground, foot.up);
  const SteppingFoot::Point& upper = step > 0 ? toe : heel;
  const SteppingFoot::Point& lower = step > 0 ? heel : toe;
  if (std::abs(step) < kLowestStep * foot.length || upper.lift == 0) return 0;
  const Vec3d edge =
      LevelPart(Bisect({*lower.ground, *upper.ground}, foot, probe).near.position, foot.up);
  const double share = Length(edge - lower.place) / Length(upper.place - lower.place);
  return std::min(upper.lift * share, std::abs(step));
}

}  // namespace sinew

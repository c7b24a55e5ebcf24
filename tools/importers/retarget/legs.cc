#include "tools/importers/retarget/legs.h"

#include <algorithm>
#include <cmath>

#include "tools/importers/retarget/two_bones.h"

namespace sinew::retarget {
namespace {

// Lengths are in legs, as everywhere in body space.
constexpr double kTouching = 0.035;  // A sole that is this near the floor is on it,
constexpr double kClear = 0.09;      // one this far above bears nothing,
constexpr double kAloft = 0.6;       // and at this height it has nothing to do with the floor.
constexpr double kStill = 0.3;       // Legs a second by which a foot that bears outruns the other,
constexpr double kSwinging = 1.2;    // and by which one that swings does.
constexpr double kMostWidening = 0.08;
constexpr double kKneeSeconds = 0.07;
constexpr double kReturnSeconds = 0.12;
constexpr double kBobSeconds = 0.13;

// What one foot is to do on one frame.
struct Footing {
  Sole source;
  double bearing = 0;                // 0 to 1: how surely it bears weight.
  Vector3d goal = Vector3d::Zero();  // Of the ankle.
  double rise = 0;                   // How far that is above where its rotations put it.
};
using Footings = std::array<std::vector<Footing>, 2>;

double Touching(const Sole& sole) { return Ramp(HeightOf(sole), kClear, kTouching); }

// A swinging foot skims the floor too, so of two that touch it the slower is the one that bears.
Footings ReadFootings(const Take& source) {
  const std::array<std::vector<double>, 2> speeds = FootSpeeds(source);
  Footings footings;
  for (size_t i = 0; i < source.poses.size(); ++i) {
    const std::array soles = {source.body.SoleIn(source.poses[i], 0),
                              source.body.SoleIn(source.poses[i], 1)};
    for (const size_t side : {0, 1}) {
      const double outruns = Ramp(speeds[side][i] - speeds[1 - side][i], kStill, kSwinging);
      footings[side].push_back(
          {soles[side], Touching(soles[side]) * (1 - outruns * Touching(soles[1 - side]))});
    }
  }
  return footings;
}

void SetGoals(const Take& source, const Take& made, size_t side, std::vector<Footing>& footings) {
  // Under narrower hips the feet keep their distance, so that they still pass each other.
  const double widen =
      std::clamp(source.body.HipWidth() - made.body.HipWidth(), 0.0, kMostWidening) *
      (side == 0 ? 0.5 : -0.5);
  std::vector<Sole> errors;  // Of the target's sole, from the source's.
  for (size_t i = 0; i < footings.size(); ++i) {
    const Pose& pose = made.poses[i];
    Footing& footing = footings[i];
    const Vector3d aside = widen * Across(made.body.Turn(pose, made.body.hips()) * kLeft, kUp);
    const Sole sole = made.body.SoleIn(pose, side);
    errors.push_back(
        {sole[kHeel] + aside - footing.source[kHeel], sole[kToe] + aside - footing.source[kToe]});
    const double height = HeightOf(footing.source);
    footing.rise = height - HeightOf(sole);
    footing.goal = pose[made.body.legs()[side].tip].position + aside;
  }

  // A foot rolls on its lower end, so that is the one whose error must not change.
  std::vector<Timeline::Step> steps;
  for (size_t i = 0; i < footings.size(); ++i) {
    const size_t next = made.timeline.After(i, 1);
    const auto heel_over_toe = [&](size_t frame) {
      return footings[frame].source[kHeel].y() - footings[frame].source[kToe].y();
    };
    const double on_toe = Ramp(heel_over_toe(i) + heel_over_toe(next), -0.02, 0.02);
    const Vector3d slip = on_toe * (errors[next][kToe] - errors[i][kToe]) +
                          (1 - on_toe) * (errors[next][kHeel] - errors[i][kHeel]);
    steps.push_back({-Across(slip, kUp), (footings[i].bearing + footings[next].bearing) / 2});
  }
  const std::vector<Vector3d> offsets = made.timeline.Follow(steps, kReturnSeconds);
  for (size_t i = 0; i < footings.size(); ++i) footings[i].goal += offsets[i];
}

// How far the body rises for the knees that bear it to bend as the source's do.
std::vector<double> BodyRises(const Timeline& timeline, const Footings& footings) {
  std::vector<double> sums;
  std::vector<double> weights;
  for (size_t i = 0; i < timeline.size(); ++i) {
    const auto& [left, right] = std::tie(footings[0][i], footings[1][i]);
    sums.push_back(left.bearing * left.rise + right.bearing * right.rise);
    weights.push_back(left.bearing + right.bearing);
  }
  sums = timeline.Blurred(sums, 3 * kBobSeconds);
  weights = timeline.Blurred(weights, 3 * kBobSeconds);
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= weights[i] + 0.01;
  return timeline.Blurred(sums, kBobSeconds);
}

void Raise(double rise, Pose& pose) {
  for (Joint& joint : pose) joint.position.y() += rise;
}

// How far the body must sink for the leg to reach its goal.
double Shortfall(const TwoBones& leg, const Vector3d& goal) {
  constexpr double kMostSink = 0.25;
  const Vector3d to_hip = leg.root() - goal;
  const double room = leg.longest() * leg.longest() - Across(to_hip, kUp).squaredNorm();
  return std::clamp(to_hip.y() - std::sqrt(std::max(0.0, room)), 0.0, kMostSink);
}

// A knee that is nearly straight snaps at the least change of the leg's span. So while the foot is
// free, a brief stretch is smoothed away.
void ReachGoals(const std::vector<Footing>& footings, const Leg& limb, Take& made) {
  std::vector<TwoBones> legs;
  std::vector<double> stretches;
  for (size_t i = 0; i < footings.size(); ++i) {
    const TwoBones& leg = legs.emplace_back(made.body, limb, made.poses[i]);
    const double span = std::min((footings[i].goal - leg.root()).norm(), leg.longest());
    stretches.push_back(span - (leg.end() - leg.root()).norm());
  }
  const std::vector<double> smooth = made.timeline.Blurred(stretches, kKneeSeconds);
  for (size_t i = 0; i < legs.size(); ++i) {
    TwoBones& leg = legs[i];
    const double stretch =
        std::lerp(std::min(smooth[i], stretches[i]), stretches[i], footings[i].bearing);
    const double span = (leg.end() - leg.root()).norm() + stretch;
    leg.Reach(leg.root() + span * (footings[i].goal - leg.root()).normalized());
    leg.Write(made.poses[i]);
  }
}

}  // namespace

void PlantFeet(const Take& source, Take& made) {
  const Body& body = made.body;
  Footings footings = ReadFootings(source);
  for (const size_t side : {0, 1}) SetGoals(source, made, side, footings[side]);

  const std::vector<double> rises = BodyRises(made.timeline, footings);
  std::vector<double> sinks(rises.size());
  for (size_t i = 0; i < rises.size(); ++i) {
    Raise(rises[i], made.poses[i]);
    for (const size_t side : {0, 1}) {
      Footing& footing = footings[side][i];
      const double grounded = Ramp(HeightOf(footing.source), kAloft, kClear);
      footing.goal.y() += std::lerp(rises[i], footing.rise, grounded);
      const TwoBones leg(body, body.legs()[side], made.poses[i]);
      sinks[i] = std::max(sinks[i], footing.bearing * Shortfall(leg, footing.goal));
    }
  }
  sinks = made.timeline.Envelope(sinks, kBobSeconds);
  for (size_t i = 0; i < sinks.size(); ++i) Raise(-sinks[i], made.poses[i]);
  for (const size_t side : {0, 1}) ReachGoals(footings[side], body.legs()[side], made);
}

}  // namespace sinew::retarget

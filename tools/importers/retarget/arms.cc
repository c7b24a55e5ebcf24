#include "tools/importers/retarget/arms.h"

#include <algorithm>
#include <cmath>

#include "tools/importers/retarget/two_bones.h"

namespace sinew::retarget {
namespace {

constexpr int kRounds = 16;
constexpr double kCosMostGive = 0.951;
constexpr double kGripSeconds = 0.2;

using Arms = std::array<TwoBones, 2>;

Vector3d Wrist(const Take& take, size_t frame, size_t side) {
  return take.poses[frame][take.body.arms()[side].tip].position;
}

double ArmLength(const Body& body) {
  return (body.Length(body.arms()[0]) + body.Length(body.arms()[1])) / 2;
}

// For each frame, from 0 to 1: how surely the hands touch, or hold one thing. They do if they are
// close. They also do if they are within an arm's length and move as one, with no body between.
std::vector<double> Grips(const Take& source) {
  const Body& body = source.body;
  const double arm = ArmLength(body);
  std::vector<Vector3d>
      gaps;  // In the right hand's space, in which a thing that it holds is still.
  std::vector<double> clear;
  for (size_t i = 0; i < source.poses.size(); ++i) {
    const Pose& pose = source.poses[i];
    const Vector3d gap = Wrist(source, i, 0) - Wrist(source, i, 1);
    gaps.emplace_back(pose[body.arms()[1].tip].rotation.conjugate() * gap / arm);
    const Vector3d spine = (body.Shoulders(pose) - body.Pelvis(pose)).normalized();
    const Vector3d left = Across(Wrist(source, i, 0) - body.Pelvis(pose), spine);
    const Vector3d right = Across(Wrist(source, i, 1) - body.Pelvis(pose), spine);
    clear.push_back(Ramp(Cosine(left, right), -0.2, 0.3));
  }
  std::vector<double> speeds;
  for (const Vector3d& velocity : source.timeline.Velocities(gaps))
    speeds.push_back(velocity.norm());
  speeds = source.timeline.Blurred(speeds, kGripSeconds);

  std::vector<double> grips;
  for (size_t i = 0; i < gaps.size(); ++i) {
    const double touch = Ramp(gaps[i].norm(), 0.5, 0.3);
    const double hold = Ramp(gaps[i].norm(), 1.1, 0.9) * clear[i] * Ramp(speeds[i], 1.2, 0.5);
    grips.push_back(std::max(touch, hold));
  }
  return source.timeline.Envelope(grips, kGripSeconds);
}

// An arm always leaves the core. It gives way to the mesh in small steps, and by up to 18 degrees,
// since past that it would no longer make the same gesture.
void PushOut(const Bulk& bulk, const Pose& pose, double lowest_wrist, TwoBones& arm) {
  const double longest_step = 0.015 * arm.longest();
  const auto push = [&](const Vector3d& point) -> Vector3d {
    const Vector3d out = bulk.OutOfMesh(pose, point);
    const double step =
        std::min(out.norm(), longest_step) * Ramp(arm.Likeness(), kCosMostGive, kCos10);
    return bulk.OutOfCore(pose, point) + step * out.normalized();
  };
  const Vector3d upper = arm.joint() - arm.root();
  arm.Turn(Swing(upper, upper + push(arm.joint())));
  arm.Reach(arm.end() + push((arm.joint() + arm.end()) / 2));
  Vector3d wrist = arm.end() + push(arm.end());
  wrist.y() = std::max(wrist.y(), lowest_wrist);
  arm.Reach(wrist);
}

// Brings the left wrist to `gap` from the right, as far as `grip` says. Each goes half of the way,
// and one goes further if the other cannot.
void Join(const Vector3d& gap, double grip, Arms& arms) {
  const Vector3d error = gap - (arms[0].end() - arms[1].end());
  const Vector3d wanted = gap - (1 - grip) * error;
  arms[0].Reach(arms[0].end() + grip * error / 2);
  arms[1].Reach(arms[0].end() - wanted);
  arms[0].Reach(arms[1].end() + wanted);
}

}  // namespace

// Each rule is applied in turn, for some rounds, as in position-based dynamics.
void PlaceArms(const Take& source, const Bulk& bulk, Take& made) {
  constexpr double kWristOverFloor = 0.06;
  const Body& body = made.body;
  const double scale = ArmLength(body) / ArmLength(source.body);
  const std::vector<double> grips = Grips(source);
  for (size_t i = 0; i < made.poses.size(); ++i) {
    Pose& pose = made.poses[i];
    Arms arms = {TwoBones(body, body.arms()[0], pose), TwoBones(body, body.arms()[1], pose)};
    const Vector3d own_gap = arms[0].end() - arms[1].end();
    const Vector3d held_gap = scale * (Wrist(source, i, 0) - Wrist(source, i, 1));
    const Vector3d gap = own_gap + grips[i] * (held_gap - own_gap);
    for (int round = 0; round < kRounds; ++round) {
      for (const size_t side : {0, 1}) {
        PushOut(bulk, pose, std::min(kWristOverFloor, Wrist(source, i, side).y()), arms[side]);
      }
      Join(gap, grips[i] * grips[i], arms);
    }
    for (const TwoBones& arm : arms) arm.Write(pose);
  }
}

}  // namespace sinew::retarget

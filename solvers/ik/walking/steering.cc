#include "solvers/ik/walking/steering.h"

namespace sinew {
namespace {

// In legs' lengths a second. A body that creeps or jitters has no way to face.
constexpr float kAimlessCreep = 0.12F;
constexpr float kPurposefulSpeed = 0.35F;
// Seconds: for the course, for the turn toward it, and for the rate of that turn.
constexpr float kCourseLag = 0.03F;
constexpr float kTurningLag = 0.2F;
constexpr float kSpinLag = 0.05F;
// It turns with this part of its course's own bend, which means little below this speed.
constexpr float kBendShare = 0.7F;
constexpr float kBendingSpeed = 0.8F;

}  // namespace

Steering::Steering(const std::string& key, Compiler& compiler)
    : root_(compiler.MoveRoot()),
      angle_(
          compiler.schema().layout.Add(key + "steering", ColumnKind::kValue, 0.0F, Range{-4, 4})),
      rate_(compiler.schema().layout.Add(key + "steering.rate", ColumnKind::kState, 0.0F,
                                         Range{-2e4, 2e4})) {
  compiler.schema().layout.MarkHot(angle_);
}

Planar Steering::StartAlong(Planar velocity, std::span<const WalkingState> states,
                            Lane session) const {
  const auto steers = [](const WalkingState& state) { return state.steering.has_value(); };
  if (Length(velocity) > kAimlessCreep && std::ranges::all_of(states, steers)) {
    session.Set(angle_, HeadingOf(velocity));
  }
  return SeenFrom(velocity, Toward(session.Get(angle_)));
}

float Steering::Steer(const Course& course, bool is_roots, BodyMove& move, Lane session) const {
  float angle = session.Get(angle_);
  if (is_roots) {
    move.shift = SeenFrom(move.shift, Toward(angle));
    angle = CentredAngle(angle - move.turn);
  }
  float steered = 0;
  float fastest = 0;
  for (size_t i = 0; i < course.shares.size(); ++i) {
    steered += course.states[i].steering ? course.shares[i] : 0;
    fastest = std::max(fastest, course.states[i].steering.value_or(0));
  }
  const bool faces_root = !course.shares.empty() && steered < 0.5F;
  move.turn = faces_root && session.Get(angle_) == 0 ? -angle : 0;
  if (course.dt > 0 && move.turn == 0) {
    const float dt = course.dt;
    const Planar last = course.motion.velocity;
    const Planar velocity =
        Between(last, AtMost(move.shift * (1 / dt), 2 * Length(last) + 2),
                Closed(dt, kCourseLag * course.motion.Caution() * course.motion.Caution()));
    const float off = faces_root ? -angle
                                 : HeadingOf(velocity) * steered *
                                       Ramp(Length(velocity), kAimlessCreep, kPurposefulSpeed);
    // A body that trailed a curve would have to cross its legs to keep to it.
    const float bend = faces_root ? 0
                                  : steered * kBendShare *
                                        SeenFrom(course.motion.Acceleration(), last).left /
                                        std::max(Dot(last, last), kBendingSpeed * kBendingSpeed);
    const float wanted =
        std::clamp((off + bend * kTurningLag) / (dt + kTurningLag), -fastest, fastest);
    const float rate = Between(session.Get(rate_), wanted, Closed(dt, kSpinLag));
    const bool arrives = std::abs(off) + std::abs(rate) < 1e-3F;
    session.Set(rate_, arrives ? 0 : rate);
    move.turn = arrives ? off : std::clamp(rate * dt, -kHalfTurn, kHalfTurn);
  }
  angle = CentredAngle(angle + move.turn);
  session.Set(angle_, angle);
  return angle;
}

}  // namespace sinew

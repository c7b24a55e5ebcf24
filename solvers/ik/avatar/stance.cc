#include "solvers/ik/avatar/stance_update.h"

namespace sinew {
namespace {

// A head that goes farther than this, and that much for each second, was put there.
constexpr float kLongestHeadMove = 1;
constexpr float kFastestHead = 15;
constexpr float kVelocityLag = 0.055F;
constexpr float kCourseLag = 0.3F;
// Speeds: that of a head that is first seen in the middle of a walk, and of one that has stopped.
constexpr float kUnderWay = 0.6F;
constexpr float kStoppedSpeed = 0.12F;

constexpr float kFacingLag = 0.1F;
constexpr float kFarthestGlance = 1.45F;
// The body comes round to its witness in a walk, and to the head if it has no hands.
constexpr float kWalkingFacingLag = 0.6F;
constexpr float kUnwitnessedLag = 1.5F;
// On the floor the whole body sweeps round as it turns, so it is slow to.
constexpr float kLyingGlance = 0.9F;
constexpr float kLyingFacingLag = 5;

// A standing head may stray this far, and more as it sinks. It is judged by where it will be after
// this long.
constexpr float kSwayRadius = 0.17F;
constexpr float kForesight = 0.25F;
constexpr float kSupportLag = 0.2F;
// A walker's head that is less than about this far to the side is only swaying.
constexpr float kWalkersSway = 0.15F;
// The part of the head's straying that the trunk leans by. A body that is upright sways from its
// ankles, and one that is lower puts its hips back.
constexpr float kAnkleStrategy = 0.45F;
constexpr float kHipStrategy = 1.4F;

Planar LevelPart(const Vec3f& v) { return {v.x, v.z}; }

Planar DirectionOr(Planar a, Planar otherwise) {
  return Length(a) > 1e-6F ? a * (1 / Length(a)) : otherwise;
}

// The way that something faces, even if it is pitched past straight down.
Planar HeadingOfTurn(const Quatd& turn) {
  return {static_cast<float>(2 * turn.w * turn.y),
          static_cast<float>(turn.w * turn.w - turn.y * turn.y)};
}

// The smaller of two turns that go the same way, or else none.
float Agreed(float a, float b) { return std::clamp(0.0F, std::min(a, b), std::max(a, b)); }

float Beyond(float angle, float most) { return angle - std::clamp(angle, -most, most); }

}  // namespace

StrideCues StanceUpdate::Run(size_t lane, StanceRows& rows) {
  const bool is_second = !input_.fresh && state_.age == 0 && dt_ > 0;
  if (input_.fresh) {
    state_ = {.head = head_.level(), .head_height = head_.place.y, .support = head_.level()};
  } else {
    Carry();
  }
  ahead_ = Toward(state_.facing);
  const Planar last_ahead = ahead_;
  const Planar last_support = state_.support;
  FollowHead();
  const bool was_going = is_second && speed_ > kUnderWay;
  if (was_going) state_.going = 1;
  Face();
  GoUpOrDown();
  Balance();

  // Off its feet, a body takes them along.
  const float walked = input_.fresh ? 0 : (1 - state_.air) * Ramp(state_.down, 0.1F, 0);
  StrideCues cues = ReadGait();
  cues.move = {SeenFrom(state_.support - last_support, last_ahead) * walked,
               HeadingOf(SeenFrom(ahead_, last_ahead)) * walked};
  cues.course = {course_.velocity * walked, course_.acceleration * walked};
  cues.was_going = was_going;
  cues.stands = walked > 0.5F;
  WriteTrunk(lane, rows);
  WriteLegs(lane, rows);
  return cues;
}

// Brings what was kept into this update's avatar space.
void StanceUpdate::Carry() {
  const Planar facing = Toward(input_.root.turn);
  for (Planar* place : {&state_.head, &state_.support}) {
    *place = SeenFrom(*place - input_.root.shift, facing);
  }
  for (Planar* way : {&state_.quick_velocity, &state_.velocity, &state_.slope}) {
    *way = SeenFrom(*way, facing);
  }
  state_.facing = CentredAngle(state_.facing - input_.root.turn);
  state_.age = std::min(state_.age + dt_, 1.0F);
}

void StanceUpdate::FollowHead() {
  if (dt_ > 0) {
    const float closed = Closing(kVelocityLag);
    const Planar velocity = AtMost((head_.level() - state_.head) * (1 / dt_), kFastestHead);
    const float sinking =
        std::clamp((state_.head_height - head_.place.y) / dt_, -kFastestHead, kFastestHead);
    state_.quick_velocity = Between(state_.quick_velocity, velocity, closed);
    state_.velocity = Between(state_.velocity, state_.quick_velocity, closed);
    state_.sinking = Between(state_.sinking, sinking, closed);
  }
  state_.head = head_.level();
  state_.head_height = head_.place.y;
  state_.slope = Between(state_.slope, input_.slope, Closing(kSupportLag));
  speed_ = Length(state_.velocity);
  height_ = head_.place.y - input_.floor - Dot(state_.slope, state_.head - state_.support);
  drop_ = std::max(shape_.head.y - height_, 0.0F);
  if (head_.turn) crown_ = Rotate(*head_.turn, {0, 1, 0}).As<float>();
}

// ---- Facing

// A head that lies on its side still points along the body.
std::optional<Planar> StanceUpdate::HeadHeading() const {
  if (!head_.turn) return std::nullopt;
  const Planar gaze = LevelPart(Rotate(*head_.turn, {0, 0, 1}).As<float>());
  const Planar along = LevelPart(crown_) * state_.prone + gaze * std::max(crown_.y, 0.0F);
  return DirectionOr(Between(HeadingOfTurn(*head_.turn), along, state_.down), ahead_);
}

// The way that the rest of the body seems to face. Its length is how much that counts.
Planar StanceUpdate::Witness(float walks) const {
  Planar witness = DirectionOr(state_.velocity, ahead_) * (1.5F * walks);
  if (hands_) {
    // Hands are to either side of a body and, unless they hang, mostly in front of it.
    const Planar across = (hands_->left.level() - hands_->right.level()) * shape_.arms[0].side;
    const float below = head_.place.y - (hands_->left.place.y + hands_->right.place.y) / 2;
    const float raised = Ramp(below / ArmLength(), 1.2F, 0.9F);
    witness = witness + Planar{-across.forward, across.left} +
              (hands_->middle() - state_.head) * (1.5F * raised);
  }
  if (feet_ && feet_->left.turn && feet_->right.turn) {
    witness = witness + HeadingOfTurn(*feet_->left.turn) + HeadingOfTurn(*feet_->right.turn);
  }
  return witness;
}

void StanceUpdate::Face() {
  const std::optional<Planar> head = HeadHeading();
  if (input_.fresh) {
    state_.facing = HeadingOf(head.value_or(Planar{}) + Witness(0) * 1.5F + ahead_ * 1e-3F);
    ahead_ = Toward(state_.facing);
  }
  // A walk goes forward or backward. A side step says nothing.
  const float aligned = Dot(DirectionOr(state_.velocity, ahead_), head.value_or(ahead_));
  const float walks = state_.going * std::min(speed_, 1.5F) * aligned * std::abs(aligned);
  const float to_witness = HeadingOf(InBody(Witness(walks) + ahead_ * 0.05F));
  const float to_head = head ? HeadingOf(InBody(*head)) : to_witness;

  const float wrung = Beyond(to_head, kFarthestGlance);
  const float agreed = Agreed(to_head, to_witness);
  float turn = (std::abs(wrung) > std::abs(agreed) ? wrung : agreed) * Closing(kFacingLag) +
               to_witness * std::min(std::abs(walks), 1.0F) * Closed(dt_, kWalkingFacingLag);
  if (!hands_) turn += (to_head - turn) * Closed(dt_, kUnwitnessedLag);
  if (state_.down > 0) {
    const float to_crawl =
        HeadingOf(InBody(head.value_or(ahead_) + state_.velocity * (3 * aligned)));
    const float lying = Beyond(to_crawl, kLyingGlance) * Closed(dt_, kWalkingFacingLag) +
                        to_crawl * Closed(dt_, kLyingFacingLag / (1 + 4 * speed_));
    turn = Between(turn, lying,
                   state_.down * Ramp(height_, shape_.kneeling_head, shape_.crawling_head));
  }
  if (const auto& hips = input_.trackers[kHipsTracker]; hips && hips->turn) {
    turn = HeadingOf(InBody(HeadingOfTurn(*hips->turn))) * Closing(2 * kFacingLag);
  }
  state_.facing = CentredAngle(state_.facing + turn);
  ahead_ = Toward(state_.facing);
  glance_ = head ? InBody(*head).left : 0;
  pitch_ = HeadingOf({InBody(LevelPart(crown_)).forward, crown_.y});
}

// ---- Balance

// A standing head is near a line that goes from over the feet to as far as it could have leant:
// the way that it tilts, as far as its drop allows, and forward as it crouches.
bool StanceUpdate::IsOffBalance(Planar strayed) const {
  const float trunk = shape_.trunk;
  const float drop = drop_ + kForesight * std::max(state_.sinking, 0.0F);
  const float bowed = std::min(drop, trunk);
  Planar tilt = InBody(LevelPart(crown_));
  if (crown_.y < 0) tilt = DirectionOr(tilt, kStraightAhead);
  Planar lean = AtMost(tilt * (1.6F * trunk), std::sqrt(bowed * (2 * trunk - bowed)));
  lean.forward = std::max(lean.forward, -0.2F * trunk) + std::clamp(drop - 0.03F, 0.0F, 0.35F);
  lean = AtMost(lean, 1.15F * trunk);

  const Planar headed = InBody(strayed + state_.velocity * kForesight);
  const float along = std::clamp(Dot(headed, lean) / (Dot(lean, lean) + 1e-9F), 0.0F, 1.0F);
  return Length(headed - lean * along) > kSwayRadius + 0.3F * std::clamp(drop - 0.05F, 0.0F, 0.4F);
}

// What is expected of a head at this height and pitch, wherever the feet are. A runner also leans
// into a start, and away from running backward.
float StanceUpdate::UsualLean() const {
  const float drop = drop_ / shape_.trunk;
  const float forward = InBody(state_.velocity).forward;
  const float surge = std::clamp(forward - state_.steady_velocity.forward, -1.0F, 1.0F);
  const float unbowed = std::min(0.9F * drop, 0.55F) +
                        0.1F * (Ramp(-forward, 1, 3) + surge * Ramp(speed_, 0.6F, 1.5F));
  return unbowed + std::max(std::min(pitch_, 1.5F) - unbowed, 0.0F) * Ramp(drop, 0.02F, 0.5F);
}

// A walker's feet are a little ahead of its weight, on the whole.
Planar StanceUpdate::Lead() const {
  return {0, 0.04F * std::clamp(state_.steady_velocity.forward, -1.2F, 1.2F) * state_.going};
}

// Takes the support along with a head that is going somewhere. A walker's head also sways from side
// to side, which the support must not, or the feet would be aimed across each other.
void StanceUpdate::FollowWithSupport(Planar slack) {
  const Planar now = InBody(state_.velocity);
  state_.steady_velocity = Between(state_.steady_velocity, now, Closing(kCourseLag));
  state_.drift = Between(state_.drift, state_.steady_velocity.left, Closing(kCourseLag));
  if (state_.going == 0) return;
  const float sways = Ramp(std::abs(now.forward), 0.1F, 0.5F);
  const Planar velocity = {Between(now.left, state_.drift, sways), now.forward};
  Planar off = InBody(slack) + Lead() - velocity * dt_;
  off.left -= sways * off.left / (1 + off.left * off.left / (kWalkersSway * kWalkersSway));
  const Planar closing = off * (1 / (kSupportLag + dt_));
  state_.support = state_.support + OutOfBody(velocity + closing) * dt_;
  // A player gives no notice, so only part of a change of speed is counted on.
  const Planar push = (now - state_.steady_velocity) * (0.6F / kCourseLag);
  course_ = {velocity + closing * 0.75F, {push.left * (1 - sways), push.forward}};
}

// Arms that hang are plumb lines from the shoulders, and the hips are between them. Otherwise the
// lean to the side is `guess`.
float StanceUpdate::OverHands(float guess) {
  const float below = hands_ ? (head_.place.y - hands_->higher()) / ArmLength() : 0;
  state_.hang = Between(state_.hang, Ramp(below, 0.85F, 1.05F), Closing(kCueLag));
  if (hands_) {
    const float plumb = InBody(hands_->middle() - state_.head).left + shape_.head.x;
    state_.plumb = Between(state_.plumb, std::clamp(plumb, -0.2F, 0.2F), Closing(kCueLag));
  }
  return Between(guess, -1.2F * state_.plumb / shape_.trunk, 0.8F * state_.hang);
}

// `strayed` is how far the head is from where it would usually be over the feet.
void StanceUpdate::Lean(Planar strayed) {
  const float strategy = Between(kAnkleStrategy, kHipStrategy, Ramp(drop_, 0.01F, 0.1F)) *
                         Between(1.0F, 0.4F, Ramp(speed_, 0.6F, 1.5F));
  const Planar lean = InBody(strayed) * (strategy / shape_.trunk);
  const Planar wanted = {std::clamp(OverHands(lean.left), -0.7F, 0.7F),
                         std::clamp(UsualLean() + lean.forward, -0.35F, 1.6F)};
  state_.lean = Between(state_.lean, wanted, Closing(0.02F + 0.1F * Jumping()));
}

void StanceUpdate::Balance() {
  const Planar leant = OutOfBody({0, kHeadShare * shape_.trunk * Toward(UsualLean()).left});
  const Planar under_head = state_.head - OutOfBody(LevelPart(shape_.head));
  Planar balanced = under_head - leant;
  if (const auto& hips = input_.trackers[kHipsTracker]) {
    const Planar at_rest = LevelPart(shape_.seat) + LevelPart(shape_.to_hips);
    const Planar under_hips = hips->level() - OutOfBody(at_rest);
    balanced = under_head + AtMost(under_hips - under_head, shape_.trunk) * kHeadShare;
  }

  if (input_.fresh) state_.support = balanced;
  const Planar slack = balanced - state_.support;
  if (IsOffBalance(slack + leant) || state_.lies != 0) {
    state_.going = 1;
  } else if (speed_ < kStoppedSpeed && Length(slack) < 0.03F) {
    state_.going = 0;
  }
  FollowWithSupport(slack);

  const Planar strayed = balanced - state_.support + OutOfBody(Lead());
  Lean(feet_ ? Between(AtMost(balanced - feet_->middle(), 0.4F), strayed, Ramp(speed_, 0.2F, 0.6F))
             : strayed);
}

// The chest turns a little with a glance and with a hand that reaches. A walker's hips turn against
// the arms.
void StanceUpdate::WriteTrunk(size_t lane, StanceRows& rows) const {
  const float upright = 1 - state_.down;
  const float twist = state_.hands_twist * shape_.arms[0].side;
  rows.facing.Set(lane, state_.facing);
  rows.support.Set(lane, {state_.support.left, input_.floor, state_.support.forward});
  rows.slope.Set(lane, {state_.slope.left, 0, state_.slope.forward});
  rows.lean.Set(lane, {state_.lean.forward * upright, 0, -state_.lean.left * upright});
  rows.leeway.Set(lane, 0.003F + 0.1F * Jumping());
  rows.hips_twist.Set(lane, 0.1F * twist * Ramp(speed_, 0.2F, 0.8F) * upright);
  rows.chest_twist.Set(lane, (0.2F * glance_ - 0.08F * twist) * upright);
}

bool HasLeapt(const StanceState& state, const StanceInput& input) {
  const Planar was = SeenFrom(state.head - input.root.shift, Toward(input.root.turn));
  const float moved = Length(input.trackers[kHeadTracker]->level() - was);
  return !(moved <= kLongestHeadMove + kFastestHead * std::min(input.dt, 1.0F));
}

StrideCues DecideStance(const AvatarShape& shape, const StanceInput& input, StanceState& state,
                        size_t lane, StanceRows& rows) {
  return StanceUpdate(shape, input, state).Run(lane, rows);
}

}  // namespace sinew

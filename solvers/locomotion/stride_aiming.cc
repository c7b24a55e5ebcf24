// Where a swinging foot is to land, and by what way.
#include "solvers/locomotion/stride_update.h"

namespace sinew {
namespace {

// Lengths are in legs' lengths, times in seconds and angles in radians.

// A swing heeds the body less and less between these parts of its way.
constexpr float kCommitting = 0.35F;
constexpr float kCommitted = 0.95F;
constexpr float kCommittedToTread = 0.8F;
// A foot may cross its partner's line once it is this far ahead or behind.
constexpr float kPassingLength = 0.95F;
constexpr float kWidestBow = 0.55F;

// The ground is looked at again once the aim has moved this far.
constexpr float kResurveyDistance = 0.025F;
// Two prints tell of a climb if they are this far apart. None is taken for steeper than the grade.
constexpr float kShortestClimbingStep = 0.2F;
constexpr float kSteepFlight = 0.6F;
constexpr float kFastestOneAtATime = 0.95F;

}  // namespace

float StrideUpdate::SecondsToLand(size_t leg) const {
  return std::max(1 - blend_.leg(leg).duty / 2 - steps_[leg].cycle, 0.0F) / rate_;
}

StrideUpdate::Footprint StrideUpdate::Landing(size_t leg) const {
  const SteppingLeg& shape = planner_.legs_[leg];
  const float to_land = SecondsToLand(leg);
  Footprint landing = HomeAfter(leg, to_land + blend_.leg(leg).duty / 2 / blend_.rate());
  // However the body may speed up, the foot lands within reach of where it will then be.
  const Planar under = motion_.ShiftAfter(to_land) + blend_.leg(leg).home;
  landing.place = under + AtMost(landing.place - under, kTrailShare * blend_.span());
  landing.place = ClearOfPartner(leg, landing);
  if (request_.course && shape.partner != leg) {
    // A body that sways would take its feet across its own path, and then round each other.
    const Planar velocity = motion_.velocity;
    const float lengthwise =
        Ramp(std::abs(velocity.forward) - std::abs(velocity.left), 0, kGaitSpeed);
    const Planar outward =
        Planar{velocity.forward, -velocity.left} *
        ((velocity.forward < 0 ? -shape.side : shape.side) / (Length(velocity) + 1e-6F));
    const float apart = Dot(landing.place - steps_[shape.partner].print, outward);
    landing.place =
        landing.place + outward * (lengthwise * std::max(0.8F * blend_.gap() - apart, 0.0F));
  }
  return landing;
}

// A foot meets a flight of stairs a stride before its body climbs, and must already step short.
void StrideUpdate::ForeseeClimb(size_t leg) {
  if (!request_.floor) return;
  const Planar from = steps_[planner_.legs_[leg].partner].print;
  const Planar to = Landing(leg).place;
  const std::optional<GroundPoint> near = (*request_.floor)(from);
  const std::optional<GroundPoint> far = (*request_.floor)(to);
  const float speed = Length(motion_.velocity);
  const float way = Dot(to - from, motion_.velocity);
  if (!near || !far || way < kShortestClimbingStep * speed || speed < kGaitSpeed) return;
  const float climb = static_cast<float>(far->position.y - near->position.y) * speed * speed / way;
  if (std::abs(climb) <= std::abs(motion_.climb_rate) || std::abs(climb) > 1.5F * speed) return;
  motion_.climb_rate = std::clamp(climb, -kSteepFlight * speed, kSteepFlight * speed);
}

// The nearest place to `aim` that has the foot on one tread. A walker skips none, if it can keep
// up.
Planar StrideUpdate::Foothold(size_t leg, const Footprint& aim, float headed) const {
  const SteppingLeg& shape = planner_.legs_[leg];
  const Planar facing = Toward(aim.yaw);
  const auto on_tread = [&](Planar place, float toward) {
    return place + facing * ShiftOntoTread(place, facing, shape.sole, toward, *request_.floor);
  };
  const Planar place = on_tread(aim.place, headed);
  if (leg_count() != 2 || Length(motion_.velocity) > kFastestOneAtATime) return place;
  const StepState& other = steps_[shape.partner];
  const Planar middle = place + facing * (shape.sole / 2);
  const Planar beside = middle + facing * Dot(other.print - place, facing);
  const std::optional<Planar> edge = EdgeOfSkippedTread(beside, middle, *request_.floor);
  if (!edge) return place;
  const float back = Dot(*edge - middle, facing) < 0 ? -1 : 1;
  return on_tread(*edge + facing * (shape.sole * (0.7F * back - 0.5F)), 0);
}

Planar StrideUpdate::OnTread(size_t leg, const Footprint& aim, float headed) {
  StepState& step = steps_[leg];
  if (!request_.floor) return aim.place;
  if (Length(aim.place - step.surveyed) > kResurveyDistance) {
    step.surveyed = aim.place;
    step.to_tread = Foothold(leg, aim, headed) - aim.place;
  }
  return step.to_tread == Planar{} ? aim.place : step.surveyed + step.to_tread;
}

// Moves a swing's print `closed` of the way to where it should now land. The later in the swing,
// the more it keeps to the print that it has.
void StrideUpdate::Aim(size_t leg, float closed) {
  StepState& step = steps_[leg];
  const Footprint landing = Landing(leg);
  const bool is_on_stairs = step.delay != 0;
  const float freedom =
      Ramp(step.progress, is_on_stairs ? kCommittedToTread : kCommitted, kCommitting);
  const Footprint aim = {Between(step.print, landing.place, freedom),
                         Between(step.yaw, landing.yaw, freedom)};
  const bool has_chosen = request_.floor && step.progress > 0.2F;
  const Planar place =
      OnTread(leg, aim, has_chosen ? Dot(step.print - aim.place, Toward(aim.yaw)) : 0);
  step.print = Between(step.print, place, closed);
  step.yaw = Between(step.yaw, aim.yaw, closed);
  const bool has_passed =
      step.progress > 0.5F && steps_[planner_.legs_[leg].partner].mode == StepState::kSwinging;
  if (!has_passed) step.bow = Between(step.bow, BowRoundPartner(leg), closed);

  const float speed_squared = Dot(motion_.velocity, motion_.velocity);
  if (place != aim.place || step.delay != 0) {
    step.delay = Dot(place - landing.place, motion_.velocity) /
                 std::max(speed_squared, kGaitSpeed * kGaitSpeed);
  }
}

// How far from its home a tread or its partner would keep a foot that stepped again now. Without
// this, it would mark time for ever.
Planar StrideUpdate::ExcuseFor(size_t leg) {
  const Footprint home = HomeAfter(leg, 0);
  Footprint aim = home;
  aim.place = ClearOfPartner(leg, home);
  return OnTread(leg, aim, Dot(steps_[leg].print - aim.place, Toward(aim.yaw))) - home.place;
}

Planar StrideUpdate::ClearOfPartner(size_t leg, const Footprint& own) const {
  const SteppingLeg& shape = planner_.legs_[leg];
  if (shape.partner == leg) return own.place;
  const StepState& other = steps_[shape.partner];
  const Planar facing = Toward((own.yaw + other.yaw) / 2);
  const Planar apart = SeenFrom(own.place - other.print, facing);
  const float toed_in = std::clamp(shape.side * (other.yaw - own.yaw), 0.0F, 1.2F);
  const float ahead = apart.forward * apart.forward / (kPassingLength * kPassingLength);
  const float needed = (blend_.gap() + shape.sole * toed_in) * (1 - ahead);
  return own.place +
         TurnedTo({shape.side * std::max(needed - shape.side * apart.left, 0.0F), 0}, facing);
}

Planar StrideUpdate::BowRoundPartner(size_t leg) const {
  const SteppingLeg& shape = planner_.legs_[leg];
  const StepState& step = steps_[leg];
  const StepState& other = steps_[shape.partner];
  const Planar chord = step.print - step.from;
  const float length = Length(chord);
  if (shape.partner == leg || length < blend_.gap()) return {};
  const Planar along = chord * (1 / length);
  const Planar partner = SeenFrom(other.print - step.from, along);
  const Planar facing = SeenFrom(Toward(other.yaw), along);
  const Planar own = SeenFrom(Toward((step.from_yaw + step.yaw) / 2), along);
  // It passes on its own side of the body or, going across the body, on the side that it is on.
  const float side = std::abs(facing.forward) > 0.4F ? shape.side * facing.forward : -partner.left;
  const float lacking = blend_.gap() +
                        shape.sole * (std::abs(facing.left) + std::abs(own.left)) * 0.8F +
                        (side > 0 ? partner.left : -partner.left);
  const float passing = Parabola(partner.forward / length);
  if (lacking <= 0 || passing <= 0) return {};
  const float bow = std::min(lacking * passing / std::max(passing * passing, 0.5F), kWidestBow);
  return TurnedTo({side > 0 ? bow : -bow, 0}, along);
}

}  // namespace sinew

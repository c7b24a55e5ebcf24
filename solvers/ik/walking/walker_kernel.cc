#include "solvers/ik/walking/walker_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/walking/walker_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Lengths are parts of a leg's length, and angles are in radians.

// A leg spans at most this much of itself, which leaves its knee bent by 9 degrees, and the pelvis
// sinks to keep it bent by 14. Heels start to rise a little before that, and a swinging leg slows
// well before it.
constexpr float kLongestSpan = 0.997F;
constexpr float kEasySpan = 0.993F;
constexpr float kRisingZone = 0.012F;
constexpr float kSwingingZone = 0.04F;
constexpr float kDeepestSink = 0.2F;
// The pelvis holds its lowest for a little more than a step, unless a need comes this near to it.
constexpr float kHeldCycles = 0.6F;
constexpr float kNearThePeak = 0.004F;
constexpr float kReleaseSeconds = 0.25F;
constexpr float kSinkingFrequency = 20;
constexpr float kSinkingAcceleration = 7;
// A heel rises to this pitch for a foot that trails by this much, before the pelvis sinks for it.
constexpr float kSteepestHeel = 1.05F;
constexpr float kTrailing = 0.3F;

SINEW_OUTLINE Vec3 PlaceOf(const Pose& pose, BoneSpan path) { return EndPosition(pose, path); }
SINEW_OUTLINE Quat Turn(const Vec3& axis, const Float& angle) { return AboutAxis(axis, angle); }
SINEW_INLINE BoneSpan Above(BoneSpan path) { return path.first(path.size() - 1); }

SINEW_INLINE Vec3 InCharacter(const WalkerShape& shape, const Vec3& v) {
  return Splat(shape.left) * v.x + Splat(shape.up) * v.y + Splat(shape.forward) * v.z;
}

// Goes smoothly from 0 to 1.
SINEW_INLINE Float Eased(const Float& x, float from, float to) {
  const Float t = Clamp((x - from) * (1 / (to - from)), 0.0F, 1.0F);
  return t * t * (3.0F - 2.0F * t);
}

// The greater of two, with the corner rounded off where they are within `zone` of each other.
SINEW_INLINE Float SoftMax(const Float& a, const Float& b, const Float& zone) {
  const Float overlap = Max(zone - Abs(a - b), 0.0F);
  return Max(a, b) + overlap * overlap / Max(4.0F * zone, 1e-30F);
}

// Turns the last bone of `path` about the character's up.
SINEW_OUTLINE void Swivel(const WalkerShape& shape, BoneSpan path, const Float& angle,
                          const Pose& pose) {
  const Mask lanes = !(angle == 0.0F);
  if (!Any(lanes)) return;
  const Quat was = Rotation(pose, path.back());
  const Quat turn = Turn(AxisInto(pose, Above(path), Splat(shape.up)), angle);
  SetRotation(pose, path.back(), Select(lanes, Normalized(turn * was), was));
}

SINEW_OUTLINE void MovePelvis(const WalkerShape& shape, const Vec3& by, const Mask& lanes,
                              const Pose& pose, Rows<Vec3f>& translation) {
  const Vec3 was = Load(translation, pose.slice);
  Store(Select(lanes, was + VectorInto(pose, Above(shape.to_pelvis), by), was), translation,
        pose.slice);
}

SINEW_OUTLINE void LeanAndTwist(const WalkerShape& shape, const WalkerBodyRows& body,
                                const Pose& pose, Rows<Vec3f>& translation) {
  const Float weight = Load(body.weight, pose.slice);
  const Vec3 up = Splat(shape.up);
  const Vec3 lean = InCharacter(shape, Load(body.lean, pose.slice)) * weight;
  const Float twist = Load(body.twist, pose.slice) * weight;
  const Vec3 sway = InCharacter(shape, Load(body.sway, pose.slice)) * (weight * shape.length);
  const Mask lanes = Dot(lean, lean) + Dot(sway, sway) + Abs(twist) > 0.0F;
  if (!Any(lanes)) return;

  const Quat swivel = Turn(up, twist);
  const Vec3 place = PlaceOf(pose, shape.to_pelvis);
  MovePelvis(shape, Rotate(swivel, place) - place + sway, lanes, pose, translation);
  const Quat turned = Quat{Cross(up, lean), 2.0F} * swivel * EndRotation(pose, shape.to_pelvis);
  const BoneIndex pelvis = shape.to_pelvis.back();
  SetRotation(pose, pelvis,
              Select(lanes, Normalized(RotationInto(pose, Above(shape.to_pelvis), turned)),
                     Rotation(pose, pelvis)));
  for (const BonePath& path : shape.to_spine) {
    Swivel(shape, path, twist * (-1 / static_cast<float>(shape.to_spine.size())), pose);
  }
}

// One foot and its leg, in character space.
class PlacedLeg {
 public:
  PlacedLeg() = default;
  SINEW_OUTLINE PlacedLeg(const WalkerShape& shape, const WalkerLegShape& leg,
                          const WalkerFootRows& rows, const Pose& pose) {
    const Vec3 place = Load(rows.place, pose.slice);
    const SineCosine yaw = SinCos(Load(rows.yaw, pose.slice));
    const Vec3 knee = PlaceOf(pose, leg.to_knee);
    hip_ = PlaceOf(pose, leg.to_hip);
    reach_ = Length(knee - hip_) + Length(PlaceOf(pose, leg.to_ankle) - knee);
    lift_ = place.y;
    sole_ = InCharacter(shape, place) * shape.length;
    ahead_ = InCharacter(shape, {yaw.sine, 0.0F, yaw.cosine}) * shape.length;
    pitch_ = Load(rows.pitch, pose.slice);
    const Float swung = Load(rows.swung, pose.slice);
    pushing_ = Eased(swung, 0.35F, 0);
    bearing_ = Max(Eased(swung, 0.1F, 0), Eased(swung, 0.8F, 1));
    flat_ = Max(pushing_, Eased(swung, 0.5F, 1));

    const Float trails = Dot(hip_ - sole_, ahead_) * (1 / (shape.length * shape.length));
    heel_room_ = leg.foot.is_stump ? 0.0F
                                   : pushing_ * Eased(trails, 0.05F, 0.05F + kTrailing) *
                                         Max(kSteepestHeel - Max(pitch_, 0.0F), 0.0F);
    ankle_ = AnkleAt(shape, leg.foot, pitch_);
    raised_ankle_ = AnkleAt(shape, leg.foot, pitch_ + heel_room_);
  }

  // How far the hip must come down for the leg to reach with its heel mostly raised. A foot that is
  // high in its swing asks for nothing.
  SINEW_OUTLINE Float Need(const WalkerShape& shape) const {
    const Vec3 to_hip = hip_ - (ankle_ * 0.3F + raised_ankle_ * 0.7F);
    const Float height = Dot(to_hip, Splat(shape.up));
    const Float span = reach_ * kEasySpan;
    const Float aside_squared = Min(Dot(to_hip, to_hip) - height * height, span * span * 0.6F);
    return (height - Sqrt(span * span - aside_squared)) * bearing_;
  }

  // Once the pelvis has sunk by `drop`.
  SINEW_OUTLINE void SetGoal(const WalkerShape& shape, const WalkerLegShape& leg,
                             const WalkerFootRows& rows, const Float& drop, const Pose& pose,
                             TargetRows& goal) const {
    const Vec3 hip = hip_ - Splat(shape.up) * drop;
    const Float distance = Length(hip - ankle_);
    const Float gained = Max(distance - Length(hip - raised_ankle_), reach_ * 1e-3F);
    const Float excess = SoftMax(distance - reach_ * kEasySpan, 0.0F, reach_ * kRisingZone);
    const Float pitch = pitch_ + heel_room_ * Min(excess / gained, 1.0F);

    // A foot that is out of reach gives way, upward if it can, since that does not slide.
    const Vec3 up = Splat(shape.up);
    Vec3 from_hip = AnkleAt(shape, leg.foot, pitch) - hip;
    const Float length = Length(from_hip);
    const Float span = -SoftMax(-length, reach_ * -kLongestSpan,
                                reach_ * kSwingingZone * Min(lift_ * 25.0F, 1.0F));
    const Float depth = -Dot(from_hip, up);
    const Float reached = Sqrt(Max(depth * depth - (length - span) * (length + span), 0.0F));
    from_hip = from_hip + up * Clamp(depth - reached, 0.0F, 1.5F * (length - span));
    Store(hip + from_hip * Min(span / Max(Length(from_hip), 1e-30F), 1.0F), goal.position,
          pose.slice);
    Store(Turn(Splat(shape.up), Load(rows.yaw, pose.slice)) * Turn(Splat(shape.left), pitch) *
              Splat(leg.flat),
          goal.rotation, pose.slice);

    const Float weight = Load(rows.weight, pose.slice);
    Swivel(shape, leg.to_hip, Load(rows.knee_turn, pose.slice) * weight, pose);
    if (!leg.toe) return;
    const Float bend = (leg.foot.on_toes ? pitch * flat_ : Max(pitch, 0.0F) * pushing_);
    const Quat toe = Turn(Splat(leg.toe_axis), -bend) * Splat(leg.toe_rest);
    SetRotation(pose, *leg.toe, Blend(Rotation(pose, *leg.toe), toe, weight));
  }

 private:
  // As FootGeometry::AnkleAt, but a lifted foot passes smoothly from its toe to its heel.
  SINEW_OUTLINE Vec3 AnkleAt(const WalkerShape& shape, const FootGeometry& foot,
                             const Float& pitch) const {
    const SineCosine turn = SinCos(pitch);
    const Float zone = Min(lift_ * 4.0F, 0.25F);
    const Float heel_up = SoftMax(turn.sine, 0.0F, zone);
    const Mask on_toe = pitch > 0.0F;
    const float above = foot.ankle_height - foot.toe.height;
    const Float ahead =
        Select(on_toe, foot.toe.ahead, foot.heel.ahead) * (1.0F - turn.cosine) + above * turn.sine;
    const Float height = foot.toe.height + above * turn.cosine + foot.toe.ahead * heel_up +
                         foot.heel.ahead * (turn.sine - heel_up);
    return sole_ + ahead_ * ahead + Splat(shape.up) * (height * shape.length);
  }

  Vec3 hip_;
  Vec3 sole_;
  Vec3 ahead_;  // A leg's length along the foot.
  Vec3 ankle_;
  Vec3 raised_ankle_;
  Float reach_;
  Float lift_;
  Float pitch_;
  Float pushing_;  // 1 in a stance, and fading as a swing starts.
  Float flat_;     // The same, and rising again as it ends.
  Float bearing_;  // The same, but only just off the ground.
  Float heel_room_;
};

// How far the pelvis is down, now that the legs ask for `need`.
SINEW_OUTLINE Float Sink(const WalkerShape& shape, const Float& need, const WalkerTick& tick,
                         Slice slice) {
  using Row = SinkingState::Row;
  const auto last = [&](Row row) { return LoadRow(tick.sinking.row[row], slice); };
  const Mask is_new = Load(tick.body.is_new, slice) > 0.0F;
  const Float dt = Load(tick.dt, slice);
  const Float wanted = Clamp(need, 0.0F, kDeepestSink * shape.length);
  const Float last_peak = Clamp(last(Row::kPeak), 0.0F, kDeepestSink * shape.length);
  const Mask renews = is_new | (wanted > last_peak - kNearThePeak * shape.length);
  const Float age = Select(renews, 0.0F, Min(last(Row::kAge) + dt, 100.0F));
  const Float rate = Load(tick.body.rate, slice);
  const Mask lets_go = (age * rate > kHeldCycles) | (rate == 0.0F);
  const Float released = Lerp(last_peak, wanted, dt / (dt + kReleaseSeconds));
  const Float peak = Select(is_new, wanted, Max(wanted, Select(lets_go, released, last_peak)));

  // A critically damped spring, stepped by implicit Euler.
  const Float last_drop = Clamp(last(Row::kDrop), 0.0F, kDeepestSink * shape.length);
  const Float last_speed = Clamp(last(Row::kSpeed), -10 * shape.length, 10 * shape.length);
  const Float damping = 1.0F + dt * kSinkingFrequency;
  const Float sprung =
      (last_speed + (peak - last_drop) * dt * (kSinkingFrequency * kSinkingFrequency)) /
      (damping * damping);
  const Float change = dt * (kSinkingAcceleration * shape.length);
  const Float speed = Clamp(sprung, last_speed - change, last_speed + change);
  const Mask rests = is_new | (Abs(peak - last_drop) + Abs(speed) < 1e-5F * shape.length);
  const Float drop = Select(rests, peak, Max(last_drop + speed * dt, 0.0F));

  const Mask lanes = Load(tick.body.weight, slice) > 0.0F;
  const auto keep = [&](Row row, const Float& value) {
    StoreRow(Select(lanes, value, last(row)), tick.sinking.row[row], slice);
  };
  keep(Row::kPeak, Select(peak < 1e-6F * shape.length, 0.0F, peak));
  keep(Row::kAge, age);
  keep(Row::kDrop, drop);
  keep(Row::kSpeed, Select(rests, 0.0F, speed));
  return drop;
}

void BendToFootstepsLanes(const WalkerShape& shape, const WalkerTick& tick) {
  for (const Slice slice : kSlices) {
    const Pose pose = {tick.pose, slice};
    LeanAndTwist(shape, tick.body, pose, tick.translation);
    std::array<PlacedLeg, kMostWalkingLegs> legs;
    Float need = 0.0F;
    for (size_t i = 0; i < tick.feet.size(); ++i) {
      legs[i] = PlacedLeg(shape, shape.legs[i], tick.feet[i], pose);
      need = Max(legs[i].Need(shape) * Load(tick.feet[i].weight, slice), need);
    }
    const Float drop = Sink(shape, need, tick, slice) * Load(tick.body.weight, slice);
    MovePelvis(shape, Splat(shape.up) * -drop, drop > 0.0F, pose, tick.translation);
    for (size_t i = 0; i < tick.feet.size(); ++i) {
      legs[i].SetGoal(shape, shape.legs[i], tick.feet[i], drop, pose, tick.goals[i]);
    }
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(BendToFootsteps, 2);

}  // namespace sinew
#endif

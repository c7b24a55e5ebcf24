// Goals for the limbs of a trunk that is posed. The hips cannot sink for a foot's sake, since the
// head is given, so a foot that is too far rises onto its toes, and then leaves the floor.
#include "solvers/ik/avatar/avatar_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/avatar/limbs_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/avatar/avatar-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace avatar {
namespace {

// As parts of a leg's length: the farthest that it reaches, standing and striding, and
// the farthest that it goes along the floor.
constexpr float kStraightest = 0.9985F;
constexpr float kStriding = 0.99F;
constexpr float kWidestSplit = 0.8F;
// Pitches of a foot.
constexpr float kSquattingHeel = 0.45F;
constexpr float kSteepestFoot = 1.1F;
constexpr float kKneelingFoot = 1.3F;

// The part of its offset that a lost tracker gives up in a second. A foot that stands is hardly
// moved until it next steps.
constexpr float kHandRelaxation = 1.2F;
constexpr float kJointRelaxation = 3;
constexpr float kStandingRelaxation = 0.05F;
constexpr float kSteppingRelaxation = 6;

SINEW_OUTLINE Float LengthOf(const AvatarLimb& limb) { return limb.upper + limb.lower; }

// ---- Feet

// How far a leg reaches toward a foot that is `out` from its hip. A knee that is nearly straight
// flicks forward as soon as the foot comes nearer, so a leg that strides keeps more of a bend.
SINEW_OUTLINE Float ReachOf(const Float& length, const Vec3& out) {
  return length * Lerp(kStraightest, kStriding, Eased(Length(Level(out)), 0.12F, 0.4F));
}

// From the ankle.
SINEW_INLINE Vec3 ToToe(const AvatarFoot& foot) { return {foot.toe.x, -foot.ankle.y, foot.toe.z}; }

// A foot that is turned by `flat`, and then pitched about its toe or, below 0, its heel.
SINEW_OUTLINE Placement Pitched(const AvatarFoot& foot, const Vec3& heel, const Quat& flat,
                                const Float& pitch) {
  const Quat turn = Product(flat, About(Across(), pitch));
  const Vec3 pivot = Splat(foot.toe) * Select(pitch > 0.0F, 1.0F, 0.0F);
  return {heel + Turned(flat, pivot) + Turned(turn, Upward() * foot.ankle.y - pivot), turn};
}

// The pitch about its toe that brings the ankle within `reach` of a hip, by the law of cosines.
// `hip` is from the toe, in the flat foot's frame.
SINEW_OUTLINE Float HeelRise(const AvatarFoot& foot, const Vec3& hip, const Float& reach) {
  // Any nearer to the line from the toe to the hip, and the heel would flick up for little gain.
  constexpr float kNearestCosine = 0.93F;
  const Vec3 ankle = -ToToe(foot);
  const Float needed = 0.5F * (Dot(hip, hip) + Dot(ankle, ankle) - reach * reach) - hip.x * ankle.x;
  const Float most =
      Sqrt((hip.y * hip.y + hip.z * hip.z) * (ankle.y * ankle.y + ankle.z * ankle.z));
  const Float apart = ArcCosine(Clamp(needed / most, -1.0F, kNearestCosine));
  return Clamp(Angle(hip.z, hip.y) - apart - Angle(ankle.z, ankle.y), 0.0F, kSteepestFoot);
}

SINEW_OUTLINE Placement SteppingFoot(const Body& body, size_t side, const Vec3& hip) {
  const FootfallRows& plan = body.tick.rows.feet[side];
  const AvatarFoot& foot = body.shape.feet[side];
  const Quat flat =
      Product(ShortestArc(Upward(), body[plan.normal]), About(Upward(), body[plan.yaw]));
  const Vec3 heel = body[plan.place] + Upward() * (body[plan.lift] + body[body.stance.tuck]);
  const Vec3 from_toe = Turned(Inverse(flat), hip - heel) - Splat(foot.toe);
  const Float squat = Eased(hip.y - heel.y - body.shape.squatting_seat, 0.3F, 0.0F);
  const Float rise =
      Max(HeelRise(foot, from_toe, ReachOf(LengthOf(body.shape.legs[side]), hip - heel)),
          squat * kSquattingHeel);
  const Float planned = body[plan.pitch];
  return Pitched(foot, heel, flat, Max(planned, Min(planned, 0.0F) + rise));
}

// A body that is prone has its knees on the floor and its toes tucked under. One that sits or lies
// back has its knees up and its feet flat.
SINEW_OUTLINE Placement GroundedFoot(const Body& body, size_t side, const Vec3& hip,
                                     const Quat& facing) {
  constexpr float kSittingReach = 0.75F;
  const AvatarLimb& leg = body.shape.legs[side];
  const AvatarFoot& foot = body.shape.feet[side];
  const float leads = side == 0 ? 1 : -1;
  const Mask prone = body[body.stance.prone] > 0.0F;
  const Placement rolled = Pitched(foot, NoVector(), facing, Select(prone, kKneelingFoot, 0.0F));
  const Float ankle_height = Max(rolled.place.y, kJointRadius);
  const Float rise = ankle_height - kJointRadius;
  const Float shin = Sqrt(Max(leg.lower * leg.lower - rise * rise, 0.0F));
  const Float knee = leg.upper * SinCos(body[body.stance.thigh_angle]).sine;
  const Float ahead =
      Select(prone, knee - shin + leads * body[body.stance.crawl], LengthOf(leg) * kSittingReach);
  Vec3 ankle = hip + Turned(facing, Forward()) * ahead;
  ankle.y =
      FloorHeight(body, ankle) + ankle_height + Max(leads * body[body.stance.crawl_lift], 0.0F);
  return {ankle, rolled.turn};
}

// A folded leg's knee goes round with the line from the hip to the ankle, however short that is. So
// the ankle is timed to turn that line at a steady rate.
SINEW_OUTLINE Placement GoingDown(const Body& body, const AvatarFoot& foot, const Vec3& hip,
                                  const Placement& stepping, const Placement& grounded) {
  const Float part = body[body.stance.down];
  const Float from = part * Length(stepping.place - hip);
  const Float to = (1.0F - part) * Length(grounded.place - hip);
  // The feet of one who sits down must stay ahead of the hips.
  const Float way =
      Select(body[body.stance.prone] > 0.0F, from / Max(from + to, 1e-6F), part * (2.0F - part));
  Placement ankle = {Mix(stepping.place, grounded.place, way),
                     Blend(stepping.turn, grounded.turn, part)};
  const Float toe =
      ankle.place.y + Turned(ankle.turn, ToToe(foot)).y - FloorHeight(body, ankle.place);
  ankle.place.y = ankle.place.y + Max(-toe, 0.0F) * Min(20.0F * part, 1.0F);
  return ankle;
}

// An ankle that the leg cannot reach rises until it can. One that is lying out is drawn in.
SINEW_OUTLINE Vec3 WithinReach(const Float& length, const Vec3& hip, const Vec3& ankle) {
  const Float reach = ReachOf(length, ankle - hip);
  const Float drop = Min(Abs(hip.y - ankle.y), reach * Sqrt(1 - kWidestSplit * kWidestSplit));
  const Float widest = Sqrt(reach * reach - drop * drop);
  const Vec3 out = Level(ankle - hip);
  const Float span = Min(Length(out), widest);
  const Vec3 near = hip + out * (widest / Max(Length(out), widest));
  return {near.x, Max(ankle.y, hip.y - Sqrt(Max(reach * reach - span * span, 0.0F))), near.z};
}

// Toes that are on the floor stay flat as the heel rises.
SINEW_OUTLINE void BendToes(const Body& body, size_t side, const Placement& ankle) {
  const AvatarFoot& foot = body.shape.feet[side];
  if (!foot.toes) return;
  const Vec3 toe = ankle.place + Turned(ankle.turn, ToToe(foot));
  const Float ground =
      Lerp(body[body.tick.rows.feet[side].place].y, FloorHeight(body, toe), body[body.stance.down]);
  const Float pitch = Max(-Turned(ankle.turn, Forward()).y, 0.0F);
  const Float bend = pitch * kSteepestFoot * Eased(toe.y - ground, 0.1F, 0.02F);
  body.Set(body.tick.pose.rotation(foot.toes->bone),
           Product(Splat(foot.toes->local), About(Splat(foot.toes->hinge), bend)));
}

SINEW_OUTLINE void PlaceFoot(const Body& body, size_t side, const Quat& facing) {
  const AvatarLimb& leg = body.shape.legs[side];
  body.Set(body.tick.pose.rotation(leg.to_root.back()), Splat(leg.locals[0]));
  body.Set(body.tick.pose.rotation(leg.to_mid.back()), Splat(leg.locals[1]));
  body.Set(body.tick.pose.rotation(leg.to_tip.back()), Splat(leg.locals[2]));

  const Vec3 hip = PlaceOf(body, leg.to_root);
  Placement guess = SteppingFoot(body, side, hip);
  if (const Mask down = body[body.stance.down] > 0.0F; Any(down & body.lanes)) {
    const Placement low =
        GoingDown(body, body.shape.feet[side], hip, guess, GroundedFoot(body, side, hip, facing));
    guess = {Select(down, low.place, guess.place), Select(down, low.turn, guess.turn)};
  }
  guess.place = WithinReach(LengthOf(leg), hip, guess.place);

  const size_t tracker = kFootTrackers + side;
  const Float off_floor = Eased(Abs(body[*body.tick.memory[tracker].offset].y), 0.01F, 0.05F);
  const Float free = Select(body[body.tick.rows.feet[side].swings], 1.0F, off_floor);
  Placement foot = FollowTracker(
      body, tracker, {guess, NoRotation(), Lerp(kStandingRelaxation, kSteppingRelaxation, free)});
  // A tracker that is there is the truth. The memory of one must not drag the hips, or sink.
  const Float doubt = 1.0F - body[*body.tick.memory[tracker].presence];
  const Mask doubted = (body[*body.tick.memory[tracker].seen] > kNeverSeen) & (doubt > 0.0F);
  Vec3 likely = foot.place;
  likely.y =
      Max(likely.y, Min(guess.place.y, FloorHeight(body, likely) + body.shape.feet[side].ankle.y));
  likely = WithinReach(LengthOf(leg), hip, likely);
  foot.place = Select(doubted, Mix(foot.place, likely, doubt), foot.place);
  SetGoal(body, tracker, foot, body.lanes, body.lanes);
  BendToes(body, side, foot);
}

// ---- Hands

// A hand with no tracker is as the animation has it. Where there is none, it hangs.
SINEW_OUTLINE void PlaceHand(const Body& body, size_t side, const Quat& facing) {
  const AvatarLimb& arm = body.shape.arms[side];
  const size_t tracker = kHandTrackers + side;
  const Quat upper = Rotation(body.pose, arm.to_root.back());
  const Quat rest = Splat(arm.locals[0]);
  const Mask animated = Abs(Dot(upper, rest)) < 1 - 1e-6F;

  const Vec3 shoulder = PlaceOf(body, arm.to_root);
  const Vec3 hanging = {0.14F * arm.side, -0.95F, 0.1F};
  Placement guess = {shoulder + Turned(facing, hanging) * LengthOf(arm),
                     Product(facing, ShortestArc(Splat(arm.forearm), UnitOr(hanging, -Upward())))};
  // On the floor it slides out and ahead.
  const Float sunk = Max(FloorHeight(body, guess.place) + kJointRadius - guess.place.y, 0.0F);
  guess.place = guess.place + Turned(facing, {0.3F * arm.side, 1.0F, 0.7F}) * sunk;
  if (Any(animated & body.lanes)) {
    const Quat turn = TurnIn(body, EndRotation(body.pose, arm.to_tip), body.shape.rests[tracker]);
    guess = {Select(animated, PlaceOf(body, arm.to_tip), guess.place),
             Select(animated, turn, guess.turn)};
  }
  const Placement hand = FollowTracker(body, tracker, {guess, facing, kHandRelaxation});
  const Float seen = body[*body.tick.memory[tracker].seen];
  SetGoal(body, tracker, hand, (seen > kNeverSeen) | !animated, seen == kSeenTurned);
}

// ---- Knees and elbows

// The places that a limb's middle joint can take, between its root and its tip.
struct Circle {
  Vec3 line;
  Vec3 centre;
  Float radius;
};

SINEW_OUTLINE Circle CircleOf(const AvatarLimb& limb, const Vec3& root, const Vec3& tip) {
  const Float span = Clamp(Length(tip - root), 1e-4F, LengthOf(limb));
  const Float along = 0.5F * (span + (limb.upper * limb.upper - limb.lower * limb.lower) / span);
  const Vec3 line = UnitOr(tip - root, -Upward());
  return {line, root + line * along, Sqrt(Max(limb.upper * limb.upper - along * along, 1e-8F))};
}

SINEW_OUTLINE Vec3 SideAcross(const Circle& circle, const Vec3& way) {
  return UnitOr(Reject(way, circle.line), AnyPerpendicular(circle.line));
}

// Swivels a joint that would be under the floor up to it. As it nears the floor it is first drawn
// `outward`, so that it never has to choose between two ways round. Returns where it was near.
SINEW_OUTLINE Mask OverTheFloor(const Body& body, const Circle& circle, const Vec3& outward,
                                Vec3& side) {
  constexpr float kClearance = 0.7F * kJointRadius;
  constexpr float kSplayingDepth = 0.11F;
  const Float over = circle.centre.y - FloorHeight(body, circle.centre);
  const Float depth = kClearance - over - side.y * circle.radius;
  const Mask near = depth > 0.0F;
  if (!Any(near & body.lanes)) return near;
  const Float splay = depth * depth / (Abs(depth) + kClearance) * (1 / kSplayingDepth);
  const Vec3 splayed = SideAcross(circle, side + outward * splay);
  const Vec3 up = SideAcross(circle, Upward());
  const Vec3 level = Cross(circle.line, up);
  const Float least = Min(-over / Max(up.y * circle.radius, 1e-3F), 0.9F);
  const Float cosine = Max(Dot(splayed, up), least);
  const Float sine = FlipSign(Sqrt(Max(1.0F - cosine * cosine, 0.0F)), Dot(splayed, level));
  side = Select(near, up * cosine + level * sine, side);
  return near;
}

// `side` is the joint's, had it neither a tracker nor a floor.
SINEW_OUTLINE void PlacePole(const Body& body, size_t tracker, const Circle& circle, Vec3 side,
                             const Vec3& outward, const Mask& always) {
  // A tracker on a limb that is this near to straight says little of its side.
  constexpr float kDoubt = 0.015F;
  Mask filled = always | OverTheFloor(body, circle, outward, side);
  const Placement guess = {circle.centre + side * circle.radius, NoRotation()};
  const Vec3 joint = FollowTracker(body, tracker, {guess, Facing(body), kJointRelaxation}).place;
  if (const Mask tracked = body[*body.tick.memory[tracker].seen] > kNeverSeen; Any(tracked)) {
    side = Select(tracked, SideAcross(circle, joint - circle.centre + side * kDoubt), side);
    filled = filled | tracked;
  }
  SetGoal(body, tracker, {circle.centre + side, NoRotation()}, filled, NoLanes());
}

// A knee bends about an axis between those across its foot and across the hips. It splays as it
// folds, to leave room for the chest.
SINEW_OUTLINE void PlaceKneeSlice(const Body& body, size_t side, const TargetRows& goal) {
  constexpr float kFootSay = 0.7F;
  constexpr float kSplay = 0.3F;
  const AvatarLimb& leg = body.shape.legs[side];
  const Circle circle =
      CircleOf(leg, PlaceOf(body, leg.to_root), PlaceIn(body, body[goal.position]));
  const Quat foot = TurnIn(body, body[goal.rotation], body.shape.rests[kFootTrackers + side]);
  const Vec3 hips_across = Turned(body[body.tick.rows.hips.turn], Across());
  const Vec3 hinge = Mix(hips_across, Turned(foot, Across()), kFootSay);
  const Vec3 outward = hips_across * leg.side;
  const Float splay =
      Eased(circle.radius / leg.upper, 0.6F, 1.0F) * kSplay * (1.0F - body[body.stance.down]);
  PlacePole(body, kKneeTrackers + side, circle,
            SideAcross(circle, Cross(circle.line, hinge) + outward * splay), outward, body.lanes);
}

SINEW_OUTLINE void PlaceElbowSlice(const Body& body, size_t side) {
  const AvatarLimb& arm = body.shape.arms[side];
  const Circle circle = CircleOf(arm, PlaceOf(body, arm.to_root), PlaceOf(body, arm.to_tip));
  const Vec3 outward = Turned(Facing(body), {arm.side, 0.0F, -0.7F});
  PlacePole(body, kElbowTrackers + side, circle,
            SideAcross(circle, PlaceOf(body, arm.to_mid) - circle.centre), outward, NoLanes());
}

}  // namespace
}  // namespace avatar

namespace {

void PlaceHandsAndFeetLanes(const AvatarShape& shape, const AvatarTick& tick) {
  avatar::ForEachSlice(shape, tick, [](const avatar::Body& body) HWY_ATTR {
    const Quat facing = Facing(body);
    for (const size_t side : {0, 1}) {
      avatar::PlaceFoot(body, side, facing);
      avatar::PlaceHand(body, side, facing);
    }
  });
}

void PlaceKneeLanes(const AvatarShape& shape, const AvatarTick& tick, size_t side,
                    const TargetRows& goal) {
  avatar::ForEachSlice(shape, tick, [&](const avatar::Body& body) HWY_ATTR {
    avatar::PlaceKneeSlice(body, side, goal);
  });
}

void PlaceElbowLanes(const AvatarShape& shape, const AvatarTick& tick, size_t side) {
  avatar::ForEachSlice(
      shape, tick, [&](const avatar::Body& body) HWY_ATTR { avatar::PlaceElbowSlice(body, side); });
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(PlaceHandsAndFeet, 2);
SINEW_EXPORT_KERNEL(PlaceKnee, 4);
SINEW_EXPORT_KERNEL(PlaceElbow, 3);

}  // namespace sinew
#endif

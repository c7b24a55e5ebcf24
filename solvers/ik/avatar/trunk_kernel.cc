// Poses the trunk from the head down. The stance gives a lean and a twist, which the vertebrae
// share as a person's do. The hips then go wherever that leaves the head on its tracker, so the
// lean is what decides their place: it is cut short where the legs would not reach the floor, and
// made up where the hips would sink into it.
#include "solvers/ik/avatar/avatar_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/avatar/trunk_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/avatar/avatar-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace avatar {
namespace {

// The top of the spine leans this much more than the trunk as a whole, and its base this much less.
constexpr float kCurlPerLean = 0.6F;
// A deep crouch rounds the back by this angle besides.
constexpr float kCrouchCurl = 0.65F;
constexpr float kSquattingEase = 0.25F;
constexpr float kKneelingEase = 0.12F;
constexpr float kHipsRelaxation = 2.5F;

struct Trunk {
  const Body& body;
  Quat facing;
  Placement head;
  Float height;  // Of the head over the floor.

  SINEW_INLINE Quat operator[](size_t vertebra) const { return body[body.tick.spine[vertebra]]; }
  SINEW_INLINE void Set(size_t vertebra, const Quat& turn) const {
    Store(turn, body.tick.spine[vertebra], body.pose.slice);
  }
  // The vertebrae that the head rests on.
  SINEW_INLINE size_t size() const { return body.shape.spine.size() - 1; }
};

// From a vertebra to the head.
SINEW_OUTLINE Vec3 ChordFrom(const Trunk& trunk, size_t first) {
  Vec3 chord = NoVector();
  for (size_t i = first; i < trunk.size(); ++i) {
    chord = chord + Turned(trunk[i], Splat(trunk.body.shape.spine[i].to_next));
  }
  return chord;
}

SINEW_OUTLINE Vec3 Seat(const Trunk& trunk) {
  return trunk.head.place - ChordFrom(trunk, 0) - Turned(trunk[0], Splat(trunk.body.shape.to_hips));
}

// Sets each vertebra's turn, for `share` of the stance's lean and of the neck's nod. A lean that is
// cut short is a hinge at the hips, with a straighter back.
SINEW_OUTLINE void Bend(const Trunk& trunk, const Float& share) {
  const Body& body = trunk.body;
  const Vec3 lean = body[body.stance.lean] * share;
  const Float crouch = Eased(body.shape.head.y - trunk.height, 0.3F, 0.85F);
  // A trunk that is long for its legs, as a chibi's is, would lose too much of its length.
  const float suppleness = std::min(kPersonsTrunk / body.shape.trunk, 1.0F);
  const Vec3 curl = (lean * (kCurlPerLean * share * share) + Across() * (crouch * kCrouchCurl)) *
                    (suppleness * (1.0F - body[body.stance.down]));
  for (size_t i = 0; i < trunk.size(); ++i) {
    const Vertebra& vertebra = body.shape.spine[i];
    if (i > 0 && !vertebra.turns) {
      trunk.Set(i, trunk[i - 1]);
      continue;
    }
    const Vec3 tilt = lean + curl * (2 * std::min(vertebra.height, 0.75F) - 1);
    const Float twist = Lerp(body[body.stance.hips_twist], body[body.stance.chest_twist],
                             std::min(1.4F * vertebra.height, 1.0F));
    const Quat turn = Product(Product(trunk.facing, About(UnitOr(tilt, Across()), Length(tilt))),
                              About(Upward(), twist));
    if (vertebra.neck_share == 0) {
      trunk.Set(i, turn);
      continue;
    }
    // A head that is turned right round has no side for the neck to go by.
    const Quat look = Product(Inverse(turn), trunk.head.turn);
    const Float follows = Min(2.0F * Abs(look.w), 1.0F) * vertebra.neck_share;
    trunk.Set(i, Product(turn, Share(look, follows * (0.3F + 0.7F * share))));
  }
}

// Leaning lifts the hips by about the square of the lean. It also puts them back from the feet, and
// legs that slant reach less high.
SINEW_OUTLINE void BendWithinReach(const Trunk& trunk) {
  constexpr int kRounds = 3;
  constexpr float kFarthestAhead = 0.2F;
  const Body& body = trunk.body;
  const AvatarShape& shape = body.shape;
  const Float spare = Max(shape.head.y - trunk.height, 0.0F) + body[body.stance.leeway];
  const Float upright = trunk.head.place.y - (shape.head.y - shape.seat.y);
  const Vec3 over = body[body.stance.support] + Turned(trunk.facing, Splat(shape.seat));
  const Vec3 way = Turned(trunk.facing, Cross(UnitOr(body[body.stance.lean], Across()), Upward()));
  Float share = 1.0F;
  Bend(trunk, share);
  for (int round = 0; round < kRounds; ++round) {
    const Vec3 seat = Seat(trunk);
    // Less lean puts hips that are ahead of the feet farther ahead still.
    const Float back = Max(Dot(over - seat, way), -kFarthestAhead);
    const Float used =
        seat.y - upright + back * back * (0.5F / kPersonsLeg) * (1.0F - body[body.stance.down]);
    if (!Any(body.lanes & ((used > spare) | (share < 1.0F)))) return;
    // The slant grows faster than a square, so later rounds take half a step.
    const Float factor = Sqrt(spare / Max(used, 0.25F * spare));
    share = Min(share * (round == 0 ? factor : Sqrt(factor)), 1.0F);
    Bend(trunk, share);
  }
}

// Turns the vertebrae from `first` on about the head, in `lanes`.
SINEW_OUTLINE void Swing(const Trunk& trunk, size_t first, const Quat& swing, const Mask& lanes) {
  for (size_t i = first; i < trunk.size(); ++i) {
    trunk.Set(i, Select(lanes, Product(swing, trunk[i]), trunk[i]));
  }
}

// The pitch at which a trunk has lost this part of its height. That would set in at an infinite
// rate, so it begins `ease` sooner.
SINEW_OUTLINE Float PitchToLose(const Float& part, const Float& ease) {
  const Float begun = Max(part + ease, 0.0F);
  return ArcCosine(1.0F - Select(part > ease, Min(part, 1.7F), begun * begun / (4.0F * ease)));
}

// One who sits down goes through upright. If the head is too low for that, the spine bends aside.
SINEW_OUTLINE void SitDownSideways(const Trunk& trunk, const Float& share, const Mask& lanes) {
  const Vec3 seat = Seat(trunk);
  const Float room =
      seat.y - FloorHeight(trunk.body, seat) - (trunk.body.shape.sitting_seat - kHipsRadius / 2);
  const Float spine = Max(ChordFrom(trunk, 1).y, 0.1F);
  const Float aside = PitchToLose(Min(-room / spine, 0.8F), kSquattingEase) * share;
  Swing(trunk, 1, About(Turned(trunk.facing, Forward()), aside), lanes);
}

// Pitches the trunk until the seat is as high as a body on the floor has it, and no lower than a
// crouch allows.
SINEW_OUTLINE void MeetTheFloor(const Trunk& trunk) {
  const Body& body = trunk.body;
  const AvatarShape& shape = body.shape;
  const Vec3 seat = Seat(trunk);
  const Float down = body[body.stance.down];
  const Float prone = body[body.stance.prone];
  // Heights are taken across the floor, so that a body lies along a slope.
  const Float slope = Dot(body[body.stance.slope], Turned(trunk.facing, Forward()));
  const Vec3 chord = Turned(Inverse(trunk.facing), trunk.head.place - seat);
  const Float length = Sqrt((chord.y * chord.y + chord.z * chord.z) * (1.0F + slope * slope));
  const Float pitch = Angle(chord.z, chord.y) + Angle(slope, 1.0F);
  const auto pitch_for = [&](const Float& seat_height, const Float& ease) HWY_ATTR {
    return PitchToLose(1.0F - (trunk.height - seat_height) / length, ease);
  };

  const Float least = pitch_for(shape.squatting_seat, kSquattingEase);
  const Float standing = pitch + Max(least - Max(pitch, 0.0F), 0.0F);
  const Mask lanes = (down > 0.0F) | (standing > pitch);
  if (!Any(lanes & body.lanes)) return;
  const Float kneeling =
      kJointRadius + shape.legs[0].upper * SinCos(body[body.stance.thigh_angle]).cosine;
  const Float sitting =
      Lerp(kHipsRadius, shape.sitting_seat, Clamp(trunk.height / length, 0.0F, 1.0F));
  const Float resting = Select(prone > 0.0F, Max(kneeling, kHipsRadius), sitting);
  const Float parabola = 4.0F * down * (1.0F - down);
  Float wanted = Lerp(standing, prone * pitch_for(resting, kKneelingEase), down);
  // One who kneels lifts the hips for the feet to pass.
  const Float lift = Max(pitch_for(shape.passing_seat, kSquattingEase) - wanted, 0.0F);
  wanted = wanted + Select(prone > 0.0F, lift * parabola * (2.0F - parabola), 0.0F);
  Swing(trunk, 0, About(Turned(trunk.facing, Across()), wanted - pitch), lanes);
  if (const Mask sits = (prone < 0.0F) & (parabola > 0.0F); Any(sits & body.lanes)) {
    SitDownSideways(trunk, Eased(parabola, 0.0F, 0.8F), sits);
  }
}

// Turns the hips as their tracker is, and points the spine from there at the head. What is left
// lies along the spine, and is for the whole body's springs.
SINEW_OUTLINE Placement FollowHips(const Trunk& trunk) {
  const Body& body = trunk.body;
  const Placement guess = {trunk.head.place - ChordFrom(trunk, 0), trunk[0]};
  const Placement hips = FollowTracker(body, kHipsTracker, {guess, trunk.facing, kHipsRelaxation});
  const Mask tracked = body[*body.tick.memory[kHipsTracker].seen] > kNeverSeen;
  SetGoal(body, kHipsTracker, hips, tracked, tracked);
  if (!Any(tracked & body.lanes)) return guess;

  const Quat correction = Product(hips.turn, Inverse(guess.turn));
  size_t first = 1;
  for (; first < trunk.size() && !body.shape.spine[first].turns; ++first) continue;
  for (size_t i = 0; i < trunk.size(); ++i) {
    const float share = i < first ? 1 : std::max(1 - 2 * body.shape.spine[i].height, 0.0F);
    trunk.Set(i, Select(tracked, Product(Share(correction, share), trunk[i]), trunk[i]));
  }
  const Vec3 chord = ChordFrom(trunk, first);
  const Vec3 base = hips.place + ChordFrom(trunk, 0) - chord;
  const Vec3 now = UnitOr(chord, Upward());
  Swing(trunk, first, ShortestArc(now, UnitOr(trunk.head.place - base, now)), tracked);
  return {hips.place, trunk[0]};
}

SINEW_OUTLINE void SetBone(const Body& body, size_t vertebra, const Quat& turn) {
  const AvatarShape& shape = body.shape;
  const size_t depth = shape.above_hips + vertebra;
  const Quat rotation = RotationInto(body.pose, BoneSpan(shape.to_head).first(depth),
                                     TurnOut(body, turn, shape.spine[vertebra].rest));
  Rows<Quatf>& rows = body.tick.pose.rotation(shape.to_head[depth]);
  body.Set(rows, NearestSign(Normalized(rotation), body[rows]));
}

SINEW_OUTLINE void PoseTrunkSlice(const Body& body, Rows<Vec3f>& translation) {
  const AvatarShape& shape = body.shape;
  Trunk trunk = {body, Facing(body), body[body.tick.rows.sighted[kHeadTracker]]};
  trunk.height = trunk.head.place.y - FloorHeight(body, trunk.head.place);
  // A head with no rotation looks the way that the body faces.
  const Mask turns = body[*body.tick.memory[kHeadTracker].seen] == kSeenTurned;
  trunk.head.turn = Select(turns, trunk.head.turn, trunk.facing);
  SetGoal(body, kHeadTracker, trunk.head, body.lanes, body.lanes);

  BendWithinReach(trunk);
  MeetTheFloor(trunk);
  const Placement hips = FollowHips(trunk);
  Store(hips.place, body.tick.rows.hips.place, body.pose.slice);
  Store(hips.turn, body.tick.rows.hips.turn, body.pose.slice);

  for (size_t i = 0; i < shape.spine.size(); ++i) {
    if (shape.spine[i].turns) SetBone(body, i, i < trunk.size() ? trunk[i] : trunk.head.turn);
  }
  const Vec3 missed = PlaceOut(body, trunk.head.place) - EndPosition(body.pose, shape.to_head);
  const BoneSpan above = BoneSpan(shape.to_head).first(shape.above_hips);
  body.Set(translation, body[translation] + VectorInto(body.pose, above, missed));
}

}  // namespace
}  // namespace avatar

namespace {

void PoseTrunkLanes(const AvatarShape& shape, const AvatarTick& tick, Rows<Vec3f>& translation) {
  avatar::ForEachSlice(shape, tick, [&](const avatar::Body& body) HWY_ATTR {
    avatar::PoseTrunkSlice(body, translation);
  });
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(PoseTrunk, 3);

}  // namespace sinew
#endif

#include "solvers/ik/avatar/avatar_feet.h"

#include "solvers/animation/animator.h"
#include "solvers/ground/ground.h"
#include "solvers/ik/grounding/given_hit.h"
#include "solvers/locomotion/study/choose_gaits.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// In seconds.
constexpr float kTreadLag = 0.03F;
constexpr float kSoleLag = 0.08F;
// A foot that goes up a step is there by this part of its swing, and one that goes down leaves
// then.
constexpr float kRisenBy = 0.55F;
constexpr float kSinksFrom = 0.4F;
// In metres a second: a toe that meets a riser is taken up it.
constexpr float kFastestStumble = 2.5F;
constexpr Range kTreadRange = {-1e13, 1e13};

// In legs' lengths: how far the middle of a runner's stance is behind the support, and the least
// between the lines that the two feet walk along.
constexpr float kRunningBehind = 0.1F;
constexpr float kNarrowestTrack = 0.17F;
// A player gives no notice, so a foot that is late has far to go, and needs a long swing for it.
constexpr float kMostDuty = 0.5F;
// A step on the spot is short, and must still clear the floor for most of its way.
constexpr float kStandingLift = 1.1F;

// The hips cannot sink before a step, so it starts and ends on a straight leg, whose knee goes by
// the root of the foot's lift.
StepCurve Softened(const StepCurve& curve, float factor) {
  return StepCurve::Of([&](float progress) {
    return curve.At(progress) * factor * SmoothStep(progress, 0, 0.45F) *
           SmoothStep(progress, 1, 0.75F);
  });
}

// Measures its homes from the support.
void Recentre(GaitStyle& style) {
  const Planar middle = (style.legs[0].home + style.legs[1].home) * 0.5F;
  for (LegStyle& leg : style.legs) {
    leg.home = leg.home - middle - Planar{0, style.runs ? kRunningBehind : 0};
  }
}

std::vector<GaitStyle> GaitsOfClips(const WalkingBody& body, const Path& path,
                                    const Compiler& compiler) {
  const Animator& animator = *compiler.schema().animator;
  if (!animator.has_clips()) return {};
  ClipStudier studier(body, animator.clips(), compiler);
  std::vector<GaitStyle> gaits;
  for (const StudiedClip& gait : ChooseGaits({}, animator.clips(), studier, path, compiler).gaits) {
    gaits.push_back(*gait.style);
  }
  return gaits;
}

// It stands as at rest, and walks as the rig's clips do, or else as a person does.
FootstepPlanner MakePlanner(const WalkingBody& body, const Path& path, Compiler& compiler) {
  GaitStyle standing = body.StandingAtRest();
  Recentre(standing);
  for (LegStyle& leg : standing.legs) {
    leg.lift = Softened(leg.lift, kStandingLift);
    leg.swing_pitch = Softened(leg.swing_pitch, 1);
  }
  std::vector<GaitStyle> gaits = GaitsOfClips(body, path, compiler);
  if (gaits.empty()) gaits = UsualGaits(standing);
  for (GaitStyle& gait : gaits) {
    Recentre(gait);
    for (size_t side = 0; side < 2; ++side) {
      LegStyle& leg = gait.legs[side];
      const float outward = body.legs[side].stepping.side;
      leg.home.left = outward * std::max(outward * leg.home.left, kNarrowestTrack / 2);
      leg.duty = std::min(leg.duty, kMostDuty);
    }
  }
  Layout& layout = compiler.schema().layout;
  const std::string key = compiler.scope + "avatar.";
  return {body.SteppingLegs(),
          {WeighedGaits::Declare(GaitSet(std::move(standing), std::move(gaits)), key, layout)},
          key,
          layout};
}

}  // namespace

// Probes for one foot, in avatar space. Where it finds no ground, the floor is the root's.
class AvatarFeet::Prober {
 public:
  struct Ground {
    float height = 0;
    Planar slope;
  };

  // `near` is the height at which ground is expected.
  Prober(const AvatarFeet& feet, size_t side, const AvatarShape& shape, const StanceInput& input,
         float near, const AvatarSession& session)
      : foot_(feet.feet_[side]), steepest_(feet.steepest_), session_(session) {
    const float under_head = input.trackers[kHeadTracker]->place.y - shape.head.y;
    const float highest = std::min(foot_.shape.ray_up, foot_.shape.max_step) / shape.metre;
    top_ = std::max(near, under_head) + highest;
    bottom_ = std::min(near, std::max(under_head, 0.0F)) - foot_.shape.ray_down / shape.metre;
  }

  std::optional<GroundPoint> Point(Planar place) const {
    const Transformd& space = session_.space;
    const Vec3d level = {place.left, 0, place.forward};
    const Vec3d down = Rotate(space.rotation, space.scale * Vec3d{0, -1, 0});
    const std::optional<RayHit> hit = Cast({Apply(space, level), down, -top_, -bottom_});
    if (!hit) return std::nullopt;
    return GroundPoint{{level.x, -hit->t, level.z},
                       Normalized(space.scale * Rotate(Inverse(space.rotation), hit->normal))};
  }

  // What a flat sole rests on: the higher of the ground under its heel and under its toe.
  Ground Under(Planar heel, Planar sole) const {
    std::optional<Ground> highest;
    for (const Planar along : {Planar{}, sole}) {
      const std::optional<GroundPoint> point = Point(heel + along);
      if (!point) continue;
      const Vec3f normal = point->normal.As<float>();
      const Planar slope = normal.y < kRiserCosine
                               ? Planar{}
                               : AtMost(Planar{normal.x, normal.z} * (-1 / normal.y), steepest_);
      const float height = static_cast<float>(point->position.y) - Dot(slope, along);
      if (!highest || height > highest->height) highest = {height, slope};
    }
    return highest.value_or(Ground{});
  }

 private:
  std::optional<RayHit> Cast(const Ray& ray) const {
    const Lane lane = session_.columns();
    return lane.Get(foot_.hit.given) != 0 ? CastAtGivenHit(foot_.hit, lane, ray)
                                          : session_.batch.ground.Cast(ray);
  }

  const Foot& foot_;
  float steepest_;
  const AvatarSession& session_;
  double top_;
  double bottom_;
};

AvatarFeet::AvatarFeet(const WalkingBody& body, const GroundingShape& grounding, const Path& path,
                       Compiler& compiler)
    : planner_(MakePlanner(body, path, compiler)) {
  compiler.legs += 2;  // For their work and their probes.
  const Planar slant = Toward(grounding.body.max_slope);
  steepest_ = slant.left / slant.forward;
  for (size_t side = 0; side < 2; ++side) {
    const BoneIndex ankle = grounding.feet[side].to_ankle.back();
    const std::string& name = compiler.schema().bone_names[Number(ankle)];
    feet_[side] = {
        name,
        grounding.feet[side],
        body.legs[side].rest_yaw,
        DeclareHit(ankle, compiler),
        {compiler.DeclareEvent("footUp", ankle), compiler.DeclareEvent("footDown", ankle)},
        compiler.AddColumn(ColumnKey("avatar.tread", name), ColumnKind::kState, Tread{},
                           kTreadRange)};
  }
}

void AvatarFeet::FindFloor(const AvatarShape& shape, const AvatarSession& session,
                           StanceInput& input) const {
  const Lane lane = session.columns();
  const Sighting& head = *input.trackers[kHeadTracker];
  for (size_t side = 0; side < 2; ++side) {
    Tread tread = lane.Get(feet_[side].tread);
    if (input.fresh) {
      const float near = std::max(std::min(0.0F, head.place.y), head.place.y - shape.head.y);
      const Prober::Ground ground =
          Prober(*this, side, shape, input, near, session).Under(head.level(), {});
      tread = {ground.height, ground.slope, 0, ground.height};
    } else {
      tread.height -= input.root.climb;
      tread.floor -= input.root.climb;
      tread.slope = SeenFrom(tread.slope, Toward(input.root.turn));
    }
    lane.Set(feet_[side].tread, tread);
    input.floor += tread.floor / 2;
    input.slope = input.slope + tread.slope * 0.5F;
  }
}

FootstepPlan AvatarFeet::Plan(const AvatarShape& shape, const StanceInput& input,
                              const StrideCues& cues, const Frame& frame,
                              const AvatarSession& session) const {
  const Prober floor(*this, 0, shape, input, input.floor, session);
  const auto probe = [&](Planar place) -> std::optional<GroundPoint> {
    const std::optional<GroundPoint> point = floor.Point(frame.Out(place));
    if (!point) return std::nullopt;
    const Vec3f normal = point->normal.As<float>();
    const Planar lean = SeenFrom({normal.x, normal.z}, frame.ahead);
    return GroundPoint{{place.left, (point->position.y - input.floor) / kPersonsLeg, place.forward},
                       {lean.left, normal.y, lean.forward}};
  };
  const auto on_footstep = [&](size_t side, bool lands, Planar place, float seconds) {
    const Planar at = frame.Out(place);
    const Vec3d point = {at.left, floor.Under(at, {}).height, at.forward};
    session.batch.Emit(session.lane, feet_[side].footsteps[lands ? 1 : 0],
                       Apply(session.space, point), seconds);
  };
  const auto in_legs = [](Planar metres) { return metres * (1 / kPersonsLeg); };
  if (input.fresh || cues.was_going) planner_.Reset(session.columns());
  if (cues.was_going) planner_.SetPhase(Centred(cues.phase), session.columns());
  return planner_.Plan(
      {.move = {in_legs(cues.move.shift), cues.move.turn, input.root.climb / kPersonsLeg},
       .dt = input.dt,
       .reach = cues.reach,
       .phase_hint = cues.phase,
       .phase_pull = cues.phase_pull,
       .course = Course{in_legs(cues.course.velocity), in_legs(cues.course.acceleration)},
       .floor = probe,
       .elsewhere = cues.stands ? 0U : ~0U,
       .on_footstep = on_footstep},
      session.columns());
}

// A foot that goes up a step gets there early in its swing, and one that goes down leaves late.
void AvatarFeet::Climb(const Prober& prober, const StanceInput& input, const PlannedFoot& foot,
                       const Frame& frame, Planar sole, Tread& tread) {
  const auto floor_of = [&](const Prober::Ground& ground, Planar at) {
    return ground.height - Dot(ground.slope, at - frame.support);
  };
  const Planar place = frame.Out(foot.place);
  const Prober::Ground under = prober.Under(place, sole);
  float goal = floor_of(under, place);
  float closed = input.fresh ? 1 : Closed(input.dt, kTreadLag);
  if (foot.swings) {
    goal = floor_of(prober.Under(frame.Out(foot.print), sole), frame.Out(foot.print));
    const auto left = [&](float progress) {
      return goal > tread.floor ? SmoothStep(progress, kRisenBy, 0)
                                : SmoothStep(progress, 1, kSinksFrom);
    };
    if (const float before = left(tread.progress); before > 0) {
      closed = std::max(1 - left(foot.progress) / before, 0.0F);
    }
  }
  tread.floor = Between(tread.floor, goal, closed);
  tread.progress = foot.swings ? foot.progress : 0;
  tread.slope = Between(tread.slope, under.slope, input.fresh ? 1 : Closed(input.dt, kSoleLag));
  const float cleared =
      std::min(under.height - foot.lift * kPersonsLeg, tread.height + kFastestStumble * input.dt);
  tread.height = std::max(tread.floor + Dot(tread.slope, place - frame.support), cleared);
}

void AvatarFeet::Step(const AvatarShape& shape, const StanceInput& input, const StrideCues& cues,
                      const AvatarSession& session, AvatarRows& rows) const {
  const size_t lane = session.lane;
  const Vec3f support = rows.stance.support.Get(lane);
  const float facing = rows.stance.facing.Get(lane);
  const Frame frame = {{support.x, support.z}, Toward(facing)};
  const FootstepPlan plan = Plan(shape, input, cues, frame, session);
  for (size_t side = 0; side < 2; ++side) {
    const PlannedFoot& foot = plan.feet[side];
    const float yaw = facing + foot.yaw - feet_[side].rest_yaw;
    const Vec3f& toe = shape.feet[side].toe;
    Tread tread = session.columns().Get(feet_[side].tread);
    tread.floor += Dot(tread.slope, TurnedTo(cues.move.shift, frame.ahead));
    Climb(Prober(*this, side, shape, input, input.floor, session), input, foot, frame,
          TurnedTo({toe.x, toe.z}, Toward(yaw)), tread);
    session.columns().Set(feet_[side].tread, tread);

    const Planar place = frame.Out(foot.place);
    FootfallRows& out = rows.feet[side];
    out.place.Set(lane, {place.left, tread.height, place.forward});
    out.normal.Set(lane, Normalized({-tread.slope.left, 1, -tread.slope.forward}).As<float>());
    out.yaw.Set(lane, yaw);
    out.lift.Set(lane, foot.lift * kPersonsLeg);
    out.pitch.Set(lane, foot.pitch);
    out.swings |= LaneMask::If(foot.swings, lane);
  }
}

void AvatarFeet::Explain(const BatchView& batch, const AvatarRows& rows, size_t lane,
                         v1::SolverDiagnostics& out) const {
  const bool stands = rows.stance.tuck.Get(lane) == 0 && rows.stance.down.Get(lane) == 0;
  for (size_t side = 0; side < 2; ++side) {
    const FootShape& shape = feet_[side].shape;
    Vec3d sole = shape.sole[kHeel].As<double>();
    for (size_t i = shape.to_ankle.size(); i-- > 0;) {
      sole = Apply(LocalTransform(batch.pose, shape.to_ankle[i], lane), sole);
    }
    v1::FootDiagnostics& foot = *out.add_feet();
    foot.set_bone(feet_[side].name);
    foot.set_grounded(stands);
    foot.set_locked(stands && !rows.feet[side].swings.Has(lane));
    Write(Apply(batch.root.Get(lane), sole), *foot.mutable_sole());
  }
}

}  // namespace sinew

#include "solvers/ik/walking/walker.h"

#include <utility>

#include "solvers/ground/ground.h"
#include "solvers/ik/grounding/planned_swing.h"
#include "solvers/ik/walking/leg_poser.h"
#include "solvers/ik/walking/steering.h"
#include "solvers/locomotion/traits.h"

namespace sinew {
namespace {

// How much of a session's pose is locomotion.
struct Showing {
  bool plays() const { return total > 0; }

  std::array<float, GaitBlend::kMostSets> shares = {};  // Of each state, among those that play.
  float total = 0;
  float pelvis = 0;
  std::array<float, kMostWalkingLegs> legs = {};
};

class PlanningStage final : public Stage {
 public:
  PlanningStage(WalkerParts parts, const PlanScratch& rows, Compiler& compiler)
      : schema_(compiler.schema()),
        body_(std::move(parts.body)),
        states_(std::move(parts.states)),
        planner_(body_.SteppingLegs(), std::move(parts.sets), kKey, compiler.schema().layout),
        tracker_(kKey, compiler),
        rows_(rows),
        seed_(compiler.Seed()),
        pace_(parts.pace),
        playing_(compiler.schema().layout.Add(std::string(kKey) + "playing", ColumnKind::kValue, 0U,
                                              kUnitRange)) {
    compiler.schema().layout.MarkHot(seed_, pace_, playing_, schema_.airborne);
    for (const WalkingLeg& leg : body_.legs) {
      footsteps_.push_back({compiler.DeclareEvent("footUp", leg.bones.ankle),
                            compiler.DeclareEvent("footDown", leg.bones.ankle)});
      swings_.push_back(DeclarePlannedSwing(leg.bones.ankle, compiler));
    }
    const auto steers = [](const WalkingState& state) { return state.steering.has_value(); };
    if (std::ranges::any_of(states_, steers)) steering_.emplace(kKey, compiler);
  }

  void Run(BatchView& batch) const override {
    batch[rows_.body] = {};
    for (size_t i = 0; i < body_.legs.size(); ++i) {
      batch[rows_.feet[i]] = {};
      batch[swings_[i]].Fill(kUnplannedSwing);
    }
    for (const size_t lane : batch.live) Update(batch, lane);
  }

  void Explain(const BatchView& /*batch*/, size_t /*lane*/,
               v1::SessionResult& /*out*/) const override {}

 private:
  static constexpr const char* kKey = "locomotion.";

  // Calls `visit(layer, playback, index among the states)` for each that plays a locomotion state.
  template <typename Visit>
  void ForEachPlayback(const Layer& layer, Lane session, const Visit& visit) const {
    const size_t count = session.Get(layer.playback_count);
    for (const PlaybackColumns& playback : std::span(layer.playbacks).first(count)) {
      const auto state =
          std::ranges::find(states_, session.Get(playback.state), &WalkingState::number);
      if (state != states_.end()) visit(playback, static_cast<size_t>(state - states_.begin()));
    }
  }

  Showing Weigh(Lane session) const {
    Showing showing;
    for (const Layer& layer : schema_.animator->layers()) {
      if (layer.additive) continue;
      float own = 0;
      ForEachPlayback(layer, session, [&](const PlaybackColumns& playback, size_t state) {
        const auto weight = static_cast<float>(session.Get(playback.weight));
        showing.shares[state] += weight;
        own += weight;
      });
      showing.total += own;
      const auto strength = static_cast<float>(layer.StrengthIn(session));
      const auto covers = static_cast<float>(layer.CoverIn(session));
      // A streamed pose lies over the state machine, and under the layers.
      const bool streamed = layer.name.empty() && (session.Get(schema_.posed) & kStreamed) != 0;
      if (streamed) own *= 1 - session.Get(schema_.pose_weight);
      const auto lay = [&](float& shown, BoneIndex bone) {
        shown = std::clamp(shown + (own - shown * covers) * strength * layer.mask[Number(bone)],
                           0.0F, 1.0F);
      };
      lay(showing.pelvis, body_.pelvis);
      for (size_t i = 0; i < body_.legs.size(); ++i) lay(showing.legs[i], body_.legs[i].bones.knee);
    }
    for (float& share : showing.shares) share = showing.plays() ? share / showing.total : 0;
    if (!showing.plays()) showing.shares[0] = 1;
    return showing;
  }

  // A session that has just come, or been teleported, goes on as its velocity says it does.
  BodyMove Surmise(const BodyInWorld& world, float dt, Lane session) const {
    if ((session.Get(schema_.reckoning.flags) & ReckoningColumns::kHasVelocity) != 0) {
      const Transformd given = schema_.root.In(session.memory).Get(session.index);
      const Vec3d velocity =
          Rotate(Inverse(given.rotation), session.Get(schema_.reckoning.velocity).As<double>());
      const Vec3d own = world.body.ToBody(
          {velocity.x / given.scale.x, velocity.y / given.scale.y, velocity.z / given.scale.z});
      Planar planar = Length(own) < 1e15 ? OnFloor(own) : Planar{};
      if (steering_) planar = steering_->StartAlong(planar, states_, session);
      planner_.SetVelocity(planar, session);
    }
    return {planner_.MotionOf(session).velocity * dt};
  }

  // A state that has just started keeps the phase that its layer gave it, to be in step with the
  // gait before. Otherwise its seed says where in its clips it is.
  void Begin(Lane session) const {
    const uint64_t seed = session.Get(seed_);
    for (const Layer& layer : schema_.animator->layers()) {
      ForEachPlayback(layer, session, [&](const PlaybackColumns& playback, size_t state) {
        const float varies = states_[state].settings.variety > 0 ? 1 : 0;
        const double phase = session.Get(playback.phase);
        planner_.SetPhase(
            static_cast<float>(phase != 0 ? phase : varies * TraitOf(seed, Trait::kPhase)),
            session);
        const double lap = layer.states[states_[state].number - kFirstState].points[0].lap.seconds;
        session.Set(playback.clock, varies * TraitOf(seed, Trait::kTempo) * lap);
      });
    }
  }

  void MoveClips(const FootstepPlan& plan, float dt, Lane session) const {
    session.Set(pace_, plan.rate);
    for (const Layer& layer : schema_.animator->layers()) {
      ForEachPlayback(layer, session, [&](const PlaybackColumns& playback, size_t state) {
        if (layer.events != nullptr && dt > 0 &&
            session.Get(playback.weight) * layer.StrengthIn(session) >= 0.5) {
          const State& playing = layer.states[states_[state].number - kFirstState];
          Playhead before = Layer::PlayheadIn(session, playback, playing);
          before.phase = Wrapped(double{plan.phase} - plan.advanced);
          before.clock -= dt;
          layer.events->Count(session, PassagesOf(playing, before, plan.advanced, dt), {0, dt});
        }
        session.Set(playback.phase, plan.phase);
      });
    }
  }

  void Update(BatchView& batch, size_t lane) const {
    const Lane session = {batch.columns, lane};
    const Showing showing = Weigh(session);
    const float dt = batch.dt.Get(lane);
    BodyInWorld world = {body_, batch.root.Get(lane)};
    const std::optional<BodyMove> followed = tracker_.Follow(world, batch, lane);
    PlanRequest request = {.move = followed ? *followed : Surmise(world, dt, session),
                           .dt = dt,
                           .seed = session.Get(seed_),
                           .shares = std::span(showing.shares).first(states_.size())};
    for (size_t i = 0; i < states_.size(); ++i) {
      request.settings.variety += showing.shares[i] * states_[i].settings.variety;
      request.settings.lean += showing.shares[i] * states_[i].settings.lean;
    }
    request.settings.max_twist = states_[0].settings.max_twist;
    if (steering_) {
      const Steering::Course course = {states_,
                                       showing.plays() ? request.shares : std::span<const float>(),
                                       planner_.MotionOf(session), dt};
      const float turned = steering_->Steer(course, followed.has_value(), request.move, session);
      world.root = Compose(world.root, {.rotation = AboutAxis(body_.up, turned)});
      steering_->TurnRoot(world.root.rotation, session);
    }

    const bool was_playing = session.Get(playing_) != 0;
    session.Set(playing_, showing.plays() ? 1 : 0);
    if (!showing.plays()) return session.Set(pace_, planner_.Coast(request, session));
    if (!was_playing) Begin(session);

    const auto probe = [&](Planar place) { return world.Probe(batch.ground, place); };
    const bool is_grounded = schema_.foot_names.size() > 0 && !batch.ground.pieces().empty();
    const auto on_footstep = [&](size_t leg, bool lands, Planar place, float seconds) {
      const std::optional<GroundPoint> ground = is_grounded ? probe(place) : std::nullopt;
      batch.Emit(lane, footsteps_[leg][lands ? 1 : 0],
                 world.ToWorld(ground ? ground->position : AtHeight(place, 0)), seconds);
    };
    if (is_grounded && batch.ground.has_steps()) request.floor.emplace(probe);
    request.on_footstep.emplace(on_footstep);
    for (size_t leg = 0; leg < body_.legs.size(); ++leg) {
      if (session.Get(schema_.airborne) != 0 || showing.legs[leg] < 0.5F)
        request.elsewhere |= 1U << leg;
    }
    const FootstepPlan plan = planner_.Plan(request, session);
    MoveClips(plan, dt, session);
    WriteRows(plan, showing, batch, lane);
  }

  void WriteRows(const FootstepPlan& plan, const Showing& showing, BatchView& batch,
                 size_t lane) const {
    WalkerBodyRows& body = batch[rows_.body];
    body.weight.Set(lane, showing.pelvis);
    body.twist.Set(lane, plan.twist);
    body.rate.Set(lane, plan.rate);
    body.is_new.Set(lane, plan.is_new ? 1 : 0);
    body.lean.Set(lane, {plan.lean.left, 0, plan.lean.forward});
    body.sway.Set(lane, {plan.sway.left, 0, plan.sway.forward});
    for (size_t i = 0; i < body_.legs.size(); ++i) {
      const PlannedFoot& foot = plan.feet[i];
      WalkerFootRows& rows = batch[rows_.feet[i]];
      rows.weight.Set(lane, showing.legs[i]);
      rows.place.Set(lane, {foot.place.left, foot.lift, foot.place.forward});
      rows.yaw.Set(lane, foot.yaw);
      rows.pitch.Set(lane, foot.pitch);
      rows.swung.Set(lane, foot.swings ? foot.progress : 0);
      // A knee turns out more readily than in, where its partner is.
      const float turned = foot.yaw - foot.home_yaw;
      rows.knee_turn.Set(lane, turned * (turned * body_.legs[i].stepping.side > 0 ? 0.75F : 0.25F));
      if (showing.legs[i] < 1) continue;
      batch[swings_[i]].Set(lane,
                            Length(foot.print - foot.place) * static_cast<float>(body_.length));
    }
  }

  const Schema& schema_;
  WalkingBody body_;
  std::vector<WalkingState> states_;
  FootstepPlanner planner_;
  RootTracker tracker_;
  std::optional<Steering> steering_;
  PlanScratch rows_;
  Column<uint64_t> seed_;
  Column<float> pace_;
  Column<uint32_t> playing_;                         // 1 if it was at the last update.
  std::vector<std::array<EventKind, 2>> footsteps_;  // For each leg: up, and down.
  std::vector<Column<float>> swings_;
};

}  // namespace

WalkerStages MakeWalker(WalkerParts parts, const Path& path, Compiler& compiler) {
  const PlanScratch rows = {compiler.AddScratch<WalkerBodyRows>(),
                            compiler.AddScratch<WalkerFootRows>(parts.body.legs.size())};
  std::unique_ptr<Stage> poser = MakeLegPoser(parts.body, rows, path, compiler);
  if (poser == nullptr) return {};
  return {std::make_unique<PlanningStage>(std::move(parts), rows, compiler), std::move(poser)};
}

}  // namespace sinew

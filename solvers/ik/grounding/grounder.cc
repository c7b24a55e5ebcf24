#include "solvers/ik/grounding/grounder.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/batch/doubles.h"
#include "solvers/ik/grounding/body_kernel.h"
#include "solvers/ik/grounding/read_grounding.h"
#include "solvers/ik/limb/limb_shape.h"
#include "solvers/ik/parts.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

BodyState<Column> DeclareBody(bool tilts, Compiler& compiler) {
  const auto declare = [&](const std::string& name, std::optional<Range> range = std::nullopt) {
    return compiler.AddColumn("body." + name, ColumnKind::kState, 0.0F, range);
  };
  BodyState<Column> state = {declare("mode", Range{kBodyFresh, kBodyAirborne}),
                             declare("usual_gap"),
                             declare("unsteady", kUnitRange),
                             declare("climb"),
                             declare("bob"),
                             declare("bob_speed"),
                             declare("drop"),
                             declare("drop_speed"),
                             declare("need"),
                             declare("peak"),
                             declare("last_peak"),
                             declare("fold"),
                             declare("last_fold"),
                             declare("window", kUnitRange)};
  if (!tilts) return state;
  state.slope = compiler.AddColumn("body.slope", ColumnKind::kState, Vec3f{});
  state.slope_speed = compiler.AddColumn("body.slope_speed", ColumnKind::kState, Vec3f{});
  return state;
}

class Grounder final : public Solver {
 public:
  Grounder(GroundingShape shape, std::vector<GroundedLeg> legs, Compiler& compiler)
      : body_(std::move(shape.body)),
        shapes_(std::move(shape.feet)),
        pelvis_(compiler.Shift(body_.to_pelvis.back())),
        rows_(compiler.AddScratch<FootRows>(legs.size())),
        leg_rows_(compiler.AddScratch<LegRows>(legs.size())),
        body_rows_(compiler.AddScratch<BodyRows>()),
        state_(DeclareBody(body_.tilt_share > 0, compiler)),
        said_airborne_(compiler.schema().airborne),
        stood_(compiler.schema().standing.stood) {
    for (size_t i = 0; i < legs.size(); ++i) {
      GroundedLeg& leg = legs[i];
      leg.inputs.contact = shape.contacts[i];
      leg.shape.straight_sine = kStraightKneeSine;
      const Scratch<TargetRows> goal = compiler.AddScratch<TargetRows>();
      legs_.push_back(
          {leg.name, Foot(shapes_[i], leg.inputs, rows_[i], compiler), goal,
           MakeLimb(std::move(leg.shape), {"", goal, leg.pole}, compiler.Metres(0.001), compiler)});
    }
  }

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    const BodyMemory memory = {
        &batch[state_.mode],       &batch[state_.usual_gap],  &batch[state_.unsteady],
        &batch[state_.climb],      &batch[state_.bob],        &batch[state_.bob_speed],
        &batch[state_.drop],       &batch[state_.drop_speed], &batch[state_.need],
        &batch[state_.peak],       &batch[state_.last_peak],  &batch[state_.fold],
        &batch[state_.last_fold],  &batch[state_.window],     &batch[state_.slope],
        &batch[state_.slope_speed]};
    const BodyTick tick = {batch.pose,
                           lanes,
                           weight,
                           batch.dt,
                           shapes_,
                           {&batch[rows_], legs_.size()},
                           {&batch[leg_rows_], legs_.size()},
                           memory,
                           batch[body_rows_],
                           batch.draft.Shift(pelvis_.bone)};
    FindGoals(tick, batch);
    const LaneMask moved = MoveBody(tick, batch);
    for (size_t i = 0; i < legs_.size(); ++i) {
      // A body that tilts to its feet would lift a lifted foot further.
      if (body_.half_life_seconds > 0 && body_.tilt_share == 0)
        legs_[i].foot.KeepLiftOff(shapes_[i], batch, lanes);
      // Under a pelvis that has moved, even a foot that keeps its animation needs solving.
      const FootRows& foot = batch[rows_[i]];
      TargetRows& goal = batch[legs_[i].goal];
      goal.position = foot.ankle;
      goal.rotation = foot.rotation;
      goal.is = {.filled = foot.displaced | moved, .has_rotation = foot.displaced | moved};
      if (batch.explained.any()) goal.given_position = Converted<double>(goal.position);
      legs_[i].limb->Solve(batch, lanes, weight);
    }
  }

  bool NoticesIdling() const override { return true; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    for (const size_t lane : lanes) batch[state_.mode].Set(lane, kBodyFresh);
    for (const Leg& leg : legs_) {
      leg.foot.Forget(batch, lanes);
      batch[leg.goal].is = {};
    }
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = out.applied_weight() > 0;
    for (size_t i = 0; i < legs_.size(); ++i) {
      const Leg& leg = legs_[i];
      v1::SolverDiagnostics& part = ExplainPart(*leg.limb, leg.name, 1, batch, lane, out);
      if (acted) {
        leg.foot.Explain(body_, shapes_[i], batch, lane, *out.add_feet());
        if (!part.ready()) part.mutable_status()->assign("Waiting for the ground.");
      } else {
        part.set_ready(true);
        part.set_outcome(v1::SolverDiagnostics::OFF);
        part.mutable_status()->assign("Off: its weight is 0.");
      }
    }
    out.set_pelvis_drop(acted ? batch[body_rows_].drop.Get(lane) * RootScale(batch, lane) : 0);
    SumUpParts(out);
  }

 private:
  struct Leg {
    std::string name;
    Foot foot;
    Scratch<TargetRows> goal;
    std::unique_ptr<Solver> limb;
  };

  float RootScale(const BatchView& batch, size_t lane) const {
    return static_cast<float>(Length(batch.root.Get(lane).scale * body_.up.As<double>()));
  }

  void FindGoals(const BodyTick& tick, BatchView& batch) const {
    LaneMask flew;
    for (const size_t lane : tick.lanes) {
      if (batch[state_.mode].Get(lane) == kBodyAirborne) flew |= LaneMask::Only(lane);
    }
    LaneMask on_steps;
    for (size_t i = 0; i < legs_.size(); ++i) {
      legs_[i].foot.PlaceAndProbe(body_, shapes_[i], batch, tick.lanes, flew);
      on_steps |= legs_[i].foot.OnSteps(batch, tick.lanes);
    }
    FindFlight(body_, {batch[said_airborne_], batch[stood_], on_steps}, tick);
    for (size_t i = 0; i < legs_.size(); ++i) {
      legs_[i].foot.Settle(body_, shapes_[i], batch, tick.lanes, tick.rows.airborne);
    }
  }

  LaneMask MoveBody(const BodyTick& tick, BatchView& batch) const {
    LaneMask tilted;
    if (body_.tilt_share > 0) {
      const Rows<Quatf> incoming = batch.pose.rotation(pelvis_.bone);
      tilted = TiltBody(body_, tick);
      LimitAndBlend(batch.pose, pelvis_, incoming, tick.weight);
    }
    return tilted | SinkBody(body_, tick);
  }

  GroundedBody body_;
  std::vector<FootShape> shapes_;
  Joint pelvis_;
  Scratch<FootRows> rows_;
  Scratch<LegRows> leg_rows_;
  Scratch<BodyRows> body_rows_;
  BodyState<Column> state_;
  Column<uint32_t> said_airborne_;
  Column<uint32_t> stood_;
  std::vector<Leg> legs_;
};

std::optional<GroundedLeg> ReadGroundedLeg(const v1::Grounder::Leg& message, const Path& path,
                                           Compiler& compiler) {
  v1::Limb limb;
  limb.set_role(message.role());
  limb.set_root(message.root());
  limb.set_mid(message.mid());
  limb.set_tip(message.tip());
  if (message.has_bend_hint()) *limb.mutable_bend_hint() = message.bend_hint();
  std::optional<LimbShape> shape = ReadLimbShape(limb, path, compiler);
  if (!shape) return std::nullopt;

  const BoneIndex ankle = shape->tip.bone;
  const LimbRoles* roles = FindLimbRoles(message.role());
  GroundedLeg leg = {roles != nullptr ? roles->limb : message.tip(), *std::move(shape)};
  if (!message.toe().empty()) {
    leg.toe = compiler.BoneOrSocket(message.toe(), path.Field("toe"));
    if (!leg.toe || !compiler.RequireBelow(*leg.toe, ankle, path.Field("toe"))) return std::nullopt;
  } else if (roles != nullptr) {
    leg.toe = compiler.roles.Find(roles->toes);
  }
  if (!message.target().empty()) {
    leg.inputs.target = compiler.Target(message.target(), path.Field("target"), ankle);
  }
  if (!message.pole().empty()) leg.pole = compiler.Target(message.pole(), path.Field("pole"));
  return leg;
}

std::optional<BoneIndex> BoneAboveAll(const std::vector<GroundedLeg>& legs, const Path& path,
                                      const Compiler& compiler) {
  BonePath shared = legs.front().shape.above;
  for (const GroundedLeg& leg : legs) {
    shared.erase(std::ranges::mismatch(shared, leg.shape.above).in1, shared.end());
  }
  if (!shared.empty()) return shared.back();
  compiler.problems().Error(code::kMissing, path,
                            "no bone is above all of the legs; give them a common ancestor");
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Solver> MakeGrounder(const v1::Grounding& grounding, BoneIndex pelvis,
                                     const BodyTilt& tilt, std::vector<GroundedLeg> legs,
                                     const Path& path, Compiler& compiler) {
  std::vector<LegBones> bones;
  for (const GroundedLeg& leg : legs) {
    const LimbShape& limb = leg.shape;
    if (!compiler.RequireBelow(limb.root.bone, pelvis, path)) return nullptr;
    if (std::ranges::find(bones, limb.tip.bone, &LegBones::ankle) != bones.end()) {
      compiler.problems().Error(
          code::kDuplicate, path.Item("legs", std::ssize(bones)),
          absl::StrCat("another leg ends in ", compiler.QuotedName(limb.tip.bone), "; remove one"));
      return nullptr;
    }
    bones.push_back({limb.root.bone, limb.mid.bone, limb.tip.bone, leg.toe});
  }
  GroundingShape shape = ReadGrounding(grounding, pelvis, bones, path.Field("grounding"), compiler);
  shape.body.tilt_share = tilt.share;
  shape.body.max_tilt = tilt.most;
  return std::make_unique<Grounder>(std::move(shape), std::move(legs), compiler);
}

std::unique_ptr<Solver> CompileGrounder(const v1::Solver& message, const Path& path,
                                        Compiler& compiler) {
  v1::Grounder grounder = message.grounder();
  Problems& problems = compiler.problems();
  const bool by_roles = grounder.legs().empty();
  if (by_roles) {
    grounder.add_legs()->set_role("leftLeg");
    grounder.add_legs()->set_role("rightLeg");
  }
  compiler.legs += static_cast<uint64_t>(grounder.legs_size());
  if (!problems.WithinLimit(compiler.legs, compiler.limits().legs, "legs", path.Field("legs"))) {
    return nullptr;
  }
  const float usual_share = grounder.legs_size() >= 3 ? 1 : 0;
  const BodyTilt tilt = {
      ReadFloat(grounder.has_body_tilt() ? grounder.body_tilt() : usual_share, kUnitRange,
                path.Field("body_tilt"), problems),
      ReadFloat(grounder.has_max_tilt_degrees() ? grounder.max_tilt_degrees() : 45, {0, 89},
                path.Field("max_tilt_degrees"), problems) *
          static_cast<float>(kRadiansPerDegree)};

  std::vector<GroundedLeg> legs;
  for (int i = 0; i < grounder.legs_size(); ++i) {
    const Path at = by_roles ? path : path.Item("legs", i);
    if (auto leg = ReadGroundedLeg(grounder.legs(i), at, compiler)) legs.push_back(*std::move(leg));
  }
  if (std::ssize(legs) < grounder.legs_size()) return nullptr;
  const std::optional<BoneIndex> pelvis =
      grounder.pelvis().empty() ? BoneAboveAll(legs, path.Field("pelvis"), compiler)
                                : compiler.Bone(grounder.pelvis(), path.Field("pelvis"));
  if (!pelvis) return nullptr;
  return MakeGrounder(grounder.grounding(), *pelvis, tilt, std::move(legs), path, compiler);
}

}  // namespace sinew

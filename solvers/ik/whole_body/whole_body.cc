#include "solvers/ik/whole_body/whole_body.h"

#include <algorithm>
#include <utility>

#include "solvers/batch/doubles.h"
#include "solvers/ik/arm/arm.h"
#include "solvers/ik/avatar/avatar.h"
#include "solvers/ik/avatar/read_avatar.h"
#include "solvers/ik/grounding/grounder.h"
#include "solvers/ik/parts.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/report.h"
#include "solvers/ik/whole_body/whole_body_shape.h"
#include "solvers/math/series.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

// A rotation has arrived when it is this close.
constexpr double kTurnedDegrees = 0.1;
constexpr int kLimbRounds = 3;

Rows<float> FullWeightIn(LaneMask lanes) {
  Rows<float> weight = {};
  for (const size_t lane : lanes) weight.Set(lane, 1);
  return weight;
}

// Takes `weight` of the way that `now` has gone since it `came`.
void TakeShare(const Rows<Vec3f>& came, const Rows<float>& weight, LaneMask lanes,
               Rows<Vec3f>& now) {
  for (const size_t lane : lanes) {
    if (weight.Get(lane) == 1) continue;
    const Vec3d from = came.Get(lane).As<double>();
    const Vec3d way = now.Get(lane).As<double>() - from;
    if (Dot(way, way) > 0) now.Set(lane, (from + way * weight.Get(lane)).As<float>());
  }
}

// Puts the limb's tip on `goal`, and its middle joint where a person's would be.
LaneMask SolveNaturally(const TetheredLimb& limb, const TargetRows& goal, const Rows<float>& weight,
                        const PoseView& pose) {
  if (const ArmShape* arm = std::get_if<ArmShape>(&limb.posture)) {
    return SolveArm(*arm, {goal, nullptr, weight}, pose);
  }
  TargetRows pole;
  PlacePole(limb.shape, std::get<DefaultPole>(limb.posture), goal, pose, pole);
  return SolveLimb(limb.shape, {goal, &pole, weight}, pose);
}

// The bones that a solver moves, as they came in.
class IncomingBones {
 public:
  // Those that `compiler` has been told of.
  explicit IncomingBones(Compiler& compiler) : bones_(compiler.moves) {
    std::ranges::sort(bones_);
    bones_.erase(std::ranges::unique(bones_).begin(), bones_.end());
    for (const BoneIndex bone : bones_) joints_.push_back(compiler.joints[Number(bone)]);
    rotations_ = compiler.AddScratch<Rows<Quatf>>(bones_.size());
  }

  void Save(BatchView& batch) const {
    for (size_t i = 0; i < bones_.size(); ++i)
      batch[rotations_[i]] = batch.pose.rotation(bones_[i]);
  }

  const Rows<Quatf>& Of(BoneIndex bone, const BatchView& batch) const {
    return batch[rotations_[std::ranges::lower_bound(bones_, bone) - bones_.begin()]];
  }

  // Takes `weight` of what has been done to them since.
  void Blend(const std::vector<TetheredLimb>& limbs, BatchView& batch,
             const Rows<float>& weight) const {
    for (size_t i = 0; i < bones_.size(); ++i) {
      const auto limb = std::ranges::find(
          limbs, bones_[i], [](const TetheredLimb& each) { return each.shape.root.bone; });
      const ArmShape* arm = limb == limbs.end() ? nullptr : std::get_if<ArmShape>(&limb->posture);
      if (arm != nullptr) {
        BlendUpperArm(*arm, batch[rotations_[i]], weight, batch.pose);
      } else {
        LimitAndBlend(batch.pose, joints_[i], batch[rotations_[i]], weight);
      }
    }
  }

 private:
  BonePath bones_;
  std::vector<Joint> joints_;
  Scratch<Rows<Quatf>> rotations_;
};

// What poses a body before anything pulls it. A session that has had a head is the avatar's, and
// any other is the grounder's.
struct Preparation {
  std::optional<Calibration> calibration;
  std::unique_ptr<Solver> grounder;
  std::optional<Avatar> avatar;
};

class WholeBody final : public Solver {
 public:
  WholeBody(const WholeBodySettings& settings, WholeBodyShape shape, Preparation preparation,
            Compiler& compiler)
      : shape_(std::move(shape)),
        calibration_(std::move(preparation.calibration)),
        grounder_(std::move(preparation.grounder)),
        avatar_(std::move(preparation.avatar)),
        tolerance_(settings.tolerance),
        incoming_(compiler),
        rows_(compiler.AddScratch<EffectorRows>(settings.effectors.size())),
        report_(compiler.AddScratch<TreeReport>()) {
    for (const EffectorSettings& effector : settings.effectors) {
      std::vector<Joint> joints = {compiler.joints[Number(settings.pelvis)]};
      for (const BoneIndex bone : compiler.skeleton().PathBelow(settings.pelvis, effector.bone)) {
        if (Number(bone) < compiler.joints.size()) joints.push_back(compiler.joints[Number(bone)]);
      }
      const Scratch<TargetRows> held = compiler.AddScratch<TargetRows>();
      const std::string goal = SlotInWords(effector.slot);
      parts_.push_back({effector, compiler.Read(effector.bone), held,
                        SolverReport(joints, effector.bone, goal, effector.target, compiler),
                        SolverReport(joints, effector.bone, goal, held, compiler)});
    }
  }

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    const BoneIndex pelvis = shape_.tree.joints.front().bone;
    const Rows<Vec3f> came = batch.pose.translation(pelvis);
    Rows<Vec3f> unused = came;
    Rows<Vec3f>& translation =
        shape_.tree.give > 0 || NoticesIdling() ? batch.draft.Shift(pelvis) : unused;
    const Rows<Vec3f> scale = batch.pose.scale(pelvis);
    incoming_.Save(batch);

    LaneMask resized;
    if (calibration_) {
      calibration_->Correct(batch, lanes);
      resized = calibration_->Resize(batch, lanes);
    }
    const LaneMask placed = avatar_ ? avatar_->Pose(batch, lanes, translation) : LaneMask();
    const LaneMask others = lanes - placed;
    if (const std::optional<HeadFollower>& follower = shape_.follower) {
      FollowHead(follower->shape, {batch.pose,
                                   others - PinnedInPlace(batch),
                                   batch[follower->head],
                                   {&batch[follower->hands[0]], &batch[follower->hands[1]]},
                                   translation});
    }
    if (placed.any()) grounder_->Idle(batch, placed);
    if (grounder_ != nullptr && others.any()) grounder_->Solve(batch, others, FullWeightIn(others));
    Pull(batch, lanes, placed, translation);

    TakeShare(came, weight, lanes, translation);
    if (resized.any()) TakeShare(scale, weight, resized, batch.draft.Rescale(pelvis));
    incoming_.Blend(shape_.limbs, batch, weight);
  }

  bool NoticesIdling() const override { return grounder_ != nullptr || calibration_; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    if (calibration_) calibration_->Idle(batch, lanes);
    if (grounder_ != nullptr) grounder_->Idle(batch, lanes);
    if (avatar_) avatar_->Idle(batch, lanes);
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = out.applied_weight() > 0;
    if (avatar_ && acted && avatar_->Placed(batch).Has(lane)) {
      avatar_->Explain(batch, lane, out);
    } else if (grounder_ != nullptr) {
      // Its feet and its drop are of interest. Its legs have been solved again since.
      grounder_->Explain(batch, lane, out);
      out.set_pelvis_drop(out.pelvis_drop() * out.applied_weight());
      out.clear_parts();
      out.clear_target_distance();
      out.clear_distance_left();
    }
    const bool asked = grounder_ != nullptr || std::ranges::any_of(parts_, [&](const Part& part) {
                         return batch[part.settings.target].is.filled.Has(lane);
                       });
    for (size_t i = 0; i < parts_.size(); ++i) ExplainEffector(i, acted && asked, batch, lane, out);
    SumUpParts(out);
  }

 private:
  struct Part {
    EffectorSettings settings;
    BonePath path;
    Scratch<TargetRows> held;  // The place that it holds while its slot is empty.
    SolverReport to_target;
    SolverReport to_held;
  };

  // Where a pin has no target, the body must not be carried away from it.
  LaneMask PinnedInPlace(const BatchView& batch) const {
    LaneMask pinned;
    for (const Part& part : parts_) {
      if (part.settings.pinned) pinned |= LaneMask::All() - batch[part.settings.target].is.filled;
    }
    return pinned;
  }

  void Pull(BatchView& batch, LaneMask lanes, LaneMask placed, Rows<Vec3f>& translation) const {
    const std::span<EffectorRows> rows = {&batch[rows_], parts_.size()};
    for (size_t i = 0; i < rows.size(); ++i) {
      const EffectorSettings& effector = parts_[i].settings;
      rows[i].target = effector.tracker && placed.any() ? &avatar_->Goal(batch, *effector.tracker)
                                                        : &batch[effector.target];
    }
    TreeReport& report = batch[report_];
    PullTree(shape_.tree, {batch.pose, lanes, placed, rows, translation}, report);

    for (const TetheredLimb& limb : shape_.limbs) {
      const LaneMask swivelled = limb.swivel ? placed : LaneMask();
      Reach(limb, (report.pulled | placed) - swivelled, batch, rows[limb.effector]);
      if (swivelled.any()) ReachAsAvatar(limb, swivelled, batch, rows[limb.effector]);
    }

    for (size_t i = 0; i < rows.size() && batch.explained.any(); ++i) {
      batch[parts_[i].held].given_position = Converted<double>(rows[i].goal.position);
      batch[parts_[i].held].is = {.filled = lanes};
    }
  }

  // A joint that its anatomy holds back takes the tip off the goal. The limb then swings onto the
  // goal again, in whatever plane that has left it.
  void Reach(const TetheredLimb& limb, LaneMask lanes, BatchView& batch, EffectorRows& rows) const {
    lanes &= rows.goal.is.filled;
    if (lanes.none()) return;
    const BoneIndex tip = limb.shape.tip.bone;
    for (int round = 0; round < kLimbRounds && lanes.any(); ++round) {
      const Rows<float> weight = FullWeightIn(lanes);
      if (round == 0) {
        rows.clamped |= SolveNaturally(limb, rows.goal, weight, batch.pose);
      } else {
        batch.pose.rotation(tip).CopyLanes(incoming_.Of(tip, batch), lanes);
        rows.clamped |= SolveLimb(limb.shape, {rows.goal, nullptr, weight}, batch.pose);
      }
      LaneMask displaced;
      for (const auto& [bone, stops] : limb.anatomy) {
        const LaneMask held = HoldWithin(stops, bone, incoming_.Of(bone, batch), batch.pose, lanes);
        rows.clamped |= held;
        if (bone != tip) displaced |= held;
      }
      lanes = displaced;
    }
  }

  // A player's own joints are proof enough of what a body can do, so anatomy holds nothing back.
  void ReachAsAvatar(const TetheredLimb& limb, LaneMask lanes, BatchView& batch,
                     EffectorRows& rows) const {
    const Rows<float> weight = FullWeightIn(lanes);
    const ArmShape* arm = std::get_if<ArmShape>(&limb.posture);
    if (arm != nullptr) rows.clamped |= SolveArm(*arm, {rows.goal, nullptr, weight}, batch.pose);
    const TargetRows& pole = avatar_->Pole(batch, *limb.swivel, rows.goal);
    const Rows<float> moved = FullWeightIn(lanes & pole.is.filled);
    rows.clamped |= arm != nullptr ? SolveArm(*arm, {rows.goal, &pole, moved}, batch.pose)
                                   : SolveLimb(limb.shape, {rows.goal, &pole, weight}, batch.pose);
  }

  void ExplainEffector(size_t index, bool acted, const BatchView& batch, size_t lane,
                       v1::SolverDiagnostics& whole) const {
    const Part& part = parts_[index];
    const EffectorSettings& settings = part.settings;
    const TargetRows& target = batch[settings.target];
    const bool only_turns = settings.position_weight == 0 && target.is.has_rotation.Has(lane);
    v1::SolverDiagnostics& out = AddPart(
        settings.name, only_turns ? settings.rotation_weight : settings.position_weight, whole);
    const bool filled = target.is.filled.Has(lane);
    const bool held = acted && settings.holds && !filled;

    Ending ending;
    if (acted && (filled || held) && batch[report_].pulled.Has(lane)) {
      const bool in_full = out.applied_weight() == 1;
      const bool settled = batch[report_].settled.Has(lane);
      ending = {static_cast<uint32_t>(batch[report_].sweeps.Get(lane)),
                batch[rows_[index]].clamped.Has(lane), in_full && settled, in_full && !settled};
    }
    if (filled && only_turns) {
      part.to_target.Angle(batch, lane, ending, DegreesLeft(part, batch, lane), kTurnedDegrees,
                           out);
    } else {
      (held ? part.to_held : part.to_target).Reach(batch, lane, ending, tolerance_, out);
    }
  }

  static double DegreesLeft(const Part& part, const BatchView& batch, size_t lane) {
    TransformRows placed;
    Locate(batch.pose, part.path, placed);
    const Quatd turn = Inverse(placed.rotation.Get(lane).As<double>()) *
                       batch[part.settings.target].rotation.Get(lane).As<double>();
    return 2 * DegreesBetween({1, 0, 0}, {std::abs(turn.w), Length({turn.x, turn.y, turn.z}), 0});
  }

  WholeBodyShape shape_;
  std::optional<Calibration> calibration_;
  std::unique_ptr<Solver> grounder_;
  std::optional<Avatar> avatar_;
  float tolerance_;
  IncomingBones incoming_;
  Scratch<EffectorRows> rows_;
  Scratch<TreeReport> report_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Solver> CompileWholeBody(const v1::Solver& message, const Path& path,
                                         Compiler& compiler) {
  const v1::WholeBody& body = message.whole_body();
  if (!SpendSweeps(0, path, compiler)) return nullptr;
  const std::optional<WholeBodySettings> settings = ReadWholeBody(body, path, compiler);
  if (!settings) return nullptr;
  std::optional<WholeBodyShape> shape = ShapeWholeBody(*settings, path, compiler);
  if (!shape) return nullptr;

  Preparation preparation;
  if (body.has_grounding()) {
    const uint64_t errors = compiler.problems().error_count();
    v1::Solver legs;
    legs.mutable_grounder()->set_pelvis(compiler.schema().bone_names[Number(settings->pelvis)]);
    *legs.mutable_grounder()->mutable_grounding() = body.grounding();
    preparation.grounder = CompileGrounder(legs, path, compiler);
    if (preparation.grounder == nullptr || compiler.problems().error_count() > errors)
      return nullptr;
  }
  if (shape->follower) {
    std::vector<TrackedBone> tracked = settings->trackers;
    for (const EffectorSettings& effector : settings->effectors) {
      tracked.push_back({effector.bone, effector.slot, effector.target});
    }
    preparation.calibration.emplace(tracked, settings->pelvis, path, compiler);
  }
  if (!settings->trackers.empty()) {
    std::optional<WalkingBody> legs = FindWalkingBody({}, {}, path, compiler);
    if (!legs) return nullptr;
    preparation.avatar.emplace(
        settings->trackers, *std::move(legs),
        ReadGrounding(body.grounding(), settings->pelvis, AvatarLegs(compiler), path, compiler),
        path, compiler);
  }
  return std::make_unique<WholeBody>(*settings, *std::move(shape), std::move(preparation),
                                     compiler);
}

}  // namespace sinew

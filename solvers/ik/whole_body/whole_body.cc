#include <algorithm>
#include <utility>

#include "solvers/batch/doubles.h"
#include "solvers/ik/parts.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/report.h"
#include "solvers/ik/solvers.h"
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

  void Save(BlockView& block) const {
    for (size_t i = 0; i < bones_.size(); ++i)
      block[rotations_[i]] = block.pose.rotation(bones_[i]);
  }

  const Rows<Quatf>& Of(BoneIndex bone, const BlockView& block) const {
    return block[rotations_[std::ranges::lower_bound(bones_, bone) - bones_.begin()]];
  }

  // Takes `weight` of what has been done to them since.
  void Blend(BlockView& block, const Rows<float>& weight) const {
    for (size_t i = 0; i < bones_.size(); ++i) {
      LimitAndBlend(block.pose, joints_[i], block[rotations_[i]], weight);
    }
  }

 private:
  BonePath bones_;
  std::vector<Joint> joints_;
  Scratch<Rows<Quatf>> rotations_;
};

class WholeBody final : public Solver {
 public:
  // `grounder` may be null.
  WholeBody(const WholeBodySettings& settings, WholeBodyShape shape,
            std::unique_ptr<Solver> grounder, Compiler& compiler)
      : shape_(std::move(shape)),
        grounder_(std::move(grounder)),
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

  void Solve(BlockView& block, LaneMask lanes, const Rows<float>& weight) const override {
    const BoneIndex pelvis = shape_.tree.joints.front().bone;
    const Rows<Vec3f> came = block.pose.translation(pelvis);
    Rows<Vec3f> unused = came;
    Rows<Vec3f>& translation =
        shape_.tree.give > 0 || grounder_ != nullptr ? block.draft.Shift(pelvis) : unused;
    incoming_.Save(block);

    if (const std::optional<BodyCarrier>& carrier = shape_.carrier) {
      CarryUnderHead(carrier->shape, {block.pose,
                                      lanes - PinnedInPlace(block),
                                      block[carrier->head],
                                      {&block[carrier->hands[0]], &block[carrier->hands[1]]},
                                      translation});
    }
    if (grounder_ != nullptr) grounder_->Solve(block, lanes, FullWeightIn(lanes));
    Pull(block, lanes, translation);

    for (const size_t lane : lanes) {
      if (weight.Get(lane) == 1) continue;
      const Vec3d from = came.Get(lane).As<double>();
      const Vec3d way = translation.Get(lane).As<double>() - from;
      if (Dot(way, way) > 0) translation.Set(lane, (from + way * weight.Get(lane)).As<float>());
    }
    incoming_.Blend(block, weight);
  }

  bool NoticesIdling() const override { return grounder_ != nullptr; }
  void Idle(BlockView& block, LaneMask lanes) const override { grounder_->Idle(block, lanes); }

  void Explain(const BlockView& block, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = out.applied_weight() > 0;
    if (grounder_ != nullptr) {
      // Its feet and its drop are of interest. Its legs have been solved again since.
      grounder_->Explain(block, lane, out);
      out.set_pelvis_drop(out.pelvis_drop() * out.applied_weight());
      out.clear_parts();
      out.clear_target_distance();
      out.clear_distance_left();
    }
    const bool asked = grounder_ != nullptr || std::ranges::any_of(parts_, [&](const Part& part) {
                         return block[part.settings.target].is.filled.Has(lane);
                       });
    for (size_t i = 0; i < parts_.size(); ++i) ExplainEffector(i, acted && asked, block, lane, out);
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
  LaneMask PinnedInPlace(const BlockView& block) const {
    LaneMask pinned;
    for (const Part& part : parts_) {
      if (part.settings.pinned) pinned |= LaneMask::All() - block[part.settings.target].is.filled;
    }
    return pinned;
  }

  void Pull(BlockView& block, LaneMask lanes, Rows<Vec3f>& translation) const {
    const std::span<EffectorRows> rows = {&block[rows_], parts_.size()};
    for (size_t i = 0; i < rows.size(); ++i) rows[i].target = &block[parts_[i].settings.target];
    TreeReport& report = block[report_];
    PullTree(shape_.tree, {block.pose, lanes, rows, translation}, report);

    for (const TetheredLimb& limb : shape_.limbs)
      Reach(limb, report.pulled, block, rows[limb.effector]);

    for (size_t i = 0; i < rows.size() && block.explained.any(); ++i) {
      block[parts_[i].held].given_position = Converted<double>(rows[i].goal.position);
      block[parts_[i].held].is = {.filled = lanes};
    }
  }

  // A joint that its anatomy holds back takes the tip off the goal. The limb then swings onto the
  // goal again, in whatever plane that has left it.
  void Reach(const TetheredLimb& limb, LaneMask lanes, BlockView& block, EffectorRows& rows) const {
    lanes &= rows.goal.is.filled;
    if (lanes.none()) return;
    TargetRows pole;
    PlacePole(limb.shape, limb.habit, rows.goal, block.pose, pole);
    const BoneIndex tip = limb.shape.tip.bone;
    for (int round = 0; round < kLimbRounds && lanes.any(); ++round) {
      if (round > 0) block.pose.rotation(tip).CopyLanes(incoming_.Of(tip, block), lanes);
      rows.clamped |= SolveLimb(
          limb.shape, {rows.goal, round == 0 ? &pole : nullptr, FullWeightIn(lanes)}, block.pose);
      LaneMask displaced;
      for (const auto& [bone, stops] : limb.anatomy) {
        const LaneMask held = HoldWithin(stops, bone, incoming_.Of(bone, block), block.pose, lanes);
        rows.clamped |= held;
        if (bone != tip) displaced |= held;
      }
      lanes = displaced;
    }
  }

  void ExplainEffector(size_t index, bool acted, const BlockView& block, size_t lane,
                       v1::SolverDiagnostics& whole) const {
    const Part& part = parts_[index];
    const EffectorSettings& settings = part.settings;
    const TargetRows& target = block[settings.target];
    const bool only_turns = settings.position_weight == 0 && target.is.has_rotation.Has(lane);
    v1::SolverDiagnostics& out = AddPart(
        settings.name, only_turns ? settings.rotation_weight : settings.position_weight, whole);
    const bool filled = target.is.filled.Has(lane);
    const bool held = acted && settings.holds && !filled;

    Ending ending;
    if (acted && (filled || held) && block[report_].pulled.Has(lane)) {
      const bool in_full = out.applied_weight() == 1;
      const bool settled = block[report_].settled.Has(lane);
      ending = {static_cast<uint32_t>(block[report_].sweeps.Get(lane)),
                block[rows_[index]].clamped.Has(lane), in_full && settled, in_full && !settled};
    }
    if (filled && only_turns) {
      part.to_target.Angle(block, lane, ending, DegreesLeft(part, block, lane), kTurnedDegrees,
                           out);
    } else {
      (held ? part.to_held : part.to_target).Reach(block, lane, ending, tolerance_, out);
    }
  }

  static double DegreesLeft(const Part& part, const BlockView& block, size_t lane) {
    TransformRows placed;
    Locate(block.pose, part.path, placed);
    const Quatd turn = Inverse(placed.rotation.Get(lane).As<double>()) *
                       block[part.settings.target].rotation.Get(lane).As<double>();
    return 2 * DegreesBetween({1, 0, 0}, {std::abs(turn.w), Length({turn.x, turn.y, turn.z}), 0});
  }

  WholeBodyShape shape_;
  std::unique_ptr<Solver> grounder_;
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

  std::unique_ptr<Solver> grounder;
  if (body.has_grounding()) {
    v1::Solver legs;
    legs.mutable_grounder()->set_pelvis(compiler.schema().bone_names[Number(settings->pelvis)]);
    *legs.mutable_grounder()->mutable_grounding() = body.grounding();
    grounder = CompileGrounder(legs, path, compiler);
    if (grounder == nullptr) return nullptr;
  }
  return std::make_unique<WholeBody>(*settings, *std::move(shape), std::move(grounder), compiler);
}

}  // namespace sinew

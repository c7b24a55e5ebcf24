#include "solvers/ik/chain/chain.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/ik/chain/chain_joints.h"
#include "solvers/ik/chain/chain_settings.h"
#include "solvers/ik/chain/motors.h"
#include "solvers/ik/limb/limb.h"
#include "solvers/ik/limb/limb_shape.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/report.h"
#include "solvers/ik/solver_group.h"

namespace sinew {
namespace {

// DLS's default with a slide or a mimic joint. More of such an arm's poses lie where few restarts
// lead.
constexpr uint64_t kMachineSweeps = 1000;

// One tip, and the joints that bring it to its target.
struct Strand {
  BoneIndex tip;
  std::vector<Joint> joints;
  LimbTargets targets;  // Its pole is `bend_toward`.
};

class Chain final : public Solver {
 public:
  Chain(const Strand& strand, LinksShape shape, const ChainSettings& settings, Compiler& compiler)
      : shape_(std::move(shape)),
        settings_(settings),
        target_(strand.targets.target),
        bend_toward_(strand.targets.pole),
        motors_(shape_, settings.remembers, compiler),
        sweeps_(compiler.AddScratch<SweepReport>()),
        report_(strand.joints, strand.tip, strand.targets.goal, target_, compiler, shape_.motors) {
    const std::string key = ColumnKey("tip", compiler.schema().point_names[Number(strand.tip)]);
    if (settings.remembers) memory_ = DeclareMemory(key, compiler);
    if (settings.limit_speed) {
      speed_ = {compiler.AddColumn(key + "started", ColumnKind::kState, 0.0F),
                DeclarePosture(key, "standing", true, compiler)};
    } else if (!settings.remembers || !(shape_.free || settings.least_squares)) {
      // From its last solution only a limit makes a chain leap, and least squares has its own pace.
      continuity_ = DeclareContinuity(key, compiler);
    }
  }

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    const LaneMask acting = speed_ ? lanes : lanes & batch[target_].is.filled;
    std::optional<ContinuityRows> continuity;
    if (continuity_) {
      Idle(batch, lanes - acting);
      continuity.emplace(ContinuityRows{
          &batch[continuity_->corrections.rotations], &batch[continuity_->corrections.motors],
          batch[continuity_->gap], continuity_->pole ? &batch[*continuity_->pole] : nullptr,
          batch[continuity_->seconds_short]});
    }
    std::optional<ChainMemory> memory;
    if (memory_) {
      memory.emplace(ChainMemory{&batch[memory_->posture.rotations],
                                 &batch[memory_->posture.motors], batch[memory_->target],
                                 batch[memory_->valid],
                                 memory_->frame ? &batch[*memory_->frame] : nullptr});
    }
    std::optional<SpeedRows> speed;
    if (speed_) {
      speed.emplace(SpeedRows{&batch[speed_->posture.rotations], &batch[speed_->posture.motors],
                              batch[speed_->started]});
    }
    SolveChain(shape_, settings_,
               {.target = batch[target_],
                .bend_toward = bend_toward_ ? &batch[*bend_toward_] : nullptr,
                .weight = weight,
                .root_scale = batch.root.scale,
                .dt = batch.dt,
                .motors = motors_.Read(batch),
                .memory = memory ? &*memory : nullptr,
                .continuity = continuity ? &*continuity : nullptr,
                .speed = speed ? &*speed : nullptr},
               batch.pose, batch[sweeps_]);
    motors_.Place(batch, acting);
  }

  bool NoticesIdling() const override { return continuity_ || speed_; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    for (const size_t lane : lanes) {
      if (continuity_) batch[continuity_->seconds_short].Set(lane, kNoLastPose);
      if (!speed_) continue;
      // The joints are back in the incoming pose, so that is where they start from next.
      batch[speed_->started].Set(lane, 0);
      batch[memory_->valid].Set(lane, 0);
    }
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = report_.Acted(batch, lane, out);
    const Ending ending = acted ? Ending::Of(batch[sweeps_], lane) : Ending{};
    if (settings_.match_rotation) {
      const double degrees =
          settings_.least_squares ? settings_.least_squares->tolerance_degrees : kAimedDegrees;
      report_.ReachPose(batch, lane, ending, settings_.tolerance, degrees, settings_.match_axis,
                        out);
    } else {
      report_.Reach(batch, lane, ending, settings_.tolerance, out);
    }
    if (settings_.least_squares) out.set_restarts(ending.restarts);
    out.set_has_pole(bend_toward_ && batch[*bend_toward_].is.filled.Has(lane));
  }

 private:
  // Each is the first of a column for every joint, or for every motor.
  struct PostureColumns {
    Column<Quatf> rotations;
    Column<float> motors;
  };

  struct MemoryColumns {
    Column<Vec3f> target;
    Column<float> valid;
    PostureColumns posture;
    std::optional<Column<Quatf>> frame;
  };

  struct ContinuityColumns {
    Column<Vec3f> gap;
    Column<float> seconds_short;
    std::optional<Column<Vec3f>> pole;
    PostureColumns corrections;
  };

  struct SpeedColumns {
    Column<float> started;
    PostureColumns posture;
  };

  // The rotations start `at_rest`, or else as no rotation.
  PostureColumns DeclarePosture(const std::string& key, std::string_view kind, bool at_rest,
                                Compiler& compiler) const {
    const auto name = [&](const Joint& joint) {
      return key + ColumnKey(kind, compiler.schema().bone_names[Number(joint.bone)]);
    };
    PostureColumns columns;
    for (const LinkShape& link : shape_.links) {
      const Column<Quatf> column = compiler.AddColumn(name(link.joint), ColumnKind::kState,
                                                      at_rest ? link.joint.rest : Quatf{});
      if (&link == &shape_.links.front()) columns.rotations = column;
    }
    for (const Motor& motor : shape_.motors) {
      const Column<float> column =
          compiler.AddColumn(name(motor.joint) + "coordinate", ColumnKind::kState, 0.0F);
      if (&motor == &shape_.motors.front()) columns.motors = column;
    }
    return columns;
  }

  MemoryColumns DeclareMemory(const std::string& key, Compiler& compiler) const {
    MemoryColumns memory = {compiler.AddColumn(key + "target", ColumnKind::kState, Vec3f{}),
                            compiler.AddColumn(key + "valid", ColumnKind::kState, 0.0F),
                            DeclarePosture(key, "joint", true, compiler)};
    if (settings_.SolvesForPose()) {
      memory.frame = compiler.AddColumn(key + "frame", ColumnKind::kState, Quatf{});
    }
    return memory;
  }

  ContinuityColumns DeclareContinuity(const std::string& key, Compiler& compiler) const {
    ContinuityColumns columns = {compiler.AddColumn(key + "gap", ColumnKind::kState, Vec3f{}),
                                 compiler.AddColumn(key + "seconds_short", ColumnKind::kState,
                                                    kNoLastPose, Range{kNoLastPose, 1})};
    if (bend_toward_) columns.pole = compiler.AddColumn(key + "pole", ColumnKind::kState, Vec3f{});
    columns.corrections = DeclarePosture(key, "correction", false, compiler);
    return columns;
  }

  LinksShape shape_;
  ChainSettings settings_;
  Scratch<TargetRows> target_;
  std::optional<Scratch<TargetRows>> bend_toward_;
  std::optional<MemoryColumns> memory_;
  std::optional<ContinuityColumns> continuity_;
  std::optional<SpeedColumns> speed_;
  ChainMotors motors_;
  Scratch<SweepReport> sweeps_;
  SolverReport report_;
};

// Whether the chain names its joints and its tips in one way each.
bool CheckChainNaming(const v1::Chain& chain, const Path& path, const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t errors = problems.error_count();
  if (!chain.root().empty()) compiler.Bone(chain.root(), path.Field("root"));
  if (!chain.root().empty() && chain.bones_above_tip() > 0) {
    problems.Error(code::kConflict, path.Field("bones_above_tip"),
                   "`root` names the first joint already; remove one of the two");
  }
  if (!chain.tips().empty() &&
      !(chain.tip().empty() && chain.target().empty() && chain.joints().empty())) {
    problems.Error(code::kConflict, path.Field("tips"),
                   "`tip`, `target` and `joints` are for one tip; remove them, and describe joints "
                   "in the rig's `joints`");
  }
  problems.WithinLimit(static_cast<uint64_t>(chain.tips_size()), compiler.limits().chain_tips,
                       "chain_tips", path.Field("tips"));
  return CheckChainEntries(chain, path, compiler) && problems.error_count() == errors;
}

LimbTargets ReadTipTarget(const v1::Chain::Tip& message, std::optional<BoneIndex> tip,
                          bool with_rotation, const Path& path, Compiler& compiler) {
  if (!message.target().empty()) {
    if (!message.measured_in().empty()) {
      compiler.problems().Error(code::kConflict, path.Field("measured_in"),
                                "the tip has a `target`; remove one of the two");
    }
    return {SlotInWords(message.target()),
            compiler.Target(message.target(), path.Field("target"), tip)};
  }
  std::optional<BoneIndex> carrier;
  if (!message.measured_in().empty()) {
    carrier = compiler.BoneOrSocket(message.measured_in(), path.Field("measured_in"));
  } else if (tip) {
    carrier = compiler.skeleton().PathTo(*tip).front();
  }
  if (!tip || !carrier) return {};
  return {"its rest place", compiler.RestPlaceTarget(*tip, *carrier, with_rotation)};
}

// Leaves out those that are in error.
std::vector<Strand> ReadStrands(const v1::Chain& chain, const Path& path, Compiler& compiler) {
  const bool well_named = CheckChainNaming(chain, path, compiler);
  std::vector<Strand> strands;
  const auto add = [&](std::optional<BoneIndex> tip, const Path& at, const LimbTargets& targets) {
    if (!tip || !well_named) return;
    if (std::ranges::find(strands, *tip, &Strand::tip) != strands.end()) {
      compiler.problems().Error(code::kDuplicate, at, "it is a tip already; remove one");
      return;
    }
    std::vector<Joint> joints = ReadChainJoints(chain, *tip, path, at, compiler);
    if (!joints.empty()) strands.push_back({*tip, std::move(joints), targets});
  };

  if (chain.tips().empty()) {
    const std::optional<BoneIndex> tip = compiler.BoneOrSocket(chain.tip(), path.Field("tip"));
    add(tip, path.Field("tip"),
        {SlotInWords(chain.target()), compiler.Target(chain.target(), path.Field("target"), tip)});
  }
  for (int i = 0; well_named && i < chain.tips_size(); ++i) {
    const Path at = path.Item("tips", i);
    const std::optional<BoneIndex> tip =
        compiler.BoneOrSocket(chain.tips(i).bone(), at.Field("bone"));
    add(tip, at.Field("bone"),
        ReadTipTarget(chain.tips(i), tip, chain.match_rotation() || chain.has_match_axis(), at,
                      compiler));
  }
  if (!chain.bend_toward().empty()) {
    const Scratch<TargetRows> pole =
        compiler.Target(chain.bend_toward(), path.Field("bend_toward"));
    for (Strand& strand : strands) strand.targets.pole = pole;
  }
  return strands;
}

std::unique_ptr<Solver> CompileTwoBone(const Strand& strand, const ChainSettings& settings,
                                       const Path& path, Compiler& compiler) {
  const NameTable& names = compiler.schema().point_names;
  if (strand.joints.size() != 2) {
    compiler.joint_sweeps += strand.joints.size();
    compiler.problems().Error(
        code::kConflict, path.Field("method"),
        absl::StrCat("TWO_BONE needs 2 joints, and ", compiler.QuotedName(strand.tip), " has ",
                     strand.joints.size(), "; list just two in `joints`, or use another method"));
    return nullptr;
  }
  if (Number(strand.tip) >= compiler.skeleton().bone_count()) {
    compiler.problems().Error(
        code::kConflict, path.Field("method"),
        "TWO_BONE cannot reach with a socket; name a bone, or use another method");
    return nullptr;
  }
  WarnOfMimics(strand.joints, path, compiler);
  if (const auto slide = std::ranges::find_if(strand.joints, &Joint::slides);
      slide != strand.joints.end()) {
    compiler.problems().Warning(
        code::kNoEffect, path.Field("method"),
        absl::StrCat("TWO_BONE only turns joints, so ", compiler.QuotedName(slide->bone),
                     " will not slide; use another method"));
  }
  v1::Limb limb;
  limb.set_root(names[Number(strand.joints[0].bone)]);
  limb.set_mid(names[Number(strand.joints[1].bone)]);
  limb.set_tip(names[Number(strand.tip)]);
  limb.set_rotation_weight(settings.match_rotation ? 1 : 0);
  std::optional<LimbShape> shape = ReadLimbShape(limb, path, compiler);
  if (!shape) return nullptr;
  shape->root = strand.joints[0];
  shape->mid = strand.joints[1];
  return MakeLimb(*std::move(shape), strand.targets, settings.tolerance, compiler);
}

bool SlidesOrMimics(const Joint& joint) { return joint.slides || joint.leader; }

// CCD and FABRIK leave the tip's direction to the last link, but a machine's tool hangs from fixed
// joints. Those are no links.
std::vector<Joint> LinkedJoints(std::vector<Joint> joints, const ChainSettings& settings) {
  const bool is_machine = settings.match_axis || std::ranges::any_of(joints, SlidesOrMimics);
  if (!is_machine || !settings.match_rotation || settings.least_squares) return joints;
  const auto is_fixed = [](const Joint& joint) {
    return joint.hinged && !SlidesOrMimics(joint) && joint.low == 0 && joint.high == 0;
  };
  while (joints.size() > 1 && is_fixed(joints.back())) joints.pop_back();
  return joints;
}

bool HasTopSpeed(const LinksShape& shape) {
  return std::ranges::any_of(shape.links, [&](const LinkShape& link) {
    return (link.motor ? shape.motors[*link.motor].joint : link.joint).max_speed.has_value();
  });
}

std::unique_ptr<Solver> CompileStrand(const v1::Chain& chain, Strand strand, ChainSettings settings,
                                      const Path& path, Compiler& compiler) {
  const Joint first = strand.joints.front();
  strand.joints = JointsThatMove(std::move(strand.joints), strand.tip, compiler);
  if (strand.joints.empty()) {
    compiler.problems().Error(
        code::kConflict, path,
        absl::StrCat("it has only mimic joints that it cannot move; make their leader, ",
                     compiler.QuotedName(*first.leader), ", one of its joints"));
    return nullptr;
  }
  if (settings.least_squares && !chain.has_iterations() &&
      std::ranges::any_of(strand.joints, SlidesOrMimics)) {
    settings.iterations =
        static_cast<uint32_t>(std::min(kMachineSweeps, compiler.limits().iterations));
  }
  std::optional<LinksShape> shape = ReadLinks(LinkedJoints(strand.joints, settings), strand.tip,
                                              settings.iterations, path, compiler);
  if (!shape) return nullptr;
  AddMotors(settings.remembers, *shape, compiler);
  if (settings.least_squares) compiler.lone_sweeps += strand.joints.size() * settings.iterations;
  if (settings.limit_speed && !HasTopSpeed(*shape)) {
    compiler.problems().Warning(code::kNoEffect, path.Field("limit_speed"),
                                "none of the chain's joints has a `max_speed`; give them one");
  }
  return std::make_unique<Chain>(strand, *std::move(shape), settings, compiler);
}

}  // namespace

std::unique_ptr<Solver> CompileChain(const v1::Solver& message, const Path& path,
                                     Compiler& compiler) {
  const v1::Chain& chain = message.chain();
  const uint64_t errors = compiler.problems().error_count();
  const ChainSettings settings = ReadChainSettings(chain, path, compiler);
  // Once a rig is past its limit, reading thousands more tips would only delay the refusal.
  if (!SpendSweeps(0, path, compiler)) return nullptr;
  std::vector<std::unique_ptr<Solver>> parts;
  for (const Strand& strand : ReadStrands(chain, path, compiler)) {
    parts.push_back(chain.method() == v1::Chain::TWO_BONE
                        ? CompileTwoBone(strand, settings, path, compiler)
                        : CompileStrand(chain, strand, settings, path, compiler));
  }
  return compiler.problems().error_count() == errors ? GroupSolvers(std::move(parts)) : nullptr;
}

}  // namespace sinew

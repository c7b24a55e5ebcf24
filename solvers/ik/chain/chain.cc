#include "solvers/ik/chain/chain.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/ik/chain/chain_joints.h"
#include "solvers/ik/chain/chain_kernel.h"
#include "solvers/ik/limb/limb.h"
#include "solvers/ik/limb/limb_shape.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/report.h"
#include "solvers/ik/solver_group.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

// One tip, and the joints that bring it to its target.
struct Strand {
  BoneIndex tip;
  std::vector<Joint> joints;
  LimbTargets targets;  // Its pole is `bend_toward`.
};

class Chain final : public Solver {
 public:
  Chain(const Strand& strand, LinksShape shape, const ChainSettings& settings, bool remembers,
        Compiler& compiler)
      : shape_(std::move(shape)),
        settings_(settings),
        target_(strand.targets.target),
        bend_toward_(strand.targets.pole),
        sweeps_(compiler.AddScratch<SweepReport>()),
        report_(strand.joints, strand.tip, strand.targets.goal, target_, compiler) {
    if (remembers) memory_ = DeclareMemory(strand, settings, compiler);
    // From its last solution only a limit makes a chain leap, and least squares has its own pace.
    if (!remembers || !(shape_.free || settings.least_squares)) {
      continuity_ = DeclareContinuity(strand, compiler);
    }
  }

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    std::optional<ContinuityRows> continuity;
    if (continuity_) {
      Idle(batch, lanes - batch[target_].is.filled);
      continuity.emplace(ContinuityRows{&batch[continuity_->corrections], batch[continuity_->gap],
                                        continuity_->pole ? &batch[*continuity_->pole] : nullptr,
                                        batch[continuity_->seconds_short]});
    }
    std::optional<ChainMemory> memory;
    if (memory_)
      memory.emplace(ChainMemory{&batch[memory_->rotations], batch[memory_->target],
                                 batch[memory_->valid],
                                 memory_->frame ? &batch[*memory_->frame] : nullptr});
    SolveChain(shape_, settings_,
               {.target = batch[target_],
                .bend_toward = bend_toward_ ? &batch[*bend_toward_] : nullptr,
                .weight = weight,
                .root_scale = batch.root.scale,
                .dt = batch.dt,
                .memory = memory ? &*memory : nullptr,
                .continuity = continuity ? &*continuity : nullptr},
               batch.pose, batch[sweeps_]);
  }

  bool NoticesIdling() const override { return continuity_.has_value(); }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    for (const size_t lane : lanes) batch[continuity_->seconds_short].Set(lane, kNoLastPose);
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = report_.Acted(batch, lane, out);
    const Ending ending = acted ? Ending::Of(batch[sweeps_], lane) : Ending{};
    if (settings_.match_rotation) {
      const double degrees =
          settings_.least_squares ? settings_.least_squares->tolerance_degrees : kAimedDegrees;
      report_.ReachPose(batch, lane, ending, settings_.tolerance, degrees, out);
    } else {
      report_.Reach(batch, lane, ending, settings_.tolerance, out);
    }
    if (settings_.least_squares) out.set_restarts(ending.restarts);
    out.set_has_pole(bend_toward_ && batch[*bend_toward_].is.filled.Has(lane));
  }

 private:
  struct MemoryColumns {
    Column<Vec3f> target;
    Column<float> valid;
    Column<Quatf> rotations;  // The first of one for each joint.
    std::optional<Column<Quatf>> frame;
  };

  static MemoryColumns DeclareMemory(const Strand& strand, const ChainSettings& settings,
                                     Compiler& compiler) {
    const NameTable& names = compiler.schema().point_names;
    const std::string key = ColumnKey("tip", names[Number(strand.tip)]);
    MemoryColumns memory = {compiler.AddColumn(key + "target", ColumnKind::kState, Vec3f{}),
                            compiler.AddColumn(key + "valid", ColumnKind::kState, 0.0F)};
    for (const Joint& joint : strand.joints) {
      const Column<Quatf> column = compiler.AddColumn(
          key + ColumnKey("joint", names[Number(joint.bone)]), ColumnKind::kState, joint.rest);
      if (&joint == &strand.joints.front()) memory.rotations = column;
    }
    if (settings.SolvesForPose()) {
      memory.frame = compiler.AddColumn(key + "frame", ColumnKind::kState, Quatf{});
    }
    return memory;
  }

  struct ContinuityColumns {
    Column<Vec3f> gap;
    Column<float> seconds_short;
    std::optional<Column<Vec3f>> pole;
    Column<Quatf> corrections;  // The first of one for each joint.
  };

  static ContinuityColumns DeclareContinuity(const Strand& strand, Compiler& compiler) {
    const NameTable& names = compiler.schema().point_names;
    const std::string key = ColumnKey("tip", names[Number(strand.tip)]);
    ContinuityColumns columns = {compiler.AddColumn(key + "gap", ColumnKind::kState, Vec3f{}),
                                 compiler.AddColumn(key + "seconds_short", ColumnKind::kState,
                                                    kNoLastPose, Range{kNoLastPose, 1})};
    if (strand.targets.pole) {
      columns.pole = compiler.AddColumn(key + "pole", ColumnKind::kState, Vec3f{});
    }
    for (const Joint& joint : strand.joints) {
      const Column<Quatf> column = compiler.AddColumn(
          key + ColumnKey("correction", names[Number(joint.bone)]), ColumnKind::kState, Quatf{});
      if (&joint == &strand.joints.front()) columns.corrections = column;
    }
    return columns;
  }

  LinksShape shape_;
  ChainSettings settings_;
  Scratch<TargetRows> target_;
  std::optional<Scratch<TargetRows>> bend_toward_;
  std::optional<MemoryColumns> memory_;
  std::optional<ContinuityColumns> continuity_;
  Scratch<SweepReport> sweeps_;
  SolverReport report_;
};

// DLS's defaults, unless the limits are lower.
constexpr uint64_t kLeastSquaresSweeps = 500;
constexpr uint64_t kLeastSquaresRestarts = 100;

LeastSquaresSettings ReadLeastSquares(const v1::Chain& chain, float tolerance, const Path& path,
                                      const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t most = compiler.limits().restarts;
  const uint64_t restarts =
      chain.has_restarts() ? chain.restarts() : std::min(kLeastSquaresRestarts, most);
  problems.WithinLimit(restarts, most, "restarts", path.Field("restarts"));
  if (chain.has_tolerance_degrees() && !chain.match_rotation()) {
    problems.Warning(code::kNoEffect, path.Field("tolerance_degrees"),
                     "it does nothing without `match_rotation`; set that, or remove it");
  }
  const double at_a_metre = tolerance * compiler.options().metres_per_unit / kRadiansPerDegree;
  return {
      .restarts = static_cast<uint32_t>(restarts),
      .seed = chain.seed(),
      .tolerance_degrees = ReadFloat(
          chain.has_tolerance_degrees() ? chain.tolerance_degrees() : std::min(at_a_metre, 180.0),
          {0, 180}, path.Field("tolerance_degrees"), problems)};
}

void WarnOfLeastSquaresSettings(const v1::Chain& chain, const Path& path, Problems& problems) {
  const auto warn_if = [&](bool given, const char* field) {
    if (!given) return;
    problems.Warning(code::kNoEffect, path.Field(field),
                     "only DLS uses it; set `method` to DLS, or remove it");
  };
  warn_if(chain.has_restarts(), "restarts");
  warn_if(chain.seed() != 0, "seed");
  warn_if(chain.has_tolerance_degrees(), "tolerance_degrees");
}

ChainSettings ReadChainSettings(const v1::Chain& chain, const Path& path,
                                const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const bool least_squares = chain.method() == v1::Chain::DLS;
  const auto most_sweeps =
      static_cast<uint32_t>(std::min(kLeastSquaresSweeps, compiler.limits().iterations));
  ChainSettings settings = {
      .fabrik = chain.method() == v1::Chain::FABRIK,
      .iterations = least_squares ? ReadIterations(chain, path, compiler, most_sweeps)
                                  : ReadIterations(chain, path, compiler),
      .tolerance = ReadFloat(chain.has_tolerance() ? chain.tolerance() : compiler.Metres(0.001),
                             {0, kPositionRange.max}, path.Field("tolerance"), problems),
      .spread = ReadFloat(chain.spread(), {0, 0.95}, path.Field("spread"), problems),
      .match_rotation = chain.match_rotation(),
      .bend_strength =
          ReadFloat(chain.bend_strength(), kUnitRange, path.Field("bend_strength"), problems),
  };
  if (least_squares) {
    settings.least_squares = ReadLeastSquares(chain, settings.tolerance, path, compiler);
  } else {
    WarnOfLeastSquaresSettings(chain, path, problems);
  }
  if (settings.bend_strength < 1) {
    settings.bend_halvings_per_second =
        static_cast<float>(60 * Halvings(1.0 - settings.bend_strength));
  }
  if (chain.spread() > 0 && chain.method() != v1::Chain::CCD) {
    problems.Warning(code::kNoEffect, path.Field("spread"), "only CCD has a spread; remove it");
  }
  if (!chain.bend_toward().empty() && chain.bend_strength() == 0 &&
      chain.method() != v1::Chain::TWO_BONE) {
    problems.Warning(code::kNoEffect, path.Field("bend_toward"),
                     "it does nothing while `bend_strength` is 0; give a strength up to 1");
  }
  return settings;
}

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
        ReadTipTarget(chain.tips(i), tip, chain.match_rotation(), at, compiler));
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
    if (chain.method() == v1::Chain::TWO_BONE) {
      parts.push_back(CompileTwoBone(strand, settings, path, compiler));
    } else if (auto shape =
                   ReadLinks(strand.joints, strand.tip, settings.iterations, path, compiler)) {
      if (settings.least_squares) {
        compiler.lone_sweeps += strand.joints.size() * settings.iterations;
      }
      parts.push_back(std::make_unique<Chain>(strand, *std::move(shape), settings,
                                              chain.start_from() == v1::Chain::LAST_SOLUTION,
                                              compiler));
    }
  }
  return compiler.problems().error_count() == errors ? GroupSolvers(std::move(parts)) : nullptr;
}

}  // namespace sinew

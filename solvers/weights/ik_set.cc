#include "solvers/weights/ik_set.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/weights/part_weights.h"
#include "solvers/weights/typed_message.h"
#include "solvers/weights/weight_chain.h"

namespace sinew {
namespace {

// Of the blends that a set remembers the side of.
constexpr size_t kMostWideBlends = 4;

class IkSet final : public Stage {
 public:
  IkSet(const v1::IkSet& set, std::string name, const Path& path, Compiler& compiler,
        SetControls& controls)
      : name_(std::move(name)),
        control_(controls.set),
        global_weight_(compiler.schema().global_weight),
        level_(compiler.schema().detail.level),
        max_level_(set.has_max_level() ? std::optional(static_cast<float>(set.max_level()))
                                       : std::nullopt),
        fade_{ReadFloat(set.fade_in_seconds(), kSecondsRange, path.Field("fade_in_seconds"),
                        compiler.problems()),
              ReadFloat(set.fade_out_seconds(), kSecondsRange, path.Field("fade_out_seconds"),
                        compiler.problems())},
        applied_(compiler.AddColumn("applied", ColumnKind::kState, kNoWeightYet, kUnitRange)),
        final_(compiler.AddScratch<Rows<float>>()),
        chain_(set, path, compiler, controls.processors) {
    const std::string set_scope = compiler.scope;
    for (int i = 0; i < set.solvers_size(); ++i) {
      AddSolver(set.solvers(i), path.Item("solvers", i), compiler, controls.solvers);
      compiler.scope = set_scope;
    }
    size_t blends = 0;
    for (const Member& member : members_) blends += member.part_weights->bone_count();
    arcs_ = ArcColumns::Declare(set_scope + "arcs", std::min(blends, kMostWideBlends),
                                ColumnKind::kState, compiler.schema().layout);
  }

  void Run(BatchView& batch) const override {
    ArcMemory arcs(arcs_, batch.columns, batch.dt);
    Rows<float> chain;
    LaneMask active = batch.live & AboveZero(batch[control_.active]);
    if (max_level_) active -= Passes(batch[level_], {.value = *max_level_, .above = true});
    const LaneMask open = chain_.Evaluate(batch, active, chain);
    Product(open, batch[control_.weight], batch[global_weight_], chain, batch[final_]);
    assert(std::ranges::all_of(batch[final_].row[0], [](float w) { return w >= 0 && w <= 1; }) &&
           "every factor of a weight is from 0 to 1");
    const FadedLanes faded = FadeToward(fade_, batch.dt, batch[final_], batch[applied_]);
    const LaneMask acting = faded.above_zero & batch.live;
    const SetActivity activity = {acting, acting & faded.was_above_zero,
                                  acting & faded.above_final};
    batch.sets_skipped += static_cast<uint32_t>((batch.live - activity.acting).count());
    if (activity.acting.none() && batch.explained.none()) {
      for (const Solver* solver : idlers_) solver->Idle(batch, batch.live);
      arcs.ForgetTheRest();
      return;
    }

    for (const Member& member : members_) {
      batch.ahead.Step();
      for (const TargetBinding& target : member.targets) target.Resolve(batch, activity);
      Rows<float>& weight = batch[member.weight];
      const LaneMask lanes = Product(activity.acting, batch[applied_], batch[member.control.weight],
                                     batch[member.control.active], weight);
      if (member.solver->NoticesIdling()) member.solver->Idle(batch, batch.live - lanes);
      if (lanes.none()) continue;
      batch.draft.Claim(member.moves);
      batch.ahead.Step();
      member.part_weights->Solve(*member.solver, batch, lanes, weight, arcs);
    }
    arcs.ForgetTheRest();
  }

  void Explain(const BatchView& batch, size_t lane, v1::SessionResult& result) const override {
    v1::SetDiagnostics& out = *result.add_sets();
    out.set_name(name_);
    out.set_final_weight(batch[final_].Get(lane));
    out.set_applied_weight(std::max(batch[applied_].Get(lane), 0.0F));
    chain_.Explain(batch, lane, out);
    if (batch[global_weight_].Get(lane) == 0) out.set_held_by("global weight");
    if (batch[control_.weight].Get(lane) == 0) out.set_held_by("set weight");
    if (max_level_ && batch[level_].Get(lane) > *max_level_) out.set_held_by("level of detail");
    if (batch[control_.active].Get(lane) == 0) out.set_held_by("inactive");

    for (const Member& member : members_) {
      v1::SolverDiagnostics& solver = *out.add_solvers();
      solver.set_name(member.name);
      solver.set_applied_weight(batch[member.weight].Get(lane));
      if (batch.invalid.Has(lane)) {
        solver.set_outcome(v1::SolverDiagnostics::FAILED);
        solver.set_ready(false);
        solver.set_error("the session's solve was invalid; see the frame's problems");
        solver.set_status("Failed: the last good pose was returned.");
      } else {
        member.solver->Explain(batch, lane, solver);
      }
    }
  }

  void Draw(const BatchView& batch, size_t lane, Canvas& canvas) const override {
    if (batch[control_.active].Get(lane) == 0) return;
    chain_.Draw(batch, lane, canvas);
    for (const Member& member : members_) {
      if (batch[member.control.active].Get(lane) > 0) member.solver->Draw(batch, lane, canvas);
    }
  }

 private:
  struct Member {
    std::string name;
    StageControl control;
    Scratch<Rows<float>> weight;
    std::unique_ptr<Solver> solver;
    std::vector<TargetBinding> targets;
    BonePath moves;
    std::optional<PartWeights> part_weights;
  };

  void AddSolver(const v1::Solver& message, const Path& path, Compiler& compiler,
                 NamedControls& controls) {
    Member& member = members_.emplace_back();
    member.name = controls.names[controls.names.Declare(
        message.name().empty() ? absl::StrCat(KindOf(message), " ", controls.names.size())
                               : message.name(),
        compiler.limits(), path.Field("name"), compiler.problems())];
    compiler.scope += ColumnKey("solver", member.name);
    member.control = controls.controls.emplace_back(DeclareControl(message, path, compiler));
    member.weight = compiler.AddScratch<Rows<float>>();
    member.solver = CompileKind(compiler.options().types->solvers, message, path, compiler);
    member.targets = std::exchange(compiler.targets, {});
    if (member.solver && member.solver->NoticesIdling()) idlers_.push_back(member.solver.get());
    member.moves = std::exchange(compiler.moves, {});
    member.part_weights.emplace(message, members_.size() - 1, member.moves, compiler);
    if (fade_.out_seconds == 0) return;
    for (TargetBinding& target : member.targets) target.HoldWhileFading(compiler.schema().layout);
  }

  std::string name_;
  StageControl control_;
  Column<float> global_weight_;
  Column<float> level_;
  std::optional<float> max_level_;
  Fade fade_;
  Column<float> applied_;
  Scratch<Rows<float>> final_;
  WeightChain chain_;
  std::vector<Member> members_;
  std::vector<const Solver*> idlers_;
  ArcColumns arcs_ = {};
};

}  // namespace

std::unique_ptr<Stage> CompileIkSet(const v1::IkSet& set, const Path& path, Compiler& compiler) {
  NameTable& names = compiler.schema().set_names;
  const std::string name =
      names[names.Declare(set.name().empty() ? absl::StrCat("set ", names.size()) : set.name(),
                          compiler.limits(), path.Field("name"), compiler.problems())];
  compiler.scope = ColumnKey("set", name);
  SetControls& controls = compiler.schema().sets.emplace_back();
  controls.set = DeclareControl(set, path, compiler);
  return std::make_unique<IkSet>(set, name, path, compiler, controls);
}

}  // namespace sinew

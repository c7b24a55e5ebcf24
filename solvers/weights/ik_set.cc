#include "solvers/weights/ik_set.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/weights/typed_message.h"
#include "solvers/weights/weight_chain.h"

namespace sinew {
namespace {

class IkSet final : public Stage {
 public:
  IkSet(const v1::IkSet& set, std::string name, const Path& path, Compiler& compiler,
        SetDials& dials)
      : name_(std::move(name)),
        dial_(dials.set),
        global_weight_(compiler.schema().global_weight),
        level_(compiler.schema().detail.level),
        max_level_(set.has_max_level() ? std::optional(static_cast<float>(set.max_level()))
                                       : std::nullopt),
        fade_{ReadFloat(set.fade_in_seconds(), kSecondsRange, path.Field("fade_in_seconds"),
                        compiler.problems()),
              ReadFloat(set.fade_out_seconds(), kSecondsRange, path.Field("fade_out_seconds"),
                        compiler.problems())},
        applied_(compiler.AddColumn("applied", ColumnKind::kState, kNoWeightYet, kZeroToOne)),
        final_(compiler.AddScratch<Rows<float>>()),
        chain_(set, path, compiler, dials.processors) {
    const std::string set_scope = compiler.scope;
    for (int i = 0; i < set.solvers_size(); ++i) {
      AddSolver(set.solvers(i), path.Item("solvers", i), compiler, dials.solvers);
      compiler.scope = set_scope;
    }
  }

  void Run(BlockView& block) const override {
    Rows<float> chain;
    LaneMask active = block.live & AboveZero(block[dial_.active]);
    if (max_level_) active -= Passes(block[level_], {.value = *max_level_, .above = true});
    const LaneMask open = chain_.Evaluate(block, active, chain);
    Product(open, block[dial_.weight], block[global_weight_], chain, block[final_]);
    const FadedLanes faded = Follow(fade_, block.dt, block[final_], block[applied_]);
    const LaneMask acting = faded.above_zero & block.live;
    const SetActivity activity = {acting, acting & faded.was_above_zero,
                                  acting & faded.above_final};
    block.sets_skipped += static_cast<uint32_t>((block.live - activity.acting).count());
    if (activity.acting.none() && block.explained.none()) {
      for (const Solver* solver : idlers_) solver->Idle(block, block.live);
      return;
    }

    for (const Member& member : members_) {
      for (const TargetBinding& target : member.targets) target.Resolve(block, activity);
      Rows<float>& weight = block[member.weight];
      const LaneMask lanes = Product(activity.acting, block[applied_], block[member.dial.weight],
                                     block[member.dial.active], weight);
      if (member.solver->NoticesIdling()) member.solver->Idle(block, block.live - lanes);
      if (lanes.none()) continue;
      block.draft.Claim(member.moves);
      member.solver->Solve(block, lanes, weight);
    }
  }

  void Explain(const BlockView& block, size_t lane, v1::SessionResult& result) const override {
    v1::SetDiagnostics& out = *result.add_sets();
    out.set_name(name_);
    out.set_final_weight(block[final_].Get(lane));
    out.set_applied_weight(std::max(block[applied_].Get(lane), 0.0F));
    chain_.Explain(block, lane, out);
    if (block[global_weight_].Get(lane) == 0) out.set_held_by("global weight");
    if (block[dial_.weight].Get(lane) == 0) out.set_held_by("set weight");
    if (max_level_ && block[level_].Get(lane) > *max_level_) out.set_held_by("level of detail");
    if (block[dial_.active].Get(lane) == 0) out.set_held_by("inactive");

    for (const Member& member : members_) {
      v1::SolverDiagnostics& solver = *out.add_solvers();
      solver.set_name(member.name);
      solver.set_applied_weight(block[member.weight].Get(lane));
      if (block.invalid.Has(lane)) {
        solver.set_outcome(v1::SolverDiagnostics::FAILED);
        solver.set_ready(false);
        solver.set_error("the session's solve was invalid; see the frame's problems");
        solver.set_status("Failed: the last good pose was returned.");
      } else {
        member.solver->Explain(block, lane, solver);
      }
    }
  }

  void Draw(const BlockView& block, size_t lane, Canvas& canvas) const override {
    if (block[dial_.active].Get(lane) == 0) return;
    chain_.Draw(block, lane, canvas);
    for (const Member& member : members_) {
      if (block[member.dial.active].Get(lane) > 0) member.solver->Draw(block, lane, canvas);
    }
  }

 private:
  struct Member {
    std::string name;
    Dial dial;
    Scratch<Rows<float>> weight;
    std::unique_ptr<Solver> solver;
    std::vector<TargetBinding> targets;
    BonePath moves;
  };

  void AddSolver(const v1::Solver& message, const Path& path, Compiler& compiler,
                 NamedDials& dials) {
    Member& member = members_.emplace_back();
    member.name = dials.names[dials.names.Declare(
        message.name().empty() ? absl::StrCat(KindOf(message), " ", dials.names.size())
                               : message.name(),
        compiler.limits(), path.Field("name"), compiler.problems())];
    compiler.scope += ColumnKey("solver", member.name);
    member.dial = dials.dials.emplace_back(DeclareDial(message, path, compiler));
    member.weight = compiler.AddScratch<Rows<float>>();
    member.solver = CompileKind(compiler.options().types->solvers, message, path, compiler);
    member.targets = std::exchange(compiler.targets, {});
    if (member.solver && member.solver->NoticesIdling()) idlers_.push_back(member.solver.get());
    member.moves = std::exchange(compiler.moves, {});
    if (fade_.out_seconds == 0) return;
    for (TargetBinding& target : member.targets) target.HoldWhileFading(compiler.schema().layout);
  }

  std::string name_;
  Dial dial_;
  Column<float> global_weight_;
  Column<float> level_;
  std::optional<float> max_level_;
  Fade fade_;
  Column<float> applied_;
  Scratch<Rows<float>> final_;
  WeightChain chain_;
  std::vector<Member> members_;
  std::vector<const Solver*> idlers_;
};

}  // namespace

std::unique_ptr<Stage> CompileIkSet(const v1::IkSet& set, const Path& path, Compiler& compiler) {
  NameTable& names = compiler.schema().set_names;
  const std::string name =
      names[names.Declare(set.name().empty() ? absl::StrCat("set ", names.size()) : set.name(),
                          compiler.limits(), path.Field("name"), compiler.problems())];
  compiler.scope = ColumnKey("set", name);
  SetDials& dials = compiler.schema().sets.emplace_back();
  dials.set = DeclareDial(set, path, compiler);
  return std::make_unique<IkSet>(set, name, path, compiler, dials);
}

}  // namespace sinew

#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "sinew/engine/chain_authoring.h"
#include "sinew/engine/chain_fixes.h"
#include "sinew/engine/check.h"
#include "solvers/base/values.h"
#include "solvers/format/quote.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/rig_file.h"

namespace sinew::cli {
namespace {

struct ChainOptions {
  std::string file;
  std::string output = "-";
  std::string rig;
  std::string set;
  std::string solver;

  std::string root;
  std::string tip;
  std::string target;
  std::string method;
  bool match_rotation = false;
  std::vector<double> match_axis;
  bool limit_speed = false;
  std::vector<std::string> bones;
  bool fix = false;
};

struct NamedChain {
  std::string name;  // As the options that pick it.
  v1::Chain* chain;
};

// The names that the engine gives to what has none.
std::string SetName(const v1::Rig& rig, int set) {
  return rig.sets(set).name().empty() ? absl::StrCat("set ", set) : rig.sets(set).name();
}

std::string ChainName(const v1::IkSet& set, int solver) {
  const std::string& name = set.solvers(solver).name();
  return name.empty() ? absl::StrCat("chain ", solver) : name;
}

// The chains that --set and --solver allow.
std::vector<NamedChain> ChainsOf(v1::Rig& rig, const ChainOptions& options) {
  std::vector<NamedChain> chains;
  for (int i = 0; i < rig.sets_size(); ++i) {
    if (!options.set.empty() && options.set != SetName(rig, i)) continue;
    v1::IkSet& set = *rig.mutable_sets(i);
    for (int j = 0; j < set.solvers_size(); ++j) {
      if (!set.solvers(j).has_chain()) continue;
      if (!options.solver.empty() && options.solver != ChainName(set, j)) continue;
      chains.push_back(
          {absl::StrCat("--set ", Quoted(SetName(rig, i)), " --solver ", Quoted(ChainName(set, j))),
           set.mutable_solvers(j)->mutable_chain()});
    }
  }
  return chains;
}

absl::StatusOr<v1::Chain*> TheOneChain(const std::vector<NamedChain>& chains, RigFile& file) {
  if (chains.size() == 1) return chains.front().chain;
  constexpr size_t kChoicesListed = 8;
  std::vector<std::string> choices;
  for (const NamedChain& chain : chains.empty() ? ChainsOf(file.rig(), {}) : chains) {
    if (choices.size() < kChoicesListed) choices.push_back(chain.name);
  }
  if (choices.empty()) {
    return Refusal(code::kMissing, file.Place(),
                   "it has no chain; make one with `sinew chain build`");
  }
  return Refusal(chains.empty() ? code::kUnknownStage : code::kAmbiguous, file.Place(),
                 absl::StrCat(chains.empty() ? "it has no such chain" : "it has several chains",
                              "; use ", absl::StrJoin(choices, ", or ")));
}

absl::StatusOr<v1::Chain*> NewChain(const ChainOptions& options, RigFile& file) {
  v1::Rig& rig = file.rig();
  int index = 0;
  while (index < rig.sets_size() && SetName(rig, index) != options.set) ++index;
  if (index == rig.sets_size()) rig.add_sets()->set_name(options.set);
  v1::IkSet& set = *rig.mutable_sets(index);
  for (const v1::Solver& other : set.solvers()) {
    if (options.solver.empty() || other.name() != options.solver) continue;
    return Refusal(code::kDuplicate, file.Place(),
                   absl::StrCat("the solver ", Quoted(other.name()),
                                " is not a chain; give --solver another name"));
  }
  v1::Solver& solver = *set.add_solvers();
  solver.set_name(options.solver);
  return solver.mutable_chain();
}

void Tell(const std::string& what, const std::vector<std::string>& bones) {
  const auto quoted = [](std::string* out, const std::string& bone) { *out += Quoted(bone); };
  std::cerr << what << ": " << (bones.empty() ? "none" : absl::StrJoin(bones, ", ", quoted))
            << '\n';
}

absl::Status BuildIn(RigFile& file, const ChainOptions& options) {
  std::vector<NamedChain> chains = ChainsOf(file.rig(), options);
  if (options.solver.empty()) {
    std::erase_if(chains,
                  [&](const NamedChain& named) { return named.chain->tip() != options.tip; });
  }
  const auto chain = chains.empty() ? NewChain(options, file) : TheOneChain(chains, file);
  if (!chain.ok()) return chain.status();
  const auto moved = BuildChain(file.rig(), **chain, options.root, options.tip);
  if (!moved.ok()) return moved.status();
  if (!options.target.empty()) (*chain)->set_target(options.target);
  if ((*chain)->target().empty()) (*chain)->set_target(options.tip);
  if (v1::Chain::Method method; v1::Chain::Method_Parse(options.method, &method)) {
    (*chain)->set_method(method);
  }
  if (options.match_rotation) {
    (*chain)->set_match_rotation(true);
    (*chain)->clear_match_axis();
  }
  if (const std::vector<double>& axis = options.match_axis; !axis.empty()) {
    Write(Vec3d{axis[0], axis[1], axis[2]}, *(*chain)->mutable_match_axis());
    (*chain)->clear_match_rotation();
  }
  if (options.limit_speed) {
    (*chain)->set_limit_speed(true);
    (*chain)->set_start_from(v1::Chain::LAST_SOLUTION);
  }

  std::vector<std::string> joints;
  for (const v1::Joint& joint : (*chain)->joints()) joints.push_back(joint.bone());
  Tell(chains.empty() ? "joints of the new chain" : "joints", joints);
  if (!moved->empty()) Tell("settings moved to the rig's joints", *moved);
  return absl::OkStatus();
}

absl::Status AddIn(RigFile& file, const ChainOptions& options) {
  const auto chain = TheOneChain(ChainsOf(file.rig(), options), file);
  if (!chain.ok()) return chain.status();
  const auto added = AddJoints(file.rig(), **chain, options.bones);
  if (added.ok()) Tell("added", *added);
  return added.status();
}

const char* BasisInWords(SuggestedHinge::Basis basis) {
  switch (basis) {
    case SuggestedHinge::Basis::kOwnBend:
      return "from its bend at rest";
    case SuggestedHinge::Basis::kNeighboursBend:
      return "from the nearest bend";
    default:
      return "a guess, since the chain is straight";
  }
}

absl::Status SuggestIn(RigFile& file, const ChainOptions& options) {
  const auto chain = TheOneChain(ChainsOf(file.rig(), options), file);
  if (!chain.ok()) return chain.status();
  const auto hinges = SuggestHinges(file.rig(), **chain);
  if (!hinges.ok()) return hinges.status();
  if (hinges->empty()) std::cerr << "no free joint needs a hinge\n";
  for (const auto& [bone, axis, basis] : *hinges) {
    std::cerr << absl::StrFormat("%s: hinge about (%.3g, %.3g, %.3g), %s\n", Quoted(bone),
                                 axis.x + 0.0, axis.y + 0.0, axis.z + 0.0, BasisInWords(basis));
  }
  return absl::OkStatus();
}

using ChainEditor = absl::Status (*)(RigFile&, const ChainOptions&);

absl::Status EditChain(const ChainOptions& options, ChainEditor edit) {
  if (absl::Status name = CheckOutputName(options.output); !name.ok()) return name;
  absl::StatusOr<RigFile> file = RigFile::Read(options.file, options.rig);
  if (!file.ok()) return file.status();
  Warn(file->warnings());
  if (absl::Status edited = edit(*file, options); !edited.ok()) return edited;
  if (const size_t faults = FindFixes(file->rig()).size(); faults > 0) {
    std::cerr << "the joint lists have " << Counted(faults, "fault")
              << "; see `sinew chain check`\n";
  }
  return file->Write(options.output);
}

// The errors that keep chains from being checked: those of the skeleton, and the limits.
ProblemList ObstaclesToChecking(RigFile& file, const v1::CheckRigResponse& report) {
  ProblemList obstacles;
  for (v1::Problem problem : report.problems()) {
    const bool in_skeleton =
        problem.path().starts_with("bones") || problem.path().starts_with("sockets");
    if (problem.severity() != v1::Problem::SEVERITY_ERROR) continue;
    if (!in_skeleton && problem.code() != code::kLimitExceeded.name) continue;
    problem.set_path(file.Place(problem.path()));
    obstacles.push_back(problem);
  }
  return obstacles;
}

std::string FaultLines(v1::Fix fix, const v1::CheckRigResponse& report, const RigFile& file) {
  ProblemList faults;
  for (const v1::Problem& problem : report.problems()) {
    if (problem.path() != fix.path() || problem.code() != fix.code()) continue;
    faults.emplace_back(problem).set_path(file.Place(fix.path()));
  }
  fix.set_path(file.Place(fix.path()));
  return ToLines(faults) + FixLine(fix);
}

int CheckChains(const ChainOptions& options, const Registry& types) {
  if (absl::Status name = CheckOutputName(options.output); !name.ok()) return Finish(name);
  absl::StatusOr<RigFile> file = RigFile::Read(options.file, options.rig);
  if (!file.ok()) return Finish(file.status());
  const v1::CheckRigResponse report = CheckRig(file->rig(), types);
  const ProblemList obstacles = ObstaclesToChecking(*file, report);
  if (!obstacles.empty()) return Finish(Refusal(obstacles));

  std::string text;
  for (const v1::Fix& fix : report.fixes()) text += FaultLines(fix, report, *file);
  const bool sound = report.fixes().empty();
  absl::StrAppend(&text, sound ? "ok: " : (options.fix ? "fixed: " : "failed: "),
                  Counted(report.fixes().size(), "fault"), " in ",
                  Counted(ChainsOf(file->rig(), {}).size(), "chain"), "\n");
  if (!options.fix) {
    const int printed = Finish(Print(text));
    return sound ? printed : EXIT_FAILURE;
  }
  std::cerr << text;
  if (!sound) file->rig() = report.fixed_rig();
  return Finish(file->Write(options.output));
}

CLI::App& AddChainCommand(CLI::App& parent, const char* name, const char* description,
                          ChainOptions& options) {
  CLI::App& command = *parent.add_subcommand(name, description);
  command.add_option("FILE", options.file, "A model, a rig or a scenario")->required();
  AddOutputOption(command, options.output);
  AddRigOption(command, options.rig);
  return command;
}

std::vector<std::string> MethodNames() {
  const google::protobuf::EnumDescriptor& methods = *v1::Chain::Method_descriptor();
  std::vector<std::string> names;
  for (int i = 0; i < methods.value_count(); ++i) names.emplace_back(methods.value(i)->name());
  return names;
}

void AddChainChoice(CLI::App& command, ChainOptions& options) {
  command.add_option("--set", options.set, "The chain's set. Default: any")->type_name("NAME");
  command.add_option("--solver", options.solver, "The chain's name. Default: any")
      ->type_name("NAME");
}

}  // namespace

Action DefineChain(CLI::App& command) {
  const auto options = std::make_shared<ChainOptions>();
  command.description("Build, extend, hinge and check the joint lists of chains");
  command.footer(R"(The edited rig or scenario goes to standard output, or to the file of -o.

Examples:
  sinew chain build builtin:mannequin --root leftUpperLeg --tip leftFoot -o leg.json
  sinew chain suggest leg.json -o leg.json
  sinew chain add leg.json hips -o longer.json
  sinew chain check longer.json --fix -o longer.json)");
  command.require_subcommand(1);

  CLI::App& build = AddChainCommand(
      command, "build", "List the joints from a root to a tip, in that tip's chain or a new one",
      *options);
  AddChainChoice(build, *options);
  build.add_option("--root", options->root, "The first joint")->type_name("BONE")->required();
  build.add_option("--tip", options->tip, "The bone or socket that reaches")
      ->type_name("BONE")
      ->required();
  build.add_option("--target", options->target, "The slot to reach. Default: the tip's name")
      ->type_name("SLOT");
  build.add_option("--method", options->method, "How it is solved. Default: as it was, or CCD")
      ->type_name(absl::StrJoin(MethodNames(), "|"))
      ->transform(CLI::IsMember(MethodNames(), CLI::ignore_case).description(""));
  build.add_flag("--match-rotation", options->match_rotation,
                 "The tip takes the target's rotation too");
  build
      .add_option("--match-axis", options->match_axis,
                  "The tip points this direction of its own as the target does, and may roll")
      ->type_name("X,Y,Z")
      ->delimiter(',')
      ->expected(3)
      ->excludes("--match-rotation");
  build.add_flag("--limit-speed", options->limit_speed,
                 "It follows its target from its last solution, no faster than its joints can");

  CLI::App& add = AddChainCommand(command, "add", "Append bones that are not listed yet", *options);
  AddChainChoice(add, *options);
  add.add_option("BONE", options->bones, "The bones, in order")->required();

  AddChainChoice(
      AddChainCommand(command, "suggest", "Give hinge axes to the joints that are free", *options),
      *options);

  CLI::App& check = AddChainCommand(command, "check",
                                    "List the faults of joint lists, with their fixes", *options);
  check.get_option("--output")
      ->needs(check.add_flag("--fix", options->fix, "Apply the fixes, and write the result"));

  return [options, &command](const Registry& types) {
    if (command.got_subcommand("build")) return Finish(EditChain(*options, BuildIn));
    if (command.got_subcommand("add")) return Finish(EditChain(*options, AddIn));
    if (command.got_subcommand("suggest")) return Finish(EditChain(*options, SuggestIn));
    return CheckChains(*options, types);
  };
}

}  // namespace sinew::cli

#include "sinew/cli/command_line.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "shell/completion.h"
#include "sinew/engine/version.h"
#include "solvers/format/quote.h"
#include "tools/cli/commands.h"
#include "tools/cli/progress.h"
#include "tools/importers/json/suggest.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

struct NamedCommand {
  const char* name;
  cli::Action (*define)(CLI::App&);
};

constexpr auto kCommands = std::to_array<NamedCommand>({
    {"import", cli::DefineImport},
    {"bones", cli::DefineBones},
    {"check", cli::DefineCheck},
    {"run", cli::DefineRun},
    {"replay", cli::DefineReplay},
    {"export", cli::DefineExport},
    {"view", cli::DefineView},
    {"explain", cli::DefineExplain},
    {"chain", cli::DefineChain},
    {"guard", cli::DefineGuard},
    {"load", cli::DefineLoad},
});

// `app` is the program or a command, and `typed` the words that name it.
std::string UsageMistake(const CLI::App& app, const std::string& typed,
                         const CLI::ParseError& error) {
  if (!app.get_subcommands().empty()) {
    const CLI::App& command = *app.get_subcommands().front();
    return UsageMistake(command, typed + " " + command.get_name(), error);
  }
  const std::string help = "\nSee `" + typed + " --help`.";
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands([](const CLI::App*) { return true; })) {
    names.push_back(command->get_name());
  }
  if (names.empty()) return Printable(error.what()) + help;
  const std::string word = app.remaining().empty() ? "" : app.remaining().front();
  return (word.empty() ? "no command" : "no command " + Quoted(word)) + "; " +
         SuggestOneOf(word, names) + help;
}

// A command's help shows its own examples, which are among those of the command above it.
void HandDownExamples(CLI::App& command) {
  for (CLI::App* inner : command.get_subcommands([](CLI::App*) { return true; })) {
    const std::string start = absl::StrCat("  sinew ", command.get_name(), " ", inner->get_name());
    std::string footer = "Examples:";
    for (const absl::string_view line : absl::StrSplit(command.get_footer(), '\n')) {
      if (absl::StartsWith(line, start)) absl::StrAppend(&footer, "\n", line);
    }
    inner->footer(footer);
  }
}

}  // namespace

// CLI::Range lets NaN through, and reads -1 as a large unsigned number.
CLI::Validator cli::Within(double least, double most) {
  const auto check = [least, most](const std::string& text) -> std::string {
    double value = 0;
    if (absl::SimpleAtod(text, &value) && value >= least && value <= most) return "";
    return absl::StrFormat("%s is not a number from %.10g to %.10g", text, least, most);
  };
  return {check, ""};
}

void cli::AddServerOptions(CLI::App& command, BackendOptions& options) {
  command
      .add_option("--server", options.servers,
                  "Use the sinewd at HOST:PORT or unix:PATH; repeat it for spares. Default: the "
                  "engine in this process")
      ->type_name("ADDR")
      ->allow_extra_args(false)
      ->check([](const std::string& value) { return value.empty() ? "it is empty" : ""; });
  command
      .add_option("--timeout", options.timeout_seconds,
                  "Seconds that a server may be silent, and then to find another. Default: 10")
      ->type_name("SECONDS")
      ->check(Within(0.1, 3600));
  AddAccessFlags(command, options.access);
}

void cli::AddRigOption(CLI::App& command, std::string& rig) {
  command.add_option("--rig", rig, "Which rig of a scenario. Default: its only one")
      ->type_name("NAME");
}

void cli::AddThreadsOption(CLI::App& command, int& threads) {
  constexpr int kMaxThreads = 1024;
  threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMaxThreads);
  command
      .add_option("--threads", threads,
                  "How many threads solve in this process. Default: one for each core")
      ->type_name("N")
      ->check(CLI::Range(1, kMaxThreads).description(""));
}

void cli::AddOutputOption(CLI::App& command, std::string& output) {
  command
      .add_option("-o,--output", output,
                  "Write a .json or a binary .pb file. Default: JSON on standard output")
      ->type_name("FILE");
}

int RunCommandLine(int argc, const char* const* argv, const Registry& types) {
  CLI::App app("Imports, checks and runs inverse-kinematics rigs.", "sinew");
  app.set_version_flag("--version", "sinew " + std::string(Version()), "Print the version");
  app.footer(R"(Wherever a file is read, - is standard input and builtin:mannequin is a humanoid.

Examples:
  sinew bones builtin:mannequin
  sinew import hero.glb -o hero.json
  sinew check hero.json
  sinew run examples/mannequin_reach.json)");
  app.require_subcommand(1);

  std::map<const CLI::App*, cli::Action> actions;
  for (const auto& [name, define] : kCommands) {
    CLI::App* command = app.add_subcommand(name);
    actions[command] = define(*command);
    HandDownExamples(*command);
  }
  if (completion::Answer(app, argc, argv)) return EXIT_SUCCESS;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    std::cerr << "error: " << UsageMistake(app, app.get_name(), error) << '\n';
    return EXIT_FAILURE;
  }
  cli::ImportDisplay imports;
  return actions.at(app.get_subcommands().front())(types);
}

}  // namespace sinew

#include "client/cli/command_line.h"

#include <array>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/importers/refusal.h"
#include "client/importers/suggest.h"
#include "solvers/core/text.h"
#include "solvers/core/version.h"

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
});

std::string UsageMistake(const CLI::App& app, const CLI::ParseError& error) {
  if (!app.get_subcommands().empty()) {
    return Printable(error.what()) + "\nSee `" + app.get_name() + " " +
           app.get_subcommands().front()->get_name() + " --help`.";
  }
  std::vector<std::string> names;
  names.reserve(kCommands.size());
  for (const NamedCommand& command : kCommands) names.emplace_back(command.name);
  const std::string word = app.remaining().empty() ? "" : app.remaining().front();
  return (word.empty() ? "no command" : "no command " + Quoted(word)) + "; " +
         SuggestOneOf(word, names) + "\nSee `" + app.get_name() + " --help`.";
}

}  // namespace

void cli::AddServerOption(CLI::App& command, std::string& address) {
  command
      .add_option("--server", address,
                  "Use the sinewd at HOST:PORT or unix:PATH. Default: the engine in this process")
      ->type_name("ADDR")
      ->check([](const std::string& value) { return value.empty() ? "it is empty" : ""; });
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
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    std::cerr << "error: " << UsageMistake(app, error) << '\n';
    return EXIT_FAILURE;
  }
  return actions.at(app.get_subcommands().front())(types);
}

}  // namespace sinew

// The `sinew` program. Each command has a file under commands/, and a row in command_line.cc. Its
// Define function declares its options to CLI11 and returns the Action to run once they are parsed.
// Commands read files with the importers, do the engine's work on a Backend, which is this process
// or a server, and print through console.h, so that every problem has the same form.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "sinew/engine/registry.h"
#include "tools/cli/backend/backend.h"

namespace sinew::cli {

// Does a command's work once its options are parsed, and returns the exit code.
using Action = std::function<int(const Registry& types)>;

// Each gives `command` its help and options.
Action DefineBones(CLI::App& command);
Action DefineChain(CLI::App& command);
Action DefineCheck(CLI::App& command);
Action DefineExplain(CLI::App& command);
Action DefineExport(CLI::App& command);
Action DefineGuard(CLI::App& command);
Action DefineImport(CLI::App& command);
Action DefineLoad(CLI::App& command);
Action DefineReplay(CLI::App& command);
Action DefineRun(CLI::App& command);
Action DefineView(CLI::App& command);

// Accepts a number from `least` to `most`.
CLI::Validator Within(double least, double most);

// --server and what goes with it, for every command that opens a Backend.
void AddServerOptions(CLI::App& command, BackendOptions& options);
// --rig, for every command that reads a RigFile.
void AddRigOption(CLI::App& command, std::string& rig);
// --threads, which starts as one for each core.
void AddThreadsOption(CLI::App& command, int& threads);
// -o, for every command that calls WriteMessage.
void AddOutputOption(CLI::App& command, std::string& output);

}  // namespace sinew::cli

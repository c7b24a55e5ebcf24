#include <memory>
#include <string>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/importers/document.h"

namespace sinew::cli {
namespace {

struct ImportOptions {
  std::string file;
  std::string output = "-";
};

absl::Status Import(const ImportOptions& options) {
  if (absl::Status name = CheckOutputName(options.output); !name.ok()) return name;
  const absl::StatusOr<ImportedRig> imported = ReadRig(options.file);
  if (!imported.ok()) return imported.status();
  Warn(imported->warnings);
  return WriteMessage(imported->rig, options.output);
}

}  // namespace

Action DefineImport(CLI::App& command) {
  const auto options = std::make_shared<ImportOptions>();
  command.description("Turn a model's skeleton into a rig");
  command.add_option("FILE", options->file, "A glTF, GLB or URDF model, or a rig to convert")
      ->required();
  AddOutputOption(command, options->output);
  command.footer(R"(Examples:
  sinew import hero.glb -o hero.json
  sinew import robot.urdf -o robot.json
  sinew import builtin:mannequin)");
  return [options](const Registry&) { return Finish(Import(*options)); };
}

}  // namespace sinew::cli

#include <memory>
#include <string>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/importers/document.h"
#include "client/importers/file.h"
#include "client/importers/message_writer.h"

namespace sinew::cli {
namespace {

struct ImportOptions {
  std::string file;
  std::string output = "-";
};

absl::Status Import(const ImportOptions& options) {
  const bool to_file = options.output != "-";
  const std::string extension = to_file ? ExtensionOf(options.output) : ".json";
  if (extension != ".json" && extension != ".pb") {
    return Refusal(code::kWrongFormat, PlaceInFile(options.output),
                   "the output's name must end in .json or .pb");
  }
  const absl::StatusOr<ImportedRig> imported = ReadRig(options.file);
  if (!imported.ok()) return imported.status();
  Warn(imported->warnings);

  const absl::StatusOr<std::string> bytes =
      extension == ".pb" ? ToBinary(imported->rig) : ToJson(imported->rig, JsonLayout::kIndented);
  if (!bytes.ok()) return bytes.status();
  return to_file ? WriteFile(options.output, *bytes) : Print(*bytes);
}

}  // namespace

Action DefineImport(CLI::App& command) {
  const auto options = std::make_shared<ImportOptions>();
  command.description("Turn a model's skeleton into a rig");
  command.add_option("FILE", options->file, "A glTF or GLB model, or a rig to convert")->required();
  command
      .add_option("-o,--output", options->output,
                  "Write a .json or a binary .pb file. Default: JSON on standard output")
      ->type_name("FILE");
  command.footer(R"(Examples:
  sinew import hero.glb -o hero.json
  sinew import builtin:mannequin)");
  return [options](const Registry&) { return Finish(Import(*options)); };
}

}  // namespace sinew::cli

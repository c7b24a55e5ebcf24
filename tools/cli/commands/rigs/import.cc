#include <cmath>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "sinew/importers/level.h"
#include "solvers/base/values.h"
#include "solvers/format/quote.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/document.h"

namespace sinew::cli {
namespace {

struct ImportFlags {
  std::string file;
  std::vector<std::string> clip_files;
  std::string output = "-";
  double scale = 1;
  std::vector<std::string> roles;
  std::optional<std::string> forward;
  std::optional<std::string> up;
  std::vector<std::string> clips;
  bool no_clips = false;
  bool in_place = false;
  bool face_z = false;
  bool no_roles = false;
  bool ground = false;
};

// "+Z", "-x" or "0.6,0,0.8".
absl::Status ReadAxisFlag(const char* flag, const std::optional<std::string>& text,
                          std::optional<v1::Vec3>& axis) {
  if (!text) return absl::OkStatus();
  std::vector<std::string> parts = absl::StrSplit(*text, ',');
  const std::string name = absl::AsciiStrToLower(*text);
  for (const size_t i : {0, 1, 2}) {
    const std::string letter(1, "xyz"[i]);
    if (name != letter && name != "+" + letter && name != "-" + letter) continue;
    parts.assign(3, "0");
    parts[i] = name[0] == '-' ? "-1" : "1";
  }
  Vec3d v;
  if (parts.size() != 3 || !absl::SimpleAtod(parts[0], &v.x) || !absl::SimpleAtod(parts[1], &v.y) ||
      !absl::SimpleAtod(parts[2], &v.z) || !std::isnormal(std::hypot(v.x, v.y, v.z))) {
    return Refusal(code::kMalformed, flag,
                   absl::StrCat(Quoted(*text), " is no direction; write +Z, -Y or 0.6,0,0.8"));
  }
  Write(v, axis.emplace());
  return absl::OkStatus();
}

absl::StatusOr<ImportOptions> ReadImportFlags(const ImportFlags& flags) {
  ImportOptions options{.scale = flags.scale,
                        .find_roles = !flags.no_roles,
                        .clip_files = flags.clip_files,
                        .in_place = flags.in_place,
                        .face_z = flags.face_z};
  if (flags.no_clips || !flags.clips.empty()) options.clips = flags.clips;
  for (const std::string& text : flags.roles) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) {
      return Refusal(code::kMalformed, "--role",
                     absl::StrCat(Quoted(text), " names no bone; write ROLE=BONE"));
    }
    options.roles[text.substr(0, equals)] = text.substr(equals + 1);
  }
  absl::Status status = ReadAxisFlag("--forward", flags.forward, options.forward);
  status.Update(ReadAxisFlag("--up", flags.up, options.up));
  if (!status.ok()) return status;
  return options;
}

absl::Status ImportGround(const ImportFlags& flags) {
  const absl::StatusOr<File> file = ReadFile(flags.file);
  if (!file.ok()) return file.status();
  const absl::StatusOr<ImportedLevel> level = ImportLevel(*file, flags.scale);
  if (!level.ok()) return level.status();
  Warn(level->warnings);
  return WriteMessage(level->ground, flags.output);
}

absl::Status Import(const ImportFlags& flags) {
  if (absl::Status name = CheckOutputName(flags.output); !name.ok()) return name;
  if (flags.ground) return ImportGround(flags);
  const absl::StatusOr<ImportOptions> options = ReadImportFlags(flags);
  if (!options.ok()) return options.status();
  const absl::StatusOr<ImportedRig> imported = ReadRig(flags.file, *options);
  if (!imported.ok()) return imported.status();
  for (const std::string& note : imported->notes) std::cerr << "note: " << note << '\n';
  if (!imported->rig.clips().empty()) std::cerr << "note: clips, in seconds\n";
  for (const v1::Clip& clip : imported->rig.clips())
    std::cerr << "note: " << ClipLine(clip) << '\n';
  Warn(imported->warnings);
  return WriteMessage(imported->rig, flags.output);
}

}  // namespace

Action DefineImport(CLI::App& command) {
  const auto flags = std::make_shared<ImportFlags>();
  command.description("Turn a model's skeleton and clips into a rig, or a level into ground");
  command
      .add_option("FILE", flags->file, "A glTF, VRM, FBX, BVH or URDF model, or a rig to convert")
      ->required();
  CLI::Option* clip_files =
      command.add_option("CLIP_FILE", flags->clip_files,
                         "Further files, whose clips are added, and retargeted if need be");
  AddOutputOption(command, flags->output);
  command.add_option("--scale", flags->scale,
                     "Multiply every length: 0.01 turns centimetres into metres");
  CLI::Option* ground =
      command.add_flag("--ground", flags->ground, "Read a glTF level's meshes, and write a Ground");
  clip_files->excludes(ground);
  CLI::Option* clips = command.add_option("--clips", flags->clips, "Bring in only these clips")
                           ->type_name("NAME,...")
                           ->delimiter(',')
                           ->allow_extra_args(false)
                           ->excludes(ground);
  command.add_flag("--no-clips", flags->no_clips, "Bring in no clips")
      ->excludes(ground)
      ->excludes(clips)
      ->excludes(clip_files);
  command
      .add_flag("--in-place", flags->in_place, "Take the travel along the floor out of each clip")
      ->excludes(ground);
  command
      .add_flag("--face-z", flags->face_z, "Turn the model and its clips to face +Z, with +Y up")
      ->excludes(ground);
  command.add_option("--role", flags->roles, "Give a role to a bone, or with ROLE= to none")
      ->type_name("ROLE=BONE")
      ->allow_extra_args(false)
      ->excludes(ground);
  command.add_flag("--no-roles", flags->no_roles, "Give no roles but those of --role")
      ->excludes(ground);
  command.add_option("--forward", flags->forward, "The way that the model faces: +Z, -Y or X,Y,Z")
      ->type_name("AXIS")
      ->excludes(ground);
  command.add_option("--up", flags->up, "The model's up")->type_name("AXIS")->excludes(ground);
  command.footer(
      R"(A rig comes with no IK. Give it sets in a scenario that imports it, in `sinew view`, or in code.

Examples:
  sinew import hero.glb -o hero.json
  sinew import hero.glb walk.glb run.glb --clips Idle,Walk,Run --in-place -o hero.pb
  sinew import avatar.vrm walk.bvh run.fbx --face-z -o avatar.pb
  sinew import walk.bvh --scale 0.01 --role head=Skull
  sinew import robot.urdf -o robot.json
  sinew import --ground level.glb -o level.json
  sinew import builtin:mannequin)");
  return [flags](const Registry&) { return Finish(Import(*flags)); };
}

}  // namespace sinew::cli

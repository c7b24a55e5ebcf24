#include "tools/importers/document.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "sinew/importers/mannequin.h"
#include "solvers/base/negative_zero.h"
#include "tools/importers/bvh/bvh.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/clips/clip_files.h"
#include "tools/importers/clips/still_tracks.h"
#include "tools/importers/encoding.h"
#include "tools/importers/facing.h"
#include "tools/importers/fbx/fbx.h"
#include "tools/importers/gltf/gltf.h"
#include "tools/importers/hitboxes/mesh_hitboxes.h"
#include "tools/importers/json/json.h"
#include "tools/importers/json/message_reader.h"
#include "tools/importers/progress.h"
#include "tools/importers/refusal.h"
#include "tools/importers/roles/roles.h"
#include "tools/importers/root_motion/in_place.h"
#include "tools/importers/units.h"
#include "tools/importers/urdf/urdf.h"
#include "tools/importers/urdf/xml.h"

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include "absl/log/globals.h"
#endif

namespace sinew {
namespace {

constexpr const char* kKnownFormats =
    "give a glTF, GLB, VRM, FBX, BVH or URDF model, or a rig or scenario as JSON or binary "
    "protobuf";

bool IsBinaryByte(char byte) {
  return static_cast<uint8_t>(byte) < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
}

// Binary protobuf can start with a newline and a bracket, so a bracket alone proves nothing.
bool LooksLikeJson(const File& file) {
  const std::string extension = ExtensionOf(file.name);
  if (extension == ".pb") return false;
  if (extension == ".json" || extension == ".gltf") return true;
  return SkipLeadingSpace(file.bytes).find_first_of("{[/") == 0 &&
         (!file.bytes.starts_with('\n') || std::ranges::none_of(file.bytes, IsBinaryByte));
}

bool HasAnyFieldOf(const JsonValue& json, const google::protobuf::Descriptor& type) {
  return std::ranges::any_of(json.items, [&](const JsonValue& member) {
    return type.FindFieldByName(member.key) != nullptr;
  });
}

absl::StatusOr<Document> ParseJsonDocument(const File& file, Assume assume, ClipChoice& choice,
                                           BodyMeshReader& read_mesh) {
  absl::StatusOr<JsonValue> json = ParseJsonFile(file);
  if (!json.ok()) return json.status();
  if (json->Find("asset") != nullptr || ExtensionOf(file.name) == ".gltf") {
    return ImportGltf({.json = *std::move(json)}, file.name, choice, read_mesh);
  }

  const bool like_rig = HasAnyFieldOf(*json, *v1::Rig::descriptor());
  const bool like_scenario = HasAnyFieldOf(*json, *v1::Scenario::descriptor());
  if (like_rig == like_scenario ? assume == Assume::kRig : like_rig) {
    ImportedRig imported{.file = file.name};
    if (absl::Status read = ReadMessage(*json, file.name, imported.rig); !read.ok()) return read;
    return imported;
  }
  ScenarioDocument document{.file = file.name};
  if (absl::Status read = ReadMessage(*json, file.name, document.scenario); !read.ok()) return read;
  return document;
}

#if GOOGLE_PROTOBUF_VERSION < 4022000
using google::protobuf::LogSilencer;
#else
class LogSilencer {
 public:
  LogSilencer() { absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal); }
  ~LogSilencer() { absl::SetMinLogLevel(before_); }

 private:
  static inline std::mutex one_at_a_time;
  const std::lock_guard<std::mutex> lock_{one_at_a_time};
  const absl::LogSeverityAtLeast before_ = absl::MinLogLevel();
};
#endif

constexpr size_t kNoFit = SIZE_MAX;

// Returns how many of the bytes are not fields of `message`, or kNoFit.
size_t ParseBinary(const File& file, google::protobuf::Message& message) {
  const LogSilencer wrong_guesses_are_not_news;
  if (!message.ParseFromString(file.bytes)) return kNoFit;
  const std::unique_ptr<google::protobuf::Message> known(message.New());
  known->CopyFrom(message);
  known->DiscardUnknownFields();
  return message.ByteSizeLong() - known->ByteSizeLong();
}

// Binary protobuf does not name its type, so see which one fits.
absl::StatusOr<Document> ParseBinaryDocument(const File& file, Assume assume) {
  ImportedRig imported{.file = file.name};
  ScenarioDocument document{.file = file.name};
  size_t rig_misfit = ParseBinary(file, imported.rig);
  size_t scenario_misfit = ParseBinary(file, document.scenario);

  // A scenario has one scene where a rig has its bones, and the scene's rigs lie where the first
  // bone's parent would.
  const auto& bones = imported.rig.bones();
  if (rig_misfit != kNoFit && bones.size() > 1) return imported;
  if (bones.empty() || std::ranges::any_of(bones[0].parent(), IsBinaryByte)) rig_misfit = kNoFit;
  if (scenario_misfit == document.scenario.ByteSizeLong()) scenario_misfit = kNoFit;

  if (rig_misfit == kNoFit && scenario_misfit == kNoFit) {
    return Refusal(
        code::kWrongFormat, PlaceInFile(file.name),
        std::string("it is cut off, or in a format that Sinew does not read; ") + kKnownFormats);
  }
  const bool is_rig =
      rig_misfit == scenario_misfit ? assume == Assume::kRig : rig_misfit < scenario_misfit;
  if (is_rig) return imported;
  return document;
}

absl::StatusOr<Document> RecordedScenario(const File& file) {
  ScenarioDocument document{.file = file.name};
  absl::StatusOr<Recording> recording = OpenRecording(file, document.warnings);
  if (!recording.ok()) return recording.status();
  document.scenario = std::move(recording->scenario);
  return document;
}

absl::StatusOr<Document> ParseAnyFormat(const File& file, Assume assume, ClipChoice& choice,
                                        BodyMeshReader& read_mesh) {
  if (file.bytes.empty()) {
    return Refusal(code::kCutOff, PlaceInFile(file.name),
                   std::string("it is empty; ") + kKnownFormats);
  }
  if (file.bytes.starts_with("version https://git-lfs")) {
    return Refusal(code::kWrongFormat, PlaceInFile(file.name),
                   "it is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  if (IsRecording(file.bytes)) return RecordedScenario(file);
  if (IsGlb(file)) return ImportGlb(file, choice, read_mesh);
  if (IsFbx(file)) return ImportFbx(file, choice, read_mesh);
  if (IsBvh(file)) return ImportBvh(file, choice);
  if (IsXml(file)) return ImportUrdf(file);
  if (LooksLikeJson(file)) return ParseJsonDocument(file, assume, choice, read_mesh);
  if (const std::string extension = ExtensionOf(file.name);
      extension == ".glb" || extension == ".vrm" || extension == ".vrma") {
    return Refusal(code::kWrongFormat, PlaceInFile(file.name),
                   R"(it does not start with "glTF", as a GLB does; export the model again)");
  }
  return ParseBinaryDocument(file, assume);
}

ImportedRig* RigIn(absl::StatusOr<Document>& document) {
  return document.ok() ? std::get_if<ImportedRig>(&*document) : nullptr;
}

absl::StatusOr<ImportedRig> OnlyRig(absl::StatusOr<Document> document) {
  if (!document.ok()) return document.status();
  if (const auto* scenario = std::get_if<ScenarioDocument>(&*document)) {
    return Refusal(code::kWrongFormat, PlaceInFile(scenario->file),
                   "it is a scenario; give a model or a rig");
  }
  return std::get<ImportedRig>(*std::move(document));
}

// A model's reader chooses as it goes, so that it reads no keys in vain.
absl::StatusOr<Document> WithChosenClips(absl::StatusOr<Document> document, ClipChoice& choice) {
  ImportedRig* imported = RigIn(document);
  if (imported != nullptr && imported->source == RigSource::kRig)
    choice.ChooseAmongWritten(*imported);
  return document;
}

// As the file has it, but for the clips that are not chosen. A model with meshes sets `read_mesh`.
absl::StatusOr<Document> ParseAsItIs(const File& file, Assume assume, ClipChoice& choice,
                                     BodyMeshReader& read_mesh) {
  if (HasUtf16Mark(file.bytes)) {  // The formats are told apart by how they start in UTF-8.
    const absl::StatusOr<File> utf8 = DecodeText(file);
    if (!utf8.ok()) return utf8.status();
    // No GLB is text, and its reader would outlive these bytes.
    BodyMeshReader unused;
    return ParseAsItIs(*utf8, assume, choice, IsGlb(*utf8) ? unused : read_mesh);
  }
  ImportProgress::Report("reading " + Printable(file.name));
  return WithChosenClips(ParseAnyFormat(file, assume, choice, read_mesh), choice);
}

absl::StatusOr<Document> BuiltInModel(const std::string& path, ClipChoice& choice) {
  if (path == "builtin:mannequin") {
    return WithChosenClips(ImportedRig{.file = path, .rig = Mannequin()}, choice);
  }
  return Refusal(code::kFileAccess, PlaceInFile(path),
                 "no such built-in model; there is builtin:mannequin");
}

absl::StatusOr<Document> ReadClipFile(const std::string& path, ClipChoice& choice) {
  if (IsBuiltInModel(path)) return BuiltInModel(path, choice);
  const absl::StatusOr<File> file = ReadFile(path);
  if (!file.ok()) return file.status();
  BodyMeshReader unused;
  return ParseAsItIs(*file, Assume::kRig, choice, unused);
}

absl::Status AddClipFiles(const ImportOptions& options, ClipChoice& choice, ImportedRig& imported) {
  for (const std::string& path : options.clip_files) {
    const size_t offered = choice.offered();
    absl::StatusOr<ImportedRig> source = OnlyRig(ReadClipFile(path, choice));
    if (!source.ok()) return source.status();
    if (choice.offered() == offered) {
      return Refusal(code::kMissing, PlaceInFile(source->file),
                     "it has no clips to add; export it with its animation");
    }
    absl::Status status = MoveClips(*std::move(source), options.scale, choice, imported);
    if (!status.ok()) return status;
  }
  return choice.Finish(imported);
}

absl::StatusOr<Document> WithOptions(absl::StatusOr<Document> document,
                                     const ImportOptions& options, ClipChoice& choice,
                                     const BodyMeshReader& read_mesh) {
  const absl::Cleanup end_progress = [] { ImportProgress::Report(""); };
  ImportedRig* imported = RigIn(document);
  if (imported == nullptr) return document;
  // A rig file's own clips stay as they are written.
  const int written_clips = imported->source == RigSource::kRig ? imported->rig.clips_size() : 0;
  absl::Status status = ScaleRig(options.scale, *imported);
  if (status.ok()) status = AssignRoles(options, choice, *imported);
  if (status.ok() && read_mesh) {
    ImportProgress::Report("fitting hitboxes to " + Printable(imported->file));
    FitMeshHitboxes(read_mesh, options, *imported);
  }
  if (status.ok()) status = AddClipFiles(options, choice, *imported);
  if (status.ok() && options.face_z) status = TurnToFaceZ(*imported);
  if (!status.ok()) return status;
  if (options.in_place) PutClipsInPlace(*imported);
  DropStillTracks(written_clips, imported->rig);
  ClearNegativeZeros(imported->rig);
  CheckUnits(options, *imported);
  return document;
}

}  // namespace

absl::StatusOr<Document> ParseDocument(const File& file, Assume assume,
                                       const ImportOptions& options) {
  ClipChoice choice(options);
  BodyMeshReader read_mesh;
  absl::StatusOr<Document> document = ParseAsItIs(file, assume, choice, read_mesh);
  return WithOptions(std::move(document), options, choice, read_mesh);
}

absl::StatusOr<Document> ReadDocument(const std::string& path, Assume assume,
                                      const ImportOptions& options) {
  if (IsBuiltInModel(path)) {
    ClipChoice choice(options);
    return WithOptions(BuiltInModel(path, choice), options, choice, nullptr);
  }
  const absl::StatusOr<File> file = ReadFile(path);
  if (!file.ok()) return file.status();
  return ParseDocument(*file, assume, options);
}

absl::StatusOr<ImportedRig> ReadRig(const std::string& path, const ImportOptions& options) {
  return OnlyRig(ReadDocument(path, Assume::kRig, options));
}

absl::StatusOr<Recording> OpenRecording(const File& file, ProblemList& warnings) {
  absl::StatusOr<Recording> recording = ParseRecording(file.bytes);
  if (!recording.ok()) {
    ProblemList problems = ProblemsOf(recording.status());
    for (v1::Problem& problem : problems) problem.set_path(PlaceInFile(file.name));
    return Refusal(problems);
  }
  if (!recording->cut_off.empty()) {
    warnings.push_back(WarningAt(code::kCutOff, PlaceInFile(file.name), recording->cut_off));
  }
  return recording;
}

bool MayHaveMeshes(const std::string& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".glb" || extension == ".gltf" || extension == ".vrm" || extension == ".fbx";
}

bool IsBuiltInModel(const std::string& path) { return path.starts_with("builtin:"); }

}  // namespace sinew

#include "tools/importers/fbx/fbx.h"

#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <algorithm>
#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/importers/encoding.h"
#include "tools/importers/fbx/child_process.h"
#include "tools/importers/fbx/fbx_meshes.h"
#include "tools/importers/fbx/fbx_outline.h"
#include "tools/importers/fbx/fbx_skeleton.h"
#include "tools/importers/fbx/fbx_takes.h"
#include "tools/importers/gltf/gltf.h"
#include "tools/importers/progress.h"

namespace sinew {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;
constexpr const char* kExportLess = "export it with fewer takes, or without its meshes or textures";

// assimp goes on without an object that it cannot parse, such as a curve, and says so only in its
// log.
struct FirstParseError : Assimp::LogStream {
  void write(const char* line) override {
    const std::string_view text = line;
    // A blend shape may lack normals, and a mesh may be only edges.
    if (text.find(R"("Normals")") != text.npos || text.find(R"("PolygonVertexIndex")") != text.npos)
      return;
    const size_t start = std::min(text.find("FBX-DOM"), text.find("FBX-Parser"));
    if (message.empty() && start != std::string_view::npos)
      message = text.substr(start, text.find('\n') - start);
  }

  std::string message;
};

// A line for each warning and then a GLB; or else the reason that there is none, with no newline.
std::string ConvertWithAssimp(const FbxOutline& outline, const std::string& file) {
  auto* const skipped = new FirstParseError;  // The logger owns it.
  Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0)
      ->attachStream(skipped, Assimp::Logger::Err);
  Assimp::Importer& importer =
      *new Assimp::Importer;  // It goes with the process, which is quicker.
  // Without its helper nodes, assimp leaves channels on nodes that do not exist.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
  // It would take a pose for an empty take, and a joint that has no weights for no joint.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_CAMERAS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_LIGHTS, false);
  const aiScene* scene = importer.ReadFileFromMemory(
      outline.numbered.data(), outline.numbered.size(), aiProcess_Triangulate, "fbx");
  if (scene == nullptr) return "assimp says " + JsonString(importer.GetErrorString(), 200);

  const FbxSkeleton skeleton(*scene, outline.models);
  for (const FbxNode& node : skeleton.nodes()) {
    if (!node.rest.IsFinite()) return "the transform of " + Quoted(node.name) + " is not finite";
  }
  GlbWriter glb;
  skeleton.WriteNodes(glb);
  WriteFbxMeshes(*scene, skeleton, glb);
  std::string answer;
  if (!skipped->message.empty()) {
    answer = "a damaged object is left out, of which assimp says " +
             JsonString(skipped->message, 200) + "; export it again\n";
  }
  for (const std::string& loss : WriteFbxTakes(*scene, skeleton, ClipNameOfFile(file), glb)) {
    answer += loss + '\n';
  }
  return answer + std::move(glb).Finish().value_or("its data is over 4 GiB");
}

absl::Status RefusalOfFailure(ChildFailure failure, const ChildLimits& limits,
                              const std::string& place) {
  switch (failure) {
    case ChildFailure::kNotStarted:
      return Refusal(code::kFileAccess, place,
                     "the system would not start a process to read it in; try again");
    case ChildFailure::kOutOfMemory:
      return Refusal(code::kLimitExceeded, place,
                     absl::StrFormat("reading it goes over the limit of %d MiB of memory; %s",
                                     limits.memory_bytes / kMebibyte, kExportLess));
    case ChildFailure::kOutOfTime:
      return Refusal(code::kLimitExceeded, place,
                     absl::StrFormat("reading it goes over the limit of %d s for a file of its "
                                     "size, so it is likely damaged; export it again",
                                     limits.cpu_time.count()));
    case ChildFailure::kCrashed:
      break;
  }
  return Refusal(code::kMalformed, place,
                 "it is damaged in a way that assimp cannot read; export it again");
}

}  // namespace

bool IsFbx(const File& file) { return StartsAsFbx(file.bytes) || ExtensionOf(file.name) == ".fbx"; }

absl::StatusOr<File> FbxToGlb(const File& file, ProblemList& warnings, const FbxLimits& limits) {
  const std::string place = PlaceInFile(file.name);
  if (file.bytes.size() > limits.file_bytes) {
    return Refusal(code::kLimitExceeded, place,
                   absl::StrFormat("it is over the limit of %d MiB for an FBX; %s",
                                   limits.file_bytes / kMebibyte, kExportLess));
  }
  const absl::StatusOr<FbxOutline> outline = OutlineFbx(file);
  if (!outline.ok()) return outline.status();

  const ChildLimits child = {
      .memory_bytes = limits.memory_bytes,
      .cpu_time = limits.cpu_time + std::chrono::seconds(file.bytes.size() / kMebibyte)};
  ChildResult result =
      RunInChildProcess([&] { return ConvertWithAssimp(*outline, file.name); }, child,
                        [&] { ImportProgress::Report("reading " + Printable(file.name)); });
  if (const auto* failure = std::get_if<ChildFailure>(&result)) {
    return RefusalOfFailure(*failure, child, place);
  }
  File glb = {.name = file.name, .bytes = std::get<std::string>(std::move(result))};
  while (!IsGlb(glb)) {
    const size_t end = glb.bytes.find('\n');
    if (end == std::string::npos)
      return Refusal(code::kMalformed, place, glb.bytes + "; export it again");
    warnings.push_back(WarningAt(code::kLeftOut, place, glb.bytes.substr(0, end)));
    glb.bytes.erase(0, end + 1);
  }
  warnings.insert(warnings.end(), outline->warnings.begin(), outline->warnings.end());
  return glb;
}

absl::StatusOr<File> ReadAsGltf(const std::string& path) {
  absl::StatusOr<File> file = ReadFile(path);
  if (file.ok() && HasUtf16Mark(file->bytes)) file = DecodeText(*file);
  if (!file.ok() || !IsFbx(*file)) return file;
  ProblemList the_import_gave_these;
  return FbxToGlb(*file, the_import_gave_these);
}

absl::StatusOr<ImportedRig> ImportFbx(const File& file, ClipChoice& choice,
                                      BodyMeshReader& read_mesh) {
  ProblemList warnings;
  absl::StatusOr<File> converted = FbxToGlb(file, warnings);
  if (!converted.ok()) return converted.status();
  const auto glb = std::make_shared<const File>(*std::move(converted));
  BodyMeshReader read_glb_mesh;
  absl::StatusOr<ImportedRig> imported = ImportGlb(*glb, choice, read_glb_mesh);
  if (!imported.ok()) return imported;
  imported->warnings.insert(imported->warnings.end(), warnings.begin(), warnings.end());
  if (read_glb_mesh) {
    // It reads from `glb`.
    read_mesh = [glb, read_glb_mesh](uint64_t max_triangles) {
      return read_glb_mesh(max_triangles);
    };
  }
  return imported;
}

}  // namespace sinew

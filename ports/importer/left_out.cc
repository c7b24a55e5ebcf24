// Refusals, in place of the readers whose libraries would more than double the module's size.
#include <google/protobuf/util/json_util.h>

#include "tools/importers/fbx/fbx.h"
#include "tools/importers/refusal.h"
#include "tools/importers/urdf/urdf.h"
#include "tools/importers/urdf/xml.h"

namespace sinew {
namespace {

absl::Status NeedsTheCommand(const File& file) {
  return Refusal(code::kWrongFormat, PlaceInFile(file.name),
                 "importRig reads neither FBX nor URDF; export it as glTF, or use `sinew import`");
}

}  // namespace

bool IsFbx(const File& file) {
  return ExtensionOf(file.name) == ".fbx" || file.bytes.starts_with("Kaydara FBX");
}

absl::StatusOr<ImportedRig> ImportFbx(const File& file, ClipChoice& /*choice*/,
                                      BodyMeshReader& /*read_mesh*/) {
  return NeedsTheCommand(file);
}

bool IsXml(const File& file) {
  return ExtensionOf(file.name) == ".urdf" || file.bytes.starts_with("<?xml");
}

absl::StatusOr<ImportedRig> ImportUrdf(const File& file) { return NeedsTheCommand(file); }

}  // namespace sinew

namespace google::protobuf::util {

// A rig file needs it only for the settings of custom types, which WebAssembly cannot have.
Status JsonStringToMessage(StringPiece /*input*/, Message* /*message*/,
                           const JsonParseOptions& /*options*/) {
  return UnimplementedError("");
}

}  // namespace google::protobuf::util

#include "server/restore.h"

#include "server/wire.h"
#include "sinew/v1/saved_scene.pb.h"

namespace sinew {

absl::StatusOr<std::unique_ptr<Scene>> RestoreScene(const Runtime& runtime,
                                                    std::string_view snapshot) {
  const absl::StatusOr<std::string_view> contents = Scene::OpenSnapshot(snapshot);
  if (!contents.ok()) return contents.status();
  const grpc::Slice slice(contents->data(), contents->size(), grpc::Slice::STATIC_SLICE);
  grpc::ByteBuffer bytes(&slice, 1);
  const auto saved = Decode<v1::SavedScene>(bytes, runtime.options.limits);
  if (absl::IsInvalidArgument(saved.status())) return Scene::NotASnapshot();
  if (!saved.ok()) return saved.status();
  return Scene::Restore(**saved, runtime.scene_options());
}

}  // namespace sinew

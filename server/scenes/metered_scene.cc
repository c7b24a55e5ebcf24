#include "server/scenes/metered_scene.h"

#include <algorithm>
#include <utility>

#include "server/transport/wire.h"
#include "sinew/v1/saved_scene.pb.h"
#include "solvers/scene/scene_internals.h"

namespace sinew {
namespace {

uint64_t MostBytes(const v1::Scene& description, const Limits& limits) {
  return Scene::MostBytes(description, limits);
}

uint64_t MostBytes(const v1::SavedScene& saved, const Limits& limits) {
  return SceneInternals::MostBytes(saved, limits);
}

}  // namespace
namespace {

// A copy is a message first, and then bytes.
constexpr uint64_t kCopyFactor = 2;

// Growth stops a tenth short of a share, which leaves room for two such copies at once.
uint64_t CopyOnDemand(const Account& account, uint64_t bytes) {
  return std::min(kCopyFactor * bytes, account.MemoryShare() / 20);
}

uint64_t Charge(const Account& account, uint64_t bytes) {
  return bytes + kCopyFactor * bytes - CopyOnDemand(account, bytes);
}

}  // namespace

MeteredScene::MeteredScene(Account& account, std::unique_ptr<Scene> scene, Claim memory)
    : account_(account), memory_(std::move(memory)), scene_(std::move(scene)) {
  Settle();
}

void MeteredScene::Settle() {
  settled_bytes_ = scene_->memory_bytes();
  copy_bytes_ = CopyOnDemand(account_, settled_bytes_);
  memory_.Set(Charge(account_, settled_bytes_));
}

template <typename Source, typename Make>
absl::StatusOr<MeteredScene> MeteredScene::Build(const Site& site, const Source& source,
                                                 Make make) {
  const Limits& limits = site.options.engine_limits;
  absl::StatusOr<Claim> memory =
      Claim::Take(site.account, Resource::kMemory, Charge(site.account, MostBytes(source, limits)),
                  Priority::kNewWork);
  if (!memory.ok()) return memory.status();
  absl::StatusOr<std::unique_ptr<Scene>> scene =
      make(SceneOptions{.pool = site.helpers, .types = site.options.types, .limits = limits});
  if (!scene.ok()) return scene.status();
  return MeteredScene(site.account, *std::move(scene), *std::move(memory));
}

absl::StatusOr<MeteredScene> MeteredScene::Create(const Site& site, const v1::Scene& description) {
  return Build(site, description,
               [&](const SceneOptions& options) { return Scene::Create(description, options); });
}

absl::StatusOr<MeteredScene> MeteredScene::Restore(const Site& site, std::string_view snapshot) {
  const absl::StatusOr<std::string_view> contents = SceneInternals::OpenSnapshot(snapshot);
  if (!contents.ok()) return contents.status();
  const grpc::Slice slice(contents->data(), contents->size(), grpc::Slice::STATIC_SLICE);
  grpc::ByteBuffer bytes(&slice, 1);
  const auto saved = Decode<v1::SavedScene>(bytes, site.account, Priority::kNewWork);
  if (absl::IsInvalidArgument(saved.status())) return SceneInternals::NotASnapshot();
  if (!saved.ok()) return saved.status();
  return Build(site, **saved, [&](const SceneOptions& options) {
    return SceneInternals::Restore(**saved, options);
  });
}

absl::StatusOr<const v1::Frame*> MeteredScene::Step(const v1::Tick& tick) {
  // A match must be able to go on, with a player joining now and then, when a crowd may not grow.
  constexpr uint64_t kSlightGrowth = 256 << 10;
  const uint64_t growth = scene_->MostGrowth(tick);
  if (growth > 0) {
    const uint64_t more =
        Charge(account_, settled_bytes_ + growth) - Charge(account_, settled_bytes_);
    const Priority priority = growth > kSlightGrowth ? Priority::kGrowth : Priority::kRunning;
    if (absl::Status room = memory_.Add(more, priority); !room.ok()) return room;
  }
  absl::StatusOr<const v1::Frame*> frame = scene_->Step(tick);
  if (growth > 0 || scene_->memory_bytes() != settled_bytes_) Settle();
  return frame;
}

}  // namespace sinew

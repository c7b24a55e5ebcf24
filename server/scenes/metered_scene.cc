#include "server/scenes/metered_scene.h"

#include <algorithm>
#include <utility>

#include "server/transport/wire.h"
#include "sinew/v1/saved_scene.pb.h"
#include "solvers/scene/scene_internals.h"

namespace sinew {
namespace {

// A copy is a message first, and then bytes.
constexpr uint64_t kCopyFactor = 2;

// Growth stops a tenth short of a share, which leaves room for two such copies at once.
uint64_t CopyOnDemand(const TenantQuota& quota, uint64_t bytes) {
  return std::min(kCopyFactor * bytes, quota.MemoryShare() / 20);
}

uint64_t Charge(const TenantQuota& quota, uint64_t bytes) {
  return bytes + kCopyFactor * bytes - CopyOnDemand(quota, bytes);
}

}  // namespace

MeteredScene::MeteredScene(TenantQuota& quota, std::unique_ptr<Scene> scene, Reservation memory)
    : quota_(quota), memory_(std::move(memory)), scene_(std::move(scene)) {
  UpdateCharge();
}

void MeteredScene::UpdateCharge() {
  charged_bytes_ = scene_->memory_bytes();
  copy_bytes_ = CopyOnDemand(quota_, charged_bytes_);
  memory_.Set(Charge(quota_, charged_bytes_));
}

absl::StatusOr<MeteredScene> MeteredScene::Build(const Environment& environment,
                                                 uint64_t most_bytes, MakeScene make) {
  const auto& [options, quota, pool] = environment;
  absl::StatusOr<Reservation> memory =
      Reservation::Take(quota, Resource::kMemory, Charge(quota, most_bytes), Priority::kNewWork);
  if (!memory.ok()) return memory.status();
  absl::StatusOr<std::unique_ptr<Scene>> scene =
      make({.pool = pool, .types = options.types, .limits = options.engine_limits});
  if (!scene.ok()) return scene.status();
  return MeteredScene(quota, *std::move(scene), *std::move(memory));
}

absl::StatusOr<MeteredScene> MeteredScene::Create(const Environment& environment,
                                                  const v1::Scene& description) {
  return Build(environment, Scene::MostBytes(description, environment.options.engine_limits),
               [&](const SceneOptions& options) { return Scene::Create(description, options); });
}

absl::StatusOr<MeteredScene> MeteredScene::Restore(const Environment& environment,
                                                   std::string_view snapshot) {
  const absl::StatusOr<std::string_view> contents = SceneInternals::OpenSnapshot(snapshot);
  if (!contents.ok()) return contents.status();
  const grpc::Slice slice(contents->data(), contents->size(), grpc::Slice::STATIC_SLICE);
  grpc::ByteBuffer bytes(&slice, 1);
  const auto saved = Decode<v1::SavedScene>(bytes, environment.quota, Priority::kNewWork);
  if (absl::IsInvalidArgument(saved.status())) return SceneInternals::NotASnapshot();
  if (!saved.ok()) return saved.status();
  const uint64_t most_bytes = SceneInternals::MostBytes(**saved, environment.options.engine_limits);
  return Build(environment, most_bytes, [&](const SceneOptions& options) {
    return SceneInternals::Restore(**saved, options);
  });
}

absl::StatusOr<const v1::Frame*> MeteredScene::Step(const v1::Tick& tick) {
  // A match must be able to go on, with a player joining now and then, when a crowd may not grow.
  constexpr uint64_t kSlightGrowth = 256 << 10;
  const uint64_t growth = scene_->MostGrowth(tick);
  if (growth > 0) {
    const uint64_t more = Charge(quota_, charged_bytes_ + growth) - Charge(quota_, charged_bytes_);
    const Priority priority = growth > kSlightGrowth ? Priority::kGrowth : Priority::kRunning;
    if (absl::Status memory = memory_.Add(more, priority); !memory.ok()) return memory;
  }
  absl::StatusOr<const v1::Frame*> frame = scene_->Step(tick);
  if (growth > 0 || scene_->memory_bytes() != charged_bytes_) UpdateCharge();
  return frame;
}

}  // namespace sinew

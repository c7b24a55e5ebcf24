#include "server/scenes/scene_table.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "server/monitoring/log.h"
#include "server/transport/status.h"
#include "solvers/base/limits.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

constexpr uint32_t kDefaultPageSize = 100;
constexpr uint32_t kMaxPageSize = 1000;
constexpr absl::string_view kPageTokenMark = "after:";
constexpr size_t kExpiredIdsKept = 10'000;

absl::Status SceneExpired(const std::string& id) {
  return absl::NotFoundError(
      absl::StrFormat("scene-expired: the lease of scene %s ran out, and it was freed; restore it, "
                      "and keep a stream "
                      "open or send heartbeats, or raise its lease_seconds",
                      Quoted(id)));
}

std::string ToPageToken(const std::string& last_id) {
  return absl::WebSafeBase64Escape(std::string(kPageTokenMark) + last_id);
}

// The id that the page comes after.
absl::StatusOr<std::string> FromPageToken(const std::string& token) {
  if (token.empty()) return token;
  if (std::string plain; absl::WebSafeBase64Unescape(token, &plain)) {
    if (absl::string_view id = plain; absl::ConsumePrefix(&id, kPageTokenMark)) {
      return std::string(id);
    }
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "malformed: page_token: %s is not an answer's next_page_token", Quoted(token)));
}

}  // namespace

std::string SceneTable::GenerateId() {
  std::random_device random;
  return absl::StrFormat("scene-%016x", std::uniform_int_distribution<uint64_t>()(random));
}

absl::StatusOr<MeteredScene> SceneTable::Build(TenantQuota& quota, Source source) const {
  if (runtime_.drain.begun()) return ServerDraining();
  const MeteredScene::Environment environment = {runtime_.options, quota,
                                                 runtime_.workers.parallel_pool()};
  const auto* const* description = std::get_if<const v1::Scene*>(&source);
  absl::StatusOr<MeteredScene> engine =
      description != nullptr
          ? MeteredScene::Create(environment, **description)
          : MeteredScene::Restore(environment, std::get<std::string_view>(source));
  const auto longest_lease = static_cast<double>(quota.limits().lease_seconds);
  if (engine.ok() && (*engine)->settings().lease_seconds() > longest_lease) {
    return quota.Refuse(&ServerLimits::lease_seconds, "shorten the scene's lease_seconds");
  }
  return engine;
}

absl::StatusOr<SceneTable::Created> SceneTable::Add(TenantQuota& quota, const std::string& id,
                                                    Source source,
                                                    HostedScene::OpenFingerprint fingerprint) {
  const uint64_t name_bytes = runtime_.options.engine_limits.name_bytes;
  if (id.size() > name_bytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("limit-exceeded: the scene's id has %d bytes, over %s; shorten it",
                        id.size(), DescribeLimit("name_bytes", name_bytes)));
  }
  std::unique_lock lock(mutex_);
  if (ScenesOf(quota).scenes.contains(id)) return SceneExists(id);
  lock.unlock();

  absl::StatusOr<Reservation> permit = Reservation::Take(quota, Resource::kScenes);
  if (!permit.ok()) return permit.status();
  if (absl::Status load = quota.CheckLoad(); !load.ok()) return load;
  absl::StatusOr<MeteredScene> engine = Build(quota, source);
  if (!engine.ok()) return engine.status();

  lock.lock();
  TenantScenes& tenant = tenants_[&quota];
  if (tenant.scenes.contains(id)) return SceneExists(id);
  Created created{.warnings = (*engine)->warnings()};
  created.scene =
      std::make_shared<HostedScene>(runtime_, quota, id, fingerprint, *std::move(engine));
  tenant.scenes.emplace(id, Entry{created.scene, *std::move(permit)});
  std::erase(tenant.expired, id);
  return created;
}

absl::StatusOr<std::shared_ptr<HostedScene>> SceneTable::Find(const Caller& caller,
                                                              const std::string& id) const {
  if (id.empty()) return absl::InvalidArgumentError("missing: id: give the scene's id");
  if (absl::Status route = caller.CheckRoute(id); !route.ok()) return route;
  const std::lock_guard lock(mutex_);
  const TenantScenes& tenant = ScenesOf(caller.quota());
  if (const auto found = tenant.scenes.find(id); found != tenant.scenes.end()) {
    return found->second.scene;
  }
  if (std::ranges::find(tenant.expired, id) != tenant.expired.end()) return SceneExpired(id);
  return absl::NotFoundError(absl::StrFormat(
      "unknown-scene: this server has no scene %s; ListScenes has its ids, and Tick.open or "
      "CreateScene makes one",
      Quoted(id)));
}

absl::StatusOr<v1::ListScenesResponse> SceneTable::List(
    const TenantQuota& quota, const v1::ListScenesRequest& request) const {
  const absl::StatusOr<std::string> after = FromPageToken(request.page_token());
  if (!after.ok()) return after.status();
  const size_t size =
      request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);

  v1::ListScenesResponse response;
  std::vector<std::shared_ptr<HostedScene>> page;
  {
    const std::lock_guard lock(mutex_);
    const std::map<std::string, Entry>& scenes = ScenesOf(quota).scenes;
    auto next = scenes.upper_bound(*after);
    for (; next != scenes.end() && page.size() < size; ++next) page.push_back(next->second.scene);
    if (next != scenes.end()) response.set_next_page_token(ToPageToken(page.back()->id()));
  }
  for (const std::shared_ptr<HostedScene>& scene : page) *response.add_scenes() = scene->Info();
  return response;
}

std::vector<std::shared_ptr<HostedScene>> SceneTable::All() const {
  std::vector<std::shared_ptr<HostedScene>> all;
  const std::lock_guard lock(mutex_);
  for (const auto& [quota, tenant] : tenants_) {
    for (const auto& [id, entry] : tenant.scenes) all.push_back(entry.scene);
  }
  return all;
}

void SceneTable::Delete(HostedScene& scene) {
  if (!Remove(scene, /*expired=*/false)) return;
  scene.Close(absl::NotFoundError(
      absl::StrFormat("scene-deleted: scene %s was deleted", Quoted(scene.id()))));
}

void SceneTable::Expire(HostedScene& scene) {
  if (scene.HasWriter()) scene.Renew();
  if (!scene.LeaseHasExpired() || !Remove(scene, /*expired=*/true)) return;
  scene.Close(SceneExpired(scene.id()));
  runtime_.metrics.scenes_expired.Increment();
  Log(LogLevel::kInfo, "expired", {{"scene", scene.id()}, {"tenant", scene.quota().tenant()}});
}

const SceneTable::TenantScenes& SceneTable::ScenesOf(const TenantQuota& quota) const {
  static const TenantScenes kEmpty;
  const auto found = tenants_.find(&quota);
  return found == tenants_.end() ? kEmpty : found->second;
}

bool SceneTable::Remove(const HostedScene& scene, bool expired) {
  const std::lock_guard lock(mutex_);
  TenantScenes& tenant = tenants_[&scene.quota()];
  const auto found = tenant.scenes.find(scene.id());
  if (found == tenant.scenes.end() || found->second.scene.get() != &scene) return false;
  tenant.scenes.erase(found);
  if (expired) tenant.expired.push_back(scene.id());
  if (tenant.expired.size() > kExpiredIdsKept) tenant.expired.pop_front();
  return true;
}

}  // namespace sinew

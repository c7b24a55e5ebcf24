#include "server/scenes/scene_table.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <ranges>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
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
constexpr size_t kEndedScenesKept = 10'000;

absl::Status SceneExpired(const std::string& id) {
  return absl::NotFoundError(absl::StrFormat(
      "scene-expired: the lease of scene %s ran out, and it was freed; restore it, and keep a "
      "stream open or send heartbeats, or raise its lease_seconds",
      Quoted(id)));
}

// Of several scenes of one id, for a call that gives no identity. A copy that a failover left
// behind has no writer.
absl::StatusOr<ScenePointer> Choose(std::vector<ScenePointer> scenes, const SceneName& name) {
  const auto is_plain = [](const ScenePointer& scene) { return scene->identity().empty(); };
  std::erase_if(scenes,
                [&](const ScenePointer& scene) { return !is_plain(scene) && !scene->HasWriter(); });
  if (scenes.size() == 1) return scenes.front();
  if (const auto plain = std::ranges::find_if(scenes, is_plain);
      name.writes && plain != scenes.end())
    return *plain;
  return absl::FailedPreconditionError(
      absl::StrFormat("ambiguous-scene: a failover has brought a second scene %s to this server; "
                      "give each match an "
                      "id of its own",
                      Quoted(name.id)));
}

v1::SceneInfo WithCosts(v1::SceneInfo info, const SceneCosts& costs) {
  info.set_cpu_share(costs.cpu_share);
  info.set_memory_bytes(costs.memory_bytes);
  return info;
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

absl::StatusOr<std::shared_ptr<MeteredScene>> SceneTable::Build(TenantQuota& quota,
                                                                SceneSource source,
                                                                Priority priority) const {
  if (runtime_.drain.begun()) return ServerDraining();
  auto engine = MeteredScene::Build(runtime_, quota, source, priority);
  const auto longest_lease = static_cast<double>(quota.limits().lease_seconds);
  if (engine.ok() && (*engine)->scene().settings().lease_seconds() > longest_lease) {
    return quota.Refuse(&ServerLimits::lease_seconds, "shorten the scene's lease_seconds");
  }
  return engine;
}

absl::StatusOr<SceneTable::Newcomer> SceneTable::BuildNew(const SceneName& name, SceneSource source,
                                                          Arrival arrival) const {
  const uint64_t name_bytes = runtime_.options.engine_limits.name_bytes;
  if (name.id.size() > name_bytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("limit-exceeded: the scene's id has %d bytes, over %s; shorten it",
                        name.id.size(), DescribeLimit("name_bytes", name_bytes)));
  }
  absl::StatusOr<Reservation> permit = Reservation::Take(name.quota, Resource::kScenes);
  if (!permit.ok()) return permit.status();
  // All the scenes of a full server must fit an empty one.
  auto engine = Build(name.quota, source,
                      arrival == Arrival::kHasRun ? Priority::kRunning : Priority::kNewWork);
  if (!engine.ok()) return engine.status();
  return Newcomer{*std::move(engine), *std::move(permit)};
}

absl::StatusOr<ScenePointer> SceneTable::Add(const SceneName& name, const Lineage& lineage,
                                             Newcomer newcomer, Arrival arrival) {
  const std::lock_guard lock(mutex_);
  if (closed_) return ServerStopping();
  TenantScenes& tenant = tenants_[&name.quota];
  const auto [first, end] = tenant.scenes.equal_range(name.id);
  const auto clashes = [&](const auto& entry) {
    return arrival == Arrival::kNew || entry.second.scene->identity() == lineage.identity();
  };
  if (std::any_of(first, end, clashes)) return SceneExists(name.id);
  // It may have been deleted while it was being built.
  if (absl::Status missing = tenant.WhyMissing({name.quota, name.id, lineage.identity()});
      WasDeleted(missing)) {
    return missing;
  }
  auto scene =
      std::make_shared<HostedScene>(runtime_, name.quota, name.id, lineage,
                                    std::move(newcomer.engine), arrival == Arrival::kHasRun);
  tenant.scenes.emplace(name.id, Entry{scene, std::move(newcomer.permit)});
  std::erase_if(tenant.ended, [&](const Ended& ended) {
    return ended.ending == Ending::kExpired && ended.id == name.id;
  });
  return scene;
}

absl::StatusOr<ScenePointer> SceneTable::Find(const SceneName& name) const {
  std::unique_lock lock(mutex_);
  if (closed_) return ServerStopping();
  const TenantScenes& tenant = ScenesOf(name.quota);
  const auto [first, end] = tenant.scenes.equal_range(name.id);
  std::vector<ScenePointer> found;
  for (const auto& [id, entry] : std::ranges::subrange(first, end)) {
    if (name.identity.empty() || name.identity == entry.scene->identity())
      found.push_back(entry.scene);
  }
  if (found.empty()) return tenant.WhyMissing(name);
  lock.unlock();
  return found.size() == 1 ? found.front() : Choose(std::move(found), name);
}

absl::StatusOr<v1::ListScenesResponse> SceneTable::List(
    const TenantQuota& quota, const v1::ListScenesRequest& request) const {
  const size_t size =
      request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);
  if (request.order() == v1::ListScenesRequest::ID)
    return ListById(quota, request.page_token(), size);
  if (!v1::ListScenesRequest::Order_IsValid(request.order())) {
    return absl::InvalidArgumentError(
        absl::StrFormat("out-of-range: order: it is %d; give ID, CPU or MEMORY", request.order()));
  }
  if (!request.page_token().empty()) {
    return absl::InvalidArgumentError(
        "conflict: page_token: costs keep changing, so that order has one page; raise page_size");
  }
  return ListByCost(quota, request.order(), size);
}

absl::StatusOr<v1::ListScenesResponse> SceneTable::ListById(const TenantQuota& quota,
                                                            const std::string& page_token,
                                                            size_t size) const {
  const absl::StatusOr<std::string> after = FromPageToken(page_token);
  if (!after.ok()) return after.status();
  v1::ListScenesResponse response;
  std::vector<ScenePointer> page;
  {
    const std::lock_guard lock(mutex_);
    const auto& scenes = ScenesOf(quota).scenes;
    auto next = scenes.upper_bound(*after);
    // Scenes of one id stay on one page.
    for (; next != scenes.end() && (page.size() < size || next->first == page.back()->id());
         ++next) {
      page.push_back(next->second.scene);
    }
    if (next != scenes.end()) response.set_next_page_token(ToPageToken(page.back()->id()));
  }
  for (const ScenePointer& scene : page)
    *response.add_scenes() = WithCosts(scene->Info(), scene->Costs());
  return response;
}

v1::ListScenesResponse SceneTable::ListByCost(const TenantQuota& quota,
                                              v1::ListScenesRequest::Order order,
                                              size_t size) const {
  std::vector<ScenePointer> scenes;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, entry] : ScenesOf(quota).scenes) scenes.push_back(entry.scene);
  }
  // Each cost is read once, since it may change meanwhile. Equal ones stay in the order of ids.
  std::vector<std::pair<SceneCosts, const HostedScene*>> ranked;
  for (const ScenePointer& scene : scenes) ranked.emplace_back(scene->Costs(), scene.get());
  std::ranges::stable_sort(ranked, std::greater(), [&](const auto& entry) {
    return order == v1::ListScenesRequest::CPU ? entry.first.cpu_share
                                               : static_cast<double>(entry.first.memory_bytes);
  });
  v1::ListScenesResponse response;
  for (const auto& [costs, scene] : ranked | std::views::take(size))
    *response.add_scenes() = WithCosts(scene->Info(), costs);
  return response;
}

std::vector<ScenePointer> SceneTable::All() const {
  std::vector<ScenePointer> all;
  const std::lock_guard lock(mutex_);
  for (const auto& [quota, tenant] : tenants_) {
    for (const auto& [id, entry] : tenant.scenes) all.push_back(entry.scene);
  }
  return all;
}

void SceneTable::Remove(const ScenePointer& scene, Ending ending, std::function<void()> then) {
  const std::string& id = scene->id();
  {
    const std::lock_guard lock(mutex_);
    TenantScenes& tenant = tenants_[&scene->quota()];
    const auto [first, end] = tenant.scenes.equal_range(id);
    const auto found =
        std::find_if(first, end, [&](const auto& entry) { return entry.second.scene == scene; });
    if (found != end) {
      tenant.scenes.erase(found);
      tenant.Remember({id, scene->identity(), ending});
    }
  }
  scene->Shut(ending == Ending::kDeleted   ? SceneDeleted(id)
              : ending == Ending::kExpired ? SceneExpired(id)
                                           : Superseded(id));
  scene->Dispatch(scene->QueueForReads(), [then = std::move(then)](HostedScene& shut) {
    shut.Close();
    then();
  });
}

void SceneTable::NoteDeleted(const SceneName& name) {
  const std::lock_guard lock(mutex_);
  tenants_[&name.quota].Remember({name.id, name.identity, Ending::kDeleted});
}

void SceneTable::Expire(const ScenePointer& scene) {
  if (scene->HasWriter()) scene->Renew();
  if (scene->LeaseLeft() >= SteadyClock::duration::zero() || !scene->CheckOpen().ok()) return;
  Remove(scene, Ending::kExpired);
  runtime_.metrics.scenes_expired.Increment();
  Log(LogLevel::kInfo, "expired", {{"scene", scene->id()}, {"tenant", scene->quota().tenant()}});
}

std::vector<ScenePointer> SceneTable::Close() {
  {
    const std::lock_guard closing(closing_);
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  return All();
}

absl::StatusOr<std::shared_lock<std::shared_mutex>> SceneTable::KeepOpen() {
  std::shared_lock open(closing_);
  if (closed_) return ServerStopping();
  return open;
}

void SceneTable::TenantScenes::Remember(Ended scene) {
  // With no identity, nothing could tell a deleted scene's writer from a new one.
  const bool deleted = scene.ending == Ending::kDeleted && !scene.identity.empty();
  if (!deleted && scene.ending != Ending::kExpired) return;
  ended.push_front(std::move(scene));
  if (ended.size() > kEndedScenesKept) ended.pop_back();
}

absl::Status SceneTable::TenantScenes::WhyMissing(const SceneName& name) const {
  for (const auto& [id, identity, ending] : ended) {
    if (id != name.id) continue;
    if (ending == Ending::kDeleted && identity == name.identity) return SceneDeleted(id);
    if (ending == Ending::kExpired && (name.identity.empty() || identity == name.identity))
      return SceneExpired(id);
  }
  return absl::NotFoundError(absl::StrFormat(
      "unknown-scene: this server has no scene %s; ListScenes has its ids, and Tick.open or "
      "CreateScene makes one",
      Quoted(name.id)));
}

const SceneTable::TenantScenes& SceneTable::ScenesOf(const TenantQuota& quota) const {
  static const TenantScenes kEmpty;
  const auto found = tenants_.find(&quota);
  return found == tenants_.end() ? kEmpty : found->second;
}

absl::Status SceneDeleted(const std::string& id) {
  return absl::NotFoundError(absl::StrFormat("scene-deleted: scene %s was deleted", Quoted(id)));
}

bool WasDeleted(const absl::Status& missing) {
  return absl::StartsWith(missing.message(), "scene-deleted");
}

}  // namespace sinew

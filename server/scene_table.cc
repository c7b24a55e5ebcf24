#include "server/scene_table.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "server/status.h"
#include "solvers/core/text.h"

namespace sinew {
namespace {

constexpr uint32_t kDefaultPageSize = 100;
constexpr uint32_t kMaxPageSize = 1000;
constexpr absl::string_view kPageTokenMark = "after:";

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

std::string SceneTable::MakeUpId() {
  std::random_device random;
  return absl::StrFormat("scene-%016x", std::uniform_int_distribution<uint64_t>()(random));
}

absl::StatusOr<SceneTable::Created> SceneTable::Create(const std::string& id,
                                                       const v1::Scene& description,
                                                       HostedScene::Opening opening) {
  return Add(id, [&] { return Scene::Create(description, runtime_.scene_options()); }, opening);
}

absl::StatusOr<SceneTable::Created> SceneTable::Add(
    const std::string& id, absl::FunctionRef<absl::StatusOr<std::unique_ptr<Scene>>()> make,
    HostedScene::Opening opening) {
  const uint64_t name_bytes = runtime_.options.engine_limits.name_bytes;
  if (id.size() > name_bytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("limit-exceeded: the scene's id has %d bytes, and the limit on name_bytes "
                        "is %d; shorten it",
                        id.size(), name_bytes));
  }
  std::unique_lock lock(mutex_);
  if (absl::Status room = CheckRoomFor(id); !room.ok()) return room;
  lock.unlock();

  absl::StatusOr<std::unique_ptr<Scene>> engine = make();
  if (!engine.ok()) return engine.status();
  Created created{.warnings = (*engine)->warnings()};
  created.scene = std::make_shared<HostedScene>(runtime_, id, opening, *std::move(engine));

  lock.lock();
  if (absl::Status room = CheckRoomFor(id); !room.ok()) return room;
  scenes_.emplace(id, created.scene);
  runtime_.metrics.scenes.Increment();
  return created;
}

absl::StatusOr<std::shared_ptr<HostedScene>> SceneTable::Find(const std::string& id) const {
  if (id.empty()) return absl::InvalidArgumentError("missing: id: give the scene's id");
  const std::lock_guard lock(mutex_);
  if (const auto found = scenes_.find(id); found != scenes_.end()) return found->second;
  return absl::NotFoundError(absl::StrFormat(
      "unknown-scene: this server has no scene %s; create it with Tick.open or CreateScene",
      Quoted(id)));
}

absl::StatusOr<v1::ListScenesResponse> SceneTable::List(
    const v1::ListScenesRequest& request) const {
  const absl::StatusOr<std::string> after = FromPageToken(request.page_token());
  if (!after.ok()) return after.status();
  const size_t size =
      request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);

  v1::ListScenesResponse response;
  std::vector<std::shared_ptr<HostedScene>> page;
  {
    const std::lock_guard lock(mutex_);
    auto next = scenes_.upper_bound(*after);
    for (; next != scenes_.end() && page.size() < size; ++next) page.push_back(next->second);
    if (next != scenes_.end()) response.set_next_page_token(ToPageToken(page.back()->id()));
  }
  for (const std::shared_ptr<HostedScene>& scene : page) *response.add_scenes() = scene->Info();
  return response;
}

void SceneTable::Delete(HostedScene& scene) {
  {
    const std::lock_guard lock(mutex_);
    const auto found = scenes_.find(scene.id());
    if (found == scenes_.end() || found->second.get() != &scene) return;
    scenes_.erase(found);
    runtime_.metrics.scenes.Decrement();
  }
  scene.Close();
}

absl::Status SceneTable::CheckRoomFor(const std::string& id) const {
  if (scenes_.contains(id)) return SceneExists(id);
  const uint64_t limit = runtime_.options.limits.scenes;
  if (scenes_.size() >= limit)
    return LimitExceeded("scenes", limit, "delete one, or use another server");
  return absl::OkStatus();
}

}  // namespace sinew

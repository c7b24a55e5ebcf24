#include "server/scenes/metered_scene.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/format/seal.h"

namespace sinew {

MeteredScene::MeteredScene(Runtime runtime, TenantQuota& quota)
    : runtime_(runtime),
      quota_(quota),
      held_(quota, Resource::kMemory),
      spare_(std::make_shared<Reservation>(quota, Resource::kMemory)),
      borrowed_(quota, Resource::kMemory) {}

absl::StatusOr<std::shared_ptr<MeteredScene>> MeteredScene::Build(Runtime runtime,
                                                                  TenantQuota& quota,
                                                                  SceneSource source,
                                                                  Priority priority) {
  std::shared_ptr<MeteredScene> metered(new MeteredScene(runtime, quota));
  const SceneOptions options = {.types = runtime.options.types,
                                .limits = runtime.options.engine_limits,
                                .host = metered.get()};
  metered->building_ = priority;
  absl::StatusOr<std::unique_ptr<Scene>> scene;
  if (const auto* snapshot = std::get_if<std::string_view>(&source)) {
    // The room that is kept for running scenes is of no use where there are none.
    if (quota.Held(Resource::kScenes) <= 1) metered->building_ = Priority::kRunning;
    metered->snapshot_in_hand_ = snapshot->size();
    metered->restoring_ = true;
    scene = Scene::Restore(*snapshot, options);
  } else {
    scene = Scene::Create(*std::get<const v1::Scene*>(source), options);
  }
  if (!scene.ok()) return scene.status();
  metered->scene_ = *std::move(scene);
  metered->borrowed_.Set(0);
  // Now with the room for its snapshot.
  const Footprint made = metered->scene_->footprint();
  metered->restoring_ = false;
  if (absl::Status room = metered->Grow(made); !room.ok()) return room;
  metered->Settle(made);
  metered->building_.reset();
  metered->snapshot_in_hand_ = 0;
  return metered;
}

absl::StatusOr<const v1::Frame*> MeteredScene::Step(const v1::Tick& tick) {
  absl::StatusOr<const v1::Frame*> frame = scene_->Step(tick);
  stepped_ = stepped_ || frame.ok();
  if (const Footprint now = scene_->footprint(); now != settled_ || held_.amount() != now.held)
    Settle(now);
  return frame;
}

absl::StatusOr<Room> MeteredScene::RoomToSave(bool refusable) {
  Room room = {Reservation(quota_, Resource::kMemory)};
  if (spare_.use_count() == 1) room.lent = spare_;
  const uint64_t more = settled_.saved - std::min(settled_.saved, room.lent ? spare_->amount() : 0);
  if (!refusable) room.memory.Set(more);
  absl::Status added =
      room.memory.Add(more - room.memory.amount(), ForMessage(more, Priority::kRunning));
  if (!added.ok()) return added;
  return room;
}

Room MeteredScene::TakeRoom() {
  return {std::exchange(borrowed_, Reservation(quota_, Resource::kMemory))};
}

absl::Status MeteredScene::Grow(const Footprint& total) {
  // A match must be able to go on, with a player joining now and then, when a crowd may not grow.
  constexpr uint64_t kSlightGrowth = 256 << 10;
  if (absl::Status movable = CheckMovable(total); !movable.ok()) return movable;
  const uint64_t needed = total.held + (restoring_ ? 0 : SpareFor(total));
  const uint64_t more = needed - std::min(needed, held_.amount() + spare_->amount());
  if (more == 0) return absl::OkStatus();
  return held_.Add(
      more, building_.value_or(more > kSlightGrowth ? Priority::kGrowth : Priority::kSlightGrowth));
}

absl::Status MeteredScene::Borrow(uint64_t bytes) {
  return borrowed_.Add(
      bytes, building_.value_or(ForMessage(borrowed_.amount() + bytes, Priority::kGrowth)));
}

void MeteredScene::ParallelFor(size_t count, size_t grain,
                               absl::FunctionRef<void(size_t, size_t)> body) {
  if (stepped_) return runtime_.workers.ParallelFor(count, grain, body);
  const std::chrono::nanoseconds before = runtime_.clock.ThreadCpuTime();
  runtime_.workers.ParallelFor(count, grain, body);
  first_solve_ += runtime_.clock.ThreadCpuTime() - before;
}

// A restore has the snapshot in memory twice as it is parsed. A tick that asks for one has it
// beside the scene and its serialised frame.
absl::Status MeteredScene::CheckMovable(const Footprint& total) const {
  if (snapshot_in_hand_ > 0 || (total.saved <= settled_.saved && total.held <= settled_.held)) {
    return absl::OkStatus();
  }
  const uint64_t to_move = total.saved + std::max(total.saved, total.held + total.frame);
  const uint64_t most = quota_.MemoryShare() / 100 * static_cast<uint64_t>(Priority::kGrowth);
  if (to_move > most) {
    return quota_.Refuse(&ServerLimits::memory_bytes, "ask for less, or split the scene",
                         absl::StrCat(", the scene could then take ", to_move,
                                      " to move to another server, and one scene may take ", most));
  }
  if (total.saved <= kMostSealedBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "limit-exceeded: the scene's snapshot could then be over 2 GiB, and it could not move to "
      "another server; keep less history, or split the scene");
}

// Growth stops a twentieth short of a share, which leaves room for a small snapshot.
uint64_t MeteredScene::SpareFor(const Footprint& total) const {
  return total.saved - std::min(total.saved, quota_.MemoryShare() / 20 + snapshot_in_hand_);
}

void MeteredScene::Settle(const Footprint& now) {
  settled_ = now;
  held_bytes_ = now.held;
  held_.Set(now.held);
  spare_->Set(SpareFor(now));
}

}  // namespace sinew

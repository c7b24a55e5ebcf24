// An engine's scene, and the memory that is reserved for it.
#pragma once

#include <chrono>
#include <memory>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"
#include "server/runtime.h"
#include "server/transport/wire.h"
#include "sinew/engine/scene.h"

namespace sinew {

// What a scene is made from: a description, whose id is not read, or a snapshot.
using SceneSource = std::variant<const v1::Scene*, std::string_view>;

// The scene's host. The engine asks it before it allocates, and a refusal changes nothing, so no
// result ever depends on how full the server is. It lets a scene grow only as far as it could still
// be saved here, and restored on an identical empty server.
class MeteredScene final : private SceneHost {
 public:
  static absl::StatusOr<std::shared_ptr<MeteredScene>> Build(
      Runtime runtime, TenantQuota& quota, SceneSource source,
      Priority priority = Priority::kNewWork);

  absl::StatusOr<const v1::Frame*> Step(const v1::Tick& tick);
  // For a snapshot. A large scene holds most of that all the time, so it can always be saved.
  absl::StatusOr<Room> RoomToSave(bool refusable = true);
  // What calls have borrowed since this was last called, for their answer.
  Room TakeRoom();

  using SceneHost::Stop;
  // Any thread may ask.
  uint64_t held_bytes() const { return held_bytes_; }
  // That, and the room that is kept for its snapshot.
  uint64_t charged_bytes() const { return held_bytes_ + spare_->amount(); }
  // The CPU time of the first tick's solve, on the calling thread.
  std::chrono::nanoseconds first_solve() const { return first_solve_; }
  const Scene& scene() const { return *scene_; }

 private:
  MeteredScene(Runtime runtime, TenantQuota& quota);

  absl::Status Grow(const Footprint& total) override;
  absl::Status Borrow(uint64_t bytes) override;
  void Pause() override { Workers::Pause(); }
  void ParallelFor(size_t count, size_t grain,
                   absl::FunctionRef<void(size_t, size_t)> body) override;

  absl::Status CheckMovable(const Footprint& total) const;
  uint64_t SpareFor(const Footprint& total) const;
  // Makes the reservations what the scene now takes.
  void Settle(const Footprint& now);

  const Runtime runtime_;
  TenantQuota& quota_;
  std::optional<Priority> building_;  // While it is being created or restored.
  uint64_t snapshot_in_hand_ = 0;     // The bytes that it is being restored from.
  bool restoring_ = false;
  bool stepped_ = false;
  std::chrono::nanoseconds first_solve_{};
  Footprint settled_;
  std::atomic<uint64_t> held_bytes_ = 0;
  Reservation held_;
  const std::shared_ptr<Reservation> spare_;  // Shared with the snapshot that is using it.
  Reservation borrowed_;
  std::unique_ptr<Scene> scene_;
};

}  // namespace sinew

// How a scene passes from a draining server to exactly one other.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/monitoring/metrics.h"
#include "server/scheduling/clock.h"
#include "server/store/store.h"
#include "server/store/stored_scene.pb.h"

namespace sinew {

// Each tenant's id has one entry, which only compare-and-swap changes:
//
//   Announce ──▶ LEAVING ── Leave ──▶ WAITING ── Take ──▶ TAKEN
//
// A server that restores or deletes the scene makes the entry TAKEN, whatever its state. So the
// draining server learns that the scene's client has moved it, and leaves no older copy behind. A
// scene that has an identity also gets marks, which outlast its entry: that it was deleted, and the
// epoch at which it was last resumed.
//
// Any thread may use it, and each call blocks. Failures are logged and counted here. After one,
// calls fail at once for a while, so that a store that is down holds up no work.
class Handover {
 public:
  struct Key {
    std::string tenant;
    std::string id;
  };

  struct Entry {
    store::StoredScene scene;
    std::string bytes;  // As the store has it.
  };

  Handover(std::unique_ptr<Store> store, uint64_t server, Metrics& metrics)
      : store_(std::move(store)), server_(server), metrics_(metrics) {}

  std::string name() const { return store_->Name(); }

  struct Announced {
    uint64_t token = 0;  // 0 if a scene that has a better right holds the id's place.
    // Of this scene and another of its id, neither of which has an identity, one had to give way.
    bool clashed = false;
  };
  // What has become of an announced scene. It is forgotten by a store that has lost its contents.
  enum class Standing : uint8_t { kOurs, kTakenAway, kForgotten };

  // For a server that drains.
  absl::StatusOr<Announced> Announce(const Key& key, const store::Lineage& lineage,
                                     std::chrono::milliseconds lease_left,
                                     std::chrono::milliseconds lifetime);
  absl::StatusOr<Standing> StandingOf(const Key& key, uint64_t token);
  // False if the scene was taken away meanwhile.
  absl::StatusOr<bool> Leave(const Key& key, uint64_t token, const store::Lineage& lineage,
                             std::string_view snapshot, std::chrono::milliseconds lease_left);
  absl::Status Withdraw(const Key& key, uint64_t token);
  absl::Status Flush();

  // For any other. Nothing unless the scene is LEAVING or WAITING.
  absl::StatusOr<std::optional<Entry>> Find(const Key& key);
  // DATA_LOSS if a chunk has gone.
  absl::StatusOr<std::string> Read(const Key& key, const Entry& entry);
  // True for just one server, which alone may then serve the scene.
  absl::StatusOr<bool> Take(const Key& key, const Entry& entry);
  // Ends the id's entry if it is of a scene of that identity. With none, it ends any.
  absl::Status Forget(const Key& key, const std::string& identity);

  absl::Status NoteDeleted(const Key& key, const std::string& identity);
  absl::StatusOr<bool> WasDeleted(const Key& key, const std::string& identity);
  absl::Status NoteResumed(const Key& key, const std::string& identity, uint64_t epoch);
  // Whether its writer has since gone on with another copy.
  absl::StatusOr<bool> IsStale(const Key& key, const store::Lineage& lineage);

  // Tries a write, so that a fault is seen before a drain needs the store. It sweeps too.
  void Probe();
  // Lets the next call try the store, though the last one failed.
  void Retry();

 private:
  template <typename Call>
  auto Guarded(Call call) -> decltype(call());
  absl::StatusOr<Entry> Get(const Key& key);
  absl::Status EndEntry(const Key& key,
                        absl::FunctionRef<bool(const store::StoredScene&)> is_meant);
  absl::Status PutMark(const std::string& tenant, const std::string& key, const std::string& value);
  void RemoveChunks(const Key& key, const store::StoredScene& scene);

  const std::unique_ptr<Store> store_;
  const uint64_t server_;
  Metrics& metrics_;
  std::atomic<SteadyClock::time_point> failed_until_;
  std::mutex mutex_;
  // The tokens of scenes that this server tried to take, and never heard whether it had.
  std::set<uint64_t> unconfirmed_;
  std::map<std::string, std::deque<std::string>> marks_;  // The keys of each tenant's.
};

std::chrono::milliseconds LeaseLeft(const store::StoredScene& scene);

}  // namespace sinew

#include "server/store/handover.h"

#include <random>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "server/monitoring/log.h"

namespace sinew {
namespace {

using std::chrono::milliseconds;
using store::StoredScene;

// Redis serves nobody else while it copies a value.
constexpr size_t kChunkBytes = size_t{1} << 20;
// Far longer than a client looks for its scene.
constexpr std::chrono::hours kMarkLifetime(1);
constexpr size_t kMarksForEachTenant = 10'000;
constexpr std::chrono::seconds kRestAfterFailure(2);

// The lengths keep any two different lists of parts apart.
std::string EntryKey(const Handover::Key& key, const std::string& identity = "") {
  return KeyOf(
      absl::StrCat(key.tenant.size(), ":", key.tenant, key.id.size(), ":", key.id, identity));
}

std::string DeletedKey(const Handover::Key& key, const std::string& identity) {
  return EntryKey(key, identity) + ".deleted";
}

std::string ResumedKey(const Handover::Key& key, const std::string& identity) {
  return EntryKey(key, identity) + ".resumed";
}

std::string ChunkKey(const Handover::Key& key, const StoredScene& scene, size_t offset) {
  return absl::StrCat(EntryKey(key), ".", absl::Hex(scene.token()), ".", offset / kChunkBytes);
}

int64_t UnixMilliseconds(milliseconds from_now) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return (std::chrono::duration_cast<milliseconds>(now) + from_now).count();
}

// Of two scenes of one id. A writer that has a claim can rebuild its scene, and of two copies the
// one that was in use last is the live one.
auto RightToPlace(const StoredScene& scene) {
  return std::tuple(scene.lineage().identity().empty(), scene.lease_ends_ms());
}

// Long enough for the server that wrote it to see that it was taken.
milliseconds LifetimeOnceTaken(const StoredScene& scene) {
  return std::max(LeaseLeft(scene), milliseconds(scene.drain_ends_ms() - UnixMilliseconds({})));
}

bool IsHeldBy(const StoredScene& scene, uint64_t token) {
  return scene.state() != StoredScene::TAKEN && scene.token() == token;
}

absl::Status StatusOf(absl::Status status) { return status; }
absl::Status StatusOf(const auto& result) { return result.status(); }

}  // namespace

milliseconds LeaseLeft(const StoredScene& scene) {
  return milliseconds(scene.lease_ends_ms() - UnixMilliseconds({}));
}

template <typename Call>
auto Handover::Guarded(Call call) -> decltype(call()) {
  const auto unavailable = [](absl::string_view why) {
    return absl::UnavailableError(
        absl::StrCat("store-failed: the store of drained scenes ", why, "; try again"));
  };
  if (SteadyClock::now() < failed_until_.load()) return unavailable("has just failed");
  auto result = call();
  const absl::Status status = StatusOf(result);
  if (status.ok()) return result;
  const bool full = absl::IsResourceExhausted(status);
  const char* reason = full ? "full" : absl::IsDeadlineExceeded(status) ? "slow" : "down";
  metrics_.store_failures(reason).Increment();
  metrics_.store_up.Set(0);
  Log(LogLevel::kError, "store-failed",
      {{"store", name()}, {"reason", reason}, {"text", std::string(status.message())}});
  if (full)
    return absl::ResourceExhaustedError("store-failed: the store of drained scenes is full");
  failed_until_ = SteadyClock::now() + kRestAfterFailure;
  return unavailable(absl::StrCat("is ", reason));
}

absl::StatusOr<Handover::Entry> Handover::Get(const Key& key) {
  absl::StatusOr<std::string> bytes = Guarded([&] { return store_->Get(EntryKey(key)); });
  if (!bytes.ok()) return bytes.status();
  Entry entry = {.bytes = *std::move(bytes)};
  if (entry.bytes.empty() || !entry.scene.ParseFromString(entry.bytes)) {
    entry.scene.Clear();
    entry.scene.set_state(StoredScene::TAKEN);  // The place is free.
  }
  return entry;
}

absl::StatusOr<Handover::Announced> Handover::Announce(const Key& key,
                                                       const store::Lineage& lineage,
                                                       milliseconds lease_left,
                                                       milliseconds lifetime) {
  std::random_device random;
  StoredScene own;
  *own.mutable_lineage() = lineage;
  own.set_token(std::uniform_int_distribution<uint64_t>(1)(random));
  own.set_lease_ends_ms(UnixMilliseconds(lease_left));
  own.set_drain_ends_ms(UnixMilliseconds(lifetime));
  while (true) {
    const absl::StatusOr<Entry> present = Get(key);
    if (!present.ok()) return present.status();
    const StoredScene& other = present->scene;
    const bool held = other.state() != StoredScene::TAKEN;
    const bool gives_way = held && RightToPlace(other) > RightToPlace(own);
    StoredScene kept = gives_way ? other : own;
    const bool clashed = held && lineage.identity().empty() && other.lineage().identity().empty();
    if (gives_way && !clashed) return Announced();
    kept.set_contested(clashed);
    const milliseconds kept_for = kept.state() == StoredScene::WAITING ? LeaseLeft(kept) : lifetime;
    const absl::StatusOr<bool> swapped = Guarded([&] {
      return store_->Swap(EntryKey(key), present->bytes, kept.SerializeAsString(), kept_for);
    });
    if (!swapped.ok()) return swapped.status();
    if (!*swapped) continue;
    if (gives_way) return Announced{.clashed = true};
    if (held) Log(LogLevel::kWarning, "displaced", {{"scene", key.id}, {"tenant", key.tenant}});
    if (held) RemoveChunks(key, other);
    return Announced{own.token(), clashed};
  }
}

absl::StatusOr<Handover::Standing> Handover::StandingOf(const Key& key, uint64_t token) {
  const absl::StatusOr<Entry> present = Get(key);
  if (!present.ok()) return present.status();
  if (present->bytes.empty()) return Standing::kForgotten;
  return IsHeldBy(present->scene, token) ? Standing::kOurs : Standing::kTakenAway;
}

absl::StatusOr<bool> Handover::Leave(const Key& key, uint64_t token, const store::Lineage& lineage,
                                     std::string_view snapshot, milliseconds lease_left) {
  // They outlast their entry, so that none goes while it is being read.
  const milliseconds chunk_lifetime = lease_left + std::chrono::minutes(1);
  StoredScene scene;
  scene.set_token(token);
  scene.set_state(StoredScene::WAITING);
  *scene.mutable_lineage() = lineage;
  scene.set_bytes(snapshot.size());
  for (size_t offset = 0; offset < snapshot.size(); offset += kChunkBytes) {
    absl::Status put = Guarded([&] {
      return store_->Put(ChunkKey(key, scene, offset), snapshot.substr(offset, kChunkBytes),
                         chunk_lifetime);
    });
    if (put.ok()) continue;
    RemoveChunks(key, scene);  // A smaller scene may still fit.
    return put;
  }
  scene.set_lease_ends_ms(UnixMilliseconds(lease_left));
  while (true) {
    const absl::StatusOr<Entry> present = Get(key);
    if (!present.ok()) return present.status();
    if (present->bytes.empty()) return absl::UnavailableError("the store has lost its contents");
    if (!IsHeldBy(present->scene, token)) break;
    scene.set_drain_ends_ms(present->scene.drain_ends_ms());
    scene.set_contested(present->scene.contested());
    absl::StatusOr<bool> swapped = Guarded([&] {
      return store_->Swap(EntryKey(key), present->bytes, scene.SerializeAsString(), lease_left);
    });
    if (!swapped.ok() || *swapped) return swapped;
  }
  RemoveChunks(key, scene);
  return false;
}

absl::Status Handover::Withdraw(const Key& key, uint64_t token) {
  return EndEntry(key, [&](const StoredScene& scene) {
    return scene.token() == token && scene.state() == StoredScene::LEAVING;
  });
}

absl::Status Handover::Flush() {
  return Guarded([&] { return store_->Flush(); });
}

absl::StatusOr<std::optional<Handover::Entry>> Handover::Find(const Key& key) {
  absl::StatusOr<Entry> entry = Get(key);
  if (!entry.ok()) return entry.status();
  const std::lock_guard lock(mutex_);
  if (entry->scene.taken_by() == server_ && unconfirmed_.contains(entry->scene.token())) {
    entry->scene.set_state(StoredScene::WAITING);
  }
  if (entry->scene.state() == StoredScene::TAKEN) return std::nullopt;
  return *std::move(entry);
}

absl::StatusOr<std::string> Handover::Read(const Key& key, const Entry& entry) {
  std::string snapshot;
  snapshot.reserve(entry.scene.bytes());
  while (snapshot.size() < entry.scene.bytes()) {
    const absl::StatusOr<std::string> chunk =
        Guarded([&] { return store_->Get(ChunkKey(key, entry.scene, snapshot.size())); });
    if (!chunk.ok()) return chunk.status();
    if (chunk->size() != std::min<uint64_t>(kChunkBytes, entry.scene.bytes() - snapshot.size())) {
      return absl::DataLossError("snapshot-cut-off: the store has lost a part of the scene");
    }
    snapshot += *chunk;
  }
  return snapshot;
}

absl::StatusOr<bool> Handover::Take(const Key& key, const Entry& entry) {
  StoredScene taken = entry.scene;
  taken.set_state(StoredScene::TAKEN);
  taken.set_taken_by(server_);
  absl::StatusOr<bool> swapped = Guarded([&]() -> absl::StatusOr<bool> {
    absl::StatusOr<bool> own = store_->Swap(EntryKey(key), entry.bytes, taken.SerializeAsString(),
                                            LifetimeOnceTaken(taken));
    // Or a loss of power could bring the scene back, as it was before the ticks to come.
    if (absl::Status flushed = own.ok() ? store_->Flush() : absl::OkStatus(); !flushed.ok())
      return flushed;
    return own;
  });
  std::unique_lock lock(mutex_);
  if (!swapped.ok()) {
    unconfirmed_.insert(taken.token());
    return swapped;
  }
  unconfirmed_.erase(taken.token());
  lock.unlock();
  if (*swapped) RemoveChunks(key, taken);
  return swapped;
}

absl::Status Handover::Forget(const Key& key, const std::string& identity) {
  return EndEntry(key, [&](const StoredScene& scene) {
    return identity.empty() || scene.lineage().identity() == identity;
  });
}

absl::Status Handover::EndEntry(const Key& key,
                                absl::FunctionRef<bool(const StoredScene&)> is_meant) {
  while (true) {
    const absl::StatusOr<std::optional<Entry>> entry = Find(key);
    if (!entry.ok() || !*entry || !is_meant((*entry)->scene)) return entry.status();
    const absl::StatusOr<bool> taken = Take(key, **entry);
    if (!taken.ok() || *taken) return taken.status();
  }
}

absl::Status Handover::PutMark(const std::string& tenant, const std::string& key,
                               const std::string& value) {
  absl::Status put = Guarded([&] { return store_->Put(key, value, kMarkLifetime); });
  if (!put.ok()) return put;
  std::unique_lock lock(mutex_);
  std::deque<std::string>& keys = marks_[tenant];
  keys.push_back(key);
  if (keys.size() <= kMarksForEachTenant) return put;
  const std::string oldest = std::move(keys.front());
  keys.pop_front();
  lock.unlock();
  return Guarded([&] { return store_->Put(oldest, "", {}); });
}

absl::Status Handover::NoteDeleted(const Key& key, const std::string& identity) {
  return PutMark(key.tenant, DeletedKey(key, identity), "1");
}

absl::Status Handover::NoteResumed(const Key& key, const std::string& identity, uint64_t epoch) {
  return PutMark(key.tenant, ResumedKey(key, identity), absl::StrCat(epoch));
}

absl::StatusOr<bool> Handover::IsStale(const Key& key, const store::Lineage& lineage) {
  if (lineage.identity().empty()) return false;
  const absl::StatusOr<std::string> mark =
      Guarded([&] { return store_->Get(ResumedKey(key, lineage.identity())); });
  if (!mark.ok()) return mark.status();
  uint64_t epoch = 0;
  return absl::SimpleAtoi(*mark, &epoch) && epoch > lineage.epoch();
}

absl::StatusOr<bool> Handover::WasDeleted(const Key& key, const std::string& identity) {
  const absl::StatusOr<std::string> mark =
      Guarded([&] { return store_->Get(DeletedKey(key, identity)); });
  if (!mark.ok()) return mark.status();
  return !mark->empty();
}

void Handover::Retry() {
  failed_until_ = SteadyClock::time_point();
  store_->Sweep();
}

void Handover::Probe() {
  store_->Sweep();
  const std::string key = absl::StrCat(absl::Hex(server_), ".probe");
  const absl::Status status = Guarded([&] {
    const absl::Status put = store_->Put(key, "1", std::chrono::minutes(1));
    return put.ok() ? store_->Put(key, "", {}) : put;
  });
  metrics_.store_up.Set(status.ok() ? 1 : 0);
}

// What is left after a failure expires.
void Handover::RemoveChunks(const Key& key, const StoredScene& scene) {
  for (size_t offset = 0; offset < scene.bytes(); offset += kChunkBytes) {
    if (!Guarded([&] { return store_->Put(ChunkKey(key, scene, offset), "", {}); }).ok()) return;
  }
}

}  // namespace sinew

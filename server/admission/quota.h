// admission/ decides whether the server takes on more. Every scene, call, byte and share of CPU is
// held as a Reservation against its tenant's TenantQuota, and the ServerQuota sums the tenants. A
// reservation that would pass a limit is refused before anything changes. A LoadMeter measures one
// scene's CPU, and the DrainSchedule says when a stopping server sends its clients away.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "server/monitoring/metrics.h"
#include "server/process/options.h"

namespace sinew {

enum class Resource : uint8_t {
  kScenes,
  kStreams,
  kWatches,
  kCalls,
  kWebCalls,
  kMemory,
  kLoad,
  kCount
};

// The load of one thread that is always busy.
inline constexpr uint64_t kFullLoad = 1'000'000;

// Up to this size a message is the last thing to be refused, and any thread may parse it.
inline constexpr size_t kSmallMessageBytes = size_t{256} << 10;

// The percentage of a limit up to which a reservation is granted. As memory fills, new scenes are
// refused first, then the growth of live scenes, and last their ticks.
enum class Priority : uint8_t {
  kNewWork = 80,
  kGrowth = 90,
  kSlightGrowth = 95,  // It leaves room for a snapshot.
  kRunning = 100,
  kSmallMessage = 110,
};

class ServerQuota;

// One tenant's holdings. It lasts as long as the server, and any thread may use it.
class TenantQuota {
 public:
  TenantQuota(ServerQuota& server_quota, std::string tenant)
      : server_quota_(server_quota), tenant_(std::move(tenant)) {}

  const std::string& tenant() const { return tenant_; }
  const ServerLimits& limits() const;
  const ServerQuota& server() const { return server_quota_; }
  uint64_t Held(Resource resource) const;

  // Counts and logs that `limit` was met, and gives the error that names it and its flag. `part`
  // says how much of the limit was open to the request, if not all.
  absl::Status Refuse(ServerLimit limit, const std::string& fix,
                      const std::string& part = "") const;
  // Refuses if the server is fully loaded, unless this tenant has less than its share of that.
  absl::Status CheckLoad() const;
  bool IsUnderItsLoadShare() const;
  // Its share of the limit `memory_bytes`.
  uint64_t MemoryShare() const;

 private:
  friend class Reservation;
  friend class ServerQuota;

  ServerQuota& server_quota_;
  const std::string tenant_;
  std::array<uint64_t, static_cast<size_t>(Resource::kCount)> held_{};
  // The memory that it held when its share last shrank, or what is left of that. Its small messages
  // may come on top, so that it can still tick its matches, and delete.
  uint64_t granted_before_ = 0;
};

// An amount of one resource, which is given back at the end. Any thread may change it.
class Reservation {
 public:
  Reservation() = default;  // Of nothing, for good.
  Reservation(TenantQuota& quota, Resource resource) : quota_(&quota), resource_(resource) {}
  Reservation(Reservation&& other) noexcept;
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation() { Set(0); }

  static absl::StatusOr<Reservation> Take(TenantQuota& quota, Resource resource,
                                          uint64_t amount = 1,
                                          Priority priority = Priority::kRunning);
  // Adds `amount` if both the server and the tenant have room for it.
  absl::Status Add(uint64_t amount, Priority priority);
  // For what is already there, or is gone: it cannot fail.
  void Set(uint64_t amount);
  uint64_t amount() const { return amount_; }

 private:
  TenantQuota* quota_ = nullptr;
  Resource resource_ = Resource::kMemory;
  std::atomic<uint64_t> amount_ = 0;
};

class ServerQuota {
 public:
  ServerQuota(const ServerOptions& options, Metrics& metrics);

  TenantQuota& QuotaOf(const std::string& tenant);
  // For equal shares.
  void SetTenantCount(size_t count);
  uint64_t Held(Resource resource) const;
  // Whether the server as a whole could take another scene.
  bool HasRoom() const;
  // Brings the gauges up to date.
  void Report() const;

  // The load at which new scenes are refused.
  uint64_t MostLoad() const;
  // Whether it has just been fully loaded, and has settled scenes to protect: see LoadMeter.
  bool crowded() const { return crowded_; }
  void set_crowded(bool crowded) { crowded_ = crowded; }
  // Has the allocator return its free pages, if the process would else pass its limit with `more`.
  // What one thread has freed is of no use to another.
  void TrimHeap(uint64_t more = 0) const;

 private:
  friend class TenantQuota;
  friend class Reservation;

  uint64_t ShareOf(uint64_t limit) const;
  bool SharesOverlap() const;

  const ServerOptions& options_;
  Metrics& metrics_;
  const uint64_t resident_at_start_;
  std::atomic<bool> crowded_ = false;
  mutable std::mutex mutex_;  // Guards the tenants and their reservations too.
  std::map<std::string, TenantQuota> tenants_;
  size_t tenant_count_ = 1;
  std::array<uint64_t, static_cast<size_t>(Resource::kCount)> held_{};
};

}  // namespace sinew

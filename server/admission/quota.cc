#include "server/admission/quota.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "server/monitoring/log.h"
#include "server/process/machine.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

struct ResourceLimit {
  ServerLimit limit;
  const char* fix;
};

// By Resource. Load is measured, and never reserved ahead, so it has no row.
constexpr auto kResourceLimits = std::to_array<ResourceLimit>({
    {&ServerLimits::scenes, "delete a scene, or use another server"},
    {&ServerLimits::streams, "close a stream, or use another server"},
    {&ServerLimits::watches, "close a watch"},
    {&ServerLimits::calls, "try again when some have ended"},
    {&ServerLimits::web_calls, "try again when some have ended"},
    {&ServerLimits::memory_bytes, "ask for less, delete a scene, or use another server"},
});

constexpr size_t Row(Resource resource) { return static_cast<size_t>(resource); }

bool Fits(uint64_t held, uint64_t more, uint64_t limit) {
  return held <= limit && more <= limit - held;
}

}  // namespace

const ServerLimits& TenantQuota::limits() const { return server_quota_.options_.limits; }

absl::Status TenantQuota::Refuse(ServerLimit limit, const std::string& fix,
                                 const std::string& part) const {
  const std::string name(
      std::ranges::find(kNamedServerLimits, limit, &NamedServerLimit::value)->name);
  server_quota_.metrics_.refusals(name).Increment();
  Log(LogLevel::kWarning, "refused", {{"limit", name}, {"tenant", tenant_}});
  return absl::ResourceExhaustedError(absl::StrFormat(
      "limit-exceeded: this server has %s%s; %s", DescribeLimit(name, limits().*limit), part, fix));
}

uint64_t TenantQuota::Held(Resource resource) const {
  const std::lock_guard lock(server_quota_.mutex_);
  return held_[Row(resource)];
}

absl::Status TenantQuota::CheckLoad() const {
  if (server_quota_.Held(Resource::kLoad) < server_quota_.MostLoad() || IsUnderItsLoadShare())
    return absl::OkStatus();
  return Refuse(&ServerLimits::load_percent, "use another server, or try again later");
}

bool TenantQuota::IsUnderItsLoadShare() const {
  const std::lock_guard lock(server_quota_.mutex_);
  const uint64_t share = server_quota_.ShareOf(server_quota_.MostLoad());
  return share < server_quota_.MostLoad() && held_[Row(Resource::kLoad)] < share;
}

uint64_t TenantQuota::MemoryShare() const {
  const std::lock_guard lock(server_quota_.mutex_);
  return server_quota_.ShareOf(limits().memory_bytes);
}

Reservation::Reservation(Reservation&& other) noexcept
    : quota_(other.quota_), resource_(other.resource_), amount_(other.amount_.exchange(0)) {}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  if (this == &other) return *this;
  Set(0);
  quota_ = other.quota_;
  resource_ = other.resource_;
  amount_ = other.amount_.exchange(0);
  return *this;
}

absl::StatusOr<Reservation> Reservation::Take(TenantQuota& quota, Resource resource,
                                              uint64_t amount, Priority priority) {
  Reservation reservation(quota, resource);
  if (absl::Status added = reservation.Add(amount, priority); !added.ok()) return added;
  return reservation;
}

absl::Status Reservation::Add(uint64_t amount, Priority priority) {
  if (amount == 0) return absl::OkStatus();
  ServerQuota& server_quota = quota_->server_quota_;
  const size_t row = Row(resource_);
  const auto percent = static_cast<uint64_t>(priority);
  const uint64_t whole = quota_->limits().*kResourceLimits[row].limit;
  const uint64_t limit = whole * percent / 100;

  std::unique_lock lock(server_quota.mutex_);
  uint64_t share = server_quota.ShareOf(limit);
  if (priority == Priority::kSmallMessage) {
    share = std::max(share,
                     quota_->granted_before_ + std::max(share / 10, uint64_t{kSmallMessageBytes}));
  }
  // Where shares do not overlap, how full the others' are is no reason to refuse.
  const bool server_has_room = Fits(server_quota.held_[row], amount,
                                    server_quota.SharesOverlap() ? limit : std::max(limit, whole));
  const bool shared = share < limit;
  if (server_has_room && Fits(quota_->held_[row], amount, share)) {
    server_quota.held_[row] += amount;
    quota_->held_[row] += amount;
    amount_ += amount;
    lock.unlock();
    if (resource_ == Resource::kMemory && amount > whole / 64) server_quota.TrimHeap(amount);
    return absl::OkStatus();
  }
  lock.unlock();

  std::string part;
  if (percent < 100) absl::StrAppendFormat(&part, ", such work may fill %d%% of that", percent);
  if (server_has_room && shared)
    absl::StrAppend(&part, ", your tenant may have ", share, " (--tenant-share-percent)");
  if (amount > 1) absl::StrAppend(&part, ", and this needs up to ", amount, " more");
  return quota_->Refuse(kResourceLimits[row].limit, kResourceLimits[row].fix, part);
}

void Reservation::Set(uint64_t amount) {
  if (amount == amount_) return;
  const std::lock_guard lock(quota_->server_quota_.mutex_);
  const uint64_t change = amount - amount_.exchange(amount);  // It may wrap, and wraps back.
  quota_->server_quota_.held_[Row(resource_)] += change;
  quota_->held_[Row(resource_)] += change;
  quota_->granted_before_ =
      std::min(quota_->granted_before_, quota_->held_[Row(Resource::kMemory)]);
}

ServerQuota::ServerQuota(const ServerOptions& options, Metrics& metrics)
    : options_(options), metrics_(metrics), resident_at_start_(ResidentBytes()) {}

TenantQuota& ServerQuota::QuotaOf(const std::string& tenant) {
  const std::lock_guard lock(mutex_);
  return tenants_.try_emplace(tenant, *this, tenant).first->second;
}

void ServerQuota::SetTenantCount(size_t count) {
  const std::lock_guard lock(mutex_);
  if (count > tenant_count_) {
    for (auto& [name, tenant] : tenants_)
      tenant.granted_before_ = tenant.held_[Row(Resource::kMemory)];
  }
  tenant_count_ = std::max<size_t>(count, 1);
}

uint64_t ServerQuota::Held(Resource resource) const {
  const std::lock_guard lock(mutex_);
  return held_[Row(resource)];
}

bool ServerQuota::HasRoom() const {
  const ServerLimits& limits = options_.limits;
  const auto percent = static_cast<uint64_t>(Priority::kNewWork);
  return Held(Resource::kScenes) < limits.scenes && Held(Resource::kLoad) < MostLoad() &&
         Held(Resource::kMemory) < limits.memory_bytes * percent / 100;
}

void ServerQuota::Report() const {
  const auto held = [this](Resource resource) { return static_cast<double>(Held(resource)); };
  metrics_.scenes.Set(held(Resource::kScenes));
  metrics_.streams.Set(held(Resource::kStreams));
  metrics_.watches.Set(held(Resource::kWatches));
  metrics_.calls.Set(held(Resource::kCalls));
  metrics_.web_calls.Set(held(Resource::kWebCalls));
  metrics_.memory_bytes.Set(held(Resource::kMemory));
  metrics_.tick_load.Set(held(Resource::kLoad) / kFullLoad / options_.threads);
}

void ServerQuota::TrimHeap([[maybe_unused]] uint64_t more) const {
#ifdef __GLIBC__
  if (ResidentBytes() + more > resident_at_start_ + options_.limits.memory_bytes / 10 * 9)
    malloc_trim(0);
#endif
}

uint64_t ServerQuota::MostLoad() const {
  return kFullLoad / 100 * options_.limits.load_percent * options_.threads;
}

bool ServerQuota::SharesOverlap() const {
  return options_.tenant_share_percent * tenant_count_ > 100;
}

uint64_t ServerQuota::ShareOf(uint64_t limit) const {
  const int percent = options_.tenant_share_percent;
  return std::max<uint64_t>(percent > 0 ? limit * percent / 100 : limit / tenant_count_, 1);
}

}  // namespace sinew

#include "server/admission/quota.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "server/monitoring/log.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

struct Scarcity {
  ServerLimit limit;
  const char* mend;
};

// By Resource. Load is never claimed ahead, so it has no row.
constexpr auto kScarcities = std::to_array<Scarcity>({
    {&ServerLimits::scenes, "delete a scene, or use another server"},
    {&ServerLimits::streams, "close a stream, or use another server"},
    {&ServerLimits::watches, "close a watch"},
    {&ServerLimits::calls, "try again when some have ended"},
    {&ServerLimits::memory_bytes, "ask for less, delete a scene, or use another server"},
});

constexpr size_t Row(Resource resource) { return static_cast<size_t>(resource); }

bool Fits(uint64_t held, uint64_t more, uint64_t limit) {
  return held <= limit && more <= limit - held;
}

}  // namespace

const ServerLimits& Account::limits() const { return ledger_.options_.limits; }

absl::Status Account::Refuse(ServerLimit limit, const std::string& mend) const {
  return Refuse(limit, "", mend);
}

absl::Status Account::Refuse(ServerLimit limit, const std::string& part,
                             const std::string& mend) const {
  const std::string name(
      std::ranges::find(kNamedServerLimits, limit, &NamedServerLimit::value)->name);
  ledger_.metrics_.refusals(name).Increment();
  Log(Level::kWarning, "refused", {{"limit", name}, {"tenant", tenant_}});
  return absl::ResourceExhaustedError(absl::StrFormat("limit-exceeded: this server has %s%s; %s",
                                                      DescribeLimit(name, limits().*limit), part,
                                                      mend));
}

absl::Status Account::CheckLoad() const {
  const uint64_t most = ledger_.MostLoad();
  {
    const std::lock_guard lock(ledger_.mutex_);
    const size_t row = Row(Resource::kLoad);
    if (ledger_.held_[row] < most || held_[row] < ledger_.ShareOf(most)) return absl::OkStatus();
  }
  return Refuse(&ServerLimits::load_percent, "use another server, or try again later");
}

uint64_t Account::MemoryShare() const {
  const std::lock_guard lock(ledger_.mutex_);
  return ledger_.ShareOf(limits().memory_bytes);
}

Claim::Claim(Claim&& other) noexcept
    : account_(other.account_),
      resource_(other.resource_),
      amount_(std::exchange(other.amount_, 0)) {}

absl::StatusOr<Claim> Claim::Take(Account& account, Resource resource, uint64_t amount,
                                  Priority priority) {
  Claim claim(account, resource);
  if (absl::Status added = claim.Add(amount, priority); !added.ok()) return added;
  return claim;
}

absl::Status Claim::Add(uint64_t amount, Priority priority) {
  Ledger& ledger = account_.ledger_;
  const size_t row = Row(resource_);
  const auto percent = static_cast<uint64_t>(priority);
  const uint64_t whole = account_.limits().*kScarcities[row].limit;
  const uint64_t limit = whole * percent / 100;

  std::unique_lock lock(ledger.mutex_);
  const uint64_t share = priority == Priority::kSmallMessage ? limit : ledger.ShareOf(limit);
  // Where shares do not overlap, how full the others' are is no reason to refuse.
  const bool server_has_room =
      Fits(ledger.held_[row], amount, ledger.SharesOverlap() ? limit : std::max(limit, whole));
  const bool shared = share < limit;
  if (server_has_room && Fits(account_.held_[row], amount, share)) {
    ledger.held_[row] += amount;
    account_.held_[row] += amount;
    amount_ += amount;
    return absl::OkStatus();
  }
  lock.unlock();

  std::string part;
  if (percent < 100) absl::StrAppendFormat(&part, ", such work may fill %d%% of that", percent);
  if (server_has_room && shared)
    absl::StrAppend(&part, ", your tenant may have ", share, " (--tenant-share-percent)");
  if (amount > 1) absl::StrAppend(&part, ", and this needs up to ", amount, " more");
  return account_.Refuse(kScarcities[row].limit, part, kScarcities[row].mend);
}

void Claim::Set(uint64_t amount) {
  const std::lock_guard lock(account_.ledger_.mutex_);
  const uint64_t change = amount - std::exchange(amount_, amount);  // It may wrap, and wraps back.
  account_.ledger_.held_[Row(resource_)] += change;
  account_.held_[Row(resource_)] += change;
}

Ledger::Ledger(const ServerOptions& options, Metrics& metrics)
    : options_(options), metrics_(metrics) {}

Account& Ledger::AccountOf(const std::string& tenant) {
  const std::lock_guard lock(mutex_);
  return accounts_.try_emplace(tenant, *this, tenant).first->second;
}

void Ledger::SetTenantCount(size_t count) {
  const std::lock_guard lock(mutex_);
  tenant_count_ = std::max<size_t>(count, 1);
}

uint64_t Ledger::Held(Resource resource) const {
  const std::lock_guard lock(mutex_);
  return held_[Row(resource)];
}

bool Ledger::HasRoom() const {
  const ServerLimits& limits = options_.limits;
  const auto percent = static_cast<uint64_t>(Priority::kNewWork);
  return Held(Resource::kScenes) < limits.scenes && Held(Resource::kLoad) < MostLoad() &&
         Held(Resource::kMemory) < limits.memory_bytes * percent / 100;
}

void Ledger::Report() const {
  const auto held = [this](Resource resource) { return static_cast<double>(Held(resource)); };
  metrics_.scenes.Set(held(Resource::kScenes));
  metrics_.streams.Set(held(Resource::kStreams));
  metrics_.watches.Set(held(Resource::kWatches));
  metrics_.calls.Set(held(Resource::kCalls));
  metrics_.memory_bytes.Set(held(Resource::kMemory));
  metrics_.tick_load.Set(held(Resource::kLoad) / kFullLoad / options_.threads);
}

uint64_t Ledger::MostLoad() const {
  return kFullLoad / 100 * options_.limits.load_percent * options_.threads;
}

bool Ledger::SharesOverlap() const { return options_.tenant_share_percent * tenant_count_ > 100; }

uint64_t Ledger::ShareOf(uint64_t limit) const {
  const int percent = options_.tenant_share_percent;
  return std::max<uint64_t>(percent > 0 ? limit * percent / 100 : limit / tenant_count_, 1);
}

}  // namespace sinew

#include "client/cpp/server_search.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cpp/access.h"
#include "client/cpp/transport.h"

namespace sinew::client_internal {
namespace {

constexpr std::chrono::milliseconds kFirstBackoff(20);
constexpr std::chrono::milliseconds kLongestBackoff(1000);

std::string OnOneLine(const absl::Status& status) {
  return absl::StrReplaceAll(status.message(), {{"\n", "; "}});
}

}  // namespace

ServerSearch::ServerSearch(std::vector<std::string> addresses, const RemoteSceneOptions& options)
    : addresses_(std::move(addresses)), options_(options), identity_(RandomName() + RandomName()) {
  Reset();
}

void ServerSearch::Reset() {
  failures_.assign(addresses_.size(), absl::OkStatus());
  deadline_ = Clock::now() + options_.give_up;
  patience_ = options_.silence;
  backoff_ = kFirstBackoff;
}

void ServerSearch::Lost(const absl::Status& cause) {
  const bool silent = absl::IsDeadlineExceeded(cause);
  if (silent) DoublePatience();
  const bool move_on = silent || cause.ok() || absl::IsResourceExhausted(cause);
  next_ = (current_ + (move_on ? 1 : 0)) % addresses_.size();
}

absl::StatusOr<WriterStream> ServerSearch::Round(const v1::Tick& opening,
                                                 std::optional<uint64_t> answered,
                                                 RetryPredicate should_retry) {
  for (size_t tried = 1;; ++tried) {
    const size_t index = std::exchange(next_, (next_ + 1) % addresses_.size());
    absl::StatusOr<WriterStream> writer = Attempt(index, opening, answered);
    failures_[index] = writer.status();
    if (writer.ok()) current_ = index;
    if (absl::IsDeadlineExceeded(writer.status())) DoublePatience();
    if (writer.ok() || !should_retry(writer.status()) || tried == addresses_.size() ||
        OutOfTime()) {
      return writer;
    }
  }
}

absl::StatusOr<WriterStream> ServerSearch::Attempt(size_t index, const v1::Tick& opening,
                                                   std::optional<uint64_t> answered) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
  const std::chrono::milliseconds patience = std::clamp(left, options_.silence, patience_);
  if (opening.ByteSizeLong() > kMostSharedSnapshotBytes) StopSharing();
  v1::Claim claim;
  claim.set_identity(identity_);
  if (answered) claim.set_answered(*answered);
  absl::StatusOr<WriterStream> writer;
  absl::Status placed = CallAt(index, patience, [&](const auto& transport) {
    claim.set_epoch(++epoch_);
    writer = Place(transport, opening, claim, patience);
    // After a transient failure, only the answer may have been lost.
    if (writer.ok() || IsTransient(writer.status())) holders_.insert(index);
    return writer.status();
  });
  if (!placed.ok()) return placed;
  return writer;
}

absl::Status ServerSearch::Delete(const std::string& id) const {
  const auto delete_at = [&](size_t index) {
    return CallAt(index, options_.silence, [&](const auto& transport) {
      return Transport::ToClient(transport).DeleteScene(id, identity_);
    });
  };
  absl::Status deleted = holders_.contains(current_) ? delete_at(current_) : absl::OkStatus();
  for (const size_t index : holders_) {
    if (index != current_) delete_at(index).IgnoreError();
  }
  return deleted;
}

absl::Status ServerSearch::CallAt(size_t index, std::chrono::milliseconds patience,
                                  Call call) const {
  ClientOptions client = options_.client;
  client.connect_timeout = options_.silence;
  client.call_timeout = patience;
  for (bool share = shares_;; share = false) {
    const auto transport = Transport::Connect(addresses_[index], client, share);
    if (!transport.ok()) return transport.status();
    Connection& connection = (*transport)->connection();
    const bool beside_others = connection.IsShared();
    absl::Status status = call(*transport);
    // A new connection may reach another server at the same address.
    if (IsTransient(status) || absl::IsResourceExhausted(status)) connection.Retire();
    if (!beside_others || !IsTransient(status) || !IsStallOrCrash(status)) return status;
  }
}

ServerSearch::Clock::duration ServerSearch::Backoff() {
  const Clock::duration most = std::exchange(backoff_, std::min(2 * backoff_, kLongestBackoff));
  return most / 2 +
         Clock::duration(std::uniform_int_distribution<Clock::rep>(0, most.count() / 2)(random_));
}

absl::Status ServerSearch::GiveUp(const std::string& id, const absl::Status& cause) const {
  std::string text = absl::StrFormat("gave-up: scene %s has had no server for %g s", InQuotes(id),
                                     std::chrono::duration<double>(options_.give_up).count());
  if (!cause.ok()) absl::StrAppendFormat(&text, ", since: %s", OnOneLine(cause));
  for (size_t i = 0; i < addresses_.size(); ++i) {
    if (failures_[i].ok()) continue;
    absl::StrAppendFormat(&text, ". At %s: %s", InQuotes(addresses_[i]), OnOneLine(failures_[i]));
  }
  return absl::UnavailableError(text);
}

void ServerSearch::DoublePatience() {
  patience_ = std::min(2 * patience_, std::max(options_.give_up, options_.silence));
}

}  // namespace sinew::client_internal

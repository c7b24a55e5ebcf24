#include "client/cpp/tick_log.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "client/cpp/access.h"
#include "sinew/raw_streams.h"

namespace sinew::client_internal {

TickLog::TickLog(v1::Tick opening, uint64_t snapshot_ticks, uint64_t snapshot_bytes)
    : snapshot_ticks_(snapshot_ticks),
      snapshot_bytes_(snapshot_bytes),
      opening_(std::move(opening)) {}

absl::Status TickLog::Add(const v1::Tick& tick, const grpc::ByteBuffer& wire) {
  if (absl::Status checked = Check(tick); !checked.ok()) return checked;
  v1::Tick added;
  added.set_number(tick.number() != 0 ? tick.number() : NumberBefore(end()) + 1);
  ++ticks_since_snapshot_;
  bytes_since_snapshot_ += wire.Length();
  if (tick.snapshot() || ticks_since_snapshot_ >= snapshot_ticks_ ||
      bytes_since_snapshot_ >= snapshot_bytes_) {
    added.set_snapshot(true);
    ticks_since_snapshot_ = bytes_since_snapshot_ = 0;
  }
  entries_.push_back({MergedWith(wire, added), tick.snapshot(), added.number()});
  return absl::OkStatus();
}

void TickLog::Truncate(uint64_t index, std::string snapshot) {
  opening_number_ = NumberBefore(index);
  opening_.clear_open();
  opening_.set_restore(std::move(snapshot));
  for (; begin_ < index; ++begin_) entries_.pop_front();
}

// A server would end the stream for any of these.
absl::Status TickLog::Check(const v1::Tick& tick) const {
  for (const auto& [field, given] : {std::pair{"open", tick.has_open()},
                                     {"restore", !tick.restore().empty()},
                                     {"claim", tick.has_claim()},
                                     {"heartbeat", tick.heartbeat()},
                                     {"repeat", tick.repeat() > 1}}) {
    if (!given) continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "conflict: %s: a RemoteScene takes only single ticks for the scene that it has open; leave "
        "it out",
        field));
  }
  if (!tick.scene().empty() && tick.scene() != opening_.scene()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "conflict: scene: this is %s, not %s", InQuotes(opening_.scene()), InQuotes(tick.scene())));
  }
  const uint64_t last = NumberBefore(end());
  if (tick.number() == 0 || tick.number() == last || tick.number() == last + 1) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrFormat("tick-out-of-order: number: tick %d %s; expected %d", tick.number(),
                      tick.number() < last ? "is too old" : "leaves a gap", last + 1));
}

}  // namespace sinew::client_internal

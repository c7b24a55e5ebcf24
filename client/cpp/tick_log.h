// All that it takes to build a scene again: where it started, and the ticks since. It is private
// to the library.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <cstdint>
#include <deque>
#include <string>

#include "absl/status/status.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::client_internal {

// A tick's index counts all that were added before it, and stays as older ones are dropped. Its
// number does not serve for that, since a number can come twice.
class TickLog {
 public:
  struct Entry {
    grpc::ByteBuffer wire;
    bool caller_wants_snapshot;
    uint64_t number;
  };

  // `opening` is a heartbeat that has `scene`, and `open` or `restore`. A tick asks for a snapshot
  // once there have been so many ticks, or bytes of them, since the last that did.
  TickLog(v1::Tick opening, uint64_t snapshot_ticks, uint64_t snapshot_bytes);

  // Says which tick the opening's scene has reached, which only a server can tell.
  void StartAt(uint64_t number) { opening_number_ = number; }

  // Numbers and keeps `tick`, whose bytes are `wire`. A refusal changes nothing.
  absl::Status Add(const v1::Tick& tick, const grpc::ByteBuffer& wire);
  // Drops the ticks before `index` for the snapshot that they led to.
  void Truncate(uint64_t index, std::string snapshot);

  const v1::Tick& opening() const { return opening_; }
  uint64_t begin() const { return begin_; }
  uint64_t end() const { return begin_ + entries_.size(); }
  const Entry& operator[](uint64_t index) const { return entries_[index - begin_]; }
  // The scene's last number when the tick at `index` is next.
  uint64_t NumberBefore(uint64_t index) const {
    return index == begin_ ? opening_number_ : (*this)[index - 1].number;
  }

 private:
  absl::Status Check(const v1::Tick& tick) const;

  const uint64_t snapshot_ticks_;
  const uint64_t snapshot_bytes_;
  v1::Tick opening_;
  uint64_t opening_number_ = 0;
  uint64_t begin_ = 0;
  std::deque<Entry> entries_;
  uint64_t ticks_since_snapshot_ = 0;
  uint64_t bytes_since_snapshot_ = 0;
};

}  // namespace sinew::client_internal

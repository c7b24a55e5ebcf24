// One gRPC channel, and the process's list of those that RemoteScenes share. It is private to the
// library.
//
// A server reads many small scenes' ticks from one socket more cheaply than from one each. A scene
// that doubts a connection retires it: those that are on it stay, and no other joins. It closes
// when the last has left.
#pragma once

#include <grpcpp/channel.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"

namespace sinew::client_internal {

// HTTP/2 asks every server and proxy to allow so many streams at once.
inline constexpr int kMostScenesOnAConnection = 100;
// A larger message would hold up the other scenes of its connection. Snapshots come seldom.
inline constexpr size_t kMostSharedMessageBytes = size_t{128} << 10;
inline constexpr size_t kMostSharedSnapshotBytes = size_t{1} << 20;

// Each of its owners makes one call at a time. Any thread may use it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using ChannelPointer = std::shared_ptr<grpc::Channel>;

  // One that was opened with the same `key` and has room, or else a new one that others may join.
  static std::shared_ptr<Connection> Join(const std::string& key,
                                          absl::FunctionRef<ChannelPointer()> open);
  // No other can join it.
  explicit Connection(ChannelPointer channel) : channel_(std::move(channel)) {}

  const ChannelPointer& channel() const { return channel_; }
  bool IsShared() const { return weak_from_this().use_count() > 1; }
  // Whether a scene with so many ticks of about that size in flight must wait for a frame. A proxy
  // stops reading a whole connection while it has no room for one stream's backlog.
  bool IsBackedUp(uint64_t in_flight, size_t tick_bytes) const {
    constexpr uint64_t kAlwaysAllowed = 16;
    return in_flight >= kAlwaysAllowed && in_flight * tick_bytes > kMostSharedMessageBytes / 2 &&
           IsShared();
  }
  void Retire();
  // Retires it if it has just one owner, and says whether it did.
  bool TryToKeep();

  // Whether a Sinew server has answered on it.
  bool answered() const { return answered_; }
  void NoteAnswer() { answered_ = true; }

 private:
  const ChannelPointer channel_;
  std::atomic<bool> answered_ = false;
  bool retired_ = false;  // The list's lock guards it.
};

}  // namespace sinew::client_internal

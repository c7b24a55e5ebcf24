// A scene that outlives the servers that it runs on.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/client/client_options.h"
#include "sinew/v1/frame.pb.h"
#include "sinew/v1/scene.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew {
namespace client_internal {
class FailoverStream;
}  // namespace client_internal

// One interruption that a scene has come through.
struct SceneMove {
  absl::Status cause;  // OK: the server was draining.
  std::string from;    // Behind a proxy, both are the proxy's address.
  std::string to;
  bool took_over = false;  // The scene was found as it had been left, and was not restored.
  uint64_t replayed = 0;   // Ticks that were solved again, and whose frames were dropped.
  // From the first sign of trouble until the next frame, or until all is ready for the next tick.
  std::chrono::duration<double> pause{};
};

// One line, for a log.
std::string ToText(const SceneMove& move);

// Durations are from 1 ms to a year, and counts from 1.
struct RemoteSceneOptions {
  ClientOptions client;  // `silence` takes the place of its timeouts.
  // How often a paused scene is heard from. It must be well under a proxy's idle timeout and the
  // server's grace time.
  std::chrono::milliseconds heartbeat = std::chrono::seconds(1);
  // A connection that owes an answer for this long is given up. So that a slow tick can finish,
  // the time doubles after each silence, until there is a new frame. A tick that outlasts it on two
  // servers in a row ends the scene, as `poison-tick`.
  std::chrono::milliseconds silence = std::chrono::seconds(2);
  // No attempt to find a server starts later than this after the last one was lost.
  std::chrono::milliseconds give_up = std::chrono::seconds(30);
  // A snapshot is taken after so many ticks, or so many bytes of them.
  uint64_t snapshot_ticks = 120;
  uint64_t snapshot_bytes = uint64_t{64} << 20;
  // Send waits while this many ticks have no answer.
  uint64_t ticks_ahead = 256;
  // Called on the scene's own thread, which it holds up. It must not wait for or close the scene.
  std::function<void(const SceneMove&)> on_move;
};

// Gives one frame for each tick, in order, with the bits of an embedded scene, however often the
// scene has to move. A thread of its own takes frames, sends heartbeats and recovers. One thread
// may Send while another Receives.
//
// Once it has ended, Receive hands out the frames that had arrived, and then Send and Receive give
// the reason.
class RemoteScene {
 public:
  // Creates the scene at the first of `addresses` that takes it. Its id is made up if empty.
  // ALREADY_EXISTS if that server has the id.
  static absl::StatusOr<RemoteScene> Open(std::vector<std::string> addresses, v1::Scene scene,
                                          RemoteSceneOptions options = {});
  // The same, from a snapshot.
  static absl::StatusOr<RemoteScene> Restore(std::vector<std::string> addresses, std::string id,
                                             std::string snapshot, RemoteSceneOptions options = {});

  RemoteScene(RemoteScene&&) noexcept;
  RemoteScene& operator=(RemoteScene&&) noexcept;
  // Closes it.
  ~RemoteScene();

  // Send, then Receive.
  absl::StatusOr<v1::Frame> Step(const v1::Tick& tick);

  // Does not wait for the frame, nor for a server. The tick needs no `scene` and no `number`. One
  // that has a wrong one, or `open`, `restore`, `claim`, `heartbeat` or `repeat`, is refused, and
  // the scene goes on.
  absl::Status Send(const v1::Tick& tick);
  // Waits for the next frame. FAILED_PRECONDITION if none is due.
  absl::StatusOr<v1::Frame> Receive();
  // Whether Receive would return at once. It waits up to `patience` for that.
  bool Ready(std::chrono::milliseconds patience = {}) const;
  // How many ticks were sent whose frames Receive has not returned.
  uint64_t pending() const;

  // Stops, without waiting for frames, and deletes the scene on every server that may have a
  // copy, unless another writer has it. A copy that is out of reach is left to its lease. It
  // waits for an attempt to connect that is under way.
  absl::Status Close();

  const std::string& id() const;
  // The one that it uses, or used last.
  std::string address() const;

 private:
  static absl::StatusOr<RemoteScene> Start(std::vector<std::string> addresses, v1::Tick opening,
                                           RemoteSceneOptions options);
  explicit RemoteScene(std::unique_ptr<client_internal::FailoverStream> failover);

  std::unique_ptr<client_internal::FailoverStream> failover_;
};

}  // namespace sinew

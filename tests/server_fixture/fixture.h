// What the server's tests share: a server in this process, ticks for it, and what they should give.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "sinew/client/client.h"
#include "sinew/server/server.h"
#include "tests/server_fixture/manual_clock.h"
#include "tests/server_fixture/raw_call.h"
#include "tests/support/messages.h"
#include "tests/support/process.h"

namespace sinew::test {

// Throws on an error, which fails the test.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER(Succeeds, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

// The text starts with `stable_code`, and has `words` in it.
MATCHER_P3(Fails, status_code, stable_code, words, "") {
  *result_listener << StatusOf(arg);
  const std::string text(StatusOf(arg).message());
  return StatusOf(arg).code() == status_code && text.starts_with(stable_code) &&
         text.find(words) != std::string::npos;
}

using enum absl::StatusCode;

inline auto Exceeds(std::string limit) {
  std::ranges::replace(limit, '_', '-');
  return Fails(kResourceExhausted, "limit-exceeded", "(--max-" + limit + ")");
}

// Waits a generous while for `condition`.
bool Eventually(const std::function<bool()>& condition);

// One rig, "arm", which reaches for the slot "hand" and fades with the parameter "reach".
v1::Scene ArmScene(const std::string& id);
// Opens ArmScene(id) and spawns sessions 1 to `sessions`.
v1::Tick OpeningTick(const std::string& id, uint64_t sessions = 1);
// The same, with frames of 128 bytes for each session.
v1::Tick OpeningTickWithLargeFrames(const std::string& id, uint64_t sessions);
v1::Tick EmptyTick(const std::string& id, uint64_t number = 0);
v1::Tick Heartbeat(const std::string& id);
// Numbered ticks that open a scene, move targets and fade weights, so that each frame depends on
// all the ticks before it.
std::vector<v1::Tick> Script(const std::string& id, int ticks, uint64_t sessions = 20);
// The Bits of the frames that the engine gives with no server. The first tick has `open`.
std::vector<std::string> EmbeddedBits(const std::vector<v1::Tick>& ticks);

// Holds a thread of the server in the middle of a tick, by compiling a rig that waits.
class Turnstile {
 public:
  // Makes the limb solver in `types` wait when it is named "held".
  explicit Turnstile(Registry& types);

  static v1::Tick HeldTick(const std::string& id);
  void AwaitArrival() { arrived_.get_future().wait(); }
  void Release() { released_.set_value(); }

 private:
  std::promise<void> arrived_;
  std::promise<void> released_;
};

// The server starts at its first use, so a test can change `options` before that, give the server
// the manual clock, or ask for the real program instead.
class ServerTest : public testing::Test {
 protected:
  // Unless the test has waited for it, it must exit with 0 at the end: so also with no leak.
  ServerProcess& StartSinewd(const std::vector<std::string>& flags = {},
                             const ProcessOptions& process = {});
  ProcessResult AwaitExit();
  void TearDown() override;

  // From here on, only `clock` moves the server's time, and only a CostlyTick uses its CPU.
  void UseManualClock();
  // A tick that takes kCostlyTickTime of the manual clock, by compiling a rig that does.
  v1::Tick CostlyTick(const std::string& id);

  Server& server();
  const std::string& address();
  const std::string& metrics_address();
  const std::string& web_address();
  const Client& client();
  double Metric(const std::string& series);
  bool MetricSettlesAt(const std::string& series, double value);
  // Deletes the scenes that are left first.
  void ExpectNothingHeld();
  void StopServer() { server_.reset(); }

  // The period of the server's maintenance, which is how late it may notice a timeout.
  static constexpr std::chrono::milliseconds kPeriod{250};
  static constexpr std::chrono::milliseconds kCostlyTickTime = kPeriod;

  ManualClock clock;
  Registry types = BuiltInTypes();
  Turnstile turnstile{types};
  // In this process, the tests' own work would count as load.
  ServerOptions options{.listen = "127.0.0.1:0",
                        .metrics = "127.0.0.1:0",
                        .threads = 2,
                        .types = &types,
                        .limits = {.load_percent = 100'000},
                        .store = {.place = "none"}};

 private:
  ServerClock* server_clock_ = &ServerClock::Real();
  int costly_ticks_ = 0;
  std::unique_ptr<Server> server_;
  std::optional<ServerProcess> sinewd_;
  std::optional<Client> client_;
};

// For a suite that runs once by each protocol. Its server has the web port too.
class ProtocolTest : public ServerTest, public testing::WithParamInterface<Protocol> {
 protected:
  ProtocolTest() { options.web.listen = "127.0.0.1:0"; }

  ServerProcess& StartWithWebPort(std::vector<std::string> flags,
                                  const ProcessOptions& process = {}) {
    flags.insert(flags.end(), {"--web", options.web.listen});
    return StartSinewd(flags, process);
  }

  Endpoint endpoint() { return {address(), web_address(), GetParam()}; }
  RawClient unary() { return RawClient(endpoint()); }
};

}  // namespace sinew::test

#include "sinew/server/server_main.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "server/monitoring/log.h"
#include "server/process/options.h"
#include "sinew/engine/version.h"
#include "sinew/server/server.h"
#include "solvers/math/simd.h"

namespace sinew {
namespace {

constexpr int kExitScenesLost = 2;

// By default glibc hands large buffers back to the kernel, and every tick faults them in again.
// Each thread's heap keeps its own, so they must stay small beside the server's limit.
void BoundFreeHeap([[maybe_unused]] uint64_t memory_bytes) {
#ifdef __GLIBC__
  const auto kept = static_cast<int>(std::min<uint64_t>(memory_bytes / 64, 128 << 20));
  mallopt(M_MMAP_THRESHOLD, std::min(kept / 2, 32 << 20));
  mallopt(M_TRIM_THRESHOLD, kept);
#endif
}

// Threads inherit the mask, so these reach nothing but sigwait.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Each connection takes one, and the usual soft limit of 1,024 is far below that on streams.
void AllowManyFiles() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

// Stopping waits for the ticks that are running, and one that is stuck would make it wait for ever.
void GiveUpAfter(std::chrono::milliseconds time) {
  std::thread([time] {
    std::this_thread::sleep_for(time);
    Log(LogLevel::kError, "stuck");
    std::_Exit(EXIT_FAILURE);
  }).detach();
}

// Another signal cuts it short.
void DrainUntilDone(Server& server, const sigset_t& signals) {
  constexpr timespec kPeriod = {.tv_nsec = 10'000'000};
  Log(LogLevel::kInfo, "draining");
  server.Drain();
  while (!server.IsDrained() && sigtimedwait(&signals, nullptr, &kPeriod) < 0) {
  }
}

int ServeUntilSignalled(const ServerOptions& options) {
  TuneProcess();
  BoundFreeHeap(options.limits.memory_bytes);
  AllowManyFiles();
  CaptureLibraryLogs();
  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t stop_signals = BlockStopSignals();

  const absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(options);
  if (!server.ok()) {
    std::cerr << "sinewd: " << server.status().message() << '\n';
    return EXIT_FAILURE;
  }
  std::cout << "listening on " << (*server)->address() << '\n'
            << "metrics on " << (*server)->metrics_address() << '\n';
  if (!options.web.listen.empty()) std::cout << "web on " << (*server)->web_address() << '\n';
  std::cout << std::flush;
  Log(LogLevel::kInfo, "serving",
      {{"version", std::string(Version())},
       {"simd", std::string(SimdTarget())},
       {"threads", std::to_string(options.threads)},
       {"memory_bytes", std::to_string(options.limits.memory_bytes)}});

  int received = 0;
  sigwait(&stop_signals, &received);
  GiveUpAfter(options.drain_grace + std::chrono::seconds(4));
  if (received == SIGTERM) DrainUntilDone(**server, stop_signals);
  Log(LogLevel::kInfo, "stopping");
  return (*server)->Stop().ok() ? EXIT_SUCCESS : kExitScenesLost;
}

}  // namespace

void TuneProcess() {
  // Debian builds Abseil with its checks on, so each lock in gRPC updates a graph of all locks.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  BoundFreeHeap(ServerLimits::DefaultMemoryBytes());
}

int ServerMain(int argc, const char* const* argv, const Registry& types) {
  ServerOptions options{.types = &types};
  if (const std::optional<int> exit_code = ReadFlags(argc, argv, options)) return *exit_code;
  return ServeUntilSignalled(options);
}

}  // namespace sinew

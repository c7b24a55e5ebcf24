#include "server/server_main.h"

#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>

#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "server/log.h"
#include "server/server.h"
#include "solvers/core/version.h"
#include "solvers/math/simd.h"

namespace sinew {
namespace {

// Threads inherit the mask, so these reach nothing but sigwait.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

int ServeUntilSignalled(const ServerOptions& options) {
  TuneProcess();
  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t stop_signals = BlockStopSignals();

  const absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(options);
  if (!server.ok()) {
    std::cerr << "sinewd: " << server.status().message() << '\n';
    return EXIT_FAILURE;
  }
  std::cout << "listening on " << (*server)->address() << '\n'
            << "metrics on " << (*server)->metrics_address() << '\n'
            << std::flush;
  Log(absl::StrFormat("serving: version %s, simd %s, threads %d", std::string(Version()),
                      std::string(SimdTarget()), options.threads));

  int received = 0;
  sigwait(&stop_signals, &received);
  Log(received == SIGTERM ? "stopping on SIGTERM" : "stopping on SIGINT");
  return EXIT_SUCCESS;
}

}  // namespace

void TuneProcess() {
  // Debian builds Abseil with its checks on, so that each lock in gRPC updates a graph of all
  // locks.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
#ifdef __GLIBC__
  // By default glibc hands large buffers back to the kernel, and every tick faults them in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

int ServerMain(int argc, const char* const* argv, const Registry& types) {
  ServerOptions options{.types = &types};

  CLI::App app("Serves inverse kinematics over gRPC.");
  app.set_version_flag("--version", "sinewd " + std::string(Version()));
  app.add_option("--listen", options.listen, "HOST:PORT or unix:PATH for gRPC; port 0 picks one")
      ->type_name("ADDR")
      ->capture_default_str();
  app.add_option("--metrics", options.metrics, "HOST:PORT for Prometheus; port 0 picks one")
      ->type_name("ADDR")
      ->capture_default_str();
  app.add_option("--threads", options.threads, "Threads that solve; one for each core by default")
      ->type_name("N");
  app.footer("SINEW_SIMD=scalar, sse4, avx2, avx512 or neon forces an instruction set.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  return ServeUntilSignalled(options);
}

}  // namespace sinew

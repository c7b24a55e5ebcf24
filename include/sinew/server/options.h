// How a server is set up.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "sinew/engine/limits.h"
#include "sinew/engine/registry.h"

namespace sinew {

// How much a server accepts, beyond what the engine does. `sinewd --help` describes each.
struct ServerLimits {
  // Three quarters of the machine's memory, or of the process's cgroup's if that is less.
  static uint64_t DefaultMemoryBytes();

  uint64_t message_bytes = uint64_t{256} << 20;
  uint64_t parsed_bytes = uint64_t{1} << 30;

  uint64_t memory_bytes = DefaultMemoryBytes();
  uint64_t load_percent = 90;
  uint64_t scenes = 10'000;
  uint64_t streams = 10'000;
  uint64_t watches = 64;
  uint64_t calls = 4096;

  uint64_t lease_seconds = 86'400;
  uint64_t watched_sessions = 4096;
  uint64_t ticks_in_flight = 4;

  uint64_t solve_ticks = 100'000;
  uint64_t solve_characters = 20'000'000;
  uint64_t solve_response_bytes = uint64_t{256} << 20;

  uint64_t store_bytes = uint64_t{8} << 30;
  uint64_t web_calls = 2048;
};

// Paths of files, which are read again when they change.
struct AccessOptions {
  std::string tls_cert;  // Empty: no TLS.
  std::string tls_key;
  std::string tls_client_ca;  // Empty: clients need no certificate.
  std::string tokens;         // Empty: everybody is one tenant, who may write.
};

// Where a draining server leaves its scenes.
struct StoreOptions {
  // A folder, redis://HOST:PORT, rediss://HOST:PORT or "none". Empty: a folder under
  // XDG_STATE_HOME.
  std::string place;
  std::string password_file;  // Redis's password, in place of one in the URL.
  std::string tls_ca;         // The authorities of its certificate. Empty: the system's.
};

// The port for gRPC-Web and Connect.
struct WebOptions {
  std::string listen;                // HOST:PORT or unix:PATH. Empty: there is no such port.
  std::vector<std::string> hosts;    // The names that it is called by, besides its own address.
  std::vector<std::string> origins;  // The pages that may call it, as SCHEME://HOST[:PORT].
};

struct ServerOptions {
  // The cores within the process's affinity and its cgroup's quota, up to 1,024.
  static int DefaultThreads();

  std::string listen = "127.0.0.1:50051";  // HOST:PORT or unix:PATH. Port 0 picks one.
  std::string metrics = "127.0.0.1:9464";  // HOST:PORT.
  int threads = DefaultThreads();
  const Registry* types = &BuiltInTypes();  // It must outlive the server.
  ServerLimits limits;
  Limits engine_limits;

  AccessOptions access;
  // Allows an address beyond loopback without both TLS and authentication.
  bool insecure = false;
  // Of each limit on the whole server, for one tenant. 0: the tenants have equal shares.
  int tenant_share_percent = 0;
  bool require_scene_header = false;

  // For a scene that gives none. The limit `lease_seconds` caps it.
  std::chrono::milliseconds lease = std::chrono::minutes(5);
  // From turning not-ready to telling the first stream, so that proxies have noticed.
  std::chrono::milliseconds drain_delay = std::chrono::seconds(1);
  // From the start of a drain to the end of the server.
  std::chrono::milliseconds drain_grace = std::chrono::seconds(25);
  // A stream or a watch is cancelled when one of its frames has taken this long to leave.
  std::chrono::milliseconds write_timeout = std::chrono::seconds(30);
  // How long a stopping server lets answers leave before it cancels what is still open.
  std::chrono::milliseconds stop_grace = std::chrono::seconds(1);
  // The server is not live while some workers have had tasks, and ended none, for this long.
  std::chrono::milliseconds stuck_after = std::chrono::minutes(1);

  // After a tick that took less than this, a scene's next small one is solved by the thread that
  // read it, since to wake another would take about as long. 0: never.
  std::chrono::microseconds quick_tick = std::chrono::microseconds(500);
  // A scene whose ticks take longer than this is solved apart from the others.
  std::chrono::microseconds heavy_tick = std::chrono::milliseconds(2);

  StoreOptions store;
  WebOptions web;
};

}  // namespace sinew

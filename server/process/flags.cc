
#include <CLI/CLI.hpp>
#include <array>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "server/process/options.h"
#include "server/transport/status.h"
#include "shell/completion.h"
#include "sinew/engine/version.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

constexpr std::array kByteUnits = {"KiB", "MiB", "GiB"};

// Each of these three gives what is wanted if `text` is not that, and otherwise null.

const char* ReadValue(absl::string_view text, uint64_t& count) {
  int shift = 0;
  for (size_t i = 0; i < kByteUnits.size() && shift == 0; ++i) {
    if (absl::ConsumeSuffix(&text, kByteUnits[i])) shift = 10 * static_cast<int>(i + 1);
  }
  if (!absl::SimpleAtoi(text, &count) || count > UINT64_MAX >> shift) {
    return "give a whole number, with KiB, MiB or GiB after it if you like";
  }
  count <<= shift;
  return nullptr;
}

const char* ReadValue(absl::string_view text, int& number) {
  return absl::SimpleAtoi(text, &number) ? nullptr : "give a whole number";
}

const char* ReadValue(absl::string_view text, std::chrono::milliseconds& time) {
  double seconds = 0;
  if (!absl::SimpleAtod(text, &seconds) || !(seconds >= 0 && seconds <= 1e9)) {
    return "give seconds, from 0 to 1e9";
  }
  time = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
  return nullptr;
}

std::string Shown(int number) { return absl::StrCat(number); }
std::string Shown(std::chrono::milliseconds time) { return absl::StrCat(time.count() / 1e3); }
std::string Shown(uint64_t count) {
  if (count > 0 && count % (1 << 20) == 0) return absl::StrCat(count >> 20, "MiB");
  return absl::StrCat(count);
}

// Adds flags under one heading of the help. Each can come from the environment too.
class FlagGroup {
 public:
  FlagGroup(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  void Text(const std::string& flag, const char* kind, std::string& text, const char* help) {
    Finish(flag, *app_.add_option(flag, text, help)->type_name(kind)->default_str(text));
  }

  void List(const std::string& flag, const char* kind, std::vector<std::string>& list,
            const char* help) {
    Finish(flag, *app_.add_option(flag, list, help)->type_name(kind)->delimiter(','));
  }

  void Switch(const std::string& flag, bool& on, const char* help) {
    Finish(flag, *app_.add_flag(flag, on, help));
  }

  template <typename T>
  void Number(const std::string& flag, const char* kind, T& value, std::string_view help) {
    const auto read = [flag, &value](const std::string& text) {
      if (const char* wanted = ReadValue(text, value)) {
        throw CLI::ValidationError(std::string(BadSetting(flag, text, wanted).message()));
      }
    };
    Finish(flag, *app_.add_option_function<std::string>(flag, read, std::string(help))
                      ->type_name(kind)
                      ->default_str(Shown(value)));
  }

 private:
  void Finish(const std::string& flag, CLI::Option& option) const {
    const std::string name = absl::StrReplaceAll(flag.substr(2), {{"-", "_"}});
    option.group(heading_)->envname("SINEWD_" + absl::AsciiStrToUpper(name));
  }

  CLI::App& app_;
  const std::string heading_;
};

void DefineFlags(CLI::App& app, ServerOptions& options) {
  FlagGroup serving(app, "Serving");
  serving.Text("--listen", "ADDR", options.listen,
               "HOST:PORT or unix:PATH for gRPC; port 0 picks one");
  serving.Text("--metrics", "ADDR", options.metrics, "HOST:PORT for /metrics and the probes");
  serving.Number("--threads", "N", options.threads, "Cores to solve on");
  serving.Switch("--require-scene-header", options.require_scene_header,
                 "Refuse a call for a scene without the header sinew-scene");
  serving.Number("--lease-seconds", "SECONDS", options.lease,
                 "How long a scene outlives its stream");
  serving.Number("--write-timeout-seconds", "SECONDS", options.write_timeout,
                 "How long a frame may wait for its client");
  serving.Number("--drain-delay-seconds", "SECONDS", options.drain_delay,
                 "From SIGTERM to telling the first stream");
  serving.Number("--drain-grace-seconds", "SECONDS", options.drain_grace,
                 "From SIGTERM to exit, at most");

  FlagGroup web(app, "gRPC-Web and Connect, for trusted tools and game servers");
  web.Text("--web", "ADDR", options.web.listen, "HOST:PORT or unix:PATH; off by default");
  web.List("--web-hosts", "NAME", options.web.hosts,
           "The names that it is called by, besides its own address");
  web.List("--web-origins", "ORIGIN", options.web.origins,
           "The pages that may call it, such as https://tools.example.com");

  FlagGroup store(app, "Where a draining server leaves its scenes");
  store.Text(
      "--store", "PLACE", options.store.place,
      "A folder, redis://HOST:PORT, rediss://HOST:PORT or none; by default, under XDG_STATE_HOME");
  store.Text("--store-password-file", "FILE", options.store.password_file, "Redis's password");
  store.Text("--store-tls-ca", "FILE", options.store.tls_ca,
             "The authorities of Redis's certificate, as PEM");

  FlagGroup access(app, "Access");
  access.Text("--tls-cert", "FILE", options.access.tls_cert, "The certificate chain, as PEM");
  access.Text("--tls-key", "FILE", options.access.tls_key, "Its key, as PEM");
  access.Text("--tls-client-ca", "FILE", options.access.tls_client_ca,
              "Clients must have a certificate from one of these authorities");
  access.Text("--tokens", "FILE", options.access.tokens,
              "Lines of TOKEN TENANT read-only, or read-write");
  access.Number("--tenant-share-percent", "PERCENT", options.tenant_share_percent,
                "Of the server, for each tenant; 0 for equal shares");
  access.Switch("--insecure", options.insecure,
                "Listen beyond loopback without TLS and authentication");

  FlagGroup server_limits(app, "Limits of the server");
  for (const NamedServerLimit& limit : kNamedServerLimits) {
    server_limits.Number(LimitFlag(limit.name), "N", options.limits.*limit.value, limit.meaning);
  }
  FlagGroup engine_limits(app, "Limits of rigs and scenes");
  for (const NamedLimit& limit : kNamedLimits) {
    engine_limits.Number(LimitFlag(limit.name), "N", options.engine_limits.*limit.value,
                         limit.meaning);
  }
}

}  // namespace

std::optional<int> ReadFlags(int argc, const char* const* argv, ServerOptions& options) {
  CLI::App app("Serves inverse kinematics over gRPC.");
  app.set_version_flag("--version", "sinewd " + std::string(Version()));
  app.footer(R"(SINEW_SIMD=scalar, sse4, avx2, avx512 or neon forces an instruction set.

Examples:
  sinewd
  sinewd --listen unix:sinew.sock --metrics 127.0.0.1:0 --threads 4
  sinewd --web 127.0.0.1:8080 --web-origins http://localhost:5173
  sinewd --listen 0.0.0.0:50051 --tls-cert server.pem --tls-key server.key --tokens tokens)");
  DefineFlags(app, options);
  if (completion::Answer(app, argc, argv)) return EXIT_SUCCESS;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  return std::nullopt;
}

}  // namespace sinew

#include "tests/server_fixture/fleet.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace sinew::test {
namespace {

constexpr char kPassword[] = "the word for redis";

std::vector<std::string> WithShortDrain(std::vector<std::string> flags) {
  flags.insert(flags.end(), {"--drain-delay-seconds", "0", "--threads", "2"});
  return flags;
}

// Redis cannot be told to pick one.
std::string FreePort() {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const bool bound = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  if (!bound) throw std::runtime_error("no free port");
  return std::to_string(ntohs(address.sin_port));
}

}  // namespace

Sinewd::Sinewd(std::vector<std::string> flags, const ProcessOptions& options)
    : ServerProcess(ProgramPath("sinewd"), WithShortDrain(std::move(flags)), options) {}

Client Sinewd::client(const std::string& token) const {
  ClientOptions options = {.connect_timeout = std::chrono::minutes(1)};
  options.token = token;
  return Must(Client::Connect(address(), options));
}

std::string Sinewd::Drain(int expected_exit_code) {
  const ProcessResult result = Stop();
  EXPECT_EQ(result.exit_code, expected_exit_code) << result.err;
  return result.err;
}

uint64_t Sinewd::PeakMemory() const {
  const std::string status = Contents(absl::StrCat("/proc/", pid(), "/status"));
  return std::stoull(status.substr(status.find("VmHWM:") + 6)) << 10;
}

Redis::Redis(const std::vector<std::string>& settings) : port_(FreePort()) {
  const Identity own = authority_.Issue("redis");
  const std::string file = authority_.Write(
      "redis.conf",
      absl::StrCat("bind 127.0.0.1\nport 0\ntls-port ", port_, "\ntls-cert-file ", own.certificate,
                   "\ntls-key-file ", own.key, "\ntls-auth-clients no\nsave \"\"\nrequirepass \"",
                   kPassword, "\"\n"));
  std::vector<std::string> argv = {"redis-server", file};
  argv.insert(argv.end(), settings.begin(), settings.end());
  process_.emplace(argv);
  for (size_t lines = 1; process_->AwaitLines(lines).back().find("Ready") == std::string::npos;) {
    ++lines;
  }
}

std::vector<std::string> Redis::Flags() const {
  return {"--store",
          "rediss://127.0.0.1:" + port_,
          "--store-tls-ca",
          authority_.certificate(),
          "--store-password-file",
          authority_.Write("password", absl::StrCat(kPassword, "\r\n"))};
}

int CountEvents(const std::string& log, const std::string& event) {
  const std::vector<std::string> parts = absl::StrSplit(log, R"("event":")" + event + '"');
  return static_cast<int>(parts.size()) - 1;
}

void ExpectToStep(const Client& client, const std::vector<v1::Tick>& script, size_t first,
                  size_t last) {
  const std::vector<std::string> expected = EmbeddedBits(script);
  for (size_t number = first; number <= last; ++number) {
    EXPECT_TRUE(Bits(Must(client.Step(script[number - 1]))) == expected[number - 1]) << number;
  }
}

}  // namespace sinew::test

// The real program: its flags and its output.
#include <google/protobuf/struct.pb.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"
#include "server/process/options.h"
#include "sinew/engine/version.h"
#include "solvers/base/limits.h"
#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"
#include "tests/support/paths.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class SinewdTest : public testing::Test {
 protected:
  ~SinewdTest() override { std::filesystem::remove(path); }

  // What a server that must not start says.
  static std::string Refusal(const std::string& listen, const std::string& metrics = "127.0.0.1:0",
                             const std::string& threads = "1", const ProcessOptions& options = {}) {
    const ProcessResult result = RunProcess(
        {ProgramPath("sinewd"), "--listen", listen, "--metrics", metrics, "--threads", threads},
        options);
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_EQ(result.out, "");
    return result.err;
  }

  static v1::GetServerInfoResponse InfoAt(const std::string& address) {
    return Must(Must(Client::Connect(address)).GetServerInfo());
  }

  // With characters that mean something in a URI.
  const std::string path = testing::TempDir() + "sinew %41?#" + std::to_string(getpid());
  const std::string socket = "unix:" + path;
};

TEST_F(SinewdTest, ListensAtAHostsName) {
  if (!std::filesystem::exists("/etc/hosts")) GTEST_SKIP() << "this system has no /etc/hosts";
  const ServerProcess server(ProgramPath("sinewd"), {"--listen", "localhost:0"});
  EXPECT_THAT(server.address(), testing::StartsWith("127.0.0.1:"));
}

TEST_F(SinewdTest, PrintsItsTwoAddressesAndNothingElse) {
  ServerProcess server(ProgramPath("sinewd"), {"--threads", "3"},
                       {.env = {{"SINEW_SIMD", "scalar"}}});
  EXPECT_EQ(InfoAt(server.address()).threads(), 3);
  EXPECT_EQ(InfoAt(server.address()).simd_target(), "scalar");
  EXPECT_EQ(server.Metric("sinew_scenes"), 0);

  const ProcessResult result = server.Stop(SIGINT);
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out, testing::MatchesRegex("listening on 127\\.0\\.0\\.1:[1-9][0-9]*\n"
                                                "metrics on 127\\.0\\.0\\.1:[1-9][0-9]*\n"));
}

// A write that fills a socket starts a poller in gRPC, which only some stops find asleep.
TEST_F(SinewdTest, StopsWithinItsGraceAfterLargeFrames) {
  for (int i = 0; i < (kSanitized ? 1 : 12); ++i) {
    ServerProcess server(ProgramPath("sinewd"), {"--drain-grace-seconds", "2"});
    Must(Must(Client::Connect(server.address())).Step(OpeningTickWithLargeFrames("a", 60'000)));
    const ProcessResult result = server.Stop(SIGINT);
    ASSERT_EQ(result.exit_code, 0) << result.err;
  }
}

TEST_F(SinewdTest, HelpAndVersionServeNothing) {
  const ProcessResult version = RunProcess({ProgramPath("sinewd"), "--version"});
  EXPECT_EQ(version.exit_code, 0);
  EXPECT_EQ(version.out, "sinewd " + std::string(Version()) + "\n");
  const ProcessResult help = RunProcess({ProgramPath("sinewd"), "--help"});
  EXPECT_EQ(help.exit_code, 0);
  EXPECT_THAT(help.out, HasSubstr("127.0.0.1:50051"));
  EXPECT_THAT(help.out, HasSubstr("Examples:"));
  EXPECT_THAT(RunProcess({ProgramPath("sinewd"), "--complete", "--max-bo"}).out,
              testing::StartsWith("--max-bones\t"));
}

TEST_F(SinewdTest, BadSettingsAreNamed) {
  const std::string any = "127.0.0.1:0";
  for (const char* address : {"", "127.0.0.1", ":80", "127.0.0.1:65536", "127.0.0.1:x", "unix:"}) {
    EXPECT_THAT(Refusal(address), HasSubstr("--listen"));
  }
  EXPECT_THAT(Refusal(socket + std::string(200, 'x')), HasSubstr("107 bytes"));
  EXPECT_THAT(Refusal(socket + "/below"), HasSubstr("No such file"));
  EXPECT_THAT(Refusal(any, socket), HasSubstr("--metrics"));
  for (const char* threads : {"0", "1025", "many"}) {
    EXPECT_THAT(Refusal(any, any, threads), HasSubstr("--threads"));
  }
  EXPECT_THAT(Refusal(any, any, "1", {.env = {{"SINEW_SIMD", "mmx"}}}), HasSubstr("mmx"));
}

TEST_F(SinewdTest, APortInUseIsRefused) {
  const ServerProcess first(ProgramPath("sinewd"));
  EXPECT_THAT(Refusal(first.address()), testing::ContainsRegex("--listen.*in use"));
  EXPECT_THAT(Refusal("127.0.0.1:0", first.metrics_address()),
              testing::ContainsRegex("--metrics.*in use"));
}

TEST_F(SinewdTest, AUnixSocketIsKeptFromASecondServerAndRemovedAtTheEnd) {
  ServerProcess server(ProgramPath("sinewd"), {"--listen", socket});
  EXPECT_EQ(server.address(), socket);
  EXPECT_TRUE(std::filesystem::is_socket(path));
  EXPECT_THAT(Refusal(socket), HasSubstr("in use"));

  const v1::Tick tick = OpeningTick("a");
  EXPECT_EQ(Bits(Must(Must(Client::Connect(socket)).Step(tick))), EmbeddedBits({tick})[0]);
  EXPECT_EQ(server.Stop().exit_code, 0);
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(SinewdTest, ADeadServersSocketIsTakenButAFileIsLeftAlone) {
  std::ofstream(path) << "keep";
  EXPECT_THAT(Refusal(socket), HasSubstr("not a socket"));
  EXPECT_EQ(std::filesystem::file_size(path), 4);
  std::filesystem::remove(path);

  ServerProcess(ProgramPath("sinewd"), {"--listen", socket}).Stop(SIGKILL);
  ASSERT_TRUE(std::filesystem::is_socket(path));
  const ServerProcess next(ProgramPath("sinewd"), {"--listen", socket});
  EXPECT_EQ(InfoAt(socket).version(), Version());
}

TEST_F(SinewdTest, EveryLimitHasAFlagAndAVariableAndTheFlagWins) {
  const auto defaults = InfoAt(ServerProcess(ProgramPath("sinewd")).address()).limits();
  std::vector<std::string> flags;
  ProcessOptions process;
  for (const auto& [name, value] : defaults) {
    process.env["SINEWD_MAX_" + absl::AsciiStrToUpper(name)] = std::to_string(value - 1);
    flags.insert(flags.end(), {LimitFlag(name), std::to_string(value - 2)});
  }
  const auto by_variable =
      InfoAt(ServerProcess(ProgramPath("sinewd"), {}, process).address()).limits();
  const auto by_flag =
      InfoAt(ServerProcess(ProgramPath("sinewd"), flags, process).address()).limits();
  for (const auto& [name, value] : defaults) {
    EXPECT_EQ(by_variable.at(name), value - 1) << name;
    EXPECT_EQ(by_flag.at(name), value - 2) << name;
  }
}

TEST_F(SinewdTest, EachFlagOfSecondsSetsItsOwnTimer) {
  constexpr std::array kArguments = {"sinewd", "--lease-seconds=1.5", "--write-timeout-seconds=2",
                                     "--drain-delay-seconds=3", "--drain-grace-seconds=4"};
  ServerOptions options;
  ASSERT_FALSE(ReadFlags(kArguments.size(), kArguments.data(), options));
  EXPECT_EQ(options.lease.count(), 1500);
  EXPECT_EQ(options.write_timeout.count(), 2000);
  EXPECT_EQ(options.drain_delay.count(), 3000);
  EXPECT_EQ(options.drain_grace.count(), 4000);
}

TEST_F(SinewdTest, ABadNumberIsNamedWhereverItComesFrom) {
  const auto refusal = [](const std::string& variable, const std::string& value) {
    return Refusal("127.0.0.1:0", "127.0.0.1:0", "1", {.env = {{variable, value}}});
  };
  for (const char* value : {"0", "-1", "1.5", "2GB", "1e3", "99999999999GiB", "2048MiB"}) {
    EXPECT_THAT(refusal("SINEWD_MAX_MESSAGE_BYTES", value), HasSubstr("--max-message-bytes"));
  }
  for (const char* value : {"-1", "nan", "inf", "5s"}) {
    EXPECT_THAT(refusal("SINEWD_LEASE_SECONDS", value), HasSubstr("--lease-seconds"));
  }
  EXPECT_THAT(refusal("SINEWD_MAX_BLEND_POINTS", "33"), HasSubstr("give 1 to 32"));
  EXPECT_THAT(refusal("SINEWD_TENANT_SHARE_PERCENT", "101"), HasSubstr("--tenant-share-percent"));
  EXPECT_THAT(refusal("SINEWD_INSECURE", "perhaps"), HasSubstr("--insecure"));
}

TEST_F(SinewdTest, EachLineOfTheLogIsJsonAndAFloodIsCut) {
  ServerProcess server(ProgramPath("sinewd"),
                       {"--max-message-bytes", "1KiB", "--lease-seconds", "0.1"});
  const Client client = Must(Client::Connect(server.address()));
  Must(client.CreateScene(ArmScene("\"}\n\x1b[2J")));
  for (int i = 0; i < 200; ++i) EXPECT_FALSE(client.Step(OpeningTick("a", 150)).ok());
  EXPECT_FALSE(SendRaw(server.address(), kStreamMethod, "\x0a\x01\xff").ok());
  ASSERT_TRUE(Eventually([&] { return server.Metric("sinew_scenes") == 0; }));
  const double suppressed = server.Metric("sinew_logs_suppressed_total");
  EXPECT_GT(server.Metric("process_resident_memory_bytes"), 1e6);
  EXPECT_LT(server.Metric("process_open_fds"), server.Metric("process_max_fds"));

  std::map<std::string, int> events;
  std::istringstream log(server.Stop().err);
  for (std::string text; std::getline(log, text);) {
    const auto line = FromJson<google::protobuf::Struct>(text).fields();
    const std::string& event = line.at("event").string_value();
    ++events[event];
    if (event == "expired") {
      EXPECT_EQ(line.at("scene").string_value(), "\"}\n\x1b[2J");
    }
  }
  EXPECT_GT(suppressed, 0);
  EXPECT_EQ(events["refused"] + suppressed, 200);
  for (const char* event : {"serving", "expired", "library", "draining", "stopping"}) {
    EXPECT_GT(events[event], 0) << event;
  }
}

}  // namespace
}  // namespace sinew::test

// The real program: its flags, its output and its signals.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "solvers/core/version.h"
#include "tests/server/fixture.h"
#include "tests/server/raw_call.h"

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
        {SINEWD_PATH, "--listen", listen, "--metrics", metrics, "--threads", threads}, options);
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

TEST_F(SinewdTest, PrintsItsTwoAddressesAndNothingElse) {
  ServerProcess server(SINEWD_PATH, {"--threads", "3", "--listen", "localhost:0"},
                       {.env = {{"SINEW_SIMD", "scalar"}}});
  EXPECT_EQ(InfoAt(server.address()).threads(), 3);
  EXPECT_EQ(InfoAt(server.address()).simd_target(), "scalar");
  EXPECT_EQ(server.Metric("sinew_scenes"), 0);

  const ProcessResult result = server.Stop(SIGINT);
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out, testing::MatchesRegex("listening on 127\\.0\\.0\\.1:[1-9][0-9]*\n"
                                                "metrics on 127\\.0\\.0\\.1:[1-9][0-9]*\n"));
}

TEST_F(SinewdTest, HelpAndVersionServeNothing) {
  const ProcessResult version = RunProcess({SINEWD_PATH, "--version"});
  EXPECT_EQ(version.exit_code, 0);
  EXPECT_EQ(version.out, "sinewd " + std::string(Version()) + "\n");
  const ProcessResult help = RunProcess({SINEWD_PATH, "--help"});
  EXPECT_EQ(help.exit_code, 0);
  EXPECT_THAT(help.out, HasSubstr("127.0.0.1:50051"));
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
  const ServerProcess first(SINEWD_PATH);
  EXPECT_THAT(Refusal(first.address()), testing::ContainsRegex("--listen.*in use"));
  EXPECT_THAT(Refusal("127.0.0.1:0", first.metrics_address()),
              testing::ContainsRegex("--metrics.*in use"));
}

TEST_F(SinewdTest, AUnixSocketIsKeptFromASecondServerAndRemovedAtTheEnd) {
  ServerProcess server(SINEWD_PATH, {"--listen", socket});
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

  ServerProcess(SINEWD_PATH, {"--listen", socket}).Stop(SIGKILL);
  ASSERT_TRUE(std::filesystem::is_socket(path));
  const ServerProcess next(SINEWD_PATH, {"--listen", socket});
  EXPECT_EQ(InfoAt(socket).version(), Version());
}

void ExpectSigtermToEndABusyServer(const std::string& listen) {
  // Shorter than the write timeout, and than the calls' own deadlines.
  ServerProcess server(SINEWD_PATH, {"--listen", listen}, {.timeout = std::chrono::seconds(25)});
  TickStream idle = Must(Client::Connect(server.address())).OpenStream();
  Must(idle.Step(OpeningTick("idle")));
  RawCall watch(server.address(), "/grpc.health.v1.Health/Watch");
  watch.Write("");
  ASSERT_TRUE(watch.Read());
  RawCall frozen(server.address(), kStreamMethod);
  frozen.Write(Bits(OpeningTickWithLargeFrames("frozen", 24'000)));
  for (int i = 0; i < 20; ++i) frozen.Write("");
  ASSERT_TRUE(Eventually([&] { return server.Metric("sinew_ticks_total") >= 5; }));

  const ProcessResult result = server.Stop(SIGTERM);
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(idle.Step({}), Fails(kUnavailable, "", ""));
}

TEST_F(SinewdTest, SigtermEndsItWithAnIdleStreamAFrozenClientAndAHealthWatchOpen) {
  // Otherwise gRPC drains a client's socket now and then, though nobody reads the stream.
  setenv("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS", "0", 1);
  ExpectSigtermToEndABusyServer("127.0.0.1:0");
  ExpectSigtermToEndABusyServer("unix:" + testing::TempDir() + "sinew-" + std::to_string(getpid()));
  unsetenv("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS");
}

}  // namespace
}  // namespace sinew::test

// TLS and tokens through every command that talks to a server.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sinew/client/client.h"
#include "tests/support/certificates.h"
#include "tests/support/paths.h"
#include "tests/support/workspace.h"
#include "tools/viewer/assets.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kWriterToken = "writer-0123456789abcdef";
constexpr const char* kReaderToken = "reader-0123456789abcdef";
constexpr const char* kWrongToken = "forged-0123456789abcdef";
constexpr const char* kEndOfAnyToken = "0123456789abcdef";

class AccessFlagsTest : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  AccessFlagsTest() {
    ClientOptions options = {.tls = {true, authority.certificate(), own.certificate, own.key},
                             .token = kWriterToken};
    const auto tick = FromJson<v1::Tick>(R"({"open": {"id": "live"}})");
    Client::Connect(server.address(), options).value().Step(tick).value();
  }

  Words WithFlags(Words words, const std::string& token = kWriterToken) const {
    words.insert(words.end(), {"--server", server.address(), "--tls-ca", authority.certificate(),
                               "--tls-cert", own.certificate, "--tls-key", own.key, "--token-file",
                               folder.Write("token", token + "\n")});
    return words;
  }

  ProcessOptions Variables(const std::string& token = kWriterToken) const {
    return {.env = {{"SINEW_TLS_CA", authority.certificate()},
                    {"SINEW_TLS_CERT", own.certificate},
                    {"SINEW_TLS_KEY", own.key},
                    {"SINEW_TLS_NAME", "localhost"},
                    {"SINEW_TOKEN", token}}};
  }

  const std::string arm = InCheckout("examples/arm.json");
  const Workspace folder;
  const Authority authority;
  const Identity own = authority.Issue("either");
  const std::string tokens =
      folder.Write("tokens", std::string(kWriterToken) + " red read-write\n" + kReaderToken +
                                 " red read-only\n");
  const ServerProcess server{
      ProgramPath("sinewd"),
      {"--tls-cert", own.certificate, "--tls-key", own.key, "--tls-client-ca",
       authority.certificate(), "--tokens", tokens, "--require-scene-header"}};
};

TEST_F(AccessFlagsTest, EveryCommandTakesTheFlagsOrTheVariables) {
  folder.Sinew({"run", arm, "--record", "arm.rec"});
  for (Words command : std::vector<Words>{
           {"run", arm},
           {"check", arm},
           {"replay", "arm.rec"},
           {"explain", "--scene", "live"},
           {"load", "--characters", "2", "--scenes", "2", "--seconds", "0.05", "--warm-up", "0"}}) {
    SCOPED_TRACE(command[0]);
    const ProcessResult by_flags = folder.Sinew(WithFlags(command), Variables(kWrongToken));
    EXPECT_EQ(by_flags.exit_code, 0) << by_flags.err;
    command.insert(command.end(), {"--server", server.address()});
    const ProcessResult by_variables = folder.Sinew(command, Variables());
    EXPECT_EQ(by_variables.exit_code, 0) << by_variables.err;
    const ProcessResult refused = folder.Sinew(command, Variables(kWrongToken));
    EXPECT_THAT(refused.err, HasSubstr("error: unauthenticated: "));
    EXPECT_THAT(by_flags.out + by_flags.err + refused.err, Not(HasSubstr(kEndOfAnyToken)));
  }
}

TEST_F(AccessFlagsTest, AMistakeNamesItsMendAndNeverTheToken) {
  const auto run = [&](Words words, const ProcessOptions& options = {}) {
    words.insert(words.begin(), {"run", arm, "--server", server.address()});
    return folder.Sinew(words, options);
  };
  const std::vector<std::pair<ProcessResult, std::string>> cases = {
      {run({}), "hung-up: "},
      {run({"--tls"}), "untrusted-server: "},
      {run({}, {.env = {{"SINEW_TLS", "1"}}}), "untrusted-server: "},
      {run({}, {.env = {{"SINEW_TLS", "please"}}}), "SINEW_TLS: it is neither"},
      {run({"--tls-ca", ""}), "it is empty"},
      {run({"--tls-ca", authority.certificate()}), "client certificate"},
      {run({}, Variables("")), "wants a token"},
      {run({}, Variables(kReaderToken)), "read-only: "},
      {run({"--token", kWriterToken}), "use --token-file or SINEW_TOKEN"},
      {run({"--token-file", kWriterToken}), "cannot read it"},
      {run({"--token-file", tokens}), "without its tenant"},
      {run({"--token-file", folder.Write("blank", "\n")}), "it is empty"},
  };
  for (const auto& [result, mend] : cases) {
    EXPECT_EQ(result.exit_code, 1) << mend;
    EXPECT_THAT(result.err, HasSubstr(mend));
    EXPECT_THAT(result.out + result.err, Not(HasSubstr(kEndOfAnyToken)));
  }
}

TEST_F(AccessFlagsTest, ATokenGoesBeyondLoopbackWithoutTlsOnlyIfThatIsAllowed) {
  const ServerProcess plain(ProgramPath("sinewd"), {"--tokens", tokens});
  // The same server, by an address that is not known to be loopback.
  const std::string elsewhere = "0.0.0.0" + plain.address().substr(plain.address().rfind(':'));
  const ProcessOptions options = {
      .env = {{"SINEW_TOKEN", kWriterToken}, {"no_grpc_proxy", "0.0.0.0"}}};
  EXPECT_EQ(folder.Sinew({"run", arm, "--server", plain.address()}, options).exit_code, 0);
  EXPECT_THAT(folder.Sinew({"run", arm, "--server", elsewhere}, options).err,
              HasSubstr("plaintext-token: "));
  EXPECT_EQ(
      folder.Sinew({"run", arm, "--server", elsewhere, "--plaintext-token"}, options).exit_code, 0);
}

TEST_F(AccessFlagsTest, TheViewerUsesATokenAndKeepsItFromThePage) {
  // What the page's server answers, the watch of a scene that is absent included.
  const auto ask = [&](const std::string& token) {
    Process view(WithFlags({ProgramPath("sinew"), "view"}, token));
    const std::string line = view.AwaitLines(1)[0];
    const size_t host = line.find("127.");
    std::string answers;
    for (const char* path : {"/", "/api/menu", "/api/scenes", "/api/watch?scene=absent"}) {
      answers += FetchPage(line.substr(host, line.rfind('/') - host), path).body;
    }
    return answers;
  };
  if (viewer::Assets().empty()) GTEST_SKIP() << "sinew is built without the viewer's page";
  EXPECT_THAT(ask(kReaderToken),
              testing::AllOf(HasSubstr(R"("id":"live")"), HasSubstr("unknown-scene"),
                             Not(HasSubstr(kEndOfAnyToken))));
  EXPECT_THAT(ask(kWrongToken),
              testing::AllOf(HasSubstr("does not accept"), Not(HasSubstr(kEndOfAnyToken))));
}

}  // namespace
}  // namespace sinew::test

// Tokens, certificates and the scene's header, as the client library sends them.
#include "sinew/raw_streams.h"
#include "tests/client/cpp/held_port.h"
#include "tests/client/cpp/match.h"
#include "tests/support/certificates.h"

namespace sinew::test {
namespace {

constexpr const char* kListedToken = "listed-0123456789abcdef";

TEST(ClientAccessTest, EveryCallCarriesTheTokenAndItsScene) {
  const Authority folder;
  const auto server = LaunchSinewd(
      {"--tokens", folder.Write("tokens", kListedToken + std::string(" red read-write\n"))});
  const Client client = Must(Client::Connect(server->address(), {.token = kListedToken}));
  const std::string id = "a b/%41,\n\xc3\xa9~";
  ASSERT_THAT(client.CreateScene(ArmScene(id)), Succeeds());
  EXPECT_THAT(client.Step(EmptyTick(id)), Succeeds());
  EXPECT_THAT(client.OpenStream().Step(EmptyTick(id)), Succeeds());
  EXPECT_THAT(client.OpenStream().Step(OpeningTick(id + "2")), Succeeds());
  EXPECT_THAT(client.GetScene(id), Succeeds());
  EXPECT_THAT(client.InspectScene(id, {}), Succeeds());
  v1::RaycastRequest rays;
  rays.set_id(id);
  EXPECT_THAT(client.Raycast(rays), Succeeds());
  v1::WatchRequest watch;
  watch.set_id(id);
  EXPECT_THAT(client.Watch(watch).Next(std::chrono::minutes(1)), Succeeds());
  EXPECT_THAT(client.Restore(id, Must(client.Snapshot(id)).snapshot()), Succeeds());
  RawStreams raw({&client, 1});
  raw.Send(0, ToWire(EmptyTick(id)));
  EXPECT_THAT(raw.Next(), Succeeds());
  EXPECT_THAT(client.DeleteScene(id), Succeeds());
}

TEST(ClientAccessTest, AStreamThatNeverHadATickClosesOrIsCancelled) {
  const auto server = LaunchSinewd();
  const Client client = Must(Client::Connect(server->address()));
  EXPECT_THAT(client.OpenStream().Close(), Succeeds());
  TickStream stream = client.OpenStream();
  stream.Cancel();
  EXPECT_THAT(stream.Step(OpeningTick("a")), Fails(kCancelled, "", ""));
  RawStreams raw({&client, 1});
  raw.Cancel();
  EXPECT_THAT(raw.Next(), Fails(kCancelled, "", ""));
}

TEST(ClientAccessTest, EachWayOfFailingToConnectHasItsOwnError) {
  const Authority authority;
  const Authority other;
  const Identity own = authority.Issue("server");
  const Identity known = authority.Issue("client");
  const Identity unknown = other.Issue("client");
  const auto plain = LaunchSinewd();
  const auto server =
      LaunchSinewd({"--tls-cert", own.certificate, "--tls-key", own.key, "--tls-client-ca",
                    authority.certificate(), "--tokens",
                    authority.Write("tokens", kListedToken + std::string(" red read-write\n"))});
  const ClientOptions right = {
      .tls = {.ca = authority.certificate(), .certificate = known.certificate, .key = known.key},
      .token = kListedToken};
  EXPECT_THAT(Client::Connect(server->address(), right), Succeeds());
  EXPECT_THAT(Client::Connect(HeldPort().address(), right), Fails(kUnavailable, "unreachable", ""));
  // Whether its first bytes or its hang-up arrive first is a race.
  EXPECT_THAT(Client::Connect(plain->address(), right).status().ToString(),
              testing::HasSubstr("no TLS"));

  struct Case {
    std::function<void(ClientOptions&)> spoil;
    absl::StatusCode status;
    const char* code;
    const char* words;
  };
  const std::vector<Case> cases = {
      {[](auto& o) { o.token = ""; }, kUnauthenticated, "unauthenticated", "wants a token"},
      {[](auto& o) { o.token += "x"; }, kUnauthenticated, "unauthenticated", "does not accept"},
      {[](auto& o) { o.token += "\n"; }, kInvalidArgument, "bad-token", "one word"},
      {[](auto& o) { o.tls = {}; }, kUnavailable, "hung-up", "may want TLS"},
      {[&](auto& o) { o.tls.ca = other.certificate(); }, kUnauthenticated, "untrusted-server",
       "--tls-ca"},
      {[](auto& o) { o.tls.server_name = "sinew.invalid"; }, kUnauthenticated, "untrusted-server",
       "another name"},
      {[](auto& o) { o.tls.certificate = o.tls.key = ""; }, kUnavailable, "hung-up", "--tls-cert"},
      {[&](auto& o) { o.tls = {true, o.tls.ca, unknown.certificate, unknown.key}; }, kUnavailable,
       "hung-up", "may not trust"},
      {[](auto& o) { o.tls.key = ""; }, kInvalidArgument, "bad-certificate", "both"},
      {[&](auto& o) { o.tls.key = unknown.key; }, kInvalidArgument, "bad-certificate", "the key"},
      {[](auto& o) { o.tls.ca += ".absent"; }, kInvalidArgument, "bad-certificate", "cannot read"},
      {[&](auto& o) { o.tls.ca = other.Write("empty", ""); }, kInvalidArgument, "bad-certificate",
       "no CERTIFICATE"},
  };
  for (const auto& [spoil, status, code, words] : cases) {
    ClientOptions options = right;
    spoil(options);
    const absl::Status failure = Client::Connect(server->address(), options).status();
    EXPECT_THAT(failure, Fails(status, code, words));
    EXPECT_THAT(failure.ToString(), testing::Not(testing::HasSubstr(kListedToken)));
  }
}

}  // namespace
}  // namespace sinew::test

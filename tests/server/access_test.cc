// Who may call, and what they may touch. The calls are raw, to owe nothing to the client library.
#include "server/access/access.h"

#include <chrono>
#include <deque>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"
#include "tests/support/certificates.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr char kStepMethod[] = "/sinew.v1.IkService/Step";
constexpr char kRed[] = "secret-of-the-red-writer";
constexpr char kRedReader[] = "secret-of-the-red-reader";
constexpr char kBlue[] = "secret-of-the-blue-writer";

CallSettings WithToken(const std::string& token) {
  return {.headers = {{"authorization", "Bearer " + token}}};
}

class AccessTest : public ProtocolTest {
 protected:
  std::string WriteTokens() {
    return authority.Write("tokens", std::string(kRed) + " red read-write\n" + kRedReader +
                                         " red read-only\n" + kBlue + " blue read-write\n");
  }

  ServerProcess& StartWithTokens(std::vector<std::string> flags = {},
                                 const ProcessOptions& process = {}) {
    flags.insert(flags.end(), {"--tokens", WriteTokens()});
    return StartWithWebPort(flags, process);
  }

  absl::Status Step(const std::string& token, const v1::Tick& tick) {
    return SendRaw(endpoint(), kStepMethod, Bits(tick), WithToken(token));
  }

  std::vector<v1::SceneInfo> ScenesOf(const std::string& token,
                                      v1::ListScenesRequest::Order order = {}) {
    v1::ListScenesRequest request;
    request.set_order(order);
    RawCall call(endpoint(), "/sinew.v1.IkService/ListScenes", WithToken(token));
    call.Write(Bits(request));
    v1::ListScenesResponse list;
    EXPECT_TRUE(list.ParseFromString(call.Read().value_or("?")));
    return {list.scenes().begin(), list.scenes().end()};
  }

  absl::Status Greet(const Authority& trusted, const Identity& own = {}) {
    return SendRaw(endpoint(), "/sinew.v1.IkService/GetServerInfo", "",
                   {.tls = ClientTls{trusted.certificate(), own}});
  }

  Authority authority;
};

INSTANTIATE_TEST_SUITE_P(By, AccessTest, EveryProtocol(), ProtocolName);

// For what only gRPC has, or what no protocol changes.
class GrpcAccessTest : public AccessTest {};

INSTANTIATE_TEST_SUITE_P(By, GrpcAccessTest, testing::Values(Protocol::kGrpc), ProtocolName);

TEST_P(AccessTest, EveryMethodNeedsAKnownTokenAndNoneReachesTheLog) {
  ServerProcess& server =
      StartWithTokens({}, {.env = {{"GRPC_TRACE", "http"}, {"GRPC_VERBOSITY", "debug"}}});
  const std::vector<CallSettings> strangers = {
      {},
      WithToken("secret-that-nobody-has"),
      WithToken(std::string(kRed) + "x"),
      {.headers = {{"authorization", kRed}}},
      {.headers = {{"authorization", std::string("Bearer ") + kRed}, {"authorization", "secret"}}}};
  for (const MethodCall& method : EveryMethod("a")) {
    for (const CallSettings& stranger : strangers) {
      const absl::Status status = Try(endpoint(), method, stranger);
      EXPECT_THAT(status, Fails(kUnauthenticated, "unauthenticated", "Bearer")) << method.name;
      EXPECT_THAT(std::string(status.message()), Not(HasSubstr("secret")));
    }
  }
  EXPECT_EQ(Metric(R"(sinew_access_denied_total{reason="unauthenticated"})"),
            EveryMethod("a").size() * strangers.size());
  EXPECT_THAT(SendRaw(endpoint(), "/grpc.health.v1.Health/Check", ""), Succeeds());
  EXPECT_THAT(Step(kRed, OpeningTick("a")), Succeeds());

  server.Signal(SIGINT);
  EXPECT_THAT(AwaitExit().err, testing::AllOf(HasSubstr("denied"), Not(HasSubstr("secret"))));
}

TEST_P(AccessTest, AReadOnlyTokenChangesNothing) {
  StartWithTokens();
  ASSERT_THAT(Step(kRed, OpeningTick("a")), Succeeds());
  const std::set<std::string> reading = {"GetScene", "InspectScene", "Raycast",  "Watch",
                                         "Snapshot", "ListScenes",   "CheckRig", "GetServerInfo"};
  for (const MethodCall& method : EveryMethod("a")) {
    const absl::Status status = Try(endpoint(), method, WithToken(kRedReader));
    if (reading.contains(method.name)) {
      EXPECT_THAT(status, Succeeds()) << method.name;
    } else {
      EXPECT_THAT(status, Fails(kPermissionDenied, "read-only", "")) << method.name;
    }
  }
  EXPECT_EQ(ScenesOf(kRedReader).at(0).last_number(), 1);
}

TEST_P(AccessTest, ToOneTenantAnothersSceneIsJustAsIfItWereNotThere) {
  StartWithTokens();
  const auto outcomes = [&] {
    std::vector<absl::Status> all;
    for (const MethodCall& method : EveryMethod("a")) {
      all.push_back(Try(endpoint(), method, WithToken(kBlue)));
    }
    return all;
  };
  const std::vector<absl::Status> alone = outcomes();
  EXPECT_THAT(alone, testing::Contains(Fails(kNotFound, "unknown-scene", "")));

  const std::vector<v1::Tick> script = Script("a", 2);
  RawCall red(endpoint(), kStreamMethod, WithToken(kRed));
  red.Write(Bits(script[0]));
  ASSERT_TRUE(red.Read());
  EXPECT_EQ(outcomes(), alone);
  for (const auto order :
       {v1::ListScenesRequest::ID, v1::ListScenesRequest::CPU, v1::ListScenesRequest::MEMORY}) {
    EXPECT_THAT(ScenesOf(kBlue, order), testing::IsEmpty());
    EXPECT_THAT(ScenesOf(kRedReader, order), testing::SizeIs(1));
  }
  for (const MethodCall& method : EveryMethod("a")) {
    if (!method.names_a_scene || method.name == "CreateScene" || method.name == "Restore") continue;
    EXPECT_THAT(Try(endpoint(), method, WithToken(kBlue)), Fails(kNotFound, "unknown-scene", ""));
  }
  red.Write(Bits(script[1]));
  EXPECT_EQ(red.Read(), EmbeddedBits(script)[1]);
}

TEST_P(GrpcAccessTest, ATenantCanRecallWhyItsLatestStreamsEnded) {
  StartWithTokens({"--max-streams", "2"});
  const auto call = [&](const char* token, const char* header, const std::string& name) {
    CallSettings settings = WithToken(token);
    settings.headers.emplace(header, name);
    return SendRaw(endpoint(), kStreamMethod, Bits(EmptyTick("nowhere")), settings);
  };
  const absl::Status end = call(kRed, "sinew-stream", "first");
  ASSERT_THAT(end, Fails(kNotFound, "unknown-scene", "nowhere"));
  EXPECT_EQ(call(kRed, "sinew-recall", "first"), end);
  EXPECT_THAT(call(kRed, "sinew-recall", "other"), Succeeds());
  EXPECT_THAT(call(kBlue, "sinew-recall", "first"), Succeeds());

  RawCall holder(endpoint(), kStreamMethod, WithToken(kRed));
  holder.Write(Bits(OpeningTick("a")));
  ASSERT_TRUE(holder.Read());
  for (int i = 1; i < 256; ++i) ASSERT_THAT(call(kRed, "sinew-stream", "late"), Exceeds("streams"));
  EXPECT_THAT(call(kRed, "sinew-recall", "late"), Exceeds("streams"));
  EXPECT_EQ(call(kRed, "sinew-recall", "first"), end);
  EXPECT_THAT(call(kRed, "sinew-stream", "last"), Exceeds("streams"));
  EXPECT_THAT(call(kRed, "sinew-recall", "first"), Succeeds());
}

TEST_P(AccessTest, ATenantCannotTakeAnothersShare) {
  StartWithTokens({"--max-scenes", "4", "--max-streams", "2", "--max-memory-bytes", "32MiB"});
  const auto over_its_share = [](const char* limit) {
    return testing::AllOf(Exceeds(limit), Fails(kResourceExhausted, "", "--tenant-share-percent"));
  };
  RawCall stream(endpoint(), kStreamMethod, WithToken(kRed));
  stream.Write(Bits(OpeningTick("a")));
  ASSERT_TRUE(stream.Read());
  EXPECT_THAT(SendRaw(endpoint(), kStreamMethod, "", WithToken(kRed)), over_its_share("streams"));
  v1::Tick large = OpeningTick("b");
  large.add_blocks()->set_rotations(std::string(17 << 20, 'x'));
  EXPECT_THAT(Step(kRed, large), over_its_share("memory_bytes"));
  EXPECT_THAT(Step(kRed, OpeningTick("b")), Succeeds());
  EXPECT_THAT(Step(kRed, OpeningTick("c")), over_its_share("scenes"));

  EXPECT_THAT(SendRaw(endpoint(), kStreamMethod, Bits(OpeningTick("a")), WithToken(kBlue)),
              Succeeds());
  EXPECT_THAT(Step(kBlue, OpeningTick("b")), Succeeds());
}

TEST_P(AccessTest, ATenantWhoseShareShrinksBelowWhatItHoldsCanStillTickAndDelete) {
  UseManualClock();
  options.access.tokens = WriteTokens();
  options.limits.memory_bytes = 32 << 20;
  ASSERT_THAT(Step(kRed, OpeningTick("match")), Succeeds());
  ASSERT_THAT(Step(kRed, OpeningTickWithLargeFrames("crowd", 1000)), Succeeds());
  std::string lines = std::string(kRed) + " red read-write\n";
  for (int i = 100; i < 300; ++i) absl::StrAppend(&lines, kBlue, i, " ", i, " read-only\n");
  authority.Write("tokens", lines);
  clock.Advance(2 * kPeriod);  // A file is applied once two polls in a row have seen it.
  ASSERT_THAT(Step(kBlue, {}), Fails(kUnauthenticated, "unauthenticated", ""));

  EXPECT_THAT(Step(kRed, OpeningTick("more")), Exceeds("memory_bytes"));
  EXPECT_THAT(Step(kRed, EmptyTick("match")), Succeeds());
  EXPECT_THAT(Try(endpoint(), EveryMethod("crowd").back(), WithToken(kRed)), Succeeds());
}

TEST_P(AccessTest, OneTenantsSmallMessagesCannotCrowdOutAnothers) {
  options.access.tokens = WriteTokens();
  options.limits.memory_bytes = 16 << 20;
  ASSERT_THAT(Step(kRed, OpeningTick("a")), Succeeds());
  ASSERT_THAT(Step(kBlue, OpeningTick("a")), Succeeds());
  const auto held =
      std::async(std::launch::async, [&] { return Step(kRed, Turnstile::HeldTick("a")); });
  turnstile.AwaitArrival();
  v1::Tick small = EmptyTick("a");
  small.add_blocks()->set_rotations(std::string(100'000, 'x'));
  std::deque<RawCall> waiting;
  const auto refused = [&] { return Metric(R"(sinew_refusals_total{limit="memory_bytes"})") > 0; };
  while (!refused() && waiting.size() < 300) {
    waiting.emplace_back(endpoint(), kStreamMethod, WithToken(kRed)).Write(Bits(small));
  }
  EXPECT_TRUE(Eventually(refused));
  EXPECT_LT(Metric("sinew_memory_bytes"), 10 << 20);
  EXPECT_THAT(Step(kBlue, EmptyTick("a")), Succeeds());
  turnstile.Release();
  held.wait();
}

TEST_P(AccessTest, WorkThatCannotBeSlicedHoldsUpNoOtherTenant) {
  options.access.tokens = WriteTokens();
  options.threads = 1;
  options.quick_tick = {};
  ASSERT_THAT(Step(kRed, OpeningTick("a")), Succeeds());
  ASSERT_THAT(Step(kBlue, OpeningTick("a")), Succeeds());
  auto held = std::async(std::launch::async, [&] { return Step(kRed, Turnstile::HeldTick("a")); });
  turnstile.AwaitArrival();
  for (int i = 0; i < 5; ++i) EXPECT_THAT(Step(kBlue, EmptyTick("a")), Succeeds());
  EXPECT_EQ(held.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  turnstile.Release();
  EXPECT_THAT(held.get(), Succeeds());
}

TEST_P(AccessTest, OneTenantsLoadKeepsOutOnlyItsOwnNewScenes) {
  UseManualClock();
  options.access.tokens = WriteTokens();
  options.threads = 1;
  options.limits.load_percent = 20;
  ASSERT_THAT(Step(kRed, OpeningTick("busy")), Succeeds());
  ASSERT_THAT(Step(kRed, CostlyTick("busy")), Succeeds());
  clock.Advance({});
  EXPECT_THAT(Step(kRed, OpeningTick("a")), Exceeds("load_percent"));
  EXPECT_THAT(Step(kBlue, OpeningTick("a")), Succeeds());
}

TEST_P(AccessTest, TokensAreReloadedAWithdrawnOneEndsItsCallsAndABadFileIsIgnored) {
  StartWithTokens();
  RawCall red(endpoint(), kStreamMethod, WithToken(kRed));
  RawCall blue(endpoint(), kStreamMethod, WithToken(kBlue));
  for (RawCall* stream : {&red, &blue}) {
    stream->Write(Bits(OpeningTick("a")));
    ASSERT_TRUE(stream->Read());
  }
  RawCall watch(endpoint(), "/sinew.v1.IkService/Watch", WithToken(kRedReader));
  watch.Write(Bits(FromJson<v1::WatchRequest>(R"({"id": "a"})")));
  ASSERT_TRUE(watch.Read());

  authority.Write("tokens", "half a li");
  ASSERT_TRUE(MetricSettlesAt("sinew_reload_failures_total", 1));
  EXPECT_EQ(ScenesOf(kRed).size(), 1);

  authority.Write("tokens",
                  std::string(kBlue) + " blue read-write\nthe-new-red-secret red read-write");
  for (RawCall* ended : {&red, &watch}) {
    EXPECT_FALSE(ended->Read());
    EXPECT_THAT(ended->Finish(), Fails(kUnauthenticated, "unauthenticated", "withdrawn"));
  }
  EXPECT_THAT(Step("the-new-red-secret", EmptyTick("a", 2)), Succeeds());
  blue.Write("");
  EXPECT_TRUE(blue.Read());
}

TEST(TokenFileTest, ReadsWhatEditorsWrite) {
  const std::string plain = "0123456789abcdef red read-write\nABCDEFGHIJKLMNOP#1 blue read-only\n";
  for (const std::string& text :
       {plain, absl::StrReplaceAll("# all\n" + plain, {{"\n", "\r"}}), "\xEF\xBB\xBF" + plain,
        plain.substr(0, plain.size() - 1),
        std::string("# all\r\n\r\n 0123456789abcdef\tred  read-write # ours\r\n"
                    "ABCDEFGHIJKLMNOP#1 blue read-only\r\n")}) {
    using testing::FieldsAre;
    EXPECT_THAT(Must(ParseTokenFile(text)),
                testing::ElementsAre(FieldsAre("0123456789abcdef", "red", true),
                                     FieldsAre("ABCDEFGHIJKLMNOP#1", "blue", false)));
  }
}

TEST(TokenFileTest, NamesABadLineWithoutRepeatingIt) {
  for (const char* line :
       {"secret-0123456789", "secret red read-only", "secret-0123456789 red secret",
        "secret-0123456789 red read-only secret", "secret-0123456789\xC3\xA9 red read-only",
        "red secret-0123456789 read-only", "secret-that-came-before blue read-only"}) {
    const auto parsed = ParseTokenFile(std::string("secret-that-came-before a read-only\n") + line);
    EXPECT_THAT(parsed, Fails(kInvalidArgument, "line 2: ", "")) << line;
    EXPECT_THAT(std::string(parsed.status().message()), Not(HasSubstr("secret")));
  }
  EXPECT_THAT(Must(ParseTokenFile("# nobody\n")), testing::IsEmpty());
  EXPECT_THAT(ParseTokenFile("\xFF\xFEx"), Fails(kInvalidArgument, "", "UTF-16"));
}

TEST_P(AccessTest, ARenewedCertificateIsTakenUpAndABadOneIsNot) {
  const Identity server = authority.Issue("server");
  StartWithWebPort({"--tls-cert", server.certificate, "--tls-key", server.key});
  const Authority next;
  EXPECT_THAT(Greet(authority), Succeeds());
  EXPECT_THAT(Greet(next), Fails(kUnavailable, "", ""));
  EXPECT_THAT(SendRaw(endpoint(), kStepMethod, ""), Fails(kUnavailable, "", ""));
  const std::string expiry = "sinew_tls_certificate_expiry_timestamp_seconds";
  const double first_expiry = Metric(expiry);
  EXPECT_NEAR(first_expiry - Metric("process_start_time_seconds"), 2 * 86'400, 600);

  const Identity renewed = next.Issue("server", 30);
  authority.Write("server.crt", ContentsOfFile(renewed.certificate));
  ASSERT_TRUE(MetricSettlesAt("sinew_reload_failures_total", 1));
  std::this_thread::sleep_for(std::chrono::milliseconds(1200));  // gRPC looks once a second.
  EXPECT_THAT(Greet(authority), Succeeds());

  authority.Write("server.key", ContentsOfFile(renewed.key));
  EXPECT_TRUE(Eventually([&] { return Greet(next).ok(); }));
  EXPECT_NEAR(Metric(expiry) - first_expiry, 28 * 86'400, 600);
}

TEST_P(AccessTest, MutualTlsLetsInOnlyTheAuthoritysClients) {
  const Identity server = authority.Issue("server");
  const Authority clients;
  StartWithWebPort({"--tls-cert", server.certificate, "--tls-key", server.key, "--tls-client-ca",
                    clients.certificate()});
  EXPECT_THAT(Greet(authority, clients.Issue("friend")), Succeeds());
  EXPECT_FALSE(Greet(authority, authority.Issue("stranger")).ok());
  EXPECT_FALSE(Greet(authority).ok());
}

TEST_P(GrpcAccessTest, BadFilesAreNamedAtTheStart) {
  const Identity one = authority.Issue("one");
  const Identity two = authority.Issue("two");
  const auto refused = [&](const AccessOptions& access, const std::string& words) {
    options.access = access;
    EXPECT_THAT(Server::Start(options), Fails(kInvalidArgument, "bad-setting", words));
  };
  refused({.tls_cert = one.certificate}, "--tls-key");
  refused({.tls_client_ca = one.certificate}, "--tls-cert");
  refused({.tls_cert = one.key, .tls_key = one.key}, "no usable certificate");
  refused({.tls_cert = one.certificate, .tls_key = two.key}, "not the certificate's key");
  refused({.tls_cert = one.certificate, .tls_key = one.key, .tls_client_ca = one.key},
          "--tls-client-ca");
  refused({.tokens = one.key + ".absent"}, "No such file");
  refused({.tokens = testing::TempDir()}, "plain file");
  refused({.tokens = one.key}, "line 1");
}

TEST_P(AccessTest, BeyondLoopbackItTakesTlsAndAuthenticationOrTheFlag) {
  const bool grpc = GetParam() == Protocol::kGrpc;
  const auto allowed = [&](const std::string& host, const AccessOptions& access) {
    options.access = access;
    return (grpc ? CheckExposure : CheckWebExposure)({.host = host}, options).ok();
  };
  EXPECT_TRUE(allowed("127.0.0.1", {}));
  EXPECT_TRUE(allowed("::1", {}));
  EXPECT_FALSE(allowed("::", {}));
  EXPECT_FALSE(allowed("0.0.0.0", {.tokens = "t"}));
  EXPECT_FALSE(allowed("0.0.0.0", {.tls_cert = "c"}));
  EXPECT_TRUE(allowed("0.0.0.0", {.tls_cert = "c", .tokens = "t"}));
  EXPECT_EQ(allowed("0.0.0.0", {.tls_cert = "c", .tls_client_ca = "a"}), grpc);
  options.insecure = true;
  EXPECT_TRUE(allowed("0.0.0.0", {}));

  const ProcessResult result = RunProcess(
      {ProgramPath("sinewd"), "--listen", grpc ? "0.0.0.0:0" : "127.0.0.1:0", "--web",
       grpc ? "127.0.0.1:0" : "0.0.0.0:0", "--metrics", "127.0.0.1:0", "--store", "none"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("--insecure"));
}

TEST_P(AccessTest, TheSceneHeaderMustMatchTheBodyOnEveryMethod) {
  options.require_scene_header = true;
  const std::string id = "a b/\xC3\xA9%";
  const CallSettings routed = {.headers = {{"sinew-scene", "a%20b%2f%C3%A9%25"}}};
  const auto misrouted = Fails(kInvalidArgument, "misrouted", "sinew-scene");
  EXPECT_THAT(SendRaw(endpoint(), kStepMethod, Bits(OpeningTick(id))), misrouted);
  EXPECT_THAT(SendRaw(endpoint(), "/sinew.v1.IkService/CreateScene", ""), misrouted);
  EXPECT_EQ(Metric("sinew_scenes"), 0);
  ASSERT_THAT(SendRaw(endpoint(), "/sinew.v1.IkService/CreateScene", "", routed), Succeeds());

  for (const MethodCall& method : EveryMethod(id)) {
    SCOPED_TRACE(method.name);
    if (method.names_a_scene) {
      EXPECT_THAT(Try(endpoint(), method), misrouted);
      EXPECT_THAT(Try(endpoint(), method, {.headers = {{"sinew-scene", "a%2"}}}), misrouted);
    }
    const absl::Status status = Try(endpoint(), method, routed);
    EXPECT_EQ(status.code(), method.name == "CreateScene" ? kAlreadyExists : kOk) << status;
  }
}

}  // namespace
}  // namespace sinew::test

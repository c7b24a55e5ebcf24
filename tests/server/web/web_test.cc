// What only the web port has. The tests of access and of limits run against it too.
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <deque>
#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/web_transport.h"

namespace sinew::test {
namespace {

using std::chrono::seconds;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::Pair;

const std::string kService = "/sinew.v1.IkService/";
const HttpHeaders::value_type kJson = {"content-type", "application/json"};
const HttpHeaders::value_type kProto = {"content-type", "application/proto"};

std::string AsJson(const google::protobuf::Message& message) {
  std::string json;
  EXPECT_TRUE(google::protobuf::util::MessageToJsonString(message, &json).ok());
  return json;
}

MATCHER_P4(IsError, http_status, status_code, stable_code, words, "") {
  *result_listener << arg.status << " " << arg.body;
  return arg.status == http_status && arg.headers.at("content-type") == "application/json" &&
         testing::Value(FromConnectError(arg.body), Fails(status_code, stable_code, words));
}

class WebTest : public ServerTest {
 protected:
  WebTest() { options.web.listen = "127.0.0.1:0"; }

  HttpResponse Exchange(const std::string& request) {
    HttpSocket socket(web_address());
    socket.Send(request);
    return socket.ReadResponse();
  }

  HttpResponse Post(const std::string& method, const HttpHeaders& headers,
                    const std::string& body = "") {
    return Exchange(PostHead(kService + method, headers, body.size()) + body);
  }

  Endpoint By(Protocol protocol) { return {address(), web_address(), protocol}; }
};

TEST_F(WebTest, ItIsOffByDefault) {
  options.web = {};
  EXPECT_EQ(web_address(), "");
}

TEST_F(WebTest, EveryFormatGivesTheEnginesBits) {
  const std::vector<v1::Tick> script = Script("a", 6, 400);
  const std::vector<std::string> wanted = EmbeddedBits(script);
  const std::string success = InEnvelope("grpc-status: 0\r\n", '\x80');
  const auto step = [&](const std::string& type, const std::string& body) {
    HttpResponse response = Post("Step", {{"content-type", type}}, body);
    EXPECT_EQ(response.headers["content-type"], type);
    return response.body;
  };
  EXPECT_TRUE(step("application/proto", Bits(script[0])) == wanted[0]);
  EXPECT_TRUE(Bits(FromJson<v1::Frame>(step("application/json", AsJson(script[1])))) == wanted[1]);
  EXPECT_TRUE(step("application/grpc-web", InEnvelope(Bits(script[2]))) ==
              InEnvelope(wanted[2]) + success);

  // In two runs, with padding between.
  const std::string enveloped = InEnvelope(Bits(script[3]));
  EXPECT_TRUE(step("application/grpc-web-text", absl::Base64Escape(enveloped.substr(0, 4)) +
                                                    absl::Base64Escape(enveloped.substr(4))) ==
              absl::Base64Escape(InEnvelope(wanted[3])) + absl::Base64Escape(success));

  const std::string body = step("application/grpc-web+json", InEnvelope(AsJson(script[4])));
  const std::string json = body.substr(5, body.size() - 5 - success.size());
  EXPECT_TRUE(body == InEnvelope(json) + success);
  EXPECT_TRUE(Bits(FromJson<v1::Frame>(json)) == wanted[4]);
}

TEST_F(WebTest, JsonIsTakenAsEditorsAndShellsWriteIt) {
  const HttpHeaders headers = {{"Content-Type", "Application/JSON; charset=utf-8"}};
  for (const char* body :
       {"", "{}", "\xEF\xBB\xBF{\r\n}\r\n", R"({"page_size": 1})", R"({"pageSize": "1"})"}) {
    EXPECT_EQ(Post("ListScenes", headers, body).body, "{}") << body;
  }
}

TEST_F(WebTest, BadJsonIsNamed) {
  const auto malformed = [](const char* words) {
    return IsError(400, kInvalidArgument, "malformed", words);
  };
  EXPECT_THAT(Post("Step", {kJson}, R"({"updates": [{"rooot": {}}]})"), malformed("rooot"));
  EXPECT_THAT(Post("Step", {kJson}, R"({"number": "many"})"), malformed("number"));
  EXPECT_THAT(Post("Step", {kJson}, R"({"scene": "a")"), malformed("sinew.v1.Tick"));
  EXPECT_THAT(Post("Step", {kJson}, "{\"scene\": \"\xFF\"}"), malformed(""));
  EXPECT_THAT(Post("Step", {kJson}, "\xFF\xFE{"), malformed("UTF-8"));
  EXPECT_THAT(Post("Step", {kJson}, R"({"despawn": )" + std::string(100'000, '[')),
              malformed("deep"));
  ExpectNothingHeld();
}

TEST_F(WebTest, AnErrorHasItsDetails) {
  options.limits.lease_seconds = 1;
  const HttpResponse response = Post("CreateScene", {kJson}, R"({"scene": {"leaseSeconds": 2}})");
  ASSERT_THAT(response, IsError(429, kResourceExhausted, "limit-exceeded", ""));
  const auto error = FromJson<google::protobuf::Struct>(response.body);
  const auto& detail = error.fields().at("details").list_value().values(0).struct_value().fields();
  EXPECT_EQ(detail.at("type").string_value(), "google.rpc.ErrorInfo");
  std::string bytes;
  v1::ErrorInfo info;
  ASSERT_TRUE(absl::Base64Unescape(detail.at("value").string_value(), &bytes) &&
              info.ParseFromString(bytes));
  EXPECT_EQ(info.metadata().at("limit"), "lease_seconds");
}

TEST_F(WebTest, WhatIsNoCallIsToldWhatWouldBe) {
  EXPECT_THAT(Post("Stream", {kProto}), IsError(404, kUnimplemented, "unknown-method", "Step"));
  EXPECT_THAT(Exchange("GET " + kService + "ListScenes HTTP/1.1\r\nhost: localhost\r\n\r\n"),
              IsError(405, kUnimplemented, "unknown-method", "POST"));
  for (const char* type :
       {"text/plain", "application/x-www-form-urlencoded", "application/connect+json"}) {
    EXPECT_THAT(Post("CreateScene", {{"content-type", type}}, "{}"),
                IsError(415, kUnimplemented, "unknown-format", "application/json"));
  }
  EXPECT_THAT(Post("Watch", {kJson}),
              IsError(415, kUnimplemented, "unknown-format", "connect+json"));
  EXPECT_THAT(Post("CreateScene", {kJson, {"connect-protocol-version", "2"}}),
              IsError(400, kInvalidArgument, "malformed", "version"));
  EXPECT_THAT(Post("CreateScene", {kJson, {"connect-timeout-ms", "-1"}}),
              IsError(400, kInvalidArgument, "malformed", "timeout"));
  for (const std::string& body : {std::string(), InEnvelope("") + InEnvelope(""), InEnvelope("", 2),
                                  InEnvelope("ab").substr(0, 6)}) {
    EXPECT_THAT(Post("CreateScene", {{"content-type", "application/grpc-web"}}, body).headers,
                Contains(Pair("grpc-message", HasSubstr("envelope"))));
  }
  EXPECT_EQ(Metric("sinew_scenes"), 0);
}

TEST_F(WebTest, NothingIsInflated) {
  EXPECT_THAT(Post("Step", {kProto, {"content-encoding", "gzip"}}, "\x1F\x8B"),
              IsError(501, kUnimplemented, "compressed", "identity"));
  EXPECT_THAT(
      Post("Step", {{"content-type", "application/grpc-web"}}, InEnvelope("\x1F\x8B", 1)).headers,
      Contains(Pair("grpc-status", "12")));
}

TEST_F(WebTest, OnlyItsOwnAddressAndListedHostsAreServed) {
  options.web.hosts = {"Sinew.Example"};
  for (const std::string host :
       {web_address().c_str(), "localhost:1", "[::1]", "sinew.example:443"}) {
    EXPECT_EQ(Post("ListScenes", {kJson, {"host", host}}).status, 200) << host;
  }
  const auto unlisted = IsError(403, kPermissionDenied, "unlisted-host", "--web-hosts");
  for (const char* host : {"other.example", "127.0.0.1.other.example", "localhost@other.example",
                           "a.sinew.example", ""}) {
    EXPECT_THAT(Post("CreateScene", {kJson, {"host", host}}), unlisted) << host;
  }
  EXPECT_THAT(Post("CreateScene", {kJson, {"host", "localhost"}, {"host", "other.example"}}),
              unlisted);
  EXPECT_EQ(Metric(R"(sinew_access_denied_total{reason="unlisted-host"})"), 6);
  EXPECT_EQ(Metric("sinew_scenes"), 0);
}

TEST_F(WebTest, OnlyListedPagesMayCallItOrReadItsAnswers) {
  options.web.origins = {"https://Tools.Example:443/", "http://localhost:5173"};
  const auto preflight = [&](const std::string& origin) {
    return Exchange(
        absl::StrCat("OPTIONS ", kService, "Step HTTP/1.1\r\nhost: localhost\r\norigin: ", origin,
                     "\r\naccess-control-request-headers: authorization,sinew-scene\r\n\r\n"));
  };
  for (const char* origin : {"https://tools.example", "http://localhost:5173"}) {
    const auto allowed = Contains(Pair("access-control-allow-origin", origin));
    EXPECT_THAT(preflight(origin).headers,
                AllOf(allowed,
                      Contains(Pair("access-control-allow-headers", "authorization,sinew-scene"))));
    EXPECT_THAT(Post("ListScenes", {kJson, {"origin", origin}}).headers, allowed);
    EXPECT_THAT(Post("GetScene", {kJson, {"origin", origin}}).headers, allowed)
        << "for an error too";
  }
  for (const char* origin : {"http://tools.example", "https://tools.example.other",
                             "http://127.0.0.1:3000", "null", ""}) {
    for (const HttpResponse& response :
         {preflight(origin), Post("CreateScene", {kJson, {"origin", origin}})}) {
      EXPECT_THAT(response, IsError(403, kPermissionDenied, "unlisted-origin", "--web-origins"))
          << origin;
      EXPECT_THAT(response.headers, Not(Contains(Key("access-control-allow-origin"))));
    }
  }
  EXPECT_EQ(Metric("sinew_scenes"), 0);
}

TEST_F(WebTest, BadSettingsAreNamedAtTheStart) {
  for (const char* origin :
       {"*", "null", "tools.example", "https://*.example", "https://a.example/page"}) {
    options.web.origins = {origin};
    EXPECT_THAT(Server::Start(options), Fails(kInvalidArgument, "bad-setting: --web-origins", ""))
        << origin;
  }
  options.web = {.listen = "127.0.0.1:0", .hosts = {"https://a.example"}};
  EXPECT_THAT(Server::Start(options), Fails(kInvalidArgument, "bad-setting: --web-hosts", ""));
  options.web = {.listen = "8080"};
  EXPECT_THAT(Server::Start(options), Fails(kUnavailable, "cannot-listen: --web", "HOST:PORT"));
}

TEST_F(WebTest, ATokenAndTheSizeAreCheckedBeforeAnyOfTheBodyIsSent) {
  const Authority folder;
  options.access.tokens = folder.Write("tokens", "secret-of-the-red-writer red read-write");
  options.limits.message_bytes = 1000;
  const HttpHeaders::value_type token = {"authorization", "Bearer secret-of-the-red-writer"};
  const HttpHeaders::value_type expect = {"expect", "100-continue"};
  EXPECT_THAT(Exchange(PostHead(kService + "Solve", {kProto, expect}, 1000)),
              IsError(401, kUnauthenticated, "", ""));
  const auto too_large = IsError(429, kResourceExhausted, "limit-exceeded", "--max-message-bytes");
  EXPECT_THAT(Exchange(PostHead(kService + "Solve", {kProto, token, expect}, 1001)), too_large);
  EXPECT_THAT(Exchange(PostHead(kService + "Step", {kProto, token}, size_t{1} << 40)), too_large);
  EXPECT_THAT(
      Exchange(PostHead(kService + "Solve", {kProto, token, {"transfer-encoding", "chunked"}}, 0) +
               "ffff\r\n" + std::string(1001, 'x')),
      too_large);

  HttpSocket socket(web_address());
  socket.Send(PostHead(kService + "ListScenes", {kJson, token, expect}, 1000));
  EXPECT_EQ(socket.ReadHead().status, 100);
  socket.Send("{}" + std::string(998, ' '));
  EXPECT_EQ(socket.ReadResponse().status, 200);
}

TEST_F(WebTest, ASnapshotIsNotHeldToTheLimitOnMessages) {
  options.limits.message_bytes = 2000;
  Must(client().Step(OpeningTick("a", 200)));
  v1::SnapshotResponse saved;
  ASSERT_TRUE(saved.ParseFromString(
      Post("Snapshot", {kProto}, Bits(FromJson<v1::SnapshotRequest>(R"({"id": "a"})"))).body));
  ASSERT_GT(saved.snapshot().size(), options.limits.message_bytes);
  v1::RestoreRequest request;
  request.set_id("b");
  request.set_snapshot(saved.snapshot());
  EXPECT_EQ(Post("Restore", {kProto}, Bits(request)).status, 200);
}

TEST_F(WebTest, OneConnectionServesRequestsInOrderHoweverTheyAreCut) {
  const std::vector<v1::Tick> script = Script("a", 30);
  std::string requests;
  for (const v1::Tick& tick : script) {
    const std::string body = Bits(tick);
    absl::StrAppend(
        &requests,
        tick.number() % 2 == 0
            ? PostHead(kService + "Step", {kProto}, body.size()) + body
            : absl::StrCat(
                  PostHead(kService + "Step", {kProto, {"transfer-encoding", "chunked"}}, 0),
                  "1\r\n", body.substr(0, 1), "\r\n", absl::Hex(body.size() - 1), "\r\n",
                  body.substr(1), "\r\n0\r\n\r\n"));
  }
  HttpSocket socket(web_address());
  std::mt19937 random(1);
  for (size_t at = 0, size = 0; at < requests.size(); at += size) {
    size = 1 + random() % 90;
    socket.Send(requests.substr(at, size));
  }
  for (const std::string& frame : EmbeddedBits(script))
    ASSERT_TRUE(socket.ReadResponse().body == frame);
}

TEST_F(WebTest, BrokenHttpIsRefusedAndItsConnectionClosed) {
  const std::string start =
      "POST " + kService +
      "CreateScene HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n";
  std::string many_headers;
  for (int i = 0; i < 4000; ++i) many_headers += "a: b\r\n";
  for (const std::string& request :
       {std::string("\x16\x03\x01 no\r\n\r\n"), start + many_headers + "\r\n",
        start + "a: " + std::string(100'000, 'b'),
        start + "content-length: 2\r\ncontent-length: 0\r\n\r\n{}",
        start + "transfer-encoding: gzip\r\n\r\n",
        start + "content-length: 5\r\ntransfer-encoding: chunked\r\n\r\n0\r\n\r\n",
        start + "transfer-encoding: chunked\r\n\r\nzz\r\n"}) {
    HttpSocket socket(web_address());
    socket.Send(request);
    EXPECT_THAT(socket.ReadResponse().status, testing::AnyOf(400, 431)) << request.substr(0, 200);
    EXPECT_TRUE(socket.AwaitClose());
  }
  EXPECT_EQ(Metric("sinew_scenes"), 0);
  ExpectNothingHeld();
}

TEST_F(WebTest, DamagedRequestsLeaveNothingHeld) {
  const std::string json = AsJson(Script("a", 2, 2)[0]);
  const std::string text = absl::Base64Escape(InEnvelope(Bits(OpeningTick("a"))));
  const std::vector<std::string> seeds = {
      PostHead(kService + "Step", {kJson, {"connect-timeout-ms", "100000"}}, json.size()) + json,
      PostHead(kService + "Step",
               {{"content-type", "application/grpc-web-text"}, {"grpc-timeout", "1H"}},
               text.size()) +
          text,
      PostHead(kService + "Watch", {{"content-type", "application/connect+json"}}, 15) +
          InEnvelope(R"({"id":"a"})")};
  std::mt19937 random(2);
  for (int i = 0; i < 600; ++i) {
    std::string request = seeds[i % seeds.size()];
    for (int changes = i % 4; changes > 0; --changes)
      request[random() % request.size()] = static_cast<char>(random());
    HttpSocket socket(web_address());
    socket.Send(request);
    if (i % 4 == 0) {
      ASSERT_NE(socket.ReadHead().status, 0);
    }
  }
  EXPECT_TRUE(MetricSettlesAt("sinew_web_connections", 0));
  ExpectNothingHeld();
}

TEST_F(WebTest, SilentConnectionsGiveWayToThoseThatCall) {
  options.limits.web_calls = 2;
  HttpSocket uploading(web_address());
  uploading.Send(PostHead(kService + "ListScenes", {kJson}, 2) + "{");
  ASSERT_TRUE(MetricSettlesAt("sinew_web_calls", 1));
  std::deque<HttpSocket> silent;
  for (int i = 0; i < 200; ++i) silent.emplace_back(web_address()).Send("POST /");
  EXPECT_EQ(Post("ListScenes", {kJson}).status, 200);
  EXPECT_LE(Metric("sinew_web_connections"), 2 + 64);
  uploading.Send("}");
  EXPECT_EQ(uploading.ReadResponse().status, 200);
}

TEST_F(WebTest, OneTenantsSlowUploadsTakeOnlyItsOwnShareAndNoMemory) {
  const Authority folder;
  options.access.tokens = folder.Write(
      "tokens",
      "secret-of-the-red-writer red read-write\nsecret-of-the-blue-writer blue read-write");
  options.limits.web_calls = 4;
  const HttpHeaders red = {kJson, {"authorization", "Bearer secret-of-the-red-writer"}};
  std::deque<HttpSocket> slow;
  for (int i = 0; i < 2; ++i)
    slow.emplace_back(web_address()).Send(PostHead(kService + "Solve", red, 100 << 20) + "{");
  ASSERT_TRUE(MetricSettlesAt("sinew_web_calls", 2));
  EXPECT_TRUE(MetricSettlesAt("sinew_memory_bytes", 2));
  EXPECT_THAT(Post("ListScenes", red),
              IsError(429, kResourceExhausted, "limit-exceeded", "--max-web-calls"));
  EXPECT_EQ(
      Post("ListScenes", {kJson, {"authorization", "Bearer secret-of-the-blue-writer"}}).status,
      200);
}

TEST_F(WebTest, AClientThatStallsIsDropped) {
  UseManualClock();
  Must(client().Step(OpeningTickWithLargeFrames("a", 100'000)));
  const std::string tick = Bits(EmptyTick("a"));
  HttpSocket in_head(web_address());
  HttpSocket in_body(web_address());
  HttpSocket not_reading(web_address());
  in_head.Send("POST /");
  in_body.Send(PostHead(kService + "Step", {kProto}, 100) + "x");
  not_reading.Send(PostHead(kService + "Step", {kProto}, tick.size()) + tick);
  ASSERT_EQ(not_reading.ReadHead().status, 200);
  ASSERT_TRUE(MetricSettlesAt("sinew_web_calls", 2));

  clock.Advance(seconds(10) + kPeriod);
  EXPECT_TRUE(in_head.AwaitClose());
  EXPECT_EQ(Metric("sinew_web_calls"), 2);
  clock.Advance(options.write_timeout);
  EXPECT_TRUE(in_body.AwaitClose());
  EXPECT_TRUE(MetricSettlesAt("sinew_web_connections", 0));
  EXPECT_TRUE(MetricSettlesAt("sinew_calls", 0));
}

TEST_F(WebTest, ACallEndsAtItsClientsTimeout) {
  UseManualClock();
  Must(client().Step(OpeningTick("a")));
  RawCall watch(By(Protocol::kGrpcWeb), kService + "Watch", {.headers = {{"grpc-timeout", "2S"}}});
  watch.Write(Bits(FromJson<v1::WatchRequest>(R"({"id": "a"})")));
  ASSERT_TRUE(watch.Read());
  RawCall step(By(Protocol::kConnect), kService + "Step",
               {.headers = {{"connect-timeout-ms", "2000"}}});
  step.Write(Bits(Turnstile::HeldTick("a")));
  turnstile.AwaitArrival();
  clock.Advance(seconds(2));
  EXPECT_THAT(step.Finish(), Fails(kDeadlineExceeded, "timeout", ""));
  EXPECT_THAT(watch.Finish(), Fails(kDeadlineExceeded, "timeout", ""));
  turnstile.Release();
  EXPECT_TRUE(MetricSettlesAt("sinew_calls", 0));
  EXPECT_TRUE(MetricSettlesAt("sinew_watches", 0));
}

TEST_F(WebTest, AWatchFollowsItsSceneToTheEnd) {
  for (const Protocol protocol : {Protocol::kGrpcWeb, Protocol::kConnect}) {
    RawCall watch(By(protocol), kService + "Watch");
    for (const v1::Tick& tick : Script("a", 3)) {
      Must(client().Step(tick));
      if (tick.number() == 1) watch.Write(Bits(FromJson<v1::WatchRequest>(R"({"id": "a"})")));
      v1::WatchResponse answer;
      ASSERT_TRUE(answer.ParseFromString(watch.Read().value_or("?")));
      EXPECT_EQ(answer.frame().number(), tick.number());
    }
    ASSERT_THAT(client().DeleteScene("a"), Succeeds());
    EXPECT_THAT(watch.Finish(), Fails(kNotFound, "scene-deleted", ""));
  }
  ExpectNothingHeld();
}

TEST_F(WebTest, ADrainedSceneGoesOnAtTheNextServerWithTheSameBits) {
  const Authority folder;
  options.store.place = folder.Write("store", "") + ".d";
  const std::vector<v1::Tick> script = Script("a", 3);
  const std::vector<std::string> wanted = EmbeddedBits(script);
  EXPECT_TRUE(Post("Step", {kProto}, Bits(script[0])).body == wanted[0]);
  RawCall watch(By(Protocol::kConnect), kService + "Watch");
  watch.Write(Bits(FromJson<v1::WatchRequest>(R"({"id": "a"})")));
  ASSERT_TRUE(watch.Read());
  HttpSocket idle(web_address());

  server().Drain();
  EXPECT_THAT(Post("Step", {kProto}, Bits(OpeningTick("b"))),
              IsError(503, kUnavailable, "draining", ""));
  EXPECT_EQ(Post("Step", {kProto}, Bits(script[1])).status, 200);
  ASSERT_THAT(server().Stop(), Succeeds());
  EXPECT_THAT(watch.Finish(), Fails(kUnavailable, "stopping", ""));
  EXPECT_TRUE(idle.AwaitClose());
  StopServer();

  const HttpResponse again = Post("Step", {kProto}, Bits(script[1]));
  EXPECT_THAT(again.headers, Contains(Key("sinew-taken-up")));
  EXPECT_TRUE(again.body == wanted[1]);
  EXPECT_TRUE(Post("Step", {kProto}, Bits(script[2])).body == wanted[2]);
}

}  // namespace
}  // namespace sinew::test

// The methods that take no ticks.
#include <fstream>
#include <sstream>

#include "server/health.pb.h"
#include "server/process/options.h"
#include "sinew/engine/check.h"
#include "sinew/engine/version.h"
#include "solvers/base/limits.h"
#include "solvers/math/simd.h"
#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

using SceneCallTest = ServerTest;

TEST_F(SceneCallTest, GetSceneShowsTheSceneAsItIsNow) {
  const v1::SceneInfo created = Must(client().CreateScene(ArmScene("a"))).info();
  EXPECT_EQ(Bits(created), Bits(FromJson<v1::SceneInfo>(R"({"id": "a", "rigs": ["arm"]})")));

  auto tick = FromJson<v1::Tick>(R"({"scene": "a", "spawn": [{"id": 4, "rig": "another"}]})");
  (*tick.mutable_rigs())["another"] = ArmScene("").rigs().at("arm");
  Must(client().Step(tick));

  const v1::GetSceneResponse now = Must(client().GetScene("a"));
  EXPECT_EQ(Bits(now.info()), Bits(FromJson<v1::SceneInfo>(R"(
      {"id": "a", "last_number": 1, "session_count": 1, "rigs": ["another", "arm"]})")));
  EXPECT_EQ(Bits(now.scene().rigs().at("another")), Bits(tick.rigs().at("another")));
}

TEST_F(SceneCallTest, InspectSceneTakesNothingOverAndChangesNoBit) {
  const std::vector<v1::Tick> ticks = Script("a", 8);
  const std::vector<std::string> expected = EmbeddedBits(ticks);
  const auto diagnostics = FromJson<v1::Output>(R"({"diagnostics": true})");
  TickStream stream = client().OpenStream();
  for (size_t i = 0; i < ticks.size(); ++i) {
    EXPECT_TRUE(Bits(Must(stream.Step(ticks[i]))) == expected[i]);
    EXPECT_TRUE(Bits(Must(client().InspectScene("a", ticks[0].open().output()))) == expected[i]);
    const v1::Frame one = Must(client().InspectScene("a", diagnostics, std::vector<uint64_t>{7}));
    ASSERT_EQ(one.sessions_size(), 1);
    EXPECT_EQ(one.sessions(0).id(), 7);
    EXPECT_EQ(one.sessions(0).sets_size(), 1);
  }
  EXPECT_THAT(stream.Close(), Succeeds());
  EXPECT_EQ(Metric("sinew_ticks_total"), 8);
}

TEST_F(SceneCallTest, InspectSceneRefusesWhatItCannotDescribe) {
  options.engine_limits.sessions = 2;
  Must(client().Step(OpeningTick("a")));
  EXPECT_THAT(client().InspectScene("b", {}), Fails(kNotFound, "unknown-scene", ""));
  EXPECT_THAT(client().InspectScene("a", FromJson<v1::Output>(R"({"bones": 9})")),
              Fails(kInvalidArgument, "unknown-enum", "output.bones"));
  EXPECT_THAT(client().InspectScene("a", {}, std::vector<uint64_t>{1, 2, 3}),
              Fails(kInvalidArgument, "limit-exceeded", "sessions"));
}

TEST_F(SceneCallTest, CreateSceneMakesUpIdsAndRefusesOneInUse) {
  const std::string first = Must(client().CreateScene({})).info().id();
  EXPECT_NE(Must(client().CreateScene({})).info().id(), first);
  EXPECT_THAT(client().CreateScene(ArmScene(first)), Fails(kAlreadyExists, "scene-exists", first));
  EXPECT_THAT(client().CreateScene(ArmScene(std::string(257, 'x'))),
              Fails(kInvalidArgument, "limit-exceeded", "name_bytes"));
}

TEST_F(SceneCallTest, CreateSceneReturnsWarnings) {
  v1::Scene scene = ArmScene("a");
  scene.mutable_rigs()->at("arm").clear_parameters();
  const v1::CreateSceneResponse created = Must(client().CreateScene(scene));
  ASSERT_EQ(created.problems_size(), 1);
  EXPECT_EQ(created.problems(0).severity(), v1::Problem::SEVERITY_WARNING);
}

TEST_F(SceneCallTest, HundredsOfProblemsKeepTheirStatusCodeAndCheckRigListsThem) {
  v1::Scene scene = ArmScene("a");
  v1::Rig& rig = scene.mutable_rigs()->at("arm");
  for (int i = 0; i < 300; ++i) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name("bone " + std::to_string(i));
    bone.set_parent("100% 骨骨骨骨骨骨骨骨骨骨骨骨骨骨骨骨");
  }
  const absl::Status refusal = client().CreateScene(scene).status();
  const auto shown = std::ranges::count(refusal.message(), '\n');
  EXPECT_THAT(refusal, Fails(kInvalidArgument, "unknown-bone",
                             "\nmore-problems: " + std::to_string(300 - shown) + " more"));
  EXPECT_THAT(Must(client().ListScenes()), testing::IsEmpty());

  const v1::CheckRigResponse checked = Must(client().CheckRig(rig));
  EXPECT_EQ(checked.problems_size(), 300);
  EXPECT_EQ(Bits(checked), Bits(CheckRig(rig)));
}

TEST_F(SceneCallTest, DeleteSceneEndsItsStreamAndFreesItsId) {
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  EXPECT_THAT(client().DeleteScene("a"), Succeeds());
  EXPECT_THAT(client().DeleteScene("a"), Fails(kNotFound, "unknown-scene", ""));
  EXPECT_THAT(client().GetScene("a"), Fails(kNotFound, "unknown-scene", ""));
  EXPECT_THAT(client().GetScene(""), Fails(kInvalidArgument, "missing: id", ""));

  Must(client().CreateScene(ArmScene("a")));
  EXPECT_THAT(stream.Step(EmptyTick("a")), Fails(kNotFound, "scene-deleted", ""));
  EXPECT_EQ(Must(client().GetScene("a")).info().last_number(), 0);
}

TEST_F(SceneCallTest, PagesGoByRisingIdAndSurviveDeletions) {
  for (const char* id : {"d", "b", "e", "a", "c"}) Must(client().CreateScene(ArmScene(id)));
  v1::ListScenesRequest request;
  request.set_page_size(2);
  const auto next_page = [&] {
    const v1::ListScenesResponse page = Must(client().ListScenes(request));
    request.set_page_token(page.next_page_token());
    std::string ids;
    for (const v1::SceneInfo& scene : page.scenes()) ids += scene.id();
    return ids;
  };
  EXPECT_EQ(next_page(), "ab");
  ASSERT_THAT(client().DeleteScene("b"), Succeeds());
  ASSERT_THAT(client().DeleteScene("c"), Succeeds());
  EXPECT_EQ(next_page(), "de");
  EXPECT_EQ(request.page_token(), "");

  request.set_page_token("made up");
  EXPECT_THAT(client().ListScenes(request), Fails(kInvalidArgument, "malformed: page_token", ""));
}

TEST_F(SceneCallTest, ListsTheCostliestScenesFirst) {
  UseManualClock();
  // The costly tick moves the clock. It goes first, while no other scene's worker can be busy.
  Must(client().Step(OpeningTick("c")));
  Must(client().Step(CostlyTick("c")));
  for (const char* id : {"d", "a"}) Must(client().Step(OpeningTick(id)));
  Must(client().Step(OpeningTick("b", 2000)));
  clock.Advance({});
  v1::ListScenesRequest request;
  request.set_page_size(3);
  request.set_order(v1::ListScenesRequest::CPU);
  const v1::ListScenesResponse busiest = Must(client().ListScenes(request));
  ASSERT_EQ(busiest.scenes_size(), 3);
  EXPECT_EQ(busiest.scenes(0).id() + busiest.scenes(1).id() + busiest.scenes(2).id(), "cab");
  EXPECT_NEAR(busiest.scenes(0).cpu_share(), options.threads * Metric("sinew_tick_load"), 1e-5);
  EXPECT_GT(busiest.scenes(0).cpu_share(), 0.1);
  EXPECT_EQ(busiest.next_page_token(), "");

  request.set_order(v1::ListScenesRequest::MEMORY);
  EXPECT_EQ(Must(client().ListScenes(request)).scenes(0).id(), "b");
  double charged = 0;
  for (const v1::SceneInfo& scene : Must(client().ListScenes()))
    charged += static_cast<double>(scene.memory_bytes());
  EXPECT_TRUE(MetricSettlesAt("sinew_memory_bytes", charged));

  request.set_page_token("any");
  EXPECT_THAT(client().ListScenes(request), Fails(kInvalidArgument, "conflict: page_token", ""));
  request.set_order(static_cast<v1::ListScenesRequest::Order>(7));
  EXPECT_THAT(client().ListScenes(request), Fails(kInvalidArgument, "out-of-range: order", ""));
}

TEST_F(SceneCallTest, APageHasAHundredScenesByDefaultAndAThousandAtMost) {
  for (int i = 0; i < 1001; ++i) Must(client().CreateScene({}));
  v1::ListScenesRequest request;
  EXPECT_EQ(Must(client().ListScenes(request)).scenes_size(), 100);
  request.set_page_size(5000);
  EXPECT_EQ(Must(client().ListScenes(request)).scenes_size(), 1000);
  EXPECT_EQ(Must(client().ListScenes()).size(), 1001);
}

TEST_F(SceneCallTest, ServerInfoShowsThisServersOwnSettingsAndTypes) {
  types.solvers["tentacle"] = types.solvers.at("limb");
  options.limits.streams = 12;
  options.engine_limits.bones = 34;
  const v1::GetServerInfoResponse info = Must(client().GetServerInfo());
  EXPECT_EQ(info.version(), Version());
  EXPECT_EQ(info.simd_target(), SimdTarget());
  EXPECT_EQ(info.threads(), 2);
  EXPECT_EQ(info.limits().at("streams"), 12);
  EXPECT_EQ(info.limits().at("bones"), 34);
  EXPECT_EQ(info.limits().size(), kNamedLimits.size() + kNamedServerLimits.size());
  EXPECT_THAT(info.solver_types(), testing::IsSupersetOf({"limb", "tentacle"}));
  EXPECT_THAT(info.processor_types(), testing::Contains("parameter"));
}

TEST_F(SceneCallTest, TheManualListsEveryLimitThatAServerHas) {
  std::ostringstream page;
  page << std::ifstream(InCheckout("docs/limits.md")).rdbuf();
  const v1::GetServerInfoResponse info = Must(client().GetServerInfo());
  for (const auto& [name, value] : info.limits()) {
    EXPECT_THAT(page.str(), testing::ContainsRegex("\n\\| (`[a-z_]+`, )*`" + name + "`"));
  }
}

TEST_F(SceneCallTest, HealthIsServingForTheServerAndForTheService) {
  for (const char* service : {"", "sinew.v1.IkService"}) {
    grpc::health::v1::HealthCheckRequest request;
    request.set_service(service);
    RawCall check(address(), "/grpc.health.v1.Health/Check");
    check.Write(Bits(request));
    EXPECT_EQ(check.Read(),
              Bits(FromJson<grpc::health::v1::HealthCheckResponse>(R"({"status": "SERVING"})")));
  }
}

TEST_F(SceneCallTest, GrpcurlNeedsNothingButReflection) {
  if (!IsOnPath("grpcurl")) GTEST_SKIP() << "grpcurl is not on PATH";
  const auto grpcurl = [&](const std::string& request, const std::string& what) {
    const ProcessResult result =
        RunProcess({"grpcurl", "-plaintext", "-d", request, address(), what});
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return result.out;
  };
  EXPECT_THAT(grpcurl("", "describe"), testing::HasSubstr("rpc Stream"));
  EXPECT_THAT(grpcurl("{}", "grpc.health.v1.Health/Check"), testing::HasSubstr("\"SERVING\""));
  EXPECT_THAT(grpcurl(R"({"open": {"id": "a"}} {})", "sinew.v1.IkService/Stream"),
              testing::HasSubstr(R"("number": "2")"));
}

}  // namespace
}  // namespace sinew::test

#include "tests/server_fixture/fixture.h"

#include <chrono>
#include <numeric>
#include <random>
#include <thread>

#include "server/server.h"
#include "sinew/engine/scene.h"
#include "solvers/core/stage.h"
#include "tests/support/paths.h"

namespace sinew::test {

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

v1::Scene ArmScene(const std::string& id) {
  static const auto kScene = FromJson<v1::Scene>(R"({"rigs": {"arm": {
    "bones": [
      {"name": "shoulder"},
      {"name": "elbow", "parent": "shoulder", "rest": {"translation": {"x": 0.3}}},
      {"name": "wrist", "parent": "elbow", "rest": {"translation": {"x": 0.25, "z": 0.05}}}],
    "parameters": [{"name": "reach", "initial": 1}],
    "sets": [{
      "fade_in_seconds": 0.2, "fade_out_seconds": 0.3,
      "processors": [{"parameter": {"name": "reach"}}],
      "solvers": [{"limb": {"root": "shoulder", "tip": "wrist", "target": "hand"}}]}]}}})");
  v1::Scene scene = kScene;
  scene.set_id(id);
  return scene;
}

v1::Tick OpeningTick(const std::string& id, uint64_t sessions) {
  v1::Tick tick;
  tick.set_number(1);
  *tick.mutable_open() = ArmScene(id);
  v1::Block& block = *tick.add_blocks();
  block.set_spawn("arm");
  const std::span<uint64_t> ids = WriteColumn<uint64_t>(block.mutable_ids(), sessions);
  std::iota(ids.begin(), ids.end(), 1);
  return tick;
}

v1::Tick OpeningTickWithLargeFrames(const std::string& id, uint64_t sessions) {
  v1::Tick tick = OpeningTick(id, sessions);
  tick.mutable_open()->mutable_output()->set_bones(v1::Output::ALL);
  tick.mutable_open()->mutable_output()->set_form(v1::Output::BLOCKS);
  return tick;
}

v1::Tick EmptyTick(const std::string& id, uint64_t number) {
  v1::Tick tick;
  tick.set_scene(id);
  tick.set_number(number);
  return tick;
}

v1::Tick Heartbeat(const std::string& id) {
  v1::Tick tick = EmptyTick(id);
  tick.set_heartbeat(true);
  return tick;
}

std::vector<v1::Tick> Script(const std::string& id, int ticks, uint64_t sessions) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> coordinate(-0.3, 0.3);
  std::vector<v1::Tick> script = {OpeningTick(id, sessions)};
  for (const char* bone : {"wrist", "elbow", "shoulder"}) {
    script[0].mutable_open()->mutable_output()->add_world(bone);
  }
  for (int number = 2; number <= ticks; ++number) {
    v1::Tick& tick = script.emplace_back(EmptyTick(id, number));
    for (uint64_t session = 1; session <= sessions; ++session) {
      v1::SessionUpdate& update = *tick.add_updates();
      update.set_id(session);
      v1::Vec3& position = *(*update.mutable_targets())["hand"].mutable_position();
      position.set_x(coordinate(random));
      position.set_y(coordinate(random));
      position.set_z(coordinate(random));
      if (random() % 4 == 0) (*update.mutable_parameters())["reach"] = random() % 2 == 0 ? 0 : 1;
    }
  }
  return script;
}

std::vector<std::string> EmbeddedBits(const std::vector<v1::Tick>& ticks) {
  const std::unique_ptr<Scene> scene = Must(Scene::Create(ticks.front().open()));
  std::vector<std::string> frames;
  frames.reserve(ticks.size());
  for (const v1::Tick& tick : ticks) frames.push_back(Bits(*Must(scene->Step(tick))));
  return frames;
}

Turnstile::Turnstile(Registry& types) {
  auto& factory = types.solvers.at("limb");
  factory = [this, limb = factory](const v1::Solver& message, const Path& path,
                                   Compiler& compiler) {
    if (message.name() == "held") {
      arrived_.set_value();
      released_.get_future().wait_for(std::chrono::minutes(2));
    }
    return limb(message, path, compiler);
  };
}

v1::Tick Turnstile::HeldTick(const std::string& id) {
  v1::Tick tick = EmptyTick(id);
  v1::Rig& rig = (*tick.mutable_rigs())["held"] = ArmScene(id).rigs().at("arm");
  rig.mutable_sets(0)->mutable_solvers(0)->set_name("held");
  return tick;
}

void ServerTest::UseManualClock() {
  ASSERT_TRUE(server_ == nullptr) << "the server has already started";
  server_clock_ = &clock;
  auto& factory = types.solvers.at("limb");
  factory = [this, limb = factory](const v1::Solver& message, const Path& path,
                                   Compiler& compiler) {
    if (message.name().starts_with("costly")) clock.Compute(kCostlyTickTime);
    return limb(message, path, compiler);
  };
}

v1::Tick ServerTest::CostlyTick(const std::string& id) {
  // No two are alike, since equal rigs are compiled once.
  const std::string name = "costly-" + std::to_string(++costly_ticks_);
  v1::Tick tick = EmptyTick(id);
  v1::Rig& rig = (*tick.mutable_rigs())[name] = ArmScene(id).rigs().at("arm");
  rig.mutable_sets(0)->mutable_solvers(0)->set_name(name);
  return tick;
}

Server& ServerTest::server() {
  if (server_ == nullptr) server_ = Must(StartServer(options, *server_clock_));
  return *server_;
}

ServerProcess& ServerTest::StartSinewd(const std::vector<std::string>& flags,
                                       const ProcessOptions& process) {
  return sinewd_.emplace(ProgramPath("sinewd"), flags, process);
}

ProcessResult ServerTest::AwaitExit() {
  ProcessResult result = sinewd_->Wait();
  EXPECT_EQ(result.exit_code, 0) << result.err;
  sinewd_.reset();
  return result;
}

void ServerTest::TearDown() {
  if (!sinewd_) return;
  client_.reset();
  sinewd_->Signal(SIGINT);
  AwaitExit();
}

const std::string& ServerTest::address() {
  return sinewd_ ? sinewd_->address() : server().address();
}

const std::string& ServerTest::metrics_address() {
  return sinewd_ ? sinewd_->metrics_address() : server().metrics_address();
}

const std::string& ServerTest::web_address() {
  return sinewd_ ? sinewd_->web_address() : server().web_address();
}

const Client& ServerTest::client() {
  if (!client_)
    client_ = Must(Client::Connect(address(), {.connect_timeout = std::chrono::minutes(1)}));
  return *client_;
}

double ServerTest::Metric(const std::string& series) {
  return MetricValue(FetchMetrics(metrics_address()), series);
}

bool ServerTest::MetricSettlesAt(const std::string& series, double value) {
  return Eventually([&] { return Metric(series) == value; });
}

void ServerTest::ExpectNothingHeld() {
  for (const char* gauge : {"sinew_streams", "sinew_watches", "sinew_calls", "sinew_web_calls"}) {
    EXPECT_TRUE(MetricSettlesAt(gauge, 0)) << gauge;
  }
  for (const v1::SceneInfo& scene : Must(client().ListScenes())) {
    client().DeleteScene(scene.id()).IgnoreError();  // It may have just expired.
  }
  for (const char* gauge :
       {"sinew_scenes", "sinew_sessions", "sinew_memory_bytes", "sinew_tick_load"}) {
    EXPECT_TRUE(MetricSettlesAt(gauge, 0)) << gauge << " is " << Metric(gauge);
  }
}

}  // namespace sinew::test

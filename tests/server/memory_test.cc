// `memory_bytes` bounds the real process, and whatever fits under it can move.
#include <numeric>

#include "absl/strings/str_cat.h"
#include "sinew/client/errors.h"
#include "sinew/importers/mannequin.h"
#include "tests/server_fixture/fleet.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace memory_test {

constexpr uint64_t kLimit = 128 << 20;

v1::Rig Body(int skins = 0) {
  v1::Rig rig = Mannequin();
  rig.add_sets()->add_solvers()->mutable_humanoid();
  rig.mutable_hitboxes()->mutable_humanoid();
  for (int i = 0; i < skins; ++i) {
    auto& skin = *rig.add_skins();
    skin.set_name(absl::StrCat(i));
    for (const auto& bone : rig.bones()) skin.add_bones(bone.name());
  }
  return rig;
}

v1::Tick Opening(const v1::Rig& rig, const std::string& settings = "{}") {
  v1::Tick tick;
  v1::Scene& scene = *tick.mutable_open();
  scene = FromJson<v1::Scene>(R"({"id": "a", "output": {"bones": "NONE", "form": "BLOCKS"}})");
  scene.MergeFrom(FromJson<v1::Scene>(settings));
  (*scene.mutable_rigs())["body"] = rig;
  return tick;
}

v1::Tick Joining(uint64_t present, uint64_t count) {
  v1::Tick tick = EmptyTick("a");
  v1::Block& block = *tick.add_blocks();
  block.set_spawn("body");
  for (uint64_t& id : WriteColumn<uint64_t>(block.mutable_ids(), count)) id = ++present;
  return tick;
}

// Spawns until the server refuses, and gives the number that it took.
uint64_t Fill(const Client& client, uint64_t at_a_time) {
  for (uint64_t present = 0;; present += at_a_time) {
    const absl::StatusOr<v1::Frame> frame = client.Step(Joining(present, at_a_time));
    if (frame.ok()) continue;
    EXPECT_THAT(frame, Exceeds("memory_bytes"));
    return present;
  }
}

class MemoryTest : public testing::Test {
 protected:
  void SetUp() override {
    if (kSanitized) GTEST_SKIP() << "the sanitizers' own memory hides the server's";
  }

  void ExpectWithinTheLimit(const Sinewd& process) const {
    const double share = static_cast<double>(process.PeakMemory() - idle) / kLimit;
    RecordProperty("share", absl::StrCat(share));
    EXPECT_LT(share, 1.15);
  }

  Workspace files;
  const std::vector<std::string> flags = {"--max-memory-bytes",  absl::StrCat(kLimit),
                                          "--max-message-bytes", "2MiB",
                                          "--store",             files.PathOf("store")};
  Sinewd server{flags};
  const Client client = server.client();
  const uint64_t idle = server.PeakMemory();
};

TEST_F(MemoryTest, NoReadTakesTheProcessPastItsLimit) {
  Must(client.Step(Opening(Body(64))));
  Must(client.Step(Joining(0, 3000)));
  const auto everything = FromJson<v1::Output>(R"({"skinning_matrices": true, "bones": "ALL"})");
  EXPECT_THAT(client.InspectScene("a", everything), Exceeds("memory_bytes"));
  v1::WatchRequest watch;
  watch.set_id("a");
  watch.set_max_sessions(3000);
  *watch.mutable_output() = everything;
  EXPECT_THAT(client.Watch(watch).Next(std::chrono::minutes(1)), Exceeds("memory_bytes"));

  // Each of these would fit alone.
  std::vector<uint64_t> some(150);
  std::iota(some.begin(), some.end(), 1);
  std::array<std::future<bool>, 12> reads;
  for (auto& read : reads) {
    read = std::async(std::launch::async,
                      [&] { return client.InspectScene("a", everything, some).ok(); });
  }
  EXPECT_GT(std::ranges::count_if(reads, [](auto& read) { return read.get(); }), 0);
  ExpectWithinTheLimit(server);
  EXPECT_THAT(client.Step(EmptyTick("a")), Succeeds());
}

class MovingTest : public MemoryTest, public testing::WithParamInterface<const char*> {};

INSTANTIATE_TEST_SUITE_P(, MovingTest,
                         testing::Values("{}", R"({"history": {"ticks": 60}})",
                                         R"({"output": {"hitboxes": true, "state": true}})"),
                         [](const auto& test) {
                           return std::array{"Crowd", "History", "Output"}[test.index];
                         });

TEST_P(MovingTest, TheLargestSceneThatAServerTakesMovesToAnIdenticalOne) {
  Must(client.Step(Opening(Body(), GetParam())));
  const uint64_t sessions = Fill(client, 100);
  RecordProperty("sessions", absl::StrCat(sessions));
  EXPECT_GE(sessions, 300);
  for (int i = 0; i < 61; ++i) Must(client.Step(EmptyTick("a")));
  const std::string snapshot = Must(client.Snapshot("a")).snapshot();
  EXPECT_GT(snapshot.size(), 2 << 20) << "it should be over message_bytes";
  ExpectWithinTheLimit(server);

  const Sinewd by_client({flags.begin(), flags.end() - 2});
  Must(by_client.client().Restore("a", snapshot));
  const std::string next = Bits(Must(by_client.client().Step(EmptyTick("a"))));
  ExpectWithinTheLimit(by_client);

  server.Drain();
  const Sinewd by_store(flags);
  EXPECT_TRUE(Bits(Must(by_store.client().Step(EmptyTick("a")))) == next);
  ExpectWithinTheLimit(by_store);
}

TEST_F(MemoryTest, ATickThatWouldMakeASceneUnmovableSaysSo) {
  Must(client.Step(Opening(Body(), R"({"history": {"ticks": 60}})")));
  const absl::Status refusal = client.Step(Joining(0, 3000)).status();
  EXPECT_THAT(refusal, Fails(kResourceExhausted, "limit-exceeded", "to move to another server"));
  EXPECT_EQ(CodeOf(refusal), "limit-exceeded");
  EXPECT_EQ(LimitOf(refusal), "memory_bytes");
  EXPECT_EQ(Must(client.Step(EmptyTick("a"))).number(), 2);
}

}  // namespace memory_test
}  // namespace sinew::test

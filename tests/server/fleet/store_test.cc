// What a draining server leaves in the store, and who takes it up.
#include <sys/stat.h>

#include <filesystem>
#include <thread>

#include "tests/server_fixture/fleet.h"

namespace sinew::test {
namespace store_test {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr char kRed[] = "secret-of-the-red-writer";
constexpr char kBlue[] = "secret-of-the-blue-writer";

auto IsUnknown() { return Fails(kNotFound, "unknown-scene", ""); }

std::vector<std::string> Joined(std::vector<std::string> flags,
                                const std::vector<std::string>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

class StoreTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (is_redis() && !Redis::IsInstalled()) GTEST_SKIP() << "redis-server is not on PATH";
    shared = is_redis() ? redis.emplace().Flags()
                        : std::vector<std::string>{"--store", files.PathOf("store")};
  }

  static bool is_redis() { return GetParam() == "Redis"; }

  // A server takes the first five ticks of `script`, and drains.
  std::string LeaveHalfPlayed() {
    Sinewd old(shared);
    ExpectToStep(old.client(), script, 1, 5);
    return old.Drain();
  }

  Workspace files;
  std::optional<Redis> redis;
  std::vector<std::string> shared;
  std::vector<v1::Tick> script = Script("a", 10);
};

INSTANTIATE_TEST_SUITE_P(, StoreTest, testing::Values("Folder", "Redis"));

TEST_P(StoreTest, AServerThatWasAlreadyRunningGoesOnWithTheSameBits) {
  Sinewd spare(shared);
  EXPECT_THAT(spare.client().Step(script[5]), IsUnknown());
  EXPECT_EQ(CountEvents(LeaveHalfPlayed(), "stored"), 1);
  ExpectToStep(spare.client(), script, 5, 10);  // The first is a retry.
  EXPECT_EQ(spare.Metric("sinew_scenes_taken_up_total"), 1);
  EXPECT_EQ(spare.Metric("sinew_store_up"), 1);
}

TEST_P(StoreTest, OfServersThatAskAtOnceJustOneGetsEachScene) {
  constexpr int kScenes = 20;
  Sinewd old(shared);
  for (int i = 0; i < kScenes; ++i) Must(old.client().Step(OpeningTick(std::to_string(i))));
  old.Drain();
  const std::array<Sinewd, 3> servers = {Sinewd(shared), Sinewd(shared), Sinewd(shared)};
  const std::array clients = {servers[0].client(), servers[1].client(), servers[2].client()};
  for (int i = 0; i < kScenes; ++i) {
    std::vector<std::future<bool>> calls;
    calls.reserve(clients.size());
    for (const Client& client : clients) {
      calls.push_back(std::async(std::launch::async,
                                 [&] { return client.Step(EmptyTick(std::to_string(i))).ok(); }));
    }
    EXPECT_EQ(std::ranges::count_if(calls, [](auto& call) { return call.get(); }), 1) << i;
  }
}

TEST_P(StoreTest, ASceneThatWasTakenUpNeverComesBackAtAnOlderTick) {
  LeaveHalfPlayed();
  Sinewd crashing(shared);
  ExpectToStep(crashing.client(), script, 6, 8);
  crashing.Stop(SIGKILL);
  EXPECT_THAT(Sinewd(shared).client().Step(EmptyTick("a")), IsUnknown());
}

TEST_P(StoreTest, NorDoesOneThatItsClientMovedOrDeletedDuringTheDrain) {
  Sinewd old(shared);
  Sinewd spare(shared);
  ExpectToStep(old.client(), script, 1, 5);
  Must(old.client().Step(OpeningTick("deleted")));
  TickStream holder = old.client().OpenStream();
  Must(holder.Step(OpeningTick("holder")));
  old.Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return Must(holder.Step({})).draining(); }));

  EXPECT_THAT(spare.client().Step(script[5]), Fails(kUnavailable, "moving", ""));
  Must(spare.client().Restore("a", Must(old.client().Snapshot("a")).snapshot()));
  ExpectToStep(spare.client(), script, 6, 8);
  EXPECT_THAT(old.client().DeleteScene("deleted"), Succeeds());
  EXPECT_THAT(holder.Close(), Succeeds());
  EXPECT_EQ(old.Wait().exit_code, 0);
  spare.Stop(SIGKILL);

  const Sinewd next(shared);
  EXPECT_THAT(next.client().Step(EmptyTick("a")), IsUnknown());
  EXPECT_THAT(next.client().Step(EmptyTick("deleted")), IsUnknown());
  EXPECT_THAT(next.client().Step(EmptyTick("holder")), Succeeds());
}

TEST_P(StoreTest, AStoredSceneKeepsItsIdAndCanBeReadOrDeleted) {
  LeaveHalfPlayed();
  Sinewd first(shared);
  EXPECT_THAT(first.client().CreateScene(ArmScene("a")), Fails(kAlreadyExists, "scene-exists", ""));
  EXPECT_EQ(Must(first.client().GetScene("a")).info().last_number(), 5);
  first.Drain();
  Sinewd second(shared);
  EXPECT_THAT(second.client().DeleteScene("a"), Succeeds());
  second.Drain();
  EXPECT_THAT(Sinewd(shared).client().GetScene("a"), IsUnknown());
}

TEST_P(StoreTest, ASceneWaitsNoLongerThanItsLease) {
  script[0].mutable_open()->set_lease_seconds(1.5);
  LeaveHalfPlayed();
  std::this_thread::sleep_for(std::chrono::milliseconds(1600));
  EXPECT_THAT(Sinewd(shared).client().Step(script[5]), IsUnknown());
}

TEST_P(StoreTest, TenantsStaySealed) {
  const std::string tokens = std::string(kRed) + " red read-write\n" + kBlue + " blue read-write\n";
  shared = Joined(shared, {"--tokens", files.Write("tokens", tokens)});
  Sinewd old(shared);
  ExpectToStep(old.client(kRed), script, 1, 5);
  old.Drain();
  const Sinewd next(shared);
  EXPECT_THAT(next.client(kBlue).GetScene("a"), IsUnknown());
  EXPECT_THAT(next.client(kBlue).DeleteScene("a"), IsUnknown());
  ExpectToStep(next.client(kBlue), script, 1, 2);
  ExpectToStep(next.client(kRed), script, 6, 10);
}

TEST_P(StoreTest, ASceneOfManyChunksWaitsForAServerThatHasRoom) {
  const std::vector<v1::Tick> crowd = {OpeningTickWithLargeFrames("a", 20'000), EmptyTick("a")};
  Sinewd old(shared);
  ExpectToStep(old.client(), crowd, 1, 1);
  Must(old.client().Step(OpeningTickWithLargeFrames("unwanted", 20'000)));
  ASSERT_GT(Must(old.client().Snapshot("a")).snapshot().size(), 3 << 20);
  old.Drain();
  const Sinewd small(Joined(shared, {"--max-memory-bytes", "16MiB"}));
  EXPECT_THAT(small.client().Step(crowd[1]), Exceeds("memory_bytes"));
  EXPECT_THAT(small.client().DeleteScene("unwanted"), Succeeds());
  EXPECT_THAT(small.client().GetScene("unwanted"), IsUnknown());
  ExpectToStep(Sinewd(shared).client(), crowd, 2, 2);
}

TEST_P(StoreTest, AFullOneLosesOnlyWhatDoesNotFitAndSaysSo) {
  shared = is_redis() ? redis.emplace(std::vector<std::string>{"--maxmemory", "6mb"}).Flags()
                      : Joined(shared, {"--max-store-bytes", "4MiB"});
  Sinewd old(shared);
  Must(old.client().Step(OpeningTickWithLargeFrames("crowd", 50'000)));
  ExpectToStep(old.client(), script, 1, 5);
  const std::string log = old.Drain(2);
  EXPECT_EQ(CountEvents(log, "lost"), 1);
  EXPECT_THAT(log, HasSubstr(R"("reason":"full")"));
  ExpectToStep(Sinewd(shared).client(), script, 6, 10);
}

TEST_P(StoreTest, AllThatAServerFullToTheBrimHoldsFitsAnother) {
  shared = Joined(shared, {"--max-memory-bytes", "48MiB"});
  Sinewd old(shared);
  const Client client = old.client();
  std::vector<std::string> ids(12);
  for (size_t i = 0; i < ids.size(); ++i) {
    Must(client.Step(OpeningTickWithLargeFrames(ids[i] = std::to_string(i), 1000)));
  }
  // So few that their tick may fill 95% of the memory.
  constexpr int kJoining = 32;
  v1::Tick joining = OpeningTick("", kJoining);
  joining.clear_open();
  joining.clear_number();
  uint64_t present = 1000;
  do {
    joining.set_scene(ids[present / kJoining % ids.size()]);
    for (uint64_t& id : WriteColumn<uint64_t>(joining.mutable_blocks(0)->mutable_ids(), kJoining))
      id = ++present;
  } while (client.Step(joining).ok());
  EXPECT_GT(old.Metric("sinew_memory_bytes"), 44 << 20);
  EXPECT_THAT(client.Snapshot("0"), Succeeds());
  old.Drain();
  const Sinewd next(shared);
  for (const std::string& id : ids) EXPECT_THAT(next.client().Step(EmptyTick(id)), Succeeds());
}

TEST_P(StoreTest, ACopyThatAFailoverLeftBehindIsNotStored) {
  v1::Tick first = OpeningTick("a");
  first.mutable_claim()->set_identity("mine");
  first.mutable_claim()->set_epoch(1);
  Sinewd old(shared);
  Must(old.client().Step(first));
  first.mutable_claim()->set_epoch(2);
  first.mutable_claim()->set_answered(1);
  Sinewd spare(shared);
  Must(spare.client().Step(first));
  spare.Stop(SIGINT);
  EXPECT_EQ(CountEvents(old.Drain(), "stored"), 0);
}

TEST_P(StoreTest, OfTwoScenesOfOneIdNeitherIsTickedForTheOther) {
  Sinewd other(shared);
  Must(other.client().Step(OpeningTick("a", 3)));
  LeaveHalfPlayed();
  EXPECT_EQ(CountEvents(other.Drain(2), "lost"), 1);
  const Sinewd next(shared);
  EXPECT_THAT(next.client().Step(EmptyTick("a")),
              Fails(kFailedPrecondition, "ambiguous-scene", ""));
  EXPECT_EQ(Must(next.client().GetScene("a")).info().last_number(), 5);
  ExpectToStep(next.client(), script, 6, 10);
}

TEST_P(StoreTest, OnlyAStreamThatGotItsSnapshotAndLeftHasTakenItsSceneAway) {
  Sinewd old(Joined(shared, {"--drain-grace-seconds", "2"}));
  std::map<std::string, TickStream> streams;
  for (const char* id : {"moved", "refused", "stayed"}) {
    Must(streams.emplace(id, old.client().OpenStream()).first->second.Step(OpeningTick(id)));
  }
  old.Signal(SIGTERM);
  for (auto& [id, stream] : streams) {
    ASSERT_TRUE(Eventually([&told = stream] { return Must(told.Step({})).draining(); }));
    v1::Tick saving = EmptyTick(id, id == "refused" ? 1'000'000 : 0);
    saving.set_snapshot(true);
    EXPECT_EQ(stream.Step(saving).ok(), id != "refused");
  }
  EXPECT_THAT(streams.at("moved").Close(), Succeeds());
  EXPECT_EQ(CountEvents(old.Wait().err, "stored"), 2);
  EXPECT_THAT(Sinewd(shared).client().GetScene("moved"), IsUnknown());
}

class RedisStoreTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!Redis::IsInstalled()) GTEST_SKIP() << "redis-server is not on PATH";
    redis.emplace();
  }

  std::optional<Redis> redis;
};

TEST_F(RedisStoreTest, OneThatIsSlowOrDownIsCountedAndKeepsNoNewSceneOut) {
  for (const auto& [signal, reason] : {std::pair(SIGSTOP, "slow"), std::pair(SIGKILL, "down")}) {
    Sinewd server(redis.emplace().Flags());
    redis->Signal(signal);
    // It must not say that there is no such scene.
    EXPECT_THAT(server.client().GetScene("a"), Fails(kUnavailable, "store-failed", ""));
    EXPECT_THAT(server.client().DeleteScene("a", "mine"), Fails(kUnavailable, "store-failed", ""));
    EXPECT_THAT(server.client().Step(OpeningTick("a")), Succeeds());
    EXPECT_EQ(server.Metric("sinew_store_up"), 0);
    EXPECT_GE(server.Metric(std::string("sinew_store_failures_total{reason=\"") + reason + "\"}"),
              1);
    EXPECT_EQ(CountEvents(server.Drain(2), "lost"), 1);
  }
}

TEST_F(RedisStoreTest, AWrongPasswordOrAuthorityIsNamedAndThePasswordIsNot) {
  const Authority other;
  std::vector<std::string> flags = redis->Flags();
  flags.back() = other.Write("password", "a-wrong-word");
  const std::string log = Sinewd(flags).Drain();
  EXPECT_THAT(log, HasSubstr("it refuses the password"));
  EXPECT_THAT(log, testing::Not(HasSubstr("a-wrong-word")));
  flags = redis->Flags();
  flags[3] = other.certificate();
  EXPECT_THAT(Sinewd(flags).Drain(), HasSubstr("its certificate"));
}

class DefaultStoreTest : public testing::Test {
 protected:
  Workspace files;
  const ProcessOptions machine = {.env = {{"XDG_STATE_HOME", files.PathOf("state")}}};
  const std::vector<v1::Tick> script = Script("a", 10);
};

TEST_F(DefaultStoreTest, ARestartJustWorksAndNobodyElseCanRead) {
  Sinewd old({}, machine);
  ExpectToStep(old.client(), script, 1, 5);
  old.Drain();
  for (const fs::path& path : fs::recursive_directory_iterator(files.PathOf("state"))) {
    EXPECT_EQ(fs::status(path).permissions() & ~fs::perms::owner_all, fs::perms::none) << path;
  }
  ExpectToStep(Sinewd({}, machine).client(), script, 6, 10);
}

TEST_F(DefaultStoreTest, AnotherTokenFileHasAnotherStoreButAChangedOneKeepsItsOwn) {
  const auto with = [&](const char* name, const char* token) {
    return std::vector<std::string>{"--tokens",
                                    files.Write(name, std::string(token) + " red read-write\n")};
  };
  Sinewd old(with("ours", kRed), machine);
  ExpectToStep(old.client(kRed), script, 1, 5);
  old.Drain();
  EXPECT_THAT(Sinewd(with("theirs", kBlue), machine).client(kBlue).GetScene("a"), IsUnknown());
  EXPECT_THAT(Sinewd({}, machine).client().GetScene("a"), IsUnknown());
  Sinewd(with("a copy", kBlue), machine).Drain();
  Sinewd shared_by_copies(with("theirs", kBlue), machine);
  ExpectToStep(shared_by_copies.client(kBlue), script, 1, 2);
  shared_by_copies.Drain();
  constexpr char kChanged[] = "a-secret-that-only-the-copy-has";
  EXPECT_THAT(Sinewd(with("a copy", kChanged), machine).client(kChanged).GetScene("a"),
              IsUnknown());
  constexpr char kRenewed[] = "the-red-writers-next-secret";
  ExpectToStep(Sinewd(with("ours", kRenewed), machine).client(kRenewed), script, 6, 10);
}

TEST_F(DefaultStoreTest, OneThatIsWipedDuringTheDrainStillGetsTheScenes) {
  Sinewd old({}, machine);
  ExpectToStep(old.client(), script, 1, 5);
  TickStream holder = old.client().OpenStream();
  Must(holder.Step(OpeningTick("holder")));
  old.Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return Must(holder.Step({})).draining(); }));
  fs::remove_all(files.PathOf("state"));
  EXPECT_THAT(holder.Close(), Succeeds());
  EXPECT_EQ(old.Wait().exit_code, 0);
  ExpectToStep(Sinewd({}, machine).client(), script, 6, 10);
}

TEST_F(DefaultStoreTest, AServerThatHasNoneSaysSoAndNamesWhatItLoses) {
  const ProcessOptions homeless = {.env = {{"XDG_STATE_HOME", files.Write("a-file", "")}}};
  for (const bool chosen : {true, false}) {
    Sinewd server(chosen ? std::vector<std::string>{"--store", "none"} : std::vector<std::string>{},
                  homeless);
    for (int i = 0; i < 15; ++i) Must(server.client().Step(OpeningTick(std::to_string(i))));
    const std::string log = server.Drain(chosen ? 0 : 2);
    EXPECT_EQ(CountEvents(log, "no-store"), 1);
    EXPECT_EQ(CountEvents(log, "lost"), 15);
  }
}

TEST_F(DefaultStoreTest, ADamagedSceneIsReportedAndThenFreesItsId) {
  Sinewd old({}, machine);
  ExpectToStep(old.client(), script, 1, 5);
  old.Drain();
  for (const auto& file : fs::recursive_directory_iterator(files.PathOf("state"))) {
    if (!file.is_regular_file() || file.file_size() < 1000) continue;
    const fs::file_time_type expiry = file.last_write_time();
    fs::resize_file(file, 1000);
    fs::last_write_time(file, expiry);
  }
  const Sinewd next({}, machine);
  EXPECT_THAT(next.client().Step(script[5]), Fails(kDataLoss, "snapshot-cut-off", ""));
  EXPECT_EQ(next.Metric("sinew_scenes_lost_total"), 1);
  ExpectToStep(next.client(), script, 1, 2);
}

}  // namespace store_test
}  // namespace sinew::test

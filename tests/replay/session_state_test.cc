#include <algorithm>
#include <cstring>
#include <random>

#include "absl/strings/str_cat.h"
#include "sinew/importers/mannequin.h"
#include "solvers/animation/animator.h"
#include "solvers/format/seal.h"
#include "solvers/scene/saving/session_codec.h"
#include "tests/replay/fixture.h"

namespace sinew::test {
namespace {

v1::Tick Arrival(uint64_t id, const std::string& rig, const std::string& state) {
  v1::Tick tick;
  v1::Spawn& spawn = *tick.add_spawn();
  spawn.set_id(id);
  spawn.set_rig(rig);
  v1::SessionUpdate& update = *tick.add_updates();
  update.set_id(id);
  update.set_restore(state);
  return tick;
}

// Tick `index` of the recording, with the world and no session but `id`.
v1::Tick OnlyFor(uint64_t id, int index) {
  v1::Tick tick = Everything().ticks(index);
  tick.clear_spawn();
  tick.clear_despawn();
  tick.clear_blocks();
  tick.clear_rays();
  auto& updates = *tick.mutable_updates();
  updates.erase(std::remove_if(updates.begin(), updates.end(),
                               [&](const auto& update) { return update.id() != id; }),
                updates.end());
  return tick;
}

uint64_t ChecksumOf(const v1::Frame& frame, uint64_t id) {
  const auto result = std::ranges::find(frame.sessions(), id, &v1::SessionResult::id);
  return result == frame.sessions().end() ? 0 : result->checksum();
}

// A walker, a rider, a streamed cheat, one that rests for two ticks in three, and two beasts.
class MovedAloneTest : public testing::TestWithParam<uint64_t> {};
INSTANTIATE_TEST_SUITE_P(Sessions, MovedAloneTest, testing::Values(1, 2, 3, 5, 20, 24));

TEST_P(MovedAloneTest, GoesOnFromAnyTickWithTheSameBits) {
  const uint64_t id = GetParam();
  const int count = Everything().ticks_size();
  std::vector<uint64_t> checksums;
  std::vector<std::string> states;
  const std::unique_ptr<Scene> home = EverythingAt(0);
  for (int i = 0; i < count; ++i) {
    checksums.push_back(ChecksumOf(StepOn(*home), id));
    states.push_back(StateOf(*home, id));
  }

  const std::unique_ptr<Scene> other = EverythingAt(0);
  Checkpoint empty;
  for (int arrives = 1; arrives < count; ++arrives) {
    Required(other->Step(OnlyFor(0, arrives - 1)));
    // Tick 16 fails for session 3, and returns the last good pose, which a state need not hold.
    if (arrives % kStride != 0 || (id == 3 && arrives == 15)) continue;
    other->Save(empty);
    for (int i = arrives; i < count; ++i) {
      v1::Tick tick =
          i == arrives ? Arrival(id, id < 20 ? "hero" : "beast", states[i - 1]) : v1::Tick();
      tick.MergeFrom(OnlyFor(id, i));
      // Tick 25 replaces the beast's rig before anything is restored.
      if (i == arrives && !tick.rigs().empty() && id >= 20) break;
      ASSERT_EQ(ChecksumOf(*Required(other->Step(tick)), id), checksums[i])
          << "moved after tick " << arrives << ", at tick " << i + 1;
    }
    Require(other->RollBack(empty));
  }
}

TEST(SessionStateTest, RepairsADriftingClientFollowersIncluded) {
  const std::unique_ptr<Scene> server = EverythingAt(12);
  const std::unique_ptr<Scene> client = EverythingAt(11);
  v1::Tick wrong = Everything().ticks(11);
  wrong.set_dt(0.2);
  ASSERT_NE(ChecksumOf(*Required(client->Step(wrong)), 4),
            ChecksumOf(Apply(*server, R"({"number": 12})"), 4));

  // Session 4 follows a toe of session 1, and the root of session 20.
  v1::Tick repair;
  for (const uint64_t id : {1, 4, 20}) {
    v1::SessionUpdate& update = *repair.add_updates();
    update.set_id(id);
    update.set_restore(StateOf(*server, id));
  }
  for (int i = 12; i < 20; ++i) {
    v1::Tick tick = std::exchange(repair, {});
    tick.MergeFrom(Everything().ticks(i));
    const v1::Frame& expected = StepOn(*server);
    const v1::Frame& frame = *Required(client->Step(tick));
    for (const uint64_t id : {1, 4, 20}) EXPECT_EQ(ChecksumOf(frame, id), ChecksumOf(expected, id));
  }
}

TEST(SessionStateTest, IsTheSameInAFrameAsFromInspect) {
  const std::unique_ptr<Scene> scene = EverythingAt(7);
  const v1::Frame frame = StepOn(*scene);
  EXPECT_NE(frame.sessions(1).state(), "");
  EXPECT_EQ(frame.sessions(1).state(), StateOf(*scene, 2));
}

std::string FirstProblem(Scene& scene, const v1::Tick& tick) {
  const v1::Frame& frame = *Required(scene.Step(tick));
  if (frame.problems().empty()) return "";
  return absl::StrCat(frame.problems(0).code(), ": ", frame.problems(0).path(), ": ",
                      frame.problems(0).message());
}

TEST(SessionStateTest, NamesTheCauseOfARefusal) {
  const std::unique_ptr<Scene> scene = EverythingAt(4);
  const std::string state = StateOf(*scene, 1);
  EXPECT_THAT(
      FirstProblem(*scene, Arrival(50, "beast", state)),
      StartsWith(R"(conflict: updates[0].restore: the state is not of rig "beast": its bones)"));
  v1::Tick plainer = Arrival(51, "plain", state);
  (*plainer.mutable_rigs())["plain"] = Mannequin();
  *plainer.mutable_rigs()->at("plain").mutable_bones() =
      Everything().scene().rigs().at("hero").bones();
  EXPECT_THAT(FirstProblem(*scene, plainer),
              AllOf(StartsWith("conflict: "), HasSubstr("rig lacks")));
  EXPECT_THAT(FirstProblem(*scene, Arrival(52, "hero", state.substr(0, 99))),
              StartsWith("snapshot-cut-off: "));
  std::string newer;
  Seal({kSessionFormat.mark, 2}, newer);
  EXPECT_THAT(FirstProblem(*scene, Arrival(53, "hero", newer)), StartsWith("snapshot-too-new: "));
}

TEST(SessionStateTest, ARefusedOneCostsItsWholeUpdateAndNothingElse) {
  const std::unique_ptr<Scene> scene = EverythingAt(3);
  std::string state = StateOf(*scene, 2);
  ++state[40];
  v1::Tick tick = Everything().ticks(3);
  v1::SessionUpdate& update = *tick.add_updates() =
      FromJson<v1::SessionUpdate>(R"({"id": 1, "teleport": true})");
  update.set_restore(state);
  v1::Frame frame = *Required(scene->Step(tick));
  ASSERT_EQ(frame.problems_size(), 1);
  EXPECT_EQ(frame.problems(0).code(), "snapshot-damaged");
  frame.clear_problems();
  EXPECT_TRUE(Bits(frame) == EverythingsBits()[4]);
}

TEST(SessionStateTest, OutlivesAChangeOfLayout) {
  const std::unique_ptr<Scene> scene = EverythingAt(6);
  v1::Tick tick = Arrival(50, "later", StateOf(*scene, 2));
  v1::Rig& later = (*tick.mutable_rigs())["later"] = Everything().scene().rigs().at("hero");
  later.add_parameters()->set_name("new");
  std::ranges::reverse(*later.mutable_parameters());
  later.mutable_animator()->mutable_states()->SwapElements(0, 3);
  const v1::Frame& frame = *Required(scene->Step(tick));
  EXPECT_EQ(frame.problems_size(), 0);
  EXPECT_EQ(ChecksumOf(frame, 50), ChecksumOf(frame, 2));
}

TEST(SessionStateTest, AMutatedOneIsRefusedOrGivesFiniteFrames) {
  const std::unique_ptr<Scene> home = EverythingAt(8);
  const std::unique_ptr<Scene> scene = EverythingAt(0);
  Required(scene->Step(OnlyFor(0, 0)));
  Checkpoint empty;
  scene->Save(empty);
  const std::array<uint64_t, 5> ids = {1, 2, 3, 5, 20};
  std::array<std::string, 5> states;
  std::ranges::transform(ids, states.begin(), [&](uint64_t id) { return StateOf(*home, id); });
  // As floats or as the top of a double: 0, 7, NaN, infinity, and some that are finite and extreme.
  constexpr std::array<uint32_t, 9> kWords = {
      0, 7, 0xFFFFFFFF, 0x7F800000, 0x7F000000, 0x71000000, 0xF1000000, 0x46200000, 0x00800000};
  const auto output = FromJson<v1::Output>(R"({"bones": "ALL", "diagnostics": true, "playing": true,
                                               "world": ["head"], "hitboxes": true})");
  std::mt19937 random(8);
  int accepted = 0;
  const int trials = 3000 / kStride;
  for (int trial = 0; trial < trials; ++trial) {
    const size_t which = random() % ids.size();
    std::string state(Unseal(kSessionFormat, states[which]).contents);
    std::memcpy(&state[random() % (state.size() - 3)], &kWords[random() % kWords.size()], 4);
    Seal(kSessionFormat, state);
    v1::Tick tick = Arrival(1, ids[which] < 20 ? "hero" : "beast", state);
    *tick.mutable_updates(0)->mutable_output() = output;
    const v1::Frame& frame = *Required(scene->Step(tick));
    ExpectFinite(frame);
    if (frame.problems().empty() || frame.problems(0).code() == "solve-invalid") {
      ++accepted;
      for (int i = 0; i < 2; ++i) ExpectFinite(*Required(scene->Step({})));
    }
    ASSERT_FALSE(HasFailure()) << trial;
    Require(scene->RollBack(empty));
  }
  EXPECT_GT(accepted, trials / 10);
  EXPECT_LT(accepted, trials * 9 / 10);
}

TEST(SessionStateTest, HoldsEachColumnToItsRange) {
  Problems problems(1);
  const auto rig =
      CompileRig(Everything().scene().rigs().at("hero"), {}, {.types = &BuiltInTypes()}, problems);
  const Schema& schema = rig->schema;
  const SessionCodec codec(schema);
  // Writes a sound value, and then puts `bad` in the place of its last bytes.
  const auto refusal = [&]<typename Value>(Column<Value> column, Value good, auto bad) {
    std::vector<CacheLine> block = schema.layout.initial();
    const Lane lane = {block.data(), 3};
    lane.Set(column, good);
    std::string bytes;
    codec.Write(lane, Extent::kEverything, bytes);
    EXPECT_FALSE(codec.Read(bytes, {}, {block.data(), 4}));
    EXPECT_FALSE(bytes.empty());
    std::memcpy(&bytes[bytes.size() - sizeof(bad)], &bad, sizeof(bad));
    return codec.Read(bytes, {}, {block.data(), 5}).value_or(SessionCodec::Fault()).cause;
  };
  const Layer& layer = schema.animator->layers()[0];
  EXPECT_THAT(refusal(layer.playback_count, 2U, 7U), HasSubstr("voices"));
  EXPECT_THAT(refusal(layer.playback_count, 2U, 0U), HasSubstr("voices"));
  EXPECT_THAT(refusal(layer.playbacks[0].state, 2U, uint64_t{99}), HasSubstr("rig lacks"));
  EXPECT_THAT(refusal(layer.playbacks[0].phase, 0.5, 1.5), HasSubstr("phase"));
  EXPECT_THAT(refusal(layer.playbacks[0].weight, 0.9999, 0.5), HasSubstr("does not add up"));
  EXPECT_THAT(refusal(schema.detail.given_period, 2U, 65U), HasSubstr("update_period"));
  EXPECT_THAT(refusal(schema.detail.level, 1.0F, -1.0F), HasSubstr("level"));
  EXPECT_THAT(refusal(schema.global_weight, 0.5F, NAN), HasSubstr("global_weight"));
  EXPECT_THAT(refusal(schema.root.position, Vec3d{1, 2, 3}, 1e13), HasSubstr("root.position"));
  EXPECT_THAT(refusal(schema.root.rotation, Quatf{0, 0.6F, 0, 0.8F}, 0.9F), HasSubstr("rotation"));
  EXPECT_THAT(refusal(schema.output.scales, Vec3f{1, 1, 2}, 1e20F), HasSubstr("overflow"));
}

// As wide as the state of a custom stage may be.
struct ManyWords {
  using Scalar = uint32_t;
  std::array<uint32_t, 19> words;
};

TEST(SessionStateTest, CarriesAColumnOfAnyWidth) {
  Problems problems(1);
  const auto rig = CompileRig(Mannequin(), {}, {.types = &BuiltInTypes()}, problems);
  Schema schema = rig->schema;
  const auto column = schema.layout.Add("many", ColumnKind::kValue, ManyWords{{1, 2, 3}});
  const ManyWords value = {{0, ~0U, 0, 0, 0, 0, 0, 7, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 18}};
  std::vector<CacheLine> block = schema.layout.initial();
  column.In(block.data()).Set(2, value);
  std::string bytes;
  SessionCodec(schema).Write({block.data(), 2}, Extent::kCarriedOver, bytes);
  EXPECT_FALSE(SessionCodec(schema).Read(bytes, {}, {block.data(), 9}));
  EXPECT_EQ(column.In(block.data()).Get(9).words, value.words);
}

size_t StateBytesAfterASecond(const v1::Rig& rig, const v1::SessionUpdate& first) {
  auto description =
      FromJson<v1::Scene>(R"({"ground": {"planes": [{"normal": {"x": 0.1, "y": 1, "z": 0.1}}]}})");
  (*description.mutable_rigs())["rig"] = rig;
  const auto scene = Required(Scene::Create(description));
  auto tick = FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "rig"}]})");
  *tick.add_updates() = first;
  EXPECT_EQ(FirstProblem(*scene, tick), "");
  for (int i = 0; i < 60; ++i) {
    Apply(*scene, absl::StrCat(R"({"updates": [{"id": 1, "root": {"rotation": {"y": 0.1, "w": 1},
                                  "translation": {"x": 1, "z": )",
                               0.02 * i, "}}}]}"));
  }
  return StateOf(*scene, 1).size();
}

// The sizes are those in docs/replay.md.
TEST(SessionStateTest, IsAFewHundredBytes) {
  v1::Rig rig = Mannequin();
  const auto walks = FromJson<v1::SessionUpdate>(R"({"id": 1, "play": [{"state": "walk"}]})");
  EXPECT_LE(StateBytesAfterASecond(rig, walks), 132);
  *rig.add_sets() = FromJson<v1::IkSet>(R"({"solvers": [{"humanoid": {"grounding": {}}}]})");
  EXPECT_LE(StateBytesAfterASecond(rig, walks), 629);
  rig.mutable_sets(0)
      ->mutable_solvers(0)
      ->mutable_humanoid()
      ->mutable_grounding()
      ->mutable_foot_lock();
  EXPECT_LE(StateBytesAfterASecond(rig, walks), 725);

  v1::Rig long_rig;
  auto streams = FromJson<v1::SessionUpdate>(R"({"id": 1})");
  for (int i = 0; i < 65; ++i) {
    long_rig.add_bones()->set_name(absl::StrCat("bone", i));
    for (const float part : {0.1F, 0.2F, 0.3F, 0.9F}) streams.mutable_pose()->add_rotations(part);
  }
  EXPECT_LE(StateBytesAfterASecond(long_rig, streams), 1463);
}

}  // namespace
}  // namespace sinew::test

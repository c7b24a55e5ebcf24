#include "solvers/history/history.h"

#include "sinew/v1/saved_history.pb.h"
#include "solvers/base/names.h"
#include "solvers/history/ray_answers.h"
#include "tests/support/crowd.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using testing::StartsWith;

// Session 3 has a box and a capsule, and moves. Session 8 has a sphere, and jumps on even ticks. A
// platform rises.
void AddTick(History& history, uint64_t number) {
  HitboxList two;
  two.Add({"trunk", "chest", HitboxKind::kBox});
  two.Add({"arm", "", HitboxKind::kCapsule});
  HitboxList one;
  one.Add({"ball", "core", HitboxKind::kSphere});
  TickRecord& record = *history.Add(
      number, {{std::make_shared<HitboxList>(two), std::make_shared<HitboxList>(one)}, 2, 21, 1});
  const double x = 0.3 * static_cast<double>(number);
  const BodyArrival hop = number % 2 == 0 ? BodyArrival::kJumped : BodyArrival::kMoved;
  record.bodies = {{3, {x, 0, 0}, {-2, -2, -2}, {2, 2, 2}, 0, 0, BodyArrival::kMoved},
                   {8, {-x, 0, 0}, {-1, -1, -1}, {1, 1, 1}, 17, 1, hop}};
  record.numbers = {0, 0, 0, 0, 0.6F, 0, 0.8F, 1, 0.5F, 0.5F, 0, 1, 0, 1, 1, 0, 0.4F, 0, 0, 0, 1};
  record.platforms = {{NameHash("lift"), {{0, x - 3, 0}}}};
}

History SixTicks() {
  History history(3, 1 << 20);
  for (uint64_t number = 1; number <= 6; ++number) AddTick(history, number);
  return history;
}

// Of seeded rays over all its ticks. They are counted by outcome.
std::string Answers(History& history, std::array<int, 5>* counts = nullptr) {
  const Anchors anchors;
  const Limits limits;
  Problems problems(1);
  Ground ground(anchors, limits, {0, 1, 0}, 1);
  ground.Set(FromJson<v1::Ground>(R"({"planes": [{"entity": "lift"}]})"), Path(), problems);
  std::mt19937 random(1);
  RayMessages rays;
  for (int i = 0; i < 60; ++i) {
    v1::Ray& ray = *rays.Add();
    ray.mutable_origin()->set_z(5);
    ray.mutable_direction()->set_x(Uniform(random, -3, 3));
    ray.mutable_direction()->set_y(Uniform(random, -1, 1));
    ray.mutable_direction()->set_z(-5);
    ray.set_tick(history.last_number() - 1 - random() % 3);
    ray.set_fraction(i % 4 * 0.3);
    ray.set_blocked_by_ground(true);
    ray.set_show_hit(true);
  }
  v1::RaycastResponse response;
  AnswerRays(rays, history, ground, limits, problems, *response.mutable_rays());
  for (const v1::RayResult& result : response.rays()) {
    if (counts != nullptr) ++counts->at(static_cast<size_t>(result.outcome()));
  }
  return Bits(response);
}

v1::SavedHistory Saved(const History& history) {
  std::string bytes;
  history.Save(bytes);
  v1::SavedHistory saved;
  EXPECT_TRUE(saved.ParseFromString(bytes));
  return saved;
}

absl::Status Load(History& history, const v1::SavedHistory& saved, uint64_t last = 6) {
  return history.Load(Bits(saved), last, {}, [](std::string_view bytes, auto& message) {
    EXPECT_TRUE(message.ParseFromString(std::string(bytes)));
    return absl::OkStatus();
  });
}

TEST(HistoryTest, ALoadedHistoryOrACopyGivesTheSameBitsAndGoesOnAlike) {
  History original = SixTicks();
  std::array<int, 5> counts = {};
  Answers(original, &counts);
  EXPECT_GT(counts[v1::RayResult::HITBOX], 15);
  EXPECT_GT(counts[v1::RayResult::GROUND], 5);

  History copy = original;
  History loaded(3, 1 << 20);
  ASSERT_TRUE(Load(loaded, Saved(original)).ok());
  EXPECT_EQ(loaded.first_number(), 3);
  for (uint64_t number = 7; number <= 9; ++number) {
    EXPECT_TRUE(Answers(loaded) == Answers(original));
    EXPECT_TRUE(Answers(copy) == Answers(original));
    EXPECT_TRUE(Bits(Saved(loaded)) == Bits(Saved(original)));
    for (History* history : {&original, &copy, &loaded}) AddTick(*history, number);
  }
}

TEST(HistoryTest, BadDataIsRefused) {
  using Record = v1::SavedHistory::Record;
  void (*const faults[])(Record&) = {
      [](Record& r) { r.add_ids(9); },
      [](Record& r) { r.set_ids(1, 3); },
      [](Record& r) { r.set_lists(0, 2); },
      [](Record& r) { r.set_session_lists(0, 2); },
      [](Record& r) { r.set_session_lists(0, 1); },
      [](Record& r) { r.set_arrivals(0, 3); },
      [](Record& r) { r.set_positions(0, NAN); },
      [](Record& r) { r.set_bounds(0, INFINITY); },
      [](Record& r) { r.set_numbers(0, NAN); },
      [](Record& r) { r.set_numbers(6, 0); },
      [](Record& r) { r.set_numbers(8, -1); },
      [](Record& r) { r.set_numbers(20, -1); },
      [](Record& r) { r.mutable_numbers()->RemoveLast(); },
      [](Record& r) { r.add_platforms(1); },
      [](Record& r) { r.set_platform_frames(6, 0); },
  };
  const v1::SavedHistory good = Saved(SixTicks());
  const auto refusal = [&](const v1::SavedHistory& saved, uint64_t last = 6,
                           History history = History(3, 1 << 20)) {
    return std::string(Load(history, saved, last).message());
  };
  for (const auto fault : faults) {
    v1::SavedHistory bad = good;
    fault(*bad.mutable_records(2));
    EXPECT_THAT(refusal(bad), StartsWith("snapshot-damaged: history.records[2]: "));
  }
  v1::SavedHistory bad = good;
  bad.mutable_lists(1)->mutable_hitboxes(0)->clear_kind();
  EXPECT_THAT(refusal(bad), StartsWith("snapshot-damaged: history.lists[1]: "));
  EXPECT_THAT(refusal(good, 3), StartsWith("snapshot-damaged: history.records[3]: "));
  EXPECT_THAT(refusal(good, 6, History(2, 1 << 20)), StartsWith("snapshot-damaged"));
  EXPECT_THAT(refusal(good, 6, History(3, 4000)), StartsWith("limit-exceeded"));
}

TEST(HistoryTest, WhateverLoadsGivesFiniteAnswers) {
  const std::string good = Bits(Saved(SixTicks()));
  std::mt19937 random(2);
  int loads = 0;
  for (int i = 0; i < 150; ++i) {
    std::string bytes = good;
    // The names at the start are left alone, since protobuf logs those that are not UTF-8.
    bytes[64 + random() % (bytes.size() - 64)] = static_cast<char>(random());
    v1::SavedHistory saved;
    History history(3, 1 << 20);
    if (!saved.ParseFromString(bytes) || !Load(history, saved).ok()) continue;
    ++loads;
    v1::RaycastResponse response;
    ASSERT_TRUE(response.ParseFromString(Answers(history)));
    for (const v1::RayResult& result : response.rays()) {
      ASSERT_TRUE(std::isfinite(result.distance() + result.point().x() + result.normal().x()));
    }
  }
  EXPECT_GT(loads, 30);
}

}  // namespace
}  // namespace sinew::test

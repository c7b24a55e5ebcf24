// What is drawn from frame to frame, while packets are lost, late, doubled and out of order.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/games.h"

namespace sinew::test {
namespace {

double TicksOf(const replication::Moment& moment) {
  return static_cast<double>(moment.tick) + moment.fraction;
}

double AtShare(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<size_t>(share * static_cast<double>(values.size() - 1)));
}

struct Watched {
  std::vector<double> rates;        // Of the view's moment, in ticks for each tick.
  std::vector<double> own_rates;    // Of each character's.
  std::vector<double> head_errors;  // From where a rewound ray would find it.
  double fastest_head = 0;          // In metres for each tick.
};

Watched Watch(Broadcast& broadcast, const Game& game, int first, int end) {
  Watched watched;
  std::map<uint64_t, std::pair<double, Vec3d>> before;
  double last = 0;
  for (int i = first; i < end; ++i) {
    const replication::View& view = broadcast.Step(game.tick(i));
    if (i > first) watched.rates.push_back(TicksOf(view.moment) - last);
    last = TicksOf(view.moment);
    for (const replication::Pose& pose : view.poses) {
      const Vec3d head = PlaceJoints(broadcast.rig("body"), pose).at("head");
      watched.head_errors.push_back(
          Length(head - broadcast.TrueJoints(pose.id, pose.moment).at("head")));
      if (const auto old = before.find(pose.id); old != before.end()) {
        EXPECT_FALSE(pose.jumped);
        watched.own_rates.push_back(TicksOf(pose.moment) - old->second.first);
        watched.fastest_head = std::max(watched.fastest_head, Length(head - old->second.second));
      }
      before[pose.id] = {TicksOf(pose.moment), head};
    }
  }
  return watched;
}

constexpr double kFastestRun = 6.5 / 60;

TEST(ReplicationPlaybackTest, RunsEvenlyAndNamesTheMomentThatIsDrawn) {
  for (const Conditions& conditions : {Conditions{0.1, 0, 0.05}, {0.1, 0.12, 0.05, 0.2}}) {
    const Game game = Shooters(MannequinShooter(), 3);
    Broadcast broadcast(game.scene, {.conditions = conditions});
    Watch(broadcast, game, 0, 60);
    const Watched watched = Watch(broadcast, game, 60, 900);
    EXPECT_GT(AtShare(watched.rates, 0.01), 0.85);
    EXPECT_LT(AtShare(watched.rates, 1), 1.15);
    EXPECT_LT(watched.fastest_head, 1.3 * kFastestRun);
    EXPECT_LT(AtShare(watched.head_errors, 0.99), 0.02);
    EXPECT_EQ(AtShare(watched.own_rates, 0.5), AtShare(watched.rates, 0.5));
    EXPECT_LE(broadcast.worst_error, 0.01);
  }
}

TEST(ReplicationPlaybackTest, NeitherJumpsNorGoesBackOnADreadfulLink) {
  for (const uint32_t seed : {1, 2, 3}) {
    const Game game = Shooters(MannequinShooter(), 2);
    Broadcast broadcast(game.scene, {.conditions = {0.2, 0.3, 0.4, 0.3}, .seed = seed});
    const Watched watched = Watch(broadcast, game, 0, 600);
    EXPECT_GE(AtShare(watched.own_rates, 0), 0);
    EXPECT_NEAR(AtShare(watched.rates, 0.5), 1, 0.1);
    EXPECT_LT(watched.fastest_head, 2 * kFastestRun);
    EXPECT_LE(broadcast.worst_error, 0.01);
  }
}

TEST(ReplicationPlaybackTest, CatchesUpAfterAnOutageOrALongerRoute) {
  const Game game = Shooters(MannequinShooter(), 2);
  Broadcast broadcast(game.scene, {.judged = false});
  int index = 0;
  const auto lag_after = [&](int ticks, const Conditions& conditions) {
    broadcast.down.conditions = broadcast.up.conditions = conditions;
    while (--ticks > 0) broadcast.Step(game.tick(index++));
    const replication::View& view = broadcast.Step(game.tick(index++));
    EXPECT_EQ(TicksOf(view.poses[0].moment), TicksOf(view.moment));
    return (index - TicksOf(view.moment)) * Broadcast::kTickSeconds;
  };
  EXPECT_NEAR(lag_after(120, {0.1, 0, 0}), 0.225, 0.01);
  EXPECT_GT(lag_after(4000, {0.1, 0, 1}), 60);
  EXPECT_NEAR(lag_after(60, {0.1, 0, 0}), 0.225, 0.03);
  EXPECT_NEAR(lag_after(300, {0.4, 0, 0}), 0.525, 0.02);
  EXPECT_NEAR(lag_after(600, {0.05, 0, 0}), 0.175, 0.02);
}

TEST(ReplicationPlaybackTest, ShowsATeleportAsOneJumpThoughItsPacketIsLost) {
  const Game game = Shooters(MannequinShooter(), 1);
  Broadcast broadcast(game.scene, {.conditions = {0.1, 0, 0}});
  int jumps = 0;
  for (int i = 0; i < 120; ++i) {
    v1::Tick tick = game.tick(i);
    if (i >= 60) tick.mutable_updates(0)->mutable_root()->mutable_translation()->set_y(100);
    tick.mutable_updates(0)->set_teleport(i == 60);
    broadcast.down.conditions.loss = i == 60 ? 1 : 0;
    for (const replication::Pose& pose : broadcast.Step(tick).poses) {
      jumps += pose.jumped ? 1 : 0;
      EXPECT_EQ(pose.root.translation.y > 50, jumps == 2);
      EXPECT_NEAR(std::abs(pose.root.translation.y - 50), 50, 0.01);
    }
  }
  EXPECT_EQ(jumps, 2);
}

TEST(ReplicationPlaybackTest, SessionsComeAndGoInTheirOwnTime) {
  const Game game = Shooters(MannequinShooter(), 0);
  Broadcast broadcast(game.scene, {.conditions = {0.1, 0.1, 0.2, 0.2}});
  // Each of them lives for the second half of every two seconds.
  const auto is_alive = [](uint64_t id, uint64_t tick) { return (tick + 17 * id) % 120 >= 60; };
  int judged = 0;
  for (uint64_t number = 1; number <= 900; ++number) {
    v1::Tick tick;
    for (uint64_t id = 1; id <= 3; ++id) {
      const bool was_alive = number > 1 && is_alive(id, number - 1);
      if (was_alive && !is_alive(id, number)) tick.add_despawn(id);
      if (was_alive || !is_alive(id, number)) continue;
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_id(id);
      spawn.set_rig("body");
    }
    const replication::View& view = broadcast.Step(tick);
    for (uint64_t id = 1; id <= 3 && view.moment.tick > 20; ++id) {
      if (is_alive(id, view.moment.tick) != is_alive(id, view.moment.tick - 20)) continue;
      EXPECT_EQ(std::ranges::count(view.poses, id, &replication::Pose::id),
                is_alive(id, view.moment.tick) ? 1 : 0);
      ++judged;
    }
  }
  EXPECT_GT(judged, 1500);
}

TEST(ReplicationPlaybackTest, CharactersThatAreSentSeldomStillMoveEvenly) {
  // By the budget, and then by their level of detail.
  for (const auto& [max_bytes, period] : {std::pair<size_t, int>{150, 1}, {1200, 8}}) {
    Game game = Shooters(MannequinShooter(), 8);
    game.tick = [plain = game.tick, every = period](int index) {
      v1::Tick tick = plain(index);
      for (v1::SessionUpdate& update : *tick.mutable_updates()) update.set_update_period(every);
      return tick;
    };
    Broadcast broadcast(game.scene, {.conditions = {0.1, 0.02, 0.02}, .max_bytes = max_bytes});
    Watch(broadcast, game, 0, 180);
    const Watched watched = Watch(broadcast, game, 180, 480);
    EXPECT_GT(AtShare(watched.own_rates, 0.02), 0.7);
    EXPECT_LT(AtShare(watched.own_rates, 1), 1.35);
    EXPECT_LT(watched.fastest_head, 1.6 * kFastestRun);
  }
}

}  // namespace
}  // namespace sinew::test

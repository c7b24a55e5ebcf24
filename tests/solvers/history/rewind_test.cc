#include <set>

#include "tests/support/shooting_range.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
constexpr double kNowhere = ShootingRange::kNowhere;

TEST(RewindTest, ARayGivesTheSessionHitboxPointNormalAndDistance) {
  ShootingRange range("{}");
  range.Spawn(3);
  const std::string ray = R"({"origin": {"y": 0.3}, "direction": {"x": 7}})";
  const v1::RayResult hit = range.Cast(ray);
  EXPECT_EQ(hit.outcome(), v1::RayResult::HITBOX);
  EXPECT_EQ(hit.session(), 1);
  EXPECT_EQ(hit.hitbox(), "core");
  EXPECT_THAT(ToEigen(hit.point()), IsAt(2.6, 0.3, 0, 1e-12));
  EXPECT_THAT(ToEigen(hit.normal()), IsAt(-0.8, 0.6, 0, 1e-12));
  EXPECT_NEAR(hit.distance(), 2.6, 1e-12);

  // In a tick, it is asked of that tick's result.
  const std::string rays = R"("rays": [)" + ray + "],";
  EXPECT_EQ(Bits(range.Put(3, rays).rays(0)), Bits(hit));
  EXPECT_NEAR(range.Put(4, rays).rays(0).distance(), 3.6, 1e-12);
  EXPECT_EQ(Bits(range.Put(-4, rays).rays(0)),
            Bits(FromJson<v1::RayResult>(R"({"outcome": "MISS"})")));
  EXPECT_EQ(range.Put(3).rays_size(), 0);
}

TEST(RewindTest, ASweepTouchesWhatARayMissesAndOneThatStartsInsideHitsAtOnce) {
  ShootingRange range;
  range.Spawn(3);
  EXPECT_EQ(range.Cast(R"({"origin": {"y": 0.6}, "direction": {"x": 1}})").outcome(),
            v1::RayResult::MISS);
  const auto swept = range.Cast(R"({"origin": {"y": 0.6}, "direction": {"x": 1}, "radius": 0.5})");
  EXPECT_NEAR(swept.distance(), 2.2, 1e-12);
  EXPECT_THAT(ToEigen(swept.point()), IsAt(2.6, 0.3, 0, 1e-12));

  const auto inside = range.Cast(R"({"origin": {"x": 3.1}, "direction": {"z": 1}, "radius": 1})");
  EXPECT_TRUE(inside.has_distance());
  EXPECT_EQ(inside.distance(), 0);
  EXPECT_THAT(ToEigen(inside.point()), IsAt(3.1, 0, 0, 0));
  EXPECT_THAT(ToEigen(inside.normal()), IsAt(0, 0, -1, 0));
  EXPECT_EQ(range.Cast(R"({"direction": {"x": 1}, "max_distance": 2.5})").session(), 1);
  EXPECT_EQ(range.Cast(R"({"direction": {"x": 1}, "max_distance": 2.49})").session(), 0);
}

TEST(RewindTest, ATieGoesToTheLowestIdThenTheFirstHitboxAndTheGroundLoses) {
  ShootingRange range(R"({"ground": {"planes": [{"point": {"x": -0.5}, "normal": {"x": 1}}]},
      "rigs": {"pair": {"bones": [{"name": "b"}], "hitboxes": {"shapes": [
          {"name": "z", "box": {"half_size": {"x": 0.5, "y": 1, "z": 1}}},
          {"name": "a", "sphere": {"radius": 0.5}}]}}}})");
  range.Tick(R"({"spawn": [{"id": 9, "rig": "ball"}, {"id": 4, "rig": "pair"},
                           {"id": 7, "rig": "twin"}]})");
  const auto ignoring = [&](const std::string& ids) {
    return range.Cast(
        ShootingRange::RayAt(0, 0, R"("blocked_by_ground": true, "ignore": )" + ids + ","));
  };
  EXPECT_EQ(ignoring("[]").session(), 4);
  EXPECT_EQ(ignoring("[]").hitbox(), "z");
  EXPECT_EQ(ignoring("[4]").session(), 7);
  EXPECT_EQ(ignoring("[7, 4]").session(), 9);
  EXPECT_EQ(ignoring("[7, 4, 9]").outcome(), v1::RayResult::GROUND);
}

TEST(RewindTest, BlendsBetweenTicksButNotAcrossAJump) {
  const std::pair<std::string, std::string> jumps[] = {
      {"", R"("teleport": true,)"},
      {"", R"("rig": "twin",)"},
      {R"("despawn": [1], "spawn": [{"id": 1, "rig": "ball"}],)", ""},
      {R"("rigs": {"ball": {"bones": [{"name": "core"}],
          "hitboxes": {"shapes": [{"bone": "core", "sphere": {"radius": 0.5}}]}}},)",
       ""}};
  for (const auto& [tick, update] : jumps) {
    SCOPED_TRACE(tick + update);
    ShootingRange range;
    range.Spawn(0);
    range.Put(4);
    EXPECT_EQ(range.Put(40, tick, update).problems_size(), 0);
    range.Put(44);
    EXPECT_EQ(range.Find(1, 0.25), 1);
    EXPECT_EQ(range.Find(2), 4);
    EXPECT_EQ(range.Find(2, 0.999), 4);
    EXPECT_EQ(range.Find(2, 1), 40);
    EXPECT_EQ(range.Find(3, 0.5), 42);
  }
}

TEST(RewindTest, RestoringAStateIsAJump) {
  ShootingRange range;
  range.Spawn(100);
  range.Put(100);
  v1::Tick back = FromJson<v1::Tick>(R"({"updates": [{"id": 1}]})");
  back.mutable_updates(0)->set_restore(
      range.scene().Inspect(FromJson<v1::Output>(R"({"state": true})"))->sessions(0).state());
  range.Put(0);
  Step(range.scene(), back);
  EXPECT_EQ(range.Find(3, 0.5), 0);
  EXPECT_EQ(range.Find(4), 100);
}

TEST(RewindTest, ASessionIsThereFromItsSpawnUntilItsDespawn) {
  ShootingRange range;
  range.Tick();
  range.Spawn(5);
  range.Tick(R"({"despawn": [1]})");
  EXPECT_EQ(range.Find(1, 0.999), kNowhere);
  EXPECT_EQ(range.Find(2), 5);
  EXPECT_EQ(range.Find(2, 0.999), 5);
  EXPECT_EQ(range.Find(3), kNowhere);
}

TEST(RewindTest, ASessionThatChangesLaneKeepsItsMotion) {
  ShootingRange range;
  range.Put(0, R"("spawn": [{"id": 2, "rig": "ball"}, {"id": 1, "rig": "ball"}],)");
  range.Put(-8, R"("despawn": [2],)");
  EXPECT_EQ(range.Find(1, 0.5), -4);
}

TEST(RewindTest, ASessionThatIsNotUpdatedStaysAsLastReturned) {
  ShootingRange range(R"({"history": {"ticks": 20}, "output": {"world": ["core"]}})");
  std::vector<double> returned = {kNowhere};  // By tick.
  for (int tick = 1; tick <= 14; ++tick) {
    const v1::Frame frame = range.Put(
        tick, tick == 1 ? R"("spawn": [{"id": 1, "rig": "ball"}],)" : "", R"("update_period": 4,)");
    returned.push_back(frame.sessions().empty()
                           ? returned.back()
                           : frame.sessions(0).world().at("core").translation().x());
  }
  EXPECT_THAT(std::set(returned.begin(), returned.end()).size(), testing::AnyOf(4, 5));
  for (int tick = 1; tick < 14; ++tick) {
    const double then = returned[tick];
    EXPECT_EQ(range.Find(tick), then) << tick;
    EXPECT_EQ(range.Find(tick, 0.5), then == kNowhere ? then : (then + returned[tick + 1]) / 2);
  }
}

TEST(RewindTest, ATeleportBetweenUpdatesIsNotBlendedEither) {
  for (int when = 2; when <= 5; ++when) {
    ShootingRange range(R"({"history": {"ticks": 20}})");
    range.Put(0, R"("spawn": [{"id": 1, "rig": "ball"}],)", R"("update_period": 4,)");
    for (int tick = 2; tick <= 10; ++tick) {
      range.Put(tick < when ? 0 : 50, "", tick == when ? R"("teleport": true,)" : "");
    }
    for (int tick = 1; tick < 10; ++tick) EXPECT_EQ(range.Find(tick, 0.5), range.Find(tick));
    EXPECT_EQ(range.Find(10), 50);
  }
}

TEST(RewindTest, ATimeOutsideTheHistoryIsRefusedWithTheRange) {
  ShootingRange range(R"({"history": {"ticks": 3}})");
  EXPECT_THAT(range.CastAll(ShootingRange::RayAt(0, 0)).problems(0).message(),
              HasSubstr("send a tick first"));
  range.Spawn(1);
  for (int tick = 2; tick <= 10; ++tick) range.Put(tick);
  EXPECT_EQ(range.Find(7), 7);
  EXPECT_EQ(range.Find(6, 1), 7);
  EXPECT_EQ(range.Find(10), 10);
  for (const auto& [tick, fraction] : {std::pair(6, 0.99), {10, 0.01}, {0, 1}, {11, 0}, {1, 0}}) {
    const v1::RaycastResponse response = range.CastAll(ShootingRange::RayAt(tick, fraction));
    EXPECT_EQ(response.rays(0).outcome(), v1::RayResult::REFUSED);
    ASSERT_THAT(Places(response.problems()), ElementsAre("outside-history @ rays[0].tick"));
    EXPECT_THAT(response.problems(0).message(), HasSubstr("from tick 7 to tick 10"));
    EXPECT_EQ(response.first_number(), 7);
    EXPECT_EQ(response.last_number(), 10);
  }
}

TEST(RewindTest, WithoutAHistoryOnlyThePresentCanBeAsked) {
  ShootingRange range("{}");
  range.Spawn(1);
  EXPECT_EQ(range.Find(1), 1);
  range.Put(2);
  EXPECT_THAT(range.CastAll(ShootingRange::RayAt(1, 0)).problems(0).message(),
              HasSubstr("from tick 2 to tick 2; ask within that, or raise"));
  EXPECT_EQ(range.Find(2), 2);
}

TEST(RewindTest, ABadRayCostsOnlyItself) {
  ShootingRange range("{}", {.limits = {.ray_sessions = 2}});
  const v1::Frame frame = range.Put(2, R"("spawn": [{"id": 1, "rig": "ball"}], "rays": [
      {}, {"direction": {"x": 1}, "origin": {"y": "NaN"}}, {"direction": {"x": 1}, "radius": -1},
      {"direction": {"x": 1}, "fraction": 1.5}, {"direction": {"x": 1}, "max_distance": "Infinity"},
      {"direction": {"x": 1}, "ignore": [2, 3, 4]}, {"direction": {"x": 1}, "show_sessions": [1, 1, 1]},
      {"direction": {"x": 1}, "tick": "18446744073709551615", "fraction": 1},
      {"direction": {"x": 1}}],)");
  EXPECT_THAT(
      Places(frame.problems()),
      ElementsAre("zero-length @ rays[0].direction", "not-finite @ rays[1].origin.y",
                  "out-of-range @ rays[2].radius", "out-of-range @ rays[3].fraction",
                  "not-finite @ rays[4].max_distance", "limit-exceeded @ rays[5].ignore",
                  "limit-exceeded @ rays[6].show_sessions", "outside-history @ rays[7].tick"));
  for (int i = 0; i < 8; ++i) EXPECT_EQ(frame.rays(i).outcome(), v1::RayResult::REFUSED);
  EXPECT_EQ(frame.rays(8).distance(), 1.5);
}

TEST(RewindTest, RaysTicksAndShownHitboxesHaveLimits) {
  const auto refused = Scene::Create(FromJson<v1::Scene>(R"({"history": {"ticks": 257}})"));
  EXPECT_THAT(std::string(refused.status().message()), HasSubstr("limit-exceeded: history.ticks"));

  ShootingRange range("{}", {.limits = {.rays = 3, .shown_hitboxes = 1}});
  const std::string shows = ShootingRange::RayAt(0, 0, R"("show_hit": true,)");
  const std::string three = shows + "," + shows + "," + ShootingRange::RayAt(0, 0);
  range.Spawn(0);
  const v1::RaycastResponse some = range.CastAll(three);
  EXPECT_THAT(Places(some.problems()), ElementsAre("limit-exceeded @ rays[1]"));
  EXPECT_EQ(some.rays(0).shown_size(), 1);
  EXPECT_EQ(some.rays(1).session(), 0);
  EXPECT_EQ(some.rays(2).session(), 1);

  const v1::Frame frame = range.Put(1, R"("rays": [{}, )" + three + "],");
  EXPECT_THAT(Places(frame.problems()), ElementsAre("limit-exceeded @ rays"));
  EXPECT_EQ(frame.rays_size(), 0);
  EXPECT_EQ(range.Find(0), 1);
  EXPECT_EQ(range.scene()
                .Raycast(FromJson<v1::RaycastRequest>(R"({"rays": [{}, {}, {}, {}]})"))
                .status()
                .code(),
            absl::StatusCode::kInvalidArgument);
}

TEST(RewindTest, AHistoryOverItsBytesLosesItsOldestTicksAndSaysSo) {
  // A tick of n balls counts for 392 + 336 n bytes.
  ShootingRange range(R"({"history": {"ticks": 8}})", {.limits = {.history_bytes = 1500}});
  range.Spawn(1);
  EXPECT_EQ(range.Put(2).problems_size(), 0);
  const v1::Frame frame = range.Put(3);
  ASSERT_THAT(Places(frame.problems()), ElementsAre("limit-exceeded @ history"));
  EXPECT_EQ(frame.problems(0).severity(), v1::Problem::SEVERITY_WARNING);
  EXPECT_EQ(range.Find(2, 0.5), 2.5);
  EXPECT_THAT(range.CastAll(ShootingRange::RayAt(1, 0)).problems(0).message(),
              HasSubstr("from tick 2 to tick 3"));

  range.Tick(R"({"spawn": [{"id": 2, "rig": "ball"}, {"id": 3, "rig": "ball"},
                           {"id": 4, "rig": "ball"}]})");
  EXPECT_THAT(range.CastAll(ShootingRange::RayAt(0, 0)).problems(0).message(),
              HasSubstr("tick 4 alone is over the limit `history_bytes`"));
  range.Put(5, R"("despawn": [2, 3, 4],)");
  EXPECT_EQ(range.Find(5), 5);
}

TEST(RewindTest, TheHistoryFollowsASessionThatIsFirstGivenATranslationLater) {
  ShootingRange range;
  range.Spawn(1);
  range.Put(2, "", R"("pose": {"translations": [10, 0, 0]},)");
  range.Put(3);
  EXPECT_EQ(range.Find(1), 1);
  EXPECT_EQ(range.Find(2), 12);
  EXPECT_EQ(range.Find(3), 13);
}

TEST(RewindTest, ARaysWorkDoesNotDependOnWhenItsTickWasFirstAskedAbout) {
  const auto refusal = [](bool asks_early) {
    ShootingRange range(R"({"history": {"ticks": 1}})", {.limits = {.ray_work = 0}});
    range.Spawn(1);
    range.Put(2, "", R"("teleport": true,)");
    if (asks_early) range.CastAll(ShootingRange::RayAt(2, 0));
    range.Put(3);
    return range.CastAll(ShootingRange::RayAt(2, 0)).problems().at(0).message();
  };
  EXPECT_THAT(refusal(false), HasSubstr("--max-ray-work"));
  EXPECT_EQ(refusal(true), refusal(false));
}

TEST(RewindTest, ARayShowsTheHitboxesOfItsTime) {
  ShootingRange range;
  range.Put(2, R"("spawn": [{"id": 1, "rig": "ball"}, {"id": 5, "rig": "ball"}],)");
  range.Put(4);
  const v1::RayResult result =
      range.Cast(ShootingRange::RayAt(1, 0.5, R"("show_hit": true, "show_sessions": [8, 1, 1],)"));
  EXPECT_EQ(result.session(), 5);
  ASSERT_EQ(result.shown_size(), 2);
  EXPECT_EQ(Bits(result.shown(0)), Bits(FromJson<v1::RayResult::Shown>(R"({"session": 1, "hitboxes":
      [{"name": "core", "bone": "core", "sphere": {"centre": {"x": 3}, "radius": 0.5}}]})")));
  EXPECT_EQ(result.shown(1).session(), 5);
}

TEST(RewindTest, TheGroundBlocksOnRequestAndPlatformsAreRewound) {
  ShootingRange range(R"({"history": {"ticks": 8}, "ground": {
      "planes": [{"name": "floor", "point": {"y": -2}}],
      "meshes": [{"name": "door", "entity": "door", "vertices": [0,-1,-1, 0,-1,1, 0,1,0],
                  "triangles": [0, 1, 2]}]}})");
  range.Spawn(20);
  range.Tick(R"({"entities": {"door": {"translation": {"x": 4}}}})");
  range.Tick(R"({"entities": {"door": {"translation": {"x": 8}}}})");
  range.Tick(R"({"remove_entities": ["door"]})");
  const std::string blocked = R"("blocked_by_ground": true,)";
  EXPECT_EQ(range.Find(2), 20);
  EXPECT_EQ(range.Cast(ShootingRange::RayAt(1, 0.5, blocked)).session(), 1);
  EXPECT_EQ(range.Cast(ShootingRange::RayAt(4, 0, blocked)).session(), 1);
  EXPECT_NEAR(range.Cast(ShootingRange::RayAt(3, 0.5, blocked)).distance(), 108, 1e-9);
  for (const double radius : {0.0, 0.25}) {
    const v1::RayResult hit = range.Cast(
        ShootingRange::RayAt(2, 0.25, absl::StrCat(blocked, R"("radius": )", radius, ",")));
    EXPECT_EQ(hit.outcome(), v1::RayResult::GROUND);
    EXPECT_EQ(hit.piece(), "door");
    EXPECT_NEAR(hit.distance(), 105 - radius, 1e-9);
    EXPECT_THAT(ToEigen(hit.point()), IsAt(5, 0, 0, 1e-9));
    EXPECT_THAT(ToEigen(hit.normal()), IsAt(-1, 0, 0, 1e-9));
  }
  const auto down = range.Cast("{" + blocked + R"("direction": {"y": -3, "z": 4}, "radius": 0.5})");
  EXPECT_EQ(down.piece(), "floor");
  EXPECT_THAT(ToEigen(down.point()), IsAt(0, -2, 2, 1e-9));
}

TEST(RewindTest, HitboxesThatAreScaledToNothingOrPastFloatsAreNotHit) {
  ShootingRange range(R"({"history": {"ticks": 8}, "output": {"hitboxes": true}, "rigs": {"vast": {
      "bones": [{"name": "b"}], "hitboxes": {"shapes": [
          {"bone": "b", "box": {"half_size": {"x": 1e9, "y": 1e9, "z": 1e9}}}]}}}})");
  const v1::Frame frame =
      range.Tick(R"({"spawn": [{"id": 1, "rig": "ball"}, {"id": 2, "rig": "vast"}],
      "updates": [{"id": 1, "pose": {"scales": [0, 0, 0]}},
                  {"id": 2, "pose": {"scales": [1e6, 1e6, 1e6]},
                   "root": {"scale": {"x": 1e6, "y": 1e6, "z": 1e6}}}]})");
  EXPECT_EQ(frame.sessions(1).hitboxes_size(), 0);
  range.Tick(R"({"updates": [{"id": 2, "pose": {}, "root": {}}]})");
  EXPECT_EQ(range.Cast(ShootingRange::RayAt(1, 0.5, R"("radius": 1,)")).session(), 0);
  EXPECT_EQ(range.Cast(ShootingRange::RayAt(2, 0)).session(), 2);
}

}  // namespace
}  // namespace sinew::test

// Locomotion as a state: its events, its seeds, and its place among fades, layers and snapshots.
#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "sinew/importers/mannequin.h"
#include "tests/solvers/motion/walking/routes.h"
#include "tests/support/crowd.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using testing::IsEmpty;

// Sessions that all go along +Z, each a metre to the left of the last.
class Parade {
 public:
  Parade(const v1::Rig& rig, int count, const std::string& first_update = "{}")
      : count_(count), first_(FromJson<v1::SessionUpdate>(first_update)) {
    auto description = FromJson<v1::Scene>(R"({"ground": {"planes": [{}]},
        "output": {"bones": "NONE", "events": true, "checksum": true, "world": ["leftFoot", "rightFoot"]}})");
    (*description.mutable_rigs())["rig"] = rig;
    scene = MakeScene(description);
  }

  v1::Frame Go(double speed, double dt, std::optional<bool> airborne = {}) {
    v1::Tick tick;
    tick.set_dt(dt);
    gone_ += speed * dt;
    for (int id = 1; id <= count_; ++id) {
      v1::SessionUpdate& update = *tick.add_updates();
      if (scene->last_number() == 0) {
        update = first_;
        tick.add_spawn()->set_id(id);
        tick.mutable_spawn(id - 1)->set_rig("rig");
      }
      update.set_id(id);
      if (airborne) update.set_airborne(*airborne);
      *update.mutable_root()->mutable_translation() = ToMessage({id - 1.0, 0, gone_});
    }
    return Step(*scene, tick);
  }

  // The first session's.
  std::vector<v1::Event> Hear(double speed, double seconds, double hz) {
    std::vector<v1::Event> events;
    for (int i = 0; i < std::lround(seconds * hz); ++i) {
      const v1::Frame frame = Go(speed, 1 / hz);
      if (frame.sessions_size() == 0) continue;
      events.insert(events.end(), frame.sessions(0).events().begin(),
                    frame.sessions(0).events().end());
    }
    return events;
  }

  std::unique_ptr<Scene> scene;

 private:
  int count_;
  v1::SessionUpdate first_;
  double gone_ = 0;
};

double Lead(const v1::SessionResult& result) {
  return result.world().at("leftFoot").translation().z() -
         result.world().at("rightFoot").translation().z();
}

TEST(LocomotionStateTest, AFootstepComesAtItsFootsMomentAndPlace) {
  Parade parade(Walker(Mannequin()), 1);
  std::map<std::string, std::string> last = {{"leftFoot", "footDown"}, {"rightFoot", "footDown"}};
  int count = 0;
  for (int i = 0; i < 360; ++i) {
    const v1::Frame frame = parade.Go(i < 240 ? 1.3 : 0, 1.0 / 60);
    for (const v1::Event& event : frame.sessions(0).events()) {
      EXPECT_NE(std::exchange(last.at(event.bone()), event.name()), event.name());
      const Eigen::Vector3d ankle =
          ToEigen(frame.sessions(0).world().at(event.bone()).translation());
      EXPECT_LT((ToEigen(event.position()) - ankle).norm(), 0.18);
      EXPECT_NEAR(event.position().y(), 0, 1e-6);
      ++count;
    }
  }
  EXPECT_THAT(count, testing::AllOf(testing::Ge(16), testing::Le(22)));
  EXPECT_EQ(last["leftFoot"] + last["rightFoot"], "footDownfootDown");
}

TEST(LocomotionStateTest, FootstepsComeInTurnThroughAJump) {
  for (int leaves = 60; leaves < 120; leaves += 11) {
    Parade parade(Walker(Mannequin()), 1);
    std::map<std::string, std::string> last = {{"leftFoot", "footDown"}, {"rightFoot", "footDown"}};
    for (int i = 0; i < 240; ++i) {
      const bool airborne = i >= leaves && i < leaves + 45;
      const v1::Frame frame = parade.Go(1.2, 1.0 / 60, airborne);
      for (const v1::Event& event : frame.sessions(0).events())
        EXPECT_NE(std::exchange(last.at(event.bone()), event.name()), event.name());
      if (airborne) {
        EXPECT_EQ(last["leftFoot"] + last["rightFoot"], "footUpfootUp");
      }
    }
  }
}

TEST(LocomotionStateTest, NoEventIsLostOrDoubledAtAnyRateOrPeriod) {
  v1::Rig rig = Mannequin();
  rig.mutable_clips(1)->add_events()->set_name("lap");
  const auto count = [&](double hz, int period) {
    Parade parade(Walker(rig), 1, absl::StrCat(R"({"update_period": )", period, "}"));
    std::map<std::string, int> counts;
    std::map<std::string, std::string> last;
    for (const v1::Event& event : parade.Hear(1.2, 12, hz)) {
      ++counts[event.name()];
      EXPECT_TRUE(event.bone().empty() ||
                  std::exchange(last[event.bone()], event.name()) != event.name());
    }
    return counts;
  };
  std::map<std::string, int> usual = count(60, 1);
  EXPECT_NEAR(usual["footDown"], 24, 2);
  EXPECT_NEAR(usual["lap"], usual["footDown"] / 2.0, 1);
  for (const auto& [hz, period] : {std::pair(240, 1), {10, 1}, {2, 1}, {30, 8}}) {
    for (const auto& [name, heard] : count(hz, period)) {
      EXPECT_NEAR(heard, usual[name], name == "lap" ? 1 : 2)
          << name << " at " << hz << " Hz, period " << period;
    }
  }
}

TEST(LocomotionStateTest, NeighboursDoNotMarchUnlessTheyShareASeedOrHaveNoVariety) {
  const auto unison = [](const std::string& settings, const std::string& update) {
    constexpr int kCount = 24;
    Parade parade(Walker(Mannequin(), settings), kCount, update);
    parade.Hear(0, 0.5, 30);
    parade.Hear(1.3, 2, 30);
    // How much the feet's mean distance apart swings, over how much one pair's does.
    Eigen::ArrayXXd apart(60, kCount);
    for (int tick = 0; tick < apart.rows(); ++tick) {
      const v1::Frame frame = parade.Go(1.3, 1.0 / 30);
      for (int i = 0; i < kCount; ++i) apart(tick, i) = std::abs(Lead(frame.sessions(i)));
    }
    const auto swing = [](const Eigen::ArrayXd& values) {
      return std::sqrt((values - values.mean()).square().mean());
    };
    return swing(apart.rowwise().mean()) / swing(apart.col(0));
  };
  EXPECT_LT(unison("{}", "{}"), 0.45);
  EXPECT_NEAR(unison("{}", R"({"seed": 5})"), 1, 1e-3);
  EXPECT_NEAR(unison(R"({"variety": 0})", "{}"), 1, 0.02);
}

TEST(LocomotionStateTest, ASnapshotGoesOnWithTheSameBitsAndEvents) {
  Parade parade(Walker(Mannequin(), R"({"facing": "TRAVEL"})"), 3);
  Parade twin(Walker(Mannequin(), R"({"facing": "TRAVEL"})"), 3);
  for (int i = 0; i < 120; ++i) {
    if (i % 17 == 5) twin.scene = Scene::Restore(twin.scene->Snapshot().value()).value();
    const double speed = i < 80 ? 0.04 * i : -0.5;
    ASSERT_EQ(Bits(twin.Go(speed, 1.0 / 30)), Bits(parade.Go(speed, 1.0 / 30))) << i;
  }
}

v1::Rig WalkerAmongStates() {
  return With(Mannequin(), R"({
      "animator": {"states": [{"clip": "walk"}, {"name": "move", "locomotion": {}},
                              {"name": "stroll", "locomotion": {"clips": ["walk"], "facing": "TRAVEL"}}],
                   "layers": [{"name": "arms", "mask": {"bones": ["spine"]}}, {"name": "all"}]},
      "sets": [{"solvers": [{"humanoid": {"grounding": {}}}]}]})");
}

TEST(LocomotionStateTest, GivesTheSameBitsEverywhere) {
  ExpectSameBitsEverywhere(
      WalkerAmongStates(),
      [](std::mt19937& random, int tick) {
        v1::SessionUpdate update;
        *update.mutable_root()->mutable_translation() =
            ToMessage({Uniform(random, 0, 0.01), 0, 0.03 * tick});
        *update.mutable_root()->mutable_rotation() =
            ToMessage(Turn(Uniform(random, 0, 4) + 2 * tick, {0, 1, 0}));
        if (tick == 0 || Chance(random, 0.1)) {
          v1::Play& play = *update.add_play();
          play.set_state(Chance(random, 0.6) ? "move" : Chance(random, 0.5) ? "stroll" : "idle");
          play.set_fade_seconds(0.1F);
          if (Chance(random, 0.2)) play.set_layer("all");
        }
        update.set_teleport(Chance(random, 0.03));
        return update;
      },
      {.sessions = 24, .ticks = 30});
}

Director Commands(std::map<size_t, std::string> plays) {
  return [plays = std::move(plays)](double, size_t index, v1::SessionUpdate& update) {
    if (plays.contains(index)) *update.add_play() = FromJson<v1::Play>(plays.at(index));
  };
}

TEST(LocomotionStateTest, FadesInAndOutInStepAndKeepsItsFeetUnderALayer) {
  const Motion motion =
      Follow(WalkerAmongStates(), {.seconds = 7, .speed = 1.25},
             Commands({{40, R"({"state": "move", "fade_seconds": 0.3})"},
                       {70, R"({"state": "attack", "layer": "arms", "once": true})"},
                       {130, R"({"state": "stroll", "fade_seconds": 0.3})"},
                       {175, R"({"state": "walk", "fade_seconds": 0.3})"}}));
  EXPECT_THAT(Faults(Measure(motion), kWalkingLimits), IsEmpty());
  EXPECT_LT(Measure(motion.Trimmed(1.7, 1.3)).slide, 0.5);
  EXPECT_GT(motion.poses[88].At("rightHand").y(), 1.3);
}

TEST(LocomotionStateTest, ALayerOverTheLegsTakesThemOver) {
  const std::string cover = R"({"state": "lean", "layer": "all", "fade_seconds": 0})";
  const Motion over_locomotion = Follow(WalkerAmongStates(), {.seconds = 2, .speed = 1},
                                        Commands({{0, R"({"state": "move"})"}, {20, cover}}));
  const Motion over_a_clip =
      Follow(WalkerAmongStates(), {.seconds = 2, .speed = 1}, Commands({{20, cover}}));
  EXPECT_THAT(over_locomotion.poses.back().At("leftFoot"),
              IsNear(over_a_clip.poses.back().At("leftFoot"), 1e-3));
}

TEST(LocomotionStateTest, SomeoneWhoIsCarriedDoesNotWalk) {
  for (const bool rides : {true, false}) {
    auto description = FromJson<v1::Scene>(R"({"output": {"bones": "NONE", "events": true}})");
    if (!rides) description.mutable_ground()->add_planes()->set_entity("train");
    (*description.mutable_rigs())["rig"] = Walker(Mannequin());
    const auto scene = MakeScene(description);
    for (int i = 0; i < 60; ++i) {
      const std::string place = absl::StrCat(R"({"translation": {"z": )", 0.1 * i, "}}");
      const v1::Frame frame = Step(
          *scene, absl::StrCat("{", i == 0 ? R"("spawn": [{"id": 1, "rig": "rig"}], )" : "",
                               R"("entities": {"train": )", place, R"(}, "updates": [{"id": 1, )",
                               rides ? R"("root_entity": "train")" : R"("root": )" + place, "}]}"));
      ASSERT_EQ(frame.sessions(0).events_size(), 0) << rides << " " << i;
    }
  }
}

TEST(LocomotionStateTest, ASessionThatComesWithAVelocityIsAlreadyWalking) {
  Parade parade(Walker(Mannequin()), 8, R"({"velocity": {"z": 1.3}})");
  const v1::Frame frame = parade.Go(1.3, 1.0 / 30);
  double widest = 0;
  for (const v1::SessionResult& result : frame.sessions())
    widest = std::max(widest, std::abs(Lead(result)));
  EXPECT_GT(widest, 0.35);
}

}  // namespace
}  // namespace sinew::test

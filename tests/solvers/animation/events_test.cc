// Clips' events and curves, as results return them.

#include "tests/support/dancer.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// "rise" has a at 0, b at 0.3 and c at its end. "slow" has b and d, in its 2 s.
v1::Rig Marked(const std::string& animator) {
  v1::Rig rig = DancerWith(animator);
  rig.mutable_clips(3)->MergeFrom(FromJson<v1::Clip>(R"({"events": [{"name": "c", "seconds": 1},
      {"name": "b", "seconds": 0.3, "bone": "hand"}, {"name": "a"}]})"));
  rig.mutable_clips(4)->MergeFrom(FromJson<v1::Clip>(R"({"events": [
      {"name": "b", "seconds": 0.6, "bone": "hand"}, {"name": "d", "seconds": 1}]})"));
  return rig;
}

// One session, whose events are read as a string of their names.
struct Listener : Troupe {
  explicit Listener(const std::string& animator, const std::string& output = "")
      : Troupe(Marked(animator), absl::StrCat(R"({"output": {"events": true)", output, "}}"), 1) {}

  std::string Hear(double dt, const std::string& update = "{}", int ticks = 1) {
    std::string names;
    for (int i = 0; i < ticks; ++i) {
      v1::Tick tick;
      tick.set_dt(dt);
      *tick.add_updates() = FromJson<v1::SessionUpdate>(i == 0 ? update : "{}");
      tick.mutable_updates(0)->set_id(1);
      frame = Tick(tick);
      for (const v1::SessionResult& result : frame.sessions()) {
        for (const v1::Event& event : result.events()) names += event.name();
      }
      for (const v1::ResultBlock& block : frame.blocks()) {
        const auto indices = NumbersOf<uint32_t>(block.events().indices());
        EXPECT_THAT(NumbersOf<uint32_t>(block.events().counts()), ElementsAre(indices.size()));
        EXPECT_EQ(block.events().positions().size(), 24 * indices.size());
        for (const uint32_t index : indices) names += block.events().kinds(index).name();
      }
    }
    return names;
  }

  v1::Frame frame;
};

constexpr const char* kRising = R"("initial": "rise")";

TEST(EventsTest, AnEventComesOnTheTickThatReachesIt) {
  Listener listener(kRising);
  EXPECT_EQ(listener.Hear(0), "a");
  EXPECT_EQ(listener.Hear(0.1, "{}", 2), "");
  EXPECT_EQ(listener.Hear(0.1), "b");
  EXPECT_EQ(listener.Hear(0, R"({"teleport": true})"), "");
  EXPECT_EQ(listener.Hear(0.7), "ca");
}

TEST(EventsTest, NoneIsLostOrDoubledAtAnyRateOrPeriodInEitherForm) {
  for (const char* output : {"", R"(, "form": "BLOCKS", "changed_only": true)"}) {
    for (const int ticks : {1, 3, 7, 45, 270}) {
      for (const int period : {1, 5}) {
        Listener listener(kRising, output);
        std::string heard =
            listener.Hear(4.5 / ticks, absl::StrCat(R"({"update_period": )", period, "}"), ticks);
        heard += listener.Hear(0, "{}", 2 * period);
        EXPECT_EQ(heard, "abcabcabcabcab") << ticks << " ticks, period " << period << output;
      }
    }
  }
}

TEST(EventsTest, WhatAResultHasNoRoomForComesInTheNext) {
  Listener listener(kRising);
  const std::string first = listener.Hear(50.1);
  EXPECT_EQ(first.size(), 64);
  const std::string all = first + listener.Hear(0, "{}", 3);
  EXPECT_EQ(std::ranges::count(all, 'a'), 51);
  EXPECT_EQ(std::ranges::count(all, 'b'), 50);
}

TEST(EventsTest, TheyWaitThroughASnapshotAndComeDespiteAFailedSolve) {
  Listener listener(kRising);
  std::string heard = listener.Hear(0, R"({"update_period": 8})");
  for (int i = 0; i < 25; ++i) {
    heard += listener.Hear(i < 15 ? 0.1 : 0);
    listener.scene = Scene::Restore(listener.scene->Snapshot().value()).value();
  }
  EXPECT_EQ(heard, "abcab");
  EXPECT_EQ(listener.Hear(1, R"({"update_period": 1,
      "pose": {"bones": [0, 1], "scales": [1e6, 1e6, 1e6, 1e6, 1e6, 1e6]}})"),
            "cab");
  EXPECT_EQ(listener.frame.problems(0).code(), "solve-invalid");
}

TEST(EventsTest, OneShotsStretchesAndBackwardPlayPassOnlyTheirOwn) {
  const auto heard = [](const std::string& settings) {
    return Listener(absl::StrCat(R"("states": [{"clip": "rise", )", settings, "}]"))
        .Hear(0.25, "{}", 7);
  };
  EXPECT_EQ(heard(R"("once": true)"), "abc");
  EXPECT_EQ(heard(R"("once": true, "speed": -1)"), "cba");
  EXPECT_EQ(heard(R"("speed": -1)"), "cbcab");
  EXPECT_EQ(heard(R"("from_seconds": 0.2, "to_seconds": 0.9)"), "bbb");
  EXPECT_EQ(heard(R"("start_at": 0.5, "once": true)"), "c");
}

TEST(EventsTest, AStateThatIsReplacedAsItStartsHasNone) {
  EXPECT_EQ(Listener(kRising).Hear(1.5, Playing(R"("state": "slow")")), "bd");
}

TEST(EventsTest, ABlendReportsWhatItsClipsShareOnce) {
  Listener listener(R"("states": [{"name": "both", "blend": {"parameter": "x",
      "points": [{"clip": "rise"}, {"clip": "slow", "x": 1}]}}])");
  EXPECT_EQ(listener.Hear(0.1, R"({"parameters": {"x": 0.5}})", 14), "abd");
}

TEST(EventsTest, AStateThatFadesOutIsHeardUntilItIsGone) {
  for (const int ticks : {1, 20}) {
    Listener listener(kRising);
    EXPECT_EQ(listener.Hear(0.1), "a");
    EXPECT_EQ(listener.Hear(1.2 / ticks, Playing(R"("state": "slow", "fade_seconds": 0.5)"), ticks),
              "bbd");
  }
}

TEST(EventsTest, TransitionsAndLayersHaveThemUnlessTheLayerIsSilent) {
  Listener listener(R"("states": [{"clip": "rise", "once": true}],
      "transitions": [{"from_state": "rise", "to_state": "slow", "exit_time": 1, "fade_seconds": 0}],
      "layers": [{"name": "top"}])");
  EXPECT_EQ(listener.Hear(2.1), "abcbd");
  listener.Hear(0, Playing(R"("stop": true)"));
  EXPECT_EQ(listener.Hear(9, Playing(R"("layer": "top", "state": "rise", "once": true)")), "abc");
  EXPECT_EQ(listener.Hear(9, Playing(R"("layer": "top", "state": "rise", "weight": 0)")), "");
}

TEST(EventsTest, AnEventHasThePlaceOfItsBoneAndKeepsAStillSessionInTheFrame) {
  Listener listener(R"("states": [{"clip": "rise"}])",
                    R"(, "world": ["hand"], "changed_only": true)");
  listener.Hear(0.3, R"({"root": {"translation": {"x": 100}}})");
  const v1::SessionResult result = listener.frame.sessions(0);
  EXPECT_FALSE(result.events(0).has_position());
  EXPECT_EQ(result.events(1).bone(), "hand");
  EXPECT_NEAR(result.events(1).position().x(), result.world().at("hand").translation().x(), 1e-6);
  EXPECT_NEAR(result.events(1).position().y(), result.world().at("hand").translation().y(), 1e-6);
  EXPECT_EQ(listener.Hear(1), "cab");
  EXPECT_EQ(listener.scene->Inspect(FromJson<v1::Output>(R"({"events": true})"))
                ->sessions(0)
                .events_size(),
            3);
  listener.Hear(0);
  EXPECT_THAT(listener.frame.sessions(), IsEmpty());
}

TEST(EventsTest, ABadEventIsRefusedWhereItIs) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] =
      Dancer(R"({"clips": [{"name": "x", "seconds": 1, "events": [
      {"seconds": 0.5}, {"name": "late", "seconds": 2}, {"name": "lost", "bone": "hnad"}]}]})");
  const std::string message(Scene::Create(description).status().message());
  for (const char* place : {"events[0].name", "events[1].seconds", "events[2].bone"}) {
    EXPECT_THAT(message, testing::HasSubstr(place));
  }
}

TEST(CurvesTest, TheyAreReturnedInBothFormsAndCountAsAChange) {
  Troupe troupe(Dancer(R"({"animator": {"initial": "smile"}, "clips": [{"name": "smile",
      "curves": [{"name": "mouth", "keys": {"times": [0, 1], "values": [0, 2]}}]}]})"),
                R"({"output": {"form": "BLOCKS", "curves": true, "changed_only": true}})", 2);
  troupe.Tick(R"({"dt": 0, "updates": [{"id": 2, "output": {"curves": true}}]})");
  const v1::Frame frame = troupe.Tick(R"({"dt": 0.25})");
  EXPECT_THAT(frame.blocks(0).curves(), ElementsAre("mouth"));
  EXPECT_THAT(NumbersOf<float>(frame.blocks(0).curve_values()), ElementsAre(0.5));
  EXPECT_EQ(frame.sessions(0).curves().at("mouth"), 0.5);
  EXPECT_THAT(troupe.Tick(R"({"updates": [{"id": 2, "output": {}}]})").sessions(0).curves(),
              IsEmpty());
}

}  // namespace
}  // namespace sinew::test

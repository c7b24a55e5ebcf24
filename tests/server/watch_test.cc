#include <chrono>
#include <cmath>
#include <stdexcept>

#include "tests/server_fixture/fixture.h"

namespace sinew::test {
namespace {

class WatchTest : public ServerTest {
 protected:
  static constexpr std::chrono::seconds kPatience{60};

  WatchStream Watch(const std::string& fields = "") {
    return client().Watch(FromJson<v1::WatchRequest>(R"({"id": "s")" + fields + "}"));
  }

  static v1::WatchResponse NextOf(WatchStream& watch) {
    std::optional<v1::WatchResponse> response = Must(watch.Next(kPatience));
    if (!response) throw std::runtime_error("no answer");
    return *std::move(response);
  }

  static absl::Status EndOf(WatchStream watch) {
    while (true) {
      const auto next = watch.Next(kPatience);
      if (!next.ok() || !*next) return next.status();
    }
  }
};

TEST_F(WatchTest, GetsItsOwnOutputAndLeavesTheWritersBitsAlone) {
  const std::vector<v1::Tick> ticks = Script("s", 12);
  const std::vector<std::string> expected = EmbeddedBits(ticks);
  TickStream writer = client().OpenStream();
  EXPECT_EQ(Bits(Must(writer.Step(ticks[0]))), expected[0]);
  WatchStream watch = Watch(R"(, "max_sessions": 3, "max_rate_hz": 120, "inputs": true,
                               "output": {"bones": "ALL", "diagnostics": true})");
  EXPECT_TRUE(NextOf(watch).scene().rigs().contains("arm"));

  for (size_t i = 1; i < ticks.size(); ++i) {
    EXPECT_EQ(Bits(Must(writer.Step(ticks[i]))), expected[i]);
    const v1::WatchResponse seen = NextOf(watch);
    EXPECT_EQ(seen.frame().number(), i + 1);
    EXPECT_EQ(seen.info().session_count(), 20U);
    EXPECT_FALSE(seen.has_scene());
    ASSERT_EQ(seen.frame().sessions_size(), 3);
    EXPECT_EQ(seen.inputs().updates_size(), 3);
    EXPECT_FALSE(seen.frame().sessions(2).pose().translations().empty());
    EXPECT_FALSE(seen.frame().sessions(2).sets().empty());
  }

  v1::Tick tick = EmptyTick("s");
  (*tick.mutable_rigs())["spare"] = ArmScene("s").rigs().at("arm");
  Must(writer.Step(tick));
  EXPECT_TRUE(NextOf(watch).scene().rigs().contains("spare"));

  tick = EmptyTick("s");
  tick.mutable_ground()->add_planes()->set_name("floor");
  Must(writer.Step(tick));
  EXPECT_EQ(NextOf(watch).scene().ground().planes_size(), 1);
}

TEST_F(WatchTest, AWatcherThatDoesNotReadHoldsNothingUpAndSkipsToTheNewestTick) {
  constexpr uint64_t kTicks = 300;
  Must(client().Step(OpeningTick("s", 2000)));
  WatchStream watch = Watch(R"(, "max_sessions": 2000, "output": {"bones": "ALL"})");
  EXPECT_EQ(NextOf(watch).frame().number(), 1U);
  for (uint64_t number = 2; number <= kTicks; ++number) Must(client().Step(EmptyTick("s")));

  uint64_t answers = 1;
  while (NextOf(watch).frame().number() < kTicks) ++answers;
  EXPECT_LT(answers, kTicks / 2);
}

TEST_F(WatchTest, KeepsToItsRateYetEndsWhenTheSceneIsDeleted) {
  UseManualClock();
  options.write_timeout = std::chrono::hours(1);  // The clock may move while a write is ending.
  Must(client().Step(OpeningTick("s")));
  WatchStream watch = Watch(R"(, "max_rate_hz": 0.01)");
  NextOf(watch);
  Must(client().Step(EmptyTick("s")));
  clock.Advance(std::chrono::seconds(99));
  EXPECT_FALSE(Must(watch.Next(std::chrono::milliseconds(50))).has_value());
  clock.Advance(std::chrono::seconds(1));
  EXPECT_EQ(NextOf(watch).frame().number(), 2U);
  ASSERT_THAT(client().DeleteScene("s"), Succeeds());
  EXPECT_THAT(watch.Next(kPatience), Fails(kNotFound, "scene-deleted", ""));
}

TEST_F(WatchTest, EndsWhenTheServerStops) {
  Must(client().Step(OpeningTick("s")));
  WatchStream watch = Watch();
  NextOf(watch);
  std::future<absl::Status> end = std::async(std::launch::async, EndOf, std::move(watch));
  StopServer();
  EXPECT_THAT(end.get(), Fails(kUnavailable, "stopping", ""));
}

TEST_F(WatchTest, RefusesABadRequestByCause) {
  EXPECT_THAT(EndOf(Watch()), Fails(kNotFound, "unknown-scene", ""));
  Must(client().Step(OpeningTick("s")));
  for (const std::string rate : {"0", "121", R"("NaN")"}) {
    EXPECT_THAT(EndOf(Watch(R"(, "max_rate_hz": )" + rate)),
                Fails(kInvalidArgument, "out-of-range", "max_rate_hz"));
  }
  EXPECT_THAT(EndOf(Watch(R"(, "max_sessions": 4097)")),
              Fails(kResourceExhausted, "limit-exceeded", "watched_sessions"));
  EXPECT_THAT(EndOf(Watch(R"(, "output": {"world": [""]})")),
              Fails(kInvalidArgument, "", "output.world[0]"));
}

TEST_F(WatchTest, CountsAgainstItsLimitUntilItIsCancelled) {
  options.limits.watches = 1;
  Must(client().Step(OpeningTick("s")));
  {
    WatchStream first = Watch();
    NextOf(first);
    EXPECT_THAT(EndOf(Watch()), Fails(kResourceExhausted, "limit-exceeded", "watches"));
  }
  EXPECT_TRUE(Eventually([&] { return Watch().Next(kPatience).ok(); }));
}

}  // namespace
}  // namespace sinew::test

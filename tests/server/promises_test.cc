// The promises of docs/server.md, each against the engine run with no server.
#include <chrono>
#include <limits>
#include <thread>

#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"

namespace sinew::test {
namespace {

class PromiseTest : public ServerTest {
 protected:
  void SetUp() override { StartSinewd({"--threads", "2"}); }
};

std::vector<std::string> StreamInBursts(const Client& client, const std::vector<v1::Tick>& ticks,
                                        uint64_t burst, std::chrono::milliseconds pause = {}) {
  TickStream stream = client.OpenStream();
  std::vector<std::string> frames;
  for (const v1::Tick& tick : ticks) {
    EXPECT_THAT(stream.Send(tick), Succeeds());
    if (stream.pending() < burst && &tick != &ticks.back()) continue;
    while (stream.pending() > 0) frames.push_back(Bits(Must(stream.Receive())));
    std::this_thread::sleep_for(pause);
  }
  EXPECT_THAT(stream.Close(), Succeeds());
  return frames;
}

TEST_F(PromiseTest, EachTickGetsOneFrameInOrderEvenAfterTheClientClosesItsSide) {
  TickStream stream = client().OpenStream();
  ASSERT_THAT(stream.Send(OpeningTick("a")), Succeeds());
  for (int i = 0; i < 99; ++i) ASSERT_THAT(stream.Send({}), Succeeds());
  EXPECT_THAT(stream.Close(), Succeeds());
  for (uint64_t number = 1; number <= 100; ++number) {
    EXPECT_EQ(Must(stream.Receive()).number(), number);
  }
  EXPECT_THAT(stream.Receive(), Fails(kFailedPrecondition, "stream-closed", ""));
}

TEST_F(PromiseTest, PacedInBurstsOrAllAtOnceTheBitsAreTheEngines) {
  const std::vector<std::string> expected = EmbeddedBits(Script("any", 40));
  EXPECT_EQ(StreamInBursts(client(), Script("paced", 40), 1, std::chrono::milliseconds(2)),
            expected);
  EXPECT_EQ(StreamInBursts(client(), Script("bursts", 40), 7, std::chrono::milliseconds(2)),
            expected);
  EXPECT_EQ(StreamInBursts(client(), Script("at once", 40), 40), expected);
}

TEST_F(PromiseTest, StepAndSolveGiveTheEnginesBitsToo) {
  const std::vector<v1::Tick> script = Script("a", 20);
  const std::vector<std::string> expected = EmbeddedBits(script);

  v1::Scenario scenario;
  *scenario.mutable_scene() = script[0].open();
  scenario.mutable_ticks()->Add(script.begin(), script.end());
  scenario.mutable_ticks(0)->clear_open();
  const v1::SolveResponse solved = Must(client().Solve(scenario));

  ASSERT_EQ(solved.frames_size(), 20);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(Bits(solved.frames(i)), expected[i]);
    EXPECT_EQ(Bits(Must(client().Step(script[i]))), expected[i]);
  }
}

TEST_F(PromiseTest, ScenesStreamedTogetherDoNotDisturbEachOther) {
  const std::vector<std::string> expected = EmbeddedBits(Script("any", 20));
  const Client& shared = client();
  std::vector<std::future<std::vector<std::string>>> runs;
  for (int i = 1; i <= 6; ++i) {
    runs.push_back(std::async(std::launch::async, [&shared, i] {
      return StreamInBursts(shared, Script(std::to_string(i), 20), i);
    }));
  }
  for (auto& run : runs) EXPECT_EQ(run.get(), expected);
}

TEST_F(PromiseTest, FramesAreSerialisedWithTheirMapsSorted) {
  const std::vector<v1::Tick> script = Script("a", 5);
  const std::vector<std::string> expected = EmbeddedBits(script);
  RawCall stream(address(), kStreamMethod);
  for (size_t i = 0; i < script.size(); ++i) {
    stream.Write(Bits(script[i]));
    EXPECT_EQ(stream.Read(), expected[i]);
  }
}

TEST_F(PromiseTest, TheLastNumberAgainGivesTheSameFrameAndAppliesNothing) {
  const std::vector<v1::Tick> script = Script("a", 10);
  const std::vector<std::string> expected = EmbeddedBits(script);
  TickStream stream = client().OpenStream();
  for (size_t i = 0; i < script.size(); ++i) {
    EXPECT_EQ(Bits(Must(stream.Step(script[i]))), expected[i]);
    EXPECT_EQ(Bits(Must(stream.Step(script[i]))), expected[i]);
  }
}

TEST_F(PromiseTest, AGapOrAnOlderNumberIsRefusedWithTheNumberExpected) {
  const std::vector<v1::Tick> script = Script("a", 17);
  StreamInBursts(client(), {script.begin(), script.end() - 1}, 16);
  for (const uint64_t wrong : {3, 40}) {
    EXPECT_THAT(client().Step(EmptyTick("a", wrong)),
                Fails(kFailedPrecondition, "tick-out-of-order", "17"));
    TickStream stream = client().OpenStream();
    stream.Send(EmptyTick("a", wrong)).IgnoreError();
    stream.Send(EmptyTick("a", 17)).IgnoreError();
    EXPECT_THAT(stream.Receive(), Fails(kFailedPrecondition, "tick-out-of-order", "17"));
  }
  EXPECT_EQ(Bits(Must(client().Step(script.back()))), EmbeddedBits(script).back());
}

TEST_F(PromiseTest, FramesOfEarlierTicksComeBeforeTheErrorThatEndsAStream) {
  const std::vector<v1::Tick> script = Script("a", 10);
  TickStream stream = client().OpenStream();
  for (const v1::Tick& tick : script) ASSERT_THAT(stream.Send(tick), Succeeds());
  ASSERT_THAT(stream.Send(EmptyTick("a", 99)), Succeeds());
  for (const std::string& frame : EmbeddedBits(script))
    EXPECT_EQ(Bits(Must(stream.Receive())), frame);
  EXPECT_THAT(stream.Receive(), Fails(kFailedPrecondition, "tick-out-of-order", "11"));
}

TEST_F(PromiseTest, ABadUpdateCostsOnlyThatSessionThatUpdate) {
  std::vector<v1::Tick> without = Script("a", 8);
  std::vector<v1::Tick> spoiled = without;
  without[3].mutable_updates()->DeleteSubrange(4, 1);
  (*spoiled[3].mutable_updates(4)->mutable_targets())["hand"].mutable_position()->set_x(
      std::numeric_limits<double>::quiet_NaN());

  const std::vector<std::string> expected = EmbeddedBits(without);
  TickStream stream = client().OpenStream();
  for (size_t i = 0; i < spoiled.size(); ++i) {
    v1::Frame frame = Must(stream.Step(spoiled[i]));
    if (i == 3) {
      ASSERT_EQ(frame.problems_size(), 1);
      EXPECT_EQ(frame.problems(0).code(), "not-finite");
      EXPECT_EQ(frame.problems(0).session(), 5);
      frame.clear_problems();
    }
    EXPECT_EQ(Bits(frame), expected[i]);
  }
}

TEST_F(PromiseTest, ANewStreamOrAStepTakesOverAndTheOldStreamIsAborted) {
  const std::vector<v1::Tick> script = Script("a", 3);
  const std::vector<std::string> expected = EmbeddedBits(script);
  TickStream first = client().OpenStream();
  TickStream second = client().OpenStream();

  EXPECT_EQ(Bits(Must(first.Step(script[0]))), expected[0]);
  EXPECT_EQ(Bits(Must(second.Step(script[1]))), expected[1]);
  EXPECT_THAT(first.Step({}), Fails(kAborted, "taken-over", "\"a\""));
  EXPECT_EQ(Bits(Must(client().Step(script[2]))), expected[2]);
  EXPECT_THAT(second.Step({}), Fails(kAborted, "taken-over", "\"a\""));
  EXPECT_EQ(Must(client().GetScene("a")).info().last_number(), 3);
}

TEST_F(PromiseTest, ARefusedTickTakesNothingOver) {
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  EXPECT_THAT(client().OpenStream().Step(EmptyTick("a", 9)),
              Fails(kFailedPrecondition, "tick-out-of-order", ""));
  EXPECT_EQ(Must(stream.Step({})).number(), 2);
}

TEST_F(PromiseTest, AStreamThatIsTakenOverGetsTheFrameOfEveryTickOfItsThatApplied) {
  for (int round = 0; round < 20; ++round) {
    const std::string id = std::to_string(round);
    TickStream old = client().OpenStream();
    Must(old.Step(OpeningTick(id, 50)));
    for (int i = 0; i < 50; ++i) ASSERT_THAT(old.Send({}), Succeeds());
    const uint64_t takeover = Must(client().Step(EmptyTick(id))).number();

    for (uint64_t number = 2; number < takeover; ++number) {
      EXPECT_EQ(Must(old.Receive()).number(), number);
    }
    EXPECT_THAT(old.Step({}), Fails(kAborted, "taken-over", ""));
    EXPECT_EQ(Must(client().GetScene(id)).info().last_number(), takeover);
  }
}

}  // namespace
}  // namespace sinew::test

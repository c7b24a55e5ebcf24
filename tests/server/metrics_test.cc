#include "solvers/base/problem_code.h"
#include "tests/server_fixture/fixture.h"

namespace sinew::test {
namespace {

using MetricsTest = ServerTest;

TEST_F(MetricsTest, EveryProblemCodeHasASeriesFromTheStart) {
  for (const ProblemCode& known : code::kAll) {
    EXPECT_EQ(Metric("sinew_problems_total{code=\"" + std::string(known.name) + "\"}"), 0);
  }
}

TEST_F(MetricsTest, CountersFollowTheWorkAndARepeatedTickIsNoWork) {
  v1::Tick opening = OpeningTick("a", 3);
  v1::IkSet& set = *opening.mutable_open()->mutable_rigs()->at("arm").mutable_sets(0);
  set.clear_fade_in_seconds();
  set.clear_fade_out_seconds();
  const auto second = FromJson<v1::Tick>(
      R"({"number": 2, "updates": [{"id": 1, "parameters": {"reach": 0}}, {"id": 9}]})");

  TickStream stream = client().OpenStream();
  double received = Metric("sinew_received_bytes_total");
  double sent = Metric("sinew_sent_bytes_total");
  for (const v1::Tick& tick : {opening, second, second}) {
    received += static_cast<double>(tick.ByteSizeLong());
    sent += static_cast<double>(Must(stream.Step(tick)).ByteSizeLong());
  }

  EXPECT_EQ(Metric("sinew_ticks_total"), 2);
  EXPECT_EQ(Metric("sinew_characters_solved_total"), 6);
  EXPECT_EQ(Metric("sinew_sets_skipped_total"), 1);
  EXPECT_EQ(Metric(R"(sinew_problems_total{code="unknown-session"})"), 1);
  EXPECT_EQ(Metric("sinew_received_bytes_total"), received);
  EXPECT_EQ(Metric("sinew_sent_bytes_total"), sent);
  for (const std::string step : {"queue", "decode", "solve", "encode"}) {
    EXPECT_EQ(Metric("sinew_" + step + "_seconds_count"), 3);
    EXPECT_GT(Metric("sinew_" + step + "_seconds_sum"), 0);
  }
}

TEST_F(MetricsTest, ViolationsAreCountedByRuleFromTheStart) {
  const auto count = [&](const std::string& rule) {
    return Metric("sinew_violations_total{rule=\"" + rule + "\"}");
  };
  for (const char* rule :
       {"stretch", "scale", "joint", "turn_speed", "target_distance", "target_speed"}) {
    EXPECT_EQ(count(rule), 0) << rule;
  }
  const auto tick = FromJson<v1::Tick>(R"({"scene": "a", "number": 1,
      "open": {"rigs": {"r": {"bones": [{"name": "a"}, {"name": "b"}], "guard": {}}}},
      "spawn": [{"id": 1, "rig": "r"}],
      "updates": [{"id": 1, "pose": {"scales": [2, 2, 2, 3, 3, 3]}}]})");
  TickStream stream = client().OpenStream();
  EXPECT_EQ(Must(stream.Step(tick)).violations_size(), 2);
  Must(stream.Step(FromJson<v1::Tick>(R"({"number": 1})")));
  EXPECT_EQ(count("scale"), 2);
  EXPECT_EQ(count("stretch"), 0);
}

TEST_F(MetricsTest, GaugesRiseAndReturnToZero) {
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a", 5)));
  Must(stream.Step(FromJson<v1::Tick>(R"({"despawn": [2]})")));
  Must(client().Step(OpeningTick("b", 3)));
  EXPECT_EQ(Metric("sinew_scenes"), 2);
  EXPECT_EQ(Metric("sinew_sessions"), 7);
  EXPECT_EQ(Metric("sinew_streams"), 1);

  ASSERT_THAT(stream.Close(), Succeeds());
  EXPECT_EQ(Metric("sinew_streams"), 0);
  EXPECT_EQ(Metric("sinew_scenes"), 2);
  for (const char* id : {"a", "b"}) ASSERT_THAT(client().DeleteScene(id), Succeeds());
  EXPECT_EQ(Metric("sinew_scenes"), 0);
  EXPECT_EQ(Metric("sinew_sessions"), 0);
  EXPECT_TRUE(MetricSettlesAt("sinew_calls", 0));
}

}  // namespace
}  // namespace sinew::test

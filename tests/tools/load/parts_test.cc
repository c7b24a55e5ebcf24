#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "sinew/engine/scene.h"
#include "sinew/importers/mannequin.h"
#include "sinew/raw_streams.h"
#include "tools/load/capacity.h"
#include "tools/load/trial_stats.h"
#include "tools/load/workload/synthetic_workload.h"
#include "tools/load/workload/terrain.h"

namespace sinew::load {
namespace {

using std::chrono::milliseconds;

Workload Mannequins(uint64_t count) {
  return *SyntheticWorkload(PrepareRig(Mannequin(), BuiltInTypes()), {}, count, UINT64_MAX);
}

std::vector<v1::Frame> PlayScript(const Script& script, uint64_t ticks) {
  const std::unique_ptr<Scene> scene = *Scene::Create(script.scene);
  std::vector<v1::Frame> frames;
  v1::Tick tick;
  while (frames.size() < ticks && FromWire(script.Tick(frames.size()), tick)) {
    frames.push_back(**scene->Step(tick));
  }
  return frames;
}

TEST(HistogramTest, AQuantileIsNeverLowAndAtMostHalfAPercentHigh) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> power(-6, 3);
  std::vector<double> times(5000);
  Histogram histogram;
  EXPECT_EQ(histogram.Quantile(0.5), 0);
  for (double& time : times) histogram.Add(time = std::pow(10, power(random)));
  std::ranges::sort(times);
  for (const int rank : {1, 2500, 4500, 4950, 4995, 5000}) {
    EXPECT_THAT(histogram.Quantile(rank / 5000.0) / times[rank - 1],
                testing::AllOf(testing::Ge(1), testing::Le(1.005)));
  }
}

TEST(CapacityTest, IsFoundToWithinFivePercentFromAnyStart) {
  for (const uint64_t truth : {0, 1, 7, 999, 1000, 12'345, 99'999, 100'000, 500'000}) {
    for (const uint64_t start : {1, 1000, 900'000}) {
      int attempts = 0;
      const uint64_t found = *FindCapacity(start, 100'000, [&](uint64_t load) {
        ++attempts;
        return load <= truth ? Saturation::kKeptUp : Saturation::kOverloaded;
      });
      const uint64_t best = std::min<uint64_t>(truth, 100'000);
      EXPECT_LE(found, best);
      EXPECT_GE(found + found / 20, best);
      EXPECT_LE(attempts, 24);
    }
  }
}

TEST(CapacityTest, OneStumbleDoesNotEndTheSearchButTwoDo) {
  int attempts = 0;
  EXPECT_EQ(*FindCapacity(1, 16,
                          [&](uint64_t load) {
                            return ++attempts == 2 || load > 9 ? Saturation::kMarginal
                                                               : Saturation::kKeptUp;
                          }),
            9U);
}

TEST(TrialStatsTest, CountsFromWhenTicksWereDueAndLeavesOutTheWarmUp) {
  TrialStats stats({.period = milliseconds(10), .scenes = 2, .first_timed = 2, .last = 4}, 0);
  const Clock::time_point start = stats.StartAt(Clock::now()).start;
  const grpc::ByteBuffer frame = ToWire(v1::Frame());
  // Scene 0's ticks are due at 0, 10, 20 and 30 ms, and scene 1's at 5, 15, 25 and 35.
  for (const int at : {-50, 9, 11, 35, 36}) stats.Received(0, frame, start + milliseconds(at));
  for (const int at : {-50, 17, 18}) stats.Received(1, frame, start + milliseconds(at));
  stats.GiveUp(start + milliseconds(44));

  const Counts counts = stats.counts();  // 1, 15 and 6; 3, and 19 so far.
  EXPECT_EQ(counts.latency.count(), 5U);
  EXPECT_EQ(counts.missed, 2U);
  EXPECT_EQ(counts.unanswered, 1U);
  EXPECT_NEAR(counts.latency.Quantile(0.5), 0.006, 1e-4);
  EXPECT_NEAR(counts.latency.Quantile(1), 0.019, 1e-6);
}

TEST(PoseCheckTest, FindsOneFlippedBitAndAMissingOrStaleFrame) {
  const Workload workload = Mannequins(40);
  std::vector<v1::Frame> frames = PlayScript(workload.script, 4);
  const auto check = [&](const v1::Frame& last) {
    return CheckPoses(workload.checked(), {{1, ToWire(frames[1])}, {3, ToWire(last)}},
                      BuiltInTypes());
  };
  EXPECT_EQ(check(frames[3]).checked, 32U);
  EXPECT_EQ(check(frames[3]).wrong, 0U);
  EXPECT_EQ(check(v1::Frame()).wrong, 16U);
  frames[2].set_number(4);
  EXPECT_EQ(check(frames[2]).wrong, 16U);
  frames[3].mutable_blocks(0)->mutable_rotations()->back() ^= 1;
  EXPECT_EQ(check(frames[3]).wrong, 1U);
  EXPECT_EQ(check(frames[3]).first_wrong, "session 40 in tick 4");
}

TEST(PoseCheckTest, ComparesChecksumsAndCountsNothingWhereThereIsNoPose) {
  Script script = Mannequins(3).script;
  script.scene.mutable_output()->set_bones(v1::Output::NONE);
  const auto check = [&](const v1::Frame& frame) {
    return CheckPoses(script, {{0, ToWire(frame)}}, BuiltInTypes());
  };
  EXPECT_EQ(check(PlayScript(script, 1)[0]).checked, 0U);

  script.scene.mutable_output()->set_checksum(true);
  v1::Frame frame = PlayScript(script, 1)[0];
  EXPECT_EQ(check(frame).wrong, 0U);
  frame.mutable_blocks(0)->mutable_checksums()->back() ^= 1;
  EXPECT_EQ(check(frame).wrong, 1U);
}

// Targets that were out of reach, or never moved, would be an easier load than a game's.
TEST(SyntheticWorkloadTest, EveryHandAndFootReachesAMovingTarget) {
  Script script = Mannequins(5).script;
  script.scene.mutable_output()->set_diagnostics(true);
  const std::vector<v1::Frame> frames = PlayScript(script, 8);
  EXPECT_NE(frames[6].blocks(0).rotations(), frames[7].blocks(0).rotations());
  for (const v1::Frame& frame : frames) {
    EXPECT_THAT(frame.problems(), testing::IsEmpty());
    ASSERT_EQ(frame.sessions_size(), 5);
    for (const v1::SessionResult& session : frame.sessions()) {
      EXPECT_TRUE(session.sets(0).solvers(0).arrived()) << session.sets(0).solvers(0).status();
    }
  }
}

// The engine's own probes are the judge of where the ground is.
TEST(SyntheticWorkloadTest, AGroundedRigStandsOnUnevenGroundWhicheverWayIsUp) {
  for (const bool z_up : {false, true}) {
    v1::Rig rig = Mannequin();
    if (z_up) {
      v1::Quat& turn = *rig.mutable_bones(0)->mutable_rest()->mutable_rotation();
      turn.set_x(std::sqrt(0.5));
      turn.set_w(std::sqrt(0.5));
      v1::Vec3& place = *rig.mutable_bones(0)->mutable_rest()->mutable_translation();
      place.set_z(place.y());
      place.set_y(0);
      rig.clear_forward();
      rig.clear_clips();
      rig.clear_animator();
      rig.mutable_up()->Clear();
      rig.mutable_up()->set_z(1);
    }
    const PreparedRig prepared = PrepareRig(rig, BuiltInTypes(), /*ground_feet=*/true);
    Script script = SyntheticWorkload(prepared, {}, 40, UINT64_MAX)->script;
    script.scene.mutable_output()->set_diagnostics(true);
    std::set<double> heights;
    for (const v1::Frame& frame : PlayScript(script, 8)) {
      EXPECT_THAT(frame.problems(), testing::IsEmpty());
      for (const v1::SessionResult& session : frame.sessions()) {
        ASSERT_EQ(session.sets(0).solvers(0).feet_size(), 2);
        for (const v1::FootDiagnostics& foot : session.sets(0).solvers(0).feet()) {
          EXPECT_TRUE(foot.grounded());
          heights.insert(std::round(20 * (z_up ? foot.sole().z() : foot.sole().y())));
        }
      }
    }
    EXPECT_GE(heights.size(), 8);

    v1::Tick tick;
    ASSERT_TRUE(FromWire(script.Tick(0), tick));
    tick.mutable_blocks(0)->mutable_shared()->set_stand_on_ground(true);
    const std::unique_ptr<Scene> scene = *Scene::Create(script.scene);
    const auto given = ReadColumn<double>(tick.blocks(0).root_positions());
    const auto stood = ReadColumn<double>((*scene->Step(tick))->blocks(0).root_positions());
    ASSERT_EQ(stood.size(), given.size());
    for (size_t i = 0; i < given.size(); ++i) EXPECT_NEAR(stood[i], given[i], 1e-5);
  }
}

TEST(SyntheticWorkloadTest, TheGroundStopsGrowingWithTheCrowdAndIsOnlyForAGroundedRig) {
  const PreparedRig prepared = PrepareRig(Mannequin(), BuiltInTypes(), /*ground_feet=*/true);
  const Terrain terrain(prepared, 1'000'000);
  v1::Scene scene;
  terrain.AddTo(scene);
  EXPECT_LT(scene.ground().height_fields(0).heights_size(), 210'000);
  EXPECT_LT(Length(terrain.PointNear(1'000'000, 0, 0)), 300 * prepared.size);
  EXPECT_FALSE(Mannequins(1).script.scene.has_ground());
}

}  // namespace
}  // namespace sinew::load

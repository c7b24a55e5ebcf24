#include "tests/support/crowd.h"

#include <gtest/gtest.h>

#include <map>

#include "sinew/engine/thread_pool.h"
#include "solvers/math/simd.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using Results = std::map<std::pair<uint64_t, int>, std::string>;  // By session and tick.

struct CrowdScript {
  v1::Scene scene;
  std::vector<std::vector<v1::SessionUpdate>> updates;  // By tick, then by id less 1.
};

// With `churn`, the session that was spawned first leaves on every tick.
Results RunCrowd(const CrowdScript& script, std::vector<uint64_t> ids, const SceneOptions& options,
                 bool churn = false) {
  const std::unique_ptr<Scene> scene = MakeScene(script.scene, options);
  Results results;
  for (size_t number = 0; number < script.updates.size(); ++number) {
    v1::Tick tick;
    if (churn && number > 0 && ids.size() > 1) {
      tick.add_despawn(ids.front());
      ids.erase(ids.begin());
    }
    for (const uint64_t id : ids) {
      if (number == 0) {
        v1::Spawn& spawn = *tick.add_spawn();
        spawn.set_id(id);
        spawn.set_rig("rig");
      }
      *tick.add_updates() = script.updates[number][id - 1];
    }
    const v1::Frame frame = Step(*scene, tick);
    for (const v1::Problem& problem : frame.problems()) {
      EXPECT_NE(problem.severity(), v1::Problem::SEVERITY_ERROR) << problem.DebugString();
    }
    for (const v1::SessionResult& result : frame.sessions()) {
      results[{result.id(), number}] = Bits(result);
    }
  }
  return results;
}

void ExpectAmong(const Results& some, const Results& all, std::string_view how) {
  EXPECT_FALSE(some.empty());
  for (const auto& [key, bits] : some) {
    if (all.at(key) == bits) continue;
    v1::SessionResult got;
    v1::SessionResult wanted;
    EXPECT_TRUE(got.ParseFromString(bits) && wanted.ParseFromString(all.at(key)));
    EXPECT_EQ(got.DebugString(), wanted.DebugString());
    FAIL() << "session " << key.first << " differs on tick " << key.second << ": " << how;
  }
}

}  // namespace

void ExpectSameBitsEverywhere(const v1::Rig& rig, const UpdateMaker& make_update,
                              const CrowdRun& run) {
  CrowdScript script = {
      FromJson<v1::Scene>(R"({"output": {"bones": "ALL", "diagnostics": true}})")};
  (*script.scene.mutable_rigs())["rig"] = rig;
  script.scene.mutable_output()->add_world(rig.bones(rig.bones_size() - 1).name());
  script.updates.resize(static_cast<size_t>(run.ticks));
  std::vector<uint64_t> ids;
  for (uint32_t id = 1; id <= static_cast<uint32_t>(run.sessions); ++id) {
    ids.push_back(id);
    std::mt19937 random(id);
    for (int tick = 0; tick < run.ticks; ++tick) {
      script.updates[static_cast<size_t>(tick)].emplace_back(make_update(random, tick)).set_id(id);
    }
  }

  const SceneOptions options = {.types = run.types};
  const Results expected = RunCrowd(script, ids, options);
  const std::string_view usual = SimdTarget();
  for (const std::string_view target : SimdTargets()) {
    if (target == usual) continue;
    ASSERT_TRUE(UseSimdTarget(target).ok());
    ExpectAmong(RunCrowd(script, ids, options), expected, target);
  }
  ASSERT_TRUE(UseSimdTarget(usual).ok());

  ThreadPool pool(1);
  ExpectAmong(RunCrowd(script, ids, {.pool = &pool, .types = run.types}), expected, "2 threads");
  ExpectAmong(RunCrowd(script, {ids.rbegin(), ids.rend()}, options, true), expected, "moved");
  for (size_t i = 0; i < ids.size(); i += ids.size() / 8 + 1) {
    ExpectAmong(RunCrowd(script, {ids[i]}, options), expected, "alone");
  }
}

double Uniform(std::mt19937& random, double low, double high) {
  return low + (high - low) * (static_cast<double>(random()) / 0x1p32);
}

bool Chance(std::mt19937& random, double probability) {
  return Uniform(random, 0, 1) < probability;
}

}  // namespace sinew::test

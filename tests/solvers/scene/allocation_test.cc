#include <atomic>
#include <cstdlib>
#include <new>

#include "sinew/importers/mannequin.h"
#include "tests/solvers/scene/fading_arm.h"
#include "tests/support/dancer.h"
#include "tests/support/figures.h"

namespace {
std::atomic<uint64_t> allocation_count = 0;
}  // namespace

#ifdef __SANITIZE_ADDRESS__
// AddressSanitizer has an operator new of its own, which calls this.
extern "C" void __sanitizer_malloc_hook(const volatile void*, size_t) {  // NOLINT(*-naming)
  ++allocation_count;
}
#else
void* operator new(size_t bytes) {
  ++allocation_count;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
#endif

namespace sinew::test {
namespace {

uint64_t AllocationsOnceSteady(Scene& scene, const v1::Tick& tick) {
  for (int i = 0; i < 10; ++i) EXPECT_EQ(Step(scene, tick).problems_size(), 0);
  const uint64_t before = allocation_count;
  EXPECT_GT(before, 0);
  for (int i = 0; i < 10; ++i) scene.Step(tick).IgnoreError();
  return allocation_count - before;
}

TEST(AllocationTest, ASteadyTickAllocatesNothing) {
  const auto scene = FadingArmScene(R"({"output": {"form": "BLOCKS", "world": ["grip"]}})");
  auto tick = FromJson<v1::Tick>(R"({"entities": {"a long name for an entity": {}},
      "updates": [{"id": 1, "pose": {"bones": [1], "rotations": [0, 0, 1, 1]}, "parameters": {"ik": 1},
                   "targets": {"t": {"entity": "a long name for an entity"}},
                   "output": {"bones": "ALL", "world": ["grip", "j1"], "diagnostics": true}}],
      "blocks": [{"ids": "AgAAAAAAAAA=", "globalWeights": "AACAPw==",
                  "shared": {"targets": {"t": {"position": {"y": 0.4}}}}}]})");
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "arm"}, {"id": 2, "rig": "arm"}]})");
  EXPECT_EQ(AllocationsOnceSteady(*scene, tick), 0);
}

TEST(AllocationTest, NorDoesOneOnTheGround) {
  auto description = FromJson<v1::Scene>(StepTick(-0.1, 0.1));
  (*description.mutable_rigs())["rig"] = GroundedFigure(R"({"foot_lock": {}})");
  const auto scene = MakeScene(description);
  const auto tick = FromJson<v1::Tick>(R"({"updates": [{"id": 1, "stand_on_ground": true,
      "root": {"translation": {"z": -0.1}}, "ground_hits": {"leftFoot": {}},
      "targets": {"look": {"position": {"x": 1}}}}]})");
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "rig"}]})");
  EXPECT_EQ(AllocationsOnceSteady(*scene, tick), 0);
}

TEST(AllocationTest, NorDoesOneThatWalks) {
  auto description = FromJson<v1::Scene>(StepTick(-0.1, 0.1));
  (*description.mutable_rigs())["rig"] = With(Mannequin(), R"({
      "animator": {"states": [{"locomotion": {"facing": "TRAVEL"}}]},
      "sets": [{"solvers": [{"humanoid": {"grounding": {}}}]}]})");
  const auto scene = MakeScene(description);
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "rig"}], "updates": [{"id": 1, "velocity": {"z": 1},
      "root": {"translation": {"z": -3}}}]})");
  EXPECT_EQ(AllocationsOnceSteady(*scene, FromJson<v1::Tick>(R"({"dt": 0.2})")), 0);
}

TEST(AllocationTest, NorDoesOneThatAimsAWeapon) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] =
      With(Figure(R"({"weapon_aim": {"target": "t", "muzzle": "gun", "foregrip": "gun"}})"),
           R"({"sockets": [{"name": "gun", "bone": "rightHand", "front": {"z": 0.4}}]})");
  const auto scene = MakeScene(description);
  const auto tick = FromJson<v1::Tick>(R"({"updates": [{"id": 1, "global_weight": 0.5,
      "targets": {"t": {"position": {"y": 3, "z": 5}}}}]})");
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "rig"}]})");
  EXPECT_EQ(AllocationsOnceSteady(*scene, tick), 0);
}

TEST(AllocationTest, NorDoesOneThatRestartsLeastSquares) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] = With(LineOfBones({{1, 0, 0}, {1, 0, 0}}), R"({
      "joints": [{"bone": "j0", "hinge": "Z"}, {"bone": "j1", "cone_degrees": 20}],
      "sets": [{"solvers": [{"chain": {"tip": "j2", "target": "t", "method": "DLS"}}]}]})");
  description.mutable_output()->set_diagnostics(true);
  const auto scene = MakeScene(description);
  const auto tick =
      FromJson<v1::Tick>(R"({"updates": [{"id": 1, "targets": {"t": {"position": {"z": 1}}}}]})");
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "rig"}]})");
  EXPECT_EQ(AllocationsOnceSteady(*scene, tick), 0);
  EXPECT_GT(Step(*scene, tick).sessions(0).sets(0).solvers(0).restarts(), 0);
}

TEST(AllocationTest, NorDoesOneThatPullsAWholeBody) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] = Figure(R"({"whole_body": {"preset": "HEAD_AND_HANDS"}})");
  (*description.mutable_rigs())["avatar"] =
      Figure(R"({"whole_body": {"preset": "HEAD_AND_HANDS", "grounding": {}}})");
  const auto scene = MakeScene(description);
  const auto tick = FromJson<v1::Tick>(R"({"updates": [{"id": 1, "global_weight": 0.5,
      "targets": {"head": {"position": {"y": 1.3}}, "leftHand": {"position": {"z": 5}}},
      "output": {"diagnostics": true}}]})");
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "rig"}, {"id": 2, "rig": "avatar"}],
      "updates": [{"id": 2, "calibrate": true, "targets": {"head": {"position": {"y": 1.9}}}}]})");
  EXPECT_EQ(AllocationsOnceSteady(*scene, tick), 0);
}

TEST(AllocationTest, NorDoesOneThatAGuardFindsNothingIn) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] = With(Figure(R"({"humanoid": {}})"), R"({"guard": {}})");
  const auto scene = MakeScene(description);
  const auto tick = FromJson<v1::Tick>(R"({"updates": [{"id": 1,
      "pose": {"bones": [0], "rotations": [0, 0.1, 0, 1], "translations": [0, 0.9, 0]},
      "targets": {"leftFoot": {"position": {"y": 0.3}}}}]})");
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "rig"}]})");
  for (int i = 0; i < 10; ++i) ASSERT_EQ(Step(*scene, tick).violations_size(), 0);

  const uint64_t before = allocation_count;
  for (int i = 0; i < 10; ++i) scene->Step(tick).IgnoreError();
  const uint64_t after = allocation_count;
  EXPECT_EQ(after, before);
}

TEST(AllocationTest, NorDoesOneThatKeepsAHistoryAndCastsRays) {
  auto description = FromJson<v1::Scene>(R"({"history": {"ticks": 4}, "output": {"hitboxes": true},
      "ground": {"meshes": [{"entity": "raft", "vertices": [-9,0,-9, 9,0,-9, 0,0,9],
                             "triangles": [0, 1, 2]}]}})");
  (*description.mutable_rigs())["rig"] = With(Figure(), R"({"hitboxes": {"humanoid": {}}})");
  const auto scene = MakeScene(description);
  const auto tick = FromJson<v1::Tick>(R"({"entities": {"raft": {}}, "rays": [
      {"origin": {"y": 9}, "direction": {"y": -1}, "show_hit": true},
      {"origin": {"x": 2, "y": 9}, "direction": {"y": -1}, "radius": 0.1, "blocked_by_ground": true}]})");
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "rig"}, {"id": 2, "rig": "rig"}]})");
  EXPECT_EQ(AllocationsOnceSteady(*scene, tick), 0);
  const v1::Frame frame = Step(*scene, tick);
  EXPECT_EQ(frame.rays(0).hitbox(), "head");
  EXPECT_EQ(frame.rays(1).outcome(), v1::RayResult::GROUND);
}

TEST(AllocationTest, NorDoesOneWithLeanFrames) {
  Troupe troupe(DancerWith(R"("initial": "rise")"), R"({"output": {"form": "BLOCKS",
      "bones": "MOVING", "world": ["hand"], "world_offsets": true}})",
                3);
  troupe.Tick(
      R"({"updates": [{"id": 3, "output": {"bones": "MOVING", "world": ["hand"], "world_offsets": true}}]})");
  auto tick = FromJson<v1::Tick>(R"({"blocks": [{"bones": [7]}]})");
  tick.mutable_blocks(0)->set_ids(BytesOf<uint64_t>({3, 1}));
  tick.mutable_blocks(0)->set_translations(BytesOf<float>({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(AllocationsOnceSteady(*troupe.scene, tick), 0);
}

TEST(AllocationTest, NorDoesOneWithEventsCurvesAndVelocities) {
  Troupe troupe(
      Dancer(R"({"animator": {"initial": "tap"}, "clips": [{"name": "tap", "seconds": 0.06,
      "curves": [{"name": "x", "keys": {"times": [0], "values": [1]}}],
      "events": [{"name": "a long name for an event", "bone": "hand"}, {"name": "b", "seconds": 0.02}]}]})"),
      R"({"output": {"form": "BLOCKS", "events": true, "curves": true}})", 2);
  const auto tick = FromJson<v1::Tick>(R"({"updates": [{"id": 1, "velocity": {"x": 1}},
      {"id": 2, "output": {"events": true, "curves": true}}]})");
  for (int i = 0; i < 20; ++i) troupe.Tick(tick);
  EXPECT_EQ(AllocationsOnceSteady(*troupe.scene, tick), 0);
}

TEST(AllocationTest, NorDoesAnAnimatedCrowdAtMixedLevelsOfDetail) {
  v1::Rig rig = DancerWith(R"("initial": "rise", "layers": [{"name": "top", "additive": true}])");
  *rig.mutable_clips(3)->add_curves() =
      FromJson<v1::Clip::Curve>(R"({"name": "x", "keys": {"times": [0, 1], "values": [0, 1]}})");
  Troupe troupe(rig,
                R"({"output": {"form": "BLOCKS", "bones": "ALL", "playing": true, "checksum": true,
      "skinning_matrices": true, "rotation_format": "SMALLEST_THREE_32", "changed_only": true}})",
                4);
  auto tick = FromJson<v1::Tick>(R"({"blocks": [{"parameters": [{"name": "y"}],
      "shared": {"play": [{"layer": "top", "state": "lean"}]}}]})");
  tick.mutable_blocks(0)->set_ids(BytesOf<uint64_t>({1, 2, 3, 4}));
  tick.mutable_blocks(0)->set_update_periods(BytesOf<uint32_t>({1, 2, 2, 3}));
  tick.mutable_blocks(0)->mutable_parameters(0)->set_values(BytesOf<float>({1, 2, 3, 4}));
  for (int i = 0; i < 60; ++i) troupe.Tick(tick);
  EXPECT_EQ(AllocationsOnceSteady(*troupe.scene, tick), 0);
}

}  // namespace
}  // namespace sinew::test

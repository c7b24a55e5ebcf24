// What must hold of the engine, whatever it is sent. A break aborts.
#pragma once

#include <cstddef>
#include <memory>

#include "sinew/engine/scene.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew::fuzz {

// Low enough for a fuzzer to reach, and to keep each input quick.
inline constexpr Limits kFuzzLimits = {
    .name_bytes = 40,
    .bones = 64,
    .sockets = 16,
    .parameters = 24,
    .sets = 16,
    .solvers_per_set = 8,
    .processors_per_set = 16,
    .conditions = 40,
    .condition_depth = 6,
    .slots = 40,
    .iterations = 200,
    .restarts = 40,
    .chain_joints = 24,
    .chain_tips = 8,
    .legs = 8,
    .joint_sweeps = 20'000,
    .clips = 12,
    .clip_keys = 4000,
    .states = 12,
    .layers = 4,
    .hitboxes = 24,
    .rigs = 8,
    .sessions = 40,
    .entities = 16,
    .vectors = 4,
    .update_period = 8,
    .history_ticks = 4,
    .history_bytes = 200'000,
    .rays = 8,
    .shown_hitboxes = 64,
    .ray_work = 5000,
    .ground_pieces = 16,
    .ground_triangles = 1000,
    .scene_bytes = 4'000'000,
    .frame_bytes = 400'000,
    .tick_work = 2'000'000,
    .problems = 40,
    .violations = 40,
};

void Require(bool holds, const char* rule);
// Whether it is OK. If not, it must start with a code, and be plain text.
bool Accepted(const absl::Status& status);

// Null if the tick is refused. The frame's numbers must be finite, and the scene's memory within
// what it forecast.
const v1::Frame* CheckedStep(Scene& scene, const v1::Tick& tick);
// Asks for every output.
void CheckInspection(const Scene& scene);
// A scene from its snapshot must give the same frame for `tick`. It steps both.
void CheckSuccessor(Scene& scene, const v1::Tick& tick);

// Plays its first few ticks with all of those checks.
void CheckScenario(const v1::Scenario& scenario);

}  // namespace sinew::fuzz

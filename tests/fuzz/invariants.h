// What must hold of the engine, whatever it is sent. A break aborts.
#pragma once

#include <cstddef>
#include <memory>

#include "sinew/engine/scene.h"
#include "sinew/v1/scenario.pb.h"
#include "tests/support/recording_host.h"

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

// A scene whose memory must stay within what it has asked its host for.
class CheckedScene {
 public:
  // False if it is refused.
  bool Create(const v1::Scene& description);
  bool Restore(std::string_view snapshot);

  const Scene& scene() const { return *scene_; }

  // Null if the tick is refused. The frame's numbers must be finite.
  const v1::Frame* Step(const v1::Tick& tick);
  // Asks for every output.
  void CheckInspection() const;
  // A scene from its snapshot must give the same frame for `tick`. It steps both.
  void CheckSuccessor(const v1::Tick& tick);

 private:
  bool Adopt(absl::StatusOr<std::unique_ptr<Scene>> made);

  test::RecordingHost host_;
  std::unique_ptr<Scene> scene_;
};

// Plays its first few ticks with all of those checks.
void CheckScenario(const v1::Scenario& scenario);

}  // namespace sinew::fuzz

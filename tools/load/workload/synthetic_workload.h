// Ticks for a crowd that mills about on a grid, each character in a phase of its own.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "tools/load/workload/prepared_rig.h"
#include "tools/load/workload/script.h"

namespace sinew::load {

enum class Motion : uint8_t {
  kPoses,  // Each tick has a rotation for every bone.
  kClips,  // The server plays the rig's clips, and says what is playing.
};

struct CrowdStyle {
  double rate = 60;
  Motion motion = Motion::kPoses;
  v1::Output::Bones bones = v1::Output::CORRECTED;
  v1::RotationFormat rotations = v1::FLOAT32;  // In both directions.
};

// Every tick has each character's root, and a target in world space for each of its slots. A
// grounded rig's scene has a Terrain, on which the roots stand. The error is for ticks that would
// be over `max_tick_bytes`.
absl::StatusOr<Workload> SyntheticWorkload(const PreparedRig& prepared, const CrowdStyle& style,
                                           uint64_t characters, uint64_t max_tick_bytes);

}  // namespace sinew::load

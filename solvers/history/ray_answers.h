// From Ray messages to RayResults.
#pragma once

#include "sinew/v1/hitboxes.pb.h"
#include "solvers/base/problems.h"
#include "solvers/ground/ground.h"
#include "solvers/history/history.h"

namespace sinew {

using RayMessages = google::protobuf::RepeatedPtrField<v1::Ray>;
using RayResults = google::protobuf::RepeatedPtrField<v1::RayResult>;

// Overwrites `results`, with one for each ray; past the limit `rays`, with none. A bad ray is
// reported at rays[i], and costs no other. The last tick of `history` is the present.
void AnswerRays(const RayMessages& rays, History& history, const Ground& ground,
                const Limits& limits, Problems& problems, RayResults& results,
                SceneHost& host = SceneHost::None());

// What those results can take, if no list of hitboxes takes over `hitbox_bytes`.
uint64_t MostAnswerBytes(const RayMessages& rays, uint64_t hitbox_bytes, const Limits& limits);

}  // namespace sinew

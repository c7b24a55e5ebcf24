// What a client's own physics found under a foot, in place of the scene's ground.
#pragma once

#include <optional>

#include "solvers/core/compiler.h"
#include "solvers/ground/ray.h"

namespace sinew {

// Every solver that grounds a foot shares its hit, which answers to its bone and to its role.
HitColumns DeclareHit(BoneIndex foot, Compiler& compiler);

// Casts at the plane of a hit that the session has given.
std::optional<RayHit> CastAtGivenHit(const HitColumns& hit, Lane session, const Ray& ray);

}  // namespace sinew

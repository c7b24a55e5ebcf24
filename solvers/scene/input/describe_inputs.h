// Reads sessions' inputs back out of their columns.
#pragma once

#include <cstdint>
#include <span>

#include "sinew/v1/tick.pb.h"
#include "solvers/scene/population.h"

namespace sinew {

// SceneInternals::DescribeInputs.
v1::Tick DescribeInputs(const Population& population, const Anchors& anchors,
                        std::span<const uint64_t> sessions);

}  // namespace sinew

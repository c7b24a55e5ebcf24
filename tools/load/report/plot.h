#pragma once

#include <string>

#include "tools/load/report/report.h"

namespace sinew::load {

// Latency against load, as an SVG picture that stands alone. `report` has at least one trial.
std::string PlotLatency(const Report& report);

}  // namespace sinew::load

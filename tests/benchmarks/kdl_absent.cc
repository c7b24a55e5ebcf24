#include "tests/benchmarks/robots.h"

namespace sinew::bench {

std::map<std::string, ArmSolver> KdlSolvers(const RobotArm&) { return {}; }

}  // namespace sinew::bench

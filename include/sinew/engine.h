// The embedded engine, rig authoring, and types of your own. Link Sinew::engine.
#pragma once

#include "client/cpp/columns.h"
#include "solvers/core/version.h"
#include "solvers/ik/custom_solver.h"
#include "solvers/rig/chain_authoring.h"
#include "solvers/rig/chain_fixes.h"
#include "solvers/rig/check.h"
#include "solvers/rig/types.h"
#include "solvers/scene/scenario.h"
#include "solvers/scene/scene.h"
#include "solvers/scene/thread_pool.h"
#include "solvers/weights/custom_processor.h"

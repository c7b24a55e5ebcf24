// The embedded engine, rig authoring, and types of your own. Link Sinew::engine.
#pragma once

#include "sinew/columns.h"
#include "sinew/engine/chain_authoring.h"
#include "sinew/engine/chain_fixes.h"
#include "sinew/engine/check.h"
#include "sinew/engine/custom_processor.h"
#include "sinew/engine/custom_solver.h"
#include "sinew/engine/registry.h"
#include "sinew/engine/scenario.h"
#include "sinew/engine/scene.h"
#include "sinew/engine/thread_pool.h"
#include "sinew/engine/version.h"

// All of the `sinew` command, for a `main` of your own. Link Sinew::cli.
#pragma once

#include "sinew/cli/command_line.h"
#include "sinew/engine.h"

// All of sinewd, for a `main` of your own. Link Sinew::server.
#pragma once

#include "sinew/server/server.h"
#include "sinew/server/server_main.h"
#include "sinew/engine.h"

// All of sinewd, for a `main` of your own. Link Sinew::server.
#pragma once

#include "sinew/engine.h"
#include "sinew/server/server.h"
#include "sinew/server/server_main.h"

// All of sinewd, for a `main` of your own. Link Sinew::server.
#pragma once

#include "server/server.h"
#include "server/server_main.h"
#include "sinew/engine.h"

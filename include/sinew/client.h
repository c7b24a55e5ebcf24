// The C++ client of a Sinew server. Link Sinew::client.
//
// A Client is one connection, with a method for each RPC, and retries nothing. A RemoteScene ticks
// one scene and survives the loss of its server. Its FailoverStream keeps the last snapshot and the
// ticks since in a TickLog, and sends them on a WriterStream. When that stream ends, a ServerSearch
// tries each address with exponential backoff, claims the scene or restores it, and the logged
// ticks are replayed. The engine is deterministic, so the frames are the same.
#pragma once

#include "sinew/client/access_flags.h"
#include "sinew/client/client.h"
#include "sinew/client/errors.h"
#include "sinew/client/remote_scene.h"
#include "sinew/client/rotations.h"
#include "sinew/columns.h"

// The client of a server. Link Sinew::client.
#pragma once

#include "client/cpp/access_flags.h"
#include "client/cpp/client.h"
#include "client/cpp/columns.h"
#include "client/cpp/remote_scene.h"
#include "client/cpp/rotations.h"

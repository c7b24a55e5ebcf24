// The client of a server. Link Sinew::client.
#pragma once

#include "sinew/client/access_flags.h"
#include "sinew/client/client.h"
#include "sinew/client/remote_scene.h"
#include "sinew/client/rotations.h"
#include "sinew/columns.h"

// Writes, reads and compares recordings. Link Sinew::recording.
#pragma once

#include "client/recording/difference.h"
#include "client/recording/recording.h"
#include "client/recording/recording_writer.h"

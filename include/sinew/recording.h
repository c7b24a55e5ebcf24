// Writes, reads and compares recordings. Link Sinew::recording.
#pragma once

#include "sinew/recording/difference.h"
#include "sinew/recording/recording.h"
#include "sinew/recording/recording_writer.h"

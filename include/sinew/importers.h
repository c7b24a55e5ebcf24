// Models, rigs, levels and scenarios from files. Link Sinew::importers.
#pragma once

#include "sinew/importers/file.h"
#include "sinew/importers/imports.h"
#include "sinew/importers/level.h"
#include "sinew/importers/mannequin.h"
#include "sinew/importers/motion.h"
#include "sinew/importers/rig.h"

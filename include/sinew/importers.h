// Models, rigs, levels and scenarios from files. Link Sinew::importers.
#pragma once

#include "sinew/importers/imports.h"
#include "sinew/importers/level.h"
#include "sinew/importers/mannequin.h"
#include "tools/importers/document.h"

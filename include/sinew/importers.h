// Models, rigs, levels and scenarios from files. Link Sinew::importers.
#pragma once

#include "client/importers/document.h"
#include "client/importers/imports.h"
#include "client/importers/level.h"
#include "client/importers/mannequin.h"

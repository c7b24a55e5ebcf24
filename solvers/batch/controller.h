// What a character's controller is doing: a state, a mode and a stance.
#pragma once

#include <cstdint>
#include <string>

#include "solvers/base/names.h"
#include "solvers/batch/columns.h"

namespace sinew {

struct ControllerNames {
  bool declared = false;
  NameTable states{"state", code::kUnknownState};
  NameTable modes{"mode", code::kUnknownMode};
  NameTable stances{"stance", code::kUnknownStance};
};

// Each NameBits holds one name, or none.
struct ControllerColumns {
  static ControllerColumns Declare(Layout& layout, const std::string& key, ColumnKind kind,
                                   const ControllerNames& names) {
    return {layout.AddChoice(key + "state", kind, names.states.names()),
            layout.Add(key + "profile", kind, int32_t{0}),
            layout.AddChoice(key + "mode", kind, names.modes.names()),
            layout.Add(key + "ability", kind, int32_t{0}),
            layout.AddChoice(key + "stance", kind, names.stances.names())};
  }

  Column<NameBits> state;
  Column<int32_t> profile;
  Column<NameBits> mode;
  Column<int32_t> ability;
  Column<NameBits> stance;
};

}  // namespace sinew

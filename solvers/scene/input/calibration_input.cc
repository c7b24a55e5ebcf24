// SessionUpdate.calibrate. It is an order and not a state, so a block has no column for it, and a
// watcher does not get it back.
#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

void ReadCalibrate(UpdateReader& in) {
  if (!in.update.calibrate()) return;
  if (in.schema.calibration) return in.Set(in.schema.calibration->asked, 1);
  in.problems.Warning(code::kNoEffect, in.path.Field("calibrate"),
                      "the rig has no avatar to fit; give it a whole_body solver with the preset "
                      "HEAD_AND_HANDS");
}

}  // namespace

const CompoundInput kCalibrationInput = {ReadCalibrate, [](ColumnReader&) {},
                                         [](InputDescriber&) {}};

}  // namespace sinew

// How ticks reach sessions. A client sends a session's inputs as a readable SessionUpdate, or as
// the columns of a Block, and a watcher gets them back as an update. One table, in
// session_inputs.cc, lists the inputs for all three. An update is resolved into a list of writes
// before any is made, so it applies whole or not at all. A block is checked as it is read, and
// written later.
#pragma once

#include "absl/status/statusor.h"
#include "solvers/scene/input/input_readers.h"

namespace sinew {

// Each goes through the whole table.
void ReadInputs(UpdateReader& reader);
void ReadInputs(ColumnReader& reader);
absl::StatusOr<v1::Tick> DescribeInputs(const Population& population, const Anchors& anchors,
                                        std::span<const uint64_t> sessions, SceneHost& host);

// An input that is more than one number. Its three functions stand together, in NAME_input.cc.
struct CompoundInput {
  void (*read_update)(UpdateReader& reader);
  void (*read_columns)(ColumnReader& reader);
  void (*describe)(InputDescriber& describer);
};

extern const CompoundInput kAimerInput;
extern const CompoundInput kCalibrationInput;
extern const CompoundInput kControllerInput;
extern const CompoundInput kControlsInput;
extern const CompoundInput kGroundHitsInput;
extern const CompoundInput kParametersInput;
extern const CompoundInput kPlayInput;
extern const CompoundInput kPoseInput;
extern const CompoundInput kRootInput;
extern const CompoundInput kSocketsInput;
extern const CompoundInput kStandingInput;
extern const CompoundInput kTagsInput;
extern const CompoundInput kTargetsInput;

}  // namespace sinew

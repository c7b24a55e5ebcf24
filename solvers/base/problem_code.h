// The stable codes of Problem.code. The list is closed, so that it can label metrics.
#pragma once

#include <array>
#include <string_view>

namespace sinew {

// A type of its own, so that no other text can be reported as a code.
struct ProblemCode {
  std::string_view name;
};

namespace code {

inline constexpr ProblemCode kAmbiguous{"ambiguous"};
inline constexpr ProblemCode kAnimatorInvalid{"animator-invalid"};
inline constexpr ProblemCode kAnimatorLayerInvalid{"animator-layer-invalid"};
inline constexpr ProblemCode kAxisNotForward{"axis-not-forward"};
inline constexpr ProblemCode kBoneCycle{"bone-cycle"};
inline constexpr ProblemCode kConflict{"conflict"};
inline constexpr ProblemCode kCustomFailed{"custom-failed"};
inline constexpr ProblemCode kDuplicate{"duplicate"};
inline constexpr ProblemCode kJointHasNoBone{"joint-has-no-bone"};
inline constexpr ProblemCode kJointIsTip{"joint-is-tip"};
inline constexpr ProblemCode kJointNotAboveTip{"joint-not-above-tip"};
inline constexpr ProblemCode kJointRepeated{"joint-repeated"};
inline constexpr ProblemCode kJointsOutOfOrder{"joints-out-of-order"};
inline constexpr ProblemCode kKeysOutOfOrder{"keys-out-of-order"};
inline constexpr ProblemCode kLimitExceeded{"limit-exceeded"};
inline constexpr ProblemCode kMissing{"missing"};
inline constexpr ProblemCode kMissingRole{"missing-role"};
inline constexpr ProblemCode kNoEffect{"no-effect"};
inline constexpr ProblemCode kNonUniformScale{"non-uniform-scale"};
inline constexpr ProblemCode kNotBelow{"not-below"};
inline constexpr ProblemCode kNotFinite{"not-finite"};
inline constexpr ProblemCode kOutOfRange{"out-of-range"};
inline constexpr ProblemCode kOutsideHistory{"outside-history"};
inline constexpr ProblemCode kProcessorInactive{"processor-inactive"};
inline constexpr ProblemCode kSnapshotCutOff{"snapshot-cut-off"};
inline constexpr ProblemCode kSnapshotDamaged{"snapshot-damaged"};
inline constexpr ProblemCode kSnapshotTooNew{"snapshot-too-new"};
inline constexpr ProblemCode kSolveInvalid{"solve-invalid"};
inline constexpr ProblemCode kUnknownBone{"unknown-bone"};
inline constexpr ProblemCode kUnknownEntity{"unknown-entity"};
inline constexpr ProblemCode kUnknownEnum{"unknown-enum"};
inline constexpr ProblemCode kUnknownField{"unknown-field"};
inline constexpr ProblemCode kUnknownGround{"unknown-ground"};
inline constexpr ProblemCode kUnknownLayer{"unknown-layer"};
inline constexpr ProblemCode kUnknownMode{"unknown-mode"};
inline constexpr ProblemCode kUnknownParameter{"unknown-parameter"};
inline constexpr ProblemCode kUnknownRig{"unknown-rig"};
inline constexpr ProblemCode kUnknownRole{"unknown-role"};
inline constexpr ProblemCode kUnknownSession{"unknown-session"};
inline constexpr ProblemCode kUnknownSlot{"unknown-slot"};
inline constexpr ProblemCode kUnknownStage{"unknown-stage"};
inline constexpr ProblemCode kUnknownStance{"unknown-stance"};
inline constexpr ProblemCode kUnknownState{"unknown-state"};
inline constexpr ProblemCode kUnknownTag{"unknown-tag"};
inline constexpr ProblemCode kUnknownType{"unknown-type"};
inline constexpr ProblemCode kWrongLength{"wrong-length"};
inline constexpr ProblemCode kWrongType{"wrong-type"};
inline constexpr ProblemCode kZeroLength{"zero-length"};

inline constexpr auto kAll = std::to_array({
    kAmbiguous,        kAnimatorInvalid,  kAnimatorLayerInvalid,
    kAxisNotForward,   kBoneCycle,        kConflict,
    kCustomFailed,     kDuplicate,        kJointHasNoBone,
    kJointIsTip,       kJointNotAboveTip, kJointRepeated,
    kJointsOutOfOrder, kKeysOutOfOrder,   kLimitExceeded,
    kMissing,          kMissingRole,      kNoEffect,
    kNonUniformScale,  kNotBelow,         kNotFinite,
    kOutOfRange,       kOutsideHistory,   kProcessorInactive,
    kSnapshotCutOff,   kSnapshotDamaged,  kSnapshotTooNew,
    kSolveInvalid,     kUnknownBone,      kUnknownEntity,
    kUnknownEnum,      kUnknownField,     kUnknownGround,
    kUnknownLayer,     kUnknownMode,      kUnknownParameter,
    kUnknownRig,       kUnknownRole,      kUnknownSession,
    kUnknownSlot,      kUnknownStage,     kUnknownStance,
    kUnknownState,     kUnknownTag,       kUnknownType,
    kWrongLength,      kWrongType,        kZeroLength,
});

}  // namespace code
}  // namespace sinew

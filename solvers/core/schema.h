// What a compiled rig's sessions hold, and the names by which updates reach it.
#pragma once

#include <optional>
#include <vector>

#include "solvers/batch/columns.h"
#include "solvers/batch/controller.h"
#include "solvers/base/names.h"
#include "solvers/targets/slot.h"
#include "solvers/base/values.h"
#include "solvers/skeleton/skeleton.h"

namespace sinew {

constexpr ColumnRange ColumnRangeOf(const Range& range) { return {range.min, range.max}; }
inline constexpr ColumnRange kPositionColumn = ColumnRangeOf(kPositionRange);

// Each is the first of a column for every bone and socket. Translations and scales may be rare.
struct PoseColumns {
  PoseView In(CacheLine* block, const uint8_t* scaled = nullptr) const {
    return {&rotations.In(block), &translations.In(layout->Source(translations.line, block)),
            &scales.In(layout->Source(scales.line, block)), scaled};
  }

  const Layout* layout = nullptr;
  Column<Quatf> rotations;
  Column<Vec3f> translations;
  Column<Vec3f> scales;
};

// Bits for the three parts of a pose.
inline constexpr uint32_t kRotations = 1;
inline constexpr uint32_t kTranslations = 2;
inline constexpr uint32_t kScales = 4;
inline constexpr uint32_t kWholePose = kRotations | kTranslations | kScales;
// With those, in Schema::posed: the session has sent a pose, even if it is the rest pose.
inline constexpr uint32_t kStreamed = 8;

// How often a session is updated.
struct DetailColumns {
  Column<uint32_t> given_period;  // 0: as its level says.
  Column<int32_t> given_level;    // -1: by its distance.
  Column<float> level;            // As of its last update.
  Column<double> waited;          // Seconds since then.
};

// Whether another session follows a bone of this one that would not otherwise be sampled.
enum Followed : uint32_t { kNotFollowed, kFollowedNext, kFollowedAndSampled };

class Animator;

struct RootColumns {
  RootView In(const CacheLine* block) const {
    return {position.In(block), rotation.In(block), scale.In(block)};
  }

  Column<Vec3d> position;
  Column<Quatf> rotation;
  Column<Vec3f> scale;
};

// A root that is stood on the ground. The switches are 0 or 1.
struct StandingColumns {
  Column<uint32_t> wanted;
  Column<float> ray_up;
  Column<uint32_t> stood;  // It found ground on the tick before.
};

// What the client's physics found under a foot. The switches are 0 or 1.
struct HitColumns {
  Column<uint32_t> given;
  Column<uint32_t> found;
  Column<Vec3d> point;
  Column<Vec3f> normal;
};

struct ParameterColumn {
  Column<float> value;
  Range range;
  bool is_trigger = false;
};

// The weight and the switch of a set, a solver or a processor. The switch is 0 or 1.
struct Dial {
  Column<float> weight;
  Column<float> active;
};

struct NamedDials {
  NameTable names;
  std::vector<Dial> dials;
};

struct SetDials {
  Dial set;
  NamedDials solvers = {{"solver", code::kUnknownStage}};
  NamedDials processors = {{"processor", code::kUnknownStage}};
};

struct Schema {
  Skeleton skeleton;
  Layout layout;

  NameTable bone_names{"bone", code::kUnknownBone};
  NameTable point_names{"bone or socket", code::kUnknownBone};  // Numbered as BoneIndex is.
  NameTable parameter_names{"parameter", code::kUnknownParameter};
  NameTable socket_names{"socket", code::kUnknownBone};  // They follow the bones.
  NameTable tag_names{"tag", code::kUnknownTag};
  NameTable slot_names{"slot", code::kUnknownSlot};
  NameTable set_names{"set", code::kUnknownStage};
  NameTable foot_names{"grounded foot", code::kUnknownBone};
  ControllerNames controller_names;
  absl::flat_hash_map<uint64_t, BoneIndex> points_by_hash;  // See NameHash.

  Column<float> dt;
  Column<float> global_weight;
  RootColumns root;                    // As the session gave it.
  Column<uint64_t> root_entity;        // The NameHash of what it rides, or 0.
  RootColumns world_root;              // As of the last solve.
  Column<uint32_t> solved;             // 1 after the first.
  std::optional<Column<float>> speed;  // Measured only if a stage reads it.
  StandingColumns standing;
  PoseColumns input;
  Column<uint32_t> posed;  // The parts of `input` that may differ from the rest pose.
  Column<float> pose_weight;
  Column<uint32_t> guarded;  // 0 or 1.
  Column<uint32_t> followed;
  DetailColumns detail;
  Column<uint64_t> returned;  // For Output.changed_only: the checksum that was last sent.
  PoseColumns output;         // The last good result.
  std::vector<ParameterColumn> parameters;
  std::vector<Column<uint32_t>> tags;  // Each is 0 or 1.
  ControllerColumns controller;
  AimerColumns aimer;
  std::vector<SlotColumns> slots;
  std::vector<HitColumns> ground_hits;  // One for each of `foot_names`.
  std::vector<SetDials> sets;
  const Animator* animator = nullptr;  // Every rig has one, among its stages.

  // The bones that stages read, and among them those that they can change. Both rise.
  BonePath read_bones;
  BonePath moved_bones;
  bool shifts_bones = false;   // Some stage can change a translation too.
  bool corrects_pose = false;  // A guard can change any part of any bone.
};

}  // namespace sinew

// What a compiled rig's sessions hold, and the names by which updates reach it.
#pragma once

#include <optional>
#include <vector>

#include "solvers/base/names.h"
#include "solvers/base/values.h"
#include "solvers/batch/columns.h"
#include "solvers/batch/controller.h"
#include "solvers/batch/events.h"
#include "solvers/core/session_columns.h"
#include "solvers/skeleton/skeleton.h"
#include "solvers/targets/slot.h"

namespace sinew {

// Each is the first of a column for every bone and socket. Translations and scales may be rare.
struct PoseColumns {
  PoseView In(CacheLine* batch, const uint8_t* scaled = nullptr) const {
    return {&rotations.In(batch), &translations.In(layout->Source(translations.line, batch)),
            &scales.In(layout->Source(scales.line, batch)), scaled};
  }

  const Layout* layout = nullptr;
  Column<Quatf> rotations;
  Column<Vec3f> translations;
  Column<Vec3f> scales;
};

class Animator;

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
struct StageControl {
  Column<float> weight;
  Column<float> active;
};

struct NamedControls {
  NameTable names;
  std::vector<StageControl> controls;
};

struct SetControls {
  StageControl set;
  NamedControls solvers = {{"solver", code::kUnknownStage}};
  NamedControls processors = {{"processor", code::kUnknownStage}};
};

// A bit for each input that was sent a bad number since the session's last update, for its guard to
// report. The bones come first, then the slots, and then the aimer.
struct BadNumberColumns {
  uint32_t OfSlot(size_t slot) const { return bones + static_cast<uint32_t>(slot); }
  uint32_t OfAimer() const { return bones + slots; }
  void Mark(Lane session, uint32_t input) const {
    session.Set(words[input / 32], session.Get(words[input / 32]) | 1U << input % 32);
  }

  Column<uint32_t> words;
  uint32_t bones = 0;
  uint32_t slots = 0;
};

// How an avatar is fitted to its player. Its solver keeps the trackers' offsets.
struct CalibrationColumns {
  static constexpr Range kSizes = {0.125, 8};

  Column<uint32_t> asked;  // 1 from SessionUpdate.calibrate until the session's next update.
  Column<float> size;      // The player's, over the rig's.
};

struct Schema : SessionColumns {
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

  PoseColumns input;
  PoseColumns output;                  // The last good result.
  std::optional<Column<float>> speed;  // Measured only if a stage reads it.
  std::vector<ParameterColumn> parameters;
  std::vector<Column<uint32_t>> tags;  // Each is 0 or 1.
  ControllerColumns controller;
  AimerColumns aimer;
  std::vector<SlotColumns> slots;
  std::vector<HitColumns> ground_hits;  // One for each of `foot_names`.
  std::vector<SetControls> sets;
  std::optional<BadNumberColumns> bad_numbers;    // In a rig with a guard.
  const Animator* animator = nullptr;             // Every rig has one, among its stages.
  std::optional<CalibrationColumns> calibration;  // In a rig with an avatar.

  std::vector<DeclaredEvent> events;
  bool reads_seed = false;
  bool moves_root = false;  // Some stage can move or turn it.

  // The bones that stages read, and among them those that they can change. Both rise.
  BonePath read_bones;
  BonePath moved_bones;
  BonePath shifted_bones;      // Those of them whose translation a stage can change too.
  BonePath rescaled_bones;     // Those of them whose scale a solver can change. In no order.
  bool corrects_pose = false;  // A guard can change any part of any bone.
};

}  // namespace sinew

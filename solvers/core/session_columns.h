// The columns that every session has, whatever its rig.
#pragma once

#include <string>

#include "solvers/batch/columns.h"
#include "solvers/skeleton/pose.h"

namespace sinew {

// Bits for the three parts of a pose.
inline constexpr uint32_t kRotations = 1;
inline constexpr uint32_t kTranslations = 2;
inline constexpr uint32_t kScales = 4;
inline constexpr uint32_t kWholePose = kRotations | kTranslations | kScales;
// With those, in SessionColumns::posed: the session has sent a pose, even if it is the rest pose.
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

// The nearest position that a client could have given.
inline Vec3d WithinWorld(const Vec3d& position) {
  const auto within = [](double x) {
    return std::clamp(x, kPositionRange.min, kPositionRange.max);
  };
  return {within(position.x), within(position.y), within(position.z)};
}

struct RootColumns {
  static RootColumns Declare(const std::string& name, Range positions, Range scales,
                             Layout& layout) {
    return {layout.Add(name + ".position", ColumnKind::kValue, Vec3d{}, positions),
            layout.Add(name + ".rotation", ColumnKind::kValue, Quatf{}),
            layout.Add(name + ".scale", ColumnKind::kValue, Vec3f{1, 1, 1}, scales)};
  }

  RootView In(const CacheLine* batch) const {
    return {position.In(batch), rotation.In(batch), scale.In(batch)};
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

// A root that moves on by its velocity: see scene/reckoning.h. They are not state, since a root
// goes on through a failed solve.
struct ReckoningColumns {
  static constexpr uint32_t kHasVelocity = 1;  // It has been given one, even of 0.
  static constexpr uint32_t kRootGiven = 2;    // By the tick in hand.

  static ReckoningColumns Declare(Layout& layout) {
    using enum ColumnKind;
    return {layout.Add("reckoning", kValue, 0U, Range{0, kHasVelocity | kRootGiven}),
            layout.Add("velocity", kValue, Vec3f{}, kPositionRange),
            layout.Add("reckoning.last_velocity", kValue, Vec3f{}, kPositionRange),
            layout.Add("reckoning.last_position", kValue, Vec3d{}, kPositionRange),
            layout.Add("reckoning.coasted", kValue, 0.0F, kUnitRange),
            layout.Add("reckoning.error", kValue, Vec3f{}, Range{-1e15, 1e15}),
            layout.Add("reckoning.error_speed", kValue, Vec3f{}, Range{-1e17, 1e17}),
            layout.Add("reckoning.rotation", kValue, Quatf{}),
            layout.Add("reckoning.turning", kValue, 0.0F, kUnitRange)};
  }

  Column<uint32_t> flags;
  Column<Vec3f> velocity;  // Like all here, in the frame that the root is given in.
  // As the tick before left them.
  Column<Vec3f> last_velocity;
  Column<Vec3d> last_position;
  Column<float> coasted;  // Seconds since it was given a root, up to 1.
  // From the given position to the one that is used, and how fast that changes.
  Column<Vec3f> error;
  Column<Vec3f> error_speed;
  // The rotation that is used, and the seconds that it has left to reach the given one.
  Column<Quatf> rotation;
  Column<float> turning;
};

// In SessionColumns::seed: it is to be the session's id.
inline constexpr uint64_t kUnseeded = UINT64_MAX;
inline constexpr Range kSeedRange = {0, 0x1p64};

struct SessionColumns {
  // Saved sessions list their values in this order, and under these names.
  void DeclareIn(Layout& layout) {
    using enum ColumnKind;
    constexpr Range kLevels = {0, 255};
    posed = layout.Add("posed", kValue, 0U, Range{0, kWholePose | kStreamed});
    pose_weight = layout.Add("pose_weight", kValue, 1.0F, kUnitRange);
    guarded = layout.Add("guarded", kValue, 1U, kUnitRange);
    followed =
        layout.Add("followed", kValue, uint32_t{kNotFollowed}, Range{0, kFollowedAndSampled});
    returned = layout.Add("returned", kDerived, uint64_t{0});
    detail = {layout.Add("detail.given_period", kValue, 0U),
              layout.Add("detail.given_level", kValue, -1, kLevels),
              layout.Add("detail.level", kValue, 0.0F, kLevels),
              layout.Add("detail.waited", kValue, 0.0, Range{0, 1e12})};
    root = RootColumns::Declare("root", kPositionRange, kScaleRange, layout);
    root_entity = layout.Add("root.entity", kValue, uint64_t{0});
    // An entity that it rides scales it again.
    world_root = RootColumns::Declare("world_root", {-1e19, 1e19}, {-1.01e12, 1.01e12}, layout);
    standing = {layout.Add("standing", kValue, 0U, kUnitRange),
                layout.Add("standing.ray_up", kValue, 1e12F, Range{0, kPositionRange.max}),
                layout.Add("standing.stood", kState, 0U, kUnitRange)};
    solved = layout.Add("solved", kValue, 0U, kUnitRange);
    dt = layout.Add("dt", kValue, 0.0F);
    global_weight = layout.Add("global_weight", kValue, 1.0F, kUnitRange);
    airborne = layout.Add("airborne", kValue, 0U, kUnitRange);
    reckoning = ReckoningColumns::Declare(layout);
    seed = layout.Add("seed", kValue, kUnseeded, kSeedRange);
    layout.MarkHot(posed, pose_weight, followed, detail.given_level, detail.level, detail.waited,
                   dt, global_weight, reckoning.flags);
  }

  Column<uint32_t> posed;  // The parts of the input pose that may differ from the rest pose.
  Column<float> pose_weight;
  Column<uint32_t> guarded;  // 0 or 1.
  Column<uint32_t> followed;
  Column<uint64_t> returned;  // For Output.changed_only: the checksum that was last sent.
  DetailColumns detail;
  RootColumns root;              // As the session gave it, and as it has travelled since.
  Column<uint64_t> root_entity;  // The NameHash of what it rides, or 0.
  RootColumns world_root;        // As of the last solve.
  StandingColumns standing;
  Column<uint32_t> solved;  // 1 after the first.
  Column<float> dt;
  Column<float> global_weight;
  Column<uint32_t> airborne;  // 0 or 1.
  ReckoningColumns reckoning;
  Column<uint64_t> seed;
};

}  // namespace sinew

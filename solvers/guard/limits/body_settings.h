// The limits of a whole body, checked.
#pragma once

#include <optional>
#include <vector>

#include "sinew/engine/range.h"
#include "solvers/batch/controller.h"
#include "solvers/guard/envelope.h"
#include "solvers/guard/learning/body_shape.h"

namespace sinew {

inline constexpr Range kExtentRange = {0, kPositionRange.max};
inline constexpr Range kTurnSpeedRange = {0, 1e9};

// A Region, with its points.
struct RegionLimits {
  Region View() const { return {points, {}, margin, min_height}; }

  std::vector<Vec3d> points;
  double margin = 0;
  double min_height = -kNoLimit;
};

struct EnvelopeLimits {
  Envelope View(const Vec3d& up) const { return {up, hips.View(), head.View(), max_lean_degrees}; }

  RegionLimits hips;
  RegionLimits head;
  double max_lean_degrees = 0;
};

// A speed of 0 is no limit.
struct BodyLimits {
  EnvelopeLimits lasting;
  EnvelopeLimits brief;  // It holds `lasting`.
  double brief_seconds = 0;
  double max_speed = 0;
  double max_degrees_per_second = 0;
  double max_twist_degrees = 0;
};

struct Stance {
  bool Fits(const ControllerColumns& controller, Lane session) const {
    const auto has = [&](const std::optional<NameBits>& names, Column<NameBits> column) {
      if (!names) return true;
      const std::optional<size_t> name = session.Get(column).First();
      return name && (names->words[*name / 32] >> *name % 32 & 1) != 0;
    };
    return has(stances, controller.stance) && has(states, controller.state) &&
           has(modes, controller.mode);
  }

  // Nothing stands for any name, or none.
  std::optional<NameBits> stances;
  std::optional<NameBits> states;
  std::optional<NameBits> modes;
  BodyLimits limits;
};

struct BodySettings {
  BodyShape shape;
  std::vector<SpineBone> spine;
  std::vector<Stance> stances;  // The last fits every session.
};

}  // namespace sinew

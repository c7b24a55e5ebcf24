// Fits a body to its player. On the order to calibrate, the player stands in the rig's rest pose.
// The headset's height then gives the size, the lines between left and right trackers give the
// facing, and what is left between each tracker and its bone is that tracker's offset.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "solvers/core/compiler.h"

namespace sinew {

// A slot that a tracker may fill, for the sake of a bone.
struct TrackedBone {
  BoneIndex bone{};
  std::string slot;
  Scratch<TargetRows> target;
};

class Calibration {
 public:
  // One of `tracked` is the role "head".
  Calibration(std::span<const TrackedBone> tracked, BoneIndex pelvis, const Path& path,
              Compiler& compiler);

  // Calibrates those of `lanes` that were told to, and takes every target from its tracker to its
  // bone.
  void Correct(BatchView& batch, LaneMask lanes) const;
  // Calibrates lanes whose solver is off, from their slots as they are.
  void Idle(BatchView& batch, LaneMask lanes) const;
  // Gives the body its player's size, about the floor under the pelvis. Returns where that is not
  // the rig's.
  LaneMask Resize(BatchView& batch, LaneMask lanes) const;

 private:
  struct Tracker {
    SlotColumns slot;
    Scratch<TargetRows> target;
    Transformd rest;     // Its bone's, standing at height 0.
    double side;         // 1 on the left, -1 on the right, and 0 in the middle.
    double trust;        // Its say in where the player stands.
    double most_offset;  // At size 1.
    // The bone in the tracker's frame, in units of character space.
    Column<Vec3f> offset;
    Column<Quatf> turn;
  };

  LaneMask Asked(const BatchView& batch, LaneMask lanes) const;
  void Learn(BatchView& batch, size_t lane) const;
  Quatd Facing(const BatchView& batch, size_t lane) const;
  Vec3d Level(const Vec3d& v) const { return v - up_ * Dot(v, up_); }

  std::vector<Tracker> trackers_;
  size_t head_ = 0;
  BonePath to_pelvis_;
  Vec3d up_;
  Vec3d forward_;
  double rest_floor_ = 0;  // The height that the rest pose stands at.
  double headset_height_ = 1;
  CalibrationColumns session_;
  Column<uint32_t> calibrated_;  // 0 or 1.
};

}  // namespace sinew

// An Output message, resolved against a rig.
#pragma once

#include <string>
#include <vector>

#include "sinew/v1/scene.pb.h"
#include "solvers/batch/wire_kernel.h"
#include "solvers/rig/rig.h"
#include "solvers/scene/output/pose_bones.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {

struct OutputPlan {
  struct Point {
    std::string name;
    uint32_t place;  // In `placed`.
  };

  struct Curve {
    std::string name;
    Column<float> value;
  };

  // Leaves out the names that `rig` lacks.
  OutputPlan(const v1::Output& output, const Rig& rig);

  bool Is(const v1::Output& output) const;
  uint64_t bytes() const;  // Of the plan itself.
  // It asks for what only stages can tell, which has no columns.
  bool explained() const { return request.diagnostics() || request.shapes(); }
  bool in_blocks() const { return request.form() == v1::Output::BLOCKS; }
  bool is_moving() const { return request.bones() == v1::Output::MOVING; }
  // For MOVING: whether a result with these has every rotation, and so need not list them.
  bool TurnsEveryBone(const PoseBones& returned) const {
    return is_moving() && returned[Part::kRotation].size() == bone_count;
  }
  bool has_readable_part() const {
    return !in_blocks() || explained() || request.state() || request.hitboxes();
  }
  // Every bone has to be animated for it.
  bool needs_whole_pose() const {
    return has_all_bones || is_moving() || request.skinning_matrices() || request.checksum();
  }

  v1::Output request;
  std::string request_bytes;
  PoseBones bones;    // Those whose local transforms are returned.
  PoseBones resting;  // For MOVING, the others. They are returned too if they are off rest.
  size_t bone_count = 0;
  bool has_all_bones = false;
  Packing packing = Packing::kFloats;
  std::vector<Point> points;
  std::vector<ListedBone> placed;  // The points, and every bone above one.
  std::vector<Curve> curves;
  size_t matrices = 0;
  bool moves_root = false;   // As Schema::moves_root.
  uint64_t frame_bytes = 0;  // About what one session's result takes in memory.
};

// `message` has a field `rotation_format`.
Packing ReadPacking(v1::RotationFormat format, const Path& message, Problems& problems);

// Checks what does not depend on a rig.
void CheckOutput(const v1::Output& output, const Limits& limits, const Path& path,
                 Problems& problems);

}  // namespace sinew

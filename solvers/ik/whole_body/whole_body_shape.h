// What a whole body's kernels need to know of a rig.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "solvers/ik/arm/arm_kernel.h"
#include "solvers/ik/whole_body/posture_kernel.h"
#include "solvers/ik/whole_body/whole_body_kernel.h"
#include "solvers/ik/whole_body/whole_body_settings.h"

namespace sinew {

// An arm or a leg that only its tip pulls, which is solved in closed form.
struct TetheredLimb {
  struct Stop {
    BoneIndex bone{};
    JointStops stops;
  };

  size_t effector = 0;
  LimbShape shape;
  // What places its middle joint. An arm with a bend hint is no person's, and has a DefaultPole.
  std::variant<DefaultPole, ArmShape> posture;
  std::vector<Stop> anatomy;     // The limb solver knows only the rig's own joints.
  std::optional<size_t> swivel;  // In an avatar, the TrackerNumber of its knee or its elbow.
};

// What keeps a body under its head.
struct HeadFollower {
  FollowShape shape;
  Scratch<TargetRows> head;
  std::array<Scratch<TargetRows>, 2> hands;
};

struct WholeBodyShape {
  TreeShape tree;
  std::vector<TetheredLimb> limbs;
  std::optional<HeadFollower> follower;
};

// Nothing after an error.
std::optional<WholeBodyShape> ShapeWholeBody(const WholeBodySettings& settings, const Path& path,
                                             Compiler& compiler);

}  // namespace sinew

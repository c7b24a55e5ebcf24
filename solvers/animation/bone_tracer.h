// Follows a few bones through a clip by forward kinematics, while a rig compiles.
#pragma once

#include <optional>
#include <vector>

#include "solvers/animation/clip.h"
#include "solvers/skeleton/skeleton.h"

namespace sinew {

class BoneTracer {
 public:
  BoneTracer(const Skeleton& skeleton, BoneSpan bones);

  // The bones and all those above them, which is what one moment costs.
  size_t node_count() const { return nodes_.size(); }

  // For each bone, its frame in character space at `count` + 1 even times, from `start` to
  // `seconds` later.
  std::vector<std::vector<Transformd>> Trace(const Clip& clip, double start, double seconds,
                                             size_t count) const;

 private:
  struct Node {
    BoneIndex bone;
    std::optional<size_t> parent;  // Among the nodes.
  };

  std::vector<Node> nodes_;     // Parents come first.
  std::vector<size_t> traced_;  // Among the nodes.
};

}  // namespace sinew

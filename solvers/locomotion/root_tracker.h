// Measures how a root moves over what it stands on: the world, a platform of the ground, or the
// entity that it rides. Someone who stands in a moving train is not walking.
#pragma once

#include <optional>

#include "solvers/batch/batch_view.h"
#include "solvers/ground/ground_point.h"
#include "solvers/locomotion/walking_body.h"

namespace sinew {

// A character's root, with the body's axes in it.
struct BodyInWorld {
  Vec3d ToWorld(const Vec3d& in_body) const { return Apply(root, body.FromBody(in_body)); }
  // The scene's ground under a place, in the body's axes, within a leg's length of the root's
  // floor.
  std::optional<GroundPoint> Probe(const Ground& ground, Planar place,
                                   uint64_t* carrier = nullptr) const;

  const WalkingBody& body;
  Transformd root;
};

class RootTracker {
 public:
  // Its columns' names start with `key`.
  RootTracker(const std::string& key, Compiler& compiler);

  // Since the last call. Nothing at first, after a teleport, or once a platform has gone.
  std::optional<BodyMove> Follow(const BodyInWorld& now, const BatchView& batch, size_t lane) const;

 private:
  Column<uint64_t> ridden_;
  Column<uint64_t> carrier_;
  // In the carrier's frame. A scale of 0 means that it is not known.
  RootColumns last_;
};

}  // namespace sinew

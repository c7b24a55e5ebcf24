// Judges a rig's hitboxes against its mesh, by shooting at a grid that is laid over the two.
#pragma once

#include "tests/support/outline/skinned_mesh.h"
#include "tests/support/puppet.h"

namespace sinew::test {

struct Coverage {
  // Of the shots at the mesh, the share that hit a hitbox.
  double covered() const { return static_cast<double>(both) / on_mesh; }
  // Of the shots that hit a hitbox, the share that were not at the mesh.
  double air() const { return 1 - static_cast<double>(both) / hits; }

  int on_mesh = 0;
  int hits = 0;
  int both = 0;
};

// The grid has 50 rows to the body's height at rest, and the shots are level.
class OutlineJudge {
 public:
  // It gives `rig` the hitboxes of a humanoid.
  OutlineJudge(const v1::Rig& rig, SkinnedMesh mesh);

  // From the front and from the side. Call it first.
  Coverage AtRest();
  // So many poses, evenly spread, of each clip of `library`. Each pose is shot from a new side. If
  // `library` is another rig, each role turns from rest as it does there.
  Coverage InClips(const v1::Rig& library, int poses);

 private:
  // `degrees` go round from the front.
  void Shoot(double degrees, Coverage& coverage);
  v1::Pose Borrowed(const v1::Rig& library, const Oracle& pose) const;

  v1::Rig rig_;
  SkinnedMesh mesh_;
  Puppet puppet_;
  Eigen::Vector3d up_;
  double cell_;
};

}  // namespace sinew::test

// Poses a rig by code, and records the poses as a clip. It gives the same bits on every machine.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sinew/engine/geometry.h"
#include "sinew/v1/rig.pb.h"

namespace sinew {

// The sine of so many whole turns.
double SineOfTurns(double turns);

// In degrees. On a body that faces +Z with +Y up, these nod, turn left and tip to the right.
Quatd Pitch(double degrees);
Quatd Yaw(double degrees);
Quatd Roll(double degrees);

// A pose of a rig that lists parents first, with one top bone and no rest rotations or scales.
class Poser {
 public:
  explicit Poser(const v1::Rig& rig);

  // Moves the top bone from where it is at rest.
  void Shift(const Vec3d& offset);
  // Sets a bone's rotation in its parent's space.
  void Turn(const std::string& bone, const Quatd& rotation);
  // Bends the two bones above `tip` to put it at `goal`, with the joint between them toward `pole`.
  // Both are in character space.
  void Reach(const std::string& tip, const Transformd& goal, const Vec3d& pole);

  // The poses that `act` gives for times from 0 to `seconds`, in `steps` steps. It keeps only the
  // keys that are needed, to four decimal places.
  static v1::Clip Record(const v1::Rig& rig, const std::string& name, double seconds, int steps,
                         const std::function<void(double, Poser&)>& act);

 private:
  struct Bone {
    std::string name;
    std::optional<size_t> parent;
    Transformd local;
    bool reaches = false;  // It carries a tip to a goal, so its keys must be close.
  };

  size_t Find(const std::string& name) const;
  Transformd Frame(size_t bone) const;

  std::vector<Bone> bones_;
};

}  // namespace sinew

// Samples a clip at 16 moments at once, while a rig compiles.
#pragma once

#include "solvers/animation/sample_kernel.h"

namespace sinew {

class ClipSampler {
 public:
  // Puts each lane at `seconds_of(lane)`.
  template <typename SecondsOf>
  ClipSampler(const Clip& clip, const SecondsOf& seconds_of) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      at_[lane] = {&clip, static_cast<float>(seconds_of(lane))};
    }
  }

  // Each is in the space of the bone's parent.
  Rows<Quatf> Rotation(BoneIndex bone) {
    Rows<Quatf> rotations;
    SampleRotation(at_, bone, rotations);
    return rotations;
  }
  Rows<Vec3f> Vector(Part part, BoneIndex bone) {
    Rows<Vec3f> vectors;
    SampleVector(at_, part, bone, vectors);
    return vectors;
  }
  TransformRows Sample(BoneIndex bone) {
    return {Vector(Part::kTranslation, bone), Rotation(bone), Vector(Part::kScale, bone)};
  }

 private:
  Cursors at_ = {};
};

}  // namespace sinew

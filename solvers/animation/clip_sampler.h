// Samples clips while a rig compiles, through the kernel that plays them.
#pragma once

#include <memory>
#include <vector>

#include "solvers/animation/clip_library.h"
#include "solvers/animation/mix_kernel.h"

namespace sinew {

class ClipSampler {
 public:
  ClipSampler(const ClipLibrary& library, size_t bone_count)
      : library_(library), mask_(bone_count, 1), pass_(std::make_unique<Pass>()) {}

  // Puts each lane at `seconds_of(lane)`.
  template <typename SecondsOf>
  void Seek(const Clip& clip, const SecondsOf& seconds_of) {
    pass_->at.lanes = {};
    for (size_t lane = 0; lane < kLanes; ++lane) {
      pass_->at.Place(lane, clip, static_cast<float>(seconds_of(lane)));
    }
  }

  // In the space of the bone's parent.
  TransformRows Sample(BoneIndex bone) {
    LayerMix layer = {.passes = {pass_.get(), 1}, .mask = mask_.data()};
    layer.share.Fill(1);
    const Mix mix = {.layers = {&layer, 1}};
    const LaneMask all = LaneMask::All();
    TransformRows local = {};
    MixRotation(mix, bone, library_.rest(Part::kRotation, bone), all, local.rotation);
    MixTranslation(mix, bone, library_.rest(Part::kTranslation, bone), all, local.translation);
    MixScale(mix, bone, library_.rest(Part::kScale, bone), all, local.scale);
    return local;
  }

 private:
  const ClipLibrary& library_;
  std::vector<float> mask_;
  std::unique_ptr<Pass> pass_;
};

}  // namespace sinew

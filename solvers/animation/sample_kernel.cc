#include "solvers/animation/sample_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/animation/sample_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/animation/sample-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

void SampleRotationLanes(Cursors& at, BoneIndex bone, Rows<Quatf>& out) {
  for (const Slice slice : kSlices) {
    Store(Sample<RotationPart>(at, LaneMask::All(), Part::kRotation, bone, slice), out, slice);
  }
}

void SampleVectorLanes(Cursors& at, Part part, BoneIndex bone, Rows<Vec3f>& out) {
  for (const Slice slice : kSlices) {
    Store(Sample<VectorPart>(at, LaneMask::All(), part, bone, slice), out, slice);
  }
}

void MeasureArcsLanes(const Rows<Quatf>& next, Strip::Key& key) {
  for (const Slice slice : kSlices) {
    const Float gap = 1.0F - Dot(Load(key.rotations, slice), Load(next, slice));
    const NearArc arc = NearArc::Of(gap);
    Store(arc.steady, key.steady, slice);
    Store(arc.rising, key.rising, slice);
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SampleRotation, 3);
SINEW_EXPORT_KERNEL(SampleVector, 4);
SINEW_EXPORT_KERNEL(MeasureArcs, 2);

}  // namespace sinew
#endif

#include "solvers/ground/wide_bvh_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ground/wide_bvh_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

LaneMask EnterBoxesLanes(const BoxRows& boxes, const SlabRay& ray, float far,
                         Rows<float>& entries) {
  LaneMask entered;
  for (const Slice slice : kSlices) {
    Float entry = 0.0F;
    Float exit = far;
    SINEW_UNROLL for (size_t i = 0; i < 3; ++i) {
      const SlabRay::Axis& axis = ray.axes[i];
      const Float first_face = LoadRow(boxes[axis.first_side].row[i], slice);
      const Float last_face = LoadRow(boxes[1 - axis.first_side].row[i], slice);
      entry = Max(entry, (first_face - axis.front) * axis.inverse_speed);
      exit = Min(exit, (last_face - axis.back) * axis.inverse_speed);
    }
    Store(entry, entries, slice);
    entered |= ToLanes(entry <= exit, slice);
  }
  return entered;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(EnterBoxes, 4);

}  // namespace sinew
#endif

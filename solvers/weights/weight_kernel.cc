#include "solvers/weights/weight_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/weights/weight_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

LaneMask AboveZeroLanes(const Rows<float>& values) {
  LaneMask above;
  for (const Slice slice : kSlices) above |= ToLanes(Load(values, slice) > 0.0F, slice);
  return above;
}

void IndicateLanes(LaneMask lanes, Rows<float>& out) {
  for (const Slice slice : kSlices) Store(Select(Load(lanes, slice), 1.0F, 0.0F), out, slice);
}

void DivideLanes(const Rows<float>& values, float divisor, Rows<float>& out) {
  for (const Slice slice : kSlices) Store(Load(values, slice) / divisor, out, slice);
}

LaneMask ProductLanes(LaneMask lanes, const Rows<float>& a, const Rows<float>& b,
                      const Rows<float>& c, Rows<float>& out) {
  LaneMask above;
  for (const Slice slice : kSlices) {
    const Float product = Load(a, slice) * Load(b, slice) * Load(c, slice);
    const Mask counts = Load(lanes, slice) & (product > 0.0F);
    Store(Select(counts, product, 0.0F), out, slice);
    above |= ToLanes(counts, slice);
  }
  return above;
}

LaneMask JoinLanes(JoinRule rule, LaneMask lanes, const Rows<float>& weights, Rows<float>& results,
                   Rows<float>& chain) {
  LaneMask above;
  for (const Slice slice : kSlices) {
    const Float clamped = Clamp(Load(results, slice), 0.0F, 1.0F);
    const Float full = rule.invert ? 1.0F - clamped : clamped;
    const Float weight = Load(weights, slice);
    const Float result = Min(full * weight + (1.0F - weight), 1.0F);
    Store(result, results, slice);

    const Float before = Load(chain, slice);
    const Float after =
        Select(Load(lanes, slice), rule.caps ? Min(before, result) : before * result, before);
    Store(after, chain, slice);
    above |= ToLanes(after > 0.0F, slice);
  }
  return above;
}

// How far a weight may move. No fade lets it go all the way, even in no time.
SINEW_INLINE Float Stride(float seconds, const Float& dt) {
  return seconds > 0 ? Min(dt / seconds, 1.0F) : Float(1.0F);
}

FadedLanes FollowLanes(Fade fade, const Rows<float>& dts, const Rows<float>& finals,
                       Rows<float>& applied) {
  FadedLanes faded;
  for (const Slice slice : kSlices) {
    const Float dt = Load(dts, slice);
    const Float final = Load(finals, slice);
    const Float before = Load(applied, slice);
    const Float gap = final - before;
    const Float stride =
        Select(gap > 0.0F, Stride(fade.in_seconds, dt), Stride(fade.out_seconds, dt));
    // The slack keeps rounding from leaving a sliver for one more tick.
    const Mask arrives =
        (Abs(gap) <= stride + Min(stride * 0.5F, 1e-5F)) | (before == kNoWeightYet);
    const Float after = Select(arrives, final, before + FlipSign(stride, gap));
    Store(after, applied, slice);
    faded.above_zero |= ToLanes(after > 0.0F, slice);
    faded.above_final |= ToLanes(after > final, slice);
  }
  return faded;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

HWY_EXPORT(AboveZeroLanes);
HWY_EXPORT(IndicateLanes);
HWY_EXPORT(DivideLanes);
HWY_EXPORT(ProductLanes);
HWY_EXPORT(JoinLanes);
HWY_EXPORT(FollowLanes);

LaneMask AboveZero(const Rows<float>& values) {
  return HWY_DYNAMIC_DISPATCH(AboveZeroLanes)(values);
}

void Indicate(LaneMask lanes, Rows<float>& out) { HWY_DYNAMIC_DISPATCH(IndicateLanes)(lanes, out); }

void Divide(const Rows<float>& values, float divisor, Rows<float>& out) {
  HWY_DYNAMIC_DISPATCH(DivideLanes)(values, divisor, out);
}

LaneMask Product(LaneMask lanes, const Rows<float>& a, const Rows<float>& b, const Rows<float>& c,
                 Rows<float>& out) {
  return HWY_DYNAMIC_DISPATCH(ProductLanes)(lanes, a, b, c, out);
}

LaneMask Join(JoinRule rule, LaneMask lanes, const Rows<float>& weight, Rows<float>& result,
              Rows<float>& chain) {
  return HWY_DYNAMIC_DISPATCH(JoinLanes)(rule, lanes, weight, result, chain);
}

FadedLanes Follow(Fade fade, const Rows<float>& dt, const Rows<float>& final,
                  Rows<float>& applied) {
  return HWY_DYNAMIC_DISPATCH(FollowLanes)(fade, dt, final, applied);
}

}  // namespace sinew
#endif

#include "solvers/weights/weight_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/weights/weight_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/batch/root-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

LaneMask AboveZeroLanes(const Rows<float>& values) {
  LaneMask above;
  for (const Slice slice : kSlices) above |= ToLanes(Load(values, slice) > 0.0F, slice);
  return above;
}

LaneMask IsSetLanes(const Rows<uint32_t>& flags) {
  LaneMask set;
  for (const Slice slice : kSlices) set |= ToLanes(HasAny(flags, ~0U, slice), slice);
  return set;
}

LaneMask NameIsAmongLanes(const Rows<NameBits>& choices, const NameBits& listed) {
  Rows<uint32_t> common = {};
  for (size_t word = 0; word < NameBits::kWords; ++word) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      common.row[0][lane] |= choices.row[word][lane] & listed.words[word];
    }
  }
  return IsSetLanes(common);
}

LaneMask NumberIsAmongLanes(const Rows<int32_t>& numbers, std::span<const int32_t> listed) {
  Rows<uint32_t> matches = {};
  for (const int32_t number : listed) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      matches.row[0][lane] |= static_cast<uint32_t>(numbers.row[0][lane] == number);
    }
  }
  return IsSetLanes(matches);
}

LaneMask PassesLanes(const Rows<float>& values, Threshold threshold) {
  LaneMask passing;
  for (const Slice slice : kSlices) {
    const Float value = Load(values, slice);
    if (threshold.below) passing |= ToLanes(value < threshold.value, slice);
    if (threshold.at) passing |= ToLanes(value == threshold.value, slice);
    if (threshold.above) passing |= ToLanes(value > threshold.value, slice);
  }
  return passing;
}

Rows<float> DistancesLanes(const Rows<Vec3f>& from, const Rows<Vec3f>& to) {
  Rows<float> out;
  for (const Slice slice : kSlices) Store(Length(Load(to, slice) - Load(from, slice)), out, slice);
  return out;
}

// The unsigned angle around `up`, from `forward` turned by `offset` to `aim`. The vectors have
// length 1 or 0. One that lies along the axis has no angle around it, and counts as 0.
SINEW_INLINE Float AngleAround(const Vec3& up, const Vec3& forward, float offset, const Vec3& aim) {
  const Vec3 from = Reject(forward, up);
  const Vec3 to = Reject(aim, up);
  const Float angle = Abs(WrapAngle(Atan2(Dot(Cross(from, to), up), Dot(from, to)) - offset));
  return Select((Dot(from, from) > 1e-10F) & (Dot(to, to) > 1e-10F), angle, 0.0F);
}

SINEW_INLINE Vec3 WorldDirection(const Root& root, const Vec3f& direction) {
  return NormalizedOr(ToWorldAxes(root, Splat(direction)), Splat(Vec3f{}));
}

void WithinRangeLanes(const AimRange& range, const RootView& roots, const Rows<Vec3f>& aim,
                      Rows<float>& out) {
  // Keeps rounding from leaving a sliver of weight for an aim that is exactly on a limit.
  constexpr float kSlackDegrees = 1e-4F;
  for (const Slice slice : kSlices) {
    const Root root = Load(roots, slice);
    const Vec3 up = range.up_in_character ? WorldDirection(root, range.up) : Splat(range.up);
    const Float degrees =
        (180 / kPi) * AngleAround(up, WorldDirection(root, range.forward),
                                  range.offset_degrees * (kPi / 180), Load(aim, slice));
    const Float between = (range.max_degrees - degrees) / (range.max_degrees - range.min_degrees);
    const Float result =
        Select(degrees <= range.min_degrees + kSlackDegrees, 1.0F,
               Select(degrees >= range.max_degrees - kSlackDegrees, 0.0F, between));
    Store(result / range.normalize_by, out, slice);
  }
}

void AssignLanes(LaneMask lanes, float value, Rows<float>& out) {
  for (const Slice slice : kSlices) {
    Store(Select(Load(lanes, slice), value, Load(out, slice)), out, slice);
  }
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

LaneMask CombineResultLanes(CombineRule rule, LaneMask lanes, const Rows<float>& weights,
                            Rows<float>& results, Rows<float>& chain) {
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
SINEW_INLINE Float MaxFadeStep(float seconds, const Float& dt) {
  return seconds > 0 ? Min(dt / seconds, 1.0F) : Float(1.0F);
}

FadedLanes FadeTowardLanes(Fade fade, const Rows<float>& dts, const Rows<float>& finals,
                           Rows<float>& applied) {
  FadedLanes faded;
  for (const Slice slice : kSlices) {
    const Float dt = Load(dts, slice);
    const Float final = Load(finals, slice);
    const Float before = Load(applied, slice);
    const Float gap = final - before;
    const Float max_step =
        Select(gap > 0.0F, MaxFadeStep(fade.in_seconds, dt), MaxFadeStep(fade.out_seconds, dt));
    // The slack keeps rounding from leaving a sliver for one more tick.
    const Mask arrives =
        (Abs(gap) <= max_step + Min(max_step * 0.5F, 1e-5F)) | (before == kNoWeightYet);
    const Float after = Select(arrives, final, before + FlipSign(max_step, gap));
    Store(after, applied, slice);
    faded.was_above_zero |= ToLanes(before > 0.0F, slice);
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

SINEW_EXPORT_KERNEL(AboveZero, 1);
SINEW_EXPORT_KERNEL(IsSet, 1);
HWY_EXPORT(NameIsAmongLanes);
HWY_EXPORT(NumberIsAmongLanes);
SINEW_EXPORT_KERNEL(Passes, 2);
SINEW_EXPORT_KERNEL(Distances, 2);
SINEW_EXPORT_KERNEL(WithinRange, 4);
SINEW_EXPORT_KERNEL(Assign, 3);
SINEW_EXPORT_KERNEL(Divide, 3);
SINEW_EXPORT_KERNEL(Product, 5);
SINEW_EXPORT_KERNEL(CombineResult, 5);
SINEW_EXPORT_KERNEL(FadeToward, 4);

LaneMask IsAmong(const Rows<NameBits>& choices, const NameBits& listed) {
  return HWY_DYNAMIC_DISPATCH(NameIsAmongLanes)(choices, listed);
}

LaneMask IsAmong(const Rows<int32_t>& numbers, std::span<const int32_t> listed) {
  return HWY_DYNAMIC_DISPATCH(NumberIsAmongLanes)(numbers, listed);
}

}  // namespace sinew
#endif

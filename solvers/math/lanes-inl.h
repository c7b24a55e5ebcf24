// Float and Mask: one number, or one truth, for each of several characters. Only this file touches
// Highway's vectors, and it offers only what gives the same bits on every target: no fused
// multiply-add and no estimates.
#if defined(SINEW_MATH_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_MATH_LANES_INL_H_
#undef SINEW_MATH_LANES_INL_H_
#else
#define SINEW_MATH_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <array>

#include "solvers/math/dispatch.h"
#include "solvers/math/rows.h"

// SINEW_INLINE is for arithmetic; forcing it makes sanitizer builds take minutes for each kernel.
// SINEW_OUTLINE is for loops and long, rare cases, whose copies would only fill the cache.
#ifndef SINEW_INLINE
#define SINEW_OUTLINE inline HWY_NOINLINE
#ifdef NDEBUG
#define SINEW_INLINE HWY_INLINE
#else
#define SINEW_INLINE inline
#endif
#define SINEW_UNROLL _Pragma("GCC unroll 16")
#endif

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kLanes>;
using WordTag = hn::RebindToUnsigned<FloatTag>;

// Solvers are long chains of dependent operations. Two vectors side by side keep the CPU busy while
// one waits for a square root.
inline constexpr size_t kVectorLanes = hn::MaxLanes(FloatTag());
inline constexpr size_t kVectors = kVectorLanes == 1 || kVectorLanes == kLanes ? 1 : 2;
inline constexpr size_t kSliceLanes = kVectors * kVectorLanes;

// The lanes of a batch that one Float holds. A kernel is `for (const Slice slice : kSlices)`.
struct Slice {
  size_t first_lane;
};

inline constexpr auto kSlices = [] {
  std::array<Slice, kLanes / kSliceLanes> slices{};
  for (size_t i = 0; i < slices.size(); ++i) slices[i] = {i * kSliceLanes};
  return slices;
}();

struct Float {
  Float() = default;
  SINEW_INLINE Float(float value) {  // NOLINT(google-explicit-constructor): it stands for a float.
    SINEW_UNROLL for (auto& vector : v) vector = hn::Set(FloatTag(), value);
  }

  hn::Vec<FloatTag> v[kVectors];
};

struct Mask {
  hn::Mask<FloatTag> v[kVectors];
};

// The body of a function that is `expression` for each vector `i`.
#undef SINEW_EACH_VECTOR
#define SINEW_EACH_VECTOR(Result, expression)                                    \
  Result result;                                                                 \
  SINEW_UNROLL for (size_t i = 0; i < kVectors; ++i) result.v[i] = (expression); \
  return result

// clang-format off
SINEW_INLINE Float operator+(const Float& a, const Float& b) { SINEW_EACH_VECTOR(Float, hn::Add(a.v[i], b.v[i])); }
SINEW_INLINE Float operator-(const Float& a, const Float& b) { SINEW_EACH_VECTOR(Float, hn::Sub(a.v[i], b.v[i])); }
SINEW_INLINE Float operator*(const Float& a, const Float& b) { SINEW_EACH_VECTOR(Float, hn::Mul(a.v[i], b.v[i])); }
SINEW_INLINE Float operator/(const Float& a, const Float& b) { SINEW_EACH_VECTOR(Float, hn::Div(a.v[i], b.v[i])); }
SINEW_INLINE Float Sqrt(const Float& a) { SINEW_EACH_VECTOR(Float, hn::Sqrt(a.v[i])); }

SINEW_INLINE Mask operator<(const Float& a, const Float& b) { SINEW_EACH_VECTOR(Mask, hn::Lt(a.v[i], b.v[i])); }
SINEW_INLINE Mask operator<=(const Float& a, const Float& b) { SINEW_EACH_VECTOR(Mask, hn::Le(a.v[i], b.v[i])); }
SINEW_INLINE Mask operator==(const Float& a, const Float& b) { SINEW_EACH_VECTOR(Mask, hn::Eq(a.v[i], b.v[i])); }
SINEW_INLINE Mask operator>(const Float& a, const Float& b) { return b < a; }
SINEW_INLINE Mask operator>=(const Float& a, const Float& b) { return b <= a; }

SINEW_INLINE Mask operator&(const Mask& a, const Mask& b) { SINEW_EACH_VECTOR(Mask, hn::And(a.v[i], b.v[i])); }
SINEW_INLINE Mask operator|(const Mask& a, const Mask& b) { SINEW_EACH_VECTOR(Mask, hn::Or(a.v[i], b.v[i])); }
SINEW_INLINE Mask operator!(const Mask& a) { SINEW_EACH_VECTOR(Mask, hn::Not(a.v[i])); }
// clang-format on

SINEW_INLINE Float Select(const Mask& mask, const Float& yes, const Float& no) {
  SINEW_EACH_VECTOR(Float, hn::IfThenElse(mask.v[i], yes.v[i], no.v[i]));
}

SINEW_INLINE Mask Select(const Mask& mask, const Mask& yes, const Mask& no) {
  return (mask & yes) | ((!mask) & no);
}

// `a`, negated where `sign` has its sign bit set.
SINEW_INLINE Float FlipSign(const Float& a, const Float& sign) {
  SINEW_EACH_VECTOR(Float, hn::Xor(a.v[i], hn::And(sign.v[i], hn::SignBit(FloatTag()))));
}

SINEW_INLINE Float operator-(const Float& a) { return FlipSign(a, -1.0F); }
SINEW_INLINE Float Abs(const Float& a) { return FlipSign(a, a); }

// Both give `b` for a tie or a NaN. That is what x86's instructions do; other targets' differ.
#if HWY_TARGET <= HWY_SSSE3
SINEW_INLINE Float Min(const Float& a, const Float& b) {
  SINEW_EACH_VECTOR(Float, hn::Min(a.v[i], b.v[i]));
}
SINEW_INLINE Float Max(const Float& a, const Float& b) {
  SINEW_EACH_VECTOR(Float, hn::Max(a.v[i], b.v[i]));
}
#else
SINEW_INLINE Float Min(const Float& a, const Float& b) { return Select(a < b, a, b); }
SINEW_INLINE Float Max(const Float& a, const Float& b) { return Select(a > b, a, b); }
#endif

// NaN gives `low`.
SINEW_INLINE Float Clamp(const Float& a, const Float& low, const Float& high) {
  return Min(Max(a, low), high);
}

SINEW_INLINE Float Lerp(const Float& a, const Float& b, const Float& t) { return a + (b - a) * t; }

// To the nearest whole number, for |a| below 2^22: the sum has no bits left for a fraction.
SINEW_INLINE Float Round(const Float& a) { return (a + 0x1.8p23F) - 0x1.8p23F; }

// For skipping work that no lane needs. What a lane gets must not depend on the answer.
SINEW_INLINE bool Any(const Mask& mask) {
  hn::Mask<FloatTag> either = mask.v[0];
  SINEW_UNROLL for (size_t i = 1; i < kVectors; ++i) either = hn::Or(either, mask.v[i]);
  return !hn::AllFalse(FloatTag(), either);
}

SINEW_INLINE LaneMask ToLanes(const Mask& mask, Slice slice) {
  uint32_t lanes = 0;
  SINEW_UNROLL for (size_t i = 0; i < kVectors; ++i) {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(FloatTag(), mask.v[i], bytes);
    lanes |= (uint32_t{bytes[0]} | uint32_t{bytes[1]} << 8) << (i * kVectorLanes);
  }
  return LaneMask(lanes << slice.first_lane);
}

SINEW_INLINE Mask Load(LaneMask lanes, Slice slice) {
  alignas(64) static constexpr uint32_t kBits[kLanes] = {
      0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
      0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
  const auto all = hn::Set(WordTag(), lanes.bits() >> slice.first_lane);
  SINEW_EACH_VECTOR(
      Mask,
      hn::RebindMask(FloatTag(), hn::TestBit(all, hn::Load(WordTag(), kBits + i * kVectorLanes))));
}

SINEW_INLINE Mask NoLanes() { return Float(1.0F) < 0.0F; }

// Where `words` has any of `bits`.
SINEW_INLINE Mask HasAny(const Rows<uint32_t>& words, uint32_t bits, Slice slice) {
  const uint32_t* first = words.row[0] + slice.first_lane;
  const auto wanted = hn::Set(WordTag(), bits);
  SINEW_EACH_VECTOR(
      Mask, hn::Not(hn::RebindMask(
                FloatTag(), hn::Eq(hn::And(hn::Load(WordTag(), first + i * kVectorLanes), wanted),
                                   hn::Zero(WordTag())))));
}

SINEW_INLINE Float LoadRow(const float (&row)[kLanes], Slice slice) {
  SINEW_EACH_VECTOR(Float, hn::Load(FloatTag(), row + slice.first_lane + i * kVectorLanes));
}

SINEW_INLINE void StoreRow(const Float& value, float (&row)[kLanes], Slice slice) {
  SINEW_UNROLL for (size_t i = 0; i < kVectors; ++i) {
    hn::Store(value.v[i], FloatTag(), row + slice.first_lane + i * kVectorLanes);
  }
}

SINEW_INLINE Float Load(const Rows<float>& rows, Slice slice) {
  return LoadRow(rows.row[0], slice);
}

SINEW_INLINE void Store(const Float& value, Rows<float>& rows, Slice slice) {
  StoreRow(value, rows.row[0], slice);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

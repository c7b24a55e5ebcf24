// Between lanes and records: each lane has four floats in a row, at an address of its own.
#if defined(SINEW_MATH_TRANSPOSE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_MATH_TRANSPOSE_INL_H_
#undef SINEW_MATH_TRANSPOSE_INL_H_
#else
#define SINEW_MATH_TRANSPOSE_INL_H_
#endif

#include <cstring>

#include "solvers/math/quat-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Stands for an array of addresses, when they are a constant distance apart.
struct EvenlySpaced {
  const char* operator[](size_t lane) const { return first + lane * stride; }

  const char* first;
  size_t stride;
};

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

// `at` has an address for each lane of the batch. None need be aligned.
template <typename Addresses>
SINEW_INLINE Quat LoadRecords(const Addresses& at, size_t offset, Slice slice) {
  Rows<Quatf> rows;
  SINEW_UNROLL for (size_t i = 0; i < kSliceLanes; ++i) {
    Quatf record;
    std::memcpy(&record, at[slice.first_lane + i] + offset, sizeof(record));
    rows.Set(i, record);
  }
  return Load(rows, kSlices[0]);
}

SINEW_INLINE void StoreRecords(const Quat& records, char* const* at, size_t offset, Slice slice) {
  Rows<Quatf> rows;
  Store(records, rows, slice);
  for (size_t lane = slice.first_lane; lane < slice.first_lane + kSliceLanes; ++lane) {
    const Quatf record = rows.Get(lane);
    std::memcpy(at[lane] + offset, &record, sizeof(record));
  }
}

#else

// The records of every fourth lane, one in each 128 bits of a vector.
template <typename Tag, typename Addresses>
SINEW_INLINE hn::Vec<Tag> LoadFourths(Tag tag, const Addresses& at, size_t lane, size_t offset) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    const hn::Repartition<uint8_t, Tag> bytes;
    return hn::BitCast(tag, hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(at[lane] + offset)));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, LoadFourths(half, at, lane + hn::MaxLanes(half), offset),
                       LoadFourths(half, at, lane, offset));
  }
}

template <typename Tag>
SINEW_INLINE void StoreFourths(Tag /*tag*/, hn::Vec<Tag> records, char* const* at, size_t offset) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    const hn::Repartition<uint8_t, Tag> bytes;
    hn::StoreU(hn::BitCast(bytes, records), bytes, reinterpret_cast<uint8_t*>(*at + offset));
  } else {
    const hn::Half<Tag> half;
    StoreFourths(half, hn::LowerHalf(half, records), at, offset);
    StoreFourths(half, hn::UpperHalf(half, records), at + hn::MaxLanes(half), offset);
  }
}

// As a 4 by 4 matrix, within each 128 bits.
SINEW_INLINE void Transpose(hn::Vec<FloatTag>& a, hn::Vec<FloatTag>& b, hn::Vec<FloatTag>& c,
                            hn::Vec<FloatTag>& d) {
  const FloatTag tag;
  const auto low_ac = hn::InterleaveLower(tag, a, c);
  const auto low_bd = hn::InterleaveLower(tag, b, d);
  const auto high_ac = hn::InterleaveUpper(tag, a, c);
  const auto high_bd = hn::InterleaveUpper(tag, b, d);
  a = hn::InterleaveLower(tag, low_ac, low_bd);
  b = hn::InterleaveUpper(tag, low_ac, low_bd);
  c = hn::InterleaveLower(tag, high_ac, high_bd);
  d = hn::InterleaveUpper(tag, high_ac, high_bd);
}

template <typename Addresses>
SINEW_INLINE Quat LoadRecords(const Addresses& at, size_t offset, Slice slice) {
  Quat q;
  SINEW_UNROLL for (size_t i = 0; i < kVectors; ++i) {
    const size_t first = slice.first_lane + i * kVectorLanes;
    q.v.x.v[i] = LoadFourths(FloatTag(), at, first, offset);
    q.v.y.v[i] = LoadFourths(FloatTag(), at, first + 1, offset);
    q.v.z.v[i] = LoadFourths(FloatTag(), at, first + 2, offset);
    q.w.v[i] = LoadFourths(FloatTag(), at, first + 3, offset);
    Transpose(q.v.x.v[i], q.v.y.v[i], q.v.z.v[i], q.w.v[i]);
  }
  return q;
}

SINEW_INLINE void StoreRecords(const Quat& records, char* const* at, size_t offset, Slice slice) {
  Quat q = records;
  SINEW_UNROLL for (size_t i = 0; i < kVectors; ++i) {
    char* const* first = at + slice.first_lane + i * kVectorLanes;
    Transpose(q.v.x.v[i], q.v.y.v[i], q.v.z.v[i], q.w.v[i]);
    StoreFourths(FloatTag(), q.v.x.v[i], first, offset);
    StoreFourths(FloatTag(), q.v.y.v[i], first + 1, offset);
    StoreFourths(FloatTag(), q.v.z.v[i], first + 2, offset);
    StoreFourths(FloatTag(), q.w.v[i], first + 3, offset);
  }
}

#endif

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

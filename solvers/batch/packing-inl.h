// The packed forms of rotations, on lanes: see RotationFormat in geometry.proto.
#if defined(SINEW_BATCH_PACKING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_BATCH_PACKING_INL_H_
#undef SINEW_BATCH_PACKING_INL_H_
#else
#define SINEW_BATCH_PACKING_INL_H_
#endif

#include <numbers>

#include "solvers/batch/wire_kernel.h"
#include "solvers/math/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Packed rotations pass between rows and lanes as 32-bit words, a few rotations at a time.
inline constexpr size_t kGroup = 8;
inline constexpr size_t kMostGroupBytes = kGroup * BytesOf(Packing::kBits48);

class GroupWords {
 public:
  // Both take the first `bytes` after `offset` in each row.
  SINEW_INLINE void Read(const RowsIn& rows, size_t offset, size_t bytes) {
    if (bytes % sizeof(Quatf) == 0) return ReadRecords(rows, offset, bytes);
    char padded[kLanes][kMostGroupBytes] = {};
    for (size_t lane = 0; lane < kLanes; ++lane)
      std::memcpy(padded[lane], rows[lane] + offset, bytes);
    ReadRecords(EvenlySpaced{padded[0], kMostGroupBytes}, 0, bytes);
  }

  SINEW_INLINE void Write(const RowsOut& rows, size_t offset, size_t bytes) const {
    if (bytes % sizeof(Quatf) == 0) return WriteRecords(rows, offset, bytes);
    char padded[kLanes][kMostGroupBytes];
    RowsOut padded_rows;
    for (size_t lane = 0; lane < kLanes; ++lane) padded_rows[lane] = padded[lane];
    WriteRecords(padded_rows, 0, bytes);
    for (size_t lane = 0; lane < kLanes; ++lane)
      std::memcpy(rows[lane] + offset, padded[lane], bytes);
  }

  SINEW_INLINE uint32_t Get(size_t word, size_t lane) const {
    return std::bit_cast<uint32_t>(records_[word / 4].row[word % 4][lane]);
  }
  SINEW_INLINE void Set(size_t word, size_t lane, uint32_t bits) {
    records_[word / 4].row[word % 4][lane] = std::bit_cast<float>(bits);
  }

 private:
  template <typename Addresses>
  SINEW_INLINE void ReadRecords(const Addresses& rows, size_t offset, size_t bytes) {
    for (size_t i = 0; i * sizeof(Quatf) < bytes; ++i) {
      for (const Slice slice : kSlices)
        Store(LoadRecords(rows, offset + i * sizeof(Quatf), slice), records_[i], slice);
    }
  }

  SINEW_INLINE void WriteRecords(const RowsOut& rows, size_t offset, size_t bytes) const {
    for (size_t i = 0; i * sizeof(Quatf) < bytes; ++i) {
      for (const Slice slice : kSlices)
        StoreRecords(Load(records_[i], slice), rows.data(), offset + i * sizeof(Quatf), slice);
    }
  }

  // The floats are only moved, so their bits are safe.
  std::array<Rows<Quatf>, kMostGroupBytes / sizeof(Quatf)> records_ = {};
};

// A rotation as its three smallest components, in whole steps from the middle of their range, and
// the place of the largest.
template <int kBits>
struct SmallestThree {
  static constexpr int32_t kMiddle = (1 << (kBits - 1)) - 1;
  static constexpr uint32_t kField = (1 << kBits) - 1;
  static constexpr size_t kBytes = (3 * kBits + 2 + 7) / 8;
  static constexpr auto kStepsInOne = static_cast<float>(std::numbers::sqrt2 * kMiddle);

  // A rotation's first 32 bits, and the 16 that follow if it has 48. Every second one then starts
  // in the middle of a word.
  struct Bits {
    uint32_t low[kLanes];
    uint32_t high[kLanes];
  };

  static SINEW_INLINE Bits Take(const GroupWords& words, size_t item) {
    const size_t word = item * kBytes / 4;
    const size_t next = kBytes > 4 ? word + 1 : word;
    Bits bits;
    if (item * kBytes % 4 == 0) {
      for (size_t i = 0; i < kLanes; ++i) bits.low[i] = words.Get(word, i);
      for (size_t i = 0; i < kLanes; ++i) bits.high[i] = words.Get(next, i);
    } else {
      for (size_t i = 0; i < kLanes; ++i)
        bits.low[i] = words.Get(word, i) >> 16 | words.Get(next, i) << 16;
      for (size_t i = 0; i < kLanes; ++i) bits.high[i] = words.Get(next, i) >> 16;
    }
    return bits;
  }

  // Items are put in order.
  static SINEW_INLINE void Put(const Bits& bits, size_t item, GroupWords& words) {
    const size_t word = item * kBytes / 4;
    if (item * kBytes % 4 == 0) {
      for (size_t i = 0; i < kLanes; ++i) words.Set(word, i, bits.low[i]);
      for (size_t i = 0; kBytes > 4 && i < kLanes; ++i) words.Set(word + 1, i, bits.high[i]);
    } else {
      for (size_t i = 0; i < kLanes; ++i)
        words.Set(word, i, words.Get(word, i) | bits.low[i] << 16);
      for (size_t i = 0; i < kLanes; ++i)
        words.Set(word + 1, i, bits.low[i] >> 16 | bits.high[i] << 16);
    }
  }

  static SINEW_INLINE Bits Pack(const Rows<Quatf>& rotations) {
    Rows<Quatf> fields;
    for (const Slice slice : kSlices) {
      const Quat q = Load(rotations, slice);
      const Float most = Max(Max(Abs(q.v.x), Abs(q.v.y)), Max(Abs(q.v.z), Abs(q.w)));
      const Mask is_x = Abs(q.v.x) == most;
      const Mask by_y = is_x | (Abs(q.v.y) == most);
      const Mask by_z = by_y | (Abs(q.v.z) == most);
      const Float largest = Select(by_y, Select(is_x, q.v.x, q.v.y), Select(by_z, q.v.z, q.w));
      const Vec3 steps =
          Vec3{Select(is_x, q.v.y, q.v.x), Select(by_y, q.v.z, q.v.y), Select(by_z, q.w, q.v.z)} *
          FlipSign(kStepsInOne, largest);
      const Float middle = static_cast<float>(kMiddle);
      Store({{Round(steps.x) + middle, Round(steps.y) + middle, Round(steps.z) + middle},
             Select(by_y, Select(is_x, 0.0F, 1.0F), Select(by_z, 2.0F, 3.0F))},
            fields, slice);
    }
    Bits bits;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const auto field = [&](size_t i) {
        return static_cast<uint32_t>(static_cast<int32_t>(fields.row[i][lane]));
      };
      const uint32_t last_two = field(2) | field(3) << kBits;
      bits.low[lane] = field(0) | field(1) << kBits | last_two << (2 * kBits);
      bits.high[lane] = last_two >> (32 - 2 * kBits);
    }
    return bits;
  }

  static SINEW_INLINE void Unpack(const Bits& bits, Rows<Quatf>& rotations) {
    Rows<Quatf> fields;
    const auto number = [](uint32_t field) {
      return static_cast<float>(static_cast<int32_t>(field));
    };
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const uint32_t last_two = bits.low[lane] >> (2 * kBits) | bits.high[lane] << (32 - 2 * kBits);
      fields.row[0][lane] = number(bits.low[lane] & kField);
      fields.row[1][lane] = number(bits.low[lane] >> kBits & kField);
      fields.row[2][lane] = number(last_two & kField);
      fields.row[3][lane] = number(last_two >> kBits & 3);
    }
    for (const Slice slice : kSlices) {
      const auto [steps, place] = Load(fields, slice);
      const Float middle = static_cast<float>(kMiddle);
      const Vec3 small = (steps - Vec3{middle, middle, middle}) * (1 / kStepsInOne);
      const Float largest = Sqrt(Max(1.0F - Dot(small, small), 0.0F));
      const Mask is_x = place < 1.0F;
      const Mask by_y = place < 2.0F;
      const Mask by_z = place < 3.0F;
      Store({{Select(is_x, largest, small.x), Select(by_y, Select(is_x, small.x, largest), small.y),
              Select(by_z, Select(by_y, small.y, largest), small.z)},
             Select(by_z, small.z, largest)},
            rotations, slice);
    }
  }
};

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#include "solvers/batch/wire_kernel.h"

#include <numbers>

#define HWY_TARGET_INCLUDE "solvers/batch/wire_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Without the sign, numbers are in the order of their bits, and NaN is above them all. The compiler
// vectorises this, like the other loops over lanes here.
template <typename Bits, typename Number>
SINEW_INLINE bool AreWithin(std::string_view bytes, Number most) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto excess = [limit = std::bit_cast<Bits>(most)](const char* at) {
    Bits bits = 0;
    std::memcpy(&bits, at, sizeof(bits));
    return limit - (bits & ~kSign);
  };
  constexpr size_t kStep = sizeof(Bits) * kLanes;
  Bits borrows[kLanes] = {};
  size_t at = 0;
  for (; at + kStep <= bytes.size(); at += kStep) {
    for (size_t i = 0; i < kLanes; ++i) borrows[i] |= excess(bytes.data() + at + i * sizeof(Bits));
  }
  Bits all = 0;
  for (; at < bytes.size(); at += sizeof(Bits)) all |= excess(bytes.data() + at);
  for (const Bits borrow : borrows) all |= borrow;
  return (all & kSign) == 0;
}

bool FloatsAreWithinLanes(std::string_view bytes, float most) {
  return AreWithin<uint32_t>(bytes, most);
}

bool DoublesAreWithinLanes(std::string_view bytes, double most) {
  return AreWithin<uint64_t>(bytes, most);
}

// A rotation as its three smallest components, in whole steps from the middle of their range, and
// the place of the largest.
template <int kBits>
struct SmallestThree {
  static constexpr int32_t kMiddle = (1 << (kBits - 1)) - 1;
  static constexpr uint64_t kField = (1 << kBits) - 1;
  static constexpr size_t kBytes = (3 * kBits + 2 + 7) / 8;
  static constexpr auto kStepsInOne = static_cast<float>(std::numbers::sqrt2 * kMiddle);

  static SINEW_INLINE void Pack(const Rows<Quatf>& rotations, const RowsOut& rows, size_t offset) {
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
    uint32_t halves[2][kLanes];
    for (size_t half = 0; half < 2; ++half) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        halves[half][lane] =
            static_cast<uint32_t>(static_cast<int32_t>(fields.row[2 * half][lane])) |
            static_cast<uint32_t>(static_cast<int32_t>(fields.row[2 * half + 1][lane])) << kBits;
      }
    }
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const uint64_t packed = halves[0][lane] | uint64_t{halves[1][lane]} << (2 * kBits);
      std::memcpy(rows[lane] + offset, &packed, kBytes);
    }
  }

  static SINEW_INLINE Quat Unpack(const RowsIn& rows, size_t offset, Slice slice) {
    uint32_t halves[2][kLanes] = {};
    for (size_t lane = slice.first_lane; lane < slice.first_lane + kSliceLanes; ++lane) {
      // In two parts, since a wide read of a narrow write stalls.
      uint32_t low = 0;
      uint16_t high = 0;
      std::memcpy(&low, rows[lane] + offset, sizeof(low));
      if constexpr (kBytes > sizeof(low))
        std::memcpy(&high, rows[lane] + offset + sizeof(low), sizeof(high));
      halves[0][lane] = low;
      halves[1][lane] = static_cast<uint32_t>((low | uint64_t{high} << 32) >> (2 * kBits));
    }
    Rows<Quatf> fields;
    const auto number = [](uint64_t bits) {
      return static_cast<float>(static_cast<int32_t>(bits));
    };
    for (size_t lane = 0; lane < kLanes; ++lane) {
      fields.row[0][lane] = number(halves[0][lane] & kField);
      fields.row[1][lane] = number(halves[0][lane] >> kBits & kField);
      fields.row[2][lane] = number(halves[1][lane] & kField);
      fields.row[3][lane] = number(halves[1][lane] >> kBits & 3);
    }
    const auto [steps, place] = Load(fields, slice);
    const Float middle = static_cast<float>(kMiddle);
    const Vec3 small = (steps - Vec3{middle, middle, middle}) * (1 / kStepsInOne);
    const Float largest = Sqrt(Max(1.0F - Dot(small, small), 0.0F));
    const Mask is_x = place < 1.0F;
    const Mask by_y = place < 2.0F;
    const Mask by_z = place < 3.0F;
    return {{Select(is_x, largest, small.x), Select(by_y, Select(is_x, small.x, largest), small.y),
             Select(by_z, Select(by_y, small.y, largest), small.z)},
            Select(by_z, small.z, largest)};
  }
};

LaneMask ReadRotationsLanes(const RowsIn& rows, Packing packing, const uint32_t* bones,
                            size_t count, LaneMask lanes, Rows<Quatf>* first) {
  const size_t item_bytes = BytesOf(packing);
  LaneMask uneven;
  for (const Slice slice : kSlices) {
    const Mask reads = Load(lanes, slice);
    Float worst = 0.0F;
    for (size_t i = 0; i < count; ++i) {
      Quat q;
      if (packing == Packing::kFloats) {
        q = LoadRecords(rows.data(), i * item_bytes, slice);
      } else if (packing == Packing::kBits32) {
        q = SmallestThree<10>::Unpack(rows, i * item_bytes, slice);
      } else {
        q = SmallestThree<15>::Unpack(rows, i * item_bytes, slice);
      }
      worst = Max(Abs(Dot(q, q) - 1.0F), worst);
      Rows<Quatf>& column = first[bones == nullptr ? i : bones[i]];
      if (lanes != LaneMask::All()) q = Select(reads, q, Load(column, slice));
      Store(q, column, slice);
    }
    uneven |= ToLanes(worst > 1e-6F, slice);
  }
  return uneven & lanes;
}

// A copy, which the compiler knows that no write can change.
SINEW_INLINE RowsOut Past(size_t offset, const RowsOut& rows) {
  RowsOut moved;
  for (size_t lane = 0; lane < kLanes; ++lane) moved[lane] = rows[lane] + offset;
  return moved;
}

void WriteRotationsLanes(const Rows<Quatf>* first, BoneSpan bones, Packing packing,
                         const RowsOut& whole_rows, size_t offset) {
  const RowsOut rows = Past(offset, whole_rows);
  const size_t item_bytes = BytesOf(packing);
  for (size_t i = 0; i < bones.size(); ++i) {
    const Rows<Quatf>& column = first[Number(bones[i])];
    if (packing == Packing::kBits32) {
      SmallestThree<10>::Pack(column, rows, i * item_bytes);
    } else if (packing == Packing::kBits48) {
      SmallestThree<15>::Pack(column, rows, i * item_bytes);
    } else {
      for (const Slice slice : kSlices)
        StoreRecords(Load(column, slice), rows.data(), i * item_bytes, slice);
    }
  }
}

void WriteVectorsLanes(const Rows<Vec3f>* first, BoneSpan bones, const RowsOut& whole_rows,
                       size_t offset) {
  const RowsOut rows = Past(offset, whole_rows);
  // Each writes a fourth float, which the next overwrites.
  const size_t last = bones.size() - 1;
  for (size_t i = 0; i < last; ++i) {
    for (const Slice slice : kSlices) {
      StoreRecords({Load(first[Number(bones[i])], slice), 0.0F}, rows.data(), i * sizeof(Vec3f),
                   slice);
    }
  }
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const Vec3f vector = first[Number(bones[last])].Get(lane);
    std::memcpy(rows[lane] + last * sizeof(Vec3f), &vector, sizeof(vector));
  }
}

void CopyRotationsLanes(const PoseView& view, BoneSpan bones, LaneMask lanes, Rows<Quatf>* first) {
  const PoseView pose = view;
  for (const Slice slice : kSlices) {
    for (const BoneIndex bone : bones) {
      Quat rotation = Load(pose.rotation(bone), slice);
      if (lanes != LaneMask::All())
        rotation = Select(Load(lanes, slice), rotation, Load(first[Number(bone)], slice));
      Store(rotation, first[Number(bone)], slice);
    }
  }
}

// A step can be undone, given its word, so two sums that differ stay different.
void StirLanes(const void* words, size_t lines, Rows<uint64_t>& sums) {
  uint32_t low[kLanes];
  uint32_t high[kLanes];
  for (size_t lane = 0; lane < kLanes; ++lane) {
    low[lane] = static_cast<uint32_t>(sums.Get(lane));
    high[lane] = static_cast<uint32_t>(sums.Get(lane) >> 32);
  }
  for (size_t line = 0; line < lines; ++line) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      uint32_t word = 0;
      std::memcpy(&word, static_cast<const char*>(words) + (line * kLanes + lane) * sizeof(word),
                  sizeof(word));
      const uint32_t spread = (low[lane] ^ word) * 0x9E3779B1U;
      low[lane] = high[lane] + (spread ^ spread >> 15);
      high[lane] = spread << 13 | spread >> 19;
    }
  }
  for (size_t lane = 0; lane < kLanes; ++lane)
    sums.Set(lane, low[lane] | uint64_t{high[lane]} << 32);
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(FloatsAreWithin, 2);
SINEW_EXPORT_KERNEL(DoublesAreWithin, 2);
SINEW_EXPORT_KERNEL(ReadRotations, 6);
SINEW_EXPORT_KERNEL(WriteRotations, 5);
SINEW_EXPORT_KERNEL(WriteVectors, 4);
SINEW_EXPORT_KERNEL(CopyRotations, 4);
SINEW_EXPORT_KERNEL(Stir, 3);

}  // namespace sinew
#endif

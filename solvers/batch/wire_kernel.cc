#include "solvers/batch/wire_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/batch/wire_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/batch/packing-inl.h"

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

// Puts rotations in the columns of some lanes, and notes those whose length is not 1.
class RotationSink {
 public:
  SINEW_INLINE RotationSink(const uint32_t* bones, LaneMask lanes, Rows<Quatf>* first)
      : bones_(bones), lanes_(lanes), first_(first) {}

  SINEW_INLINE void Put(size_t item, const Quat& q, Slice slice) {
    Store(Max(Abs(Dot(q, q) - 1.0F), Load(worst_, slice)), worst_, slice);
    Rows<Quatf>& column = first_[bones_ == nullptr ? item : bones_[item]];
    Store(lanes_ == LaneMask::All() ? q : Select(Load(lanes_, slice), q, Load(column, slice)),
          column, slice);
  }

  SINEW_INLINE LaneMask uneven() const {
    LaneMask lanes;
    for (const Slice slice : kSlices) lanes |= ToLanes(Load(worst_, slice) > 1e-6F, slice);
    return lanes & lanes_;
  }

 private:
  const uint32_t* bones_;
  LaneMask lanes_;
  Rows<Quatf>* first_;
  Rows<float> worst_ = {};
};

template <typename Format>
SINEW_OUTLINE void ReadPacked(const RowsIn& rows, size_t count, RotationSink& sink) {
  GroupWords words;
  for (size_t first = 0; first < count; first += kGroup) {
    const size_t items = std::min(count - first, kGroup);
    words.Read(rows, first * Format::kBytes, items * Format::kBytes);
    for (size_t i = 0; i < items; ++i) {
      Rows<Quatf> rotations;
      Format::Unpack(Format::Take(words, i), rotations);
      for (const Slice slice : kSlices) sink.Put(first + i, Load(rotations, slice), slice);
    }
  }
}

template <typename Format>
SINEW_OUTLINE void WritePacked(const Rows<Quatf>* columns, BoneSpan bones, const RowsOut& rows,
                               size_t offset) {
  GroupWords words;
  for (size_t first = 0; first < bones.size(); first += kGroup) {
    const size_t items = std::min(bones.size() - first, kGroup);
    for (size_t i = 0; i < items; ++i)
      Format::Put(Format::Pack(columns[Number(bones[first + i])]), i, words);
    words.Write(rows, offset + first * Format::kBytes, items * Format::kBytes);
  }
}

LaneMask ReadRotationsLanes(const RowsIn& rows, Packing packing, const uint32_t* bones,
                            size_t count, LaneMask lanes, Rows<Quatf>* first) {
  RotationSink sink(bones, lanes, first);
  if (packing == Packing::kBits32) ReadPacked<SmallestThree<10>>(rows, count, sink);
  if (packing == Packing::kBits48) ReadPacked<SmallestThree<15>>(rows, count, sink);
  if (packing != Packing::kFloats) return sink.uneven();

  RotationSink floats(bones, lanes, first);  // No call takes it, so it can stay in registers.
  for (size_t i = 0; i < count; ++i) {
    for (const Slice slice : kSlices)
      floats.Put(i, LoadRecords(rows, i * sizeof(Quatf), slice), slice);
  }
  return floats.uneven();
}

// A copy, which the compiler knows that no write can change.
SINEW_INLINE RowsOut Past(size_t offset, const RowsOut& rows) {
  RowsOut moved;
  for (size_t lane = 0; lane < kLanes; ++lane) moved[lane] = rows[lane] + offset;
  return moved;
}

void WriteRotationsLanes(const Rows<Quatf>* first, BoneSpan bones, Packing packing,
                         const RowsOut& whole_rows, size_t offset) {
  if (packing == Packing::kBits32)
    return WritePacked<SmallestThree<10>>(first, bones, whole_rows, offset);
  if (packing == Packing::kBits48)
    return WritePacked<SmallestThree<15>>(first, bones, whole_rows, offset);
  const RowsOut rows = Past(offset, whole_rows);
  for (size_t i = 0; i < bones.size(); ++i) {
    for (const Slice slice : kSlices)
      StoreRecords(Load(first[Number(bones[i])], slice), rows.data(), i * sizeof(Quatf), slice);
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

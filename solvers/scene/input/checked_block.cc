#include "solvers/scene/input/checked_block.h"

namespace sinew {
namespace {

class Unpacker {
 public:
  Unpacker(const Parcel& parcel, CacheLine* memory) : parcel_(parcel), memory_(memory) {}

  template <typename Value>
  void operator()(const Feed<Value>& feed) const {
    Rows<Value>& column = feed.column.In(memory_);
    LaneMask lanes = parcel_.lanes;
    for (const size_t lane : feed.filled.empty() ? LaneMask() : parcel_.lanes) {
      if (feed.Reads(parcel_.rows[lane])) continue;
      lanes -= LaneMask::Only(lane);
      column.Set(lane, Value{});
    }
    if constexpr (std::is_same_v<Value, float>) {
      for (const size_t lane : feed.skips_zeros ? parcel_.lanes : LaneMask()) {
        if (ItemAt<float>(feed.bytes, parcel_.rows[lane]) == 0) lanes -= LaneMask::Only(lane);
      }
    }
    if (lanes.none()) return;
    if (feed.bytes.empty()) {
      Fill(feed.otherwise.value_or(Value{}), lanes, column);
    } else if (!feed.choices.empty()) {
      for (const size_t lane : lanes) {
        column.Set(lane, feed.choices[ItemAt<uint32_t>(feed.bytes, parcel_.rows[lane])]);
      }
    } else {
      Copy(feed, lanes);
    }
  }

 private:
  template <typename Value>
  static void Fill(const Value& value, LaneMask lanes, Rows<Value>& column) {
    if (lanes != LaneMask::All()) {
      for (const size_t lane : lanes) column.Set(lane, value);
      return;
    }
    const auto components = std::bit_cast<typename Rows<Value>::Components>(value);
    for (size_t i = 0; i < components.size(); ++i) std::ranges::fill(column.row[i], components[i]);
  }

  template <typename Value>
  void Copy(const Feed<Value>& feed, LaneMask lanes) const {
    const std::string_view bytes = feed.bytes;
    const size_t width = feed.items_in_row();
    for (size_t i = 0; i < width; ++i) {
      Rows<Value>& column = feed.column[feed.bones == nullptr ? 0 : (*feed.bones)[i]].In(memory_);
      for (const size_t lane : lanes) {
        column.Set(lane, ItemAt<Value>(bytes, parcel_.rows[lane] * width + i));
      }
    }
  }

  void Copy(const Feed<Quatf>& feed, LaneMask lanes) const {
    const size_t row_bytes = feed.row_bytes();
    RowsIn rows;
    rows.fill(feed.bytes.data());
    for (const size_t lane : lanes) rows[lane] += parcel_.rows[lane] * row_bytes;
    const uint32_t* bones = feed.bones == nullptr ? nullptr : feed.bones->listed();
    const size_t width = feed.items_in_row();
    Rows<Quatf>* first = &feed.column.In(memory_);
    for (const size_t lane : ReadRotations(rows, feed.packing, bones, width, lanes, first)) {
      for (size_t i = 0; i < width; ++i) {
        Rows<Quatf>& column = first[bones == nullptr ? i : bones[i]];
        column.Set(lane, UnitRotation(column.Get(lane)).value_or(Quatf{}));
      }
    }
  }

  const Parcel& parcel_;
  CacheLine* memory_;
};

}  // namespace

void Unpack(const Schema& schema, Block& block) {
  for (const Parcel& parcel : block.parcels) {
    const Delivery& delivery = *parcel.delivery;
    if (delivery.moves_sockets || (delivery.pose.some & (kTranslations | kScales)) != 0) {
      schema.layout.Widen(block.memory);
    }
    if (delivery.pose.some != 0) BeginPose(schema, delivery.pose, parcel.lanes, block);
    if (delivery.moves_roots) block.roots_stale = true;
    if (delivery.moves_sockets) block.stale = kWholePose;
    const Unpacker unpacker(parcel, block.memory.data());
    for (const auto& feed : delivery.feeds) std::visit(unpacker, feed);
  }
  constexpr size_t kMostKeptParcels = 4 * kLanes;
  block.parcels.clear();
  if (block.parcels.capacity() > kMostKeptParcels) block.parcels.shrink_to_fit();
}

}  // namespace sinew

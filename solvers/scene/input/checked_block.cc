#include "solvers/scene/input/checked_block.h"

namespace sinew {
namespace {

// The 16 at `bytes`. The compiler vectorises it.
template <typename Value>
void ReadItems(const char* bytes, Rows<Value>& column) {
  using Scalar = typename Rows<Value>::Scalar;
  constexpr size_t kCount = Rows<Value>::kCount;
  std::array<Scalar, kLanes * kCount> items;
  std::memcpy(items.data(), bytes, sizeof(items));
  for (size_t lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kCount; ++i) column.row[i][lane] = items[lane * kCount + i];
  }
}

class ColumnWriter {
 public:
  ColumnWriter(const PendingWrite& write, CacheLine* memory) : write_(write), memory_(memory) {}

  template <typename Value>
  void operator()(const InputColumn<Value>& input) const {
    Rows<Value>& column = input.column.In(memory_);
    LaneMask lanes = write_.lanes;
    for (const size_t lane : input.filled.empty() ? LaneMask() : write_.lanes) {
      if (input.Reads(write_.rows[lane])) continue;
      lanes -= LaneMask::Only(lane);
      column.Set(lane, Value{});
    }
    if constexpr (std::is_same_v<Value, float>) {
      for (const size_t lane : input.skips_zeros ? write_.lanes : LaneMask()) {
        if (ItemAt<float>(input.bytes, write_.rows[lane]) == 0) lanes -= LaneMask::Only(lane);
      }
    }
    if (lanes.none()) return;
    if (input.bytes.empty()) {
      Fill(input.otherwise.value_or(Value{}), lanes, column);
    } else if (!input.choices.empty()) {
      for (const size_t lane : lanes) {
        column.Set(lane, input.choices[ItemAt<uint32_t>(input.bytes, write_.rows[lane])]);
      }
    } else {
      Copy(input, lanes);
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
  void Copy(const InputColumn<Value>& input, LaneMask lanes) const {
    const std::string_view bytes = input.bytes;
    const size_t width = input.items_in_row();
    for (size_t i = 0; i < width; ++i) {
      Rows<Value>& column =
          input.column[input.bones == nullptr ? 0 : (*input.bones)[i]].In(memory_);
      if (write_.in_order && width == 1 && lanes == LaneMask::All()) {
        ReadItems<Value>(&bytes[write_.rows[0] * sizeof(Value)], column);
        continue;
      }
      for (const size_t lane : lanes) {
        column.Set(lane, ItemAt<Value>(bytes, write_.rows[lane] * width + i));
      }
    }
  }

  void Copy(const InputColumn<Quatf>& input, LaneMask lanes) const {
    const size_t row_bytes = input.row_bytes();
    RowsIn rows;
    rows.fill(input.bytes.data());
    for (const size_t lane : lanes) rows[lane] += write_.rows[lane] * row_bytes;
    const uint32_t* bones = input.bones == nullptr ? nullptr : input.bones->listed();
    const size_t width = input.items_in_row();
    Rows<Quatf>* first = &input.column.In(memory_);
    for (const size_t lane : ReadRotations(rows, input.packing, bones, width, lanes, first)) {
      for (size_t i = 0; i < width; ++i) {
        Rows<Quatf>& column = first[bones == nullptr ? i : bones[i]];
        column.Set(lane, UnitRotation(column.Get(lane)).value_or(Quatf{}));
      }
    }
  }

  const PendingWrite& write_;
  CacheLine* memory_;
};

}  // namespace

void CheckedBlock::Clear() {
  columns.clear();
  choices_used = 0;
  effects = {};
  bad_numbers.Clear();
}

void CheckedBlock::Add(AnyInputColumn column) {
  const auto keep_choices = [&]<typename Value>(InputColumn<Value>& input) {
    if (input.choices.empty()) return;
    if (choices_used == choices.size()) choices.emplace_back();
    std::vector<CacheLine>& kept = choices[choices_used++];
    kept.resize(input.choices.size_bytes() / sizeof(CacheLine) + 1);
    std::memcpy(kept.data(), input.choices.data(), input.choices.size_bytes());
    input.choices = {reinterpret_cast<const Value*>(kept.data()), input.choices.size()};
  };
  std::visit(keep_choices, columns.emplace_back(column));
}

size_t CheckedBlock::lines_held() const {
  size_t lines =
      columns.capacity() * sizeof(AnyInputColumn) / sizeof(CacheLine) + bad_numbers.lines_held();
  for (const std::vector<CacheLine>& kept : choices) lines += kept.capacity();
  return lines;
}

void WritePending(const Schema& schema, Batch& batch) {
  for (const PendingWrite& write : batch.pending_writes) {
    write.block->bad_numbers.Apply(schema, batch, write.lanes, write.rows, [&] {
      write.block->effects.Prepare(schema, write.lanes, batch);
      const ColumnWriter writer(write, batch.memory.data());
      for (const AnyInputColumn& column : write.block->columns) std::visit(writer, column);
    });
  }
  constexpr size_t kMostKeptWrites = 4 * kLanes;
  // Unlike clear(), this keeps the memory.
  batch.pending_writes.erase(batch.pending_writes.begin(), batch.pending_writes.end());
  if (batch.pending_writes.capacity() > kMostKeptWrites) batch.pending_writes.shrink_to_fit();
}

}  // namespace sinew

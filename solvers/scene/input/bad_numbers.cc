#include "solvers/scene/input/bad_numbers.h"

#include <algorithm>
#include <cstring>

namespace sinew {

void BadNumbers::KeepTarget(const Schema& schema, uint32_t row, uint32_t input) {
  const bool is_aimer = input == schema.bad_numbers->OfAimer();
  const SlotColumns& slot =
      is_aimer ? schema.aimer.target : schema.slots[input - schema.bad_numbers->bones];
  Keep(row, input, slot.flags);
  Keep(row, input, slot.position);
  Keep(row, input, slot.rotation);
  Keep(row, input, slot.anchor_name);
  Keep(row, input, slot.anchor_session);
  if (!is_aimer) return;
  Keep(row, input, schema.aimer.direction);
  Keep(row, input, schema.aimer.direction_flags);
}

void BadNumbers::SortByRow() { std::ranges::sort(kept_, {}, &Kept::row); }

void BadNumbers::Apply(const Schema& schema, Batch& batch, LaneMask lanes,
                       const std::array<uint32_t, kLanes>& rows,
                       absl::FunctionRef<void()> write) const {
  if (kept_.empty()) return write();
  struct Saved {
    const Kept* kept;
    size_t lane;
    uint64_t bits;
  };
  std::vector<Saved> saved;
  for (const size_t lane : lanes) {
    for (const Kept& kept : std::ranges::equal_range(kept_, rows[lane], {}, &Kept::row)) {
      const CacheLine* line = schema.layout.Source(kept.line, batch.memory.data()) + kept.line;
      std::memcpy(&saved.emplace_back(Saved{&kept, lane, 0}).bits,
                  reinterpret_cast<const std::byte*>(line) + lane * kept.bytes, kept.bytes);
    }
  }
  write();
  CacheLine* memory = batch.memory.data();  // Writing may have widened the batch.
  for (const auto& [kept, lane, bits] : saved) {
    std::memcpy(reinterpret_cast<std::byte*>(memory + kept->line) + lane * kept->bytes, &bits,
                kept->bytes);
    schema.bad_numbers->Mark({memory, lane}, kept->input);
  }
}

}  // namespace sinew

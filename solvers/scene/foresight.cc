#include "solvers/scene/foresight.h"

#include "solvers/scene/input/checked_block.h"
#include "solvers/scene/output/result_rows.h"

namespace sinew {
namespace {

template <typename Value>
void ForeseeWrite(const InputColumn<Value>& input, const PendingWrite& write, const Layout& layout,
                  const CacheLine* memory, Prefetcher& ahead) {
  if (!layout.IsHot(input.column.line) && layout.Has(input.column.line, memory)) {
    if (input.bones == nullptr || input.bones->covers_all()) {
      ahead.Add(memory, input.column, input.items_in_row());
    } else {
      for (size_t i = 0; i < input.bones->size(); ++i)
        ahead.Add(memory, input.column[(*input.bones)[i]]);
    }
  }
  if (input.bytes.empty()) return;
  const size_t row_bytes = input.row_bytes();
  if (write.in_order) return ahead.Add(&input.bytes[write.rows[0] * row_bytes], kLanes * row_bytes);
  for (const size_t lane : write.lanes) {
    const char* row = &input.bytes[write.rows[lane] * row_bytes];
    // A short row costs more to list than to ask for.
    row_bytes < sizeof(CacheLine) ? Prefetch(row) : ahead.Add(row, row_bytes);
  }
}

template <typename Value>
void ForeseePart(Column<Value> first, const BonePath& bones, size_t nodes, const CacheLine* memory,
                 Prefetcher& ahead) {
  if (4 * bones.size() > 3 * nodes) return ahead.Add(memory, first, nodes);
  for (const BoneIndex bone : bones) ahead.Add(memory, first[Number(bone)]);
}

}  // namespace

void ForeseeInputs(const Schema& schema, const Batch& batch, Prefetcher& ahead) {
  const CacheLine* memory = batch.memory.data();
  for (const PendingWrite& write : batch.pending_writes) {
    for (const AnyInputColumn& column : write.block->columns) {
      std::visit(
          [&](const auto& typed) { ForeseeWrite(typed, write, schema.layout, memory, ahead); },
          column);
    }
  }
  for (const Layout::Lines& run : schema.layout.hot_lines()) {
    ahead.Add(memory + run.first, run.count * sizeof(CacheLine));
  }
  if (!batch.due) return;
  ahead.Add(batch.scaled.data(), batch.scaled.size());
  ahead.Add(batch.turned.data(), batch.turned.size() * sizeof(BoneIndex));
  ahead.Add(batch.shifted.data(), batch.shifted.size() * sizeof(BoneIndex));
}

void ForeseeOutputs(const Schema& schema, const Batch& batch, Prefetcher& ahead) {
  const CacheLine* memory = batch.memory.data();
  const size_t nodes = schema.skeleton.node_count();
  if ((batch.stale & kRotations) != 0) {
    ahead.Add(memory, schema.output.rotations, nodes);
  } else {
    ForeseePart(schema.output.rotations, batch.turned, nodes, memory, ahead);
  }
  ForeseePart(schema.output.translations, batch.shifted, nodes, memory, ahead);

  // Most batches have one block. The rows of any other are left to come when they are written.
  const ResultColumns* columns = batch.results[0].columns;
  if (columns == nullptr) return;
  const size_t rotations =
      columns->bones[Part::kRotation].size() * BytesOf(batch.results[0].plan->packing);
  const size_t translations = columns->bones[Part::kTranslation].size() * sizeof(Vec3f);
  const size_t scales = columns->bones[Part::kScale].size() * sizeof(Vec3f);
  // The root and the hips, which are what moves, come first.
  const size_t shifted = batch.shifted.empty() ? 0 : std::min(translations, 2 * sizeof(Vec3f));
  for (size_t lane = 0, end = 1; lane < batch.count; lane = end++) {
    if (batch.results[lane].columns != columns) continue;
    const size_t row = batch.results[lane].row;
    while (end < batch.count && batch.results[end].row == row + end - lane &&
           batch.results[end].columns == columns) {
      ++end;
    }
    ahead.Add((*columns)["rotation"] + row * rotations, (end - lane) * rotations);
    if (batch.results_are_new) {
      ahead.Add((*columns)["translation"] + row * translations, (end - lane) * translations);
      ahead.Add((*columns)["scale"] + row * scales, (end - lane) * scales);
      continue;
    }
    for (size_t i = row; shifted > 0 && i < row + end - lane; ++i) {
      ahead.Add((*columns)["translation"] + i * translations, shifted);
    }
  }
}

}  // namespace sinew

#include "solvers/scene/output/checksum.h"

namespace sinew {

Rows<uint64_t> PoseChecksums(const Schema& schema, const CacheLine* batch) {
  Rows<uint64_t> sums{};
  const auto stir = [&](auto first, size_t count) {
    Stir(schema.layout.Source(first.line, batch) + first.line, count * first.kLines, sums);
  };
  const size_t nodes = schema.skeleton.node_count();
  stir(schema.output.rotations, nodes);
  stir(schema.output.translations, nodes);
  stir(schema.output.scales, nodes);
  stir(schema.world_root.rotation, 1);
  stir(schema.world_root.scale, 1);
  for (size_t lane = 0; lane < kLanes; ++lane) {
    uint64_t sum = sums.Get(lane);
    for (const auto& axis : schema.world_root.position.In(batch).row) {
      sum = Scrambled(sum ^ std::bit_cast<uint64_t>(axis[lane]));
    }
    sums.Set(lane, sum == 0 ? 1 : sum);
  }
  return sums;
}

}  // namespace sinew

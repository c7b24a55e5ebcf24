// Applies Block messages: many sessions' updates as columns of bytes.
#pragma once

#include <vector>

#include "sinew/v1/tick.pb.h"
#include "solvers/scene/patch.h"

namespace sinew {

// One is reused for every block, so that it stops allocating.
class BlockReader {
 public:
  BlockReader(Population& population, Anchors& anchors, const Limits& limits, Problems& problems)
      : population_(population),
        anchors_(anchors),
        limits_(limits),
        problems_(problems),
        shared_(population, limits, problems) {}

  void Apply(const v1::Block& block, const Path& path);

  // One session's row of the message.
  struct Row {
    size_t number;
    uint64_t id;
    Place* place;
    Group* group;  // The one that it is in, or is moving to.
    Lane lane{};
    bool bad = false;
  };

 private:
  void ApplyEntities(const v1::Block::Entities& entities, const Path& path);
  bool FindRows(const v1::Block& block, const Path& path);
  void ApplyToGroup(const v1::Block& block, std::span<Row> rows, const Path& path);

  Population& population_;
  Anchors& anchors_;
  const Limits& limits_;
  Problems& problems_;
  Patch shared_;
  std::vector<Row> rows_;
};

}  // namespace sinew

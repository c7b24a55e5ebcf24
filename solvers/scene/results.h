// Writes sessions' results into a frame. The frame is overwritten in place, so that a steady scene
// allocates nothing.
#pragma once

#include <deque>
#include <span>

#include "sinew/v1/frame.pb.h"
#include "solvers/scene/population.h"

namespace sinew {

// The bytes of one ResultBlock's columns.
struct ResultColumns {
  char* rotations;
  char* translations;
  char* scales;
  char* world_positions;
  char* world_rotations;
  char* world_scales;
  char* root_positions;  // Null if no session of the block stands on the ground.
};

class ResultLayout {
 public:
  struct Entry {
    uint64_t id;
    const Group* group;
    Session* session;
    bool stands;
  };

  // Makes room in `frame` for each session, by rising id, and tells the session where.
  void Arrange(const Population& population, const Limits& limits, v1::Frame& frame);
  // The same, for these sessions alone.
  void Arrange(std::span<Entry> entries, const Limits& limits, v1::Frame& frame);
  // Reports the sessions that there was no room for.
  void ReportLeftOut(const Limits& limits, Problems& problems) const;

 private:
  std::deque<ResultColumns> columns_;
  std::vector<Entry> everyone_;
  uint64_t left_out_ = 0;
  uint64_t first_left_out_ = 0;
};

// Writes the results of a block that has been solved. Threads may do different blocks at once.
void WriteResults(const Rig& rig, const Block& block, const BlockView& solved);

}  // namespace sinew

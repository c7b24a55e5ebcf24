// What a history keeps of one tick. Nothing in it depends on lanes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "solvers/hitboxes/blended_hitboxes.h"

namespace sinew {

// How a session came to be where a record has it. SavedHistory holds these numbers.
enum class BodyArrival : uint8_t {
  kUnplaced = 0,  // It has had no update yet, or its scales are extreme. Its numbers are 0.
  kJumped = 1,    // By a spawn, a teleport or a change of rig.
  kMoved = 2,
};

struct TickRecord {
  // A session that has hitboxes.
  struct Body {
    uint64_t id = 0;
    Vec3d root;
    Vec3f low;  // With `high`: see PlacedRows.
    Vec3f high;
    size_t first_number = 0;
    uint32_t list = 0;
    BodyArrival arrival = BodyArrival::kUnplaced;
  };

  // An entity that carries ground.
  struct Platform {
    uint64_t name = 0;  // Its NameHash.
    Transformd frame;
  };

  std::vector<std::shared_ptr<const HitboxList>> lists;
  std::vector<Body> bodies;         // By rising id.
  std::vector<float> numbers;       // Theirs, in the same order.
  std::vector<Platform> platforms;  // By rising name.
};

// What a record will hold.
struct RecordShape {
  std::vector<std::shared_ptr<const HitboxList>> lists;
  size_t bodies = 0;
  size_t numbers = 0;
  size_t platforms = 0;
};

}  // namespace sinew

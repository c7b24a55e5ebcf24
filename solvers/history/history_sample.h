// A scene's hitboxes and platforms at one time, on a tick or between two.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "solvers/history/history_record.h"
#include "solvers/history/linear_bvh.h"

namespace sinew {

// Where sessions are after one tick, up to the next and on it. So each tick is indexed once.
struct MotionIndex {
  static constexpr uint32_t kNoBody = std::numeric_limits<uint32_t>::max();

  // A session's bodies in the two records. One that jumped has a track for each.
  struct Track {
    uint64_t id;
    uint32_t before;
    uint32_t after;
  };

  void Build(const TickRecord& before, const TickRecord& after, LinearBvh::Workspace& workspace);

  std::vector<Track> tracks;  // By rising id.
  LinearBvh tree;             // Of the space that each track covers.
};

struct SessionHit {
  RayHit hit;  // See sweep.h.
  uint64_t session;
  const std::string* hitbox;
};

// It lasts until its history changes.
class HistorySample {
 public:
  // On the tick of `record`.
  HistorySample(const TickRecord& record, const MotionIndex& index)
      : after_(record), index_(index) {}
  // Strictly between two ticks. `index` is the second one's.
  HistorySample(const TickRecord& before, const TickRecord& after, double fraction,
                const MotionIndex& index)
      : before_(&before), after_(after), fraction_(fraction), index_(index) {}

  // Of sessions at the same distance, that with the lowest id. It adds the boxes and the
  // hitboxes that it tested to `work`.
  std::optional<SessionHit> Sweep(const Ray& ray, double radius, std::span<const uint64_t> ignored,
                                  uint64_t& work) const;
  // Both are nothing if it was not there.
  std::optional<BlendedHitboxes> FindSession(uint64_t id) const;
  std::optional<Transformd> FindPlatform(uint64_t name) const;

 private:
  std::optional<BlendedHitboxes> HitboxesOn(const MotionIndex::Track& track) const;

  const TickRecord* before_ = nullptr;
  const TickRecord& after_;
  double fraction_ = 0;
  const MotionIndex& index_;
};

}  // namespace sinew

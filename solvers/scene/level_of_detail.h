// Level of detail: how often each session updates. It depends on ticks alone, never on the clock.
#pragma once

#include <vector>

#include "sinew/v1/animation.pb.h"
#include "solvers/batch/batch_view.h"
#include "solvers/core/schema.h"
#include "solvers/scene/periods.h"

namespace sinew {

inline constexpr Range kLevelRange = {-1, 255, true};

inline Range PeriodRange(const Limits& limits) {
  return {0, static_cast<double>(limits.update_period), true};
}

class LevelOfDetail {
 public:
  LevelOfDetail(const v1::LevelOfDetail& settings, const Limits& limits, const Path& path,
                Problems& problems);

  // Those that its levels can give a session.
  Periods periods() const;

  // Once in a tick, before any batch is measured.
  void FindObservers(const Anchors& anchors);
  // Sets the levels of sessions that are updating. Returns whether any changed.
  bool Measure(const DetailColumns& columns, const BatchView& batch) const;
  uint32_t PeriodOf(const DetailColumns& columns, Lane session) const;

 private:
  struct Band {
    // Squared distances: to stay in it, and to come into it from nearer.
    double staying;
    double entering;
    uint32_t period;
  };

  std::vector<Band> bands_;
  std::vector<AnchorKey> observers_;
  std::vector<Vec3d> positions_;  // Of the observers that exist.
};

}  // namespace sinew

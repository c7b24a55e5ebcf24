#include "solvers/scene/level_of_detail.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

uint32_t ReadBandPeriod(uint32_t period, const Limits& limits, const Path& path,
                        Problems& problems) {
  if (!problems.WithinLimit(period, limits.update_period, "update_period", path)) return 1;
  return static_cast<uint32_t>(
      ReadNumber(period, {1, std::max(PeriodRange(limits).max, 1.0), true}, path, problems));
}

}  // namespace

LevelOfDetail::LevelOfDetail(const v1::LevelOfDetail& settings, const Limits& limits,
                             const Path& path, Problems& problems) {
  if (!problems.WithinLimit(static_cast<uint64_t>(settings.observers_size()), limits.observers,
                            "observers", path.Field("observers"))) {
    return;
  }
  for (int i = 0; i < settings.observers_size(); ++i) {
    CheckName(settings.observers(i), limits, path.Item("observers", i), problems);
    observers_.push_back({NameHash(settings.observers(i))});
  }
  positions_.reserve(observers_.size());

  const double margin = settings.has_margin() ? ReadNumber(settings.margin(), kUnitRange,
                                                           path.Field("margin"), problems)
                                              : 0.05;
  double before = 0;
  for (int i = 0; i < settings.bands_size(); ++i) {
    const Path at = path.Item("bands", i);
    if (i >= kLevelRange.max) {
      problems.Error(code::kOutOfRange, at,
                     absl::StrCat("levels end at ", i, "; merge some bands"));
      return;
    }
    const double distance = ReadNumber(settings.bands(i).from_distance(), {0, kPositionRange.max},
                                       at.Field("from_distance"), problems);
    if (distance <= before) {
      problems.Error(
          code::kOutOfRange, at.Field("from_distance"),
          absl::StrCat(distance, " is not beyond ", before, "; list bands from near to far"));
    }
    before = distance;
    const uint32_t period =
        ReadBandPeriod(settings.bands(i).period(), limits, at.Field("period"), problems);
    const double beyond = distance * (1 + margin);
    bands_.push_back({distance * distance, beyond * beyond, period});
  }
}

Periods LevelOfDetail::periods() const {
  Periods periods;
  for (const Band& band : bands_) periods.Add(band.period);
  return periods;
}

void LevelOfDetail::FindObservers(const Anchors& anchors) {
  positions_.clear();
  if (bands_.empty()) return;
  for (const AnchorKey& key : observers_) {
    if (const Transformd* observer = anchors.Find(key)) positions_.push_back(observer->translation);
  }
}

bool LevelOfDetail::Measure(const DetailColumns& columns, const BatchView& batch) const {
  const auto& given = batch[columns.given_level].row[0];
  auto& levels = batch[columns.level].row[0];
  if (positions_.empty()) {
    int changes = 0;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const auto level = static_cast<float>(std::max(given[lane], 0));
      changes += level != levels[lane] ? 1 : 0;
      levels[lane] = level;
    }
    return changes > 0;
  }

  Rows<double> nearest;
  nearest.Fill(std::numeric_limits<double>::max());
  for (const Vec3d& observer : positions_) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Vec3d offset = batch.root.position.Get(lane) - observer;
      nearest.Set(lane, std::min(nearest.Get(lane), Dot(offset, offset)));
    }
  }
  bool changed = false;
  for (const size_t lane : batch.live) {
    float level = 0;
    for (const Band& band : bands_) {
      if (nearest.Get(lane) < (level < levels[lane] ? band.staying : band.entering)) break;
      ++level;
    }
    if (given[lane] >= 0) level = static_cast<float>(given[lane]);
    changed = changed || level != levels[lane];
    levels[lane] = level;
  }
  return changed;
}

uint32_t LevelOfDetail::PeriodOf(const DetailColumns& columns, Lane session) const {
  if (const uint32_t given = session.Get(columns.given_period); given != 0) return given;
  const int32_t given = session.Get(columns.given_level);
  const size_t level = std::min(
      given >= 0 ? static_cast<size_t>(given) : static_cast<size_t>(session.Get(columns.level)),
      bands_.size());
  return level == 0 ? 1 : bands_[level - 1].period;
}

}  // namespace sinew

#include "tools/importers/clips/keys.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "solvers/format/quote.h"

namespace sinew {

float ClipSeconds(const v1::Clip& clip) {
  if (clip.has_seconds()) return clip.seconds();
  float seconds = 0;
  const auto reach = [&](const v1::Clip::Keys& keys) {
    for (const float time : keys.times()) seconds = std::max(seconds, time);
  };
  for (const v1::Clip::Track& track : clip.tracks()) {
    for (const auto* keys : {&track.translation(), &track.rotation(), &track.scale()}) reach(*keys);
  }
  for (const v1::Clip::Curve& curve : clip.curves()) reach(curve.keys());
  return seconds;
}

std::string ClipLine(const v1::Clip& clip) {
  return absl::StrFormat("%9.3f  %s", ClipSeconds(clip), Printable(clip.name()));
}

bool AreValidKeys(const v1::Clip::Keys& keys, int width) {
  const auto& times = keys.times();
  return !times.empty() &&
         keys.values_size() == int64_t{times.size()} * width * (IsCubic(keys) ? 3 : 1) &&
         std::ranges::all_of(times, [](float time) { return std::isfinite(time); }) &&
         std::ranges::is_sorted(times);
}

void CollapseIfConstant(v1::Clip::Keys& keys) {
  if (keys.times().empty() || IsCubic(keys)) return;
  const auto& values = keys.values();
  const int width = values.size() / keys.times_size();
  if (!std::equal(values.begin() + width, values.end(), values.begin())) return;
  v1::Clip::Keys one;
  one.add_times(0);
  one.mutable_values()->Add(values.begin(), values.begin() + width);
  keys.Swap(&one);
}

bool IsCubic(const v1::Clip::Keys& keys) { return keys.interpolation() == v1::Clip::CUBIC; }

}  // namespace sinew

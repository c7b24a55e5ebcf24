#include "tools/viewer/clip_keys.h"

#include <algorithm>

namespace sinew::viewer {
namespace {

float LastTime(const v1::Clip::Keys& keys) {
  return keys.times().empty() ? 0 : keys.times(keys.times_size() - 1);
}

float LengthOf(const v1::Clip& clip) {
  if (clip.has_seconds()) return clip.seconds();
  float seconds = 0;
  for (const v1::Clip::Track& track : clip.tracks()) {
    seconds = std::max({seconds, LastTime(track.translation()), LastTime(track.rotation()),
                        LastTime(track.scale())});
  }
  for (const v1::Clip::Curve& curve : clip.curves()) {
    seconds = std::max(seconds, LastTime(curve.keys()));
  }
  return seconds;
}

}  // namespace

void StripKeys(v1::Rig& rig) {
  for (v1::Clip& clip : *rig.mutable_clips()) {
    clip.set_seconds(LengthOf(clip));
    clip.clear_tracks();
    clip.clear_curves();
  }
}

void StripKeys(v1::Scene& scene) {
  for (auto& [name, rig] : *scene.mutable_rigs()) StripKeys(rig);
}

void RestoreKeys(const v1::Scene& whole, const std::string& name, v1::Rig& rig) {
  const auto source = whole.rigs().find(name);
  if (source == whole.rigs().end() || rig.clips().empty()) return;
  *rig.mutable_clips() = source->second.clips();
}

}  // namespace sinew::viewer

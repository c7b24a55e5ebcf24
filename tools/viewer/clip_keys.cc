#include "tools/viewer/clip_keys.h"

#include <algorithm>

#include "tools/importers/clips/keys.h"

namespace sinew::viewer {

void StripKeys(v1::Rig& rig) {
  for (v1::Clip& clip : *rig.mutable_clips()) {
    clip.set_seconds(ClipSeconds(clip));
    clip.clear_tracks();
    clip.clear_curves();
  }
}

void StripKeys(v1::Scene& scene) {
  for (auto& [name, rig] : *scene.mutable_rigs()) StripKeys(rig);
}

void RestoreKeys(const v1::Scene& whole, const std::string& name, v1::Rig& rig) {
  const auto source = whole.rigs().find(name);
  if (source == whole.rigs().end()) return;
  const auto& clips = source->second.clips();
  for (v1::Clip& clip : *rig.mutable_clips()) {
    const auto full = std::ranges::find(clips, clip.name(), &v1::Clip::name);
    if (clip.tracks().empty() && full != clips.end()) clip = *full;
  }
}

}  // namespace sinew::viewer

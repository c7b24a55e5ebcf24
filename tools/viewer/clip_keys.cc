#include "tools/viewer/clip_keys.h"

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
  if (source == whole.rigs().end() || rig.clips().empty()) return;
  *rig.mutable_clips() = source->second.clips();
}

}  // namespace sinew::viewer

#include "tools/importers/clips/still_tracks.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tools/importers/clips/keys.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

constexpr double kStill = 1e-5;

// A body that stands far from its root is no larger for that, so its bones' lengths bound its size.
double SizeOfBody(const RestSkeleton& skeleton) {
  constexpr double kMostBonesAcross = 100;
  std::vector<double> lengths;
  for (size_t bone = 0; bone < skeleton.size(); ++bone) {
    const auto parent = skeleton.Parent(bone);
    const double length = parent ? skeleton.Between(*parent, bone).norm() : 0;
    if (length > 0) lengths.push_back(length);
  }
  if (lengths.empty()) return 0;
  const auto median = lengths.begin() + (std::ssize(lengths) - 1) / 2;
  std::ranges::nth_element(lengths, median);
  return std::min(skeleton.extent(), kMostBonesAcross * *median);
}

// Whether `measure` takes every key's difference from `rest` to a vector no longer than `most`. A
// spline's slope counts for as far as it would go by the key beside it.
bool StaysNear(const v1::Clip::Keys& keys, const Eigen::Vector3d& rest,
               const Eigen::Matrix3d& measure, double most) {
  if (!AreValidKeys(keys, 3)) return false;
  const auto value = [&](int i) {
    return Eigen::Vector3f(&keys.values()[3 * i]).cast<double>().eval();
  };
  const auto is_small = [&](const Eigen::Vector3d& v) { return (measure * v).norm() <= most; };
  // Keys are floats, and can come no nearer than this.
  const Eigen::Vector3d rounded = rest.cast<float>().cast<double>();
  for (int key = 0; key < keys.times_size(); ++key) {
    if (!is_small(value(IsCubic(keys) ? 3 * key + 1 : key) - rounded)) return false;
    if (!IsCubic(keys) || key == 0) continue;
    const double seconds = keys.times(key) - keys.times(key - 1);
    if (!is_small(seconds * value(3 * key - 1)) || !is_small(seconds * value(3 * key)))
      return false;
  }
  return true;
}

}  // namespace

void DropStillTracks(int first_clip, v1::Rig& rig) {
  if (first_clip >= rig.clips_size()) return;
  const RestSkeleton skeleton(rig);
  const double size = SizeOfBody(skeleton);
  std::unordered_map<std::string_view, int> bones;
  for (int i = 0; i < rig.bones_size(); ++i) bones.emplace(rig.bones(i).name(), i);

  const auto drop_still_parts = [&](int bone, v1::Clip::Track& track) {
    const v1::Transform& rest = rig.bones(bone).rest();
    Eigen::Matrix3d to_character = Eigen::Matrix3d::Identity();
    if (const auto parent = skeleton.Parent(bone)) to_character = skeleton.Frame(*parent).linear();
    // Below a bone that is hidden at rest, by a scale near 0, any motion would seem to be none.
    const Eigen::Vector3d place = VectorOf(rest.translation());
    const bool is_hidden = to_character.norm() < kStill * skeleton.Frame(0).linear().norm();
    if (!is_hidden && StaysNear(track.translation(), place, to_character, kStill * size)) {
      track.clear_translation();
    }
    const Eigen::Vector3d scale =
        rest.has_scale() ? VectorOf(rest.scale()) : Eigen::Vector3d::Ones();
    if (StaysNear(track.scale(), scale, Eigen::Matrix3d::Identity(), kStill * scale.norm())) {
      track.clear_scale();
    }
  };
  for (int i = first_clip; i < rig.clips_size(); ++i) {
    v1::Clip& clip = *rig.mutable_clips(i);
    clip.set_seconds(ClipSeconds(clip));
    auto& tracks = *clip.mutable_tracks();
    for (v1::Clip::Track& track : tracks) {
      const auto bone = bones.find(track.bone());
      if (bone != bones.end()) drop_still_parts(bone->second, track);
    }
    const auto is_empty = [](const v1::Clip::Track& track) {
      return !track.has_translation() && !track.has_rotation() && !track.has_scale();
    };
    tracks.erase(std::remove_if(tracks.begin(), tracks.end(), is_empty), tracks.end());
  }
}

}  // namespace sinew

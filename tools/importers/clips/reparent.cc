#include "tools/importers/clips/reparent.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/sampling.h"
#include "tools/importers/gltf/matrix.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

using BoneChain = std::vector<const v1::Bone*>;

struct ReparentedKey {
  float time;
  Eigen::Vector3d translation;
  Eigen::Quaterniond rotation;
  Eigen::Vector3d scale;
};

// The track of one bone in the space of another, over one clip.
class ReparentedTrack {
 public:
  ReparentedTrack(const BoneChain& to_bone, const BoneChain& to_parent, const v1::Clip& clip,
                  double extent)
      : bone_(to_bone, clip), parent_(to_parent, clip), extent_(extent) {}

  v1::Transform TransformAt(float time) const {
    Eigen::Affine3d local = parent_.FrameAt(time).inverse() * bone_.FrameAt(time);
    // A parent that is scaled to nothing has no space to be in.
    if (!local.matrix().cast<float>().allFinite()) local.setIdentity();
    return DecomposeMatrix(std::span<const double, 16>(local.data(), 16)).transform;
  }

  // The times of the keys that bear on it, in order.
  std::vector<float> Times() const {
    std::vector<float> times;
    bone_.ListTimes(times);
    parent_.ListTimes(times);
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
  }

  // Adds keys up to the next of those times, and returns how many.
  size_t ExtendTo(float time) {
    const size_t before = keys_.size();
    const ReparentedKey next = KeyAt(time);
    if (keys_.empty()) {
      keys_.push_back(next);
    } else if (const ReparentedKey just_before = KeyAt(std::nextafter(time, -1.0F));
               Near(just_before, next)) {
      Approach(next, kMostSplits);
    } else {  // A step.
      Approach(just_before, kMostSplits);
      keys_.push_back(next);
    }
    return keys_.size() - before;
  }

  void Write(v1::Clip::Track& track) const {
    for (const ReparentedKey& key : keys_) {
      AddKey(key.time, key.translation, *track.mutable_translation());
      AddKey(key.time, key.rotation, *track.mutable_rotation());
      const bool same_scale = key.scale.isApprox(keys_[0].scale, 1e-5);
      AddKey(key.time, same_scale ? keys_[0].scale : key.scale, *track.mutable_scale());
    }
    for (auto* keys :
         {track.mutable_translation(), track.mutable_rotation(), track.mutable_scale()}) {
      CollapseIfConstant(*keys);
    }
  }

 private:
  static constexpr int kMostSplits = 7;

  ReparentedKey KeyAt(float time) const {
    const v1::Transform local = TransformAt(time);
    return {time, VectorOf(local.translation()), RotationOf(local.rotation()),
            VectorOf(local.scale())};
  }

  bool Near(const ReparentedKey& a, const ReparentedKey& b) const {
    constexpr double kHalfAngle = 1.7e-4;
    const double unit = parent_.FrameAt(a.time).linear().colwise().norm().maxCoeff();
    return (a.rotation.conjugate() * b.rotation).vec().norm() <= kHalfAngle &&
           unit * (a.translation - b.translation).norm() <= 1e-4 * extent_ &&
           a.scale.isApprox(b.scale, 1e-4);
  }

  // Whether a straight line from the last key to `to` is right, so far along.
  bool LineHolds(const ReparentedKey& to, double part) const {
    const ReparentedKey& from = keys_.back();
    const auto time = static_cast<float>(std::lerp(double{from.time}, double{to.time}, part));
    return Near(KeyAt(time), {time, from.translation + part * (to.translation - from.translation),
                              SlerpByHalving(from.rotation, to.rotation, part),
                              from.scale + part * (to.scale - from.scale)});
  }

  void Approach(const ReparentedKey& to, int splits) {
    // An S-shaped path crosses the line halfway, so that is not the place to look.
    if (splits == 0 || (LineHolds(to, 0.4) && LineHolds(to, 0.75))) return keys_.push_back(to);
    Approach(KeyAt((keys_.back().time + to.time) / 2), splits - 1);
    Approach(to, splits - 1);
  }

  AnimatedChain bone_;
  AnimatedChain parent_;
  double extent_;
  std::vector<ReparentedKey> keys_;
};

v1::Clip::Track& EmptiedTrack(const std::string& bone, v1::Clip& clip) {
  const auto found = std::ranges::find(*clip.mutable_tracks(), bone, &v1::Clip::Track::bone);
  v1::Clip::Track& track = found != clip.mutable_tracks()->end() ? *found : *clip.add_tracks();
  track.Clear();
  track.set_bone(bone);
  return track;
}

}  // namespace

absl::Status Reparent(const std::string& bone, const std::string& parent, ClipChoice& choice,
                      ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  BoneChain to_bone = PathFromRoot(rig, bone);
  BoneChain to_parent = PathFromRoot(rig, parent);
  // What carries them both moves neither in the other's space.
  const auto [below_fork, other_below_fork] = std::ranges::mismatch(to_bone, to_parent);
  const BoneChain shared(to_bone.begin(), below_fork);
  to_bone.erase(to_bone.begin(), below_fork);
  to_parent.erase(to_parent.begin(), other_below_fork);
  const v1::Clip at_rest;
  const double extent =
      RestSkeleton(rig).extent() /
      AnimatedChain(shared, at_rest).FrameAt(0).linear().colwise().norm().maxCoeff();

  for (v1::Clip& clip : *rig.mutable_clips()) {
    ReparentedTrack track(to_bone, to_parent, clip, extent);
    const std::vector<float> times = track.Times();
    // Each key counts once for each bone that goes into it, which bounds the work too.
    for (const float time : times) {
      const size_t keys =
          track.ExtendTo(time) * std::max<size_t>(3, to_bone.size() + to_parent.size());
      if (absl::Status spent = choice.Spend(keys, PlaceInFile(imported.file)); !spent.ok()) {
        return spent;
      }
    }
    if (times.empty()) continue;
    clip.set_seconds(ClipSeconds(clip));
    track.Write(EmptiedTrack(bone, clip));
  }

  v1::Transform rest = ReparentedTrack(to_bone, to_parent, at_rest, extent).TransformAt(0);
  v1::Bone& moved = *std::ranges::find(*rig.mutable_bones(), bone, &v1::Bone::name);
  moved.set_parent(parent);
  *moved.mutable_rest() = std::move(rest);
  return absl::OkStatus();
}

}  // namespace sinew

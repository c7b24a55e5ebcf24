#include "tools/importers/root_motion/in_place.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "solvers/format/quote.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/sampling.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

using Eigen::Vector3d;

// A bone that a clip slides along the floor. Its places are in character space, at height 0.
class FloorTrack {
 public:
  // `to_character` is from the space of the bone's parent.
  FloorTrack(const v1::Bone& bone, v1::Clip::Keys& keys, const Eigen::Matrix3d& to_character,
             const Vector3d& up)
      : keys_(&keys),
        to_floor_((Eigen::Matrix3d::Identity() - up * up.transpose()) * to_character),
        to_local_(to_character.inverse()),
        rest_(to_floor_ * VectorOf(bone.rest().translation())) {}

  bool CanSlide() const { return to_local_.allFinite(); }
  double start() const { return keys_->times(0); }
  double seconds() const { return keys_->times(keys_->times_size() - 1) - start(); }
  const auto& times() const { return keys_->times(); }
  // From where it is at rest.
  Vector3d At(double time) const { return to_floor_ * VectorAt(*keys_, time) - rest_; }
  Vector3d Drift() const { return At(start() + seconds()) - At(start()); }

  double Reach() const {
    double reach = 0;
    for (const float time : times()) reach = std::max(reach, At(time).norm());
    return reach;
  }

  // `travel` gives a place for a time.
  template <typename Travel>
  void Subtract(const Travel& travel) {
    const auto subtract = [&](int element, const Vector3d& amount) {
      const Vector3d local = to_local_ * amount;
      for (int i = 0; i < 3; ++i) {
        float& value = (*keys_->mutable_values())[3 * element + i];
        value = static_cast<float>(value - local[i]);
      }
    };
    for (int key = 0; key < keys_->times_size(); ++key) {
      const double time = keys_->times(key);
      if (keys_->interpolation() != v1::Clip::CUBIC) {
        subtract(key, travel.At(time));
        continue;
      }
      constexpr double kStep = 1e-3;
      const Vector3d slope = (travel.At(time + kStep) - travel.At(time - kStep)) / (2 * kStep);
      subtract(3 * key, slope);
      subtract(3 * key + 1, travel.At(time));
      subtract(3 * key + 2, slope);
    }
  }

 private:
  v1::Clip::Keys* keys_;
  Eigen::Matrix3d to_floor_;
  Eigen::Matrix3d to_local_;
  Vector3d rest_;
};

// Where a root would go to carry the body: at a steady speed from its start to its end. If that
// leaves it more than `sway` off, as stops and bends do, the root follows its mean over a stride.
class FloorTravel {
 public:
  FloorTravel(const FloorTrack& body, double sway) : body_(body), start_(body.start()) {
    if (body.seconds() > 0) velocity_ = body.Drift() / body.seconds();
    const Vector3d first = body.At(start_);
    const auto strays = [&](float time) { return (OffLine(time) - first).norm() > sway; };
    if (std::ranges::any_of(body.times(), strays)) TabulateMeans();
    if (means_.empty()) {
      if (first.norm() > sway) offset_ = first;
    } else if (means_[0].norm() <= sway) {
      offset_ = -means_[0];
    }
  }

  const Vector3d& velocity() const { return velocity_; }

  Vector3d At(double time) const {
    Vector3d place = offset_ + velocity_ * (time - start_);
    if (means_.empty()) return place;
    const double step = (time - start_) / step_seconds_;
    const auto before = static_cast<int64_t>(std::clamp(std::floor(step), -1.0, 1e15));
    const double part = step - std::floor(step);
    return place + (1 - part) * means_[Wrapped(before)] + part * means_[Wrapped(before + 1)];
  }

  // Adds it to what the clip has had taken out before.
  void Record(v1::Clip& clip) const {
    const v1::Clip::Keys& before = clip.travel();
    const bool adds = AreValidKeys(before, 3);
    std::set<float> times = {*body_.times().begin(), *body_.times().rbegin()};
    if (!means_.empty()) times.insert(body_.times().begin(), body_.times().end());
    if (adds) times.insert(before.times().begin(), before.times().end());
    v1::Clip::Keys keys;
    for (const float time : times) {
      AddKey(time, adds ? Vector3d(At(time) + VectorAt(before, time)) : At(time), keys);
    }
    if (std::ranges::count(keys.values(), 0.0F) == keys.values_size()) return;
    *clip.mutable_travel() = std::move(keys);
  }

 private:
  Vector3d OffLine(double time) const { return body_.At(time) - velocity_ * (time - start_); }

  // What is off the line ends as it starts, so it can be taken as a loop.
  size_t Wrapped(int64_t step) const {
    return static_cast<size_t>((step % steps_ + steps_) % steps_);
  }

  void TabulateMeans() {
    constexpr double kStrideSeconds = 1;
    if (body_.seconds() <= kStrideSeconds) return;
    steps_ = std::max<int64_t>(body_.times().size(), 64);
    step_seconds_ = body_.seconds() / static_cast<double>(steps_);
    std::vector<Vector3d> places;
    for (int64_t i = 0; i < steps_; ++i) {
      places.push_back(OffLine(start_ + static_cast<double>(i) * step_seconds_));
    }
    const auto half = static_cast<int64_t>(kStrideSeconds / 2 / step_seconds_);
    Vector3d sum = Vector3d::Zero();
    for (int64_t i = -half; i <= half; ++i) sum += places[Wrapped(i)];
    for (int64_t i = 0; i < steps_; ++i) {
      means_.emplace_back(sum / static_cast<double>(2 * half + 1));
      sum += places[Wrapped(i + half + 1)] - places[Wrapped(i - half)];
    }
  }

  const FloorTrack& body_;
  double start_;
  Vector3d velocity_ = Vector3d::Zero();
  Vector3d offset_ = Vector3d::Zero();
  int64_t steps_ = 0;
  double step_seconds_ = 0;
  std::vector<Vector3d> means_;
};

struct FloorTracks {
  std::vector<FloorTrack> trunk;  // One of these carries the body.
  std::vector<FloorTrack> loose;  // Nothing that slides carries these, such as a prop or a control.
};

FloorTracks FloorTracksOf(const v1::Rig& rig, v1::Clip& clip) {
  std::set<std::string> trunk;
  if (const auto hips = rig.roles().find("hips"); hips != rig.roles().end()) {
    for (const v1::Bone* bone : PathFromRoot(rig, hips->second)) trunk.insert(bone->name());
  }
  std::map<std::string, v1::Clip::Track*> sliding;
  for (v1::Clip::Track& track : *clip.mutable_tracks()) {
    if (AreValidKeys(track.translation(), 3) && track.translation().times_size() > 1) {
      sliding.emplace(track.bone(), &track);
    }
  }
  FloorTracks floor_tracks;
  std::set<std::string> carried;
  std::map<std::string, Eigen::Matrix3d> spaces;  // Of parents, as the clip starts.
  for (const v1::Bone& bone : rig.bones()) {
    const auto track = sliding.find(bone.name());
    const bool is_carried = carried.contains(bone.parent());
    if (is_carried || track != sliding.end()) carried.insert(bone.name());
    if (track == sliding.end() || (is_carried && !trunk.contains(bone.name()))) continue;
    const auto [space, is_new] = spaces.try_emplace(bone.parent());
    if (is_new)
      space->second = AnimatedChain(PathFromRoot(rig, bone.parent()), clip).FrameAt(0).linear();
    const FloorTrack floor_track(bone, *track->second->mutable_translation(), space->second,
                                 UpOf(rig));
    const bool in_trunk = trunk.empty() || trunk.contains(bone.name());
    if (floor_track.CanSlide())
      (in_trunk ? floor_tracks.trunk : floor_tracks.loose).push_back(floor_track);
  }
  return floor_tracks;
}

}  // namespace

void PutClipsInPlace(ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  const double sway = 0.1 * RestSkeleton(rig).extent();
  for (v1::Clip& clip : *rig.mutable_clips()) {
    FloorTracks floor_tracks = FloorTracksOf(rig, clip);
    if (floor_tracks.trunk.empty()) continue;
    FloorTrack& body = *std::ranges::max_element(floor_tracks.trunk, {}, &FloorTrack::Reach);
    const FloorTravel travel(body, sway);
    const Vector3d drift = body.Drift();
    for (FloorTrack& other :
         rig.roles().contains("hips") ? floor_tracks.loose : floor_tracks.trunk) {
      const bool goes_along = (other.Drift() - drift).norm() < drift.norm() / 2;
      if (&other != &body && goes_along) other.Subtract(travel);
    }
    travel.Record(clip);
    body.Subtract(travel);
    if (drift.norm() > sway / 10) {
      imported.notes.push_back(absl::StrFormat("in place: %s went at %.3g units a second",
                                               Quoted(clip.name()), travel.velocity().norm()));
    }
  }
}

}  // namespace sinew

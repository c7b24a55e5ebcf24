#include "tools/importers/clips/sampling.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "tools/importers/clips/keys.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

// The two values that a time lies between, and how far. A spline gives its one value twice.
struct KeySpan {
  Eigen::Vector4d from;
  Eigen::Vector4d to;
  double part = 0;
};

KeySpan SpanAt(const v1::Clip::Keys& keys, int width, double time) {
  enum CubicPart : int8_t { kSlopeIn = -1, kValue, kSlopeOut };
  const auto read = [&](int key, CubicPart part) {
    const int first = width * (IsCubic(keys) ? 3 * key + 1 + part : key);
    Eigen::Vector4d value = Eigen::Vector4d::Zero();
    for (int i = 0; i < width; ++i) value[i] = keys.values(first + i);
    return value;
  };
  const auto& times = keys.times();
  const auto next =
      static_cast<int>(std::upper_bound(times.begin(), times.end(), time) - times.begin());
  const int last = std::max(next - 1, 0);
  const Eigen::Vector4d from = read(last, kValue);
  if (next == 0 || next == times.size() || keys.interpolation() == v1::Clip::STEP) {
    return {from, from};
  }
  const Eigen::Vector4d to = read(next, kValue);
  const double seconds = double{times[next]} - times[last];
  const double t = (time - times[last]) / seconds;
  if (!IsCubic(keys)) return {from, to, t};
  const Eigen::Vector4d value =
      from + t * t * (3 - 2 * t) * (to - from) +
      seconds * t * (1 - t) * ((1 - t) * read(last, kSlopeOut) - t * read(next, kSlopeIn));
  return {value, value};
}

}  // namespace

// Adding 0 turns -0 into 0.
void AddKey(float time, const Eigen::Vector3d& value, v1::Clip::Keys& keys) {
  keys.add_times(time);
  for (const double x : value) keys.add_values(static_cast<float>(x) + 0);
}

void AddKey(float time, const Eigen::Quaterniond& value, v1::Clip::Keys& keys) {
  keys.add_times(time);
  for (const double x : value.coeffs()) keys.add_values(static_cast<float>(x) + 0);
}

void TransformKeys(const Eigen::Matrix3d& matrix, v1::Clip::Keys& keys) {
  for (int i = 0; i + 3 <= keys.values_size(); i += 3) {
    Eigen::Map<Eigen::Vector3f> value(&(*keys.mutable_values())[i]);
    value = (matrix * value.cast<double>()).cast<float>().array() + 0;
  }
}

void ShiftKeys(const Eigen::Vector3d& shift, v1::Clip::Keys& keys) {
  for (int i = IsCubic(keys) ? 3 : 0; i + 3 <= keys.values_size(); i += IsCubic(keys) ? 9 : 3) {
    Eigen::Map<Eigen::Vector3f> value(&(*keys.mutable_values())[i]);
    value = (value.cast<double>() + shift).cast<float>();
  }
}

Eigen::Vector3d VectorAt(const v1::Clip::Keys& keys, double time) {
  const KeySpan span = SpanAt(keys, 3, time);
  return (span.from + span.part * (span.to - span.from)).head<3>();
}

Eigen::Quaterniond RotationAt(const v1::Clip::Keys& keys, double time) {
  const KeySpan span = SpanAt(keys, 4, time);
  return SlerpByHalving(Eigen::Quaterniond(span.from.normalized()),
                        Eigen::Quaterniond(span.to.normalized()), span.part);
}

Eigen::Quaterniond SlerpByHalving(Eigen::Quaterniond from, Eigen::Quaterniond to, double part) {
  // Over an arc this short, a straight line errs by under a millionth of a degree.
  constexpr double kShortArcCosine = 0.99999;
  constexpr int kMostHalvings = 9;
  if (part == 0) return from;
  if (from.dot(to) < 0) to.coeffs() *= -1;
  for (int i = 0; i < kMostHalvings && from.dot(to) < kShortArcCosine; ++i) {
    const bool first_half = part < 0.5;
    (first_half ? to : from).coeffs() = (from.coeffs() + to.coeffs()).normalized();
    part = 2 * part - (first_half ? 0 : 1);
  }
  return Eigen::Quaterniond((from.coeffs() + part * (to.coeffs() - from.coeffs())).normalized());
}

AnimatedChain::AnimatedChain(std::span<const v1::Bone* const> bones, const v1::Clip& clip) {
  std::unordered_map<std::string_view, size_t> places;
  for (const v1::Bone* bone : bones) {
    places.emplace(bone->name(), bones_.size());
    bones_.push_back({&bone->rest()});
  }
  for (const v1::Clip::Track& track : clip.tracks()) {
    const auto place = places.find(track.bone());
    if (place == places.end()) continue;
    BoneKeys& animated = bones_[place->second];
    if (AreValidKeys(track.translation(), 3)) animated.translation = &track.translation();
    if (AreValidKeys(track.rotation(), 4)) animated.rotation = &track.rotation();
    if (AreValidKeys(track.scale(), 3)) animated.scale = &track.scale();
  }
}

Eigen::Affine3d AnimatedChain::FrameAt(double time) const {
  Eigen::Affine3d frame = Eigen::Affine3d::Identity();
  for (const auto& [rest, translation, rotation, scale] : bones_) {
    frame.translate(translation != nullptr ? VectorAt(*translation, time)
                                           : VectorOf(rest->translation()));
    frame.rotate(rotation != nullptr ? RotationAt(*rotation, time) : RotationOf(rest->rotation()));
    if (scale != nullptr) {
      frame.scale(VectorAt(*scale, time));
    } else if (rest->has_scale()) {
      frame.scale(VectorOf(rest->scale()));
    }
  }
  return frame;
}

void AnimatedChain::ListTimes(std::vector<float>& times) const {
  for (const BoneKeys& animated : bones_) {
    for (const v1::Clip::Keys* keys : {animated.translation, animated.rotation, animated.scale}) {
      if (keys != nullptr) times.insert(times.end(), keys->times().begin(), keys->times().end());
    }
  }
}

std::vector<const v1::Bone*> PathFromRoot(const v1::Rig& rig, const std::string& name) {
  std::unordered_map<std::string_view, const v1::Bone*> unvisited;
  for (const v1::Bone& bone : rig.bones()) unvisited.emplace(bone.name(), &bone);
  std::vector<const v1::Bone*> path;
  for (auto bone = unvisited.extract(name); bone; bone = unvisited.extract(path.back()->parent())) {
    path.push_back(bone.mapped());
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace sinew

#include "tools/importers/fbx/fbx_takes.h"

#include <assimp/commonMetaData.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "solvers/format/quote.h"
#include "tools/importers/clips/sampling.h"

namespace sinew {
namespace {

Eigen::Vector3d ValueOfKey(const aiVectorKey& key) {
  return {key.mValue.x, key.mValue.y, key.mValue.z};
}

Eigen::Quaterniond ValueOfKey(const aiQuatKey& key) {
  return Eigen::Quaterniond(key.mValue.w, key.mValue.x, key.mValue.y, key.mValue.z).normalized();
}

// The first node that shows each kind of loss.
struct TakeLosses {
  void CheckCompensation(const FbxNode& node, const Eigen::Vector3d& parent_scale) {
    if (uncompensated != nullptr || !node.ignores_parent_scale) return;
    if (!parent_scale.cwiseAbs().isConstant(MedianScale(parent_scale), 0.01)) uncompensated = &node;
  }

  const FbxNode* unbaked = nullptr;
  const FbxNode* uncompensated = nullptr;
};

// assimp gives an axis that has no curve the value `neutral`, and not the one that was saved. In a
// file with one take, what was saved is a value of the take, so that tells the two apart.
void RestoreUnkeyedAxes(const Eigen::Vector3d& saved, float neutral, v1::Clip::Keys& keys) {
  auto& values = *keys.mutable_values();
  for (int axis = 0; axis < 3; ++axis) {
    bool keyed = false;
    for (int i = axis; i < values.size(); i += 3) keyed |= values[i] != neutral;
    for (int i = axis; i < values.size() && !keyed; i += 3)
      values[i] = static_cast<float>(saved[axis]);
  }
}

class TakeWriter {
 public:
  TakeWriter(const aiAnimation& take, bool only_take, const FbxSkeleton& skeleton, GlbWriter& glb,
             TakeLosses& losses)
      : take_(take),
        only_take_(only_take),
        skeleton_(skeleton),
        glb_(glb),
        losses_(losses),
        seconds_(std::max(0.0F, Seconds(take.mDuration))) {}

  // An animation with no name.
  GlbWriter::Json Write() && {
    for (const aiNodeAnim* channel : std::span(take_.mChannels, take_.mNumChannels)) Read(*channel);
    for (size_t node = 0; node < skeleton_.nodes().size(); ++node) WriteNode(node);
    return std::move(animation_);
  }

 private:
  float Seconds(double ticks) const {
    return static_cast<float>(ticks / take_.mTicksPerSecond) + 0;
  }

  template <typename Key>
  void Copy(const Key* keys, unsigned count, v1::Clip::Keys& to) const {
    for (const Key& key : std::span(keys, count)) AddKey(Seconds(key.mTime), ValueOfKey(key), to);
  }

  // A model with pivots has a channel for each of T, R and S, under the names of helper nodes that
  // need not exist. Any other has one channel, even if it has helper nodes too.
  void Read(const aiNodeAnim& channel) {
    const std::optional<size_t> index = skeleton_.Find(channel.mNodeName);
    if (!index) return;
    const FbxNode& node = skeleton_.nodes()[*index];
    v1::Clip::Track& track = tracks_[node.model];
    const std::string_view factor = ReadFbxName(channel.mNodeName).factor;
    if (factor.empty()) return ReadWhole(channel, node, track);
    if (factor == "Translation") {
      Copy(channel.mPositionKeys, channel.mNumPositionKeys, *track.mutable_translation());
      if (only_take_) RestoreUnkeyedAxes(node.own.translation, 0, *track.mutable_translation());
    } else if (factor == "Rotation") {
      Copy(channel.mRotationKeys, channel.mNumRotationKeys, *track.mutable_rotation());
    } else if (factor == "Scaling") {
      Copy(channel.mScalingKeys, channel.mNumScalingKeys, *track.mutable_scale());
      if (only_take_) RestoreUnkeyedAxes(node.own.scale, 1, *track.mutable_scale());
    }
  }

  // Its rotations are Rpre * R * Rpost: assimp forgets to invert Rpost.
  void ReadWhole(const aiNodeAnim& channel, const FbxNode& node, v1::Clip::Track& track) const {
    Copy(channel.mPositionKeys, channel.mNumPositionKeys, *track.mutable_translation());
    for (unsigned k = 0; k < std::min(channel.mNumRotationKeys, channel.mNumScalingKeys); ++k) {
      const FbxTransform key = FbxTransform{.rotation = ValueOfKey(channel.mRotationKeys[k]),
                                            .scale = ValueOfKey(channel.mScalingKeys[k])}
                                   .WithSignsOf(node.own.scale);
      const float time = Seconds(channel.mRotationKeys[k].mTime);
      AddKey(
          time,
          node.pivots.pre_rotation.conjugate() * key.rotation * node.pivots.post_rotation_inverse,
          *track.mutable_rotation());
      AddKey(time, key.scale, *track.mutable_scale());
    }
  }

  const v1::Clip::Track& TrackOf(const FbxNode& node) const {
    const auto found = tracks_.find(node.model);
    return found == tracks_.end() ? v1::Clip::Track::default_instance() : found->second;
  }

  FbxTransform OwnAt(const FbxNode& node, float time) const {
    const v1::Clip::Track& track = TrackOf(node);
    FbxTransform own = node.own;
    if (!track.translation().times().empty()) own.translation = VectorAt(track.translation(), time);
    if (!track.rotation().times().empty()) own.rotation = RotationAt(track.rotation(), time);
    if (!track.scale().times().empty()) own.scale = VectorAt(track.scale(), time);
    return own;
  }

  // Null unless the node's transform depends on its parent's scale.
  const FbxNode* Compensated(const FbxNode& node) const {
    return node.parent && node.ignores_parent_scale ? &skeleton_.nodes()[*node.parent] : nullptr;
  }

  // The take's two ends, and the times between them of all the keys that bear on the node.
  std::vector<float> KeyTimes(const FbxNode& node) const {
    std::vector<float> times = {0, seconds_};
    const auto add = [&](const v1::Clip::Keys& keys) {
      constexpr float kSameMoment = 1e-5F;
      for (const float time : keys.times()) {
        if (time > kSameMoment && time < seconds_ - kSameMoment) times.push_back(time);
      }
    };
    const v1::Clip::Track& track = TrackOf(node);
    for (const auto* keys : {&track.translation(), &track.rotation(), &track.scale()}) add(*keys);
    if (const FbxNode* parent = Compensated(node)) add(TrackOf(*parent).scale());
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
    return WithKeysOnCurves(node, times);
  }

  // An origin that swings about a pivot needs keys on its arc, and the inverse of a changing scale
  // is a curve too. With these steps, a straight line errs by about 1/10,000 of the value.
  std::vector<float> WithKeysOnCurves(const FbxNode& node, std::span<const float> times) const {
    constexpr double kLongestChord = 0.012;  // Between two unit quaternions.
    constexpr double kMostGrowth = 0.02;
    constexpr double kMostSteps = 128;
    const FbxNode* parent = Compensated(node);
    std::vector<float> dense = {times[0]};
    for (size_t k = 1; k < times.size(); ++k) {
      const float from = times[k - 1];
      const float to = times[k];
      double steps = 1;
      if (node.pivots.OffCentre()) {
        const double cosine = OwnAt(node, from).rotation.dot(OwnAt(node, to).rotation);
        steps = std::max(steps, std::sqrt(2 - 2 * std::abs(cosine)) / kLongestChord);
      }
      if (parent != nullptr) {
        const auto [least, most] = std::minmax(
            {MedianScale(OwnAt(*parent, from).scale), MedianScale(OwnAt(*parent, to).scale)});
        steps = std::max(steps, (most / least - 1) / kMostGrowth);
      }
      steps = std::ceil(std::min(steps, kMostSteps));
      for (int step = 1; step < steps; ++step) {
        dense.push_back(static_cast<float>(from + (to - from) * step / steps));
      }
      dense.push_back(to);
    }
    return dense;
  }

  // assimp does not say how a curve goes between its keys. That matters if they are far apart.
  bool HasWideGaps(const FbxNode& node, const v1::Clip::Keys& keys) const {
    constexpr double kSeconds = 0.11;
    constexpr double kMetres = 0.05;
    constexpr double kCosineOfHalfTheTurn = 0.996;  // 10 degrees.
    for (int k = 1; k < keys.times_size(); ++k) {
      if (keys.times(k) - keys.times(k - 1) < kSeconds) continue;
      const FbxTransform from = OwnAt(node, keys.times(k - 1));
      const FbxTransform to = OwnAt(node, keys.times(k));
      if ((to.translation - from.translation).norm() * node.metres_per_unit > kMetres ||
          std::abs(from.rotation.dot(to.rotation)) < kCosineOfHalfTheTurn) {
        return true;
      }
    }
    return false;
  }

  void WriteNode(size_t index) {
    const FbxNode& node = skeleton_.nodes()[index];
    const FbxNode* parent = Compensated(node);
    const std::vector<float> times = KeyTimes(node);
    std::vector<Eigen::Vector3d> translations;
    std::vector<Eigen::Vector4d> rotations;
    std::vector<Eigen::Vector3d> scales;
    for (const float time : times) {
      const Eigen::Vector3d above = parent ? OwnAt(*parent, time).scale : Eigen::Vector3d::Ones();
      losses_.CheckCompensation(node, above);
      const FbxTransform local = skeleton_.Local(node, OwnAt(node, time), above);
      const Eigen::Vector4d last =
          rotations.empty() ? node.rest.rotation.coeffs() : rotations.back();
      translations.push_back(local.translation);
      rotations.emplace_back(local.rotation.coeffs() *
                             (local.rotation.coeffs().dot(last) < 0 ? -1 : 1));
      scales.push_back(local.scale);
    }
    const v1::Clip::Track& track = TrackOf(node);
    if (!losses_.unbaked &&
        (HasWideGaps(node, track.rotation()) || HasWideGaps(node, track.translation()))) {
      losses_.unbaked = &node;
    }
    // Exporters key every node. What only stays at rest gets no channel, and so becomes no bone,
    // but a keyed joint keeps its rotation: a layer then holds it there.
    const bool keyed = tracks_.contains(node.model);
    WriteChannel(index, "translation", times, translations, node.rest.translation, false);
    WriteChannel(index, "rotation", times, rotations, Eigen::Vector4d(node.rest.rotation.coeffs()),
                 keyed && node.is_joint);
    WriteChannel(index, "scale", times, scales, node.rest.scale, false);
  }

  template <typename Vector>
  void WriteChannel(size_t node, const char* path, std::vector<float> times,
                    std::vector<Vector> values, const Vector& rest, bool even_at_rest) {
    const auto all_near = [&](const Vector& one) {
      return std::ranges::all_of(values, [&](const Vector& value) {
        return (value - one).norm() <= 2 * kFbxScaleNoise * one.norm();
      });
    };
    if (!even_at_rest && all_near(rest)) return;
    if (times.size() > 2 && all_near(values[0])) {
      times = {0, seconds_};
      values = {values[0], values[0]};
    }
    std::vector<float> numbers;
    for (const Vector& value : values) {
      for (const double x : value) numbers.push_back(static_cast<float>(x) + 0);
    }
    const auto [known, is_new] = time_accessors_.try_emplace(times);
    if (is_new) known->second = glb_.AddFloats(times, 1);
    glb_.AddChannel(animation_, node, path, known->second, numbers);
  }

  const aiAnimation& take_;
  const bool only_take_;
  const FbxSkeleton& skeleton_;
  GlbWriter& glb_;
  TakeLosses& losses_;
  const float seconds_;
  std::map<size_t, v1::Clip::Track> tracks_;  // T, R and S, by model.
  std::map<std::vector<float>, size_t> time_accessors_;
  GlbWriter::Json animation_ = {{"channels", GlbWriter::Json::array()},
                                {"samplers", GlbWriter::Json::array()}};
};

}  // namespace

std::vector<std::string> WriteFbxTakes(const aiScene& scene, const FbxSkeleton& skeleton,
                                       const std::string& file_stem, GlbWriter& glb) {
  TakeLosses losses;
  for (const FbxNode& node : skeleton.nodes()) {
    if (node.parent) losses.CheckCompensation(node, skeleton.nodes()[*node.parent].own.scale);
  }
  for (const aiAnimation* take : std::span(scene.mAnimations, scene.mNumAnimations)) {
    GlbWriter::Json animation =
        TakeWriter(*take, scene.mNumAnimations == 1, skeleton, glb, losses).Write();
    const std::string name = take->mName.C_Str();
    animation["name"] = name == "mixamo.com" && !file_stem.empty() ? file_stem : name;
    glb.Add("animations", std::move(animation));
  }
  // Blender thins out its keys, but joins them by straight lines.
  aiString generator;
  if (scene.mMetaData != nullptr) scene.mMetaData->Get(AI_METADATA_SOURCE_GENERATOR, generator);
  std::vector<std::string> warnings;
  if (losses.unbaked && !std::string_view(generator.C_Str()).starts_with("Blender")) {
    warnings.push_back("the keys of " + Quoted(losses.unbaked->name) +
                       " are far apart, and any curve or step between them is read as a straight "
                       "line; bake the animation on export");
  }
  if (losses.uncompensated) {
    warnings.push_back(Quoted(losses.uncompensated->name) +
                       " compensates for its parent's scale, which differs by axis; a bone cannot, "
                       "so it is stretched too; scale such joints evenly");
  }
  return warnings;
}

}  // namespace sinew

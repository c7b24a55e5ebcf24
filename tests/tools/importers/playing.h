// Plays linear and stepped clips on the oracle, with none of the importers' or the engine's code.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "tests/support/oracle.h"

namespace sinew::test {

inline const v1::Clip& ClipCalled(const v1::Rig& rig, const std::string& name) {
  const auto clip = std::ranges::find(rig.clips(), name, &v1::Clip::name);
  if (clip == rig.clips().end()) throw std::invalid_argument("no clip " + name);
  return *clip;
}

struct KeyPair {
  KeyPair(const v1::Clip::Keys& keys, double time) {
    int last = 0;
    while (last + 1 < keys.times_size() && keys.times(last + 1) <= time) ++last;
    const int next = std::min(last + 1, keys.times_size() - 1);
    const int width = keys.values_size() / keys.times_size();
    from = &keys.values()[last * width];
    to = &keys.values()[next * width];
    if (next != last && keys.interpolation() == v1::Clip::LINEAR) {
      part = std::max(0.0, (time - keys.times(last)) / (keys.times(next) - keys.times(last)));
    }
  }

  v1::Vec3 Vector() const {
    return ToMessage(Eigen::Vector3d((1 - part) * Eigen::Vector3f(from).cast<double>() +
                                     part * Eigen::Vector3f(to).cast<double>()));
  }
  v1::Quat Rotation() const {
    return ToMessage(Eigen::Quaternionf(from).cast<double>().normalized().slerp(
        part, Eigen::Quaternionf(to).cast<double>().normalized()));
  }

  const float* from;
  const float* to;
  double part = 0;
};

inline Oracle Played(const v1::Rig& rig, const std::string& clip, double time) {
  v1::Pose pose;
  for (const v1::Clip::Track& track : ClipCalled(rig, clip).tracks()) {
    v1::Transform& local = (*pose.mutable_named())[track.bone()];
    if (track.has_translation())
      *local.mutable_translation() = KeyPair(track.translation(), time).Vector();
    if (track.has_rotation())
      *local.mutable_rotation() = KeyPair(track.rotation(), time).Rotation();
    if (track.has_scale()) *local.mutable_scale() = KeyPair(track.scale(), time).Vector();
  }
  return Oracle(rig).Lay(pose);
}

}  // namespace sinew::test

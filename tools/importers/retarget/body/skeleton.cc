#include "tools/importers/retarget/body/skeleton.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string_view>

#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/sampling.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew::retarget {
namespace {

// Negative scales are a half turn, times -1 if they mirror. That factor commutes with rotations.
Quaterniond HalfTurnOf(const Vector3d& scale) {
  const bool x = scale.x() < 0;
  const bool y = scale.y() < 0;
  const bool z = scale.z() < 0;
  if (x == y && y == z) return Quaterniond::Identity();
  return {0, y == z ? 1.0 : 0.0, x == z ? 1.0 : 0.0, x == y ? 1.0 : 0.0};
}

}  // namespace

v1::Rig SortedBones(const v1::Rig& rig) {
  std::multimap<std::string_view, const v1::Bone*> by_parent;
  for (const v1::Bone& bone : rig.bones()) by_parent.emplace(bone.parent(), &bone);
  v1::Rig sorted;
  std::vector<const v1::Bone*> stack;
  const auto push_children = [&](std::string_view parent) {
    const auto [first, last] = by_parent.equal_range(parent);
    for (auto child = last; child != first;) stack.push_back((--child)->second);
    by_parent.erase(first, last);
  };
  for (push_children(""); !stack.empty();) {
    const v1::Bone& bone = *stack.back();
    stack.pop_back();
    *sorted.add_bones() = bone;
    push_children(bone.name());
  }
  return sorted;
}

Skeleton::Skeleton(const v1::Rig& rig) {
  const v1::Rig sorted = SortedBones(rig);
  std::set<std::string_view> with_roles;
  for (const auto& [role, bone] : rig.roles()) with_roles.insert(bone);
  std::set<std::string_view> kept = with_roles;
  for (const v1::Bone& bone : std::views::reverse(sorted.bones())) {
    if (with_roles.contains(bone.parent())) kept.insert(bone.name());
    if (kept.contains(bone.name())) kept.insert(bone.parent());
  }
  std::map<std::string_view, size_t> numbers;
  for (const v1::Bone& bone : sorted.bones()) {
    if (!kept.contains(bone.name())) continue;
    const v1::Transform& rest = bone.rest();
    const auto parent = numbers.find(bone.parent());
    bones_.push_back({bone.name(),
                      parent != numbers.end() ? std::optional(parent->second) : std::nullopt,
                      {VectorOf(rest.translation()), RotationOf(rest.rotation()),
                       rest.has_scale() ? VectorOf(rest.scale()) : Vector3d::Ones()}});
    numbers.emplace(bone.name(), size() - 1);
  }
}

std::optional<size_t> Skeleton::Find(const std::string& name) const {
  const auto found = std::ranges::find(bones_, name, &Bone::name);
  return found == bones_.end() ? std::nullopt : std::optional<size_t>(found - bones_.begin());
}

std::vector<size_t> Skeleton::Children(size_t bone) const {
  std::vector<size_t> children;
  for (size_t child = bone + 1; child < size(); ++child) {
    if (Parent(child) == bone) children.push_back(child);
  }
  return children;
}

bool Skeleton::Carries(size_t top, size_t bone) const {
  std::optional<size_t> above = bone;
  while (above && *above > top) above = Parent(*above);
  return above == top;
}

std::vector<size_t> Skeleton::Path(size_t top, size_t bone) const {
  std::vector<size_t> path;
  for (std::optional<size_t> i = bone; i && i != top; i = Parent(*i)) path.push_back(*i);
  std::ranges::reverse(path);
  return path;
}

template <typename LocalOf>
void Skeleton::Walk(const LocalOf& local_of, Pose& pose) const {
  pose.resize(size());
  const Eigen::Matrix3d top_axes = placement_.Affine().linear();
  const Joint top = {placement_.offset, placement_.rotation};
  std::vector<Eigen::Matrix3d> axes(size());
  for (size_t bone = 0; bone < size(); ++bone) {
    const Local local = local_of(bone);
    const std::optional<size_t> parent = Parent(bone);
    const Joint& above = parent ? pose[*parent] : top;
    const Eigen::Matrix3d& space = parent ? axes[*parent] : top_axes;
    pose[bone] = {above.position + space * local.translation,
                  (above.rotation * local.rotation * HalfTurnOf(local.scale)).normalized()};
    axes[bone] = space * local.rotation.toRotationMatrix() * local.scale.asDiagonal();
  }
}

Pose Skeleton::Rest() const { return Sample({}, std::array{0.0F})[0]; }

std::vector<Pose> Skeleton::Sample(const v1::Clip& clip, std::span<const float> times) const {
  struct BoneKeys {
    const v1::Clip::Keys* translation = nullptr;
    const v1::Clip::Keys* rotation = nullptr;
    const v1::Clip::Keys* scale = nullptr;
  };
  std::vector<BoneKeys> keys(size());
  for (const v1::Clip::Track& track : clip.tracks()) {
    const std::optional<size_t> bone = Find(track.bone());
    if (!bone) continue;
    if (AreValidKeys(track.translation(), 3)) keys[*bone].translation = &track.translation();
    if (AreValidKeys(track.rotation(), 4)) keys[*bone].rotation = &track.rotation();
    if (AreValidKeys(track.scale(), 3)) keys[*bone].scale = &track.scale();
  }
  std::vector<Pose> poses;
  for (const float time : times) {
    const auto local_of = [&](size_t bone) {
      Local local = bones_[bone].rest;
      const auto& [translation, rotation, scale] = keys[bone];
      if (translation != nullptr) local.translation = VectorAt(*translation, time);
      if (rotation != nullptr) local.rotation = RotationAt(*rotation, time);
      if (scale != nullptr) local.scale = VectorAt(*scale, time);
      return local;
    };
    Walk(local_of, poses.emplace_back());
  }
  return poses;
}

void Skeleton::Settle(const std::vector<bool>& driven, Pose& pose) const {
  const auto local_of = [&](size_t bone) {
    Local local = bones_[bone].rest;
    if (driven[bone]) local.rotation = LocalRotation(pose, bone);
    return local;
  };
  Walk(local_of, pose);
}

Quaterniond Skeleton::LocalRotation(const Pose& pose, size_t bone) const {
  const std::optional<size_t> parent = Parent(bone);
  return (parent ? pose[*parent].rotation : placement_.rotation).conjugate() * pose[bone].rotation *
         HalfTurnOf(bones_[bone].rest.scale).conjugate();
}

Vector3d Skeleton::LocalTranslation(const Pose& pose, size_t bone) const {
  Eigen::Affine3d space = Eigen::Affine3d::Identity();
  for (std::optional<size_t> above = Parent(bone); above; above = Parent(*above)) {
    const Local& rest = bones_[*above].rest;
    space.prescale(rest.scale).prerotate(rest.rotation).pretranslate(rest.translation);
  }
  return (placement_.Affine() * space).inverse() * pose[bone].position;
}

}  // namespace sinew::retarget

#include "tools/exporter/take.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sinew/columns.h"
#include "tools/exporter/joint_pose.h"
#include "tools/importers/refusal.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

constexpr const char* kExportLess = "choose fewer sessions with --session, or play fewer ticks";

JointPose RestOf(const v1::Bone& bone) {
  const v1::Transform& rest = bone.rest();
  return PoseOf(VectorOf(rest.translation()), RotationOf(rest.rotation()),
                rest.has_scale() ? VectorOf(rest.scale()) : Eigen::Vector3d::Ones());
}

JointPose WorldOf(const v1::Scene& settings) {
  const Eigen::Vector3d up = settings.has_up() ? VectorOf(settings.up()) : Eigen::Vector3d::UnitY();
  const Eigen::Vector3d half_way = up.normalized() + Eigen::Vector3d::UnitY();
  const Eigen::Vector3d axis = half_way.cross(Eigen::Vector3d::UnitY());
  // The shortest turn from `up` to +Y.
  const Eigen::Quaterniond turn =
      half_way.norm() < 1e-9 ? Eigen::Quaterniond(0, 1, 0, 0)
                             : Eigen::Quaterniond(half_way.y(), axis.x(), axis.y(), axis.z());
  const double unit = settings.has_metres_per_unit() ? settings.metres_per_unit() : 1;
  return PoseOf(Eigen::Vector3d::Zero(), turn, Eigen::Vector3d::Constant(unit));
}

// As the engine reads it.
double SecondsOf(const v1::Tick& tick) {
  if (!tick.has_dt()) return 1.0 / 60;
  return tick.dt() >= 0 && tick.dt() <= 1e6 ? tick.dt() : 0;
}

template <size_t kWidth, typename Number = float>
std::array<Number, kWidth> ItemOf(const std::string& column, size_t index) {
  std::array<Number, kWidth> item;
  std::ranges::copy(ReadColumn<Number>(column).subspan(kWidth * index, kWidth), item.begin());
  return item;
}

// A frame has no root, but it has a top bone both in the root's space and in the world's. That way
// the root is where the engine has put it: on the ground, or on what it rides.
JointPose RootOf(const v1::ResultBlock& block, size_t point, const JointPose& top,
                 const JointPose& world) {
  const Eigen::Vector3d scale =
      VectorOf(ItemOf<3>(block.world_scales(), point)).cwiseQuotient(VectorOf(top.scale));
  // Under a root that mirrors, the bone's own turn is seen in the mirror.
  const Eigen::Vector3d signs = scale.cwiseSign();
  Eigen::Quaterniond turn = RotationOf(top.rotation);
  turn.vec() = signs.prod() * signs.cwiseProduct(turn.vec());
  const Eigen::Quaterniond rotation =
      RotationOf(ItemOf<4>(block.world_rotations(), point)) * turn.conjugate();
  const Eigen::Vector3d position =
      Eigen::Vector3d(ItemOf<3, double>(block.world_positions(), point).data()) -
      rotation * scale.cwiseProduct(VectorOf(top.translation));
  const double unit = world.scale[0];
  return PoseOf(RotationOf(world.rotation) * position * unit, RotationOf(world.rotation) * rotation,
                scale * unit);
}

}  // namespace

absl::Status TakeRecorder::Add(const Scene& scene, const v1::Tick& tick) {
  if (skeletons_.empty() || !tick.rigs().empty()) ReadRigs(scene);
  const absl::StatusOr<v1::Frame> frame = scene.Inspect(output_, sessions_);
  if (!frame.ok()) return frame.status();
  StartFrame(SecondsOf(tick));
  uint64_t sessions = 0;
  for (const v1::ResultBlock& block : frame->blocks()) {
    AddBlock(block);
    sessions += ReadColumn<uint64_t>(block.ids()).size();
  }
  if (poses_ == 0) take_.seconds.clear();
  if (sessions_.empty() && sessions < scene.session_count()) {
    return Refusal(code::kLimitExceeded, "sessions",
                   absl::StrCat("their poses are over the limit frame_bytes; ", kExportLess));
  }
  if (poses_ <= most_poses_) return absl::OkStatus();
  return Refusal(
      code::kLimitExceeded, "ticks",
      absl::StrFormat("bones times frames, over all sessions, is over the limit of %d; %s",
                      most_poses_, kExportLess));
}

absl::StatusOr<Take> TakeRecorder::Finish() && {
  for (const uint64_t session : sessions_) {
    if (cast_.contains(session)) continue;
    return Refusal(code::kUnknownSession, "--session",
                   absl::StrCat("no tick has a session ", session, "; name one that is spawned"));
  }
  std::erase_if(take_.performers, [](const Performer& one) { return one.frames.empty(); });
  if (take_.performers.empty()) {
    return Refusal(code::kMissing, "ticks", "no session is there to export; spawn one");
  }
  size_t last = 0;
  for (const Performer& one : take_.performers) last = std::max(last, one.frames.back());
  take_.seconds.resize(last + 1);
  return std::move(take_);
}

void TakeRecorder::ReadRigs(const Scene& scene) {
  world_ = WorldOf(scene.settings());
  const v1::Scene description = scene.Describe();
  std::set<std::string> tops;
  for (const auto& [name, rig] : description.rigs()) {
    std::map<std::string, std::vector<size_t>> children;
    std::string serialised;
    for (int i = rig.bones_size(); i-- > 0;) {
      children[rig.bones(i).parent()].push_back(static_cast<size_t>(i));
      serialised += rig.bones(i).SerializeAsString();
    }
    Skeleton skeleton = {
        .joints = {{.rest = world_}},
        .id = skeleton_ids_.try_emplace(serialised, skeleton_ids_.size()).first->second};
    std::vector<std::pair<size_t, size_t>> stack;  // A bone, and its parent's joint.
    for (const size_t top : children[""]) stack.emplace_back(top, 0);
    while (!stack.empty()) {
      const auto [index, parent] = stack.back();
      stack.pop_back();
      const v1::Bone& bone = rig.bones(static_cast<int>(index));
      for (const size_t child : children[bone.name()]) {
        stack.emplace_back(child, skeleton.joints.size());
      }
      skeleton.joints.push_back({bone.name(), parent, RestOf(bone)});
      skeleton.bones.push_back(index);
    }
    tops.insert(skeleton.joints[1].name);
    skeletons_[name] = std::move(skeleton);
  }
  output_.set_form(v1::Output::BLOCKS);
  output_.set_bones(v1::Output::ALL);
  output_.mutable_world()->Assign(tops.begin(), tops.end());
}

void TakeRecorder::StartFrame(double dt) {
  if (take_.seconds.empty()) return take_.seconds.push_back(0);
  now_ += dt;
  // Files keep times as floats.
  if (static_cast<float>(now_) > static_cast<float>(take_.seconds.back())) {
    return take_.seconds.push_back(now_);
  }
  for (Performer& performer : take_.performers) {
    if (performer.frames.empty() || performer.frames.back() + 1 < take_.seconds.size()) continue;
    performer.frames.pop_back();
    performer.poses.resize(performer.poses.size() - performer.joints.size());
    poses_ -= performer.joints.size();
  }
}

void TakeRecorder::AddBlock(const v1::ResultBlock& block) {
  const Skeleton& skeleton = skeletons_.at(block.rig());
  const auto top = static_cast<size_t>(std::ranges::find(block.world(), skeleton.joints[1].name) -
                                       block.world().begin());
  const std::span<const uint64_t> ids = ReadColumn<uint64_t>(block.ids());
  for (size_t row = 0; row < ids.size(); ++row) {
    Performer& performer = PerformerOf(ids[row], block.rig());
    performer.frames.push_back(take_.seconds.size() - 1);
    const size_t root = performer.poses.size();
    performer.poses.emplace_back();
    for (const size_t bone : skeleton.bones) {
      const size_t at = row * skeleton.bones.size() + bone;
      performer.poses.push_back({ItemOf<3>(block.translations(), at),
                                 ItemOf<4>(block.rotations(), at), ItemOf<3>(block.scales(), at)});
    }
    performer.poses[root] =
        RootOf(block, row * block.world().size() + top, performer.poses[root + 1], world_);
    poses_ += skeleton.joints.size();
  }
}

Performer& TakeRecorder::PerformerOf(uint64_t session, const std::string& rig) {
  const Skeleton& skeleton = skeletons_.at(rig);
  std::map<size_t, size_t>& parts = cast_[session];
  const auto [entry, is_new] = parts.try_emplace(skeleton.id, take_.performers.size());
  if (is_new) {
    std::string& name =
        take_.performers.emplace_back(Performer{rig, skeleton.joints}).joints[0].name;
    name = absl::StrCat("session_", session);
    if (parts.size() > 1) absl::StrAppend(&name, "_", parts.size());
  }
  return take_.performers[entry->second];
}

}  // namespace sinew

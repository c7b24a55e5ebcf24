#include "tools/importers/bvh/bvh.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tools/importers/bvh/bvh_parser.h"
#include "tools/importers/bvh/bvh_sampler.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/sampling.h"
#include "tools/importers/encoding.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/roles/humanoid.h"

namespace sinew {
namespace {

v1::Transform& RestOf(v1::Rig& rig, size_t bone) {
  return *rig.mutable_bones(static_cast<int>(bone))->mutable_rest();
}

v1::Rig PosedAt(v1::Rig rig, const BvhFile& bvh, const BvhSampler& sampler, size_t frame) {
  for (size_t i = 0; i < bvh.joints.size(); ++i) {
    v1::Transform& rest = RestOf(rig, i);
    *rest.mutable_translation() = MessageOf(sampler.Translation(frame, bvh.joints[i]));
    *rest.mutable_rotation() = MessageOf(sampler.Rotation(frame, bvh.joints[i]));
  }
  return rig;
}

// Turns `bone` about itself so that the direction `from`, in character space, becomes `to`.
void SwingBone(v1::Rig& rig, size_t bone, const Eigen::Vector3d& from, const Eigen::Vector3d& to) {
  const Eigen::Matrix3d to_local = RestSkeleton(rig).Frame(bone).linear().transpose();
  const Eigen::Vector3d a = to_local * from.normalized();
  const Eigen::Vector3d b = to_local * to.normalized();
  const Eigen::Vector3d axis = a.cross(b);
  if (axis.norm() < 1e-9) return;
  const Eigen::Quaterniond swing(1 + a.dot(b), axis.x(), axis.y(), axis.z());
  v1::Quat& rotation = *RestOf(rig, bone).mutable_rotation();
  rotation = MessageOf(RotationOf(rotation) * swing.normalized());
}

// Closes splayed legs, and puts the body over the origin with its lowest point on the floor.
void StandOnFloor(v1::Rig& rig, const HumanoidGuess& body) {
  const Eigen::Vector3d side = body.up.cross(body.forward);
  for (const std::string name : {"left", "right"}) {
    const size_t thigh = body.roles.at(name + "UpperLeg");
    const Eigen::Vector3d leg = RestSkeleton(rig).Between(thigh, body.roles.at(name + "Foot"));
    SwingBone(rig, thigh, leg, leg - leg.dot(side) * side);
  }
  const RestSkeleton skeleton(rig);
  double floor = std::numeric_limits<double>::infinity();
  for (size_t bone = 0; bone < skeleton.size(); ++bone) {
    if (skeleton.Carries(body.roles.at("leftFoot"), bone) ||
        skeleton.Carries(body.roles.at("rightFoot"), bone)) {
      floor = std::min(floor, skeleton.Position(bone).dot(body.up));
    }
  }
  // Feet with no bones below the ankles still have soles.
  const size_t foot = body.roles.at("leftFoot");
  const double leg = skeleton.Between(body.roles.at("leftUpperLeg"), foot).norm();
  if (skeleton.Position(foot).dot(body.up) - floor < 0.02 * leg) floor -= 0.08 * leg;

  const size_t hips = body.roles.at("hips");
  const size_t top = skeleton.Path(std::nullopt, hips).front();
  const double height = skeleton.Position(hips).dot(body.up) - floor;
  *RestOf(rig, top).mutable_translation() =
      MessageOf(skeleton.Between(hips, top) + height * body.up);
}

// Small for a body that stands straight and still on level feet.
double PostureError(const v1::Rig& rig, const HumanoidGuess& body) {
  const RestSkeleton skeleton(rig);
  double error = body.up.cwiseAbs().maxCoeff() == 1 ? 0 : 10;
  for (const std::string side : {"left", "right"}) {
    const auto lean = [&](const char* below, const char* above) {
      const size_t from = body.roles.at(side + below);
      return (skeleton.Between(from, body.roles.at(side + above)).normalized() - body.up).norm();
    };
    error += lean("Foot", "LowerLeg") + lean("LowerLeg", "UpperLeg") + lean("UpperLeg", "UpperArm");
  }
  return error;
}

bool HasFeet(const HumanoidGuess& body) {
  return body.roles.contains("leftFoot") && body.roles.contains("rightFoot");
}

// A zero pose may lay every bone along one axis, which says nothing of feet, knees or gaze.
bool IsHumanPose(const v1::Rig& rig, const HumanoidGuess& body) {
  if (!HasFeet(body)) return false;
  const auto toes = body.roles.find("leftToes");
  if (toes == body.roles.end()) return true;
  const Eigen::Vector3d foot = RestSkeleton(rig).Between(body.roles.at("leftFoot"), toes->second);
  return foot.normalized().dot(body.forward) > 0.2;
}

constexpr size_t kFramesTried = 32;

// An actor who lies or crawls is straight along another axis than the file's up. That one is known
// by the floor: in every frame, the body's lowest point along it is near 0.
Eigen::Vector3d UpOfTake(const v1::Rig& rig, const BvhFile& bvh, const BvhSampler& sampler,
                         const Eigen::Vector3d& bodys_up) {
  const std::array<Eigen::Vector3d, 3> ups = {bodys_up, Eigen::Vector3d::UnitY(),
                                              Eigen::Vector3d::UnitZ()};
  std::array<double, 3> off_floor = {};
  double frames = 0;
  for (size_t frame = 0; frame < bvh.frames; frame += 1 + bvh.frames / kFramesTried, ++frames) {
    const v1::Rig posed = PosedAt(rig, bvh, sampler, frame);
    const RestSkeleton skeleton(posed);
    for (size_t i = 0; i < ups.size(); ++i) {
      double lowest = std::numeric_limits<double>::infinity();
      for (size_t bone = 0; bone < skeleton.size(); ++bone) {
        lowest = std::min(lowest, skeleton.Position(bone).dot(ups[i]));
      }
      off_floor[i] += std::abs(lowest);
    }
  }
  const double near = 0.06 * RestSkeleton(rig).extent() * frames;
  for (size_t i = 0; bodys_up != Eigen::Vector3d::UnitY() && i < ups.size(); ++i) {
    if (off_floor[i] <= near) return ups[i];
  }
  return bodys_up;
}

// Returns the up of the pose that it chose.
Eigen::Vector3d ChooseRestPose(const BvhFile& bvh, const BvhSampler& sampler,
                               ImportedRig& imported) {
  HumanoidGuess body = GuessHumanoid(imported.rig);
  std::string source = "the zero pose";
  if (!IsHumanPose(imported.rig, body)) {
    double least = std::numeric_limits<double>::infinity();
    for (size_t frame = 0; frame < bvh.frames; frame += 1 + bvh.frames / kFramesTried) {
      v1::Rig posed = PosedAt(imported.rig, bvh, sampler, frame);
      HumanoidGuess guess = GuessHumanoid(posed);
      if (!HasFeet(guess)) continue;
      const double error = PostureError(posed, guess);
      if (error >= least) continue;
      least = error;
      imported.rig = std::move(posed);
      body = std::move(guess);
      source = absl::StrCat("frame ", frame + 1, " (the zero pose is no human pose)");
    }
    const Eigen::Vector3d up =
        HasFeet(body) ? UpOfTake(imported.rig, bvh, sampler, body.up) : body.up;
    if (up != body.up) {
      const size_t hips = body.roles.at("hips");
      SwingBone(imported.rig, RestSkeleton(imported.rig).Path(std::nullopt, hips).front(), body.up,
                up);
      body = GuessHumanoid(imported.rig);
      source += ", stood up";
    }
  }
  if (!HasFeet(body)) return Eigen::Vector3d::UnitY();
  StandOnFloor(imported.rig, body);
  imported.notes.push_back(
      absl::StrCat("rest pose: ", source, ", with the legs closed and the feet on height 0"));
  return body.up;
}

absl::StatusOr<ImportedRig> ZeroPoseOf(const BvhFile& bvh, const std::string& file) {
  std::vector<ModelNode> nodes;
  for (const BvhJoint& joint : bvh.joints) {
    ModelNode& node = nodes.emplace_back(ModelNode{
        .name = joint.name, .path = absl::StrCat("line ", joint.line), .parent = joint.parent});
    if (!joint.offset.isZero(0)) *node.rest.mutable_translation() = MessageOf(joint.offset);
  }
  return RigFromNodes(nodes, file);
}

absl::Status AddBvhClip(const BvhFile& bvh, const BvhSampler& sampler, const std::string& name,
                        ClipChoice& choice, ImportedRig& imported) {
  const std::string place = PlaceInFile(imported.file);
  const auto time = [&](size_t frame) { return static_cast<double>(frame) * bvh.frame_seconds; };
  if (time(bvh.frames - 1) > 1e6) {
    return Refusal(code::kOutOfRange, place, "the motion lasts over 1e6 s; correct Frame Time");
  }
  v1::Clip& clip = *imported.rig.add_clips();
  clip.set_name(name);
  clip.set_seconds(static_cast<float>(time(bvh.frames - 1)));

  for (size_t i = 0; i < bvh.joints.size(); ++i) {
    const BvhJoint& joint = bvh.joints[i];
    const v1::Bone& bone = imported.rig.bones(static_cast<int>(i));
    // What has no channel needs a key too, if the rest pose has taken it from its zero pose.
    const bool turns =
        joint.Has(BvhChannel::kRotation) || !RotationOf(bone.rest().rotation()).vec().isZero(0);
    const bool slides =
        joint.Has(BvhChannel::kPosition) || VectorOf(bone.rest().translation()) != joint.offset;
    const bool grows = joint.Has(BvhChannel::kScale);
    const size_t parts = std::ranges::count(std::array{turns, slides, grows}, true);
    if (parts == 0) continue;
    if (absl::Status spent = choice.Spend(bvh.frames * parts, place); !spent.ok()) return spent;
    v1::Clip::Track& track = *clip.add_tracks();
    track.set_bone(bone.name());
    for (size_t frame = 0; frame < bvh.frames; ++frame) {
      const auto at = static_cast<float>(time(frame));
      if (turns) AddKey(at, sampler.Rotation(frame, joint), *track.mutable_rotation());
      if (slides) AddKey(at, sampler.Translation(frame, joint), *track.mutable_translation());
      if (grows) AddKey(at, sampler.Scale(frame, joint), *track.mutable_scale());
    }
    if (grows) CollapseIfConstant(*track.mutable_scale());
    if (turns) CollapseIfConstant(*track.mutable_rotation());
    if (slides) CollapseIfConstant(*track.mutable_translation());
  }
  return absl::OkStatus();
}

}  // namespace

bool IsBvh(const File& file) {
  return ExtensionOf(file.name) == ".bvh" ||
         absl::EqualsIgnoreCase(std::string(SkipLeadingSpace(file.bytes).substr(0, 9)),
                                "HIERARCHY");
}

absl::StatusOr<ImportedRig> ImportBvh(const File& file, ClipChoice& choice) {
  const absl::StatusOr<BvhFile> bvh = ParseBvh(file);
  if (!bvh.ok()) return bvh.status();
  absl::StatusOr<ImportedRig> imported = ZeroPoseOf(*bvh, file.name);
  if (!imported.ok()) return imported;
  imported->source = RigSource::kMotionCapture;
  imported->warnings.insert(imported->warnings.end(), bvh->warnings.begin(), bvh->warnings.end());
  const BvhSampler sampler(*bvh);
  imported->notes = sampler.notes();
  ChooseRestPose(*bvh, sampler, *imported);
  if (bvh->frames == 0) return imported;
  for (const auto& chosen : choice.Choose(std::array{ClipNameOfFile(file.name)}, *imported)) {
    if (absl::Status added = AddBvhClip(*bvh, sampler, chosen.name, choice, *imported); !added.ok())
      return added;
  }
  return imported;
}

absl::StatusOr<BvhMotion> ReadBvhMotion(const File& file, double scale) {
  const absl::StatusOr<BvhFile> bvh = ParseBvh(file);
  if (!bvh.ok()) return bvh.status();
  absl::StatusOr<ImportedRig> imported = ZeroPoseOf(*bvh, file.name);
  if (!imported.ok()) return imported.status();
  const BvhSampler sampler(*bvh);
  const Eigen::Vector3d up = ChooseRestPose(*bvh, sampler, *imported);
  const bool has_scales = std::ranges::any_of(
      bvh->joints, [](const BvhJoint& joint) { return joint.Has(BvhChannel::kScale); });

  BvhMotion motion{.frame_seconds = bvh->frame_seconds};
  for (size_t i = 0; i < bvh->frames; ++i) {
    BvhFrame& frame = motion.frames.emplace_back();
    const Eigen::Vector3d first = sampler.Translation(i, bvh->joints[0]);
    const Eigen::Vector3d travel = first - first.dot(up) * up;
    *frame.root.mutable_translation() = MessageOf(scale * travel);
    for (const BvhJoint& joint : bvh->joints) {
      Eigen::Vector3d translation = sampler.Translation(i, joint);
      if (!joint.parent) translation -= travel;
      for (const double x : translation) frame.pose.add_translations(static_cast<float>(scale * x));
      const Eigen::Quaterniond rotation = sampler.Rotation(i, joint);
      for (const double x : rotation.coeffs()) frame.pose.add_rotations(static_cast<float>(x));
      if (!has_scales) continue;
      for (const double x : sampler.Scale(i, joint)) frame.pose.add_scales(static_cast<float>(x));
    }
  }
  return motion;
}

}  // namespace sinew

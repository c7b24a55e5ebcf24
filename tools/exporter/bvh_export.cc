#include "tools/exporter/bvh_export.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/exporter/joint_pose.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

struct BvhNode {
  std::string name;
  std::optional<size_t> parent;
  Eigen::Vector3d offset = Eigen::Vector3d::Zero();
  Eigen::Matrix3d rest_inverse = Eigen::Matrix3d::Identity();  // Of its axes in the world.
  bool slides = false;
  Eigen::Vector3d degrees = Eigen::Vector3d::Zero();  // In the last frame that was written.
};

// The median step between frames.
double FrameSeconds(std::span<const double> seconds) {
  if (seconds.size() < 2) return 1.0 / 60;
  std::vector<double> steps;
  for (size_t i = 1; i < seconds.size(); ++i) steps.push_back(seconds[i] - seconds[i - 1]);
  std::ranges::sort(steps);
  return steps[(steps.size() - 1) / 2];
}

// While the performer is absent, it holds its last pose, or its first.
std::vector<JointPose> PoseAt(const Take& take, const Performer& performer, double time) {
  constexpr double kSameMoment = 1e-7;
  const auto next = static_cast<size_t>(
      std::ranges::upper_bound(performer.frames, time + kSameMoment, {},
                               [&](size_t frame) { return take.seconds[frame]; }) -
      performer.frames.begin());
  const size_t last = next == 0 ? 0 : next - 1;
  std::vector<JointPose> pose(performer.Pose(last).begin(), performer.Pose(last).end());
  const size_t frame = performer.frames[last];
  if (next == performer.frames.size() || performer.frames[next] != frame + 1) return pose;
  const double part =
      (time - take.seconds[frame]) / (take.seconds[frame + 1] - take.seconds[frame]);
  const auto mix = [&](const std::array<float, 3>& a, const std::array<float, 3>& b) {
    return Eigen::Vector3d((1 - part) * VectorOf(a) + part * VectorOf(b));
  };
  for (size_t i = 0; i < pose.size() && time > take.seconds[frame] + kSameMoment; ++i) {
    const JointPose& to = performer.Pose(next)[i];
    pose[i] = PoseOf(mix(pose[i].translation, to.translation),
                     RotationOf(pose[i].rotation).slerp(part, RotationOf(to.rotation)),
                     mix(pose[i].scale, to.scale));
  }
  return pose;
}

// `axes` without their scale, or a mirror.
Eigen::Matrix3d RotationPart(Eigen::Matrix3d axes) {
  for (int i = 0; i < 3; ++i) axes.col(i).normalize();
  if (axes.determinant() < 0) axes.col(0) *= -1;
  if (!axes.allFinite()) return Eigen::Matrix3d::Identity();
  return Eigen::Quaterniond(axes).normalized().toRotationMatrix();
}

// The degrees about Z, X and Y with m = Rz * Rx * Ry. Of all such, these are the nearest to `last`,
// so that a program which interpolates angles finds no jump.
Eigen::Vector3d EulerDegrees(const Eigen::Matrix3d& m, const Eigen::Vector3d& last) {
  constexpr double kDegrees = 180 / std::numbers::pi;
  const double cos_x = std::hypot(m(0, 1), m(1, 1));
  const double z = cos_x < 1e-6 ? last[0] / kDegrees : std::atan2(-m(0, 1), m(1, 1));
  // Y takes up whatever Z leaves, so the three are right even in gimbal lock.
  const Eigen::Vector3d row = std::cos(z) * m.row(0) + std::sin(z) * m.row(1);
  const Eigen::Vector3d one =
      kDegrees * Eigen::Vector3d(z, std::atan2(m(2, 1), cos_x), std::atan2(row[2], row[0]));
  const Eigen::Vector3d other(one[0] + 180, 180 - one[1], one[2] + 180);
  const auto step_to = [&](const Eigen::Vector3d& degrees) -> Eigen::Vector3d {
    return (degrees - last).unaryExpr([](double x) { return std::remainder(x, 360); });
  };
  return last + (step_to(one).norm() <= step_to(other).norm() ? step_to(one) : step_to(other));
}

class BvhWriter {
 public:
  BvhWriter(const Take& take, double frame_seconds, size_t frames)
      : take_(take), frame_seconds_(frame_seconds), frames_(frames) {}

  std::string Write() && {
    ListNodes();
    constexpr double kLeastSlide = 1e-5;  // Metres.
    for (size_t frame = 0; frame < frames_; ++frame) {
      const std::vector<Eigen::Isometry3d> locals = LocalsAt(frame);
      for (size_t i = 0; i < nodes_.size(); ++i) {
        nodes_[i].slides |= (locals[i].translation() - nodes_[i].offset).norm() > kLeastSlide;
      }
    }
    WriteHierarchy();
    absl::StrAppendFormat(&text_, "MOTION\nFrames: %d\nFrame Time: %.9f\n", frames_,
                          frame_seconds_);
    for (size_t frame = 0; frame < frames_; ++frame) WriteFrame(LocalsAt(frame));
    return std::move(text_);
  }

 private:
  // The session's root becomes a joint only if the rig has several top bones to hang from it.
  static size_t FirstJoint(const Performer& performer) {
    return std::ranges::count(performer.joints, size_t{0}, &TakeJoint::parent) == 1 ? 1 : 0;
  }

  // A name ends at a brace or a line's end, and cannot be quoted.
  std::string UniqueName(std::string name) {
    for (char& c : name) {
      if (c == '{' || c == '}' || absl::ascii_iscntrl(static_cast<uint8_t>(c))) c = '_';
    }
    for (char* end : {&name.front(), &name.back()}) *end = *end == ' ' ? '_' : *end;
    while (!names_.insert(name).second) name += '_';
    return name;
  }

  void ListNodes() {
    const bool many = take_.performers.size() > 1;
    if (many) nodes_.push_back({.name = UniqueName("scene")});
    for (const Performer& performer : take_.performers) {
      const std::vector<TakeJoint>& joints = performer.joints;
      const std::vector<Eigen::Affine3d> rest = WorldFrames(joints, RestPose(joints));
      const size_t first = FirstJoint(performer);
      const size_t base = nodes_.size() - first;
      for (size_t i = first; i < joints.size(); ++i) {
        const std::string prefix = many && i > 0 ? joints[0].name + "_" : "";
        BvhNode& node = nodes_.emplace_back(BvhNode{.name = UniqueName(prefix + joints[i].name),
                                                    .rest_inverse = rest[i].linear().inverse()});
        // Readers differ on whether position channels add to the offset, so a top joint has none.
        node.slides = i == first;
        if (i > first) {
          node.parent = base + *joints[i].parent;
          node.offset = rest[i].translation() - rest[*joints[i].parent].translation();
        } else if (many) {
          node.parent = 0;
        }
      }
    }
    nodes_[0].slides = true;
  }

  // Of each node, in its parent's space.
  std::vector<Eigen::Isometry3d> LocalsAt(size_t frame) const {
    std::vector<Eigen::Isometry3d> frames(nodes_.size(), Eigen::Isometry3d::Identity());
    size_t node = take_.performers.size() > 1 ? 1 : 0;
    for (const Performer& performer : take_.performers) {
      const std::vector<Eigen::Affine3d> world = WorldFrames(
          performer.joints, PoseAt(take_, performer, static_cast<double>(frame) * frame_seconds_));
      for (size_t i = FirstJoint(performer); i < world.size(); ++i, ++node) {
        frames[node].linear() = RotationPart(world[i].linear() * nodes_[node].rest_inverse);
        frames[node].translation() = world[i].translation();
      }
    }
    for (size_t i = nodes_.size(); i-- > 0;) {
      if (nodes_[i].parent) frames[i] = frames[*nodes_[i].parent].inverse() * frames[i];
    }
    return frames;
  }

  static std::string Numbers(const Eigen::Vector3d& v) {
    const auto shown = [](double x) { return std::abs(x) < 5e-7 ? 0 : x; };  // Not "-0.000000".
    return absl::StrFormat("%.6f %.6f %.6f", shown(v[0]), shown(v[1]), shown(v[2]));
  }

  void WriteHierarchy() {
    std::vector<size_t> open;
    const auto line = [&](const std::string& words) {
      absl::StrAppend(&text_, std::string(open.size(), '\t'), words, "\n");
    };
    text_ = "HIERARCHY\n";
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const BvhNode& node = nodes_[i];
      line((node.parent ? "JOINT " : "ROOT ") + node.name);
      line("{");
      open.push_back(i);
      line("OFFSET " + Numbers(node.offset));
      line(absl::StrCat("CHANNELS ", node.slides ? "6 Xposition Yposition Zposition" : "3",
                        " Zrotation Xrotation Yrotation"));
      const std::optional<size_t> next =
          i + 1 < nodes_.size() ? nodes_[i + 1].parent : std::nullopt;
      if (next != i) {  // A rig does not say how long its last bones are.
        for (const std::string& words : std::vector<std::string>{
                 "End Site", "{", "\tOFFSET " + Numbers(node.offset / 4), "}"}) {
          line(words);
        }
      }
      while (!open.empty() && open.back() != next) {
        open.pop_back();
        line("}");
      }
    }
  }

  void WriteFrame(std::span<const Eigen::Isometry3d> locals) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      BvhNode& node = nodes_[i];
      if (node.slides) absl::StrAppend(&text_, Numbers(locals[i].translation()), " ");
      node.degrees = EulerDegrees(locals[i].linear(), node.degrees);
      absl::StrAppend(&text_, Numbers(node.degrees), i + 1 < nodes_.size() ? " " : "\n");
    }
  }

  const Take& take_;
  double frame_seconds_;
  size_t frames_;
  std::vector<BvhNode> nodes_;  // Depth first.
  std::set<std::string> names_;
  std::string text_;
};

}  // namespace

absl::StatusOr<std::string> ToBvh(const Take& take) {
  const double frame_seconds = FrameSeconds(take.seconds);
  const double frames = std::ceil(take.seconds.back() / frame_seconds - 0.01) + 1;
  double joints = 0;
  for (const Performer& performer : take.performers) {
    joints += static_cast<double>(performer.joints.size());
  }
  if (frames * joints > kMostJointPoses) {
    return Refusal(code::kLimitExceeded, "ticks",
                   absl::StrFormat("BVH has every joint in each of %.0f frames, which is over the "
                                   "limit of %d in all; export a .glb, or choose a --session",
                                   frames, kMostJointPoses));
  }
  return BvhWriter(take, frame_seconds, static_cast<size_t>(frames)).Write();
}

}  // namespace sinew

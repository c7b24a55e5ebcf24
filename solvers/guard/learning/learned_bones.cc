#include "solvers/guard/learning/learned_bones.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "solvers/anatomy/anatomy.h"
#include "solvers/guard/guard_kernel.h"
#include "solvers/guard/learning/rotation_fit.h"

namespace sinew {
namespace {

// The default margins.
constexpr double kDegreesBeyondClips = 10;
constexpr double kDegreesOfGaze = 60;          // The head turns this far beyond its clips to look.
constexpr double kDegreesWithoutAnatomy = 60;  // All the room that IK has on such a bone.
constexpr double kShareOfLength = 0.05;
constexpr double kShareOfTravel = 0.25;

constexpr double kDegreesPerSecondWithoutClips = 3600;
// Twice what a cross-fade of the default length needs for half a turn.
constexpr double kLeastDegreesPerSecond = 1800;

// Each bone and socket at rest, in character space, without any shear.
std::vector<Transformd> RestFrames(const Skeleton& skeleton) {
  std::vector<Transformd> frames(skeleton.node_count());
  for (const BoneIndex bone : skeleton.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    frames[Number(bone)] =
        Compose(parent ? frames[Number(*parent)] : Transformd(), skeleton.rest(bone));
  }
  return frames;
}

// Away from 0, to four digits, so that a file can be read.
double RoundedOutward(double value) {
  if (std::abs(value) < 1e-12) return 0;
  double scale = 1;
  while (std::abs(value) * scale < 1000) scale *= 10;
  return std::copysign(std::min(std::ceil(std::abs(value) * scale) / scale, kPositionRange.max),
                       value);
}

// It reaches at least `least` each way.
v1::Guard::Box LearnBox(const TrackSamples<Vec3f>& samples, const Vec3d& rest, double length,
                        double least, const Margins& margins) {
  const Extremes at_rest(rest.As<float>());
  Extremes seen = at_rest;
  for (const Rows<Vec3f>& values : samples.values) seen.Take(values);
  std::array<double, 3> min{};
  std::array<double, 3> max{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const double below = double{at_rest.low[axis]} - seen.low[axis];
    const double above = double{seen.high[axis]} - at_rest.low[axis];
    const double margin = std::max(margins.share.value_or(kShareOfLength) * length,
                                   margins.share.value_or(kShareOfTravel) * (below + above));
    min[axis] = RoundedOutward(-std::max(below + margin, least));
    max[axis] = RoundedOutward(std::max(above + margin, least));
  }
  v1::Guard::Box box;
  Write({min[0], min[1], min[2]}, *box.mutable_min());
  Write({max[0], max[1], max[2]}, *box.mutable_max());
  return box;
}

// Makes room in a box, which is measured from rest, for the whole of a slide's travel.
void AddTravel(const Joint& slide, v1::Guard::Box& box) {
  std::array<double, 3> min = {box.min().x(), box.min().y(), box.min().z()};
  std::array<double, 3> max = {box.max().x(), box.max().y(), box.max().z()};
  const std::array<double, 3> rail = {slide.rail.x, slide.rail.y, slide.rail.z};
  for (size_t axis = 0; axis < 3; ++axis) {
    for (const double stop : {slide.low, slide.high}) {
      min[axis] = std::min(min[axis], RoundedOutward(rail[axis] * stop));
      max[axis] = std::max(max[axis], RoundedOutward(rail[axis] * stop));
    }
  }
  Write({min[0], min[1], min[2]}, *box.mutable_min());
  Write({max[0], max[1], max[2]}, *box.mutable_max());
}

// Exporters leave noise in scales, which the guard's tolerance covers.
bool IsNoise(const v1::Guard::Box& box, const Vec3d& rest) {
  const Range noise = {-1e-4 * Length(rest), 1e-4 * Length(rest)};
  return noise.Holds(Vec3d{box.min().x(), box.min().y(), box.min().z()}) &&
         noise.Holds(Vec3d{box.max().x(), box.max().y(), box.max().z()});
}

// Each sample, some of the way to another from far off in the library.
std::vector<Rows<Quatf>> CrossFades(const std::vector<Rows<Quatf>>& played) {
  constexpr size_t kStride = 7919;
  Rows<float> shares;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    shares.Set(lane, 0.2F + 0.2F * static_cast<float>(lane % 4));
  }
  std::vector<Rows<Quatf>> faded = played;
  for (size_t i = 0; i < faded.size(); ++i) {
    TurnToward(played[(i * kStride + played.size() / 2) % played.size()], shares, faded[i]);
  }
  return faded;
}

float LearnTurnSpeed(const TrackSamples<Quatf>& samples, const Margins& margins) {
  std::vector<double> steps;
  Quatf last;
  for (const Rows<Quatf>& values : samples.values) {
    Rows<Quatf> before;
    for (size_t i = 0; i < 4; ++i) std::copy_n(values.row[i], kLanes - 1, before.row[i] + 1);
    before.Set(0, std::exchange(last, values.Get(kLanes - 1)));
    Rows<float> turns;
    MeasureTurn(before, values, turns);
    steps.insert(steps.end(), std::begin(turns.row[0]), std::end(turns.row[0]));
  }
  double fastest = 0;
  size_t first = 0;
  for (const size_t end : samples.clip_ends) {
    const size_t count = end * kLanes - first;
    fastest = std::max(fastest, SustainedSpeed(std::span(samples.seconds).subspan(first, count),
                                               std::span(steps).subspan(first, count)));
    first += count;
  }
  const double degrees = std::ceil(fastest / kRadiansPerDegree * margins.speed_factor);
  return static_cast<float>(std::clamp(degrees, kLeastDegreesPerSecond, 1e9));
}

// IK takes a limb past what a person's does. Grounding keeps a sole flat under a shin that lies
// nearly level, and bends a shin that its clip has twisted to the side. None of this room lets a
// knee or an elbow bend backward.
void AddRoomForIk(const std::string& role, v1::Guard::Rotation& range) {
  struct Room {
    std::string_view role;  // The end of its name.
    float degrees;
    bool is_hinge = false;
  };
  constexpr auto kRooms = std::to_array<Room>({{"UpperLeg", 30},
                                               {"LowerLeg", 40, true},
                                               {"Foot", 40},
                                               {"LowerArm", 25, true},
                                               {"Hand", 20}});
  for (const Room& room : kRooms) {
    if (!role.ends_with(room.role) || !range.has_bend()) continue;
    const auto widen = [&](v1::Guard::Angles& angles, float below) {
      angles.set_min_degrees(std::max(angles.min_degrees() - below, -360.0F));
      angles.set_max_degrees(std::min(angles.max_degrees() + room.degrees, 360.0F));
    };
    widen(*range.mutable_bend(), room.is_hinge ? 0 : room.degrees);
    widen(*range.mutable_side(), room.degrees);
    if (range.has_twist()) widen(*range.mutable_twist(), room.degrees);
  }
}

// The bones whose rotations something else judges, or sets with no regard to the clips; and those
// that are no part of the body, such as an animator's controls.
std::vector<bool> UnfittedBones(const std::optional<BodyShape>& shape, const Compiler& compiler) {
  std::vector<bool> unfitted(compiler.skeleton().bone_count());
  for (size_t i = 0; shape && i < unfitted.size(); ++i) {
    unfitted[i] = !compiler.skeleton().IsBelow(static_cast<BoneIndex>(i), shape->to_hips.back());
  }
  for (const Joint& joint : compiler.joints) {
    if (!joint.free()) unfitted[Number(joint.bone)] = true;
  }
  for (const std::vector<v1::Limb::TwistBone>& forearm : compiler.twist_bones) {
    for (const v1::Limb::TwistBone& twist : forearm) {
      if (const auto bone = compiler.schema().bone_names.Find(twist.bone())) unfitted[*bone] = true;
    }
  }
  return unfitted;
}

}  // namespace

std::vector<double> ParentUnits(const Skeleton& skeleton) {
  const std::vector<Transformd> frames = RestFrames(skeleton);
  std::vector<double> units(skeleton.node_count(), 1);
  for (size_t i = 0; i < units.size(); ++i) {
    const std::optional<BoneIndex> parent = skeleton.parent(static_cast<BoneIndex>(i));
    if (!parent) continue;
    const Vec3d& scale = frames[Number(*parent)].scale;
    const double largest = LargestAbs(scale);
    if (largest > 1e-12) units[i] = largest;
  }
  return units;
}

std::vector<v1::Guard::Bone> LearnBones(const ClipLibrary& library, ClipList clips,
                                        const std::optional<BodyShape>& shape,
                                        const Margins& margins, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const std::vector<double> units = ParentUnits(skeleton);
  double body_size = 0;
  const std::vector<Transformd> frames = RestFrames(skeleton);
  for (const Transformd& frame : std::span(frames).first(skeleton.bone_count())) {
    body_size = std::max(body_size, Length(frame.translation));
  }
  const std::optional<BoneIndex> hips = compiler.roles.Find("hips");
  const BonePath path_to_hips = hips ? skeleton.PathTo(*hips) : BonePath();

  const std::vector<std::optional<v1::Guard::Rotation>> anatomy = AnatomicalRanges(compiler);
  const std::vector<bool> unfitted = UnfittedBones(shape, compiler);
  std::vector<v1::Guard::Bone> limits(skeleton.bone_count());
  for (size_t i = 0; i < limits.size(); ++i) {
    const auto bone = static_cast<BoneIndex>(i);
    const Transformd& rest = skeleton.rest(bone);
    const auto vectors = [&](Part part) {
      return TrackSamples<Vec3f>::Of(bone, part, library, clips);
    };
    limits[i].set_bone(compiler.schema().bone_names[i]);
    const bool moves_body = !skeleton.parent(bone) || std::ranges::count(path_to_hips, bone) > 0;
    const double carried = std::min(kPositionRange.max, body_size / units[i]);
    *limits[i].mutable_translation() =
        LearnBox(vectors(Part::kTranslation), rest.translation, Length(rest.translation),
                 moves_body ? carried : 0, margins);
    if (compiler.joints[i].slides) AddTravel(compiler.joints[i], *limits[i].mutable_translation());
    const v1::Guard::Box scale = LearnBox(vectors(Part::kScale), rest.scale, 0, 0, margins);
    if (!IsNoise(scale, rest.scale)) *limits[i].mutable_scale() = scale;

    const auto turns = TrackSamples<Quatf>::Of(bone, Part::kRotation, library, clips);
    const std::vector<Rows<Quatf>> faded = CrossFades(turns.values);
    v1::Guard::Rotation& range = *limits[i].mutable_rotation();
    const std::string role = compiler.roles.RoleOf(bone);
    // A hand that stays on its target, while clips turn the chest, takes the arm every way.
    const bool is_free = role.ends_with("UpperArm") && !clips.empty();
    if (anatomy[i] && !is_free) {
      range = WidenRotation(
          *anatomy[i], {turns.values, faded}, compiler.joints[i], skeleton,
          margins.degrees.value_or(role == "head" ? kDegreesOfGaze : kDegreesBeyondClips));
      AddRoomForIk(role, range);
    } else if (!unfitted[i] && !is_free) {
      range = FitRotation({turns.values, faded}, compiler.joints[i], skeleton,
                          margins.degrees.value_or(kDegreesWithoutAnatomy));
    }
    limits[i].set_max_degrees_per_second(clips.empty() ? kDegreesPerSecondWithoutClips
                                                       : LearnTurnSpeed(turns, margins));
  }
  return limits;
}

}  // namespace sinew

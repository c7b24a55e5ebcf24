#include "tools/importers/retarget/body/take.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace sinew::retarget {
namespace {

// The value that this part of them are below. There is at least one.
double Quantile(std::vector<double> values, double part) {
  const auto place = values.begin() + std::lround(part * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

void MoveTake(const Quaterniond& rotation, const Vector3d& offset, Take& take) {
  for (Pose& pose : take.poses) {
    for (Joint& joint : pose) {
      joint = {rotation * joint.position + offset, rotation * joint.rotation};
    }
  }
}

// On each frame, how far along `up` the lowest joint of the body is.
std::vector<double> LowestJoints(const Take& take, const Vector3d& up) {
  std::vector<size_t> bones = {take.body.hips(), take.body.chest()};
  for (const size_t side : {0, 1}) {
    const Leg& leg = take.body.legs()[side];
    const Arm& arm = take.body.arms()[side];
    bones.insert(bones.end(), {leg.lower, leg.tip, leg.toes.value_or(leg.tip), arm.lower, arm.tip});
  }
  std::vector<double> heights;
  for (const Pose& pose : take.poses) {
    double& lowest = heights.emplace_back(std::numeric_limits<double>::infinity());
    for (const size_t bone : bones) lowest = std::min(lowest, pose[bone].position.dot(up));
  }
  return heights;
}

// A rest pose that stoops or crawls hides which way is up. It is then the one of the file's axes
// along which the body keeps touching one level, near 0.
void FindUp(Take& take) {
  const Placement& placement = take.body.skeleton().placement();
  const Vector3d stated = placement.rotation * NearestAxis(placement.rotation.conjugate() * kUp);
  const auto doubt = [&](const Vector3d& up) {
    const std::vector<double> heights = LowestJoints(take, up);
    const double low = Quantile(heights, 0.1);
    return Quantile(heights, 0.6) - low + std::abs(low - placement.offset.dot(up));
  };
  Vector3d up = stated;
  double least = doubt(stated) / 3 - 0.02;
  for (const Vector3d& axis : {Vector3d::UnitY().eval(), Vector3d::UnitZ().eval()}) {
    if (const double its = doubt(placement.rotation * axis); its < least) {
      least = its;
      up = placement.rotation * axis;
    }
  }
  MoveTake(Swing(up, kUp), Vector3d::Zero(), take);
}

// The mean axis about which the limb bends, if it bends enough, and mostly one way.
void LearnHinge(const Limb& limb, Take& take) {
  Vector3d sum = Vector3d::Zero();
  double total = 0;
  for (const Pose& pose : take.poses) {
    const Vector3d upper = (pose[limb.lower].position - pose[limb.upper].position).normalized();
    const Vector3d lower = (pose[limb.tip].position - pose[limb.lower].position).normalized();
    const double weight = Ramp(upper.dot(lower), kCos15, kCos50);
    sum += weight * (pose[limb.upper].rotation.conjugate() * upper.cross(lower).normalized());
    total += weight;
  }
  if (total < 0.1 || sum.norm() < 0.8 * total) return;
  Body& body = take.body;
  const Vector3d believed = body.Neutral(limb.upper).conjugate() * limb.hinge;
  if (body.posed() || Cosine(sum, believed) < kCos15) {
    body.SetHinge(limb, body.rest()[limb.upper].rotation * sum);
  }
}

// A foot is flat for most of the time that its ankle is lowest. Null if it never stands.
const Pose* FlatMoment(const Take& take, size_t side) {
  const Leg& leg = take.body.legs()[side];
  std::vector<const Pose*> standing;
  std::vector<double> heights;
  for (const Pose& pose : take.poses) {
    const Vector3d shin = pose[leg.lower].position - pose[leg.tip].position;
    if (Cosine(shin, kUp) < kCos50 || Cosine(take.body.Turn(pose, leg.tip) * kUp, kUp) < kCos35) {
      continue;
    }
    standing.push_back(&pose);
    heights.push_back(pose[leg.tip].position.y());
  }
  if (standing.empty()) return nullptr;
  const double low = Quantile(heights, 0.05) + 0.015;
  std::vector<std::pair<double, const Pose*>> by_slope;
  for (size_t i = 0; i < standing.size(); ++i) {
    if (heights[i] > low) continue;
    by_slope.emplace_back((take.body.Turn(*standing[i], leg.tip) * kAhead).y(), standing[i]);
  }
  std::ranges::sort(by_slope);
  return by_slope[by_slope.size() / 2].second;
}

// A runner's heel may never come down, so a foot that seems too steep is taken to be on its toes.
// False if it never stands.
bool LearnFlatFoot(size_t side, Take& take) {
  const Pose* flat = FlatMoment(take, side);
  if (flat == nullptr) return false;
  Body& body = take.body;
  const double steepest = body.posed() ? Body::kSteepestDrop : 1;
  if (body.Drop(*flat, side) <= steepest) {
    body.SetFlatFoot(*flat, side);
  } else {
    body.SetFootSlope(*flat, side, steepest);
  }
  return true;
}

// Where each foot is while it stands on the floor, and not on something above it.
std::array<std::vector<Vector3d>, 2> Footprints(const Take& take) {
  const std::array<std::vector<double>, 2> speeds = FootSpeeds(take);
  std::array<std::vector<Vector3d>, 2> prints;
  std::vector<double> heights;
  for (const size_t side : {0, 1}) {
    const double still = std::max(0.25, Quantile(speeds[side], 0.125));
    for (size_t i = 0; i < take.poses.size(); ++i) {
      const Quaterniond foot = take.body.Turn(take.poses[i], take.body.legs()[side].tip);
      if (speeds[side][i] > still || Cosine(foot * kUp, kUp) < kCos50) continue;
      const Sole sole = take.body.SoleIn(take.poses[i], side);
      prints[side].push_back(sole[sole[kHeel].y() < sole[kToe].y() ? kHeel : kToe]);
      heights.push_back(prints[side].back().y());
    }
  }
  if (heights.empty()) return prints;
  const double highest = Quantile(heights, 0.1) + 0.08;
  for (std::vector<Vector3d>& own : prints) {
    std::erase_if(own, [&](const Vector3d& print) { return print.y() > highest; });
  }
  return prints;
}

// A studio's floor tilts by up to a degree. This levels a plane that is fitted to the prints, by
// ridge regression, since a straight walk says nothing of the tilt across it. Markers shift too, so
// each sole is then moved to where it is seen to stand. False if there are no prints.
bool LevelFloor(Take& take) {
  constexpr double kRidge = 0.07;
  constexpr double kSteepest = 0.035;
  constexpr double kMostShift = 0.025;
  const std::array<std::vector<Vector3d>, 2> prints = Footprints(take);
  std::vector<Vector3d> all = prints[0];
  all.insert(all.end(), prints[1].begin(), prints[1].end());
  if (all.empty()) return false;
  const auto count = static_cast<double>(all.size());
  Vector3d middle = Vector3d::Zero();
  for (const Vector3d& print : all) middle += print / count;
  Eigen::Matrix3d spread = kRidge * Eigen::Matrix3d::Identity();
  Vector3d rise = Vector3d::Zero();
  for (const Vector3d& print : all) {
    const Vector3d level = Across(print - middle, kUp);
    spread += level * level.transpose() / count;
    rise += level * (print - middle).y() / count;
  }
  const Vector3d grade = spread.inverse() * rise;
  // A steeper floor is a ramp, and part of the motion.
  const Quaterniond tilt = Swing(grade.norm() < kSteepest ? kUp - grade : kUp, kUp);
  const Vector3d offset = -(tilt * middle).y() * kUp;
  MoveTake(tilt, offset, take);
  for (const size_t side : {0, 1}) {
    std::vector<double> heights;
    for (const Vector3d& print : prints[side]) heights.push_back((tilt * print + offset).y());
    if (heights.empty()) continue;
    take.body.LowerSole(side, std::clamp(Quantile(heights, 0.4), -kMostShift, kMostShift));
  }
  return true;
}

// A capture starts wherever its actor stood. If it has no rest pose to say which way is ahead, that
// is the way that the actor first faces.
void StartAtOrigin(Take& take) {
  constexpr double kFirstSeconds = 0.5;
  const Body& body = take.body;
  Quaterniond turn = Quaterniond::Identity();
  if (body.posed()) {
    Vector3d left = Vector3d::Zero();
    for (size_t i = 0; i < take.poses.size(); ++i) {
      if (static_cast<double>(i) * take.timeline.step() > kFirstSeconds) break;
      left += body.Turn(take.poses[i], body.hips()) * kLeft;
    }
    turn = Align(kUp, left, kUp, kLeft);
  }
  const Vector3d home = Across(body.Pelvis(body.rest()), kUp);
  const Vector3d start = Across(body.Pelvis(take.poses[0]), kUp);
  if (body.posed() || (start - home).norm() > 0.5) MoveTake(turn, home - turn * start, take);
}

}  // namespace

Take ReadTake(const Body& body, const v1::Clip& clip, const Timeline& timeline, bool captured) {
  Take take = {body, timeline, body.skeleton().Sample(clip, timeline.Times())};
  const auto is_finite = [](const Pose& pose) {
    return std::ranges::all_of(pose, [](const Joint& joint) {
      return joint.position.norm() < 1e9 && joint.rotation.coeffs().allFinite();
    });
  };
  if (!std::ranges::all_of(take.poses, is_finite)) {
    take.poses.clear();
    return take;
  }
  if (captured || body.posed()) {
    if (body.posed()) FindUp(take);
    bool stands = false;
    for (const size_t side : {0, 1}) {
      LearnHinge(body.legs()[side], take);
      LearnHinge(body.arms()[side], take);
      stands = LearnFlatFoot(side, take) || stands;
    }
    if (!stands || !LevelFloor(take)) {
      constexpr double kJointOverFloor = 0.025;
      const double floor = Quantile(LowestJoints(take, kUp), 0.25) - kJointOverFloor;
      MoveTake(Quaterniond::Identity(), -floor * kUp, take);
    }
  }
  if (captured) StartAtOrigin(take);
  take.timeline.FindLoop(take.body, take.poses);
  return take;
}

std::array<std::vector<double>, 2> FootSpeeds(const Take& take) {
  std::array<std::vector<Vector3d>, 4> paths;  // Of each end of each sole.
  for (const Pose& pose : take.poses) {
    for (size_t end = 0; end < paths.size(); ++end) {
      paths[end].push_back(take.body.SoleIn(pose, end / 2)[end % 2]);
    }
  }
  std::array<std::vector<Vector3d>, 4> velocities;
  for (size_t end = 0; end < paths.size(); ++end) {
    velocities[end] = take.timeline.Velocities(paths[end]);
  }

  // The ground goes as the lowest point does, on the frames on which that is lowest.
  std::vector<size_t> lowest;
  std::vector<double> heights;
  for (size_t i = 0; i < take.poses.size(); ++i) {
    const auto height = [&](size_t end) { return paths[end][i].y(); };
    lowest.push_back(std::ranges::min({size_t{0}, size_t{1}, size_t{2}, size_t{3}}, {}, height));
    heights.push_back(height(lowest.back()));
  }
  const double low = Quantile(heights, 0.1) + 0.03;
  Vector3d ground = Vector3d::Zero();
  for (const int axis : {0, 2}) {
    std::vector<double> speeds;
    for (size_t i = 0; i < heights.size(); ++i) {
      if (heights[i] <= low) speeds.push_back(velocities[lowest[i]][i][axis]);
    }
    ground[axis] = Quantile(speeds, 0.5);
  }

  std::array<std::vector<double>, 2> speeds;
  for (size_t i = 0; i < take.poses.size(); ++i) {
    const auto speed = [&](size_t end) {
      return (Across(velocities[end][i], kUp) - ground).norm();
    };
    for (const size_t side : {0, 1}) {
      speeds[side].push_back(std::min(speed(2 * side), speed(2 * side + 1)));
    }
  }
  return speeds;
}

}  // namespace sinew::retarget

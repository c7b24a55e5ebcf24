#include "tests/support/players/hiding.h"

#include <algorithm>
#include <random>

#include "tests/support/crowd.h"
#include "tests/support/players/guarded.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

// Frames of what the engine plays. A cross-fade mixes any two frames' hips, and a layer puts any
// frame's trunk on those.
class PlayedHeads {
 public:
  explicit PlayedHeads(const v1::Rig& rig) : spacing_(std::min(0.002 * rig.clips_size(), 0.08)) {
    const auto body = JudgedBody::Of(rig);
    Add(WorldPose(body));
    const Habits habits = {.fade_seconds = 0, .hz = 15, .sessions = 4 * rig.clips_size() + 20};
    for (const std::vector<v1::Pose>& poses : PlayAtRandom(rig, habits)) {
      for (const v1::Pose& each : poses) Add(WorldPose(body, LocalsOf(each), {}));
    }
    for (size_t i = 0, count = hips_.size(); i < count; ++i) {
      for (size_t j = 0; j < i; ++j) {
        for (const double share : {0.25, 0.5, 0.75}) {
          hips_.push_back({hips_[i].position + share * (hips_[j].position - hips_[i].position),
                           hips_[i].rotation.slerp(share, hips_[j].rotation)});
        }
      }
    }
  }

  // It may return any distance that is within `near_enough`.
  double DistanceTo(const Eigen::Vector3d& head, double near_enough) const {
    double distance = 1e9;
    for (size_t i = 0; i < hips_.size() && distance > near_enough; ++i) {
      const Eigen::Vector3d from_hips = hips_[i].Into(head);
      if (bounds_.exteriorDistance(from_hips) >= distance) continue;
      for (const Eigen::Vector3d& trunk : trunks_) {
        distance = std::min(distance, (from_hips - trunk).norm());
      }
    }
    return distance;
  }

 private:
  struct Hips {
    Eigen::Vector3d Into(const Eigen::Vector3d& point) const {
      return rotation.conjugate() * (point - position);
    }

    Eigen::Vector3d position;
    Eigen::Quaterniond rotation;
  };

  // Leaving out what is near to an earlier frame can only make a distance greater.
  void Add(const WorldPose& pose) {
    const Hips hips = {pose.At("hips"), pose.Rotation("hips")};
    const auto alike = [&](const Hips& other) {
      return (other.position - hips.position).norm() < spacing_ &&
             other.rotation.angularDistance(hips.rotation) < 3 * spacing_;
    };
    if (std::ranges::none_of(hips_, alike)) hips_.push_back(hips);
    const Eigen::Vector3d trunk = hips.Into(pose.At("head"));
    const auto near = [&](const Eigen::Vector3d& other) { return (other - trunk).norm() < 0.02; };
    if (std::ranges::none_of(trunks_, near)) trunks_.push_back(trunk);
    bounds_.extend(trunk);
  }

  double spacing_;  // Of the hips. It is wide in a large library, whose pairs are many.
  std::vector<Hips> hips_;
  std::vector<Eigen::Vector3d> trunks_;
  Eigen::AlignedBox3d bounds_;
};

}  // namespace

double FarthestLegalHead(const v1::Rig& rig, const WorldPose& start) {
  constexpr int kStarts = 12;
  constexpr int kSteps = 60;
  const PlayedHeads played(rig);
  const auto body = JudgedBody::Of(rig);
  Puppet puppet(Guarded(rig));
  std::mt19937 random(19);
  double farthest = 0;
  for (int i = 0; i < kStarts; ++i) {
    WorldPose best = start;
    double best_distance = 0;
    for (int step = 0; step < kSteps; ++step) {
      const double reach = step == 0 ? 1.5 : 0.4 * (kSteps - step) / kSteps;
      Contortion pose(best);
      pose.Shift("hips", RandomDirection(random) * reach * pose.tall());
      for (const char* role : {"hips", "spine", "chest", "upperChest", "neck"}) {
        const Eigen::Vector3d axis = RandomDirection(random);
        pose.Turn(role, axis, 90 * reach * Uniform(random, 0, 1));
        if (body->Has(role)) pose.Shift(role, RandomDirection(random) * 0.02);
      }
      v1::SessionUpdate update = Sending(PoseOf(pose.Pose().locals()));
      update.set_teleport(true);
      const WorldPose legal(body, LocalsOf(puppet.Update(update).result().pose()), {});
      const double distance = played.DistanceTo(legal.At("head"), best_distance);
      if (distance <= best_distance) continue;
      best = legal;
      best_distance = distance;
    }
    farthest = std::max(farthest, best_distance);
  }
  return farthest;
}

}  // namespace sinew::test

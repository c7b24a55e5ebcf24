#include "tests/support/players/hiding.h"

#include <algorithm>
#include <random>

#include "tests/support/crowd.h"
#include "tests/support/players/guarded.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

// Samples of what the engine plays. A layer puts one sample's trunk on another's hips.
class PlayedHeads {
 public:
  explicit PlayedHeads(const v1::Rig& rig) {
    const auto body = JudgedBody::Of(rig);
    const Habits habits = {.hz = 15, .sessions = std::min(10 * rig.clips_size(), 200)};
    for (const std::vector<v1::Pose>& poses : PlayAtRandom(rig, habits)) {
      for (const v1::Pose& each : poses) Add(WorldPose(body, LocalsOf(each), {}));
    }
    Add(WorldPose(body));
  }

  // It may return any distance that is within `near_enough`.
  double DistanceTo(const Eigen::Vector3d& head, double near_enough) const {
    double distance = 1e9;
    for (size_t i = 0; i < into_hips_.size() && distance > near_enough; ++i) {
      const Eigen::Vector3d from_hips = into_hips_[i] * head;
      if (!(bounds_.exteriorDistance(from_hips) < distance)) continue;
      for (const Eigen::Vector3d& trunk : trunks_) {
        distance = std::min(distance, (from_hips - trunk).norm());
      }
    }
    return distance;
  }

 private:
  void Add(const WorldPose& pose) {
    into_hips_.push_back((Eigen::Translation3d(pose.At("hips")) * pose.Rotation("hips")).inverse());
    const Eigen::Vector3d trunk = into_hips_.back() * pose.At("head");
    const auto near = [&](const Eigen::Vector3d& other) { return (other - trunk).norm() < 0.02; };
    if (std::ranges::any_of(trunks_, near)) return;
    trunks_.push_back(trunk);
    bounds_.extend(trunk);
  }

  std::vector<Eigen::Isometry3d> into_hips_;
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

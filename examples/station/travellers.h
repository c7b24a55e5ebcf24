// The crowd simulator. DetourCrowd steers everyone, and this gives them errands: to cross the hall,
// to take the stairs, to wait a while, and to queue. It knows nothing of bodies.
#pragma once

#include <DetourCrowd.h>

#include <array>
#include <deque>
#include <memory>
#include <random>
#include <vector>

#include "absl/status/statusor.h"
#include "examples/station/building.h"
#include "examples/station/navigation.h"

namespace sinew::station {

class Travellers {
 public:
  // Each has a walking speed, and starts somewhere on an errand. The first ones are in the queues.
  static absl::StatusOr<Travellers> Create(const std::vector<double>& speeds);

  void Advance(double seconds);

  int size() const { return static_cast<int>(people_.size()); }
  // Its height is only that of the navigation mesh.
  Vec3d Position(int person) const;
  Vec3d Velocity(int person) const;
  bool IsQueueing(int person) const { return people_[person].queues; }

 private:
  struct Person {
    double speed;
    std::vector<Vec3d> route;  // The next place is the last.
    double wait = 0;           // Seconds left, once it has no route.
    bool queues = false;
  };

  Travellers() = default;

  double Between(double low, double high);
  Vec3d AnyPlace();
  Vec3d Snap(const Vec3d& place, dtPolyRef& polygon) const;
  void Add(const Vec3d& place, double speed);
  void Send(int person, const Vec3d& place);
  bool IsInSight(int person, const Vec3d& place) const;
  bool TakeStairs(int person);
  void StartErrand(int person);
  void Follow(int person, std::vector<Vec3d> route, double wait);
  void Steer(int person, double seconds);
  void Serve(size_t queue);

  NavMesh mesh_ = {nullptr, dtFreeNavMesh};
  std::unique_ptr<dtCrowd, decltype(&dtFreeCrowd)> crowd_ = {dtAllocCrowd(), dtFreeCrowd};
  std::vector<Person> people_;
  std::array<std::deque<int>, kQueues.size()> queues_;
  std::array<double, kQueues.size()> serving_{};  // Seconds left at each counter.
  std::mt19937 random_;
};

}  // namespace sinew::station

#include "examples/station/travellers.h"

#include <algorithm>
#include <cmath>

namespace sinew::station {
namespace {

constexpr float kRadius = 0.25F;
constexpr float kClearance = 0.45F;
constexpr float kAcceleration = 2;
constexpr double kArrived = 1.2;
constexpr double kShareOnStairs = 0.25;
constexpr double kStairsPace = 0.5;
constexpr double kQueuePace = 0.5;
constexpr size_t kQueueLength = 10;
constexpr double kQueueSpacing = 0.9;

std::array<float, 3> Floats(const Vec3d& v) {
  return std::bit_cast<std::array<float, 3>>(v.As<float>());
}

Vec3d PlaceInQueue(size_t queue, size_t rank) {
  return {kQueues[queue], 0, kQueueHead + kQueueSpacing * static_cast<double>(rank)};
}

bool IsUpstairs(const Vec3d& place) { return place.y > kGalleryHeight / 2; }

bool IsByStairs(const Vec3d& place) {
  const bool is_under_gallery = place.z > kGalleryEdge && !IsUpstairs(place);
  return place.z > kStairsFoot - 0.6 && place.z < kGalleryEdge + 0.6 && !is_under_gallery &&
         std::ranges::any_of(
             kFlights, [&](double x) { return std::abs(place.x - x) < kFlightWidth / 2; });
}

}  // namespace

absl::StatusOr<Travellers> Travellers::Create(const std::vector<double>& speeds) {
  Travellers made;
  made.mesh_ = BuildNavMesh(Building(), kClearance);
  if (made.mesh_ == nullptr ||
      !made.crowd_->init(static_cast<int>(speeds.size()), kRadius, made.mesh_.get())) {
    return absl::InternalError("Recast could not make a navigation mesh of the station");
  }
  for (int person = 0; person < std::ssize(speeds); ++person) {
    const size_t queue = person % kQueues.size();
    std::deque<int>& line = made.queues_[queue];
    const bool queues = line.size() < kQueueLength;
    made.Add(queues ? PlaceInQueue(queue, line.size()) : made.AnyPlace(), speeds[person]);
    made.people_.back().queues = queues;
    queues ? line.push_back(person) : made.StartErrand(person);
  }
  for (double& seconds : made.serving_) seconds = made.Between(0, 5);
  return made;
}

void Travellers::Advance(double seconds) {
  for (size_t queue = 0; queue < queues_.size(); ++queue) {
    serving_[queue] -= seconds;
    if (serving_[queue] < 0 && !queues_[queue].empty()) Serve(queue);
  }
  for (int person = 0; person < size(); ++person) Steer(person, seconds);
  crowd_->update(static_cast<float>(seconds), nullptr);
}

Vec3d Travellers::Position(int person) const {
  const float* at = crowd_->getAgent(person)->npos;
  return {at[0], at[1], at[2]};
}

Vec3d Travellers::Velocity(int person) const {
  const float* velocity = crowd_->getAgent(person)->vel;
  return {velocity[0], 0, velocity[2]};
}

// The standard's distributions differ between libraries.
double Travellers::Between(double low, double high) {
  return low + (high - low) * 0x1p-32 * static_cast<double>(random_());
}

Vec3d Travellers::AnyPlace() {
  const auto size_of = [](const Area& area) {
    return (area.to.x - area.from.x) * (area.to.z - area.from.z);
  };
  double total = 0;
  for (const Area& area : kAreas) total += size_of(area);
  double left = Between(0, total);
  const Area& area = *std::find_if(kAreas.begin(), kAreas.end() - 1,
                                   [&](const Area& each) { return (left -= size_of(each)) < 0; });
  return {Between(area.from.x, area.to.x), area.from.y, Between(area.from.z, area.to.z)};
}

Vec3d Travellers::Snap(const Vec3d& place, dtPolyRef& polygon) const {
  constexpr float kReach[] = {2, 0.5F, 2};
  std::array<float, 3> nearest = Floats(place);
  crowd_->getNavMeshQuery()->findNearestPoly(Floats(place).data(), kReach, crowd_->getFilter(0),
                                             &polygon, nearest.data());
  return {nearest[0], nearest[1], nearest[2]};
}

void Travellers::Add(const Vec3d& place, double speed) {
  const dtCrowdAgentParams settings = {
      .radius = kRadius,
      .height = 1.8F,
      .maxAcceleration = kAcceleration,
      .maxSpeed = static_cast<float>(speed),
      .collisionQueryRange = 10 * kRadius,
      .pathOptimizationRange = 60 * kRadius,
      .updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE |
                     DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO};
  dtPolyRef polygon = 0;
  crowd_->addAgent(Floats(Snap(place, polygon)).data(), &settings);
  people_.push_back({speed});
}

void Travellers::Send(int person, const Vec3d& place) {
  dtPolyRef polygon = 0;
  const Vec3d target = Snap(place, polygon);
  crowd_->requestMoveTarget(person, polygon, Floats(target).data());
}

bool Travellers::IsInSight(int person, const Vec3d& place) const {
  const dtCrowdAgent& agent = *crowd_->getAgent(person);
  dtRaycastHit hit = {};
  crowd_->getNavMeshQuery()->raycast(agent.corridor.getFirstPoly(), agent.npos,
                                     Floats(place).data(), crowd_->getFilter(0), 0, &hit);
  return hit.t > 1 && IsUpstairs(place) == IsUpstairs(Position(person));
}

// People keep to one side of a flight going up, and to the other going down.
bool Travellers::TakeStairs(int person) {
  const Vec3d from = Position(person);
  const double flight =
      std::ranges::min(kFlights, {}, [&](double x) { return std::abs(x - from.x); });
  const double x = flight + (IsUpstairs(from) ? -1 : 1) * Between(0.6, kFlightWidth / 2 - 0.8);
  Vec3d near = {x, 0, kStairsFoot - 2.5};
  Vec3d far = {x, kGalleryHeight, kGalleryEdge + 2.5};
  if (IsUpstairs(from)) std::swap(near, far);
  if (Length(near - from) < kFlightWidth || !IsInSight(person, near)) return false;
  Follow(person, {far, near}, 0);
  return true;
}

// Short errands in straight lines keep the crowd even, where long ones would jam every corner.
void Travellers::StartErrand(int person) {
  const Vec3d from = Position(person);
  if (Between(0, 1) < kShareOnStairs && TakeStairs(person)) return;
  Vec3d to = AnyPlace();
  for (int tries = 0; tries < 200; ++tries, to = AnyPlace()) {
    if (Length(to - from) > 6 && Length(to - from) < 24 && IsInSight(person, to)) break;
  }
  Follow(person, {to}, Between(0, 1) < 0.4 ? Between(3, 12) : 0);
}

void Travellers::Follow(int person, std::vector<Vec3d> route, double wait) {
  Send(person, route.back());
  people_[person].route = std::move(route);
  people_[person].wait = wait;
}

void Travellers::Steer(int person, double seconds) {
  Person& self = people_[person];
  const Vec3d place = Position(person);
  const bool is_in_line = self.queues && place.z < kQueueTail;
  const double pace = is_in_line ? kQueuePace : IsByStairs(place) ? kStairsPace : 1;
  dtCrowdAgentParams& settings = crowd_->getEditableAgent(person)->params;
  settings.maxSpeed = static_cast<float>(self.speed * pace);
  // Those in line would swerve round the one in front.
  settings.updateFlags &= ~DT_CROWD_OBSTACLE_AVOIDANCE;
  if (!is_in_line && (self.queues || !self.route.empty()))
    settings.updateFlags |= DT_CROWD_OBSTACLE_AVOIDANCE;
  if (self.queues) return;

  if (self.route.empty()) {
    self.wait -= seconds;
    if (self.wait < 0) StartErrand(person);
  } else if (Length(self.route.back() - place) < kArrived) {
    self.route.pop_back();
    if (!self.route.empty()) return Send(person, self.route.back());
    if (self.wait == 0) return StartErrand(person);
    constexpr float kStill[3] = {};
    crowd_->requestMoveVelocity(person, kStill);
  }
}

// The first leaves, the others move up, and whoever is nearest joins the end.
void Travellers::Serve(size_t queue) {
  serving_[queue] = Between(3, 6);
  std::deque<int>& line = queues_[queue];
  const int served = line.front();
  line.pop_front();
  people_[served].queues = false;
  const double aisle = kQueues[queue] + 2;
  Follow(served, {{aisle, 0, kQueueTail + 4}, {aisle + 0.5, 0, kQueueHead + 1}}, 0);
  const Vec3d door = {kQueues[queue], 0, kQueueTail + 3};
  const auto way = [&](int person) { return Length(Position(person) - door); };
  int nearest = served;
  for (int person = 0; person < size(); ++person) {
    if (!people_[person].queues && Position(person).z > kQueueTail + 1 &&
        way(person) < way(nearest))
      nearest = person;
  }
  if (nearest != served) {
    people_[nearest].queues = true;
    line.push_back(nearest);
  }
  for (size_t rank = 0; rank < line.size(); ++rank) Send(line[rank], PlaceInQueue(queue, rank));
}

}  // namespace sinew::station

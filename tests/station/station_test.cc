// The station example, before the judge of motion.

#include <gmock/gmock.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "examples/station/station.h"
#include "sinew/columns.h"
#include "sinew/engine/scene.h"
#include "tests/support/motion/film_strip.h"
#include "tests/support/motion/measures.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

using namespace station;  // NOLINT(google-build-using-namespace): this file is about nothing else.
using Eigen::Vector3d;

constexpr int kPeople = kSanitized ? 200 : 2000;
constexpr uint64_t kTicks = 360;
constexpr size_t kTicksInStretch = 90;  // Each is judged by itself.

bool IsOnStairs(double x, double z) {
  return z >= kStairsFoot && z < kGalleryEdge &&
         std::ranges::any_of(
             kFlights, [&](double middle) { return std::abs(x - middle) < kFlightWidth / 2; });
}

Terrain FloorOf(bool upstairs) {
  return {.height = [upstairs](double x, double z) {
    if (IsOnStairs(x, z)) return kRise * std::floor((z - kStairsFoot) / kTread + 1);
    return upstairs && z >= kGalleryEdge ? kGalleryHeight : 0;
  }};
}

Vector3d RootOf(const WorldPose& pose) {
  const v1::Vec3& at = pose.root().translation();
  return {at.x(), at.y(), at.z()};
}

// Some of the queues, some who are on the stairs, and some of everyone.
std::vector<int> Witnesses(const Travellers& travellers) {
  std::vector<int> people;
  int on_stairs = 0;
  for (int person = 0; person < travellers.size(); ++person) {
    const Vec3d at = travellers.Position(person);
    const bool climbs = IsOnStairs(at.x, at.z) && ++on_stairs <= 16;
    if (climbs || person % (travellers.IsQueueing(person) ? 5 : 61) == 0) people.push_back(person);
  }
  return people;
}

std::map<int, std::vector<WorldPose>> PosesOfWitnesses() {
  Travellers travellers = Arrive(kPeople).value();
  const v1::Scene description = Description().value();
  const std::unique_ptr<Scene> scene = Scene::Create(description).value();
  std::map<std::string, std::shared_ptr<const JudgedBody>> bodies;
  for (const auto& [name, rig] : description.rigs()) bodies[name] = JudgedBody::Of(rig);
  v1::Tick tick = FirstTick(travellers);
  for (const int person : Witnesses(travellers)) {
    v1::Block& block = *tick.add_blocks();
    block.set_ids(ToColumn(std::array{static_cast<uint64_t>(person) + 1}));
    block.mutable_shared()->mutable_output()->set_bones(v1::Output::ALL);
  }
  std::map<int, std::vector<WorldPose>> poses;
  for (uint64_t number = 1; number <= kTicks; tick = NextTick(++number, travellers)) {
    const v1::Frame& frame = *scene->Step(tick).value();
    EXPECT_THAT(frame.problems(), testing::IsEmpty());
    for (const v1::SessionResult& result : frame.sessions()) {
      const int person = static_cast<int>(result.id()) - 1;
      poses[person].emplace_back(bodies[BodyOf(person)], LocalsOf(result.pose()), result.root());
      const Vec3d simulated = travellers.Position(person);
      const Vector3d off =
          RootOf(poses[person].back()) - Vector3d(simulated.x, simulated.y, simulated.z);
      EXPECT_LT(off.norm(), 0.5) << "person " << person << " on tick " << number;
    }
  }
  return poses;
}

std::string KindOf(const Motion& motion) {
  const Vector3d from = RootOf(motion.poses.front());
  const Vector3d to = RootOf(motion.poses.back());
  const auto on_stairs = [](const WorldPose& pose) {
    const Vector3d at = RootOf(pose);
    return IsOnStairs(at.x(), at.z() + 0.5) || IsOnStairs(at.x(), at.z() - 0.5);
  };
  if (std::ranges::any_of(motion.poses, on_stairs)) return to.y() > from.y() ? "up" : "down";
  if (to.z() < kQueueTail && to.x() > kQueues.front() - 1 && to.x() < kQueues.back() + 1)
    return "queue";
  return to.y() > 1 ? "gallery" : "hall";
}

TEST(StationTest, ItsPeopleAreJudgedOnBothFloorsOnTheStairsAndInTheQueues) {
  std::map<std::string, int> judged;
  for (const auto& [person, poses] : PosesOfWitnesses()) {
    for (size_t first = 30; first + kTicksInStretch <= poses.size(); first += kTicksInStretch) {
      Motion motion = {{poses.begin() + first, poses.begin() + first + kTicksInStretch},
                       kTicksPerSecond};
      motion.terrain = FloorOf(std::ranges::any_of(motion.poses, [](const WorldPose& pose) {
        return RootOf(pose).y() > kGalleryHeight / 2;
      }));
      const std::string kind = KindOf(motion);
      const std::string title = absl::StrCat(kind, "-", BodyOf(person), "-", person, "-", first);
      Measures limits = kWalkingLimits;
      if (kind == "up" || kind == "down") limits.planted = 75;  // As in LimitsFor.
      EXPECT_THAT(Faults(Measure(motion), limits), testing::IsEmpty()) << title;
      ++judged[kind];
      if (const char* folder = std::getenv("SINEW_STRIPS")) {
        WriteFilmStrip(motion, title, absl::StrCat(folder, "/", title, ".svg"));
      }
    }
  }
  if (kSanitized) return;
  for (const char* kind : {"hall", "gallery", "up", "down", "queue"})
    EXPECT_GE(judged[kind], 5) << kind;
}

TEST(StationTest, TheProgramCountsFootstepsOnEveryFloor) {
  const ProcessResult run =
      RunProcess({ProgramPath("sinew-station"), "--people", "300", "--seconds", "2"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out,
              testing::ContainsRegex("footsteps: [1-9][0-9]* in the hall, [1-9][0-9]* on the "
                                     "stairs, [1-9][0-9]* in the gallery"));
}

}  // namespace
}  // namespace sinew::test

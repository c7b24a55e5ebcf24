#include "tests/support/motion/gaits.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <stdexcept>

#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
constexpr double kStartSeconds = 0.3;
constexpr double kLevelSeconds = 4;

double Median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The root must undo the median velocity of the lowest heel or toe, while that is on the floor.
void MeasureTravel(Gait& gait) {
  const Motion motion = Play(gait.rig, {.seconds = 2, .hz = 60, .state = gait.clip});
  std::vector<double> across;
  std::vector<double> along;
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    double lowest = 2.5 * motion.body().cm;
    std::optional<Eigen::Vector3d> move;
    for (const Side side : kSides) {
      for (const auto point : {&SolePoints::heel, &SolePoints::toe}) {
        const Eigen::Vector3d now = motion.poses[i].Sole(side).*point;
        if (now.y() >= lowest) continue;
        lowest = now.y();
        move = motion.poses[i - 1].Sole(side).*point - now;
      }
    }
    if (!move) continue;
    across.push_back(move->x() * motion.hz);
    along.push_back(move->z() * motion.hz);
  }
  gait.speed = std::hypot(Median(across), Median(along));
  gait.degrees = std::atan2(Median(across), Median(along)) / kDegree;
}

Motion PlayOver(const v1::Rig& rig, const Gait& gait, const Course& course,
                const TravelOptions& options) {
  const double speed = gait.speed * options.pace * options.haste;
  const double heading = (course.down ? 180 : 0) + options.askew_degrees;
  const double along = speed * std::cos(heading * kDegree);
  const double rise = course.rise * gait.size;
  const double tread = course.tread * gait.size;
  // A flight takes two seconds or more, and starts after the first stride.
  const int steps = course.has_stairs() ? std::max(9, static_cast<int>(2 * speed / tread)) : 0;
  const double flight = (steps - 1) * tread;
  const double approach = std::max(gait.size, std::abs(along) * 0.8) + options.start * gait.size;
  const double start = speed == 0 ? flight / 2 : course.down ? flight + approach : -approach;

  PlayOptions play = {.seconds = speed == 0 ? kLevelSeconds / 2 : kLevelSeconds, .hz = options.hz};
  play.terrain = course.has_stairs() ? Stairs(rise, tread, steps) : Slope(course.slope_degrees);
  if (course.has_stairs() && speed > 0) play.seconds = (flight + 2 * approach) / std::abs(along);
  v1::Rig paced = rig;
  v1::Animator::State& state = *paced.mutable_animator()->add_states();
  state.set_clip(gait.clip);
  state.set_speed(static_cast<float>(options.pace));

  const auto body = JudgedBody::Of(rig);
  const double facing = heading - gait.degrees + (speed == 0 ? 60 : 0);
  const auto direct = [&](double seconds, size_t /*index*/, v1::SessionUpdate& update) {
    const double x = speed * std::sin(heading * kDegree) * seconds;
    const double z = start + along * seconds;
    const double ramp = course.has_stairs() ? rise * std::clamp<double>(z / tread + 0.5, 0, steps)
                                            : play.terrain.height(x, z);
    *update.mutable_root() = body->Root({x, course.stood ? 0 : ramp, z}, facing);
    update.set_stand_on_ground(course.stood);
  };
  return Play(paced, play, direct).Trimmed(kStartSeconds);
}

struct NamedGait {
  std::string clip;
  const Measures* limits;
};

void AddGaits(const std::string& body, const v1::Rig& whole, const std::vector<NamedGait>& named,
              std::vector<Gait>& gaits) {
  for (const auto& [clip, limits] : named) {
    Gait gait = {.body = body, .clip = clip, .rig = WithClips(whole, {clip}), .limits = limits};
    gait.rig.clear_animator();
    gait.size = JudgedBody::Of(gait.rig)->size;
    if (limits != &kStandingLimits) MeasureTravel(gait);
    gait.own = Measure(PlayOver(gait.rig, gait, {}, {}));
    gaits.push_back(std::move(gait));
  }
}

template <typename Item, typename NameOf>
const Item& ItemNamed(const std::vector<Item>& items, const std::string& name, NameOf name_of) {
  const auto found = std::ranges::find(items, name, name_of);
  if (found == items.end()) throw std::invalid_argument("no gait or course is called " + name);
  return *found;
}

}  // namespace

bool HasPublicBodies() { return std::filesystem::exists(AssetPath("Rogue.glb")); }

const std::vector<Gait>& Gaits() {
  static const std::vector<Gait> kGaits = [] {
    const Measures* stands = &kStandingLimits;
    const Measures* walks = &kWalkingLimits;
    const Measures* runs = &kRunningLimits;
    std::vector<Gait> gaits;
    AddGaits("mannequin", Mannequin(), {{"idle", stands}, {"walk", walks}, {"run", runs}}, gaits);
    if (!HasPublicBodies()) return gaits;
    const auto read = [](const char* file) { return ReadRig(AssetPath(file)).value().rig; };
    AddGaits("Rogue", read("Rogue.glb"),
             {{"Idle", stands},
              {"Walking_A", walks},
              {"Walking_B", walks},
              {"Walking_C", walks},
              {"Walking_Backwards", walks},
              {"Running_A", runs},
              {"Running_B", runs},
              {"Running_Strafe_Left", runs},
              {"Running_Strafe_Right", runs}},
             gaits);
    AddGaits("CesiumMan", read("CesiumMan.glb"), {{"animation_0", walks}}, gaits);
    AddGaits("Quaternius", read("quaternius/AnimationLibrary_Godot_Standard.gltf"),
             {{"Idle_Loop", stands},
              {"Walk_Loop", walks},
              {"Walk_Formal_Loop", walks},
              {"Crouch_Fwd_Loop", walks},
              {"Jog_Fwd_Loop", runs},
              {"Sprint_Loop", runs}},
             gaits);
    return gaits;
  }();
  return kGaits;
}

const Gait& GaitNamed(const std::string& name) { return ItemNamed(Gaits(), name, &Gait::Name); }

const std::vector<Course>& Courses() {
  static const std::vector<Course> kCourses = {
      {.name = "level"},
      {.name = "slope up", .slope_degrees = 15},
      {.name = "slope down", .down = true, .slope_degrees = 15},
      {.name = "stairs up", .rise = 0.17, .tread = 0.3, .stood = true},
      {.name = "stairs down", .down = true, .rise = 0.17, .tread = 0.3, .stood = true}};
  return kCourses;
}

const Course& CourseNamed(const std::string& name) {
  return ItemNamed(Courses(), name, &Course::name);
}

Motion Travel(const Gait& gait, const Course& course, const TravelOptions& options) {
  v1::Rig rig = gait.rig;
  v1::Grounding& grounding =
      *rig.add_sets()->add_solvers()->mutable_humanoid()->mutable_grounding();
  if (options.lock) grounding.mutable_foot_lock();
  return PlayOver(rig, gait, course, options);
}

Measures LimitsFor(const Gait& gait, const Course& course) {
  Measures limits = *gait.limits;
  limits.inside = 2;
  if (course.has_stairs() && gait.limits == &kWalkingLimits) limits.planted = 75;
  // A course samples the clip at other moments than its own run did.
  Measures own = gait.own;
  for (const auto& [name, value, more_is_better] : kNamedMeasures)
    own.*value *= more_is_better ? 0.97 : 1.03;
  own.inside = 0;
  return WorseOf(limits, own);
}

}  // namespace sinew::test

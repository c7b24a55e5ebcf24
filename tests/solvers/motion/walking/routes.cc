#include "tests/solvers/motion/walking/routes.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "sinew/importers/mannequin.h"
#include "sinew/importers/rig.h"
#include "tests/support/motion/gaits.h"
#include "tests/support/paths.h"
#include "tests/support/puppet.h"

namespace sinew::test {

v1::Rig Walker(const v1::Rig& rig, const std::string& settings) {
  return With(rig,
              absl::StrCat(R"({"animator": {"states": [{"name": "move", "locomotion": )", settings,
                           R"(}]}, "sets": [{"solvers": [{"humanoid": {"grounding": {}}}]}]})"));
}

const std::vector<NamedWalker>& Walkers() {
  static const std::vector<NamedWalker> kWalkers = [] {
    std::vector<NamedWalker> walkers = {{"mannequin", Walker(Mannequin())},
                                        {"a walk alone", Walker(WithClips(Mannequin(), {"walk"}))}};
    if (!HasPublicBodies()) return walkers;
    const auto add = [&](const char* name, const std::string& model, const ImportOptions& options) {
      walkers.push_back({name, Walker(ReadRig(model, options).value().rig)});
    };
    const std::string library = AssetPath("quaternius/AnimationLibrary_Godot_Standard.gltf");
    const std::vector<std::string> gaits = {"Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"};
    add("Quaternius", library, {.clips = gaits});
    add("zombie", AssetPath("human-zombie.glb"), {.clips = gaits, .clip_files = {library}});
    ImportOptions captures = {.clips = std::vector<std::string>()};
    for (const char* name :
         {"Male1_A1_Stand", "Male1_B3_Walk", "Male1_B6_WalkBackwards", "Male1_C03_Run"}) {
      captures.clips->emplace_back(name);
      captures.clip_files.push_back(AssetPath(absl::StrCat("accad/", name, ".bvh")));
    }
    add("captures", "builtin:mannequin", captures);
    return walkers;
  }();
  return kWalkers;
}

Motion Follow(const v1::Rig& rig, const Route& route, const Director& more) {
  const auto body = JudgedBody::Of(rig);
  Eigen::Vector3d place = route.start;
  return Play(rig, {.seconds = route.seconds, .hz = route.hz, .terrain = route.terrain},
              [&](double seconds, size_t index, v1::SessionUpdate& update) {
                const double facing = route.facing.at(seconds);
                const Eigen::Vector3d way =
                    Turn(facing + route.aside.at(seconds), {0, 1, 0}) * Eigen::Vector3d::UnitZ();
                place += way * (route.speed.at(seconds) / route.hz);
                *update.mutable_root() = body->Root(place * body->size, facing);
                update.set_stand_on_ground(true);
                if (more) more(seconds, index, update);
              });
}

std::vector<Footstep> FootstepsOf(const Motion& motion, Side side) {
  const double cm = motion.body().cm;
  std::vector<Footstep> footsteps;
  std::optional<SolePoints> planted;
  double lift = 0;
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    const SolePoints was = motion.poses[i - 1].Sole(side);
    const SolePoints sole = motion.poses[i].Sole(side);
    const double height = std::min(motion.Height(sole.heel), motion.Height(sole.toe));
    const double move = std::min((sole.heel - was.heel).norm(), (sole.toe - was.toe).norm());
    if (height > 2 || move * motion.hz > 30 * cm) {
      lift = std::max(lift, height);
      continue;
    }
    if (planted && lift > 2) {
      footsteps.push_back(
          {static_cast<double>(i) / motion.hz, (sole.toe - planted->toe).norm() / cm, lift, sole});
    }
    planted = sole;
    lift = 0;
  }
  return footsteps;
}

double StepsPerSecond(const Motion& motion) {
  const std::vector<Footstep> steps = FootstepsOf(motion, Side::kLeft);
  if (steps.size() < 2) return 0;
  return 2 * static_cast<double>(steps.size() - 1) /
         (steps.back().lands_at - steps.front().lands_at);
}

double MeanHipTwist(const Motion& motion) {
  double sum = 0;
  for (const WorldPose& pose : motion.poses) {
    const Eigen::Vector3d across = pose.At("leftUpperLeg") - pose.At("rightUpperLeg");
    sum += Degrees(across.cross(Eigen::Vector3d::UnitY()),
                   ToEigen(pose.root().rotation()) * pose.body().forward);
  }
  return sum / static_cast<double>(motion.poses.size());
}

}  // namespace sinew::test

#include "examples/shards/plaza.h"

#include <cmath>
#include <numbers>

#include "sinew/importers/mannequin.h"

namespace sinew::demo {
namespace {

constexpr double kRadius = 2;
constexpr double kMetresPerTick = 1.25 / 60;  // The pace of the clip.

// From 0 to 1, and evenly spread over the agents for any irrational `step`.
double Scatter(uint64_t agent, double step) {
  return std::fmod(static_cast<double>(agent) * step, 1);
}

}  // namespace

// Clips, fades and locked feet all depend on the past, so an agent is more than its position.
v1::Scene Plaza() {
  v1::Scene scene;
  v1::Rig& rig = (*scene.mutable_rigs())[kAgentRig] = Mannequin();
  rig.add_sets()->add_solvers()->mutable_humanoid()->mutable_grounding()->mutable_foot_lock();
  v1::IkSet& watch = *rig.add_sets();
  watch.set_fade_in_seconds(2);
  watch.add_solvers()->mutable_look_at()->set_target("gaze");

  v1::Vec3& normal = *scene.mutable_ground()->add_planes()->mutable_normal();
  normal.set_x(-0.1);
  normal.set_y(1);
  scene.mutable_output()->set_bones(v1::Output::NONE);
  scene.mutable_output()->set_checksum(true);
  return scene;
}

v1::SessionUpdate Walk(uint64_t agent, uint64_t number) {
  const double turn = 2 * std::numbers::pi * Scatter(agent, std::numbers::sqrt2) +
                      static_cast<double>(number) * kMetresPerTick / kRadius;
  const double around = kPlazaWidth - 2 * kRadius;
  v1::SessionUpdate update;
  update.set_id(agent);
  v1::Vec3& place = *update.mutable_root()->mutable_translation();
  place.set_x(kRadius * (1 - std::cos(turn)) + around * Scatter(agent, std::numbers::phi));
  place.set_z(kRadius * (1 + std::sin(turn)) + around * Scatter(agent, std::numbers::sqrt3));
  v1::Quat& facing = *update.mutable_root()->mutable_rotation();
  facing.set_y(static_cast<float>(std::sin(turn / 2)));
  facing.set_w(static_cast<float>(std::cos(turn / 2)));
  if (number > 1) return update;

  update.set_stand_on_ground(true);
  update.add_play()->set_state("walk");
  v1::Vec3& middle = *(*update.mutable_targets())["gaze"].mutable_position();
  middle.set_x(kPlazaWidth / 2);
  middle.set_y(3);
  middle.set_z(kPlazaWidth / 2);
  return update;
}

}  // namespace sinew::demo

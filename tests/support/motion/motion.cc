#include "tests/support/motion/motion.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sinew/engine/scene.h"

namespace sinew::test {

Motion Motion::Trimmed(double start_seconds, double end_seconds) const {
  return {{poses.begin() + std::lround(start_seconds * hz),
           poses.end() - std::lround(end_seconds * hz)},
          hz,
          terrain};
}

double Motion::Height(const Eigen::Vector3d& point) const {
  return (point.y() - terrain.height(point.x(), point.z())) / body().cm;
}

Motion Play(const v1::Rig& rig, const PlayOptions& options, const Director& direct) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] = rig;
  *description.mutable_ground() = options.terrain.pieces;
  description.set_metres_per_unit(options.metres_per_unit);
  description.mutable_output()->set_bones(v1::Output::ALL);
  const auto scene = Scene::Create(description);
  if (!scene.ok()) throw std::invalid_argument(scene.status().ToString());

  const std::shared_ptr<const JudgedBody> body = JudgedBody::Of(rig);
  v1::Transform root = body->Root(Eigen::Vector3d::Zero());
  Motion motion = {.hz = options.hz, .terrain = options.terrain};
  const auto count = static_cast<size_t>(std::lround(options.seconds * options.hz));
  for (size_t index = 0; index < count; ++index) {
    v1::Tick tick;
    tick.set_dt(1 / options.hz);
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(1);
    if (index == 0) {
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_id(1);
      spawn.set_rig("rig");
      *update.mutable_root() = root;
      if (!options.state.empty()) update.add_play()->set_state(options.state);
    }
    if (direct) direct(static_cast<double>(index + 1) / options.hz, index, update);
    if (update.has_root()) root = update.root();

    const v1::Frame& frame = *(*scene)->Step(tick).value();
    for (const v1::Problem& problem : frame.problems()) {
      if (problem.severity() == v1::Problem::SEVERITY_WARNING) continue;
      throw std::invalid_argument(problem.path() + ": " + problem.message());
    }
    const v1::SessionResult& result = frame.sessions(0);
    motion.poses.emplace_back(body, LocalsOf(result.pose()),
                              result.has_root() ? result.root() : root);
  }
  return motion;
}

v1::Rig WithClips(v1::Rig rig, const std::vector<std::string>& clips) {
  for (int i = rig.clips_size() - 1; i >= 0; --i) {
    if (std::ranges::count(clips, rig.clips(i).name()) == 0)
      rig.mutable_clips()->DeleteSubrange(i, 1);
  }
  rig.clear_skins();
  return rig;
}

}  // namespace sinew::test

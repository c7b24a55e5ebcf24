// One session in a scene of its own, driven with JSON and judged by the oracle.
#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include "sinew/engine/scene.h"
#include "tests/support/messages.h"
#include "tests/support/oracle.h"

namespace sinew::test {

// Throws if the scene is refused.
std::unique_ptr<Scene> MakeScene(const v1::Scene& description, const SceneOptions& options = {});
// Throws if the tick is refused.
v1::Frame Step(Scene& scene, const v1::Tick& tick);
v1::Frame Step(Scene& scene, const std::string& tick_json);

// Bones "j0", "j1", ... in a line: j0 at the origin, and each next one at an offset from the last.
v1::Rig LineOfBones(const std::vector<Eigen::Vector3d>& offsets);
// `rig` with the fields of `json` merged in; lists are appended to.
v1::Rig With(v1::Rig rig, const std::string& json);

// `code @ path` for each.
template <typename Problems>
std::vector<std::string> Places(const Problems& problems) {
  std::vector<std::string> places;
  for (const v1::Problem& problem : problems) {
    places.push_back(problem.code() + " @ " + problem.path());
  }
  return places;
}

std::string Json(const Eigen::Vector3d& v);
std::string Json(const Eigen::Quaterniond& q);
Eigen::Quaterniond Turn(double degrees, const Eigen::Vector3d& axis);
double Degrees(const Eigen::Quaterniond& a, const Eigen::Quaterniond& b = {1, 0, 0, 0});
double Degrees(const Eigen::Vector3d& a, const Eigen::Vector3d& b);

MATCHER_P2(IsNear, expected, tolerance, "") {
  *result_listener << "(" << arg.transpose() << ") is " << (arg - expected).norm() << " from ("
                   << expected.transpose() << ")";
  return (arg - expected).norm() <= tolerance;
}

inline auto IsAt(double x, double y, double z, double tolerance = 1e-5) {
  return IsNear(Eigen::Vector3d(x, y, z), tolerance);
}

// Session 1, with all its bones and its diagnostics as output.
class Puppet {
 public:
  explicit Puppet(const v1::Rig& rig, const SceneOptions& options = {});

  // One tick with this SessionUpdate. Any error in the frame fails the test.
  Puppet& Update(const std::string& update_json, double dt = 1.0 / 60);
  Puppet& Update(v1::SessionUpdate update, double dt = 1.0 / 60);
  // Fills one slot with a point in world space.
  Puppet& Aim(const std::string& slot, const Eigen::Vector3d& position, double dt = 1.0 / 60);
  // Any tick, which may have problems.
  Puppet& Tick(const std::string& tick_json);
  Puppet& Tick(const v1::Tick& tick);

  const v1::Frame& frame() const { return frame_; }
  const v1::SessionResult& result() const { return frame_.sessions(0); }
  const v1::SetDiagnostics& set(int index = 0) const { return result().sets(index); }
  const v1::SolverDiagnostics& solver(int index = 0) const { return set().solvers(index); }
  // The returned pose, at the root that session 1 was last sent.
  Oracle pose() const;
  Eigen::Vector3d Position(const std::string& name) const { return pose().Position(name); }

 private:
  v1::Rig rig_;
  std::unique_ptr<Scene> scene_;
  v1::Transform root_;
  v1::Frame frame_;
};

}  // namespace sinew::test

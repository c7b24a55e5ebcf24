#include "tests/support/puppet.h"

#include <numbers>
#include <stdexcept>

#include "absl/strings/str_format.h"

namespace sinew::test {

std::unique_ptr<Scene> MakeScene(const v1::Scene& description, const SceneOptions& options) {
  auto scene = Scene::Create(description, options);
  if (!scene.ok()) throw std::invalid_argument(scene.status().ToString());
  return *std::move(scene);
}

v1::Frame Step(Scene& scene, const v1::Tick& tick) {
  const auto frame = scene.Step(tick);
  if (!frame.ok()) throw std::invalid_argument(frame.status().ToString());
  return **frame;
}

v1::Frame Step(Scene& scene, const std::string& tick_json) {
  return Step(scene, FromJson<v1::Tick>(tick_json));
}

v1::Rig LineOfBones(const std::vector<Eigen::Vector3d>& offsets) {
  v1::Rig rig;
  rig.add_bones()->set_name("j0");
  for (size_t i = 0; i < offsets.size(); ++i) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name("j" + std::to_string(i + 1));
    bone.set_parent("j" + std::to_string(i));
    *bone.mutable_rest()->mutable_translation() = ToMessage(offsets[i]);
  }
  return rig;
}

v1::Rig With(v1::Rig rig, const std::string& json) {
  rig.MergeFrom(FromJson<v1::Rig>(json));
  return rig;
}

std::string Json(const Eigen::Vector3d& v) {
  return absl::StrFormat(R"({"x": %.17g, "y": %.17g, "z": %.17g})", v.x(), v.y(), v.z());
}

std::string Json(const Eigen::Quaterniond& q) {
  return absl::StrFormat(R"({"x": %.9g, "y": %.9g, "z": %.9g, "w": %.9g})", q.x(), q.y(), q.z(),
                         q.w());
}

Eigen::Quaterniond Turn(double degrees, const Eigen::Vector3d& axis) {
  return Eigen::Quaterniond(Eigen::AngleAxisd(degrees * std::numbers::pi / 180, axis.normalized()));
}

double Degrees(const Eigen::Quaterniond& a, const Eigen::Quaterniond& b) {
  return a.angularDistance(b) * 180 / std::numbers::pi;
}

double Degrees(const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b)) * 180 / std::numbers::pi;
}

Puppet::Puppet(const v1::Rig& rig, const SceneOptions& options) : rig_(rig) {
  auto description = FromJson<v1::Scene>(R"({"output": {"bones": "ALL", "diagnostics": true}})");
  (*description.mutable_rigs())["rig"] = rig;
  scene_ = MakeScene(description, options);
}

Puppet& Puppet::Update(const std::string& update_json, double dt) {
  return Update(FromJson<v1::SessionUpdate>(update_json), dt);
}

Puppet& Puppet::Update(v1::SessionUpdate update, double dt) {
  v1::Tick tick;
  tick.set_dt(dt);
  update.set_id(1);
  *tick.add_updates() = std::move(update);
  Tick(tick);
  for (const v1::Problem& problem : frame_.problems()) {
    EXPECT_NE(problem.severity(), v1::Problem::SEVERITY_ERROR) << problem.DebugString();
  }
  return *this;
}

Puppet& Puppet::Aim(const std::string& slot, const Eigen::Vector3d& position, double dt) {
  v1::SessionUpdate update;
  *(*update.mutable_targets())[slot].mutable_position() = ToMessage(position);
  return Update(update, dt);
}

Puppet& Puppet::Tick(const std::string& tick_json) { return Tick(FromJson<v1::Tick>(tick_json)); }

Puppet& Puppet::Tick(const v1::Tick& tick) {
  v1::Tick whole;
  if (scene_->last_number() == 0)
    whole = FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "rig"}]})");
  whole.MergeFrom(tick);
  for (const v1::SessionUpdate& update : tick.updates()) {
    if (update.id() == 1 && update.has_root()) root_ = update.root();
  }
  frame_ = Step(*scene_, whole);
  if (tick.rigs().contains("rig")) rig_ = scene_->Describe().rigs().at("rig");
  return *this;
}

Oracle Puppet::pose() const { return Oracle(rig_).Place(root_).Lay(result().pose()); }

}  // namespace sinew::test

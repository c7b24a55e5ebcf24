// A shooting range for the tests of rays.
#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "tests/support/puppet.h"

namespace sinew::test {

// The rigs "ball" and "twin" are each a sphere of radius 0.5 about the root. `scene_json` is merged
// in.
class ShootingRange {
 public:
  explicit ShootingRange(const std::string& scene_json = R"({"history": {"ticks": 8}})",
                         const SceneOptions& options = {}) {
    auto description = FromJson<v1::Scene>(scene_json);
    auto& rigs = *description.mutable_rigs();
    rigs["ball"] = rigs["twin"] = FromJson<v1::Rig>(R"({"bones": [{"name": "core"}],
        "hitboxes": {"shapes": [{"bone": "core", "sphere": {"radius": 0.5}}]}})");
    scene_ = MakeScene(description, options);
  }

  Scene& scene() { return *scene_; }
  v1::Frame Tick(const std::string& json = "{}") { return Step(*scene_, json); }

  // A tick that puts session 1 at `x`. The others are more fields of the tick and of the update,
  // each with a comma after it.
  v1::Frame Put(double x, const std::string& tick = "", const std::string& update = "") {
    return Tick(absl::StrCat("{", tick, R"("updates": [{)", update,
                             R"("id": 1, "root": {"translation": {"x": )", x, "}}}]}"));
  }
  v1::Frame Spawn(double x) { return Put(x, R"("spawn": [{"id": 1, "rig": "ball"}],)"); }

  v1::RaycastResponse CastAll(const std::string& rays_json) {
    return scene_->Raycast(FromJson<v1::RaycastRequest>(R"({"rays": [)" + rays_json + "]}"))
        .value();
  }
  v1::RayResult Cast(const std::string& ray_json) {
    const v1::RaycastResponse response = CastAll(ray_json);
    EXPECT_THAT(Places(response.problems()), testing::IsEmpty());
    return response.rays(0);
  }

  // Along X from -100.
  static std::string RayAt(int tick, double fraction, const std::string& more = "") {
    return absl::StrCat("{", more, R"("origin": {"x": -100}, "direction": {"x": 1}, "tick": )",
                        tick, R"(, "fraction": )", fraction, "}");
  }
  // The X of the first ball's centre, as that ray finds it; kNowhere if it misses.
  double Find(int tick, double fraction = 0) {
    const v1::RayResult result = Cast(RayAt(tick, fraction));
    return result.outcome() == v1::RayResult::HITBOX ? result.point().x() + 0.5 : kNowhere;
  }
  static constexpr double kNowhere = -1000;

 private:
  std::unique_ptr<Scene> scene_;
};

}  // namespace sinew::test

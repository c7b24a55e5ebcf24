#pragma once

#include "tests/support/puppet.h"

namespace sinew::test {

// An arm of 0.3 and 0.4 along X with the socket "grip". Its set "reach" follows the parameter "ik"
// and the slot "t", and fades in and out over 0.1 s.
inline v1::Rig FadingArm() {
  return With(LineOfBones({{0.3, 0, 0}, {0.4, 0, 0}}), R"({
      "bones": [{"name": "other"}],
      "sockets": [{"name": "grip", "bone": "j2", "offset": {"translation": {"x": 0.1}}}],
      "parameters": [{"name": "ik", "initial": 1}, {"name": "armed", "type": "BOOL"}],
      "sets": [{"name": "reach", "fadeInSeconds": 0.1, "fadeOutSeconds": 0.1,
                "processors": [{"parameter": {"name": "ik"}}, {"targetExists": {"slot": "t"}}],
                "solvers": [{"limb": {"root": "j0", "tip": "j2", "target": "t", "pole": "pole"}}]}]})");
}

// A scene with that rig as "arm".
inline std::unique_ptr<Scene> FadingArmScene(const std::string& settings = "{}",
                                             const SceneOptions& options = {}) {
  auto description = FromJson<v1::Scene>(settings);
  (*description.mutable_rigs())["arm"] = FadingArm();
  return MakeScene(description, options);
}

}  // namespace sinew::test

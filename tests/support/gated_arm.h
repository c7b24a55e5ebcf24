// The rig that the tests of weights and targets vary.
#pragma once

#include <string>
#include <vector>

#include "sinew/engine/check.h"
#include "tests/support/puppet.h"

namespace sinew::test {

// An arm j0, j1, j2 along X that reaches 0.7, with the socket "grip" at its tip. Its one set, "s",
// has the solver "arm" on slot "t". `set` and `rig` are more fields for each, as JSON without
// braces.
inline v1::Rig ArmWith(const std::string& set, const std::string& rig = "") {
  v1::Rig arm = With(LineOfBones({{0.3, 0, 0}, {0.4, 0, 0}}), R"({
      "sockets": [{"name": "grip", "bone": "j2"}],
      "parameters": [{"name": "a"}, {"name": "b"}],
      "sets": [{"name": "s", "solvers": [
          {"name": "arm", "limb": {"root": "j0", "tip": "j2", "target": "t"}}]}]})");
  arm.mutable_sets(0)->MergeFrom(FromJson<v1::IkSet>("{" + set + "}"));
  return With(arm, "{" + rig + "}");
}

inline v1::Rig GatedArm(const std::string& processors, const std::string& rig = "") {
  return ArmWith(R"("processors": [)" + processors + "]", rig);
}

inline constexpr char kController[] = R"("controller": {"states": ["walk", "swim", "climb"],
    "modes": ["reload", "throw"], "stances": ["stand", "crouch"]})";

// The first set's final weight after this SessionUpdate.
inline float WeightAfter(Puppet& puppet, const std::string& update = "{}", double dt = 1.0 / 60) {
  return puppet.Update(update, dt).set().final_weight();
}

inline float WeightOf(const v1::Rig& rig, const std::string& update = "{}") {
  Puppet puppet(rig);
  return WeightAfter(puppet, update);
}

inline std::vector<std::string> Faults(const v1::Rig& rig, const Registry& types = BuiltInTypes()) {
  return Places(CheckRig(rig, types).problems());
}

// The problems of a tick with this one SessionUpdate, given as JSON without braces.
inline std::vector<std::string> FaultsOfUpdate(Puppet& puppet, const std::string& fields) {
  return Places(puppet.Tick(R"({"updates": [{"id": 1, )" + fields + "}]}").frame().problems());
}

inline v1::Tick ReplacingRig(const v1::Rig& rig) {
  v1::Tick tick;
  (*tick.mutable_rigs())["rig"] = rig;
  return tick;
}

using testing::ElementsAre;
using testing::IsEmpty;

}  // namespace sinew::test

// What the guard's tests share.
#pragma once

#include <string>
#include <vector>

#include "tests/support/puppet.h"

namespace sinew::test {

// `RULE subject` for each violation.
inline std::vector<std::string> Charges(const v1::Frame& frame) {
  std::vector<std::string> charges;
  for (const v1::Violation& violation : frame.violations()) {
    charges.push_back(v1::Violation::Rule_Name(violation.rule()) + " " + violation.bone() +
                      violation.slot());
  }
  return charges;
}

inline v1::Rig Guarded(const v1::Rig& rig, const std::string& guard_json = "{}") {
  return With(rig, R"({"guard": )" + guard_json + "}");
}

// An update with the rest pose, but for one part of one bone.
inline std::string PoseWith(const std::string& bone, const std::string& part,
                            const std::string& value_json, const std::string& more_json = "") {
  return R"({"pose": {"named": {")" + bone + R"(": {")" + part + R"(": )" + value_json + "}}}" +
         more_json + "}";
}

inline std::string Turned(const std::string& bone, const Eigen::Quaterniond& rotation,
                          const std::string& more_json = "") {
  return PoseWith(bone, "rotation", Json(rotation), more_json);
}

inline v1::SessionUpdate Sending(const v1::Pose& pose) {
  v1::SessionUpdate update;
  *update.mutable_pose() = pose;
  return update;
}

}  // namespace sinew::test

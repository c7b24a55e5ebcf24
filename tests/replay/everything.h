// A short run that uses every built-in feature. It is made with no libm, from everything.json.
#pragma once

#include <cstdint>
#include <string>

#include "sinew/v1/scene.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::test {

inline constexpr int kEverythingTicks = 36;

v1::Scene EverythingScene(const std::string& json);
// `number` is from 1. One tick gives a new session `saved`, an earlier state of session 1.
v1::Tick EverythingTick(int number, const v1::Scene& scene, const std::string& saved);

}  // namespace sinew::test

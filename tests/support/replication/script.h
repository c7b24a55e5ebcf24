// Ticks and frames that are written by hand, with no engine, and use every part of the format: two
// rigs, stretched and scaled bones, a root far away, a still character, a teleport and a despawn.
#pragma once

#include <utility>

#include "sinew/v1/frame.pb.h"
#include "sinew/v1/scene.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::test {

inline constexpr int kScriptTicks = 24;

v1::Scene ScriptScene();
// `number` is from 1.
std::pair<v1::Tick, v1::Frame> ScriptTick(int number);

}  // namespace sinew::test

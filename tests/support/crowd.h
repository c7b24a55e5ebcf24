// The determinism rules as one check, for any rig.
#pragma once

#include <functional>
#include <random>

#include "sinew/engine/scene.h"
#include "sinew/v1/rig.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::test {

// A session's update for one tick, made from `random` alone. Its id is filled in afterwards.
using UpdateMaker = std::function<v1::SessionUpdate(std::mt19937& random, int tick)>;

struct CrowdRun {
  int sessions = 40;
  int ticks = 8;
  const Registry* types = &BuiltInTypes();
};

// Expects each session to get the same bits, diagnostics included, on every SIMD target, on 1 and 2
// threads, in a scene of its own, and while neighbours leave and move it from lane to lane.
void ExpectSameBitsEverywhere(const v1::Rig& rig, const UpdateMaker& make_update,
                              const CrowdRun& run = {});

double Uniform(std::mt19937& random, double low, double high);
bool Chance(std::mt19937& random, double probability);

}  // namespace sinew::test

// What every scene of a load test is sent. It is serialised beforehand, so that to send a tick
// costs the tester next to nothing.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sinew/v1/scene.pb.h"

namespace sinew::load {

struct Script {
  // Tick 0 fills the scene, and is not timed.
  const grpc::ByteBuffer& Tick(uint64_t index) const {
    return ticks[index == 0 ? 0 : 1 + (index - 1) % (ticks.size() - 1)];
  }

  v1::Scene scene;
  std::string snapshot;                 // If it is not empty, it takes the place of `scene`.
  std::vector<grpc::ByteBuffer> ticks;  // At least two. After the last comes tick 1 again.
  uint64_t characters = 0;              // The most that a scene has at once.
};

struct Workload {
  // What the poses are checked against.
  const Script& checked() const { return sample ? *sample : script; }

  Script script;
  // The same for a few of its characters, if they do not depend on the others.
  std::optional<Script> sample;
  bool recorded = false;  // It plays once, and its problems are its own.
};

}  // namespace sinew::load

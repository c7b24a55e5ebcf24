// A Body and its characters, in Sinew's messages.
#pragma once

#include <memory>
#include <span>

#include "sinew/engine/scene.h"
#include "tests/benchmarks/cast.h"
#include "tests/benchmarks/work.h"

namespace sinew::bench {

// A scene that is stepped with the same tick again and again. Any problem throws.
class Stepper {
 public:
  explicit Stepper(const v1::Scene& description, const SceneOptions& options = {});

  const v1::Frame& Step(const v1::Tick& other);
  const v1::Frame& Step() { return Step(tick); }
  Scene& scene() const { return *scene_; }

  v1::Tick tick;

 private:
  std::unique_ptr<Scene> scene_;
};

Work TicksOf(const std::shared_ptr<Stepper>& stepper);

// The bytes of a column.
template <typename Value>
std::string BytesOf(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

std::vector<uint64_t> IdsFrom(uint64_t first, size_t count);

// Three gated sets: both arms, both legs and a look-at. If the body has clips, it plays them.
v1::Rig RigOf(const Body& body);
// Its one rig is "rig", and it returns blocks.
v1::Scene SceneOf(const v1::Rig& rig, v1::Output::Bones bones);

// Starts sessions of "rig", with what never changes: poles, and where the clips start.
v1::Block SpawnBlock(const Body& body, std::span<const Character> characters,
                     const std::vector<uint64_t>& ids);
// What every tick brings: five targets and three gates, and with clips their blend.
v1::Block StreamBlock(const Body& body, std::span<const Character> characters,
                      const std::vector<uint64_t>& ids);

// Sessions 1, 2 and so on that are sent `poses` and return the corrected bones, after one tick.
std::shared_ptr<Stepper> StartHumanoids(const Body& body, std::span<const Character> characters,
                                        const Rotations& poses);
// The same that play clips and return all bones.
std::shared_ptr<Stepper> StartCrowd(const Body& body, std::span<const Character> characters,
                                    const SceneOptions& options = {});
// Replaces each session of that crowd ten times over, at random, by one for the same character.
// Returns the id in each row of its tick, which then follow neither each other nor the lanes.
std::vector<uint64_t> Churn(const Body& body, std::span<const Character> characters,
                            Stepper& crowd);
// Ticks it twice, to see where the clips of each of `ids` are and how fast they go.
std::vector<Clocks> MeasureClocks(const Body& body, std::span<const uint64_t> ids, Stepper& crowd);

}  // namespace sinew::bench

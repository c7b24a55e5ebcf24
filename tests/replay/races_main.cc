// sinew-races RECORDING
//
// Plays the pinned recording, with a crowd added, in several scenes at once. They share one pool of
// threads, their rigs and their ground, and each must give the frames of a scene on one thread. It
// links the engine alone, so that ThreadSanitizer has nothing else to doubt.
#include <exception>
#include <future>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "sinew/engine/scenario.h"
#include "sinew/engine/thread_pool.h"
#include "sinew/recording/difference.h"
#include "sinew/recording/recording.h"
#include "tests/replay/files.h"

namespace sinew::test {
namespace {

using Frames = std::vector<v1::Frame>;

constexpr int kRacingTicks = 8;
// Enough blocks that both the solve and the history are shared out.
constexpr uint64_t kCrowdSize = 560;
constexpr uint64_t kFirstOfCrowd = 1000;

template <typename Value>
void AppendTo(std::string* column, const Value& value) {
  column->append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// They stand on the ground, follow session 1, and some give translations, which widens their blocks
// on the threads that solve them.
void AddCrowd(int number, v1::Tick& tick) {
  v1::Block& block = *tick.add_blocks();
  for (uint64_t i = 0; i < kCrowdSize; ++i) {
    AppendTo(block.mutable_ids(), kFirstOfCrowd + i);
    AppendTo(block.mutable_root_positions(),
             std::array{static_cast<double>(i % 24) / 3, 0.0,
                        static_cast<double>(i) / 100 + 0.02 * number});
    if (number == 3) AppendTo(block.mutable_translations(), std::array{0.0F, 1.0F, 0.0F});
  }
  if (number == 3) block.add_bones(0);
  if (number > 1) return;
  block.set_spawn("hero");
  v1::SessionUpdate& shared = *block.mutable_shared();
  shared.set_stand_on_ground(true);
  shared.set_level(0);
  (*shared.mutable_targets())["gaze"].set_session(1);
  shared.mutable_output()->set_form(v1::Output::BLOCKS);
  shared.mutable_output()->set_checksum(true);
}

v1::Scenario WithCrowd(v1::Scenario scenario) {
  scenario.mutable_ticks()->DeleteSubrange(kRacingTicks, scenario.ticks_size() - kRacingTicks);
  for (int i = 0; i < kRacingTicks; ++i) AddCrowd(i + 1, *scenario.mutable_ticks(i));
  return scenario;
}

// After tick `moves_at` it goes on in a new scene, so that rigs and ground come and go meanwhile.
Frames Play(const v1::Scenario& scenario, ThreadPool* pool, uint64_t moves_at) {
  std::unique_ptr<Scene> scene = Required(StartScene(scenario, {pool}));
  Frames frames;
  for (const v1::Tick& tick : scenario.ticks()) {
    const v1::Frame& frame = frames.emplace_back(*Required(scene->Step(tick)));
    if (scene->stats().characters_solved < kCrowdSize)
      throw std::runtime_error("the crowd was not solved");
    if (frame.number() != moves_at) continue;
    const std::string snapshot = Required(scene->Snapshot());
    scene.reset();
    scene = Required(Scene::Restore(snapshot, {pool}));
  }
  return frames;
}

void Race(const char* recording) {
  const v1::Scenario scenario = WithCrowd(Required(ParseRecording(ReadBytes(recording))).scenario);
  ThreadPool pool(3);
  std::vector<std::future<Frames>> runs;
  for (const uint64_t moves_at : {0, 2, 5}) {
    runs.push_back(std::async(std::launch::async, Play, std::cref(scenario), &pool, moves_at));
  }

  const Frames alone = Play(scenario, nullptr, 0);
  for (std::future<Frames>& run : runs) {
    for (const v1::Frame& frame : run.get()) {
      const auto found = FirstDifference(alone[frame.number() - 1], frame);
      if (!found) continue;
      throw std::runtime_error(absl::StrCat("tick ", frame.number(), ", session ", found->session,
                                            " differs in its ", found->part));
    }
  }
  std::cout << runs.size() + 1 << " scenes gave the same " << alone.size() << " frames\n";
}

}  // namespace
}  // namespace sinew::test

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: sinew-races RECORDING");
    sinew::test::Race(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

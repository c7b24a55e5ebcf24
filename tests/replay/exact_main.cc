// sinew-exact RECORDING [SNAPSHOT...]
//
// Replays a recording with the engine alone, which is all that a cross build has. It prints
// `TARGET THREADS CHECKSUM` for every SIMD target on 1 and 2 threads. With snapshots, it goes on
// from each of those instead, and prints its tick. It fails at the first frame that differs.
#include <exception>
#include <iostream>
#include <span>

#include "absl/strings/str_format.h"
#include "sinew/engine/scenario.h"
#include "sinew/engine/thread_pool.h"
#include "sinew/recording/difference.h"
#include "sinew/recording/recording.h"
#include "solvers/math/simd.h"
#include "tests/replay/files.h"

namespace sinew::test {
namespace {

std::string PlayRest(const Recording& recording, Scene& scene) {
  RunChecksum checksum;
  for (size_t i = scene.last_number(); i < recording.frames.size(); ++i) {
    const v1::Frame& frame = *Required(scene.Step(recording.scenario.ticks(static_cast<int>(i))));
    checksum.Add(frame);
    if (const auto found = FirstDifference(recording.frames[i].value_or(v1::Frame()), frame)) {
      throw std::runtime_error(absl::StrFormat("%s: tick %d, session %d differs in its %s",
                                               std::string(SimdTarget()), frame.number(),
                                               found->session, found->part));
    }
  }
  return checksum.ToString();
}

void Check(std::span<char*> files) {
  const Recording recording = Required(ParseRecording(ReadBytes(files[0])));
  for (const char* snapshot : files.subspan(1)) {
    const std::unique_ptr<Scene> scene = Required(Scene::Restore(ReadBytes(snapshot)));
    std::cout << scene->last_number() << '\n';
    PlayRest(recording, *scene);
  }
  if (files.size() > 1) return;
  Require(UseSimdTargetFromEnvironment());  // Now, so that it does not undo a choice below.
  for (const std::string_view target : SimdTargets()) {
    Require(UseSimdTarget(target));
    for (const int threads : {1, 2}) {
      ThreadPool pool(threads - 1);
      const std::unique_ptr<Scene> scene = Required(StartScene(recording.scenario, {&pool}));
      const std::string checksum = PlayRest(recording, *scene);
      std::cout << target << ' ' << threads << ' ' << checksum << '\n';
    }
  }
}

}  // namespace
}  // namespace sinew::test

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("usage: sinew-exact RECORDING [SNAPSHOT...]");
    sinew::test::Check({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

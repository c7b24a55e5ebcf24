// The pinned recording, and ways to play it.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "sinew/engine/scenario.h"
#include "sinew/recording/difference.h"
#include "sinew/recording/recording.h"
#include "solvers/scene/saving/snapshot.h"
#include "tests/replay/files.h"
#include "tests/support/messages.h"
#include "tests/support/paths.h"
#include "tests/support/sanitized.h"

namespace sinew::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

inline const std::filesystem::path kReplayDir = InCheckout("tests/replay");

inline constexpr int kStride = kSanitized ? 7 : 1;  // Loops over every tick may take only some.

inline const v1::Scenario& Everything() {
  static const auto* const kScenario =
      new v1::Scenario(Required(ParseRecording(ReadBytes(kReplayDir / "everything.rec"))).scenario);
  return *kScenario;
}

inline const v1::Frame& StepOn(Scene& scene) {
  return *Required(scene.Step(Everything().ticks(static_cast<int>(scene.last_number()))));
}

inline std::unique_ptr<Scene> EverythingAt(int number) {
  std::unique_ptr<Scene> scene = Required(StartScene(Everything()));
  for (int i = 0; i < number; ++i) StepOn(*scene);
  return scene;
}

// The Bits of this build's frames, by number. The first is empty.
inline std::vector<std::string> EverythingsBits() {
  std::vector<std::string> bits(1);
  const std::unique_ptr<Scene> scene = EverythingAt(0);
  for (int i = 0; i < Everything().ticks_size(); ++i) bits.push_back(Bits(StepOn(*scene)));
  return bits;
}

inline v1::Frame Look(const Scene& scene, const std::string& output,
                      const std::vector<uint64_t>& sessions = {}) {
  return Required(scene.Inspect(FromJson<v1::Output>(output), sessions));
}

inline std::string StateOf(const Scene& scene, uint64_t id) {
  return Look(scene, R"({"bones": "NONE", "state": true})", {id}).sessions(0).state();
}

inline const v1::Frame& Apply(Scene& scene, const std::string& tick) {
  return *Required(scene.Step(FromJson<v1::Tick>(tick)));
}

inline std::string TextOf(const absl::Status& status) { return std::string(status.message()); }

inline void ExpectFinite(const v1::Frame& frame) {
  EXPECT_TRUE(AllNumbersAreFinite(frame)) << frame.DebugString();
}

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "sinew-replay-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace sinew::test

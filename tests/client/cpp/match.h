// A RemoteScene whose every frame is checked against an embedded scene.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "sinew/client/remote_scene.h"
#include "sinew/engine/scene.h"
#include "tests/server_fixture/fixture.h"

namespace sinew::test {

// A sinewd that starts to drain as soon as it is told to.
std::unique_ptr<ServerProcess> LaunchSinewd(std::vector<std::string> flags = {});

// So patient that a busy machine causes no move.
RemoteSceneOptions PatientOptions();

// Its ticks are seeded by the scene's id, and each frame depends on all the ticks before it.
class Match {
 public:
  Match(const std::vector<std::string>& addresses, const v1::Scene& description,
        RemoteSceneOptions options = PatientOptions());

  // `tick` gets the match's next updates.
  absl::Status Send(v1::Tick tick = {});
  // DATA_LOSS unless the frame has the bits of the embedded scene's.
  absl::Status Receive();
  // Steps so many ticks, or sends them ahead of the frames that are already due.
  absl::Status Play(int ticks);
  // Receives all that is due.
  absl::Status CatchUp();

  RemoteScene& scene() { return *remote_; }
  std::vector<SceneMove> moves() const;

 private:
  std::mt19937 random_;
  std::unique_ptr<Scene> embedded_;
  std::deque<std::string> expected_;
  mutable std::mutex mutex_;
  std::vector<SceneMove> moves_;
  std::optional<RemoteScene> remote_;
};

}  // namespace sinew::test

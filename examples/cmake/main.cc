// game SCENARIO SERVER
//
// Plays a scenario on a server and in this process at once, as a game's server and a client that
// predicts would. It fails if they ever disagree, and prints the last frame's checksum.
#include <sinew/client.h>
#include <sinew/engine.h>
#include <sinew/importers.h>

#include <cstdlib>
#include <iostream>

namespace {

absl::Status Play(const std::string& file, const std::string& server) {
  const absl::StatusOr<sinew::ResolvedScenario> read = sinew::ReadScenario(file);
  if (!read.ok()) return read.status();
  sinew::v1::Scene description = read->scenario.scene();
  description.mutable_output()->set_checksum(true);
  const absl::StatusOr<std::unique_ptr<sinew::Scene>> here = sinew::Scene::Create(description);
  if (!here.ok()) return here.status();
  absl::StatusOr<sinew::RemoteScene> there = sinew::RemoteScene::Open({server}, description);
  if (!there.ok()) return there.status();

  uint64_t checksum = 0;
  absl::Status played = sinew::ForEachTick(read->scenario, [&](const sinew::v1::Tick& tick) {
    const absl::StatusOr<const sinew::v1::Frame*> predicted = (*here)->Step(tick);
    if (!predicted.ok()) return predicted.status();
    const absl::StatusOr<sinew::v1::Frame> confirmed = there->Step(tick);
    if (!confirmed.ok()) return confirmed.status();
    checksum = confirmed->checksum();
    return checksum == (*predicted)->checksum() ? absl::OkStatus()
                                                : absl::DataLossError("the server disagrees");
  });
  if (played.ok()) std::cout << checksum << '\n';
  return played;
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = argc == 3 ? Play(argv[1], argv[2])
                                        : absl::InvalidArgumentError("usage: game SCENARIO SERVER");
  if (!status.ok()) std::cerr << "error: " << status.message() << '\n';
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

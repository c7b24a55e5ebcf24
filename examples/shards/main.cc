// Splits a crowd among servers, and checks every agent of every tick against one unsplit scene in
// this process.

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "examples/arguments.h"
#include "examples/shards/plaza.h"
#include "examples/shards/sharded_crowd.h"
#include "sinew/engine/scene.h"

namespace sinew::demo {
namespace {

struct Settings {
  int agents = 3000;
  int scenes = 3;
  int ticks = 600;
  bool drop_state = false;
};

// Each scene starts on the next server, and has the others as spares.
absl::StatusOr<std::vector<RemoteScene>> OpenShards(Servers servers, int count) {
  std::vector<RemoteScene> shards;
  for (int strip = 0; strip < count; ++strip) {
    const auto report = [strip](const SceneMove& move) {
      absl::PrintF("strip %d: %s\n", strip, ToText(move));
    };
    absl::StatusOr<RemoteScene> shard = RemoteScene::Open(
        servers.addresses, Plaza(), {.client = servers.access, .on_move = report});
    if (!shard.ok()) return shard.status();
    absl::PrintF("strip %d: on %s\n", strip, shard->address());
    shards.push_back(*std::move(shard));
    std::ranges::rotate(servers.addresses, servers.addresses.begin() + 1);
  }
  std::fflush(stdout);
  return shards;
}

absl::Status CheckAgainst(Scene& unsplit, const std::vector<v1::SessionUpdate>& updates,
                          const ShardedCrowd::Results& results) {
  v1::Tick tick;
  for (const v1::SessionUpdate& update : updates) {
    *tick.add_updates() = update;
    if (unsplit.last_number() > 0) continue;
    v1::Spawn& spawn = *tick.add_spawn();
    spawn.set_id(update.id());
    spawn.set_rig(kAgentRig);
  }
  const absl::StatusOr<const v1::Frame*> frame = unsplit.Step(tick);
  if (!frame.ok()) return frame.status();
  if (!(*frame)->problems().empty()) return absl::InternalError((*frame)->problems(0).message());
  for (const v1::SessionResult& expected : (*frame)->sessions()) {
    const auto found = results.find(expected.id());
    if (found == results.end() ||
        !google::protobuf::util::MessageDifferencer::Equals(found->second, expected)) {
      return absl::DataLossError(
          absl::StrFormat("differs: on tick %d, agent %d is not as it is in the unsplit scene",
                          unsplit.last_number(), expected.id()));
    }
  }
  return absl::OkStatus();
}

absl::Status Run(const Servers& servers, const Settings& settings) {
  const absl::StatusOr<std::unique_ptr<Scene>> unsplit = Scene::Create(Plaza());
  if (!unsplit.ok()) return unsplit.status();
  absl::StatusOr<std::vector<RemoteScene>> shards = OpenShards(servers, settings.scenes);
  if (!shards.ok()) return shards.status();
  ShardedCrowd crowd(*std::move(shards), Plaza(), !settings.drop_state);

  for (int number = 1; number <= settings.ticks; ++number) {
    std::vector<v1::SessionUpdate> updates;
    for (int agent = 1; agent <= settings.agents; ++agent) updates.push_back(Walk(agent, number));
    const absl::StatusOr<ShardedCrowd::Results> results = crowd.Step(updates);
    if (!results.ok()) return results.status();
    if (absl::Status same = CheckAgainst(**unsplit, updates, *results); !same.ok()) return same;
  }
  absl::PrintF("%d handovers: %d agents had the bits of one unsplit scene on all %d ticks\n",
               crowd.handovers(), settings.agents, settings.ticks);
  return absl::OkStatus();
}

}  // namespace
}  // namespace sinew::demo

int main(int argc, char** argv) {
  namespace demo = sinew::demo;
  constexpr int kMostScenes = 256;
  demo::Settings settings;
  const auto flags = std::to_array<demo::Flag>({
      {"--agents", "How many walk", demo::Count{&settings.agents, 100'000}},
      {"--scenes", "How many strips", demo::Count{&settings.scenes, kMostScenes}},
      {"--ticks", "How long to run", demo::Count{&settings.ticks, 1'000'000}},
      {"--drop-state", "Hand agents over without their state, to see the check fail",
       &settings.drop_state},
  });
  const demo::Servers servers = demo::ReadArguments(
      argc, argv, "Splits a crowd among one or more servers.", kMostScenes, flags);
  return demo::Finish(demo::Run(servers, settings));
}

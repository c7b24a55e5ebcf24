// sinew-pin FOLDER
//
// Writes everything.rec and its checksum from everything.json, and this version's samples of each
// file format. Those of other versions stay as they are.
#include <google/protobuf/util/json_util.h>

#include <exception>
#include <iostream>

#include "sinew/engine/scene.h"
#include "sinew/engine/version.h"
#include "sinew/recording/difference.h"
#include "sinew/recording/recording_writer.h"
#include "sinew/v1/scenario.pb.h"
#include "solvers/format/seal.h"
#include "tests/replay/everything.h"
#include "tests/replay/files.h"
#include "tests/support/messages.h"

namespace sinew::test {
namespace {

namespace fs = std::filesystem;

// The samples are from the middle of fades and of a step.
constexpr int kSampledTick = 12;

std::string StateOfSession1(const Scene& scene) {
  const uint64_t id = 1;
  const auto output = FromJson<v1::Output>(R"({"bones": "NONE", "state": true})");
  return Required(scene.Inspect(output, {&id, 1})).sessions(0).state();
}

void WriteBothForms(const google::protobuf::Message& message, const fs::path& stem) {
  WriteBytes(stem.string() + ".pb", SortedBytes(message));
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(message, &json).ok()) {
    throw std::runtime_error("cannot write JSON");
  }
  WriteBytes(stem.string() + ".json", json + "\n");
}

void WriteSamples(const Scene& scene, const fs::path& folder) {
  fs::create_directories(folder);
  const std::string snapshot = Required(scene.Snapshot());
  WriteBytes(folder / "scene.snapshot", snapshot);
  WriteBytes(folder / "session.state", StateOfSession1(scene));

  // The rest are of one beast, which is small.
  const v1::Rig beast = scene.Describe().rigs().at("beast");
  WriteBothForms(beast, folder / "rig");
  auto scenario = FromJson<v1::Scenario>(R"({"ticks": [
      {"spawn": [{"id": 1, "rig": "beast"}],
       "updates": [{"id": 1, "targets": {"prey": {"position": {"x": 0.5, "y": 0.8, "z": 0.6}}}}]},
      {"updates": [{"id": 1, "targets": {"prey": {"position": {"x": 0.6, "y": 0.5, "z": 0.5}}}}]},
      {"dt": 0.05}]})");
  (*scenario.mutable_scene()->mutable_rigs())["beast"] = beast;
  WriteBothForms(scenario, folder / "scenario");
  RecordingWriter writer = Required(RecordingWriter::Create(folder / "scenario.rec"));
  writer.StartFrom(scenario.scene());
  const std::unique_ptr<Scene> played = Required(Scene::Create(scenario.scene()));
  for (const v1::Tick& tick : scenario.ticks()) {
    Require(writer.Add(tick, *Required(played->Step(tick))));
  }

  // What a tick with nothing in it gives after the snapshot.
  const std::unique_ptr<Scene> next = Required(Scene::Restore(snapshot));
  Required(next->Step({}));
  const std::array<uint64_t, 3> ids = {1, 2, 20};
  WriteBytes(folder / "next_frame.pb", SortedBytes(Required(next->Inspect({}, ids))));
}

void Pin(const fs::path& folder) {
  const v1::Scene description = EverythingScene(ReadBytes(folder / "everything.json"));
  const std::unique_ptr<Scene> scene = Required(Scene::Create(description));
  RecordingWriter writer = Required(RecordingWriter::Create(folder / "everything.rec"));
  writer.StartFrom(description);
  RunChecksum checksum;
  std::string saved;
  for (int number = 1; number <= kEverythingTicks; ++number) {
    const v1::Tick tick = EverythingTick(number, description, saved);
    const v1::Frame& frame = *Required(scene->Step(tick));
    Require(writer.Add(tick, frame));
    checksum.Add(frame);
    if (number != kSampledTick) continue;
    saved = StateOfSession1(*scene);
    WriteSamples(*scene, folder / "samples" / Version());
  }
  WriteBytes(folder / "everything.checksum", checksum.ToString() + "\n");
  std::cout << "pinned " << checksum.ToString() << '\n';
}

}  // namespace
}  // namespace sinew::test

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: sinew-pin FOLDER");
    sinew::test::Pin(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

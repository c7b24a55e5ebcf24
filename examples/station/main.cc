// DetourCrowd moves people through a station, and an embedded scene makes them walk.

#include <google/protobuf/util/json_util.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <fstream>
#include <string>

#include "absl/strings/str_format.h"
#include "examples/station/station.h"
#include "sinew/columns.h"
#include "sinew/engine/scene.h"

namespace sinew::station {
namespace {

struct Footsteps {
  void Count(const v1::EventColumns& events) {
    const auto indices = ReadColumn<uint32_t>(events.indices());
    const auto positions = ReadColumn<double>(events.positions());
    for (size_t i = 0; i < indices.size(); ++i) {
      if (events.kinds(static_cast<int>(indices[i])).name() != "footDown") continue;
      const double height = positions[3 * i + 1];
      ++(height < kRise / 2 ? hall : height > kGalleryHeight - kRise / 2 ? gallery : stairs);
    }
  }

  int64_t hall = 0;
  int64_t stairs = 0;
  int64_t gallery = 0;
};

absl::Status Run(Travellers& travellers, int seconds) {
  const absl::StatusOr<v1::Scene> description = Description();
  if (!description.ok()) return description.status();
  const absl::StatusOr<std::unique_ptr<Scene>> scene = Scene::Create(*description);
  if (!scene.ok()) return scene.status();

  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::milli> solving{};
  Footsteps steps;
  const auto ticks = static_cast<uint64_t>(seconds * kTicksPerSecond);
  for (uint64_t number = 1; number <= ticks; ++number) {
    const v1::Tick tick = number == 1 ? FirstTick(travellers) : NextTick(number, travellers);
    const Clock::time_point start = Clock::now();
    const absl::StatusOr<const v1::Frame*> frame = (*scene)->Step(tick);
    solving += Clock::now() - start;
    if (!frame.ok()) return frame.status();
    if (!(*frame)->problems().empty()) return absl::InternalError((*frame)->problems(0).message());
    for (const v1::ResultBlock& block : (*frame)->blocks()) steps.Count(block.events());
  }
  absl::PrintF("%d people, %d ticks: %.1f ms for each tick of the engine, on one thread\n",
               travellers.size(), ticks, solving.count() / static_cast<double>(ticks));
  absl::PrintF("footsteps: %d in the hall, %d on the stairs, %d in the gallery\n", steps.hall,
               steps.stairs, steps.gallery);
  return absl::OkStatus();
}

absl::Status Save(const v1::Scenario& scenario, const std::string& path) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  const bool printed = google::protobuf::util::MessageToJsonString(scenario, &json, options).ok();
  if (printed && std::ofstream(path) << json << "\n" << std::flush) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat("cannot write %s; give another --save", path));
}

}  // namespace
}  // namespace sinew::station

int main(int argc, char** argv) {
  namespace station = sinew::station;
  int people = 2000;
  int seconds = 10;
  std::string path;
  CLI::App app("Walks a crowd through a station.");
  app.add_option("--people", people, "How many")->check(CLI::Range(1, 4000))->capture_default_str();
  app.add_option("--seconds", seconds, "How long")
      ->check(CLI::Range(1, 3600))
      ->capture_default_str();
  app.add_option("--save", path, "Only write a scenario for `sinew view`, as JSON");
  CLI11_PARSE(app, argc, argv);

  absl::StatusOr<station::Travellers> travellers = station::Arrive(people);
  const absl::Status status = !travellers.ok() ? travellers.status()
                              : path.empty()
                                  ? station::Run(*travellers, seconds)
                                  : station::Save(station::Film(*travellers, seconds), path);
  if (!status.ok()) absl::FPrintF(stderr, "sinew-station: %s\n", status.message());
  return status.ok() ? 0 : 1;
}

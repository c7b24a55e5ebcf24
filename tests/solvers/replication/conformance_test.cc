// The conformance file, which other readers are checked against.
#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "sinew/importers/file.h"
#include "tests/support/paths.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/script.h"

namespace sinew::test {
namespace {

using Json = nlohmann::ordered_json;

template <typename Numbers>
Json Rounded(const Numbers& numbers) {
  Json list = Json::array();
  for (const double number : numbers) list.push_back(std::round(number * 1e6) / 1e6 + 0.0);
  return list;
}

Json Describe(const replication::Pose& pose) {
  const auto& [t, q, s] = pose.root;
  return {{"id", std::to_string(pose.id)},
          {"skeleton", pose.skeleton},
          {"root", Rounded(std::array{t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z})},
          {"rotations", Rounded(pose.rotations)},
          {"translations", Rounded(pose.translations)},
          {"scales", Rounded(pose.scales)}};
}

// A line for the setup, and then one for each packet as it arrives.
std::string RecordConformance() {
  replication::Source source = Must(replication::Source::Create(ScriptScene()));
  replication::Encoder encoder(source);
  replication::Decoder decoder = Must(replication::Decoder::Create(encoder.Setup()));
  std::string lines = Json{{"setup", absl::Base64Escape(encoder.Setup())}}.dump() + "\n";
  const auto deliver = [&](const std::string& packet, uint64_t tick) {
    const std::string before = decoder.Acknowledgement();
    const bool is_refused = !decoder.Receive(packet, 0).ok();
    const bool is_taken = decoder.Acknowledgement() != before;
    Json line = {{"packet", absl::Base64Escape(packet)},
                 {"outcome", is_refused ? "refused" : (is_taken ? "taken" : "ignored")},
                 {"acknowledgement", absl::Base64Escape(decoder.Acknowledgement())}};
    if (is_taken) {
      line["tick"] = tick;
      line["poses"] = Json::array();
      for (const replication::Pose& pose : Must(decoder.SampleAt({tick})).poses) {
        line["poses"].push_back(Describe(pose));
      }
    }
    lines += line.dump() + "\n";
  };

  std::string late;
  for (int number = 1; number <= kScriptTicks; ++number) {
    const auto [tick, frame] = ScriptTick(number);
    Must(source.Add(tick, frame));
    if (number % 3 == 0) Must(encoder.Acknowledge(decoder.Acknowledgement()));
    const std::string packet(Must(encoder.Encode(1200)));
    if (number == 5 || number == 14) continue;
    if (number == 10) {
      late = packet;
      continue;
    }
    if (number == 8) deliver(packet.substr(0, packet.size() - 1), number);
    deliver(packet, number);
    if (number == 7) deliver(packet, number);
    if (number == 12) deliver(late, 10);
  }
  return lines;
}

TEST(ReplicationConformanceTest, WritesAndReadsTheStoredStream) {
  const std::string made = RecordConformance();
  const absl::StatusOr<File> stored = ReadFile(InCheckout("examples/replication/version_1.jsonl"));
  if (stored.ok() && stored->bytes == made) return;
  std::ofstream(InBuild("version_1.jsonl")) << made;
  FAIL() << "compare " << InBuild("version_1.jsonl")
         << ". If the stored packets no longer read as they did, the format needs a new version.";
}

}  // namespace
}  // namespace sinew::test

// Gives a decoder forged packets among genuine ones, and forged setups. A refusal must leave it as
// it was, and whatever it accepts must give sound poses.
#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/fuzz/replication_fuzzer.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/script.h"

namespace sinew::fuzz {
namespace {

using replication::Decoder;
using test::Must;

struct Genuine {
  std::string setup;
  std::vector<std::string> packets;
};

Genuine RecordGenuine() {
  replication::Source source = Must(replication::Source::Create(test::ScriptScene()));
  replication::Encoder encoder(source);
  Genuine genuine = {encoder.Setup()};
  Decoder decoder = Must(Decoder::Create(genuine.setup));
  for (int number = 1; number <= test::kScriptTicks; ++number) {
    const auto [tick, frame] = test::ScriptTick(number);
    Must(source.Add(tick, frame));
    if (number % 2 == 0) continue;
    Must(decoder.Receive(genuine.packets.emplace_back(Must(encoder.Encode(1200))), 0));
    Must(encoder.Acknowledge(decoder.Acknowledgement()));
  }
  return genuine;
}

std::vector<double> CheckedNumbers(const replication::View& view) {
  std::vector<double> numbers = {static_cast<double>(view.moment.tick), view.moment.fraction};
  for (const replication::Pose& pose : view.poses) {
    const auto& [t, q, s] = pose.root;
    numbers.insert(numbers.end(), {t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z});
    for (const std::span part : {pose.rotations, pose.translations, pose.scales}) {
      numbers.insert(numbers.end(), part.begin(), part.end());
    }
  }
  Insist(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }),
         "poses are finite");
  return numbers;
}

// `twin` is given only what `decoder` accepts.
void FuzzPackets(const Genuine& genuine, const std::string& setup, std::string_view input) {
  absl::StatusOr<Decoder> decoder = Decoder::Create(setup);
  if (!decoder.ok()) return;
  Decoder twin = Must(Decoder::Create(setup));
  static const uint32_t kStream = StreamOf(genuine.setup);
  double now = 0;
  const auto receive = [&](std::string_view packet) {
    now += 0.05;
    if (decoder->Receive(packet, now).ok()) Must(twin.Receive(packet, now));
    Insist(decoder->Acknowledgement() == twin.Acknowledgement() &&
               CheckedNumbers(Must(decoder->Sample(now))) == CheckedNumbers(Must(twin.Sample(now))),
           "a refusal changes nothing");
  };
  receive(input);
  for (const std::string& packet : genuine.packets) {
    if (!input.empty()) receive(TakeForgery(input, packet, kStream));
    receive(packet);
  }
  CheckedNumbers(Must(decoder->SampleAt({test::kScriptTicks / 2, 0.5})));
}

}  // namespace
}  // namespace sinew::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const sinew::fuzz::Genuine kGenuine = sinew::fuzz::RecordGenuine();
  std::string_view input(reinterpret_cast<const char*>(data), size);
  std::string setup = kGenuine.setup;
  if (size % 4 == 3) {
    setup = sinew::fuzz::TakeForgery(input, setup + "four", 0);
    setup.resize(setup.size() - 4);
  }
  sinew::fuzz::FuzzPackets(kGenuine, setup, input);
  return 0;
}

// Gives a decoder forged packets among genuine ones, and forged setups. A refusal must leave it as
// it was, and whatever it accepts must give sound poses.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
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

// Few packets with flipped bytes end where they should. These are well formed, with wild numbers.
class Inventor {
 public:
  Inventor(std::string_view& input, const std::string& setup) : input_(input) {
    Insist(setup_.ParseFromString(setup), "a setup is a message");
  }

  std::string Invent(uint64_t sequence) {
    const replication::Header header = {sequence + Wild(), 2 * sequence + Wild(),
                                        100'000 * sequence + Wild()};
    std::string packet;
    replication::PacketWriter writer(header, replication::kMostPacketBytes, packet);
    for (int entries = TakeByte(input_) % 4; entries > 0; --entries) {
      const uint8_t choice = TakeByte(input_);
      const uint64_t id = 1 + choice % 3;
      const replication::Entry* baseline =
          choice / 4 % 2 == 1 && last_.contains(id) ? &last_[id] : nullptr;
      replication::Entry entry = {
          .id = id,
          .skeleton = baseline != nullptr ? baseline->skeleton : choice / 8 % 2U,
          .epoch = 1 + Wild(),
          .tick = header.tick - Wild(),
          .wait = Wild()};
      const auto skeleton =
          Must(replication::Quantizer::Read(setup_.skeletons(entry.skeleton), {}));
      if (baseline != nullptr || choice < 224) entry.pose = WildPose(skeleton.channel_count());
      if (writer.Add(entry, baseline, skeleton) && entry.pose != nullptr) last_[id] = entry;
    }
    writer.Finish(setup_.stream());
    return packet;
  }

 private:
  // Mostly 0, and up to 2^60.
  uint64_t Wild() {
    const int byte = TakeByte(input_);
    return byte < 132 ? byte / 64 : uint64_t{1} << (byte - 132) / 2 % 61;
  }

  std::shared_ptr<replication::QuantizedPose> WildPose(size_t channels) {
    auto pose = std::make_shared<replication::QuantizedPose>();
    pose->level = static_cast<int8_t>(TakeByte(input_)) % (replication::kMostLevel + 1);
    pose->channels.resize(TakeByte(input_) % (channels + 1));
    for (replication::Channel& channel : pose->channels) {
      const auto number = static_cast<int64_t>(Wild());
      channel = {number, -number, number / 3};
    }
    return pose;
  }

  std::string_view& input_;
  v1::ReplicationSetup setup_;
  std::map<uint64_t, replication::Entry> last_;
};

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
  Inventor inventor(input, genuine.setup);
  uint64_t sequence = 0;
  for (const std::string& packet : genuine.packets) {
    ++sequence;
    if (!input.empty()) {
      receive(TakeByte(input) % 2 == 0 ? inventor.Invent(sequence)
                                       : TakeForgery(input, packet, kStream));
    }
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

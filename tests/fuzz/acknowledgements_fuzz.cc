// Gives an encoder forged acknowledgements among genuine ones. A refusal must leave it as it was,
// and whatever it accepts, its packets must stay within their budget.
#include "tests/fuzz/replication_fuzzer.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/script.h"

namespace sinew::fuzz {
namespace {

using test::Must;

struct Sender {
  replication::Source source = Must(replication::Source::Create(test::ScriptScene()));
  replication::Encoder encoder{source};
};

// `twin` is given only what `sender` accepts.
void FuzzAcknowledgements(std::string_view input) {
  constexpr size_t kBudget = 100;
  Sender sender;
  Sender twin;
  replication::Decoder decoder = Must(replication::Decoder::Create(sender.encoder.Setup()));
  const uint32_t stream = StreamOf(sender.encoder.Setup());
  const auto acknowledge = [&](std::string_view bytes) {
    if (sender.encoder.Acknowledge(bytes).ok()) Must(twin.encoder.Acknowledge(bytes));
  };
  acknowledge(input);
  for (int number = 1; !input.empty() && number <= test::kScriptTicks; ++number) {
    const auto [tick, frame] = test::ScriptTick(number);
    for (Sender* each : {&sender, &twin}) Must(each->source.Add(tick, frame));
    const std::string_view packet = Must(sender.encoder.Encode(kBudget));
    Insist(packet == Must(twin.encoder.Encode(kBudget)), "a refusal changes nothing");
    Insist(packet.size() <= kBudget, "a packet is within its budget");
    // A false acknowledgement may make the viewer's own packets unreadable to it.
    if (number % 3 != 0) decoder.Receive(packet, 0).IgnoreError();
    acknowledge(TakeForgery(input, decoder.Acknowledgement(), ~stream));
  }
}

}  // namespace
}  // namespace sinew::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sinew::fuzz::FuzzAcknowledgements({reinterpret_cast<const char*>(data), size});
  return 0;
}

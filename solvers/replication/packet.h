// The bytes of packets and acknowledgements, which docs/replication-format.md specifies.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "solvers/replication/quantization.h"
#include "solvers/replication/range_coder.h"

namespace sinew::replication {

inline constexpr uint32_t kFormatVersion = 1;

// What the two ends rely on each other for.
inline constexpr uint64_t kAcknowledgedBefore = 64;        // Packets, besides the newest.
inline constexpr uint64_t kMostBaselineAge = 1024;         // In packets.
inline constexpr uint64_t kMostEntriesSinceBaseline = 96;  // Of one character.
inline constexpr size_t kMostEntries = 4096;               // In one packet.
inline constexpr size_t kMostNodes = size_t{1} << 18;      // Over all of those.
inline constexpr uint64_t kMostCount = uint64_t{1} << 52;  // Of packets, ticks and microseconds.

struct Header {
  uint64_t sequence = 0;  // From 1.
  uint64_t tick = 0;
  uint64_t microseconds = 0;  // Of the scene's time.
};

// What one packet says of one character.
struct Entry {
  uint64_t id = 0;
  std::shared_ptr<const QuantizedPose> pose;  // Null: the character is gone.
  uint32_t skeleton = 0;
  uint64_t epoch = 0;  // The packet in which it last appeared, or was teleported.
  uint64_t tick = 0;   // Of the pose, which may be older than the packet.
  uint64_t wait = 0;   // By how many ticks it is sent less often than packets are.

  // Coding fills in the rest, alike at both ends.
  uint64_t sequence = 0;
  uint64_t index = 0;
  uint64_t baseline_sequence = 0;  // 0 if it has none.
  // What the entries that build on this one are expected to be like.
  std::vector<std::array<uint8_t, 3>> widths;  // Of each difference, in quarters of a bit.
  Vec3d root_steps_per_tick;
};

using SharedEntry = std::shared_ptr<const Entry>;

// The odds of everything in a packet. Each packet starts afresh, since any other may be lost.
struct PacketOdds {
  struct Width {
    Odds differs;
    Odds is_wider;
    std::array<CountOdds, 2> distance;
  };

  Odds more, has_baseline, is_gone, has_changed;
  CountOdds id, skeleton, epoch, baseline_packet, baseline_index, age, wait, level, channels;
  std::array<std::array<Odds, 4>, 2> channel_differs;
  std::array<Width, 4> widths;

  // Of the last entry that had them.
  uint64_t last_id = 0;
  uint64_t last_baseline_packet = 0;
  uint64_t last_baseline_index = 0;
};

class PacketWriter {
 public:
  // Replaces `bytes`.
  PacketWriter(const Header& header, size_t max_bytes, std::string& bytes);

  // False, and the packet is as it was, if it does not fit. `baseline` may be null.
  bool Add(Entry& entry, const Entry* baseline, const Quantizer& quantizer);
  void Finish(uint32_t stream);

 private:
  Header header_;
  size_t max_bytes_;
  std::string& bytes_;
  RangeWriter coder_;
  PacketOdds odds_;
  size_t entries_ = 0;
  size_t nodes_ = 0;
};

class PacketReader {
 public:
  // Null if the decoder does not have that entry.
  using FindEntry = absl::FunctionRef<const Entry*(uint64_t sequence, uint64_t index)>;

  // Checks the envelope, and reads the header. `bytes` must outlive the reader.
  static absl::StatusOr<PacketReader> Open(std::string_view bytes, uint32_t stream);

  const Header& header() const { return header_; }
  // NOT_FOUND if a baseline is.
  absl::StatusOr<std::vector<SharedEntry>> ReadEntries(std::span<const Quantizer> skeletons,
                                                       FindEntry find);

 private:
  explicit PacketReader(std::string_view contents) : coder_(contents) {}

  RangeReader coder_;
  Header header_;
};

// The packets that have arrived.
struct Receipts {
  bool Has(uint64_t sequence) const;
  // It is too old for these to say.
  bool HasPassed(uint64_t sequence) const { return sequence + kAcknowledgedBefore < newest; }
  void Add(uint64_t sequence);

  uint64_t newest = 0;  // 0 if none has.
  uint64_t before = 0;  // The lowest bit is the one before the newest.
};

std::string WriteAcknowledgement(const Receipts& receipts, uint32_t stream);
absl::StatusOr<Receipts> ReadAcknowledgement(std::string_view bytes, uint32_t stream);

// Appends the checksum. A packet's `seed` is its stream, and an acknowledgement's the complement.
void AppendChecksum(uint32_t seed, std::string& bytes);

}  // namespace sinew::replication

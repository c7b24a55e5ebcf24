#include "solvers/replication/packet.h"

#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "sinew/replication.h"
#include "solvers/format/crc32.h"
#include "solvers/replication/entry_coding.h"

namespace sinew::replication {
namespace {

constexpr size_t kChecksumBytes = 4;
constexpr size_t kMostAcknowledgementBytes = 23;

std::string& StartEnvelope(std::string& bytes) {
  return bytes.assign(1, static_cast<char>(kFormatVersion));
}

absl::Status Malformed(const char* what, const char* cause) {
  return absl::InvalidArgumentError(absl::StrCat("malformed: ", what, ": ", cause, "; drop it"));
}

absl::StatusOr<std::string_view> OpenEnvelope(std::string_view bytes, size_t most, uint32_t seed,
                                              const char* what) {
  if (bytes.size() < 2 + kChecksumBytes) return Malformed(what, "it is too short to be one");
  if (bytes.size() > most) return Malformed(what, "it is too long to be one");
  uint32_t checksum = 0;
  std::memcpy(&checksum, &bytes[bytes.size() - kChecksumBytes], kChecksumBytes);
  bytes.remove_suffix(kChecksumBytes);
  if (checksum != Crc32(bytes, seed)) {
    return Malformed(what, "its checksum is wrong, so it is damaged or of another stream");
  }
  if (const auto version = static_cast<uint8_t>(bytes[0]); version != kFormatVersion) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown-version: ", what, ": it is of version ", int{version},
                     ", and this reads ", kFormatVersion, "; use one release at both ends"));
  }
  return bytes.substr(1);
}

// For a number that comes once, and so has no odds to learn. It is under 2^63.
template <typename Coder>
uint64_t CodeLoneNumber(Coder& coder, uint64_t value) {
  return CodeOfWidth(coder, static_cast<int>(CodeBits(coder, 6, WidthOf(value))), value);
}

template <typename Coder>
void CodeHeader(Coder& coder, Header& header) {
  header.sequence = CodeLoneNumber(coder, header.sequence);
  header.tick = CodeLoneNumber(coder, header.tick);
  header.microseconds = CodeLoneNumber(coder, header.microseconds);
}

template <typename Coder>
void CodeReceipts(Coder& coder, Receipts& receipts) {
  receipts.newest = CodeLoneNumber(coder, receipts.newest);
  receipts.before = CodeBits(coder, kAcknowledgedBefore, receipts.before);
}

// All of an entry but its pose. With a baseline, which is named by its place in an earlier packet,
// it needs no id.
struct EntryHead {
  bool has_baseline = false;
  uint64_t baseline_age = 0;
  uint64_t baseline_index = 0;

  uint64_t id = 0;
  bool is_gone = false;
  uint64_t skeleton = 0;
  uint64_t epoch_age = 0;

  uint64_t age = 0;
  uint64_t wait = 0;
};

template <typename Coder>
void CodeHead(Coder& coder, PacketOdds& odds, EntryHead& head) {
  head.has_baseline = coder.Bit(odds.has_baseline, head.has_baseline);
  if (head.has_baseline) {
    head.baseline_age = odds.last_baseline_packet =
        CodeNear(coder, odds.baseline_packet, odds.last_baseline_packet, head.baseline_age);
    head.baseline_index =
        CodeNear(coder, odds.baseline_index, odds.last_baseline_index, head.baseline_index);
    odds.last_baseline_index = head.baseline_index + 1;
  } else {
    head.id = odds.last_id = CodeNear(coder, odds.id, odds.last_id, head.id);
    head.is_gone = coder.Bit(odds.is_gone, head.is_gone);
    if (head.is_gone) return;
    head.skeleton = CodeNumber(coder, odds.skeleton, head.skeleton);
    head.epoch_age = CodeNumber(coder, odds.epoch, head.epoch_age);
  }
  head.age = CodeNumber(coder, odds.age, head.age);
  head.wait = CodeNumber(coder, odds.wait, head.wait);
}

}  // namespace

void AppendChecksum(uint32_t seed, std::string& bytes) {
  const uint32_t checksum = Crc32(bytes, seed);
  bytes.append(reinterpret_cast<const char*>(&checksum), kChecksumBytes);
}

PacketWriter::PacketWriter(const Header& header, size_t max_bytes, std::string& bytes)
    : header_(header), max_bytes_(max_bytes), bytes_(bytes), coder_(StartEnvelope(bytes)) {
  CodeHeader(coder_, header_);
}

bool PacketWriter::Add(Entry& entry, const Entry* baseline, const Quantizer& quantizer) {
  const size_t nodes = nodes_ + (entry.pose != nullptr ? quantizer.node_count() : 0);
  if (entries_ == kMostEntries || nodes > kMostNodes) return false;
  entry.sequence = header_.sequence;
  entry.index = entries_;
  entry.baseline_sequence = baseline != nullptr ? baseline->sequence : 0;
  EntryHead head = {.has_baseline = baseline != nullptr,
                    .baseline_age = header_.sequence - entry.baseline_sequence,
                    .baseline_index = baseline != nullptr ? baseline->index : 0,
                    .id = entry.id,
                    .is_gone = entry.pose == nullptr,
                    .skeleton = entry.skeleton,
                    .epoch_age = header_.sequence - entry.epoch,
                    .age = header_.tick - entry.tick,
                    .wait = entry.wait};

  const RangeWriter::Mark start = coder_.mark();
  PacketOdds odds = odds_;
  coder_.Bit(odds.more, true);
  CodeHead(coder_, odds, head);
  if (!head.is_gone) CodePose(coder_, odds, quantizer, baseline, entry);

  constexpr size_t kMostBytesToEnd = 2;  // The bit that says that there are no more.
  if (coder_.size() + kMostBytesToEnd + kChecksumBytes > max_bytes_) {
    coder_.GoBack(start);
    return false;
  }
  odds_ = odds;
  nodes_ = nodes;
  ++entries_;
  return true;
}

void PacketWriter::Finish(uint32_t stream) {
  coder_.Bit(odds_.more, false);
  coder_.Finish();
  AppendChecksum(stream, bytes_);
}

absl::StatusOr<PacketReader> PacketReader::Open(std::string_view bytes, uint32_t stream) {
  const absl::StatusOr<std::string_view> contents =
      OpenEnvelope(bytes, kMostPacketBytes, stream, "packet");
  if (!contents.ok()) return contents.status();
  PacketReader reader(*contents);
  CodeHeader(reader.coder_, reader.header_);
  const auto& [sequence, tick, microseconds] = reader.header_;
  if (sequence == 0 || tick == 0 || std::max({sequence, tick, microseconds}) > kMostCount) {
    return Malformed("packet", "a number in its header is out of range");
  }
  return reader;
}

absl::StatusOr<std::vector<SharedEntry>> PacketReader::ReadEntries(
    std::span<const Quantizer> skeletons, FindEntry find) {
  std::vector<SharedEntry> entries;
  PacketOdds odds;
  size_t nodes = 0;
  while (coder_.Bit(odds.more, false) && !coder_.past_end()) {
    if (entries.size() == kMostEntries) return Malformed("packet", "it has too many entries");
    EntryHead head;
    CodeHead(coder_, odds, head);
    if (head.age >= header_.tick || head.epoch_age >= header_.sequence || head.wait > kMostCount) {
      return Malformed("packet", "a number in an entry is out of range");
    }
    const Entry* baseline = nullptr;
    if (head.has_baseline) {
      baseline = head.baseline_age >= 1 && head.baseline_age <= kMostBaselineAge
                     ? find(header_.sequence - head.baseline_age, head.baseline_index)
                     : nullptr;
      if (baseline == nullptr || baseline->pose == nullptr) {
        return absl::NotFoundError(
            "unknown-baseline: packet: it builds on one that this decoder did not receive; give "
            "each encoder one decoder, and that decoder's acknowledgements");
      }
    } else if (!head.is_gone && head.skeleton >= skeletons.size()) {
      return absl::InvalidArgumentError(
          "unknown-rig: packet: it has a rig that is newer than the setup; send the encoder's "
          "setup again after a tick that has `rigs`");
    }
    Entry entry = {
        .id = baseline != nullptr ? baseline->id : head.id,
        .skeleton = baseline != nullptr ? baseline->skeleton : static_cast<uint32_t>(head.skeleton),
        .epoch = baseline != nullptr ? baseline->epoch : header_.sequence - head.epoch_age,
        .tick = header_.tick - head.age,
        .wait = head.wait,
        .sequence = header_.sequence,
        .index = entries.size(),
        .baseline_sequence = baseline != nullptr ? baseline->sequence : 0};
    if (!head.is_gone) {
      const Quantizer& quantizer = skeletons[entry.skeleton];
      nodes += quantizer.node_count();
      if (nodes > kMostNodes) return Malformed("packet", "it has too many bones");
      if (!CodePose(coder_, odds, quantizer, baseline, entry)) {
        return Malformed("packet", "a pose does not fit its skeleton");
      }
    }
    entries.push_back(std::make_shared<Entry>(std::move(entry)));
  }
  if (!coder_.at_end()) return Malformed("packet", "it does not end where its entries do");
  return entries;
}

bool Receipts::Has(uint64_t sequence) const {
  if (sequence >= newest) return sequence == newest;
  return !HasPassed(sequence) && (before >> (newest - sequence - 1) & 1) != 0;
}

void Receipts::Add(uint64_t sequence) {
  if (sequence > newest) {
    const uint64_t shift = sequence - newest;
    const uint64_t shifted_once = before << 1 | (newest != 0 ? 1 : 0);
    before = shift <= kAcknowledgedBefore ? shifted_once << (shift - 1) : 0;
    newest = sequence;
  } else if (sequence < newest && !HasPassed(sequence)) {
    before |= uint64_t{1} << (newest - sequence - 1);
  }
}

std::string WriteAcknowledgement(const Receipts& receipts, uint32_t stream) {
  std::string bytes;
  RangeWriter coder(StartEnvelope(bytes));
  Receipts coded = receipts;
  CodeReceipts(coder, coded);
  coder.Finish();
  AppendChecksum(~stream, bytes);
  return bytes;
}

absl::StatusOr<Receipts> ReadAcknowledgement(std::string_view bytes, uint32_t stream) {
  const absl::StatusOr<std::string_view> contents =
      OpenEnvelope(bytes, kMostAcknowledgementBytes, ~stream, "acknowledgement");
  if (!contents.ok()) return contents.status();
  RangeReader coder(*contents);
  Receipts receipts;
  CodeReceipts(coder, receipts);
  if (!coder.at_end()) return Malformed("acknowledgement", "it is of the wrong length");
  return receipts;
}

}  // namespace sinew::replication

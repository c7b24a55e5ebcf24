// One viewer's side of the server: what it has acknowledged, and whose turn it is.
#include <algorithm>
#include <cmath>
#include <deque>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "sinew/engine/range.h"
#include "sinew/replication.h"
#include "solvers/base/names.h"
#include "solvers/format/seal.h"
#include "solvers/math/float_mode.h"
#include "solvers/replication/packet.h"
#include "solvers/replication/roster.h"

namespace sinew::replication {
namespace {

// What is kept for a viewer that acknowledges nothing.
constexpr size_t kMostPacketsInFlight = 256;
constexpr size_t kMostEntriesInFlight = 16'384;

// A spawn, a despawn or a teleport counts as this many ticks stale already.
constexpr double kUrgencyOfNews = 60;
constexpr int kMostCoarsening = 10;  // In levels.

}  // namespace

// What the viewer has been told of one character.
struct Link {
  uint64_t source_epoch = 0;  // Character::epoch, or 0 for "it is gone".
  uint64_t epoch = 0;         // Entry::epoch, or 0 if nothing has been sent.
  uint64_t sent_tick = 0;     // Of the last packet that had it, or when it came into view.
  uint64_t pose_tick = 0;     // Of that packet's pose.
  uint64_t sends = 0;
  int coarsening = 0;
  Vec3d position;

  SharedEntry baseline;
  uint64_t sends_at_baseline = 0;
};

struct Candidate {
  double priority;
  uint64_t id;
  Link* link;
  Character* character;  // Null if it is gone.
};

struct SentPacket {
  struct Item {
    SharedEntry entry;
    uint64_t sends;
  };

  uint64_t sequence;
  std::vector<Item> items;
};

class Encoder::Implementation {
 public:
  explicit Implementation(std::shared_ptr<Source::State> source)
      : source_(std::move(source)), roster_(source_->roster) {
    // With no clock and no dice, this is what tells one stream from another.
    const std::string origin = absl::StrCat(Setup(), ++source_->encoders, " ", roster_.tick());
    stream_ = static_cast<uint32_t>(NameHash(origin));
  }

  std::string Setup() const {
    v1::ReplicationSetup setup;
    setup.set_version(kFormatVersion);
    setup.set_stream(stream_);
    for (const Precision& skeleton : roster_.skeletons())
      *setup.add_skeletons() = skeleton.message();
    return SortedBytes(setup);
  }

  void Place(const Vec3d& position, double detail_distance) {
    position_ = position;
    detail_distance_ = detail_distance;
  }

  void Show(bool listed_are_visible, std::span<const uint64_t> sessions) {
    listed_are_visible_ = listed_are_visible;
    listed_.clear();
    listed_.insert(sessions.begin(), sessions.end());
  }

  std::string_view Encode(size_t max_bytes) {
    if (roster_.tick() == 0) return {};
    const bool starts_tick = roster_.tick() != tick_;
    if (starts_tick) tick_before_ = std::exchange(tick_, roster_.tick());
    const double microseconds = std::min(roster_.seconds() * 1e6 + 0.5, double{kMostCount});
    SentPacket sent = {.sequence = sequence_ + 1};
    PacketWriter writer({sent.sequence, tick_, static_cast<uint64_t>(microseconds)}, max_bytes,
                        packet_);

    // Smaller entries may fit after one that does not, but each try costs as much as an entry.
    int misses_left = 4;
    for (const Candidate& candidate : RankCandidates()) {
      const bool must_fit = starts_tick && sent.items.empty();
      if (!Send(candidate, must_fit, writer, sent) && --misses_left == 0) break;
    }
    if (!starts_tick && sent.items.empty()) return {};
    writer.Finish(stream_);
    sequence_ = sent.sequence;
    Remember(std::move(sent));
    return packet_;
  }

  absl::Status Acknowledge(std::string_view bytes) {
    const absl::StatusOr<Receipts> receipts = ReadAcknowledgement(bytes, stream_);
    if (!receipts.ok()) return receipts.status();
    if (receipts->newest > sequence_) {
      return absl::InvalidArgumentError(
          "malformed: acknowledgement: it is of a packet that was never sent; drop it");
    }
    std::erase_if(in_flight_, [&](const SentPacket& packet) {
      const bool arrived = receipts->Has(packet.sequence);
      if (!arrived && !receipts->HasPassed(packet.sequence)) return false;
      if (arrived) std::ranges::for_each(packet.items, [&](const auto& item) { Confirm(item); });
      entries_in_flight_ -= packet.items.size();
      return true;
    });
    return absl::OkStatus();
  }

 private:
  Character* FindVisible(uint64_t id) {
    const auto found = roster_.characters().find(id);
    return found != roster_.characters().end() && IsVisible(id, found->second) ? &found->second
                                                                               : nullptr;
  }

  bool IsVisible(uint64_t id, const Character& character) const {
    return !character.nodes.empty() && listed_.contains(id) == listed_are_visible_;
  }

  // By staleness over distance, so each character's rate is in proportion to its size on screen.
  std::vector<Candidate> RankCandidates() {
    for (const auto& [id, character] : roster_.characters()) {
      if (IsVisible(id, character)) links_.try_emplace(id, Link{.sent_tick = tick_ - 1});
    }
    std::vector<Candidate> candidates;
    for (auto at = links_.begin(); at != links_.end();) {
      auto& [id, link] = *at;
      Character* character = FindVisible(id);
      if (character == nullptr && link.epoch == 0) {
        at = links_.erase(at);
        continue;
      }
      ++at;
      const bool is_news = link.source_epoch != (character != nullptr ? character->epoch : 0);
      if (!is_news && link.pose_tick == (character != nullptr ? character->tick : tick_)) continue;
      if (character != nullptr) link.position = character->nodes[0].translation;
      const double staleness =
          static_cast<double>(tick_ - link.sent_tick) + (is_news ? kUrgencyOfNews : 0);
      candidates.push_back(
          {staleness / (DistanceTo(link) + roster_.metre()), id, &link, character});
    }
    std::ranges::sort(candidates, {},
                      [](const Candidate& c) { return std::pair(-c.priority, c.id); });
    return candidates;
  }

  double DistanceTo(const Link& link) const { return Length(link.position - position_); }

  // It changes only well past each doubling, so that it does not flicker.
  int CoarseningOf(const Link& link) const {
    if (detail_distance_ == 0) return 0;
    const double ratio = DistanceTo(link) / detail_distance_;
    int levels = link.coarsening;
    while (levels > 0 && ratio < (1 << levels)) --levels;
    while (levels < kMostCoarsening && ratio >= 1.1 * (2 << levels)) ++levels;
    return levels;
  }

  // A packet's first character is made coarser if it `must_fit`, or else it would never be sent.
  bool Send(const Candidate& candidate, bool must_fit, PacketWriter& writer, SentPacket& sent) {
    Link& link = *candidate.link;
    Character* character = candidate.character;
    const uint64_t source_epoch = character != nullptr ? character->epoch : 0;
    const bool is_news = source_epoch != link.source_epoch;
    Entry entry = {
        .id = candidate.id, .epoch = is_news ? sent.sequence : link.epoch, .tick = tick_};

    if (character == nullptr) {
      if (!writer.Add(entry, nullptr, Quantizer())) return false;
    } else {
      entry.skeleton = character->skeleton;
      entry.tick = character->tick;
      // How much longer the viewer's last pose had to last than it would in every packet.
      if (!is_news) entry.wait = tick_before_ - std::min(tick_before_, link.pose_tick);
      const Entry* baseline = is_news ? nullptr : UsableBaseline(link, sent.sequence);
      const Quantizer& quantizer = roster_.skeletons()[entry.skeleton].quantizer();
      const std::shared_ptr<const QuantizedPose>& pose = roster_.Quantized(*character);
      link.coarsening = CoarseningOf(link);
      for (int levels = link.coarsening;; ++levels) {
        const int level = std::min(pose->level + levels, kMostLevel);
        entry.pose =
            levels == 0 ? pose : std::make_shared<QuantizedPose>(quantizer.AtLevel(*pose, level));
        if (writer.Add(entry, baseline, quantizer)) break;
        if (!must_fit || levels >= kMostCoarsening) return false;
      }
    }

    if (is_news) link.baseline = nullptr;
    link.source_epoch = source_epoch;
    link.epoch = entry.epoch;
    link.sent_tick = tick_;
    link.pose_tick = entry.tick;
    sent.items.push_back({std::make_shared<Entry>(std::move(entry)), ++link.sends});
    return true;
  }

  static const Entry* UsableBaseline(const Link& link, uint64_t sequence) {
    const bool is_kept = link.baseline != nullptr &&
                         sequence - link.baseline->sequence <= kMostBaselineAge &&
                         link.sends - link.sends_at_baseline < kMostEntriesSinceBaseline;
    return is_kept ? link.baseline.get() : nullptr;
  }

  void Remember(SentPacket sent) {
    entries_in_flight_ += sent.items.size();
    in_flight_.push_back(std::move(sent));
    while (in_flight_.size() > kMostPacketsInFlight || entries_in_flight_ > kMostEntriesInFlight) {
      entries_in_flight_ -= in_flight_.front().items.size();
      in_flight_.pop_front();
    }
  }

  void Confirm(const SentPacket::Item& item) {
    const Entry& entry = *item.entry;
    const auto found = links_.find(entry.id);
    if (found == links_.end() || found->second.epoch != entry.epoch) return;
    Link& link = found->second;
    if (entry.pose == nullptr) {
      links_.erase(found);
    } else if (link.baseline == nullptr || link.baseline->sequence < entry.sequence) {
      link.baseline = item.entry;
      link.sends_at_baseline = item.sends;
    }
  }

  std::shared_ptr<Source::State> source_;
  Roster& roster_;
  uint32_t stream_ = 0;

  Vec3d position_;
  double detail_distance_ = 0;
  bool listed_are_visible_ = false;
  absl::flat_hash_set<uint64_t> listed_;

  uint64_t sequence_ = 0;
  uint64_t tick_ = 0;  // Of the last packet.
  uint64_t tick_before_ = 0;
  std::map<uint64_t, Link> links_;
  std::deque<SentPacket> in_flight_;
  size_t entries_in_flight_ = 0;
  std::string packet_;
};

Encoder::Encoder(Source& source)
    : implementation_(std::make_unique<Implementation>(source.state_)) {}
Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

std::string Encoder::Setup() const { return implementation_->Setup(); }

absl::Status Encoder::Place(const Vec3d& position, double detail_distance) {
  if (!kPositionRange.Holds(position) || !Range{0, kPositionRange.max}.Holds(detail_distance)) {
    return absl::InvalidArgumentError(
        "out-of-range: viewer: give a position within 1e12 of the origin, and a detail distance "
        "from 0 to 1e12");
  }
  implementation_->Place(position, detail_distance);
  return absl::OkStatus();
}

void Encoder::ShowOnly(std::span<const uint64_t> sessions) {
  implementation_->Show(true, sessions);
}

void Encoder::ShowAllBut(std::span<const uint64_t> sessions) {
  implementation_->Show(false, sessions);
}

absl::StatusOr<std::string_view> Encoder::Encode(size_t max_bytes) {
  if (max_bytes < kLeastPacketBytes) {
    return absl::InvalidArgumentError(absl::StrCat("out-of-range: max_bytes: it is ", max_bytes,
                                                   "; give at least ", kLeastPacketBytes));
  }
  const StandardFloatMode float_mode;
  return implementation_->Encode(std::min(max_bytes, kMostPacketBytes));
}

absl::Status Encoder::Acknowledge(std::string_view acknowledgement) {
  return implementation_->Acknowledge(acknowledgement);
}

}  // namespace sinew::replication

// The player's side: checks each packet whole, and only then files its entries under their tracks.
#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "sinew/engine/range.h"
#include "sinew/replication.h"
#include "solvers/math/float_mode.h"
#include "solvers/replication/playback_clock.h"
#include "solvers/replication/track.h"

namespace sinew::replication {
namespace {

constexpr size_t kMostSetupBytes = size_t{1} << 22;
// Over every entry that is kept. It bounds what a stranger's packets can make a decoder hold.
constexpr size_t kMostNodesHeld = size_t{1} << 22;
constexpr size_t kNodesOfOverhead = 4;  // What an entry costs besides its pose.

absl::Status CheckNow(double now) {
  if (Range{-1e15, 1e15}.Holds(now)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("out-of-range: now_seconds: it is ", now, "; give the time of a steady clock"));
}

}  // namespace

class Decoder::Implementation {
 public:
  explicit Implementation(std::optional<double> delay) : clock_(delay) {}

  absl::Status Update(std::string_view bytes) {
    v1::ReplicationSetup setup;
    if (bytes.size() > kMostSetupBytes ||
        !setup.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
        setup.version() == 0) {
      return absl::InvalidArgumentError(
          "malformed: setup: it is not a binary ReplicationSetup of at most 4 MiB; give what the "
          "encoder's setup returned");
    }
    if (setup.version() != kFormatVersion) {
      return absl::InvalidArgumentError(
          absl::StrCat("unknown-version: setup: it is of version ", setup.version(),
                       ", and this reads ", kFormatVersion, "; use one release at both ends"));
    }
    if (stream_.value_or(setup.stream()) != setup.stream()) {
      return absl::InvalidArgumentError(
          "conflict: setup.stream: it is another encoder's; make a new decoder for that one");
    }
    const Path top;
    std::vector<Quantizer> skeletons = skeletons_;
    for (auto i = static_cast<int>(skeletons.size()); i < setup.skeletons_size(); ++i) {
      absl::StatusOr<Quantizer> read =
          Quantizer::Read(setup.skeletons(i), top.Item("skeletons", i));
      if (!read.ok()) return read.status();
      skeletons.push_back(*std::move(read));
    }
    stream_ = setup.stream();
    skeletons_ = std::move(skeletons);
    while (rigs_.size() < skeletons_.size()) rigs_.push_back(skeletons_[rigs_.size()].rig());
    return absl::OkStatus();
  }

  absl::Status Receive(std::string_view bytes, double now) {
    absl::StatusOr<PacketReader> reader = PacketReader::Open(bytes, *stream_);
    if (!reader.ok()) return reader.status();
    const Header& header = reader->header();
    if (receipts_.Has(header.sequence) || receipts_.HasPassed(header.sequence)) {
      return absl::OkStatus();
    }
    if (!clock_.IsInOrder(header)) {
      return absl::InvalidArgumentError(
          "malformed: packet: its tick or its time is out of order with the others'; drop it");
    }
    absl::StatusOr<std::vector<SharedEntry>> entries = reader->ReadEntries(
        skeletons_, [&](uint64_t sequence, uint64_t index) { return Find(sequence, index); });
    if (absl::IsNotFound(entries.status())) {
      // A late packet may build on what has since been forgotten.
      return header.sequence < receipts_.newest
                 ? absl::OkStatus()
                 : absl::InvalidArgumentError(entries.status().message());
    }
    if (!entries.ok()) return entries.status();
    if (absl::Status status = CheckEntries(*entries); !status.ok()) return status;

    receipts_.Add(header.sequence);
    clock_.Observe(header, now);
    std::vector<uint64_t>& ids = ids_in_packets_[header.sequence];
    for (SharedEntry& entry : *entries) {
      ids.push_back(entry->id);
      tracks_[ids.back()].Add(std::move(entry));
    }
    Forget();
    return absl::OkStatus();
  }

  std::string Acknowledgement() const { return WriteAcknowledgement(receipts_, *stream_); }

  View Sample(double now) {
    const double tick = clock_.Advance(now);
    poses_.clear();
    for (auto& [id, track] : tracks_) {
      const Entry* entry = track.Play(tick, skeletons_);
      if (entry == nullptr) continue;
      AddPose(*entry, track.segment(), track.played_tick()).jumped = track.jumped();
    }
    return {MomentOf(tick), poses_};
  }

  View SampleAt(const Moment& moment) {
    const double tick =
        std::clamp(static_cast<double>(moment.tick) + moment.fraction, clock_.OldestTickInUse(),
                   static_cast<double>(clock_.newest_tick()));
    poses_.clear();
    Segment segment;
    for (const auto& [id, track] : tracks_) {
      if (const Entry* entry = track.Look(tick, skeletons_, segment))
        AddPose(*entry, segment, tick);
    }
    return {MomentOf(tick), poses_};
  }

 private:
  const Entry* Find(uint64_t sequence, uint64_t index) const {
    const auto ids = ids_in_packets_.find(sequence);
    if (ids == ids_in_packets_.end() || index >= ids->second.size()) return nullptr;
    const auto track = tracks_.find(ids->second[index]);
    return track != tracks_.end() ? track->second.Find(sequence) : nullptr;
  }

  size_t NodesOf(std::span<const SharedEntry> entries) const {
    size_t nodes = kNodesOfOverhead * entries.size();
    const QuantizedPose* before = nullptr;  // The entries of a still character share one pose.
    for (const SharedEntry& entry : entries) {
      if (entry->pose == nullptr || entry->pose.get() == before) continue;
      before = entry->pose.get();
      nodes += skeletons_[entry->skeleton].node_count();
    }
    return nodes;
  }

  absl::Status CheckEntries(std::span<const SharedEntry> entries) const {
    std::vector<uint64_t> ids = {0};
    for (const SharedEntry& entry : entries) ids.push_back(entry->id);
    std::ranges::sort(ids);
    if (std::ranges::adjacent_find(ids) != ids.end()) {
      return absl::InvalidArgumentError(
          "malformed: packet: it has an id that is 0, or has one twice; drop it");
    }
    if (nodes_held_ + NodesOf(entries) > kMostNodesHeld) {
      return absl::ResourceExhaustedError(
          absl::StrCat("limit-exceeded: packet: the decoder would hold poses of over ",
                       kMostNodesHeld, " bones in all; show this viewer fewer sessions"));
    }
    return absl::OkStatus();
  }

  void Forget() {
    while (ids_in_packets_.begin()->first + kMostBaselineAge < receipts_.newest) {
      ids_in_packets_.erase(ids_in_packets_.begin());
    }
    const double oldest_tick = clock_.OldestTickInUse();
    nodes_held_ = 0;
    for (auto at = tracks_.begin(); at != tracks_.end();) {
      Track& track = at->second;
      track.Forget(oldest_tick);
      // Until then, a late packet could bring it back.
      const Entry& newest = track.newest();
      const bool is_over = newest.pose == nullptr && receipts_.HasPassed(newest.sequence) &&
                           static_cast<double>(newest.tick) < oldest_tick;
      if (!is_over) nodes_held_ += NodesOf(track.entries());
      at = is_over ? tracks_.erase(at) : std::next(at);
    }
  }

  Pose& AddPose(const Entry& entry, const Segment& segment, double tick) {
    if (numbers_.size() == poses_.size()) numbers_.emplace_back();
    std::vector<float>& numbers = numbers_[poses_.size()];
    numbers.resize(segment.number_count());
    Pose& pose = poses_.emplace_back(
        Pose{.id = entry.id, .skeleton = entry.skeleton, .rig = rigs_[entry.skeleton]});
    segment.Evaluate(tick, numbers, pose);
    return pose;
  }

  std::optional<uint32_t> stream_;
  std::vector<Quantizer> skeletons_;

  Receipts receipts_;
  std::map<uint64_t, std::vector<uint64_t>> ids_in_packets_;  // By sequence.
  std::map<uint64_t, Track> tracks_;
  size_t nodes_held_ = 0;
  PlaybackClock clock_;

  // What a view points to. Only sampling changes it.
  std::vector<Pose> poses_;
  std::deque<std::vector<float>> numbers_;
  std::deque<std::string> rigs_;
};

absl::StatusOr<Decoder> Decoder::Create(std::string_view setup, const DecoderOptions& options) {
  const double delay = options.delay_seconds;
  if (!kUnitRange.Holds(delay)) {
    return absl::InvalidArgumentError(
        absl::StrCat("out-of-range: delay_seconds: it is ", delay, "; give 0 to 1"));
  }
  Decoder decoder(
      std::make_unique<Implementation>(delay > 0 ? std::optional(delay) : std::nullopt));
  if (absl::Status status = decoder.Update(setup); !status.ok()) return status;
  return decoder;
}

Decoder::Decoder(std::unique_ptr<Implementation> implementation)
    : implementation_(std::move(implementation)) {}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

absl::Status Decoder::Update(std::string_view setup) {
  const StandardFloatMode float_mode;
  return implementation_->Update(setup);
}

absl::Status Decoder::Receive(std::string_view packet, double now_seconds) {
  if (absl::Status status = CheckNow(now_seconds); !status.ok()) return status;
  const StandardFloatMode float_mode;
  return implementation_->Receive(packet, now_seconds);
}

std::string Decoder::Acknowledgement() const { return implementation_->Acknowledgement(); }

absl::StatusOr<View> Decoder::Sample(double now_seconds) {
  if (absl::Status status = CheckNow(now_seconds); !status.ok()) return status;
  const StandardFloatMode float_mode;
  return implementation_->Sample(now_seconds);
}

absl::StatusOr<View> Decoder::SampleAt(const Moment& moment) {
  if (!kUnitRange.Holds(moment.fraction)) {
    return absl::InvalidArgumentError(
        absl::StrCat("out-of-range: fraction: it is ", moment.fraction, "; give 0 to 1"));
  }
  const StandardFloatMode float_mode;
  return implementation_->SampleAt(moment);
}

}  // namespace sinew::replication

// What a decoder has of one character: its entries, and how far they have been played.
//
// A character that is in every packet is played at the decoder's tick. One that is sent less often
// is played that much further behind, so that there is always a next pose to move toward.
#pragma once

#include <span>
#include <vector>

#include "solvers/replication/packet.h"
#include "solvers/replication/segment.h"

namespace sinew::replication {

class Track {
 public:
  void Add(SharedEntry entry);
  // Drops the entries that are from before `tick`, and that no packet can still build on.
  void Forget(double tick);

  const Entry* Find(uint64_t sequence) const;
  const Entry& newest() const { return *entries_.back(); }
  std::span<const SharedEntry> entries() const { return entries_; }

  // Moves on to the decoder's `tick`. Returns the entry that it is then at, or null if the
  // character is not there.
  const Entry* Play(double tick, std::span<const Quantizer> skeletons);
  const Segment& segment() const { return segment_; }
  double played_tick() const { return played_; }
  bool jumped() const { return jumped_; }

  // The same for any tick, into `segment`, and nothing moves.
  const Entry* Look(double tick, std::span<const Quantizer> skeletons, Segment& segment) const;

 private:
  // The last entry that is not after `tick`, or -1.
  ptrdiff_t IndexAt(double tick) const;
  // Returns the entry that the segment leads to, if any.
  const Entry* SetSegment(ptrdiff_t index, std::span<const Quantizer> skeletons,
                          Segment& segment) const;

  std::vector<SharedEntry> entries_;  // By sequence.
  double lag_ = 0;                    // In ticks.

  double decoder_tick_ = 0;
  double played_ = 0;
  bool jumped_ = false;
  SharedEntry shown_;  // Null while the character is not there.
  // A segment is kept to its end, since a late entry within it would make the pose jump.
  Segment segment_;
  double segment_end_ = 0;
};

}  // namespace sinew::replication

// A Block message that has been checked against one rig, on its way into the sessions' columns.
// Writing it is left to the thread that solves each block, just before it does: one pass over the
// crowd's memory in place of two, and on every core.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "solvers/scene/input/input_column.h"

namespace sinew {

struct Delivery {
  template <typename... Values>
  using FeedOfAny = std::variant<Feed<Values>...>;

  // A feed's choices do not outlast its listing, so they are copied here.
  template <typename Value>
  void Add(Feed<Value> feed) {
    if (!feed.choices.empty()) {
      if (choices_used == choices.size()) choices.emplace_back();
      std::vector<CacheLine>& kept = choices[choices_used++];
      kept.resize(feed.choices.size_bytes() / sizeof(CacheLine) + 1);
      std::memcpy(kept.data(), feed.choices.data(), feed.choices.size_bytes());
      feed.choices = {reinterpret_cast<const Value*>(kept.data()), feed.choices.size()};
    }
    feeds.emplace_back(feed);
  }

  // About how many cache lines it keeps for the next message.
  size_t lines_held() const {
    size_t lines = feeds.capacity() * sizeof(feeds[0]) / sizeof(CacheLine);
    for (const std::vector<CacheLine>& kept : choices) lines += kept.capacity();
    return lines;
  }

  std::vector<FeedOfAny<float, int32_t, uint32_t, uint64_t, Vec3f, Vec3d, Quatf, NameBits>> feeds;
  std::vector<std::vector<CacheLine>> choices;
  size_t choices_used = 0;
  std::optional<BoneList> bones;
  PoseChange pose;
  bool moves_roots = false;
  bool moves_sockets = false;
};

// Writes a block's parcels into its columns, in order.
void Unpack(const Schema& schema, Block& block);

}  // namespace sinew

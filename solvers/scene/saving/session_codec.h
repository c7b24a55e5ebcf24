// One session's columns as bytes that depend on no lane, layout or CPU.
//
// Each column that differs from a new session's is a 32-bit key, made from its name and its shape,
// and then its value. A choice is the 64-bit hash of the chosen name. Numbers come eight at a time:
// a byte with a bit for each that is not 0, and then those.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solvers/core/schema.h"

namespace sinew {

struct Session;

// How much of a session is meant. Each has all of the one before.
enum class Extent : uint8_t {
  kCarriedOver,  // What its next update reads.
  kWithPose,     // And its last result, which followers, hitboxes and a failed solve read.
  kEverything,   // And what the scene's client has been sent.
};

class SessionCodec {
 public:
  struct Fault {
    bool foreign = false;  // It may be sound, but it names something that the rig lacks.
    std::string cause;
  };

  // `schema` must outlive it.
  explicit SessionCodec(const Schema& schema);

  // Stands for the bones' names and parents.
  uint32_t skeleton_key() const { return skeleton_key_; }

  // The most that Write appends.
  uint64_t most_bytes() const { return most_bytes_; }
  uint64_t table_bytes() const { return entries_.size() * 3 * sizeof(Entry); }

  // Appends to `bytes`. It leaves out a number that has overflowed, so Read takes all that it
  // writes.
  void Write(Lane session, Extent extent, std::string& bytes) const;
  // `session` must be as new. After a fault it holds values that are not safe to solve.
  std::optional<Fault> Read(std::string_view bytes, const Limits& limits, Lane session) const;
  void Copy(Lane from, const Session& to, Extent extent) const;

 private:
  using NumbersByHash = absl::flat_hash_map<uint64_t, uint32_t>;

  struct Entry {
    const Layout::Info* column;
    uint32_t key;
    Extent least;
  };

  void AssignKeys();
  std::optional<Fault> ReadChosen(const Layout::Info& column, std::string_view& bytes,
                                  Lane session) const;

  const Schema& schema_;
  uint32_t skeleton_key_;
  uint64_t most_bytes_ = 0;
  std::vector<Entry> entries_;  // In the layout's order.
  absl::flat_hash_map<uint32_t, const Layout::Info*> by_key_;
  std::map<Choices, NumbersByHash> choices_;
};

}  // namespace sinew

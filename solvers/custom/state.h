// A custom stage's state for each session. It lives in a column like any other, so an invalid solve
// undoes it, a teleport resets it, and it follows the session from lane to lane and rig to rig.
#pragma once

#include <array>
#include <cstring>
#include <string>
#include <type_traits>

#include "solvers/core/compiler.h"

namespace sinew {

struct NoState {};

// A new session has `State{}`.
template <typename State>
class CustomState {
  static_assert(std::is_trivially_copyable_v<State>, "State is copied as bytes.");
  static_assert(sizeof(State) <= 1024, "Every session's state is copied on every tick.");

 public:
  // State carries over only to a stage of the same `type`.
  CustomState(const std::string& type, Compiler& compiler) {
    if constexpr (!std::is_empty_v<State>) {
      column_ = compiler.AddColumn(ColumnKey("state", type), ColumnKind::kState, ToWords(State{}));
    }
  }

  // Calls `edit(State&)`, and keeps what it leaves.
  template <typename Edit>
  void With(const BlockView& block, size_t lane, const Edit& edit) const {
    State state{};
    if constexpr (std::is_empty_v<State>) {
      edit(state);
    } else {
      const Words words = block[column_].Get(lane);
      std::memcpy(static_cast<void*>(&state), &words, sizeof(State));
      edit(state);
      block[column_].Set(lane, ToWords(state));
    }
  }

 private:
  struct Words {
    using Scalar = uint32_t;
    std::array<uint32_t, (sizeof(State) + 3) / 4> words;
  };

  static Words ToWords(const State& state) {
    Words words{};
    std::memcpy(&words, &state, sizeof(State));
    return words;
  }

  Column<Words> column_;
};

}  // namespace sinew

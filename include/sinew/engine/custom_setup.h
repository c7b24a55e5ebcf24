// What the constructor of a custom processor or solver is given: its settings, and ids for the
// things that they name.
#pragma once

#include <array>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "sinew/engine/character.h"
#include "sinew/engine/range.h"

namespace sinew {

namespace internal {
class CustomCompiler;
}  // namespace internal

// It lasts for the constructor's call. Each reader returns `otherwise` for a key that is absent. It
// reports a bad value and returns a harmless one, so that a constructor needs no error handling:
// the rig is refused afterwards.
class CustomSetup {
 public:
  explicit CustomSetup(internal::CustomCompiler& custom) : custom_(custom) {}

  bool Has(const std::string& key);
  double Number(const std::string& key, double otherwise, const Range& range = kFloatRange);
  bool Flag(const std::string& key, bool otherwise);
  std::string Text(const std::string& key, const std::string& otherwise = "");
  // A list of strings.
  std::vector<std::string> Texts(const std::string& key);
  // Written as {"x": 1, "y": 2, "z": 3}; a part that is left out is 0.
  Vec3d Vector(const std::string& key, const Vec3d& otherwise, const Range& range = kPositionRange);

  // Refuses the rig. `why` gives the cause, then the mend.
  void Refuse(const std::string& key, const std::string& why);

  // Each reads a name from the setting `key`, or takes `otherwise` if that is absent. A name that
  // is missing or unknown refuses the rig, except that a processor whose parameter or tag is not
  // declared warns and is inactive.
  BoneId Bone(const std::string& key, const std::string& otherwise = "");  // Or a socket.
  SlotId Slot(const std::string& key, const std::string& otherwise = "");
  ParameterId Parameter(const std::string& key, const std::string& otherwise = "");
  TagId Tag(const std::string& key, const std::string& otherwise = "");

  // A length in metres, in the scene's units.
  float Metres(double metres) const;
  // Unit vectors in character space.
  Vec3d forward() const;
  Vec3d up() const;

 protected:
  internal::CustomCompiler& custom() const { return custom_; }

 private:
  internal::CustomCompiler& custom_;
};

// The `State` of a custom type that remembers nothing.
struct NoState {};

namespace internal {

// The engine keeps a custom type's State for each session, as 32-bit words.
using StateWords = std::array<uint32_t, 256>;

// Those of a new session, which has `State{}`.
template <typename State>
std::vector<uint32_t> InitialWords() {
  static_assert(std::is_trivially_copyable_v<State>, "State is copied as bytes.");
  static_assert(sizeof(State) <= sizeof(StateWords), "Each session's is copied on every tick.");
  if (std::is_empty_v<State>) return {};
  const State state{};
  std::vector<uint32_t> words((sizeof(State) + 3) / 4);
  std::memcpy(words.data(), &state, sizeof(State));
  return words;
}

// Calls `edit(State&)`, and keeps what it leaves.
template <typename State, typename Edit>
void EditState(StateWords& words, const Edit& edit) {
  State state{};
  if (!std::is_empty_v<State>) std::memcpy(static_cast<void*>(&state), &words, sizeof(State));
  edit(state);
  if (!std::is_empty_v<State>) std::memcpy(&words, &state, sizeof(State));
}

}  // namespace internal
}  // namespace sinew

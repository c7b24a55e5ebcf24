// Weight processors that users write: plain C++ for one character. docs/weights.md has an example.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/status/status.h"
#include "sinew/engine/canvas.h"
#include "sinew/engine/custom_setup.h"
#include "sinew/engine/registry.h"

namespace sinew {
namespace internal {

// A CustomProcessor, whatever the type of its state.
class AnyProcessor {
 public:
  virtual ~AnyProcessor() = default;
  virtual std::string Label() const = 0;
  virtual float CallEvaluate(const Character& character, float incoming,
                             StateWords& words) const = 0;
  virtual void CallOnSwitched(const Character& character, bool on, StateWords& words) const = 0;
  virtual void CallOnControllerChanged(const Character& character, StateWords& words) const = 0;
  virtual void CallDraw(const Character& character, StateWords& words, Canvas& canvas) const = 0;
};

struct ProcessorType {
  std::unique_ptr<AnyProcessor> (*construct)(CustomSetup& setup);
  std::vector<uint32_t> initial_state;
  bool has_hooks;
};

absl::Status Register(Registry& types, const std::string& name, ProcessorType type);

}  // namespace internal

// One object serves every session of a rig, from several threads at once, so what changes belongs
// in `State`. A subclass has a constructor that takes a CustomSetup&, or none. If a method throws,
// that session's solve is invalid.
template <typename SessionState = NoState>
class CustomProcessor : public internal::AnyProcessor {
 public:
  using State = SessionState;

  // The result, which the set clamps, inverts and multiplies in; NaN makes the solve invalid.
  // `incoming` is the chain's value so far. It is not called once that is 0.
  virtual float Evaluate(const Character& character, float incoming, State& state) const = 0;

  // Its settings in words. Empty: its type's name.
  std::string Label() const override { return ""; }

  // The hooks come before Evaluate, even on a tick when the chain stops short of it. A processor is
  // on while it and its set are both active; a session starts, and teleports, with it off.
  virtual void OnSwitched(const Character& /*character*/, bool /*on*/, State& /*state*/) const {}
  // While it is on, if the state, profile, mode, ability or stance is not what it last saw.
  virtual void OnControllerChanged(const Character& /*character*/, State& /*state*/) const {}

  // Draws debug shapes for a viewer: after the tick, on the final pose, and only if they were asked
  // for. If it throws, the shapes end there.
  virtual void Draw(const Character& /*character*/, const State& /*state*/,
                    Canvas& /*canvas*/) const {}

 private:
  using Words = internal::StateWords;

  float CallEvaluate(const Character& character, float incoming, Words& words) const final {
    float result = 0;
    internal::EditState<State>(
        words, [&](State& state) { result = Evaluate(character, incoming, state); });
    return result;
  }
  void CallOnSwitched(const Character& character, bool on, Words& words) const final {
    internal::EditState<State>(words, [&](State& state) { OnSwitched(character, on, state); });
  }
  void CallOnControllerChanged(const Character& character, Words& words) const final {
    internal::EditState<State>(words, [&](State& state) { OnControllerChanged(character, state); });
  }
  void CallDraw(const Character& character, Words& words, Canvas& canvas) const final {
    internal::EditState<State>(words, [&](const State& state) { Draw(character, state, canvas); });
  }
};

// Lets rigs name `Type`, a CustomProcessor, as `type`. It fails if that name is taken.
template <typename Type>
absl::Status RegisterProcessor(Registry& types, const std::string& type) {
  using Base = CustomProcessor<typename Type::State>;
  const auto construct = [](CustomSetup& setup) -> std::unique_ptr<internal::AnyProcessor> {
    if constexpr (std::is_constructible_v<Type, CustomSetup&>) {
      return std::make_unique<Type>(setup);
    } else {
      return std::make_unique<Type>();
    }
  };
  // An inherited member's pointer has the base's type.
  constexpr bool kInheritsHooks = requires {
    requires std::is_same_v<decltype(&Type::OnSwitched), decltype(&Base::OnSwitched)>;
    requires std::is_same_v<decltype(&Type::OnControllerChanged),
                            decltype(&Base::OnControllerChanged)>;
  };
  return internal::Register(
      types, type,
      internal::ProcessorType{construct, internal::InitialWords<typename Type::State>(),
                              !kInheritsHooks});
}

}  // namespace sinew

// Weight processors that users write: plain C++ for one character. docs/weights.md has an example.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "sinew/engine/custom_setup.h"
#include "solvers/custom/state.h"
#include "solvers/custom/lane_view.h"

namespace sinew {

// One object serves every session of a rig, from several threads at once, so what changes belongs
// in `State`. A subclass has a constructor that takes a CustomSetup&, or none. If a method throws,
// that session's solve is invalid.
template <typename SessionState = NoState>
class CustomProcessor {
 public:
  using State = SessionState;

  virtual ~CustomProcessor() = default;

  // The result, which the set clamps, inverts and multiplies in; NaN makes the solve invalid.
  // `incoming` is the chain's value so far. It is not called once that is 0.
  virtual float Evaluate(const Character& character, float incoming, State& state) const = 0;

  // Its settings in words. Empty: its type's name.
  virtual std::string Label() const { return ""; }

  // The hooks come before Evaluate, even on a tick when the chain stops short of it. A processor is
  // on while it and its set are both active; a session starts, and teleports, with it off.
  virtual void OnSwitched(const Character& /*character*/, bool /*on*/, State& /*state*/) const {}
  // While it is on, if the state, profile, mode, ability or stance is not what it last saw.
  virtual void OnControllerChanged(const Character& /*character*/, State& /*state*/) const {}

  // Draws debug shapes for a viewer: after the tick, on the final pose, and only if they were asked
  // for. If it throws, the shapes end there.
  virtual void Draw(const Character& /*character*/, const State& /*state*/,
                    Canvas& /*canvas*/) const {}
};

namespace internal {

template <typename Type>
class CustomCallsOf final : public CustomCalls {
  using State = typename Type::State;
  using Base = CustomProcessor<State>;

 public:
  CustomCallsOf(CustomSetup& setup, const std::string& type, Compiler& compiler)
      : object_(Construct(setup)), state_(type, compiler) {}

  std::string Label() const override { return object_->Label(); }

  bool HasHooks() const override {
    // An inherited member's pointer has the base's type.
    return !(
        requires {
          requires std::is_same_v<decltype(&Type::OnSwitched), decltype(&Base::OnSwitched)>;
        } &&
        requires {
          requires std::is_same_v<decltype(&Type::OnControllerChanged),
                                  decltype(&Base::OnControllerChanged)>;
        });
  }

  float Evaluate(const CustomCall& call, float incoming) const override {
    float result = 0;
    state_.With(call.block, call.lane,
                [&](State& state) { result = object_->Evaluate(call.character, incoming, state); });
    return result;
  }

  void OnSwitched(const CustomCall& call, bool on) const override {
    state_.With(call.block, call.lane,
                [&](State& state) { object_->OnSwitched(call.character, on, state); });
  }

  void OnControllerChanged(const CustomCall& call) const override {
    state_.With(call.block, call.lane,
                [&](State& state) { object_->OnControllerChanged(call.character, state); });
  }

  void Draw(const CustomCall& call, Canvas& canvas) const override {
    state_.With(call.block, call.lane,
                [&](const State& state) { object_->Draw(call.character, state, canvas); });
  }

 private:
  static std::unique_ptr<Base> Construct(CustomSetup& setup) {
    if constexpr (std::is_constructible_v<Type, CustomSetup&>) {
      return std::make_unique<Type>(setup);
    } else {
      return std::make_unique<Type>();
    }
  }

  std::unique_ptr<const Base> object_;
  CustomState<State> state_;
};

}  // namespace internal

// Lets rigs name `Type`, a CustomProcessor, as `type`. It fails if that name is taken.
template <typename Type>
absl::Status RegisterProcessor(Registry& types, const std::string& type) {
  return AddCustomType<v1::WeightProcessor>(
      types.processors, type,
      [](const v1::WeightProcessor& message, const Path& path, Compiler& compiler) {
        return internal::CompileCustom(message.custom(), path, compiler, [&](CustomSetup& setup) {
          return std::make_unique<internal::CustomCallsOf<Type>>(setup, message.custom().type(),
                                                                 compiler);
        });
      });
}

}  // namespace sinew

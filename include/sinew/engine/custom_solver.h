// Solvers that users write: plain C++ for one character. docs/solvers.md has an example.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "sinew/engine/body.h"
#include "sinew/engine/canvas.h"
#include "sinew/engine/registry.h"

namespace sinew {
namespace internal {

// A CustomSolver, whatever the type of its state.
class AnySolver {
 public:
  virtual ~AnySolver() = default;
  virtual void CallSolve(Body& body, StateWords& words) const = 0;
  virtual void CallDraw(const Character& character, StateWords& words, Canvas& canvas) const = 0;
};

struct SolverType {
  std::unique_ptr<AnySolver> (*construct)(SolverSetup& setup);
  std::vector<uint32_t> initial_state;
};

absl::Status Register(Registry& types, const std::string& name, SolverType type);

}  // namespace internal

// One object serves every session of a rig, from several threads at once, so what changes belongs
// in `State`. A subclass has a constructor that takes a SolverSetup&.
template <typename SessionState = NoState>
class CustomSolver : public internal::AnySolver {
 public:
  using State = SessionState;

  // Poses the body as at full weight: the engine then applies the rig's joint limits and the
  // weight. It is not called at weight 0. If it throws, or sets a rotation that is not finite, that
  // session's solve is invalid.
  virtual void Solve(Body& body, State& state) const = 0;

  // Draws debug shapes for a viewer: after the tick, on the final pose, and only if they were asked
  // for. If it throws, the shapes end there.
  virtual void Draw(const Character& /*character*/, const State& /*state*/,
                    Canvas& /*canvas*/) const {}

 private:
  void CallSolve(Body& body, internal::StateWords& words) const final {
    internal::EditState<State>(words, [&](State& state) { Solve(body, state); });
  }
  void CallDraw(const Character& character, internal::StateWords& words,
                Canvas& canvas) const final {
    internal::EditState<State>(words, [&](const State& state) { Draw(character, state, canvas); });
  }
};

// Lets rigs name `Type`, a CustomSolver, as `type`. It fails if that name is taken.
template <typename Type>
absl::Status RegisterSolver(Registry& types, const std::string& type) {
  const auto construct = [](SolverSetup& setup) -> std::unique_ptr<internal::AnySolver> {
    return std::make_unique<Type>(setup);
  };
  return internal::Register(
      types, type, internal::SolverType{construct, internal::InitialWords<typename Type::State>()});
}

}  // namespace sinew

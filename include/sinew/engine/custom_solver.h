// Solvers that users write: plain C++ for one character. docs/solvers.md has an example.
#pragma once

#include <memory>
#include <string>

#include "solvers/custom/state.h"
#include "sinew/engine/body.h"

namespace sinew {

// One object serves every session of a rig, from several threads at once, so what changes belongs
// in `State`. A subclass has a constructor that takes a SolverSetup&.
template <typename SessionState = NoState>
class CustomSolver {
 public:
  using State = SessionState;

  virtual ~CustomSolver() = default;

  // Poses the body as at full weight: the engine then applies the rig's joint limits and the
  // weight. It is not called at weight 0. If it throws, or sets a rotation that is not finite, that
  // session's solve is invalid.
  virtual void Solve(Body& body, State& state) const = 0;

  // Draws debug shapes for a viewer: after the tick, on the final pose, and only if they were asked
  // for. If it throws, the shapes end there.
  virtual void Draw(const Character& /*character*/, const State& /*state*/,
                    Canvas& /*canvas*/) const {}
};

namespace internal {

// A CustomSolver with its state's type erased.
struct SolverCalls {
  std::function<void(Body&, const BlockView&, size_t lane)> solve;
  std::function<void(const Character&, const BlockView&, size_t lane, Canvas&)> draw;
};

std::unique_ptr<Solver> CompileCustomSolver(const v1::Custom& message, const Path& path,
                                            Compiler& compiler,
                                            absl::FunctionRef<SolverCalls(SolverSetup&)> construct);

}  // namespace internal

// Lets rigs name `Type`, a CustomSolver, as `type`. It fails if that name is taken.
template <typename Type>
absl::Status RegisterSolver(Registry& types, const std::string& type) {
  using State = typename Type::State;
  return AddCustomType<v1::Solver>(
      types.solvers, type, [type](const v1::Solver& message, const Path& path, Compiler& compiler) {
        return internal::CompileCustomSolver(
            message.custom(), path, compiler, [&](SolverSetup& setup) {
              const std::shared_ptr<const CustomSolver<State>> object =
                  std::make_shared<Type>(setup);
              const CustomState<State> column(type, compiler);
              return internal::SolverCalls{
                  .solve =
                      [object, column](Body& body, const BlockView& block, size_t lane) {
                        column.With(block, lane, [&](State& state) { object->Solve(body, state); });
                      },
                  .draw =
                      [object, column](const Character& character, const BlockView& block,
                                       size_t lane, Canvas& canvas) {
                        column.With(block, lane, [&](const State& state) {
                          object->Draw(character, state, canvas);
                        });
                      }};
            });
      });
}

}  // namespace sinew

// Runs a custom processor on a block, one character at a time.
#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "sinew/engine/custom_setup.h"
#include "solvers/core/stage.h"

namespace sinew::internal {

struct CustomCall {
  const Character& character;
  const BlockView& block;
  size_t lane;
};

// A CustomProcessor and its state, whatever their types.
class CustomCalls {
 public:
  virtual ~CustomCalls() = default;

  virtual std::string Label() const = 0;
  virtual bool HasHooks() const = 0;
  virtual float Evaluate(const CustomCall& call, float incoming) const = 0;
  virtual void OnSwitched(const CustomCall& call, bool on) const = 0;
  virtual void OnControllerChanged(const CustomCall& call) const = 0;
  virtual void Draw(const CustomCall& call, Canvas& canvas) const = 0;
};

std::unique_ptr<Processor> CompileCustom(
    const v1::Custom& message, const Path& path, Compiler& compiler,
    absl::FunctionRef<std::unique_ptr<CustomCalls>(CustomSetup&)> construct);

}  // namespace sinew::internal

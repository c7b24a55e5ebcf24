// The stages of a guard, in the order that they run. Each is in the file of its name.
#pragma once

#include <memory>

#include "solvers/core/stage.h"
#include "solvers/guard/limits/guard_settings.h"

namespace sinew {

class GuardStage : public Stage {
 public:
  void Explain(const BatchView&, size_t, v1::SessionResult&) const override {}

 protected:
  explicit GuardStage(const GuardRules& rules) : rules_(rules) {}

  const GuardRules& rules() const { return rules_; }

 private:
  GuardRules rules_;
};

std::unique_ptr<Stage> CompileBoneGuard(const GuardSettings& settings, Compiler& compiler);
std::unique_ptr<Stage> CompileBodyGuard(const GuardSettings& settings, Compiler& compiler);
std::unique_ptr<Stage> CompilePoseInterpolation(const GuardSettings& settings, Compiler& compiler);
std::unique_ptr<Stage> CompileTargetGuard(const GuardSettings& settings, Compiler& compiler);

}  // namespace sinew

// The processors that yield 1 where a condition holds, and 0 elsewhere.

#include <utility>

#include "solvers/weights/condition.h"
#include "solvers/weights/processors.h"
#include "solvers/weights/weight_chain.h"

namespace sinew {
namespace {

class Gate : public Processor {
 public:
  explicit Gate(Condition condition)
      : Processor({.label = std::move(condition.label)}), holds_(std::move(condition.holds)) {}

  void Evaluate(BatchView& batch, LaneMask, const Rows<float>&,
                Rows<float>& result) const override {
    result.Fill(0);
    Assign(holds_(batch), 1, result);
  }

 private:
  decltype(Condition::holds) holds_;
};

class StanceGate final : public Gate {
 public:
  StanceGate(Condition condition, Column<NameBits> stance, float initial_weight)
      : Gate(std::move(condition)), stance_(stance), initial_weight_(initial_weight) {}

  void Evaluate(BatchView& batch, LaneMask lanes, const Rows<float>& incoming,
                Rows<float>& result) const override {
    Gate::Evaluate(batch, lanes, incoming, result);
    Assign(lanes - IsAmong(batch[stance_], NameBits::All()), initial_weight_, result);
  }

 private:
  Column<NameBits> stance_;
  float initial_weight_;
};

template <typename Kind = Gate, typename Message, typename... Extra>
std::unique_ptr<Processor> CompileGate(const Message& message, const Path& path, Compiler& compiler,
                                       const Extra&... extra) {
  ConditionReader reader(compiler);
  Condition condition = reader.Read(message, path);
  if (const std::optional<Obstacle>& obstacle = reader.obstacle()) {
    return MakeInactiveProcessor(condition.label, *obstacle, compiler);
  }
  return std::make_unique<Kind>(std::move(condition), extra...);
}

}  // namespace

std::unique_ptr<Processor> CompileAimerHasTarget(const v1::WeightProcessor& message,
                                                 const Path& path, Compiler& compiler) {
  return CompileGate(message.aimer_has_target(), path, compiler);
}

std::unique_ptr<Processor> CompileCompare(const v1::WeightProcessor& message, const Path& path,
                                          Compiler& compiler) {
  return CompileGate(message.compare(), path, compiler);
}

std::unique_ptr<Processor> CompileConditions(const v1::WeightProcessor& message, const Path& path,
                                             Compiler& compiler) {
  return CompileGate(message.conditions(), path, compiler);
}

std::unique_ptr<Processor> CompileMode(const v1::WeightProcessor& message, const Path& path,
                                       Compiler& compiler) {
  return CompileGate(message.mode(), path, compiler);
}

std::unique_ptr<Processor> CompileState(const v1::WeightProcessor& message, const Path& path,
                                        Compiler& compiler) {
  return CompileGate(message.state(), path, compiler);
}

std::unique_ptr<Processor> CompileTargetExists(const v1::WeightProcessor& message, const Path& path,
                                               Compiler& compiler) {
  return CompileGate(message.target_exists(), path, compiler);
}

std::unique_ptr<Processor> CompileStance(const v1::WeightProcessor& message, const Path& path,
                                         Compiler& compiler) {
  return CompileGate<StanceGate>(message.stance(), path, compiler,
                                 compiler.schema().controller.stance,
                                 message.stance().initial_weight());
}

}  // namespace sinew

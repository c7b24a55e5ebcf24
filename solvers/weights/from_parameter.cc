#include "absl/strings/str_cat.h"
#include "solvers/weights/normalize_by.h"
#include "solvers/weights/processors.h"
#include "solvers/weights/weight_chain.h"

namespace sinew {
namespace {

class FromParameter final : public Processor {
 public:
  FromParameter(std::string label, Column<float> value, float normalize_by)
      : Processor({.label = std::move(label), .caps = true}),
        value_(value),
        normalize_by_(normalize_by) {}

  void Evaluate(BatchView& batch, LaneMask, const Rows<float>&,
                Rows<float>& result) const override {
    Divide(batch[value_], normalize_by_, result);
  }

 private:
  Column<float> value_;
  float normalize_by_;
};

}  // namespace

std::unique_ptr<Processor> CompileFromParameter(const v1::WeightProcessor& message,
                                                const Path& path, Compiler& compiler) {
  const v1::WeightProcessor::FromParameter& settings = message.parameter();
  std::string label = absl::StrCat("Parameter ", settings.name());
  const float normalize_by = ReadNormalizeBy(settings, path, compiler.problems(), label);
  std::optional<Obstacle> obstacle;
  const std::optional<uint32_t> number =
      FindDeclared(compiler.schema().parameter_names, "parameters", settings.name(),
                   path.Field("name"), obstacle);
  if (!number) return MakeInactiveProcessor(label, obstacle.value(), compiler);
  return std::make_unique<FromParameter>(label, compiler.schema().parameters[*number].value,
                                         normalize_by);
}

}  // namespace sinew

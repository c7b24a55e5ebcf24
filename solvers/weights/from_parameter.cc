#include "absl/strings/str_cat.h"
#include "solvers/core/text.h"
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

  void Evaluate(BlockView& block, LaneMask, const Rows<float>&,
                Rows<float>& result) const override {
    Divide(block[value_], normalize_by_, result);
  }

 private:
  Column<float> value_;
  float normalize_by_;
};

}  // namespace

std::unique_ptr<Processor> CompileFromParameter(const v1::WeightProcessor& message,
                                                const Path& path, Compiler& compiler) {
  const v1::WeightProcessor::FromParameter& settings = message.parameter();
  const Path divisor_path = path.Field("normalize_by");
  const float normalize_by = ReadFloat(settings.has_normalize_by() ? settings.normalize_by() : 1,
                                       kFloatRange, divisor_path, compiler.problems());
  if (normalize_by == 0) {
    compiler.problems().Error(code::kOutOfRange, divisor_path,
                              "nothing can be divided by 0; give the value that should yield 1");
  }
  std::string label = absl::StrCat("Parameter ", settings.name());
  if (normalize_by != 1) absl::StrAppend(&label, " / ", normalize_by);

  const std::optional<uint32_t> number = compiler.schema().parameter_names.Find(settings.name());
  if (!number) {
    return StepAside(label,
                     absl::StrCat("the rig declares no parameter ", Quoted(settings.name()),
                                  "; add it to `parameters`"),
                     path.Field("name"), compiler);
  }
  return std::make_unique<FromParameter>(label, compiler.schema().parameters[*number].value,
                                         normalize_by);
}

}  // namespace sinew

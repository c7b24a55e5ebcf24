#include "absl/strings/str_cat.h"
#include "solvers/weights/processors.h"
#include "solvers/weights/weight_kernel.h"

namespace sinew {
namespace {

class TargetExists final : public Processor {
 public:
  TargetExists(const std::string& name, const SlotColumns& slot)
      : Processor({.label = absl::StrCat("Target ", name, " exists")}), slot_(slot) {}

  void Evaluate(BlockView& block, LaneMask, const Rows<float>&,
                Rows<float>& result) const override {
    Indicate(slot_.Present(block), result);
  }

 private:
  SlotColumns slot_;
};

}  // namespace

std::unique_ptr<Processor> CompileTargetExists(const v1::WeightProcessor& message, const Path& path,
                                               Compiler& compiler) {
  const std::string& name = message.target_exists().slot();
  const std::optional<SlotColumns> slot = compiler.Slot(name, path.Field("slot"));
  return slot ? std::make_unique<TargetExists>(name, *slot) : nullptr;
}

}  // namespace sinew

// Runs a custom processor on a batch, one character at a time.

#include <cmath>
#include <functional>
#include <utility>

#include "sinew/engine/custom_processor.h"
#include "solvers/custom/custom_compiler.h"
#include "solvers/weights/weight_chain.h"

namespace sinew::internal {
namespace {

// Brings `seen` up to date in `lanes`, and returns those where it was not.
template <typename Value>
LaneMask CatchUp(const Rows<Value>& now, LaneMask lanes, Rows<Value>& seen) {
  uint32_t differing = 0;
  for (size_t i = 0; i < Rows<Value>::kCount; ++i) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      differing |= static_cast<uint32_t>(now.row[i][lane] != seen.row[i][lane]) << lane;
    }
  }
  const LaneMask changed = lanes & LaneMask(differing);
  seen.CopyLanes(now, changed);
  return changed;
}

class CustomProcessorStage final : public Processor {
 public:
  CustomProcessorStage(Traits of, std::unique_ptr<AnyProcessor> processor, CustomInputs inputs,
                       const std::string& key, Compiler& compiler)
      : Processor(std::move(of)), processor_(std::move(processor)), inputs_(std::move(inputs)) {
    if (!traits().observes) return;
    Schema& schema = compiler.schema();
    was_on_ = compiler.AddColumn(key + "on", ColumnKind::kState, 0.0F);
    seen_ = ControllerColumns::Declare(schema.layout, compiler.scope + key, ColumnKind::kState,
                                       schema.controller_names);
  }

  void Evaluate(BatchView& batch, LaneMask lanes, const Rows<float>& incoming,
                Rows<float>& result) const override {
    result.Fill(0);
    inputs_.ForEach(batch, lanes, [&](const LaneView& view, StateWords& state) {
      const size_t lane = view.lane;
      result.Set(lane, processor_->CallEvaluate(Character(view), incoming.Get(lane), state));
      if (std::isnan(result.Get(lane))) batch.invalid |= LaneMask::Only(lane);
    });
  }

  void Observe(BatchView& batch, LaneMask on) const override {
    const LaneMask was_on = AboveZero(batch[was_on_]);
    const LaneMask switched = (on - was_on) | (was_on - on);
    Assign(switched & on, 1, batch[was_on_]);
    Assign(switched - on, 0, batch[was_on_]);

    const ControllerColumns& now = inputs_.schema->controller;
    const auto catch_up = [&](auto column) {
      return CatchUp(batch[now.*column], on, batch[seen_.*column]);
    };
    const LaneMask changed =
        catch_up(&ControllerColumns::state) | catch_up(&ControllerColumns::profile) |
        catch_up(&ControllerColumns::mode) | catch_up(&ControllerColumns::ability) |
        catch_up(&ControllerColumns::stance);

    inputs_.ForEach(batch, switched | changed, [&](const LaneView& view, StateWords& state) {
      const size_t lane = view.lane;
      if (switched.Has(lane)) processor_->CallOnSwitched(Character(view), on.Has(lane), state);
      if (changed.Has(lane)) processor_->CallOnControllerChanged(Character(view), state);
    });
  }

  void Draw(const BatchView& batch, size_t lane, Canvas& canvas) const override {
    inputs_.Show(batch, lane, [&](const LaneView& view, StateWords& state) {
      processor_->CallDraw(Character(view), state, canvas);
    });
  }

 private:
  std::unique_ptr<const AnyProcessor> processor_;
  CustomInputs inputs_;
  Column<float> was_on_;
  ControllerColumns seen_;
};

std::unique_ptr<Processor> CompileCustomProcessor(const ProcessorType& type,
                                                  const v1::WeightProcessor& message,
                                                  const Path& path, Compiler& compiler) {
  CustomCompiler custom(message.custom(), CustomCompiler::Kind::kProcessor, path, compiler);
  CustomSetup setup(custom);
  std::unique_ptr<AnyProcessor> processor;
  std::string label;
  const bool built = custom.Build(type.initial_state, [&] {
    processor = type.construct(setup);
    label = processor->Label();
  });
  if (!built) return nullptr;
  const std::string& name = message.custom().type();
  if (label.empty()) label = name;
  if (const std::optional<Obstacle>& obstacle = custom.obstacle()) {
    return MakeInactiveProcessor(label, *obstacle, compiler);
  }
  return std::make_unique<CustomProcessorStage>(
      Processor::Traits{.label = label, .observes = type.has_hooks}, std::move(processor),
      custom.inputs(), ColumnKey("seen", name), compiler);
}

}  // namespace

absl::Status Register(Registry& types, const std::string& name, ProcessorType type) {
  return AddCustomType<v1::WeightProcessor>(
      types.processors, name, std::bind_front(CompileCustomProcessor, std::move(type)));
}

}  // namespace sinew::internal

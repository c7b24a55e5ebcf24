#include "solvers/custom/lane_view.h"

#include <cmath>
#include <utility>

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

class CustomStage final : public Processor {
 public:
  CustomStage(std::string label, std::unique_ptr<CustomCalls> calls, CustomInputs inputs,
              const std::string& key, Compiler& compiler)
      : Processor({.label = std::move(label), .observes = calls->HasHooks()}),
        calls_(std::move(calls)),
        inputs_(std::move(inputs)) {
    if (!traits().observes) return;
    Schema& schema = compiler.schema();
    was_on_ = compiler.AddColumn(key + "on", ColumnKind::kState, 0.0F);
    seen_ = ControllerColumns::Declare(schema.layout, compiler.scope + key, ColumnKind::kState,
                                       schema.controller_names);
  }

  void Evaluate(BlockView& block, LaneMask lanes, const Rows<float>& incoming,
                Rows<float>& result) const override {
    result.Fill(0);
    inputs_.ForEach(block, lanes, [&](const Character& character, size_t lane) {
      result.Set(lane, calls_->Evaluate({character, block, lane}, incoming.Get(lane)));
      if (std::isnan(result.Get(lane))) block.invalid |= LaneMask::Only(lane);
    });
  }

  void Observe(BlockView& block, LaneMask on) const override {
    const LaneMask was_on = AboveZero(block[was_on_]);
    const LaneMask switched = (on - was_on) | (was_on - on);
    Assign(switched & on, 1, block[was_on_]);
    Assign(switched - on, 0, block[was_on_]);

    const ControllerColumns& now = inputs_.schema->controller;
    const auto catch_up = [&](auto column) {
      return CatchUp(block[now.*column], on, block[seen_.*column]);
    };
    const LaneMask changed =
        catch_up(&ControllerColumns::state) | catch_up(&ControllerColumns::profile) |
        catch_up(&ControllerColumns::mode) | catch_up(&ControllerColumns::ability) |
        catch_up(&ControllerColumns::stance);

    inputs_.ForEach(block, switched | changed, [&](const Character& character, size_t lane) {
      if (switched.Has(lane)) calls_->OnSwitched({character, block, lane}, on.Has(lane));
      if (changed.Has(lane)) calls_->OnControllerChanged({character, block, lane});
    });
  }

  void Draw(const BlockView& block, size_t lane, Canvas& canvas) const override {
    inputs_.Show(block, lane, [&](const Character& character) {
      calls_->Draw({character, block, lane}, canvas);
    });
  }

 private:
  std::unique_ptr<CustomCalls> calls_;
  CustomInputs inputs_;
  Column<float> was_on_;
  ControllerColumns seen_;
};

}  // namespace

std::unique_ptr<Processor> CompileCustom(
    const v1::Custom& message, const Path& path, Compiler& compiler,
    absl::FunctionRef<std::unique_ptr<CustomCalls>(CustomSetup&)> construct) {
  CustomSetup setup(message, CustomSetup::Role::kProcessor, path, compiler);
  std::unique_ptr<CustomCalls> calls;
  std::string label;
  const bool built = setup.Build([&] {
    calls = construct(setup);
    label = calls->Label();
  });
  if (!built) return nullptr;
  if (label.empty()) label = message.type();
  if (const std::optional<Obstacle>& obstacle = setup.obstacle()) {
    return StepAside(label, *obstacle, compiler);
  }
  return std::make_unique<CustomStage>(label, std::move(calls), setup.inputs(),
                                       ColumnKey("seen", message.type()), compiler);
}

}  // namespace sinew::internal

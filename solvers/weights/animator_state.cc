#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "solvers/animation/animator.h"
#include "solvers/weights/processors.h"
#include "solvers/weights/weight_chain.h"

namespace sinew {
namespace {

class AnimatorState final : public Processor {
 public:
  AnimatorState(std::string label, const Layer& layer, std::vector<bool> listed)
      : Processor({.label = std::move(label)}), layer_(layer), listed_(std::move(listed)) {}

  void Evaluate(BatchView& batch, LaneMask lanes, const Rows<float>&,
                Rows<float>& result) const override {
    for (const size_t lane : lanes) {
      const Lane session = {batch.columns, lane};
      double playing = 0;
      layer_.ForEachSample(session, [&](const ClipSample& sample) {
        playing += listed_[sample.state] ? sample.weight : 0;
      });
      result.Set(lane, static_cast<float>(playing * layer_.StrengthIn(session)));
    }
  }

 private:
  const Layer& layer_;
  std::vector<bool> listed_;
};

}  // namespace

std::unique_ptr<Processor> CompileAnimatorState(const v1::WeightProcessor& message,
                                                const Path& path, Compiler& compiler) {
  const v1::WeightProcessor::AnimatorState& settings = message.animator_state();
  const Animator& animator = *compiler.schema().animator;
  Problems& problems = compiler.problems();
  std::string label = absl::StrCat("Playing ", absl::StrJoin(settings.states(), ", "));
  if (settings.states().empty()) {
    problems.Error(code::kMissing, path.Field("states"), "it has none; list at least one");
  }
  if (!settings.layer().empty()) absl::StrAppend(&label, " on ", settings.layer());
  if (!animator.has_clips()) {
    return MakeInactiveProcessor(
        label, {SavedPath(path), "the rig has no clips; import or add some"}, compiler);
  }
  const Layer* layer = animator.ResolveLayer(settings.layer(), path.Field("layer"), problems);
  std::vector<bool> listed(animator.state_names().size());
  for (int i = 0; i < settings.states_size(); ++i) {
    const std::optional<uint32_t> number =
        animator.state_names().Resolve(settings.states(i), path.Item("states", i), problems);
    if (number) listed[*number] = true;
  }
  return layer == nullptr ? nullptr
                          : std::make_unique<AnimatorState>(label, *layer, std::move(listed));
}

}  // namespace sinew

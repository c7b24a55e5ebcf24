#include "solvers/replication/roster.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/sorted_map.h"
#include "solvers/base/values.h"
#include "solvers/math/float_mode.h"
#include "solvers/replication/packet.h"

namespace sinew::replication {

absl::Status Roster::Start(const v1::Scene& scene, const SourceOptions& options) {
  const Path top;
  Problems problems(2);
  if (scene.has_metres_per_unit()) {
    metre_ = 1 / ReadNumber(scene.metres_per_unit(), {1e-6, 1e6}, top.Field("metres_per_unit"),
                            problems);
  }
  tolerance_ = metre_ * ReadNumber(options.tolerance_metres, {1e-5, 1},
                                   top.Field("tolerance_metres"), problems);
  output_ = scene.output();
  for (const auto& band : scene.level_of_detail().bands())
    longest_period_ = std::max(longest_period_, band.period());
  absl::Status status = ErrorsAsStatus(problems.Take());
  ForEachSorted(scene.rigs(), [&](const std::string& name, const v1::Rig& rig) {
    if (status.ok()) status = SetRig(name, rig, top.Entry("rigs", name));
  });
  return status;
}

absl::Status Roster::Add(const v1::Tick& tick, const v1::Frame& frame) {
  const uint64_t number = frame.number();
  if (frame.heartbeat() || (number == tick_ && number != 0)) return absl::OkStatus();
  if (number == 0 || number > kMostCount || (tick.number() != 0 && tick.number() != number)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "out-of-range: frame.number: frame ", number,
        " is not the answer to this tick; give each tick with the frame that answered it"));
  }
  if (tick_ != 0 && number != tick_ + 1) {
    return absl::FailedPreconditionError(absl::StrCat(
        "out-of-turn: frame.number: it is ", number, ", and the last was ", tick_,
        "; add every frame in order, or start a new source if the scene has gone back"));
  }
  tick_ = number;
  const double dt = tick.has_dt() ? tick.dt() : 1.0 / 60;
  if (kSecondsRange.Holds(dt)) seconds_ += dt;
  ReadTick(tick, frame);
  return ReadFrame(frame);
}

const std::shared_ptr<const QuantizedPose>& Roster::Quantized(Character& character) const {
  // A change of level costs bytes and stirs every bone, so a finer one is kept for a while.
  constexpr int kPosesToKeepRefinement = 40;
  if (std::exchange(character.is_quantized, true)) return character.quantized;
  if (character.refinement > 0 && ++character.poses_at_refinement > kPosesToKeepRefinement) {
    --character.refinement;
    character.poses_at_refinement = 0;
  }
  QuantizedPose pose =
      skeletons_[character.skeleton].Quantize(character.nodes, character.refinement);
  if (character.quantized == nullptr || *character.quantized != pose) {
    character.quantized = std::make_shared<QuantizedPose>(std::move(pose));
  }
  return character.quantized;
}

absl::StatusOr<Source> Source::Create(const v1::Scene& scene, const SourceOptions& options) {
  const StandardFloatMode float_mode;
  auto state = std::make_shared<State>();
  if (absl::Status status = state->roster.Start(scene, options); !status.ok()) return status;
  return Source(std::move(state));
}

absl::Status Source::Add(const v1::Tick& tick, const v1::Frame& frame) {
  const StandardFloatMode float_mode;
  return state_->roster.Add(tick, frame);
}

}  // namespace sinew::replication

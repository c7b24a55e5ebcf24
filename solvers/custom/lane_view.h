// Custom types: processors and solvers that users write, in plain C++ for one character. The
// classes that they see are public, and hold only a reference to what is behind them here. A
// CustomSetup has a CustomCompiler, which notes what the type asks for as CustomInputs. In a tick,
// a stage walks its batch lane by lane, and gives the type a Character or a Body over a LaneView.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "sinew/engine/custom_setup.h"
#include "sinew/v1/frame.pb.h"
#include "solvers/core/schema.h"
#include "solvers/ik/limb/limb_kernel.h"

namespace sinew::internal {

// What a solver said of one lane.
struct CustomReport {
  v1::SolverDiagnostics::Outcome outcome = v1::SolverDiagnostics::ACTED;
  std::array<char, 124> status{};  // Ends with a 0.
};

// What one custom stage asked for when it compiled. Its ids index these lists.
struct CustomInputs {
  struct Slot {
    Scratch<TargetRows> target;
    std::optional<SlotColumns> as_given;  // Set if no TargetBinding fills `target`.
  };
  using Call = absl::FunctionRef<void(const LaneView& view, StateWords& state)>;

  // Makes `call` for each of `lanes`, and keeps the state that it leaves. An exception makes that
  // lane's solve invalid.
  void ForEach(BatchView& batch, LaneMask lanes, Call call) const;
  // Makes it for one lane after the tick, when an exception can no longer undo anything.
  void Show(const BatchView& batch, size_t lane, Call call) const;

  const Schema* schema = nullptr;
  AimerReader aimer;
  Column<float> speed;
  std::vector<BoneIndex> bones;
  std::vector<Slot> slots;
  std::vector<Column<float>> parameters;
  std::vector<Column<uint32_t>> tags;

  // A column like any other, so an invalid solve undoes it, a teleport resets it, and it follows
  // the session from lane to lane and rig to rig.
  Column<uint32_t> state;
  size_t state_words = 0;

  // Of a solver only.
  BonePath moved;
  std::vector<LimbShape> limbs;
  Scratch<CustomReport> reports;  // One for each lane.
};

struct LaneView {
  template <typename Handle>
  auto Get(Handle column) const {
    return batch[column].Get(lane);
  }
  BoneIndex IndexOf(BoneId bone) const { return inputs.bones.at(static_cast<size_t>(bone)); }

  const CustomInputs& inputs;
  const BatchView& batch;
  const AimRows& aim;
  size_t lane;
};

}  // namespace sinew::internal

#include "examples/crowd/crowd.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>

#include "sinew/columns.h"
#include "sinew/importers/mannequin.h"

namespace sinew::demo {
namespace {

// Everyone reaches, rests and reaches again. Each row of the grid is a little behind the one
// before.
constexpr size_t kRowLength = 32;
constexpr int kCycleTicks = 60;
constexpr int kReachingTicks = 36;
constexpr int kFadeTicks = 12;

constexpr double kNear = 0.001;

int TickOfCycle(size_t character, int tick) {
  return (tick + static_cast<int>(character / kRowLength % kCycleTicks)) % kCycleTicks;
}

Eigen::Vector3d Root(size_t character) {
  const size_t row = character / kRowLength;
  return {2.0 * static_cast<double>(character % kRowLength), 0, -2.0 * static_cast<double>(row)};
}

std::vector<int> ChainTo(const v1::Rig& rig, std::string bone) {
  std::vector<int> chain;
  for (int i = rig.bones_size(); i-- > 0;) {
    if (rig.bones(i).name() != bone) continue;
    chain.insert(chain.begin(), i);
    bone = rig.bones(i).parent();
  }
  return chain;
}

v1::Rig ReachingRig() {
  v1::Rig rig = Mannequin();
  rig.add_parameters()->set_name("reaching");
  v1::IkSet& set = *rig.add_sets();
  set.add_processors()->mutable_parameter()->set_name("reaching");
  set.set_fade_in_seconds(float{kFadeTicks} / kTicksPerSecond);
  set.set_fade_out_seconds(float{kFadeTicks} / kTicksPerSecond);
  for (const std::string side : {"left", "right"}) {
    v1::Limb& limb = *set.add_solvers()->mutable_limb();
    limb.set_root(side + "UpperArm");
    limb.set_tip(side + "Hand");
    limb.set_target(side);
  }
  return rig;
}

std::array<double, 3> AsRow(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

}  // namespace

Crowd::Crowd(size_t size)
    : rig_(ReachingRig()),
      arms_{{{"left", 1, ChainTo(rig_, "leftHand")}, {"right", -1, ChainTo(rig_, "rightHand")}}},
      ids_(size) {
  std::iota(ids_.begin(), ids_.end(), 1);
}

v1::Tick Crowd::MakeTick(int number) const {
  v1::Tick tick;
  tick.set_number(number);
  v1::Block& block = *tick.add_blocks();
  block.set_ids(ToColumn(ids_));
  if (number == 1) {
    v1::Scene& scene = *tick.mutable_open();
    (*scene.mutable_rigs())["mannequin"] = rig_;
    scene.mutable_output()->set_form(v1::Output::BLOCKS);
    block.set_spawn("mannequin");
    FillColumn(block.mutable_root_positions(), ids_.size(),
               [](size_t i) { return AsRow(Root(i)); });
  }

  for (const Arm& arm : arms_) {
    v1::Block::Targets& targets = *block.add_targets();
    targets.set_slot(arm.side);
    FillColumn(targets.mutable_positions(), ids_.size(),
               [&](size_t i) { return AsRow(Target(i, arm, number)); });
  }

  v1::Block::Parameters& reaching = *block.add_parameters();
  reaching.set_name("reaching");
  const std::span<float> values = WriteColumn<float>(reaching.mutable_values(), ids_.size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = TickOfCycle(i, number) < kReachingTicks ? 1 : 0;
  }
  return tick;
}

absl::StatusOr<Hands> Crowd::Measure(const v1::Frame& frame) const {
  if (!frame.problems().empty()) return absl::InternalError(frame.problems(0).message());
  if (frame.blocks_size() != 1 || frame.blocks(0).ids() != ToColumn(ids_)) {
    return absl::InternalError("the frame does not have the whole crowd in one block");
  }
  const v1::ResultBlock& block = frame.blocks(0);
  const std::span<const float> rotations = ReadColumn<float>(block.rotations());
  if (rotations.size() != 4 * ids_.size() * block.bones().size()) {
    return absl::InternalError("the frame does not have a rotation for each corrected bone");
  }

  const int tick = static_cast<int>(frame.number());
  const std::vector<Eigen::Quaterniond> rest(rig_.bones_size(), Eigen::Quaterniond::Identity());
  std::vector<Eigen::Quaterniond> pose = rest;
  const float* next = rotations.data();
  Hands hands;
  for (size_t i = 0; i < ids_.size(); ++i) {
    for (const uint32_t bone : block.bones()) {
      pose.at(bone) = Eigen::Quaternionf(next).cast<double>().normalized();
      next += 4;
    }
    const int phase = TickOfCycle(i, tick);
    const bool faded_in = phase < kReachingTicks && std::min(phase, tick) > kFadeTicks;
    for (const Arm& arm : arms_) {
      const Eigen::Vector3d hand = HandPosition(arm, pose);
      const double error = (Root(i) + hand - Target(i, arm, tick)).norm();
      if (!std::isfinite(error)) return absl::InternalError("a rotation is not finite");
      if (faded_in) {
        ++hands.reaching;
        hands.worst_error = std::max(hands.worst_error, error);
      } else if (error > kNear && (hand - HandPosition(arm, rest)).norm() > kNear) {
        ++hands.fading;
      }
    }
  }
  return hands;
}

// It circles in front of the shoulder, always within reach.
Eigen::Vector3d Crowd::Target(size_t character, const Arm& arm, int tick) {
  const double angle = 3.0 * tick / kTicksPerSecond + static_cast<double>(character);
  return Root(character) + Eigen::Vector3d(arm.outward * (0.2 + 0.15 * std::cos(angle)),
                                           1.35 + 0.15 * std::sin(angle), 0.35);
}

Eigen::Vector3d Crowd::HandPosition(const Arm& arm,
                                    const std::vector<Eigen::Quaterniond>& pose) const {
  Eigen::Vector3d position = Eigen::Vector3d::Zero();
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  for (const int bone : arm.chain) {
    const v1::Vec3& offset = rig_.bones(bone).rest().translation();
    position += rotation * Eigen::Vector3d(offset.x(), offset.y(), offset.z());
    rotation *= pose[bone];
  }
  return position;
}

}  // namespace sinew::demo

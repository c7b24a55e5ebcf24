#include "solvers/scene/memory/rig_size.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "solvers/animation/animator.h"

namespace sinew {
namespace {

// The most bytes that each thing's columns take in one lane. FootprintTest holds every example to
// these.
constexpr uint64_t kBaseColumns = 700;
constexpr uint64_t kNodeColumns = 80;
constexpr uint64_t kGuardedBoneColumns = 16;
constexpr uint64_t kLayerColumns = 340;
constexpr uint64_t kStageColumns = 32;
constexpr uint64_t kCustomColumns = 1152;
constexpr uint64_t kSlotColumns = 80;
constexpr uint64_t kHeldTargetColumns = 48;
constexpr uint64_t kSpringColumns = 80;
constexpr uint64_t kFootColumns = 416;
constexpr uint64_t kRememberedJointColumns = 16;
constexpr uint64_t kGazeColumns = 72;

// What a compiled solver keeps for each line of bones, for each joint that it turns, and for each
// bone above its tip.
constexpr uint64_t kStrandBytes = 2048;
constexpr uint64_t kJointBytes = 400;
constexpr uint64_t kAncestorBytes = 32;

constexpr uint64_t kFittedHitboxes = 20;
constexpr uint64_t kBoxNumbers = 10;

uint64_t CountOf(const auto& items) { return static_cast<uint64_t>(items.size()); }

uint64_t DepthOf(const v1::Rig& rig) {
  std::unordered_map<std::string_view, int> numbers;
  for (int i = 0; i < rig.bones_size(); ++i) numbers.emplace(rig.bones(i).name(), i);
  std::vector<uint64_t> depths(CountOf(rig.bones()));  // 0 until it is visited.
  std::vector<int> line;
  uint64_t deepest = 0;
  for (const auto& first : numbers) {
    auto bone = numbers.find(first.first);
    for (; bone != numbers.end() && depths[bone->second] == 0;
         bone = numbers.find(rig.bones(bone->second).parent())) {
      depths[line.emplace_back(bone->second)] = 1;
    }
    uint64_t depth = bone == numbers.end() ? 0 : depths[bone->second];
    for (; !line.empty(); line.pop_back()) depths[line.back()] = ++depth;
    deepest = std::max(deepest, depth);
  }
  return deepest + 1;
}

// The most of each thing that a solver's message can make.
struct SolverParts {
  explicit SolverParts(const v1::Solver& solver) {
    const bool is_body = solver.has_humanoid() || solver.has_whole_body();
    const uint64_t listed = CountOf(solver.chain().tips()) +
                            CountOf(solver.whole_body().effectors()) +
                            CountOf(solver.custom().settings().fields());
    const bool grounds = solver.humanoid().has_grounding() || solver.whole_body().has_grounding();
    feet = CountOf(solver.grounder().legs()) + (grounds ? 2 : 0);
    if (solver.has_grounder() && feet == 0) feet = 2;
    const uint64_t limbs = is_body || solver.has_weapon_aim() || solver.has_custom() ? 5 : 1;
    strands = limbs + listed + feet;
    targets = strands + limbs + CountOf(solver.grounder().legs());
  }

  uint64_t strands;
  uint64_t targets;
  uint64_t feet;
};

void ForeseeSets(const v1::Rig& rig, const Limits& limits, RigSize& size) {
  const uint64_t strand_joints = std::min(size.depth, limits.chain_joints);
  uint64_t joints = 0;
  uint64_t remembered = 0;
  for (const v1::IkSet& set : rig.sets()) {
    size.controls += 1 + CountOf(set.solvers()) + CountOf(set.processors());
    const uint64_t target_columns = (set.fade_out_seconds() > 0 ? kHeldTargetColumns : 0) +
                                    (rig.slots().empty() ? 0 : kSpringColumns);
    for (const v1::Solver& solver : set.solvers()) {
      const SolverParts parts(solver);
      size.slots += parts.targets;
      size.session_bytes += parts.targets * target_columns + parts.feet * kFootColumns +
                            (solver.has_custom() ? kCustomColumns : 0);
      size.content_bytes += parts.strands * (kStrandBytes + size.depth * kAncestorBytes);
      joints += parts.strands * strand_joints;
      // Its diagnostics keep every bone down to each effector, whether or not it turns.
      if (solver.has_whole_body()) joints += parts.strands * (size.depth - strand_joints);
      if (solver.has_chain()) remembered += parts.strands * (strand_joints + 2);
      if (solver.chain().start_from() == v1::Chain::LAST_SOLUTION) {
        remembered += parts.strands * (strand_joints + 2);
      }
      if (solver.has_look_at() || solver.has_humanoid()) size.session_bytes += kGazeColumns;
    }
    for (const v1::WeightProcessor& processor : set.processors()) {
      size.content_bytes += size.depth * kAncestorBytes;
      size.session_bytes += processor.has_custom() ? kCustomColumns : 0;
      // A condition can name a slot in a few bytes.
      size.slots += processor.has_custom() || processor.has_target_exists() ? 2 : 0;
      size.slots += (processor.conditions().ByteSizeLong() + processor.custom().ByteSizeLong()) / 5;
    }
  }
  size.content_bytes += std::min(joints, limits.joint_sweeps) * kJointBytes;
  size.session_bytes += size.controls * kStageColumns +
                        std::min(remembered, 4 * limits.joint_sweeps) * kRememberedJointColumns;
}

void ForeseeAnimation(const v1::Rig& rig, const Limits& limits, RigSize& size) {
  const uint64_t layers = 1 + CountOf(rig.animator().layers());
  uint64_t points = 1;
  for (const v1::Animator::State& state : rig.animator().states()) {
    points = std::max(points, CountOf(state.blend().points()));
  }
  size.clip_samples =
      layers * points * Layer::kMostPlaybacks * 2;  // A lap's seam plays two moments.

  uint64_t parameters = CountOf(rig.parameters());
  for (const v1::Clip& clip : rig.clips()) parameters += CountOf(clip.curves());
  size.session_bytes +=
      layers * kLayerColumns + std::min(parameters, limits.parameters) * sizeof(float);
  const uint64_t tracks = CountOf(rig.clips()) * size.bones * kParts;
  size.content_bytes += std::min(tracks, limits.clip_keys) * sizeof(Track) +
                        layers * size.bones * sizeof(float) + size.clip_samples * sizeof(Pass);
  for (const v1::Animator::Layer& layer : rig.animator().layers()) {
    if (layer.space() != v1::Animator::Layer::CHARACTER) continue;
    size.content_bytes += size.bones * (sizeof(CharacterSpace::Bone) + sizeof(CharacterRotations));
  }

  size.matrices = rig.skins().empty() ? size.bones : 0;
  for (const v1::Skin& skin : rig.skins()) size.matrices += CountOf(skin.bones());
}

void ForeseeHitboxes(const v1::Rig& rig, const Limits& limits, RigSize& size) {
  const uint64_t count =
      CountOf(rig.hitboxes().shapes()) + (rig.hitboxes().has_humanoid() ? kFittedHitboxes : 0);
  size.hitbox_bytes =
      count * (HitboxList::kEntryBytes + 2 * std::max<uint64_t>(limits.name_bytes, 16));
  size.hitbox_numbers = count * kBoxNumbers;
}

}  // namespace

RigSize RigSize::Foresee(const v1::Rig& rig, const Limits& limits) {
  Problems unheard(0);
  if (!CountsAreWithinLimits(rig, Path(), limits, unheard)) return {};
  RigSize size = {
      // It is kept as a message, as the key that scenes share it by, and compiled.
      .content_bytes = 3 * rig.SpaceUsedLong(),
      .session_bytes = kBaseColumns + CountOf(rig.tags()) * sizeof(uint32_t) +
                       (CountOf(rig.bones()) + CountOf(rig.sockets())) * kNodeColumns,
      .bones = CountOf(rig.bones()),
      .corrected_bones = CountOf(rig.bones()),
      .depth = DepthOf(rig),
      .slots = CountOf(rig.slots()) + CountOf(rig.guard().targets()),
  };
  ForeseeSets(rig, limits, size);
  ForeseeAnimation(rig, limits, size);
  ForeseeHitboxes(rig, limits, size);
  size.slots = std::min(size.slots, limits.slots);
  size.session_bytes += size.slots * kSlotColumns;
  if (rig.has_guard()) {
    size.session_bytes += size.bones * kGuardedBoneColumns;
    size.guarded_parts = size.bones + size.slots;
  }
  return size;
}

void RigSize::Settle(const Rig& rig) {
  const Schema& schema = rig.schema;
  session_bytes = schema.layout.session_bytes();
  if (!schema.corrects_pose) corrected_bones = schema.moved_bones.size();
  slots = schema.slots.size();
  matrices = rig.skin.size();
  clip_samples = schema.animator->most_samples();
  if (guarded_parts > 0) guarded_parts = bones + slots;
  hitbox_bytes = rig.hitboxes == nullptr ? 0 : rig.hitboxes->list->bytes();
  hitbox_numbers = rig.hitboxes == nullptr ? 0 : rig.hitboxes->list->number_count();
}

void RigSize::Cover(const RigSize& other) {
  using Counts = std::array<uint64_t, sizeof(RigSize) / sizeof(uint64_t)>;
  auto counts = std::bit_cast<Counts>(*this);
  std::ranges::transform(counts, std::bit_cast<Counts>(other), counts.begin(), std::ranges::max);
  *this = std::bit_cast<RigSize>(counts);
}

uint64_t RigSize::compiled_bytes() const {
  // A batch of initial values, and each column's name and entries in tables.
  constexpr uint64_t kForEachColumnByte = kLanes + 32;
  return content_bytes + session_bytes * kForEachColumnByte;
}

uint64_t RigSize::PlanBytes(const v1::Output& output) const {
  uint64_t bytes = 1024 + 2 * bones * sizeof(BoneIndex);
  for (const std::string& name : output.world()) {
    bytes += 192 + 4 * name.size() + depth * sizeof(BoneIndex);
  }
  return bytes;
}

}  // namespace sinew

#include "solvers/scene/run_batch.h"

#include <algorithm>

#include "solvers/animation/animator.h"
#include "solvers/scene/input/checked_block.h"
#include "solvers/scene/output/keep_pose.h"
#include "solvers/scene/output/results.h"
#include "solvers/scene/roots.h"

namespace sinew {
namespace {

// A thread's memory for the block in hand.
struct Workspace {
  static Workspace& For(const Schema& schema) {
    thread_local Workspace workspace;
    const auto grow = [](auto& vector, size_t size) {
      vector.resize(std::max(vector.size(), size));
    };
    grow(workspace.scratch, schema.layout.scratch_lines());
    grow(workspace.saved_state, schema.layout.state_lines());
    return workspace;
  }

  std::vector<CacheLine> scratch;
  std::vector<CacheLine> saved_state;
  std::vector<LaneMask> wanted;
  Draft draft;
};

// For each bone, the lanes in which it has to be animated. `plan_of(lane)` may be null.
template <typename PlanOf>
void FindWantedBones(const Schema& schema, const Block& block, const PlanOf& plan_of,
                     std::vector<LaneMask>& wanted) {
  wanted.assign(schema.skeleton.node_count(), LaneMask());
  LaneMask whole;
  for (const size_t lane : block.live()) {
    const OutputPlan* plan = plan_of(lane);
    if (schema.followed.In(block.memory.data()).Get(lane) != kNotFollowed ||
        (plan != nullptr && plan->needs_whole_pose())) {
      whole |= LaneMask::Only(lane);
    } else if (plan != nullptr) {
      for (const OutputPlan::Point& point : plan->points) {
        for (const BoneIndex bone : point.path) wanted[Number(bone)] |= LaneMask::Only(lane);
      }
    }
  }
  for (LaneMask& lanes : wanted) lanes |= whole;
  for (const BoneIndex bone : schema.read_bones) wanted[Number(bone)] = block.live();
}

BlockView BeginBlock(const Schema& schema, const Surroundings& scene, Workspace& workspace,
                     Block& block) {
  if ((block.stale & kScales) != 0) FindScaledBones(schema, block);
  workspace.wanted.clear();
  if (schema.animator->has_clips()) {
    FindWantedBones(
        schema, block, [&](size_t lane) { return block.results[lane].plan; }, workspace.wanted);
  }
  // Every tick starts from the input pose, so nothing accumulates.
  CacheLine* memory = block.memory.data();
  const PoseView input = schema.input.In(memory, block.scaled.data());
  return {
      .columns = memory,
      .scratch = workspace.scratch.data(),
      .pose = workspace.draft.Begin(input, schema.skeleton.node_count()),
      .draft = workspace.draft,
      .root = schema.world_root.In(memory),
      .anchors = scene.anchors,
      .ground = scene.ground,
      .dt = schema.dt.In(memory),
      .wanted = workspace.wanted,
      .findings = block.findings,
      .live = block.live(),
      .explained = ExplainedLanes(block),
  };
}

void SolveBlock(const Rig& rig, const Detail& detail, Workspace& workspace, BlockView& view,
                Block& block) {
  const Schema& schema = rig.schema;
  schema.layout.SaveState(view.columns, workspace.saved_state.data());
  MoveRoots(schema, view, block);
  if (detail.Measure(schema.detail, view)) block.cadence_stale = true;
  block.findings.clear();
  for (const auto& stage : rig.stages) stage->Run(view);

  view.invalid = (view.invalid | BrokenPoses(schema, view, block)) & view.live;
  for (const size_t lane : view.invalid) {
    schema.layout.RestoreState(workspace.saved_state.data(), {view.columns, lane});
  }
  KeepPose(schema, view, block);
  block.invalid = view.invalid;
  block.sets_skipped = view.sets_skipped;
}

// Time passes for every session. One that updates then takes all that has gathered.
void PassTime(const Schema& schema, double dt, Block& block) {
  CacheLine* memory = block.memory.data();
  if (schema.animator->has_clips()) {
    for (const size_t lane : block.live()) schema.animator->Advance({memory, lane}, dt);
  }
  auto& waited = schema.detail.waited.In(memory).row[0];
  for (double& seconds : waited) seconds += dt;
  block.has_run = true;
  if (!block.due) return;
  auto& since_update = schema.dt.In(memory).row[0];
  for (size_t lane = 0; lane < kLanes; ++lane)
    since_update[lane] = static_cast<float>(waited[lane]);
  std::ranges::fill(waited, 0);
}

template <typename Value>
void CopyPart(const Layout& layout, Column<Value> column, LaneMask lanes, const Block& from,
              CacheLine* to) {
  if (layout.Has(column.line, to)) column.In(to).CopyLanes(column.In(from.memory.data()), lanes);
}

// Makes `copy` what `block` is, but for the bones that only `copy` has animated.
void PutBack(const Schema& schema, const Block& block, Block& copy) {
  std::vector<CacheLine> memory = block.memory;
  if (schema.animator->has_clips()) {
    std::vector<LaneMask> wanted;
    FindWantedBones(
        schema, block, [&](size_t lane) { return block.sessions[lane]->output.get(); }, wanted);
    for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
      const LaneMask missing = block.live() - wanted[bone];
      CopyPart(schema.layout, schema.output.rotations[bone], missing, copy, memory.data());
      CopyPart(schema.layout, schema.output.translations[bone], missing, copy, memory.data());
      CopyPart(schema.layout, schema.output.scales[bone], missing, copy, memory.data());
    }
  }
  std::ranges::copy(memory, copy.memory.begin());
}

}  // namespace

void RunBlock(const Rig& rig, const Surroundings& scene, double dt, Block& block) {
  const Schema& schema = rig.schema;
  Unpack(schema, block);
  PassTime(schema, dt, block);
  if (!block.due) return;

  Workspace& workspace = Workspace::For(schema);
  BlockView view = BeginBlock(schema, scene, workspace, block);
  SolveBlock(rig, scene.detail, workspace, view, block);
  for (uint32_t& followed : view[schema.followed].row[0]) {
    followed = followed == kNotFollowed ? kNotFollowed : kFollowedAndSampled;
  }
  view.pose = schema.output.In(view.columns);
  WriteResults(rig, view, block);
}

void DescribeBlock(const Rig& rig, const Surroundings& scene, const Block& block, Block& copy) {
  const Schema& schema = rig.schema;
  Workspace& workspace = Workspace::For(schema);
  BlockView view = BeginBlock(schema, scene, workspace, copy);
  if (view.explained.any() || schema.animator->has_clips()) {
    // Diagnostics read the scratch, which did not outlast the tick, and the tick animated only the
    // bones that it needed. Nothing else is kept of this run.
    view[schema.dt].Fill(0);
    SolveBlock(rig, scene.detail, workspace, view, copy);
    PutBack(schema, block, copy);
  }
  view.invalid = block.invalid & view.live;
  view.pose = schema.output.In(view.columns);
  WriteResults(rig, view, copy);
}

}  // namespace sinew

#include "solvers/scene/run_batch.h"

#include <algorithm>
#include <tuple>

#include "solvers/animation/animator.h"
#include "solvers/scene/foresight.h"
#include "solvers/scene/input/checked_block.h"
#include "solvers/scene/output/keep_pose.h"
#include "solvers/scene/output/results.h"
#include "solvers/scene/reckoning.h"
#include "solvers/scene/roots.h"

namespace sinew {
namespace {

// A thread's memory for the batch in hand.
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
  PartSet changed;
  Prefetcher ahead;
  const Batch* foreseen = nullptr;  // The one whose inputs it has listed.
};

// For each bone, the lanes in which it has to be animated. `plan_of(lane)` may be null.
template <typename PlanOf>
void FindWantedBones(const Schema& schema, const Batch& batch, const PlanOf& plan_of,
                     std::vector<LaneMask>& wanted) {
  wanted.assign(schema.skeleton.node_count(), LaneMask());
  LaneMask whole;
  for (const size_t lane : batch.live()) {
    const OutputPlan* plan = plan_of(lane);
    if (schema.followed.In(batch.memory.data()).Get(lane) != kNotFollowed ||
        (plan != nullptr && plan->needs_whole_pose())) {
      whole |= LaneMask::Only(lane);
    } else if (plan != nullptr) {
      for (const auto& [bone, parent] : plan->placed) wanted[Number(bone)] |= LaneMask::Only(lane);
    }
  }
  for (LaneMask& lanes : wanted) lanes |= whole;
  for (const BoneIndex bone : schema.read_bones) wanted[Number(bone)] = batch.live();
}

BatchView BeginBatch(const Schema& schema, const BatchEnvironment& scene, Workspace& workspace,
                     Batch& batch) {
  if ((batch.stale & kScales) != 0) FindScaledBones(schema, batch);
  workspace.wanted.clear();
  if (schema.animator->has_clips()) {
    FindWantedBones(
        schema, batch, [&](size_t lane) { return batch.results[lane].plan; }, workspace.wanted);
  }
  // Every tick starts from the input pose, so nothing accumulates.
  CacheLine* memory = batch.memory.data();
  const PoseView input = schema.input.In(memory, batch.scaled.data());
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
      .findings = batch.findings,
      .events = batch.events,
      .ahead = workspace.ahead,
      .live = batch.live(),
      .explained = ExplainedLanes(batch),
  };
}

// Once the pose is kept. A failed solve takes back what its stages emitted, but clips play on.
void SettleEvents(const Schema& schema, const BatchView& view) {
  std::erase_if(view.events, [&](const EmittedEvent& event) {
    return !(view.live - view.invalid).Has(event.lane);
  });
  if (const ClipEvents& clips = schema.animator->events(); !clips.empty()) clips.Emit(view);
  std::ranges::sort(view.events, {}, [](const EmittedEvent& event) {
    return std::tuple(event.lane, event.seconds, event.order);
  });
}

void SolveBatch(const Rig& rig, const LevelOfDetail& detail, Workspace& workspace, BatchView& view,
                Batch& batch) {
  const Schema& schema = rig.schema;
  schema.layout.SaveState(view.columns, workspace.saved_state.data());
  batch.findings.clear();
  batch.events.clear();
  if (!schema.events.empty()) batch.events.reserve(kMostEvents);
  MoveRoots(rig, view, batch);
  if (detail.Measure(schema.detail, view)) batch.cadence_stale = true;
  for (const auto& stage : rig.stages) {
    view.ahead.Step();
    stage->Run(view);
  }
  if (schema.calibration) view[schema.calibration->asked].Fill(0);
  view.ahead.Step();

  view.invalid = (view.invalid | BrokenPoses(schema, view, batch)) & view.live;
  for (const size_t lane : view.invalid) {
    schema.layout.RestoreState(workspace.saved_state.data(), {view.columns, lane});
  }
  KeepPose(schema, view, batch, workspace.changed);
  if (!schema.events.empty()) SettleEvents(schema, view);
  view.ahead.Step();
  batch.invalid = view.invalid;
  batch.sets_skipped = view.sets_skipped;
}

void SeedByIds(const Schema& schema, Batch& batch) {
  auto& seeds = schema.seed.In(batch.memory.data()).row[0];
  for (const size_t lane : batch.live()) {
    if (seeds[lane] == kUnseeded) seeds[lane] = batch.sessions[lane]->id;
  }
}

// Time passes for every session. One that updates then takes all that has gathered.
void AdvanceTime(const Schema& schema, const BatchEnvironment& scene, double dt, Batch& batch) {
  CacheLine* memory = batch.memory.data();
  if (batch.roots_stale) ReckonRoots(schema, dt, scene.ground.metre(), batch.live(), memory);
  if (schema.animator->has_clips()) {
    for (const size_t lane : batch.live()) schema.animator->Advance({memory, lane}, dt);
  }
  auto& waited = schema.detail.waited.In(memory).row[0];
  for (double& seconds : waited) seconds += dt;
  batch.has_run = true;
  if (!batch.due) return;
  auto& since_update = schema.dt.In(memory).row[0];
  // Stages divide by it, and no speed or its square may overflow.
  constexpr float kLeastStep = 1e-6F;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const auto seconds = static_cast<float>(waited[lane]);
    since_update[lane] = seconds > 0 ? std::max(seconds, kLeastStep) : 0;
  }
  std::ranges::fill(waited, 0);
}

template <typename Value>
void CopyPart(const Layout& layout, Column<Value> column, LaneMask lanes, const Batch& from,
              CacheLine* to) {
  if (layout.Has(column.line, to)) column.In(to).CopyLanes(column.In(from.memory.data()), lanes);
}

// Makes `copy` what `batch` is, but for the bones that only `copy` has animated.
void RestoreLastUpdate(const Schema& schema, const Batch& batch, Batch& copy) {
  std::vector<CacheLine> memory = batch.memory;
  if (schema.animator->has_clips()) {
    std::vector<LaneMask> wanted;
    FindWantedBones(
        schema, batch, [&](size_t lane) { return batch.sessions[lane]->output.get(); }, wanted);
    for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
      const LaneMask missing = batch.live() - wanted[bone];
      CopyPart(schema.layout, schema.output.rotations[bone], missing, copy, memory.data());
      CopyPart(schema.layout, schema.output.translations[bone], missing, copy, memory.data());
      CopyPart(schema.layout, schema.output.scales[bone], missing, copy, memory.data());
    }
  }
  std::ranges::copy(memory, copy.memory.begin());
}

}  // namespace

void RunBatch(const BatchEnvironment& scene, double dt, const RigBatch& now, const RigBatch* next) {
  const Rig& rig = *now.rig;
  const Schema& schema = rig.schema;
  Batch& batch = *now.batch;
  Workspace& workspace = Workspace::For(schema);
  Prefetcher& ahead = workspace.ahead;
  // The first of a run has nothing to hide behind, but its lines can still all come at once.
  if (workspace.foreseen != &batch) ForeseeInputs(schema, batch, ahead);
  workspace.foreseen = next != nullptr ? next->batch : nullptr;
  if (next != nullptr) ahead.Add(next->batch, sizeof(Batch));
  ahead.Finish();
  WritePending(schema, batch);
  if (schema.reads_seed) SeedByIds(schema, batch);
  AdvanceTime(schema, scene, dt, batch);
  if (batch.due) ForeseeOutputs(schema, batch, ahead);
  if (next != nullptr) ForeseeInputs(next->rig->schema, *next->batch, ahead);
  if (!batch.due) return;

  BatchView view = BeginBatch(schema, scene, workspace, batch);
  SolveBatch(rig, scene.detail, workspace, view, batch);
  for (uint32_t& followed : view[schema.followed].row[0]) {
    followed = followed == kNotFollowed ? kNotFollowed : kFollowedAndSampled;
  }
  view.pose = schema.output.In(view.columns);
  WriteResults(rig, view, workspace.changed, batch);
}

void DescribeBatch(const Rig& rig, const BatchEnvironment& scene, const Batch& batch, Batch& copy) {
  const Schema& schema = rig.schema;
  Workspace& workspace = Workspace::For(schema);
  BatchView view = BeginBatch(schema, scene, workspace, copy);
  if (view.explained.any() || schema.animator->has_clips()) {
    // Diagnostics read the scratch, which did not outlast the tick, and the tick animated only the
    // bones that it needed. Nothing else is kept of this run.
    view[schema.dt].Fill(0);
    SolveBatch(rig, scene.detail, workspace, view, copy);
    RestoreLastUpdate(schema, batch, copy);
  }
  view.invalid = batch.invalid & view.live;
  view.pose = schema.output.In(view.columns);
  copy.results_are_new = true;
  WriteResults(rig, view, workspace.changed, copy);
}

}  // namespace sinew

#include "solvers/scene/run_block.h"

#include <algorithm>

#include "solvers/ground/standing.h"
#include "solvers/scene/results.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

// A thread's memory for the block in hand.
struct Workspace {
  void Fit(const Schema& schema) {
    const auto grow = [](auto& vector, size_t size) {
      vector.resize(std::max(vector.size(), size));
    };
    grow(scratch, schema.layout.scratch_lines());
    grow(saved_state, schema.layout.state_lines());
    grow(combined_scales, schema.skeleton.node_count());
  }

  std::vector<CacheLine> scratch;
  std::vector<CacheLine> saved_state;
  Draft draft;
  std::vector<Rows<float>> combined_scales;
};

template <typename Value>
void CopyColumn(CacheLine* memory, Column<Value> from, Column<Value> to, LaneMask lanes) {
  to.In(memory).CopyLanes(from.In(memory), lanes);
}

LaneMask RidingLanes(const Rows<uint64_t>& entities) {
  uint64_t any = 0;
  for (const uint64_t entity : entities.row[0]) any |= entity;
  LaneMask riding;
  for (size_t lane = 0; any != 0 && lane < kLanes; ++lane) {
    if (entities.Get(lane) != 0) riding |= LaneMask::Only(lane);
  }
  return riding;
}

// Sets the world roots. One whose entity does not exist stays where it was.
void PlaceRoots(const Schema& schema, const Anchors& anchors, Block& block) {
  if (!block.roots_stale) return;
  CacheLine* memory = block.memory.data();
  const RootColumns& given = schema.root;
  const RootColumns& world = schema.world_root;
  const Rows<uint64_t>& entities = schema.root_entity.In(memory);
  const LaneMask riding = RidingLanes(entities);
  CopyColumn(memory, given.position, world.position, LaneMask::All() - riding);
  CopyColumn(memory, given.rotation, world.rotation, LaneMask::All() - riding);
  CopyColumn(memory, given.scale, world.scale, LaneMask::All() - riding);
  for (const size_t index : riding) {
    const Transformd* entity = anchors.Find({entities.Get(index)});
    if (entity == nullptr) continue;
    const Transformd placed = Compose(*entity, given.In(memory).Get(index));
    const Lane lane = {memory, index};
    lane.Set(world.position, placed.translation);
    lane.Set(world.rotation, placed.rotation.As<float>());
    lane.Set(world.scale, placed.scale.As<float>());
  }
  schema.solved.In(memory).Fill(1);
  block.roots_stale = riding.any();  // An entity can move on any tick.
}

void MoveRoots(const Schema& schema, const BlockView& view, Block& block) {
  if (!block.roots_stale && !schema.speed) return;
  const Rows<Vec3d> before = view.root.position;
  PlaceRoots(schema, view.anchors, block);
  // The ground can change on any tick, and is probed from the root as it was given.
  if (StandRoots(schema, before, view).any()) block.roots_stale = true;
  if (schema.speed) MeasureSpeed(view.root.position, before, view.dt, view[*schema.speed]);
}

LaneMask ExplainedLanes(const Block& block) {
  LaneMask explained;
  for (size_t lane = 0; lane < block.count; ++lane) {
    const Session& session = block.sessions[lane];
    if (session.result.readable != nullptr && session.output->explained()) {
      explained |= LaneMask::Only(lane);
    }
  }
  return explained;
}

template <typename Value>
void KeepPosePart(const BlockView& view, Column<Value> input, Column<Value> output, size_t count,
                  LaneMask lanes) {
  for (size_t i = 0; i < count; ++i) CopyColumn(view.columns, input[i], output[i], lanes);
}

// Keeps one part of the bones that stages changed on this tick, or on the one before.
template <typename Part, typename Value>
void KeepChanges(const BlockView& view, Part part, Column<Value> output, uint8_t mark,
                 const BonePath& now, BonePath& before) {
  const LaneMask good = LaneMask::All() - view.invalid;
  const auto keep = [&](BoneIndex bone) {
    view[output[Number(bone)]].CopyLanes((view.pose.*part)(bone), good);
  };
  for (const BoneIndex bone : before) {
    if (!view.draft.IsMarked(bone, mark)) keep(bone);
  }
  for (const BoneIndex bone : now) keep(bone);
  before = now;
}

// Makes the solved pose the last good one. Bones that no solver moved are copied only when their
// input has changed, so a tick's cost follows the solvers and not the skeleton.
void KeepPose(const Schema& schema, const BlockView& view, Block& block) {
  const LaneMask good = LaneMask::All() - view.invalid;
  const size_t count = schema.skeleton.node_count();
  const PoseColumns& input = schema.input;
  const PoseColumns& output = schema.output;
  if ((block.stale & kRotations) != 0) {
    KeepPosePart(view, input.rotations, output.rotations, count, good);
  }
  if ((block.stale & kTranslations) != 0) {
    KeepPosePart(view, input.translations, output.translations, count, good);
  }
  if ((block.stale & kScales) != 0) KeepPosePart(view, input.scales, output.scales, count, good);
  KeepChanges(view, &PoseView::rotation, output.rotations, PoseView::kTurned, view.draft.turned(),
              block.turned);
  KeepChanges(view, &PoseView::translation, output.translations, PoseView::kShifted,
              view.draft.shifted(), block.shifted);
  KeepChanges(view, &PoseView::scale, output.scales, PoseView::kRescaled, view.draft.rescaled(),
              block.rescaled);
  block.stale = view.invalid.none() ? 0 : kWholePose;
}

// The lanes in which a solver has shifted a bone to no place that a pose could put it.
LaneMask BrokenTranslations(const BlockView& view) {
  LaneMask broken;
  for (const BoneIndex bone : view.draft.shifted()) {
    for (const size_t lane : view.live) {
      if (!kPositionRange.Holds(view.pose.translation(bone).Get(lane)))
        broken |= LaneMask::Only(lane);
    }
  }
  return broken;
}

void FindScaledBones(const Schema& schema, Block& block) {
  block.scaled.resize(schema.skeleton.node_count());
  for (size_t bone = 0; bone < block.scaled.size(); ++bone) {
    block.scaled[bone] = 0;
    for (const auto& row : schema.input.scales[bone].In(block.memory.data()).row) {
      for (const float factor : row) block.scaled[bone] |= factor != 1 ? 1 : 0;
    }
  }
}

Workspace& ThreadWorkspace() {
  thread_local Workspace workspace;
  return workspace;
}

BlockView BeginBlock(const Schema& schema, const Anchors& anchors, const Ground& ground,
                     Block& block) {
  Workspace& workspace = ThreadWorkspace();
  workspace.Fit(schema);
  CacheLine* memory = block.memory.data();

  if ((block.stale & kScales) != 0) FindScaledBones(schema, block);

  // Every tick starts from the input pose, so nothing accumulates.
  const PoseView input = schema.input.In(memory, block.scaled.data());
  return {
      .columns = memory,
      .scratch = workspace.scratch.data(),
      .pose = workspace.draft.Begin(input, schema.skeleton.node_count()),
      .draft = workspace.draft,
      .root = schema.world_root.In(memory),
      .anchors = anchors,
      .ground = ground,
      .dt = schema.dt.In(memory),
      .live = LaneMask::First(block.count),
      .explained = ExplainedLanes(block),
  };
}

void SolveBlock(const Rig& rig, float dt, BlockView& view, Block& block) {
  const Schema& schema = rig.schema;
  Workspace& workspace = ThreadWorkspace();
  CacheLine* memory = block.memory.data();
  schema.dt.In(memory).Fill(dt);
  schema.layout.SaveState(memory, workspace.saved_state.data());

  MoveRoots(schema, view, block);
  for (const auto& stage : rig.stages) stage->Run(view);

  view.invalid |= BrokenRotations(view.pose, view.draft.turned()) | BrokenTranslations(view);
  if ((block.stale & kScales) != 0 || !view.draft.rescaled().empty()) {
    view.invalid |=
        OverScaled(view.pose, schema.skeleton, static_cast<float>(kMostCombinedScale * 1.01),
                   workspace.combined_scales);
  }
  view.invalid &= view.live;
  for (const size_t lane : view.invalid) {
    schema.layout.RestoreState(workspace.saved_state.data(), {memory, lane});
  }
  KeepPose(schema, view, block);
  block.has_run = true;
  block.invalid = view.invalid;
  block.sets_skipped = view.sets_skipped;
}

}  // namespace

void RunBlock(const Rig& rig, const Anchors& anchors, const Ground& ground, float dt,
              Block& block) {
  BlockView view = BeginBlock(rig.schema, anchors, ground, block);
  SolveBlock(rig, dt, view, block);
  view.pose = rig.schema.output.In(block.memory.data());
  WriteResults(rig, block, view);
}

void DescribeBlock(const Rig& rig, const Anchors& anchors, const Ground& ground, const Block& block,
                   Block& copy) {
  BlockView view = BeginBlock(rig.schema, anchors, ground, copy);
  if (view.explained.any()) {
    // Diagnostics read the scratch, which did not outlast the tick. Only that is kept of this run.
    SolveBlock(rig, 0, view, copy);
    std::ranges::copy(block.memory, copy.memory.begin());
  }
  view.invalid = block.invalid;
  view.pose = rig.schema.output.In(copy.memory.data());
  WriteResults(rig, copy, view);
}

}  // namespace sinew

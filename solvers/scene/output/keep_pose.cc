#include "solvers/scene/output/keep_pose.h"

#include <algorithm>
#include <vector>

#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

LaneMask BrokenTranslations(const BatchView& view) {
  LaneMask broken;
  for (const BoneIndex bone : view.draft.shifted()) {
    const Rows<Vec3f>& rows = view.pose.translation(bone);
    if (FloatsAreWithin({reinterpret_cast<const char*>(&rows), sizeof(rows)}, kPositionRange.max))
      continue;
    for (const size_t lane : view.live) {
      if (!kPositionRange.Holds(rows.Get(lane))) broken |= LaneMask::Only(lane);
    }
  }
  return broken;
}

void Keep(const Schema& schema, const BatchView& view, Part part, BoneSpan bones,
          PartSet& changed) {
  const LaneMask good = LaneMask::All() - view.invalid;
  const PoseColumns& output = schema.output;
  changed.Add(part, bones);
  if (part == Part::kRotation)
    return CopyRotations(view.pose, bones, good, &view[output.rotations]);
  for (const BoneIndex bone : bones) {
    if (part == Part::kTranslation) {
      view[output.translations[Number(bone)]].CopyLanes(view.pose.translation(bone), good);
    } else {
      view[output.scales[Number(bone)]].CopyLanes(view.pose.scale(bone), good);
    }
  }
}

// `now` are the bones in which the draft changed the part, and `before` those of the last update.
void KeepPart(const Schema& schema, const BatchView& view, Part part, bool is_stale,
              const BonePath& now, BonePath& before, PartSet& changed) {
  Keep(schema, view, part, is_stale ? schema.skeleton.tree_order() : now, changed);
  if (now == before) return;
  if (!is_stale) Keep(schema, view, part, before, changed);
  before = now;
}

}  // namespace

void FindScaledBones(const Schema& schema, Batch& batch) {
  batch.scaled.resize(schema.skeleton.node_count());
  const Layout& layout = schema.layout;
  const Column<Vec3f> scales = schema.input.scales;
  for (size_t bone = 0; bone < batch.scaled.size(); ++bone) {
    int others = 0;
    // A lane can go back to rest at any time, as a session leaves or arrives.
    for (const CacheLine* memory :
         {layout.Source(scales.line, batch.memory.data()), layout.initial().data()}) {
      for (const auto& row : scales[bone].In(memory).row) {
        for (const float factor : row) others += factor != 1 ? 1 : 0;
      }
    }
    batch.scaled[bone] = others > 0 ? 1 : 0;
  }
}

LaneMask BrokenPoses(const Schema& schema, const BatchView& view, const Batch& batch) {
  // Clips cannot break a rotation, so without a guard only the solvers' bones need a look.
  const BonePath& turned = view.draft.turned();
  const bool fewer = !schema.corrects_pose && schema.moved_bones.size() < turned.size();
  const LaneMask broken =
      BrokenRotations(view.pose, fewer ? schema.moved_bones : turned) | BrokenTranslations(view);
  if ((batch.stale & kScales) == 0 && view.draft.rescaled().empty() && batch.rescaled.empty())
    return broken;
  thread_local std::vector<Rows<float>> products;
  products.resize(std::max(products.size(), schema.skeleton.node_count()));
  return broken | OverScaled(view.pose, schema.skeleton,
                             static_cast<float>(kMostCombinedScale * 1.01), products);
}

void KeepPose(const Schema& schema, const BatchView& view, Batch& batch, PartSet& changed) {
  changed.Reset({}, schema.skeleton.node_count());
  const auto is_stale = [&](uint32_t part) { return (batch.stale & part) != 0; };
  const Draft& draft = view.draft;
  KeepPart(schema, view, Part::kRotation, is_stale(kRotations), draft.turned(), batch.turned,
           changed);
  if (schema.layout.Has(schema.output.translations.line, view.columns)) {
    KeepPart(schema, view, Part::kTranslation, is_stale(kTranslations), draft.shifted(),
             batch.shifted, changed);
  }
  if (schema.layout.Has(schema.output.scales.line, view.columns)) {
    KeepPart(schema, view, Part::kScale, is_stale(kScales), draft.rescaled(), batch.rescaled,
             changed);
  }
  batch.stale = view.invalid.none() ? 0 : kWholePose;
}

}  // namespace sinew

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

// `part` reads it from a pose. `now` are the bones in which the draft changed it, and `before`
// those of the last update.
template <typename Read, typename Value>
void KeepPart(const BatchView& view, Read part, Column<Value> output, size_t stale_count,
              const BonePath& now, BonePath& before) {
  const LaneMask good = LaneMask::All() - view.invalid;
  const auto keep = [&](BoneIndex bone) {
    view[output[Number(bone)]].CopyLanes((view.pose.*part)(bone), good);
  };
  for (size_t bone = 0; bone < stale_count; ++bone) keep(static_cast<BoneIndex>(bone));
  const bool same = now == before;
  if (stale_count == 0) {
    for (const BoneIndex bone : now) keep(bone);
    for (const BoneIndex bone : same ? BoneSpan() : BoneSpan(before)) keep(bone);
  }
  if (!same) before = now;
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
  const LaneMask broken =
      BrokenRotations(view.pose, view.draft.turned()) | BrokenTranslations(view);
  if ((batch.stale & kScales) == 0 && view.draft.rescaled().empty() && batch.rescaled.empty())
    return broken;
  thread_local std::vector<Rows<float>> products;
  products.resize(std::max(products.size(), schema.skeleton.node_count()));
  return broken | OverScaled(view.pose, schema.skeleton,
                             static_cast<float>(kMostCombinedScale * 1.01), products);
}

void KeepPose(const Schema& schema, const BatchView& view, Batch& batch) {
  const auto stale = [&](uint32_t part) {
    return (batch.stale & part) != 0 ? schema.skeleton.node_count() : 0;
  };
  const PoseColumns& output = schema.output;
  const Draft& draft = view.draft;
  KeepPart(view, &PoseView::rotation, output.rotations, stale(kRotations), draft.turned(),
           batch.turned);
  if (schema.layout.Has(output.translations.line, view.columns)) {
    KeepPart(view, &PoseView::translation, output.translations, stale(kTranslations),
             draft.shifted(), batch.shifted);
  }
  if (schema.layout.Has(output.scales.line, view.columns)) {
    KeepPart(view, &PoseView::scale, output.scales, stale(kScales), draft.rescaled(),
             batch.rescaled);
  }
  batch.stale = view.invalid.none() ? 0 : kWholePose;
}

}  // namespace sinew

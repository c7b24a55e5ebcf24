#include "solvers/scene/output/pose_bones.h"

#include "solvers/animation/animator.h"

namespace sinew {
namespace {

template <typename Value>
LaneMask Differing(const Rows<Value>& a, const Rows<Value>& b) {
  uint32_t lanes = 0;
  for (size_t i = 0; i < Rows<Value>::kCount; ++i) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      lanes |= (a.row[i][lane] != b.row[i][lane] ? 1U : 0U) << lane;
    }
  }
  return LaneMask(lanes);
}

}  // namespace

void PartSet::Reset(const PoseBones& bones, size_t bone_count) {
  bits_.assign(bone_count, 0);
  any_ = 0;
  for (const Part part : kEveryPart) Add(part, bones[part]);
}

void PartSet::Add(Part part, BoneSpan bones) {
  uint8_t* bits = bits_.data();
  for (const BoneIndex bone : bones) bits[Number(bone)] |= BitOf(part);
  if (!bones.empty()) any_ |= BitOf(part);
}

void PartSet::Add(std::span<const OffRest> off_rest, size_t lane) {
  for (const auto& [part, bone, lanes] : off_rest) {
    if (lanes.Has(lane)) Add(part, bone);
  }
}

void PartSet::List(PoseBones& out, bool present) const {
  for (const Part part : kEveryPart) {
    out[part].clear();
    for (size_t number = 0; number < bits_.size(); ++number) {
      const auto bone = static_cast<BoneIndex>(number);
      if (Has(part, bone) == present) out[part].push_back(bone);
    }
  }
}

PartSet MovingParts(const Schema& schema) {
  PartSet moving;
  moving.Reset({{schema.moved_bones, schema.shifted_bones, schema.rescaled_bones}},
               schema.skeleton.bone_count());
  for (size_t number = 0; number < schema.skeleton.bone_count(); ++number) {
    const auto bone = static_cast<BoneIndex>(number);
    for (const Part part : kEveryPart) {
      if (schema.animator->clips().Moves(part, bone)) moving.Add(part, bone);
    }
  }
  return moving;
}

void FindOffRest(const PoseColumns& pose, const PoseBones& among, const CacheLine* batch,
                 LaneMask lanes, std::vector<OffRest>& out) {
  const auto find = [&](Part part, auto first) {
    if (!pose.layout->Has(first.line, batch)) return;
    for (const BoneIndex bone : among[part]) {
      const auto column = first[Number(bone)];
      const LaneMask moved =
          lanes & Differing(column.In(batch), column.In(pose.layout->initial().data()));
      if (moved.any()) out.push_back({part, bone, moved});
    }
  };
  find(Part::kRotation, pose.rotations);
  find(Part::kTranslation, pose.translations);
  find(Part::kScale, pose.scales);
}

}  // namespace sinew

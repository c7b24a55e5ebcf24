// Interpolates the rotations and translations of a pose that has been judged.

#include "solvers/guard/arrival.h"
#include "solvers/guard/guard_stages.h"

namespace sinew {
namespace {

class PoseInterpolation final : public GuardStage {
 public:
  PoseInterpolation(const GuardSettings& settings, Compiler& compiler)
      : GuardStage(settings.rules), arrival_("pose.", settings.interpolation_seconds, compiler) {
    for (size_t i = 0; i < compiler.skeleton().bone_count(); ++i) {
      const auto bone = static_cast<BoneIndex>(i);
      const Transformd& rest = compiler.skeleton().rest(bone);
      const std::string key = ColumnKey("bone", compiler.schema().bone_names[i]) + "shown.";
      bones_.push_back(
          {bone,
           compiler.AddColumn(key + "rotation", ColumnKind::kState, rest.rotation.As<float>()),
           compiler.AddColumn(key + "translation", ColumnKind::kState,
                              rest.translation.As<float>())});
    }
  }

  void Run(BatchView& batch) const override {
    const LaneMask lanes = rules().Streaming(batch);
    Rows<uint32_t> hash = {};
    for (const ShownBone& shown : lanes.any() ? bones_ : std::span<const ShownBone>()) {
      Arrival::AddToHash(batch.pose.rotation(shown.bone), hash);
      Arrival::AddToHash(batch.pose.translation(shown.bone), hash);
    }
    const Arrival::Step step = arrival_.Advance(batch, lanes, hash);
    if (lanes.none()) return;
    for (const ShownBone& shown : bones_) {
      Rows<Quatf> rotation = batch[shown.rotation];
      Rows<Vec3f> translation = batch[shown.translation];
      TurnToward(batch.pose.rotation(shown.bone), step.share, rotation);
      ShiftToward(batch.pose.translation(shown.bone), step.share, translation);
      batch[shown.rotation].CopyLanes(rotation, lanes);
      batch[shown.translation].CopyLanes(translation, lanes);
      if (step.under_way.none()) continue;
      batch.draft.Turn(shown.bone) = rotation;
      batch.draft.Shift(shown.bone) = translation;
    }
  }

 private:
  // As it was on the last update.
  struct ShownBone {
    BoneIndex bone;
    Column<Quatf> rotation;
    Column<Vec3f> translation;
  };

  Arrival arrival_;
  std::vector<ShownBone> bones_;
};

}  // namespace

std::unique_ptr<Stage> CompilePoseInterpolation(const GuardSettings& settings, Compiler& compiler) {
  return std::make_unique<PoseInterpolation>(settings, compiler);
}

}  // namespace sinew

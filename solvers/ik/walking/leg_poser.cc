#include "solvers/ik/walking/leg_poser.h"

#include <utility>

#include "solvers/ik/limb/limb_shape.h"

namespace sinew {
namespace {

// A knee within 20 degrees of straight, whose sine this is, bends the way that it does at rest.
constexpr float kNearlyStraightSine = 0.35F;

class LegPoser final : public Stage {
 public:
  LegPoser(WalkerShape shape, std::vector<LimbShape> limbs, const PlanScratch& plan,
           Compiler& compiler)
      : shape_(std::move(shape)),
        limbs_(std::move(limbs)),
        moves_(std::exchange(compiler.moves, {})),
        plan_(plan),
        goals_(compiler.AddScratch<TargetRows>(limbs_.size())),
        sinking_(compiler.schema().layout.Add("locomotion.sinking", ColumnKind::kState,
                                              SinkingState{})) {}

  void Run(BatchView& batch) const override {
    LaneMask lanes;
    for (size_t i = 0; i < limbs_.size(); ++i) {
      for (const size_t lane : batch.live)
        lanes |= LaneMask::If(batch[plan_.feet[i]].weight.Get(lane) > 0, lane);
    }
    if (lanes.none()) return;
    batch.draft.Claim(moves_);
    BendToFootsteps(shape_, {batch[plan_.body],
                             {&batch[plan_.feet], limbs_.size()},
                             batch.dt,
                             batch.pose,
                             batch.draft.Shift(shape_.to_pelvis.back()),
                             batch[sinking_],
                             {&batch[goals_], limbs_.size()}});
    for (size_t i = 0; i < limbs_.size(); ++i) {
      TargetRows& goal = batch[goals_[i]];
      goal.is = {.filled = lanes, .has_rotation = lanes};
      SolveLimb(limbs_[i], {goal, nullptr, batch[plan_.feet[i]].weight}, batch.pose);
    }
  }

  void Explain(const BatchView& /*batch*/, size_t /*lane*/,
               v1::SessionResult& /*out*/) const override {}

 private:
  WalkerShape shape_;
  std::vector<LimbShape> limbs_;
  BonePath moves_;
  PlanScratch plan_;
  Scratch<TargetRows> goals_;
  Column<SinkingState> sinking_;
};

std::optional<LimbShape> LimbOf(const LegBones& leg, const Path& path, Compiler& compiler) {
  const NameTable& names = compiler.schema().bone_names;
  v1::Limb limb;
  for (const LimbRoles& roles : AllLimbRoles()) {
    if (compiler.roles.Find(roles.tip) == leg.ankle) limb.set_role(roles.limb);
  }
  if (limb.role().empty()) {
    limb.set_root(names[Number(leg.hip)]);
    limb.set_mid(names[Number(leg.knee)]);
    limb.set_tip(names[Number(leg.ankle)]);
  }
  std::optional<LimbShape> shape = ReadLimbShape(limb, path, compiler);
  if (shape) shape->straight_sine = kNearlyStraightSine;
  return shape;
}

WalkerLegShape ShapeOf(const WalkingLeg& leg, const WalkingBody& body, Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const LegBones& bones = leg.bones;
  WalkerLegShape shape = {compiler.Read(bones.hip), compiler.Read(bones.knee),
                          compiler.Read(bones.ankle), leg.foot, leg.flat.As<float>()};
  if (!bones.toe || skeleton.parent(*bones.toe) != bones.ankle) return shape;
  compiler.Read(*bones.toe);
  compiler.Move(*bones.toe);
  shape.toe = bones.toe;
  shape.toe_rest = skeleton.rest(*bones.toe).rotation.As<float>();
  shape.toe_axis =
      MirrorAxis(Rotate(Inverse(leg.flat), body.left), skeleton.RestInCharacter(bones.ankle).scale)
          .As<float>();
  return shape;
}

}  // namespace

std::unique_ptr<Stage> MakeLegPoser(const WalkingBody& body, const PlanScratch& plan,
                                    const Path& path, Compiler& compiler) {
  WalkerShape shape = {.to_pelvis = compiler.Read(body.pelvis),
                       .left = body.left.As<float>(),
                       .up = body.up.As<float>(),
                       .forward = body.forward.As<float>(),
                       .length = static_cast<float>(body.length)};
  compiler.Shift(body.pelvis);
  for (const char* role : {"spine", "chest", "upperChest"}) {
    const std::optional<BoneIndex> bone = compiler.roles.Find(role);
    if (!bone || body.legs.size() != 2) continue;
    shape.to_spine.push_back(compiler.Read(*bone));
    compiler.Move(*bone);
  }
  std::vector<LimbShape> limbs;
  for (const WalkingLeg& leg : body.legs) {
    std::optional<LimbShape> limb = LimbOf(leg.bones, path, compiler);
    if (!limb) return nullptr;
    limbs.push_back(*std::move(limb));
    shape.legs.push_back(ShapeOf(leg, body, compiler));
  }
  return std::make_unique<LegPoser>(std::move(shape), std::move(limbs), plan, compiler);
}

}  // namespace sinew

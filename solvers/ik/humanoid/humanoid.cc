#include "solvers/ik/humanoid/humanoid.h"

#include <algorithm>
#include <utility>

#include "solvers/ik/arm/arm.h"
#include "solvers/ik/grounding/grounder.h"
#include "solvers/ik/limb/limb_shape.h"
#include "solvers/ik/look_at/look_at.h"
#include "solvers/ik/parts.h"
#include "solvers/ik/report.h"

namespace sinew {
namespace {

struct BodyPart {
  std::string name;
  float weight = 1;
  std::unique_ptr<Solver> solver;
};

class Humanoid final : public Solver {
 public:
  // `grounder` may be null. If it is not, it has the legs.
  Humanoid(std::unique_ptr<Solver> grounder, std::vector<BodyPart> parts)
      : grounder_(std::move(grounder)), parts_(std::move(parts)) {}

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    if (grounder_ != nullptr) grounder_->Solve(batch, lanes, weight);
    for (const BodyPart& part : parts_) {
      Rows<float> share = weight;
      for (float& each : share.row[0]) each *= part.weight;
      part.solver->Solve(batch, lanes, share);
    }
  }

  bool NoticesIdling() const override { return true; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    if (grounder_ != nullptr) grounder_->Idle(batch, lanes);
    for (const BodyPart& part : parts_) {
      if (part.solver->NoticesIdling()) part.solver->Idle(batch, lanes);
    }
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    if (grounder_ != nullptr) grounder_->Explain(batch, lane, out);
    for (const BodyPart& part : parts_) {
      ExplainPart(*part.solver, part.name, part.weight, batch, lane, out);
    }
    SumUpParts(out);
  }

 private:
  std::unique_ptr<Solver> grounder_;
  std::vector<BodyPart> parts_;
};

template <typename Message>
float ReadPartWeight(const Message& part, const Path& path, const Compiler& compiler) {
  return ReadFloat(part.has_weight() ? part.weight() : 1, kUnitRange, path.Field("weight"),
                   compiler.problems());
}

// A hand's or a foot's settings, as a limb. Its slot is named after the role of its tip.
v1::Solver AsLimb(const v1::HumanoidIk::Part& part, const LimbRoles& roles) {
  v1::Solver solver;
  v1::Limb& limb = *solver.mutable_limb();
  limb.set_role(roles.limb);
  limb.set_target(part.target().empty() ? roles.tip : part.target());
  limb.set_pole(part.pole());
  limb.set_softness(part.softness());
  return solver;
}

BodyPart ReadLimbPart(const v1::HumanoidIk::Part& part, const std::string& role, const Path& path,
                      Compiler& compiler) {
  const v1::Solver limb = AsLimb(part, *FindLimbRoles(role));
  return {role, ReadPartWeight(part, path, compiler),
          role.ends_with("Arm") ? CompileArm(limb.limb(), path, compiler)
                                : CompileLimb(limb, path, compiler)};
}

BodyPart ReadLookPart(const v1::HumanoidIk::Look& look, const Path& path, Compiler& compiler) {
  // How far a person's head nods, and how fast it turns in a quick glance.
  constexpr float kPitchDegrees = 60;
  constexpr float kSpeedDegrees = 400;
  v1::Solver solver;
  v1::LookAt& look_at = *solver.mutable_look_at();
  look_at.set_target(look.target().empty() ? "look" : look.target());
  look_at.set_half_life_seconds(look.half_life_seconds());
  if (look.has_clamp_degrees()) look_at.set_clamp_degrees(look.clamp_degrees());
  const float pitch =
      look.has_clamp_degrees() ? std::min(kPitchDegrees, look.clamp_degrees()) : kPitchDegrees;
  look_at.set_clamp_pitch_degrees(look.has_clamp_pitch_degrees() ? look.clamp_pitch_degrees()
                                                                 : std::max(pitch, 0.0F));
  look_at.set_max_speed_degrees(look.has_max_speed_degrees() ? look.max_speed_degrees()
                                                             : kSpeedDegrees);
  if (look.has_body_weight()) look_at.set_body_weight(look.body_weight());
  return {"look", ReadPartWeight(look, path, compiler), CompileLookAt(solver, path, compiler)};
}

std::unique_ptr<Solver> GroundHumanoid(const v1::HumanoidIk& humanoid, const Path& path,
                                       Compiler& compiler) {
  std::vector<GroundedLeg> legs;
  const auto add_leg = [&](const v1::HumanoidIk::Part& part, const char* role, const Path& at) {
    const LimbRoles& roles = *FindLimbRoles(role);
    const v1::Limb limb = AsLimb(part, roles).limb();
    std::optional<LimbShape> shape = ReadLimbShape(limb, at, compiler);
    if (!shape) return;
    GroundedLeg leg = {role, *std::move(shape), compiler.roles.Find(roles.toes)};
    leg.inputs = {compiler.Target(limb.target(), at.Field("target"), leg.shape.tip.bone),
                  ReadPartWeight(part, at, compiler)};
    if (!part.pole().empty()) leg.pole = compiler.Target(part.pole(), at.Field("pole"));
    legs.push_back(std::move(leg));
  };
  const std::optional<BoneIndex> hips = compiler.roles.Require("hips", path, compiler.problems());
  add_leg(humanoid.left_foot(), "leftLeg", path.Field("left_foot"));
  add_leg(humanoid.right_foot(), "rightLeg", path.Field("right_foot"));
  compiler.legs += 2;
  if (!hips || legs.size() < 2 ||
      !compiler.problems().WithinLimit(compiler.legs, compiler.limits().legs, "legs", path)) {
    return nullptr;
  }
  return MakeGrounder(humanoid.grounding(), *hips, {}, std::move(legs), path, compiler);
}

}  // namespace

std::unique_ptr<Solver> CompileHumanoid(const v1::Solver& message, const Path& path,
                                        Compiler& compiler) {
  const v1::HumanoidIk& humanoid = message.humanoid();
  std::unique_ptr<Solver> grounder;
  std::vector<BodyPart> parts;
  const auto add_limb = [&](const v1::HumanoidIk::Part& part, const char* role, const char* field) {
    parts.push_back(ReadLimbPart(part, role, path.Field(field), compiler));
  };
  if (humanoid.has_grounding()) {
    grounder = GroundHumanoid(humanoid, path, compiler);
  } else {
    add_limb(humanoid.left_foot(), "leftLeg", "left_foot");
    add_limb(humanoid.right_foot(), "rightLeg", "right_foot");
  }
  parts.push_back(ReadLookPart(humanoid.look(), path.Field("look"), compiler));
  add_limb(humanoid.left_hand(), "leftArm", "left_hand");
  add_limb(humanoid.right_hand(), "rightArm", "right_hand");

  for (const BodyPart& part : parts) {
    if (part.solver == nullptr) return nullptr;
  }
  if (humanoid.has_grounding() && grounder == nullptr) return nullptr;
  return std::make_unique<Humanoid>(std::move(grounder), std::move(parts));
}

}  // namespace sinew

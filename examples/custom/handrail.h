// A custom solver: a hand that slides along a rail, toward the point nearest its shoulder.
#pragma once

#include <algorithm>
#include <optional>

#include "sinew/engine.h"

namespace sinew::examples {

struct Grip {
  double along = -1;  // From 0 at one end of the rail to 1 at the other; -1 before it takes hold.
};

class Handrail final : public CustomSolver<Grip> {
 public:
  explicit Handrail(SolverSetup& setup)
      : arm_(setup.Limb()),
        shoulder_(setup.Bone("root")),
        from_(setup.Slot("from")),
        to_(setup.Slot("to")),
        speed_(setup.Number("speed", setup.Metres(1), {0, 1e6})) {}

  void Solve(Body& body, Grip& grip) const override {
    const std::optional<CustomTarget> from = body.Target(from_);
    const std::optional<CustomTarget> to = body.Target(to_);
    if (!from || !to || Length(to->position - from->position) == 0) {
      grip = {};
      body.Report(v1::SolverDiagnostics::WAITING, "Waiting for both ends of a rail.");
      return;
    }
    const Vec3d rail = to->position - from->position;
    const Vec3d shoulder = body.Bone(shoulder_).translation;
    const double nearest =
        std::clamp(Dot(shoulder - from->position, rail) / Dot(rail, rail), 0., 1.);
    const double stride = speed_ * body.dt() / Length(rail);
    grip.along =
        grip.along < 0 ? nearest : std::clamp(nearest, grip.along - stride, grip.along + stride);
    body.SolveLimb(arm_, {from->position + rail * grip.along});
  }

 private:
  LimbId arm_;
  BoneId shoulder_;
  SlotId from_;
  SlotId to_;
  double speed_;
};

}  // namespace sinew::examples

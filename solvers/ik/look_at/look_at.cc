#include "solvers/ik/look_at/look_at.h"

#include "absl/strings/str_format.h"
#include "solvers/ik/look_at/look_at_kernel.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/report.h"
#include "solvers/ik/role_forms.h"

namespace sinew {
namespace {

class LookAt final : public Solver {
 public:
  LookAt(LinksShape shape, const LookAtSettings& settings, Scratch<TargetRows> target,
         SolverReport report, Compiler& compiler)
      : shape_(std::move(shape)),
        settings_(settings),
        target_(target),
        clamped_(compiler.AddScratch<LaneMask>()),
        report_(std::move(report)) {
    if (!NoticesIdling()) return;
    mode_ = compiler.AddColumn("gaze.mode", ColumnKind::kState, kGazeFresh);
    direction_ = compiler.AddColumn("gaze.direction", ColumnKind::kState, Vec3f{0, 0, 1});
  }

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    std::optional<GazeMemory> memory;
    if (NoticesIdling()) {
      Idle(batch, lanes - batch[target_].is.filled);
      memory.emplace(GazeMemory{batch[mode_], batch[direction_]});
    }
    batch[clamped_] =
        SolveLookAt(shape_, settings_,
                    {batch[target_], weight, batch.dt, memory ? &*memory : nullptr}, batch.pose);
  }

  bool NoticesIdling() const override { return settings_.half_life_seconds > 0; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    for (const size_t lane : lanes) batch[mode_].Set(lane, kGazeIdle);
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = report_.Acted(batch, lane, out);
    report_.Ray(batch, lane, acted ? Ending{1, batch[clamped_].Has(lane)} : Ending{},
                settings_.axis, out);
  }

 private:
  LinksShape shape_;
  LookAtSettings settings_;
  Scratch<TargetRows> target_;
  Scratch<LaneMask> clamped_;
  Column<float> mode_;
  Column<Vec3f> direction_;
  SolverReport report_;
};

// With the wrong axis, the body contorts to obey.
void WarnOfAnotherAxis(const Vec3d& axis, BoneIndex head, const Path& path,
                       const Compiler& compiler) {
  const NamedAxis facing = NoteFacing(head, path, compiler);
  const NamedAxis named = NearestAxis(axis);
  if (named.name == facing.name) return;
  const Vec3d& forward = facing.direction;
  compiler.problems().Warning(
      code::kAxisNotForward, path.Field("axis"),
      absl::StrFormat(
          R"(it looks along %s of %s, but %s faces forward at rest; give {"x": %g, "y": %g, "z": %g})",
          named.name, compiler.QuotedName(head), facing.name, forward.x, forward.y, forward.z));
}

// The direction of up x gaze at rest, in the head's own space.
Vec3d SideOfHead(const Vec3d& axis, BoneIndex head, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  const BonePath path = skeleton.PathTo(head);
  Vec3d side = Cross(compiler.up, skeleton.RestDirectionOutOf(path, axis));
  if (Length(side) < 1e-3) side = Cross(compiler.up, compiler.forward);
  return skeleton.RestDirectionInto(path, side);
}

}  // namespace

std::unique_ptr<Solver> CompileLookAt(const v1::Solver& message, const Path& path,
                                      Compiler& compiler) {
  const std::optional<v1::LookAt> named = WithBonesNamed(message.look_at(), path, compiler);
  if (!named) return nullptr;
  const v1::LookAt& look = *named;
  Problems& problems = compiler.problems();
  const Vec3d axis =
      look.has_axis() ? ReadDirection(look.axis(), path.Field("axis"), problems) : Vec3d{0, 0, 1};
  const double clamp_degrees = ReadNumber(look.has_clamp_degrees() ? look.clamp_degrees() : 90,
                                          {0, 180}, path.Field("clamp_degrees"), problems);
  LookAtSettings settings = {
      .axis = axis.As<float>(),
      .body_weight = ReadFloat(look.has_body_weight() ? look.body_weight() : 0.3, kUnitRange,
                               path.Field("body_weight"), problems),
      .clamp = static_cast<float>(clamp_degrees * kRadiansPerDegree),
      .half_life_seconds = ReadFloat(look.half_life_seconds(), kSecondsRange,
                                     path.Field("half_life_seconds"), problems),
  };
  const std::vector<Joint> joints = ReadJointsDownTo(look.root(), look.tip(), path, compiler);
  const Scratch<TargetRows> target = compiler.Target(look.target(), path.Field("target"));
  if (joints.empty()) return nullptr;
  const BoneIndex head = joints.back().bone;
  std::optional<LinksShape> shape = ReadLinks(joints, head, 1, path, compiler);
  if (!shape) return nullptr;

  WarnOfAnotherAxis(axis, head, path, compiler);
  const Skeleton& skeleton = compiler.skeleton();
  // A mirror above the links turns a cross product round.
  const Vec3d scale = skeleton.RestAlong(shape->above).scale;
  const double handedness = scale.x * scale.y * scale.z < 0 ? -1 : 1;
  settings.side = (SideOfHead(axis, head, compiler) * handedness).As<float>();
  settings.up = skeleton.RestDirectionInto(shape->above, compiler.up).As<float>();
  return std::make_unique<LookAt>(
      *std::move(shape), settings, target,
      SolverReport(joints, head, SlotInWords(look.target()), target, compiler), compiler);
}

}  // namespace sinew

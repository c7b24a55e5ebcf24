#include "solvers/ik/look_at/look_at.h"

#include "absl/strings/str_format.h"
#include "solvers/ik/look_at/look_at_kernel.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/report.h"
#include "solvers/ik/role_forms.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

constexpr double kMostSpeedDegrees = 1e5;

struct GazeLagColumns {
  explicit GazeLagColumns(Compiler& compiler)
      : phase(compiler.AddColumn("gaze.mode", ColumnKind::kState, kGazeFresh)),
        direction(compiler.AddColumn("gaze.direction", ColumnKind::kState, Vec3f{0, 0, 1})) {}

  GazeLagRows In(const BatchView& batch) const { return {batch[phase], batch[direction]}; }

  Column<float> phase;
  Column<Vec3f> direction;
};

struct GazeMotionColumns {
  // In radians, and in radians a second. A parallax is the difference of two turns.
  static constexpr Range kTurns = {-8, 8};
  static constexpr Range kVelocities = {-1e4, 1e4};

  explicit GazeMotionColumns(Compiler& compiler)
      : phase(compiler.AddColumn("gaze.phase", ColumnKind::kState, kGazeFresh,
                                 Range{kGazeFresh, kGazeReturning})),
        turn(Declare("gaze.turn", kTurns, compiler)),
        velocity(Declare("gaze.velocity", kVelocities, compiler)),
        target(compiler.AddColumn("gaze.target", ColumnKind::kState, Vec3f{})),
        goal(Declare("gaze.goal", kTurns, compiler)),
        goal_velocity(Declare("gaze.goal_velocity", kVelocities, compiler)),
        parallax(Declare("gaze.parallax", kTurns, compiler)) {}

  static Column<YawPitchf> Declare(const char* name, const Range& range, Compiler& compiler) {
    return compiler.AddColumn(name, ColumnKind::kState, YawPitchf{}, range);
  }

  GazeMotionRows In(const BatchView& batch) const {
    return {batch[phase], batch[turn],          batch[velocity], batch[target],
            batch[goal],  batch[goal_velocity], batch[parallax]};
  }

  Column<float> phase;
  Column<YawPitchf> turn;
  Column<YawPitchf> velocity;
  Column<Vec3f> target;
  Column<YawPitchf> goal;
  Column<YawPitchf> goal_velocity;
  Column<YawPitchf> parallax;
};

class LookAt final : public Solver {
 public:
  LookAt(LinksShape shape, const LookAtSettings& settings, Scratch<TargetRows> target,
         SolverReport report, Compiler& compiler)
      : shape_(std::move(shape)),
        settings_(settings),
        target_(target),
        ending_(compiler.AddScratch<LookAtEnding>()),
        report_(std::move(report)) {
    if (settings.half_life_seconds > 0) lag_.emplace(compiler);
    if (settings.max_speed > 0) motion_.emplace(compiler);
  }

  void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const override {
    const auto lag = lag_ ? std::optional(lag_->In(batch)) : std::nullopt;
    const auto motion = motion_ ? std::optional(motion_->In(batch)) : std::nullopt;
    const TargetRows& target = batch[target_];
    batch[ending_] = SolveLookAt(
        shape_, settings_,
        {target, weight, batch.dt, lag ? &*lag : nullptr, motion ? &*motion : nullptr}, batch.pose);
    if (lag) MarkIdle(lanes - target.is.filled, lag->phase);
    Idle(batch, lanes - batch[ending_].acted);
  }

  bool NoticesIdling() const override { return lag_ || motion_; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    if (lag_) MarkIdle(lanes, batch[lag_->phase]);
    if (motion_) MarkIdle(lanes, batch[motion_->phase]);
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    Ending ending;
    if (report_.Acted(batch, lane, out)) {
      ending = {.iterations = 1,
                .clamped = batch[ending_].clamped.Has(lane),
                .paced = batch[ending_].turning.Has(lane)};
    }
    report_.Ray(batch, lane, ending, settings_.axis, out);
  }

 private:
  static void MarkIdle(LaneMask lanes, Rows<float>& phase) {
    for (const size_t lane : lanes) phase.Set(lane, kGazeIdle);
  }

  LinksShape shape_;
  LookAtSettings settings_;
  Scratch<TargetRows> target_;
  Scratch<LookAtEnding> ending_;
  std::optional<GazeLagColumns> lag_;
  std::optional<GazeMotionColumns> motion_;
  SolverReport report_;
};

AngleLimit LimitOf(double degrees) {
  const double radians = degrees * kRadiansPerDegree;
  const double half_sine = AboutAxis({1, 0, 0}, radians).x;
  return {static_cast<float>(radians), static_cast<float>(1 - 2 * half_sine * half_sine)};
}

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
  const double clamp_pitch_degrees =
      ReadNumber(look.has_clamp_pitch_degrees() ? look.clamp_pitch_degrees() : clamp_degrees,
                 {0, 180}, path.Field("clamp_pitch_degrees"), problems);
  const double max_speed_degrees = ReadNumber(look.max_speed_degrees(), {0, kMostSpeedDegrees},
                                              path.Field("max_speed_degrees"), problems);
  LookAtSettings settings = {
      .axis = axis.As<float>(),
      .up = compiler.up.As<float>(),
      .body_weight = ReadFloat(look.has_body_weight() ? look.body_weight() : 0.3, kUnitRange,
                               path.Field("body_weight"), problems),
      .yaw = LimitOf(clamp_degrees),
      .pitch = LimitOf(clamp_pitch_degrees),
      .half_life_seconds = ReadFloat(look.half_life_seconds(), kSecondsRange,
                                     path.Field("half_life_seconds"), problems),
      .max_speed = static_cast<float>(max_speed_degrees * kRadiansPerDegree),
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
  return std::make_unique<LookAt>(
      *std::move(shape), settings, target,
      SolverReport(joints, head, SlotInWords(look.target()), target, compiler), compiler);
}

}  // namespace sinew

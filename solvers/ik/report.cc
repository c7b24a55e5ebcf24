#include "solvers/ik/report.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "solvers/base/text.h"
#include "solvers/math/series.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

using Diagnostics = v1::SolverDiagnostics;

float ReportedLength(double length) {
  return static_cast<float>(std::min(length, kFloatRange.max));
}

// The outcomes that need no numbers. False if there is more to say.
bool ConcludeIfOffOrArrived(Diagnostics& out) {
  if (out.applied_weight() > 0 && !out.arrived()) return false;
  const bool off = out.applied_weight() == 0;
  out.set_outcome(off ? Diagnostics::OFF : Diagnostics::ARRIVED);
  out.mutable_status()->append(off ? "Off: its weight is 0." : "Arrived.");
  return true;
}

void ConcludeShort(const Ending& ending, double left, const char* unit, Diagnostics& out) {
  std::string* status = out.mutable_status();
  absl::StrAppendFormat(status, "Ends %.4g%s short", left, unit);
  if (ending.too_near) {
    out.set_outcome(Diagnostics::OUT_OF_REACH);
    status->append(": the target is too near, or too far to one side, to aim at.");
  } else if (ending.clamped) {
    out.set_outcome(Diagnostics::LIMITED);
    status->append(", against a limit.");
  } else if (ending.stalled) {
    out.set_outcome(Diagnostics::STALLED);
    status->append(": its joints cannot bring it closer from here.");
  } else if (ending.out_of_sweeps) {
    out.set_outcome(Diagnostics::OUT_OF_ITERATIONS);
    absl::StrAppendFormat(status, " after all %d of its sweeps.", ending.iterations);
  } else if (ending.paced) {
    out.set_outcome(Diagnostics::PARTIAL);
    status->append(": its joints may move no farther in one tick.");
  } else {
    out.set_outcome(Diagnostics::PARTIAL);
    absl::StrAppendFormat(status, ", at weight %.3g.", out.applied_weight());
  }
}

void ConcludeAngle(const Ending& ending, double left, double tolerance, Diagnostics& out) {
  out.set_degrees_left(static_cast<float>(left));
  out.set_arrived(left <= tolerance);
  if (!ConcludeIfOffOrArrived(out)) ConcludeShort(ending, left, " degrees", out);
}

}  // namespace

struct SolverReport::Measures {
  // A bone's axes and origin, in world axes and units but measured from the root's position.
  struct Affine {
    Vec3d Vector(const Vec3d& v) const { return x * v.x + y * v.y + z * v.z; }

    Affine Then(const Transformd& local) const {
      const auto axis = [&](const Vec3d& v) {
        return Vector(Rotate(local.rotation, local.scale * v));
      };
      return {axis({1, 0, 0}), axis({0, 1, 0}), axis({0, 0, 1}),
              origin + Vector(local.translation)};
    }

    Vec3d x = {1, 0, 0};
    Vec3d y = {0, 1, 0};
    Vec3d z = {0, 0, 1};
    Vec3d origin;
  };

  void SetGoal(const Vec3d& point, Diagnostics& out) {
    goal = point;
    distance = Length(goal - first);
    out.set_target_distance(ReportedLength(distance));
  }

  Vec3d first;  // The first joint.
  Affine end;
  Vec3d goal;
  double distance = 0;  // From the first joint to the goal.
  double reach = 0;     // With as far as each slide could go from where it is.
  double longest_link = 0;
};

Ending Ending::Of(const SweepReport& report, size_t lane) {
  return {.iterations = static_cast<uint32_t>(report.sweeps.Get(lane)),
          .clamped = report.clamped.Has(lane),
          .stalled = report.stalled.Has(lane),
          .out_of_sweeps = report.out_of_sweeps.Has(lane),
          .paced = report.paced.Has(lane),
          .restarts = static_cast<uint32_t>(report.restarts.Get(lane))};
}

std::string SlotInWords(const std::string& slot) { return "slot " + Quoted(slot); }

SolverReport::SolverReport(const std::vector<Joint>& joints, BoneIndex end, std::string goal,
                           Scratch<TargetRows> target, Compiler& compiler,
                           std::span<const Motor> motors)
    : to_end_(compiler.Read(end)), goal_(std::move(goal)), target_(target) {
  const auto add_dial = [&](const Joint& joint) {
    dials_.push_back({compiler.schema().bone_names[Number(joint.bone)], joint.slides,
                      JointGauge(joint, compiler)});
  };
  for (const Joint& joint : joints) {
    joints_.push_back(joint.bone);
    if (joint.hinged) add_dial(joint);
  }
  for (const Motor& motor : motors) {
    if (std::ranges::count(joints_, motor.joint.bone) == 0) add_dial(motor.joint);
    for (const Joint& joint : joints) {
      if (!joint.slides || joint.leader.value_or(joint.bone) != motor.joint.bone) continue;
      slides_.push_back(
          {joint, {joint.gearing.Of(motor.joint.low), joint.gearing.Of(motor.joint.high)}});
    }
  }
}

void SolverReport::ReadDials(const BatchView& batch, size_t lane, Diagnostics& out) const {
  for (const Dial& dial : dials_) {
    Rows<float> coordinates;
    dial.gauge.Read(batch, coordinates);
    v1::JointAngle& angle = *out.add_joint_angles();
    angle.set_bone(dial.bone);
    if (dial.slides) {
      angle.set_distance(coordinates.Get(lane));
    } else {
      angle.set_degrees(static_cast<float>(coordinates.Get(lane) / kRadiansPerDegree));
    }
  }
}

bool SolverReport::Acted(const BatchView& batch, size_t lane, const Diagnostics& out) const {
  return out.applied_weight() > 0 && batch[target_].is.filled.Has(lane);
}

bool SolverReport::Begin(const BatchView& batch, size_t lane, const Ending& ending,
                         Measures& measures, Diagnostics& out) const {
  Transformd root = batch.root.Get(lane);
  root.translation = {};
  Measures::Affine frame = Measures::Affine().Then(root);
  Vec3d last;
  size_t joints_passed = 0;
  uint32_t bone_count = 0;
  for (const BoneIndex bone : to_end_) {
    const Transformd local = LocalTransform(batch.pose, bone, lane);
    for (const auto& [slide, travel] : slides_) {
      if (slide.bone != bone) continue;
      const Vec3d rail = slide.rail.As<double>();
      const double at = Dot(local.translation - slide.origin.As<double>(), rail);
      const double farthest = std::max(std::abs(travel.min - at), std::abs(travel.max - at));
      measures.reach += farthest * Length(frame.Vector(rail));
    }
    frame = frame.Then(local);
    const bool is_joint = joints_passed < joints_.size() && joints_[joints_passed] == bone;
    if (is_joint && joints_passed++ == 0) measures.first = last = frame.origin;
    if (joints_passed > 0) ++bone_count;
    if (!is_joint && bone != to_end_.back()) continue;
    const double link = Length(frame.origin - std::exchange(last, frame.origin));
    measures.reach += link;
    measures.longest_link = std::max(measures.longest_link, link);
  }
  measures.end = frame;
  ReadDials(batch, lane, out);

  const TargetRows& target = batch[target_];
  out.set_bone_count(bone_count);
  out.set_reach(ReportedLength(measures.reach));
  out.set_ready(target.is.filled.Has(lane));
  out.set_arrived(false);
  out.set_clamped(ending.clamped);
  out.set_iterations(ending.iterations);
  if (!out.ready()) {
    out.set_outcome(Diagnostics::WAITING);
    absl::StrAppendFormat(
        out.mutable_status(), "Waiting for %s in %s.",
        target.is.anchored.Has(lane) ? "the entity or session of the target" : "a target", goal_);
    return false;
  }
  measures.SetGoal(target.OffsetFromRoot(batch.root, lane), out);
  return true;
}

void SolverReport::Reach(const BatchView& batch, size_t lane, const Ending& ending,
                         double tolerance, Diagnostics& out) const {
  Measures measures;
  if (Begin(batch, lane, ending, measures, out)) ConcludeReach(ending, measures, tolerance, out);
}

void SolverReport::ReachPose(const BatchView& batch, size_t lane, const Ending& ending,
                             double tolerance, double tolerance_degrees,
                             const std::optional<Vec3f>& axis, Diagnostics& out) const {
  Measures measures;
  if (!Begin(batch, lane, ending, measures, out)) return;
  const TargetRows& target = batch[target_];
  if (!target.is.has_rotation.Has(lane)) return ConcludeReach(ending, measures, tolerance, out);

  Transformd end;
  for (size_t i = to_end_.size(); i-- > 0;) {
    end = Compose(LocalTransform(batch.pose, to_end_[i], lane), end);
  }
  const Quatd turn = Inverse(end.rotation) * target.rotation.Get(lane).As<double>();
  const Vec3d direction = axis ? end.scale * axis->As<double>() : Vec3d{};
  const double degrees =
      axis ? DegreesBetween(direction, Rotate(turn, direction))
           : 2 * DegreesBetween({1, 0, 0}, {std::abs(turn.w), Length({turn.x, turn.y, turn.z}), 0});
  const double distance = Length(measures.goal - measures.end.origin);
  if (distance <= tolerance) {
    out.set_distance_left(ReportedLength(distance));
    ConcludeAngle(ending, degrees, tolerance_degrees, out);
  } else {
    out.set_degrees_left(static_cast<float>(degrees));
    ConcludeReach(ending, measures, tolerance, out);
  }
}

void SolverReport::ReachPoint(const BatchView& batch, size_t lane, const Ending& ending,
                              const Vec3d& point, double tolerance, Diagnostics& out) const {
  Measures measures;
  if (!Begin(batch, lane, ending, measures, out)) return;
  measures.SetGoal(point, out);
  ConcludeReach(ending, measures, tolerance, out);
}

void SolverReport::ConcludeReach(const Ending& ending, const Measures& measures, double tolerance,
                                 Diagnostics& out) {
  const double left = Length(measures.goal - measures.end.origin);
  out.set_distance_left(ReportedLength(left));
  out.set_arrived(left <= tolerance);
  if (ConcludeIfOffOrArrived(out)) return;

  const double least_reach = 2 * measures.longest_link - measures.reach;
  if (measures.distance <= measures.reach && measures.distance >= least_reach) {
    ConcludeShort(ending, left, "", out);
    return;
  }
  const bool too_far = measures.distance > measures.reach;
  out.set_outcome(Diagnostics::OUT_OF_REACH);
  absl::StrAppendFormat(out.mutable_status(),
                        "Out of reach: the target is %.4g away and the %s %.4g.", measures.distance,
                        too_far ? "reach is" : "bones fold only to",
                        too_far ? measures.reach : least_reach);
}

void SolverReport::Ray(const BatchView& batch, size_t lane, const Ending& ending, const Vec3f& axis,
                       Diagnostics& out) const {
  Measures measures;
  if (!Begin(batch, lane, ending, measures, out)) return;
  const double left =
      DegreesBetween(measures.end.Vector(axis.As<double>()), measures.goal - measures.end.origin);
  ConcludeAngle(ending, left, kAimedDegrees, out);
}

void SolverReport::Angle(const BatchView& batch, size_t lane, const Ending& ending, double degrees,
                         double tolerance, Diagnostics& out) const {
  Measures measures;
  if (Begin(batch, lane, ending, measures, out)) ConcludeAngle(ending, degrees, tolerance, out);
}

}  // namespace sinew

#include "solvers/authoring/guard_fit.h"

#include <algorithm>
#include <cmath>

#include "solvers/authoring/rotation_fit.h"
#include "solvers/guard/guard_anatomy.h"
#include "solvers/guard/guard_kernel.h"
#include "solvers/math/float_mode.h"
#include "solvers/rig/read_skeleton.h"
#include "solvers/rig/rig.h"

namespace sinew {
namespace {

// A slower limit would flag a cross-fade: this is half a turn in one of the default length.
constexpr double kLeastDegreesPerSecond = 900;
constexpr double kLeastJumpDegrees = 0.5;

// Away from 0, to four digits, so that the file can be read.
double RoundedOutward(double value) {
  if (std::abs(value) < 1e-12) return 0;
  double scale = 1;
  while (std::abs(value) * scale < 1000) scale *= 10;
  return std::copysign(std::min(std::ceil(std::abs(value) * scale) / scale, kPositionRange.max),
                       value);
}

v1::Guard::Box FitBox(const BoneMotion& motion, Part part, const Vec3d& rest, double length,
                      const GuardFit& fit) {
  const Extremes at_rest(rest.As<float>());
  Extremes seen = at_rest;
  motion.ForEachSpan<Vec3f>(part, [&](const auto& span) { seen.Take(span.values); });
  std::array<double, 3> min{};
  std::array<double, 3> max{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const double low = seen.low[axis];
    const double high = seen.high[axis];
    const double margin = fit.margin_share * std::max(length, high - low);
    min[axis] = RoundedOutward(low - at_rest.low[axis] - margin);
    max[axis] = RoundedOutward(high - at_rest.low[axis] + margin);
  }
  v1::Guard::Box box;
  Write({min[0], min[1], min[2]}, *box.mutable_min());
  Write({max[0], max[1], max[2]}, *box.mutable_max());
  return box;
}

// Exporters leave noise in scales, which the guard's tolerance covers.
bool IsNoise(const v1::Guard::Box& box, const Vec3d& rest) {
  const Range noise = {-1e-4 * Length(rest), 1e-4 * Length(rest)};
  return noise.Holds(Vec3d{box.min().x(), box.min().y(), box.min().z()}) &&
         noise.Holds(Vec3d{box.max().x(), box.max().y(), box.max().z()});
}

// 0, which is no limit, if the bone jumps from one rotation to another.
float FitTurnSpeed(const BoneMotion& motion, const GuardFit& fit) {
  double fastest = 0;
  bool jumps = false;
  Quatf last;
  motion.ForEachSpan<Quatf>(Part::kRotation, [&](const auto& span) {
    Rows<Quatf> before;
    for (size_t i = 0; i < 4; ++i) std::copy_n(span.values.row[i], kLanes - 1, before.row[i] + 1);
    before.Set(0, span.starts_clip ? span.values.Get(0) : last);
    last = span.values.Get(kLanes - 1);
    Rows<float> turns;
    MeasureTurn(before, span.values, turns);
    jumps |= turns.row[0][0] > kLeastJumpDegrees * kRadiansPerDegree;
    for (size_t lane = 1; lane < kLanes; ++lane) {
      const double seconds = span.seconds.row[0][lane] - span.seconds.row[0][lane - 1];
      if (seconds > 0 && turns.row[0][lane] > fastest * seconds) {
        fastest = turns.row[0][lane] / seconds;
      }
    }
  });
  const double degrees = std::ceil(fastest / kRadiansPerDegree * fit.speed_factor);
  return jumps || degrees > 1e9 ? 0 : static_cast<float>(std::max(degrees, kLeastDegreesPerSecond));
}

v1::Guard::Bone FitBone(BoneIndex bone, const BoneMotion& motion, const GuardFit& fit,
                        const Compiler& compiler) {
  const Transformd& rest = compiler.skeleton().rest(bone);
  v1::Guard::Bone limits;
  limits.set_bone(compiler.schema().bone_names[Number(bone)]);
  *limits.mutable_rotation() =
      FitRotation(motion, compiler.joints[Number(bone)], compiler.skeleton(), fit.margin_degrees);
  *limits.mutable_translation() =
      FitBox(motion, Part::kTranslation, rest.translation, Length(rest.translation), fit);
  const v1::Guard::Box scale = FitBox(motion, Part::kScale, rest.scale, 0, fit);
  if (!IsNoise(scale, rest.scale)) *limits.mutable_scale() = scale;
  limits.set_max_degrees_per_second(FitTurnSpeed(motion, fit));
  return limits;
}

std::vector<const Clip*> ChooseClips(const ClipLibrary& library, const GuardFit& fit,
                                     Problems& problems) {
  const Path top;
  std::vector<const Clip*> clips;
  for (const std::string& name : fit.clips) {
    clips.push_back(library.Resolve(name, top.Field("clips"), problems));
  }
  if (fit.clips.empty()) {
    for (const Clip& clip : library.clips()) clips.push_back(&clip);
  }
  return clips;
}

}  // namespace

std::optional<v1::Guard> FitGuard(const v1::Rig& rig, const GuardFit& fit, const Limits& limits,
                                  Problems& problems) {
  const StandardFloatMode float_mode;
  const Path top;
  const uint64_t errors = problems.error_count();
  ReadNumber(fit.margin_degrees, {0, 180}, top.Field("margin_degrees"), problems);
  ReadNumber(fit.margin_share, {0, 1000}, top.Field("margin_share"), problems);
  ReadNumber(fit.speed_factor, {1, 1000}, top.Field("speed_factor"), problems);
  if (!CountsAreWithinLimits(rig, top, limits, problems)) return std::nullopt;

  Schema schema;
  const RigOptions options = {.limits = limits};
  Compiler compiler(schema, ReadSkeleton(rig, top, limits, problems, schema), options, problems);
  ReadBody(rig, top, compiler);
  const ClipLibrary library(rig, top, compiler);
  const std::vector<const Clip*> clips = ChooseClips(library, fit, problems);
  if (problems.error_count() > errors) return std::nullopt;

  v1::Guard guard = rig.guard();
  guard.clear_bones();
  if (clips.empty()) {
    for (v1::Guard::Bone& bone : DefaultBoneLimits(compiler)) *guard.add_bones() = std::move(bone);
    return guard;
  }
  for (size_t i = 0; i < schema.skeleton.bone_count(); ++i) {
    const auto bone = static_cast<BoneIndex>(i);
    *guard.add_bones() = FitBone(bone, BoneMotion(bone, library, clips), fit, compiler);
  }
  return guard;
}

}  // namespace sinew

#include "solvers/authoring/guard_fit.h"

#include <cmath>

#include "solvers/guard/learning/learned_body.h"
#include "solvers/guard/learning/learned_bones.h"
#include "solvers/math/float_mode.h"
#include "solvers/rig/read_skeleton.h"
#include "solvers/rig/rig.h"

namespace sinew {
namespace {

// Rounds lengths to some four digits of the body's height, so that the file can be read.
class BodyWriter {
 public:
  explicit BodyWriter(const BodyShape& shape) {
    while (shape.height * scale_ < 1000) scale_ *= 10;
  }

  v1::Guard::Body ToMessage(const BodyLimits& limits) const {
    v1::Guard::Body body;
    WriteEnvelope(limits.lasting, *body.mutable_lasting());
    WriteEnvelope(limits.brief, *body.mutable_brief());
    body.set_brief_seconds(static_cast<float>(std::ceil(limits.brief_seconds * 100) / 100));
    body.set_max_speed(static_cast<float>(Rounded(limits.max_speed)));
    body.set_max_degrees_per_second(static_cast<float>(std::ceil(limits.max_degrees_per_second)));
    body.set_max_twist_degrees(static_cast<float>(std::ceil(limits.max_twist_degrees)));
    return body;
  }

 private:
  double Rounded(double length) const { return std::round(length * scale_) / scale_ + 0.0; }

  void WriteRegion(const RegionLimits& region, v1::Guard::Region& out) const {
    for (const Vec3d& point : region.points) {
      Write({Rounded(point.x), Rounded(point.y), Rounded(point.z)}, *out.add_points());
    }
    out.set_margin(static_cast<float>(Rounded(region.margin)));
    out.set_min_height(static_cast<float>(Rounded(region.min_height)));
  }

  void WriteEnvelope(const EnvelopeLimits& envelope, v1::Guard::Envelope& out) const {
    WriteRegion(envelope.hips, *out.mutable_hips());
    WriteRegion(envelope.head, *out.mutable_head());
    out.set_max_lean_degrees(static_cast<float>(std::ceil(envelope.max_lean_degrees)));
  }

  double scale_ = 1;
};

}  // namespace

std::optional<v1::Guard> FitGuard(const v1::Rig& rig, const GuardFit& fit, const Limits& limits,
                                  Problems& problems) {
  const StandardFloatMode float_mode;
  const Path top;
  const uint64_t errors = problems.error_count();
  ReadNumber(fit.margin_degrees.value_or(0), {0, 180}, top.Field("margin_degrees"), problems);
  ReadNumber(fit.margin_share.value_or(0), {0, 1000}, top.Field("margin_share"), problems);
  ReadNumber(fit.speed_factor, {1, 1000}, top.Field("speed_factor"), problems);
  if (!CountsAreWithinLimits(rig, top, limits, problems)) return std::nullopt;

  Schema schema;
  const RigOptions options = {.limits = limits};
  Compiler compiler(schema, ReadSkeleton(rig, top, limits, problems, schema), options, problems);
  ReadBody(rig, top, compiler);
  const ClipLibrary library(rig, top, compiler);
  std::vector<const Clip*> clips;
  for (const std::string& name : fit.clips) {
    clips.push_back(library.Resolve(name, top.Field("clips"), problems));
  }
  if (clips.empty()) clips = AllClips(library);
  if (problems.error_count() > errors) return std::nullopt;

  const Margins margins = {fit.margin_degrees, fit.margin_share, fit.speed_factor};
  const std::optional<BodyShape> shape = BodyShape::Of(compiler);
  v1::Guard guard = rig.guard();
  guard.clear_bones();
  for (v1::Guard::Bone& bone : LearnBones(library, clips, shape, margins, compiler)) {
    if (guard.has_max_degrees_per_second()) bone.clear_max_degrees_per_second();
    *guard.add_bones() = std::move(bone);
  }
  if (!shape) return guard;

  // The body's limits judge the hips.
  v1::Guard::Bone& hips = *guard.mutable_bones(static_cast<int>(shape->to_hips.back()));
  hips.clear_translation();
  hips.clear_max_degrees_per_second();
  const BodyLearner learner(*shape, library, margins, compiler);
  const BodyWriter writer(*shape);
  *guard.mutable_body() = writer.ToMessage(learner.ForAnyStance(clips));
  const Path at = top.Field("guard");
  for (int i = 0; i < guard.stances_size() && !clips.empty(); ++i) {
    v1::Guard::Stance& stance = *guard.mutable_stances(i);
    *stance.mutable_body() =
        writer.ToMessage(learner.ForStance(stance, at.Item("stances", i), problems));
  }
  if (problems.error_count() > errors) return std::nullopt;
  return guard;
}

}  // namespace sinew

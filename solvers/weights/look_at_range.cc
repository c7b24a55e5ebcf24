#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/weights/normalize_by.h"
#include "solvers/weights/processors.h"
#include "solvers/weights/weight_kernel.h"

namespace sinew {
namespace {

class LookAtRange final : public Processor {
 public:
  LookAtRange(std::string label, const AimRange& range, std::optional<uint64_t> up_vector,
              AimerReader aimer)
      : Processor({.label = std::move(label), .caps = true}),
        range_(range),
        up_vector_(up_vector),
        aimer_(std::move(aimer)) {}

  void Evaluate(BatchView& batch, LaneMask, const Rows<float>&,
                Rows<float>& result) const override {
    AimRange range = range_;
    if (const Vec3d* up = up_vector_ ? batch.anchors.FindVector(*up_vector_) : nullptr) {
      range.up = up->As<float>();
    }
    AimRows aim;
    aimer_.Read(batch, aim);
    if (range.max_degrees == 0 || aim.point.is.filled.none()) {
      result.Fill(1);
    } else {
      WithinRange(range, batch.root, aim.direction, result);
    }
    Assign(LaneMask::All() - aim.point.is.filled, 0, result);
  }

 private:
  AimRange range_;
  std::optional<uint64_t> up_vector_;
  AimerReader aimer_;
};

AimRange ReadAngles(const v1::WeightProcessor::LookAtRange& settings, const Path& path,
                    Problems& problems) {
  constexpr Range kLimitRange = {0, 360};
  const uint64_t errors = problems.error_count();
  const AimRange range = {
      ReadFloat(settings.min_degrees(), kLimitRange, path.Field("min_degrees"), problems),
      ReadFloat(settings.max_degrees(), kLimitRange, path.Field("max_degrees"), problems),
      ReadFloat(settings.offset_degrees(), kDegreesRange, path.Field("offset_degrees"), problems)};
  if (range.min_degrees > range.max_degrees && problems.error_count() == errors) {
    problems.Error(code::kOutOfRange, path.Field("min_degrees"),
                   absl::StrCat(range.min_degrees, " is above max_degrees, which is ",
                                range.max_degrees, "; lower it, or raise that"));
  }
  return range;
}

}  // namespace

std::unique_ptr<Processor> CompileLookAtRange(const v1::WeightProcessor& message, const Path& path,
                                              Compiler& compiler) {
  using Settings = v1::WeightProcessor::LookAtRange;
  const Settings& settings = message.look_at_range();
  Problems& problems = compiler.problems();
  AimRange range = ReadAngles(settings, path, problems);
  range.forward = compiler.forward.As<float>();
  range.up = compiler.options().world_up.As<float>();

  std::string label = range.max_degrees == 0 ? "Aim in any direction"
                                             : absl::StrCat("Aim within ", range.min_degrees,
                                                            " to ", range.max_degrees, " degrees");
  if (range.offset_degrees != 0) absl::StrAppend(&label, ", offset by ", range.offset_degrees);
  std::optional<uint64_t> up_vector;
  if (settings.up_case() == Settings::kCharacterUp) {
    range.up =
        ReadDirection(settings.character_up(), path.Field("character_up"), problems).As<float>();
    range.up_in_character = true;
    label += ", about the character's up";
  } else if (settings.up_case() == Settings::kUpVector) {
    CheckName(settings.up_vector(), compiler.limits(), path.Field("up_vector"), problems);
    up_vector = NameHash(settings.up_vector());
    absl::StrAppend(&label, ", about ", settings.up_vector());
  }
  range.normalize_by = ReadNormalizeBy(settings, path, problems, label);
  return std::make_unique<LookAtRange>(label, range, up_vector, compiler.Aimer());
}

}  // namespace sinew

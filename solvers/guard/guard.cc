#include "solvers/guard/guard.h"

#include <algorithm>
#include <bit>

#include "solvers/guard/guard_stages.h"

namespace sinew {
namespace {

static_assert(kGuardRuleSlots == v1::Violation::Rule_ARRAYSIZE);

// Reports the inputs that were sent a bad number. They have kept their last values already.
class BadNumberReport final : public GuardStage {
 public:
  BadNumberReport(const GuardRules& rules, Compiler& compiler) : GuardStage(rules) {
    Schema& schema = compiler.schema();
    columns_.bones = static_cast<uint32_t>(schema.skeleton.bone_count());
    columns_.slots = static_cast<uint32_t>(schema.slots.size());
    columns_.words = schema.layout.AddWords(compiler.scope + "bad_numbers", ColumnKind::kDerived,
                                            std::vector<uint32_t>(WordCount()));
    schema.bad_numbers = columns_;
  }

  void Run(BatchView& batch) const override {
    for (uint32_t word = 0; word < WordCount(); ++word) {
      Rows<uint32_t>& marks = batch[columns_.words[word]];
      for (const size_t lane : LanesWithBits(marks, ~0U) & batch.live) {
        for (uint32_t bits = marks.Get(lane); bits != 0; bits &= bits - 1) {
          const uint32_t input = 32 * word + static_cast<uint32_t>(std::countr_zero(bits));
          rules().Report(GuardRule::kBadNumber, SubjectOf(input), lane, 1, batch);
        }
        marks.Set(lane, 0);
      }
    }
  }

 private:
  uint32_t WordCount() const { return columns_.OfAimer() / 32 + 1; }

  Finding::Subject SubjectOf(uint32_t input) const {
    if (input < columns_.bones) return SubjectBone(static_cast<BoneIndex>(input));
    return input < columns_.OfAimer() ? SubjectSlot(input - columns_.bones) : Finding::Subject();
  }

  BadNumberColumns columns_;
};

bool ChangesPoses(const GuardSettings& settings) {
  using enum GuardRule;
  const auto corrects = [&](GuardRule rule) { return settings.rules.Corrects(rule); };
  return settings.interpolation_seconds > 0 ||
         std::ranges::any_of(std::array{kStretch, kScale, kJoint, kTurnSpeed}, corrects) ||
         (settings.body &&
          std::ranges::any_of(std::array{kPlace, kLean, kTwist, kBodySpeed, kSpin}, corrects));
}

}  // namespace

GuardStages CompileGuard(const v1::Guard& message, const Path& path, Compiler& compiler) {
  const GuardSettings settings = ReadGuard(message, path, compiler);
  compiler.scope = "guard.";
  compiler.schema().corrects_pose = ChangesPoses(settings);
  GuardStages stages;
  if (settings.root_speed > 0) {
    stages.root = std::make_unique<RootGuard>(settings.rules, settings.root_speed, compiler);
  }
  stages.pose.push_back(std::make_unique<BadNumberReport>(settings.rules, compiler));
  stages.pose.push_back(CompileBoneGuard(settings, compiler));
  if (settings.body) stages.pose.push_back(CompileBodyGuard(settings, compiler));
  if (settings.interpolation_seconds > 0) {
    stages.pose.push_back(CompilePoseInterpolation(settings, compiler));
  }
  stages.targets = CompileTargetGuard(settings, compiler);
  return stages;
}

}  // namespace sinew

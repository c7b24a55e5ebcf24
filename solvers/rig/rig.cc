#include "solvers/rig/rig.h"

#include <algorithm>
#include <functional>
#include <iterator>

#include "solvers/animation/animator.h"
#include "solvers/animation/read_skins.h"
#include "solvers/base/host.h"
#include "solvers/base/negative_zero.h"
#include "solvers/core/joints.h"
#include "solvers/core/mechanism.h"
#include "solvers/guard/guard.h"
#include "solvers/ik/arm/twist_bones.h"
#include "solvers/ik/walking/read_locomotion.h"
#include "solvers/math/float_mode.h"
#include "solvers/rig/read_inputs.h"
#include "solvers/rig/read_skeleton.h"
#include "solvers/rig/read_slots.h"
#include "solvers/rig/unknown_content.h"
#include "solvers/weights/ik_set.h"

namespace sinew {
namespace {

void CheckAnimationCounts(const v1::Rig& rig, const Path& path, const Limits& limits,
                          Problems& problems) {
  const auto check = [&](int64_t count, uint64_t limit, std::string_view name, const Path& at) {
    problems.WithinLimit(static_cast<uint64_t>(count), limit, name, at);
  };
  const v1::Animator& animator = rig.animator();
  const Path at = path.Field("animator");
  check(rig.clips_size(), limits.clips, "clips", path.Field("clips"));
  check(animator.states_size(), limits.states, "states", at.Field("states"));
  check(animator.layers_size(), limits.layers, "layers", at.Field("layers"));
  int64_t transitions = 0;
  for (const auto& transition : animator.transitions())
    transitions += 1 + transition.conditions_size();
  check(transitions, limits.transitions, "transitions", at.Field("transitions"));
  for (int i = 0; i < animator.states_size(); ++i) {
    check(animator.states(i).blend().points_size(),
          std::min<uint64_t>(limits.blend_points, State::kMostPoints), "blend_points",
          at.Item("states", i));
  }
}

// One column for each bone and socket, in order, starting at its rest value.
template <typename Value, typename Part>
Column<Value> DeclarePosePart(const std::string& name, Part Transformd::* part, ColumnKind kind,
                              std::optional<Range> range, Schema& schema) {
  const auto first = static_cast<uint32_t>(schema.layout.initial().size());
  for (size_t i = 0; i < schema.skeleton.node_count(); ++i) {
    const Part& rest = schema.skeleton.rest(static_cast<BoneIndex>(i)).*part;
    schema.layout.Add(ColumnKey("bone", schema.point_names[i]) + name, kind,
                      rest.template As<float>(), range);
  }
  return {first};
}

void DeclareRotations(const std::string& name, Schema& schema, PoseColumns& pose) {
  pose.layout = &schema.layout;
  pose.rotations = DeclarePosePart<Quatf>(name + ".rotation", &Transformd::rotation,
                                          ColumnKind::kSetting, std::nullopt, schema);
}

// These come last. Few clients stream them, and the output's are the input's unless a stage changes
// them, so most batches do without.
void DeclareTranslationsAndScales(bool guarded, Schema& schema) {
  const auto translations = [&](const std::string& name) {
    return DeclarePosePart<Vec3f>(name + ".translation", &Transformd::translation,
                                  ColumnKind::kSetting, kPositionRange, schema);
  };
  const auto scales = [&](const std::string& name, ColumnKind kind, const Range& range) {
    return DeclarePosePart<Vec3f>(name + ".scale", &Transformd::scale, kind, range, schema);
  };
  const ClipLibrary& clips = schema.animator->clips();
  const bool rescales = guarded || !schema.rescaled_bones.empty() || clips.Moves(Part::kScale);
  const bool shifts = rescales || !schema.shifted_bones.empty() || clips.Moves(Part::kTranslation);
  if (!shifts) schema.layout.BeginRare();
  schema.output.translations = translations("output");
  if (shifts && !rescales) schema.layout.BeginRare();
  // Scales that were safe in one tree of bones can multiply to an overflow in another.
  schema.output.scales = scales("output", ColumnKind::kDerived, kFloatRange);
  if (rescales) schema.layout.BeginRare();
  schema.input.translations = translations("input");
  schema.input.scales = scales("input", ColumnKind::kSetting, kScaleRange);
}

void ReadFacing(const v1::Rig& rig, const Path& path, Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t errors = problems.error_count();
  if (rig.has_forward())
    compiler.forward = ReadDirection(rig.forward(), path.Field("forward"), problems);
  if (rig.has_up()) compiler.up = ReadDirection(rig.up(), path.Field("up"), problems);
  if (Length(Cross(compiler.forward, compiler.up)) > 1e-3 || problems.error_count() > errors)
    return;
  if (rig.has_forward() && rig.has_up()) {
    problems.Error(code::kConflict, path.Field("forward"),
                   "it lies along `up`; give the way that the character faces");
  } else if (rig.has_up()) {
    compiler.forward = {0, -1, 0};  // As in the tools that have Z up.
  } else {
    compiler.up = {0, 0, 1};
  }
}

// `errors` is the count of those from before this rig.
Animator& AddAnimation(const v1::Rig& message, const Path& path, uint64_t errors,
                       Compiler& compiler, Rig& rig) {
  LocomotionReader locomotion(message, path, errors, compiler);
  auto animator = std::make_unique<Animator>(
      message, path, std::bind_front(&LocomotionReader::ReadState, &locomotion), compiler);
  Animator& playing = *animator;
  rig.schema.animator = &playing;
  WalkerStages walker = locomotion.Finish();
  rig.locomotion = locomotion.studies();
  rig.stages.push_back(std::move(walker.before_animator));
  rig.stages.push_back(std::move(animator));
  rig.stages.push_back(std::move(walker.after_animator));
  std::erase(rig.stages, nullptr);
  return playing;
}

// The mechanism's first stage is compiled last, since the sets say whose turns are counted.
void AddSets(const v1::Rig& message, const Path& path, Compiler& compiler, Rig& rig) {
  const auto first = std::ssize(rig.stages);
  for (int i = 0; i < message.sets_size(); ++i) {
    rig.stages.push_back(CompileIkSet(message.sets(i), path.Item("sets", i), compiler));
    rig.stages.push_back(CompileMechanism(&Mechanism::AfterSet, compiler));
  }
  rig.stages.insert(rig.stages.begin() + first, CompileMechanism(&Mechanism::Begin, compiler));
  std::erase(rig.stages, nullptr);
}

// A guard is compiled last, since it judges the slots that the sets name, and runs before them,
// after the first `animating` stages.
void AddGuard(const v1::Guard& message, const Path& path, size_t animating, Compiler& compiler,
              Rig& rig) {
  GuardStages guard = CompileGuard(message, path, compiler);
  rig.stages.insert(rig.stages.begin() + animating, std::move(guard.targets));
  rig.stages.insert(rig.stages.begin(), std::make_move_iterator(guard.pose.begin()),
                    std::make_move_iterator(guard.pose.end()));
  rig.root_guard = std::move(guard.root);
}

// In steps of about one joint swept, or one track sampled, in one lane.
uint64_t MostWork(const Rig& rig, const Compiler& compiler) {
  constexpr uint64_t kColumnBytesForEachStep = 16;
  constexpr uint64_t kLegWork = 100;
  const Schema& schema = rig.schema;
  const ClipLibrary& clips = schema.animator->clips();
  uint64_t tracks = 0;
  for (const Clip& clip : clips.clips()) tracks = std::max<uint64_t>(tracks, clip.events.size());
  tracks += clips.driven().size();
  for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
    for (const Part part : kEveryPart) {
      tracks += clips.Moves(part, static_cast<BoneIndex>(bone)) ? 1 : 0;
    }
  }
  // Each of these can find a bone's place, through all those above it.
  uint64_t lookups = compiler.condition_count + schema.slots.size();
  for (const SetControls& set : schema.sets) {
    lookups += set.solvers.controls.size() + set.processors.controls.size();
  }
  const uint64_t world_output = schema.skeleton.node_count();
  return schema.layout.session_bytes() / kColumnBytesForEachStep + world_output +
         compiler.joint_sweeps + compiler.lone_sweeps * (kLanes - 1) + compiler.legs * kLegWork +
         tracks * schema.animator->most_samples() +
         static_cast<uint64_t>(rig.message.animator().transitions_size()) +
         lookups * std::max<uint64_t>(schema.read_bones.size() / 2, 1);
}

Footprint FootprintOf(const Rig& rig, const HeapMeter& heap, const Limits& limits) {
  const Layout& layout = rig.schema.layout;
  const uint64_t in_sight = BytesToCompile(rig.message, limits) + layout.session_bytes() * kLanes +
                            layout.columns().size() * 2 * sizeof(Layout::Info);
  const uint64_t serialised = rig.message.ByteSizeLong();
  // Scenes share it by its serialised form, which is made outside the meter.
  return {std::max(in_sight, heap.bytes() + serialised), rig.message.SpaceUsedLong() + serialised};
}

}  // namespace

uint64_t BytesToCompile(const v1::Rig& message, const Limits& limits) {
  // As a message, serialised, and as tracks.
  return 3 * message.SpaceUsedLong() + ClipLibrary::MostTableBytes(message, limits);
}

bool CountsAreWithinLimits(const v1::Rig& rig, const Path& path, const Limits& limits,
                           Problems& problems) {
  const uint64_t errors = problems.error_count();
  const auto check = [&](int count, uint64_t limit, std::string_view name, const Path& at) {
    problems.WithinLimit(static_cast<uint64_t>(count), limit, name, at);
  };
  check(rig.bones_size(), limits.bones, "bones", path.Field("bones"));
  check(rig.joints_size(), limits.bones, "bones", path.Field("joints"));
  check(rig.sockets_size(), limits.sockets, "sockets", path.Field("sockets"));
  check(rig.parameters_size(), limits.parameters, "parameters", path.Field("parameters"));
  check(rig.tags_size(), limits.tags, "tags", path.Field("tags"));
  const Path controller = path.Field("controller");
  const uint64_t most_names = std::min<uint64_t>(limits.controller_names, NameBits::kMostNames);
  check(rig.controller().states_size(), most_names, "controller_names", controller.Field("states"));
  check(rig.controller().modes_size(), most_names, "controller_names", controller.Field("modes"));
  check(rig.controller().stances_size(), most_names, "controller_names",
        controller.Field("stances"));
  check(rig.slots_size(), limits.slots, "slots", path.Field("slots"));
  for (int i = 0; i < rig.slots_size(); ++i) {
    const Path slot = path.Item("slots", i);
    check(rig.slots(i).modifiers_size(), limits.modifiers_per_slot, "modifiers_per_slot",
          slot.Field("modifiers"));
  }
  CheckAnimationCounts(rig, path, limits, problems);
  check(rig.sets_size(), limits.sets, "sets", path.Field("sets"));
  for (int i = 0; i < rig.sets_size(); ++i) {
    const Path set = path.Item("sets", i);
    check(rig.sets(i).solvers_size(), limits.solvers_per_set, "solvers_per_set",
          set.Field("solvers"));
    check(rig.sets(i).processors_size(), limits.processors_per_set, "processors_per_set",
          set.Field("processors"));
  }
  return problems.error_count() == errors;
}

void ReadBody(const v1::Rig& message, const Path& path, Compiler& compiler) {
  ReadFacing(message, path, compiler);
  compiler.roles = Roles(message, compiler.schema(), path, compiler.problems());
  compiler.joints = ReadRigJoints(message, path, compiler);
  ReadRigTwistBones(message, path, compiler);
}

std::shared_ptr<const Rig> CompileRig(const v1::Rig& given, const Path& path,
                                      const RigOptions& options, Problems& problems) {
  const StandardFloatMode float_mode;
  const uint64_t errors = problems.error_count();
  if (!CountsAreWithinLimits(given, path, options.limits, problems)) return nullptr;
  CheckForUnknownContent(given, path, problems);

  HeapMeter heap;  // NOLINT(misc-const-correctness): the allocator writes to it.
  auto rig = std::make_shared<Rig>();
  rig->message = given;
  ClearNegativeZeros(rig->message);
  const v1::Rig& message = rig->message;
  Schema& schema = rig->schema;
  BonePath cut_off = ReadSkeleton(message, path, options.limits, problems, schema);
  DeclareRotations("input", schema, schema.input);
  DeclareRotations("output", schema, schema.output);
  schema.DeclareIn(schema.layout);
  rig->standing = StandingState::Declare(schema.layout);

  Compiler compiler(schema, std::move(cut_off), options, problems);
  compiler.corrects_slots = message.has_guard();
  ReadBody(message, path, compiler);
  ReadInputs(message, path, compiler);
  ReadSlots(message, path, compiler);
  rig->skin = ReadSkins(message, path, compiler);
  Animator& playing = AddAnimation(message, path, errors, compiler, *rig);
  const size_t animating = rig->stages.size();
  AddSets(message, path, compiler, *rig);
  if (message.has_guard())
    AddGuard(message.guard(), path.Field("guard"), animating, compiler, *rig);
  rig->hitboxes = CompileHitboxes(message, path, compiler);
  compiler.Finish();
  DeclareTranslationsAndScales(message.has_guard(), schema);

  if (problems.error_count() > errors) return nullptr;
  playing.ArrangeBones(schema);
  rig->work = MostWork(*rig, compiler);
  rig->probes = 1 + 2 * compiler.legs;  // For a standing root, and each heel and toe.
  rig->footprint = FootprintOf(*rig, heap, options.limits);
  return rig;
}

}  // namespace sinew

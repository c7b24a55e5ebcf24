#include "solvers/animation/read_animator.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/animation/timing.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

constexpr double kUsualFadeSeconds = 0.2;
constexpr Range kSpeedRange = {-1e6, 1e6};

class AnimatorReader {
 public:
  AnimatorReader(ClipLibrary& clips, DrivenStateReader read_driven, Compiler& compiler)
      : clips_(clips),
        read_driven_(read_driven),
        compiler_(compiler),
        schema_(compiler.schema()),
        problems_(compiler.limits().problems) {}

  AnimatorGraph Read(const v1::Animator& animator, const Path& path) {
    ReadStates(animator, path);
    TimeLoops(graph_.states, compiler_);
    for (int i = 0; i < animator.transitions_size(); ++i) {
      ReadTransition(animator.transitions(i), i, path.Item("transitions", i));
    }
    std::vector<std::string> names = graph_.state_names.names();
    names.insert(names.begin(), "");
    choices_ = std::make_shared<const std::vector<std::string>>(std::move(names));

    Layer& machine = AddLayer("animator.", 1);
    machine.from_any_state = graph_.from_any_state;
    machine.initial = animator.states().empty() ? kNoState : kFirstState;
    if (!animator.initial().empty()) machine.initial = StateIn(animator.initial(), path, "initial");
    ReportAs(code::kAnimatorInvalid);

    for (int i = 0; i < animator.layers_size(); ++i) {
      ReadLayer(animator.layers(i), path.Item("layers", i));
      ReportAs(code::kAnimatorLayerInvalid);
    }
    return std::move(graph_);
  }

 private:
  // Passes on what has been found, whatever its kind, under one code.
  void ReportAs(ProblemCode code) {
    const Path top;
    for (const v1::Problem& problem : problems_.Take()) {
      compiler_.problems().Error(code, top.Field(problem.path()), problem.message());
    }
  }

  double NumberIn(double value, const Range& range, const Path& path, std::string_view field) {
    return ReadNumber(value, range, path.Field(field), problems_);
  }

  uint32_t StateIn(const std::string& name, const Path& path, std::string_view field) {
    const std::optional<uint32_t> number =
        graph_.state_names.Resolve(name, path.Field(field), problems_);
    return number ? *number + kFirstState : kNoState;
  }

  Column<float> ParameterIn(const std::string& name, const Path& path, std::string_view field) {
    const std::optional<uint32_t> number =
        schema_.parameter_names.Resolve(name, path.Field(field), problems_);
    return number ? schema_.parameters[*number].value : Column<float>();
  }

  void ReadStates(const v1::Animator& animator, const Path& path) {
    for (int i = 0; i < animator.states_size(); ++i) {
      const v1::Animator::State& message = animator.states(i);
      const Path at = path.Item("states", i);
      graph_.state_names.Declare(NameOfState(message), compiler_.limits(), at.Field("name"),
                                 problems_);
      graph_.states.push_back(message.has_locomotion() ? ReadDrivenState(message, i, at)
                                                       : ReadState(message, at));
    }
    for (const Clip& clip : clips_.clips()) {
      const std::string& name = clips_.names()[clip.number];
      if (graph_.state_names.Find(name)) continue;
      graph_.state_names.Intern(name);
      graph_.states.push_back({.points = {{.clip = &clip, .seconds = clip.seconds}}});
    }
  }

  State ReadDrivenState(v1::Animator::State others, int index, const Path& path) {
    others.clear_name();
    others.clear_locomotion();
    if (others.ByteSizeLong() > 0) {
      problems_.Error(code::kConflict, path,
                      "locomotion chooses its own clips and times; give it only a `name`");
    }
    State state;
    read_driven_(index, clips_, state);
    return state;
  }

  State ReadState(const v1::Animator::State& message, const Path& path) {
    State state = {.once = message.once()};
    if (!message.has_blend()) {
      state.points = {ReadStretch(message, path)};
    } else if (message.clip().empty() && message.from_seconds() == 0 && !message.has_to_seconds()) {
      ReadBlend(message.blend(), path.Field("blend"), state);
    } else {
      problems_.Error(code::kConflict, path,
                      "a blend plays whole clips; remove `clip`, `from_seconds` and `to_seconds`");
    }
    if (message.root_motion()) AddRootMotion(state);
    if (message.has_start_at())
      state.start_at = NumberIn(message.start_at(), kUnitRange, path, "start_at");
    if (message.has_speed()) state.speed = NumberIn(message.speed(), kSpeedRange, path, "speed");
    if (!message.speed_parameter().empty()) {
      state.speed_parameter = ParameterIn(message.speed_parameter(), path, "speed_parameter");
    }
    return state;
  }

  void AddRootMotion(State& state) {
    state.root_motion = true;
    compiler_.MoveRoot();
    for (State::Point& point : state.points) {
      if (point.clip != nullptr) point.clip = &clips_.InPlace(*point.clip);
    }
  }

  State::Point ReadStretch(const v1::Animator::State& message, const Path& path) {
    const Clip* clip = clips_.Resolve(message.clip(), path.Field("clip"), problems_);
    if (clip == nullptr) return {};
    const double from = NumberIn(message.from_seconds(), {0, clip->seconds}, path, "from_seconds");
    // A length that was typed from a listing may be rounded up.
    const Range ends = {from, clip->seconds + 0.01};
    const double to = message.has_to_seconds()
                          ? NumberIn(message.to_seconds(), ends, path, "to_seconds")
                          : clip->seconds;
    return {
        .clip = clip, .from_seconds = from, .seconds = std::min<double>(to, clip->seconds) - from};
  }

  void ReadBlend(const v1::Animator::Blend& blend, const Path& path, State& state) {
    state.x = ParameterIn(blend.parameter(), path, "parameter");
    if (!blend.parameter_y().empty())
      state.y = ParameterIn(blend.parameter_y(), path, "parameter_y");
    if (blend.points().empty()) {
      problems_.Error(code::kMissing, path.Field("points"), "it has none; give a clip for each");
    }
    for (int i = 0; i < blend.points_size(); ++i) {
      const v1::Animator::Blend::Point& message = blend.points(i);
      const Path at = path.Item("points", i);
      State::Point point = {.clip = clips_.Resolve(message.clip(), at.Field("clip"), problems_),
                            .x = ReadFloat(message.x(), kPositionRange, at.Field("x"), problems_),
                            .y = ReadFloat(message.y(), kPositionRange, at.Field("y"), problems_)};
      if (point.clip != nullptr) point.seconds = point.clip->seconds;
      if (point.y != 0 && !state.y) {
        problems_.Error(code::kConflict, at.Field("y"), "the blend has no `parameter_y`; give one");
      } else if (std::ranges::any_of(state.points, [&](const State::Point& other) {
                   return other.x == point.x && other.y == point.y;
                 })) {
        problems_.Error(code::kDuplicate, at, "an earlier point is in the same place; move one");
      }
      for (const State::Point& other : state.points) {
        const Vec3d apart = {double{other.x} - point.x, double{other.y} - point.y, 0};
        state.extent = std::max(state.extent, LargestAbs(apart));
      }
      state.points.push_back(std::move(point));
    }
    const double half_life =
        NumberIn(blend.half_life_seconds(), kSecondsRange, path, "half_life_seconds");
    if (state.points.size() > 1) state.half_life_seconds = half_life;
    if (!state.y) std::ranges::stable_sort(state.points, {}, &State::Point::x);
  }

  Transition::Condition ReadCondition(const v1::Animator::Condition& message, const Path& path) {
    Transition::Condition condition = {
        .parameter = ParameterIn(message.parameter(), path, "parameter"),
        .value = ReadFloat(message.value(), kFloatRange, path.Field("value"), problems_),
    };
    if (const std::optional<uint32_t> number = schema_.parameter_names.Find(message.parameter())) {
      condition.is_trigger = schema_.parameters[*number].is_trigger;
    }
    const v1::Comparison op = message.op();
    if (op != v1::COMPARISON_UNSPECIFIED) {
      condition.below = op == v1::LESS || op == v1::LESS_OR_EQUAL || op == v1::NOT_EQUAL;
      condition.at = op == v1::EQUAL || op == v1::LESS_OR_EQUAL || op == v1::GREATER_OR_EQUAL;
      condition.above = op == v1::GREATER || op == v1::GREATER_OR_EQUAL || op == v1::NOT_EQUAL;
    } else if (condition.value != 0) {
      problems_.Error(code::kMissing, path.Field("op"),
                      "there is a value but no comparison; give one, such as EQUAL or GREATER");
    }
    return condition;
  }

  void ReadTransition(const v1::Animator::Transition& message, int order, const Path& path) {
    const uint32_t from =
        message.from_state().empty() ? kNoState : StateIn(message.from_state(), path, "from_state");
    Transition transition = {.order = static_cast<uint32_t>(order),
                             .to = StateIn(message.to_state(), path, "to_state"),
                             .fade_seconds = kUsualFadeSeconds};
    for (int i = 0; i < message.conditions_size(); ++i) {
      transition.conditions.push_back(
          ReadCondition(message.conditions(i), path.Item("conditions", i)));
    }
    if (message.has_exit_time()) {
      transition.exit_time = NumberIn(message.exit_time(), kSecondsRange, path, "exit_time");
    }
    if (message.has_fade_seconds()) {
      transition.fade_seconds =
          NumberIn(message.fade_seconds(), kSecondsRange, path, "fade_seconds");
    }
    (from == kNoState ? graph_.from_any_state : graph_.states[from - kFirstState].transitions)
        .push_back(std::move(transition));
  }

  Layer& AddLayer(const std::string& key, double weight) {
    Layer& layer = graph_.layers.emplace_back();
    layer.states = graph_.states;
    layer.mask.assign(schema_.skeleton.bone_count(), 1);
    layer.DeclareColumns(key, static_cast<float>(weight), choices_, schema_.layout);
    return layer;
  }

  void ReadLayer(const v1::Animator::Layer& message, const Path& path) {
    const std::string name = graph_.layer_names[graph_.layer_names.Declare(
        message.name(), compiler_.limits(), path.Field("name"), problems_)];
    Layer& layer =
        AddLayer(ColumnKey("layer", name),
                 message.has_weight() ? NumberIn(message.weight(), kUnitRange, path, "weight") : 1);
    layer.name = name;
    layer.blend_in_seconds =
        message.has_blend_in_seconds()
            ? NumberIn(message.blend_in_seconds(), kSecondsRange, path, "blend_in_seconds")
            : kUsualFadeSeconds;
    layer.blend_out_seconds =
        message.has_blend_out_seconds()
            ? NumberIn(message.blend_out_seconds(), kSecondsRange, path, "blend_out_seconds")
            : kUsualFadeSeconds;
    if (!message.initial().empty()) layer.initial = StateIn(message.initial(), path, "initial");
    if (!message.weight_parameter().empty()) {
      layer.weight_parameter = ParameterIn(message.weight_parameter(), path, "weight_parameter");
    }
    ReadMask(message, path, layer.mask);
    ReadReference(message, path, layer);
    if (message.space() == v1::Animator::Layer::CHARACTER) {
      layer.character_space = {schema_.skeleton, layer.mask, layer.additive};
    }
    const auto is_partial = [](float strength) { return strength > 0 && strength < 1; };
    layer.always_mixes =
        layer.character_space.slot_count > 0 || std::ranges::any_of(layer.mask, is_partial);
  }

  void ReadReference(const v1::Animator::Layer& message, const Path& path, Layer& layer) {
    layer.additive = message.additive();
    const double at = NumberIn(message.reference_at(), kUnitRange, path, "reference_at");
    if (message.reference().empty()) {
      if (!message.has_reference_at()) return;
      problems_.Error(code::kConflict, path.Field("reference_at"),
                      "there is no `reference` for it to be in; name a clip, or remove it");
      return;
    }
    if (!layer.additive) {
      problems_.Error(code::kConflict, path.Field("reference"),
                      "only an additive layer has one; set `additive`, or remove it");
    }
    layer.reference =
        clips_.Resolve(message.reference(), path.Field("reference"), compiler_.problems());
    if (layer.reference != nullptr)
      layer.reference_seconds = static_cast<float>(at * layer.reference->seconds);
  }

  // For each bone, the value of the nearest entry at or above it.
  std::vector<float> Inherited(const std::map<uint32_t, float>& entries, float otherwise) const {
    const Skeleton& skeleton = schema_.skeleton;
    std::vector<float> values(skeleton.node_count());
    for (const BoneIndex bone : skeleton.tree_order()) {
      const auto entry = entries.find(static_cast<uint32_t>(bone));
      const std::optional<BoneIndex> parent = skeleton.parent(bone);
      const float above = parent ? values[Number(*parent)] : otherwise;
      values[Number(bone)] = entry != entries.end() ? entry->second : above;
    }
    return values;
  }

  // 1 in the subtrees under `tops`, and 0 elsewhere.
  std::vector<float> Subtrees(const google::protobuf::RepeatedPtrField<std::string>& tops,
                              const Path& path, std::string_view field) {
    std::map<uint32_t, float> entries;
    for (int i = 0; i < tops.size(); ++i) {
      const auto bone = schema_.bone_names.Resolve(tops[i], path.Item(field, i), problems_);
      if (bone) entries[*bone] = 1;
    }
    return Inherited(entries, 0);
  }

  void ReadMask(const v1::Animator::Layer& message, const Path& path, std::vector<float>& mask) {
    const Path mask_path = path.Field("mask");
    if (message.has_mask() && message.mask().bones().empty()) {
      problems_.Error(code::kMissing, mask_path,
                      "it has no bones; list some, or remove it for the whole skeleton");
    }
    const std::vector<float> included = Subtrees(message.mask().bones(), mask_path, "bones");
    const std::vector<float> excluded = Subtrees(message.mask_exclude(), path, "mask_exclude");
    std::map<uint32_t, float> entries;
    const std::map<std::string, float> sorted(message.mask_weights().begin(),
                                              message.mask_weights().end());
    for (const auto& [name, strength] : sorted) {
      const Path at = path.Entry("mask_weights", name);
      const float read = ReadFloat(strength, kUnitRange, at, problems_);
      if (const auto bone = schema_.bone_names.Resolve(name, at, problems_)) entries[*bone] = read;
    }
    const std::vector<float> strengths = Inherited(entries, 1);
    for (size_t bone = 0; bone < mask.size(); ++bone) {
      mask[bone] =
          (message.has_mask() ? included[bone] : 1) * (1 - excluded[bone]) * strengths[bone];
    }
  }

  ClipLibrary& clips_;
  DrivenStateReader read_driven_;
  Compiler& compiler_;
  Schema& schema_;
  Problems problems_;
  AnimatorGraph graph_;
  Choices choices_;
};

}  // namespace

std::string NameOfState(const v1::Animator::State& state) {
  return !state.name().empty()    ? state.name()
         : state.has_locomotion() ? "locomotion"
                                  : state.clip();
}

AnimatorGraph ReadAnimator(const v1::Rig& rig, ClipLibrary& clips, const Path& path,
                           DrivenStateReader read_driven, Compiler& compiler) {
  return AnimatorReader(clips, read_driven, compiler).Read(rig.animator(), path.Field("animator"));
}

}  // namespace sinew

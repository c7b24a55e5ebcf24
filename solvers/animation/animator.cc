#include "solvers/animation/animator.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "solvers/animation/strip_kernel.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

constexpr std::array<uint32_t, kParts> kPartBits = {kRotations, kTranslations, kScales};

// What a layer does to a session's pose, from least to most.
enum class Effect : uint8_t { kNone, kReplaces, kMixes };

// Puts one lane's samples into the layer's passes, for which there is room. If it `fetches`, the
// keys of their first strips are then on their way.
Effect AddSamples(const Layer& layer, Lane session, bool fetches, LayerMix& mix) {
  const double strength = layer.StrengthIn(session);
  if (strength == 0) return Effect::kNone;
  size_t used = 0;
  double total = 0;
  const double stopped = layer.ForEachSample(session, [&](const ClipSample& sample) {
    if (sample.weight == 0) return;
    if (used == mix.passes.size()) {
      mix.passes = {mix.passes.data(), used + 1};
      mix.passes[used].lanes = {};
      mix.passes[used].weight.Fill(0);
    }
    Pass& pass = mix.passes[used++];
    total += sample.weight;
    pass.weight.Set(session.index, used == 1 ? 1 : static_cast<float>(sample.weight / total));
    pass.lanes |= LaneMask::Only(session.index);
    Cursor& at = pass.at[session.index];
    at.Place(*sample.clip, sample.seconds);
    if (const Strip& first = sample.clip->strips[0]; first.timeline != nullptr) {
      at.Seek(*first.timeline);
      if (fetches) at.Fetch(first);
    }
    if (!layer.additive) return;
    pass.reference[session.index].Place(
        layer.reference != nullptr ? *layer.reference : *sample.clip, layer.reference_seconds);
  });
  if (used == 0) return Effect::kNone;
  const auto share = static_cast<float>(strength * std::max(1 - stopped, 0.0));
  mix.share.Set(session.index, share);
  return used > 1 || share < 1 || layer.always_mixes ? Effect::kMixes : Effect::kReplaces;
}

// Calls `visit` with the rest rotation of `bone`, and with each of its keys in every clip.
template <typename Visit>
void ForEachRotation(const ClipLibrary& library, BoneIndex bone, const Visit& visit) {
  visit(library.rest(Part::kRotation, bone));
  const auto visit_keys = [&](const Clip& clip) {
    const Track& track = clip.track(Part::kRotation, bone);
    const size_t count = track.timeline != nullptr ? track.timeline->times().size() : 1;
    const bool cubic =
        track.timeline != nullptr && track.timeline->kind() == Timeline::Kind::kCubic;
    for (size_t key = 0; key < count; ++key) visit(track.values[cubic ? 3 * key + 1 : key]);
  };
  std::ranges::for_each(library.clips(), visit_keys);
  std::ranges::for_each(library.versions(), visit_keys);
}

// Those all lie within this many degrees of one rotation: the middle of their bounding box.
double SpreadOfRotations(const ClipLibrary& library, BoneIndex bone) {
  if (!library.Moves(Part::kRotation, bone)) return 0;
  const KeyValue& rest = library.rest(Part::kRotation, bone);
  KeyValue low = rest;
  KeyValue high = rest;
  const auto sign = [&](const KeyValue& key) { return Dot(key, rest) < 0 ? -1.0F : 1.0F; };
  ForEachRotation(library, bone, [&](const KeyValue& key) {
    const float near = sign(key);
    for (size_t i = 0; i < key.size(); ++i) {
      low[i] = std::min(low[i], near * key[i]);
      high[i] = std::max(high[i], near * key[i]);
    }
  });
  const KeyValue middle = {low[0] + high[0], low[1] + high[1], low[2] + high[2], low[3] + high[3]};
  const float length = std::sqrt(Dot(middle, middle));
  float least = length;
  ForEachRotation(library, bone, [&](const KeyValue& key) {
    least = std::min(least, sign(key) * Dot(key, middle));
  });
  if (least <= 0) return 180;
  return 2 * DegreesBetween({1, 0, 0}, {least, std::sqrt((length - least) * (length + least)), 0});
}

bool AllAreOne(const Rows<float>& weights) {
  int others = 0;
  for (const float weight : weights.row[0]) others += weight != 1 ? 1 : 0;
  return others == 0;
}

}  // namespace

Animator::Animator(const v1::Rig& rig, const Path& path, DrivenStateReader read_driven,
                   Compiler& compiler)
    : clips_(rig, path, compiler),
      events_(clips_.event_kinds(), compiler),
      graph_(ReadAnimator(rig, clips_, path, read_driven, compiler)),
      bone_count_(compiler.skeleton().bone_count()),
      input_rotations_(compiler.schema().input.rotations),
      posed_(compiler.schema().posed),
      pose_weight_(compiler.schema().pose_weight),
      // As clips play on through a teleport, so do their mixes.
      arcs_(ArcColumns::Declare("animator.arcs", 3 * bone_count_, ColumnKind::kValue,
                                compiler.schema().layout)) {
  for (const State& state : graph_.states) {
    most_passes_ = std::max(most_passes_, state.MostMoments() * Layer::kMostPlaybacks);
  }
  for (Layer& layer : graph_.layers) layer.events = events_.empty() ? nullptr : &events_;
  if (std::ranges::any_of(graph_.states, &State::root_motion)) {
    graph_.layers[0].rooted = &compiler.schema();
  }
  mixes_ = compiler.AddScratch<LayerMix>(layers().size());
  passes_ = compiler.AddScratch<Pass>(layers().size() * most_passes_ + 1);
  size_t slots = 0;
  for (const Layer& layer : layers()) slots += layer.character_space.slot_count;
  character_rotations_ = compiler.AddScratch<CharacterRotations>(slots);
  strip_rotations_ = compiler.AddScratch<StripRotations>(2 * layers().size());
}

void Animator::ArrangeBones(const Schema& schema) {
  for (const BoneIndex bone : schema.skeleton.tree_order()) {
    if (Number(bone) < bone_count_) turned_.push_back(StudyBone(bone));
  }
  rest_rotations_ = &schema.input.rotations.In(schema.layout.initial().data());
  std::vector<bool> is_read(schema.skeleton.node_count());
  for (const BoneIndex read : schema.read_bones) {
    for (std::optional bone = read; bone && !is_read[Number(*bone)];
         bone = schema.skeleton.parent(*bone)) {
      is_read[Number(*bone)] = true;
    }
  }
  // Among the animated bones, parents still come first.
  std::ranges::stable_sort(turned_, {}, [&](const TurnedBone& turned) {
    return std::pair(!turned.is_animated, !is_read[Number(turned.bone)]);
  });
  BonePath order;
  for (const TurnedBone& turned : turned_) {
    const LaneMask place = LaneMask::Only(order.size() % kLanes);
    if (order.size() % kLanes == 0) coverage_.resize(coverage_.size() + layers().size());
    Coverage* coverage = &coverage_[coverage_.size() - layers().size()];
    for (const Layer& layer : layers()) {
      if (layer.mask[Number(turned.bone)] > 0 || layer.character_space.Has(turned.bone)) {
        coverage->played |= place;
        if (turned.may_flip) coverage->watched |= place;
      }
      ++coverage;
    }
    order.push_back(turned.bone);
  }
  clips_.MakeStrips(std::move(order));
}

Animator::TurnedBone Animator::StudyBone(BoneIndex bone) const {
  bool in_character_space = false;
  bool is_layered = false;
  // Two rotations can be twice the spread apart, and each additive layer can add as much again.
  double spreads = 2;
  for (const Layer& layer : std::span(layers()).subspan(1)) {
    in_character_space |= layer.character_space.Has(bone);
    is_layered |= layer.mask[Number(bone)] > 0;
    if (layer.additive && layer.mask[Number(bone)] > 0) spreads += 2;
  }
  constexpr double kSafeDegrees = 160;  // A spline can overshoot its keys.
  return {bone, in_character_space || clips_.Moves(Part::kRotation, bone), is_layered,
          in_character_space || spreads * SpreadOfRotations(clips_, bone) > kSafeDegrees};
}

const Layer* Animator::ResolveLayer(const std::string& name, const Path& path,
                                    Problems& problems) const {
  if (name.empty()) return layers().data();
  const std::optional<uint32_t> number = layer_names().Resolve(name, path, problems);
  return number ? &layers()[*number + 1] : nullptr;
}

void Animator::Advance(Lane session, double dt) const {
  for (const Layer& layer : layers()) layer.Advance(session, dt);
  if (!clips_.driven().empty()) DriveParameters(session);
}

void Animator::DriveParameters(Lane session) const {
  // By parameter: its value so far, and with the layer in hand.
  thread_local std::vector<std::pair<double, double>> values;
  values.resize(std::max<size_t>(values.size(), std::prev(clips_.driven().end())->first + 1));
  for (const auto& [parameter, driven] : clips_.driven())
    values[parameter] = {driven.initial, driven.initial};
  for (const Layer& layer : layers()) {
    const double strength = layer.StrengthIn(session);
    layer.ForEachSample(session, [&](const ClipSample& sample) {
      const Clip* reference = layer.reference != nullptr ? layer.reference : sample.clip;
      for (const auto& [parameter, track] : sample.clip->curves) {
        double base = values[parameter].first;
        if (layer.additive) {
          const Track* curve = reference->FindCurve(parameter);
          base = curve != nullptr ? SampleCurve(*curve, layer.reference_seconds) : 0;
        }
        values[parameter].second +=
            (SampleCurve(track, sample.seconds) - base) * sample.weight * strength;
      }
    });
    for (const auto& entry : clips_.driven())
      values[entry.first].first = values[entry.first].second;
  }
  for (const auto& [parameter, driven] : clips_.driven()) {
    session.Set(driven.value, static_cast<float>(values[parameter].first));
  }
}

Animator::Acting Animator::Prepare(BatchView& batch, Mix& mix) const {
  mix.layers = {&batch[mixes_], layers().size()};
  size_t slots = 0;
  for (size_t i = 0; i < layers().size(); ++i) {
    const Layer& layer = layers()[i];
    mix.layers[i] = {.share = {},
                     .passes = {&batch[passes_[i * most_passes_]], 0},
                     .mask = layer.mask.data(),
                     .additive = layer.additive,
                     .own = &batch[strip_rotations_[2 * i]],
                     .reference = &batch[strip_rotations_[2 * i + 1]]};
    if (layer.character_space.slot_count == 0) continue;
    mix.layers[i].character_bones = layer.character_space.bones.data();
    mix.layers[i].character_rotations = &batch[character_rotations_[slots]];
    slots += layer.character_space.slot_count;
  }
  mix.given = mix.rest;
  Acting acting;
  for (const size_t lane : batch.live) {
    const Lane session = {batch.columns, lane};
    const uint32_t posed = session.Get(posed_);
    // The rig's rest pose is in cache, and a batch's own copy of it is not.
    if ((posed & kRotations) != 0) mix.given = &batch[input_rotations_];
    const bool streamed = (posed & kStreamed) != 0;
    const float pose_weight = streamed ? session.Get(pose_weight_) : 0;
    mix.pose_weight.Set(lane, pose_weight);
    const bool partly_streamed = streamed && pose_weight < 1;
    Effect effect = partly_streamed ? Effect::kMixes : Effect::kNone;
    for (size_t i = pose_weight < 1 ? 0 : 1; i < layers().size(); ++i) {
      effect = std::max(effect, AddSamples(layers()[i], session, clips_.is_large(), mix.layers[i]));
    }
    if (effect == Effect::kNone) continue;
    const LaneMask only = LaneMask::Only(lane);
    acting.lanes |= only;
    if (effect == Effect::kMixes) acting.mixing |= only;
    if (streamed) acting.streamed |= only;
    if (partly_streamed) acting.partly_streamed |= only;
    for (size_t part = 0; part < kParts; ++part) {
      if ((posed & kPartBits[part]) != 0) acting.posed[part] |= only;
    }
  }
  return acting;
}

void Animator::MixClips(size_t strip, LaneMask lanes, const Mix& mix, Prefetcher& ahead) const {
  using Of = StripMix::Of;
  const bool fetches_next = (strip + 1) * kLanes < bone_count_ && clips_.is_large();
  for (size_t i = 0; i < mix.layers.size(); ++i) {
    const LayerMix& layer = mix.layers[i];
    const Coverage& coverage = coverage_[strip * mix.layers.size() + i];
    const LaneMask playing = layer.passes.empty() ? LaneMask() : layer.passes[0].lanes & lanes;
    if (playing.none() || coverage.played.none()) continue;
    const auto mix_strip = [&](Of of, StripRotations& out) {
      ahead.Step();
      MixStrip({layer.passes, of, i, strip, clips_.strip_bones(strip), coverage.watched, *mix.arcs,
                fetches_next},
               playing, out);
    };
    const bool is_local = layer.character_bones == nullptr;
    mix_strip(layer.additive && is_local ? Of::kChanges : Of::kClips, *layer.own);
    if (layer.additive && !is_local) mix_strip(Of::kReferences, *layer.reference);
  }
}

void Animator::PoseStrip(size_t strip, const Acting& acting, const BatchView& batch,
                         const Mix& mix) const {
  const LaneMask posed = acting.posed[static_cast<size_t>(Part::kRotation)];
  const auto turned = std::span(turned_).subspan(strip * kLanes, clips_.strip_bones(strip).size());
  std::array<RotationMix, kLanes> bones;
  size_t count = 0;
  LaneMask needing;
  for (uint32_t place = 0; const auto& [bone, is_animated, is_layered, may_flip] : turned) {
    // A streamed rotation can be anywhere. A mix that may flip is followed even while nothing needs
    // its bone, so that the pose does not depend on the output.
    const LaneMask watched = may_flip     ? acting.mixing
                             : is_layered ? acting.mixing & acting.streamed
                                          : acting.partly_streamed;
    const LaneMask lanes = (batch.Wanting(bone) | watched) & (is_animated ? acting.lanes : posed);
    if (lanes.any()) bones[count++] = {bone, place, lanes, watched & lanes};
    needing |= lanes;
    ++place;
  }
  if (needing.none()) return;
  MixClips(strip, needing, mix, batch.ahead);
  batch.ahead.Step();
  MixRotations(mix, std::span(bones).first(count), batch.draft);
}

template <typename MixBone>
void Animator::PosePart(Part part, const Acting& acting, const BatchView& batch,
                        const MixBone& mix) const {
  // What no clip moves is at rest already, unless the session gave it.
  const LaneMask posed = acting.posed[static_cast<size_t>(part)];
  if (posed.none() && !clips_.Moves(part)) return;
  for (size_t number = 0; number < bone_count_; ++number) {
    const auto bone = static_cast<BoneIndex>(number);
    const LaneMask lanes = batch.Wanting(bone) & (clips_.Moves(part, bone) ? acting.lanes : posed);
    if (lanes.any()) mix(bone, clips_.rest(part, bone), lanes);
  }
}

void Animator::Run(BatchView& batch) const {
  ArcMemory arcs(arcs_, batch.columns, batch.dt);
  Mix mix = {.arcs = &arcs, .rest = rest_rotations_};
  const bool may_act = has_clips() || !AllAreOne(batch[pose_weight_]);
  const Acting acting = may_act ? Prepare(batch, mix) : Acting();
  for (size_t strip = 0; acting.lanes.any() && strip * kLanes < bone_count_; ++strip) {
    PoseStrip(strip, acting, batch, mix);
  }
  arcs.ForgetTheRest();
  if (acting.lanes.none()) return;
  Draft& draft = batch.draft;
  PosePart(Part::kTranslation, acting, batch,
           [&](BoneIndex bone, const auto& rest, LaneMask lanes) {
             MixTranslation(mix, bone, rest, lanes, draft.Shift(bone));
           });
  PosePart(Part::kScale, acting, batch, [&](BoneIndex bone, const auto& rest, LaneMask lanes) {
    MixScale(mix, bone, rest, lanes, draft.Rescale(bone));
  });
}

}  // namespace sinew

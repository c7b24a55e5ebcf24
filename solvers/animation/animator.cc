#include "solvers/animation/animator.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "solvers/math/series.h"

namespace sinew {
namespace {

constexpr std::array<uint32_t, kParts> kPartBits = {kRotations, kTranslations, kScales};

// What a layer does to a session's pose, from least to most.
enum class Effect : uint8_t { kNone, kReplaces, kMixes };

// Puts one lane's samples into the layer's passes, for which there is room.
Effect AddSamples(const Layer& layer, Lane session, LayerMix& mix) {
  const double strength = layer.StrengthIn(session);
  if (strength == 0) return Effect::kNone;
  size_t used = 0;
  double total = 0;
  const double stopped = layer.ForEachSample(session, [&](const ClipSample& sample) {
    if (sample.weight == 0) return;
    if (used == mix.passes.size()) {
      mix.passes = {mix.passes.data(), used + 1};
      mix.passes[used].at.lanes = mix.passes[used].reference.lanes = LaneMask();
      mix.passes[used].weight.Fill(0);
    }
    Pass& pass = mix.passes[used++];
    total += sample.weight;
    pass.weight.Set(session.index, static_cast<float>(sample.weight / total));
    pass.at.Place(session.index, *sample.clip, sample.seconds);
    if (!layer.additive) return;
    pass.reference.Place(session.index,
                         layer.reference != nullptr ? *layer.reference : *sample.clip,
                         layer.reference_seconds);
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
  for (const Clip& clip : library.clips()) {
    const Track& track = clip.tracks[static_cast<size_t>(Part::kRotation)][Number(bone)];
    const size_t count = track.timeline != nullptr ? track.timeline->times.size() : 1;
    const bool cubic = track.timeline != nullptr && track.timeline->kind == Timeline::Kind::kCubic;
    for (size_t key = 0; key < count; ++key) visit(track.values[cubic ? 3 * key + 1 : key]);
  }
}

// Those all lie within this many degrees of one rotation: the middle of their bounding box.
double SpreadOfRotations(const ClipLibrary& library, BoneIndex bone) {
  if (!library.Moves(Part::kRotation, bone)) return 0;
  const auto dot = [](const KeyValue& a, const KeyValue& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
  };
  const KeyValue& rest = library.rest(Part::kRotation, bone);
  KeyValue low = rest;
  KeyValue high = rest;
  const auto sign = [&](const KeyValue& key) { return dot(key, rest) < 0 ? -1.0F : 1.0F; };
  ForEachRotation(library, bone, [&](const KeyValue& key) {
    const float near = sign(key);
    for (size_t i = 0; i < key.size(); ++i) {
      low[i] = std::min(low[i], near * key[i]);
      high[i] = std::max(high[i], near * key[i]);
    }
  });
  const KeyValue middle = {low[0] + high[0], low[1] + high[1], low[2] + high[2], low[3] + high[3]};
  const float length = std::sqrt(dot(middle, middle));
  float least = length;
  ForEachRotation(library, bone, [&](const KeyValue& key) {
    least = std::min(least, sign(key) * dot(key, middle));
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

Animator::Animator(const v1::Rig& rig, const Path& path, Compiler& compiler)
    : clips_(rig, path, compiler),
      graph_(ReadAnimator(rig, clips_, path, compiler)),
      bone_count_(compiler.skeleton().bone_count()),
      posed_(compiler.schema().posed),
      pose_weight_(compiler.schema().pose_weight),
      // As clips play on through a teleport, so do their mixes.
      arcs_(ArcColumns::Declare("animator.arcs", 3 * bone_count_, ColumnKind::kValue,
                                compiler.schema().layout)) {
  for (const State& state : graph_.states) {
    most_passes_ = std::max(most_passes_, state.MostMoments() * Layer::kMostPlaybacks);
  }
  mixes_ = compiler.AddScratch<LayerMix>(layers().size());
  passes_ = compiler.AddScratch<Pass>(layers().size() * most_passes_ + 1);
  size_t slots = 0;
  for (const Layer& layer : layers()) slots += layer.character_space.slot_count;
  character_rotations_ = compiler.AddScratch<CharacterRotations>(slots);
  for (const BoneIndex bone : compiler.skeleton().tree_order()) {
    if (Number(bone) < bone_count_) turned_.push_back(StudyBone(bone));
  }
}

Animator::TurnedBone Animator::StudyBone(BoneIndex bone) const {
  bool in_character_space = false;
  bool is_layered = false;
  // Two rotations can be twice the spread apart, and each additive layer can add as much again.
  double spreads = 2;
  for (const Layer& layer : std::span(layers()).subspan(1)) {
    const std::vector<CharacterSpace::Bone>& bones = layer.character_space.bones;
    in_character_space |= !bones.empty() && bones[Number(bone)].slot != CharacterSpace::kNone;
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
                     .additive = layer.additive};
    if (layer.character_space.slot_count == 0) continue;
    mix.layers[i].character_bones = layer.character_space.bones.data();
    mix.layers[i].character_rotations = &batch[character_rotations_[slots]];
    slots += layer.character_space.slot_count;
  }
  Acting acting;
  for (const size_t lane : batch.live) {
    const Lane session = {batch.columns, lane};
    const uint32_t posed = session.Get(posed_);
    const bool streamed = (posed & kStreamed) != 0;
    const float pose_weight = streamed ? session.Get(pose_weight_) : 0;
    mix.pose_weight.Set(lane, pose_weight);
    const bool partly_streamed = streamed && pose_weight < 1;
    Effect effect = partly_streamed ? Effect::kMixes : Effect::kNone;
    for (size_t i = pose_weight < 1 ? 0 : 1; i < layers().size(); ++i) {
      effect = std::max(effect, AddSamples(layers()[i], session, mix.layers[i]));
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

void Animator::PoseRotations(const Acting& acting, const BatchView& batch, Mix& mix) const {
  const LaneMask posed = acting.posed[static_cast<size_t>(Part::kRotation)];
  for (const auto& [bone, is_animated, is_layered, may_flip] : turned_) {
    // A streamed rotation can be anywhere. A mix that may flip is followed even while nothing needs
    // its bone, so that the pose does not depend on the output.
    const LaneMask watched = may_flip     ? acting.mixing
                             : is_layered ? acting.mixing & acting.streamed
                                          : acting.partly_streamed;
    const LaneMask lanes = (batch.Wanting(bone) | watched) & (is_animated ? acting.lanes : posed);
    if (lanes.none()) continue;
    mix.watched = watched & lanes;
    mix.remembered = mix.arcs->Remembering(bone);
    MixRotation(mix, bone, clips_.rest(Part::kRotation, bone), lanes, batch.draft.Turn(bone));
  }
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
  Mix mix = {.arcs = &arcs};
  const bool may_act = has_clips() || !AllAreOne(batch[pose_weight_]);
  const Acting acting = may_act ? Prepare(batch, mix) : Acting();
  if (acting.lanes.any()) PoseRotations(acting, batch, mix);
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

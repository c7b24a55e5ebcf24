#include "solvers/animation/animator.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace sinew {
namespace {

constexpr std::array<uint32_t, kParts> kPartBits = {kRotations, kTranslations, kScales};

// Deals one lane's cues into the layer's passes, for which there is room. Returns whether it
// sounds.
bool AddCues(const Layer& layer, Lane session, LayerMix& mix) {
  const double strength = layer.StrengthIn(session);
  if (strength == 0) return false;
  size_t used = 0;
  double total = 0;
  const double silence = layer.ForEachCue(session, [&](const Cue& cue) {
    if (cue.weight == 0) return;
    if (used == mix.passes.size()) {
      mix.passes = {mix.passes.data(), used + 1};
      mix.passes[used].at.lanes = mix.passes[used].reference.lanes = LaneMask();
      mix.passes[used].weight.Fill(0);
    }
    Pass& pass = mix.passes[used++];
    total += cue.weight;
    pass.weight.Set(session.index, static_cast<float>(cue.weight / total));
    pass.at.Place(session.index, *cue.clip, cue.seconds);
    if (!layer.additive) return;
    pass.reference.Place(session.index, layer.reference != nullptr ? *layer.reference : *cue.clip,
                         layer.reference_seconds);
  });
  if (used == 0) return false;
  mix.share.Set(session.index, static_cast<float>(strength * std::max(1 - silence, 0.0)));
  return true;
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
      pose_weight_(compiler.schema().pose_weight) {
  for (const State& state : graph_.states) {
    most_passes_ = std::max(most_passes_, state.points.size() * Layer::kVoices);
  }
  mixes_ = compiler.AddScratch<LayerMix>(layers().size());
  passes_ = compiler.AddScratch<Pass>(layers().size() * most_passes_ + 1);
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
    layer.ForEachCue(session, [&](const Cue& cue) {
      const Clip* reference = layer.reference != nullptr ? layer.reference : cue.clip;
      for (const auto& [parameter, track] : cue.clip->curves) {
        double base = values[parameter].first;
        if (layer.additive) {
          const Track* curve = reference->FindCurve(parameter);
          base = curve != nullptr ? SampleCurve(*curve, layer.reference_seconds) : 0;
        }
        values[parameter].second +=
            (SampleCurve(track, cue.seconds) - base) * cue.weight * strength;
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
  mix.cover.Fill(0);
  mix.layers = {&batch[mixes_], layers().size()};
  for (size_t i = 0; i < layers().size(); ++i) {
    mix.layers[i] = {.share = {},
                     .passes = {&batch[passes_[i * most_passes_]], 0},
                     .mask = layers()[i].mask.data(),
                     .additive = layers()[i].additive};
  }
  Acting acting;
  for (const size_t lane : batch.live) {
    const Lane session = {batch.columns, lane};
    const uint32_t posed = session.Get(posed_);
    const bool streamed = (posed & kStreamed) != 0;
    const float cover = streamed ? session.Get(pose_weight_) : 0;
    mix.cover.Set(lane, cover);
    bool acts = streamed && cover < 1;
    for (size_t i = cover < 1 ? 0 : 1; i < layers().size(); ++i) {
      acts |= AddCues(layers()[i], session, mix.layers[i]);
    }
    if (!acts) continue;
    acting.lanes |= LaneMask::Only(lane);
    for (size_t part = 0; part < kParts; ++part) {
      if ((posed & kPartBits[part]) != 0) acting.posed[part] |= LaneMask::Only(lane);
    }
  }
  return acting;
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
  if (!has_clips() && AllAreOne(batch[pose_weight_])) return;
  Mix mix;
  const Acting acting = Prepare(batch, mix);
  if (acting.lanes.none()) return;
  Draft& draft = batch.draft;
  PosePart(Part::kRotation, acting, batch, [&](BoneIndex bone, const auto& rest, LaneMask lanes) {
    MixRotation(mix, bone, rest, lanes, draft.Turn(bone));
  });
  PosePart(Part::kTranslation, acting, batch,
           [&](BoneIndex bone, const auto& rest, LaneMask lanes) {
             MixTranslation(mix, bone, rest, lanes, draft.Shift(bone));
           });
  PosePart(Part::kScale, acting, batch, [&](BoneIndex bone, const auto& rest, LaneMask lanes) {
    MixScale(mix, bone, rest, lanes, draft.Rescale(bone));
  });
}

}  // namespace sinew

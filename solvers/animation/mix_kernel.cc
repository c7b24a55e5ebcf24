#include "solvers/animation/mix_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/animation/mix_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/animation/sample-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

using Step = MixName::Step;

// One bone's rotation in one layer, in one slice. The rare functions take it and their rotations by
// value, so that the common path need not keep them in memory.
struct Site {
  SINEW_INLINE Quat Of(const StripRotations& strip) const { return Load(strip[bone.place], slice); }

  const Mix& mix;
  const LayerMix& layer;
  const RotationMix& bone;
  Slice slice;
};

// Replaces the slerp, `direct`, in the lanes whose memory says otherwise.
SINEW_OUTLINE Quat OnRememberedArcs(Site site, Step step, Quat from, Quat to, Float weight,
                                    Quat direct) {
  const Mix& mix = site.mix;
  const Slice slice = site.slice;
  const LaneMask partly = ToLanes((weight > 0.0F) & (weight < 1.0F), slice);
  const LaneMask wide = ToLanes(Abs(Dot(from, to)) < kWideMixCosine, slice);
  const LaneMask lanes =
      partly & site.bone.watched & (wide | mix.arcs->Remembering(site.bone.bone));
  if (lanes.none()) return direct;

  Rows<Quatf> froms;
  Rows<Quatf> tos;
  Rows<float> weights;
  Rows<Quatf> results;
  Store(from, froms, slice);
  Store(to, tos, slice);
  Store(weight, weights, slice);
  Store(direct, results, slice);
  const MixName name = {site.bone.bone, static_cast<size_t>(&site.layer - mix.layers.data()), step};
  for (const size_t lane : lanes) {
    const std::optional<Quatf> result =
        mix.arcs->Mix(lane, name, froms.Get(lane), tos.Get(lane), weights.Get(lane));
    if (result) results.Set(lane, *result);
  }
  return Load(results, slice);
}

// A slerp that keeps its side when its ends pass 180 degrees from each other.
SINEW_OUTLINE Quat Mixed(Site site, Step step, Quat from, Quat to, Float weight) {
  const Quat direct = BlendRotations(from, to, weight);
  return site.bone.watched.none() ? direct : OnRememberedArcs(site, step, from, to, weight, direct);
}

// The same from no rotation.
SINEW_INLINE Quat ShareOf(const Site& site, Step step, const Quat& turn, const Float& share) {
  return Mixed(site, step, NoRotation(), turn, share);
}

// Outlined, since character space takes many products and is rare.
SINEW_OUTLINE Quat Product(const Quat& a, const Quat& b) { return a * b; }

// Carries a bone's local rotations into character space, and keeps them for its children.
class CharacterFrame {
 public:
  using Field = Rows<Quatf> CharacterRotations::*;

  SINEW_INLINE CharacterFrame(const Site& site, const CharacterSpace::Bone& bone)
      : rotations_(site.layer.character_rotations), bone_(bone), slice_(site.slice) {}

  SINEW_OUTLINE Quat OfParent(Field field) const {
    if (bone_.parent_slot == CharacterSpace::kNone) return NoRotation();
    return Load(rotations_[bone_.parent_slot].*field, slice_);
  }

  SINEW_OUTLINE Quat Keep(Field field, const Quat& local) const {
    const Quat rotation = Product(OfParent(field), Mirror(local, Splat(bone_.mirror)));
    Store(rotation, rotations_[bone_.slot].*field, slice_);
    return rotation;
  }

  // A rotation in character space, in that of the parent as the layer has left it.
  SINEW_OUTLINE Quat ToLocal(const Quat& rotation) const {
    return Mirror(Product(Inverse(OfParent(&CharacterRotations::result)), rotation),
                  Splat(bone_.mirror));
  }

 private:
  CharacterRotations* rotations_;
  const CharacterSpace::Bone& bone_;
  Slice slice_;
};

SINEW_INLINE Quat LaidInCharacterSpace(const Site& site, const Quat& below) {
  using Rotations = CharacterRotations;
  const CharacterSpace::Bone& bone = site.layer.character_bones[Number(site.bone.bone)];
  const CharacterFrame frame(site, bone);
  const Float layer_share = Load(site.layer.share, site.slice);
  const Float share = layer_share * site.layer.mask[Number(site.bone.bone)];
  // The parent has gone its own share of the way. This much of the rest makes up the bone's share.
  const Float parent_share = layer_share * bone.parent_strength;
  const Float make_up =
      Select(share > parent_share, (share - parent_share) / (1.0F - parent_share), 0.0F);

  const Quat own = site.Of(*site.layer.own);
  const Quat own_in_character = frame.Keep(&Rotations::own, own);
  Quat laid;
  if (site.layer.additive) {
    const Quat reference = frame.Keep(&Rotations::reference, site.Of(*site.layer.reference));
    // These are turns about the character's axes.
    const Quat change = Product(own_in_character, Inverse(reference));
    const Quat parent_change =
        Product(frame.OfParent(&Rotations::own), Inverse(frame.OfParent(&Rotations::reference)));
    const Quat parent_turn =
        Product(frame.OfParent(&Rotations::result), Inverse(frame.OfParent(&Rotations::below)));
    const Quat for_parent =
        ShareOf(site, Step::kParent, Product(parent_change, Inverse(parent_turn)), make_up);
    const Quat for_bone =
        ShareOf(site, Step::kLayer, Product(change, Inverse(parent_change)), share);
    const Quat turn = Product(for_bone, Product(for_parent, parent_turn));
    laid = frame.ToLocal(Product(turn, frame.Keep(&Rotations::below, below)));
  } else {
    const Quat parent_error = frame.ToLocal(frame.OfParent(&Rotations::own));
    laid = Product(ShareOf(site, Step::kParent, parent_error, make_up),
                   Mixed(site, Step::kLayer, below, own, share));
  }
  const Quat result = Select(share > 0.0F, Normalized(laid), below);
  frame.Keep(&Rotations::result, result);
  return result;
}

// The rotations of a strip's bones as the layers so far have left them. None is copied until it
// changes, and it then goes to its `spare`.
struct Stack {
  std::span<const RotationMix> bones;
  std::array<const Rows<Quatf>*, kLanes> values;
  std::array<Rows<Quatf>*, kLanes> spares;
};

SINEW_OUTLINE void MixRows(const Site& site, Step step, const Rows<Quatf>& from,
                           const Rows<Quatf>& to, const Rows<float>& weights, float strength,
                           Rows<Quatf>& out) {
  const Slice slice = site.slice;
  Store(Mixed(site, step, Load(from, slice), Load(to, slice), Load(weights, slice) * strength), out,
        slice);
}

// Blends each bone toward `to_of(i)`, by `weights` times its strength in `mask`, if there is one.
template <typename ToOf>
SINEW_INLINE void BlendStack(const Mix& mix, const LayerMix& layer, Step step,
                             const Rows<float>& weights, const float* mask, const ToOf& to_of,
                             Stack& stack, Slice slice) {
  const LaneMask acting = ToLanes(Load(weights, slice) > 0.0F, slice);
  const bool covers = !Any(Load(weights, slice) < 1.0F);
  for (size_t i = 0; i < stack.bones.size(); ++i) {
    const RotationMix& bone = stack.bones[i];
    const float strength = mask != nullptr ? mask[Number(bone.bone)] : 1;
    if (strength == 0 || (acting & bone.lanes).none()) continue;
    const Rows<Quatf>& from = *stack.values[i];
    const Rows<Quatf>& to = *to_of(i);
    Rows<Quatf>& out = *stack.spares[i];
    stack.values[i] = covers && strength == 1 ? &to : &out;
    if (covers && strength == 1) continue;

    const Float weight = Load(weights, slice) * strength;
    const Mask partly = (weight > 0.0F) & (weight < 1.0F);
    if ((bone.watched & mix.arcs->remembering()).none() ||
        (bone.watched & mix.arcs->Remembering(bone.bone)).none()) [[likely]] {
      if (!Any(!partly)) {
        if (BlendUnlessWide(from, to, weight, bone.watched, out, slice)) continue;
      } else if (Rows<Quatf> blend; BlendUnlessWide(from, to, weight, bone.watched, blend, slice)) {
        SelectRows(weight > 0.0F, to, from, out, slice);
        SelectRows(partly, blend, out, out, slice);
        continue;
      }
    }
    MixRows({mix, layer, bone, slice}, step, from, to, weights, strength, out);
  }
}

// For a layer that is additive, or in character space.
SINEW_OUTLINE void LayRarely(const Mix& mix, const LayerMix& layer, Stack& stack, Slice slice) {
  for (size_t i = 0; i < stack.bones.size(); ++i) {
    const Site site = {mix, layer, stack.bones[i], slice};
    const size_t bone = Number(site.bone.bone);
    const bool in_character_space = layer.character_bones != nullptr &&
                                    layer.character_bones[bone].slot != CharacterSpace::kNone;
    const Float share = Load(layer.share, slice) * (in_character_space ? 1 : layer.mask[bone]);
    if (!Any(Load(site.bone.lanes, slice) & (share > 0.0F))) continue;
    const Quat below = Load(*stack.values[i], slice);
    const Quat own = site.Of(*layer.own);
    Quat laid;
    if (in_character_space) {
      laid = LaidInCharacterSpace(site, below);
    } else if (layer.additive) {
      laid =
          Select(share > 0.0F, Normalized(below * ShareOf(site, Step::kLayer, own, share)), below);
    } else {
      laid = Mixed(site, Step::kLayer, below, own, share);
    }
    Store(laid, *stack.spares[i], slice);
    stack.values[i] = stack.spares[i];
  }
}

void MixRotationsLanes(const Mix& mix, std::span<const RotationMix> bones, Draft& draft) {
  StripRotations aside;
  std::array<const Rows<Quatf>*, kLanes> given;
  std::array<Rows<Quatf>*, kLanes> outs;
  Stack stack;
  stack.bones = bones;
  for (size_t i = 0; i < bones.size(); ++i) {
    const bool was_turned = draft.IsMarked(bones[i].bone, PoseView::kTurned);
    outs[i] = &draft.Overwrite(bones[i].bone);
    given[i] = was_turned ? outs[i] : &mix.given[Number(bones[i].bone)];
    stack.spares[i] = was_turned ? &aside[i] : outs[i];
  }
  for (const Slice slice : kSlices) {
    for (size_t i = 0; i < bones.size(); ++i) stack.values[i] = &mix.rest[Number(bones[i].bone)];
    for (const LayerMix& layer : mix.layers) {
      if (layer.additive || layer.character_bones != nullptr) {
        LayRarely(mix, layer, stack, slice);
      } else {
        const auto own = [&](size_t i) { return &(*layer.own)[bones[i].place]; };
        BlendStack(mix, layer, Step::kLayer, layer.share, layer.mask, own, stack, slice);
      }
      if (&layer != mix.layers.data() || !Any(Load(mix.pose_weight, slice) > 0.0F)) continue;
      const auto streamed = [&](size_t i) { return given[i]; };
      BlendStack(mix, layer, Step::kPose, mix.pose_weight, nullptr, streamed, stack, slice);
    }
    for (size_t i = 0; i < bones.size(); ++i) {
      if (bones[i].lanes != LaneMask::All()) {
        SelectRows(Load(bones[i].lanes, slice), *stack.values[i], *given[i], *outs[i], slice);
      } else if (stack.values[i] != outs[i]) {
        Store(Load(*stack.values[i], slice), *outs[i], slice);
      }
    }
  }
}

// A layer's own translation or scale or, if it is additive, its change.
template <typename Kind>
SINEW_INLINE Vec3 MixPasses(const LayerMix& layer, BoneIndex bone, Slice slice) {
  Vec3 mixed = Splat(Vec3f{});
  for (Pass& pass : layer.passes) {
    Vec3 next = Sample<VectorPart>(pass.at, pass.lanes, Kind::kPart, bone, slice);
    if (layer.additive) {
      next = Kind::Change(Sample<VectorPart>(pass.reference, pass.lanes, Kind::kPart, bone, slice),
                          next);
    }
    mixed = BlendVectors(mixed, next, Load(pass.weight, slice));
  }
  return mixed;
}

template <typename Kind>
SINEW_INLINE void MixVector(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                            Rows<Vec3f>& rows) {
  for (const Slice slice : kSlices) {
    const Mask acts = Load(lanes, slice);
    if (!Any(acts)) continue;
    const Vec3 given = Load(rows, slice);
    Vec3 value = {rest[0], rest[1], rest[2]};
    for (const LayerMix& layer : mix.layers) {
      const Float share = Load(layer.share, slice) * layer.mask[Number(bone)];
      if (Any(acts & (share > 0.0F))) {
        const Vec3 own = MixPasses<Kind>(layer, bone, slice);
        value = layer.additive ? Select(share > 0.0F, Kind::Changed(value, own, share), value)
                               : BlendVectors(value, own, share);
      }
      if (&layer == mix.layers.data())
        value = BlendVectors(value, given, Load(mix.pose_weight, slice));
    }
    Store(Select(acts, value, given), rows, slice);
  }
}

void MixTranslationLanes(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                         Rows<Vec3f>& translation) {
  MixVector<TranslationPart>(mix, bone, rest, lanes, translation);
}

void MixScaleLanes(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                   Rows<Vec3f>& scale) {
  MixVector<ScalePart>(mix, bone, rest, lanes, scale);
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(MixRotations, 3);
SINEW_EXPORT_KERNEL(MixTranslation, 5);
SINEW_EXPORT_KERNEL(MixScale, 5);

}  // namespace sinew
#endif

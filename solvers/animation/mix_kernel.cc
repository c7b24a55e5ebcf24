#include "solvers/animation/mix_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/animation/mix_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/animation/sample-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

using Step = MixName::Step;

// One bone of one layer, in one slice. The rare functions take it and their rotations by value, so
// that the common path need not keep them in memory.
struct Site {
  const Mix& mix;
  const LayerMix& layer;
  BoneIndex bone;
  Slice slice;
};

// Replaces the slerp, `direct`, in the lanes whose memory says otherwise. `clips` are those of
// `to`, if it is a clip's.
SINEW_OUTLINE Quat OnRememberedArcs(Site site, Step step, const Cursors* clips, Quat from, Quat to,
                                    Float weight, Quat direct) {
  const Mix& mix = site.mix;
  const Slice slice = site.slice;
  Mask partly = (weight > 0.0F) & (weight < 1.0F);
  // A layer with no share has its clips mixed only for the sake of other lanes.
  if (clips != nullptr) partly = partly & (Load(site.layer.share, slice) > 0.0F);
  const LaneMask wide = ToLanes(Abs(Dot(from, to)) < kWideMixCosine, slice);
  const LaneMask lanes = ToLanes(partly, slice) & mix.watched & (wide | mix.remembered);
  if (lanes.none()) return direct;

  Rows<Quatf> froms;
  Rows<Quatf> tos;
  Rows<float> weights;
  Rows<Quatf> results;
  Store(from, froms, slice);
  Store(to, tos, slice);
  Store(weight, weights, slice);
  Store(direct, results, slice);
  const auto layer = static_cast<size_t>(&site.layer - mix.layers.data());
  for (const size_t lane : lanes) {
    const MixName name = {site.bone, layer, step,
                          clips != nullptr ? clips->ClipOf(lane).number : 0};
    const std::optional<Quatf> result =
        mix.arcs->Mix(lane, name, froms.Get(lane), tos.Get(lane), weights.Get(lane));
    if (result) results.Set(lane, *result);
  }
  return Load(results, slice);
}

// A slerp that keeps its side when its ends pass 180 degrees from each other.
SINEW_INLINE Quat Mixed(const Site& site, Step step, const Quat& from, const Quat& to,
                        const Float& weight, const Cursors* clips = nullptr) {
  const Quat direct = BlendRotations(from, to, weight);
  if (site.mix.watched.none()) [[likely]]
    return direct;
  if (site.mix.remembered.none() && !Any(Abs(Dot(from, to)) < kWideMixCosine)) return direct;
  return OnRememberedArcs(site, step, clips, from, to, weight, direct);
}

SINEW_INLINE Vec3 Mixed(const Site& /*site*/, Step /*step*/, const Vec3& from, const Vec3& to,
                        const Float& weight, const Cursors* /*clips*/ = nullptr) {
  return BlendVectors(from, to, weight);
}

// The same from no rotation.
SINEW_OUTLINE Quat ShareOf(Site site, Step step, Quat turn, Float share) {
  return Mixed(site, step, NoRotation(), turn, share);
}

// A layer's own pose or, if it is additive, its change.
template <typename Kind>
SINEW_INLINE typename Kind::Value MixPasses(const Site& site) {
  const LayerMix& layer = site.layer;
  typename Kind::Value mixed = Kind::Of(NoRotation());
  for (Pass& pass : layer.passes) {
    auto next = Sample<Kind>(pass.at, site.bone, site.slice);
    if (layer.additive) {
      next = Kind::Change(Sample<Kind>(pass.reference, site.bone, site.slice), next);
    }
    mixed = &pass == layer.passes.data()
                ? next
                : Mixed(site, Step::kClip, mixed, next, Load(pass.weight, site.slice), &pass.at);
  }
  return mixed;
}

template <typename Kind>
SINEW_INLINE typename Kind::Value LaidInLocalSpace(const Site& site,
                                                   const typename Kind::Value& below,
                                                   const Float& share) {
  const auto own = MixPasses<Kind>(site);
  if (!site.layer.additive) return Mixed(site, Step::kLayer, below, own, share);
  if constexpr (Kind::kPart == Part::kRotation) {
    return Select(share > 0.0F, Normalized(below * ShareOf(site, Step::kLayer, own, share)), below);
  } else {
    return Select(share > 0.0F, Kind::Changed(below, own, share), below);
  }
}

// The mix of a layer's clips, for kClip, or of their reference poses.
SINEW_OUTLINE Quat MixRotations(const Site& site, Step step) {
  Quat mixed = NoRotation();
  for (Pass& pass : site.layer.passes) {
    const Quat next =
        Sample<RotationPart>(step == Step::kClip ? pass.at : pass.reference, site.bone, site.slice);
    mixed = &pass == site.layer.passes.data()
                ? next
                : Mixed(site, step, mixed, next, Load(pass.weight, site.slice), &pass.at);
  }
  return mixed;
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

SINEW_OUTLINE Quat LaidInCharacterSpace(Site site, Quat below) {
  using Rotations = CharacterRotations;
  const CharacterSpace::Bone& bone = site.layer.character_bones[Number(site.bone)];
  const CharacterFrame frame(site, bone);
  const Float layer_share = Load(site.layer.share, site.slice);
  const Float share = layer_share * site.layer.mask[Number(site.bone)];
  // The parent has gone its own share of the way. This much of the rest makes up the bone's share.
  const Float parent_share = layer_share * bone.parent_strength;
  const Float make_up =
      Select(share > parent_share, (share - parent_share) / (1.0F - parent_share), 0.0F);

  const Quat own = MixRotations(site, Step::kClip);
  const Quat own_in_character = frame.Keep(&Rotations::own, own);
  Quat laid;
  if (site.layer.additive) {
    const Quat reference = frame.Keep(&Rotations::reference, MixRotations(site, Step::kReference));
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

template <typename Kind>
SINEW_INLINE typename Kind::Value Laid(const Site& site, const typename Kind::Value& below,
                                       const Mask& acts) {
  const LayerMix& layer = site.layer;
  if constexpr (Kind::kPart == Part::kRotation) {
    if (layer.character_bones != nullptr &&
        layer.character_bones[Number(site.bone)].slot != CharacterSpace::kNone) [[unlikely]] {
      const bool plays = Any(acts & (Load(layer.share, site.slice) > 0.0F));
      return plays ? LaidInCharacterSpace(site, below) : below;
    }
  }
  const Float share = Load(layer.share, site.slice) * layer.mask[Number(site.bone)];
  return Any(acts & (share > 0.0F)) ? LaidInLocalSpace<Kind>(site, below, share) : below;
}

template <typename Kind, typename Stored>
SINEW_INLINE void MixPart(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                          Rows<Stored>& rows) {
  for (const Slice slice : kSlices) {
    const Mask acts = Load(lanes, slice);
    if (!Any(acts)) continue;
    const auto given = Load(rows, slice);
    auto value = Kind::Of(Splat(std::bit_cast<Quatf>(rest)));
    for (const LayerMix& layer : mix.layers) {
      const Site site = {mix, layer, bone, slice};
      value = Laid<Kind>(site, value, acts);
      const Float pose_weight = Load(mix.pose_weight, slice);
      if (&layer == mix.layers.data() && Any(pose_weight > 0.0F)) {
        value = Mixed(site, Step::kPose, value, given, pose_weight);
      }
    }
    Store(Select(acts, value, given), rows, slice);
  }
}

void MixRotationLanes(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                      Rows<Quatf>& rotation) {
  MixPart<RotationPart>(mix, bone, rest, lanes, rotation);
}

void MixTranslationLanes(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                         Rows<Vec3f>& translation) {
  MixPart<TranslationPart>(mix, bone, rest, lanes, translation);
}

void MixScaleLanes(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                   Rows<Vec3f>& scale) {
  MixPart<ScalePart>(mix, bone, rest, lanes, scale);
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(MixRotation, 5);
SINEW_EXPORT_KERNEL(MixTranslation, 5);
SINEW_EXPORT_KERNEL(MixScale, 5);

}  // namespace sinew
#endif

#include "solvers/animation/mix_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/animation/mix_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Like that of rotations, it returns the very bits of its ends.
SINEW_INLINE Vec3 BlendVectors(const Vec3& from, const Vec3& to, const Float& weight) {
  return Select(weight < 1.0F, Select(weight > 0.0F, from + (to - from) * weight, from), to);
}

// What sampling and layering mean for each part of a transform.
struct RotationPart {
  using Value = Quat;
  static constexpr Part kPart = Part::kRotation;

  static SINEW_INLINE Quat Of(const Quat& key) { return key; }
  static SINEW_OUTLINE Quat Between(const Quat& from, const Quat& to, const Float& weight) {
    return Blend(from, to, weight);
  }
  // A spline through rotations can pass through zero.
  static SINEW_INLINE Quat OfSpline(const Quat& point, const Quat& key) {
    const Float square = Dot(point, point);
    return Select((square > kTinySquare) & (square < 1e37F), Normalized(point), key);
  }
  static SINEW_INLINE Quat Change(const Quat& from, const Quat& to) { return Inverse(from) * to; }
  static SINEW_INLINE Quat Changed(const Quat& below, const Quat& change, const Float& share) {
    return Normalized(below * Between(NoRotation(), change, share));
  }
};

struct VectorPart {
  using Value = Vec3;

  static SINEW_INLINE Vec3 Of(const Quat& key) { return key.v; }
  static SINEW_INLINE Vec3 Between(const Vec3& from, const Vec3& to, const Float& weight) {
    return BlendVectors(from, to, weight);
  }
  static SINEW_INLINE Vec3 OfSpline(const Quat& point, const Vec3& /*key*/) { return point.v; }
};

struct TranslationPart : VectorPart {
  static constexpr Part kPart = Part::kTranslation;

  static SINEW_INLINE Vec3 Change(const Vec3& from, const Vec3& to) { return to - from; }
  static SINEW_INLINE Vec3 Changed(const Vec3& below, const Vec3& change, const Float& share) {
    return below + change * share;
  }
};

struct ScalePart : VectorPart {
  static constexpr Part kPart = Part::kScale;

  static SINEW_INLINE Float Ratio(const Float& from, const Float& to) {
    return Select(Abs(from) > 1e-6F, to / from, 1.0F);
  }
  static SINEW_INLINE Vec3 Change(const Vec3& from, const Vec3& to) {
    return {Ratio(from.x, to.x), Ratio(from.y, to.y), Ratio(from.z, to.z)};
  }
  static SINEW_INLINE Vec3 Changed(const Vec3& below, const Vec3& change, const Float& share) {
    return below * BlendVectors({1.0F, 1.0F, 1.0F}, change, share);
  }
};

// The keys on either side of each lane's moment, on one track.
struct Neighbours {
  const char* from[kLanes];
  const char* to[kLanes];
  Rows<float> fraction;
  LaneMask cubic;
};

SINEW_OUTLINE void FindNeighbours(Cursors& at, Part part, BoneIndex bone, Slice slice,
                                  Neighbours& keys) {
  static constexpr KeyValue kUnused = {0, 0, 0, 1};
  const LaneMask placed = at.lanes;
  LaneMask cubic;
  for (size_t lane = slice.first_lane; lane < slice.first_lane + kSliceLanes; ++lane) {
    const Track track = placed.Has(lane)
                            ? at.clips[lane]->tracks[static_cast<size_t>(part)][Number(bone)]
                            : Track{&kUnused};
    KeySpan span;
    if (track.timeline != nullptr) {
      if (track.timeline != at.timelines[lane]) {
        at.timelines[lane] = track.timeline;
        at.spans[lane] = track.timeline->Seek(at.seconds[lane]);
      }
      span = at.spans[lane];
      if (span.to > span.from + 1) cubic |= LaneMask::Only(lane);
    }
    keys.from[lane] = reinterpret_cast<const char*>(track.values + span.from);
    keys.to[lane] = reinterpret_cast<const char*>(track.values + span.to);
    keys.fraction.Set(lane, span.fraction);
  }
  keys.cubic = cubic;
}

// A key's slope out follows its value, and its slope in comes before.
SINEW_OUTLINE Quat OnSpline(const Cursors& at, Neighbours& keys, const Quat& from, const Quat& to,
                            Slice slice) {
  Rows<float> seconds{};
  for (const size_t lane : keys.cubic) {
    seconds.Set(lane, at.spans[lane].cubic_seconds);
    keys.from[lane] += sizeof(KeyValue);
    keys.to[lane] -= sizeof(KeyValue);
  }
  const Float t = Load(keys.fraction, slice);
  const Float toward = t * t * (3.0F - 2.0F * t);
  const Quat slopes =
      LoadRecords(keys.from, 0, slice) * (1.0F - t) + LoadRecords(keys.to, 0, slice) * -t;
  return from * (1.0F - toward) + to * toward + slopes * (t * (1.0F - t) * Load(seconds, slice));
}

template <typename Kind>
SINEW_OUTLINE typename Kind::Value Sample(Cursors& at, BoneIndex bone, Slice slice) {
  Neighbours keys;
  FindNeighbours(at, Kind::kPart, bone, slice, keys);
  const Quat from = LoadRecords(keys.from, 0, slice);
  const Quat to = LoadRecords(keys.to, 0, slice);
  const auto direct = Kind::Between(Kind::Of(from), Kind::Of(to), Load(keys.fraction, slice));
  if (keys.cubic.none()) return direct;
  return Select(Load(keys.cubic, slice),
                Kind::OfSpline(OnSpline(at, keys, from, to, slice), Kind::Of(from)), direct);
}

// A layer's own pose or, if it is additive, its change.
template <typename Kind>
SINEW_OUTLINE typename Kind::Value MixPasses(const LayerMix& layer, BoneIndex bone, Slice slice) {
  typename Kind::Value mixed = Kind::Of(NoRotation());
  for (Pass& pass : layer.passes) {
    auto next = Sample<Kind>(pass.at, bone, slice);
    if (layer.additive) next = Kind::Change(Sample<Kind>(pass.reference, bone, slice), next);
    mixed =
        &pass == layer.passes.data() ? next : Kind::Between(mixed, next, Load(pass.weight, slice));
  }
  return mixed;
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
      const Float share = Load(layer.share, slice) * layer.mask[Number(bone)];
      if (Any(acts & (share > 0.0F))) {
        const auto own = MixPasses<Kind>(layer, bone, slice);
        value = layer.additive ? Select(share > 0.0F, Kind::Changed(value, own, share), value)
                               : Kind::Between(value, own, share);
      }
      const Float cover = Load(mix.cover, slice);
      if (&layer == mix.layers.data() && Any(cover > 0.0F))
        value = Kind::Between(value, given, cover);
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

HWY_EXPORT(MixRotationLanes);
HWY_EXPORT(MixTranslationLanes);
HWY_EXPORT(MixScaleLanes);

void MixRotation(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                 Rows<Quatf>& rotation) {
  HWY_DYNAMIC_DISPATCH(MixRotationLanes)(mix, bone, rest, lanes, rotation);
}

void MixTranslation(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
                    Rows<Vec3f>& translation) {
  HWY_DYNAMIC_DISPATCH(MixTranslationLanes)(mix, bone, rest, lanes, translation);
}

void MixScale(const Mix& mix, BoneIndex bone, const KeyValue& rest, LaneMask lanes,
              Rows<Vec3f>& scale) {
  HWY_DYNAMIC_DISPATCH(MixScaleLanes)(mix, bone, rest, lanes, scale);
}

}  // namespace sinew
#endif

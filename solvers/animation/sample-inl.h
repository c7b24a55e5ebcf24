// Samples one bone of the clips that a batch plays: each lane finds its own two keys, and a
// transposing load brings them into vectors.
#if defined(SINEW_ANIMATION_SAMPLE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_ANIMATION_SAMPLE_INL_H_
#undef SINEW_ANIMATION_SAMPLE_INL_H_
#else
#define SINEW_ANIMATION_SAMPLE_INL_H_
#endif

#include "solvers/animation/mix_kernel.h"
#include "solvers/math/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Like that of rotations, it returns the very bits of its ends.
SINEW_INLINE Vec3 BlendVectors(const Vec3& from, const Vec3& to, const Float& weight) {
  return Select(weight < 1.0F, Select(weight > 0.0F, from + (to - from) * weight, from), to);
}

SINEW_OUTLINE Quat BlendFarLanes(Quat from, Quat to, Float weight, Mask far, Quat others) {
  return Select(far, Slerp(from, to, weight), others);
}

SINEW_INLINE Float SlerpWeight(const Float& t, const Float& steady, const Float& rising) {
  const Float square = t * t;
  return t + (t - t * square) * (steady + square * rising);
}

// Blend, at half the cost for rotations within 60 degrees of each other, as nearly all in clips
// are. There a slerp's weights, sin(t * arc) / sin(arc), are a short polynomial in t and 1 -
// cos(arc). It is a minimax fit, good to 1e-7, so the result needs no normalising.
SINEW_INLINE Quat BlendRotations(const Quat& from, const Quat& to, const Float& weight) {
  constexpr float kWidestGap = 0.134F;
  const Mask acts = weight > 0.0F;
  const Mask partly = acts & (weight < 1.0F);
  if (!Any(partly)) return Select(acts, to, from);

  const Float cosine = Dot(from, to);
  const Float gap = 1.0F - Abs(cosine);
  const Float steady = gap * Polynomial(gap, 0.333355911F, 0.13249511F, 0.0655395806F);
  const Float rising = gap * gap * Polynomial(gap, -0.0331580555F, -0.0219981707F);
  const Float back = 1.0F - weight;
  Quat blend = from * SlerpWeight(back, steady, rising) +
               to * FlipSign(SlerpWeight(weight, steady, rising), cosine);
  if (Any(!partly)) blend = Select(partly, blend, Select(acts, to, from));
  const Mask far = partly & (gap > kWidestGap);
  if (Any(far)) [[unlikely]]
    return BlendFarLanes(from, to, weight, far, blend);
  return blend;
}

// What sampling and layering mean for each part of a transform.
struct RotationPart {
  using Value = Quat;
  static constexpr Part kPart = Part::kRotation;

  static SINEW_INLINE Quat Of(const Quat& key) { return key; }
  static SINEW_INLINE Quat Between(const Quat& from, const Quat& to, const Float& weight) {
    return BlendRotations(from, to, weight);
  }
  // A spline through rotations can pass through zero.
  static SINEW_INLINE Quat OfSpline(const Quat& point, const Quat& key) {
    const Float square = Dot(point, point);
    return Select((square > kTinySquare) & (square < 1e37F), Normalized(point), key);
  }
  static SINEW_INLINE Quat Change(const Quat& from, const Quat& to) { return Inverse(from) * to; }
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
  LaneMask keyed;  // The others have one value, or no clip.
};

SINEW_OUTLINE void Seek(Cursors& at, Cursors::Group& group, const Timeline& timeline) {
  group.timeline = &timeline;
  at.cubic -= group.lanes;
  for (const size_t lane : group.lanes) {
    const KeySpan span = timeline.Seek(at.seconds[lane]);
    at.from[lane] = span.from * sizeof(KeyValue);
    at.to[lane] = span.to * sizeof(KeyValue);
    at.fraction.Set(lane, span.fraction);
    at.cubic_seconds.Set(lane, span.cubic_seconds);
    if (span.to > span.from + 1) at.cubic |= LaneMask::Only(lane);
  }
}

// One group's track, once its lanes have been sought on it.
struct SoughtTrack {
  SINEW_INLINE SoughtTrack(Cursors& at, Cursors::Group& group, Part part, BoneIndex bone) {
    const Track track = group.clip->tracks[static_cast<size_t>(part)][Number(bone)];
    values = reinterpret_cast<const char*>(track.values);
    if (track.timeline == nullptr) return;
    if (track.timeline != group.timeline) Seek(at, group, *track.timeline);
    keyed = group.lanes;
    offset_mask = ~size_t{0};
  }

  SINEW_INLINE void Point(const Cursors& at, size_t lane, Neighbours& keys) const {
    keys.from[lane] = values + (at.from[lane] & offset_mask);
    keys.to[lane] = values + (at.to[lane] & offset_mask);
  }

  const char* values;
  LaneMask keyed;
  size_t offset_mask = 0;  // A track with one value has it at offset 0.
};

// A lane with no clip gets some key, which nothing makes use of.
SINEW_INLINE void FindNeighbours(Cursors& at, Part part, BoneIndex bone, Slice slice,
                                 Neighbours& keys) {
  if (at.group_count == 1) {
    const SoughtTrack track(at, at.groups[0], part, bone);
    for (size_t i = 0; i < kSliceLanes; ++i) track.Point(at, slice.first_lane + i, keys);
    keys.keyed = track.keyed;
    return;
  }
  static constexpr KeyValue kUnused = {0, 0, 0, 1};
  std::fill_n(keys.from + slice.first_lane, kSliceLanes, reinterpret_cast<const char*>(&kUnused));
  std::fill_n(keys.to + slice.first_lane, kSliceLanes, reinterpret_cast<const char*>(&kUnused));
  const LaneMask in_slice = ToLanes(!NoLanes(), slice);
  for (Cursors::Group& group : std::span(at.groups, at.group_count)) {
    const SoughtTrack track(at, group, part, bone);
    for (const size_t lane : group.lanes& in_slice) track.Point(at, lane, keys);
    keys.keyed |= track.keyed;
  }
}

// A key's slope out follows its value, and its slope in comes before.
SINEW_OUTLINE Quat OnSpline(const Cursors& at, Neighbours& keys, Slice slice) {
  const Quat from = LoadRecords(keys.from, 0, slice);
  const Quat to = LoadRecords(keys.to, 0, slice);
  for (size_t lane = slice.first_lane; lane < slice.first_lane + kSliceLanes; ++lane) {
    if (!(at.cubic & keys.keyed).Has(lane)) continue;
    keys.from[lane] += sizeof(KeyValue);
    keys.to[lane] -= sizeof(KeyValue);
  }
  const Float t = Load(at.fraction, slice);
  const Float toward = t * t * (3.0F - 2.0F * t);
  const Quat slopes =
      LoadRecords(keys.from, 0, slice) * (1.0F - t) + LoadRecords(keys.to, 0, slice) * -t;
  return from * (1.0F - toward) + to * toward +
         slopes * (t * (1.0F - t) * Load(at.cubic_seconds, slice));
}

template <typename Kind>
SINEW_OUTLINE typename Kind::Value Sample(Cursors& at, BoneIndex bone, Slice slice) {
  Neighbours keys;
  FindNeighbours(at, Kind::kPart, bone, slice, keys);
  const auto from = Kind::Of(LoadRecords(keys.from, 0, slice));
  if (keys.keyed.none()) return from;
  const Float fraction = Select(Load(keys.keyed, slice), Load(at.fraction, slice), 0.0F);
  const auto direct = Kind::Between(from, Kind::Of(LoadRecords(keys.to, 0, slice)), fraction);
  const LaneMask cubic = at.cubic & keys.keyed;
  if (cubic.none()) [[likely]]
    return direct;
  return Select(Load(cubic, slice), Kind::OfSpline(OnSpline(at, keys, slice), from), direct);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

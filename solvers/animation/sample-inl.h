// Interpolates between keys, and between poses. A track is sampled by finding each lane its own two
// keys, which a transposing load brings into vectors.
#if defined(SINEW_ANIMATION_SAMPLE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_ANIMATION_SAMPLE_INL_H_
#undef SINEW_ANIMATION_SAMPLE_INL_H_
#else
#define SINEW_ANIMATION_SAMPLE_INL_H_
#endif

#include "solvers/animation/arc_memory.h"
#include "solvers/animation/clip.h"
#include "solvers/math/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Like that of rotations, it returns the very bits of its ends.
SINEW_INLINE Vec3 BlendVectors(const Vec3& from, const Vec3& to, const Float& weight) {
  return Select(weight < 1.0F, Select(weight > 0.0F, from + (to - from) * weight, from), to);
}

// An arc of up to 60 degrees, as nearly all in clips are. There a slerp's weights, sin(t * arc) /
// sin(arc), are a short polynomial in t and the gap, 1 - cos(arc). It is a minimax fit, good to
// 1e-7, so the result needs no normalising.
struct NearArc {
  static constexpr float kWidestGap = 0.134F;

  static SINEW_INLINE NearArc Of(const Float& gap) {
    return {gap * Polynomial(gap, 0.333355911F, 0.13249511F, 0.0655395806F),
            gap * gap * Polynomial(gap, -0.0331580555F, -0.0219981707F)};
  }

  // The same test as that of the gap, but for rounding.
  static SINEW_INLINE Mask IsFar(const Float& steady) { return steady > 0.0472F; }

  SINEW_INLINE Float Weight(const Float& t) const {
    const Float square = t * t;
    return t + (t - t * square) * (steady + square * rising);
  }

  Float steady;
  Float rising;
};

// How much of each end a slerp takes, given the `cosine` of the arc between them.
struct SlerpWeights {
  SINEW_INLINE SlerpWeights(const Float& cosine, const Float& t) {
    const Float near_cosine = Abs(cosine);
    const Float gap = 1.0F - near_cosine;
    const NearArc arc = NearArc::Of(gap);
    const Float s = 1.0F - t;
    from = arc.Weight(s);
    to = arc.Weight(t);
    if (const Mask far = gap > NearArc::kWidestGap; Any(far)) {
      // As in Slerp, but the length of the sum is known without making it.
      const Float squared_arc = SquaredAcos(near_cosine);
      const Float a = s * SincOfSquare(s * s * squared_arc);
      const Float b = t * SincOfSquare(t * t * squared_arc);
      const Float scale = 1.0F / Sqrt(a * a + b * b + (a + a) * b * near_cosine);
      from = Select(far, a * scale, from);
      to = Select(far, b * scale, to);
    }
    to = FlipSign(to, cosine);
  }

  Float from;
  Float to;
};

// Blend, at half the cost where the arc is a NearArc.
SINEW_INLINE Quat BlendRotations(const Quat& from, const Quat& to, const Float& weight) {
  const Mask acts = weight > 0.0F;
  const Mask partly = acts & (weight < 1.0F);
  if (!Any(partly)) return Select(acts, to, from);
  const SlerpWeights weights(Dot(from, to), weight);
  return Select(partly, from * weights.from + to * weights.to, Select(acts, to, from));
}

// The hot loops go from memory to memory, a component at a time: two whole rotations would fill the
// registers of AVX2. `out` may be either of the others.
SINEW_INLINE void SumRows(const Rows<Quatf>& a, const Float& of_a, const Rows<Quatf>& b,
                          const Float& of_b, Rows<Quatf>& out, Slice slice) {
  SINEW_UNROLL for (size_t i = 0; i < 4; ++i) {
    StoreRow(LoadRow(a.row[i], slice) * of_a + LoadRow(b.row[i], slice) * of_b, out.row[i], slice);
  }
}

SINEW_INLINE void SelectRows(const Mask& mask, const Rows<Quatf>& yes, const Rows<Quatf>& no,
                             Rows<Quatf>& out, Slice slice) {
  SINEW_UNROLL for (size_t i = 0; i < 4; ++i) {
    StoreRow(Select(mask, LoadRow(yes.row[i], slice), LoadRow(no.row[i], slice)), out.row[i],
             slice);
  }
}

// BlendRotations, for weights between 0 and 1. It writes nothing, and returns false, if the arc is
// one to be remembered in any of the lanes `watched`.
SINEW_INLINE bool BlendUnlessWide(const Rows<Quatf>& from, const Rows<Quatf>& to,
                                  const Float& weight, LaneMask watched, Rows<Quatf>& out,
                                  Slice slice) {
  const Float cosine = Dot(Load(from, slice), Load(to, slice));
  if (watched.any() && (watched & ToLanes(Abs(cosine) < kWideMixCosine, slice)).any()) return false;
  const SlerpWeights weights(cosine, weight);
  SumRows(from, weights.from, to, weights.to, out, slice);
  return true;
}

// What sampling and layering mean for each part of a transform.
struct RotationPart {
  using Value = Quat;

  static SINEW_INLINE Quat Of(const Quat& key) { return key; }
  static SINEW_INLINE Quat Between(const Quat& from, const Quat& to, const Float& weight) {
    return BlendRotations(from, to, weight);
  }
  // A spline through rotations can pass through zero.
  static SINEW_INLINE Quat OfSpline(const Quat& point, const Quat& key) {
    const Float square = Dot(point, point);
    return Select((square > kTinySquare) & (square < 1e37F), Normalized(point), key);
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

inline constexpr KeyValue kNoKey = {0, 0, 0, 1};
inline constexpr Track kNoTrack = {&kNoKey};

// The keys on either side of each lane's moment, on its own track.
struct Neighbours {
  SINEW_INLINE void Set(size_t lane, const Track& track, Cursor& at) {
    const KeySpan span = track.timeline != nullptr ? at.On(*track.timeline) : KeySpan{};
    from[lane] = reinterpret_cast<const char*>(track.values + span.from);
    to[lane] = reinterpret_cast<const char*>(track.values + span.to);
    fraction.Set(lane, span.fraction);
    cubic_seconds.Set(lane, span.cubic_seconds);
  }

  const char* from[kLanes];
  const char* to[kLanes];
  Rows<float> fraction;
  Rows<float> cubic_seconds;
};

// A key's slope out follows its value, and its slope in comes before.
SINEW_OUTLINE Quat OnSpline(Neighbours& keys, LaneMask cubic, Slice slice) {
  const Quat from = LoadRecords(keys.from, 0, slice);
  const Quat to = LoadRecords(keys.to, 0, slice);
  for (const size_t lane : cubic) {
    keys.from[lane] += sizeof(KeyValue);
    keys.to[lane] -= sizeof(KeyValue);
  }
  const Float t = Load(keys.fraction, slice);
  const Float toward = t * t * (3.0F - 2.0F * t);
  const Quat slopes =
      LoadRecords(keys.from, 0, slice) * (1.0F - t) + LoadRecords(keys.to, 0, slice) * -t;
  return from * (1.0F - toward) + to * toward +
         slopes * (t * (1.0F - t) * Load(keys.cubic_seconds, slice));
}

template <typename Kind>
SINEW_INLINE typename Kind::Value Interpolate(Neighbours& keys, Slice slice) {
  const auto from = Kind::Of(LoadRecords(keys.from, 0, slice));
  const auto to = Kind::Of(LoadRecords(keys.to, 0, slice));
  const auto direct = Kind::Between(from, to, Load(keys.fraction, slice));
  const Mask cubic = Load(keys.cubic_seconds, slice) > 0.0F;
  if (!Any(cubic)) [[likely]]
    return direct;
  return Select(cubic, Kind::OfSpline(OnSpline(keys, ToLanes(cubic, slice), slice), from), direct);
}

// One part of one bone, in each of `lanes`' own clip. The others get a value that means nothing.
template <typename Kind>
SINEW_OUTLINE typename Kind::Value Sample(Cursors& at, LaneMask lanes, Part part, BoneIndex bone,
                                          Slice slice) {
  Neighbours keys;
  for (size_t lane = slice.first_lane; lane < slice.first_lane + kSliceLanes; ++lane) {
    keys.Set(lane, lanes.Has(lane) ? at[lane].clip->track(part, bone) : kNoTrack, at[lane]);
  }
  return Interpolate<Kind>(keys, slice);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#include "solvers/animation/strip_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/animation/strip_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/animation/sample-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

using BySession = std::array<Rows<Quatf>, kLanes>;

SINEW_OUTLINE void SampleOneByOne(const Strip& strip, Cursor& at, Rows<Quatf>& out) {
  Neighbours keys;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const bool is_bone = lane < strip.bones.size();
    keys.Set(lane, is_bone ? at.clip->track(Part::kRotation, strip.bones[lane]) : kNoTrack, at);
  }
  for (const Slice slice : kSlices) Store(Interpolate<RotationPart>(keys, slice), out, slice);
}

// For a strip that is not on the timeline that the cursor is on. It moves the cursor there or, if
// the strip has no timeline, samples it. Returns whether it is still to be sampled.
SINEW_OUTLINE bool SeekOrSample(const Strip& strip, Cursor& at, Rows<Quatf>& out) {
  if (strip.timeline != nullptr) {
    at.Seek(*strip.timeline);
  } else if (strip.keys.empty()) {
    SampleOneByOne(strip, at, out);
  } else {
    for (const Slice slice : kSlices) Store(Load(strip.keys[0].rotations, slice), out, slice);
  }
  return strip.timeline != nullptr;
}

SINEW_OUTLINE void MendFarLanes(const Strip::Key& key, const Rows<Quatf>& next, float fraction,
                                Rows<Quatf>& out, Slice slice) {
  const Quat exact = BlendRotations(Load(key.rotations, slice), Load(next, slice), fraction);
  Store(Select(NearArc::IsFar(Load(key.steady, slice)), exact, Load(out, slice)), out, slice);
}

SINEW_INLINE void SampleStrip(const Strip& strip, const KeySpan& span, Rows<Quatf>& out) {
  const Strip::Key& key = strip.keys[span.from];
  const Rows<Quatf>& next = strip.keys[span.to].rotations;
  const Float t = span.fraction;
  for (const Slice slice : kSlices) {
    const NearArc arc = {Load(key.steady, slice), Load(key.rising, slice)};
    // A bone with one value keeps its very bits.
    const Mask still = Load(strip.still, slice);
    SumRows(key.rotations, Select(still, 1.0F, arc.Weight(1.0F - t)), next,
            Select(still, 0.0F, arc.Weight(t)), out, slice);
    if (Any(NearArc::IsFar(arc.steady))) [[unlikely]]
      MendFarLanes(key, next, span.fraction, out, slice);
  }
}

SINEW_OUTLINE void SampleStrips(const StripMix& mix, Cursors& cursors, LaneMask sessions,
                                BySession& out) {
  const size_t number = mix.strip;
  const bool fetches = mix.fetches_next;
  for (const size_t session : sessions) {
    Cursor& at = cursors[session];
    const Strip* strip = &at.clip->strips[number];
    const bool is_sought = strip->timeline != nullptr && strip->timeline == at.sought;
    if (is_sought || SeekOrSample(*strip, at, out[session])) {
      SampleStrip(*strip, at.span, out[session]);
      if (fetches) at.Fetch(strip[1]);
    }
  }
}

SINEW_INLINE void SamplePass(const StripMix& mix, Pass& pass, LaneMask sessions, BySession& out) {
  using Of = StripMix::Of;
  SampleStrips(mix, mix.of == Of::kReferences ? pass.reference : pass.at, sessions, out);
  if (mix.of != Of::kChanges) return;
  BySession references;
  SampleStrips(mix, pass.reference, sessions, references);
  for (const size_t session : sessions) {
    for (const Slice slice : kSlices) {
      Store(Inverse(Load(references[session], slice)) * Load(out[session], slice), out[session],
            slice);
    }
  }
}

// The slerp of `mixed` and `next`, but in the bones for which the session's memory says otherwise.
SINEW_OUTLINE void BlendOnRememberedArcs(const StripMix& mix, const Pass& pass, size_t session,
                                         const Rows<Quatf>& next, Rows<Quatf>& mixed, Slice slice) {
  const float weight = pass.weight.Get(session);
  const Rows<Quatf> from = mixed;
  const LaneMask wide =
      ToLanes(Abs(Dot(Load(from, slice), Load(next, slice))) < kWideMixCosine, slice);
  Store(BlendRotations(Load(from, slice), Load(next, slice), weight), mixed, slice);
  if (weight <= 0 || weight >= 1) return;
  const LaneMask remembered = mix.arcs.RememberedAmong(session, mix.bones);
  const auto step =
      mix.of == StripMix::Of::kReferences ? MixName::Step::kReference : MixName::Step::kClip;
  for (const size_t lane : mix.watched&(wide | remembered) & ToLanes(!NoLanes(), slice)) {
    const MixName name = {mix.bones[lane], mix.layer, step, pass.at[session].clip->number};
    const std::optional<Quatf> result =
        mix.arcs.Mix(session, name, from.Get(lane), next.Get(lane), weight);
    if (result) mixed.Set(lane, *result);
  }
}

// Sessions come before slices, so that arcs are remembered in the same order on every target.
SINEW_OUTLINE void BlendPass(const StripMix& mix, const Pass& pass, LaneMask sessions,
                             const BySession& next, BySession& mixed) {
  const LaneMask watched = mix.watched;
  LaneMask plain;
  for (const Slice slice : kSlices) {
    const Float weight = Load(pass.weight, slice);
    plain |= ToLanes((weight > 0.0F) & (weight < 1.0F), slice);
  }
  for (const size_t session : watched.any() ? sessions& mix.arcs.remembering() : LaneMask()) {
    plain -= LaneMask::If((mix.arcs.RememberedAmong(session, mix.bones) & watched).any(), session);
  }
  for (const size_t session : sessions) {
    for (const Slice slice : kSlices) {
      if (plain.Has(session) &&
          BlendUnlessWide(mixed[session], next[session], pass.weight.Get(session), watched,
                          mixed[session], slice)) [[likely]] {
        continue;
      }
      BlendOnRememberedArcs(mix, pass, session, next[session], mixed[session], slice);
    }
  }
}

// Four bones at a time, which are a record in each session's row of a component.
SINEW_INLINE void TransposeStrip(const BySession& by_session, size_t bones, StripRotations& out) {
  const EvenlySpaced rows = {reinterpret_cast<const char*>(by_session.data()), sizeof(Rows<Quatf>)};
  for (size_t bone = 0; bone < bones; bone += 4) {
    for (size_t component = 0; component < 4; ++component) {
      for (const Slice slice : kSlices) {
        const Quat four = LoadRecords(rows, (component * kLanes + bone) * sizeof(float), slice);
        StoreRow(four.v.x, out[bone].row[component], slice);
        StoreRow(four.v.y, out[bone + 1].row[component], slice);
        StoreRow(four.v.z, out[bone + 2].row[component], slice);
        StoreRow(four.w, out[bone + 3].row[component], slice);
      }
    }
  }
}

void MixStripLanes(const StripMix& mix, LaneMask sessions, StripRotations& out) {
  BySession mixed;
  BySession next;
  for (const size_t session : LaneMask::All() - sessions) {
    for (const Slice slice : kSlices) Store(NoRotation(), mixed[session], slice);
  }
  SamplePass(mix, mix.passes[0], sessions, mixed);
  for (Pass& pass : mix.passes.subspan(1)) {
    SamplePass(mix, pass, sessions & pass.lanes, next);
    BlendPass(mix, pass, sessions & pass.lanes, next, mixed);
  }
  TransposeStrip(mixed, mix.bones.size(), out);
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(MixStrip, 3);

}  // namespace sinew
#endif

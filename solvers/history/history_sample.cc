#include "solvers/history/history_sample.h"

#include <algorithm>
#include <utility>

namespace sinew {
namespace {

using Body = TickRecord::Body;
using Track = MotionIndex::Track;
constexpr uint32_t kNoBody = MotionIndex::kNoBody;

// Larger than the hitboxes by more than rounding, in floats or in doubles, can move them.
Bounds BoundsOf(const Body& body) {
  const auto size = [](const Vec3d& v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); };
  const Vec3d low = body.low.As<double>();
  const Vec3d high = body.high.As<double>();
  const double margin = 1e-6 * (size(low) + size(high)) + 1e-13 * size(body.root);
  const Vec3d margins = {margin, margin, margin};
  return {body.root + (low - margins), body.root + (high + margins)};
}

bool MovesBetween(const TickRecord& before, const Body& from, const TickRecord& after,
                  const Body& to) {
  if (from.id != to.id || from.arrival == BodyArrival::kUnplaced ||
      to.arrival != BodyArrival::kMoved) {
    return false;
  }
  // A restored session, or a restored history, can say that it moved, whatever came before.
  const HitboxList& first = *before.lists[from.list];
  const HitboxList& second = *after.lists[to.list];
  return &first == &second || first == second;
}

// Calls `add(track)` for each, by rising id.
template <typename Add>
void ForEachTrack(const TickRecord& before, const TickRecord& after, Add add) {
  uint32_t i = 0;
  uint32_t j = 0;
  while (i < before.bodies.size() || j < after.bodies.size()) {
    const Body* from = i < before.bodies.size() ? &before.bodies[i] : nullptr;
    const Body* to = j < after.bodies.size() ? &after.bodies[j] : nullptr;
    if (from != nullptr && to != nullptr && MovesBetween(before, *from, after, *to)) {
      add(Track{to->id, i++, j++});
    } else if (to == nullptr || (from != nullptr && from->id <= to->id)) {
      if (from->arrival != BodyArrival::kUnplaced) add(Track{from->id, i, kNoBody});
      ++i;
    } else {
      if (to->arrival != BodyArrival::kUnplaced) add(Track{to->id, kNoBody, j});
      ++j;
    }
  }
}

BlendedHitboxes HitboxesOnTick(const TickRecord& record, uint32_t index) {
  const Body& body = record.bodies[index];
  const float* numbers = &record.numbers[body.first_number];
  return {record.lists[body.list].get(), numbers, numbers, 0, body.root};
}

std::optional<Transformd> PlatformIn(const TickRecord& record, uint64_t name) {
  const auto found =
      std::ranges::lower_bound(record.platforms, name, {}, &TickRecord::Platform::name);
  if (found == record.platforms.end() || found->name != name) return std::nullopt;
  return found->frame;
}

}  // namespace

void MotionIndex::Build(const TickRecord& before, const TickRecord& after,
                        LinearBvh::Workspace& workspace) {
  size_t count = 0;
  ForEachTrack(before, after, [&](const Track&) { ++count; });
  FitCapacity(tracks, count);
  tracks.clear();
  workspace.boxes.clear();
  ForEachTrack(before, after, [&](const Track& track) {
    const Body& from =
        track.before == kNoBody ? after.bodies[track.after] : before.bodies[track.before];
    const Body& to = track.after == kNoBody ? from : after.bodies[track.after];
    tracks.push_back(track);
    workspace.boxes.push_back(Union(BoundsOf(from), BoundsOf(to)));
  });
  tree.Build(workspace);
}

std::optional<BlendedHitboxes> HistorySample::HitboxesOn(const Track& track) const {
  if (before_ == nullptr) {
    if (track.after == kNoBody) return std::nullopt;
    return HitboxesOnTick(after_, track.after);
  }
  if (track.before == kNoBody) return std::nullopt;
  BlendedHitboxes hitboxes = HitboxesOnTick(*before_, track.before);
  if (track.after == kNoBody) return hitboxes;
  const BlendedHitboxes next = HitboxesOnTick(after_, track.after);
  hitboxes.to = next.to;
  hitboxes.fraction = fraction_;
  hitboxes.moved = (next.root - hitboxes.root) * fraction_;
  return hitboxes;
}

std::optional<SessionHit> HistorySample::Sweep(const Ray& ray, double radius,
                                               std::span<const uint64_t> ignored,
                                               uint64_t& work) const {
  std::optional<SessionHit> best;
  const auto consider = [&](const Track& track) {
    work += 1 + ignored.size() / 16;
    if (std::ranges::find(ignored, track.id) != ignored.end()) return;
    const std::optional<BlendedHitboxes> hitboxes = HitboxesOn(track);
    if (hitboxes) work += hitboxes->list->entries().size();
    // The whole ray each time, so that no hit depends on those that were found before it.
    const std::optional<HitboxHit> met = hitboxes ? hitboxes->Sweep(ray, radius) : std::nullopt;
    if (met && (!best || std::pair(met->hit.t, track.id) < std::pair(best->hit.t, best->session))) {
      best = {met->hit, track.id, &hitboxes->list->entries()[met->hitbox].name};
    }
  };
  const uint64_t nodes = index_.tree.Traverse(ray, radius, [&](uint32_t track) {
    consider(index_.tracks[track]);
    return best ? best->hit.t : ray.far;
  });
  work += nodes;
  return best;
}

std::optional<BlendedHitboxes> HistorySample::FindSession(uint64_t id) const {
  for (const Track& track : std::ranges::equal_range(index_.tracks, id, {}, &Track::id)) {
    if (std::optional<BlendedHitboxes> hitboxes = HitboxesOn(track)) return hitboxes;
  }
  return std::nullopt;
}

std::optional<Transformd> HistorySample::FindPlatform(uint64_t name) const {
  const std::optional<Transformd> to = PlatformIn(after_, name);
  if (before_ == nullptr) return to;
  const std::optional<Transformd> from = PlatformIn(*before_, name);
  if (!from || !to) return from;
  return Transformd{from->translation + (to->translation - from->translation) * fraction_,
                    BlendRotations(from->rotation, to->rotation, fraction_),
                    from->scale + (to->scale - from->scale) * fraction_};
}

}  // namespace sinew

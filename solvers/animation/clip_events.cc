#include "solvers/animation/clip_events.h"

#include <algorithm>
#include <cmath>

namespace sinew {
namespace {

// Sums of ticks miss an event by rounding alone. Within this part of a lap, it has been reached.
constexpr double kReached = 1e-6;
// Of one kind, that can wait for results to have room.
constexpr uint32_t kMostWaiting = 1024;

}  // namespace

ClipEvents::ClipEvents(std::span<const DeclaredEvent> kinds, Compiler& compiler)
    : schema_(compiler.schema()) {
  if (kinds.empty()) return;
  Layout& layout = compiler.schema().layout;
  constexpr ColumnKind kKind = ColumnKind::kValue;
  constexpr Range kMoments = {0, 2e12};
  any_ = layout.Add("events", kKind, 0U, kUnitRange);
  layout.MarkHot(any_);
  for (const auto& [name, bone] : kinds) {
    const std::string key = ColumnKey("event", name) +
                            ColumnKey("bone", bone ? schema_.point_names[Number(*bone)] : "");
    kinds_.push_back({compiler.DeclareEvent(name, bone), bone ? compiler.Read(*bone) : BonePath(),
                      layout.Add(key + "count", kKind, 0U, Range{0, kMostWaiting}),
                      layout.Add(key + "first", kKind, 0.0F, kMoments),
                      layout.Add(key + "last", kKind, 0.0F, kMoments)});
  }
}

void ClipEvents::Count(Lane session, std::span<const Passage> passages, TickPart when,
                       const ClipEventKinds& taken) const {
  for (const Passage& passage : passages) {
    if (passage.clip->events.empty() || passage.weight == 0) continue;
    ClipEventKinds others = taken;
    for (const Passage& other : passages) {
      const bool leads =
          other.weight > passage.weight || (other.weight == passage.weight && &other < &passage);
      if (leads) others |= other.clip->event_kinds;
    }
    for (const Clip::Event& event : passage.clip->events) {
      if (!others[event.kind]) CountOne(session, passage, event, when);
    }
  }
}

void ClipEvents::CountOne(Lane session, const Passage& passage, const Clip::Event& event,
                          TickPart when) const {
  const Lap& lap = passage.lap;
  const double slack = kReached * lap.seconds;
  if (event.seconds < passage.stretch.min - slack || event.seconds > passage.stretch.max + slack)
    return;
  const double at = lap.seconds > 0
                        ? std::clamp((event.seconds - lap.start) / lap.seconds, 0.0, 1.0)
                        : passage.from;
  const bool backward = std::signbit(passage.laps);
  const double from = backward && passage.loops && passage.from == 0 ? 1 : passage.from;
  const double laps = std::abs(passage.laps);
  // To its next passing.
  double ahead = backward ? from - at : at - from;
  const bool is_here = passage.begins && std::abs(ahead) <= kReached;
  if (ahead <= kReached && !is_here) {
    if (!passage.loops) return;
    ahead += std::floor(kReached - ahead) + 1;
  }
  if (ahead > laps + kReached) return;
  const double repeats = passage.loops ? std::floor(laps + kReached - ahead) : 0;

  const auto moment = [&](double way) {
    const double part = laps > 0 ? std::clamp(way / laps, 0.0, 1.0) : 0;
    return static_cast<float>(session.Get(schema_.detail.waited) + when.from + when.seconds * part);
  };
  const Kind& kind = kinds_[event.kind];
  const uint32_t before = session.Get(kind.count);
  session.Set(kind.count,
              static_cast<uint32_t>(std::min<double>(before + 1 + repeats, kMostWaiting)));
  session.Set(kind.first,
              before > 0 ? std::min(session.Get(kind.first), moment(ahead)) : moment(ahead));
  session.Set(kind.last, std::max(session.Get(kind.last), moment(ahead + repeats)));
  session.Set(any_, 1);
}

Vec3d ClipEvents::PlaceOf(const Kind& kind, const BatchView& batch, size_t lane) const {
  const PoseView pose = schema_.output.In(batch.columns);
  Vec3d place;
  for (size_t i = kind.path.size(); i-- > 0;) {
    const BoneIndex bone = kind.path[i];
    place =
        Apply({pose.translation(bone).Get(lane).As<double>(),
               pose.rotation(bone).Get(lane).As<double>(), pose.scale(bone).Get(lane).As<double>()},
              place);
  }
  return Apply(batch.root.Get(lane), place);
}

void ClipEvents::Emit(const BatchView& batch) const {
  for (const size_t lane : batch.live) {
    const Lane session = {batch.columns, lane};
    if (session.Get(any_) == 0) continue;
    uint32_t total = 0;
    for (const Kind& kind : kinds_) total += session.Get(kind.count);
    // What a result has no room for waits for the next, and each kind gives way alike.
    const auto room = std::min<uint32_t>(total, kMostEvents);
    session.Set(any_, total > room ? 1 : 0);
    uint32_t counted = 0;
    for (const Kind& kind : kinds_) {
      const uint32_t count = session.Get(kind.count);
      if (count == 0) continue;
      const uint32_t share = (counted + count) * room / total - counted * room / total;
      counted += count;
      const Vec3d place = PlaceOf(kind, batch, lane);
      const double first = session.Get(kind.first);
      const double apart = (session.Get(kind.last) - first) / std::max(count - 1, 1U);
      for (uint32_t i = 0; i < share; ++i)
        batch.Emit(lane, kind.declared, place, first + apart * i);
      session.Set(kind.count, count - share);
      session.Set(kind.first, 0);
      session.Set(kind.last, 0);
    }
  }
}

}  // namespace sinew

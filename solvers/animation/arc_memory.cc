#include "solvers/animation/arc_memory.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <vector>

#include "solvers/math/series.h"

namespace sinew {
namespace {

// Arcs are rotation vectors, in turns.
constexpr double kWideArc = 1.0 / 3;
constexpr double kLongestArc = 0.75;
// An arc that is farther than this from a remembered one follows a cut, and starts afresh.
constexpr double kFarthestMove = 0.25;
constexpr double kEaseMicroseconds = 750'000;
constexpr size_t kMostArcs = 12;

// a / sin(a), for an angle of up to a little over a quarter turn. The polynomial is SquaredAcos's.
double ArcOverSine(double squared_sine, double cosine) {
  const double gap = squared_sine / (1 + cosine);
  double sum = 0;
  for (const double term : {0.00898615454, -0.00991156646, 0.0209522031, 0.0244833323, 0.0896019434,
                            0.333287736, 2.00000047}) {
    sum = term + gap * sum;
  }
  return std::sqrt(sum / (1 + cosine));
}

Quatd RotationOf(const Vec3d& arc) {
  return AboutAxis(Normalized(arc), 2 * std::numbers::pi * Length(arc));
}

// The shorter way round, unless the longer is within `slack` of it, as a quaternion's w.
Vec3d ShortArcOf(const Quatd& q, double slack = 0) {
  const double sign = q.w < -slack ? -1 : 1;
  const Vec3d axis = {q.x, q.y, q.z};
  return axis * (sign * ArcOverSine(Dot(axis, axis), sign * q.w) / std::numbers::pi);
}

struct PackedArc {
  static constexpr double kUnitsInATurn = 2048;

  static PackedArc Of(const Vec3d& arc) {
    const auto pack = [](double turns) {
      const double units = std::round(turns * kUnitsInATurn);
      return static_cast<int16_t>(units > -32767 ? std::min(units, 32767.0) : -32767);
    };
    return {pack(arc.x), pack(arc.y), pack(arc.z)};
  }

  Vec3d Unpacked() const { return {x / kUnitsInATurn, y / kUnitsInATurn, z / kUnitsInATurn}; }

  int16_t x;
  int16_t y;
  int16_t z;
};

// Any bits make a harmless entry, so a saved table needs no checking.
struct ArcEntry {
  static constexpr size_t kWords = 5;
  using Words = std::array<uint32_t, kWords>;

  static ArcEntry Read(const ArcColumns& columns, Lane session, size_t slot) {
    Words words;
    for (size_t i = 0; i < kWords; ++i) words[i] = session.Get(columns.table[slot * kWords + i]);
    return std::bit_cast<ArcEntry>(words);
  }

  void Write(const ArcColumns& columns, Lane session, size_t slot) const {
    const auto words = std::bit_cast<Words>(*this);
    for (size_t i = 0; i < kWords; ++i) session.Set(columns.table[slot * kWords + i], words[i]);
  }

  // What is still to be eased out, at a weight that is `margin` from 0 or 1.
  Quatd OffsetAt(double margin) const {
    const double left = std::min(microseconds_left / kEaseMicroseconds, 1.0);
    return RotationOf(offset.Unpacked() * (margin * left * left * (3 - 2 * left)));
  }

  uint16_t bone;
  uint16_t step;  // The rest of its name. Two that clash are still told apart by their arcs.
  PackedArc arc;
  PackedArc offset;
  uint32_t microseconds_left;
};

ArcEntry NewEntry(const MixName& name) {
  const size_t step = (name.layer * 5 + static_cast<size_t>(name.step)) * 1031 + name.clip;
  return {.bone = static_cast<uint16_t>(name.bone), .step = static_cast<uint16_t>(step)};
}

// The numbers of the bits that are set.
LaneMask Slots(uint32_t bits, const ArcColumns& columns) {
  return LaneMask(bits) & LaneMask::First(columns.capacity);
}

// A remembered mix, and whichever of the present two arcs is on its side.
struct Recollection {
  size_t slot;
  Vec3d arc;
};

std::optional<Recollection> Recall(const ArcColumns& columns, Lane session, LaneMask slots,
                                   const ArcEntry& named, const Vec3d& shortest) {
  std::optional<Recollection> nearest;
  double least = kFarthestMove;
  for (const size_t slot : slots) {
    const ArcEntry entry = ArcEntry::Read(columns, session, slot);
    if (entry.bone != named.bone || entry.step != named.step) continue;
    for (const Vec3d& arc : {shortest, shortest - Normalized(shortest)}) {
      const double move = Length(arc - entry.arc.Unpacked());
      if (move >= least) continue;
      least = move;
      nearest = {slot, arc};
    }
  }
  return nearest;
}

}  // namespace

ArcColumns ArcColumns::Declare(const std::string& name, size_t mixes, ColumnKind kind,
                               Layout& layout) {
  const size_t capacity = std::clamp<size_t>(mixes, 1, kMostArcs);
  const Column<uint32_t> used =
      layout.Add(name + ".used", kind, 0U, Range{0, (1 << kMostArcs) - 1});
  if (kind != ColumnKind::kState) layout.MarkHot(used);
  const std::vector<uint32_t> empty(capacity * ArcEntry::kWords);
  return {capacity, used, layout.AddWords(name, ColumnKind::kValue, empty)};
}

ArcMemory::ArcMemory(const ArcColumns& columns, CacheLine* batch, const Rows<float>& dt)
    : columns_(columns), batch_(batch), dt_(dt) {
  const auto& used = columns.used.In(batch).row[0];
  uint32_t any = 0;
  for (const uint32_t bits : used) any |= bits;
  for (size_t lane = 0; any != 0 && lane < kLanes; ++lane) {
    if (used[lane] == 0) continue;
    remembering_ |= LaneMask::Only(lane);
    bones_[lane] = 0;
    for (const size_t slot : Slots(used[lane], columns)) {
      bones_[lane] |= uint64_t{1} << ArcEntry::Read(columns, {batch, lane}, slot).bone % 64;
    }
    any_bones_ |= bones_[lane];
  }
}

LaneMask ArcMemory::RememberedAmong(size_t lane, BoneSpan bones) const {
  LaneMask places;
  for (size_t i = 0; remembering_.Has(lane) && i < bones.size(); ++i) {
    places |= LaneMask::If(HasBit(bones_[lane], bones[i]), i);
  }
  return places;
}

LaneMask ArcMemory::FindRemembering(BoneIndex bone) const {
  LaneMask lanes;
  for (const size_t lane : remembering_) lanes |= LaneMask::If(HasBit(bones_[lane], bone), lane);
  return lanes;
}

std::optional<Quatf> ArcMemory::Mix(size_t lane, const MixName& name, const Quatf& from,
                                    const Quatf& to, float weight) {
  const Lane session = {batch_, lane};
  const uint32_t used = session.Get(columns_.used);
  const Vec3d shortest = ShortArcOf(Inverse(from.As<double>()) * to.As<double>());
  ArcEntry entry = NewEntry(name);
  Vec3d arc = shortest;
  LaneMask slots = Slots(~used, columns_);
  const auto recall = [&](uint32_t among) {
    return Recall(columns_, session, Slots(among, columns_), entry, shortest);
  };
  if (const std::optional<Recollection> own = recall(used & ~renewed_[lane])) {
    entry = ArcEntry::Read(columns_, session, own->slot);
    const double left = entry.microseconds_left - std::round(1e6 * dt_.Get(lane));
    entry.microseconds_left = static_cast<uint32_t>(std::max(left, 0.0));
    arc = own->arc;
    slots = LaneMask::Only(own->slot);
  } else if (const std::optional<Recollection> twin = recall(renewed_[lane])) {
    arc = twin->arc;  // A clip that plays twice goes the same way both times.
  }
  if (slots.none()) return std::nullopt;

  const double margin = std::min<double>(weight, 1.0 - weight);
  if (Length(arc) > kLongestArc) {
    // At a weight of a half the offset is half a turn, and rounding must not choose its way.
    constexpr double kSlack = 0.02;
    const Quatd offset = RotationOf((arc - shortest) * weight) * entry.OffsetAt(margin);
    entry.offset = PackedArc::Of(ShortArcOf(offset, kSlack) * (1 / margin));
    entry.microseconds_left = static_cast<uint32_t>(kEaseMicroseconds);
    arc = shortest;
  }
  const bool eases = entry.microseconds_left > 0;
  if (!eases && Length(arc) < kWideArc) return std::nullopt;

  const size_t slot = *slots.begin();
  entry.arc = PackedArc::Of(arc);
  if (!eases) entry.offset = {};
  entry.Write(columns_, session, slot);
  session.Set(columns_.used, used | 1U << slot);
  renewed_[lane] |= 1U << slot;
  // At half a turn, the slerp's floats may take the other way for the shorter.
  constexpr double kSurelyShorter = 0.499;
  if (!eases && Dot(arc, shortest) > 0 && Length(arc) < kSurelyShorter) return std::nullopt;

  const Quatd q = from.As<double>() * RotationOf(arc * weight) * entry.OffsetAt(margin);
  const double scale = 1 / std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return Quatd{q.x * scale, q.y * scale, q.z * scale, q.w * scale}.As<float>();
}

void ArcMemory::ForgetTheRest() {
  for (const size_t lane : remembering_) {
    const Lane session = {batch_, lane};
    // Cleared, so that equal animations are equal columns.
    for (const size_t slot : Slots(session.Get(columns_.used) & ~renewed_[lane], columns_)) {
      ArcEntry{}.Write(columns_, session, slot);
    }
    session.Set(columns_.used, renewed_[lane]);
  }
}

}  // namespace sinew

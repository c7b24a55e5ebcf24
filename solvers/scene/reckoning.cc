#include "solvers/scene/reckoning.h"

#include <algorithm>

#include "solvers/math/series.h"

namespace sinew {
namespace {

// The spring's natural frequency, in radians a second.
constexpr double kEasingFrequency = 10;
// A smaller miss is the rounding of the client's numbers.
constexpr double kLeastMissMetres = 1e-4;
constexpr double kMostEasedSpeed = 0.5;  // In metres a second.
constexpr double kEasedMetres = 1e-5;
// A root that is off by more than this, and than it goes in that time, was put there.
constexpr double kLongestMissMetres = 2;
constexpr double kLongestMissSeconds = 0.5;
constexpr double kLongestTurnSeconds = 0.25;

bool IsNothing(const Vec3f& v) { return v.x == 0 && v.y == 0 && v.z == 0; }

// The point between `a` and `b` that is nearest to the origin.
Vec3d NearestToOrigin(const Vec3d& a, const Vec3d& b) {
  const Vec3d way = b - a;
  const double square = Dot(way, way);
  return square > 0 ? a + way * std::clamp(-Dot(a, way) / square, 0.0, 1.0) : a;
}

// By the shorter arc.
Quatd PartWay(const Quatd& a, const Quatd& b, double part) {
  const double stay = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? part - 1 : 1 - part;
  const Vec3d axis = Vec3d{a.x, a.y, a.z} * stay + Vec3d{b.x, b.y, b.z} * part;
  const double w = a.w * stay + b.w * part;
  const double length = std::sqrt(Dot(axis, axis) + w * w);
  return {axis.x / length, axis.y / length, axis.z / length, w / length};
}

class ReckonedRoot {
 public:
  ReckonedRoot(const Schema& schema, Lane session, double dt, double metre)
      : schema_(schema), columns_(schema.reckoning), session_(session), dt_(dt), metre_(metre) {}

  void Advance(bool is_given) const {
    if (!is_given) {
      Coast();
    } else if (session_.Get(columns_.coasted) > 0) {
      Correct();
    }
    EasePosition();
    EaseRotation();
    session_.Set(columns_.last_position, session_.Get(schema_.root.position));
    session_.Set(columns_.last_velocity, session_.Get(columns_.velocity));
  }

 private:
  Vec3d Get(Column<Vec3f> column) const { return session_.Get(column).As<double>(); }

  void Coast() const {
    const Vec3d moved = session_.Get(schema_.root.position) + Get(columns_.velocity) * dt_;
    session_.Set(schema_.root.position, WithinWorld(moved));
    session_.Set(columns_.coasted,
                 static_cast<float>(std::min(session_.Get(columns_.coasted) + dt_, 1.0)));
  }

  void Correct() const {
    const Vec3d back = session_.Get(columns_.last_position) - session_.Get(schema_.root.position);
    const Vec3d last_velocity = Get(columns_.last_velocity);
    const Vec3d change = last_velocity - Get(columns_.velocity);
    const Vec3d miss = back + last_velocity * dt_;
    const Vec3d error = Get(columns_.error) + miss;
    // The velocity may have changed at any moment of the tick.
    const double least_miss = Length(NearestToOrigin(miss, miss - change * dt_));
    if (least_miss > kLeastMissMetres * metre_) {
      if (Length(error) > kLongestMissMetres * metre_ + kLongestMissSeconds * Length(last_velocity))
        return CutToGivenRoot(schema_, session_);
      // A change of velocity that came late is eased too, but a sudden one is meant.
      const double most = std::min(2 * kEasingFrequency * Length(miss), kMostEasedSpeed * metre_);
      const Vec3d eased = Length(change) > most ? Normalized(change) * most : change;
      // As they were before this tick, which the spring has yet to go through.
      session_.Set(columns_.error, (error - change * dt_).As<float>());
      session_.Set(columns_.error_speed, (Get(columns_.error_speed) + eased).As<float>());
    }
    const double gap = session_.Get(columns_.coasted) + dt_;
    session_.Set(columns_.turning, static_cast<float>(std::min(gap, kLongestTurnSeconds)));
    session_.Set(columns_.coasted, 0);
  }

  void EasePosition() const {
    if (IsNothing(session_.Get(columns_.error)) && IsNothing(session_.Get(columns_.error_speed)))
      return;
    const Vec3d push = (Get(columns_.error_speed) + Get(columns_.error) * kEasingFrequency) * dt_;
    const double left = Decayed(kEasingFrequency * dt_);
    const Vec3d error = (Get(columns_.error) + push) * left;
    const Vec3d speed = (Get(columns_.error_speed) - push * kEasingFrequency) * left;
    const bool rests = Length(error) + Length(speed) / kEasingFrequency < kEasedMetres * metre_;
    session_.Set(columns_.error, rests ? Vec3f{} : error.As<float>());
    session_.Set(columns_.error_speed, rests ? Vec3f{} : speed.As<float>());
  }

  void EaseRotation() const {
    const Quatf given = session_.Get(schema_.root.rotation);
    const Quatf used = session_.Get(columns_.rotation);
    const double turning = session_.Get(columns_.turning);
    using Bits = std::array<uint32_t, 4>;
    // A float's rounding must not leave a sliver for the next tick.
    const bool arrives =
        turning <= dt_ * 1.001 || std::bit_cast<Bits>(used) == std::bit_cast<Bits>(given);
    session_.Set(columns_.turning, arrives ? 0 : static_cast<float>(turning - dt_));
    session_.Set(columns_.rotation,
                 arrives
                     ? given
                     : PartWay(used.As<double>(), given.As<double>(), dt_ / turning).As<float>());
  }

  const Schema& schema_;
  const ReckoningColumns& columns_;
  Lane session_;
  double dt_;
  double metre_;
};

}  // namespace

void NoteGivenRoots(const Schema& schema, LaneMask lanes, CacheLine* batch) {
  auto& flags = schema.reckoning.flags.In(batch).row[0];
  if (lanes == LaneMask::All()) {
    for (uint32_t& each : flags) each |= ReckoningColumns::kRootGiven;
  } else {
    for (const size_t lane : lanes) flags[lane] |= ReckoningColumns::kRootGiven;
  }
}

void CutToGivenRoot(const Schema& schema, Lane session) {
  const ReckoningColumns& columns = schema.reckoning;
  session.Set(columns.coasted, 0);
  session.Set(columns.error, {});
  session.Set(columns.error_speed, {});
  session.Set(columns.turning, 0);
}

void ReckonRoots(const Schema& schema, double dt, double metre, LaneMask live, CacheLine* batch) {
  auto& flags = schema.reckoning.flags.In(batch).row[0];
  for (const size_t lane : LanesWithVelocity(schema, batch) & live) {
    ReckonedRoot(schema, {batch, lane}, dt, metre)
        .Advance((flags[lane] & ReckoningColumns::kRootGiven) != 0);
  }
  for (uint32_t& each : flags) each &= ~ReckoningColumns::kRootGiven;
}

LaneMask LanesWithVelocity(const Schema& schema, const CacheLine* batch) {
  const auto& flags = schema.reckoning.flags.In(batch).row[0];
  uint32_t any = 0;
  for (const uint32_t each : flags) any |= each & ReckoningColumns::kHasVelocity;
  LaneMask lanes;
  for (size_t lane = 0; any != 0 && lane < kLanes; ++lane) {
    lanes |= LaneMask::If((flags[lane] & ReckoningColumns::kHasVelocity) != 0, lane);
  }
  return lanes;
}

LaneMask EasingLanes(const Schema& schema, LaneMask lanes, const CacheLine* batch) {
  const ReckoningColumns& columns = schema.reckoning;
  LaneMask easing;
  for (const size_t lane : lanes) {
    easing |= LaneMask::If(
        columns.turning.In(batch).Get(lane) > 0 || !IsNothing(columns.error.In(batch).Get(lane)),
        lane);
  }
  return easing;
}

Transformd EasedRoot(const Schema& schema, Lane session) {
  const ReckoningColumns& columns = schema.reckoning;
  Transformd root = schema.root.In(session.memory).Get(session.index);
  root.translation = WithinWorld(root.translation + session.Get(columns.error).As<double>());
  if (session.Get(columns.turning) > 0) root.rotation = session.Get(columns.rotation).As<double>();
  return root;
}

}  // namespace sinew

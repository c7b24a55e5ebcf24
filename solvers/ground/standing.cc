#include "solvers/ground/standing.h"

#include "solvers/ground/ground.h"
#include "solvers/ground/ground_point.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

// What is more than this above a root that is standing is a bridge or a ceiling.
constexpr double kClimbMetres = 1;
// A root that goes farther than this in one update was put there, and took no steps on the way.
constexpr double kLongestMoveMetres = 1;
// A higher step ahead is a wall or a cliff, where the root may well stop.
constexpr double kForeseenStepMetres = 0.5;
constexpr double kSettledMetres = 1e-6;
// The spring's natural frequency, in radians a second.
constexpr double kStepFrequency = 9;

class StandingRoot {
 public:
  StandingRoot(const StandingState& state, const BatchView& batch, size_t lane)
      : state_(state), batch_(batch), ground_(batch.ground), lane_{batch.columns, lane} {}

  // The highest ground under `place` that is at most `height` above it.
  std::optional<RayHit> Cast(const Vec3d& place, double height) const {
    return ground_.Cast({place, ground_.up() * -1, -height, kPositionRange.max});
  }

  double height() const { return lane_.Get(state_.height); }

  void Forget() const {
    lane_.Set(state_.normal, {});
    SetHeight(0, 0);
  }

  void MoveTo(const GroundPoint& here, uint64_t carrier) const {
    if (const std::optional<GroundPoint> last = Recall()) {
      Follow(*last, here);
    } else {
      SetHeight(0, 0);
    }
    Remember(here, carrier);
  }

 private:
  void SetHeight(double height, double speed) const {
    const auto bounded = [](double value) {
      return static_cast<float>(std::clamp(value, kPositionRange.min, kPositionRange.max));
    };
    lane_.Set(state_.height, bounded(height));
    lane_.Set(state_.speed, bounded(speed));
  }

  // Where the last ground has been carried to.
  std::optional<GroundPoint> Recall() const {
    const GroundPoint last = {lane_.Get(state_.position), lane_.Get(state_.normal).As<double>()};
    if (Length(last.normal) == 0) return std::nullopt;
    const uint64_t carrier = lane_.Get(state_.carrier);
    if (carrier == 0) return last;
    const Transformd* frame = batch_.anchors.Find({carrier});
    if (frame == nullptr) return std::nullopt;
    return GroundPoint{Apply(*frame, last.position), Rotate(frame->rotation, last.normal)};
  }

  void Remember(GroundPoint here, uint64_t carrier) const {
    if (const Transformd* frame = carrier == 0 ? nullptr : batch_.anchors.Find({carrier})) {
      const Quatd back = Inverse(frame->rotation);
      const Vec3d shrink = {1 / frame->scale.x, 1 / frame->scale.y, 1 / frame->scale.z};
      here = {shrink * Rotate(back, here.position - frame->translation), Rotate(back, here.normal)};
    }
    lane_.Set(state_.carrier, carrier);
    lane_.Set(state_.position, here.position);
    lane_.Set(state_.normal, here.normal.As<float>());
  }

  double StepAhead(const GroundPoint& here, const Vec3d& way) const {
    if (!ground_.has_steps()) return 0;
    const Vec3d place = here.position + way;
    const std::optional<RayHit> hit =
        Cast(place, std::max(kClimbMetres * ground_.metre(), Length(way)));
    if (!hit) return 0;
    const double step =
        StepBetween(here, {place - ground_.up() * hit->t, hit->normal}, ground_.up());
    const double highest = std::max(kForeseenStepMetres * ground_.metre(), Length(way));
    return std::abs(step) <= highest ? step : 0;
  }

  void Follow(const GroundPoint& last, const GroundPoint& here) const {
    const Vec3d& up = ground_.up();
    const double dt = batch_.dt.Get(lane_.index);
    const double settled = kSettledMetres * ground_.metre();
    const Vec3d way = here.position - last.position;
    const Vec3d move = way - up * Dot(way, up);
    const bool moved = Length(move) > settled;
    if (Length(move) > kLongestMoveMetres * ground_.metre() || (moved && dt == 0)) {
      SetHeight(0, 0);
      return;
    }
    if (dt == 0) return;

    // Ground that changes under a root at rest takes the root along.
    const double step = moved ? StepBetween(last, here, up) : 0;
    // In moves like this one. On average the goal has held for only half of the last.
    const double lead = std::clamp(2 / (kStepFrequency * dt) - 0.5, 0.0, 1e3);
    const double goal = moved ? StepAhead(here, move * lead) : 0;
    const double offset = height() - step - goal;
    const double speed = lane_.Get(state_.speed);
    const double push = (speed + kStepFrequency * offset) * dt;
    const double left = Decayed(kStepFrequency * dt);
    const double new_height = goal + (offset + push) * left;
    const double new_speed = (speed - kStepFrequency * push) * left;
    const bool rests = std::abs(new_height) + std::abs(new_speed) / kStepFrequency < settled;
    SetHeight(rests ? 0 : new_height, rests ? 0 : new_speed);
  }

  const StandingState& state_;
  const BatchView& batch_;
  const Ground& ground_;
  Lane lane_;
};

}  // namespace

StandingState StandingState::Declare(Layout& layout) {
  using enum ColumnKind;
  return {layout.Add("standing.carrier", kState, uint64_t{0}),
          layout.Add("standing.position", kState, Vec3d{}),
          layout.Add("standing.normal", kState, Vec3f{}),
          layout.Add("standing.height", kState, 0.0F, kPositionRange),
          layout.Add("standing.speed", kState, 0.0F, kPositionRange)};
}

LaneMask StandRoots(const StandingColumns& columns, const StandingState& state,
                    const Rows<Vec3d>& before, const BatchView& batch, Rows<Vec3d>& positions) {
  const Vec3d& up = batch.ground.up();
  LaneMask standing;
  for (const size_t lane : batch.live) {
    const StandingRoot root(state, batch, lane);
    const Vec3d given = positions.Get(lane);
    const bool stood = batch[columns.stood].Get(lane) != 0;
    std::optional<RayHit> hit;
    if (batch[columns.wanted].Get(lane) != 0) {
      standing |= LaneMask::Only(lane);
      const double last_ground = Dot(before.Get(lane) - given, up) - root.height();
      if (stood) hit = root.Cast(given, last_ground + kClimbMetres * batch.ground.metre());
      if (!hit) {
        root.Forget();
        hit = root.Cast(given, batch[columns.ray_up].Get(lane));
      }
    }
    if (hit) {
      const Vec3d under = given - up * hit->t;
      root.MoveTo({under, hit->normal}, hit->carrier);
      positions.Set(lane, under + up * root.height());
    } else if (stood) {
      root.Forget();
    }
    batch[columns.stood].Set(lane, hit ? 1 : 0);
  }
  return standing;
}

}  // namespace sinew

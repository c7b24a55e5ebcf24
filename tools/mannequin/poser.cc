#include "tools/mannequin/poser.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinew {
namespace {

Quatd TurnAbout(const Vec3d& axis, double degrees) {
  const Vec3d v = axis * SineOfTurns(degrees / 720);
  return {v.x, v.y, v.z, SineOfTurns(degrees / 720 + 0.25)};
}

// Both are of length 1, and not opposite.
Quatd ShortestTurn(const Vec3d& from, const Vec3d& to) {
  const Vec3d half = Normalized(from + to);
  const Vec3d v = Cross(from, half);
  return {v.x, v.y, v.z, Dot(from, half)};
}

// Takes the direction `from` to `to`, and the hinge that lies across the one to that of the other.
Quatd TurnWithHinge(const Vec3d& from, const Vec3d& from_hinge, const Vec3d& to,
                    const Vec3d& to_hinge) {
  const Quatd swing = ShortestTurn(Normalized(from), Normalized(to));
  return ShortestTurn(Rotate(swing, from_hinge), to_hinge) * swing;
}

using Sample = std::vector<double>;

// Whether the samples between two lie on the line that joins those.
bool LineFits(const std::vector<Sample>& samples, size_t from, size_t to, double tolerance) {
  for (size_t i = from + 1; i < to; ++i) {
    const double part = static_cast<double>(i - from) / static_cast<double>(to - from);
    for (size_t k = 0; k < samples[i].size(); ++k) {
      const double on_line = samples[from][k] + part * (samples[to][k] - samples[from][k]);
      if (std::abs(on_line - samples[i][k]) > tolerance) return false;
    }
  }
  return true;
}

float FourPlaces(double x) { return static_cast<float>(std::round(x * 1e4) / 1e4) + 0; }

v1::Clip::Keys NeededKeys(const std::vector<Sample>& samples, double step_seconds, bool close) {
  const double tolerance = close ? 0.0015 : 0.006;  // In metres, or of half an angle in radians.
  v1::Clip::Keys keys;
  const auto keep = [&](size_t i) {
    keys.add_times(FourPlaces(static_cast<double>(i) * step_seconds));
    for (const double x : samples[i]) keys.add_values(FourPlaces(x));
  };
  keep(0);
  if (std::ranges::count(samples, samples[0]) == std::ssize(samples)) return keys;
  for (size_t last = 0, i = 1; i < samples.size(); ++i) {
    if (i + 1 < samples.size() && LineFits(samples, last, i + 1, tolerance)) continue;
    keep(i);
    last = i;
  }
  return keys;
}

}  // namespace

double SineOfTurns(double turns) {
  const double x = 2 * std::numbers::pi * (turns - std::round(turns));
  double sum = 1;
  for (int n = 27; n > 1; n -= 2) sum = 1 - x * x * sum / (n * (n - 1));
  return x * sum;
}

Quatd Pitch(double degrees) { return TurnAbout({1, 0, 0}, degrees); }
Quatd Yaw(double degrees) { return TurnAbout({0, 1, 0}, degrees); }
Quatd Roll(double degrees) { return TurnAbout({0, 0, 1}, degrees); }

Poser::Poser(const v1::Rig& rig) {
  for (const v1::Bone& bone : rig.bones()) {
    const v1::Vec3& offset = bone.rest().translation();
    bones_.push_back({bone.name(),
                      bones_.empty() ? std::nullopt : std::optional(Find(bone.parent())),
                      {.translation = {offset.x(), offset.y(), offset.z()}}});
  }
}

void Poser::Shift(const Vec3d& offset) {
  bones_[0].local.translation = bones_[0].local.translation + offset;
}

void Poser::Turn(const std::string& bone, const Quatd& rotation) {
  bones_[Find(bone)].local.rotation = rotation;
}

void Poser::Reach(const std::string& tip, const Transformd& goal, const Vec3d& pole) {
  Bone& end = bones_[Find(tip)];
  Bone& middle = bones_[end.parent.value_or(0)];
  Bone& root = bones_[middle.parent.value_or(0)];
  const Transformd base = Frame(root.parent.value_or(0));
  const Vec3d upper = middle.local.translation;
  const Vec3d lower = end.local.translation;

  for (std::optional<size_t> i = Find(tip); i; i = bones_[*i].parent) bones_[*i].reaches = true;

  const Vec3d to_goal = goal.translation - Apply(base, root.local.translation);
  const double span = std::min(Length(to_goal), 0.9995 * (Length(upper) + Length(lower)));
  const Vec3d along = Normalized(to_goal);
  const Vec3d out = Normalized(pole - along * Dot(pole, along));
  const double run = (Dot(upper, upper) - Dot(lower, lower) + span * span) / (2 * span);
  const Vec3d bent_upper = along * run + out * std::sqrt(Dot(upper, upper) - run * run);

  const Vec3d rest_hinge = Normalized(Cross(upper, lower));
  const Vec3d hinge = Cross(out, along);
  const Quatd upper_turn = TurnWithHinge(upper, rest_hinge, bent_upper, hinge);
  const Vec3d bent_lower = Rotate(Inverse(upper_turn), along * span - bent_upper);
  root.local.rotation = Inverse(base.rotation) * upper_turn;
  middle.local.rotation = ShortestTurn(Normalized(lower), Normalized(bent_lower));
  end.local.rotation = Inverse(upper_turn * middle.local.rotation) * goal.rotation;
}

v1::Clip Poser::Record(const v1::Rig& rig, const std::string& name, double seconds, int steps,
                       const std::function<void(double, Poser&)>& act) {
  const Poser at_rest(rig);
  std::vector<Sample> shifts;
  std::vector<std::vector<Sample>> turns(at_rest.bones_.size());
  Poser poser = at_rest;
  for (int step = 0; step <= steps; ++step) {
    poser = at_rest;
    act(seconds * step / steps, poser);
    const Vec3d& top = poser.bones_[0].local.translation;
    shifts.push_back({top.x, top.y, top.z});
    for (size_t i = 0; i < turns.size(); ++i) {
      const Quatd& q = poser.bones_[i].local.rotation;
      const double sign = q.w < 0 ? -1 : 1;
      turns[i].push_back({sign * q.x, sign * q.y, sign * q.z, sign * q.w});
    }
  }

  v1::Clip clip;
  clip.set_name(name);
  clip.set_seconds(static_cast<float>(seconds));
  for (size_t i = 0; i < turns.size(); ++i) {
    if (i > 0 && std::ranges::count(turns[i], Sample{0, 0, 0, 1}) == std::ssize(turns[i])) continue;
    v1::Clip::Track& track = *clip.add_tracks();
    track.set_bone(at_rest.bones_[i].name);
    if (i == 0) *track.mutable_translation() = NeededKeys(shifts, seconds / steps, true);
    *track.mutable_rotation() = NeededKeys(turns[i], seconds / steps, poser.bones_[i].reaches);
  }
  return clip;
}

size_t Poser::Find(const std::string& name) const {
  return static_cast<size_t>(std::ranges::find(bones_, name, &Bone::name) - bones_.begin());
}

Transformd Poser::Frame(size_t bone) const {
  const Bone& own = bones_[bone];
  return own.parent ? Compose(Frame(*own.parent), own.local) : own.local;
}

}  // namespace sinew

#include "solvers/ik/avatar/calibration.h"

#include <algorithm>

#include "solvers/ik/avatar/read_avatar.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// In heights of the head's joint. A headset is worn this far above that joint.
constexpr double kHeadsetRise = 0.02;
// A controller is held this near to the wrist. The rest of a gap is an arm of another length, or in
// another pose, which must not swing about with the hand.
constexpr double kMostHandOffset = 0.08;
constexpr double kMostOffset = 0.2;
// A headset is worn well in front of the neck, so it says little of where a player stands.
constexpr double kHeadsetTrust = 0.1;

CalibrationColumns DeclareSessionColumns(Schema& schema) {
  if (!schema.calibration) {
    schema.calibration = {
        schema.layout.Add("calibration.asked", ColumnKind::kValue, 0U, kUnitRange),
        schema.layout.Add("calibration.size", ColumnKind::kValue, 1.0F,
                          CalibrationColumns::kSizes)};
  }
  return *schema.calibration;
}

Quatd UnitQuat(const Quatd& q) {
  const double length = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return length > 1e-9 ? Quatd{q.x / length, q.y / length, q.z / length, q.w / length} : Quatd{};
}

// The turn about `up` whose sine and cosine are in this ratio.
Quatd TurnAbout(const Vec3d& up, double sine, double cosine) {
  const double length = std::sqrt(sine * sine + cosine * cosine);
  const Vec3d axis = up * (cosine < 0 ? length - cosine : sine);
  return UnitQuat({axis.x, axis.y, axis.z, cosine < 0 ? sine : length + cosine});
}

// Where the target is filled with numbers that can be worked with.
bool IsSeen(const TargetRows& target, size_t lane) {
  return target.is.filled.Has(lane) && kPositionRange.Holds(target.position.Get(lane));
}

}  // namespace

Calibration::Calibration(std::span<const TrackedBone> tracked, BoneIndex pelvis, const Path& path,
                         Compiler& compiler)
    : to_pelvis_(compiler.Read(pelvis)),
      up_(compiler.up),
      forward_(Normalized(Level(compiler.forward))),
      session_(DeclareSessionColumns(compiler.schema())),
      calibrated_(compiler.AddColumn("calibrated", ColumnKind::kValue, 0U, kUnitRange)) {
  compiler.Rescale(pelvis);
  if (CanBeAvatar(compiler)) rest_floor_ = RestFloor(AvatarLegs(compiler), std::nullopt, compiler);
  const auto rest_of = [&](BoneIndex bone) {
    Transformd rest = compiler.skeleton().RestInCharacter(bone);
    rest.translation = rest.translation - up_ * rest_floor_;
    return rest;
  };
  const double height = std::max(Dot(rest_of(*compiler.roles.Find("head")).translation, up_), 1e-9);
  headset_height_ = height * (1 + kHeadsetRise);

  for (const TrackedBone& each : tracked) {
    const std::string role = compiler.roles.RoleOf(each.bone);
    const auto shares_slot = [&](const Tracker& other) {
      return other.target.line == each.target.line;
    };
    const auto known = std::ranges::find_if(trackers_, shares_slot);
    if (role == "head") head_ = static_cast<size_t>(known - trackers_.begin());
    const std::optional<SlotColumns> slot = compiler.Slot(each.slot, path);
    if (!slot || known != trackers_.end()) continue;
    const std::string key = ColumnKey("tracker", each.slot) +
                            ColumnKey("bone", compiler.schema().point_names[Number(each.bone)]);
    const bool is_hand = role.ends_with("Hand");
    trackers_.push_back(
        {.slot = *slot,
         .target = each.target,
         .rest = rest_of(each.bone),
         .side = (role.starts_with("left") ? 1.0 : 0) - (role.starts_with("right") ? 1 : 0),
         .trust = is_hand || role.ends_with("Foot") ? 1 : kHeadsetTrust,
         .most_offset = height * (is_hand ? kMostHandOffset : kMostOffset),
         .offset = compiler.AddColumn(key + "offset", ColumnKind::kValue, Vec3f{}),
         .turn = compiler.AddColumn(key + "turn", ColumnKind::kValue, Quatf{})});
  }
}

LaneMask Calibration::Asked(const BatchView& batch, LaneMask lanes) const {
  LaneMask asked;
  for (const size_t lane : lanes) asked |= LaneMask::If(batch[session_.asked].Get(lane) != 0, lane);
  return asked;
}

// The turn that best takes the rest pose's lines from right to left onto the player's. Only without
// any is the headset taken to be worn straight.
Quatd Calibration::Facing(const BatchView& batch, size_t lane) const {
  double sine = 0;
  double cosine = 0;
  const auto add = [&](const Vec3d& rest, const Vec3d& seen) {
    sine += Dot(Cross(rest, seen), up_);
    cosine += Dot(Level(rest), seen);
  };
  for (const Tracker& left : trackers_) {
    for (const Tracker& right : trackers_) {
      const TargetRows& from = batch[right.target];
      const TargetRows& to = batch[left.target];
      const Vec3d rest = left.rest.translation - right.rest.translation;
      const bool abreast = std::abs(Dot(rest, up_)) < 0.1 * headset_height_;
      if (left.side <= 0 || right.side >= 0 || !abreast || !IsSeen(from, lane) || !IsSeen(to, lane))
        continue;
      add(rest, to.position.Get(lane).As<double>() - from.position.Get(lane).As<double>());
    }
  }
  const TargetRows& head = batch[trackers_[head_].target];
  if (sine == 0 && cosine == 0 && head.is.has_rotation.Has(lane)) {
    const Quatd look = head.rotation.Get(lane).As<double>();
    add(forward_, Rotate(look * Inverse(trackers_[head_].rest.rotation), forward_));
  }
  return TurnAbout(up_, sine, cosine);
}

void Calibration::Learn(BatchView& batch, size_t lane) const {
  const TargetRows& head = batch[trackers_[head_].target];
  if (!IsSeen(head, lane)) return;
  const double size = std::clamp(Dot(head.position.Get(lane).As<double>(), up_) / headset_height_,
                                 CalibrationColumns::kSizes.min, CalibrationColumns::kSizes.max);
  batch[session_.size].Set(lane, static_cast<float>(size));
  batch[calibrated_].Set(lane, 1);

  const Quatd facing = Facing(batch, lane);
  const auto gap_of = [&](const Tracker& tracker) {
    return Rotate(facing, tracker.rest.translation * size) -
           batch[tracker.target].position.Get(lane).As<double>();
  };
  Vec3d sum;
  double trust = 0;
  for (const Tracker& tracker : trackers_) {
    if (!IsSeen(batch[tracker.target], lane)) continue;
    sum = sum + gap_of(tracker) * tracker.trust;
    trust += tracker.trust;
  }
  const Vec3d common = Level(sum) * (1 / trust);

  for (const Tracker& tracker : trackers_) {
    const TargetRows& target = batch[tracker.target];
    if (!IsSeen(target, lane)) continue;
    Vec3d gap = gap_of(tracker) - common;
    gap = gap * std::min(1.0, tracker.most_offset * size / std::max(Length(gap), 1e-30));
    // Of a tracker with no rotation, only the height can be carried along.
    const bool turns = target.is.has_rotation.Has(lane);
    const Quatd into = Inverse(target.rotation.Get(lane).As<double>());
    batch[tracker.offset].Set(lane, (turns ? Rotate(into, gap) : gap - Level(gap)).As<float>());
    batch[tracker.turn].Set(
        lane, turns ? UnitQuat(into * facing * tracker.rest.rotation).As<float>() : Quatf{});
  }
}

void Calibration::Correct(BatchView& batch, LaneMask lanes) const {
  for (const size_t lane : Asked(batch, lanes)) Learn(batch, lane);
  for (const size_t lane : lanes) {
    if (batch[calibrated_].Get(lane) == 0) lanes -= LaneMask::Only(lane);
  }
  for (const Tracker& tracker : trackers_) {
    TargetRows& target = batch[tracker.target];
    for (const size_t lane : lanes& target.is.filled) {
      Vec3d offset = batch[tracker.offset].Get(lane).As<double>();
      if (target.is.has_rotation.Has(lane)) {
        const Quatd worn = target.rotation.Get(lane).As<double>();
        offset = Rotate(worn, offset);
        target.rotation.Set(lane, (worn * batch[tracker.turn].Get(lane).As<double>()).As<float>());
        target.given_rotation.Set(lane, target.rotation.Get(lane));
      }
      target.given_position.Set(lane, target.position.Get(lane).As<double>() + offset);
      target.position.Set(lane, target.given_position.Get(lane).As<float>());
    }
    target.is.in_world -= lanes;
  }
}

void Calibration::Idle(BatchView& batch, LaneMask lanes) const {
  const LaneMask asked = Asked(batch, lanes);
  if (asked.none()) return;
  // The lanes that act need their own targets back.
  thread_local std::vector<TargetRows> resolved;
  resolved.resize(std::max(resolved.size(), trackers_.size()));
  for (size_t i = 0; i < trackers_.size(); ++i) {
    TargetRows& target = batch[trackers_[i].target];
    resolved[i] = target;
    trackers_[i].slot.Read(batch, target);
    if (target.is.filled.any()) ToCharacterSpace(batch.root, target);
  }
  for (const size_t lane : asked) Learn(batch, lane);
  for (size_t i = 0; i < trackers_.size(); ++i) batch[trackers_[i].target] = resolved[i];
}

LaneMask Calibration::Resize(BatchView& batch, LaneMask lanes) const {
  const BoneIndex pelvis = to_pelvis_.back();
  const BoneSpan above = BoneSpan(to_pelvis_).first(to_pelvis_.size() - 1);
  for (const size_t lane : lanes) {
    const double size = batch[session_.size].Get(lane);
    if (size == 1) {
      lanes -= LaneMask::Only(lane);
      continue;
    }
    Transformd placed = {batch.pose.translation(pelvis).Get(lane).As<double>()};
    for (size_t i = above.size(); i-- > 0;) {
      placed.translation = Apply(LocalTransform(batch.pose, above[i], lane), placed.translation);
    }
    placed.translation = Level(placed.translation) + up_ * (Dot(placed.translation, up_) * size);
    for (const BoneIndex bone : above) {
      placed = Relative(LocalTransform(batch.pose, bone, lane), placed);
    }
    batch.draft.Shift(pelvis).Set(lane, placed.translation.As<float>());
    Rows<Vec3f>& scale = batch.draft.Rescale(pelvis);
    scale.Set(lane, (scale.Get(lane).As<double>() * size).As<float>());
  }
  return lanes;
}

}  // namespace sinew

#include "tools/mannequin/mannequin_clips.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "tools/mannequin/poser.h"

namespace sinew {
namespace {

struct Side {
  std::string Bone(const char* part) const { return std::string(name) + part; }

  const char* name;
  double x;      // 1 on the left.
  double phase;  // How far its stride is ahead of the left's.
};

constexpr std::array<Side, 2> kSides = {{{"left", 1, 0}, {"right", -1, 0.5}}};

// In the right hand's space. The barrel lies along the fingers, with its top toward the thumb. The
// foregrip is the frame that the left hand takes.
constexpr Transformd kCrossbow = {{-0.08, 0, 0.06}, {0.5, -0.5, -0.5, 0.5}};
constexpr Transformd kMuzzle = {{-0.58, 0, 0.06}, kCrossbow.rotation};
constexpr Transformd kForegrip = {{-0.2, -0.04, 0.01}, {0, 0, 1, 0}};

double CosineOfTurns(double turns) { return SineOfTurns(turns + 0.25); }

// Eases from 0 to 1 as `x` goes from `from` to `to`.
double Ease(double x, double from, double to) {
  const double t = std::clamp((x - from) / (to - from), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

// `print` is on the floor under the ankle of the flat foot, or lifted from there. A pitch above 0
// raises the heel about the toes, which stay flat, and one below 0 raises the toes about the heel.
void PlaceFoot(const Side& side, const Vec3d& print, double pitch, Poser& poser) {
  constexpr Vec3d kAnkle = {0, 0.08, 0};
  const Vec3d pivot = pitch > 0 ? Vec3d{0, 0.02, 0.13} : Vec3d{0, 0, -0.05};
  poser.Reach(side.Bone("Foot"),
              {print + pivot + Rotate(Pitch(pitch), kAnkle - pivot), Pitch(pitch)}, {0, 0, 1});
  poser.Turn(side.Bone("Toes"), Pitch(-std::max(pitch, 0.0)));
}

// In degrees. A swing above 0 is backward.
void HangArm(const Side& side, double swing, double elbow, Poser& poser) {
  poser.Turn(side.Bone("UpperArm"), Pitch(swing) * Roll(-80 * side.x));
  poser.Turn(side.Bone("LowerArm"), Yaw(-elbow * side.x));
}

// Each of the back's three bones turns alike, and the neck turns against them.
void BendBack(const Quatd& each, const Quatd& neck, Poser& poser) {
  for (const char* bone : {"spine", "chest", "upperChest"}) poser.Turn(bone, each);
  poser.Turn("neck", neck);
}

void Stand(double sway, Poser& poser) {
  poser.Shift({sway, -0.008, 0});
  for (const Side& side : kSides) {
    PlaceFoot(side, {0.1 * side.x, 0, 0}, 0, poser);
    HangArm(side, 3, 14, poser);
  }
}

void Idle(double phase, Poser& poser) {
  const double breath = SineOfTurns(phase);
  Stand(0.008 * CosineOfTurns(phase), poser);
  BendBack(Pitch(-0.7 * breath), Pitch(1.5 * breath), poser);
  for (const Side& side : kSides) HangArm(side, 3 + 2.5 * breath, 14 + 2 * breath, poser);
}

// One stride, which starts with the left foot in the middle of its stance. Lengths are in metres
// and angles in degrees.
struct Gait {
  double seconds;
  double speed;        // Of the floor under a planted foot.
  double stance;       // The part of the stride for which a foot is planted.
  double behind;       // How far the middle of the stance is behind the hips.
  double lift;         // Of a swinging foot.
  double heel_strike;  // The toes are raised so far as the foot lands.
  double toe_off;      // And the heel as it leaves.
  double crouch;
  double bob;  // The hips' rise at mid-stance: a walker vaults, and a runner sinks.
  double sway;
  double twist;
  double stoop;
  double arm_swing;
  double elbow;
};

constexpr Gait kWalk = {.seconds = 1,
                        .speed = 1.25,
                        .stance = 0.6,
                        .behind = 0.07,
                        .lift = 0.05,
                        .heel_strike = 16,
                        .toe_off = 42,
                        .crouch = 0.036,
                        .bob = 0.02,
                        .sway = 0.018,
                        .twist = 6,
                        .stoop = 3,
                        .arm_swing = 20,
                        .elbow = 20};
constexpr Gait kRun = {.seconds = 0.7,
                       .speed = 3.5,
                       .stance = 0.3,
                       .behind = 0.11,
                       .lift = 0.24,
                       .heel_strike = 8,
                       .toe_off = 48,
                       .crouch = 0.05,
                       .bob = -0.03,
                       .sway = 0.008,
                       .twist = 8,
                       .stoop = 10,
                       .arm_swing = 36,
                       .elbow = 80};

void Step(const Gait& gait, const Side& side, double phase, Poser& poser) {
  const double stride = gait.speed * gait.seconds;
  double since_landing = phase + side.phase + gait.stance / 2;
  since_landing -= std::floor(since_landing);
  const double planted = since_landing / gait.stance;
  const double swung = std::max(since_landing - gait.stance, 0.0) / (1 - gait.stance);

  // The floor carries the foot back all the time, and the swing takes it a whole stride forward:
  // sooner than an ease alone would, or a runner's foot would trail out of reach.
  const double forward = (Ease(swung, 0, 1) + 2 * swung * Ease(swung, 0, 0.15) +
                          2 * (1 - swung) * Ease(swung, 0.85, 1)) /
                         3;
  const double z = stride * (gait.stance / 2 - since_landing + forward) - gait.behind;
  const double lift = gait.lift * Ease(swung, 0, 0.35) * Ease(swung, 1, 0.35);
  const double pitch = gait.toe_off * Ease(planted, 0.5, 1.1) * Ease(swung, 0.85, 0.15) -
                       gait.heel_strike * (Ease(planted, 0.25, 0) + Ease(swung, 0.6, 1));
  PlaceFoot(side, {0.08 * side.x, lift, z}, pitch, poser);
}

void Stride(const Gait& gait, double phase, Poser& poser) {
  const double twist = gait.twist * SineOfTurns(phase);
  poser.Shift(
      {gait.sway * CosineOfTurns(phase), gait.bob * CosineOfTurns(2 * phase) - gait.crouch, 0});
  poser.Turn("hips", Yaw(twist));
  BendBack(Yaw(-0.6 * twist) * Pitch(gait.stoop / 3), Yaw(0.8 * twist) * Pitch(-0.7 * gait.stoop),
           poser);
  for (const Side& side : kSides) {
    Step(gait, side, phase, poser);
    const double back = -SineOfTurns(phase + side.phase);
    HangArm(side, gait.stoop / 2 + gait.arm_swing * back, gait.elbow - 10 * back, poser);
  }
}

void Lean(double time, Poser& poser) {
  const double degrees = 24 * Ease(time, 0, 0.6) * Ease(time, 2, 1.4);
  Stand(0, poser);
  BendBack(Roll(-degrees / 3), Roll(degrees / 2), poser);
  for (const Side& side : kSides) poser.Turn(side.Bone("Shoulder"), Roll(degrees / 2));
}

void Attack(double time, Poser& poser) {
  const double raised = Ease(time, 0, 0.36) * Ease(time, 1.2, 0.87);
  const double recoil = Ease(time, 0.6, 0.66) * Ease(time, 0.84, 0.66);
  const double turn = 15 + 12 * raised;
  Stand(0, poser);
  BendBack(Yaw(-turn / 3) * Pitch(-recoil), Yaw(turn), poser);

  const Vec3d low = {-0.08, 1.17, 0.24};
  const Vec3d high = {-0.08, 1.38, 0.34};
  const Transformd crossbow = {low + (high - low) * raised + Vec3d{0, 0.015, -0.05} * recoil,
                               Yaw(15 * (1 - raised)) * Pitch(30 * (1 - raised) - 7 * recoil)};
  const Quatd grip = crossbow.rotation * Inverse(kCrossbow.rotation);
  const Transformd hand = {crossbow.translation - Rotate(grip, kCrossbow.translation), grip};
  poser.Reach("rightHand", hand, {-0.6, -1, -0.5});
  poser.Reach("leftHand", Compose(hand, kForegrip), {0.6, -1, -0.5});
}

void AddHandSocket(const char* name, const Transformd& frame, v1::Rig& rig) {
  v1::Socket& socket = *rig.add_sockets();
  socket.set_name(name);
  socket.set_bone("rightHand");
  v1::Vec3& translation = *socket.mutable_offset()->mutable_translation();
  translation.set_x(frame.translation.x);
  translation.set_y(frame.translation.y);
  translation.set_z(frame.translation.z);
  const Quatf turn = frame.rotation.As<float>();
  v1::Quat& rotation = *socket.mutable_offset()->mutable_rotation();
  rotation.set_x(turn.x);
  rotation.set_y(turn.y);
  rotation.set_z(turn.z);
  rotation.set_w(turn.w);
}

}  // namespace

void AddCrossbowAndClips(v1::Rig& rig) {
  AddHandSocket("crossbow", kCrossbow, rig);
  AddHandSocket("muzzle", kMuzzle, rig);
  AddHandSocket("foregrip", kForegrip, rig);

  const auto record_gait = [&](const char* name, const Gait& gait) {
    return Poser::Record(rig, name, gait.seconds, 40, [&](double time, Poser& poser) {
      Stride(gait, time / gait.seconds, poser);
    });
  };
  *rig.add_clips() =
      Poser::Record(rig, "idle", 2, 16, [](double time, Poser& poser) { Idle(time / 2, poser); });
  *rig.add_clips() = record_gait("walk", kWalk);
  *rig.add_clips() = record_gait("run", kRun);
  *rig.add_clips() = Poser::Record(rig, "lean", 2, 20, Lean);
  *rig.add_clips() = Poser::Record(rig, "attack", 1.2, 40, Attack);
}

}  // namespace sinew

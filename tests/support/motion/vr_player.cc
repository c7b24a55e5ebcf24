#include "tests/support/motion/vr_player.h"

#include <algorithm>
#include <numbers>

#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/motion/arms.h"
#include "tests/support/motion/captures.h"
#include "tests/support/motion/gaits.h"
#include "tests/support/oracle.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr double kSettlingSeconds = 0.4;

bool IsAmong(const std::string& slot, const Slots& slots) {
  return slots.empty() || std::ranges::count(slots, slot) > 0;
}

WorldPose StoodAtOrigin(const v1::Rig& rig) {
  const std::shared_ptr<const JudgedBody> body = JudgedBody::Of(rig);
  return WorldPose(body, body->Root(Vector3d::Zero()));
}

}  // namespace

Slots TrackedPoints(size_t count) {
  Slots slots = {"head", "leftHand",     "rightHand",     "leftFoot",     "rightFoot",
                 "hips", "leftLowerArm", "rightLowerArm", "leftLowerLeg", "rightLowerLeg"};
  slots.resize(count);
  return slots;
}

Trackers TrackersOf(const WorldPose& pose, const Slots& slots) {
  Trackers trackers;
  for (const std::string& slot : slots) trackers[slot] = {pose.At(slot), pose.Rotation(slot)};
  return trackers;
}

Trackers Shifted(Trackers trackers, const Vector3d& way, const Slots& slots) {
  for (auto& [slot, tracked] : trackers) {
    if (IsAmong(slot, slots)) tracked.place += way;
  }
  return trackers;
}

Trackers Turned(Trackers trackers, double degrees, const Vector3d& axis, const Vector3d& about,
                const Slots& slots) {
  const Eigen::Quaterniond turn(
      Eigen::AngleAxisd(degrees * std::numbers::pi / 180, axis.normalized()));
  for (auto& [slot, tracked] : trackers) {
    if (!IsAmong(slot, slots)) continue;
    tracked = {about + turn * (tracked.place - about), turn * tracked.rotation};
  }
  return trackers;
}

void Send(const Trackers& trackers, v1::SessionUpdate& update) {
  for (const std::string& slot : TrackedPoints(10)) {
    const auto found = trackers.find(slot);
    if (found == trackers.end()) {
      update.add_clear_targets(slot);
      continue;
    }
    v1::Target& target = (*update.mutable_targets())[slot];
    *target.mutable_position() = ToMessage(found->second.place);
    *target.mutable_rotation() = ToMessage(found->second.rotation);
  }
}

v1::Rig AsAvatar(v1::Rig rig) {
  v1::WholeBody& body = *rig.add_sets()->add_solvers()->mutable_whole_body();
  body.set_preset(v1::WholeBody::HEAD_AND_HANDS);
  body.mutable_grounding();
  return rig;
}

double Performance::Miss(const Slots& slots) const {
  double miss = 0;
  for (size_t i = 0; i < sent.size(); ++i) {
    for (const std::string& slot : slots) {
      miss = std::max(miss, (motion.poses[i].At(slot) - sent[i].at(slot).place).norm());
    }
  }
  return miss / motion.body().cm;
}

Performance Perform(const v1::Rig& avatar, const Script& script, const PlayOptions& options,
                    const Director& direct) {
  std::vector<Trackers> sent;
  const Motion whole = Play(avatar, options, [&](double seconds, size_t index, auto& update) {
    Send(sent.emplace_back(script(seconds)), update);
    if (direct) direct(seconds, index, update);
  });
  Motion motion = whole.Trimmed(kSettlingSeconds);
  sent.erase(sent.begin(), sent.end() - std::ssize(motion.poses));
  return {std::move(motion), std::move(sent)};
}

VrPlayer::VrPlayer(std::string body_name, const v1::Rig& rig)
    : name(std::move(body_name)),
      avatar(AsAvatar(WithClips(rig, {}))),
      stood(StoodAtOrigin(rig)),
      size(stood.body().size),
      head(stood.At("head") - Vector3d::UnitY() * (0.01 * size)),
      ready{{"head", {head, stood.Rotation("head")}}} {
  for (const Side side : kSides) {
    ready[RoleOf(side, "Hand")] = {Reach(side, {0.22, -0.34, 0.28}),
                                   JudgedArm(rig, side).Pointing(0)};
  }
}

Vector3d VrPlayer::Reach(Side side, const Vector3d& out_up_ahead) const {
  const Vector3d shoulder = stood.At("leftUpperArm");
  const Vector3d elbow = stood.At("leftLowerArm");
  const double arm = (elbow - shoulder).norm() + (stood.At("leftHand") - elbow).norm();
  return (shoulder + stood.At("rightUpperArm")) / 2 +
         out_up_ahead.cwiseProduct(Vector3d(side == Side::kLeft ? 1 : -1, 1, 1)) * (arm / 0.55);
}

Performance VrPlayer::Act(const std::function<Trackers(double)>& pose, double seconds, double hold,
                          double hz) const {
  return Perform(avatar, [&](double now) { return pose(Eased(now, 0.5, 0.5 + seconds)); },
                 {.seconds = 0.5 + seconds + hold, .hz = hz, .terrain = Flat()});
}

const std::vector<VrPlayer>& VrPlayers() {
  static const std::vector<VrPlayer> kPlayers = [] {
    std::vector<VrPlayer> players = {{"mannequin", Mannequin()}};
    if (!HasPublicBodies()) return players;
    for (const char* file : {"Rogue.glb", "cryptovoxels.vrm", "RiggedFigure.glb"}) {
      players.emplace_back(file, ReadRig(AssetPath(file)).value().rig);
    }
    return players;
  }();
  return kPlayers;
}

Likeness Rebuild(const std::string& capture, size_t points) {
  const Motion real = ReadCapture(capture);
  const auto script = [&](double seconds) {
    return TrackersOf(real.poses[std::lround(seconds * real.hz) - 1], TrackedPoints(points));
  };
  const double seconds = static_cast<double>(real.poses.size()) / real.hz;
  Performance avatar = Perform(AsAvatar(CapturedRig()), script,
                               {.seconds = seconds, .hz = real.hz, .terrain = Flat()});
  avatar.motion = avatar.motion.Trimmed(0.5 - kSettlingSeconds);
  avatar.sent.erase(avatar.sent.begin(), avatar.sent.end() - std::ssize(avatar.motion.poses));

  Likeness likeness = {real.Trimmed(0.5), std::move(avatar), 0};
  int count = 0;
  for (size_t i = 0; i < likeness.real.poses.size(); ++i) {
    for (const std::string& role : real.body().roles) {
      if (role.empty()) continue;
      const Vector3d gap =
          likeness.avatar.motion.poses[i].At(role) - likeness.real.poses[i].At(role);
      likeness.error += (100 * gap.norm() - likeness.error) / ++count;
    }
  }
  return likeness;
}

const std::vector<std::string>& AvatarFittedCaptures() {
  static const std::vector<std::string> kNames = {
      "A1_Stand",        "A2_Sway",          "A3_SwingArms",        "A5_PickUpBox",
      "A7_Crouch",       "A8_CrouchToLie",   "A11_CrawlForward",    "B1_StandToWalk",
      "B3_Walk",         "B6_WalkBackwards", "B9_WalkToTurnLeft90", "B17_Walk2Hop2Walk",
      "B20_WalkWithBox", "B22_SideStepLeft", "C01_StandToRun",      "C03_Run",
      "C07_RunBack",     "C20_Run2Jump2Walk"};
  return kNames;
}

const std::vector<std::string>& AvatarHeldOutCaptures() {
  static const std::vector<std::string> kNames = {
      "B2_WalkToStand",     "B11_WalkTurnLeft135", "B13_WalkTurnRight45",
      "B15_WalkTurnAround", "B23_SideStepRight",   "B24_WalkToCrouch",
      "C02_RunToStand",     "C05_WalkToRun",       "C11_RunTurnLeft90"};
  return kNames;
}

}  // namespace sinew::test

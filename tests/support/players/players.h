// Real characters with their clips, and clients that play them honestly or cheat.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/support/motion/motion.h"

namespace sinew::test {

struct Character {
  std::string name;
  v1::Rig whole;    // With its whole library. Neither has a guard.
  v1::Rig upright;  // With only an idle, which is first, and gaits and aims.
};

// The mannequin, and then Quaternius's library, Rogue.glb and ACCAD's captures if they are there.
const std::vector<Character>& Characters();

// ---- Honest play

struct Habits {
  bool layer = false;  // A second clip plays from the spine up.
  bool ik = false;     // It is grounded on a hill, and has a hand and its gaze on moving targets.
  bool lossy = false;  // It sends at 20 Hz, up to 33 ms late, and one pose in twenty is lost.
  double fade_seconds = 0.2;
  double hz = 60;
  int sessions = 8;
  double seconds = 8;
};

// What clients send that cross-fade to a random clip of the rig's every two thirds of a second. It
// has a pose for each tick and session, and comes from the engine.
std::vector<std::vector<v1::Pose>> PlayAtRandom(v1::Rig rig, const Habits& habits);

struct Flagged {
  double share() const { return static_cast<double>(flagged) / frames; }
  std::string Causes() const;

  int frames = 0;
  int flagged = 0;  // They have a violation, or came back with other bits.
  std::map<std::string, std::vector<float>> amounts;  // By rule and bone.
};

// Sends what was played to sessions of a rig that has a guard.
Flagged Stream(const std::vector<std::vector<v1::Pose>>& played, const v1::Rig& guarded,
               const Habits& habits);

// ---- Cheats

// A pose that is bent in character space.
class Contortion {
 public:
  explicit Contortion(const WorldPose& start);

  // A role that the body lacks is passed over.
  void Turn(const std::string& role, const Eigen::Vector3d& axis, double degrees);
  void Shift(const std::string& role, const Eigen::Vector3d& by);
  WorldPose Pose() const { return {body_, locals_, {}}; }

  double tall() const { return tall_; }  // From the floor to the head, at rest.
  double hips_height() const { return hips_height_; }
  Eigen::Vector3d forward() const { return body_->forward; }
  Eigen::Vector3d left() const { return Eigen::Vector3d::UnitY().cross(forward()); }

 private:
  Eigen::Matrix3d AxesAbove(size_t bone) const;

  std::shared_ptr<const JudgedBody> body_;
  std::vector<BoneTransform> locals_;
  double tall_;
  double hips_height_;
};

struct Cheat {
  std::string name;
  // `share` rises from 0 to 1 over the first second, so that no speed gives it away by chance.
  std::function<void(Contortion& pose, double seconds, double share)> bend;
  std::string figure;  // What `measure` gives, from the last poses. Lengths are in percent.
  std::function<double(const Motion& motion)> measure;
  double least;
  double most;
};

const std::vector<Cheat>& Cheats();
const Cheat& CheatNamed(const std::string& name);

// A frame of its idle.
WorldPose Idling(const Character& character);

struct Attempt {
  Motion sent;
  Motion returned;
  std::vector<std::vector<std::string>> charges;  // For each tick: see Charges.
};

// One session of `guarded` is sent each pose in turn.
Attempt Send(const Motion& sent, const v1::Rig& guarded);
Motion Perform(const Cheat& cheat, const WorldPose& start, double seconds, double hz = 60);

double LeanDegrees(const WorldPose& pose);

}  // namespace sinew::test

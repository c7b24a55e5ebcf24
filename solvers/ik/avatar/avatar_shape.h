// A rig at rest, as the avatar's parts read it.
//
// They all work in avatar space. That is character space, turned so that x is across, y is up and z
// is forward, and measured in the metres of a person whose legs are 84 cm long. So one set of
// constants serves every body, at every size. A turn is a bone's rotation from its rest.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

// Of each pair, the left comes first.
enum TrackerNumber : uint8_t {
  kHeadTracker = 0,
  kHandTrackers = 1,
  kFootTrackers = 3,
  kHipsTracker = 5,
  kElbowTrackers = 6,
  kKneeTrackers = 8,
  kTrackerCount = 10,
};

// Those before the elbows are effectors of the whole body. The others only swivel a limb.
inline constexpr size_t kPullingTrackers = kElbowTrackers;

inline constexpr std::array<const char*, kTrackerCount> kTrackedRoles = {
    "head", "leftHand",     "rightHand",     "leftFoot",     "rightFoot",
    "hips", "leftLowerArm", "rightLowerArm", "leftLowerLeg", "rightLowerLeg"};

inline constexpr float kPersonsLeg = 0.84F;
inline constexpr float kPersonsTrunk = 0.66F;
// How high the middle of a knee or an elbow, and of the hips, is when it lies on the floor.
inline constexpr float kJointRadius = 0.05F;
inline constexpr float kHipsRadius = 0.11F;

// A bone on the way from the hips to the head, both included.
struct Vertebra {
  Quatf rest;
  Vec3f to_next;
  float height = 0;      // Of its middle, from 0 at the legs to 1 at the head.
  float neck_share = 0;  // Of the head's turn from the trunk.
  bool turns = true;
};

struct AvatarLimb {
  // Each from the top of the skeleton.
  BonePath to_root;
  BonePath to_mid;
  BonePath to_tip;
  std::array<Quatf, 3> locals;  // Of those three, at rest.
  float upper = 0;
  float lower = 0;
  float side = 1;  // The sign of its x.
  Vec3f forearm;   // The direction of its lower bone.
};

struct AvatarFoot {
  struct Toes {
    BoneIndex bone{};
    Quatf local;
    Vec3f hinge;  // In its own space. A positive turn lifts the toes.
  };

  Vec3f ankle;  // Its y is the height over the sole.
  Vec3f toe;    // From the sole under the ankle to the sole under the toes' joint.
  std::optional<Toes> toes;
};

// Places are from the floor between the ankles.
struct AvatarShape {
  Quatf axes;       // From avatar space to character space.
  float metre = 1;  // In units of character space, at size 1.

  BonePath to_head;
  size_t above_hips = 0;  // How many bones of that are.
  std::vector<Vertebra> spine;
  std::array<AvatarLimb, 2> arms;
  std::array<AvatarLimb, 2> legs;
  std::array<AvatarFoot, 2> feet;
  std::array<Quatf, kPullingTrackers> rests;  // The rotations of the tracked bones.

  Vec3f head;
  Vec3f seat;       // Between the legs' roots.
  Vec3f to_hips;    // From there.
  float trunk = 0;  // From there to the head.

  // Heights of the seat, and then of the head.
  float squatting_seat = 0;
  float passing_seat = 0;  // While the feet go by under it.
  float sitting_seat = 0;
  float kneeling_head = 0;
  float crawling_head = 0;
  float lying_head = 0;
};

}  // namespace sinew

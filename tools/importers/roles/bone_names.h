// What a bone's name says about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sinew {

enum class BodySide : uint8_t { kNone, kLeft, kRight };

enum class BodyPart : uint8_t {
  kUnknown,
  kHip,  // The pelvis or, with a side, perhaps a thigh.
  kNeck,
  kHead,
  kClavicle,
  kShoulder,  // A clavicle or an upper arm.
  kUpperArm,
  kLowerArm,
  kHand,
  kUpperLeg,
  kLeg,  // A thigh or a shin.
  kLowerLeg,
  kFoot,  // Below another foot, toes.
  kToes,
};

struct BoneName {
  BodySide side = BodySide::kNone;
  BodyPart part = BodyPart::kUnknown;
  bool helper = false;  // A twist bone, an IK control or the like: it serves `part`, but is not it.
  bool end = false;     // It only marks where its parent ends.
  bool digit = false;   // A finger or one toe. It counts as a helper of its hand or foot.
};

// From the thumb outward, and then one that is only numbered, or stands for several.
enum class Finger : uint8_t { kThumb, kIndex, kMiddle, kRing, kLittle, kUnnamed };

struct FingerName {
  Finger finger = Finger::kUnnamed;
  bool metacarpal = false;  // It lies in the palm.
};

// Goes by words, in any case and order, and ignores those it does not know.
BoneName ReadBoneName(std::string_view name);

// For a bone below a hand, where "mid" or "little" can mean only a finger. Nothing if it is no
// finger's bone, or only a control or a fingertip's marker.
std::optional<FingerName> ReadFingerName(std::string_view name);

}  // namespace sinew

#include "tests/benchmarks/cast.h"

#include <algorithm>
#include <numbers>
#include <random>
#include <span>
#include <stdexcept>

#include "absl/strings/str_format.h"
#include "sinew/importers/mannequin.h"

namespace sinew::bench {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;
// In radians. ozz uses estimates, and drops the keys that move a bone by under 0.01.
constexpr double kMostApart = 0.03;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Vec3d Within(double most) {
    return {Between(-most, most), Between(-most, most), Between(-most, most)};
  }
  Vec3d Direction() { return Normalized(Within(1)); }

 private:
  std::mt19937 random_;
};

Quatf Turn(const Vec3d& axis, double angle) {
  const Vec3d v = axis * std::sin(angle / 2);
  return Quatd{v.x, v.y, v.z, std::cos(angle / 2)}.As<float>();
}

double AngleBetween(const Quatf& a, const Quatf& b) {
  const Quatd turn = Inverse(a.As<double>()) * b.As<double>();
  return 2 * std::atan2(Length({turn.x, turn.y, turn.z}), std::abs(turn.w));
}

// One bone's motion round a loop.
struct Sway {
  Quatf At(double lap) const { return Turn(axis, centre + size * std::sin(kFullTurn * lap + lag)); }

  Vec3d axis;
  double centre = 0;
  double size = 0;
  double lag = 0;
};

Sway RandomSway(const Body& body, int bone, Dice& dice) {
  const double lag = dice.Between(0, kFullTurn);
  for (const Body::Limb& limb : body.limbs) {
    if (bone == limb.root + 1) return {limb.hinge.As<double>(), 0.7, dice.Between(0.2, 0.5), lag};
  }
  return {dice.Direction(), 0, dice.Between(0.05, bone <= body.head ? 0.1 : 0.3), lag};
}

// At 30 keys a second.
Body::Clip RandomClip(const Body& body, int steps, Dice& dice) {
  Body::Clip clip = {.seconds = static_cast<float>(steps) / 30};
  std::vector<float> times;
  for (int key = 0; key <= steps; ++key) {
    times.push_back(static_cast<float>(key) / static_cast<float>(steps) * clip.seconds);
  }
  for (int bone = 0; bone < std::ssize(body.bones); ++bone) {
    const Sway sway = RandomSway(body, bone, dice);
    Body::Keys<Quatf>& keys = clip.tracks.emplace_back().rotation = {times};
    for (int key = 0; key <= steps; ++key) keys.values.push_back(sway.At(1.0 * key / steps));
  }
  const Vec3d bob = dice.Within(0.02);
  Body::Keys<Vec3f>& hips = clip.tracks[0].translation = {times};
  for (int key = 0; key <= steps; ++key) {
    const Vec3d rest = body.bones[0].offset.As<double>();
    hips.values.push_back((rest + bob * std::sin(kFullTurn * key / steps)).As<float>());
  }
  return clip;
}

void AddBone(Body& body, const std::string& name, const std::string& parent, const Vec3d& offset) {
  body.bones.push_back({name, BoneCalled(body, parent), offset.As<float>()});
}

// Fingers under a hand, and an end bone under the head or the toes.
void AddExtremities(Body& body, const std::string& bone, const Vec3d& offset) {
  if (bone == "head" || bone.ends_with("Toes")) AddBone(body, bone + "End", bone, offset * 0.5);
  if (!bone.ends_with("Hand")) return;
  for (int finger = 0; finger < 5; ++finger) {
    for (int joint = 0; joint < 4; ++joint) {
      AddBone(body, absl::StrFormat("%s%d%d", bone, finger, joint),
              joint == 0 ? bone : body.bones.back().name,
              offset * 0.1 + Vec3d{0, 0, 0.004 * (finger - 2)});
    }
  }
}

Body::Limb LimbFrom(const Body& body, const std::string& name, const Vec3f& pole) {
  const int root = BoneCalled(body, name);
  const Vec3d normal =
      Cross(body.bones[root + 1].offset.As<double>(), body.bones[root + 2].offset.As<double>());
  return {root, Normalized(normal).As<float>(), pole};
}

Body MannequinBody(double height, bool extremities) {
  const v1::Rig mannequin = Mannequin();
  Body body;
  for (const v1::Bone& bone : mannequin.bones()) {
    const v1::Vec3& given = bone.rest().translation();
    const Vec3d offset = Vec3d{given.x(), given.y(), given.z()} * height;
    AddBone(body, bone.name(), bone.parent(), offset);
    if (extremities) AddExtremities(body, bone.name(), offset);
  }
  body.limbs = {LimbFrom(body, "leftUpperArm", {0.5F, 0.5F, -1}),
                LimbFrom(body, "rightUpperArm", {-0.5F, 0.5F, -1}),
                LimbFrom(body, "leftUpperLeg", {0.2F, 0.8F, 1}),
                LimbFrom(body, "rightUpperLeg", {-0.2F, 0.8F, 1})};
  body.head = BoneCalled(body, "head");
  body.upper_body = BoneCalled(body, "chest");
  return body;
}

// Clips move the hips by a few centimetres, which this leaves out; targets are metres away.
void CheckGaze(const Body& body, std::span<const Quatf> pose, const Vec3f& target) {
  const Transformd head = Place(body, body.head, pose);
  const Vec3d wanted = Normalized(target.As<double>() - head.translation);
  if (!(Length(Rotate(head.rotation, body.gaze.As<double>()) - wanted) < kMostApart)) {
    throw std::runtime_error("a gaze misses its target");
  }
}

}  // namespace

int BoneCalled(const Body& body, const std::string& name) {
  const auto found = std::ranges::find(body.bones, name, &Body::Bone::name);
  return found == body.bones.end() ? -1 : static_cast<int>(found - body.bones.begin());
}

Transformd Place(const Body& body, int bone, std::span<const Quatf> pose) {
  Transformd placed;
  for (; bone >= 0; bone = body.bones[bone].parent) {
    const Quatd rotation = (pose.empty() ? body.bones[bone].rotation : pose[bone]).As<double>();
    placed = Compose({body.bones[bone].offset.As<double>(), rotation}, placed);
  }
  return placed;
}

Body PlainBody() { return MannequinBody(1, false); }

Body FullBody(unsigned seed, size_t trios) {
  Body body = MannequinBody(1 + 0.002 * seed, true);
  Dice dice(seed);
  for (size_t trio = 0; trio < trios; ++trio) {
    for (const int steps : {30, 30, 45}) body.clips.push_back(RandomClip(body, steps, dice));
  }
  return body;
}

std::vector<Character> RandomCharacters(const Body& body, int count) {
  Dice dice(1);
  std::vector<Character> characters(count);
  for (size_t i = 0; i < body.limbs.size(); ++i) {
    const Vec3d root = Place(body, body.limbs[i].root).translation;
    const Vec3d span = Place(body, body.limbs[i].root + 2).translation - root;
    for (Character& character : characters) {
      const Vec3d direction = Normalized(Normalized(span) + Vec3d{0, 0, 0.3} + dice.Within(0.4));
      character.reach[i] = (root + direction * Length(span) * dice.Between(0.5, 0.75)).As<float>();
    }
  }
  for (Character& character : characters) {
    character.look = (Vec3d{0, 1.6, 4} + dice.Within(1.5)).As<float>();
    character.blend = static_cast<float>(dice.Between(0.05, 0.95));
    character.layer_weight = static_cast<float>(dice.Between(0.3, 0.95));
    character.start_seconds = static_cast<float>(dice.Between(0, 1));
  }
  const auto trios = static_cast<double>(body.clips.size()) / 3;
  for (Character& character : characters) {
    character.trio = static_cast<uint32_t>(dice.Between(0, trios));
  }
  return characters;
}

Rotations RandomPoses(const Body& body, int count) {
  Dice dice(2);
  Rotations rotations;
  for (int i = 0; i < count; ++i) {
    for (int bone = 0; bone < std::ssize(body.bones); ++bone) {
      rotations.push_back(RandomSway(body, bone, dice).At(0));
    }
  }
  return rotations;
}

void CheckSamePoses(const Body& body, const std::vector<Character>& characters,
                    const Rotations& ours, const Rotations& theirs) {
  const size_t bones = body.bones.size();
  Rotations with_our_gaze = theirs;
  for (size_t i = 0; i < characters.size(); ++i) {
    CheckGaze(body, std::span(ours).subspan(i * bones), characters[i].look);
    CheckGaze(body, std::span(theirs).subspan(i * bones), characters[i].look);
    const auto first = static_cast<ptrdiff_t>(i * bones) + body.head - 2;
    std::copy_n(ours.begin() + first, 3, with_our_gaze.begin() + first);
  }
  CheckSameRotations(ours, with_our_gaze, "ozz's poses");
}

void CheckSimilarPoses(const Body& body, const Rotations& ours, const Rotations& theirs) {
  constexpr double kMostMetres = 0.02;
  const size_t bones = body.bones.size();
  std::vector<bool> solved(bones);
  for (const Body::Limb& limb : body.limbs) solved[limb.root] = solved[limb.root + 1] = true;
  for (int bone = body.head - 2; bone <= body.head; ++bone) solved[bone] = true;
  double radians = 0;
  double metres = 0;
  for (size_t first = 0; first < ours.size(); first += bones) {
    const auto one = std::span(ours).subspan(first, bones);
    const auto other = std::span(theirs).subspan(first, bones);
    for (size_t bone = 0; bone < bones; ++bone) {
      if (!solved[bone]) radians += AngleBetween(one[bone], other[bone]);
    }
    // A look-at may turn the chest, and the arms with it, so only the legs are placed.
    for (const Body::Limb& leg : std::span(body.limbs).last(2)) {
      metres += Length(Place(body, leg.root + 2, one).translation -
                       Place(body, leg.root + 2, other).translation);
    }
  }
  const auto count = static_cast<double>(ours.size()) / static_cast<double>(bones);
  radians /= count * static_cast<double>(std::ranges::count(solved, false));
  metres /= count * 2;
  if (!(radians < kMostApart && metres < kMostMetres)) {
    throw std::runtime_error(absl::StrFormat(
        "ozz's poses differ from Sinew's by %g radians, and its feet by %g m", radians, metres));
  }
}

std::vector<LoneLimb> RandomLimbs(int count) {
  Dice dice(3);
  std::vector<LoneLimb> limbs(count);
  for (LoneLimb& limb : limbs) {
    const Vec3d position = dice.Direction();
    const Vec3d aim = dice.Direction();
    const Vec3d side = Normalized(Cross(aim, dice.Direction()));
    const Vec3d axis = dice.Direction();
    limb = {.position = position.As<float>(),
            .upper_length = static_cast<float>(dice.Between(0.25, 0.35)),
            .lower_length = static_cast<float>(dice.Between(0.25, 0.35)),
            .root = Turn(axis, dice.Between(0, 3)),
            .mid = Turn({0, 1, 0}, dice.Between(0.2, 2.2)),
            .target = (position + aim * dice.Between(0.15, 0.75)).As<float>(),
            .pole = (position + side + aim * dice.Between(0, 1)).As<float>(),
            // Halfway is where ozz's cheaper blend agrees with a slerp. No weight costs more.
            .weight = dice.Between(0, 1) < 0.5 ? 0.5F : 1.0F};
  }
  return limbs;
}

void CheckSameRotations(const Rotations& ours, const Rotations& theirs, const std::string& whose) {
  if (ours.size() != theirs.size()) throw std::runtime_error(whose + " have another length");
  for (size_t i = 0; i < ours.size(); ++i) {
    if (const double angle = AngleBetween(ours[i], theirs[i]); !(angle < kMostApart)) {
      throw std::runtime_error(
          absl::StrFormat("%s differ from Sinew's by %g radians in rotation %d", whose, angle, i));
    }
  }
}

}  // namespace sinew::bench

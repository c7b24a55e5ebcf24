#include "tools/importers/retarget/retarget.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/sampling.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/retarget/arms.h"
#include "tools/importers/retarget/legs.h"

namespace sinew::retarget {
namespace {

// Of one clip. Both bodies' poses are kept for all its frames, which takes up to 600 MB.
constexpr uint64_t kMostBonesTimesFrames = 5'000'000;

// A bone of the target takes a turn that is `part` of the way between two of the source's.
struct Link {
  size_t from;
  size_t to;
  double part = 0;
};
using Links = std::map<size_t, Link>;

void LinkColumn(const Column& source, const Column& target, Links& links) {
  for (size_t i = 0; i < target.bones.size() && !source.bones.empty(); ++i) {
    const double place = target.places[i];
    const auto to =
        static_cast<size_t>(std::ranges::lower_bound(source.places, place) - source.places.begin());
    const size_t from = std::max<size_t>(to, 1) - 1;
    const double span = source.places[to] - source.places[from];
    links[target.bones[i]] = {source.bones[from], source.bones[to],
                              span > 0 ? (place - source.places[from]) / span : 0};
  }
}

Links LinksOf(const Body& source, const Body& target) {
  Links links;
  const auto link = [&](std::optional<size_t> from, std::optional<size_t> to) {
    if (from && to && target.skeleton().Carries(target.hips(), *to)) links[*to] = {*from, *from};
  };
  LinkColumn(source.neck(), target.neck(), links);
  LinkColumn(source.spine(), target.spine(), links);
  for (const char* role : {"leftEye", "rightEye", "jaw"})
    link(source.Role(role), target.Role(role));
  for (const size_t side : {0, 1}) {
    const auto& [from_leg, to_leg] = std::tie(source.legs()[side], target.legs()[side]);
    const auto& [from_arm, to_arm] = std::tie(source.arms()[side], target.arms()[side]);
    for (const auto bone : {&Limb::upper, &Limb::lower, &Limb::tip}) {
      link(from_leg.*bone, to_leg.*bone);
      link(from_arm.*bone, to_arm.*bone);
    }
    link(from_leg.toes, to_leg.toes);
    link(from_arm.collar, to_arm.collar);
    for (size_t finger = 0; finger < to_arm.fingers.size(); ++finger) {
      for (size_t k = 0; k < 3; ++k) link(from_arm.fingers[finger][k], to_arm.fingers[finger][k]);
    }
  }
  return links;
}

// Works out the joints from the driven bones' rotations, and leaves the pelvis where it was.
void SettleTake(const std::vector<bool>& driven, Take& take) {
  for (Pose& pose : take.poses) {
    const Vector3d pelvis = take.body.Pelvis(pose);
    take.body.skeleton().Settle(driven, pose);
    const Vector3d move = pelvis - take.body.Pelvis(pose);
    for (Joint& joint : pose) joint.position += move;
  }
}

// Where the pelvis is when the body stands on straight legs, less those legs.
Vector3d Stance(const Body& body) {
  const double ankle = -(body.legs()[0].sole[kHeel].y() + body.legs()[1].sole[kHeel].y()) / 2;
  return Across(body.Pelvis(body.rest()), kUp) + ankle * kUp;
}

// The poses have only their linked rotations and their pelvis, until they are settled.
Take CopyTurns(const Take& source, const Body& target, const Links& links) {
  Take made = {target, source.timeline};
  const Vector3d stance = Stance(target) - Stance(source.body);
  for (const Pose& from : source.poses) {
    Pose& pose =
        made.poses.emplace_back(target.skeleton().size(), Joint{source.body.Pelvis(from) + stance});
    for (const auto& [bone, link] : links) {
      pose[bone].rotation = SlerpByHalving(source.body.Turn(from, link.from),
                                           source.body.Turn(from, link.to), link.part) *
                            target.Neutral(bone);
    }
  }
  return made;
}

// Spines that are built differently lean differently for the same turns. A few degrees of that are
// the body's own posture. The rest is taken out, above the hips.
void MatchLean(const Take& source, Take& made) {
  constexpr double kOwnPosture = 0.11;  // Radians.
  const Body& body = made.body;
  for (size_t i = 0; i < made.poses.size(); ++i) {
    Pose& pose = made.poses[i];
    const Vector3d line = (body.Shoulders(pose) - body.Pelvis(pose)).normalized();
    const Vector3d error =
        (source.body.Shoulders(source.poses[i]) - source.body.Pelvis(source.poses[i]))
            .normalized() -
        line;
    const Quaterniond swing =
        Swing(line, line + std::max(0.0, error.norm() - kOwnPosture) * error.normalized());
    for (const size_t bone : body.spine().bones) {
      if (bone != body.hips()) pose[bone].rotation = swing * pose[bone].rotation;
    }
  }
}

// Wider hips or a longer trunk magnify every tremor of the spine, so it is damped by as much.
void SteadyTrunk(const Body& source, Take& made) {
  constexpr double kTremorSeconds = 0.07;
  const Body& body = made.body;
  const auto trunk = [](const Body& of) {
    return (of.Shoulders(of.rest()) - of.Pelvis(of.rest())).norm();
  };
  const double leverage =
      std::max(trunk(body) / trunk(source), body.HipWidth() / std::max(source.HipWidth(), 1e-3));
  if (leverage <= 1) return;
  for (const size_t bone : body.spine().bones) {
    std::vector<Vector3d> ups;
    std::vector<Vector3d> lefts;
    for (const Pose& pose : made.poses) {
      ups.push_back(body.Turn(pose, bone) * kUp);
      lefts.push_back(body.Turn(pose, bone) * kLeft);
    }
    ups = made.timeline.Blurred(ups, kTremorSeconds);
    lefts = made.timeline.Blurred(lefts, kTremorSeconds);
    for (size_t i = 0; i < ups.size(); ++i) {
      Quaterniond& rotation = made.poses[i][bone].rotation;
      rotation = SlerpByHalving(Align(kUp, kLeft, ups[i], lefts[i]) * body.Neutral(bone), rotation,
                                1 / leverage);
    }
  }
}

// Gives each of the rig's twist bones its share of the wrist's roll.
void RollTwistBones(const v1::Rig& rig, std::vector<bool>& driven, Take& made) {
  const Body& body = made.body;
  for (const v1::Limb::TwistBone& twist : rig.twist_bones()) {
    const std::optional<size_t> bone = body.skeleton().Find(twist.bone());
    for (const Arm& arm : body.arms()) {
      if (!bone || driven[*bone] || !body.skeleton().Carries(arm.lower, *bone)) continue;
      const Vector3d& elbow = body.rest()[arm.lower].position;
      const Vector3d forearm = body.rest()[arm.tip].position - elbow;
      const double along =
          (body.rest()[*bone].position - elbow).dot(forearm) / forearm.squaredNorm();
      const double share = std::clamp<double>(twist.has_share() ? twist.share() : along, 0, 1);
      const Quaterniond on_forearm = body.Neutral(arm.lower) *
                                     body.rest()[arm.lower].rotation.conjugate() *
                                     body.rest()[*bone].rotation;
      for (Pose& pose : made.poses) {
        const Quaterniond lower = body.Turn(pose, arm.lower);
        const Quaterniond hand = body.Turn(pose, arm.tip);
        const Quaterniond rolled = Swing(hand * arm.along, lower * arm.along) * hand;
        pose[*bone].rotation = SlerpByHalving(lower, rolled, share) * on_forearm;
      }
      driven[*bone] = true;
    }
  }
}

void WriteTracks(const Take& made, const std::vector<bool>& driven, v1::Clip& clip) {
  const Skeleton& skeleton = made.body.skeleton();
  const std::vector<float> times = made.timeline.Times();
  for (size_t bone = 0; bone < skeleton.size(); ++bone) {
    if (!driven[bone]) continue;
    v1::Clip::Track& track = *clip.add_tracks();
    track.set_bone(skeleton.Name(bone));
    const Quaterniond first = skeleton.LocalRotation(made.poses[0], bone);
    Quaterniond last = first;
    for (size_t i = 0; i < times.size(); ++i) {
      Quaterniond rotation = skeleton.LocalRotation(made.poses[i], bone);
      if (rotation.dot(last) < 0) rotation.coeffs() *= -1;
      // Rounding must not keep a bone that is still from collapsing to one key.
      last = rotation.isApprox(first, 1e-6) ? first : rotation;
      AddKey(times[i], last, *track.mutable_rotation());
      if (bone == made.body.hips()) {
        AddKey(times[i], skeleton.LocalTranslation(made.poses[i], bone),
               *track.mutable_translation());
      }
    }
    CollapseIfConstant(*track.mutable_rotation());
    if (track.has_translation()) CollapseIfConstant(*track.mutable_translation());
  }
}

// A bone with no role, such as a tail's, still turns if both rigs have it in the same way.
void CopySharedTracks(const v1::Clip& from, const Character& source, const Character& target,
                      const std::vector<bool>& driven, v1::Clip& clip) {
  const Skeleton& skeleton = target.body.skeleton();
  for (const v1::Clip::Track& track : from.tracks()) {
    const auto own = std::ranges::find(source.rig.bones(), track.bone(), &v1::Bone::name);
    const auto twin = std::ranges::find(target.rig.bones(), track.bone(), &v1::Bone::name);
    if (!track.has_rotation() || own == source.rig.bones().end() ||
        twin == target.rig.bones().end() || own->parent() != twin->parent() ||
        Cosine(RotationOf(own->rest().rotation()), RotationOf(twin->rest().rotation())) < kCos5) {
      continue;
    }
    const std::optional<size_t> bone = skeleton.Find(track.bone());
    bool in_body = false;
    for (size_t below = bone.value_or(skeleton.size()); below < skeleton.size(); ++below) {
      in_body = in_body || (driven[below] && skeleton.Carries(*bone, below));
    }
    if (in_body) continue;
    v1::Clip::Track& copy = *clip.add_tracks();
    copy.set_bone(track.bone());
    *copy.mutable_rotation() = track.rotation();
  }
}

absl::Status CheckKeys(const v1::Clip& clip, const std::string& place) {
  for (const v1::Clip::Track& track : clip.tracks()) {
    const auto is_sound = [](const v1::Clip::Keys& keys, int width) {
      return keys.ByteSizeLong() == 0 ||
             (AreValidKeys(keys, width) && keys.times(0) >= 0 && *keys.times().rbegin() <= 1e6);
    };
    if (is_sound(track.translation(), 3) && is_sound(track.rotation(), 4) &&
        is_sound(track.scale(), 3)) {
      continue;
    }
    return Refusal(code::kMalformed, place,
                   absl::StrFormat("clip %s has faulty keys for %s; `sinew check` says which",
                                   Quoted(clip.name()), Quoted(track.bone())));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Clip> Retarget(const v1::Clip& clip, const Character& source,
                                  const Character& target, const std::string& file,
                                  ClipChoice& choice) {
  const std::string place = PlaceInFile(file);
  if (absl::Status sound = CheckKeys(clip, place); !sound.ok()) return sound;
  const Timeline timeline(clip);
  const size_t bones = std::max(source.body.skeleton().size(), target.body.skeleton().size());
  if (timeline.size() > kMostBonesTimesFrames / bones) {
    return Refusal(code::kLimitExceeded, place,
                   absl::StrFormat("clip %s has %d frames, and one of %d bones can be retargeted "
                                   "with %d; cut it into shorter clips",
                                   Quoted(clip.name()), timeline.size(), bones,
                                   kMostBonesTimesFrames / bones));
  }
  const Links links = LinksOf(source.body, target.body);
  if (absl::Status spent = choice.Spend(timeline.size() * (links.size() + 1), place); !spent.ok()) {
    return spent;
  }
  const Take take = ReadTake(source.body, clip, timeline, source.captured);
  if (take.poses.empty()) {
    return Refusal(code::kOutOfRange, place,
                   absl::StrFormat("clip %s takes a bone out of all range; `sinew check` finds "
                                   "keys that are not finite",
                                   Quoted(clip.name())));
  }

  std::vector<bool> driven(target.body.skeleton().size());
  for (const auto& [bone, link] : links) driven[bone] = true;
  Take made = CopyTurns(take, target.body, links);
  SettleTake(driven, made);
  MatchLean(take, made);
  SteadyTrunk(take.body, made);
  SettleTake(driven, made);
  PlantFeet(take, made);
  PlaceArms(take, Bulk(target.rig, target.body), made);
  RollTwistBones(target.rig, driven, made);
  SettleTake(driven, made);

  v1::Clip result;
  result.set_name(clip.name());
  result.set_seconds(ClipSeconds(clip));
  *result.mutable_curves() = clip.curves();
  *result.mutable_events() = clip.events();
  WriteTracks(made, driven, result);
  CopySharedTracks(clip, source, target, driven, result);
  if (clip.has_travel()) {
    *result.mutable_travel() = clip.travel();
    TransformKeys(target.body.skeleton().placement().Affine().linear().inverse() *
                      source.body.skeleton().placement().Affine().linear(),
                  *result.mutable_travel());
  }
  return result;
}

// A posed rest pose only hints at its axes, so it is given its first clip, and more slack.
bool HaveSameAxes(const Character& source, const Character& target) {
  // Every BVH has the same axes.
  if (source.captured && target.captured) return true;
  const auto learnt = [](const Character& character) {
    if (!character.body.posed() || character.rig.clips().empty()) return character.body;
    const v1::Clip& clip = character.rig.clips(0);
    if (!CheckKeys(clip, "").ok()) return character.body;
    const Timeline timeline(clip);
    if (timeline.size() > kMostBonesTimesFrames / character.body.skeleton().size()) {
      return character.body;
    }
    return ReadTake(character.body, clip, timeline, false).body;
  };
  const Body from = learnt(source);
  const Body to = learnt(target);
  const bool posed = from.posed() || to.posed();
  const auto up = [](const Body& body) {
    return body.skeleton().placement().rotation.conjugate() * kUp;
  };
  if (posed ? Cosine(up(from), up(to)) < kCos50
            : Cosine(from.skeleton().placement().rotation, to.skeleton().placement().rotation) <
                  kCos5) {
    return false;
  }
  for (const auto& [bone, link] : LinksOf(from, to)) {
    const bool starts_limb = bone == to.legs()[0].upper || bone == to.legs()[1].upper ||
                             bone == to.arms()[0].upper || bone == to.arms()[1].upper;
    const std::optional<size_t> twin = from.skeleton().Find(to.skeleton().Name(bone));
    if (!twin || (posed && !starts_limb && bone != to.hips() && bone != to.chest())) continue;
    if (Cosine(from.Neutral(*twin), to.Neutral(bone)) < (posed ? kCos50 : kCos15)) return false;
  }
  return true;
}

}  // namespace sinew::retarget

#include "solvers/locomotion/study/bake_loop.h"

#include <algorithm>

#include "solvers/animation/clip_sampler.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

constexpr double kBakedKeysPerSecond = 30;
constexpr double kFewestBakedKeys = 24;
constexpr double kMostBakedKeys = 360;

using BoneKeys = std::vector<Transformd>;

size_t IntervalsOf(const StudiedClip& studied) {
  return static_cast<size_t>(
      std::clamp(kBakedKeysPerSecond * studied.seconds, kFewestBakedKeys, kMostBakedKeys));
}

// `a` + `b` * `weight`, with `b` on the nearer side.
Quatd Accumulated(const Quatd& a, const Quatd& b, double weight) {
  const double k = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -weight : weight;
  return {a.x + b.x * k, a.y + b.y * k, a.z + b.z * k, a.w + b.w * k};
}

Quatd AtUnitLength(const Quatd& q) {
  const double length = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return length > 0 ? Accumulated({0, 0, 0, 0}, q, 1 / length) : Quatd{};
}

class LoopBaker {
 public:
  LoopBaker(const StudiedClip& studied, size_t count, const WalkingBody& body,
            const Compiler& compiler)
      : studied_(studied), count_(count), body_(body), compiler_(compiler) {}

  // In its parent's space. The bones above the pelvis are left at rest, so that clips which were
  // captured in different places can be mixed.
  BoneKeys KeysOf(BoneIndex bone) const {
    BoneKeys keys = bone == body_.pelvis ? PelvisKeys() : SampledKeys(bone);
    const Transformd first = keys.front();
    const Transformd last = keys.back();
    const Quatd lacking = first.rotation * Inverse(last.rotation);
    for (size_t i = 0; i <= count_; ++i) {
      const double part = PartAt(i);
      keys[i] = {keys[i].translation + (first.translation - last.translation) * part,
                 AtUnitLength(Accumulated({0, 0, 0, 1 - part}, lacking, part)) * keys[i].rotation,
                 keys[i].scale + (first.scale - last.scale) * part};
    }
    return keys;
  }

  // `keys_of(bone)` gives one key, or one for each time.
  template <typename KeysOfBone>
  v1::Clip Write(const KeysOfBone& keys_of) const {
    const Skeleton& skeleton = compiler_.skeleton();
    v1::Clip baked;
    for (uint32_t number = 0; number < skeleton.bone_count(); ++number) {
      const auto bone = static_cast<BoneIndex>(number);
      if (skeleton.IsBelow(body_.pelvis, bone)) continue;
      const BoneKeys keys = keys_of(bone);
      v1::Clip::Track& track = *baked.add_tracks();
      track.set_bone(compiler_.schema().bone_names[number]);
      const auto add = [&](v1::Clip::Keys& out, size_t key, std::initializer_list<double> values) {
        out.add_times(static_cast<float>(studied_.from + studied_.seconds * PartAt(key)));
        for (const double value : values) out.add_values(static_cast<float>(value));
      };
      const Vec3d& rest_scale = skeleton.rest(bone).scale;
      const bool rescales = std::ranges::any_of(keys, [&](const Transformd& key) {
        return Length(key.scale - rest_scale) > 1e-3 * Length(rest_scale);
      });
      for (size_t i = 0; i < keys.size(); ++i) {
        const auto& [t, q, s] = keys[i];
        add(*track.mutable_translation(), i, {t.x, t.y, t.z});
        add(*track.mutable_rotation(), i, {q.x, q.y, q.z, q.w});
        if (rescales) add(*track.mutable_scale(), i, {s.x, s.y, s.z});
      }
    }
    return baked;
  }

  Transformd AbovePelvis() const {
    const std::optional<BoneIndex> parent = compiler_.skeleton().parent(body_.pelvis);
    return parent ? compiler_.skeleton().RestInCharacter(*parent) : Transformd{};
  }

 private:
  double PartAt(size_t key) const { return static_cast<double>(key) / static_cast<double>(count_); }

  BoneKeys SampledKeys(BoneIndex bone) const {
    BoneKeys keys;
    for (size_t first = 0; first <= count_; first += kLanes) {
      ClipSampler sampler(*studied_.clip, [&](size_t lane) {
        return studied_.from + (studied_.to - studied_.from) * PartAt(first + lane);
      });
      const TransformRows sampled = sampler.Sample(bone);
      for (size_t lane = 0; lane < kLanes && keys.size() <= count_; ++lane)
        keys.push_back(sampled.Get(lane));
    }
    return keys;
  }

  BoneKeys PelvisKeys() const {
    const Recentring recentring = studied_.recentring.value_or(Recentring{});
    const Transformd above = AbovePelvis();
    BoneKeys keys =
        BoneTracer(compiler_.skeleton(), {&body_.pelvis, 1})
            .Trace(*studied_.clip, studied_.from, studied_.to - studied_.from, count_)[0];
    for (size_t i = 0; i <= count_; ++i) {
      const Vec3d place = recentring.Apply(body_.ToBody(keys[i].translation), PartAt(i));
      keys[i] = Relative(
          above, {body_.FromBody(place),
                  AboutAxis(body_.up, -recentring.heading) * keys[i].rotation, keys[i].scale});
    }
    return keys;
  }

  const StudiedClip& studied_;
  size_t count_;
  const WalkingBody& body_;
  const Compiler& compiler_;
};

}  // namespace

v1::Clip BakeLoop(const StudiedClip& studied, const WalkingBody& body, const Compiler& compiler) {
  const LoopBaker baker(studied, IntervalsOf(studied), body, compiler);
  return baker.Write([&](BoneIndex bone) { return baker.KeysOf(bone); });
}

uint64_t MostBakedKeys(const StudiedClip& studied, const Skeleton& skeleton) {
  constexpr uint64_t kTracksOfBone = 3;
  return kTracksOfBone * skeleton.bone_count() * (IntervalsOf(studied) + 1);
}

v1::Clip BakeMeanPose(const StudiedClip& gait, const WalkingBody& body, const Compiler& compiler) {
  const LoopBaker baker(gait, kLanes, body, compiler);
  return baker.Write([&](BoneIndex bone) {
    const BoneKeys keys = baker.KeysOf(bone);
    Transformd mean = {{}, {0, 0, 0, 0}, keys[0].scale};
    for (const Transformd& key : std::span(keys).first(kLanes)) {
      mean.translation =
          mean.translation + (key.translation - keys[0].translation) * (1.0 / kLanes);
      mean.rotation = Accumulated(mean.rotation, key.rotation, 1);
    }
    mean = {keys[0].translation + mean.translation, AtUnitLength(mean.rotation), mean.scale};
    if (bone != body.pelvis) return BoneKeys{mean};
    const Transformd above = baker.AbovePelvis();
    Transformd placed = Compose(above, mean);
    double rise = 0;
    for (const Transformd& key : keys) {
      rise = std::max(rise, Dot(Apply(above, key.translation) - placed.translation, body.up));
    }
    placed.translation = placed.translation + body.up * rise;
    return BoneKeys{Relative(above, placed)};
  });
}

}  // namespace sinew

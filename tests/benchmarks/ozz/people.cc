// ozz keeps its poses in its own layout, and is never asked to convert them.
#include <ozz/animation/offline/animation_builder.h>
#include <ozz/animation/offline/animation_optimizer.h>
#include <ozz/animation/offline/raw_animation.h>
#include <ozz/animation/runtime/animation.h>
#include <ozz/animation/runtime/blending_job.h>
#include <ozz/animation/runtime/sampling_job.h>

#include <memory>

#include "tests/benchmarks/ozz/body.h"
#include "tests/benchmarks/peer.h"

namespace sinew::bench {
namespace {

using ozz::animation::Animation;
using ozz::animation::SamplingJob;

// The local transforms of many characters.
class Locals {
 public:
  Locals(const OzzBody& body, size_t count) : each_(body.skeleton().joint_rest_poses().size()) {
    const auto rest = body.skeleton().joint_rest_poses();
    for (size_t i = 0; i < count; ++i) all_.insert(all_.end(), rest.begin(), rest.end());
  }

  ozz::span<SoaTransform> operator[](size_t i) { return {&all_[i * each_], each_}; }

 private:
  size_t each_;
  std::vector<SoaTransform> all_;
};

class Humanoids {
 public:
  Humanoids(const Body& body, const std::vector<Character>& characters, const Rotations& poses)
      : body_(body),
        characters_(characters),
        locals_(body_, characters.size()),
        solved_(characters.size()) {
    const size_t bones = body.bones.size();
    for (size_t i = 0; i < poses.size(); ++i) {
      SetRotationOf(locals_[i / bones].data(), static_cast<int>(i % bones), poses[i]);
    }
  }

  void Pass() {
    for (size_t i = 0; i < characters_.size(); ++i) {
      body_.Solve(characters_[i], locals_[i], solved_[i]);
    }
  }

  Rotations Results() const {
    Locals locals = locals_;
    Rotations rotations;
    for (size_t i = 0; i < characters_.size(); ++i) {
      body_.Apply(solved_[i], locals[i].data());
      body_.AppendRotations(locals[i].data(), rotations);
    }
    return rotations;
  }

 private:
  OzzBody body_;
  std::vector<Character> characters_;
  Locals locals_;
  std::vector<OzzBody::Solved> solved_;
};

// As ozz's importers do, this drops the keys that its default tolerance allows.
ozz::unique_ptr<Animation> BuildClip(const Body& body, const Body::Clip& clip,
                                     const ozz::animation::Skeleton& skeleton) {
  namespace offline = ozz::animation::offline;
  offline::RawAnimation raw;
  raw.duration = clip.seconds;
  raw.tracks.resize(body.bones.size());
  for (size_t bone = 0; bone < body.bones.size(); ++bone) {
    auto [rotation, translation] = clip.tracks[bone];
    if (rotation.times.empty()) rotation = {{0}, {body.bones[bone].rotation}};
    if (translation.times.empty()) translation = {{0}, {body.bones[bone].offset}};
    for (size_t key = 0; key < rotation.times.size(); ++key) {
      const Quatf& q = rotation.values[key];
      raw.tracks[bone].rotations.push_back({rotation.times[key], {q.x, q.y, q.z, q.w}});
    }
    for (size_t key = 0; key < translation.times.size(); ++key) {
      const Vec3f& t = translation.values[key];
      raw.tracks[bone].translations.push_back({translation.times[key], {t.x, t.y, t.z}});
    }
  }
  offline::RawAnimation lean;
  if (!offline::AnimationOptimizer()(raw, skeleton, &lean)) {
    throw std::runtime_error("ozz refused a clip");
  }
  return offline::AnimationBuilder()(lean);
}

// As in ozz's partial-blend sample: three samplings, and one blend with a weight for each joint.
class Crowd {
 public:
  Crowd(const Body& body, const std::vector<Character>& characters,
        const std::vector<Clocks>& clocks)
      : body_(body),
        characters_(characters),
        players_(characters.size()),
        samples_(body_, kClips),
        locals_(body_, characters.size()) {
    for (const Body::Clip& clip : body.clips) {
      clips_.push_back(BuildClip(body, clip, body_.skeleton()));
    }
    std::vector<float> mask(4 * samples_[0].size());
    for (int i = 1; i < std::ssize(body.bones); ++i) {
      mask[i] = i == body.upper_body ? 1 : mask[body.bones[i].parent];
    }
    for (size_t i = 0; i < mask.size(); i += 4) {
      mask_.push_back({ozz::math::simd_float4::LoadPtrU(&mask[i])});
    }
    unmasked_ = mask_;
    for (size_t i = 0; i < characters.size(); ++i) {
      players_[i].clocks = clocks[i];
      for (SamplingJob::Context& context : players_[i].contexts) {
        context.Resize(body_.skeleton().num_joints());
      }
    }
  }

  void Pass() {
    OzzBody::Solved solved;
    for (size_t i = 0; i < characters_.size(); ++i) {
      Sample(characters_[i], players_[i]);
      Blend(characters_[i], locals_[i]);
      body_.Solve(characters_[i], locals_[i], solved);
      body_.Apply(solved, locals_[i].data());
    }
  }

  Rotations Results() {
    Rotations rotations;
    for (size_t i = 0; i < characters_.size(); ++i) {
      body_.AppendRotations(locals_[i].data(), rotations);
    }
    return rotations;
  }

 private:
  static constexpr size_t kClips = 3;

  struct Player {
    Clocks clocks;
    SamplingJob::Context contexts[kClips];
  };

  // A template's argument would lose its alignment.
  struct FourWeights {
    SimdFloat4 weights;
  };

  void Sample(const Character& character, Player& player) {
    for (size_t clip = 0; clip < kClips; ++clip) {
      auto& [ratio, step] = player.clocks[clip];
      ratio += step;
      if (ratio >= 1) ratio -= 1;
      SamplingJob job;
      job.animation = clips_[kClips * character.trio + clip].get();
      job.context = &player.contexts[clip];
      job.ratio = ratio;
      job.output = samples_[clip];
      RunJob(job);
    }
  }

  void Blend(const Character& character, ozz::span<SoaTransform> out) {
    const SimdFloat4 weight = ozz::math::simd_float4::Load1(character.layer_weight);
    for (size_t i = 0; i < mask_.size(); ++i) {
      unmasked_[i].weights = ozz::math::simd_float4::one() - mask_[i].weights * weight;
    }
    const ozz::animation::BlendingJob::Layer layers[kClips] = {
        {1 - character.blend, samples_[0], {&unmasked_[0].weights, unmasked_.size()}},
        {character.blend, samples_[1], {&unmasked_[0].weights, unmasked_.size()}},
        {character.layer_weight, samples_[Body::kLayer], {&mask_[0].weights, mask_.size()}}};
    ozz::animation::BlendingJob job;
    job.layers = layers;
    job.rest_pose = body_.skeleton().joint_rest_poses();
    job.output = out;
    RunJob(job);
  }

  OzzBody body_;
  std::vector<Character> characters_;
  std::vector<Player> players_;
  std::vector<ozz::unique_ptr<Animation>> clips_;
  std::vector<FourWeights> mask_;
  std::vector<FourWeights> unmasked_;
  Locals samples_;  // Shared by all characters, so that they stay in cache.
  Locals locals_;
};

template <typename People>
Peer AsPeer(std::shared_ptr<People> people) {
  return {[people] { people->Pass(); }, [people] { return people->Results(); }};
}

}  // namespace

std::optional<Peer> OzzHumanoids(const Body& body, const std::vector<Character>& characters,
                                 const Rotations& poses) {
  return AsPeer(std::make_shared<Humanoids>(body, characters, poses));
}

std::optional<Peer> OzzCrowd(const Body& body, const std::vector<Character>& characters,
                             const std::vector<Clocks>& clocks) {
  return AsPeer(std::make_shared<Crowd>(body, characters, clocks));
}

}  // namespace sinew::bench

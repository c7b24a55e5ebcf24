// The stage that plays a rig's clips: the state machine, the streamed pose over it, then the
// layers.
//
// It works in two steps. Advance moves each session's clocks and fades on, one session at a time.
// Run then lists the clips that each plays, with their times and weights. For each strip of 16
// bones, strip_kernel.h samples and mixes every layer's clips, and mix_kernel.h lays the layers on.
#pragma once

#include <vector>

#include "solvers/animation/clip_events.h"
#include "solvers/animation/clip_library.h"
#include "solvers/animation/layer.h"
#include "solvers/animation/mix_kernel.h"
#include "solvers/animation/read_animator.h"
#include "solvers/core/stage.h"

namespace sinew {

class Animator final : public Stage {
 public:
  Animator(const v1::Rig& rig, const Path& path, DrivenStateReader read_driven, Compiler& compiler);

  // Once every stage of a sound rig has said which bones it reads. Those go in the first strips, so
  // that an output which needs no others skips the rest.
  void ArrangeBones(const Schema& schema);

  // Whether there is anything to play.
  bool has_clips() const { return !clips_.clips().empty(); }
  const ClipLibrary& clips() const { return clips_; }
  const ClipEvents& events() const { return events_; }
  const NameTable& state_names() const { return graph_.state_names; }
  // The state machine, and then Animator.layers.
  const std::vector<Layer>& layers() const { return graph_.layers; }
  const NameTable& layer_names() const { return graph_.layer_names; }
  size_t most_samples() const { return layers().size() * most_passes_; }
  // The state machine for "". Null, after an error, if there is none.
  const Layer* ResolveLayer(const std::string& name, const Path& path, Problems& problems) const;

  // Moves a session's clocks on, with the events and the root motion that follow from them, and
  // sets the parameters that curves drive. It is cheap, and is done on every tick, so that a
  // session's level of detail has no bearing on what it plays.
  void Advance(Lane session, double dt) const;

  // Poses the bones that are wanted, as the clocks stand.
  void Run(BatchView& batch) const override;
  void Explain(const BatchView& /*batch*/, size_t /*lane*/,
               v1::SessionResult& /*out*/) const override {}

  // Calls `visit(layer's number, sample)` for what a session is playing. The weights are of the
  // whole.
  template <typename Visit>
  void ForEachPlaying(Lane session, const Visit& visit) const {
    for (uint32_t number = 0; number < layers().size(); ++number) {
      const double strength = layers()[number].StrengthIn(session);
      layers()[number].ForEachSample(session, [&](ClipSample sample) {
        sample.weight *= strength;
        visit(number, sample);
      });
    }
  }

 private:
  // The lanes whose pose is not simply the one that they gave.
  struct Acting {
    LaneMask lanes;
    std::array<LaneMask, kParts> posed;  // Those of them that gave each part.
    LaneMask mixing;                     // Those in which some bone has a mix of two rotations.
    LaneMask streamed;                   // Those that have sent a pose.
    LaneMask partly_streamed;            // And give it a weight below 1.
  };

  // What can happen to one bone's rotation.
  struct TurnedBone {
    BoneIndex bone;
    bool is_animated;  // A clip turns it, or a layer in character space needs it.
    bool is_layered;   // Some layer's mask has it.
    bool may_flip;     // Two rotations that clips give it can be 180 degrees apart.
  };

  // Bones of one strip, for one layer.
  struct Coverage {
    LaneMask played;   // The layer has a say in them.
    LaneMask watched;  // And they may flip.
  };

  TurnedBone StudyBone(BoneIndex bone) const;
  void DriveParameters(Lane session) const;
  Acting Prepare(BatchView& batch, Mix& mix) const;
  void MixClips(size_t strip, LaneMask lanes, const Mix& mix, Prefetcher& ahead) const;
  void PoseStrip(size_t strip, const Acting& acting, const BatchView& batch, const Mix& mix) const;
  template <typename MixBone>
  void PosePart(Part part, const Acting& acting, const BatchView& batch, const MixBone& mix) const;

  ClipLibrary clips_;
  ClipEvents events_;
  AnimatorGraph graph_;
  size_t bone_count_;
  const Rows<Quatf>* rest_rotations_ = nullptr;
  Column<Quatf> input_rotations_;
  Column<uint32_t> posed_;
  Column<float> pose_weight_;
  ArcColumns arcs_;
  std::vector<TurnedBone> turned_;  // In the order of the strips.
  std::vector<Coverage> coverage_;  // By strip, and then by layer.
  size_t most_passes_ = 0;          // Of one layer.
  Scratch<LayerMix> mixes_;
  Scratch<Pass> passes_;
  Scratch<StripRotations> strip_rotations_;  // Two for each layer.
  Scratch<CharacterRotations> character_rotations_;
};

}  // namespace sinew

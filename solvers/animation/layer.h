// One stack of playing states. The state machine is the bottom layer, over the rest pose.
//
// A cross-fade keeps every state that still has weight playing, and stores no pose. So a session's
// animation is a few numbers, which a client can turn into the same pose, and IK cannot leak into
// it. A gait that fades in over another starts in step with it, and the two share one cadence until
// the fade ends.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "solvers/animation/character_space.h"
#include "solvers/animation/state.h"

namespace sinew {

class ClipEvents;
struct Schema;

// What a column of states holds: one of these, or a state's number plus kFirstState.
inline constexpr uint32_t kNoState = 0;
inline constexpr uint32_t kStopped = 1;
inline constexpr uint32_t kFirstState = 2;

// In a command, a time that is left to the rig.
inline constexpr float kRigsChoice = -1;

// A Play that waits for the tick's solve.
struct CommandColumns {
  Column<uint32_t> state;
  Column<float> at_seconds;
  Column<float> fade_seconds;
  Column<uint32_t> once;
};

// A state that is playing, or else nothing.
struct PlaybackColumns {
  Column<uint32_t> state;
  Column<uint32_t> ending;
  Column<double> phase;  // 0 to 1.
  Column<double> weight;
  Column<double> clock;  // Only if Layer::has_clocks.
  Column<double> x;      // These two only if Layer::has_damping.
  Column<double> y;
};

// One clip's part in a layer.
struct ClipSample {
  uint32_t state;
  const Clip* clip;
  float seconds;
  double weight;  // Within the layer, in which what is below shows through the rest.
  bool current;
};

struct Layer {
  static constexpr size_t kMostPlaybacks = 6;

  // `choices` are "" for kStopped, and then the states' names. `states` must be set.
  void DeclareColumns(const std::string& key, float rigs_weight, const Choices& choices,
                      Layout& layout);

  // Applies a waiting command, takes the transitions that fall due, and moves the clocks and fades
  // on.
  void Advance(Lane session, double dt) const;

  // The session's weight times the parameter.
  double StrengthIn(Lane session) const {
    const float given = session.Get(weight);
    return weight_parameter ? given * std::clamp(session.Get(*weight_parameter), 0.0F, 1.0F)
                            : given;
  }

  // The weight of its playbacks that have a state, and so hide what is below.
  double CoverIn(Lane session) const {
    double cover = 0;
    for (const PlaybackColumns& playback :
         std::span(playbacks).first(session.Get(playback_count))) {
      if (session.Get(playback.state) >= kFirstState) cover += session.Get(playback.weight);
    }
    return cover;
  }

  // Of a playback that plays `state`.
  static Playhead PlayheadIn(Lane session, const PlaybackColumns& playback, const State& state) {
    Playhead head = {session.Get(playback.phase),
                     state.is_plain ? Playhead::kUnset : session.Get(playback.clock), 0, 0,
                     session};
    if (state.points.size() == 1 || state.driven) return head;
    const bool lags = state.half_life_seconds > 0 && session.Get(playback.x) != Playhead::kUnset &&
                      session.Get(playback.y) != Playhead::kUnset;
    head.x = lags ? session.Get(playback.x) : session.Get(state.x);
    if (state.y) head.y = lags ? session.Get(playback.y) : session.Get(*state.y);
    return head;
  }

  // Calls `visit` with each, oldest first, and returns the weight of playbacks with no state.
  template <typename Visit>
  double ForEachSample(Lane session, const Visit& visit) const {
    double stopped = 0;
    const size_t count = session.Get(playback_count);
    for (size_t i = 0; i < count; ++i) {
      const uint32_t number = session.Get(playbacks[i].state);
      const double share = session.Get(playbacks[i].weight);
      if (number < kFirstState) {
        stopped += share;
        continue;
      }
      const State& state = states[number - kFirstState];
      const Playhead head = PlayheadIn(session, playbacks[i], state);
      for (const auto& [point, part] : state.MixAt(head)) {
        for (const auto& [seconds, portion] : point->MomentsAt(head)) {
          visit(ClipSample{number - kFirstState, point->clip, seconds, share * part * portion,
                           i + 1 == count});
        }
      }
    }
    return stopped;
  }

  std::string name;  // Empty for the state machine.
  std::span<const State> states;
  std::span<const Transition> from_any_state;
  uint32_t initial = kNoState;
  double blend_in_seconds = 0;
  double blend_out_seconds = 0;
  std::optional<Column<float>> weight_parameter;
  std::vector<float> mask;    // A strength for each bone.
  bool always_mixes = false;  // Even at full weight, some bone has a mix of two rotations.
  bool additive = false;
  const Clip* reference = nullptr;  // Null: each clip's own start.
  float reference_seconds = 0;
  CharacterSpace character_space;
  const ClipEvents* events = nullptr;  // Null if no clip has any.
  const Schema* rooted = nullptr;      // Set if its states can move the root.

  Column<float> weight;
  CommandColumns command;
  Column<uint32_t> playback_count;  // From 1. The last playback is the current one.
  std::array<PlaybackColumns, kMostPlaybacks> playbacks;
  Column<double> fade_seconds;  // Of the current playback.
  Column<double> played;        // By the current playback, in lengths.
  Column<uint32_t> in_step;     // A bit for each playback that shares its cadence with the others.
  bool has_clocks = false;      // Some state is not plain.
  bool has_damping = false;
};

}  // namespace sinew

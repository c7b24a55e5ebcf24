#include "solvers/scene/input/play_input.h"

#include "solvers/animation/animator.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

// Of a Play or a Block.Plays.
template <typename Message>
float ReadFadeOfPlay(const Message& play, const Path& path, Problems& problems) {
  return play.has_fade_seconds()
             ? ReadFloat(play.fade_seconds(), kSecondsRange, path.Field("fade_seconds"), problems)
             : kRigsChoice;
}
void ReportWeightWithoutLayer(const Path& path, Problems& problems) {
  problems.Error(code::kConflict, path, "the state machine has no weight; name a `layer`");
}

void ReadCommand(UpdateReader& in, const v1::Play& play, const Path& path) {
  const Animator& animator = *in.schema.animator;
  const Layer* layer = animator.ResolveLayer(play.layer(), path.Field("layer"), in.problems);
  if (layer == nullptr) return;
  if (play.has_weight()) {
    if (play.layer().empty()) ReportWeightWithoutLayer(path.Field("weight"), in.problems);
    in.Set(layer->weight, ReadFloat(play.weight(), kUnitRange, path.Field("weight"), in.problems));
  }
  uint32_t state = kStopped;
  if (!play.state().empty()) {
    if (play.stop())
      in.problems.Error(code::kConflict, path, "it has `state` and `stop`; keep one");
    state =
        kFirstState +
        animator.state_names().Resolve(play.state(), path.Field("state"), in.problems).value_or(0);
  } else if (!play.stop()) {
    if (play.has_weight() && !play.has_at_seconds() && !play.has_fade_seconds() && !play.once())
      return;
    in.problems.Error(code::kMissing, path.Field("state"),
                      "nothing is to play; give a `state`, or `stop`");
  }
  in.Set(layer->command.state, state);
  in.Set(layer->command.at_seconds,
         play.has_at_seconds()
             ? ReadFloat(play.at_seconds(), kSecondsRange, path.Field("at_seconds"), in.problems)
             : kRigsChoice);
  in.Set(layer->command.fade_seconds, ReadFadeOfPlay(play, path, in.problems));
  in.Set(layer->command.once, play.once() ? 1 : 0);
}

void ReadPlay(UpdateReader& in) {
  for (int i = 0; i < in.update.play_size(); ++i) {
    ReadCommand(in, in.update.play(i), in.path.Item("play", i));
  }
}

void ReadPlayColumns(ColumnReader& in) {
  if (in.rows.empty()) {
    in.plays.Read(in);
    in.column_count += static_cast<uint64_t>(in.block.plays_size());
  } else {
    in.plays.Check(in.rows, in.path, in.problems);
  }
}

// Each layer's current state, as it stands. A fade that is under way is left out.
void DescribePlay(InputDescriber& out) {
  const Animator& animator = *out.schema.animator;
  for (const Layer& layer : animator.layers()) {
    const PlaybackColumns& current = layer.playbacks[out.lane.Get(layer.playback_count) - 1];
    const uint32_t state = out.lane.Get(current.state);
    if (state < kFirstState && layer.name.empty()) continue;
    v1::Play& play = *out.update.add_play();
    play.set_layer(layer.name);
    if (!layer.name.empty()) play.set_weight(out.lane.Get(layer.weight));
    if (state < kFirstState) continue;
    play.set_state(animator.state_names()[state - kFirstState]);
    const State& playing = layer.states[state - kFirstState];
    play.set_at_seconds(
        static_cast<float>(playing.SecondsAt(Layer::PlayheadIn(out.lane, current, playing))));
  }
}

}  // namespace

const CompoundInput kPlayInput = {ReadPlay, ReadPlayColumns, DescribePlay};

void BlockPlays::Read(const ColumnReader& in) {
  const Animator& animator = *in.schema.animator;
  Problems& problems = in.problems;
  plays_.clear();
  states_.clear();
  for (int i = 0; i < in.block.plays_size(); ++i) {
    const v1::Block::Plays& plays = in.block.plays(i);
    const Path at = in.path.Item("plays", i);
    plays_.push_back({&plays, animator.ResolveLayer(plays.layer(), at.Field("layer"), problems),
                      states_.size(), ReadFadeOfPlay(plays, at, problems)});
    const Path states = at.Field("states");
    for (int k = 0; k < plays.states().names_size(); ++k) {
      const std::string& name = plays.states().names(k);
      const std::optional<uint32_t> number =
          name.empty() ? std::nullopt
                       : animator.state_names().Resolve(name, states.Item("names", k), problems);
      states_.push_back(number ? *number + kFirstState : kNoState);
    }
    if (plays.has_states()) {
      CheckColumnLength(plays.states().indices(), in.row_count, 4, states.Field("indices"),
                        problems);
      in.CheckNames(plays.states(), states);
    }
    const auto check = [&](std::string_view bytes, size_t row_bytes, std::string_view field) {
      if (!bytes.empty())
        CheckColumnLength(bytes, in.row_count, row_bytes, at.Field(field), problems);
    };
    check(plays.at_seconds(), sizeof(float), "at_seconds");
    check(plays.weights(), sizeof(float), "weights");
    check(plays.stop(), 1, "stop");
    if (!plays.weights().empty() && plays.layer().empty()) {
      ReportWeightWithoutLayer(at.Field("weights"), problems);
    }
  }
}

void BlockPlays::Check(std::span<BlockRow> rows, const Path& path, Problems& problems) const {
  for (size_t i = 0; i < plays_.size(); ++i) {
    const v1::Block::Plays& plays = *plays_[i].message;
    const Path at = path.Item("plays", static_cast<int64_t>(i));
    const Path states = at.Field("states");
    const Range indices = {0, plays.states().names_size() - 1.0, true};
    for (BlockRow& row : rows) {
      const uint64_t errors = problems.error_count();
      problems.set_session(row.session->id);
      if (plays.has_states()) {
        ReadNumber(ItemAt<uint32_t>(plays.states().indices(), row.number), indices,
                   states.Item("indices", row.number), problems);
      }
      if (!plays.at_seconds().empty()) {
        ReadNumber(ItemAt<float>(plays.at_seconds(), row.number), kSecondsRange,
                   at.Item("at_seconds", row.number), problems);
      }
      if (!plays.weights().empty()) {
        ReadNumber(ItemAt<float>(plays.weights(), row.number), kUnitRange,
                   at.Item("weights", row.number), problems);
      }
      row.bad = row.bad || problems.error_count() > errors;
    }
  }
}

void BlockPlays::Apply(const BlockRow& row) const {
  const Lane lane = row.session->lane();
  for (const auto& [plays, layer, first_state, fade_seconds] : plays_) {
    if (!plays->weights().empty())
      lane.Set(layer->weight, ItemAt<float>(plays->weights(), row.number));
    uint32_t state = kNoState;
    if (plays->has_states()) {
      state = states_[first_state + ItemAt<uint32_t>(plays->states().indices(), row.number)];
    }
    if (!plays->stop().empty() && plays->stop()[row.number] != 0) state = kStopped;
    if (state == kNoState) continue;
    const CommandColumns& command = layer->command;
    lane.Set(command.state, state);
    lane.Set(command.at_seconds, plays->at_seconds().empty()
                                     ? kRigsChoice
                                     : ItemAt<float>(plays->at_seconds(), row.number));
    lane.Set(command.fade_seconds, fade_seconds);
    lane.Set(command.once, plays->once() ? 1 : 0);
  }
}

}  // namespace sinew

#include "solvers/scene/input/block_plays.h"

#include "solvers/animation/animator.h"

namespace sinew {

void BlockPlays::Read(const v1::Block& block, size_t count, const Animator& animator,
                      const Path& path, Problems& problems) {
  plays_.clear();
  states_.clear();
  for (int i = 0; i < block.plays_size(); ++i) {
    const v1::Block::Plays& plays = block.plays(i);
    const Path at = path.Item("plays", i);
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
      CheckColumnLength(plays.states().indices(), count, 4, states.Field("indices"), problems);
      if (plays.states().names().empty()) ReportNoNames(states, problems);
    }
    const auto check = [&](std::string_view bytes, size_t row_bytes, std::string_view field) {
      if (!bytes.empty()) CheckColumnLength(bytes, count, row_bytes, at.Field(field), problems);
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

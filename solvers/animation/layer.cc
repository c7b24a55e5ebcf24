#include "solvers/animation/layer.h"

#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/core/schema.h"

namespace sinew {
namespace {

// Sums of ticks miss a clip's end, or a fade's, by rounding alone. This much counts as reaching it.
constexpr double kNearly = 1e-7;
constexpr double kNever = std::numeric_limits<double>::infinity();
// In one tick, so that a ring of instant transitions ends.
constexpr int kMostTransitions = 16;
// Up to this many voices give way in proportion to their weights.
constexpr size_t kEvenVoices = 3;

enum Ending : uint32_t { kAsStateSays, kOnce, kLoops };

// One session's voices, taken out of their columns for a tick.
class Player {
 public:
  Player(const Layer& layer, Lane session)
      : layer_(layer),
        session_(session),
        count_(session.Get(layer.voice_count)),
        fade_seconds_(session.Get(layer.fade_seconds)),
        played_(session.Get(layer.played)) {
    for (size_t i = 0; i < count_; ++i) {
      const VoiceColumns& columns = layer.voices[i];
      voices_[i] = {session.Get(columns.state), session.Get(columns.ending),
                    session.Get(columns.phase), session.Get(columns.weight)};
      voices_[i].pace = PaceOf(voices_[i].state);
    }
  }

  void Advance(double dt) {
    if (current().state == kNoState && layer_.initial != kNoState) StartInitial(0);
    Obey();
    for (int taken = 0; taken < kMostTransitions; ++taken) {
      const Due due = is_machine() ? NextTransition() : Due{SecondsToFinish()};
      if (due.seconds > dt + kNearly) break;
      Elapse(due.seconds);
      dt = std::max(dt - due.seconds, 0.0);
      if (due.transition == nullptr) {
        StartInitial(layer_.blend_out_seconds);
      } else {
        Take(*due.transition);
      }
    }
    Elapse(dt);
  }

  void Save() const {
    session_.Set(layer_.fade_seconds, fade_seconds_);
    session_.Set(layer_.played, played_);
    // Spent voices are cleared, so that equal animations are equal columns.
    for (size_t i = 0; i < std::max<size_t>(count_, session_.Get(layer_.voice_count)); ++i) {
      const Voice voice = i < count_ ? voices_[i] : Voice{};
      const VoiceColumns& columns = layer_.voices[i];
      session_.Set(columns.state, voice.state);
      session_.Set(columns.ending, voice.ending);
      session_.Set(columns.phase, voice.phase);
      session_.Set(columns.weight, voice.weight);
    }
    session_.Set(layer_.voice_count, static_cast<uint32_t>(count_));
  }

 private:
  struct Voice {
    uint32_t state;
    uint32_t ending;
    double phase;
    double weight;
    double pace;  // Lengths in a second: negative if backward, infinite if it has no length.
  };

  struct Due {
    double seconds = kNever;
    const Transition* transition = nullptr;
  };

  bool is_machine() const { return layer_.name.empty(); }
  Voice& current() { return voices_[count_ - 1]; }
  const Voice& current() const { return voices_[count_ - 1]; }
  const State& StateOf(uint32_t state) const { return layer_.states[state - kFirstState]; }

  bool PlaysOnce(const Voice& voice) const {
    if (voice.state < kFirstState) return false;
    return voice.ending == kAsStateSays ? StateOf(voice.state).once : voice.ending == kOnce;
  }

  double PaceOf(uint32_t state) const {
    if (state < kFirstState) return kNever;
    const double seconds = StateOf(state).SecondsIn(session_);
    return seconds > 1e-9 ? StateOf(state).SpeedIn(session_) / seconds : kNever;
  }

  // How far the current voice is through its lap, in the direction that it is going.
  double Progress() const {
    const Voice& voice = current();
    return !std::signbit(voice.pace) || (voice.phase == 0 && !PlaysOnce(voice)) ? voice.phase
                                                                                : 1 - voice.phase;
  }

  double SecondsToPlay(double lengths) const {
    return lengths <= kNearly ? 0 : lengths / std::abs(current().pace);
  }

  double SecondsToFinish() const {
    return PlaysOnce(current()) ? SecondsToPlay(1 - Progress()) : kNever;
  }

  double SecondsToExit(double exit_time) const {
    if (exit_time > 1) return SecondsToPlay(exit_time - played_);
    const double ahead = exit_time - Progress();
    return SecondsToPlay(ahead < -kNearly && !PlaysOnce(current()) ? ahead + 1 : ahead);
  }

  Due NextTransition() const {
    Due next;
    const auto offer = [&](const Transition& transition) {
      if (!transition.IsAllowed(session_)) return;
      const double seconds = transition.exit_time ? SecondsToExit(*transition.exit_time) : 0;
      if (seconds < next.seconds || (seconds == next.seconds && next.transition != nullptr &&
                                     transition.order < next.transition->order)) {
        next = {seconds, &transition};
      }
    };
    if (current().state >= kFirstState) {
      for (const Transition& transition : StateOf(current().state).transitions) offer(transition);
    }
    for (const Transition& transition : layer_.from_any_state) {
      if (transition.to != current().state) offer(transition);
    }
    return next;
  }

  void Take(const Transition& transition) {
    for (const Transition::Condition& condition : transition.conditions) {
      if (condition.is_trigger) session_.Set(condition.parameter, 0);
    }
    Start(transition.to, kAsStateSays, transition.fade_seconds);
  }

  void Obey() {
    const CommandColumns& command = layer_.command;
    const uint32_t state = session_.Get(command.state);
    if (state == kNoState) return;
    session_.Set(command.state, kNoState);
    const float fade = session_.Get(command.fade_seconds);
    if (state != kStopped) {
      Start(state, session_.Get(command.once) != 0 ? kOnce : kAsStateSays,
            fade < 0 ? layer_.blend_in_seconds : fade, session_.Get(command.at_seconds));
      return;
    }
    const double fade_out = fade < 0 ? layer_.blend_out_seconds : fade;
    if (is_machine() && current().state != kStopped) {
      Start(kStopped, kLoops, fade_out);
    } else if (is_machine() || (current().state == layer_.initial && current().ending == kLoops)) {
      if (fade >= 0) fade_seconds_ = fade;  // It is stopping already.
    } else {
      StartInitial(fade_out);
    }
  }

  // A layer's initial state fills gaps of any length, so it loops.
  void StartInitial(double fade_seconds) {
    Start(layer_.initial, is_machine() ? kAsStateSays : kLoops, fade_seconds);
  }

  void Start(uint32_t state, Ending ending, double fade_seconds, double at_seconds = kRigsChoice) {
    RemoveSpentVoices(count_);
    if (count_ == voices_.size()) {
      const double lost = std::exchange(Lightest(count_).weight, 0);
      RemoveSpentVoices(count_);
      Lightest(count_).weight += lost;
    }
    Voice& voice = voices_[count_++];
    voice = {state, ending, 0, 0, PaceOf(state)};
    fade_seconds_ = fade_seconds;
    played_ = 0;
    if (voice.pace != kNever) {
      MoveTo(at_seconds >= 0 ? at_seconds / StateOf(state).SecondsIn(session_)
                             : StateOf(state).start_at.value_or(std::signbit(voice.pace) ? 1 : 0),
             voice);
      played_ = Progress();
    }
    Fade(0);
  }

  void MoveTo(double phase, Voice& voice) const {
    if (PlaysOnce(voice)) {
      voice.phase = std::clamp(phase, 0.0, 1.0);
    } else {
      voice.phase = phase >= 0 && phase < 1 ? phase : phase - std::floor(phase);
      if (voice.phase > 1 - 1e-10) voice.phase = 0;
    }
  }

  void Elapse(double seconds) {
    for (size_t i = 0; i < count_; ++i) {
      Voice& voice = voices_[i];
      if (voice.pace == 0 || voice.pace == kNever) continue;
      MoveTo(voice.phase + voice.pace * seconds, voice);
      if (i + 1 == count_) played_ += std::abs(voice.pace) * seconds;
    }
    Fade(seconds);
  }

  // The current voice rises at a steady rate, on the others' weight. Where fades keep being
  // interrupted, the lightest pays alone, which frees its place without a pop.
  void Fade(double seconds) {
    if (count_ == 1) return;
    double gain = fade_seconds_ > 0 ? seconds / fade_seconds_ : 1;
    if (current().weight + gain >= 1 - kNearly) {
      voices_[0] = current();
      voices_[0].weight = 1;
      count_ = 1;
      return;
    }
    while (gain > 0 && count_ > kEvenVoices) {
      Voice& lightest = Lightest(count_ - 1);
      const double taken = std::min(gain, lightest.weight);
      lightest.weight -= taken;
      current().weight += taken;
      gain -= taken;
      RemoveSpentVoices(count_ - 1);
    }
    const double kept = 1 - gain / (1 - current().weight);
    for (size_t i = 0; i + 1 < count_; ++i) voices_[i].weight *= kept;
    current().weight += gain;
  }

  // Both look at the first `among` voices.
  Voice& Lightest(size_t among) {
    return *std::ranges::min_element(std::span(voices_).first(among), {}, &Voice::weight);
  }

  void RemoveSpentVoices(size_t among) {
    size_t kept = 0;
    for (size_t i = 0; i < count_; ++i) {
      if (i >= among || voices_[i].weight > 0) voices_[kept++] = voices_[i];
    }
    count_ = kept;
  }

  const Layer& layer_;
  Lane session_;
  std::array<Voice, Layer::kVoices> voices_;
  size_t count_;
  double fade_seconds_;
  double played_;
};

}  // namespace

void Layer::DeclareColumns(const std::string& key, float rigs_weight, const Choices& choices,
                           Layout& layout) {
  // None is state that a teleport resets, or that an invalid solve undoes: clips play on.
  constexpr ColumnKind kKind = ColumnKind::kValue;
  constexpr Range kSeconds = kSecondsRange;
  constexpr Range kShare = {0, 1 + 1e-6};  // Sums of shares are rounded.
  weight = layout.Add(key + "weight", ColumnKind::kSetting, rigs_weight, kUnitRange);
  command = {layout.AddNumbered(key + "command", kKind, choices),
             layout.Add(key + "command.at", kKind, kRigsChoice, kSeconds),
             layout.Add(key + "command.fade", kKind, kRigsChoice, kSeconds),
             layout.Add(key + "command.once", kKind, uint32_t{0}, kUnitRange)};
  voice_count = layout.Add(key + "voices", kKind, uint32_t{1}, Range{1, kVoices});
  fade_seconds = layout.Add(key + "fade", kKind, 0.0, kSeconds);
  played = layout.Add(key + "played", kKind, 0.0, Range{0, 1e300});
  for (size_t i = 0; i < kVoices; ++i) {
    const std::string voice = absl::StrCat(key, i);
    voices[i] = {layout.AddNumbered(voice + ".state", kKind, choices),
                 layout.Add(voice + ".ending", kKind, uint32_t{i == 0 ? kLoops : kAsStateSays},
                            Range{kAsStateSays, kLoops}),
                 layout.Add(voice + ".phase", kKind, 0.0, kUnitRange),
                 layout.Add(voice + ".weight", kKind, i == 0 ? 1.0 : 0.0, kShare)};
  }
}

void Layer::Advance(Lane session, double dt) const {
  const bool silent = session.Get(voice_count) == 1 && session.Get(voices[0].state) == kNoState;
  if (silent && initial == kNoState && from_any_state.empty() &&
      session.Get(command.state) == kNoState)
    return;
  Player player(*this, session);
  player.Advance(dt);
  player.Save();
}

}  // namespace sinew

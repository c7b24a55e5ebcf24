#include "solvers/animation/layer.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/animation/clip_events.h"
#include "solvers/animation/gait.h"
#include "solvers/animation/root_motion.h"
#include "solvers/core/schema.h"

namespace sinew {
namespace {

// Sums of ticks miss a clip's end, or a fade's, by rounding alone. This much counts as reaching it.
constexpr double kNearly = 1e-7;
constexpr double kNever = std::numeric_limits<double>::infinity();
// In one tick, so that a ring of instant transitions ends.
constexpr int kMostTransitions = 16;
// Up to this many playbacks give way in proportion to their weights.
constexpr size_t kEvenPlaybacks = 3;
// Thirty years, within which a double still counts microseconds.
constexpr Range kClockRange = {-1e9, 1e9};

enum Ending : uint32_t { kAsStateSays, kOnce, kLoops };

// What is left of 1 after this many half-lives, by a series, since libm's answers differ.
double LeftAfter(double half_lives) {
  if (half_lives > 1000) return 0;
  const double whole = std::floor(half_lives);
  const double power = (whole - half_lives) * std::numbers::ln2;
  double sum = 1;
  for (int term = 14; term > 0; --term) sum = 1 + sum * power * (1.0 / term);
  return std::ldexp(sum, -static_cast<int>(whole));
}

double LoopPhase(double laps) {
  const double phase = Wrapped(laps);
  return phase > 1 - 1e-10 ? 0 : phase;
}

double ClockAfter(double clock, double seconds) {
  return kClockRange.Holds(clock + seconds) ? clock + seconds : 0;
}

// Lengths in a second: negative if backward, infinite if the state has no length.
double PaceOf(const State& state, const Playhead& head, Lane session) {
  const double seconds = state.LengthAt(head);
  return seconds > 1e-9 ? state.SpeedIn(session) / seconds : kNever;
}

bool IsOneShot(const State& state, uint32_t ending) {
  return ending == kAsStateSays ? state.once : ending == kOnce && !state.driven;
}

// How one playback has gone on.
struct Progression {
  const State& state;
  Playhead from;
  double laps;
  TickPart when;
  double weight = 1;  // Its mean over that time.
  bool loops = true;
  bool begins = false;
};

bool IsFollowed(const Layer& layer) { return layer.events != nullptr || layer.rooted != nullptr; }

// Counts the events that it has passed, but for those `taken`, and moves the root by it. Returns
// the kinds of event that its clips have.
ClipEventKinds Follow(const Layer& layer, Lane session, const Progression& step,
                      const ClipEventKinds& taken = {}) {
  const double clock = step.state.SpeedIn(session) * step.when.seconds;
  Passages passages = PassagesOf(step.state, step.from, step.laps, clock);
  ClipEventKinds kinds;
  for (Passage& passage : passages) {
    passage.loops = step.loops;
    passage.begins = step.begins;
    kinds |= passage.clip->event_kinds;
  }
  if (kinds.any() && layer.StrengthIn(session) > 0) {
    layer.events->Count(session, passages, step.when, taken);
  }
  if (layer.rooted != nullptr && step.state.root_motion) {
    MoveRootAlong(passages, step.weight * layer.StrengthIn(session), *layer.rooted, session);
  }
  return kinds;
}

// Most sessions of a crowd go round one loop that nothing can interrupt, and need only its clocks
// moved on. This does so for a layer's only playback, and returns false if it is not of that kind.
bool AdvanceLoneLoop(const Layer& layer, const State& state, Lane session, double dt) {
  const PlaybackColumns& columns = layer.playbacks[0];
  if (!state.transitions.empty() || state.half_life_seconds > 0 ||
      IsOneShot(state, session.Get(columns.ending))) {
    return false;
  }
  const Playhead head = Layer::PlayheadIn(session, columns, state);
  if (!state.is_plain && !head.has_clock()) return false;
  if (head.has_clock())
    session.Set(columns.clock, ClockAfter(head.clock, state.SpeedIn(session) * dt));
  const double pace = PaceOf(state, head, session);
  if (pace == kNever) return true;
  session.Set(layer.played, session.Get(layer.played) + std::abs(pace * dt));
  if (state.driven) return true;
  if (IsFollowed(layer)) Follow(layer, session, {state, head, pace * dt, {0, dt}});
  session.Set(columns.phase, LoopPhase(head.phase + pace * dt));
  return true;
}

// The strides in a second of gaits that are in step. It changes steadily for the rest of a fade.
struct Cadence {
  double StridesIn(double seconds) const {
    if (seconds >= fade_seconds) return seconds * after + fade_seconds * (now - after) / 2;
    return seconds * (now + (after - now) * seconds / fade_seconds / 2);
  }

  // The inverse of that, in whichever direction it runs.
  double SecondsFor(double strides) const {
    const double from = std::abs(now);
    const double to = std::abs(after);
    const double in_fade = fade_seconds * (from + to) / 2;
    if (strides > in_fade) return fade_seconds + (strides - in_fade) / to;
    const double square = from * from + 2 * (to - from) * strides / fade_seconds;
    return 2 * strides / (from + std::sqrt(std::max(square, 0.0)));
  }

  double now = 0;
  double after = 0;
  double fade_seconds = 0;
};

// One session's playbacks, taken out of their columns for a tick.
class LayerUpdate {
 public:
  LayerUpdate(const Layer& layer, Lane session, double dt)
      : layer_(layer),
        session_(session),
        count_(session.Get(layer.playback_count)),
        fade_seconds_(session.Get(layer.fade_seconds)),
        played_(session.Get(layer.played)) {
    const uint32_t in_step = count_ > 1 ? session.Get(layer.in_step) : 0;
    for (size_t i = 0; i < count_; ++i) {
      const PlaybackColumns& columns = layer.playbacks[i];
      Playback& playback = playbacks_[i];
      playback = {session.Get(columns.state), session.Get(columns.ending), kAtStart,
                  session.Get(columns.weight), kNever};
      if (playback.state < kFirstState) continue;
      const State& state = StateOf(playback.state);
      playback.head = Layer::PlayheadIn(session, columns, state);
      if (!state.is_plain && PlaysOnce(playback)) {
        playback.head.clock = Playhead::kUnset;
      } else if (!state.is_plain && !playback.head.has_clock()) {
        state.AddClock(playback.head);
      }
      // A damped blend's pace changes during the tick, and this is the midpoint rule.
      playback.pace = state.half_life_seconds > 0
                          ? PaceOf(state, Damped(state, playback.head, dt / 2), session)
                          : PaceOf(state, playback.head, session);
      playback.in_step = (in_step >> i & 1) != 0 && GaitOf(playback) != nullptr;
    }
    if (in_step != 0) LeaveStepIfOpposed();
  }

  void Advance(double dt) {
    if (current().state == kNoState && layer_.initial != kNoState) StartInitial(0);
    ApplyCommand();
    for (int taken = 0; taken < kMostTransitions; ++taken) {
      const Due due = is_machine() ? NextTransition() : Due{SecondsToFinish()};
      if (due.seconds > dt + kNearly) break;
      if (IsFollowed(layer_) && due.seconds > 0) FollowPlaybacks(due.seconds);
      Elapse(due.seconds);
      dt = std::max(dt - due.seconds, 0.0);
      if (due.transition == nullptr) {
        StartInitial(layer_.blend_out_seconds);
      } else {
        Take(*due.transition);
      }
    }
    if (IsFollowed(layer_)) FollowPlaybacks(dt);
    Elapse(dt);
  }

  void Save() const {
    session_.Set(layer_.fade_seconds, fade_seconds_);
    session_.Set(layer_.played, played_);
    // Spent playbacks are cleared, so that equal animations are equal columns.
    const size_t touched = std::max<size_t>(count_, session_.Get(layer_.playback_count));
    uint32_t in_step = 0;
    for (size_t i = 0; i < touched; ++i) {
      const Playback& playback = i < count_ ? playbacks_[i] : kSpent;
      const PlaybackColumns& columns = layer_.playbacks[i];
      session_.Set(columns.state, playback.state);
      session_.Set(columns.ending, playback.ending);
      session_.Set(columns.phase, playback.head.phase);
      session_.Set(columns.weight, playback.weight);
      if (layer_.has_clocks) session_.Set(columns.clock, playback.head.clock);
      if (layer_.has_damping) {
        const bool lags =
            playback.state >= kFirstState && StateOf(playback.state).half_life_seconds > 0;
        session_.Set(columns.x, lags ? playback.head.x : Playhead::kUnset);
        session_.Set(columns.y, lags ? playback.head.y : Playhead::kUnset);
      }
      in_step |= playback.in_step ? 1U << i : 0;
    }
    if (touched > 1) session_.Set(layer_.in_step, in_step);
    session_.Set(layer_.playback_count, static_cast<uint32_t>(count_));
  }

 private:
  struct Playback {
    uint32_t state;
    uint32_t ending;
    Playhead head;
    double weight;
    double pace;
    bool in_step;
    bool begins;  // It was started on this tick, and has yet to be followed.
  };

  // How a state is started.
  struct Entry {
    double fade_seconds;
    double at_seconds = kRigsChoice;
    bool keeps_step = fade_seconds > 0;
  };

  static constexpr Playhead kAtStart = {0, Playhead::kUnset, 0, 0};
  static constexpr Playback kSpent = {kNoState, kAsStateSays, kAtStart, 0, kNever, false};

  struct Due {
    double seconds = kNever;
    const Transition* transition = nullptr;
  };

  bool is_machine() const { return layer_.name.empty(); }
  Playback& current() { return playbacks_[count_ - 1]; }
  const Playback& current() const { return playbacks_[count_ - 1]; }
  const State& StateOf(uint32_t state) const { return layer_.states[state - kFirstState]; }

  bool PlaysOnce(const Playback& playback) const {
    return playback.state >= kFirstState && IsOneShot(StateOf(playback.state), playback.ending);
  }

  // `head`, once its place in a damped blend has followed the parameters for a time.
  Playhead Damped(const State& state, Playhead head, double seconds) const {
    const double left = LeftAfter(seconds / state.half_life_seconds);
    const auto follow = [&](double from, double to) {
      // It arrives, so that the clip that it left is not sampled for ever.
      return std::abs(from - to) * left < 1e-6 * state.extent ? to : to + (from - to) * left;
    };
    head.x = follow(head.x, session_.Get(state.x));
    if (state.y) head.y = follow(head.y, session_.Get(*state.y));
    return head;
  }

  // The heaviest gait of a loop, or null.
  const State::Point* GaitOf(const Playback& playback) const {
    if (playback.pace == kNever || PlaysOnce(playback)) return nullptr;
    return StateOf(playback.state).HeaviestGaitAt(playback.head);
  }

  // Moves a new playback to where its feet agree with those of the heaviest gait that is playing.
  // Returns whether both are gaits.
  bool FallInStep(Playback& playback) {
    const State::Point* to = GaitOf(playback);
    Playback* leader = nullptr;
    for (Playback& other : std::span(playbacks_).first(to != nullptr ? count_ - 1 : 0)) {
      if (GaitOf(other) != nullptr && (leader == nullptr || other.weight > leader->weight)) {
        leader = &other;
      }
    }
    if (leader == nullptr) return false;
    const State::Point& from = *GaitOf(*leader);
    const double strides = from.LapFractionAt(leader->head) * from.gait->strides +
                           StridesBetween(*from.gait, *to->gait);
    MoveTo(to->PhaseFor(Wrapped(strides) / to->gait->strides), playback);
    if (!leader->in_step) LeaveStep();
    leader->in_step = playback.in_step = true;
    LeaveStepIfOpposed();
    return true;
  }

  void LeaveStep() {
    for (size_t i = 0; i < count_; ++i) playbacks_[i].in_step = false;
  }

  // A gait that runs backward cannot stay in step with one that runs forward.
  void LeaveStepIfOpposed() {
    bool forward = false;
    bool backward = false;
    for (const Playback& playback : std::span(playbacks_).first(count_)) {
      forward = forward || (playback.in_step && playback.pace > 0);
      backward = backward || (playback.in_step && playback.pace < 0);
    }
    if (forward && backward) LeaveStep();
  }

  // The mean of the playbacks that are in step, by weight. It ends as the current playback's own.
  Cadence SharedCadence() const {
    double sum = 0;
    double total = 0;
    for (const Playback& playback : std::span(playbacks_).first(count_)) {
      if (!playback.in_step) continue;
      sum += playback.weight * playback.pace * StateOf(playback.state).strides;
      total += playback.weight;
    }
    const double now = total > 0 ? sum / total : 0;
    if (!current().in_step) return {now, now};
    return {now, current().pace * StateOf(current().state).strides,
            std::max(1 - current().weight, 0.0) * fade_seconds_};
  }

  // How far the current playback is through its lap, in the direction that it is going.
  double Progress() const {
    const Playback& playback = current();
    const double phase = playback.head.phase;
    return !std::signbit(playback.pace) || (phase == 0 && !PlaysOnce(playback)) ? phase : 1 - phase;
  }

  double SecondsToPlay(double lengths) const {
    if (lengths <= kNearly) return 0;
    return current().in_step
               ? SharedCadence().SecondsFor(lengths * StateOf(current().state).strides)
               : lengths / std::abs(current().pace);
  }

  double SecondsToFinish() const {
    return PlaysOnce(current()) ? SecondsToPlay(1 - Progress()) : kNever;
  }

  double SecondsToExit(double exit_time) const {
    if (exit_time > 1) return SecondsToPlay(exit_time - played_);
    const double ahead = exit_time - Progress();
    // Two gaits that hand over at one exit time would do so for ever, if falling in step there
    // counted as reaching it.
    const bool fell_in_step = played_ == 0 && Progress() > kNearly;
    const bool is_past = ahead < (fell_in_step ? kNearly : -kNearly);
    return SecondsToPlay(is_past && !PlaysOnce(current()) ? ahead + 1 : ahead);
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
    Start(transition.to, kAsStateSays,
          {.fade_seconds = transition.fade_seconds, .keeps_step = true});
  }

  void ApplyCommand() {
    const CommandColumns& command = layer_.command;
    const uint32_t state = session_.Get(command.state);
    if (state == kNoState) return;
    session_.Set(command.state, kNoState);
    const float fade = session_.Get(command.fade_seconds);
    if (state != kStopped) {
      Start(state, session_.Get(command.once) != 0 ? kOnce : kAsStateSays,
            {fade < 0 ? layer_.blend_in_seconds : fade, session_.Get(command.at_seconds)});
      return;
    }
    const double fade_out = fade < 0 ? layer_.blend_out_seconds : fade;
    if (is_machine() && current().state != kStopped) {
      Start(kStopped, kLoops, {fade_out});
    } else if (is_machine() || (current().state == layer_.initial && current().ending == kLoops)) {
      if (fade >= 0) fade_seconds_ = fade;  // It is stopping already.
    } else {
      StartInitial(fade_out);
    }
  }

  // A layer's initial state fills gaps of any length, so it loops.
  void StartInitial(double fade_seconds) {
    Start(layer_.initial, is_machine() ? kAsStateSays : kLoops, {fade_seconds});
  }

  void Start(uint32_t state, Ending ending, const Entry& entry) {
    RemoveSpentPlaybacks(count_);
    if (count_ == playbacks_.size()) {
      const double lost = std::exchange(Lightest(count_).weight, 0);
      RemoveSpentPlaybacks(count_);
      Lightest(count_).weight += lost;
    }
    playbacks_[count_++] = {state, ending, kAtStart, 0, kNever, false};
    fade_seconds_ = entry.fade_seconds;
    played_ = 0;
    if (state >= kFirstState) PlaceCurrentPlayback(StateOf(state), entry);
    current().begins = !current().in_step;
    Fade(0);
  }

  void PlaceCurrentPlayback(const State& state, const Entry& entry) {
    Playback& playback = current();
    Playhead& head = playback.head;
    head.session = session_;
    if (state.points.size() > 1 && !state.driven) head.x = session_.Get(state.x);
    if (state.y) head.y = session_.Get(*state.y);
    if (!state.is_plain && !PlaysOnce(playback)) head.clock = 0;
    playback.pace = PaceOf(state, head, session_);
    if (playback.pace == kNever) return;
    if (entry.at_seconds >= 0) {
      MoveTo(std::max(entry.at_seconds - state.LeadInAt(head), 0.0) / state.LengthAt(head),
             playback);
    } else if (state.start_at || !entry.keeps_step || !FallInStep(playback)) {
      MoveTo(state.start_at.value_or(std::signbit(playback.pace) ? 1 : 0), playback);
    } else {
      return;
    }
    if (head.has_clock()) head.clock = state.ClockFor(head);
    played_ = Progress();
  }

  void MoveTo(double phase, Playback& playback) const {
    playback.head.phase = PlaysOnce(playback) ? std::clamp(phase, 0.0, 1.0) : LoopPhase(phase);
  }

  double LapsIn(const Playback& playback, double seconds) const {
    if (playback.pace == kNever) return 0;
    const double laps = playback.in_step
                            ? SharedCadence().StridesIn(seconds) / StateOf(playback.state).strides
                            : playback.pace * seconds;
    const double phase = playback.head.phase;
    return PlaysOnce(playback) ? std::clamp(laps, -phase, 1 - phase) : laps;
  }

  // Before that time elapses. A playback that is fading out is followed until it is gone. Gaits
  // that are in step would report each footfall twice, so the newer leads.
  void FollowPlaybacks(double seconds) {
    const double fade_left = count_ > 1 ? std::max(1 - current().weight, 0.0) * fade_seconds_ : 0;
    const double fading = std::min(seconds, fade_left);
    const double kept = fade_left > 0 ? 1 - fading / fade_left / 2 : 0;
    const double others = seconds > 0 ? (1 - current().weight) * kept * fading / seconds : 0;
    ClipEventKinds taken;
    for (size_t i = count_; i-- > 0;) {
      Playback& playback = playbacks_[i];
      if (playback.state < kFirstState || StateOf(playback.state).driven) continue;
      const State& state = StateOf(playback.state);
      const bool is_current = i + 1 == count_;
      const double lasts = is_current ? seconds : fading;
      const ClipEventKinds kinds = Follow(
          layer_, session_,
          {state,
           state.half_life_seconds > 0 ? Damped(state, playback.head, lasts / 2) : playback.head,
           LapsIn(playback, lasts),
           {elapsed_, lasts},
           is_current ? 1 - others : playback.weight * kept,
           !PlaysOnce(playback),
           std::exchange(playback.begins, false)},
          playback.in_step ? taken : ClipEventKinds());
      if (playback.in_step) taken |= kinds;
    }
    elapsed_ += seconds;
  }

  void Elapse(double seconds) {
    const double strides = count_ > 1 ? SharedCadence().StridesIn(seconds) : 0;
    for (size_t i = 0; i < count_; ++i) {
      Playback& playback = playbacks_[i];
      if (playback.state < kFirstState) continue;
      const State& state = StateOf(playback.state);
      if (state.half_life_seconds > 0) playback.head = Damped(state, playback.head, seconds);
      if (playback.head.has_clock()) {
        playback.head.clock = ClockAfter(playback.head.clock, state.SpeedIn(session_) * seconds);
      }
      if (playback.pace == kNever) continue;
      const double laps = playback.in_step ? strides / state.strides : playback.pace * seconds;
      if (laps == 0) continue;
      if (!state.driven) MoveTo(playback.head.phase + laps, playback);
      if (i + 1 == count_) played_ += std::abs(laps);
    }
    Fade(seconds);
  }

  // The current playback rises at a steady rate, on the others' weight. Where fades keep being
  // interrupted, the lightest pays alone, which frees its place without a pop.
  void Fade(double seconds) {
    if (count_ == 1) return;
    double gain = fade_seconds_ > 0 ? seconds / fade_seconds_ : 1;
    if (current().weight + gain >= 1 - kNearly) {
      playbacks_[0] = current();
      playbacks_[0].weight = 1;
      playbacks_[0].in_step = false;
      count_ = 1;
      return;
    }
    while (gain > 0 && count_ > kEvenPlaybacks) {
      Playback& lightest = Lightest(count_ - 1);
      const double taken = std::min(gain, lightest.weight);
      lightest.weight -= taken;
      current().weight += taken;
      gain -= taken;
      RemoveSpentPlaybacks(count_ - 1);
    }
    const double kept = 1 - gain / (1 - current().weight);
    for (size_t i = 0; i + 1 < count_; ++i) playbacks_[i].weight *= kept;
    current().weight += gain;
  }

  // Both look at the first `among` playbacks.
  Playback& Lightest(size_t among) {
    return *std::ranges::min_element(std::span(playbacks_).first(among), {}, &Playback::weight);
  }

  void RemoveSpentPlaybacks(size_t among) {
    size_t kept = 0;
    for (size_t i = 0; i < count_; ++i) {
      if (i >= among || playbacks_[i].weight > 0) playbacks_[kept++] = playbacks_[i];
    }
    count_ = kept;
  }

  const Layer& layer_;
  Lane session_;
  std::array<Playback, Layer::kMostPlaybacks> playbacks_;
  size_t count_;
  double fade_seconds_;
  double played_;
  double elapsed_ = 0;  // Of the tick, as far as playbacks have been followed.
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
  // The column has the name that saved sessions know it by.
  playback_count = layout.Add(key + "voices", kKind, uint32_t{1}, Range{1, kMostPlaybacks});
  fade_seconds = layout.Add(key + "fade", kKind, 0.0, kSeconds);
  played = layout.Add(key + "played", kKind, 0.0, Range{0, 1e300});
  for (size_t i = 0; i < kMostPlaybacks; ++i) {
    const std::string playback = absl::StrCat(key, i);
    playbacks[i] = {
        layout.AddNumbered(playback + ".state", kKind, choices),
        layout.Add(playback + ".ending", kKind, uint32_t{i == 0 ? kLoops : kAsStateSays},
                   Range{kAsStateSays, kLoops}),
        layout.Add(playback + ".phase", kKind, 0.0, kUnitRange),
        layout.Add(playback + ".weight", kKind, i == 0 ? 1.0 : 0.0, kShare)};
  }
  in_step = layout.Add(key + "in_step", kKind, uint32_t{0}, Range{0, (1 << kMostPlaybacks) - 1});
  has_clocks = !std::ranges::all_of(states, &State::is_plain);
  has_damping =
      std::ranges::any_of(states, [](const State& state) { return state.half_life_seconds > 0; });
  for (size_t i = 0; i < kMostPlaybacks; ++i) {
    const auto add = [&](const char* part, const Range& range) {
      return layout.Add(absl::StrCat(key, i, part), kKind, Playhead::kUnset, range);
    };
    if (has_clocks) playbacks[i].clock = add(".clock", kClockRange);
    if (!has_damping) continue;
    playbacks[i].x = add(".x", kFloatRange);
    playbacks[i].y = add(".y", kFloatRange);
  }
  if (states.empty()) return;
  const PlaybackColumns& first = playbacks[0];
  layout.MarkHot(weight, command.state, playback_count, played, first.state, first.ending,
                 first.phase, first.weight);
  if (has_clocks) layout.MarkHot(first.clock);
}

void Layer::Advance(Lane session, double dt) const {
  if (session.Get(playback_count) == 1 && session.Get(command.state) == kNoState &&
      from_any_state.empty()) {
    const uint32_t state = session.Get(playbacks[0].state);
    if (state == kNoState && initial == kNoState) return;
    if (state >= kFirstState && AdvanceLoneLoop(*this, states[state - kFirstState], session, dt)) {
      return;
    }
  }
  LayerUpdate update(*this, session, dt);
  update.Advance(dt);
  update.Save();
}

}  // namespace sinew

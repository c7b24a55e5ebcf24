// The humanoid's tick, sent over loopback at 60 Hz to a real sinewd with one thread for solving.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <stdexcept>
#include <thread>

#include "sinew/client/client.h"
#include "tests/benchmarks/peer.h"
#include "tests/benchmarks/scenes.h"
#include "tests/support/process.h"

namespace sinew::bench {
namespace {

using Steady = std::chrono::steady_clock;

constexpr std::chrono::nanoseconds kTickPeriod(1'000'000'000 / 60);
constexpr int kWarmUpTicks = 20;  // gRPC's windows and buffers grow to fit.

template <typename T>
T OrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

double Nanoseconds(clockid_t clock) {
  timespec now = {};
  if (clock_gettime(clock, &now) != 0) throw std::runtime_error("cannot read a clock");
  return 1e9 * static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec);
}

double QuantileOf(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(fraction * static_cast<double>(values.size() - 1))];
}

// Shorter runs go with fewer characters, as in the other suites.
int Scaled(int count, const Summary& summary) {
  return std::clamp(count * summary.characters / kCharacters, 1, count);
}

// The same humanoids on a server and in this process, whose frames must have the same columns.
class ServedHumanoids {
 public:
  explicit ServedHumanoids(int count)
      : characters_(RandomCharacters(body_, count)),
        poses_(RandomPoses(body_, count)),
        twin_(StartHumanoids(body_, characters_, poses_)),
        frame_(twin_->Step()) {
    v1::Tick first;
    first.set_scene("bench");
    *first.mutable_open() = twin_->scene().Describe();
    *first.add_blocks() = SpawnBlock(body_, characters_, IdsFrom(1, count));
    OrThrow(stream_.Step(first));
  }

  const v1::Tick& tick() const { return twin_->tick; }
  const v1::Frame& frame() const { return frame_; }
  TickStream& stream() { return stream_; }
  pid_t pid() const { return server_.pid(); }
  std::optional<Peer> Ozz() const { return OzzHumanoids(body_, characters_, poses_); }

  void Check(const v1::Frame& served) const {
    if (served.blocks_size() != 1 || !served.problems().empty() ||
        served.blocks(0).rotations() != frame_.blocks(0).rotations()) {
      throw std::runtime_error("the server's poses are not the embedded engine's");
    }
  }

 private:
  const Body body_ = PlainBody();
  const std::vector<Character> characters_;
  const Rotations poses_;
  const std::shared_ptr<Stepper> twin_;
  const v1::Frame frame_;
  const test::ServerProcess server_{ProgramBesideThis("sinewd"), {"--threads", "1"}};
  TickStream stream_ = OrThrow(Client::Connect(server_.address())).OpenStream();
};

// Keeps time as a game loop does: after a late beat it does not hurry to catch up.
class Metronome {
 public:
  explicit Metronome(std::chrono::nanoseconds period) : period_(period) {}

  void AwaitBeat() {
    beat_ = std::max(beat_ + period_, Steady::now());
    std::this_thread::sleep_until(beat_);
  }

 private:
  const std::chrono::nanoseconds period_;
  Steady::time_point beat_ = Steady::now();
};

// Ticks and ozz take turns. The server is charged every nanosecond of all its threads, in the
// kernel too. ozz runs back to back with its data in cache, which is its cheapest.
void MeasureServiceCost(Summary& summary) {
  constexpr int kTicksInRound = 30;
  ServedHumanoids served(summary.characters);
  const std::optional<Peer> ozz = served.Ozz();
  Metronome metronome(kTickPeriod);
  const auto tick = [&](int count) {
    for (int i = 0; i < count; ++i) {
      metronome.AwaitBeat();
      served.Check(OrThrow(served.stream().Step(served.tick())));
    }
  };
  clockid_t server_clock = 0;
  if (clock_getcpuclockid(served.pid(), &server_clock) != 0) {
    throw std::runtime_error("cannot read the server's CPU time");
  }

  tick(Scaled(kWarmUpTicks, summary));
  const int rounds = Scaled(9, summary);
  std::vector<double> ozz_times;
  const double server_start = Nanoseconds(server_clock);
  for (int round = 0; round < rounds; ++round) {
    tick(kTicksInRound);
    for (int pass = 0; ozz && pass < 4; ++pass) {
      const double start = Nanoseconds(CLOCK_THREAD_CPUTIME_ID);
      ozz->pass();
      if (pass > 0) ozz_times.push_back(Nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start);
    }
  }
  summary.ns["service/sinewd"] =
      (Nanoseconds(server_clock) - server_start) / (rounds * kTicksInRound) / summary.characters;
  if (ozz) summary.ns["service/ozz"] = QuantileOf(ozz_times, 0.5) / summary.characters;
  summary.AddRatio("service_vs_ozz", "service/ozz", "service/sinewd");
}

// One client sends the same tick to both, half a period apart, and both return the same frame.
void MeasureLatency(Summary& summary) {
  ServedHumanoids served(100);
  test::Process echo({ProgramBesideThis("sinew-bench-echo")},
                     {.input = served.frame().SerializeAsString()});
  TickStream echo_stream = OrThrow(Client::Connect(echo.AwaitLines(1)[0])).OpenStream();

  Metronome metronome(kTickPeriod / 2);
  const auto round_trip = [&](TickStream& stream) {
    metronome.AwaitBeat();
    const double start = Nanoseconds(CLOCK_MONOTONIC);
    const v1::Frame frame = OrThrow(stream.Step(served.tick()));
    const double time = Nanoseconds(CLOCK_MONOTONIC) - start;
    served.Check(frame);
    return time;
  };
  std::vector<double> ours;
  std::vector<double> bare;
  for (int i = -Scaled(kWarmUpTicks, summary); i < Scaled(340, summary); ++i) {
    const double our_time = round_trip(served.stream());
    const double bare_time = round_trip(echo_stream);
    if (i < 0) continue;
    ours.push_back(our_time);
    bare.push_back(bare_time);
  }
  summary.Add("latency_vs_echo", QuantileOf(ours, 0.5) / QuantileOf(bare, 0.5));
  summary.Add("latency_vs_echo_p99", QuantileOf(ours, 0.99) / QuantileOf(bare, 0.99));
  summary.Add("round_trip_us", QuantileOf(ours, 0.5) / 1e3);
  summary.Add("echo_round_trip_us", QuantileOf(bare, 0.5) / 1e3);
  summary.Add("round_trip_p99_us", QuantileOf(ours, 0.99) / 1e3);
}

}  // namespace

constexpr Suite kServiceSuite = {.name = "service", .conclude = MeasureServiceCost};
constexpr Suite kLatencySuite = {.name = "latency", .conclude = MeasureLatency};

}  // namespace sinew::bench

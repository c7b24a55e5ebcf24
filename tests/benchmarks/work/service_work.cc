// Humanoids' ticks, sent over loopback at 60 Hz to a real sinewd with one thread for solving.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <future>
#include <stdexcept>
#include <thread>

#include "absl/strings/str_cat.h"
#include "client/cpp/connection.h"
#include "sinew/client/client.h"
#include "sinew/client/rotations.h"
#include "sinew/raw_streams.h"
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

// Every nanosecond of all its threads, in the kernel too.
double CpuTimeOf(pid_t pid) {
  clockid_t clock = 0;
  if (clock_getcpuclockid(pid, &clock) != 0) {
    throw std::runtime_error("cannot read a server's CPU time");
  }
  return Nanoseconds(clock);
}

// What a scene of humanoids is sent, and the frame that the embedded engine makes of it.
class HumanoidTicks {
 public:
  explicit HumanoidTicks(int count, v1::RotationFormat format = v1::FLOAT32)
      : characters_(RandomCharacters(body_, count)), poses_(RandomPoses(body_, count)) {
    const std::shared_ptr<Stepper> in_floats = StartHumanoids(body_, characters_, poses_);
    *first_.mutable_open() = in_floats->scene().Describe();
    first_.mutable_open()->mutable_output()->set_rotation_format(format);
    *first_.add_blocks() = SpawnBlock(body_, characters_, IdsFrom(1, count));
    tick_ = in_floats->tick;
    v1::Block& block = *tick_.mutable_blocks(0);
    block.set_rotations(PackRotations(ReadColumn<float>(block.rotations()), format));
    block.set_rotation_format(format);
    Stepper twin(first_.open());
    twin.Step(first_);
    frame_ = twin.Step(tick_);
  }

  v1::Tick Opening(const std::string& scene) const {
    v1::Tick opening = first_;
    opening.set_scene(scene);
    return opening;
  }
  const v1::Tick& tick() const { return tick_; }
  const v1::Frame& frame() const { return frame_; }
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
  v1::Tick first_;
  v1::Tick tick_;
  v1::Frame frame_;
};

// A busy machine's stalls would count as load, and have scenes refused.
test::ServerProcess StartSinewd() {
  return test::ServerProcess(ProgramBesideThis("sinewd"),
                             {"--threads", "1", "--max-load-percent", "100000"});
}

test::Process StartEcho(const HumanoidTicks& humanoids) {
  return test::Process({ProgramBesideThis("sinew-bench-echo")},
                       {.input = humanoids.frame().SerializeAsString()});
}

TickStream OpenScene(const std::string& address, const HumanoidTicks& humanoids) {
  TickStream stream = OrThrow(Client::Connect(address)).OpenStream();
  OrThrow(stream.Step(humanoids.Opening("bench")));
  return stream;
}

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

// Ticks and ozz take turns. ozz runs back to back with its data in cache, which is its cheapest.
void MeasureServiceCost(const std::string& name, v1::RotationFormat format, Summary& summary) {
  constexpr int kTicksInRound = 30;
  const HumanoidTicks humanoids(summary.characters, format);
  const std::optional<Peer> ozz = humanoids.Ozz();
  const test::ServerProcess server = StartSinewd();
  TickStream stream = OpenScene(server.address(), humanoids);
  Metronome metronome(kTickPeriod);
  const auto tick = [&](int count) {
    for (int i = 0; i < count; ++i) {
      metronome.AwaitBeat();
      humanoids.Check(OrThrow(stream.Step(humanoids.tick())));
    }
  };

  tick(Scaled(kWarmUpTicks, summary));
  const int rounds = Scaled(9, summary);
  std::vector<double> ozz_times;
  const double server_start = CpuTimeOf(server.pid());
  for (int round = 0; round < rounds; ++round) {
    tick(kTicksInRound);
    for (int pass = 0; ozz && pass < 4; ++pass) {
      const double start = Nanoseconds(CLOCK_THREAD_CPUTIME_ID);
      ozz->pass();
      if (pass > 0) ozz_times.push_back(Nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start);
    }
  }
  summary.ns[name + "/sinewd"] =
      (CpuTimeOf(server.pid()) - server_start) / (rounds * kTicksInRound) / summary.characters;
  if (ozz) summary.ns[name + "/ozz"] = QuantileOf(ozz_times, 0.5) / summary.characters;
  summary.AddRatio(name + "_vs_ozz", name + "/ozz", name + "/sinewd");
}

void MeasureServiceCosts(Summary& summary) {
  MeasureServiceCost("service", v1::FLOAT32, summary);
  MeasureServiceCost("packed_service", v1::SMALLEST_THREE_48, summary);
}

// Many scenes on one server, which share connections as one process's RemoteScenes do.
class Matches {
 public:
  Matches(const std::string& address, const HumanoidTicks& humanoids, int scenes)
      : humanoids_(humanoids), scenes_(scenes), streams_(ClientsFor(address, scenes)) {
    for (int i = 0; i < scenes; ++i) {
      streams_.Send(i, ToWire(humanoids.Opening(absl::StrCat("match ", i))));
      OrThrow(streams_.Next());
    }
  }

  // Their ticks are spread evenly over the period, and sent when due whatever has been answered.
  void Play(int ticks) {
    std::future<void> sent = std::async(std::launch::async, [&] {
      const grpc::ByteBuffer tick = ToWire(humanoids_.tick());
      const Steady::time_point start = Steady::now();
      for (int i = 0; i < ticks * scenes_; ++i) {
        std::this_thread::sleep_until(start + kTickPeriod * i / scenes_);
        streams_.Send(i % scenes_, tick);
      }
    });
    v1::Frame frame;
    for (int i = 0; i < ticks * scenes_; ++i) {
      if (!FromWire(OrThrow(streams_.Next()).frame, frame)) frame.Clear();
      humanoids_.Check(frame);
    }
    sent.get();
  }

 private:
  static std::vector<Client> ClientsFor(const std::string& address, int scenes) {
    std::vector<Client> clients;
    for (int i = 0; i < scenes; ++i) {
      const bool first = i % client_internal::kMostScenesOnAConnection == 0;
      clients.push_back(first ? OrThrow(Client::Connect(address)) : clients.back());
    }
    return clients;
  }

  const HumanoidTicks& humanoids_;
  const int scenes_;
  RawStreams streams_;
};

// The two take turns, and each is charged for its idle turns too.
void MeasureMatches(Summary& summary) {
  constexpr int kPlayers = 10;
  constexpr int kTicksInRound = 15;
  const HumanoidTicks humanoids(kPlayers);
  const test::ServerProcess server = StartSinewd();
  test::Process echo = StartEcho(humanoids);
  const int scenes = Scaled(200, summary);
  Matches ours(server.address(), humanoids, scenes);
  Matches bare(echo.AwaitLines(1)[0], humanoids, scenes);
  for (Matches* each : {&ours, &bare}) each->Play(Scaled(kWarmUpTicks, summary));

  const int rounds = Scaled(10, summary);
  const double server_start = CpuTimeOf(server.pid());
  const double echo_start = CpuTimeOf(echo.pid());
  for (int round = 0; round < rounds; ++round) {
    for (Matches* each : {&ours, &bare}) each->Play(kTicksInRound);
  }
  const int characters = rounds * kTicksInRound * scenes * kPlayers;
  summary.ns["matches/sinewd"] = (CpuTimeOf(server.pid()) - server_start) / characters;
  summary.ns["matches/echo"] = (CpuTimeOf(echo.pid()) - echo_start) / characters;
  summary.AddRatio("matches_vs_echo", "matches/sinewd", "matches/echo");
}

// One client sends the same tick to both, half a period apart, and both return the same frame.
void MeasureLatency(Summary& summary) {
  const HumanoidTicks humanoids(100);
  const test::ServerProcess server = StartSinewd();
  test::Process echo = StartEcho(humanoids);
  TickStream our_stream = OpenScene(server.address(), humanoids);
  TickStream echo_stream = OpenScene(echo.AwaitLines(1)[0], humanoids);

  Metronome metronome(kTickPeriod / 2);
  const auto round_trip = [&](TickStream& stream) {
    metronome.AwaitBeat();
    const double start = Nanoseconds(CLOCK_MONOTONIC);
    const v1::Frame frame = OrThrow(stream.Step(humanoids.tick()));
    const double time = Nanoseconds(CLOCK_MONOTONIC) - start;
    humanoids.Check(frame);
    return time;
  };
  std::vector<double> ours;
  std::vector<double> bare;
  for (int i = -Scaled(kWarmUpTicks, summary); i < Scaled(340, summary); ++i) {
    const double our_time = round_trip(our_stream);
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

constexpr Suite kServiceSuite = {.name = "service", .conclude = MeasureServiceCosts};
constexpr Suite kMatchesSuite = {.name = "matches", .conclude = MeasureMatches};
constexpr Suite kLatencySuite = {.name = "latency", .conclude = MeasureLatency};

}  // namespace sinew::bench

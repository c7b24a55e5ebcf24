// Walkers that are sent only their roots, beside ozz's crowd, which has no locomotion or ground.
#include <cmath>
#include <numbers>
#include <random>
#include <stdexcept>

#include "sinew/columns.h"
#include "sinew/importers/mannequin.h"
#include "tests/benchmarks/peer.h"
#include "tests/benchmarks/scenes.h"

namespace sinew::bench {
namespace {

constexpr int kHillSamples = 129;  // A metre apart.
// Each walker goes round a circle of its own in this many ticks, so the ticks can be made at first.
constexpr int kTicksInLap = 1200;

// The 65 bones, with the mannequin's clips. The body's own clips turn the bones that those lack, so
// that here too every clip turns every bone.
v1::Rig WalkerRig(const Body& body) {
  v1::Rig rig = RigOf(body);
  const v1::Rig mannequin = Mannequin();
  const v1::Clip fidget = rig.clips(0);
  rig.clear_clips();
  for (const v1::Clip& from : mannequin.clips()) {
    if (from.name() != "idle" && from.name() != "walk" && from.name() != "run") continue;
    v1::Clip& clip = *rig.add_clips() = from;
    for (v1::Clip::Track track : fidget.tracks()) {
      if (std::ranges::count(mannequin.bones(), track.bone(), &v1::Bone::name) > 0) continue;
      for (float& time : *track.mutable_rotation()->mutable_times()) time *= from.seconds();
      *clip.add_tracks() = std::move(track);
    }
  }
  *rig.mutable_roles() = mannequin.roles();
  rig.clear_parameters();
  rig.clear_animator();
  v1::Animator::State& state = *rig.mutable_animator()->add_states();
  state.set_name("move");
  state.mutable_locomotion();
  rig.clear_sets();
  rig.add_sets()->add_solvers()->mutable_humanoid()->mutable_grounding();
  return rig;
}

void AddHills(v1::Ground& ground) {
  v1::Ground::HeightField& hills = *ground.add_height_fields();
  hills.set_columns(kHillSamples);
  hills.mutable_column_step()->set_x(1);
  hills.mutable_row_step()->set_z(1);
  for (int z = 0; z < kHillSamples; ++z) {
    for (int x = 0; x < kHillSamples; ++x) {
      hills.add_heights(static_cast<float>(std::sin(x / 7.0) * std::cos(z / 6.0)));
    }
  }
}

// From 0.5 to 2 m/s, half of them each way round.
class Circlers {
 public:
  explicit Circlers(int count) {
    std::mt19937 random(5);
    const auto between = [&](double low, double high) {
      return low + (high - low) * 0x1p-32 * static_cast<double>(random());
    };
    for (int i = 0; i < count; ++i) {
      const double radius = between(0.5, 2) * kTicksInLap * kTickSeconds / (2 * std::numbers::pi);
      circles_.push_back({between(10, kHillSamples - 10), between(10, kHillSamples - 10),
                          i % 2 == 0 ? radius : -radius,
                          static_cast<int>(between(0, 2 * kTicksInLap))});
    }
    for (int tick = 0; tick < 2 * kTicksInLap; ++tick) {
      const double half_angle = std::numbers::pi * tick / kTicksInLap;
      halves_.push_back({std::sin(half_angle), std::cos(half_angle)});
    }
  }

  // It is timed with the tick, so it takes its sines from a table.
  void MoveOn(v1::Block& block) {
    const auto positions = WriteColumn<double>(block.mutable_root_positions(), 3 * circles_.size());
    const auto rotations = WriteColumn<float>(block.mutable_root_rotations(), 4 * circles_.size());
    for (size_t i = 0; i < circles_.size(); ++i) {
      Circle& circle = circles_[i];
      circle.tick =
          (circle.tick + (circle.radius > 0 ? 1 : 2 * kTicksInLap - 1)) % (2 * kTicksInLap);
      const auto [sine, cosine] = halves_[circle.tick];
      positions[3 * i] = circle.x - circle.radius * (1 - 2 * sine * sine);
      positions[3 * i + 2] = circle.z + circle.radius * 2 * sine * cosine;
      rotations[4 * i + 1] = static_cast<float>(sine);
      rotations[4 * i + 3] = static_cast<float>(cosine);
    }
  }

 private:
  struct Circle {
    double x;
    double z;
    double radius;  // Below 0 it turns right.
    int tick;
  };

  std::vector<Circle> circles_;
  std::vector<std::array<double, 2>> halves_;
};

Work WalkersOf(const Body& body, int count) {
  v1::Scene description = SceneOf(WalkerRig(body), v1::Output::ALL);
  AddHills(*description.mutable_ground());
  const auto stepper = std::make_shared<Stepper>(description);
  const auto circlers = std::make_shared<Circlers>(count);
  const auto pass = [stepper, circlers] {
    circlers->MoveOn(*stepper->tick.mutable_blocks(0));
    stepper->Step();
  };
  v1::Block& block = *stepper->tick.add_blocks();
  block.set_ids(BytesOf(IdsFrom(1, count)));
  block.set_spawn("rig");
  block.mutable_shared()->set_stand_on_ground(true);
  pass();
  block.clear_spawn();
  block.clear_shared();

  // They get into their stride, and must then be taking steps.
  v1::Output events;
  events.set_bones(v1::Output::NONE);
  events.set_events(true);
  int footsteps = 0;
  for (int tick = 0; tick < 120; ++tick) {
    pass();
    footsteps += stepper->scene().Inspect(events, IdsFrom(1, 1)).value().sessions(0).events_size();
  }
  if (footsteps < 3) throw std::runtime_error("a walker takes no steps");
  return {pass, 1.0 * count};
}

Works WalkerWorks(int count) {
  const Body body = FullBody();
  Works works = {{"walker/sinew", WalkersOf(body, count)}};
  const std::vector<Character> characters = RandomCharacters(body, count);
  const std::vector<Clocks> clocks =
      MeasureClocks(body, IdsFrom(1, characters.size()), *StartCrowd(body, characters));
  if (const std::optional<Peer> ozz = OzzCrowd(body, characters, clocks)) {
    works["walker/ozz"] = {ozz->pass, 1.0 * count};
  }
  return works;
}

}  // namespace

const Suite kWalkerSuite = {
    "walker", WalkerWorks,
    [](Summary& summary) { summary.AddRatio("walker_vs_ozz", "walker/ozz", "walker/sinew"); }, 3};

}  // namespace sinew::bench

// Rewound rays in a small crowd and a large one, and what it costs to keep their past.
#include <cmath>
#include <random>
#include <stdexcept>

#include "sinew/importers/mannequin.h"
#include "tests/benchmarks/scenes.h"

namespace sinew::bench {
namespace {

constexpr uint32_t kPastTicks = 15;
constexpr double kSquareMetresEach = 16;

// Mannequins with fitted hitboxes, each in a pose of its own, who run to and fro in a square.
class Battlefield {
 public:
  Battlefield(size_t count, uint32_t past_ticks) : stepper_(Describe(past_ticks)) {
    const double side = std::sqrt(kSquareMetresEach * static_cast<double>(count));
    std::vector<Vec3d> ends;
    std::vector<Quatf> rotations;
    const size_t bones = static_cast<size_t>(Mannequin().bones_size());
    for (size_t i = 0; i < count; ++i) {
      places_.push_back({Spread(side / 2), 0, Spread(side / 2)});
      ends.push_back(places_.back() + Normalized({Spread(1), 0, Spread(1)}) * 0.1);
      rotations.push_back(Quatd{0, Spread(1), 0, Spread(1)}.As<float>());
      for (size_t bone = 1; bone < bones; ++bone) {
        rotations.push_back(Quatd{Spread(0.1), Spread(0.1), Spread(0.1), 1}.As<float>());
      }
    }
    for (v1::Tick& tick : ticks_) {
      v1::Block& block = *tick.add_blocks();
      block.set_ids(BytesOf(IdsFrom(1, count)));
      block.set_root_positions(BytesOf(&tick == ticks_.data() ? places_ : ends));
    }
    v1::Tick first = ticks_[0];
    first.mutable_blocks(0)->set_spawn("rig");
    first.mutable_blocks(0)->set_rotations(BytesOf(rotations));
    stepper_.Step(first);
    for (uint32_t i = 0; i < past_ticks; ++i) Step();
  }

  void Step() { stepper_.Step(ticks_[stepper_.scene().last_number() % 2]); }

  // Each is fired by one character at the chest of any other, a little astray, with no limit to its
  // range, at any time in the history.
  v1::RaycastRequest Shots(int count) {
    v1::RaycastRequest request;
    for (int i = 0; i < count; ++i) {
      const size_t shooter = random_() % places_.size();
      const Vec3d from = places_[shooter] + Vec3d{0, 1.5, 0};
      const Vec3d to =
          places_[random_() % places_.size()] + Vec3d{Spread(0.4), 1.2 + Spread(0.4), Spread(0.4)};
      v1::Ray& ray = *request.add_rays();
      Set(from, *ray.mutable_origin());
      Set(to - from, *ray.mutable_direction());
      ray.add_ignore(shooter + 1);
      ray.set_tick(stepper_.scene().last_number() - 1 - random_() % kPastTicks);
      ray.set_fraction(0.5 + Spread(0.5));
    }
    return request;
  }

  // Returns how many hit.
  int Cast(const v1::RaycastRequest& request) const {
    const v1::RaycastResponse response = stepper_.scene().Raycast(request).value();
    if (!response.problems().empty()) throw std::runtime_error(response.problems(0).DebugString());
    return static_cast<int>(
        std::ranges::count(response.rays(), v1::RayResult::HITBOX, &v1::RayResult::outcome));
  }

 private:
  static v1::Scene Describe(uint32_t past_ticks) {
    v1::Rig rig = Mannequin();
    rig.mutable_hitboxes()->mutable_humanoid();
    v1::Scene description = SceneOf(rig, v1::Output::NONE);
    description.mutable_history()->set_ticks(past_ticks);
    return description;
  }

  static void Set(const Vec3d& v, v1::Vec3& out) {
    out.set_x(v.x);
    out.set_y(v.y);
    out.set_z(v.z);
  }

  double Spread(double size) { return std::uniform_real_distribution(-size, size)(random_); }

  Stepper stepper_;
  std::mt19937 random_{7};
  std::vector<Vec3d> places_;
  std::array<v1::Tick, 2> ticks_;
};

// Each pass has rays that the last few did not, or the large crowd would be found in the cache.
Work ShotsAmong(size_t count, int rays) {
  const auto field = std::make_shared<Battlefield>(count, kPastTicks);
  std::vector<v1::RaycastRequest> volleys;
  for (int i = 0; i < 16; ++i) volleys.push_back(field->Shots(rays));
  const auto pass = [field, volleys, next = size_t{0}]() mutable {
    const v1::RaycastRequest& volley = volleys[next++ % volleys.size()];
    if (field->Cast(volley) < volley.rays_size() / 4) throw std::runtime_error("too few rays hit");
  };
  return {pass, static_cast<double>(rays)};
}

// One ray after each tick is enough to have that tick indexed.
Work TicksAmong(size_t count, uint32_t past_ticks, bool indexed) {
  const auto field = std::make_shared<Battlefield>(count, past_ticks);
  v1::RaycastRequest request;
  request.add_rays()->mutable_direction()->set_y(1);
  const auto pass = [field, request, indexed] {
    field->Step();
    if (indexed) field->Cast(request);
  };
  return {pass, static_cast<double>(count)};
}

// A trial run, with fewer characters than the published figures have, shrinks the large crowd too.
Works RayWorks(int characters) {
  const size_t large = characters < kCharacters ? static_cast<size_t>(characters) : 10'000;
  const int rays = std::clamp(characters, 100, 2000);
  return {{"ray/among_100", ShotsAmong(100, rays)},
          {"ray/among_10000", ShotsAmong(large, rays)},
          {"history/off", TicksAmong(large, 0, false)},
          {"history/recorded", TicksAmong(large, kPastTicks, false)},
          {"history/indexed", TicksAmong(large, kPastTicks, true)}};
}

void ConcludeRays(Summary& summary) {
  if (summary.characters < kCharacters) return summary.Add("ray_10000_vs_100", std::nullopt);
  summary.AddRatio("ray_10000_vs_100", "ray/among_10000", "ray/among_100");
  const auto& ns = summary.ns;
  summary.Add("history_record_ns", ns.at("history/recorded") - ns.at("history/off"));
  summary.Add("history_index_ns", ns.at("history/indexed") - ns.at("history/recorded"));
}

}  // namespace

const Suite kRaySuite = {"rays", RayWorks, ConcludeRays, 3};

}  // namespace sinew::bench

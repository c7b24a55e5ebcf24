#include "examples/station/station.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "sinew/columns.h"
#include "sinew/importers/rig.h"

namespace sinew::station {
namespace {

constexpr double kUpdateSeconds = kTicksPerUpdate / kTicksPerSecond;

// The mannequin at a scale, and then with a longer trunk and wider shoulders.
struct Figure {
  const char* name;
  double scale;
  double trunk;
  double shoulders;
  double speed;
};

constexpr std::array<Figure, 3> kFigures = {
    {{"adult", 0.97, 1, 1, 1.25}, {"tall", 1.1, 0.85, 1.3, 1.35}, {"child", 0.66, 1.4, 1.1, 1}}};

const Figure& FigureOf(int person) {
  constexpr std::array kTurns = {0, 1, 0, 2, 0, 1, 0};
  return kFigures[kTurns[person % kTurns.size()]];
}

// The bones that differ, and how it moves.
v1::Rig Changes(const Figure& figure) {
  v1::Rig rig;
  const auto offset = [&](const char* name) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(name);
    return bone.mutable_rest()->mutable_translation();
  };
  offset("chest")->set_y(0.12 * figure.scale * figure.trunk);
  offset("neck")->set_y(0.16 * figure.scale * figure.trunk);
  offset("leftUpperArm")->set_x(0.14 * figure.scale * figure.shoulders);
  offset("rightUpperArm")->set_x(-0.14 * figure.scale * figure.shoulders);

  v1::Animator::State& state = *rig.mutable_animator()->add_states();
  state.set_name("move");
  state.mutable_locomotion()->set_facing(v1::Locomotion::TRAVEL);
  rig.add_sets()->add_solvers()->mutable_humanoid()->mutable_grounding();
  return rig;
}

v1::Block BlockOf(const std::vector<int>& people) {
  v1::Block block;
  FillColumn(block.mutable_ids(), people.size(),
             [&](size_t i) { return std::array{static_cast<uint64_t>(people[i]) + 1}; });
  return block;
}

template <typename Scalar, typename VectorOf>
void FillVectors(std::string* column, const std::vector<int>& people, const VectorOf& vector_of) {
  FillColumn(column, people.size(), [&](size_t i) {
    return std::bit_cast<std::array<Scalar, 3>>(vector_of(people[i]).template As<Scalar>());
  });
}

// To 64ths, which leaves most of each number's bytes at zero.
Vec3d Rounded(const Vec3d& v) {
  return Vec3d{std::round(64 * v.x), std::round(64 * v.y), std::round(64 * v.z)} * (1.0 / 64);
}

v1::Tick EmptyTick() {
  v1::Tick tick;
  tick.set_dt(1 / kTicksPerSecond);
  return tick;
}

}  // namespace

v1::Scenario Cast() {
  v1::Scenario scenario;
  v1::Scene& scene = *scenario.mutable_scene();
  for (const Figure& figure : kFigures) {
    v1::Import& import = *scenario.add_imports();
    import.set_rig(figure.name);
    import.set_path("builtin:mannequin");
    import.set_scale(figure.scale);
    for (const char* clip : {"idle", "walk"}) import.add_clips(clip);
    (*scene.mutable_rigs())[figure.name] = Changes(figure);
  }
  *scene.mutable_ground()->add_meshes() = Building();
  scene.mutable_output()->set_form(v1::Output::BLOCKS);
  scene.mutable_output()->set_bones(v1::Output::MOVING);
  scene.mutable_output()->set_events(true);
  return scenario;
}

absl::StatusOr<v1::Scene> Description() {
  v1::Scenario cast = Cast();
  for (const v1::Import& import : cast.imports()) {
    absl::StatusOr<ImportedRig> read = ReadRig(
        import.path(), {.scale = import.scale(),
                        .clips = std::vector(import.clips().begin(), import.clips().end())});
    if (!read.ok()) return read.status();
    v1::Rig& changes = cast.mutable_scene()->mutable_rigs()->at(import.rig());
    for (const v1::Bone& bone : changes.bones()) {
      *std::ranges::find(*read->rig.mutable_bones(), bone.name(), &v1::Bone::name)->mutable_rest() =
          bone.rest();
    }
    changes.clear_bones();
    changes.MergeFrom(read->rig);
  }
  return cast.scene();
}

const char* BodyOf(int person) { return FigureOf(person).name; }

absl::StatusOr<Travellers> Arrive(int people) {
  std::vector<double> speeds(people);
  for (int person = 0; person < people; ++person) {
    speeds[person] = FigureOf(person).speed * (0.85 + 0.3 * std::fmod(0.618 * person, 1));
  }
  absl::StatusOr<Travellers> travellers = Travellers::Create(speeds);
  constexpr double kLongUpdateSeconds = 0.2;
  for (int i = 0; travellers.ok() && i < 75; ++i) travellers->Advance(kLongUpdateSeconds);
  return travellers;
}

v1::Tick FirstTick(const Travellers& travellers) {
  std::map<std::string, std::vector<int>> by_body;
  for (int person = 0; person < travellers.size(); ++person)
    by_body[BodyOf(person)].push_back(person);
  v1::Tick tick = EmptyTick();
  for (const auto& [body, people] : by_body) {
    v1::Block& block = *tick.add_blocks() = BlockOf(people);
    block.set_spawn(body);
    block.mutable_shared()->set_stand_on_ground(true);
    block.mutable_shared()->set_stand_ray_up(1);  // Or those under the gallery would start on it.
    FillVectors<double>(block.mutable_root_positions(), people,
                        [&](int person) { return Rounded(travellers.Position(person)); });
    FillVectors<float>(block.mutable_velocities(), people,
                       [&](int person) { return Rounded(travellers.Velocity(person)); });
  }
  return tick;
}

v1::Tick NextTick(uint64_t number, Travellers& travellers) {
  v1::Tick tick = EmptyTick();
  if (number % kTicksPerUpdate != 1) return tick;
  travellers.Advance(kUpdateSeconds);
  std::vector<int> everyone(travellers.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  v1::Block& block = *tick.add_blocks() = BlockOf(everyone);
  FillVectors<double>(block.mutable_root_positions(), everyone,
                      [&](int person) { return travellers.Position(person); });
  FillVectors<float>(block.mutable_velocities(), everyone,
                     [&](int person) { return travellers.Velocity(person); });
  return tick;
}

v1::Scenario Film(Travellers& travellers, int seconds) {
  constexpr int kUpdatesInShot = 5;
  constexpr double kShotSeconds = kUpdatesInShot * kUpdateSeconds;
  constexpr double kMostMiss = 0.08;
  v1::Scenario film = Cast();
  *film.add_ticks() = FirstTick(travellers);
  std::vector<Vec3d> places;
  std::vector<Vec3d> velocities;
  for (int person = 0; person < travellers.size(); ++person) {
    places.push_back(Rounded(travellers.Position(person)));
    velocities.push_back(Rounded(travellers.Velocity(person)));
  }
  for (int shot = 0; shot * kShotSeconds < seconds; ++shot) {
    for (int i = 0; i < kUpdatesInShot; ++i) travellers.Advance(kUpdateSeconds);
    std::vector<int> turning;
    for (int person = 0; person < travellers.size(); ++person) {
      const Vec3d way = (travellers.Position(person) - places[person]) * Vec3d{1, 0, 1};
      const bool stands = Length(travellers.Velocity(person)) < 0.05 && Length(way) < kMostMiss;
      const Vec3d wanted = stands ? Vec3d{} : Rounded(way * (1 / kShotSeconds));
      if (Length(wanted - velocities[person]) * kShotSeconds > (stands ? 0 : kMostMiss)) {
        velocities[person] = wanted;
        turning.push_back(person);
      }
      places[person] = places[person] + velocities[person] * kShotSeconds;
    }
    v1::Tick& tick = *film.add_ticks() = EmptyTick();
    tick.set_repeat(kUpdatesInShot * kTicksPerUpdate);
    if (turning.empty()) continue;
    v1::Block& block = *tick.add_blocks() = BlockOf(turning);
    FillVectors<float>(block.mutable_velocities(), turning,
                       [&](int person) { return velocities[person]; });
  }
  return film;
}

}  // namespace sinew::station

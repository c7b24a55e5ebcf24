#include "tests/support/replication/games.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <vector>

#include "absl/strings/substitute.h"
#include "sinew/importers/mannequin.h"
#include "sinew/importers/motion.h"
#include "sinew/importers/rig.h"
#include "solvers/base/values.h"
#include "solvers/math/series.h"
#include "tests/support/paths.h"
#include "tests/support/replication/broadcast.h"

namespace sinew::test {
namespace {

constexpr double kDt = Broadcast::kTickSeconds;

v1::Rig With(v1::Rig rig, const std::string& json) {
  v1::Rig more;
  if (!google::protobuf::util::JsonStringToMessage(json, &more).ok()) throw std::logic_error(json);
  rig.MergeFrom(more);
  return rig;
}

v1::Rig AsShooter(const v1::Rig& rig, const char* gaits, const char* aim) {
  return With(rig, absl::Substitute(R"({
    "parameters": [{"name": "speed"}],
    "animator": {
      "states": [{"name": "move", "blend": {"parameter": "speed", "points": [$0]}},
                 {"name": "aim", $1}],
      "layers": [{"name": "aim", "mask": {"bones": ["spine"]}, "space": "CHARACTER",
                  "initial": "aim"}]},
    "slots": [{"name": "aim", "when_empty": {"aimer": {}}}],
    "sets": [{"solvers": [{"weapon_aim": {"target": "aim", "muzzle": "muzzle",
                                          "head_weight": 0.5}}]}]})",
                                    gaits, aim));
}

Quatd Turn(double radians) { return AboutAxis({0, 1, 0}, radians); }

// `update` fills in one session's part of a tick.
Game GameOf(const v1::Rig& rig, int count, double metres_per_unit,
            std::function<void(int index, v1::SessionUpdate& update)> update) {
  Game game = {.characters = count};
  (*game.scene.mutable_rigs())["body"] = rig;
  game.scene.set_metres_per_unit(metres_per_unit);
  game.scene.mutable_output()->set_bones(v1::Output::MOVING);
  game.scene.mutable_output()->set_form(v1::Output::BLOCKS);
  game.tick = [count, update = std::move(update)](int index) {
    v1::Tick tick;
    for (int id = 1; id <= count; ++id) {
      if (index == 0) {
        v1::Spawn& spawn = *tick.add_spawn();
        spawn.set_id(id);
        spawn.set_rig("body");
      }
      v1::SessionUpdate& own = *tick.add_updates();
      own.set_id(id);
      update(index, own);
    }
    return tick;
  };
  return game;
}

struct Runner {
  // Each of these eases toward a value that is drawn anew twice a second.
  enum Urge : uint8_t { kSpeed, kTurning, kAimYaw, kAimPitch };

  Runner(uint64_t id, const Arena& where) : random(id), arena(where) {
    position = {20 * Chance(random) - 10, 0, 20 * Chance(random) - 10};
    heading = 2 * std::numbers::pi * Chance(random);
  }

  void Run(int index, v1::SessionUpdate& update) {
    if (index == 0 || (index + 7 * update.id()) % 30 == 0) {
      wanted = {1 + 5 * Chance(random), 6 * Chance(random) - 3, 1.6 * Chance(random) - 0.8,
                Chance(random) - 0.5};
    }
    for (size_t i = 0; i < now.size(); ++i) now[i] += (wanted[i] - now[i]) * 8 * kDt;
    heading += now[kTurning] * kDt;
    position = position + Rotate(Turn(heading), {0, 0, now[kSpeed] * kDt});
    Write({arena.centre + position * (1 / arena.metres_per_unit), Turn(heading), arena.root_scale},
          *update.mutable_root());
  }

  std::mt19937 random;
  Arena arena;
  Vec3d position;
  double heading = 0;
  std::array<double, 4> wanted{};
  std::array<double, 4> now{};
};

std::vector<Runner> Runners(int count, const Arena& arena) {
  std::vector<Runner> runners;
  for (int id = 1; id <= count; ++id) runners.emplace_back(id, arena);
  return runners;
}

}  // namespace

std::optional<v1::Rig> QuaterniusShooter() {
  const std::filesystem::path path = AssetPath("quaternius/AnimationLibrary_Godot_Standard.gltf");
  if (!std::filesystem::exists(path)) return std::nullopt;
  const ImportOptions options = {
      .clips = {{"Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop", "Pistol_Idle_Loop"}},
      .max_triangles = 0};
  const char* muzzle =
      R"({"sockets": [{"name": "muzzle", "bone": "rightHand", "front": {"y": 0.25}}]})";
  return AsShooter(With(Must(ReadRig(path, options)).rig, muzzle),
                   R"({"clip": "Idle_Loop"}, {"clip": "Walk_Loop", "x": 1},
                      {"clip": "Jog_Fwd_Loop", "x": 4}, {"clip": "Sprint_Loop", "x": 7})",
                   R"("clip": "Pistol_Idle_Loop")");
}

v1::Rig MannequinShooter() {
  return AsShooter(Mannequin(),
                   R"({"clip": "idle"}, {"clip": "walk", "x": 1.25}, {"clip": "run", "x": 3.5})",
                   R"("clip": "attack", "from_seconds": 0.5, "speed": 0)");
}

Game Shooters(const v1::Rig& rig, int count, const Arena& arena) {
  return GameOf(rig, count, arena.metres_per_unit,
                [runners = Runners(count, arena)](int index, v1::SessionUpdate& update) mutable {
                  Runner& runner = runners[update.id() - 1];
                  runner.Run(index, update);
                  (*update.mutable_parameters())["speed"] = runner.now[Runner::kSpeed];
                  const Quatd aim = Turn(runner.heading + runner.now[Runner::kAimYaw]);
                  Write(Rotate(aim, {0, runner.now[Runner::kAimPitch], 1}),
                        *update.mutable_aimer()->mutable_direction());
                });
}

Game Players(const v1::Rig& rig, int count, const Arena& arena) {
  std::vector<std::string> clips;
  for (const v1::Clip& clip : rig.clips()) clips.push_back(clip.name());
  return GameOf(
      rig, count, arena.metres_per_unit,
      [clips, runners = Runners(count, arena)](int index, v1::SessionUpdate& update) mutable {
        runners[update.id() - 1].Run(index, update);
        if (index == 0) update.add_play()->set_state(clips[(update.id() - 1) * 7 % clips.size()]);
      });
}

std::optional<Game> Captures() {
  v1::Rig rig;
  std::vector<BvhMotion> motions;
  for (const char* name : {"B3_Walk", "B6_WalkBackwards", "B9_WalkToTurnLeft90",
                           "B15_WalkTurnAround", "B17_Walk2Hop2Walk", "B24_WalkToCrouch", "C03_Run",
                           "C05_WalkToRun", "C11_RunTurnLeft90", "C20_Run2Jump2Walk"}) {
    const std::filesystem::path path = AssetPath(absl::Substitute("accad/Male1_$0.bvh", name));
    if (!std::filesystem::exists(path)) return std::nullopt;
    if (motions.empty()) rig = Must(ReadRig(path, {.metres_per_unit = 0.01})).rig;
    motions.push_back(Must(ReadBvhMotion(Must(ReadFile(path)))));
  }
  rig.clear_clips();
  // Each plays forward and then backward, so that it never jumps.
  return GameOf(
      rig, static_cast<int>(motions.size()), 0.01, [motions](int index, v1::SessionUpdate& update) {
        const BvhMotion& motion = motions[update.id() - 1];
        const int last = static_cast<int>(motion.frames.size()) - 1;
        const auto played = static_cast<int>(index * kDt / motion.frame_seconds + 0.01);
        const BvhFrame& frame = motion.frames[last - std::abs(played % (2 * last) - last)];
        *update.mutable_root() = frame.root;
        *update.mutable_pose() = frame.pose;
      });
}

Game Walkers(const v1::Rig& rig, int count) {
  v1::Rig walker = rig;
  walker.clear_sets();
  walker.clear_animator();
  walker = With(walker, R"({"animator": {"states": [{"name": "move", "locomotion": {}}]}})");
  return GameOf(walker, count, 1, [](int index, v1::SessionUpdate& update) {
    std::minstd_rand random(update.id() * 2'654'435'761 % 1'000'003);
    const auto chance = [&] { return static_cast<double>(random() % 1000) / 1000; };
    const Vec3d centre = {90 * chance() - 45, 0, 90 * chance() - 45};
    const double speed = 1 + 0.6 * chance();
    const double radius = 3 + 2 * chance();
    const Quatd turn = Turn(7 * chance() + speed / radius * index * kDt);
    Write({centre + Rotate(turn, {-radius, 0, 0}), turn}, *update.mutable_root());
  });
}

}  // namespace sinew::test

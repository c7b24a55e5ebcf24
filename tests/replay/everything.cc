#include "tests/replay/everything.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_format.h"
#include "sinew/columns.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/messages.h"

namespace sinew::test {
namespace {

constexpr uint64_t kFirstBeast = 20;
constexpr uint64_t kBeasts = 10;
constexpr uint64_t kFirstExtra = 100;
constexpr uint64_t kExtras = 20;

// What happens on one tick only.
const std::map<int, const char*>& Events() {
  static const auto* const kEvents = new std::map<int, const char*>{
      {1, R"({"vectors": {"gravity": {"x": 0.1, "y": 1}},
        "spawn": [{"id": 1, "rig": "hero"}, {"id": 2, "rig": "hero"}, {"id": 3, "rig": "hero"},
                  {"id": 4, "rig": "hero"}, {"id": 5, "rig": "hero"}],
        "updates": [
          {"id": 1, "stand_on_ground": true, "parameters": {"pace": 0.9},
           "targets": {"grab": {"entity": "ball", "rotation": {}}, "mark": {"entity": "raft"}},
           "output": {"checksum": true, "playing": true, "level": true, "world": ["muzzle"]}},
          {"id": 2, "root_entity": "raft", "stand_on_ground": true, "parameters": {"aiming": 1},
           "aimer": {"target": {"position": {"x": 7, "y": 3, "z": 9}}},
           "play": [{"layer": "arms", "state": "hold"}]},
          {"id": 3, "root": {"translation": {"x": -4}}, "pose_weight": 0.8},
          {"id": 4, "root": {"translation": {"x": -2, "z": 3}}, "tags": {"alert": true},
           "targets": {"mark": {"session": 1, "socket": "leftToes"}, "gaze": {"session": 20}}},
          {"id": 5, "update_period": 3, "parameters": {"pace": 0.5},
           "root": {"translation": {"x": 1e7}, "scale": {"x": 1.5, "y": 1.5, "z": 1.5}}, "level": 0,
           "ground_hits": {"leftFoot": {"point": {"x": 1e7, "y": 0.2}, "normal": {"x": 0.2, "y": 1}}}}
        ]})"},
      {5, R"({"updates": [{"id": 1, "parameters": {"hit": 1}}, {"id": 999, "teleport": true}]})"},
      {8, R"({"updates": [
          {"id": 2, "output": {"bones": "ALL", "checksum": true, "diagnostics": true, "shapes": true,
                               "hitboxes": true, "skinning_matrices": true, "state": true}},
          {"id": 5, "parameters": {"strafe": 0.6}}]})"},
      {9, R"({"updates": [{"id": 2, "output": {"bones": "NONE", "checksum": true},
                           "sockets": {"foregrip": {"translation": {"x": -0.1, "y": 0.05}}}}]})"},
      {11, R"({"despawn": [21, 103], "updates": [
          {"id": 2, "controller": {"state": "walk", "mode": "reload", "stance": "stand"}}]})"},
      {12, R"({"updates": [{"id": 3, "output": {"bones": "MOVING", "checksum": true,
                                                "world": ["leftHand"], "world_offsets": true}}]})"},
      {13, R"({"remove_ground": ["floor"], "ground": {"planes": [
          {"name": "slope", "point": {"y": -0.1}, "normal": {"x": 0.02, "y": 1, "z": 0.03}}]}})"},
      {15, R"({"updates": [{"id": 2, "controller": {"mode": ""}},
                           {"id": 5, "teleport": true, "reset_ground_hits": ["leftFoot"]},
                           {"id": 3, "guarded": false}, {"id": 4, "airborne": true}]})"},
      {16, R"({"updates": [{"id": 3, "pose": {"named": {
          "hips": {"scale": {"x": 1e6, "y": 1e6, "z": 1e6}},
          "spine": {"scale": {"x": 1e6, "y": 1e6, "z": 1e6}}}}}]})"},
      {17, R"({"updates": [{"id": 3, "guarded": true},
          {"id": 1, "controls": [{"set": "body", "solver": "body", "weight": 0.7}], "global_weight": 0.9}]})"},
      {20, R"({"spawn": [{"id": 6, "rig": "hero"}], "remove_entities": ["raft"]})"},
      {22,
       R"({"updates": [{"id": 22, "output": {"form": "BLOCKS", "checksum": true, "changed_only": true,
                                                  "rotation_format": "SMALLEST_THREE_48"}},
                           {"id": 23, "rig": "hero"}, {"id": 2, "play": [{"layer": "arms", "stop": true}]}]})"},
      {24, R"({"updates": [{"id": 1, "targets": {"head": {"space": "CHARACTER",
          "position": {"x": 0.1, "y": 1.3, "z": 0.2}, "rotation": {"x": 0.2, "y": 0.3, "w": 1}}}}]})"},
      {27, R"({"spawn": [{"id": 21, "rig": "beast"}], "updates": [
          {"id": 21, "output": {"changed_only": true}}, {"id": 1, "controller": {"state": "swim"}},
          {"id": 4, "play": [{"state": "flinch", "fade_seconds": 0.4}]}]})"},
      {31,
       R"({"updates": [{"id": 1, "controller": {"state": "walk"}, "clear_targets": ["grab"]}]})"},
  };
  return *kEvents;
}

// From -1 to 1 and back, in `period` ticks.
double Zigzag(int tick, int period) {
  const double part = static_cast<double>(tick % period) / period;
  return part < 0.5 ? 4 * part - 1 : 3 - 4 * part;
}

void AddMotion(int number, v1::Tick& tick) {
  const double fast = Zigzag(number, 10);
  const double slow = Zigzag(number, 28);
  const double walked = 0.04 * number;
  tick.MergeFrom(FromJson<v1::Tick>(absl::StrFormat(
      R"({"entities": {
            "camera": {"translation": {"z": %f}},
            "ball": {"translation": {"x": 0.4, "y": %f, "z": %f}, "rotation": {"x": %f, "w": 1}}},
          "updates": [{"id": 1, "root": {"translation": {"z": %f}, "rotation": {"y": %f, "w": 1}}}]})",
      4 * slow, 1.4 + 0.2 * fast, 0.3 + walked, 0.5 * slow, walked, 0.1 * slow)));
  if (number < 20 || number > 23) {
    (*tick.mutable_entities())["raft"] = FromJson<v1::Transform>(absl::StrFormat(
        R"({"translation": {"x": %f, "y": %f}, "rotation": {"y": %f, "z": 0.03, "w": 1}})",
        6 + walked, 0.5 + 0.1 * slow, 0.2 * slow));
  }
  if (number == 16) return;
  // On some ticks the forearm is too long, and the knee goes backward.
  *tick.add_updates() = FromJson<v1::SessionUpdate>(absl::StrFormat(
      R"({"id": 3, "pose": {"named": {"leftLowerLeg": {"rotation": {"x": %f, "w": 1}},
                                      "leftHand": {"translation": {"x": %f, "z": 0.02}}}},
          "targets": {"grab": {"space": "CHARACTER", "position": {"x": 0.4, "y": 1.2, "z": %f}}}})",
      0.3 + 0.6 * fast, number % 7 == 0 ? 0.4 : 0.26, number % 9 == 0 ? 5 : 0.3));
}

// Session 7 tries the rules of the whole body, and sends on every second tick.
void AddCheat(int number, v1::Tick& tick) {
  if (number == 1) tick.MergeFrom(FromJson<v1::Tick>(R"({"spawn": [{"id": 7, "rig": "hero"}]})"));
  if (number % 2 == 0) return;
  const double fast = Zigzag(number, 4) + Zigzag(number, 10);
  *tick.add_updates() = FromJson<v1::SessionUpdate>(absl::StrFormat(
      R"({"id": 7, "root": {"translation": {"x": %d, "z": -6}}, "controller": {"stance": "%s"},
          "pose": {"named": {
            "hips": {"translation": {"x": %f, "y": %f}, "rotation": {"x": %f, "y": %f, "w": 1}},
            "spine": {"rotation": {"y": 0.5, "w": 1}}, "chest": {"rotation": {"y": 0.5, "w": 1}},
            "neck": {"rotation": {"y": %s, "w": 1}}}},
          "targets": {"head": {"space": "CHARACTER", "position": {"x": %d, "y": 1.4},
                               "rotation": {"y": %f, "w": 1}},
                      "grab": {"space": "CHARACTER", "position": {"x": 0.3, "y": 1.2, "z": 0.3}}}})",
      number < 13 ? 0 : 12, number < 19 ? "stand" : "crouch", number < 9 ? fast : 0.1,
      number < 9 ? 0.98 : 0.3, number < 9 ? 0 : 0.9, number < 9 ? 2 * fast : 0,
      number == 11 ? R"("NaN")" : "0.4", number < 27 ? 0 : 4, 0.2 * fast));
}

// Each has a period of its own, so that there are more blocks than one thread is given.
void AddBeasts(int number, v1::Tick& tick) {
  for (uint64_t i = 0; i < kBeasts && number % 4 == 1; ++i) {
    const uint64_t id = kFirstBeast + i;
    if ((id == 21 && number > 10) || (id == 23 && number > 21)) continue;
    v1::SessionUpdate& update = *tick.add_updates() = FromJson<v1::SessionUpdate>(absl::StrFormat(
        R"({"id": %d, "root": {"translation": {"x": %f, "y": 0.1, "z": %f}}, "targets": {
              "tail": {"space": "CHARACTER", "position": {"x": %f, "y": 1, "z": -0.6}}}})",
        id, 0.3 * static_cast<double>(i) - 1, 0.02 * number, 0.4 * Zigzag(number, 12)));
    if (number > 1) continue;
    v1::Spawn& spawn = *tick.add_spawn();
    spawn.set_id(id);
    spawn.set_rig("beast");
    update.set_update_period(static_cast<uint32_t>(i + 1));
    v1::Target& prey = (*update.mutable_targets())["prey"];
    prey.set_entity("ball");
    prey.mutable_rotation()->set_w(1);
    (*update.mutable_targets())["elbow"].mutable_position()->set_y(3);
  }
}

// They are sent as columns, and the camera takes them from one level of detail to another.
void AddExtras(int number, v1::Tick& tick) {
  if (number % 6 != 1) return;
  std::vector<uint64_t> ids;
  std::vector<double> positions;
  std::vector<float> paces;
  for (uint64_t i = 0; i < kExtras; ++i) {
    if (kFirstExtra + i == 103 && number > 10) continue;
    ids.push_back(kFirstExtra + i);
    positions.insert(positions.end(), {2, 0, 4 + static_cast<double>(i) + 0.03 * number});
    paces.push_back(static_cast<float>(i) / 16);
  }
  v1::Block& block = *tick.add_blocks();
  if (number == 1) {
    block = FromJson<v1::Block>(R"({"spawn": "hero", "shared": {"stand_on_ground": true, "output": {
        "form": "BLOCKS", "bones": "NONE", "checksum": true, "level": true}}})");
  }
  block.set_ids(ToColumn(ids));
  block.set_root_positions(ToColumn(positions));
  v1::Block::Parameters& pace = *block.add_parameters();
  pace.set_name("pace");
  pace.set_values(ToColumn(paces));
}

// Two are sent late roots with their velocities, and one of them then lunges by root motion.
void AddWalkers(int number, v1::Tick& tick) {
  if (number == 1) {
    tick.MergeFrom(FromJson<v1::Tick>(R"({
        "spawn": [{"id": 8, "rig": "walker"}, {"id": 9, "rig": "walker"}], "updates": [
          {"id": 8, "stand_on_ground": true, "output": {"checksum": true, "events": true}},
          {"id": 9, "seed": 4, "update_period": 2,
           "output": {"checksum": true, "events": true, "curves": true}}]})"));
  }
  if (number == 14) {
    *tick.add_updates() = FromJson<v1::SessionUpdate>(
        R"({"id": 9, "velocity": {}, "play": [{"state": "lunge", "fade_seconds": 0.1}]})");
  }
  for (int id = 8; number % 4 == 1 && id <= (number < 14 ? 9 : 8); ++id) {
    *tick.add_updates() = FromJson<v1::SessionUpdate>(absl::StrFormat(
        R"({"id": %d, "root": {"translation": {"x": %f, "z": %f}}, "velocity": {"x": %f, "z": 1.2}})",
        id, id - 9 + 0.001 * number * number, -0.5 + 0.04 * number, 0.05 * number));
  }
}

void AddRays(int number, v1::Tick& tick) {
  if (number < 5 || number % 2 == 1) return;
  tick.MergeFrom(FromJson<v1::Tick>(absl::StrFormat(
      R"({"rays": [
        {"origin": {"x": -3, "y": 1.5, "z": %f}, "direction": {"x": 1}, "tick": %d, "fraction": 0.4, "ignore": [4]},
        {"origin": {"x": 7.9, "y": 4, "z": 1}, "direction": {"y": -1}, "radius": 0.1, "tick": %d, "blocked_by_ground": true},
        {"origin": {"x": 2, "y": 1, "z": 40}, "direction": {"z": -1}, "radius": 0.05, "tick": %d}]})",
      0.04 * (number - 3), number - 3, number - 2, number - 1)));
}

}  // namespace

v1::Scene EverythingScene(const std::string& json) {
  auto scene = FromJson<v1::Scene>(json);
  v1::Rig mannequin = Mannequin();
  auto& clips = *mannequin.mutable_clips();
  clips.erase(std::remove_if(clips.begin(), clips.end(),
                             [](const v1::Clip& clip) { return clip.name() != "walk"; }),
              clips.end());
  scene.mutable_rigs()->at("walker").MergeFrom(mannequin);
  mannequin.MergeFrom(FromJson<v1::Rig>(R"({
      "bones": [{"name": "leftRoll", "parent": "leftLowerArm", "rest": {"translation": {"x": 0.12}}}],
      "twist_bones": [{"bone": "leftRoll"}],
      "mesh_hitboxes": [{"name": "head", "bone": "head", "sphere": {"radius": 0.13}}]})"));
  scene.mutable_rigs()->at("hero").MergeFrom(mannequin);
  return scene;
}

v1::Tick EverythingTick(int number, const v1::Scene& scene, const std::string& saved) {
  const auto event = Events().find(number);
  auto tick = FromJson<v1::Tick>(event == Events().end() ? "{}" : event->second);
  tick.set_dt(number == 10 ? 0 : 1.0 / (24 + number % 13));
  AddMotion(number, tick);
  AddCheat(number, tick);
  AddBeasts(number, tick);
  AddExtras(number, tick);
  AddWalkers(number, tick);
  AddRays(number, tick);
  if (number == 20) {
    v1::SessionUpdate& twin = *tick.add_updates();
    twin.set_id(6);
    twin.set_restore(saved);
  }
  if (number == 25) {
    v1::Rig& beast = (*tick.mutable_rigs())["beast"] = scene.rigs().at("beast");
    beast.mutable_sets(0)->mutable_solvers()->RemoveLast();
    beast.mutable_sets(0)->set_weight(0.9F);
  }
  return tick;
}

}  // namespace sinew::test

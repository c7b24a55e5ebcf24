// How much the engine accepts. Past a limit, the refusal is quick and names it and its flag.
#pragma once

#include <cstdint>

namespace sinew {

struct Limits {
  uint64_t name_bytes = 256;

  // In one rig.
  uint64_t bones = 2048;
  uint64_t sockets = 256;
  uint64_t parameters = 1024;
  uint64_t sets = 64;
  uint64_t solvers_per_set = 64;
  uint64_t processors_per_set = 64;
  uint64_t tags = 1024;
  uint64_t controller_names = 128;  // In each list, and abilities in a test. It cannot be raised.
  uint64_t conditions = 1024;       // The nodes of all its trees.
  uint64_t condition_depth = 16;
  uint64_t slots = 1024;
  uint64_t modifiers_per_slot = 8;
  uint64_t iterations = 1000;
  uint64_t restarts = 250;      // Of one chain.
  uint64_t chain_joints = 256;  // Of one chain, look-at, aim or whole body.
  uint64_t chain_tips = 64;
  uint64_t effectors = 32;    // Of one whole body.
  uint64_t legs = 256;        // That are grounded, over all its solvers.
  uint64_t twist_bones = 16;  // Of one limb.
  // Over all its solvers: joints times iterations, plus the depth of each tip.
  uint64_t joint_sweeps = 100'000;
  uint64_t clips = 1024;
  uint64_t clip_keys = 16'000'000;  // Over all its clips.
  uint64_t states = 1024;
  uint64_t transitions = 4096;  // With their conditions.
  uint64_t blend_points = 32;   // Of one state. It cannot be raised.
  uint64_t layers = 16;
  uint64_t skin_bones = 8192;  // Over all its skins.
  uint64_t hitboxes = 256;

  // In one scene.
  uint64_t rigs = 256;
  uint64_t sessions = 1'000'000;
  uint64_t entities = 1'000'000;
  uint64_t vectors = 1024;
  uint64_t observers = 256;
  uint64_t update_period = 64;
  uint64_t history_ticks = 256;
  uint64_t history_bytes = uint64_t{1} << 30;
  uint64_t rays = 10'000;             // In one tick or one request.
  uint64_t ray_sessions = 256;        // That one ray ignores, or shows.
  uint64_t shown_hitboxes = 100'000;  // Over the rays of one tick or one request.
  uint64_t ray_work = 50'000'000;  // Boxes, hitboxes and ground that those rays are tested against.
  uint64_t ground_pieces = 1024;
  uint64_t ground_triangles = 4'000'000;     // A cell of a height field is two.
  uint64_t scene_bytes = uint64_t{4} << 30;  // The sessions' columns, with their empty lanes.
  uint64_t frame_bytes = uint64_t{1} << 30;  // An estimate of the results of one tick, in memory.
  uint64_t tick_work = 10'000'000'000;  // Lanes times Rig::work. It bounds a tick's updates too.

  // Listed for one rig or one frame. One more says how many were left out.
  uint64_t problems = 10'000;
  uint64_t violations = 10'000;
};

}  // namespace sinew

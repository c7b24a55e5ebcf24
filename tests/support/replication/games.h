// Scenes for replication to carry, with the ticks that play them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sinew/engine/geometry.h"
#include "sinew/v1/scene.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::test {

struct Game {
  v1::Scene scene;  // Its one rig is called "body", and its sessions count from 1.
  int characters = 0;
  std::function<v1::Tick(int index)> tick;  // From 0, in order.
};

// Rigs that move by their parameter "speed", and aim a weapon. The first needs its file.
std::optional<v1::Rig> QuaterniusShooter();
v1::Rig MannequinShooter();

struct Arena {
  Vec3d centre;
  Vec3d root_scale = {1, 1, 1};
  double metres_per_unit = 1;
};

// Each runs a winding path at 1 to 6 m/s, and swings its aim about, with new turns twice a second.
Game Shooters(const v1::Rig& rig, int count, const Arena& arena = {});
// Each plays another of the rig's clips.
Game Players(const v1::Rig& rig, int count, const Arena& arena = {});
// Ten of ACCAD's captures of walking, running and turning, streamed as poses, in centimetres.
std::optional<Game> Captures();
// They stroll in circles by a locomotion state, all over a square of 100 m about the origin.
Game Walkers(const v1::Rig& rig, int count);

}  // namespace sinew::test

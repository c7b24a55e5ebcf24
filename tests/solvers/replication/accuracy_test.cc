// What arrives is within the tolerance, in few bytes, on any body in any place.
#include <gtest/gtest.h>

#include "sinew/importers/mannequin.h"
#include "sinew/importers/rig.h"
#include "tests/support/messages.h"
#include "tests/support/paths.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/games.h"

namespace sinew::test {
namespace {

// Returns the bytes for each character in a packet.
double PlayWithin(double tolerance, const Game& game, int ticks = 150) {
  Broadcast broadcast(game.scene, {.source = {tolerance}});
  for (int i = 0; i < ticks; ++i) broadcast.Step(game.tick(i));
  EXPECT_LE(broadcast.worst_error, tolerance);
  EXPECT_GT(broadcast.poses_judged, game.characters * ticks / 4);
  return static_cast<double>(broadcast.bytes_sent) /
         static_cast<double>(broadcast.packets.size() * game.characters);
}

TEST(ReplicationAccuracyTest, TenShootersTakeAtMost100BytesEachWithinACentimetre) {
  EXPECT_LE(PlayWithin(0.01, Shooters(MannequinShooter(), 10)), 100);
  std::optional<v1::Rig> rig = QuaterniusShooter();
  if (!rig) GTEST_SKIP() << "no Quaternius library";
  EXPECT_LE(PlayWithin(0.01, Shooters(*rig, 10), 300), 100);
  rig->mutable_animator()->clear_layers();  // Its arms and fingers then move with its gait too.
  EXPECT_LE(PlayWithin(0.01, Shooters(*rig, 10), 300), 100);
}

TEST(ReplicationAccuracyTest, SoDoesCapturedMotionInCentimetres) {
  const std::optional<Game> game = Captures();
  if (!game) GTEST_SKIP() << "no captures";
  EXPECT_LE(PlayWithin(0.01, *game), 100);
}

TEST(ReplicationAccuracyTest, HoldsOnPublicBodiesWithTheirOwnClips) {
  const std::pair<const char*, double> files[] = {{"Fox.glb", 0.01},
                                                  {"Rogue.glb", 1},
                                                  {"CesiumMan.glb", 1},
                                                  {"InterpolationTest.glb", 1},
                                                  {"fbx/maya_kenney_character_7700_binary.fbx", 1},
                                                  {"131_03.bvh", 0.0564}};
  for (const auto& [name, metres_per_unit] : files) {
    SCOPED_TRACE(name);
    if (!std::filesystem::exists(AssetPath(name))) GTEST_SKIP() << "no " << name;
    const v1::Rig rig = Must(ReadRig(AssetPath(name), {.max_triangles = 0})).rig;
    EXPECT_LE(PlayWithin(0.01, Players(rig, 4, {.metres_per_unit = metres_per_unit})), 150);
  }
}

TEST(ReplicationAccuracyTest, HoldsFarFromTheOriginAndUnderAnyScaleOfRoot) {
  const double plain = PlayWithin(0.01, Players(Mannequin(), 5));
  EXPECT_LE(PlayWithin(0.01, Players(Mannequin(), 5, {.centre = {9e11, -1e6, 3e9}})), plain + 3);
  for (const Vec3d& scale : {Vec3d{40, 40, 40}, {-1, 1, 1}, {0.2, 7, 1}, {0, 0, 0}}) {
    PlayWithin(0.01, Players(Mannequin(), 5, {.root_scale = scale}));
  }
}

TEST(ReplicationAccuracyTest, ABodyInCentimetresUnderASmallRootCostsNoMore) {
  const v1::Rig large = Must(ReadRig("builtin:mannequin", {.scale = 100})).rig;
  EXPECT_LE(PlayWithin(0.01, Players(large, 5, {.root_scale = {0.01, 0.01, 0.01}})),
            PlayWithin(0.01, Players(Mannequin(), 5)) + 8);
}

TEST(ReplicationAccuracyTest, HoldsWhenBonesAreStretchedFarPastTheirRest) {
  Game game = Players(Mannequin(), 1);
  game.tick = [plain = game.tick](int index) {
    v1::Tick tick = plain(index);
    v1::SessionUpdate& update = *tick.mutable_updates(0);
    auto& bones = *update.mutable_pose()->mutable_named();
    bones["leftHand"].mutable_translation()->set_x(0.5 * index);
    bones["spine"] = FromJson<v1::Transform>(R"({"scale": {"x": 3, "y": 0.5, "z": 9}})");
    update.set_pose_weight(0.6F);
    return tick;
  };
  PlayWithin(0.01, game);
}

TEST(ReplicationAccuracyTest, AFinerToleranceCostsMoreBytes) {
  const Game game = Players(Mannequin(), 3);
  EXPECT_GT(PlayWithin(1e-4, game), PlayWithin(0.05, game) + 20);
}

TEST(ReplicationAccuracyTest, ACharacterThatIsStillTakesUnderFiveBytes) {
  const auto last_packet = [](int characters) {
    const Game game = Shooters(MannequinShooter(), characters);
    Broadcast broadcast(game.scene, {.judged = false});
    for (int i = 0; i < 30; ++i) broadcast.Step(game.tick(i));
    const v1::Tick pause = FromJson<v1::Tick>(R"({"dt": 0})");
    for (int i = 0; i < 90; ++i) broadcast.Step(pause);
    return broadcast.packets.back().size();
  };
  EXPECT_LT(last_packet(1) - last_packet(0), 5);
  EXPECT_LT(last_packet(10), 10 * 5);
}

}  // namespace
}  // namespace sinew::test

#include "tests/server_fixture/fixture.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using RaycastCallTest = ServerTest;

TEST_F(RaycastCallTest, GivesTheEmbeddedBitsAndTakesNothingOver) {
  std::vector<v1::Tick> ticks = Script("a", 6);
  v1::Scene& description = *ticks[0].mutable_open();
  description.mutable_history()->set_ticks(3);
  v1::Rig& rig = description.mutable_rigs()->at("arm");
  v1::Hitbox& hitbox = *rig.mutable_hitboxes()->add_shapes();
  hitbox.set_bone(rig.bones(rig.bones_size() - 1).name());
  hitbox.mutable_sphere()->set_radius(2);
  const auto request = FromJson<v1::RaycastRequest>(R"({"id": "a", "rays": [
      {"origin": {"z": 9}, "direction": {"z": -1}, "show_hit": true},
      {"origin": {"z": 9}, "direction": {"z": -1}, "tick": 2, "fraction": 0.3, "radius": 0.1}]})");

  const auto embedded = MakeScene(description);
  TickStream stream = client().OpenStream();
  for (v1::Tick& tick : ticks) {
    *tick.mutable_rays() = request.rays();
    const v1::Frame frame = Must(stream.Step(tick));
    EXPECT_TRUE(Bits(frame) == Bits(Step(*embedded, tick)));
    const v1::RaycastResponse response = Must(client().Raycast(request));
    EXPECT_TRUE(Bits(response) == Bits(Must(embedded->Raycast(request))));
    EXPECT_TRUE(Bits(response.rays(1)) == Bits(frame.rays(1)));
    EXPECT_EQ(response.rays(0).outcome(), v1::RayResult::HITBOX);
    const bool held = frame.number() >= 3 && frame.number() <= 5;
    EXPECT_EQ(response.rays(1).outcome(), held ? v1::RayResult::HITBOX : v1::RayResult::REFUSED);
  }
  EXPECT_THAT(stream.Close(), Succeeds());
}

TEST_F(RaycastCallTest, RefusesAnUnknownSceneAndTooManyRays) {
  options.engine_limits.rays = 1;
  const auto request = FromJson<v1::RaycastRequest>(R"({"id": "a", "rays": [{}, {}]})");
  EXPECT_THAT(client().Raycast(request), Fails(kNotFound, "unknown-scene", ""));
  Must(client().Step(OpeningTick("a")));
  EXPECT_THAT(client().Raycast(request), Fails(kInvalidArgument, "limit-exceeded", "`rays`"));
}

}  // namespace
}  // namespace sinew::test

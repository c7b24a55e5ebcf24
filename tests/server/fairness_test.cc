// One tenant's work is not another's wait. Each hog's work would take minutes, so no time is judged.
#include "sinew/importers/mannequin.h"
#include "tests/server_fixture/fleet.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace fairness_test {

constexpr char kHog[] = "secret-of-the-greedy-tenant";
constexpr char kOther[] = "secret-of-the-modest-tenant";

v1::Tick OpeningOnAPile(const std::string& id, const v1::Rig& rig) {
  v1::Tick tick;
  v1::Scene& scene = *tick.mutable_open();
  scene = FromJson<v1::Scene>(R"({"output": {"bones": "NONE", "form": "BLOCKS"},
      "ground": {"meshes": [{"name": "pile", "vertices": [-5, 0, -5, 5, 0, -5, 0, 0, 5]}]}})");
  scene.set_id(id);
  (*scene.mutable_rigs())["arm"] = rig;
  for (int i = 0; i < 3 * 50'000; ++i) scene.mutable_ground()->mutable_meshes(0)->add_triangles(i % 3);
  return tick;
}

v1::Tick Spawning(const std::string& id, uint64_t sessions) {
  v1::Tick tick = OpeningTick(id, sessions);
  tick.clear_open();
  tick.clear_number();
  tick.set_scene(id);
  return tick;
}

absl::Status StandOnAPile(const Client& client, const std::string& id) {
  v1::Rig rig = Mannequin();
  rig.add_sets()->add_solvers()->mutable_humanoid()->mutable_grounding();
  Must(client.Step(OpeningOnAPile(id, rig)));
  return client.Step(Spawning(id, kSanitized ? 1000 : 20'000)).status();
}

absl::Status ShootAtAPile(const Client& client, const std::string& id) {
  Must(client.Step(OpeningOnAPile(id, Mannequin())));
  v1::RaycastRequest request;
  request.set_id(id);
  const auto ray =
      FromJson<v1::Ray>(R"({"origin": {"y": 1}, "direction": {"y": -1}, "blocked_by_ground": true})");
  for (int i = 0; i < 10'000; ++i) *request.add_rays() = ray;
  return client.Raycast(request).status();
}

class FairnessTest : public testing::TestWithParam<decltype(&StandOnAPile)> {
 protected:
  Workspace files;
  // With the limits on work out of the way.
  Sinewd server{{"--tokens",
                 files.Write("tokens", std::string(kHog) + " hog read-write\n" + kOther +
                                           " other read-write\n"),
                 "--max-tick-work", "1000000000000000", "--max-ray-work", "1000000000000000"}};
};

INSTANTIATE_TEST_SUITE_P(, FairnessTest, testing::Values(StandOnAPile, ShootAtAPile),
                         [](const auto& test) { return test.index == 0 ? "Feet" : "Rays"; });

TEST_P(FairnessTest, LongWorkIsSharedCountedAndEndsWithItsScene) {
  const Client hog = server.client(kHog);
  const std::array<std::string, 3> ids = {"a", "b", "c"};  // More than there are threads.
  std::vector<std::future<absl::Status>> work;
  work.reserve(ids.size());
  for (const std::string& id : ids) work.push_back(std::async(std::launch::async, GetParam(), hog, id));
  EXPECT_TRUE(Eventually([&] {
    return server.Metric("sinew_ticks_total") == 3 && server.Metric("sinew_tick_load") > 0.5;
  }));

  ExpectToStep(server.client(kOther), Script("match", 10), 1, 10);
  ExpectToStep(server.client(kOther), Script("crowd", 3, 3000), 1, 3);
  for (size_t i = 0; i < ids.size(); ++i) {
    EXPECT_EQ(work[i].wait_for(std::chrono::seconds(0)), std::future_status::timeout);
    EXPECT_THAT(hog.DeleteScene(ids[i]), Succeeds());
    EXPECT_THAT(work[i].get(), Fails(kNotFound, "scene-deleted", ""));
  }
  EXPECT_TRUE(Eventually([&] { return server.Metric("sinew_tick_load") < 0.2; }));
}

}  // namespace fairness_test
}  // namespace sinew::test

// Roots that move on by their velocity, and how they take corrections.

#include "tests/support/crowd.h"
#include "tests/support/dancer.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::ElementsAre;

constexpr double kTick = 1.0 / 30;

Vector3d PlaceOf(const v1::SessionResult& result) {
  const v1::Vec3& at = result.root().translation();
  return {at.x(), at.y(), at.z()};
}

double YawOf(const v1::SessionResult& result) {
  const v1::Quat& q = result.root().rotation();
  return 2 * std::atan2(q.y(), q.w()) * 180 / std::numbers::pi;
}

std::string Going(const Vector3d& place, const Vector3d& velocity, double yaw = 0,
                  const std::string& more = "") {
  return absl::StrCat(R"({"root": {"translation": )", Json(place), R"(, "rotation": )",
                      Json(Turn(yaw, Vector3d::UnitY())), R"(}, "velocity": )", Json(velocity),
                      more, "}");
}

TEST(VelocityTest, ARootMovesOnOnlyOnTicksThatGiveNone) {
  Puppet puppet(Dancer());
  EXPECT_FALSE(puppet.Update(R"({"root": {}})").result().has_root());
  EXPECT_THAT(PlaceOf(puppet.Update(Going({1, 0, 0}, {0, 0, 2}), 0.5).result()), IsAt(1, 0, 0, 0));
  EXPECT_THAT(PlaceOf(puppet.Update("{}", 0.5).result()), IsAt(1, 0, 1, 0));
  EXPECT_THAT(PlaceOf(puppet.Update(R"({"velocity": {"y": 4}})", 0.25).result()), IsAt(1, 1, 1, 0));
  EXPECT_THAT(PlaceOf(puppet.Update(R"({"velocity": {}})", 9).result()), IsAt(1, 1, 1, 0));
}

TEST(VelocityTest, RootsThatAgreeWithItOrComeOnEveryTickAreExact) {
  Puppet sparse(Dancer());
  Puppet dense(Dancer());
  const Vector3d velocity(0.75, 0, 1.1);
  for (int i = 0; i < 30; ++i) {
    const Vector3d place = velocity * i * kTick;
    sparse.Update(i % 3 == 0 ? Going(place, velocity) : "{}", kTick);
    EXPECT_THAT(PlaceOf(sparse.result()), IsNear(place, 1e-6)) << i;
    dense.Update(Going(place, -velocity, i), kTick);
    EXPECT_THAT(PlaceOf(dense.result()), IsNear(place, 1e-12)) << i;
    EXPECT_NEAR(YawOf(dense.result()), i, 1e-4);
  }
}

TEST(VelocityTest, ALateCorrectionIsEasedAway) {
  Puppet puppet(Dancer());
  puppet.Update(Going({0, 0, 0}, {0, 0, 1}), kTick).Update("{}", kTick).Update("{}", kTick);
  double aside = 0;
  double step = 0;
  for (int i = 3; i < 60; ++i) {
    puppet.Update(i == 3 ? Going({0.5, 0, 3 * kTick}, {0, 0, 1}) : "{}", kTick);
    const Vector3d place = PlaceOf(puppet.result());
    EXPECT_NEAR(place.z(), i * kTick, 1e-6);
    EXPECT_THAT(place.x() - aside, testing::AllOf(testing::Ge(0), testing::Lt(0.065))) << i;
    EXPECT_LT(std::abs(place.x() - aside - step), 0.03) << i;
    step = place.x() - std::exchange(aside, place.x());
  }
  EXPECT_EQ(aside, 0.5);
}

TEST(VelocityTest, ASimulatorsStepsOfVelocityAreSmoothed) {
  Puppet puppet(Dancer());
  std::vector<double> path;
  double x = 0;
  for (int i = 0; i < 45; ++i) {
    const double speed = 2.0 * i * kTick;
    if (i % 3 == 0) x += speed * 3 * kTick;
    puppet.Update(i % 3 == 0 ? Going({x, 0, 0}, {speed, 0, 0}) : "{}", kTick);
    path.push_back(PlaceOf(puppet.result()).x());
    if (i % 3 == 0) {
      EXPECT_NEAR(path.back(), x, 0.06);
    }
  }
  // Each step of 0.2 m/s, taken at once, would be 6.7 mm.
  for (size_t i = 2; i < path.size(); ++i)
    EXPECT_LT(path[i] - 2 * path[i - 1] + path[i - 2], 0.0045) << i;
}

TEST(VelocityTest, SparseTurnsAreSpreadOverTheirGaps) {
  Puppet puppet(Dancer());
  for (int i = 0; i < 20; ++i) {
    puppet.Update(i % 3 == 0 ? Going({0, 0, 0}, {0, 0, 0}, 2 * i) : "{}", kTick);
    EXPECT_NEAR(YawOf(puppet.result()), std::max(2 * (i - 2), 0), 0.01) << i;
  }
}

TEST(VelocityTest, ATeleportOrAFarRootCuts) {
  for (const auto& [x, more] : {std::pair(0.5, R"(, "teleport": true)"), std::pair(50.0, "")}) {
    Puppet puppet(Dancer());
    puppet.Update(Going({0, 0, 0}, {0, 0, 1})).Update("{}");
    puppet.Update(Going({0.1, 0, 0}, {0, 0, 1})).Update("{}");
    puppet.Update(Going({x, 0, 0}, {0, 0, 1}, 90, more));
    EXPECT_THAT(PlaceOf(puppet.result()), IsAt(x, 0, 0, 0));
    EXPECT_NEAR(YawOf(puppet.result()), 90, 1e-4);
  }
}

TEST(VelocityTest, ARiderMovesInTheFrameOfItsEntity) {
  Puppet puppet(Dancer());
  puppet.Tick(
      absl::StrCat(R"({"dt": 1, "entities": {"deck": {"translation": {"y": 5}, "rotation": )",
                   Json(Turn(90, Vector3d::UnitY())), R"(}},
      "updates": [{"id": 1, "root_entity": "deck", "velocity": {"z": 2}}]})"));
  EXPECT_THAT(PlaceOf(puppet.result()), IsAt(2, 5, 0));
}

TEST(VelocityTest, BlocksGiveTheSameRootsAtAnyPeriodAndAcrossASnapshot) {
  Troupe troupe(Dancer(), R"({"output": {"form": "BLOCKS"}})", 1);
  troupe.Tick(R"({"dt": 0, "updates": [{"id": 1, "update_period": 4}]})");
  Puppet puppet(Dancer());
  int results = 0;
  for (int i = 0; i < 40; ++i) {
    const double x = 0.01 * i * i * kTick;
    v1::Tick tick;
    tick.set_dt(kTick);
    if (i % 5 == 0) {
      v1::Block& block = *tick.add_blocks();
      block.set_ids(BytesOf<uint64_t>({1}));
      block.set_root_positions(BytesOf<double>({x, 0, 0}));
      block.set_velocities(BytesOf<float>({1, 0, 0}));
    }
    const v1::Frame frame = troupe.Tick(tick);
    troupe.scene = Scene::Restore(troupe.scene->Snapshot().value()).value();
    puppet.Update(i % 5 == 0 ? Going({x, 0, 0}, {1, 0, 0}) : "{}", kTick);
    for (const v1::ResultBlock& block : frame.blocks()) {
      EXPECT_NEAR(NumbersOf<double>(block.root_positions())[0], PlaceOf(puppet.result()).x(), 1e-7);
      EXPECT_THAT(NumbersOf<float>(block.root_rotations()), ElementsAre(0, 0, 0, 1));
      ++results;
    }
  }
  EXPECT_EQ(results, 10);
}

TEST(VelocityTest, ABadOneIsRefusedAndAHugeOneStaysInTheWorld) {
  Puppet puppet(Dancer());
  puppet.Tick(R"({"updates": [{"id": 1, "velocity": {"x": "NaN"}}]})");
  ASSERT_EQ(puppet.frame().problems_size(), 1);
  EXPECT_THAT(puppet.frame().problems(0).path(), testing::StartsWith("updates[0].velocity"));
  EXPECT_THAT(PlaceOf(puppet.Update(R"({"velocity": {"x": -1e11}})", 1e6).result()),
              IsAt(-1e12, 0, 0));
}

TEST(VelocityTest, ItGivesTheSameBitsEverywhere) {
  ExpectSameBitsEverywhere(Dancer(), [](std::mt19937& random, int /*tick*/) {
    const auto any = [&] { return Vector3d(Uniform(random, -1, 1), 0, Uniform(random, -1, 1)); };
    const Vector3d place = any();
    const Vector3d velocity = any();
    const double yaw = Uniform(random, -180, 180);
    return FromJson<v1::SessionUpdate>(Chance(random, 0.4) ? Going(place, velocity, yaw) : "{}");
  });
}

}  // namespace
}  // namespace sinew::test

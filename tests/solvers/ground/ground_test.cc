#include "solvers/ground/ground.h"

#include <cstring>

#include "tests/support/crowd.h"
#include "tests/support/figures.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

struct Terrain {
  explicit Terrain(const v1::Ground& message) { ground.Set(message, Path(), problems); }

  std::optional<RayHit> Down(double x, double z) const {
    return ground.Cast({{x, 0, z}, {0, -1, 0}, -100, 100});
  }

  Anchors anchors;
  Limits limits;
  Problems problems{100};
  Ground ground{anchors, limits, {0, 1, 0}, 1};
};

v1::Ground RoughField(double far) {
  auto ground = FromJson<v1::Ground>(
      R"({"height_fields": [{"columns": 9, "column_step": {"x": 0.3}, "row_step": {"z": 0.7}}]})");
  v1::Ground::HeightField& field = *ground.mutable_height_fields(0);
  *field.mutable_origin() = ToMessage(Eigen::Vector3d(far, 0, far));
  std::mt19937 random(1);
  for (int i = 0; i < 81; ++i) field.add_heights(static_cast<float>(Uniform(random, -1, 1)));
  return ground;
}

TEST(GroundTest, RaysOnEdgesAndCornersNeverFallThroughNearOrFar) {
  for (const double far : {0.0, 1e5}) {
    const v1::Ground message = RoughField(far);
    const Terrain terrain(message);
    const auto sample = [&](int column, int row) -> double {
      return message.height_fields(0).heights(row * 9 + column);
    };
    // Halves of cells: every corner, and the middle of every edge and diagonal.
    for (int i = 0; i <= 16; ++i) {
      for (int j = 0; j <= 16; ++j) {
        const std::optional<RayHit> hit = terrain.Down(far + i * 0.15, far + j * 0.35);
        ASSERT_TRUE(hit) << i << ", " << j;
        EXPECT_NEAR(-hit->t, (sample(i / 2, j / 2) + sample((i + 1) / 2, (j + 1) / 2)) / 2, 1e-8);
      }
    }
    EXPECT_FALSE(terrain.Down(far - 0.001, far));
  }
}

TEST(GroundTest, TheIndexFindsWhatTryingEveryTriangleFinds) {
  std::mt19937 random(2);
  const auto point = [&] {
    return Vec3f{static_cast<float>(Uniform(random, -5, 5)),
                 static_cast<float>(Uniform(random, -5, 5)),
                 static_cast<float>(Uniform(random, -5, 5))}
        .As<double>();
  };
  v1::Ground message;
  v1::Ground::Mesh& mesh = *message.add_meshes();
  std::vector<Triangle3d> triangles(60);
  for (Triangle3d& triangle : triangles) {
    for (Vec3d& corner : triangle) {
      corner = point();
      mesh.add_triangles(static_cast<uint32_t>(mesh.triangles_size()));
      for (const double part : {corner.x, corner.y, corner.z})
        mesh.add_vertices(static_cast<float>(part));
    }
  }
  const Terrain terrain(message);
  for (const Triangle3d& aimed_at : triangles) {
    const Vec3d origin = point() * 3;
    const Ray ray = {origin, Normalized(aimed_at[0] - origin), 0, 100};
    double first = ray.far;
    for (const Triangle3d& triangle : triangles) {
      first = std::min(first, TriangleTest(ray).Hit(triangle).value_or(RayHit{ray.far}).t);
    }
    ASSERT_LT(first, ray.far);
    EXPECT_NEAR(terrain.ground.Cast(ray).value().t, first, 1e-9);
  }
}

TEST(GroundTest, ARayOnARidgeTakesTheLowerNumberedTriangle) {
  for (const bool left_first : {true, false}) {
    const Terrain terrain(FromJson<v1::Ground>(
        std::string(R"({"meshes": [{"vertices": [0,1,-1, 0,1,1, -1,0,0, 1,0,0], "triangles": )") +
        (left_first ? "[0,1,2, 0,1,3]}]}" : "[0,1,3, 0,1,2]}]}")));
    EXPECT_EQ(terrain.Down(0, 0).value().normal.x < 0, left_first);
  }
}

TEST(GroundTest, BrokenPiecesAreRefusedByPathAndChangeNothing) {
  Puppet puppet(GroundedFigure(R"({"half_life_seconds": 0})"));
  puppet.Tick(R"({"ground": {"planes": [{"name": "a", "point": {"y": 0.1}}]}})");
  puppet.Tick(R"({"remove_ground": ["b"], "ground": {
      "planes": [{"name": "a", "normal": {}}, {"name": "a"}],
      "meshes": [{}, {"vertices": [0,0,0, 1], "triangles": [0,0,0]},
                 {"vertices": [0,"NaN",0], "triangles": [0,0,1]}],
      "height_fields": [{"columns": 1}, {"columns": 2, "heights": [0,0,0]},
                        {"columns": 2, "heights": [0,0,0,0], "row_step": {"x": 2}}]}})");
  EXPECT_THAT(
      Places(puppet.frame().problems()),
      ElementsAre("unknown-ground @ remove_ground[0]", "zero-length @ ground.planes[0].normal",
                  "duplicate @ ground.planes[1].name", "missing @ ground.meshes[0].vertices",
                  "missing @ ground.meshes[0].triangles",
                  "wrong-length @ ground.meshes[1].vertices",
                  "not-finite @ ground.meshes[2].vertices[1]",
                  "out-of-range @ ground.meshes[2].triangles[2]",
                  "out-of-range @ ground.height_fields[0].columns",
                  "wrong-length @ ground.height_fields[1].heights",
                  "zero-length @ ground.height_fields[2].row_step"));
  EXPECT_NEAR(puppet.Position("leftFoot").y(), 0.18, 1e-5);
}

TEST(GroundTest, TheTriangleLimitCountsWhatIsThereNow) {
  SceneOptions options;
  options.limits.ground_triangles = 4;
  Puppet puppet(GroundedFigure(), options);
  EXPECT_EQ(puppet.Tick(StepTick(0, 1)).Tick(StepTick(0, 2)).frame().problems_size(), 0);
  const std::string more = R"("ground": {"meshes": [)" + Slab(0, 0, 1, 0, 1) + "]}}";
  EXPECT_THAT(Places(puppet.Tick("{" + more).frame().problems()),
              ElementsAre("limit-exceeded @ ground.meshes[0]"));
  EXPECT_EQ(puppet.Tick(R"({"remove_ground": ["step"], )" + more).frame().problems_size(), 0);
}

TEST(GroundTest, PiecesAreReplacedAndRemovedByName) {
  const auto scene = MakeScene(FromJson<v1::Scene>(R"({"ground": {"planes": [{"name": "a"}]}})"));
  Step(*scene, R"({"ground": {"meshes": [)" + Slab(1, 0, 1, 0, 1, "a") + "]}}");
  EXPECT_EQ(scene->Describe().ground().planes_size(), 0);
  EXPECT_EQ(scene->Describe().ground().meshes_size(), 1);
  Step(*scene, R"({"remove_ground": ["a"]})");
  EXPECT_FALSE(scene->Describe().has_ground());
}

TEST(StandingTest, ARootStartsOnTopAndPassesUnderBridges) {
  Puppet puppet(Figure());
  puppet.Tick(R"({"ground": {"planes": [{"point": {"y": 7}}], "meshes": [)" +
              Slab(7.5, -1, 1, 1, 2) + "," + Slab(11, -1, 1, 3, 4) + "]}}");
  const auto height = [&] { return puppet.result().root().translation().y(); };
  EXPECT_FALSE(puppet.result().has_root());
  puppet.Update(R"({"stand_on_ground": true})");
  EXPECT_EQ(height(), 7);
  puppet.Update(RootAt({0, 0, 1.5}));
  EXPECT_EQ(height(), 7.5);
  puppet.Update(RootAt({0, 0, 3.5}));
  EXPECT_EQ(height(), 7);
  puppet.Update(R"({"teleport": true})");
  EXPECT_EQ(height(), 11);
  puppet.Update(R"({"teleport": true, "stand_ray_up": 9})");
  EXPECT_EQ(height(), 7);
  EXPECT_FALSE(puppet.Update(R"({"stand_on_ground": false})").result().has_root());
}

template <typename Value>
std::string BytesOf(const Value* values, size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(Value)};
}

TEST(StandingTest, BlocksMeanTheSameAsReadableUpdatesAndResults) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] = GroundedFigure();
  const auto readable = MakeScene(description);
  description.mutable_output()->set_form(v1::Output::BLOCKS);
  const auto columns = MakeScene(description);
  const std::string start = R"({"spawn": [{"id": 1, "rig": "rig"}, {"id": 2, "rig": "rig"}],
                                "ground": {"planes": [{"point": {"y": 0.2}}]}})";
  Step(*readable, start);
  EXPECT_TRUE(Step(*columns, start).blocks(0).root_positions().empty());

  const v1::Frame frame = Step(*readable, R"({"updates": [
      {"id": 1, "ground_hits": {"leftFoot": {"point": {"y": -0.1}, "normal": {"y": 1, "z": 0.25}}},
       "stand_on_ground": true},
      {"id": 2, "ground_hits": {"leftFoot": {"miss": true}}}]})");
  const uint64_t ids[] = {1, 2};
  const double points[] = {0, -0.1, 0, 0, 0, 0};
  const float normals[] = {0, 1, 0.25, 0, 0, 0};
  v1::Tick tick;
  v1::Block& block = *tick.add_blocks();
  block.set_ids(BytesOf(ids, 2));
  block.set_stand_on_ground(BytesOf("\1", 2));
  v1::Block::GroundHits& hits = *block.add_ground_hits();
  hits.set_foot("leftFoot");
  hits.set_points(BytesOf(points, 6));
  hits.set_normals(BytesOf(normals, 6));
  hits.set_found(BytesOf("\1", 2));
  const v1::ResultBlock result = Step(*columns, tick).blocks(0);

  std::string rotations;
  std::string translations;
  for (const v1::SessionResult& session : frame.sessions()) {
    const v1::Pose& pose = session.pose();
    ASSERT_EQ(pose.translations_size(), 3 * pose.bones_size());
    rotations += BytesOf(pose.rotations().data(), pose.rotations().size());
    translations += BytesOf(pose.translations().data(), pose.translations().size());
  }
  const double roots[] = {0, 0.2, 0, 0, 0, 0};
  EXPECT_EQ(result.rotations(), rotations);
  EXPECT_EQ(result.translations(), translations);
  EXPECT_EQ(result.root_positions(), BytesOf(roots, 6));
  EXPECT_LT(frame.sessions(0).pose().translations(1), 0.98);
  EXPECT_EQ(Bits(readable->Inspect({}).value()), Bits(frame));
}

}  // namespace
}  // namespace sinew::test

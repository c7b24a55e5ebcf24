// What the rays stand on: sweeps against the ground, and the tree of boxes.
#include "solvers/ground/sweep.h"

#include <numeric>

#include "solvers/ground/ground.h"
#include "solvers/history/linear_bvh.h"
#include "tests/support/crowd.h"
#include "tests/support/puppet.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

Vec3d AnyPoint(std::mt19937& random, double size) {
  return {Uniform(random, -size, size), Uniform(random, -size, size), Uniform(random, -size, size)};
}

// By a search over the triangle's points, in which the distance is convex.
double DistanceToTriangle(const Vec3d& point, const Triangle3d& corners) {
  const auto least = [](const auto& distance_at) {
    double low = 0;
    double high = 1;
    for (int i = 0; i < 22; ++i) {
      const double middle = (low + high) / 2;
      (distance_at(middle - 1e-7) < distance_at(middle + 1e-7) ? high : low) = middle;
    }
    return distance_at(low);
  };
  const Vec3d side = corners[1] - corners[0];
  const Vec3d base = corners[2] - corners[1];
  return least([&](double u) {
    const Vec3d start = corners[0] + side * u;
    const double v = std::clamp(Dot(point - start, base) / Dot(base, base), 0.0, u);
    return Length(start + base * v - point);
  });
}

TEST(SweepTest, ASphereStopsWhereItFirstTouchesATriangle) {
  std::mt19937 random(1);
  int hits = 0;
  for (int i = 0; i < 300; ++i) {
    const Triangle3d corners = {AnyPoint(random, 1), AnyPoint(random, 1), AnyPoint(random, 1)};
    const Vec3d origin = AnyPoint(random, 2);
    const Ray ray = {origin, Normalized(AnyPoint(random, 0.7) - origin), 0, 6};
    const double radius = Uniform(random, 0.01, 0.6);
    const std::optional<RayHit> hit = SweepAtTriangle(ray, radius, corners);
    if (hit && hit->t == 0) {
      EXPECT_LE(DistanceToTriangle(origin, corners), radius + 1e-5);
      continue;
    }
    for (int step = 0; step < 30; ++step) {
      const double t = (hit ? hit->t : ray.far) * step / 30;
      ASSERT_GT(DistanceToTriangle(ray.At(t), corners), radius - 1e-5) << i;
    }
    if (!hit) continue;
    ++hits;
    EXPECT_NEAR(DistanceToTriangle(ray.At(hit->t), corners), radius, 1e-5);
    EXPECT_LT(DistanceToTriangle(ray.At(hit->t) - Normalized(hit->normal) * radius, corners), 1e-5);
  }
  EXPECT_GT(hits, 100);
}

TEST(SweepTest, TheIndexFindsWhatTryingEveryTriangleFindsOnAScaledPlatform) {
  std::mt19937 random(2);
  const Transformd frame = {{1e6, 3, -2}, {0, 0.6, 0, 0.8}, {2, -0.5, 1}};
  v1::Ground message;
  v1::Ground::Mesh& mesh = *message.add_meshes();
  mesh.set_entity("raft");
  mesh.mutable_origin()->set_y(1);
  std::vector<Triangle3d> triangles(400);
  for (Triangle3d& corners : triangles) {
    const Vec3d centre = AnyPoint(random, 8);
    for (Vec3d& corner : corners) {
      const Vec3f vertex = (centre + AnyPoint(random, 0.5)).As<float>();
      for (const float number : {vertex.x, vertex.y, vertex.z}) mesh.add_vertices(number);
      mesh.add_triangles(static_cast<uint32_t>(mesh.triangles_size()));
      corner = Apply(frame, vertex.As<double>() + Vec3d{0, 1, 0});
    }
  }
  const Anchors anchors;
  const Limits limits;
  Problems problems(1);
  Ground ground(anchors, limits, {0, 1, 0}, 1);
  ground.Set(message, Path(), problems);

  int hits = 0;
  for (int i = 0; i < 300; ++i) {
    const Vec3d origin = frame.translation + AnyPoint(random, 20);
    const Ray ray = {origin, Normalized(frame.translation + AnyPoint(random, 5) - origin), 0, 1e13};
    const double radius = i % 10 == 0 ? 3 : Uniform(random, 0.001, 0.3);
    double first = ray.far;
    for (const Triangle3d& corners : triangles) {
      if (const auto hit = SweepAtTriangle(ray, radius, corners)) first = std::min(first, hit->t);
    }
    uint64_t work = 0;
    const auto found =
        ground.Sweep(ray, radius, [&](uint64_t) { return std::optional(frame); }, work);
    EXPECT_NEAR(found ? found->hit.t : ray.far, first, 1e-6) << i;
    hits += found ? 1 : 0;
  }
  EXPECT_GT(hits, 50);
  EXPECT_LT(hits, 280);
}

// Returns how many boxes the rays visited.
size_t ExpectTreeVisitsEveryBoxHit(const std::vector<Vec3d>& centres) {
  const Vec3d half = {0.5, 1, 0.25};
  LinearBvh::Workspace workspace;
  for (const Vec3d& centre : centres) workspace.boxes.push_back({centre - half, centre + half});
  LinearBvh tree;
  tree.Build(workspace);

  std::mt19937 random(3);
  size_t visits = 0;
  for (int i = 0; i < 40; ++i) {
    const Vec3d way = i % 4 == 0 ? Vec3d{0, 0, -1} : Normalized(AnyPoint(random, 1));
    const Ray ray = {centres[random() % centres.size()] - way * 30, way, 0, 60};
    const double radius = i % 2 * 0.3;
    std::vector<int> seen(centres.size());
    tree.Traverse(ray, radius, [&](uint32_t box) {
      ++seen[box];
      ++visits;
      return ray.far;
    });
    for (size_t box = 0; box < centres.size(); ++box) {
      const Ray local = {ray.origin - centres[box], way, 0, ray.far};
      if (seen[box] == 1 || (seen[box] == 0 && !SweepAtBox(local, radius, half))) continue;
      ADD_FAILURE() << "ray " << i << " visited box " << box << " " << seen[box] << " times";
    }
  }
  return visits;
}

TEST(LinearBvhTest, VisitsEveryBoxThatIsHitAndFewOthersDespiteAnOutlier) {
  std::mt19937 random(4);
  std::vector<Vec3d> centres(2000);
  for (Vec3d& centre : centres) centre = AnyPoint(random, 40);
  EXPECT_LT(ExpectTreeVisitsEveryBoxHit(centres), 40 * 4);
  centres[0] = {1e12, -1e12, 0};
  EXPECT_LT(ExpectTreeVisitsEveryBoxHit(centres), 40 * 4);
}

TEST(LinearBvhTest, TakesOneBoxOrAHeapOrEverWiderGaps) {
  EXPECT_EQ(ExpectTreeVisitsEveryBoxHit({{1, 2, 3}}), 40);
  EXPECT_EQ(ExpectTreeVisitsEveryBoxHit(std::vector<Vec3d>(300)), 40 * 300);
  std::vector<Vec3d> centres;
  for (int i = -30; i < 40; ++i) {
    const double far = std::ldexp(1, i);
    centres.insert(centres.end(), {{far, 0, 0}, {0, far, 0}, {0, 0, far}});
  }
  ExpectTreeVisitsEveryBoxHit(centres);
}

}  // namespace
}  // namespace sinew::test

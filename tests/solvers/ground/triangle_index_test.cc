#include "solvers/ground/triangle_index.h"

#include <random>

#include "solvers/math/simd.h"
#include "tests/support/crowd.h"

namespace sinew::test {
namespace {

using Triangles = std::vector<Triangle3d>;

Vec3d Within(std::mt19937& random, double reach) {
  return {Uniform(random, -reach, reach), Uniform(random, -reach, reach),
          Uniform(random, -reach, reach)};
}

// `place(i)` and `size(i)` are those of the ith.
Triangles Scatter(std::mt19937& random, int count, const std::function<Vec3d(int)>& place,
                  const std::function<double(int)>& size) {
  Triangles triangles;
  for (int i = 0; i < count; ++i) {
    const Vec3d at = place(i);
    const auto corner = [&] { return at + Within(random, size(i)); };
    triangles.push_back({corner(), corner(), corner()});
  }
  return triangles;
}

std::vector<Triangles> AwkwardMeshes(std::mt19937& random) {
  const auto anywhere = [&](int) { return Within(random, 20); };
  const auto small = [](int) { return 0.5; };
  const auto growing = [](int i) { return std::ldexp(1.0, i / 8 - 20); };
  std::vector<Triangles> meshes = {
      Scatter(random, 700, anywhere, [](int i) { return i % 50 == 0 ? 40 : 0.3; }),
      Scatter(
          random, 300, [&](int i) { return Vec3d{growing(i), 0, 0}; }, growing),
      Scatter(
          random, 300, [&](int i) { return anywhere(i) + Vec3d{i == 7 ? 1e9 : 0, 0, 0}; }, small),
      Scatter(
          random, 100, [&](int i) { return anywhere(i) + Vec3d{1e8, -1e8, 0}; }, small),
      Triangles(100, Scatter(random, 1, anywhere, small)[0])};
  for (const int count : {1, 16, 17, 257})
    meshes.push_back(Scatter(random, count, anywhere, small));
  return meshes;
}

TEST(TriangleIndexTest, GivesTheBitsOfTryingEveryTriangleOnEveryTarget) {
  std::mt19937 random(3);
  const std::vector<std::string_view> targets = SimdTargets();
  for (const Triangles& mesh : AwkwardMeshes(random)) {
    const TriangleIndex index(static_cast<uint32_t>(mesh.size()),
                              [&](uint32_t i) { return mesh[i]; });
    for (size_t i = 0; i < 120; ++i) {
      ASSERT_TRUE(UseSimdTarget(targets[i % targets.size()]).ok());
      // Through a corner, which is on the faces of a box, or through a middle.
      const auto& [a, b, c] = mesh[random() % mesh.size()];
      const Vec3d through = i % 3 == 0 ? a : (a + b + c) * (1.0 / 3);
      const Vec3d way = i % 5 == 0 ? Vec3d{0, -1, 0} : Within(random, 1);
      const double length = Length(way);
      const Ray ray = {through, way, -30, 30};
      const TriangleTest test({through, Normalized(way), ray.near * length, ray.far * length});
      std::optional<RayHit> first;
      for (const Triangle3d& corners : mesh) {
        const std::optional<RayHit> hit = test.Hit(corners);
        if (hit && (!first || hit->t < first->t)) first = hit;
      }

      CastWork work;
      const std::optional<RayHit> found = index.Cast(ray, work);
      ASSERT_EQ(found.has_value(), first.has_value()) << mesh.size() << " triangles, ray " << i;
      if (!found || !first) continue;
      EXPECT_EQ(found->t, first->t / length);
      EXPECT_EQ(Length(found->normal - first->normal), 0);
    }
  }
  ASSERT_TRUE(UseSimdTarget(targets[0]).ok());
}

TEST(TriangleIndexTest, StopsAtTheFirstOfManyFloorsUnlessItIsCounting) {
  const TriangleIndex index(5000, [](uint32_t i) {
    const double height = i * 37 % 5000;
    return Triangle3d{{{-1, height, -1}, {2, height, -1}, {-1, height, 2}}};
  });
  const Ray down = {{0, 2500.5, 0}, {0, -1, 0}, 0, 1e4};
  CastWork probe;
  EXPECT_EQ(index.Cast(down, probe).value_or(RayHit{}).t, 0.5);
  EXPECT_EQ(probe.tested, 1);
  CastWork counted = {.crossed = 0};
  EXPECT_EQ(index.Cast(down, counted).value_or(RayHit{}).t, 0.5);
  EXPECT_EQ(counted.crossed, 2501);
}

}  // namespace
}  // namespace sinew::test

#include <map>

#include "sinew/engine/thread_pool.h"
#include "sinew/importers/mannequin.h"
#include "solvers/math/simd.h"
#include "tests/solvers/history/brute_force.h"
#include "tests/support/crowd.h"
#include "tests/support/puppet.h"
#include "tests/support/random_geometry.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

// Every kind of hitbox, on bones that an aim and a limb move.
v1::Rig Gunner() {
  return With(Mannequin(), R"({
      "sockets": [{"name": "gun", "bone": "leftHand", "offset": {"translation": {"x": 0.1}}}],
      "sets": [{"solvers": [
          {"look_at": {"root": "chest", "tip": "head", "target": "aim"}},
          {"limb": {"root": "leftUpperArm", "tip": "leftHand", "target": "aim"}}]}],
      "hitboxes": {"shapes": [
          {"name": "head", "bone": "head", "sphere": {"centre": {"y": 0.1, "z": 0.05}, "radius": 0.12}},
          {"name": "trunk", "bone": "chest", "box": {"centre": {"y": 0.05},
           "rotation": {"x": 0.1, "y": 0.2, "w": 1}, "half_size": {"x": 0.2, "y": 0.3, "z": 0.1}}},
          {"name": "arm", "bone": "leftLowerArm", "capsule": {"end": {"x": 0.26}, "radius": 0.05}},
          {"name": "leg", "bone": "rightUpperLeg",
           "capsule": {"start": {"z": 0.02}, "end": {"y": -0.8}, "radius": 0.09}},
          {"name": "gun", "bone": "gun", "box": {"half_size": {"x": 0.3, "y": 0.04, "z": 0.02}}}]}})");
}

// Sessions that run, turn, aim, jump, leave and come back. The truth is worked out from the frames.
class Skirmish {
 public:
  static constexpr int kTicks = 12;

  Skirmish(uint64_t sessions, double far, const SceneOptions& options = {}, bool reversed = false)
      : centre_(far, 0, -far), rig_(Gunner()) {
    auto description =
        FromJson<v1::Scene>(R"({"history": {"ticks": 16}, "output": {"bones": "ALL"}})");
    (*description.mutable_rigs())["rig"] = rig_;
    scene_ = MakeScene(description, options);
    for (int number = 1; number <= kTicks; ++number) {
      v1::Tick tick;
      truth_.emplace_back();
      for (uint64_t id = 1; id <= sessions; ++id) Script(id, tick);
      if (reversed) std::reverse(tick.mutable_spawn()->begin(), tick.mutable_spawn()->end());
      const v1::Frame frame = Step(*scene_, tick);
      EXPECT_THAT(Places(frame.problems()), testing::IsEmpty());
      for (const v1::SessionResult& result : frame.sessions()) {
        truth_.back().at(result.id()).pose = result.pose();
      }
    }
  }

  // From the centre, so that the truth is as exact far out.
  std::vector<TrueShape> TruthAt(int tick, double fraction) {
    std::vector<TrueShape> shapes;
    for (auto& [id, state] : truth_[tick - 1]) {
      std::vector<TrueShape> own = ShapesOf(id, state);
      if (fraction > 0 && truth_[tick].contains(id) && !truth_[tick].at(id).jumped) {
        const std::vector<TrueShape>& next = ShapesOf(id, truth_[tick].at(id));
        for (size_t i = 0; i < own.size(); ++i) own[i] = BlendShapes(own[i], next[i], fraction);
      }
      shapes.insert(shapes.end(), own.begin(), own.end());
    }
    return shapes;
  }

  // Most pass close to some shape.
  v1::RaycastRequest Rays(int count, int tick, double fraction, std::span<const TrueShape> near) {
    const auto spread = [&](double size) {
      return Point{Uniform(random_, -size, size), Uniform(random_, -size, size),
                   Uniform(random_, -size, size)};
    };
    v1::RaycastRequest request;
    for (int i = 0; i < count; ++i) {
      const TrueShape& target = near[random_() % near.size()];
      const Point origin = target.from + spread(i % 8 == 0 ? 0.3 : 6);
      const Point way = target.to + spread(0.25) - origin;
      v1::Ray& ray = *request.add_rays();
      Set(origin + centre(), *ray.mutable_origin());
      Set(way, *ray.mutable_direction());
      if (Chance(random_, 0.3)) ray.set_radius(Uniform(random_, 0, 0.2));
      if (Chance(random_, 0.2)) ray.set_max_distance(Uniform(random_, 0, 8));
      if (Chance(random_, 0.2)) ray.add_ignore(target.session);
      ray.set_tick(static_cast<uint64_t>(tick));
      ray.set_fraction(fraction);
    }
    return request;
  }

  Point centre() const { return Point::Of(centre_); }
  const Scene& scene() const { return *scene_; }

 private:
  struct State {
    bool jumped = false;
    v1::Transform root;
    v1::Pose pose;
    std::vector<TrueShape> shapes;
  };

  static void Set(const Point& point, v1::Vec3& out) {
    out.set_x(point.x);
    out.set_y(point.y);
    out.set_z(point.z);
  }

  void Script(uint64_t id, v1::Tick& tick) {
    const bool was_there = truth_.size() > 1 && truth_[truth_.size() - 2].contains(id);
    const bool leaves = was_there && Chance(random_, 0.12);
    if (leaves) tick.add_despawn(id);
    const bool spawns = (leaves || !was_there) && Chance(random_, 0.7);
    if (spawns) {
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_id(id);
      spawn.set_rig("rig");
    } else if (leaves || !was_there) {
      return;
    }
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(id);
    update.set_teleport(Chance(random_, 0.1));
    const Eigen::Vector3d at = centre_ + RandomDirection(random_) * Uniform(random_, 0, 3);
    v1::Transform& root = *update.mutable_root();
    *root.mutable_translation() = ToMessage(at);
    *root.mutable_rotation() = ToMessage(Turn(Uniform(random_, -50, 50), {0, 1, 0}));
    const double scale = id % 3 == 0 ? Uniform(random_, 0.8, 1.3) : 1;
    *root.mutable_scale() = ToMessage(Eigen::Vector3d(id % 4 == 0 ? -scale : scale, scale, scale));
    *update.mutable_pose() = RandomPose(random_, rig_, 10);
    *(*update.mutable_targets())["aim"].mutable_position() =
        ToMessage(at + Eigen::Vector3d(0.4, 1.4, 0.6) + RandomDirection(random_) * 0.2);
    truth_.back()[id] = {spawns || update.teleport(), root};
    *truth_.back()[id].root.mutable_translation() = ToMessage(at - centre_);
  }

  const std::vector<TrueShape>& ShapesOf(uint64_t id, State& state) const {
    if (!state.shapes.empty()) return state.shapes;
    Oracle oracle(rig_);
    oracle.Place(state.root).Lay(state.pose);
    for (const v1::Hitbox& hitbox : rig_.hitboxes().shapes()) {
      state.shapes.emplace_back(PlaceShape(hitbox, oracle.World(hitbox.bone()))).session = id;
    }
    return state.shapes;
  }

  Eigen::Vector3d centre_;
  v1::Rig rig_;
  std::mt19937 random_{8};
  std::unique_ptr<Scene> scene_;
  std::vector<std::map<uint64_t, State>> truth_;  // By tick, less 1.
};

// The engine places hitboxes in floats.
constexpr double kSlack = 5e-6;

// What is wrong with `result`, or null.
const char* Judge(const v1::Ray& ray, const v1::RayResult& result,
                  std::span<const TrueShape> shapes, const Point& centre) {
  const Point origin = Point::Of(ray.origin()) - centre;
  const Point way = Point::Of(ray.direction()) * (1 / Point::Of(ray.direction()).Norm());
  const uint64_t ignored = ray.ignore().empty() ? 0 : ray.ignore(0);
  const double surely = FirstTouch(shapes, origin, way, ray.radius() - kSlack, ignored);
  const double far = ray.has_max_distance() ? ray.max_distance() : 1e13;
  if (result.outcome() == v1::RayResult::MISS) return surely > far ? nullptr : "a false miss";
  if (result.distance() > std::min(surely, far)) return "it went too far";

  const auto shape = std::ranges::find_if(shapes, [&](const TrueShape& s) {
    return s.session == result.session() && s.name == result.hitbox();
  });
  if (shape == shapes.end() || shape->session == ignored) return "no such hitbox";
  const Point stop = origin + way * result.distance();
  const double gap = shape->GapTo(stop).distance - ray.radius();
  if (gap > kSlack) return "a false hit";
  if (result.distance() == 0) return nullptr;
  const Point point = Point::Of(result.point()) - centre;
  const Point normal = Point::Of(result.normal());
  if ((point + normal * ray.radius() - stop).Norm() > kSlack) return "the point is off the ray";
  // From a point of a convex surface, only a step along a normal gains its own length.
  if (std::abs(shape->GapTo(point).distance) > kSlack) return "the point is off the surface";
  return std::abs(shape->GapTo(point + normal).distance - 1) > kSlack ? "a wrong normal" : nullptr;
}

void ExpectAgreement(int rays, double far) {
  constexpr int kMoments = 50;
  Skirmish skirmish(6, far);
  std::mt19937 random(9);
  std::map<std::string, int> outcomes;
  for (int moment = 0; moment < kMoments; ++moment) {
    const int tick = 1 + moment % (Skirmish::kTicks - 1);
    const double fraction = moment % 5 == 0 ? 0 : Uniform(random, 0, 1);
    const std::vector<TrueShape> shapes = skirmish.TruthAt(tick, fraction);
    const v1::RaycastRequest request = skirmish.Rays(rays / kMoments, tick, fraction, shapes);
    const v1::RaycastResponse response = skirmish.scene().Raycast(request).value();
    for (int i = 0; i < request.rays_size(); ++i) {
      const v1::RayResult& result = response.rays(i);
      ++outcomes[result.hitbox()];
      if (const char* fault = Judge(request.rays(i), result, shapes, skirmish.centre())) {
        FAIL() << fault << "\n" << request.rays(i).DebugString() << result.DebugString();
      }
    }
  }
  for (const char* name : {"", "head", "trunk", "arm", "leg", "gun"}) {
    EXPECT_GT(outcomes[name], rays / 50) << name;
  }
}

TEST(RewindPropertyTest, RewoundHitsAgreeWithBruteForce) {
  ExpectAgreement(kSanitized ? 5000 : 100'000, 0);
}

TEST(RewindPropertyTest, AndDoSoAMillionKilometresOut) { ExpectAgreement(2500, 1e9); }

TEST(RewindPropertyTest, RaysGiveTheSameBitsOnEveryTargetThreadAndLane) {
  Skirmish first(20, 100);
  v1::RaycastRequest request = first.Rays(200, 5, 0.3, first.TruthAt(5, 0.3));
  for (v1::Ray& ray : *request.mutable_rays()) ray.set_show_hit(true);
  const auto bits = [&](const Skirmish& other) {
    return Bits(other.scene().Raycast(request).value());
  };
  const std::string expected = bits(first);
  ThreadPool pool(1);
  EXPECT_TRUE(bits(Skirmish(20, 100, {.pool = &pool}, /*reversed=*/true)) == expected);
  const std::string_view usual = SimdTarget();
  for (const std::string_view target : SimdTargets()) {
    if (target == usual) continue;
    ASSERT_TRUE(UseSimdTarget(target).ok());
    EXPECT_TRUE(bits(Skirmish(20, 100)) == expected) << target;
  }
  ASSERT_TRUE(UseSimdTarget(usual).ok());
}

TEST(RewindPropertyTest, HitboxesAreTheSameBitsEverywhere) {
  const v1::Rig rig = With(Gunner(), R"({"hitboxes": {"humanoid": {}}})");
  const auto update = [&](std::mt19937& random, int /*tick*/) {
    auto made = FromJson<v1::SessionUpdate>(R"({"output": {"hitboxes": true}})");
    *made.mutable_pose() = RandomPose(random, rig, 90);
    *made.mutable_root()->mutable_scale() = ToMessage(RandomDirection(random));
    return made;
  };
  ExpectSameBitsEverywhere(rig, update, {.sessions = 20, .ticks = 2});
}

TEST(RewindPropertyTest, AfterAnAimIsSweptThePastIsWhatWasReturned) {
  auto description = FromJson<v1::Scene>(
      R"({"history": {"ticks": 60}, "output": {"bones": "ALL", "hitboxes": true}})");
  const v1::Rig& rig = (*description.mutable_rigs())["rig"] = Gunner();
  const auto scene = MakeScene(description);
  std::vector<v1::SessionResult> returned;
  for (int i = 0; i < 60; ++i) {
    auto tick = FromJson<v1::Tick>(R"({"updates": [{"id": 1}]})");
    if (i == 0) tick.MergeFrom(FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "rig"}]})"));
    *(*tick.mutable_updates(0)->mutable_targets())["aim"].mutable_position() =
        ToMessage(Eigen::Vector3d(3 - 0.1 * i, 1.5, 2));
    returned.push_back(Step(*scene, tick).sessions(0));
  }

  for (size_t i = 0; i < returned.size(); ++i) {
    // Straight down, onto the middle of the gun.
    const Eigen::Vector3d gun = Oracle(rig).Lay(returned[i].pose()).Position("gun");
    auto request = FromJson<v1::RaycastRequest>(
        R"({"rays": [{"direction": {"y": -1}, "show_hit": true, "max_distance": 0.1}]})");
    *request.mutable_rays(0)->mutable_origin() = ToMessage(gun + Eigen::Vector3d(0, 0.06, 0));
    *request.add_rays() = request.rays(0);
    request.mutable_rays(0)->set_tick(i + 1);
    const v1::RaycastResponse response = scene->Raycast(request).value();
    ASSERT_EQ(response.rays(0).hitbox(), "gun") << i;
    EXPECT_TRUE(i > 20 || response.rays(1).hitbox() != "gun") << "the gun has moved on";
    const auto& shown = response.rays(0).shown(0).hitboxes();
    EXPECT_THAT(ToEigen(shown[4].box().centre()), IsNear(gun, kSlack));
    for (int j = 0; j < shown.size(); ++j) EXPECT_EQ(Bits(shown[j]), Bits(returned[i].hitboxes(j)));
  }
}

}  // namespace
}  // namespace sinew::test

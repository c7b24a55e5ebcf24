// States that move their roots.

#include "tests/support/crowd.h"
#include "tests/support/dancer.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// "glide" goes 2 along Z in its second. "stride" does so in its hips' track, and sways; "lunge"
// does so in the first quarter.
v1::Rig Traveller(const std::string& animator) {
  return With(DancerWith(animator), R"({"clips": [
      {"name": "glide", "travel": {"times": [0, 1], "values": [0,0,0, 0,0,2]}},
      {"name": "stride", "tracks": [{"bone": "hips", "translation":
          {"times": [0, 0.5, 1], "values": [0,1,0, 0.05,1.1,1, 0,1,2]}}]},
      {"name": "lunge", "tracks": [{"bone": "hips", "translation":
          {"times": [0, 0.25, 1], "values": [0,1,0, 0,0.5,2, 0,1,2]}}]}]})");
}

v1::Rig Travelling(const std::string& clip, const std::string& more = "") {
  return Traveller(absl::StrCat(R"("states": [{"name": "go", "root_motion": true, "clip": ")", clip,
                                "\"", more, "}]"));
}

Vector3d RootAfter(Puppet& puppet, double dt, const std::string& update = "{}", int ticks = 1) {
  for (int i = 0; i < ticks; ++i) puppet.Update(i == 0 ? update : "{}", dt);
  const v1::Vec3& at = puppet.result().root().translation();
  return {at.x(), at.y(), at.z()};
}

TEST(RootMotionTest, TheRootGoesAsTheClipTravelsAtAnyRate) {
  for (const char* clip : {"glide", "stride"}) {
    for (const int ticks : {1, 7, 100}) {
      Puppet puppet(Travelling(clip));
      EXPECT_THAT(RootAfter(puppet, 3.25 / ticks, "{}", ticks), IsAt(0, 0, 6.5));
    }
  }
  Puppet backward(Travelling("glide", R"(, "speed": -2)"));
  EXPECT_THAT(RootAfter(backward, 0.4, "{}", 4), IsAt(0, 0, -6.4));
  Puppet once(Travelling("glide", R"(, "once": true)"));
  EXPECT_THAT(RootAfter(once, 0.4, "{}", 4), IsAt(0, 0, 2));
}

TEST(RootMotionTest, ItGoesOnFromWhereTheClientPutsTheRootAsThatFacesAndIsScaled) {
  Puppet puppet(Travelling("glide"));
  RootAfter(puppet, 0.3);
  const std::string put =
      absl::StrCat(R"({"root": {"translation": {"y": 4}, "scale": {"x": 2, "y": 2, "z": 2},
                       "rotation": )",
                   Json(Turn(90, Vector3d::UnitY())), "}}");
  EXPECT_THAT(RootAfter(puppet, 0.5, put, 2), IsAt(4, 4, 0));
  EXPECT_THAT(RootAfter(puppet, 1, R"({"pose": {"bones": [0], "rotations": [0, 0, 0, 1]}})"),
              IsAt(4, 4, 0));
}

TEST(RootMotionTest, AClipThatIsNotInPlaceKeepsItsMotionInTheWorld) {
  for (const char* clip : {"stride", "lunge"}) {
    Puppet moved(Travelling(clip));
    Puppet plain(Travelling(clip));
    plain.Update(Playing(absl::StrCat(R"("state": ")", clip, "\"")), 0);
    for (int i = 0; i < 9; ++i) {
      const Vector3d root = RootAfter(moved, 0.1);
      EXPECT_THAT(RootAfter(plain, 0.1), IsAt(0, 0, 0));
      EXPECT_THAT(Vector3d(root + moved.Position("head")), IsNear(plain.Position("head"), 1e-5));
      EXPECT_NEAR(moved.Position("hips").z(), 0, 1e-5);
      EXPECT_EQ(root.x(), 0);
      EXPECT_EQ(root.y(), 0);
    }
  }
}

TEST(RootMotionTest, BlendsAndFadesWeighIt) {
  for (const int ticks : {1, 3, 50}) {
    Puppet puppet(Traveller(R"("states": [{"name": "go", "root_motion": true,
        "blend": {"parameter": "x", "points": [{"clip": "rise"}, {"clip": "stride", "x": 1}]}}])"));
    EXPECT_THAT(RootAfter(puppet, 1.0 / ticks, R"({"parameters": {"x": 0.25}})", ticks),
                IsAt(0, 0, 0.5));
    EXPECT_THAT(
        RootAfter(puppet, 1.0 / ticks, Playing(R"("state": "ten", "fade_seconds": 0.4)"), ticks),
        IsAt(0, 0, 0.6));
    EXPECT_THAT(
        RootAfter(puppet, 1.0 / ticks, Playing(R"("state": "go", "fade_seconds": 0.4)"), ticks),
        IsAt(0, 0, 1));
  }
}

TEST(RootMotionTest, ItGivesTheSameBitsEverywhere) {
  ExpectSameBitsEverywhere(
      Travelling("lunge", R"(, "speed_parameter": "x")"), [](std::mt19937& random, int /*tick*/) {
        v1::SessionUpdate update;
        (*update.mutable_parameters())["x"] = static_cast<float>(Uniform(random, -9, 9));
        return update;
      });
}

}  // namespace
}  // namespace sinew::test

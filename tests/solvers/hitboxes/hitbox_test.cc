#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "sinew/engine/check.h"
#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/paths.h"
#include "tests/support/shooting_range.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> FaultsOf(const v1::Rig& rig, const std::string& hitboxes_json,
                                  const Limits& limits = {}) {
  const v1::Rig whole = With(rig, R"({"hitboxes": )" + hitboxes_json + "}");
  return Places(CheckRig(whole, BuiltInTypes(), limits).problems());
}

// One session of a rig, at rest unless it is told otherwise.
class Dummy {
 public:
  Dummy(const v1::Rig& rig, const std::string& hitboxes_json, const std::string& update = "")
      : range_(R"({"output": {"hitboxes": true}})") {
    auto tick = FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "rig"}], "updates": [{)" +
                                   update + R"("id": 1}]})");
    (*tick.mutable_rigs())["rig"] = With(rig, R"({"hitboxes": )" + hitboxes_json + "}");
    const v1::Frame frame = Step(range_.scene(), tick);
    for (const v1::Hitbox& hitbox : frame.sessions().at(0).hitboxes()) {
      hitboxes[hitbox.name()] = hitbox;
    }
  }

  // What a shot along `way` at `point` hits, from `back` away.
  std::string Shoot(const Eigen::Vector3d& point, const Eigen::Vector3d& way = {0, 0, -1},
                    double back = 5) {
    return range_
        .Cast(R"({"origin": )" + Json(Eigen::Vector3d(point - way * back)) + R"(, "direction": )" +
              Json(way) + "}")
        .hitbox();
  }

  std::map<std::string, v1::Hitbox> hitboxes;

 private:
  ShootingRange range_;
};

TEST(HitboxTest, EachFaultOfARigIsNamed) {
  EXPECT_THAT(
      FaultsOf(Mannequin(), R"({"humanoid": {"thickness": 0, "omit": ["haed"]}, "shapes": [
      {"bone": "heed", "sphere": {"radius": 1}}, {"bone": "head"}, {"bone": "head", "capsule": {}},
      {"sphere": {"radius": "NaN"}}, {"name": "b", "box": {"half_size": {"x": 1, "y": 1}}}]})"),
      ElementsAre(
          "out-of-range @ hitboxes.humanoid.thickness", "unknown-role @ hitboxes.humanoid.omit[0]",
          "unknown-bone @ hitboxes.shapes[0].bone", "missing @ hitboxes.shapes[1]",
          "duplicate @ hitboxes.shapes[2].name", "out-of-range @ hitboxes.shapes[2].capsule.radius",
          "missing @ hitboxes.shapes[3].name", "not-finite @ hitboxes.shapes[3].sphere.radius",
          "out-of-range @ hitboxes.shapes[4].box.half_size.z"));
  const std::string fitted = R"({"humanoid": {}})";
  EXPECT_THAT(FaultsOf(LineOfBones({{0, 1, 0}}), fitted),
              ElementsAre("missing-role @ hitboxes.humanoid"));
  EXPECT_THAT(FaultsOf(Mannequin(), fitted, {.hitboxes = 17}),
              ElementsAre("limit-exceeded @ hitboxes.shapes"));
  v1::Rig heap = Mannequin();
  for (v1::Bone& bone : *heap.mutable_bones()) bone.clear_rest();
  EXPECT_THAT(FaultsOf(heap, fitted), ElementsAre("zero-length @ hitboxes.humanoid"));
}

TEST(HitboxTest, AFittedHumanoidIsHitWhereABodyIsAndNotBeside) {
  Dummy dummy(Mannequin(), R"({"humanoid": {}})");
  EXPECT_EQ(dummy.hitboxes.size(), 18);
  const std::pair<Eigen::Vector3d, const char*> shots[] = {{{0, 1.76, 0}, "head"},
                                                           {{0, 1.8, 0}, ""},
                                                           {{0, 1.52, 0}, "neck"},
                                                           {{0.12, 1.42, 0}, "upperChest"},
                                                           {{0, 1.26, 0}, "chest"},
                                                           {{0.22, 1.26, 0}, ""},
                                                           {{-0.1, 1.14, 0}, "spine"},
                                                           {{0, 0.9, 0}, "hips"},
                                                           {{0.3, 1.44, 0}, "leftUpperArm"},
                                                           {{-0.6, 1.44, 0}, "rightLowerArm"},
                                                           {{0.88, 1.44, 0}, "leftHand"},
                                                           {{0.93, 1.44, 0}, ""},
                                                           {{0.1, 0.7, 0}, "leftUpperLeg"},
                                                           {{-0.09, 0.3, 0}, "rightLowerLeg"},
                                                           {{0, 0.3, 0}, ""},
                                                           {{0.09, 0.01, 0}, "leftFoot"},
                                                           {{0.09, -0.01, 0}, ""}};
  for (const auto& [point, name] : shots) EXPECT_EQ(dummy.Shoot(point), name) << point.transpose();
}

TEST(HitboxTest, AFitCanBeThickenedTrimmedAndOverruled) {
  const Dummy plain(Mannequin(), R"({"humanoid": {}})");
  const Dummy dummy(Mannequin(), R"({"humanoid": {"thickness": 2, "omit": ["neck"]},
      "shapes": [{"bone": "head", "sphere": {"radius": 0.5}}]})");
  EXPECT_EQ(dummy.hitboxes.size(), 17);
  EXPECT_FALSE(dummy.hitboxes.contains("neck"));
  EXPECT_EQ(dummy.hitboxes.at("head").sphere().radius(), 0.5);
  EXPECT_EQ(dummy.hitboxes.at("leftHand").capsule().radius(),
            2 * plain.hitboxes.at("leftHand").capsule().radius());
}

v1::Rig StoutMannequin() {
  return With(Mannequin(), R"({"mesh_hitboxes": [
      {"name": "head", "bone": "head", "capsule": {"end": {"y": 0.25}, "radius": 0.25}},
      {"name": "chest", "bone": "chest", "box": {"half_size": {"x": 0.5, "y": 0.125, "z": 0.25}}},
      {"name": "neck", "bone": "neck", "sphere": {"radius": 0.125}}]})");
}

TEST(HitboxTest, AHumanoidTakesTheMeshsShapesAndAnAdultsForTheOtherParts) {
  const Dummy plain(Mannequin(), R"({"humanoid": {}})");
  const Dummy dummy(StoutMannequin(), R"({"humanoid": {}})");
  EXPECT_EQ(dummy.hitboxes.size(), 18);
  EXPECT_EQ(dummy.hitboxes.at("head").capsule().radius(), 0.25);
  EXPECT_EQ(Bits(dummy.hitboxes.at("hips")), Bits(plain.hitboxes.at("hips")));
  EXPECT_THAT(Dummy(StoutMannequin(), "{}").hitboxes, testing::IsEmpty());
}

TEST(HitboxTest, TheMeshsShapesCanBeThickenedTrimmedAndOverruled) {
  const Dummy dummy(StoutMannequin(), R"({"humanoid": {"thickness": 2, "omit": ["neck"]},
      "shapes": [{"bone": "head", "sphere": {"radius": 0.75}}]})");
  EXPECT_FALSE(dummy.hitboxes.contains("neck"));
  EXPECT_EQ(dummy.hitboxes.at("head").sphere().radius(), 0.75);
  EXPECT_THAT(ToEigen(dummy.hitboxes.at("chest").box().half_size()), IsAt(1, 0.125, 0.5));
}

TEST(HitboxTest, AFaultInTheMeshsShapesIsNamed) {
  const v1::Rig rig = With(StoutMannequin(), R"({"mesh_hitboxes": [
      {"name": "hips", "bone": "hip", "sphere": {"radius": 1}}, {"bone": "head", "capsule": {}}]})");
  EXPECT_THAT(
      FaultsOf(rig, R"({"humanoid": {}})"),
      ElementsAre("unknown-bone @ mesh_hitboxes[3].bone", "duplicate @ mesh_hitboxes[4].name",
                  "out-of-range @ mesh_hitboxes[4].capsule.radius"));
  EXPECT_THAT(FaultsOf(StoutMannequin(), R"({"humanoid": {}})", {.hitboxes = 2}),
              ElementsAre("limit-exceeded @ mesh_hitboxes"));
}

TEST(HitboxTest, PointsAreExactUnderUnevenScalesAndRadiiTakeTheLargest) {
  const v1::Rig rig = LineOfBones({{0, 1, 0}});
  const std::string pose =
      R"({"rotations": [0, 0, 0, 1, 0, 0, 0.3, 0.9], "scales": [3, -1, 2, 1, 1, 2]})";
  const Dummy dummy(rig, R"({"shapes": [
      {"bone": "j1", "capsule": {"start": {"x": 1}, "end": {"y": 2}, "radius": 0.25}},
      {"bone": "j0", "box": {"half_size": {"x": 1, "y": 2, "z": 3}}}]})",
                    R"("pose": )" + pose + ",");
  const Eigen::Affine3d tip = Oracle(rig).Lay(FromJson<v1::Pose>(pose)).World("j1");
  const v1::Hitbox::Capsule& capsule = dummy.hitboxes.at("j1").capsule();
  EXPECT_THAT(ToEigen(capsule.start()),
              IsNear(Eigen::Vector3d(tip * Eigen::Vector3d(1, 0, 0)), 1e-5));
  EXPECT_THAT(ToEigen(capsule.end()),
              IsNear(Eigen::Vector3d(tip * Eigen::Vector3d(0, 2, 0)), 1e-5));
  EXPECT_NEAR(capsule.radius(), 1, 1e-6);
  EXPECT_THAT(ToEigen(dummy.hitboxes.at("j0").box().half_size()), IsAt(3, 2, 6));
}

TEST(HitboxTest, TheyFollowClipsOnBonesThatNothingElseNeeds) {
  ShootingRange range(R"({"output": {"bones": "NONE"}, "rigs": {"lift": {
      "bones": [{"name": "base"}, {"name": "top", "parent": "base"}],
      "clips": [{"name": "rise", "tracks": [
          {"bone": "base", "translation": {"times": [0, 1], "values": [0, 0, 0, 8, 0, 0]}}]}],
      "hitboxes": {"shapes": [{"bone": "top", "sphere": {"radius": 0.5}}]}}}})");
  range.Tick(R"({"dt": 0, "spawn": [{"id": 1, "rig": "lift"}],
                 "updates": [{"id": 1, "play": [{"state": "rise", "fade_seconds": 0}]}]})");
  range.Tick(R"({"dt": 0.5})");
  EXPECT_NEAR(range.Find(2), 4, 1e-3);
}

TEST(HitboxTest, TheyComeBesideBlocksAndFromInspectOnlyOnRequest) {
  ShootingRange range(R"({"output": {"form": "BLOCKS"}})");
  EXPECT_EQ(range.Spawn(2).sessions_size(), 0);
  const v1::Frame seen =
      range.scene().Inspect(FromJson<v1::Output>(R"({"hitboxes": true})")).value();
  EXPECT_EQ(seen.sessions(0).hitboxes().at(0).sphere().centre().x(), 2);
  const v1::Frame frame = range.Put(3, "", R"("output": {"form": "BLOCKS", "hitboxes": true},)");
  EXPECT_EQ(frame.sessions().at(0).hitboxes().at(0).sphere().centre().x(), 3);
  EXPECT_EQ(range.Put(3, "", R"("output": {},)").sessions().at(0).hitboxes_size(), 0);
}

TEST(HitboxTest, TheFitCoversTheJointsOfRealHumanoidsInAnyUnitsAndAxes) {
  const auto folder = AssetPath();
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no " << folder;
  const auto files = nlohmann::json::parse(std::ifstream(folder / "roles.json"))["files"];
  int humanoids = 0;
  for (const auto& [name, file] : files.items()) {
    if (file["roles"].empty()) continue;
    SCOPED_TRACE(name);
    ++humanoids;
    v1::Rig rig = ReadRig(folder / name).value().rig;
    rig.clear_mesh_hitboxes();
    Dummy dummy(rig, R"({"humanoid": {}})");
    const Oracle rest(rig);
    const auto at = [&](const std::string& role) { return rest.Position(rig.roles().at(role)); };
    const double size = (at("head") - at("leftFoot")).norm();
    const Eigen::Vector3d facing = (at("leftUpperLeg") - at("rightUpperLeg"))
                                       .cross(at("head") - at("leftUpperLeg"))
                                       .normalized();
    const auto shoot = [&](const Eigen::Vector3d& point) {
      return dummy.Shoot(point, -facing, size / 5);
    };
    EXPECT_EQ(shoot((at("leftLowerLeg") + at("leftFoot")) / 2), "leftLowerLeg");
    EXPECT_EQ(shoot((at("rightLowerArm") + at("rightHand")) / 2), "rightLowerArm");
    const Eigen::Vector3d pelvis = (at("leftUpperLeg") + at("rightUpperLeg")) / 2;
    for (int i = 0; i <= 20; ++i)
      EXPECT_NE(shoot(pelvis + (at("head") - pelvis) * i / 20), "") << i;
    const v1::Hitbox::Sphere& head = dummy.hitboxes.at("head").sphere();
    EXPECT_NEAR(head.radius() / size, 0.077, 0.008);
    EXPECT_GT((ToEigen(head.centre()) - pelvis).norm(), (at("head") - pelvis).norm());
  }
  EXPECT_GE(humanoids, 7);
}

}  // namespace
}  // namespace sinew::test

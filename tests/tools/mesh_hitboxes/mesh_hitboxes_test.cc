#include <algorithm>
#include <limits>

#include "sinew/importers/mannequin.h"
#include "tests/support/figures.h"
#include "tests/support/outline/outline_judge.h"
#include "tests/support/workspace.h"
#include "tests/tools/mesh_hitboxes/doll.h"
#include "tools/importers/document.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;

ImportedRig Imported(const nlohmann::json& gltf, const ImportOptions& options = {}) {
  return std::get<ImportedRig>(
      ParseDocument({"doll.gltf", gltf.dump()}, Assume::kRig, options).value());
}

std::vector<std::string> ShapesOf(const v1::Rig& rig) {
  std::vector<std::string> shapes;
  for (const v1::Hitbox& hitbox : rig.mesh_hitboxes()) shapes.push_back(hitbox.ShortDebugString());
  return shapes;
}

const v1::Hitbox* ShapeCalled(const v1::Rig& rig, const std::string& name) {
  const auto found = std::ranges::find(rig.mesh_hitboxes(), name, &v1::Hitbox::name);
  return found == rig.mesh_hitboxes().end() ? nullptr : &*found;
}

// At rest, and in the mannequin's clips.
void ExpectFit(const v1::Rig& rig, const Doll& doll) {
  OutlineJudge judge(rig, doll.Mesh());
  const v1::Rig library = With(Mannequin(), R"({"up": {"y": 1}, "forward": {"z": 1}})");
  for (const Coverage& coverage : {judge.AtRest(), judge.InClips(library, 1)}) {
    EXPECT_GE(coverage.covered(), 0.96);
    EXPECT_LE(coverage.air(), 0.2);
  }
}

void ExpectFit(const Doll& doll, const ImportOptions& options = {}) {
  ExpectFit(Imported(doll.Gltf(), options).rig, doll);
}

void AddBone(Doll& doll, const std::string& name, const std::string& parent,
             const Eigen::Vector3d& offset) {
  v1::Bone& bone = *doll.rig.add_bones();
  bone.set_name(name);
  bone.set_parent(parent);
  *bone.mutable_rest()->mutable_translation() = ToMessage(offset);
}

TEST(MeshHitboxesTest, TheyFitSeveralMeshesAndSkinsInAnyUnitAxesAndFacing) {
  ExpectFit(Doll(Mannequin()));
  ExpectFit(Doll(Disguised(Mannequin(), Turn(180, {0, 1, 0}), 100, 0)));
  ExpectFit(Doll(Disguised(Mannequin(), Turn(90, {1, 0, 0}) * Turn(40, {0, 1, 0}), 0.01, 3)));
}

TEST(MeshHitboxesTest, TheyFitUnderMirroredAndUnevenScales) {
  for (const Eigen::Vector3d& scale : {Eigen::Vector3d(-1, 1, 1), Eigen::Vector3d(1, 1.2, 0.8)}) {
    v1::Rig rig = Mannequin();
    *rig.mutable_bones(0)->mutable_rest()->mutable_scale() = ToMessage(scale);
    const Doll doll(rig);
    const Coverage coverage = OutlineJudge(Imported(doll.Gltf()).rig, doll.Mesh()).AtRest();
    EXPECT_GE(coverage.covered(), 0.96);
    EXPECT_LE(coverage.air(), 0.2);
  }
}

TEST(MeshHitboxesTest, TheyFitAQuantisedAndCompressedMesh) {
  Doll doll(Mannequin());
  doll.packed = true;
  ExpectFit(doll);
}

TEST(MeshHitboxesTest, TheyFitRigidPartsThatHangOnBones) {
  Doll doll(Mannequin());
  doll.tubes[0].rigid = true;
  const Eigen::Vector3d nape = doll.tubes[0].from;
  doll.tubes.push_back({"head", nape, nape + Eigen::Vector3d(0, 0.04, 0), 0.05});  // A stump.
  ExpectFit(doll);
  for (Tube& tube : doll.tubes) tube.rigid = true;
  ExpectFit(doll);
  nlohmann::json gltf = doll.Gltf();
  gltf.erase("skins");
  ExpectFit(Imported(gltf).rig, doll);
}

TEST(MeshHitboxesTest, TheSkinOfAMissingRoleGoesToThePartAbove) {
  const Doll doll(Mannequin());
  const v1::Rig rig =
      Imported(doll.Gltf(), {.roles = {{"neck", ""}, {"upperChest", ""}, {"spine", ""}}}).rig;
  EXPECT_EQ(rig.mesh_hitboxes_size(), 15);
  ExpectFit(rig, doll);
}

TEST(MeshHitboxesTest, WeaponsShieldsCapesAndTailsChangeNothing) {
  for (const bool rigid_body : {false, true}) {
    for (const bool rigid : {false, true}) {
      Doll doll(Mannequin());
      for (Tube& tube : doll.tubes) tube.rigid = rigid_body;
      AddBone(doll, "slot", "rightHand", {-0.05, 0, 0});
      AddBone(doll, "x1", "hips", {0, 0, -0.2});
      AddBone(doll, "x2", "x1", {0, 0, -0.5});
      const std::vector<std::string> bare = ShapesOf(Imported(doll.Gltf()).rig);
      ASSERT_EQ(bare.size(), 18);

      const Oracle rest(doll.rig);
      const auto add = [&](const std::string& bone, const Eigen::Vector3d& from,
                           const Eigen::Vector3d& to, double radius) {
        doll.tubes.push_back(
            {bone, rest.Position(bone) + from, rest.Position(bone) + to, radius, rigid});
      };
      add("slot", {0, 0, -0.2}, {0, 0, 0.9}, 0.04);  // A sword, through the hand.
      add("leftHand", {0.08, -0.05, -0.1}, {0.08, -0.05, 0.25}, 0.03);  // A pistol.
      add("leftLowerArm", {0.1, 0.09, 0}, {0.1, 0.11, 0}, 0.35);        // A shield.
      add("upperChest", {0, -0.4, -0.3}, {0, -0.4, -0.29}, 0.5);        // A cape.
      add("x2", {0, 0, 0.6}, {0, 0, -0.3}, 0.08);                       // A tail.
      const Tube hips = *std::ranges::find(doll.tubes, "hips", &Tube::bone);
      // A train, which shares the vertices of the hips' rim.
      doll.tubes.push_back({"x2", 3 * hips.from - 2 * hips.to, hips.from, hips.radius, rigid});
      EXPECT_EQ(ShapesOf(Imported(doll.Gltf()).rig), bare) << rigid_body << rigid;
    }
  }
}

TEST(MeshHitboxesTest, AHatThatHangsOnASkinnedHeadIsNoHead) {
  Doll doll(Mannequin());
  const std::vector<std::string> bare = ShapesOf(Imported(doll.Gltf()).rig);
  doll.tubes.push_back({"head", doll.tubes[0].from, doll.tubes[0].to, 0.4, true});
  EXPECT_EQ(ShapesOf(Imported(doll.Gltf()).rig), bare);
}

TEST(MeshHitboxesTest, SkinOnTheTipOfAHeadIsHead) {
  Doll doll(Mannequin());
  AddBone(doll, "tip", "head", {0, 0.6, 0});
  const Tube head = doll.tubes[0];
  doll.tubes.push_back({"tip", head.to, head.to + Eigen::Vector3d(0, 0.3, 0), head.radius});
  ExpectFit(doll);
}

TEST(MeshHitboxesTest, AShapeRidesTheBoneThatMovesItsSkin) {
  Doll doll(Mannequin());
  AddBone(doll, "mitten", "leftHand", {0.02, 0, 0});
  std::ranges::find(doll.tubes, "leftHand", &Tube::bone)->bone = "mitten";
  EXPECT_EQ(ShapeCalled(Imported(doll.Gltf()).rig, "leftHand")->bone(), "mitten");
}

TEST(MeshHitboxesTest, APartWithNoSkinIsAnAdultsUnlessAnotherCoversIt) {
  Doll doll(Mannequin());
  std::ranges::find(doll.tubes, "chest", &Tube::bone)->bone = "spine";
  doll.tubes.erase(doll.tubes.begin());
  const v1::Rig rig = Imported(doll.Gltf()).rig;
  EXPECT_EQ(ShapeCalled(rig, "head"), nullptr);
  ASSERT_NE(ShapeCalled(rig, "chest"), nullptr);
  EXPECT_LT(ShapeCalled(rig, "chest")->capsule().radius(), 0.1);
}

TEST(MeshHitboxesTest, MorphTargetsThatAreOnByDefaultCount) {
  const Doll doll(Mannequin());
  nlohmann::json gltf = doll.Gltf();
  nlohmann::json& head = gltf["meshes"][0];
  head["primitives"][0]["targets"][0]["POSITION"] = head["primitives"][0]["attributes"]["POSITION"];
  head["weights"] = nlohmann::json::array({0.5});
  Doll swollen = doll;
  swollen.tubes[0] = {"head", 1.5 * doll.tubes[0].from, 1.5 * doll.tubes[0].to,
                      1.5 * doll.tubes[0].radius};
  ExpectFit(Imported(gltf).rig, swollen);
}

TEST(MeshHitboxesTest, AModelWithNoMeshGetsNoneAndNoWarning) {
  Doll doll(Mannequin());
  doll.tubes.clear();
  const ImportedRig imported = Imported(doll.Gltf());
  EXPECT_EQ(imported.rig.mesh_hitboxes_size(), 0);
  EXPECT_THAT(Places(imported.warnings), testing::IsEmpty());
}

TEST(MeshHitboxesTest, AMeshThatCannotBeReadDrawsAWarningAndKeepsTheSkeleton) {
  const auto warning = [](const nlohmann::json& gltf, const ImportOptions& options = {}) {
    const ImportedRig imported = Imported(gltf, options);
    EXPECT_EQ(imported.rig.mesh_hitboxes_size(), 0);
    EXPECT_EQ(imported.rig.bones_size(), Mannequin().bones_size());
    return imported.warnings.at(0).code() + ": " + imported.warnings.at(0).message();
  };
  Doll doll(Mannequin());
  const nlohmann::json sound = doll.Gltf();
  EXPECT_THAT(warning(sound, {.max_triangles = 100}), HasSubstr("limit of 100 triangles"));

  nlohmann::json gltf = sound;
  nlohmann::json& primitive = gltf["meshes"][3]["primitives"][0];
  primitive["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = 0;
  gltf["accessors"][primitive["attributes"]["POSITION"].get<size_t>()].erase("bufferView");
  EXPECT_THAT(warning(gltf), testing::ContainsRegex("^left-out: hitboxes .*Draco"));

  gltf = sound;
  gltf["skins"][1]["joints"] = nlohmann::json::array({0});
  EXPECT_THAT(warning(gltf), HasSubstr("is not among its skin's 1"));
  gltf = sound;
  gltf["meshes"][0]["primitives"][0]["attributes"].erase("WEIGHTS_0");
  EXPECT_THAT(warning(gltf), HasSubstr("weights"));
  doll.tubes[2].radius = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(warning(doll.Gltf()), HasSubstr("not a number"));
}

TEST(MeshHitboxesTest, TheyAreTheSameByEveryWayThatAModelBecomesARig) {
  const Workspace workspace;
  const nlohmann::json gltf = Doll(Mannequin()).Gltf();
  workspace.Write("doll.gltf", gltf.dump());
  const std::vector<std::string> shapes = ShapesOf(Imported(gltf, {.scale = 2}).rig);
  ASSERT_EQ(shapes.size(), 18);
  EXPECT_NE(ShapesOf(Imported(gltf).rig), shapes);

  workspace.Sinew({"import", "doll.gltf", "-o", "doll.json"});
  EXPECT_EQ(ShapesOf(ReadRig(workspace.PathOf("doll.json"), {.scale = 2}).value().rig), shapes);
  const std::string scenario = workspace.Write("scenario.json", R"({
      "imports": [{"rig": "doll", "path": "doll.gltf", "scale": 2}],
      "scene": {"rigs": {"doll": {"hitboxes": {"humanoid": {}}}}}})");
  EXPECT_EQ(ShapesOf(ReadScenario(scenario).value().scenario.scene().rigs().at("doll")), shapes);
}

}  // namespace
}  // namespace sinew::test

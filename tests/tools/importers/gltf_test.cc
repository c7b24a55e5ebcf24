#include "tools/importers/gltf/gltf.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/support/messages.h"
#include "tests/support/oracle.h"
#include "tests/tools/importers/reading.h"
#include "tools/importers/gltf/matrix.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Gltf(const std::string& members) {
  return R"({"asset": {"version": "2.0"}, )" + members + "}";
}

std::string Glb(std::string json) {
  const auto word = [](size_t value) {
    const auto bits = static_cast<uint32_t>(value);
    return std::string(reinterpret_cast<const char*>(&bits), sizeof(bits));
  };
  json.resize((json.size() + 3) / 4 * 4, ' ');
  return "glTF" + word(2) + word(32 + json.size()) + word(json.size()) + "JSON" + json + word(4) +
         std::string("BIN\0data", 8);
}

// "name<parent" for each bone.
std::vector<std::string> Tree(const std::string& members) {
  const v1::Rig rig = ReadAs<ImportedRig>("m.gltf", Gltf(members)).rig;
  std::vector<std::string> tree;
  for (const v1::Bone& bone : rig.bones()) tree.push_back(bone.name() + "<" + bone.parent());
  return tree;
}

constexpr const char* kLeg = R"("nodes": [
    {"name": "foot", "translation": [0, -1, 0], "children": [4]},
    {"name": "helper", "scale": [2, 2, 2], "children": [0]},
    {"name": "Left hip.é", "rotation": [0, 0, 0.70710678, 0.70710678], "children": [1]},
    {"name": "Z_UP", "matrix": [1,0,0,0, 0,0,-1,0, 0,1,0,0, 0,0,5,1], "children": [5, 2]},
    {"name": "shoe"}, {"name": "camera"}],
  "skins": [{"joints": [0, 2]}])";

TEST(GltfTest, KeepsJointsAndTheNodesAboveAndBetweenThem) {
  EXPECT_THAT(Tree(kLeg),
              ElementsAre("Z_UP<", "Left hip.é<Z_UP", "helper<Left hip.é", "foot<helper"));
  const Oracle oracle(ReadAs<ImportedRig>("m.gltf", Gltf(kLeg)).rig);
  EXPECT_LT((oracle.Position("foot") - Eigen::Vector3d(2, 0, 5)).norm(), 1e-6);
}

TEST(GltfTest, GlbGivesTheSameRig) {
  EXPECT_EQ(Bits(ReadAs<ImportedRig>("m", Glb(Gltf(kLeg))).rig),
            Bits(ReadAs<ImportedRig>("m", Gltf(kLeg)).rig));
}

TEST(GltfTest, JoinsSeveralSkinsAndKeepsEveryNodeWithoutOne) {
  const std::string nodes = R"("nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}])";
  EXPECT_THAT(Tree(nodes), ElementsAre("a<", "b<", "c<"));
  EXPECT_THAT(Tree(nodes + R"(, "skins": [{"joints": [2]}, {"joints": [0]}])"),
              ElementsAre("a<", "c<"));
}

TEST(GltfTest, MadeUpNamesNeverTakeRealOnes) {
  const std::string members = R"("nodes": [{"name": "arm", "children": [1, 2, 3, 4]},
      {"name": "arm"}, {}, {"name": "node_2"}, {"name": "arm"}], "skins": [{"joints": [1,2,3,4]}])";
  EXPECT_THAT(Tree(members),
              ElementsAre("arm_0<", "arm<arm_0", "node_2_<arm_0", "node_2<arm_0", "arm_4<arm_0"));
  EXPECT_EQ(ReadAs<ImportedRig>("m.gltf", Gltf(members)).warnings.size(), 2U);
}

TEST(GltfTest, NeedsNoBufferImageOrMeshExtension) {
  EXPECT_THAT(Tree(R"("nodes": [{"name": "a", "mesh": 0}],
      "extensionsRequired": ["KHR_draco_mesh_compression"],
      "meshes": [{"primitives": [{"attributes": {}, "indices": 0}]}],
      "accessors": [{"componentType": 5123, "count": 3, "type": "SCALAR"}],
      "buffers": [{"uri": "absent.bin", "byteLength": 8}],
      "images": [{"uri": "data:image/png;base64,AAAA"}])"),
              ElementsAre("a<"));
}

TEST(GltfTest, AMatrixOutranksTranslationRotationAndScale) {
  const auto imported = ReadAs<ImportedRig>("m.gltf", Gltf(R"("nodes": [{"name": null,
      "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1], "translation": [1, 2, 3]}])"));
  EXPECT_EQ(ToEigen(imported.rig.bones(0).rest().translation()), Eigen::Vector3d(0, 0, 5));
}

TEST(GltfTest, AVeryDeepChainNeedsNoStack) {
  constexpr int kDepth = 20'000;
  std::vector<ModelNode> nodes(kDepth);
  for (size_t i = 1; i < nodes.size(); ++i) nodes[i].parent = i - 1;
  EXPECT_EQ(RigFromNodes(nodes, "m")->rig.bones_size(), kDepth);
}

TEST(GltfTest, ABrokenFileIsRefusedByCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("nodes": [{}, {"children": [2, 0]}, {"children": [1]}])", "bone-cycle: m.gltf: nodes[1]"},
      {R"("nodes": [{"children": [0]}])", "bone-cycle"},
      {R"("nodes": [{"children": [2]}, {"children": [2]}, {}])", "already a child of node 0"},
      {R"("nodes": [{"children": [1]}])", "nodes[0].children[0]: 1 is not an index"},
      {R"("nodes": [{"children": [-1]}])", "-1 is not an index"},
      {R"("nodes": [{"children": [4294967297]}, {}])", "4294967297 is not an index"},
      {R"("nodes": [{}], "skins": [{"joints": [0, 9]}])", "skins[0].joints[1]"},
      {R"("nodes": [{}], "skins": [{}])", "a skin must have joints"},
      {R"("nodes": [{"rotation": [0, 0, 1]}])", "nodes[0].rotation: it must be an array of 4"},
      {R"("nodes": [{"scale": [1, null, 1]}])", "nodes[0].scale"},
      {R"("nodes": [{"translation": "0 1 0"}])", "nodes[0].translation"},
      {R"("nodes": [{"rotation": [1e300, 0, 0, 1]}])", "fit 32-bit floats"},
      {R"("nodes": [{"matrix": [1]}])", "array of 16"},
      {R"("nodes": [{"name": 3}])", "nodes[0].name"},
      {R"("nodes": {"a": {}})", "array of objects"},
      {R"("nodes": [1], "skins": [{"joints": [0]}])", "array of objects"},
      {R"("nodes": [])", "no nodes"},
  };
  for (const auto& [members, cause] : cases) {
    EXPECT_THAT(RefusalOf("m.gltf", Gltf(members)), HasSubstr(cause));
  }
  EXPECT_THAT(RefusalOf("m.gltf", R"({"asset": {"version": "1.0"}})"), HasSubstr("as glTF 2.0"));
  EXPECT_THAT(RefusalOf("m.glb", "version https://git-lfs"), HasSubstr("git lfs pull"));
}

TEST(GltfTest, AGlbCutAnywhereIsRefused) {
  const std::string glb = Glb(Gltf(kLeg));
  for (size_t size = 4; size < glb.size(); ++size) {
    ASSERT_THAT(RefusalOf("m.glb", glb.substr(0, size)), testing::StartsWith("cut-off")) << size;
  }
}

TEST(GltfTest, ADamagedGlbGivesATreeOrARefusal) {
  const std::string glb = Glb(Gltf(kLeg));
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = glb;
    damaged[random() % glb.size()] = "0123456789-,[]\xFF"[random() % 15];
    const absl::StatusOr<Document> document = ParseDocument({"m.glb", damaged}, Assume::kRig);
    if (!document.ok()) {
      ASSERT_THAT(std::string(document.status().message()), HasSubstr("m.glb"));
      continue;
    }
    const v1::Rig& rig = std::get<ImportedRig>(*document).rig;
    const Oracle oracle(rig);
    for (const v1::Bone& bone : rig.bones()) ASSERT_TRUE(oracle.Position(bone.name()).allFinite());
  }
}

DecomposedMatrix Decompose(const Eigen::Affine3d& affine) {
  return DecomposeMatrix(std::span<const double, 16>(affine.data(), 16));
}

TEST(MatrixTest, AnyTurnAndScaleComesBackMirroredOrFlat) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> any(-3, 3);
  for (int trial = 0; trial < 200; ++trial) {
    Eigen::Vector3d scale{any(random), any(random), any(random)};
    for (int axis = 0; axis < 3; ++axis) {
      if (random() % 5 == 0) scale[axis] = 0;
    }
    const Eigen::Quaterniond turn{any(random), any(random), any(random), any(random)};
    const Eigen::Affine3d affine =
        Eigen::Translation3d(1, 2, 3) * turn.normalized() * Eigen::Scaling(scale);
    const DecomposedMatrix parts = Decompose(affine);
    ASSERT_LT((ToEigen(parts.transform).matrix() - affine.matrix()).norm(), 1e-5) << scale;
    ASSERT_FALSE(parts.sheared) << scale;
  }
}

TEST(MatrixTest, APlainMirrorStaysOnItsAxis) {
  const v1::Transform mirror = Decompose(Eigen::Affine3d(Eigen::Scaling(1.0, 1.0, -2.0))).transform;
  EXPECT_EQ(ToEigen(mirror.scale()), Eigen::Vector3d(1, 1, -2));
  EXPECT_EQ(mirror.rotation().w(), 1);
}

TEST(MatrixTest, ShearDrawsAWarning) {
  const auto imported = ReadAs<ImportedRig>(
      "m.gltf", Gltf(R"("nodes": [{"matrix": [1,0,0,0, 0.5,1,0,0, 0,0,1,0, 0,0,0,1]}])"));
  ASSERT_EQ(imported.warnings.size(), 1U);
  EXPECT_EQ(imported.warnings[0].code(), "shear-dropped");
}

}  // namespace
}  // namespace sinew::test

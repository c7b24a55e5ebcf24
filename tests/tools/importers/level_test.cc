#include "sinew/importers/level.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <meshoptimizer.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using LevelEdits = std::vector<std::pair<std::string, std::string>>;

template <typename T>
std::string RawBytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// A unit square: its four corners in 48 bytes, then six indices.
std::string SquareBytes() {
  return RawBytes<float>({0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1}) +
         RawBytes<uint16_t>({0, 1, 2, 1, 3, 2});
}

std::string SquareLevel(const LevelEdits& edits, const std::string& bytes = SquareBytes()) {
  const std::string text = absl::StrReplaceAll(R"({"asset": {"version": "2.0"},
      "nodes": [{"mesh": 0}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                    {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
      "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
      "buffers": [{"uri": "URI", "byteLength": SIZE}]})",
                                               edits);
  return absl::StrReplaceAll(
      text, {{"URI", "data:application/octet-stream;base64," + absl::Base64Escape(bytes)},
             {"SIZE", absl::StrCat(bytes.size())}});
}

v1::Ground::Mesh LevelMesh(const LevelEdits& edits, const std::string& bytes = SquareBytes()) {
  const absl::StatusOr<ImportedLevel> level = ImportLevel({"m.gltf", SquareLevel(edits, bytes)});
  if (!level.ok()) throw std::invalid_argument(level.status().ToString());
  return level->ground.meshes(0);
}

TEST(LevelTest, NodesOfTheScenePlaceEachInstanceOfAMesh) {
  const auto mesh =
      LevelMesh({{R"([{"mesh": 0}])", R"([{"mesh": 0, "translation": [0, 5, 0], "children": [1]},
      {"mesh": 0, "matrix": [2,1,0,0, 0,1,0,0, 0,0,1,0, 0,0,3,1]}, {"mesh": 0}], "scenes": [{"nodes": [0]}])"}});
  EXPECT_THAT(mesh.vertices(),
              ElementsAre(0, 5, 0, 1, 5, 0, 0, 5, 1, 1, 5, 1, 0, 5, 3, 2, 6, 3, 0, 5, 4, 2, 6, 4));
  EXPECT_THAT(mesh.triangles(), ElementsAre(0, 1, 2, 1, 3, 2, 4, 5, 6, 5, 7, 6));
}

TEST(LevelTest, GpuInstancesAreEachGround) {
  const auto mesh = LevelMesh(
      {{R"("mesh": 0)",
        R"("mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}})"}});
  ASSERT_EQ(mesh.vertices_size(), 48);
  EXPECT_EQ(mesh.vertices(45), 2);
}

TEST(LevelTest, AFarLevelKeepsItsDetail) {
  const auto mesh =
      LevelMesh({{R"("mesh": 0)", R"("mesh": 0, "translation": [100000000.25, 0, 0])"}});
  EXPECT_EQ(mesh.origin().x() + mesh.vertices(3), 100000001.25);
}

TEST(LevelTest, StripsAndFansBecomeTriangles) {
  EXPECT_THAT(LevelMesh({{R"("indices": 1)", R"("mode": 5)"}}).triangles(),
              ElementsAre(0, 1, 2, 1, 2, 3));
  EXPECT_THAT(LevelMesh({{R"("indices": 1)", R"("mode": 6)"}}).triangles(),
              ElementsAre(0, 1, 2, 0, 2, 3));
}

TEST(LevelTest, QuantisedStridedAndSparseVerticesAreRead) {
  std::string bytes = SquareBytes();
  bytes.replace(0, 16, RawBytes<int8_t>({0, 0, 0, 9, 127, 0, 0, 9, 0, 0, -128, 9, 127, 127, 0, 9}));
  EXPECT_THAT(LevelMesh({{"5126", R"(5120, "normalized": true)"},
                         {R"("byteLength": 48)", R"("byteLength": 48, "byteStride": 4)"}},
                        bytes)
                  .vertices(),
              ElementsAre(0, 0, 0, 1, 0, 0, 0, 0, -1, 1, 1, 0));
  EXPECT_THAT(LevelMesh({{R"("bufferView": 0,)",
                          R"("sparse": {"count": 1, "values": {"bufferView": 0, "byteOffset": 36},
      "indices": {"bufferView": 1, "byteOffset": 2, "componentType": 5123}},)"}})
                  .vertices(),
              ElementsAre(0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0));
}

TEST(LevelTest, MeshoptGivesTheSameMesh) {
  std::vector<unsigned char> points(meshopt_encodeVertexBufferBound(4, 12));
  points.resize(
      meshopt_encodeVertexBuffer(points.data(), points.size(), SquareBytes().data(), 4, 12));
  const std::vector<unsigned> corners = {0, 1, 2, 1, 3, 2};
  std::vector<unsigned char> indices(meshopt_encodeIndexSequenceBound(6, 4));
  indices.resize(meshopt_encodeIndexSequence(indices.data(), indices.size(), corners.data(), 6));
  const std::string packed =
      R"("extensions": {"EXT_meshopt_compression": {"buffer": 0, "byteLength": )";
  const LevelEdits edits = {
      {R"("byteLength": 48)",
       absl::StrCat(packed, points.size(),
                    R"(, "mode": "ATTRIBUTES", "count": 4, "byteStride": 12}})")},
      {R"("byteLength": 12)",
       absl::StrCat(packed, indices.size(),
                    R"(, "mode": "INDICES", "count": 6, "byteStride": 2, "byteOffset": )",
                    points.size(), "}}")}};
  EXPECT_EQ(Bits(LevelMesh(edits, RawBytes(points) + RawBytes(indices))), Bits(LevelMesh({})));
  points[0] = 0;
  EXPECT_THAT(ImportLevel({"m.gltf", SquareLevel(edits, RawBytes(points) + RawBytes(indices))})
                  .status()
                  .ToString(),
              HasSubstr("damaged"));
}

TEST(LevelTest, BuffersComeOnlyFromTheModelsFolder) {
  const Workspace folder;
  const std::string outside = folder.Write("outside.bin", SquareBytes());
  folder.Write("level/data/a b.bin", SquareBytes());
  folder.Write("level/short.bin", "abc");
  std::filesystem::create_symlink(outside, folder.PathOf("level/link.bin"));
  const auto import = [&](const std::string& uri) {
    folder.Write("level/m.gltf", SquareLevel({{"URI", uri}}));
    return folder.Sinew({"import", "--ground", "level/m.gltf"});
  };
  EXPECT_EQ(Bits(FromJson<v1::Ground>(import("data/a%20b.bin").out).meshes(0)),
            Bits(LevelMesh({})));
  EXPECT_THAT(import("absent.bin").err, HasSubstr(R"(there is no file "absent.bin")"));
  EXPECT_THAT(import("short.bin").err, HasSubstr("3 bytes, short of 60"));
  for (const std::string& uri : std::vector<std::string>{
           outside, "file://" + outside, "../outside.bin", "%2e%2e/outside.bin", "link.bin"}) {
    EXPECT_THAT(import(uri).err, HasSubstr("not in the model's folder")) << uri;
  }
}

TEST(LevelTest, ABrokenMeshIsRefusedByCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {R"("count": 4)", R"("count": 3)", "index 3 is not among its 3 vertices"},
      {R"("count": 4)", R"("count": 5)", "run past the 48 bytes"},
      {R"("count": 4)", R"("count": -4)", "no count or index"},
      {R"("count": 4)", R"("count": 4000000000)", "limit-exceeded"},
      {R"("count": 6)", R"("count": 5)", "do not make whole triangles"},
      {R"("byteLength": 12)", R"("byteLength": 13)", "runs past the 60 bytes"},
      {R"("mesh": 0)", R"("mesh": 1)", "not among the file's 1 meshes"},
      {R"("mesh": 0)", R"("mesh": 0, "scale": [1e30, 1, 1])", "not-finite"},
      {R"("indices": 1)", R"("mode": 1)", "no triangles"},
      {R"("uri": "URI",)", "", "it has no uri"},
      {"VEC3", "VEC2", "must be VEC3"},
  };
  for (const auto& [from, to, cause] : cases) {
    EXPECT_THAT(ImportLevel({"m.gltf", SquareLevel({{from, to}})}).status().ToString(),
                HasSubstr(cause));
  }
  const std::string draco =
      SquareLevel({{R"("bufferView": 0,)", ""},
                   {R"("indices": 1)", R"("extensions": {"KHR_draco_mesh_compression": {}})"}});
  EXPECT_THAT(ImportLevel({"m.gltf", draco}).status().ToString(), HasSubstr("Draco"));
  EXPECT_THAT(ImportLevel({"m.gltf", SquareLevel({})}, 1, {.triangles = 1}).status().ToString(),
              HasSubstr("limit of 1 triangles"));
  EXPECT_THAT(ImportLevel({"m.obj", "v 0 0 0"}).status().ToString(), HasSubstr("neither glTF"));
}

}  // namespace
}  // namespace sinew::test

#include <cstring>
#include <set>

#include "absl/strings/str_cat.h"
#include "tests/replay/fixture.h"

namespace sinew::test {
namespace {

// The frame of two sticks, of which the second is given `fields`.
v1::Frame SticksWith(const std::string& fields, const std::string& output = "", uint64_t id = 2) {
  const auto scene = Required(Scene::Create(FromJson<v1::Scene>(absl::StrCat(
      R"({"rigs": {"stick": {"bones": [{"name": "a"}, {"name": "b", "parent": "a"}]}},
          "output": {"checksum": true)",
      output, "}}"))));
  return Apply(*scene,
               absl::StrCat(R"({"spawn": [{"id": 1, "rig": "stick"}, {"rig": "stick", "id": )", id,
                            R"(}], "updates": [{"id": )", id, fields, "}]}"));
}

TEST(ChecksumTest, ShowsTheLeastChangeToAnyBoneOrTheRoot) {
  std::set<uint64_t> of_session;
  std::set<uint64_t> of_scene;
  const std::vector<std::string> changes = {
      "",
      R"(, "pose": {"named": {"b": {"rotation": {"x": 1e-30, "w": 1}}}})",
      R"(, "pose": {"named": {"a": {"rotation": {"x": 1e-30, "w": 1}}}})",
      R"(, "pose": {"named": {"b": {"translation": {"z": 1e-30}}}})",
      R"(, "pose": {"named": {"b": {"scale": {"x": 1, "y": 1.0000001, "z": 1}}}})",
      R"(, "root": {"translation": {"x": 1e-300}})",
      R"(, "root": {"translation": {"y": 1e-300}})",
      R"(, "root": {"rotation": {"y": 1e-30, "w": 1}})",
      R"(, "root": {"scale": {"x": 1, "y": 1, "z": 1.0000001}})"};
  for (const std::string& change : changes) {
    const v1::Frame frame = SticksWith(change);
    EXPECT_EQ(frame.sessions(0).checksum(), SticksWith("").sessions(0).checksum());
    of_session.insert(frame.sessions(1).checksum());
    of_scene.insert(frame.checksum());
  }
  EXPECT_EQ(of_session.size(), changes.size());
  EXPECT_EQ(of_scene.size(), changes.size());
}

TEST(ChecksumTest, OnlyTheScenesDependsOnIds) {
  EXPECT_EQ(SticksWith("", "", 3).sessions(1).checksum(), SticksWith("").sessions(1).checksum());
  EXPECT_NE(SticksWith("", "", 3).checksum(), SticksWith("").checksum());
}

TEST(ChecksumTest, DoesNotDependOnWhatElseIsReturned) {
  const std::string moved = R"(, "root": {"translation": {"x": 1}})";
  const v1::Frame plain = SticksWith(moved);
  EXPECT_EQ(SticksWith(moved, R"(, "bones": "ALL", "diagnostics": true)").checksum(),
            plain.checksum());
  const v1::Frame columns =
      SticksWith(moved, R"(, "form": "BLOCKS", "rotation_format": "SMALLEST_THREE_32")");
  EXPECT_EQ(columns.checksum(), plain.checksum());
  uint64_t second = 0;
  std::memcpy(&second, &columns.blocks(0).checksums()[8], 8);
  EXPECT_EQ(second, plain.sessions(1).checksum());
}

TEST(ChecksumTest, LeavesOutSessionsThatDoNotAskForIt) {
  EXPECT_EQ(SticksWith(R"(, "output": {})").sessions(1).checksum(), 0);
  EXPECT_EQ(SticksWith(R"(, "output": {}, "root": {"translation": {"x": 1}})").checksum(),
            SticksWith(R"(, "output": {})").checksum());
}

// Clients of one version compare it with servers of another. Never change these.
TEST(ChecksumTest, IsPartOfTheApi) {
  const v1::Frame frame = SticksWith(R"(, "root": {"translation": {"x": 1}})");
  EXPECT_EQ(frame.sessions(1).checksum(), 17622618002940102241U);
  EXPECT_EQ(frame.checksum(), 12355807976358736513U);
}

}  // namespace
}  // namespace sinew::test

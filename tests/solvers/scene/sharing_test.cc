#include "solvers/ground/ground.h"
#include "solvers/rig/shared_rig.h"
#include "tests/solvers/scene/fading_arm.h"

namespace sinew::test {
namespace {

TEST(SharingTest, EqualRigsUnderEqualOptionsAreOneForAsLongAsAnyoneHoldsIt) {
  const v1::Rig message =
      With(FadingArm(), R"({"roles": {"hips": "j0", "head": "j2", "spine": "j1"}})");
  Problems problems(10);
  const auto compile = [&](const v1::Rig& rig, double metres_per_unit = 1) {
    return CompileOrShareRig(
        rig, Path(), {.types = &BuiltInTypes(), .metres_per_unit = metres_per_unit}, problems);
  };
  std::shared_ptr<const Rig> first = compile(message);
  ASSERT_NE(first, nullptr);
  EXPECT_EQ(compile(v1::Rig(message)), first);
  EXPECT_NE(compile(message, 0.01), first);
  EXPECT_NE(compile(With(message, R"({"tags": ["other"]})")), first);
  const std::weak_ptr<const Rig> watched = std::exchange(first, nullptr);
  EXPECT_TRUE(watched.expired());
  EXPECT_NE(compile(message), nullptr);
}

TEST(SharingTest, EachSceneHearsTheWarningsUnderItsOwnNameAndOutlivesTheFirst) {
  const auto open = [](const std::string& name) {
    v1::Scene description;
    (*description.mutable_rigs())[name] = With(FadingArm(), R"({"slots": [{"name": "unread"}]})");
    return MakeScene(description);
  };
  std::unique_ptr<Scene> first = open("a");
  const std::unique_ptr<Scene> second = open("b");
  first.reset();
  const v1::Frame frame = Step(*second, R"({"spawn": [{"id": 1, "rig": "b"}], "updates": [{"id": 1,
      "targets": {"t": {"position": {"y": 0.5}}}, "output": {"world": ["j2"], "diagnostics": true}}]})");
  EXPECT_THAT(Places(frame.problems()),
              testing::ElementsAre(testing::StartsWith(R"(no-effect @ rigs["b"].slots[0])")));
  EXPECT_THAT(ToEigen(frame.sessions(0).world().at("j2").translation()), IsAt(0, 0.5, 0));
}

TEST(SharingTest, EqualPiecesOfGroundAreOne) {
  const Anchors anchors;
  const Limits limits;
  Problems problems(10);
  const auto piece_of = [&](const std::string& heights) {
    Ground ground(anchors, limits, {0, 1, 0}, 1);
    ground.Set(
        FromJson<v1::Ground>(R"({"heightFields": [{"columns": 2, "heights": )" + heights + "}]}"),
        Path(), problems);
    return ground.pieces().at(0).piece;
  };
  const auto first = piece_of("[0, 1, 2, 3]");
  EXPECT_EQ(piece_of("[0, 1, 2, 3]"), first);
  EXPECT_NE(piece_of("[0, 1, 2, 4]"), first);
}

}  // namespace
}  // namespace sinew::test

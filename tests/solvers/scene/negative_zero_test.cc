#include "absl/strings/str_replace.h"
#include "tests/solvers/scene/fading_arm.h"

namespace sinew::test {
namespace {

TEST(NegativeZeroTest, ARigGivesTheSameBitsWithItAsWithZero) {
  const auto play = [](const char* zero) {
    auto description = FromJson<v1::Scene>(absl::StrReplaceAll(R"({
        "output": {"checksum": true, "bones": "ALL"}, "rigs": {"r": {
        "bones": [{"name": "a", "rest": {"translation": {"y": @}, "rotation": {"x": @, "w": 1}}}, {"name": "b"}],
        "clips": [{"name": "c", "tracks": [{"bone": "b", "translation": {"times": [0], "values": [@, 1, @]}}]}],
        "animator": {"states": [{"clip": "c"}], "layers": [{"name": "l", "mask_weights": {"a": @}}]}}}})",
                                                               {{"@", zero}}));
    const std::unique_ptr<Scene> scene = MakeScene(description);
    return std::pair(Bits(Step(*scene, R"({"spawn": [{"id": 1, "rig": "r"}]})")),
                     Bits(scene->Describe()));
  };
  EXPECT_EQ(play("-0.0"), play("0"));
}

}  // namespace
}  // namespace sinew::test

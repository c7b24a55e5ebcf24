#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sinew/v1/scenario.pb.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;

constexpr const char* kNodAndShake = R"({"bones": [{"name": "head"}], "clips": [
    {"name": "nod", "tracks": [{"bone": "head",
       "rotation": {"times": [0, 0.49], "values": [0, 0, 0, 1, 0.5, 0, 0, 0.8660254]}}]},
    {"name": "shake", "tracks": [{"bone": "head",
       "rotation": {"times": [0, 0.49], "values": [0, 0, 0, 1, 0, 0.5, 0, 0.8660254]}}]}]})";

TEST(GuardCommandTest, FitsToTheChosenClipsAndFlagsTheOthers) {
  const Workspace folder;
  folder.Write("head.json", kNodAndShake);
  const ProcessResult fitted =
      folder.Sinew({"guard", "fit", "--clips", "nod", "head.json", "--margin-degrees", "20"});
  EXPECT_THAT(fitted.err, HasSubstr("limits for 1 bone, from 1 clip"));
  EXPECT_EQ(FromJson<v1::Rig>(fitted.out).guard().bones(0).rotation().bend().max_degrees(), 80);

  const ProcessResult all = folder.Sinew({"guard", "check", "-"}, {.input = fitted.out});
  EXPECT_EQ(all.out,
            " frames  flagged  share  clip\n"
            "     31        0   0.0%  nod\n"
            "     31       20  64.5%  shake: mostly joint of \"head\"\n"
            "     62       20  32.3%  in all\n");
  EXPECT_EQ(all.exit_code, 1);
  EXPECT_EQ(folder.Sinew({"guard", "check", "-", "--clips=nod"}, {.input = fitted.out}).exit_code,
            0);
}

TEST(GuardCommandTest, AScenarioKeepsItsImportAndItsRules) {
  const Workspace folder;
  const ProcessResult fitted = folder.Sinew({"guard", "fit", "-", "--no-clips"}, {.input = R"({
      "imports": [{"rig": "hero", "path": "builtin:mannequin"}],
      "scene": {"rigs": {"hero": {"guard": {"rules": {"joint": "REPORT"}}}}}})"});
  EXPECT_THAT(fitted.err, HasSubstr("from human anatomy"));
  const v1::Rig hero = FromJson<v1::Scenario>(fitted.out).scene().rigs().at("hero");
  EXPECT_EQ(hero.bones_size(), 0);
  EXPECT_EQ(hero.guard().bones_size(), 22);
  EXPECT_EQ(hero.guard().rules().joint(), v1::Guard::REPORT);
  EXPECT_EQ(folder.Sinew({"check", "-"}, {.input = fitted.out}).out, "ok: 0 errors, 0 warnings\n");
}

TEST(GuardCommandTest, NamesWhatItCannotUse) {
  const Workspace folder;
  folder.Write("head.json", kNodAndShake);
  const ProcessResult slip = folder.Sinew({"guard", "fit", "head.json", "--clips", "nod,shak"});
  EXPECT_THAT(slip.err, HasSubstr(R"(--clips: no clip "shak"; did you mean "shake"?)"));
  EXPECT_EQ(slip.out, "");
  EXPECT_EQ(folder.Sinew({"guard", "fit", "head.json", "--speed-factor", "0.5"}).exit_code, 1);
  EXPECT_THAT(folder.Sinew({"guard", "check", "-"}, {.input = R"({"bones": [{"name": "a"}]})"}).err,
              HasSubstr("no clips"));
}

}  // namespace
}  // namespace sinew::test

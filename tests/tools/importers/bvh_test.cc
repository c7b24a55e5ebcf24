#include "tools/importers/bvh/bvh.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/oracle.h"
#include "tests/support/workspace.h"
#include "tests/tools/importers/playing.h"
#include "tests/tools/importers/reading.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::HasSubstr;

// The values are the root's X, Y and Z positions and its three turns, and the joint's Y position.
std::string StickBvh(const std::string& order, const std::string& values) {
  return absl::StrCat(
      "HIERARCHY\nROOT base\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition ",
      order.substr(0, 1), "rotation ", order.substr(1, 1), "rotation ", order.substr(2),
      "rotation\nJOINT Left tip\n{\nOFFSET 1 2 3\nCHANNELS 1 Yposition\n"
      "End Site\n{\nOFFSET 0 1 0\n}\n}\n}\nMOTION\nFrames: 1\nFrame Time: .5\n",
      values, "\n");
}

Oracle BvhAtFirstFrame(const std::string& text, double scale = 1) {
  const BvhFrame frame = ReadBvhMotion({"m.bvh", text}, scale).value().frames.at(0);
  return Oracle(ReadAs<ImportedRig>("m.bvh", text).rig).Place(frame.root).Lay(frame.pose);
}

TEST(BvhTest, TurnsApplyInTheOrderOfTheirChannels) {
  std::string order = "XYZ";
  do {
    Eigen::Affine3d base(Eigen::Translation3d(4, 5, 6));
    for (int i = 0; i < 3; ++i) {
      base.rotate(
          Eigen::AngleAxisd((i + 1) * std::numbers::pi / 9, Vector3d::Unit(order[i] - 'X')));
    }
    const Oracle posed = BvhAtFirstFrame(StickBvh(order, "4 5 6 20 40 60 2.5"), 0.5);
    EXPECT_LT((posed.Position("Left tip_end") - 0.5 * (base * Vector3d(1, 3.5, 3))).norm(), 1e-5)
        << order;
  } while (std::ranges::next_permutation(order).found);
}

TEST(BvhTest, PositionsNearZeroAreAddedToTheOffset) {
  EXPECT_NEAR(BvhAtFirstFrame(StickBvh("ZXY", "0 0 0 0 0 0 0.1")).Position("Left tip").y(), 2.1,
              1e-6);
}

// The heights of hips whose OFFSET is 0.9 up, with these in their channel. They may be the root.
std::vector<double> HipsHeights(const std::vector<double>& values, bool is_root) {
  std::string text = "Hips { OFFSET 0 0.9 0 CHANNELS 1 Yposition End Site { OFFSET 0 0.1 0 } }\n";
  text = absl::StrCat("HIERARCHY ROOT ", is_root ? text : "Root { JOINT " + text + "}",
                      " MOTION Frames: ", values.size(), " Frame Time: 1\n",
                      absl::StrJoin(values, "\n"));
  const auto imported = ReadAs<ImportedRig>("m.bvh", text);
  EXPECT_THAT(imported.notes.at(0), HasSubstr("position channels"));
  std::vector<double> heights;
  for (size_t i = 0; i < values.size(); ++i) {
    heights.push_back(Played(imported.rig, "m", i).Position("Hips").y());
  }
  return heights;
}

TEST(BvhTest, TheWholeMotionShowsWhetherPositionsAddToTheOffset) {
  const auto are = [](const std::vector<double>& heights) {
    return testing::Pointwise(testing::DoubleNear(1e-6), heights);
  };
  const std::vector<std::vector<double>> motions = {
      {0.15, 0.5, 0.9}, {0.12, 0.12, 0.11}, {0.9, 0.4, 0.1, 0.1, 0.1}, {0.88, 1.4, 0.8}};
  for (const bool is_root : {false, true}) {
    for (const std::vector<double>& heights : motions) {
      EXPECT_THAT(HipsHeights(heights, is_root), are(heights));
      std::vector<double> changes = heights;
      for (double& change : changes) change -= 0.9;
      EXPECT_THAT(HipsHeights(changes, is_root), are(heights));
    }
  }
}

TEST(BvhTest, FramesPastTheDeclaredCountAreReadWithAWarning) {
  const auto imported =
      ReadAs<ImportedRig>("m.bvh", StickBvh("ZXY", "0 0 0 0 0 0 2\n7 0 0 0 0 0 2"));
  EXPECT_EQ(imported.rig.clips(0).seconds(), 0.5);
  EXPECT_EQ(Played(imported.rig, "m", 0.5).Position("base").x(), 7);
  ASSERT_EQ(imported.warnings.size(), 1U);
  EXPECT_THAT(imported.warnings[0].message(), HasSubstr("declares 1 frames but has 2"));
}

TEST(BvhTest, OtherWritersSpellingsGiveTheSameRig) {
  const std::string plain = StickBvh("ZXY", "0.25 0 0 10.5 0 0 2");
  const auto bits = [](const std::string& text) {
    return Bits(ReadAs<ImportedRig>("m.bvh", text).rig);
  };
  EXPECT_EQ(bits(absl::StrReplaceAll(plain, {{" .5", " 0,5"}, {".", ","}})), bits(plain));
  EXPECT_EQ(bits(absl::StrReplaceAll(plain, {{"End Site", "EndSite"}})), bits(plain));
  EXPECT_EQ(bits(plain + std::string(9, '\0')), bits(plain));
  const auto scaled = [&](const char* y) {
    return absl::StrReplaceAll(plain, {{"1 Yposition", "4 Yposition Xscale Yscale Zscale"},
                                       {"0 0 2\n", absl::StrCat("0 0 2 1 ", y, " 1\n")}});
  };
  EXPECT_EQ(bits(scaled("1")), bits(plain));
  const v1::Rig rig = ReadAs<ImportedRig>("m.bvh", scaled("3")).rig;
  EXPECT_NEAR(Played(rig, "m", 0).Distance("Left tip", "Left tip_end"), 3, 1e-6);
  EXPECT_NEAR(BvhAtFirstFrame(scaled("3")).Distance("Left tip", "Left tip_end"), 3, 1e-6);
}

TEST(BvhTest, TheRootTakesTheTravelAlongTheFloor) {
  const BvhMotion motion = ReadBvhMotion({"m.bvh", StickBvh("ZXY", "4 5 6 0 0 0 2")}).value();
  EXPECT_EQ(motion.frame_seconds, 0.5);
  EXPECT_EQ(ToEigen(motion.frames.at(0).root.translation()), Vector3d(4, 0, 6));
}

// The mannequin in centimetres. Its zero pose has each leg's bones turned by `degrees` about Z, out
// to the sides, and its one frame undoes that.
std::string SplayedMannequinBvh(double degrees) {
  std::string text = "HIERARCHY\n";
  std::string values;
  const v1::Rig rig = Mannequin();
  const auto write = [&](const auto& self, const v1::Bone& bone, double splay) -> void {
    const Vector3d offset = Eigen::AngleAxisd(splay * std::numbers::pi / 180, Vector3d::UnitZ()) *
                            ToEigen(bone.rest().translation()) * (bone.parent().empty() ? 0 : 100);
    const double own = bone.name() == "leftUpperLeg"    ? degrees
                       : bone.name() == "rightUpperLeg" ? -degrees
                                                        : 0;
    absl::StrAppend(&text, bone.parent().empty() ? "ROOT " : "JOINT ", bone.name(), " { OFFSET ",
                    offset.x(), " ", offset.y(), " ", offset.z());
    text += " CHANNELS 1 Zrotation\n";
    absl::StrAppend(&values, -own, " ");
    for (const v1::Bone& child : rig.bones()) {
      if (child.parent() == bone.name()) self(self, child, splay + own);
    }
    text += "}\n";
  };
  write(write, rig.bones(0), 0);
  return text + "MOTION\nFrames: 1\nFrame Time: 1\n" + values;
}

TEST(BvhTest, AHumanoidRestsStandingOnTheFloorWhateverItsZeroPose) {
  const Oracle mannequin(Mannequin());
  for (const double degrees : {0, 20, 180}) {
    const auto imported = ReadAs<ImportedRig>("m.bvh", SplayedMannequinBvh(degrees));
    EXPECT_EQ(imported.rig.roles().size(), 22U) << degrees;
    for (const v1::Bone& bone : imported.rig.bones()) {
      const Vector3d standing = 100 * mannequin.Position(bone.name()) - Vector3d(0, 2, 0);
      EXPECT_LT((Oracle(imported.rig).Position(bone.name()) - standing).norm(), 1e-2)
          << bone.name() << degrees;
    }
  }
}

TEST(BvhTest, AnActorWhoOnlyLiesIsStoodUpAlongTheAxisThatHasTheFloor) {
  std::string text = SplayedMannequinBvh(180);
  const std::string roots = "CHANNELS 1 Zrotation";
  text.replace(text.find(roots), roots.size(),
               "CHANNELS 4 Yposition Zposition Xrotation Zrotation");
  text = absl::StrReplaceAll(text, {{"Frame Time: 1\n", "Frame Time: 1\n15 300 90 "}});
  const v1::Rig rig = ReadAs<ImportedRig>("m.bvh", text).rig;
  EXPECT_EQ(ToEigen(rig.up()), Vector3d::UnitY());
  EXPECT_EQ(ToEigen(rig.forward()), Vector3d::UnitZ());
  EXPECT_NEAR(Oracle(rig).Position("head").y(), 100 * Oracle(Mannequin()).Position("head").y(), 3);
}

TEST(BvhTest, AnEndSitePastANamelessHandIsNotTheHand) {
  std::string ended =
      absl::StrReplaceAll(SplayedMannequinBvh(0),
                          {{"JOINT leftHand {", "JOINT a {"}, {"JOINT rightHand {", "JOINT b {"}});
  for (const auto& [name, x] : {std::pair("JOINT a {", 5), {"JOINT b {", -5}}) {
    ended.insert(ended.find('}', ended.find(name)),
                 absl::StrCat("End Site { OFFSET ", x, " 0 0 }"));
  }
  const v1::Rig rig = ReadAs<ImportedRig>("m.bvh", ended).rig;
  EXPECT_EQ(rig.roles().at("leftHand"), "a");
  EXPECT_EQ(rig.roles().at("rightHand"), "b");
}

TEST(BvhTest, CentimetresDrawAWarningUnlessTheyAreScaledOrTheScenesUnit) {
  const Workspace folder;
  folder.Write("m.bvh", SplayedMannequinBvh(0));
  const auto read = [&](const std::string& import, const std::string& scene) {
    return ReadScenario(
               folder.Write("s.json", absl::StrCat(R"({"imports": [{"rig": "r", "path": "m.bvh")",
                                                   import, R"(}], "scene": {)", scene, "}}")))
        .value();
  };
  EXPECT_EQ(read("", "").warnings.at(0).code(), "not-metres");
  EXPECT_TRUE(read("", R"("metres_per_unit": 0.01)").warnings.empty());
  const ResolvedScenario scaled = read(R"(, "scale": 0.01)", "");
  EXPECT_TRUE(scaled.warnings.empty());
  const v1::Rig& rig = scaled.scenario.scene().rigs().at("r");
  EXPECT_NEAR(Oracle(rig).Position(rig.roles().at("hips")).y(), 0.96, 1e-4);
}

TEST(BvhTest, ABrokenFileIsRefusedByCause) {
  const std::string good = StickBvh("ZXY", "0 0 0 0 0 0 2");
  const std::vector<std::array<std::string, 3>> cases = {
      {"HIERARCHY", "solid cube", "wrong-format"},
      {"OFFSET 1 2", "OFFSET 1,5 2", R"(malformed: m.bvh:8: found "1,5" where a number)"},
      {"OFFSET 1 2", "OFFSET nan 2", "malformed"},
      {"1 Yposition", "1 Yshear", "where a channel"},
      {"CHANNELS 1", "CHANNELS 10", "at most 9"},
      {"Frames: 1", "Frames: 2", "ends in frame 2 of 2"},
      {"0 0 2\n", "0 0 2 0 0 0 0 0 0 2\n", "more after its 1 frames of 7 values"},
      {"0 0 2\n", "0 0 2\n0 0 0\n", "ends in frame 2 of 2"},
      {"Frames: 1", "Frames: 99999999999", "limit-exceeded"},
      {".5", "-1", "out-of-range"},
  };
  for (const auto& [from, to, cause] : cases) {
    EXPECT_THAT(RefusalOf("m.bvh", absl::StrReplaceAll(good, {{from, to}})), HasSubstr(cause));
  }
  // Cut just before MOTION, it is a whole skeleton.
  const size_t motion = good.find("MOTION");
  for (size_t size = 9; size < good.size() - 1; ++size) {
    if (size == motion || size == motion - 1) continue;
    ASSERT_THAT(RefusalOf("m.bvh", good.substr(0, size)), testing::StartsWith("cut-off")) << size;
  }
}

}  // namespace
}  // namespace sinew::test

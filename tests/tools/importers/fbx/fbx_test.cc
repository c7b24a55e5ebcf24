#include "tools/importers/fbx/fbx.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <numbers>
#include <random>

#include "absl/strings/str_replace.h"
#include "tests/support/sanitized.h"
#include "tests/tools/importers/fbx/fbx_file.h"
#include "tests/tools/importers/playing.h"
#include "tests/tools/importers/reading.h"
#include "tools/importers/fbx/child_process.h"
#include "tools/importers/progress.h"

namespace sinew::test {
namespace {

using Eigen::Affine3d;
using Eigen::Translation3d;
using Eigen::Vector3d;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

v1::Rig RigOf(const std::string& bytes) { return ReadAs<ImportedRig>("model.fbx", bytes).rig; }

std::vector<std::string> BoneNames(const v1::Rig& rig) {
  std::vector<std::string> names;
  for (const v1::Bone& bone : rig.bones()) names.push_back(bone.name());
  return names;
}

// `order` names the axis that is turned about first, first.
Affine3d Euler(const Vector3d& degrees, const std::string& order = "XYZ") {
  Affine3d turn = Affine3d::Identity();
  for (const char axis : order) {
    turn = Eigen::AngleAxisd(degrees[axis - 'X'] * std::numbers::pi / 180,
                             Vector3d::Unit(axis - 'X')) *
           turn;
  }
  return turn;
}

Affine3d InMetres(const Affine3d& centimetres) {
  return Eigen::Scaling(0.01) * centimetres * Eigen::Scaling(100.0);
}

double Gap(const Affine3d& a, const Affine3d& b) { return (a.matrix() - b.matrix()).norm(); }

// A hip and a knee, and a mesh on them, with a take that bends the knee.
FbxFile Leg() {
  FbxFile file;
  const int64_t hip =
      file.Model("hip", "LimbNode", 0, {FbxFile::Vector("Lcl Translation", {0, 90, 0})});
  const int64_t knee = file.Model("knee", "LimbNode", hip,
                                  {FbxFile::Vector("Lcl Translation", {0, -40, 0}),
                                   FbxFile::Vector("Lcl Rotation", {30, 0, 0})});
  file.Model("ankle", "LimbNode", knee, {FbxFile::Vector("Lcl Translation", {0, -40, 0})});
  file.Model("camera", "Camera", 0);
  const int64_t mesh = file.Model("knee", "Mesh", 0);
  file.Skin(mesh,
            {{hip, Affine3d(Translation3d(0, 90, 0))}, {knee, Affine3d(Translation3d(0, 50, 0))}});
  const int64_t bend = file.Take("bend", 1, 3);
  file.Animate(bend, knee, "Lcl Rotation", {{1, {0, 0, 0}}, {3, {90, 0, 0}}});
  file.Animate(bend, mesh, "Lcl Rotation", {{1, {0, 0, 0}}, {3, {0, 0, 0}}});
  file.Animate(file.Take("mixamo.com", 0, 1), hip, "Lcl Translation",
               {{0, {0, 90, 0}}, {1, {0, 70, 0}}});
  return file;
}

TEST(FbxTest, FoldsAnyPivotsAndOffsetsIntoOneBone) {
  const std::array<std::string, 6> orders = {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"};
  std::mt19937 random(1);
  const auto vector = [&](double most) {
    std::uniform_real_distribution<double> any(-most, most);
    return Vector3d{any(random), any(random), any(random)};
  };
  for (int trial = 0; trial < 48; ++trial) {
    // Each third has no pivots, and each fourth is mirrored.
    std::map<std::string, Vector3d> fixed;
    std::vector<FbxFile::Record> properties = {FbxFile::Integer("RotationOrder", trial % 6)};
    for (const std::string name : {"PreRotation", "PostRotation", "RotationOffset", "RotationPivot",
                                   "ScalingOffset", "ScalingPivot", "GeometricTranslation"}) {
      const bool given = random() % 3 != 0 && (trial % 3 != 0 || name.ends_with("Rotation"));
      fixed[name] = given ? vector(60) : Vector3d::Zero();
      properties.push_back(FbxFile::Vector(name, fixed[name]));
    }
    std::map<std::string, std::map<int, Vector3d>> keys;
    for (const int seconds : {0, 1, 2}) {
      keys["Lcl Translation"][seconds] = vector(50);
      keys["Lcl Rotation"][seconds] = vector(80);
      keys["Lcl Scaling"][seconds] = Vector3d(1, trial % 4 == 0 ? -1 : 1, 1) + vector(0.3);
    }
    for (const auto& [name, values] : keys)
      properties.push_back(FbxFile::Vector(name, values.at(2)));
    FbxFile file;
    const int64_t joint = file.Model("joint", "LimbNode", file.Model("top", "Null", 0), properties);
    file.Model("tip", "LimbNode", joint, {FbxFile::Vector("Lcl Translation", {10, 20, 30})});
    const int64_t take = file.Take("take", 0, 2);
    for (const auto& [name, values] : keys) file.Animate(take, joint, name, values);

    const auto tip_at = [&](int seconds) {
      const auto move = [&](const char* name) { return Affine3d(Translation3d(fixed[name])); };
      return InMetres(Translation3d(keys["Lcl Translation"][seconds]) * move("RotationOffset") *
                      move("RotationPivot") * Euler(fixed["PreRotation"]) *
                      Euler(keys["Lcl Rotation"][seconds], orders[trial % 6]) *
                      Euler(fixed["PostRotation"]).inverse() * move("RotationPivot").inverse() *
                      move("ScalingOffset") * move("ScalingPivot") *
                      Eigen::Scaling(keys["Lcl Scaling"][seconds]) *
                      move("ScalingPivot").inverse() * Translation3d(10, 20, 30));
    };
    SCOPED_TRACE(trial);
    const v1::Rig rig = RigOf(trial < 24 ? file.Ascii() : file.Binary());
    ASSERT_THAT(BoneNames(rig), ElementsAre("top", "joint", "tip"));
    EXPECT_LT(Gap(Oracle(rig).World("tip"), tip_at(2)), 2e-5);
    for (const int seconds : {0, 1, 2}) {
      EXPECT_LT(Gap(Played(rig, "take", seconds).World("tip"), tip_at(seconds)), 2e-5);
    }
  }
}

TEST(FbxTest, APivotStaysStillBetweenKeys) {
  FbxFile file;
  const int64_t door =
      file.Model("door", "Null", 0, {FbxFile::Vector("RotationPivot", {100, 0, 0})});
  file.Animate(file.Take("spin", 0, 4), door, "Lcl Rotation", {{0, {0, 0, 0}}, {4, {0, 360, 0}}},
               "Y");
  const v1::Rig rig = RigOf(file.Ascii());
  for (const double seconds : {0.0, 0.37, 1.1, 1.99, 2.6, 3.33, 4.0}) {
    const Affine3d wanted =
        Translation3d(1, 0, 0) * Euler({0, 90 * seconds, 0}) * Translation3d(-1, 0, 0);
    EXPECT_LT(Gap(Played(rig, "spin", seconds).World("door"), wanted), 2e-4) << seconds;
  }
}

TEST(FbxTest, HasEveryTakeAndJointAndRestsInTheBindPose) {
  const v1::Rig rig = RigOf(Leg().Binary());
  EXPECT_THAT(BoneNames(rig), ElementsAre("hip", "knee", "ankle"));
  EXPECT_LT(Gap(Oracle(rig).World("ankle"), Affine3d(Translation3d(0, 0.1, 0))), 1e-6);
  ASSERT_EQ(rig.skins_size(), 1);
  EXPECT_THAT(rig.skins(0).bones(), ElementsAre("hip", "knee"));
  EXPECT_FLOAT_EQ(rig.skins(0).inverse_bind_matrices(16 + 13), -0.5);

  // The mesh that is also called "knee" has curves of its own.
  EXPECT_EQ(ClipCalled(rig, "bend").seconds(), 2);
  EXPECT_LT((Played(rig, "bend", 2).Position("ankle") - Vector3d(0, 0.5, -0.4)).norm(), 1e-6);
  // Here the knee has no keys, so it is bent as the file was saved.
  const Vector3d ankle = Vector3d(0, 0.3, 0) + Euler({30, 0, 0}) * Vector3d(0, -0.4, 0);
  EXPECT_LT((Played(rig, "model", 1).Position("ankle") - ankle).norm(), 1e-6);
}

TEST(FbxTest, EveryFormOfAFileGivesTheSameRig) {
  FbxFile file = Leg();
  const std::string wanted = RigOf(file.Binary()).DebugString();
  const std::string text = file.Ascii();
  file.version = 7700;
  for (const std::string& bytes :
       {file.Binary(), text, "\xEF\xBB\xBF" + text, absl::StrReplaceAll(text, {{"\n", "\r\n"}}),
        text.substr(text.find('\n') + 1), text.substr(0, text.size() - 1)}) {
    EXPECT_EQ(ReadAs<ImportedRig>("model", bytes).rig.DebugString(), wanted);
  }
}

TEST(FbxTest, ComesInMetresWithYUpAndNoScale) {
  FbxFile file;  // As 3ds Max writes it, in inches, and with a scale on top as Blender does.
  file.settings = {FbxFile::Integer("UpAxis", 2),
                   FbxFile::Integer("FrontAxis", 1),
                   FbxFile::Integer("FrontAxisSign", -1),
                   {"P", {"UnitScaleFactor", "double", "Number", "", 2.54}}};
  const int64_t top =
      file.Model("top", "Null", 0, {FbxFile::Vector("Lcl Scaling", {100, 100, 100})});
  file.Model("nose", "LimbNode", top, {FbxFile::Vector("Lcl Translation", {0, -0.1, 1})});
  const Affine3d nose = Oracle(RigOf(file.Binary())).World("nose");
  EXPECT_LT(Gap(nose, Translation3d(0, 2.54, 0.254) * Euler({-90, 0, 0})), 1e-6);
}

TEST(FbxTest, AJointThatCompensatesTakesNoScaleFromItsParent) {
  FbxFile file;
  const int64_t arm = file.Model("arm", "LimbNode", file.Model("top", "Null", 0));
  file.Model("hand", "LimbNode", arm,
             {FbxFile::Integer("InheritType", 2), FbxFile::Vector("Lcl Translation", {50, 0, 0})});
  file.Animate(file.Take("grow", 0, 1), arm, "Lcl Scaling", {{0, {1, 1, 1}}, {1, {3, 3, 3}}});
  const v1::Rig rig = RigOf(file.Ascii());
  for (const double seconds : {0.0, 0.31, 1.0}) {
    const Affine3d wanted(Translation3d(0.5 + seconds, 0, 0));
    EXPECT_LT(Gap(Played(rig, "grow", seconds).World("hand"), wanted), 3e-4);
  }
}

TEST(FbxTest, AnAxisWithNoCurveKeepsItsValue) {
  FbxFile file;
  const int64_t cart = file.Model("cart", "Null", 0,
                                  {FbxFile::Vector("RotationPivot", {1, 0, 0}),
                                   FbxFile::Vector("Lcl Translation", {0, 50, 0})});
  file.Animate(file.Take("roll", 0, 1), cart, "Lcl Translation", {{0, {0, 0, 0}}, {1, {100, 0, 0}}},
               "X");
  const auto imported = ReadAs<ImportedRig>("cart.fbx", file.Ascii());
  EXPECT_LT((Played(imported.rig, "roll", 1).Position("cart") - Vector3d(1, 0.5, 0)).norm(), 1e-6);
  ASSERT_EQ(imported.warnings.size(), 1);
  EXPECT_THAT(imported.warnings[0].message(), HasSubstr(R"(the keys of "cart" are far apart)"));
}

TEST(FbxTest, RefusesAFileThatIsCutOffAnywhere) {
  for (const std::string& whole : {Leg().Binary(), Leg().Ascii()}) {
    for (size_t size = 5; size + 1 < whole.size(); ++size) {
      ASSERT_THAT(RefusalOf("a.fbx", whole.substr(0, size)), StartsWith("cut-off: a.fbx")) << size;
    }
  }
}

TEST(FbxTest, RefusesByCause) {
  EXPECT_THAT(RefusalOf("a.FBX", "solid cube"),
              HasSubstr("does not start as a binary or an ASCII FBX"));
  FbxFile old = Leg();
  old.version = 6100;
  EXPECT_THAT(RefusalOf("a.fbx", old.Binary()), HasSubstr("it is FBX 6.1; export it as FBX 7.1"));
  EXPECT_THAT(RefusalOf("a.fbx", old.Ascii()), HasSubstr("it is FBX 6.1"));
  EXPECT_THAT(RefusalOf("a.fbx", absl::StrReplaceAll(Leg().Ascii(), {{"FBXVersion", "Version"}})),
              StartsWith("malformed: a.fbx"));

  FbxFile latin;
  latin.Model("t\xEAte", "LimbNode", 0);
  EXPECT_THAT(RefusalOf("a.fbx", latin.Binary()), HasSubstr("is not UTF-8"));

  FbxFile cycle;
  const int64_t first = cycle.Model("first", "LimbNode", 0);
  cycle.Connect(first, cycle.Model("second", "LimbNode", first));
  EXPECT_THAT(RefusalOf("a.fbx", cycle.Binary()), StartsWith("malformed: a.fbx"));

  const File file = {"a.fbx", Leg().Binary()};
  ProblemList warnings;
  EXPECT_TRUE(FbxToGlb(file, warnings, {.file_bytes = file.bytes.size()}).ok());
  EXPECT_THAT(
      std::string(
          FbxToGlb(file, warnings, {.file_bytes = file.bytes.size() - 1}).status().message()),
      StartsWith("limit-exceeded: a.fbx"));
}

TEST(FbxTest, WarnsOfACurveThatIsDamaged) {
  const std::string text = absl::StrReplaceAll(Leg().Ascii(), {{"KeyTime", "KeyTame"}});
  const ProblemList warnings = ReadAs<ImportedRig>("a.fbx", text).warnings;
  ASSERT_FALSE(warnings.empty());
  EXPECT_THAT(warnings[0].message(), HasSubstr("a damaged object is left out"));
}

TEST(FbxTest, SaysWhatItIsDoing) {
  std::vector<std::string> steps;
  const ImportProgress progress([&](std::string_view step) { steps.emplace_back(step); });
  RigOf(Leg().Binary());
  ASSERT_GT(steps.size(), 2);
  EXPECT_EQ(steps.front(), "reading model.fbx");
  EXPECT_EQ(steps.back(), "");
}

TEST(ChildProcessTest, OutlivesWorkThatCrashesHangsOrTakesAllMemory) {
  const auto run = [](absl::FunctionRef<std::string()> work) {
    return RunInChildProcess(work, {size_t{64} << 20, std::chrono::seconds(1)}, [] {});
  };
  EXPECT_EQ(run([] { return std::string(1 << 20, 'x'); }), ChildResult(std::string(1 << 20, 'x')));
  EXPECT_EQ(run([] { return std::to_string(std::raise(SIGSEGV)); }),
            ChildResult(ChildFailure::kCrashed));
  EXPECT_EQ(run([]() -> std::string { throw std::runtime_error("lost"); }),
            ChildResult(ChildFailure::kCrashed));
  const auto hang = [] {
    while (std::clock() >= 0) continue;
    return std::string();
  };
  EXPECT_EQ(run(hang), ChildResult(ChildFailure::kOutOfTime));
  if (kSanitized) return;  // Its allocator ends the process itself.
  EXPECT_EQ(run([] { return std::string(size_t{1} << 30, 'x'); }),
            ChildResult(ChildFailure::kOutOfMemory));
}

TEST(VrmAnimationTest, HasItsOwnRolesAndNoBonesForTheFace) {
  const auto imported = ReadAs<ImportedRig>("wave.vrma", R"({"asset": {"version": "2.0"},
    "extensions": {"VRMC_vrm_animation": {
      "humanoid": {"humanBones": {"hips": {"node": 0}, "leftThumbMetacarpal": {"node": 1}}},
      "expressions": {"custom": {"grin": {"node": 2}}}, "lookAt": {"node": 3}}},
    "nodes": [{"name": "a", "children": [1]}, {"name": "b"}, {"name": "grin"}, {"name": "gaze"}],
    "buffers": [{"byteLength": 16, "uri": "data:;base64,AAAAQAAAAAAAAAAAAAAAAA=="}],
    "bufferViews": [{"buffer": 0, "byteLength": 16}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR"},
                  {"bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC3"}],
    "animations": [{"samplers": [{"input": 0, "output": 1}], "channels": [
      {"sampler": 0, "target": {"node": 0, "path": "translation"}},
      {"sampler": 0, "target": {"node": 2, "path": "translation"}}]}]})");
  EXPECT_THAT(BoneNames(imported.rig), ElementsAre("a", "b"));
  EXPECT_EQ(imported.rig.roles().at("leftThumbMetacarpal"), "b");
  ASSERT_EQ(imported.rig.clips(0).tracks_size(), 1);
  EXPECT_EQ(imported.rig.clips(0).tracks(0).bone(), "a");
}

}  // namespace
}  // namespace sinew::test

#include <gmock/gmock.h>

#include <numbers>

#include "sinew/importers/imports.h"
#include "tests/support/messages.h"
#include "tests/support/oracle.h"
#include "tests/support/retargeting/pairs.h"
#include "tests/support/workspace.h"
#include "tests/tools/retarget/bodies.h"
#include "tools/importers/progress.h"

namespace sinew::test {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kDegree = std::numbers::pi / 180;
constexpr double kWalkSpeed = 1.25;

Motion Borrowed(const v1::Rig& model, const v1::Rig& clips, double speed = 0) {
  return PlayBorrowed(Borrow(model, clips).value().rig, speed);
}

// Every joint is within so many of the body's centimetres, and has turned alike since `rest`.
void ExpectAlike(const Motion& own, const Motion& copy, double cm, double degrees) {
  double furthest = 0;
  double most_turned = 0;
  for (size_t i = 0; i < own.poses.size(); ++i) {
    for (const std::string& role : own.body().roles) {
      const auto place = [&](const Motion& motion) -> Vector3d {
        return motion.poses.at(i).At(role) / motion.body().cm;
      };
      furthest = std::max(furthest, (place(own) - place(copy)).norm());
      for (const int axis : {0, 1}) {
        const Vector3d a = own.poses[i].Carried(role, Vector3d::Unit(axis)).normalized();
        const Vector3d b = copy.poses[i].Carried(role, Vector3d::Unit(axis)).normalized();
        most_turned = std::max(most_turned, std::atan2(a.cross(b).norm(), a.dot(b)) / kDegree);
      }
    }
  }
  EXPECT_LE(furthest, cm);
  EXPECT_LE(most_turned, degrees);
}

void AddTurn(const std::string& bone, const Eigen::AngleAxisd& turn, v1::Rig& rig) {
  v1::Clip::Track& track = *rig.mutable_clips(0)->add_tracks();
  track.set_bone(bone);
  track.mutable_rotation()->add_times(0);
  const Eigen::Quaternionf rotation(turn.cast<float>());
  for (const float x : rotation.coeffs()) track.mutable_rotation()->add_values(x);
}

v1::Rig WithEmptyClip(v1::Rig rig) {
  v1::Clip& clip = *rig.add_clips();
  clip.set_name("borrowed");
  clip.set_seconds(0.1);
  return rig;
}

TEST(RetargetTest, NamesUnitsAxesAndFacingMakeNoDifference) {
  std::mt19937 random(21);
  for (const char* clip : {"walk", "run", "attack"}) {
    SCOPED_TRACE(clip);
    const Motion copy = Borrowed(Scrambled(Doll(), random), Scrambled(Doll(clip), random));
    // The new keys are evenly spaced, and the old ones are not.
    ExpectAlike(PlayBorrowed(Doll(clip)), copy, 1, 1);
  }
}

TEST(RetargetTest, AMirroredModelMovesAsItsImageDoes) {
  v1::Rig mirrored = Renamed(Doll(), "m");
  *mirrored.mutable_bones(0)->mutable_rest()->mutable_scale() = ToMessage(Vector3d(-1, 1, 1));
  const Motion own = PlayBorrowed(Doll("walk"));
  const Motion copy = Borrowed(mirrored, Doll("walk"));
  for (size_t i = 0; i < own.poses.size(); ++i) {
    EXPECT_LT((own.poses[i].At("leftToes") - copy.poses[i].At("rightToes")).norm(), 0.005);
    EXPECT_LT((own.poses[i].At("leftHand") - copy.poses[i].At("rightHand")).norm(), 0.005);
  }
}

TEST(RetargetTest, TheRestPoseMayBeAnAOrAMomentOfAWalk) {
  const Motion own = PlayBorrowed(Doll("walk"));
  ExpectAlike(own, Borrowed(Doll(), Renamed(InAPose(Doll("walk")), "a")), 0.5, 3);
  ExpectAlike(own, Borrowed(Renamed(InAPose(Doll()), "a"), Doll("walk")), 0.5, 180);
  for (const size_t frame : {3, 7, 12, 22}) {
    SCOPED_TRACE(frame);
    const WorldPose& stride = own.poses[frame];
    ExpectAlike(own, Borrowed(Doll(), Renamed(RestingAs(Doll("walk"), stride), "s")), 6, 15);
    const Motion copy = Borrowed(Renamed(RestingAs(Doll(), stride), "s"), Doll("walk"));
    EXPECT_LT(MeasureLimbError(own, copy).worst, 7);
  }
}

TEST(RetargetTest, ASpineOfFewerBonesBendsAsFar) {
  v1::Rig model = Renamed(Doll(), "f");
  for (v1::Bone& bone : *model.mutable_bones()) {
    if (bone.parent() != "fchest") continue;
    bone.set_parent("fspine");
    bone.mutable_rest()->mutable_translation()->set_y(0.25);
  }
  model.mutable_bones()->erase(std::ranges::find(model.bones(), "fchest", &v1::Bone::name));
  model.mutable_roles()->erase("chest");
  const Motion own = PlayBorrowed(Doll("lean"));
  const Motion copy = Borrowed(model, Doll("lean"));
  EXPECT_GT(own.poses[30].At("head").x(), 0.1);
  EXPECT_LT((own.poses[30].At("head") - copy.poses[30].At("head")).norm(), 0.015);
}

TEST(RetargetTest, FeetStayPlantedAndBonesKeepTheirLengthsOnAnyProportions) {
  std::mt19937 random(5);
  const Measures own = Measure(PlayBorrowed(Doll("walk"), kWalkSpeed));
  for (int body = 0; body < 8; ++body) {
    std::map<std::string, double> factors;
    for (const char* part : {"UpperLeg", "LowerLeg", "Foot", "Toes", "LowerArm", "Hand", "chest"}) {
      factors[part] = std::uniform_real_distribution(0.55, 1.6)(random);
    }
    SCOPED_TRACE(testing::PrintToString(factors));
    // The names are equal, and the skeletons are not.
    const v1::Rig rig = Borrow(Stretched(Doll(), factors), Doll("walk")).value().rig;
    const Measures copy = Measure(PlayBorrowed(rig, kWalkSpeed));
    EXPECT_THAT(NewFaults(own, copy, kWalkingLimits), IsEmpty());
    EXPECT_LT(copy.slide, own.slide + 2);
    EXPECT_LT(copy.depth, own.depth + 0.5);
    for (const v1::Clip::Track& track : rig.clips(0).tracks()) {
      EXPECT_EQ(track.has_translation(), track.bone() == "hips");
      const auto& keys = track.rotation().values();
      const Eigen::Quaternionf last(&keys[keys.size() - 4]);
      EXPECT_LT(Eigen::Quaternionf(keys.data()).angularDistance(last), 0.1 * kDegree) << "no loop";
    }
  }
}

TEST(RetargetTest, HandsThatHeldOneThingStillDo) {
  const auto grip = [](const Motion& motion) -> Vector3d {
    return motion.poses[15].At("leftHand") - motion.poses[15].At("rightHand");
  };
  const Vector3d own = grip(PlayBorrowed(Doll("attack")));
  for (const double shoulders : {0.5, 1.7}) {
    const v1::Rig model = Stretched(Doll(), {{"UpperArm", shoulders}});
    EXPECT_LT((grip(Borrowed(model, Doll("attack"))) - own).norm(), 0.005) << shoulders;
  }
}

TEST(RetargetTest, ArmsStayOutOfABulkierBody) {
  v1::Rig model = Renamed(Doll(), "b");
  *model.add_mesh_hitboxes() =
      FromJson<v1::Hitbox>(R"({"name": "spine", "bone": "bspine", "sphere": {"radius": 0.28}})");
  const auto nearest = [](const Motion& motion) {
    double least = 1;
    for (const WorldPose& pose : motion.poses) {
      for (const char* joint : {"leftLowerArm", "leftHand", "rightLowerArm", "rightHand"}) {
        least = std::min(least, (pose.At(joint) - pose.At("spine")).norm());
      }
    }
    return least;
  };
  EXPECT_LT(nearest(PlayBorrowed(Doll("walk"))), 0.25);
  EXPECT_GT(nearest(Borrowed(model, Doll("walk"))), 0.275);
}

TEST(RetargetTest, FingersCurlAndTwistBonesShareTheWristsRoll) {
  std::mt19937 random(3);
  v1::Rig source = WithEmptyClip(WithFingers(Doll()));
  AddTurn("leftIndexProximal", {-0.6, Vector3d::UnitZ()}, source);
  AddTurn("leftIndexIntermediate", {-1, Vector3d::UnitZ()}, source);
  AddTurn("leftHand", {1, Vector3d(0.26, 0, 0.02).normalized()}, source);
  const Motion copy = Borrowed(Scrambled(WithFingers(Doll()), random), source);
  ExpectAlike(PlayBorrowed(source), copy, 0.1, 0.1);

  v1::Rig model = Renamed(WithFingers(Doll()), "t");
  *model.add_bones() = FromJson<v1::Bone>(
      R"({"name": "twist", "parent": "tleftLowerArm", "rest": {"translation": {"x": 0.13}}})");
  model.add_twist_bones()->set_bone("twist");
  const Quaterniond twist = Borrowed(model, source).poses[0].Local("twist").rotation;
  EXPECT_NEAR(Eigen::AngleAxisd(twist).angle(), 0.5, 0.02);
}

TEST(RetargetTest, TravelIsScaledToTheLegsAndKept) {
  v1::Rig source = Doll("walk");
  v1::Clip::Keys& keys =
      *std::ranges::find(*source.mutable_clips(0)->mutable_tracks(), "hips", &v1::Clip::Track::bone)
           ->mutable_translation();
  for (int i = 0; i < keys.times_size(); ++i) {
    (*keys.mutable_values())[3 * i + 2] += static_cast<float>(kWalkSpeed * keys.times(i));
  }
  const Quaterniond about(Eigen::AngleAxisd(std::numbers::pi, Vector3d::UnitY()));
  const v1::Rig model = InSpace(Doll(), 0.5, about);
  const Motion copy = Borrowed(model, source);
  EXPECT_NEAR(copy.poses[14].At("hips").z(), 0.5 * kWalkSpeed / 2, 0.01);
  EXPECT_THAT(Faults(Measure(copy.Trimmed(0, 0.1)), kWalkingLimits), IsEmpty());

  const auto travel = [](const v1::Rig& rig) -> Vector3d {
    const auto& values = rig.clips(0).travel().values();
    return values.empty() ? Vector3d::Zero()
                          : Eigen::Vector3f(&values[values.size() - 3]).cast<double>().eval();
  };
  const v1::Rig still = Borrow(model, source, {.in_place = true}).value().rig;
  EXPECT_LT((travel(still) - Vector3d(0, 0, -0.5 * kWalkSpeed)).norm(), 1e-3);
  EXPECT_LT((travel(Borrow(Doll(), still).value().rig) - Vector3d(0, 0, kWalkSpeed)).norm(), 1e-3);

  const Workspace folder;
  folder.Write("still.pb", still.SerializeAsString());
  const std::string scenario = folder.Write("s.json", R"({
      "imports": [{"rig": "r", "path": "still.pb", "scale": 4, "face_z": true, "in_place": true}],
      "scene": {"rigs": {"r": {"clips": [{"name": "borrowed", "seconds": 1}]}}}})");
  const v1::Rig merged = ReadScenario(scenario).value().scenario.scene().rigs().at("r");
  EXPECT_LT((travel(merged) - Vector3d(0, 0, 2 * kWalkSpeed)).norm(), 4e-3);
}

TEST(RetargetTest, EventsAreKeptAndTheirBonesGoByRole) {
  v1::Rig source = Doll("walk");
  source.mutable_clips(0)->MergeFrom(FromJson<v1::Clip>(R"({"events": [
      {"name": "step", "seconds": 0.25, "bone": "leftFoot"}, {"name": "wag", "bone": "tail"}]})"));
  v1::Rig model = InSpace(Doll(), 0.5, Quaterniond(Eigen::AngleAxisd(2, Vector3d::UnitY())));
  for (v1::Bone& bone : *model.mutable_bones()) {
    if (bone.name() == "leftFoot") bone.set_name("paw");
    if (bone.parent() == "leftFoot") bone.set_parent("paw");
  }
  (*model.mutable_roles())["leftFoot"] = "paw";
  model.clear_skins();
  const v1::Clip clip = Borrow(model, source, {.in_place = true}).value().rig.clips(0);
  ASSERT_EQ(clip.events_size(), 2);
  EXPECT_EQ(clip.events(0).seconds(), 0.25);
  EXPECT_EQ(clip.events(0).bone(), "paw");
  EXPECT_EQ(clip.events(1).bone(), "");
}

TEST(SameSkeletonTest, ItsClipsComeThroughUnchangedWhateverItsRestPose) {
  const v1::Rig source = Doll("walk");
  const WorldPose stride = PlayBorrowed(source).poses[7];
  for (const v1::Rig& rested : {source, InAPose(source), RestingAs(source, stride)}) {
    const ImportedRig imported = Borrow(Doll(), rested).value();
    EXPECT_EQ(Bits(imported.rig.clips(0)), Bits(source.clips(0)));
    EXPECT_THAT(imported.warnings, IsEmpty());
  }
}

TEST(SameSkeletonTest, ABoneWithNoTrackRestsAsItsOwnFileHasIt) {
  const Motion copy = Borrowed(Doll(), WithEmptyClip(InAPose(Doll())));
  EXPECT_LT((copy.poses[0].At("leftHand") - Oracle(InAPose(Doll())).Position("leftHand")).norm(),
            1e-5);
}

TEST(SameSkeletonTest, EqualNamesAndOffsetsDoNotHideRolledBones) {
  const Quaterniond roll(Eigen::AngleAxisd(1.5, Vector3d(0, -0.42, 0.025).normalized()));
  const Motion copy = Borrowed(Doll(), WithAxes(Doll("walk"), {{"leftUpperLeg", roll}}));
  ExpectAlike(PlayBorrowed(Doll("walk")), copy, 0.5, 1);
}

// A chain of three bones, whose clip turns one and holds the offset of another.
v1::Rig Snake() {
  return FromJson<v1::Rig>(R"({"bones": [{"name": "a"},
      {"name": "b", "parent": "a", "rest": {"translation": {"z": 1}}},
      {"name": "c", "parent": "b", "rest": {"translation": {"z": 1}}}],
    "clips": [{"name": "borrowed", "seconds": 0.1, "tracks": [
      {"bone": "b", "rotation": {"times": [0], "values": [0, 1, 0, 1]}},
      {"bone": "c", "translation": {"times": [0], "values": [0, 0, 1]}}]}]})");
}

std::string RefusalOfPair(const v1::Rig& model, const v1::Rig& clips) {
  return std::string(Borrow(WithClips(model, {}), clips).status().message());
}

TEST(OtherAnimalsTest, TheSameBonesInOtherLengthsKeepTheirOwn) {
  const v1::Rig source = InSpace(Snake(), 100, Quaterniond::Identity());
  const Motion copy = Borrowed(WithClips(Snake(), {}), source);
  EXPECT_LT((copy.poses[0].At("c") - Vector3d(1, 0, 1)).norm(), 1e-5);
}

TEST(OtherAnimalsTest, AreRefusedByCause) {
  EXPECT_THAT(RefusalOfPair(Doll(), Snake()),
              AllOf(HasSubstr("clips.pb"), HasSubstr("its skeleton is no humanoid")));
  // One name in common is no likeness.
  v1::Rig hipped = Snake();
  hipped.mutable_bones(2)->set_name("hips");
  EXPECT_THAT(RefusalOfPair(hipped, Doll("walk")), HasSubstr("the rig is no humanoid"));
  for (const int axis : {0, 2}) {
    const Quaterniond turn(Eigen::AngleAxisd(1.5, Vector3d::Unit(axis)));
    EXPECT_THAT(RefusalOfPair(Snake(), WithAxes(Snake(), {{"b", turn}})),
                AllOf(HasSubstr("other-skeleton"), HasSubstr(R"(bone "b" has other axes)")));
  }
}

TEST(OtherAnimalsTest, APersonsNamesDoNotMakeADogOne) {
  v1::Rig dog = Stretched(Doll("walk"), {{"LowerLeg", 0.5}, {"Foot", 0.5}});
  dog.clear_roles();
  for (v1::Bone& bone : *dog.mutable_bones()) {
    if (bone.name() != "spine") continue;
    const Quaterniond on_all_fours(Eigen::AngleAxisd(1.5, Vector3d::UnitX()));
    *bone.mutable_rest()->mutable_rotation() = ToMessage(on_all_fours);
  }
  EXPECT_THAT(RefusalOfPair(Doll(), dog), HasSubstr("its skeleton is no humanoid"));
  EXPECT_THAT(RefusalOfPair(dog, Doll("walk")), HasSubstr("the rig is no humanoid"));
}

TEST(RetargetTest, FaultyAndOverlongClipsAreRefused) {
  const auto refusal = [](const std::string& keys) {
    v1::Rig source = WithEmptyClip(Renamed(Doll(), "x"));
    *source.mutable_clips(0)->add_tracks() =
        FromJson<v1::Clip::Track>(R"({"bone": "xhips", "translation": {)" + keys + "}}");
    return RefusalOfPair(Doll(), source);
  };
  EXPECT_THAT(refusal(R"("times": [0], "values": [0, 1])"), HasSubstr("faulty keys"));
  EXPECT_THAT(refusal(R"("times": [0], "values": [0, "NaN", 0])"), HasSubstr("out of all range"));
  EXPECT_THAT(refusal(R"("times": [0, 1e6], "values": [0, 1, 0, 0, 1, 1])"),
              AllOf(HasSubstr("limit-exceeded"), HasSubstr("cut it into shorter clips")));
}

TEST(RetargetTest, EachLongStepIsReported) {
  std::vector<std::string> steps;
  const ImportProgress progress([&](std::string_view step) { steps.emplace_back(step); });
  ASSERT_TRUE(Borrow(Doll(), Renamed(Doll("walk"), "x")).ok());
  EXPECT_THAT(steps, testing::Contains(R"(retargeting "borrowed")"));
}

TEST(FaceZTest, TheCommandTurnsARigWithItsClips) {
  std::mt19937 random(8);
  const Workspace folder;
  folder.Write("any.pb", Scrambled(Doll("walk"), random).SerializeAsString());
  const auto rig = FromJson<v1::Rig>(folder.Sinew({"import", "any.pb", "--face-z"}).out);
  EXPECT_EQ(ToEigen(rig.forward()), Vector3d::UnitZ());
  ExpectAlike(PlayBorrowed(Doll("walk")), PlayBorrowed(rig), 0.01, 0.01);
}

TEST(PublicPairsTest, RealClipsPassTheJudgeOnRealBodies) {
  if (!std::filesystem::exists(AssetPath("accad"))) GTEST_SKIP() << "the public files are absent";
  for (const SourceClip& source : SourceClips()) {
    if (!source.name.ends_with("walk")) continue;
    const Motion own = PlaySource(source);
    for (const char* model : {"human-zombie.glb", "cryptovoxels.vrm", "CesiumMan.glb"}) {
      SCOPED_TRACE(source.name + " on " + model);
      const Motion copy = PlayCopy(ImportPair(AssetPath(model), source).rig, source);
      EXPECT_LT(MeasureLimbError(own, copy).mean, 6);
      EXPECT_THAT(NewFaults(Measure(own), Measure(copy), *source.limits), IsEmpty());
    }
  }
}

TEST(PublicPairsTest, AFoxAndAManDoNotShareClips) {
  if (!std::filesystem::exists(AssetPath("Fox.glb"))) GTEST_SKIP() << "the public files are absent";
  EXPECT_THAT(
      ReadRig("builtin:mannequin", {.clip_files = {AssetPath("Fox.glb")}}).status().message(),
      HasSubstr("its skeleton is no humanoid"));
  EXPECT_THAT(
      ReadRig(AssetPath("Fox.glb"), {.clip_files = {AssetPath("walk.bvh")}}).status().message(),
      HasSubstr("the rig is no humanoid"));
}

}  // namespace
}  // namespace sinew::test

#include "solvers/authoring/guard_fit.h"

#include <filesystem>
#include <iostream>
#include <set>

#include "sinew/engine/check.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/paths.h"
#include "tests/support/players/guarded.h"
#include "tools/importers/document.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::ElementsAre;

const std::filesystem::path kGuardAssets = AssetPath();

v1::Rig Fitted(v1::Rig rig, const GuardFit& fit = {}) {
  Problems problems(10);
  *rig.mutable_guard() = FitGuard(rig, fit, {}, problems).value();
  return rig;
}

// Every second clip, from the first or from the second.
std::vector<std::string> HalfOfTheClips(const v1::Rig& rig, int first) {
  std::vector<std::string> names;
  for (int i = first; i < rig.clips_size(); i += 2) names.push_back(rig.clips(i).name());
  return names;
}

struct StreamedClips {
  int frames = 0;
  int flagged = 0;
  int changed = 0;
};

// One scene plays the clips, all at once and each to its end, and a guarded one is sent the poses.
StreamedClips StreamClips(const v1::Rig& rig, const std::vector<std::string>& clips, double dt) {
  auto description = FromJson<v1::Scene>(R"({"output": {"bones": "ALL", "playing": true}})");
  ((*description.mutable_rigs())["rig"] = rig).clear_guard();
  const auto player = MakeScene(description);
  ((*description.mutable_rigs())["rig"] = rig).clear_clips();
  const auto guarded = MakeScene(description);

  v1::Tick sent;
  for (const std::string& clip : clips) {
    v1::Spawn& spawn = *sent.add_spawn() = FromJson<v1::Spawn>(R"({"rig": "rig"})");
    spawn.set_id(static_cast<uint64_t>(&clip - clips.data()) + 1);
  }
  v1::Tick play = sent;
  play.set_dt(0);
  for (const v1::Spawn& spawn : sent.spawn()) {
    v1::SessionUpdate& update = *play.add_updates() = FromJson<v1::SessionUpdate>(
        R"({"play": [{"once": true, "state": ")" + clips[spawn.id() - 1] + R"("}]})");
    update.set_id(spawn.id());
  }

  StreamedClips counts;
  std::vector<float> seconds(clips.size() + 1, -1);
  while (true) {
    const v1::Frame& played = *player->Step(play).value();
    play.Clear();
    play.set_dt(dt);
    sent.set_dt(dt);
    for (const v1::SessionResult& result : played.sessions()) {
      const float now = result.playing(0).seconds();
      if (std::exchange(seconds[result.id()], now) == now) {
        play.add_despawn(result.id());
        sent.add_despawn(result.id());
        continue;
      }
      v1::SessionUpdate& update = *sent.add_updates() = Sending(result.pose());
      update.set_id(result.id());
    }
    if (sent.updates().empty()) return counts;

    const v1::Frame& judged = *guarded->Step(sent).value();
    std::set<uint64_t> flagged;
    for (const v1::Violation& violation : judged.violations()) flagged.insert(violation.session());
    EXPECT_EQ(judged.problems_size(), 0);
    counts.frames += sent.updates_size();
    counts.flagged += static_cast<int>(flagged.size());
    for (int i = 0; i < sent.updates_size(); ++i) {
      counts.changed += Bits(judged.sessions(i).pose()) != Bits(sent.updates(i).pose()) ? 1 : 0;
    }
    sent.Clear();
  }
}

// Each cheat is made in character space, from the rest pose, so it suits any humanoid.
class JointCheats {
 public:
  explicit JointCheats(v1::Rig rig) : rig_(std::move(rig)), rest_(rig_) { rig_.clear_clips(); }

  void ExpectEachCorrectedAndReported() const {
    ExpectALongForearm();
    ExpectABackwardKnee("left");
    ExpectABackwardKnee("right");
    ExpectASpunHead();
  }

 private:
  const std::string& BoneOf(const std::string& role) const { return rig_.roles().at(role); }

  // The bone's local rotation, after a turn about an axis of character space.
  Eigen::Quaterniond After(const std::string& bone, const Eigen::Quaterniond& turn) const {
    return rest_.LocalRotation(bone) * rest_.Rotation(bone).inverse() * turn * rest_.Rotation(bone);
  }

  void ExpectALongForearm() const {
    const std::string& elbow = BoneOf("leftLowerArm");
    const std::string& hand = BoneOf("leftHand");
    const v1::Bone& wrist = *std::ranges::find(rig_.bones(), elbow, &v1::Bone::parent);
    const double length = rest_.Distance(elbow, hand);
    Puppet puppet(rig_);
    puppet.Update(PoseWith(wrist.name(), "translation",
                           Json(Vector3d(ToEigen(wrist.rest().translation()) * 1.5))));
    EXPECT_THAT(Charges(puppet.frame()), ElementsAre("STRETCH " + wrist.name()));
    EXPECT_NEAR(puppet.pose().Distance(elbow, hand) / length, 1, 0.06);
    puppet.Update(PoseWith(elbow, "scale", Json(Vector3d(1.5, 1.5, 1.5))));
    EXPECT_THAT(Charges(puppet.frame()), ElementsAre("SCALE " + elbow));
    EXPECT_NEAR(puppet.pose().Distance(elbow, hand) / length, 1, 1e-4);
  }

  void ExpectABackwardKnee(const std::string& side) const {
    const std::string& knee = BoneOf(side + "LowerLeg");
    const Vector3d forward = rig_.has_forward() ? ToEigen(rig_.forward()) : Vector3d::UnitZ();
    const Vector3d axis = Vector3d::UnitY().cross(forward);
    Puppet puppet(rig_);
    puppet.Update(Turned(knee, After(knee, Turn(90, axis))));
    EXPECT_THAT(Charges(puppet.frame()), testing::IsEmpty());
    puppet.Update(Turned(knee, After(knee, Turn(-45, axis)), R"(, "teleport": true)"));
    EXPECT_THAT(Charges(puppet.frame()), ElementsAre("JOINT " + knee));
    const Vector3d thigh = puppet.Position(knee) - puppet.Position(BoneOf(side + "UpperLeg"));
    const Vector3d shin = puppet.Position(BoneOf(side + "Foot")) - puppet.Position(knee);
    EXPECT_LT(Degrees(thigh, shin), 13);
  }

  void ExpectASpunHead() const {
    const std::string& head = BoneOf("head");
    Puppet puppet(rig_);
    puppet.Update(Turned(head, After(head, Turn(180, Vector3d::UnitY()))));
    ASSERT_THAT(Charges(puppet.frame()), testing::Contains("JOINT " + head));
    const double left = Degrees(puppet.pose().Rotation(head), rest_.Rotation(head));
    EXPECT_LT(left, 136);
    double amounts = 0;
    for (const v1::Violation& violation : puppet.frame().violations())
      amounts += violation.amount();
    EXPECT_NEAR(amounts, 180 - left, 1);
  }

  v1::Rig rig_;
  Oracle rest_;
};

TEST(GuardFitTest, AnatomyCatchesTheThreeCheatsWhetherOrNotItIsWrittenOut) {
  JointCheats(With(Mannequin(), R"({"guard": {}})")).ExpectEachCorrectedAndReported();
  v1::Rig written = Mannequin();
  written.clear_clips();
  written = Fitted(written);
  EXPECT_EQ(written.guard().bones_size(), written.bones_size());
  EXPECT_EQ(CheckRig(written).problems_size(), 0);
  JointCheats(written).ExpectEachCorrectedAndReported();
}

TEST(GuardFitTest, TheMannequinsClipsPassItsAnatomyAndTheirOwnFit) {
  for (const v1::Rig& rig : {With(Mannequin(), R"({"guard": {}})"), Fitted(Mannequin())}) {
    const StreamedClips streamed =
        StreamClips(rig, {"idle", "walk", "run", "lean", "attack"}, 1.0 / 23);
    EXPECT_GT(streamed.frames, 50);
    EXPECT_EQ(streamed.flagged + streamed.changed, 0);
  }
}

TEST(GuardFitTest, AnatomyFollowsTheRestPoseAndEitherHandedness) {
  for (const double left : {1.0, -1.0}) {
    // Arms that hang down, on a body whose left is either side.
    v1::Rig rig = Guarded(Mannequin());
    rig.clear_clips();
    for (v1::Bone& bone : *rig.mutable_bones()) {
      v1::Vec3& offset = *bone.mutable_rest()->mutable_translation();
      offset.set_x(offset.x() * left);
      if (!bone.name().ends_with("LowerArm") && !bone.name().ends_with("Hand")) continue;
      offset = ToMessage(Vector3d(0, -0.3, 0));
    }
    const auto passes = [&](const char* bone, double degrees, const Vector3d& axis) {
      return Puppet(rig).Update(Turned(bone, Turn(degrees, axis))).frame().violations().empty();
    };
    const Vector3d outward = Vector3d::UnitZ() * left;
    EXPECT_TRUE(passes("leftUpperArm", 150, outward));
    EXPECT_FALSE(passes("leftUpperArm", -90, outward));
    EXPECT_TRUE(passes("rightUpperLeg", -80, outward));
    EXPECT_FALSE(passes("rightUpperLeg", 100, outward));
    EXPECT_TRUE(passes("leftLowerArm", -140, Vector3d::UnitX()));
    EXPECT_FALSE(passes("leftLowerArm", 40, Vector3d::UnitX()));
  }
}

TEST(GuardFitTest, RangesHoldWhatLiesBetweenKeysEvenWithNoMargin) {
  // j0 spins right round, j1 overshoots its keys on a spline, and j2 jumps.
  const v1::Rig rig = Fitted(With(LineOfBones({{1, 0, 0}, {1, 0, 0}}), R"({
      "guard": {"rules": {"scale": "REPORT"}, "bones": [{"bone": "stale"}]},
      "clips": [{"name": "all", "tracks": [
        {"bone": "j0", "rotation": {"times": [0, 0.1, 0.2, 0.3],
           "values": [0, 0, 0, 1, 0, 0.866, 0, 0.5, 0, 0.866, 0, -0.5, 0, 0, 0, -1]}},
        {"bone": "j1", "rotation": {"interpolation": "CUBIC", "times": [0, 1], "values": [
           0, 0, 0, 0,  0, 0, 0, 1,  0, 1.2, 1.6, 0,  0, 0, 0, 0,  0, 0, 0, 1,  0, 0, 0, 0]},
         "scale": {"times": [0, 1], "values": [1, 1, 1, 2, 1, 1]}},
        {"bone": "j2", "translation": {"times": [0, 1], "values": [1, 0, 0, 1, 0.5, 0]},
         "rotation": {"interpolation": "STEP", "times": [0, 0.5], "values": [0, 0, 0, 1, 1, 0, 0, 1]}}
      ]}]})"),
                             {.margin_degrees = 0, .margin_share = 0});
  const StreamedClips streamed = StreamClips(rig, {"all"}, 1.0 / 97);
  EXPECT_EQ(streamed.frames, 98);
  EXPECT_EQ(streamed.flagged + streamed.changed, 0);

  const v1::Guard& guard = rig.guard();
  EXPECT_EQ(guard.rules().scale(), v1::Guard::REPORT);
  ASSERT_EQ(guard.bones_size(), 3);
  EXPECT_EQ(guard.bones(0).rotation().twist_axis().y(), 1);
  EXPECT_FALSE(guard.bones(0).rotation().has_twist());
  EXPECT_NEAR(guard.bones(0).max_degrees_per_second(), 1.5 * 1200, 3);
  const v1::Guard::Rotation& hinge = guard.bones(1).rotation();
  EXPECT_THAT(ToEigen(hinge.bend_axis()).cwiseAbs().eval(), IsAt(0, 0.6, 0.8, 1e-3));
  EXPECT_NEAR(hinge.bend().max_degrees() - hinge.bend().min_degrees(), 33.5, 0.5);
  EXPECT_EQ(hinge.side().max_degrees() - hinge.side().min_degrees(), 0);
  EXPECT_EQ(guard.bones(2).translation().max().y(), 0.5);
}

TEST(GuardFitTest, RefusesUnknownClipsAndBadMargins) {
  Problems problems(10);
  EXPECT_FALSE(FitGuard(Mannequin(), {.clips = {"fly"}, .margin_degrees = -1}, {}, problems));
  EXPECT_THAT(Places(problems.Take()),
              ElementsAre("out-of-range @ margin_degrees", "animator-invalid @ clips"));
}

class RogueGuardTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(kGuardAssets)) GTEST_SKIP() << "no " << kGuardAssets;
    rig_ = ReadRig(kGuardAssets / "Rogue.glb").value().rig;
    ASSERT_EQ(rig_.clips_size(), 76);
    rig_ = Fitted(rig_, {.clips = HalfOfTheClips(rig_, 0)});
  }

  v1::Rig rig_;
};

TEST_F(RogueGuardTest, EveryFrameOfTheFittedHalfPassesUntouched) {
  // The keys are 1/30 s apart, so the first rate meets each of them and the second falls between.
  for (const double dt : {1.0 / 30, 1.0 / 47}) {
    const StreamedClips streamed = StreamClips(rig_, HalfOfTheClips(rig_, 0), dt);
    EXPECT_GT(streamed.frames, 40 / dt);
    EXPECT_EQ(streamed.flagged, 0);
    EXPECT_EQ(streamed.changed, 0);
  }
}

TEST_F(RogueGuardTest, MostFramesOfTheOtherHalfPass) {
  const StreamedClips streamed = StreamClips(rig_, HalfOfTheClips(rig_, 1), 1.0 / 60);
  std::cout << streamed.flagged << " of " << streamed.frames << " frames are flagged\n";
  EXPECT_GT(streamed.flagged, 0);
  EXPECT_LT(streamed.flagged, streamed.frames / 3);
  EXPECT_EQ(streamed.changed, streamed.flagged);
}

TEST_F(RogueGuardTest, TheThreeCheatsAreCorrectedAndReported) {
  JointCheats(rig_).ExpectEachCorrectedAndReported();
}

TEST(GuardFitTest, AnatomyPassesCapturedMotionAndCatchesCheatsOnRealBodies) {
  if (!std::filesystem::exists(kGuardAssets)) GTEST_SKIP() << "no " << kGuardAssets;
  for (const char* name : {"walk.bvh", "CesiumMan.glb"}) {
    const v1::Rig rig =
        With(ReadRig(kGuardAssets / name, {.in_place = true}).value().rig, R"({"guard": {}})");
    const StreamedClips streamed = StreamClips(rig, {rig.clips(0).name()}, 1.0 / 30);
    EXPECT_GT(streamed.frames, 30) << name;
    EXPECT_EQ(streamed.flagged, 0) << name;
  }
  for (const char* name : {"walk.bvh", "cryptovoxels.vrm", "Rogue.glb"}) {
    SCOPED_TRACE(name);
    JointCheats(With(ReadRig(kGuardAssets / name).value().rig, R"({"guard": {}})"))
        .ExpectEachCorrectedAndReported();
  }
}

}  // namespace
}  // namespace sinew::test

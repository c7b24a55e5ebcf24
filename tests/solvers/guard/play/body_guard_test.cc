// The rules of the whole body, on the mannequin.

#include "sinew/engine/check.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/players/guarded.h"
#include "tests/support/players/players.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kLying = R"({"pose": {"named": {"hips": {
    "translation": {"y": 0.2}, "rotation": {"x": 0.7071, "w": 0.7071}}}}})";

// It has a fall that lies for 1.5 s, and a roll that gets up again after 1 s.
v1::Rig Faller(const std::string& guard_json = "{}") {
  return Guarded(With(Mannequin(), R"({
      "controller": {"stances": ["stand", "prone"], "states": ["alive", "dead"]},
      "clips": [
        {"name": "fall", "seconds": 2, "tracks": [{"bone": "hips",
          "translation": {"times": [0, 0.5], "values": [0, 0.98, 0, 0, 0.2, 0]},
          "rotation": {"times": [0, 0.5], "values": [0, 0, 0, 1, 0.7071, 0, 0, 0.7071]}}]},
        {"name": "roll", "tracks": [{"bone": "hips",
          "translation": {"times": [0, 0.5, 1], "values": [0, 0.98, 0, 0, 0.2, 0, 0, 0.98, 0]},
          "rotation": {"times": [0, 0.5, 1], "values": [0, 0, 0, 1, 0.7071, 0, 0, 0.7071, 0, 0, 0, 1]}}]}
      ]})"),
                 guard_json);
}

// Goes on until there is a violation, for at most ten seconds.
double SecondsUntilFlagged(Puppet& puppet) {
  int ticks = 0;
  while (ticks < 200 && puppet.Update("{}", 0.05).frame().violations().empty()) ++ticks;
  return ticks * 0.05;
}

double LargestStep(const Motion& motion, const std::string& role) {
  double largest = 0;
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    largest = std::max(largest, (motion.poses[i].At(role) - motion.poses[i - 1].At(role)).norm());
  }
  return largest;
}

TEST(BodyGuardTest, MovesABodyByNoMoreThanItIsOutside) {
  Puppet puppet(Guarded(Mannequin(), R"({"body": {"brief_seconds": 0, "lasting": {
      "hips": {"points": [{"y": 1}, {"x": 0.1, "y": 1}], "margin": 0.05}}}})"));
  puppet.Update(PoseWith("hips", "translation", R"({"x": 0.2, "y": 1})"));
  ASSERT_THAT(Charges(puppet.frame()), ElementsAre("PLACE hips"));
  EXPECT_NEAR(puppet.frame().violations(0).amount(), 0.05, 1e-6);
  EXPECT_THAT(puppet.Position("head"), IsAt(0.15, 1.6, 0));
}

TEST(BodyGuardTest, BringsABodyBackFromAnyDistance) {
  for (const char* far : {"30", "1e5", "1e9", "-1e12"}) {
    Puppet puppet(Guarded(Mannequin()));
    puppet.Update(PoseWith("hips", "translation", std::string(R"({"y": 1, "x": )") + far + "}"));
    EXPECT_THAT(puppet.Position("head"), IsAt(0, 1.58, 0, 0.3)) << far;
    const v1::SessionUpdate again = Sending(puppet.result().pose());
    EXPECT_THAT(Charges(puppet.Update(again).frame()), IsEmpty()) << far;
  }
}

TEST(BodyGuardTest, LyingLastsAsLongAsInTheClipsAndIsEarnedBackByStanding) {
  Puppet puppet(Faller());
  EXPECT_NEAR(SecondsUntilFlagged(puppet.Update(kLying)), 2, 0.2);
  for (int tick = 0; tick < 30; ++tick) puppet.Update("{}", 0.05);
  EXPECT_GT(puppet.Position("head").y(), 0.45 * 1.58);
  // Standing for a moment buys nothing.
  puppet.Update(R"({"pose": {}})", 0.3).Update(kLying, 0.3);
  EXPECT_THAT(Charges(puppet.frame()), Contains("LEAN hips"));
  puppet.Update(R"({"pose": {}})", 4).Update(kLying, 0.05);
  EXPECT_GT(SecondsUntilFlagged(puppet), 1.5);
}

TEST(BodyGuardTest, OnlyAStanceWhoseClipsEndDownMayStayDown) {
  const v1::Rig rig = Faller(R"({"stances": [
      {"states": ["dead"], "clips": ["fall"]},
      {"stances": ["prone"], "clips": ["fall"]},
      {"stances": ["stand"], "states": ["alive"], "clips": ["idle", "run", "roll"]},
      {"stances": ["stand"], "clips": ["idle", "run"]}]})");
  const auto lies_for = [&](const std::string& controller) {
    Puppet puppet(rig);
    return SecondsUntilFlagged(
        puppet.Update(R"({"controller": )" + controller + "}").Update(kLying));
  };
  EXPECT_EQ(lies_for(R"({"stance": "prone"})"), 10);
  EXPECT_EQ(lies_for(R"({"stance": "stand", "state": "dead"})"), 10);
  EXPECT_NEAR(lies_for(R"({"stance": "stand", "state": "alive"})"), 1, 0.1);
  EXPECT_EQ(lies_for(R"({"stance": "stand"})"), 0);

  // A player who is told to stand has time to get up, and no more.
  Puppet puppet(rig);
  puppet.Update(R"({"controller": {"stance": "prone"}})").Update(kLying);
  EXPECT_NEAR(SecondsUntilFlagged(puppet.Update(R"({"controller": {"stance": "stand"}})")), 1.5,
              0.1);
}

TEST(BodyGuardTest, CorrectionsComeOnSmoothly) {
  const WorldPose idle = Idling(Characters().front());
  // The poses that are sent move the head by up to 3.5 cm a tick.
  // The last goes head over heels, so its nearest legal pose changes sides.
  const Cheat tumbling = {"tumbling", [](Contortion& pose, double seconds, double) {
                            pose.Turn("hips", pose.left(), 90 * seconds);
                          }};
  for (const Cheat& cheat :
       {CheatNamed("lying flat"), CheatNamed("under the floor"), CheatNamed("leaning"), tumbling}) {
    for (const v1::Rig& rig : {Faller(), Guarded(Mannequin())}) {
      const double step = LargestStep(Send(Perform(cheat, idle, 5), rig).returned, "head");
      EXPECT_LT(step, 0.085) << cheat.name;
    }
  }
}

TEST(BodyGuardTest, AHeadThatIsSpunRightRoundDoesNotLeapFromStopToStop) {
  const Cheat owl = {"owl", [](Contortion& pose, double seconds, double) {
                       pose.Turn("head", Vector3d::UnitY(), 180 * seconds);
                     }};
  const Motion motion = Send(Perform(owl, Idling(Characters().front()), 2), Faller()).returned;
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    ASSERT_LT(Degrees(motion.poses[i].Rotation("head"), motion.poses[i - 1].Rotation("head")),
              10.1);
  }
}

TEST(BodyGuardTest, ARuleThatOnlyReportsMovesNothingAndNewRulesFollowOldOnes) {
  Puppet puppet(Guarded(Mannequin(), R"({"rules": {"stretch": "REPORT", "joint": "REPORT",
      "turn_speed": "REPORT", "spin": "OFF"}})"));
  puppet.Update(R"({"pose": {}})");
  puppet.Update(
      R"({"pose": {"named": {"hips": {"translation": {"x": 5}, "rotation": {"x": 1}}}}})");
  EXPECT_THAT(Charges(puppet.frame()),
              ElementsAre("PLACE hips", "PLACE head", "LEAN hips", "BODY_SPEED head"));
  EXPECT_THAT(Charges(puppet.Update("{}").frame()),
              ElementsAre("PLACE hips", "PLACE head", "LEAN hips"));
  EXPECT_THAT(puppet.Position("head"), IsAt(5, -0.6, 0));
}

TEST(BodyGuardTest, JudgesAlikeInCentimetresWithZUpAndUnderAMirror) {
  v1::Rig rig = With(Mannequin(), R"({"up": {"z": 1}, "forward": {"y": -1}, "guard": {}, "bones": [
      {"name": "top", "rest": {"rotation": {"x": 0.70710678, "w": 0.70710678},
                               "scale": {"x": -100, "y": 100, "z": 100}}}]})");
  rig.mutable_bones(0)->set_parent("top");
  Puppet other(rig);
  Puppet plain(Guarded(Mannequin()));
  for (const std::string& pose :
       {std::string(kLying), PoseWith("hips", "translation", R"({"x": 4})")}) {
    const Vector3d head = plain.Update(pose, 2).Position("head");
    EXPECT_THAT(other.Update(pose, 2).Position("head"),
                IsAt(-100 * head.x(), -100 * head.z(), 100 * head.y(), 1));
    EXPECT_EQ(Charges(other.frame()), Charges(plain.frame()));
  }
}

TEST(BodyGuardTest, RefusesBadSettingsByPath) {
  const v1::Rig rig = Faller(R"({"max_root_speed": -1, "interpolation_seconds": "NaN",
      "body": {"lasting": {"hips": {}, "head": {"points": [{"x": "NaN"}], "margin": -1}},
               "brief": {"max_lean_degrees": 181}, "brief_seconds": -1},
      "stances": [{"clips": ["fly"]}, {"stances": ["crouch"]}]})");
  EXPECT_THAT(Places(CheckRig(rig).problems()),
              ElementsAre("missing @ guard.body.lasting.hips.points",
                          "not-finite @ guard.body.lasting.head.points[0].x",
                          "out-of-range @ guard.body.lasting.head.margin",
                          "out-of-range @ guard.body.brief.max_lean_degrees",
                          "out-of-range @ guard.body.brief_seconds", "missing @ guard.stances[0]",
                          "animator-invalid @ guard.stances[0].clips[0]",
                          "unknown-stance @ guard.stances[1].stances[0]",
                          "out-of-range @ guard.max_root_speed",
                          "not-finite @ guard.interpolation_seconds"));
  EXPECT_THAT(Places(CheckRig(Guarded(LineOfBones({{0, 1, 0}}), R"({"body": {}})")).problems()),
              ElementsAre("missing-role @ guard.body"));
  EXPECT_THAT(CheckRig(Faller()).problems(), IsEmpty());
}

}  // namespace
}  // namespace sinew::test

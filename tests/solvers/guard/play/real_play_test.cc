// `"guard": {}` on real characters. These tests print the figures of docs/guard.md.

#include <iostream>

#include "absl/strings/str_format.h"
#include "solvers/authoring/guard_fit.h"
#include "tests/support/motion/gaits.h"
#include "tests/support/players/guarded.h"
#include "tests/support/players/hiding.h"
#include "tests/support/players/players.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

constexpr double kMostFlagged = 0.005;

// Under the sanitizers, only the mannequin.
std::span<const Character> Cast() {
  return std::span(Characters()).first(kSanitized ? 1 : Characters().size());
}

void ExpectFewFlagged(const std::string& name, v1::Rig Character::* library, const Habits& habits,
                      double most = kMostFlagged) {
  for (const Character& character : Cast()) {
    const v1::Rig& rig = character.*library;
    const Flagged result = Stream(PlayAtRandom(rig, habits), Guarded(rig), habits);
    std::cout << absl::StrFormat("%s, %s: %d of %d frames, %.2f%%. %s\n", character.name, name,
                                 result.flagged, result.frames, 100 * result.share(),
                                 result.Causes());
    EXPECT_LT(result.share(), most) << character.name;
  }
}

TEST(RealPlayTest, CrossFadesPassBitForBit) {
  ExpectFewFlagged("cross-fades", &Character::whole, {.sessions = 16});
}

TEST(RealPlayTest, LayersPassBitForBit) {
  ExpectFewFlagged("a layer", &Character::whole, {.layer = true, .sessions = 16});
}

TEST(RealPlayTest, GroundingArmsAndGazePassBitForBit) {
  const Habits habits = {.layer = true, .ik = true, .sessions = 16};
  ExpectFewFlagged("a layer and IK on upright clips", &Character::upright, habits);
  // Grounding a body that rolls or swims can turn a leg right round, and that is rightly corrected.
  ExpectFewFlagged("a layer and IK", &Character::whole, habits, 0.015);
}

TEST(RealPlayTest, TwentyHertzWithJitterAndLossPassesAtAnyTickRate) {
  ExpectFewFlagged("a layer at 20 Hz", &Character::whole,
                   {.layer = true, .lossy = true, .sessions = 16});
  ExpectFewFlagged("the same in a scene at 120 Hz", &Character::upright,
                   {.layer = true, .lossy = true, .hz = 120, .sessions = 4, .seconds = 4});
}

TEST(RealPlayTest, GroundingOnStairsAndSlopesPasses) {
  Flagged all;
  for (const Gait& gait : std::span(Gaits()).first(kSanitized ? 1 : Gaits().size())) {
    for (const Course& course : Courses()) {
      std::vector<std::vector<v1::Pose>> played;
      const Motion motion = Travel(gait, course, {.lock = true});
      for (const WorldPose& pose : motion.poses) {
        played.push_back({PoseOf(pose.locals())});
      }
      const Flagged result = Stream(played, Guarded(gait.rig), {.hz = 30});
      all.frames += result.frames;
      all.flagged += result.flagged;
      for (const auto& [cause, each] : result.amounts) {
        all.amounts[gait.Name() + ", " + course.name + ": " + cause] = each;
      }
    }
  }
  std::cout << all.flagged << " of " << all.frames << " frames on stairs and slopes\n";
  EXPECT_LT(all.share(), kMostFlagged) << all.Causes();
}

TEST(RealPlayTest, AFittedRigJudgesAlikeWithoutItsClips) {
  for (const Character& character : Cast()) {
    const Habits habits = {.layer = true, .lossy = true, .seconds = 4};
    Problems problems(10);
    v1::Rig fitted = character.whole;
    *fitted.mutable_guard() = FitGuard(fitted, {}, {}, problems).value();
    fitted.clear_clips();
    EXPECT_LT(Stream(PlayAtRandom(character.whole, habits), fitted, habits).share(), kMostFlagged);

    const Motion cheat = Perform(CheatNamed("under the floor"), Idling(character), 2, 20);
    EXPECT_THAT(
        Send(cheat, fitted).returned.poses.back().At("head"),
        IsNear(Send(cheat, Guarded(character.whole)).returned.poses.back().At("head"), 0.02))
        << character.name;
  }
}

// The last half second of it, after it has been kept up for longer than any clip.
void ExpectStopped(const Cheat& cheat, const Character& character, const v1::Rig& rig, double hold,
                   bool prints) {
  SCOPED_TRACE(character.name + ", " + cheat.name);
  Motion sent = Perform(cheat, Idling(character), 2);
  const Motion last_second = sent.Trimmed(1);
  for (int i = 0; i < hold; ++i) {
    sent.poses.insert(sent.poses.end(), last_second.poses.begin(), last_second.poses.end());
  }
  const Attempt attempt = Send(sent, Guarded(rig));
  const double figure = cheat.measure(attempt.returned.Trimmed(hold + 1.5));
  if (prints) {
    std::cout << absl::StrFormat("%s, %s: %s: %.1f sent, %.1f returned\n", character.name,
                                 cheat.name, cheat.figure, cheat.measure(sent.Trimmed(hold + 1.5)),
                                 figure);
  }
  EXPECT_GE(figure, cheat.least);
  EXPECT_LE(figure, cheat.most);
  EXPECT_GE(std::count_if(attempt.charges.end() - 30, attempt.charges.end(),
                          [](const auto& charges) { return !charges.empty(); }),
            15);
  const Attempt again = Send(attempt.returned, Guarded(rig));
  for (size_t tick = 0; tick < again.charges.size(); ++tick) {
    ASSERT_THAT(again.charges[tick], testing::IsEmpty()) << "sent again, on tick " << tick;
  }
}

TEST(RealPlayTest, EachCheatIsCorrectedAndReportedAndThenPasses) {
  for (const Character& character : Cast()) {
    for (const Cheat& cheat : Cheats())
      ExpectStopped(cheat, character, character.upright, 0, false);
  }
}

TEST(RealPlayTest, SoIsEachOnARigWithoutClips) {
  for (const Character& character : Cast()) {
    const v1::Rig bare = WithClips(character.upright, {});
    for (const char* name : {"under the floor", "5 m from the root", "lying flat", "leaning",
                             "jittering", "spinning", "twisting"}) {
      ExpectStopped(CheatNamed(name), character, bare, 1, false);
    }
  }
}

TEST(RealPlayTest, DeathsAndRollsDoNotMakeCheatsLast) {
  for (const Character& character : Cast()) {
    // The captured man crawls for 18 s.
    const double hold = character.name == "ACCAD" ? 20 : 4;
    for (const Cheat& cheat : Cheats())
      ExpectStopped(cheat, character, character.whole, hold, true);
  }
}

TEST(RealPlayTest, NoLegalPoseHidesTheHead30CmFromWhereClipsPutIt) {
  for (const Character& character : Cast()) {
    const double upright = FarthestLegalHead(character.upright, Idling(character));
    const double whole = FarthestLegalHead(character.whole, Idling(character));
    std::cout << absl::StrFormat("%s: %.1f cm with a few clips, %.1f cm with all\n", character.name,
                                 100 * upright, 100 * whole);
    EXPECT_LE(std::max(upright, whole), 0.3) << character.name;
    EXPECT_GT(upright, 0.1) << "the search found nothing";
  }
}

}  // namespace
}  // namespace sinew::test

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "sinew/v1/scenario.pb.h"
#include "solvers/math/simd.h"
#include "tests/support/oracle.h"
#include "tests/support/paths.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

struct LimbBones {
  const char* root;
  const char* mid;
  const char* tip;
};

struct Character {
  const char* name;
  const char* file;
  std::array<LimbBones, 4> limbs;
};

void PrintTo(const Character& character, std::ostream* out) { *out << character.name; }

constexpr auto kCharacters = std::to_array<Character>({
    {"Mannequin",
     "builtin:mannequin",
     {{{"leftUpperArm", "leftLowerArm", "leftHand"},
       {"rightUpperArm", "rightLowerArm", "rightHand"},
       {"leftUpperLeg", "leftLowerLeg", "leftFoot"},
       {"rightUpperLeg", "rightLowerLeg", "rightFoot"}}}},
    {"Fox",
     "Fox.glb",
     {{{"b_LeftUpperArm_09", "b_LeftForeArm_010", "b_LeftHand_011"},
       {"b_RightUpperArm_06", "b_RightForeArm_07", "b_RightHand_08"},
       {"b_LeftLeg01_015", "b_LeftLeg02_016", "b_LeftFoot01_017"},
       {"b_RightLeg01_019", "b_RightLeg02_020", "b_RightFoot01_021"}}}},
    {"CesiumMan",
     "CesiumMan.glb",
     {{{"Skeleton_arm_joint_L__4_", "Skeleton_arm_joint_L__3_", "Skeleton_arm_joint_L__2_"},
       {"Skeleton_arm_joint_R", "Skeleton_arm_joint_R__2_", "Skeleton_arm_joint_R__3_"},
       {"leg_joint_L_1", "leg_joint_L_2", "leg_joint_L_3"},
       {"leg_joint_R_1", "leg_joint_R_2", "leg_joint_R_3"}}}},
    // Its arms have a wrist between the elbow and the hand.
    {"Rogue",
     "Rogue.glb",
     {{{"upperarm.l", "lowerarm.l", "hand.l"},
       {"upperarm.r", "lowerarm.r", "hand.r"},
       {"upperleg.l", "lowerleg.l", "foot.l"},
       {"upperleg.r", "lowerleg.r", "foot.r"}}}},
});

// More than two blocks, so that a second thread has work and the last block is part full.
constexpr int kSessions = 37;
constexpr int kPlayedTicks = 3;

class CharacterTest : public testing::TestWithParam<Character> {
 protected:
  void SetUp() override {
    model_ = GetParam().file;
    if (!model_.starts_with("builtin:")) {
      model_ = InCheckout("../shared/assets") / model_;
      if (!std::filesystem::exists(model_)) GTEST_SKIP() << "no " << model_;
    }
    const ProcessResult imported =
        folder_.Sinew({"import", model_, "--no-clips", "-o", "rig.json"});
    ASSERT_EQ(imported.exit_code, 0) << imported.err;
    rig_ = FromJson<v1::Rig>(Contents(folder_.PathOf("rig.json")));
    AddLimbs();
    AddTicks();
  }

  // What `sinew run` prints with the skeleton from `skeleton`.
  std::string Play(const std::string& skeleton, std::vector<std::string> flags,
                   const ProcessOptions& options = {}) const {
    v1::Scenario scenario = scenario_;
    v1::Import& import = *scenario.add_imports();
    import.set_rig("hero");
    import.set_path(skeleton);
    flags.insert(flags.begin(), {"run", folder_.Write("scenario.pb", Bits(scenario))});
    const ProcessResult result = folder_.Sinew(flags, options);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return result.out;
  }

  // The farthest that a tip is from its target, as a part of its limb's length.
  double WorstMiss(const v1::SessionUpdate& update, const v1::SessionResult& result) const {
    Oracle body(rig_);
    body.Place(update.root()).Lay(result.pose());
    double worst = 0;
    for (const auto& [root, mid, tip] : GetParam().limbs) {
      const double miss =
          (body.Position(tip) - ToEigen(update.targets().at(tip).position())).norm();
      if (std::isnan(miss)) return INFINITY;
      worst = std::max(worst, miss / (body.Distance(root, mid) + body.Distance(mid, tip)));
    }
    return worst;
  }

  const std::string& model() const { return model_; }
  const v1::Scenario& scenario() const { return scenario_; }

 private:
  void AddLimbs() {
    v1::IkSet& set = *(*scenario_.mutable_scene()->mutable_rigs())["hero"].add_sets();
    for (const auto& [root, mid, tip] : GetParam().limbs) {
      v1::Limb& limb = *set.add_solvers()->mutable_limb();
      limb.set_root(root);
      limb.set_mid(mid);
      limb.set_tip(tip);
      limb.set_target(tip);
    }
  }

  void AddTicks() {
    for (int number = 0; number < kPlayedTicks; ++number) {
      v1::Tick& tick = *scenario_.add_ticks();
      for (int id = 1; id <= kSessions; ++id) {
        *tick.add_updates() = RandomUpdate(id);
        if (number > 0) continue;
        v1::Spawn& spawn = *tick.add_spawn();
        spawn.set_id(id);
        spawn.set_rig("hero");
      }
    }
  }

  // It stands anywhere, turned any way, with targets from nearly folded to nearly straight.
  v1::SessionUpdate RandomUpdate(int id) {
    v1::SessionUpdate update;
    update.set_id(id);
    *update.mutable_root()->mutable_translation() = ToMessage(Eigen::Vector3d(100 * Direction()));
    *update.mutable_root()->mutable_rotation() =
        ToMessage(Eigen::Quaterniond(Eigen::AngleAxisd(id, Direction())));
    Oracle body(rig_);
    body.Place(update.root());
    for (const auto& [root, mid, tip] : GetParam().limbs) {
      const double upper = body.Distance(root, mid);
      const double lower = body.Distance(mid, tip);
      const double distance = std::lerp(std::abs(upper - lower), upper + lower,
                                        std::uniform_real_distribution(0.02, 0.999)(random_));
      *(*update.mutable_targets())[tip].mutable_position() =
          ToMessage(Eigen::Vector3d(body.Position(root) + distance * Direction()));
    }
    return update;
  }

  Eigen::Vector3d Direction() {
    std::normal_distribution<double> normal;
    return Eigen::Vector3d{normal(random_), normal(random_), normal(random_)}.normalized();
  }

  Workspace folder_;
  std::mt19937 random_{7};
  std::string model_;
  v1::Rig rig_;
  v1::Scenario scenario_;
};

TEST_P(CharacterTest, LimbsLandWithinATenThousandthOfTheirLengthThroughAServer) {
  const ServerProcess server(ProgramPath("sinewd"));
  const std::string output = Play("rig.json", {"--server", server.address()});
  EXPECT_EQ(server.Metric("sinew_ticks_total"), kPlayedTicks);
  EXPECT_TRUE(output == Play("rig.json", {}));

  const std::vector<v1::Frame> frames = FramesOf(output);
  ASSERT_EQ(std::ssize(frames), kPlayedTicks);
  double worst = 0;
  for (int tick = 0; tick < kPlayedTicks; ++tick) {
    EXPECT_EQ(frames[tick].problems_size(), 0) << frames[tick].problems(0).message();
    ASSERT_EQ(frames[tick].sessions_size(), kSessions);
    for (int i = 0; i < kSessions; ++i) {
      worst =
          std::max(worst, WorstMiss(scenario().ticks(tick).updates(i), frames[tick].sessions(i)));
    }
  }
  EXPECT_LT(worst, 1e-4);
  RecordProperty("worst_miss", testing::PrintToString(worst));
}

TEST_P(CharacterTest, TheBytesDependOnNeitherTheSimdTargetNorTheThreadsNorTheRigsFormat) {
  const std::string expected = Play(model(), {});
  ASSERT_NE(expected, "");
  for (const std::string_view target : SimdTargets()) {
    const ProcessOptions forced{.env = {{"SINEW_SIMD", std::string(target)}}};
    for (const char* threads : {"1", "2"}) {
      EXPECT_TRUE(Play("rig.json", {"--threads", threads}, forced) == expected)
          << target << " on " << threads;
    }
    const ServerProcess server(ProgramPath("sinewd"), {"--threads", "2"}, forced);
    EXPECT_TRUE(Play("rig.json", {"--server", server.address()}) == expected) << target;
  }
}

INSTANTIATE_TEST_SUITE_P(Models, CharacterTest, testing::ValuesIn(kCharacters),
                         testing::PrintToStringParamName());

TEST(SimdVariableTest, AnUnknownTargetFailsTheRun) {
  const ProcessResult result =
      Workspace().Sinew({"run", InCheckout("examples/arm.json")}, {.env = {{"SINEW_SIMD", "x"}}});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_EQ(result.out, "");
}

}  // namespace
}  // namespace sinew::test

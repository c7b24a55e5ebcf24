#include <functional>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "examples/weights/stamina.h"
#include "tests/support/gated_arm.h"

namespace sinew::test {
namespace {

using Evaluation = std::function<float(const Character&, float incoming)>;

// Does what the test in hand says, and logs its hooks.
class Scripted final : public CustomProcessor<> {
 public:
  static inline std::function<Evaluation(CustomSetup&)> build;
  static inline std::vector<std::string> log;

  explicit Scripted(CustomSetup& setup) : evaluate_(build(setup)) {}

  float Evaluate(const Character& character, float incoming, State&) const override {
    return evaluate_(character, incoming);
  }
  void OnSwitched(const Character&, bool on, State&) const override {
    log.emplace_back(on ? "on" : "off");
  }
  void OnControllerChanged(const Character& character, State&) const override {
    log.push_back(absl::StrCat(std::string(character.state()), character.profile(),
                               std::string(character.mode()), character.ability(),
                               std::string(character.stance())));
  }

 private:
  Evaluation evaluate_;
};

// The least that an author can write.
struct Half final : CustomProcessor<> {
  float Evaluate(const Character&, float, State&) const override { return 0.5; }
};

class CustomProcessorTest : public testing::Test {
 protected:
  CustomProcessorTest() {
    EXPECT_TRUE(RegisterProcessor<examples::Stamina>(types_, "stamina").ok());
    EXPECT_TRUE(RegisterProcessor<Scripted>(types_, "scripted").ok());
    EXPECT_TRUE(RegisterProcessor<Half>(types_, "half").ok());
    Script([](const Character&, float) { return 1; });
    Scripted::log.clear();
  }

  static void Script(const Evaluation& evaluate) {
    Scripted::build = [evaluate](CustomSetup&) { return evaluate; };
  }
  static std::string Custom(const std::string& type, const std::string& settings = "{}") {
    return R"({"name": ")" + type + R"(", "custom": {"type": ")" + type + R"(", "settings": )" +
           settings + "}}";
  }
  static std::string Tiring() { return Custom("stamina", R"({"effort": "a", "seconds": 4})"); }
  Puppet Drive(const v1::Rig& rig) const { return Puppet(rig, {.types = &types_}); }

  Registry types_ = BuiltInTypes();
};

TEST_F(CustomProcessorTest, JoinsTheChainLikeABuiltInOne) {
  Puppet puppet = Drive(GatedArm(R"({"custom": {"type": "half"}}, {"custom": {"type": "half"}},)" +
                                 Custom("scripted")));
  EXPECT_EQ(WeightAfter(puppet), 0.25);
  EXPECT_EQ(puppet.set().processors(0).label(), "half");

  Script([](const Character&, float incoming) { return incoming / 2; });
  Puppet inverted =
      Drive(GatedArm(Custom("half") + R"(, {"custom": {"type": "scripted"}, "invert": true})"));
  EXPECT_EQ(WeightAfter(inverted), 0.375);
}

TEST_F(CustomProcessorTest, ANameIsListedAndCannotBeTakenTwice) {
  EXPECT_TRUE(types_.processors.contains("stamina"));
  for (const char* name : {"half", "state", "custom", ""}) {
    EXPECT_FALSE(RegisterProcessor<Half>(types_, name).ok()) << name;
  }
  EXPECT_THAT(CheckRig(GatedArm(Custom("stamena")), types_).problems(0).message(),
              testing::HasSubstr(R"(did you mean "stamina"?)"));
}

TEST_F(CustomProcessorTest, StateLastsThroughANewRigAndIsResetByATeleport) {
  const std::string controller = R"("controller": {"states": ["rest"]})";
  Puppet puppet = Drive(GatedArm(Tiring(), controller));
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": 1}})", 1), 0.75);
  EXPECT_EQ(puppet.set().processors(0).label(), "Stamina");
  v1::Tick tick = ReplacingRig(GatedArm(R"({"mode": {"exclude": true}},)" + Tiring(), controller));
  tick.set_dt(1);
  EXPECT_EQ(puppet.Tick(tick).set().final_weight(), 0.5);
  EXPECT_EQ(WeightAfter(puppet, R"({"teleport": true})", 1), 0.75);
  EXPECT_EQ(WeightAfter(puppet, R"({"controller": {"state": "rest"}})", 0), 1);
}

TEST_F(CustomProcessorTest, ANanOrAnExceptionUndoesOnlyThatSessionsTick) {
  for (const bool throws : {false, true}) {
    Script([throws](const Character& character, float) {
      if (character.profile() == 0) return 1.0F;
      if (throws) throw std::runtime_error("no");
      return NAN;
    });
    Puppet puppet = Drive(GatedArm(Tiring() + "," + Custom("scripted")));
    puppet.Tick(
        R"({"dt": 1, "spawn": [{"id": 2, "rig": "rig"}], "updates": [{"id": 2, "parameters": {"a": 1}},
        {"id": 1, "parameters": {"a": 1}, "targets": {"t": {"position": {"y": 0.5}}}}]})");
    const std::string good = Bits(puppet.result().pose());

    puppet.Tick(R"({"dt": 1, "updates": [{"id": 1, "controller": {"profile": 1}}]})");
    ASSERT_THAT(Places(puppet.frame().problems()), ElementsAre("solve-invalid @ "));
    EXPECT_EQ(puppet.frame().problems(0).session(), 1);
    EXPECT_EQ(Bits(puppet.result().pose()), good);
    EXPECT_EQ(puppet.set().processors(1).result(), 0);
    EXPECT_EQ(puppet.frame().sessions(1).sets(0).final_weight(), 0.5);
    EXPECT_EQ(WeightAfter(puppet, R"({"controller": {"profile": 0}})", 1), 0.5);
  }
}

TEST_F(CustomProcessorTest, HooksSeeEachSwitchAndChangeEvenBehindAChainAtZero) {
  Script([](const Character&, float) -> float { throw std::logic_error("the chain is at 0"); });
  const std::string chain = R"({"parameter": {"name": "a"}},)" + Custom("scripted");
  Puppet puppet = Drive(GatedArm(chain, kController));
  const auto hooks = [&](const std::string& update) {
    puppet.Update(update);
    return std::exchange(Scripted::log, {});
  };
  EXPECT_THAT(hooks("{}"), ElementsAre("on"));
  EXPECT_THAT(hooks(R"({"controller": {"state": "swim"}})"), ElementsAre("swim00"));
  EXPECT_THAT(hooks(R"({"controller": {"state": "swim"}})"), IsEmpty());
  EXPECT_THAT(hooks(R"({"controller": {"profile": 1}})"), ElementsAre("swim10"));
  EXPECT_THAT(hooks(R"({"controls": [{"set": "s", "processor": "scripted", "active": false}]})"),
              ElementsAre("off"));
  EXPECT_THAT(hooks(R"({"controller": {"mode": "throw", "ability": 2, "stance": "stand"}})"),
              IsEmpty());
  EXPECT_THAT(hooks(R"({"controls": [{"set": "s", "processor": "scripted", "reset": true}]})"),
              ElementsAre("on", "swim1throw2stand"));

  puppet.Tick(ReplacingRig(GatedArm(
      chain,
      R"("controller": {"states": ["swim"], "modes": ["throw"], "stances": ["prone", "stand"]})")));
  EXPECT_THAT(hooks(R"({"controls": [{"set": "s", "active": false}]})"), ElementsAre("off"));
}

TEST_F(CustomProcessorTest, SeesOneCharacterInCharacterSpace) {
  std::map<std::string, Eigen::Vector3d> seen;
  Scripted::build = [&](CustomSetup& setup) -> Evaluation {
    return
        [&, bone = setup.Bone("bone"), slot = setup.Slot("slot", "t"), tag = setup.Tag("tag", "p"),
         empty = setup.Slot("other", "empty")](const Character& character, float) {
          const auto see = [&](const char* name, const Vec3d& v) { seen[name] = {v.x, v.y, v.z}; };
          see("bone", character.Bone(bone).translation);
          see("local", character.Local(bone).translation);
          see("root", character.root().translation);
          see("target", character.Target(slot).value().position);
          see("direction", character.aim_direction().value());
          see("point", character.aim_point().value());
          see("time", {character.dt(), character.speed(), 0});
          return character.HasTag(tag) && !character.Target(empty) && !character.aimer_has_target();
        };
  };
  Puppet puppet = Drive(ArmWith("", R"("tags": ["p"], "aimer": {"distance": 10},
      "sets": [{"processors": [)" + Custom("scripted", R"({"bone": "j2"})") +
                                        "]}]"));
  puppet.Update(
      R"({"targets": {"t": {"position": {"x": 1, "z": 0.5}}}, "aimer": {"direction": {"x": 3}}})");
  puppet.Update(
      R"({"root": {"translation": {"x": 1}, "rotation": {"y": 1, "w": 1}}, "tags": {"p": true}})",
      0.5);
  EXPECT_EQ(puppet.set(1).final_weight(), 1);
  EXPECT_THAT(seen["bone"], IsAt(-0.5, 0, 0));
  EXPECT_THAT(seen["local"], IsAt(0.4, 0, 0));
  EXPECT_THAT(seen["root"], IsAt(1, 0, 0));
  EXPECT_THAT(seen["target"], IsAt(-0.5, 0, 0));
  EXPECT_THAT(seen["direction"], IsAt(0, 0, 1));
  EXPECT_THAT(seen["point"], IsAt(0, 0, 10));
  EXPECT_THAT(seen["time"], IsAt(0.5, 2, 0));
}

TEST_F(CustomProcessorTest, ReadsSettingsAndRefusesBadOnesByPath) {
  std::string read;
  Scripted::build = [&](CustomSetup& setup) {
    const Vec3d v = setup.Vector("v", {7, 8, 9});
    read = absl::StrCat(v.x, v.y, v.z, " ", setup.Number("n", 5, {0, 9, true}));
    read += setup.Flag("f", true) ? " yes " : " no ";
    for (const std::string& text : setup.Texts("l")) read += text;
    if (setup.Has("bone")) setup.Bone("bone");
    if (setup.Text("t") == "bad") setup.Refuse("t", "it is bad; give another");
    if (setup.Text("t") == "throw") throw std::runtime_error("no");
    return Evaluation();
  };
  const auto faults = [&](const std::string& settings) {
    return Faults(GatedArm(Custom("scripted", settings)), types_);
  };
  EXPECT_THAT(faults("{}"), IsEmpty());
  EXPECT_EQ(read, "789 5 yes ");
  EXPECT_THAT(faults(R"({"v": {"y": 2}, "n": 3, "f": false, "l": ["a", "b"]})"), IsEmpty());
  EXPECT_EQ(read, "020 3 no ab");

  const std::vector<std::array<std::string, 3>> cases = {
      {R"({"n": 1.5})", "out-of-range", R"(.settings["n"])"},
      {R"({"n": "1"})", "wrong-type", R"(.settings["n"])"},
      {R"({"l": [1]})", "wrong-type", R"(.settings["l"])"},
      {R"({"v": {"x": null}})", "wrong-type", R"(.settings["v"].x)"},
      {R"({"v": {"w": 1}})", "unknown-field", R"(.settings["v"])"},
      {R"({"bone": "x"})", "unknown-bone", R"(.settings["bone"])"},
      {R"({"bones": "j0"})", "unknown-field", R"(.settings["bones"])"},
      {R"({"t": "bad"})", "out-of-range", R"(.settings["t"])"},
      {R"({"t": "throw"})", "custom-failed", ""}};
  for (const auto& [settings, code, place] : cases) {
    EXPECT_THAT(faults(settings), ElementsAre(code + " @ sets[0].processors[0].custom" + place));
  }
}

TEST_F(CustomProcessorTest, StepsAsideWithoutItsParameter) {
  Puppet puppet = Drive(GatedArm(Custom("stamina", R"({"effort": "x"})")));
  EXPECT_EQ(WeightAfter(puppet), 1);
  EXPECT_THAT(
      Places(puppet.frame().problems()),
      ElementsAre(
          R"(processor-inactive @ rigs["rig"].sets[0].processors[0].custom.settings["effort"])"));
}

}  // namespace
}  // namespace sinew::test

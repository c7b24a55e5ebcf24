#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "sinew/engine/check.h"
#include "tests/support/puppet.h"
#include "tests/support/workspace.h"
#include "tests/tools/importers/reading.h"
#include "tools/importers/units.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Children come before their parents, and the root comes last.
constexpr const char* kCrane = R"xml(<?xml version="1.0"?>
<robot name="crane" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="hook"><visual><geometry><mesh filename="$(find crane)/hook.stl"/></geometry></visual></link>
  <link name="jib"/>
  <link name="mast &amp; cab"/>
  <link name="ground"/>
  <joint name="rope" type="fixed">
    <parent link="jib"/><child link="hook"/><origin xyz="0.7 0.1 -0.2"/>
  </joint>
  <joint name="luff" type="revolute">
    <parent link="mast &amp; cab"/><child link="jib"/><origin xyz="0 0.2 1.5" rpy="0.3 -0.7 1.1"/>
    <axis xyz="0 -3 4"/><limit lower="-0.5" upper="1.25" effort="1" velocity="1"/>
  </joint>
  <joint name="slew" type="continuous">
    <parent link="ground"/><child link="mast &amp; cab"/><origin xyz="1 2 0" rpy="-2 0.4 0"/>
    <axis xyz="0 0 1"/><limit lower="-1" upper="1" effort="1" velocity="1"/>
  </joint>
  <transmission name="gear"><joint name="slew"/></transmission>
</robot>
)xml";

// Links "a" and "b", and on line 2 a joint between them.
std::string OneJointUrdf(const std::string& type, const std::string& inside) {
  return absl::StrCat("<robot name='r'><link name='a'/><link name='b'/>\n<joint name='j' type='",
                      type, "'><parent link='a'/><child link='b'/>", inside, "</joint></robot>");
}

ImportedRig Urdf(const std::string& text) { return ReadAs<ImportedRig>("r.urdf", text); }

std::string JointBits(const std::string& json) { return Bits(FromJson<v1::Joint>(json)); }

TEST(UrdfTest, LinksBecomeBonesParentsFirstInASoundRigWithZUp) {
  const ImportedRig crane = Urdf(kCrane);
  std::vector<std::string> names;
  for (const v1::Bone& bone : crane.rig.bones()) names.push_back(bone.name());
  EXPECT_THAT(names, ElementsAre("ground", "mast & cab", "jib", "hook"));
  EXPECT_THAT(ToEigen(crane.rig.up()), IsAt(0, 0, 1));
  EXPECT_THAT(ToEigen(crane.rig.forward()), IsAt(1, 0, 0));
  EXPECT_THAT(Places(crane.warnings), ElementsAre());
  EXPECT_THAT(Places(CheckRig(crane.rig).problems()), ElementsAre());
}

TEST(UrdfTest, BonesFollowTheFormatsKinematicsAtAnyAngles) {
  using Eigen::AngleAxisd;
  using Eigen::Vector3d;
  const auto origin = [](const Vector3d& xyz, double roll, double pitch, double yaw) {
    return Eigen::Affine3d(Eigen::Translation3d(xyz) * AngleAxisd(yaw, Vector3d::UnitZ()) *
                           AngleAxisd(pitch, Vector3d::UnitY()) *
                           AngleAxisd(roll, Vector3d::UnitX()));
  };
  const v1::Rig rig = Urdf(kCrane).rig;
  ASSERT_EQ(rig.joints(1).hinge(), v1::Joint::Z);
  for (const double angle : {0.0, 0.9, -2.3}) {
    const AngleAxisd slew(angle, Vector3d::UnitZ());
    const Eigen::Affine3d expected =
        origin({1, 2, 0}, -2, 0.4, 0) * slew * origin({0, 0.2, 1.5}, 0.3, -0.7, 1.1) *
        AngleAxisd(angle / 2, Vector3d(0, -0.6, 0.8)) * origin({0.7, 0.1, -0.2}, 0, 0, 0);
    Oracle crane(rig);
    const AngleAxisd luff(angle / 2, ToEigen(rig.joints(2).custom_axis()).normalized());
    v1::Pose pose;
    *(*pose.mutable_named())["mast & cab"].mutable_rotation() =
        ToMessage(crane.LocalRotation("mast & cab") * slew);
    *(*pose.mutable_named())["jib"].mutable_rotation() =
        ToMessage(crane.LocalRotation("jib") * luff);
    EXPECT_LT((crane.Lay(pose).World("hook").matrix() - expected.matrix()).norm(), 1e-6);
  }
}

TEST(UrdfTest, RevoluteJointsHaveLimitsContinuousOnesNoneAndTheRestCannotTurn) {
  const v1::Rig rig = Urdf(kCrane).rig;
  EXPECT_EQ(Bits(rig.joints(0)), JointBits(R"({"bone": "ground", "hinge": "X", "limit": {}})"));
  EXPECT_EQ(Bits(rig.joints(1)),
            JointBits(R"({"bone": "mast & cab", "hinge": "Z", "maxSpeed": 57.29578})"));
  EXPECT_FLOAT_EQ(rig.joints(2).limit().min_degrees(), -28.6478898F);
  EXPECT_FLOAT_EQ(rig.joints(2).limit().max_degrees(), 71.6197244F);
  EXPECT_EQ(Bits(rig.joints(3)), JointBits(R"({"bone": "hook", "hinge": "X", "limit": {}})"));
}

TEST(UrdfTest, AnAxisIsNamedOnlyIfItIsExactlyThatOne) {
  const std::vector<std::pair<std::string, v1::Joint::Hinge>> cases = {
      {"", v1::Joint::X},
      {"<axis xyz=' 0\t2\n-0 '/>", v1::Joint::Y},
      {"<axis xyz='0 0 -1'/>", v1::Joint::CUSTOM},
      {"<axis xyz='0 1e-5 1'/>", v1::Joint::CUSTOM},
  };
  for (const auto& [axis, hinge] : cases) {
    EXPECT_EQ(Urdf(OneJointUrdf("continuous", axis)).rig.joints(1).hinge(), hinge) << axis;
  }
}

TEST(UrdfTest, SaysWhatItCannotModel) {
  struct Case {
    const char* type;
    const char* inside;
    const char* code;
    float min;
    float max;
  };
  for (const auto& [type, inside, code, min, max] : std::vector<Case>{
           {"planar", "", "joint-held", 0, 0},
           {"floating", "", "joint-held", 0, 0},
           {"revolute", "<limit/>", "joint-held", 0, 0},
           {"revolute", "<limit upper='1'/><mimic joint='k'/>", "mimic-ignored", 0, 57.29578F},
           {"revolute", "<limit lower='-3' upper='-1'/>", "rest-outside-limit", -171.8873F,
            -57.29578F},
           {"revolute", "<limit lower='700' upper='701'/>", "range-changed", 147.0457F,
            204.3414F}}) {
    const ImportedRig imported = Urdf(OneJointUrdf(type, inside));
    EXPECT_EQ(Places(imported.warnings).at(0), absl::StrCat(code, R"( @ r.urdf:2: joint "j")"));
    const v1::Joint& joint = imported.rig.joints(1);
    EXPECT_TRUE(joint.has_limit());
    EXPECT_NEAR(joint.limit().min_degrees(), min, 1e-3) << inside;
    EXPECT_NEAR(joint.limit().max_degrees(), max, 1e-3) << inside;
    EXPECT_TRUE(CheckRig(imported.rig).ok());
  }
  const ImportedRig endless =
      Urdf(OneJointUrdf("revolute", "<limit lower='-1e308' upper='1e308'/>"));
  EXPECT_EQ(endless.warnings.at(0).code(), "range-changed");
  EXPECT_FALSE(endless.rig.joints(1).has_limit());
}

TEST(UrdfTest, PrismaticJointsSlideAndRangesMayPassATurnOrBeAbsent) {
  struct Case {
    const char* type;
    const char* inside;
    const char* joint;
    size_t warnings;
  };
  for (const auto& [type, inside, joint, warnings] : std::vector<Case>{
           {"prismatic", "<axis xyz='0 -1 0'/><limit upper='0.5' velocity='0.25'/>",
            R"("slide": {"axis": {"y": -1}, "min": 0, "max": 0.5}, "maxSpeed": 0.25)", 0},
           {"prismatic", "<limit lower='-inf' upper='1e16' velocity='0'/>",
            R"("slide": {"axis": {"x": 1}})", 0},
           {"prismatic", "", R"("slide": {"axis": {"x": 1}})", 1},
           {"revolute", "", R"("hinge": "X")", 1},
           {"continuous", "<limit velocity='1,5'/>", R"("hinge": "X")", 1},
           {"revolute", "<limit upper='18.84955592'/>",
            R"("hinge": "X", "limit": {"maxDegrees": 1080})", 0}}) {
    const ImportedRig imported = Urdf(OneJointUrdf(type, inside));
    EXPECT_EQ(Bits(imported.rig.joints(1)),
              JointBits(absl::StrCat(R"({"bone": "b", )", joint, "}")))
        << inside;
    EXPECT_EQ(imported.warnings.size(), warnings) << inside;
    EXPECT_TRUE(CheckRig(imported.rig).ok());
  }
}

TEST(UrdfTest, AScaleMultipliesEveryLengthOfASlideOrAMimicAndNoAngle) {
  ImportedRig imported = {.rig = FromJson<v1::Rig>(R"({"joints": [
      {"bone": "lift", "slide": {"min": -0.5, "max": 2}, "maxSpeed": 0.25},
      {"bone": "gear", "hinge": "X", "maxSpeed": 90, "mimic": {"leader": "lift", "multiplier": 400, "offset": 5}},
      {"bone": "rack", "slide": {}, "mimic": {"leader": "gear", "offset": 0.5}},
      {"bone": "twin", "slide": {}, "mimic": {"leader": "lift"}}]})")};
  ASSERT_TRUE(ScaleRig(100, imported).ok());
  EXPECT_EQ(Bits(imported.rig), Bits(FromJson<v1::Rig>(R"({"joints": [
      {"bone": "lift", "slide": {"min": -50, "max": 200}, "maxSpeed": 25},
      {"bone": "gear", "hinge": "X", "maxSpeed": 90, "mimic": {"leader": "lift", "multiplier": 4, "offset": 5}},
      {"bone": "rack", "slide": {}, "mimic": {"leader": "gear", "multiplier": 100, "offset": 50}},
      {"bone": "twin", "slide": {}, "mimic": {"leader": "lift"}}]})")));
}

TEST(UrdfTest, AFollowersLimitIsKeptUnlessItWouldHoldItsLeaderStill) {
  const auto gripper = [](const std::string& mimic) {
    return Urdf(absl::StrReplaceAll(
        OneJointUrdf("revolute", "<limit upper='0.8'/>"),
        {{"</robot>",
          "<link name='c'/><joint name='k' type='revolute'><parent link='a'/><child link='c'/>"
          "<limit upper='0.9'/><mimic joint='j' " +
              mimic + "/></joint></robot>"}}));
  };
  EXPECT_THAT(Places(gripper("").warnings), ElementsAre());
  const ImportedRig tight = gripper("multiplier='2'");
  EXPECT_THAT(tight.warnings.at(0).message(), HasSubstr("within 0 to 0.45"));
  EXPECT_TRUE(tight.rig.joints(2).has_limit());
  const ImportedRig wrong_sign = gripper("multiplier='-1'");
  EXPECT_EQ(wrong_sign.warnings.at(0).code(), "range-changed");
  EXPECT_EQ(
      Bits(wrong_sign.rig.joints(2)),
      JointBits(R"({"bone": "c", "hinge": "X", "mimic": {"leader": "b", "multiplier": -1}})"));
}

TEST(UrdfTest, FromVersion11AnOriginMayHaveAQuaternion) {
  const std::string text = OneJointUrdf("fixed", "<origin quat_xyzw='0 0 2 2'/>");
  EXPECT_EQ(Urdf(text).warnings.at(0).code(), "left-out");
  const v1::Rig rig = Urdf(absl::StrReplaceAll(text, {{"<robot", "<robot version='1.1'"}})).rig;
  EXPECT_LT(Degrees(Oracle(rig).LocalRotation("b"), Turn(90, {0, 0, 1})), 1e-4);
}

TEST(UrdfTest, FaultsInPartsThatAreNeverReadChangeNothing) {
  const std::string expected = Bits(Urdf(kCrane).rig);
  for (const auto& [clean, saved] : std::vector<std::pair<std::string, std::string>>{
           {"?>", " encoding='utf8'?>"},
           {"?>", " encoding='ASCII'?>"},
           {"?>", " encoding='utf-16'?>"},
           {"?>", "?><!DOCTYPE robot SYSTEM 'urdf.dtd'>"},
           {"<?xml", "<!-- (c) Andr\xE9 --><?xml"},
           {"name=\"crane\"", "name=\"R&D\""},
           {"hook.stl", "nuts&bolts <1>.stl"},
           {"</visual>", "</Visual>"},
           {"<link name=\"jib\"/>",
            "<!-- ---- jib ---- <link name='old'/> ---><link name='jib'/> -->"},
           {"<link name=\"jib\"/>", "<link name='jib'></link></link>"},
           {"effort=\"1\"", "effort=1 effort='&nbsp;'"},
           {"<axis xyz=\"0 0 1\"/>", "a < b \x0C<axis xyz='0 0 1'/><dynamics a='1' a='2'/>"},
           {"<transmission",
            "<gazebo><plugin><br>a && b<![CDATA[</gazebo>]]></plugin></gazebo><transmission"},
           {"</robot>", "</robot></robot>\x1A"}}) {
    EXPECT_EQ(Bits(Urdf(absl::StrReplaceAll(kCrane, {{clean, saved}})).rig), expected) << saved;
  }
}

TEST(UrdfTest, HowTheFileWasSavedOrNamedChangesNothing) {
  const std::string expected = Bits(Urdf(kCrane).rig);
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string(kCrane)) utf16 += {letter, '\0'};
  for (const std::string& text : {"\xEF\xBB\xBF" + std::string(kCrane), "\n" + std::string(kCrane),
                                  absl::StrReplaceAll(kCrane, {{"\n", "\r\n"}}), utf16}) {
    EXPECT_EQ(Bits(ReadAs<ImportedRig>("<stdin>", text).rig), expected);
  }
}

TEST(UrdfTest, EveryCutIsRefusedAsOne) {
  const std::string whole = OneJointUrdf("fixed", "<!-- note --><origin xyz='1 2 3'/>");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(RefusalOf("r.urdf", whole.substr(0, size)), testing::StartsWith("cut-off: r.urdf"));
  }
}

TEST(UrdfTest, ABadFileIsRefusedByItsCause) {
  const auto with = [](const std::string& more) {
    return absl::StrReplaceAll(OneJointUrdf("fixed", ""), {{"</robot>", "\n" + more + "</robot>"}});
  };
  const auto joint = [](const std::string& parent, const std::string& child) {
    return absl::StrCat("<joint name='k' type='fixed'><parent link='", parent, "'/><child link='",
                        child, "'/></joint>");
  };
  const auto times = [](int count, const std::string& text) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {with("<xacro:include filename='x'/>"), "wrong-format: r.urdf:3: it is xacro"},
      {OneJointUrdf("fixed", "<origin xyz='${w} 0 0'/>"), "wrong-format: r.urdf:2: it is xacro"},
      {"<sdf><model/></sdf>", R"(wrong-format: r.urdf:1: it is XML whose top element is "sdf")"},
      {"<!DOCTYPE r [<!ENTITY e 'x'>]><robot/>", "wrong-format: r.urdf:1: a DOCTYPE"},
      {"solid cube", "malformed: r.urdf:1: it is not XML"},
      {with("<link name='c'>"), "malformed: r.urdf:3: it is not XML"},
      {"<robot name='r'/>", "missing: r.urdf:1: robot: it has no links"},
      {with(times(100'000, "<a>")), "limit-exceeded: r.urdf:3: elements are nested"},
      {with(times(3000, "<link/>")), "3002 links are over the limit"},
      {with(joint("b", "a")), "bone-cycle: "},
      {with("<link name='c'/>" + joint("c", "c")), R"(bone-cycle: r.urdf: link "c")"},
      {with("<link name='c'/>" + joint("c", "b")), "already hangs from the joint of line 2"},
      {with("<link name='c'/>"), R"(conflict: r.urdf:3: link "c": neither it nor link "a")"},
      {with("<link name='a'/>"), R"(duplicate: r.urdf:3: link "a")"},
      {with("<link name='tool'/>" + joint("b", "tol")), R"(did you mean "tool"?)"},
      {OneJointUrdf("ball", ""), R"(malformed: r.urdf:2: joint "j": its type is "ball"; use)"},
      {OneJointUrdf("continuous", "<mimic joint='j'/>"), "bone-cycle: r.urdf:2"},
      {OneJointUrdf("revolute", "<limit effort='1 lower='-1' upper='1'/>"), "malformed: r.urdf:2"},
      {OneJointUrdf("fixed", "<origin xyz='1 0 0' xyz='2 0 0'/>"), "malformed: r.urdf:2"},
      {OneJointUrdf("fixed", "") + "<link name='c'/>", "malformed: r.urdf:2"},
      {with("<gazebo><link name='c'/>" + joint("b", "c") + "<gazebo></gazebo>"),
       "malformed: r.urdf:3"},
      {OneJointUrdf("revolute", "<limit lower='1' upper='-1'/>"), "is backwards"},
      {OneJointUrdf("continuous", "<axis xyz='0 0 0'/>"), "zero-length: r.urdf:2"},
      {OneJointUrdf("fixed", "<origin xyz='0,5 0 0'/>"),
       R"(its origin has xyz="0,5 0 0"; write 3)"},
      {OneJointUrdf("fixed", "<origin rpy='nan 0 0'/>"), R"(rpy="nan 0 0")"},
      {OneJointUrdf("fixed", "<origin xyz='1 2'/>"), R"(xyz="1 2")"},
      {OneJointUrdf("continuous", "<axis xyz='0 0 1 0'/>"), R"(its axis has xyz="0 0 1 0")"},
      {OneJointUrdf("revolute", "<limit upper='pi'/>"), R"(upper="pi"; write a number)"},
      {"<robot name='r' version='2.0'/>", R"(its version is "2.0"; export it as URDF 1.0,)"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(RefusalOf("r.urdf", text), HasSubstr(cause));
}

TEST(UrdfTest, OnlyOurOwnLinesReachTheTerminal) {
  const ProcessResult result =
      Workspace().Sinew({"import", "-"}, {.input = OneJointUrdf("%s&#x9b;2J&#10;", "")});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, testing::MatchesRegex("error: malformed: <stdin>:2: [ -~]*%s[ -~]*\n"));
}

}  // namespace
}  // namespace sinew::test

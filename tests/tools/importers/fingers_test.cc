#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/tools/importers/person.h"

namespace sinew::test {
namespace {

// Each finger is a chain from the hand, as in a Convention, and `/` parts them, from the thumb to
// the little finger. Bones before the first that is marked lie in the palm.
RoleMap AddFingers(Person& person, const std::string& side, const std::string& fingers) {
  const double x = side == "left" ? 1 : -1;
  RoleMap roles;
  int finger = 0;
  for (const std::string& chain : std::vector<std::string>(absl::StrSplit(fingers, '/'))) {
    const std::string stem =
        side + std::array{"Thumb", "Index", "Middle", "Ring", "Little"}[finger];
    const auto joints = finger == 0 ? std::array{"Metacarpal", "Proximal", "Distal"}
                                    : std::array{"Proximal", "Intermediate", "Distal"};
    std::string parent = person.roles.at(side + "Hand");
    size_t joint = 0;
    for (std::string name :
         std::vector<std::string>(absl::StrSplit(chain, ',', absl::SkipEmpty()))) {
      const bool in_palm = joint == 0 && name[0] != '*';
      const double out = in_palm ? 0.025 : (finger == 0 ? 0.03 : 0.09) + 0.03 * joint;
      if (name[0] == '*') roles[stem + joints.at(joint)] = name.erase(0, 1);
      if (!in_palm) ++joint;
      if (!std::ranges::count(person.rig.bones(), name, &v1::Bone::name)) {
        person.Add(name, parent, {(0.73 + out) * x, 1.44, in_palm ? 0 : 0.03 - 0.015 * finger});
      }
      parent = name;
    }
    ++finger;
  }
  return roles;
}

// The fingers of a convention that names them all alike but for #.
std::string Alike(const std::string& thumb, const std::string& finger,
                  const std::vector<std::string>& names) {
  std::string fingers = thumb;
  for (const std::string& name : names) fingers += "/" + absl::StrReplaceAll(finger, {{"#", name}});
  return fingers;
}

TEST(FingersTest, GetTheirRolesInEveryConvention) {
  const std::vector<std::string> upper = {"Index", "Middle", "Ring", "Pinky"};
  const std::vector<std::string> lower = {"index", "middle", "ring", "pinky"};
  const std::vector<std::string> hands = {
      Alike("*@HandThumb1,*@HandThumb2,*@HandThumb3,@HandThumb4",
            "*@Hand#1,*@Hand#2,*@Hand#3,@Hand#4,@Hand#4_end", upper),  // Mixamo
      Alike("*@HandThumb1,*@HandThumb2,*@HandThumb3", "@InHand#,*@Hand#1,*@Hand#2",
            upper),  // HumanIK
      Alike("*thumb_01_@,*thumb_02_@,*thumb_03_@", "#_metacarpal_@,*#_01_@,*#_02_@,*#_03_@",
            lower),  // Unreal
      ("palm.01.@,*thumb.01.@,*thumb.02.@,*thumb.03.@/"
       "palm.01.@,*f_index.01.@,*f_index.02.@,*f_index.03.@"),  // Rigify
      Alike("*@ Finger0,*@ Finger01,*@ Finger02,@ Finger0Nub",
            "*@ Finger#,*@ Finger#1,*@ Finger#2,@ Finger#Nub", {"1", "2", "3", "4"}),  // Biped
      "*@ Finger0,*@ Finger01/*@ Finger1,*@ Finger11",
      Alike("*J_Bip_@_Thumb1,*J_Bip_@_Thumb2,*J_Bip_@_Thumb3",
            "*J_Bip_@_#1,*J_Bip_@_#2,*J_Bip_@_#3", {"Index", "Middle", "Ring", "Little"}),  // VRoid
      "*@Thumb/@FingerBase,*@HandIndex1,@HandIndex1_end",                                   // CMU
      "*@thumb/*@fingers",
      Alike("*Thumb1.@,*Thumb2.@,*Thumb3.@", "#1.@,*#2.@,*#3.@,*#4.@",
            upper),  // Quaternius
      Alike("*@Thumb1,*@Thumb2,*@Thumb3", "@Carpal#,*@#1,*@#2,*@#3",
            {"Index", "Mid", "Ring", "Pinky"}),  // Daz
      Alike("*finger1-1.@,*finger1-2.@,*finger1-3.@",
            "metacarpal#.@,*finger#-1.@,*finger#-2.@,*finger#-3.@",
            {"2", "3", "4", "5"}),  // MakeHuman
      Alike("*@Finger1Metacarpal,*@Finger1Proximal,*@Finger1Distal,@Finger1Tip",
            "@Finger#Metacarpal,*@Finger#Proximal,*@Finger#Medial,*@Finger#Distal",
            {"2", "3", "4"}),  // Rokoko
      ("*Thumb_01_@,*Thumb_02_@/*IndexFinger_01_@,*IndexFinger_02_@/"
       "*Finger_01_@,*Finger_02_@"),  // Synty
      Alike("*@親指０,*@親指１,*@親指２,@親指先", "*@#指１,*@#指２,*@#指３",
            {"人", "中", "薬", "小"}),  // MMD
  };
  for (const std::string& hand : hands) {
    Person person(Unreal());
    RoleMap expected = RolesOf(WithRoles(person.rig).rig);
    expected.merge(AddFingers(person, "left", absl::StrReplaceAll(hand, {{"@", "Left"}})));
    expected.merge(AddFingers(person, "right", absl::StrReplaceAll(hand, {{"@", "R"}})));
    EXPECT_EQ(RolesOf(WithRoles(person.rig).rig), expected) << hand;
  }
}

TEST(FingersTest, OnlyAFingersOwnBonesBelowTheHandGetItsRoles) {
  Person person(Unreal());
  RoleMap expected = RolesOf(WithRoles(person.rig).rig);
  expected.merge(AddFingers(person, "left", "/*index_01_l,*index_02_l,*index_03_l"));
  person.Add("ring", "index_01_l", {0.83, 1.45, 0});
  person.Add("index_01_bulge_l", "index_01_l", {0.83, 1.45, 0});
  person.Add("thumb_ik_l", "hand_l", {0.8, 1.44, 0.1});
  person.Add("bow_string_l", "hand_l", {0.8, 1.44, -0.1});
  person.Add("pinky_toe_l", "foot_l", {0.12, 0.02, 0.1});
  EXPECT_EQ(RolesOf(WithRoles(person.rig).rig), expected);

  expected.erase("leftIndexDistal");
  EXPECT_EQ(RolesOf(WithRoles(person.rig, {.roles = {{"leftIndexDistal", ""}}}).rig), expected);
}

}  // namespace
}  // namespace sinew::test

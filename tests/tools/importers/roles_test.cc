#include "tools/importers/roles/roles.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <numbers>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/oracle.h"
#include "tests/support/workspace.h"
#include "tests/tools/importers/person.h"
#include "tests/tools/importers/reading.h"
#include "tools/importers/json/json.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::HasSubstr;
using testing::IsEmpty;

const std::vector<Convention>& Conventions() {
  const std::string mixamo_trunk = "*Hips,Spine,Spine1,*Spine2,Neck,*Head,HeadTop_End";
  const std::string mixamo_arm = "@Shoulder,*@Arm,*@ForeArm,*@Hand,@HandIndex1";
  const std::string mixamo_leg = "*@UpLeg,*@Leg,*@Foot,@ToeBase,@Toe_End";
  const std::string rigify_trunk =
      "*spine,spine.001,spine.002,*spine.003,spine.004,spine.005,*spine.006";
  const std::string rigify_arm = "shoulder.@,*upper_arm.@,*forearm.@,*hand.@";
  const std::string rigify_leg = "*thigh.@,*shin.@,*foot.@,toe.@";
  static const std::vector<Convention> kAll = {
      {"mixamorig:", "Left", "Right", mixamo_trunk, mixamo_arm, mixamo_leg},
      {"mixamorig", "Left", "Right", mixamo_trunk, mixamo_arm, mixamo_leg},
      {"mixamorig7:", "Left", "Right", mixamo_trunk, mixamo_arm, mixamo_leg},
      {"", "Left", "Right", mixamo_trunk, mixamo_arm, mixamo_leg},
      Unreal(),
      {"", "Left", "Right", "*Hips,Spine,Chest,*UpperChest,Neck,*Head",
       "@Shoulder,*@UpperArm,*@LowerArm,*@Hand", "*@UpperLeg,*@LowerLeg,*@Foot,@Toes"},
      {"DEF-", "L", "R", rigify_trunk,
       "shoulder.@,*upper_arm.@,upper_arm.@.001,*forearm.@,forearm.@.001,*hand.@",
       "*thigh.@,thigh.@.001,*shin.@,shin.@.001,*foot.@,toe.@"},
      {"DEF-", "L", "R", "*hips,spine.001,spine.002,*spine.003,neck,*head", rigify_arm, rigify_leg},
      {"DEF-", "L", "R", "*hips,spine,*chest,neck,*head",
       "shoulder.@,*upper_arm.01.@,upper_arm.02.@,*forearm.01.@,forearm.02.@,*hand.@",
       "*thigh.01.@,thigh.02.@,*shin.01.@,shin.02.@,*foot.@,toe.@"},
      {"", "L", "R", rigify_trunk, rigify_arm, rigify_leg},
      {"J_Bip_", "L", "R", "*C_Hips,C_Spine,C_Chest,*C_UpperChest,C_Neck,*C_Head",
       "@_Shoulder,*@_UpperArm,*@_LowerArm,*@_Hand", "*@_UpperLeg,*@_LowerLeg,*@_Foot,@_ToeBase"},
      {"Bip01 ", "L", "R", "*Pelvis,Spine,Spine1,*Spine2,Neck,*Head,HeadNub",
       "@ Clavicle,*@ UpperArm,*@ Forearm,*@ Hand", "*@ Thigh,*@ Calf,*@ Foot,@ Toe0"},
      {"", "Left", "Right", "*Hips,LowerBack,Spine,*Spine1,Neck,Neck1,*Head", mixamo_arm,
       "@HipJoint," + mixamo_leg},
      {"", "Left", "Right", "*Hips,lowerback,Chest,*Chest2,lowerneck,Neck,*Head",
       "@Collar,*@Shoulder,*@Elbow,*@Wrist,@hand", "@HipJoint,*@Hip,*@Knee,*@Ankle,@Toe"},
      {"", "l", "r", "*root,lowerback,upperback,*thorax,lowerneck,upperneck,*head",
       "@clavicle,*@humerus,*@radius,*@wrist,@hand", "@hipjoint,*@femur,*@tibia,*@foot,@toes"},
      {"", "Left", "Right", "*Hips,*Chest,Neck,*Head", "@Collar,*@UpArm,*@LowArm,*@Hand",
       "*@UpLeg,*@LowLeg,*@Foot"},
      {"", "L", "R", "*Hips,Spine_01,Spine_02,*Spine_03,Neck,*Head",
       "Clavicle_@,*Shoulder_@,*Elbow_@,*Hand_@", "*UpperLeg_@,*LowerLeg_@,*Ankle_@,Ball_@,Toes_@"},
      {"", "l", "r", "*hip,abdomen,*chest,neck,*head", "@Collar,*@Shldr,*@ForeArm,*@Hand",
       "@Buttock,*@Thigh,*@Shin,*@Foot,@Toe"},
      {"", "l", "r",
       "*hip,abdomenLower,abdomenUpper,chestLower,*chestUpper,neckLower,neckUpper,*head",
       "@Collar,*@ShldrBend,@ShldrTwist,*@ForearmBend,@ForearmTwist,*@Hand",
       "*@ThighBend,@ThighTwist,*@Shin,*@Foot,@Toe"},
      {"", "l", "r", "*hip,spine1,spine2,spine3,*spine4,neck1,neck2,*head",
       "@_shoulder,*@_upperarm,*@_forearm,*@_hand", "*@_thigh,*@_shin,*@_foot,@_toes"},
      {"CC_Base_", "L", "R", "*Hip,Waist,Spine01,*Spine02,NeckTwist01,NeckTwist02,*Head",
       "@_Clavicle,*@_Upperarm,*@_Forearm,*@_Hand", "*@_Thigh,*@_Calf,*@_Foot,@_ToeBase"},
      {"", "Left", "Right", "*Pelvis,Spine1,Spine2,*Spine3,Neck,*Head",
       "@_collar,*@_shoulder,*@_elbow,*@_wrist,@_hand", "*@_hip,*@_knee,*@_ankle,@_foot"},
      {"", "左", "右", "*センター,上半身,*上半身2,首,*頭", "@肩,*@腕,@腕捩,*@ひじ,@手捩,*@手首",
       "*@足,*@ひざ,*@足首,@つま先"},
      {"", "Left", "Right", "*Hips,Spine,*Chest,Neck,*Head", "@ shoulder,*@ arm,*@ elbow,*@ wrist",
       "*@ leg,*@ knee,*@ ankle,@ toe"},
      {"", "Left", "Right", "*LowerTorso,*UpperTorso,*Head", "*@UpperArm,*@LowerArm,*@Hand",
       "*@UpperLeg,*@LowerLeg,*@Foot"},
      {"ValveBiped.Bip01_", "L", "R", "*Pelvis,Spine,Spine1,Spine2,*Spine4,Neck1,*Head1",
       "@_Clavicle,*@_UpperArm,*@_Forearm,*@_Hand", "*@_Thigh,*@_Calf,*@_Foot,@_Toe0"},
      {"", "L", "R", "*root,spine04,spine03,*spine02,neck01,*head",
       "shoulder01.@,*upperarm01.@,upperarm02.@,*lowerarm01.@,lowerarm02.@,*wrist.@",
       "pelvis.@,*upperleg01.@,upperleg02.@,*lowerleg01.@,lowerleg02.@,*foot.@"},
      {"", "l", "r", "*hips,spine,*chest,*head",
       "*upperarm.@,*lowerarm.@,*wrist.@,hand.@,handslot.@",
       "*upperleg.@,*lowerleg.@,*foot.@,toes.@"},
      {"", "L", "R", "*Hips,Abdomen,Torso,*Chest,Neck,*Head,head_leaf",
       "Shoulder.@,*UpperArm.@,*LowerArm.@,*Hand.@", "*UpperLeg.@,*LowerLeg.@,*Foot.@"},
      {"", "L", "R", "*Hips,Spine,*Chest,Neck,*Head", "Shoulder_@,*UpperArm_@,*LowerArm_@,*Hand_@",
       "*UpperLeg_@,*LowerLeg_@,*Foot_@,Toes_@"},
      {"", "L", "R", "*Hips_2,*Chest_9,Neck_5,*Head_3",
       "Shoulder@_18,*UpperArm@_17,*LowerArm@_16,*Hand@_15",
       "*UpperLeg@_23,*LowerLeg@_22,*Foot@_21"},
      {"", "L", "R", "*Hips,*Spine,Neck,*Head", "Clavicle_@,*UpArm_@,*LoArm_@,*Hand_@,Middle1_@",
       "*UpLeg_@,*LoLeg_@,*Foot_@,Toe_@"},
      {"", "left", "right", "*hips,*chest,neck,*head", "*arm-@,*forearm-@,*hand-@",
       "*thigh-@,*shin-@,*foot-@"},
  };
  return kAll;
}

// The roles that shape alone gives, under the bones' real names.
RoleMap RolesWhenScrambled(const v1::Rig& rig) {
  v1::Rig scrambled;
  std::map<std::string, std::string> to_code = {{"", ""}};
  std::map<std::string, std::string> to_name;
  for (v1::Bone bone : rig.bones()) {
    const std::string code = "b" + std::to_string(scrambled.bones_size() * 7919 % 1009);
    to_name[code] = bone.name();
    to_code[bone.name()] = code;
    bone.set_name(code);
    bone.set_parent(to_code.at(bone.parent()));
    *scrambled.add_bones() = bone;
  }
  RoleMap roles = RolesOf(WithRoles(scrambled).rig);
  for (auto& [role, bone] : roles) bone = to_name.at(bone);
  return roles;
}

auto IncludesRoles(const RoleMap& roles) { return testing::IsSupersetOf(roles); }

std::vector<Eigen::Matrix3d> SomeSpaces() {
  const auto turn = [](int quarters, const Vector3d& axis) -> Eigen::Matrix3d {
    return Eigen::AngleAxisd(quarters * std::numbers::pi / 2, axis).matrix();
  };
  return {Eigen::Matrix3d::Identity(), 100 * turn(1, Vector3d::UnitX()),
          0.01 * turn(2, Vector3d::UnitY()),
          39.4 * turn(1, Vector3d::UnitZ()) * turn(1, Vector3d::UnitX())};
}

TEST(RolesTest, EveryConventionGetsItsRolesAndAxesInAnySpaceAndArmPose) {
  const std::vector<Eigen::Matrix3d> spaces = SomeSpaces();
  for (const Convention& convention : Conventions()) {
    for (size_t i = 0; i < spaces.size(); ++i) {
      SCOPED_TRACE(convention.prefix + convention.arm + " in space " + std::to_string(i));
      const Person person(convention, spaces[i], 30.0 * i);
      const ImportedRig imported = WithRoles(person.rig);
      EXPECT_THAT(RolesOf(imported.rig), IncludesRoles(person.roles));
      EXPECT_THAT(imported.notes[0], HasSubstr("from names"));
      EXPECT_THAT(imported.warnings, IsEmpty());
      EXPECT_LT((ToEigen(imported.rig.up()) - spaces[i].col(1).normalized()).norm(), 1e-9);
      EXPECT_LT((ToEigen(imported.rig.forward()) - spaces[i].col(2).normalized()).norm(), 1e-9);
    }
  }
}

TEST(RolesTest, ShapeAloneFindsTheLimbsAndHeadOfEveryConvention) {
  const std::vector<Eigen::Matrix3d> spaces = SomeSpaces();
  for (const Convention& convention : Conventions()) {
    for (size_t i = 0; i < spaces.size(); ++i) {
      Person person(convention, spaces[i], 30.0 * i);
      EXPECT_THAT(RolesWhenScrambled(person.rig), IncludesRoles(person.roles))
          << convention.prefix << convention.arm << " in space " << i;
    }
  }
}

TEST(RolesTest, TheMannequinHasTheRolesThatItWouldBeGiven) {
  v1::Rig bare = Mannequin();
  bare.clear_roles();
  EXPECT_EQ(Mannequin().roles().size(), 22U);
  EXPECT_EQ(RolesOf(WithRoles(bare).rig), RolesOf(Mannequin()));
  EXPECT_EQ(RolesWhenScrambled(bare), RolesOf(Mannequin()));
}

TEST(RolesTest, ControlsTwistBonesAndHairBesideTheBodyGetNoRoles) {
  Person person(Unreal());
  const RoleMap plain = RolesOf(WithRoles(person.rig).rig);
  for (const double x : {1, -1}) {
    const std::string side = x > 0 ? "_l" : "_r";
    person.Add("ik_hand" + side, "", {0.73 * x, 1.44, 0});
    person.Add("ik_foot" + side, "", {0.09 * x, 0.08, 0});
    person.Add("PoleTarget" + side, "pelvis", {0.09 * x, 0.5, 0.6});
    person.Add("upperarm_twist_01" + side, "upperarm" + side, {0.3 * x, 1.44, 0});
    person.Add("Elbow" + side, "upperarm" + side, {0.47 * x, 1.44, 0});
    std::string parent = "head";
    for (int i = 0; i < 6; ++i) {
      const std::string hair = "hair" + std::to_string(i) + side;
      person.Add(hair, parent, {0.1 * x, 1.7 - 0.12 * i, -0.1});
      parent = hair;
    }
  }
  EXPECT_EQ(RolesOf(WithRoles(person.rig).rig), plain);
  EXPECT_EQ(RolesWhenScrambled(person.rig), plain);
}

TEST(RolesTest, ShapePutsNoRoleWhereANameRulesItOut) {
  // The forearm has an unknown name, and the palm and the fingers are as long as an arm's bones.
  Person person({"", "L", "R", "*Hips,*Chest,*Head", "Clavicle_@,*Brazo_@,*Antebrazo_@,*Hand_@",
                 "*Muslo_@,*Pierna_@,*Foot_@"});
  for (const double x : {1, -1}) {
    const std::string side = x > 0 ? "_L" : "_R";
    person.Add("Middle1" + side, "Hand" + side, {1.1 * x, 1.44, 0});
    person.Add("Middle2" + side, "Middle1" + side, {1.47 * x, 1.44, 0});
  }
  const RoleMap roles = RolesOf(WithRoles(person.rig).rig);
  EXPECT_THAT(roles, IncludesRoles(person.roles));
  EXPECT_EQ(roles.at("leftMiddleProximal"), "Middle1_L");
}

TEST(RolesTest, ALimbWithNoHandOrFootKeepsItsOtherRoles) {
  for (const char* missing : {"Hand", "Foot"}) {
    Person person({"", "Left", "Right", "*Hips,*Chest,*Head", "@Shoulder,*@Arm,*@ForeArm,*@Hand",
                   "*@UpLeg,*@Leg,*@Foot"});
    v1::Rig cut;
    for (const v1::Bone& bone : person.rig.bones()) {
      if (!bone.name().ends_with(missing)) *cut.add_bones() = bone;
    }
    RoleMap expected = RolesOf(WithRoles(person.rig).rig);
    std::erase_if(expected, [&](const auto& entry) { return entry.first.ends_with(missing); });
    const ImportedRig imported = WithRoles(cut);
    EXPECT_EQ(RolesOf(imported.rig), expected);
    EXPECT_EQ(imported.rig.forward().z(), 1);
    ASSERT_EQ(imported.warnings.size(), 2U);
    EXPECT_THAT(imported.warnings[0].message(), HasSubstr(std::string("--role left") + missing));
  }
}

TEST(RolesTest, WhatEndsALimbIsItsHandOrFootWhateverItIsCalled) {
  const Person person({"", "L", "R", "*Hips,*Chest,*Head",
                       "*arm.@,*forearm.@,forearm.@.001,*forearm.@_end",
                       "*thigh.@,*shin.@,*paw.@"});
  EXPECT_THAT(RolesOf(WithRoles(person.rig).rig), IncludesRoles(person.roles));
}

TEST(RolesTest, ThighsMayHangFromTheSpineAndClaviclesFromTheNeck) {
  Person person(Unreal());
  const RoleMap plain = RolesOf(WithRoles(person.rig).rig);
  for (const std::string side : {"_l", "_r"}) {
    person.Reparent("thigh" + side, "spine_01");
    person.Reparent("clavicle" + side, "neck_01");
  }
  EXPECT_EQ(RolesOf(WithRoles(person.rig).rig), plain);
}

TEST(RolesTest, TheHipsAreTheBoneThatCarriesTheLegs) {
  const Person person({"", "L", "R", "*Body,Hips,*Chest,*Head", Unreal().arm, Unreal().leg});
  EXPECT_EQ(RolesOf(WithRoles(person.rig).rig).at("hips"), "Body");
}

TEST(RolesTest, ALooseFootIsHungFromItsShinWithoutMoving) {
  Person person(Unreal());
  for (const char* foot : {"foot_l", "foot_r"}) person.Reparent(foot, "");
  const ImportedRig imported = WithRoles(person.rig);
  EXPECT_THAT(RolesOf(imported.rig), IncludesRoles(person.roles));
  ASSERT_EQ(imported.warnings.size(), 2U);
  EXPECT_EQ(imported.warnings[0].code(), "reparented");
  for (const v1::Bone& bone : imported.rig.bones()) {
    EXPECT_EQ(bone.name() == "foot_r", bone.parent() == "calf_r");
    EXPECT_LT(
        (Oracle(imported.rig).Position(bone.name()) - Oracle(person.rig).Position(bone.name()))
            .norm(),
        1e-6);
  }
}

TEST(RolesTest, AMirroredBodyKeepsItsNamedSidesAndFacesWithItsToes) {
  const Person person(Unreal(), Vector3d(-1, 1, 1).asDiagonal());
  const ImportedRig imported = WithRoles(person.rig);
  EXPECT_THAT(RolesOf(imported.rig), IncludesRoles(person.roles));
  EXPECT_EQ(imported.rig.forward().z(), 1);
  ASSERT_EQ(imported.warnings.size(), 1U);
  EXPECT_EQ(imported.warnings[0].code(), "roles-unsure");
}

TEST(RolesTest, ABodyOnAllFoursGetsNoRolesWhateverItsNames) {
  Person dog(Unreal(), Eigen::Matrix3d::Identity(), 90);
  for (v1::Bone& bone : *dog.rig.mutable_bones()) {
    const double quarters = bone.name() == "spine_01"             ? 1
                            : bone.name().starts_with("upperarm") ? -1
                                                                  : 0;
    *bone.mutable_rest()->mutable_rotation() = ToMessage(
        Eigen::Quaterniond(Eigen::AngleAxisd(quarters * std::numbers::pi / 2, Vector3d::UnitX())));
  }
  EXPECT_THAT(RolesOf(WithRoles(dog.rig).rig), IsEmpty());
  EXPECT_THAT(RolesWhenScrambled(dog.rig), IsEmpty());
}

TEST(RolesTest, VrmStatesItsRolesAndFacing) {
  const std::string start = R"({"asset": {"version": "2.0"}, "skins": [{"joints": [0]}],
      "nodes": [{"name": "a", "children": [1]}, {"children": [2]}, {"name": "c"}], "extensions": )";
  const auto old = ReadAs<ImportedRig>("m.vrm", start + R"({"VRM": {"humanoid": {"humanBones": [
      {"bone": "hips", "node": 0}, {"bone": "leftThumbProximal", "node": 1}, {"bone": "jaw", "node": -1},
      {"bone": "leftThumbIntermediate", "node": 2}]}}}})");
  EXPECT_EQ(
      RolesOf(old.rig),
      (RoleMap{{"hips", "a"}, {"leftThumbMetacarpal", "node_1"}, {"leftThumbProximal", "c"}}));
  EXPECT_EQ(old.rig.forward().z(), -1);

  const auto modern =
      ReadAs<ImportedRig>("m.vrm", start + R"({"VRMC_vrm": {"humanoid": {"humanBones": {
      "leftThumbProximal": {"node": 2}, "head": {"node": 3}}}}}})");
  EXPECT_EQ(RolesOf(modern.rig), (RoleMap{{"leftThumbProximal", "c"}}));
  EXPECT_EQ(modern.rig.forward().z(), 1);
  EXPECT_THAT(modern.warnings.at(0).message(), HasSubstr(R"("head" on node 3 is left out)"));
}

TEST(RolesTest, FlagsWinOverWhatWasFound) {
  const Workspace folder;
  const auto import = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"import", "builtin:mannequin"});
    return folder.Sinew(flags);
  };
  const auto rig =
      FromJson<v1::Rig>(import({"--role", "head=neck", "--role", "leftToes=", "--forward", "-x",
                                "--up=0,0,2", "--scale", "100"})
                            .out);
  EXPECT_EQ(rig.roles().at("head"), "neck");
  EXPECT_FALSE(rig.roles().contains("neck") || rig.roles().contains("leftToes"));
  EXPECT_EQ(ToEigen(rig.forward()) + ToEigen(rig.up()), Vector3d(-1, 0, 2));
  EXPECT_NEAR(Oracle(rig).Position("hips").y(), 98, 1e-9);
  EXPECT_TRUE(FromJson<v1::Rig>(import({"--no-roles"}).out).roles().empty());

  EXPECT_THAT(import({"--role", "lefthand=head"}).err, HasSubstr(R"(did you mean "leftHand")"));
  EXPECT_THAT(import({"--role", "head=skull"}).err, HasSubstr(R"(no bone "skull")"));
  EXPECT_THAT(import({"--role", "head"}).err, HasSubstr("write ROLE=BONE"));
  EXPECT_THAT(import({"--up", "0,0,0"}).err, HasSubstr("no direction"));
  EXPECT_THAT(import({"--up", "z", "--forward", "-Z"}).err, HasSubstr("along one line"));
  EXPECT_THAT(import({"--scale", "0"}).err, HasSubstr("out-of-range"));
}

TEST(RolesTest, PublicModelsGetTheirListedRolesByNameAndByShape) {
  const std::filesystem::path assets = InCheckout("../shared/assets");
  if (!std::filesystem::exists(assets / "roles.json")) GTEST_SKIP() << "no " << assets;
  const absl::StatusOr<JsonValue> list = ParseJsonTree(Contents(assets / "roles.json"), "roles");
  for (const JsonValue& file : list->Find("files")->items) {
    SCOPED_TRACE(file.key);
    const absl::StatusOr<ImportedRig> imported = ReadRig(assets / file.key);
    ASSERT_TRUE(imported.ok()) << imported.status();
    v1::Rig bare;
    *bare.mutable_bones() = imported->rig.bones();
    for (RoleMap found :
         {RolesOf(imported->rig), RolesOf(WithRoles(bare).rig), RolesWhenScrambled(bare)}) {
      EXPECT_EQ(found.empty(), file.Find("roles")->items.empty());
      for (const JsonValue& role : file.Find("roles")->items) {
        std::vector<std::string> right = {role.text};
        const JsonValue* also = file.Find("also") ? file.Find("also")->Find(role.key) : nullptr;
        if (also != nullptr) right.push_back(also->items.at(0).text);
        EXPECT_THAT(found[role.key], testing::AnyOfArray(right)) << role.key;
      }
    }
  }
}

TEST(TwistBonesTest, AreFoundByNameAndPlace) {
  Person person(Convention{"", "l", "r", "*pelvis,*spine,*head",
                           "*upperarm_@,*forearm_@,forearm_@_001,*hand_@",
                           "*thigh_@,*calf_@,*foot_@,ball_@"});
  person.Add("lowerarm_twist_01_l", "forearm_l", {0.65, 1.44, 0});
  person.Add("LeftForeArmRoll", "forearm_l", {0.55, 1.44, 0});
  person.Add("twist_at_the_elbow", "forearm_l", {0.47, 1.44, 0});
  person.Add("twist_handle", "forearm_l", {0.6, 1.6, 0});
  person.Add("twist_under_the_hand", "hand_l", {0.7, 1.44, 0});
  person.Add("upperarm_twist_01_l", "upperarm_l", {0.3, 1.44, 0});
  person.Add("bracelet", "forearm_l", {0.7, 1.44, 0});

  const ImportedRig imported = WithRoles(person.rig);
  std::vector<std::string> found;
  for (const v1::Limb::TwistBone& twist : imported.rig.twist_bones()) found.push_back(twist.bone());
  EXPECT_THAT(found, testing::UnorderedElementsAre("forearm_l_001", "forearm_r_001",
                                                   "lowerarm_twist_01_l", "LeftForeArmRoll"));
  EXPECT_THAT(WithRoles(person.rig, {.find_roles = false}).rig.twist_bones(), IsEmpty());
}

}  // namespace
}  // namespace sinew::test

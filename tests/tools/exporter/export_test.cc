#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "sinew/importers/mannequin.h"
#include "tests/support/random_geometry.h"
#include "tests/support/workspace.h"
#include "tests/tools/importers/playing.h"
#include "tests/tools/importers/reading.h"
#include "tests/tools/mesh_hitboxes/doll.h"
#include "tools/exporter/take.h"

namespace sinew::test {
namespace {

using Eigen::Affine3d;
using Eigen::Vector3d;
using testing::HasSubstr;

class ExportTest : public testing::Test, protected Workspace {
 protected:
  // What comes back when the export is imported.
  v1::Rig RoundTrip(const std::string& scenario, const std::string& name,
                    std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"export", scenario, "-o", name});
    const ProcessResult run = Sinew(flags);
    EXPECT_EQ(run.exit_code, 0) << run.err;
    return ReadAs<ImportedRig>(name, Contents(PathOf(name))).rig;
  }

  std::string Errors(const std::vector<std::string>& arguments) const {
    const ProcessResult run = Sinew(arguments);
    EXPECT_EQ(run.exit_code, 1);
    return run.err;
  }

  void WriteScenario(const std::string& ticks) const {
    Write("take.json", R"({"scene": {"rigs": {"stick": {"bones": [{"name": "foot"},
      {"name": "top", "parent": "foot", "rest": {"translation": {"y": 1}}}]}},
      "output": {"bones": "NONE"}}, "ticks": )" +
                           ticks + "}");
  }
};

// A random tree, in any order and with several tops, whose bones turn, slide and stretch.
TEST_F(ExportTest, EveryBoneComesBackWhereItWasInTheWorld) {
  std::mt19937 random(7);
  const auto transform = [&](bool scaled) {
    v1::Transform local;
    *local.mutable_translation() = ToMessage(RandomDirection(random));
    *local.mutable_rotation() = ToMessage(RandomRotation(random));
    const double scale = std::uniform_real_distribution(0.5, 1.5)(random);
    if (scaled) *local.mutable_scale() = ToMessage(Vector3d(scale, scale, scale));
    return local;
  };
  for (int trial = 0; trial < 4; ++trial) {
    v1::Scenario scenario;
    v1::Rig& rig = (*scenario.mutable_scene()->mutable_rigs())["r"];
    for (int i = 8; i-- > 0;) {
      v1::Bone& bone = *rig.add_bones();
      bone.set_name("bone " + std::to_string(i));
      if (i > trial % 2) bone.set_parent("bone " + std::to_string(random() % i));
      *bone.mutable_rest() = transform(i % 3 == 0);
    }
    Affine3d to_file = Affine3d::Identity();
    if (trial >= 2) {
      scenario.mutable_scene()->mutable_up()->set_z(1);
      scenario.mutable_scene()->set_metres_per_unit(0.5);
      to_file.linear() << 0.5, 0, 0, 0, 0, 0.5, 0, -0.5, 0;
    }
    std::vector<Oracle> wanted;
    for (int k = 0; k < 5; ++k) {
      v1::Tick& tick = *scenario.add_ticks();
      tick.set_dt(0.25);
      v1::SessionUpdate& update = *tick.add_updates();
      update.set_id(3);
      *update.mutable_root() = transform(true);
      if (trial == 3) update.mutable_root()->mutable_scale()->set_x(-update.root().scale().x());
      *update.mutable_pose() = RandomPose(random, rig, 180);
      (*update.mutable_pose()->mutable_named())["bone 2"] = transform(true);
      wanted.push_back(Oracle(rig).Place(update.root()).Lay(update.pose()));
    }
    *scenario.mutable_ticks(0)->add_spawn() = FromJson<v1::Spawn>(R"({"id": 3, "rig": "r"})");
    Write("take.pb", scenario.SerializeAsString());

    const v1::Rig glb = RoundTrip("take.pb", "take.glb");
    const v1::Rig bvh = RoundTrip("take.pb", "take.bvh");
    for (int k = 0; k < 5; ++k) {
      for (const v1::Bone& bone : rig.bones()) {
        SCOPED_TRACE(testing::Message() << trial << ", frame " << k << ", " << bone.name());
        const Affine3d frame = to_file * wanted[k].World(bone.name());
        EXPECT_LT(
            (Played(glb, "take", k / 4.0).World(bone.name()).matrix() - frame.matrix()).norm(),
            2e-5);
        const Oracle played = Played(bvh, "take", k / 4.0);
        EXPECT_LT((played.Position(bone.name()) - frame.translation()).norm(), 5e-5);
        if (trial == 3) continue;  // BVH cannot mirror.
        const Affine3d from_rest = frame * (to_file * Oracle(rig).World(bone.name())).inverse();
        EXPECT_LT(
            played.Rotation(bone.name()).angularDistance(Eigen::Quaterniond(from_rest.rotation())),
            1e-5);
      }
    }
  }
}

TEST_F(ExportTest, SessionsComeAndGo) {
  WriteScenario(R"([{"dt": 1}, {"dt": 1, "spawn": [{"id": 1, "rig": "stick"}]},
    {"dt": 1, "spawn": [{"id": 2, "rig": "stick"}],
     "updates": [{"id": 2, "root": {"translation": {"x": 2}}}]},
    {"dt": 1, "despawn": [2]},
    {"dt": 1, "spawn": [{"id": 2, "rig": "stick"}],
     "updates": [{"id": 2, "root": {"translation": {"x": 4}}}]},
    {"dt": 1, "despawn": [1]}, {"dt": 1, "despawn": [2]}])");
  const v1::Rig both = RoundTrip("take.json", "take.glb");
  EXPECT_EQ(both.clips(0).seconds(), 4);
  const auto sizes = [&](const char* session) {
    std::vector<double> list;
    for (const double t : {0.5, 1.5, 2.5, 3.5, 4.0})
      list.push_back(Played(both, "take", t).World(session)(0, 0));
    return list;
  };
  EXPECT_THAT(sizes("session_1"), testing::ElementsAre(1, 1, 1, 1, 0));
  EXPECT_THAT(sizes("session_2"), testing::ElementsAre(0, 1, 0, 1, 1));

  const v1::Rig crowd = RoundTrip("take.json", "take.bvh");
  EXPECT_EQ(Played(crowd, "take", 2).Position("session_2_top"), Vector3d(2, 1, 0));
  EXPECT_EQ(Played(crowd, "take", 2).Position("session_1_top"), Vector3d(0, 1, 0));
  for (const char* name : {"take.glb", "take.bvh"}) {
    const v1::Rig one = RoundTrip("take.json", name, {"--session", "2"});
    EXPECT_EQ(one.clips(0).seconds(), 3);
    EXPECT_EQ(Played(one, "take", 0).Position("top"), Vector3d(2, 1, 0));
    EXPECT_EQ(Played(one, "take", 2).Position("top"), Vector3d(4, 1, 0));
  }
}

TEST_F(ExportTest, KeepsTimeThroughUnevenTicks) {
  std::string ticks = R"([{"spawn": [{"id": 1, "rig": "stick"}]})";
  double now = 0;
  for (const double dt : {0.0, 0.25, 0.25, 1.0, 0.0, 0.25, 0.25}) {
    now += dt;
    absl::StrAppend(&ticks, R"(, {"dt": )", dt,
                    R"(, "updates": [{"id": 1, "root": {"translation": {"z": )", 1 + now, "}}}]}");
  }
  WriteScenario(ticks + "]");
  for (const char* name : {"take.glb", "take.bvh"}) {
    const v1::Rig rig = RoundTrip("take.json", name);
    EXPECT_EQ(rig.clips(0).seconds(), 2);
    for (const double t : {0.0, 0.25, 0.75, 1.5, 2.0}) {
      EXPECT_NEAR(Played(rig, "take", t).Position("top").z(), 1 + t, 1e-6) << name;
    }
  }
}

TEST_F(ExportTest, ASessionThatSkipsTicksHoldsItsPose) {
  Write("take.json", R"({"imports": [{"rig": "r", "path": "builtin:mannequin"}],
    "scene": {"output": {"world": ["leftFoot"]}},
    "ticks": [{"dt": 0.125, "repeat": 9, "spawn": [{"id": 1, "rig": "r"}],
               "updates": [{"id": 1, "update_period": 3, "play": [{"state": "walk"}]}]}]})");
  const std::vector<v1::Frame> frames =
      FramesOf(Sinew({"run", "take.json", "--record", "take.rec"}).out);
  ASSERT_EQ(frames.size(), 9);
  const v1::Rig rig = RoundTrip("take.rec", "take.glb");
  std::optional<Vector3d> foot;
  int skipped = 0;
  for (int k = 0; k < 9; ++k) {
    if (!frames[k].sessions().empty())
      foot = ToEigen(frames[k].sessions(0).world().at("leftFoot").translation());
    if (!foot) continue;
    skipped += frames[k].sessions().empty() ? 1 : 0;
    EXPECT_LT((Played(rig, "take", k / 8.0).Position("leftFoot") - *foot).norm(), 1e-5) << k;
  }
  EXPECT_GE(skipped, 4);
}

// Hitboxes are fitted to the skinned mesh, so they show whether it is where it was.
TEST_F(ExportTest, TheMeshFitsTheRigAsItWasImported) {
  Doll doll(Mannequin());
  doll.packed = true;
  doll.tubes.back().rigid = true;
  Write("doll.gltf", doll.Gltf().dump());
  Write("take.json", R"({"imports": [{"rig": "r", "path": "doll.gltf", "scale": 2}],
    "ticks": [{"repeat": 2, "spawn": [{"id": 1, "rig": "r"}]}]})");
  Sinew({"run", "take.json", "--record", "take.rec"});
  const v1::Rig wanted = ReadRig(PathOf("doll.gltf"), {.scale = 2}).value().rig;
  ASSERT_GT(wanted.mesh_hitboxes_size(), 10);
  for (const v1::Rig& rig : {RoundTrip("take.json", "take.glb"),
                             RoundTrip("take.rec", "take.glb", {"--model", "doll.gltf"})}) {
    ASSERT_EQ(rig.mesh_hitboxes_size(), wanted.mesh_hitboxes_size());
    for (int i = 0; i < rig.mesh_hitboxes_size(); ++i) {
      const v1::Hitbox::Capsule& capsule = wanted.mesh_hitboxes(i).capsule();
      EXPECT_NEAR(rig.mesh_hitboxes(i).capsule().radius(), capsule.radius(), 2e-3);
      EXPECT_LT((ToEigen(rig.mesh_hitboxes(i).capsule().end()) - ToEigen(capsule.end())).norm(),
                5e-3);
    }
  }
  EXPECT_EQ(RoundTrip("take.rec", "take.glb").mesh_hitboxes_size(), 0);

  WriteScenario(R"([{"spawn": [{"id": 1, "rig": "stick"}]}])");
  EXPECT_THAT(Errors({"export", "take.json", "--model", "doll.gltf", "-o", "take.glb"}),
              HasSubstr("the rig lacks its joint"));
}

TEST_F(ExportTest, AFailureLeavesTheOldFile) {
  Write("old.glb", "old");
  WriteScenario(R"([{"spawn": [{"id": 1, "rig": "stick"}]}, {"number": 9}])");
  EXPECT_THAT(Errors({"export", "take.json", "-o", "old.glb"}), HasSubstr("ticks[1]"));
  WriteScenario(R"([{"spawn": [{"id": 1, "rig": "stick"}]}])");
  EXPECT_THAT(Errors({"export", "take.json", "-o", "old.glb", "--session", "5"}),
              HasSubstr("no tick has a session 5"));
  EXPECT_THAT(Errors({"export", "take.json", "-o", "old.fbx"}), HasSubstr("a .glb or a .bvh"));
  WriteScenario(R"([{"spawn": [{"id": 1, "rig": "stik"}]}])");
  EXPECT_THAT(Errors({"export", "take.json", "-o", "old.glb"}),
              testing::AllOf(HasSubstr("warning: unknown-rig"), HasSubstr("no session is there")));
  WriteScenario(R"([{"repeat": 20000001}])");
  EXPECT_THAT(Errors({"export", "take.json", "-o", "old.glb"}), HasSubstr("limit-exceeded"));
  Write("take.json", R"({"imports": [{"rig": "r", "path": "./old.glb"}]})");
  EXPECT_THAT(Errors({"export", "take.json", "-o", "old.glb"}), HasSubstr("would replace it"));
  EXPECT_EQ(Contents(PathOf("old.glb")), "old");
}

TEST(TakeRecorderTest, RefusesPosesPastItsLimit) {
  const auto scene =
      Scene::Create(FromJson<v1::Scene>(R"({"rigs": {"r": {"bones": [{"name": "a"}]}}})")).value();
  ASSERT_TRUE(scene->Step(FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "r"}]})")).ok());
  TakeRecorder recorder({}, 6);
  for (int frame = 0; frame < 3; ++frame) EXPECT_TRUE(recorder.Add(*scene, {}).ok());
  EXPECT_THAT(std::string(recorder.Add(*scene, {}).message()), HasSubstr("over the limit of 6"));
}

}  // namespace
}  // namespace sinew::test

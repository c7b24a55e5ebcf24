#include <filesystem>

#include "sinew/importers/mannequin.h"
#include "sinew/importers/rig.h"
#include "tests/support/crowd.h"
#include "tests/support/dancer.h"
#include "tests/support/paths.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Its clip turns the neck and shifts the hips, and its solver turns the arm.
v1::Rig Nodder(const std::string& json = "{}") {
  v1::Rig rig =
      Dancer(R"({"animator": {"initial": "nod"}, "roles": {"head": "head", "leftHand": "hand"},
      "sets": [{"solvers": [{"limb": {"root": "shoulder", "tip": "leftHand", "target": "t"}}]}]})");
  rig.clear_clips();
  *rig.add_clips() = FromJson<v1::Clip>(R"({"name": "nod", "tracks": [
      {"bone": "neck", "rotation": {"times": [0, 1], "values": [0, 0, 0, 1, 0.1, 0, 0, 1]}},
      {"bone": "leg", "rotation": {"times": [0, 1], "values": [0, 0, 1e-7, 1, 0, -1e-7, 0, 1]}},
      {"bone": "hips", "translation": {"times": [0, 1], "values": [0, 0, 0, 0, 0.1, 0]}}]})");
  return With(rig, json);
}

// The row of session `id`, as a readable pose. Nothing if the frame lacks it.
std::optional<v1::Pose> PoseInBlocks(const v1::Frame& frame, uint64_t id) {
  for (const v1::ResultBlock& block : frame.blocks()) {
    const std::vector<uint64_t> ids = NumbersOf<uint64_t>(block.ids());
    const auto row = static_cast<size_t>(std::ranges::find(ids, id) - ids.begin());
    if (row == ids.size()) continue;
    const auto copy = [&](const std::string& column, auto& to) {
      const size_t bytes = column.size() / ids.size();
      for (const float number : NumbersOf<float>(column.substr(row * bytes, bytes))) to.Add(number);
    };
    v1::Pose pose;
    *pose.mutable_bones() = block.bones();
    *pose.mutable_translated_bones() = block.translated_bones();
    *pose.mutable_scaled_bones() = block.scaled_bones();
    copy(block.rotations(), *pose.mutable_rotations());
    copy(block.translations(), *pose.mutable_translations());
    copy(block.scales(), *pose.mutable_scales());
    return pose;
  }
  return std::nullopt;
}

// Every number of every bone, with the rest pose's for what `pose` leaves out.
std::vector<float> Whole(const v1::Pose& rest, const v1::Pose& pose) {
  std::vector<float> whole;
  const auto lay = [&](const auto& all, const auto& some, const auto& own_bones, int width) {
    const size_t first = whole.size();
    whole.insert(whole.end(), all.begin(), all.end());
    const auto& bones = own_bones.empty() ? pose.bones() : own_bones;
    for (int i = 0; i < some.size(); ++i) {
      const size_t bone = bones.empty() ? i / width : bones[i / width];
      whole.at(first + bone * width + i % width) = some[i];
    }
  };
  lay(rest.rotations(), pose.rotations(), pose.bones(), 4);
  lay(rest.translations(), pose.translations(), pose.translated_bones(), 3);
  lay(rest.scales(), pose.scales(), pose.scaled_bones(), 3);
  return whole;
}

v1::Pose RestOf(const v1::Rig& rig) {
  v1::Rig bare;
  *bare.mutable_bones() = rig.bones();
  return Puppet(bare).Update("{}").result().pose();
}

TEST(MovingTest, HasWhatClipsAndSolversCanMoveAndWhatASessionItselfHasStreamed) {
  Troupe troupe(Nodder(), R"({"output": {"bones": "MOVING"}})", 2);
  const v1::Frame frame = troupe.Tick(R"({"updates": [{"id": 2, "pose": {"named": {
      "leg": {"rotation": {"x": 0.5, "w": 1}}, "head": {"scale": {"x": 2, "y": 2, "z": 2}},
      "spine": {"translation": {"y": 0.3}}, "elbow": {"translation": {"x": 0.31}}}}}]})");
  const v1::Pose& played = frame.sessions(0).pose();
  EXPECT_THAT(played.bones(), ElementsAre(2, 4, 5, 6));
  EXPECT_THAT(played.translated_bones(), ElementsAre(0));
  EXPECT_THAT(played.scales(), IsEmpty());
  const v1::Pose& streamed = frame.sessions(1).pose();
  EXPECT_THAT(streamed.bones(), ElementsAre(2, 4, 5, 6, 7));
  EXPECT_THAT(streamed.translated_bones(), ElementsAre(0, 5));
  EXPECT_THAT(streamed.scaled_bones(), ElementsAre(3));
  EXPECT_THAT(streamed.scales(), ElementsAre(2, 2, 2));
  EXPECT_THAT(
      troupe.Tick(R"({"updates": [{"id": 2, "reset_pose": true}]})").sessions(1).pose().bones(),
      ElementsAre(2, 4, 5, 6));
}

TEST(MovingTest, APoseCanBeSentBackAsItCame) {
  Troupe troupe(Nodder(), R"({"output": {"bones": "MOVING"}})", 1);
  v1::SessionUpdate update;
  *update.mutable_pose() = troupe
                               .Tick(R"({"dt": 0.5, "updates": [{"id": 1, "pose_weight": 0.5,
      "pose": {"named": {"head": {"scale": {"x": 2, "y": 2, "z": 2}}}}}]})")
                               .sessions(0)
                               .pose();
  Puppet copy(Nodder());
  const v1::Pose rest = RestOf(Nodder());
  EXPECT_EQ(Whole(rest, copy.Update(update).result().pose()), Whole(rest, update.pose()));
  EXPECT_THAT(
      Places(troupe.Tick(R"({"updates": [{"id": 1, "pose": {"scaled_bones": [8]}}]})").problems()),
      ElementsAre("unknown-bone @ updates[0].pose.scaled_bones[0]"));
}

TEST(MovingTest, AnInspectionHasABoneThatWasStreamedSinceTheLastUpdate) {
  Troupe troupe(Nodder(), "{}", 1);
  troupe.Tick(R"({"updates": [{"id": 1, "update_period": 4}]})");
  while (troupe.Tick().sessions().empty()) {
  }
  troupe.Tick(R"({"updates": [{"id": 1, "pose": {"named": {"leg": {"translation": {"x": 1}}}}}]})");
  const v1::Frame frame =
      troupe.scene->Inspect(FromJson<v1::Output>(R"({"bones": "MOVING", "form": "BLOCKS"})"))
          .value();
  EXPECT_THAT(frame.blocks(0).translated_bones(), ElementsAre(0, 7));
}

TEST(MovingTest, AGuardDoesNotBringOutWhatIsAtRest) {
  Troupe troupe(With(Mannequin(), R"({"guard": {}})"), R"({"output": {"bones": "MOVING"}})", 1);
  v1::Tick tick;
  tick.add_updates()->set_id(1);
  *tick.mutable_updates(0)->mutable_pose() = RestOf(Mannequin());
  const v1::Pose pose = troupe.Tick(tick).sessions(0).pose();
  EXPECT_THAT(pose.translated_bones(), ElementsAre(0));
  EXPECT_THAT(pose.scales(), IsEmpty());
}

// Sessions come, go, stream, stop, fail and change their rates, while rows stay or are shuffled.
class Bustle {
 public:
  explicit Bustle(uint32_t seed) : random_(seed) {}

  const std::vector<uint64_t>& ids() const { return ids_; }

  v1::Tick Next() {
    v1::Tick tick;
    if (ids_.size() > 20 && Chance(random_, 0.1)) {
      tick.add_despawn(std::exchange(ids_[random_() % ids_.size()], ids_.back()));
      ids_.pop_back();
    }
    for (int i = ids_.empty() ? 35 : Chance(random_, 0.1); i > 0; --i) {
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_rig("rig");
      spawn.set_id(ids_.emplace_back(next_id_++));
    }
    if (Chance(random_, 0.4)) AddUpdate(*tick.add_updates());
    if (Chance(random_, 0.1)) std::ranges::shuffle(ids_, random_);
    std::vector<double> points(3 * ids_.size());
    for (double& number : points) number = Uniform(random_, -0.5, 0.5);
    if (Chance(random_, 0.1)) points[random_() % points.size()] = NAN;
    v1::Block& block = *tick.add_blocks();
    block.set_ids(BytesOf(ids_));
    block.add_targets()->set_slot("t");
    block.mutable_targets(0)->set_positions(BytesOf(points));
    return tick;
  }

 private:
  void AddUpdate(v1::SessionUpdate& update) {
    const std::array changes = {
        R"({"pose": {"named": {"leg": {"rotation": {"x": 0.3, "w": 1}}}}})",
        R"({"pose": {"named": {"head": {"translation": {"z": 0.2}}}}, "pose_weight": 0.5})",
        R"({"pose": {"named": {"spine": {"scale": {"x": 2, "y": 1, "z": 1}}}}})",
        R"({"pose": {"named": {"spine": {"scale": {"x": 1e6, "y": 1e6, "z": 1e6}},
                               "neck": {"scale": {"x": 1e6, "y": 1e6, "z": 1e6}}}}})",
        R"({"reset_pose": true})",
        R"({"reset_pose": true, "update_period": 1})",
        R"({"play": [{"stop": true}]})",
        R"({"update_period": 2})"};
    update = FromJson<v1::SessionUpdate>(changes[random_() % (changes.size() - (steady_ ? 1 : 0))]);
    update.set_id(ids_[random_() % 4]);
  }

  std::mt19937 random_;
  bool steady_ = random_() % 2 == 0;
  std::vector<uint64_t> ids_;
  uint64_t next_id_ = 1;
};

// The same as readable updates, which keep no plan from tick to tick.
v1::Tick WithoutBlocks(v1::Tick tick) {
  const std::vector<double> points = NumbersOf<double>(tick.blocks(0).targets(0).positions());
  for (const double* at = points.data();
       const uint64_t id : NumbersOf<uint64_t>(tick.blocks(0).ids())) {
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(id);
    *(*update.mutable_targets())["t"].mutable_position() = ToMessage(Eigen::Vector3d(at));
    at += 3;
  }
  tick.clear_blocks();
  return tick;
}

TEST(MovingTest, EveryLeanOrReusedFrameHoldsWhatAWholeNewOneDoes) {
  const v1::Rig rig = Nodder();
  const v1::Pose rest = RestOf(rig);
  const auto moving_blocks = FromJson<v1::Output>(R"({"bones": "MOVING", "form": "BLOCKS"})");
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    Troupe whole(rig, R"({"output": {"bones": "ALL"}})", 0);
    Troupe readable(rig, R"({"output": {"bones": "MOVING"}})", 0);
    Troupe all(rig, R"({"output": {"bones": "ALL", "form": "BLOCKS"}})", 0);
    Troupe lean(rig, R"({"output": {"bones": "MOVING", "form": "BLOCKS"}})", 0);
    Bustle bustle(seed);
    for (int number = 0; number < 60; ++number) {
      const v1::Tick tick = bustle.Next();
      const v1::Frame expected = whole.Tick(WithoutBlocks(tick));
      const v1::Frame each = readable.Tick(tick);
      const std::array in_blocks = {all.Tick(tick), lean.Tick(tick),
                                    lean.scene->Inspect(moving_blocks).value()};
      ASSERT_EQ(each.problems_size(), expected.problems_size());
      for (const v1::SessionResult& result : expected.sessions()) {
        SCOPED_TRACE(absl::StrCat("seed ", seed, ", tick ", number, ", session ", result.id()));
        const std::vector<float> numbers = Whole(rest, result.pose());
        ASSERT_EQ(Whole(rest, ResultOf(each, result.id())->pose()), numbers);
        for (const v1::Frame& frame : in_blocks) {
          ASSERT_EQ(Whole(rest, PoseInBlocks(frame, result.id()).value_or(rest)), numbers);
        }
      }
    }
  }
}

TEST(MovingTest, ARealBodyTakesUnder300BytesAt32Bits) {
  const auto path = AssetPath("quaternius/AnimationLibrary_Godot_Standard.gltf");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "no " << path;
  const v1::Rig rig = With(ReadRig(path).value().rig, R"({"animator": {"initial": "Walk_Loop"}})");
  const std::string settings = R"({"output": {"bones": "MOVING", "form": "BLOCKS",
      "rotation_format": "SMALLEST_THREE_32"}})";
  const v1::Frame match = Troupe(rig, settings, 10).Tick();
  EXPECT_EQ(match.blocks(0).bones_size(), 51);
  EXPECT_EQ(match.blocks(0).translated_bones_size(), 2);
  EXPECT_LT(match.ByteSizeLong(), 10 * 250);
  EXPECT_LT(Troupe(rig, settings, 1).Tick().ByteSizeLong(), 300);
}

TEST(MovingTest, APackedBlockHasEveryRotationIfThatIsShorterThanAList) {
  v1::Rig rig = DancerWith(R"("initial": "rise")");
  for (v1::Clip& clip : *rig.mutable_clips()) clip.mutable_tracks()->RemoveLast();
  const auto block = [&](const char* bones, uint64_t count) {
    return Troupe(rig, absl::StrCat(R"({"output": {"bones": ")", bones, R"(", "form": "BLOCKS",
        "rotation_format": "SMALLEST_THREE_32"}})"),
                  count)
        .Tick()
        .blocks(0);
  };
  EXPECT_THAT(block("MOVING", 1).bones(), IsEmpty());
  EXPECT_EQ(block("MOVING", 1).rotations(), block("ALL", 1).rotations());
  EXPECT_THAT(block("MOVING", 2).bones(), ElementsAre(0, 1, 2, 3, 4, 5, 6));
}

TEST(WorldOffsetsTest, AreFromTheRootAlongTheWorldsAxesHoweverFarOutItIs) {
  const std::string update =
      R"({"dt": 0.4, "updates": [{"id": 1, "targets": {"t": {"space": "CHARACTER"}},
      "root": {"translation": {"x": 1e9}, "rotation": {"y": 0.4, "w": 1}, "scale": {"x": 2, "y": 3, "z": 2}}}]})";
  Troupe readable(
      Nodder(), R"({"output": {"bones": "ALL", "world": ["hand", "leg"], "world_offsets": true}})",
      1);
  Troupe columns(
      Nodder(),
      R"({"output": {"form": "BLOCKS", "world": ["hand", "leg"], "world_offsets": true}})", 1);
  const v1::SessionResult result = readable.Tick(update).sessions(0);
  const v1::ResultBlock block = columns.Tick(update).blocks(0);
  v1::Transform root = FromJson<v1::Tick>(update).updates(0).root();
  root.clear_translation();
  const Oracle oracle = Oracle(Nodder()).Lay(result.pose()).Place(root);
  std::vector<float> numbers;
  for (const std::string& name : block.world()) {
    const Eigen::Vector3d offset = ToEigen(result.world_offsets().at(name));
    EXPECT_THAT(offset, IsNear(oracle.Position(name), 1e-5));
    for (const double number : offset) numbers.push_back(static_cast<float>(number));
  }
  EXPECT_THAT(numbers, testing::SizeIs(6));
  EXPECT_EQ(NumbersOf<float>(block.world_offsets()), numbers);
  EXPECT_EQ(result.world_size() + block.world_positions().size() + block.world_scales().size(), 0);
}

TEST(RoleNameTest, OneOutputServesRigsWhoseBonesHaveOtherNames) {
  auto description = FromJson<v1::Scene>(R"({"output": {"world": ["leftHand", "head"]}})");
  (*description.mutable_rigs())["a"] = Nodder();
  (*description.mutable_rigs())["b"] = Mannequin();
  const v1::Frame frame =
      Step(*MakeScene(description), R"({"spawn": [{"id": 1, "rig": "a"}, {"id": 2, "rig": "b"}]})");
  EXPECT_THAT(frame.problems(), IsEmpty());
  EXPECT_THAT(ToEigen(frame.sessions(0).world().at("leftHand").translation()),
              IsAt(0.8, 0.3, 0, 0.01));
  EXPECT_TRUE(frame.sessions(1).world().contains("leftHand"));
}

TEST(RoleNameTest, DoesForSocketsMasksPosesAndFollowedTargetsUnlessABoneHasTheName) {
  v1::Rig rig = DancerWith(R"("layers": [{"name": "top", "mask": {"bones": ["leftLowerArm"]}}])");
  rig = With(rig, R"({"roles": {"leftLowerArm": "elbow", "leftHand": "hand", "neck": "spine"},
      "sockets": [{"name": "grip", "bone": "leftHand"}],
      "sets": [{"solvers": [{"limb": {"root": "shoulder", "tip": "hand", "target": "t"}}]}]})");
  Troupe troupe(rig, R"({"output": {"world": ["grip", "hand", "leftHand", "neck"]}})", 2);
  troupe.Tick(
      R"({"updates": [{"id": 1, "play": [{"layer": "top", "state": "ninety", "fade_seconds": 0}],
      "pose": {"named": {"leftHand": {"translation": {"x": 0.2}}}}}]})");
  troupe.Tick(
      R"({"updates": [{"id": 2, "targets": {"t": {"session": 1, "socket": "leftLowerArm"}}}]})");
  const v1::Frame frame = troupe.Tick();
  const auto at = [&](int session, const char* name) {
    return ToEigen(frame.sessions(session).world().at(name).translation());
  };
  for (const char* name : {"grip", "hand", "leftHand"}) EXPECT_THAT(at(0, name), IsAt(0.5, 0.6, 0));
  EXPECT_THAT(at(0, "neck"), IsAt(0, 0.6, 0));
  EXPECT_THAT(at(1, "hand"), IsAt(0.5, 0.3, 0, 1e-4));
}

}  // namespace
}  // namespace sinew::test

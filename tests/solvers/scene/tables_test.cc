// The tables of inputs and of result columns, against the messages that they describe.

#include <gmock/gmock.h>

#include "sinew/columns.h"
#include "solvers/format/result_columns.h"
#include "solvers/scene/scene_internals.h"
#include "tests/support/figures.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using google::protobuf::FieldDescriptor;
using testing::ElementsAre;

std::unique_ptr<Scene> TwoFigures() {
  v1::Scene description;
  (*description.mutable_rigs())["figure"] = GroundedFigure();
  std::unique_ptr<Scene> scene = MakeScene(description);
  Step(*scene, R"({"spawn": [{"id": 1, "rig": "figure"}, {"id": 2, "rig": "figure"}]})");
  return scene;
}

v1::SessionUpdate InputsOf(const Scene& scene, uint64_t id) {
  return SceneInternals::DescribeInputs(scene, {&id, 1})->updates(0);
}

TEST(ResultColumnsTest, TheTableHasEveryColumnOfAResultBlock) {
  v1::ResultBlock block;
  for (const ResultColumn& column : kResultColumns) *(block.*column.edit)() += 'x';
  const google::protobuf::Descriptor& type = *v1::ResultBlock::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->type() != FieldDescriptor::TYPE_BYTES) continue;
    EXPECT_EQ(block.GetReflection()->GetString(block, type.field(i)), "x") << type.field(i)->name();
  }
}

TEST(SessionInputsTest, AWatcherGetsEveryPlainInput) {
  const v1::SessionUpdate described = InputsOf(*TwoFigures(), 1);
  const google::protobuf::Descriptor& type = *v1::SessionUpdate::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    const bool is_number = field.cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE &&
                           field.cpp_type() != FieldDescriptor::CPPTYPE_STRING;
    if (!is_number || !field.has_presence()) continue;
    EXPECT_TRUE(described.GetReflection()->HasField(described, &field)) << field.name();
  }
}

TEST(SessionInputsTest, ASeedIsAtFirstTheId) { EXPECT_EQ(InputsOf(*TwoFigures(), 2).seed(), 2); }

TEST(SessionInputsTest, AnUpdateAndABlockGiveTheSameInputs) {
  const std::unique_ptr<Scene> scene = TwoFigures();
  auto tick = FromJson<v1::Tick>(R"({
      "updates": [{"id": 1, "poseWeight": 0.25, "guarded": false, "updatePeriod": 3, "level": 2,
                   "standOnGround": true, "airborne": true, "globalWeight": 0.5,
                   "seed": 7, "velocity": {"x": 2},
                   "groundHits": {"leftFoot": {"point": {"y": 0.125}, "normal": {"y": 1}}}}]})");
  const v1::SessionUpdate sent = tick.updates(0);
  v1::Block& block = *tick.add_blocks();
  block.set_ids(ToColumn(std::array<uint64_t, 1>{2}));
  block.set_pose_weights(ToColumn(std::array{0.25F}));
  block.set_guarded(std::string(1, '\0'));
  block.set_update_periods(ToColumn(std::array{3U}));
  block.set_levels(ToColumn(std::array{2}));
  block.set_stand_on_ground("\1");
  block.set_airborne("\1");
  block.set_seeds(ToColumn(std::array<uint64_t, 1>{7}));
  block.set_velocities(ToColumn(std::array{2.0F, 0.0F, 0.0F}));
  block.set_global_weights(ToColumn(std::array{0.5F}));
  v1::Block::GroundHits& hits = *block.add_ground_hits();
  hits.set_foot("leftFoot");
  hits.set_points(ToColumn(std::array{0.0, 0.125, 0.0}));
  hits.set_normals(ToColumn(std::array{0.0F, 1.0F, 0.0F}));
  ASSERT_THAT(Step(*scene, tick).problems(), testing::IsEmpty());

  v1::SessionUpdate by_block = InputsOf(*scene, 2);
  by_block.set_id(1);
  EXPECT_EQ(Bits(by_block), Bits(InputsOf(*scene, 1)));
  v1::SessionUpdate with_sent = by_block;
  with_sent.MergeFrom(sent);
  EXPECT_EQ(Bits(with_sent), Bits(by_block));
}

TEST(SessionInputsTest, AMistypedFollowedSocketWarnsInBothForms) {
  const std::unique_ptr<Scene> scene = TwoFigures();
  auto tick = FromJson<v1::Tick>(
      R"({"updates": [{"id": 2, "targets": {"leftHand": {"session": 1, "socket": "rihgtHand"}}}]})");
  v1::Block& block = *tick.add_blocks();
  block.set_ids(ToColumn(std::array<uint64_t, 2>{1, 2}));
  v1::Block::Targets& targets = *block.add_targets();
  targets.set_slot("rightHand");
  targets.set_positions(ToColumn(std::array<double, 6>{}));
  targets.set_sessions(ToColumn(std::array<uint64_t, 2>{2, 1}));
  targets.set_filled({'\0', '\1'});
  targets.set_socket("rihgtHand");

  const v1::Frame frame = Step(*scene, tick);
  ASSERT_THAT(Places(frame.problems()),
              ElementsAre(R"(unknown-bone @ updates[0].targets["leftHand"].socket)",
                          "unknown-bone @ blocks[0].targets[0].socket"));
  EXPECT_EQ(frame.problems(1).session(), 2);
  EXPECT_EQ(frame.problems(1).message(), frame.problems(0).message());
}

}  // namespace
}  // namespace sinew::test

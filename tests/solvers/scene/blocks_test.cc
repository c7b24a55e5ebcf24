#include <cstring>

#include "tests/solvers/scene/fading_arm.h"
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

template <typename Number>
void Append(std::string* column, std::initializer_list<Number> numbers) {
  column->append(reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number));
}

template <typename Number>
void Append(std::string* column, const v1::Vec3& v) {
  Append(column,
         {static_cast<Number>(v.x()), static_cast<Number>(v.y()), static_cast<Number>(v.z())});
}

void Append(std::string* column, const v1::Quat& q) {
  Append(column, {q.x(), q.y(), q.z(), q.w()});
}

void Append(std::string* column, const google::protobuf::RepeatedField<float>& numbers) {
  for (const float number : numbers) Append(column, {number});
}

// Adds one random update to `tick`, and the same as a row of `block`.
void AddInBothForms(uint64_t id, std::mt19937& random, v1::Tick& tick, v1::Block& block) {
  v1::SessionUpdate& update = *tick.add_updates();
  update.set_id(id);
  Append(block.mutable_ids(), {id});

  v1::Transform& root = *update.mutable_root();
  Append<double>(block.mutable_root_positions(),
                 *root.mutable_translation() = ToMessage(RandomDirection(random) / 9));
  Append(block.mutable_root_rotations(),
         *root.mutable_rotation() = ToMessage(RandomRotation(random)));
  *update.mutable_pose()->mutable_bones() = block.bones();
  for (int i = 0; i < 4 * block.bones_size(); ++i) {
    update.mutable_pose()->add_rotations(static_cast<float>(Uniform(random, -1, 1)));
  }
  Append(block.mutable_rotations(), update.pose().rotations());
  update.set_global_weight(static_cast<float>(Uniform(random, 0.5, 1)));
  Append(block.mutable_global_weights(), {update.global_weight()});
  const auto ik = static_cast<float>(Uniform(random, -0.5, 2));
  (*update.mutable_parameters())["ik"] = ik;
  Append(block.mutable_parameters(0)->mutable_values(), {ik});

  v1::Target target;
  target.set_entity("cup");
  v1::Block::Targets& column = *block.mutable_targets(0);
  Append<double>(column.mutable_positions(),
                 *target.mutable_position() = ToMessage(RandomDirection(random) / 3));
  Append(column.mutable_rotations(),
         *target.mutable_rotation() = ToMessage(RandomRotation(random)));
  const bool filled = Chance(random, 0.7);
  column.mutable_filled()->push_back(filled ? 1 : 0);
  if (filled) (*update.mutable_targets())["t"] = target;
  if (!filled) update.add_clear_targets("t");
}

v1::ResultBlock AsColumns(const v1::Frame& frame, const std::string& rig, uint64_t parity) {
  v1::ResultBlock block;
  block.set_rig(rig);
  block.add_world("grip");
  for (const v1::SessionResult& result : frame.sessions()) {
    if (result.id() % 2 != parity) continue;
    Append(block.mutable_ids(), {result.id()});
    *block.mutable_bones() = result.pose().bones();
    Append(block.mutable_rotations(), result.pose().rotations());
    Append(block.mutable_translations(), result.pose().translations());
    Append(block.mutable_scales(), result.pose().scales());
    const v1::Transform& grip = result.world().at("grip");
    Append<double>(block.mutable_world_positions(), grip.translation());
    Append(block.mutable_world_rotations(), grip.rotation());
    Append<float>(block.mutable_world_scales(), grip.scale());
  }
  return block;
}

TEST(BlocksTest, ColumnsInAndOutAreTheSameBitsAsReadableMessages) {
  for (const std::string bones : {"CORRECTED", "ALL", "NONE"}) {
    const std::string output = R"({"output": {"world": ["grip"], "bones": ")" + bones + '"';
    const auto readable = FadingArmScene(output + "}}");
    const auto columns = FadingArmScene(output + R"(, "form": "BLOCKS"}})");
    v1::Tick first;
    (*first.mutable_rigs())["twin"] = With(FadingArm(), R"({"bones": [{"name": "extra"}]})");
    for (uint64_t id = 40; id > 0; --id) {
      v1::Spawn& spawn = *first.add_spawn();
      spawn.set_id(id);
      spawn.set_rig(id % 2 == 1 ? "arm" : "twin");
    }
    Step(*readable, first);
    Step(*columns, first);

    std::mt19937 random(6);
    for (uint32_t number = 0; number < 6; ++number) {
      auto tick = FromJson<v1::Tick>(R"({"entities": {"cup": {"translation": {"x": 0.25}}}})");
      auto as_block = FromJson<v1::Tick>(R"({"blocks": [{"entities": {"names": ["cup"]},
          "targets": [{"slot": "t", "entity": "cup"}], "parameters": [{"name": "ik"}]}]})");
      v1::Block& block = *as_block.mutable_blocks(0);
      Append(block.mutable_entities()->mutable_positions(), {0.25, 0.0, 0.0});
      block.add_bones(number % 2);
      block.add_bones(3);
      for (uint64_t id = 1; id <= 40; ++id) AddInBothForms(id, random, tick, block);

      const v1::Frame expected = Step(*readable, tick);
      const v1::Frame frame = Step(*columns, as_block);
      ASSERT_THAT(Places(frame.problems()), ElementsAre());
      ASSERT_EQ(frame.blocks_size(), 2);
      EXPECT_EQ(frame.sessions_size(), 0);
      EXPECT_EQ(Bits(frame.blocks(0)), Bits(AsColumns(expected, "arm", 1)));
      EXPECT_EQ(Bits(frame.blocks(1)), Bits(AsColumns(expected, "twin", 0)));
    }
  }
}

v1::Tick ThreeNewArms() {
  auto tick = FromJson<v1::Tick>(R"({"blocks": [{"spawn": "arm", "targets": [{"slot": "t"}],
      "shared": {"output": {"world": ["j2"]}}}]})");
  Append<uint64_t>(tick.mutable_blocks(0)->mutable_ids(), {1, 2, 3});
  return tick;
}

TEST(BlocksTest, ABadNumberCostsOnlyItsRow) {
  v1::Tick tick = ThreeNewArms();
  Append<double>(tick.mutable_blocks(0)->mutable_targets(0)->mutable_positions(),
                 {0, 0.5, 0, 0, NAN, 0, 0, 0, 0.5});
  const v1::Frame frame = Step(*FadingArmScene(), tick);
  ASSERT_THAT(Places(frame.problems()),
              ElementsAre("not-finite @ blocks[0].targets[0].positions[1].y"));
  EXPECT_EQ(frame.problems(0).session(), 2);
  EXPECT_TRUE(frame.sessions(1).world().empty());
  EXPECT_THAT(ToEigen(frame.sessions(2).world().at("j2").translation()), IsAt(0, 0, 0.5));
}

TEST(BlocksTest, ABadLengthOrNameCostsTheWholeBlockItsUpdate) {
  v1::Tick tick = ThreeNewArms();
  v1::Block& block = *tick.mutable_blocks(0);
  block.mutable_targets(0)->set_filled("\1");
  block.set_rotations("abc");
  block.add_parameters()->set_name("x");
  tick.add_blocks()->set_ids("123456789");
  const v1::Frame frame = Step(*FadingArmScene(), tick);
  EXPECT_THAT(Places(frame.problems()),
              ElementsAre("wrong-length @ blocks[0].rotations",
                          "wrong-length @ blocks[0].targets[0].filled",
                          "wrong-length @ blocks[0].targets[0].positions",
                          "unknown-parameter @ blocks[0].parameters[0].name",
                          "wrong-length @ blocks[1].ids"));
  ASSERT_EQ(frame.sessions_size(), 3);
  EXPECT_TRUE(frame.sessions(0).world().empty());
}

TEST(BlocksTest, ASharedRigMovesEverySessionBeforeItsColumnsApply) {
  const auto scene = FadingArmScene();
  v1::Tick tick = ThreeNewArms();
  (*tick.mutable_rigs())["twin"] = FadingArm();
  tick.mutable_blocks(0)->mutable_shared()->set_rig("twin");
  tick.mutable_blocks(0)->mutable_shared()->mutable_output()->set_form(v1::Output::BLOCKS);
  Append<double>(tick.mutable_blocks(0)->mutable_targets(0)->mutable_positions(),
                 {0, 0.2, 0, 0, 0.3, 0, 0, 0.4, 0});
  const v1::Frame frame = Step(*scene, tick);
  ASSERT_EQ(frame.blocks(0).rig(), "twin");
  std::array<double, 9> tips{};
  ASSERT_EQ(frame.blocks(0).world_positions().size(), sizeof(tips));
  std::memcpy(tips.data(), frame.blocks(0).world_positions().data(), sizeof(tips));
  EXPECT_THAT(Eigen::Vector3d(tips[1], tips[4], tips[7]), IsAt(0.2, 0.3, 0.4));
}

}  // namespace
}  // namespace sinew::test

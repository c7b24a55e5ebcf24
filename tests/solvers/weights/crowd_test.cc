#include "tests/support/crowd.h"

#include "tests/solvers/weights/everything.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

template <typename Value>
Value Pick(std::mt19937& random, std::initializer_list<Value> values) {
  return *(values.begin() + random() % values.size());
}

v1::Target RandomTarget(std::mt19937& random, bool with_rotation) {
  v1::Target target;
  *target.mutable_position() = ToMessage(RandomDirection(random) * Uniform(random, 0.2, 0.8));
  if (with_rotation) *target.mutable_rotation() = ToMessage(RandomRotation(random));
  return target;
}

// Every input that needs nothing else in the scene.
v1::SessionUpdate RandomInputs(std::mt19937& random) {
  v1::SessionUpdate update;
  *update.mutable_root()->mutable_translation() = ToMessage(RandomDirection(random) / 8);
  *update.mutable_root()->mutable_rotation() = ToMessage(RandomRotation(random));
  (*update.mutable_parameters())["a"] = static_cast<float>(Uniform(random, -0.5, 1));
  (*update.mutable_parameters())["b"] = static_cast<float>(Uniform(random, 0, 1));
  (*update.mutable_tags())["p"] = Chance(random, 0.3);
  v1::ControllerState& controller = *update.mutable_controller();
  controller.set_state(Pick(random, {"", "rest", "swim"}));
  controller.set_mode(Pick(random, {"", "throw"}));
  controller.set_stance(Pick(random, {"", "stand", "crouch"}));
  controller.set_profile(Pick(random, {0, 1}));
  controller.set_ability(Pick(random, {0, -7}));
  v1::Aimer& aimer = *update.mutable_aimer();
  if (Chance(random, 0.6)) *aimer.mutable_direction() = ToMessage(RandomDirection(random));
  if (Chance(random, 0.5)) *aimer.mutable_target() = RandomTarget(random, false);
  v1::Transform& grip = (*update.mutable_sockets())["grip"];
  *grip.mutable_translation() = ToMessage(RandomDirection(random) / 10);
  *grip.mutable_rotation() = ToMessage(RandomRotation(random));
  v1::Control& control = *update.add_controls();
  control.set_set("s");
  control.set_processor("gate");
  control.set_weight(Pick(random, {1.0F, 1.0F, 0.5F}));
  control.set_active(Chance(random, 0.8));
  return update;
}

TEST(WeightsCrowdTest, EveryProcessorDefaultAndModifierGivesTheSameBitsEverywhere) {
  ASSERT_THAT(Faults(RigWithEverything(), TypesWithStamina()), IsEmpty());
  ExpectSameBitsEverywhere(
      RigWithEverything(),
      [](std::mt19937& random, int) {
        if (Chance(random, 0.2)) return v1::SessionUpdate();
        v1::SessionUpdate update = RandomInputs(random);
        update.set_teleport(Chance(random, 0.05));
        update.mutable_aimer()->set_space(Pick(random, {v1::Target::WORLD, v1::Target::CHARACTER}));
        for (const char* slot : {"t", "u", "pole"}) {
          update.add_clear_targets(slot);
          if (Chance(random, 0.4)) continue;
          v1::Target& target = (*update.mutable_targets())[slot];
          target = RandomTarget(random, Chance(random, 0.7));
          if (Chance(random, 0.3)) target.set_space(v1::Target::CHARACTER);
        }
        return update;
      },
      {.ticks = 14, .types = &TypesWithStamina()});
}

template <typename... Numbers>
void Put(std::string* column, Numbers... numbers) {
  (column->append(reinterpret_cast<const char*>(&numbers), sizeof(numbers)), ...);
}

template <typename Number>
void PutVector(std::string* column, const v1::Vec3& v) {
  for (const double part : {v.x(), v.y(), v.z()}) Put(column, static_cast<Number>(part));
}

void PutRotation(std::string* column, const v1::Quat& q) {
  Put(column, q.x(), q.y(), q.z(), q.w());
}

void PutName(v1::Block::Names* column, const std::string& name) {
  const auto index = std::ranges::find(column->names(), name) - column->names().begin();
  if (index == column->names_size()) column->add_names(name);
  Put(column->mutable_indices(), static_cast<uint32_t>(index));
}

void PutTarget(v1::Block::Targets* column, const v1::Target& target, bool filled) {
  PutVector<double>(column->mutable_positions(), target.position());
  Put(column->mutable_filled(), filled);
}

// Appends the row that means `update`.
void PutRow(const v1::SessionUpdate& update, v1::Block& block) {
  Put(block.mutable_ids(), update.id());
  PutVector<double>(block.mutable_root_positions(), update.root().translation());
  PutRotation(block.mutable_root_rotations(), update.root().rotation());
  PutName(block.mutable_root_entities(), update.root_entity());
  for (v1::Block::Parameters& column : *block.mutable_parameters()) {
    Put(column.mutable_values(), static_cast<float>(update.parameters().at(column.name())));
  }
  Put(block.mutable_tags(0)->mutable_values(), update.tags().at("p"));

  v1::Block::Controllers& controllers = *block.mutable_controllers();
  PutName(controllers.mutable_states(), update.controller().state());
  PutName(controllers.mutable_modes(), update.controller().mode());
  PutName(controllers.mutable_stances(), update.controller().stance());
  Put(controllers.mutable_profiles(), update.controller().profile());
  Put(controllers.mutable_abilities(), update.controller().ability());

  const v1::Aimer& aimer = update.aimer();
  PutVector<float>(block.mutable_aimers()->mutable_directions(), aimer.direction());
  PutTarget(block.mutable_aimers()->mutable_targets(), aimer.target(), aimer.has_target());
  const v1::Transform& grip = update.sockets().at("grip");
  PutVector<float>(block.mutable_sockets(0)->mutable_translations(), grip.translation());
  PutRotation(block.mutable_sockets(0)->mutable_rotations(), grip.rotation());
  Put(block.mutable_controls(0)->mutable_weights(), update.controls(0).weight());
  Put(block.mutable_controls(0)->mutable_active(), update.controls(0).active());

  for (v1::Block::Targets& column : *block.mutable_targets()) {
    const bool filled = update.targets().contains(column.slot());
    const v1::Target target = filled ? update.targets().at(column.slot()) : v1::Target();
    PutTarget(&column, target, filled);
    if (column.socket().empty()) {
      PutName(column.mutable_entities(), filled ? target.entity() : "cart");
    } else {
      Put(column.mutable_sessions(), target.session());
    }
  }
}

v1::SessionUpdate RandomInputsWithAnchors(std::mt19937& random, uint64_t id) {
  v1::SessionUpdate update = RandomInputs(random);
  update.set_id(id);
  update.set_root_entity(Pick(random, {"", "cart", "gone"}));
  update.add_clear_targets("t");
  update.add_clear_targets("u");
  if (Chance(random, 0.7)) {
    v1::Target& target = (*update.mutable_targets())["t"] = RandomTarget(random, false);
    target.set_session(1 + random() % 45);
    target.set_socket("grip");
  }
  if (Chance(random, 0.7)) {
    v1::Target& target = (*update.mutable_targets())["u"] = RandomTarget(random, false);
    target.set_entity(Pick(random, {"cart", "cup", "gone"}));
  }
  return update;
}

TEST(WeightsCrowdTest, EveryColumnOfABlockGivesTheBitsOfItsReadableUpdate) {
  auto scene = FromJson<v1::Scene>(R"({"output": {"diagnostics": true, "world": ["grip"]}})");
  v1::Rig& reordered = (*scene.mutable_rigs())["1"] = (*scene.mutable_rigs())["0"] =
      RigWithEverything();
  reordered.mutable_controller()->mutable_states()->SwapElements(0, 1);
  const auto readable = MakeScene(scene, {.types = &TypesWithStamina()});
  const auto columns = MakeScene(scene, {.types = &TypesWithStamina()});

  std::mt19937 random(3);
  for (int number = 0; number < 8; ++number) {
    auto tick = FromJson<v1::Tick>(R"({"vectors": {"up": {"x": 1, "y": 2}},
        "entities": {"cart": {"rotation": {"x": 1, "w": 2}}, "cup": {"translation": {"y": 0.1}}}})");
    for (uint64_t id = 1; number == 0 && id <= 40; ++id) {
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_id(id);
      spawn.set_rig(std::to_string(id % 2));
    }
    v1::Tick as_block = tick;
    v1::Block& block = *as_block.add_blocks() = FromJson<v1::Block>(R"({
        "parameters": [{"name": "a"}, {"name": "b"}], "tags": [{"name": "p"}], "sockets": [{"name": "grip"}],
        "controls": [{"set": "s", "processor": "gate"}], "targets": [{"slot": "t", "socket": "grip"}, {"slot": "u"}]})");
    for (uint64_t id = 1; id <= 40; ++id) {
      PutRow(*tick.add_updates() = RandomInputsWithAnchors(random, id), block);
    }
    const v1::Frame expected = Step(*readable, tick);
    ASSERT_THAT(Places(expected.problems()), IsEmpty());
    const v1::Frame frame = Step(*columns, as_block);
    ASSERT_THAT(Places(frame.problems()), IsEmpty());
    ASSERT_TRUE(Bits(frame) == Bits(expected)) << "tick " << number;
  }
}

class NewColumnsTest : public testing::Test {
 protected:
  // A block for sessions 1 and 2, which start with this tick.
  static v1::Tick TwoRows(const std::string& fields) {
    auto tick =
        FromJson<v1::Tick>(R"({"spawn": [{"id": 2, "rig": "rig"}], "blocks": [{)" + fields + "}]}");
    Put(tick.mutable_blocks(0)->mutable_ids(), uint64_t{1}, uint64_t{2});
    return tick;
  }

  Puppet puppet_{GatedArm(R"({"state": {"states": ["swim"]}})",
                          kController + std::string(R"(, "tags": ["p"])"))};
};

TEST_F(NewColumnsTest, ABadIndexOrSessionCostsOnlyItsRow) {
  v1::Tick tick =
      TwoRows(R"("controllers": {"states": {"names": ["swim"]}}, "targets": [{"slot": "t"}])");
  v1::Block& block = *tick.mutable_blocks(0);
  Put(block.mutable_controllers()->mutable_states()->mutable_indices(), 0, 1);
  Put(block.mutable_targets(0)->mutable_sessions(), uint64_t{2}, uint64_t{0});
  block.mutable_targets(0)->mutable_positions()->resize(48);
  EXPECT_THAT(Places(puppet_.Tick(tick).frame().problems()),
              ElementsAre("out-of-range @ blocks[0].targets[0].sessions[1]",
                          "out-of-range @ blocks[0].controllers.states.indices[1]"));
  EXPECT_EQ(puppet_.set().final_weight(), 1);
  EXPECT_EQ(puppet_.frame().sessions(1).sets(0).final_weight(), 0);
}

TEST_F(NewColumnsTest, BadNamesAndLengthsAreRefusedByPath) {
  const v1::Tick tick = TwoRows(R"("rootEntities": {}, "aimers": {"directions": "AAAA"},
      "controllers": {"states": {"names": ["fly"]}, "profiles": "AAAA"}, "sockets": [{"name": "j0"}],
      "tags": [{"name": "p"}, {"name": "q"}], "controls": [{"set": "s", "active": "AAAA"}, {"set": "x"}])");
  EXPECT_THAT(
      Places(puppet_.Tick(tick).frame().problems()),
      ElementsAre("missing @ blocks[0].root_entities.names",
                  "unknown-bone @ blocks[0].sockets[0].name",
                  "wrong-length @ blocks[0].aimers.directions",
                  "unknown-state @ blocks[0].controllers.states.names[0]",
                  "wrong-length @ blocks[0].controllers.states.indices",
                  "wrong-length @ blocks[0].controllers.profiles",
                  "wrong-length @ blocks[0].tags[0].values", "unknown-tag @ blocks[0].tags[1].name",
                  "wrong-length @ blocks[0].controls[0].active",
                  "unknown-stage @ blocks[0].controls[1].set"));
}

}  // namespace
}  // namespace sinew::test

// Smaller frames: packed rotations, and results for changed sessions only.
#include <cstring>
#include <numeric>

#include "solvers/math/simd.h"
#include "tests/support/crowd.h"
#include "tests/support/dancer.h"
#include "tests/support/random_geometry.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

using Packable = std::array<float, 4>;

// As geometry.proto says.
std::string PackedByHand(const Packable& q, int bits) {
  const auto by_size = [](float a, float b) { return std::abs(a) < std::abs(b); };
  const auto largest = static_cast<size_t>(std::ranges::max_element(q, by_size) - q.begin());
  const int middle = (1 << (bits - 1)) - 1;
  const float steps = std::copysign(static_cast<float>(std::numbers::sqrt2 * middle), q[largest]);
  uint64_t packed = 0;
  int shift = 0;
  for (size_t i = 0; i < 4; ++i) {
    if (i == largest) continue;
    packed |= static_cast<uint64_t>(std::lrint(q[i] * steps) + middle) << shift;
    shift += bits;
  }
  packed |= uint64_t{largest} << shift;
  return {reinterpret_cast<const char*>(&packed), bits == 10 ? 4U : 6U};
}

// Sends rotations through sessions of 250 bones, in one format and out in another.
std::string Converted(const std::string& rotations, size_t sessions, v1::RotationFormat from,
                      v1::RotationFormat to) {
  v1::Rig rig;
  for (int i = 0; i < 250; ++i) rig.add_bones()->set_name(std::to_string(i));
  Troupe troupe(
      rig,
      absl::StrCat(R"({"output": {"bones": "ALL", "form": "BLOCKS", "rotationFormat": )", to, "}}"),
      sessions);
  std::vector<uint64_t> ids(sessions);
  std::iota(ids.begin(), ids.end(), 1);
  v1::Block& block = *troupe.next.add_blocks();
  block.set_ids(BytesOf(ids));
  block.set_rotation_format(from);
  block.set_rotations(rotations);
  const v1::Frame frame = troupe.Tick();
  EXPECT_THAT(Places(frame.problems()), testing::IsEmpty());
  EXPECT_EQ(frame.blocks(0).rotation_format(), to);
  return frame.blocks(0).rotations();
}

std::vector<Packable> AwkwardAndRandomRotations(size_t count) {
  const auto root_half = static_cast<float>(std::sqrt(0.5));
  std::vector<Packable> rotations = {{0, 0, 0, 1},
                                     {0, 0, 0, -1},
                                     {0.5, -0.5, 0.5, 0.5},
                                     {-0.5, 0.5, -0.5, -0.5},
                                     {0, root_half, -root_half, 0},
                                     {0, -root_half, root_half, 0}};
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  while (rotations.size() < count) {
    Packable q = {normal(random), normal(random), normal(random), normal(random)};
    const float length = std::sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    rotations.push_back({q[0] / length, q[1] / length, q[2] / length, q[3] / length});
  }
  return rotations;
}

double WorstDegrees(const std::vector<Packable>& sent, const std::vector<Packable>& got) {
  double worst = 0;
  for (size_t i = 0; i < sent.size(); ++i) {
    std::array<double, 2> gaps = {};
    for (size_t k = 0; k < 4; ++k) {
      gaps[0] += std::pow(sent[i][k] - got.at(i)[k], 2);
      gaps[1] += std::pow(sent[i][k] + got.at(i)[k], 2);
    }
    worst = std::max(worst, std::min(gaps[0], gaps[1]));
  }
  return 4 * std::asin(std::sqrt(worst) / 2) * 180 / std::numbers::pi;
}

TEST(PackingTest, TheBytesAreAsDocumentedAndTheErrorIsInItsBound) {
  constexpr size_t kSessions = kSanitized ? 21 : 4001;  // A million rotations.
  const std::vector<Packable> sent = AwkwardAndRandomRotations(250 * kSessions);
  for (const auto& [format, bits, bound] : {std::tuple(v1::SMALLEST_THREE_32, 10, 0.28),
                                            std::tuple(v1::SMALLEST_THREE_48, 15, 0.009)}) {
    std::string expected;
    for (const Packable& q : sent) expected += PackedByHand(q, bits);
    ASSERT_TRUE(Converted(BytesOf(sent), kSessions, v1::FLOAT32, format) == expected);
    const auto got = NumbersOf<Packable>(Converted(expected, kSessions, format, v1::FLOAT32));
    EXPECT_EQ(got[0], sent[0]);
    for (size_t i = 0; i < 6; i += 2) EXPECT_EQ(got[i], got[i + 1]);
    EXPECT_LT(WorstDegrees(sent, got), bound);
  }
}

TEST(PackingTest, AnyBytesAreARotationAndTheSameOnEveryTarget) {
  std::mt19937 random(1);
  std::string bytes(size_t{19} * 250 * 6, 0);
  for (char& byte : bytes) byte = static_cast<char>(random());
  const std::string floats = Converted(bytes, 19, v1::SMALLEST_THREE_48, v1::FLOAT32);
  const std::string packed = Converted(floats, 19, v1::FLOAT32, v1::SMALLEST_THREE_32);
  for (const Packable& q : NumbersOf<Packable>(floats)) {
    ASSERT_NEAR(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], 1, 2e-6);
  }
  const std::string_view usual = SimdTarget();
  for (const std::string_view target : SimdTargets()) {
    ASSERT_TRUE(UseSimdTarget(target).ok());
    EXPECT_TRUE(Converted(bytes, 19, v1::SMALLEST_THREE_48, v1::SMALLEST_THREE_32) == packed)
        << target;
  }
  ASSERT_TRUE(UseSimdTarget(usual).ok());
}

TEST(PackingTest, OnlyColumnsCanBePacked) {
  Troupe troupe(Dancer(), "{}", 1);
  EXPECT_THAT(
      Places(
          troupe
              .Tick(R"({"updates": [{"id": 1, "output": {"rotationFormat": "SMALLEST_THREE_32"}}],
      "blocks": [{"ids": "AQAAAAAAAAA=", "bones": [0], "rotations": "AAAAAAAAAAAAAAAAAAAAAA==", "rotationFormat": 7}]})")
              .problems()),
      testing::ElementsAre("conflict @ updates[0].output.rotation_format",
                           "unknown-enum @ blocks[0].rotation_format"));
}

TEST(ChangedOnlyTest, AFrameHasTheSessionsThatChangedWithTheirWholeResults) {
  const std::string output =
      R"({"output": {"bones": "ALL", "world": ["head"], "playing": true, "checksum": true, "form": )";
  for (const char* form : {R"("BLOCKS")", R"("READABLE")"}) {
    Troupe some(Dancer(), output + form + R"(, "changedOnly": true}})", 20);
    const auto expect = [&](const std::string& tick, const std::vector<uint64_t>& ids) {
      v1::Frame frame = some.Tick(tick);
      v1::Frame wanted = some.scene->Inspect(some.scene->Describe().output(), ids).value();
      // The scene's checksum is of every session, changed or not.
      EXPECT_EQ(frame.checksum(), some.scene->Inspect(some.scene->Describe().output())->checksum());
      wanted.set_checksum(frame.checksum());
      if (ids.empty()) {
        wanted.clear_sessions();
        wanted.clear_blocks();
      }
      EXPECT_EQ(Bits(frame), Bits(wanted)) << form << tick;
    };
    std::vector<uint64_t> all(20);
    std::iota(all.begin(), all.end(), 1);
    expect("{}", all);
    expect("{}", {});
    expect(
        R"({"updates": [{"id": 18, "play": [{"state": "rise"}]}, {"id": 3, "root": {"translation": {"x": 1}}}]})",
        {3, 18});
    expect(R"({"updates": [{"id": 3, "root": {"translation": {"x": 1}}}], "despawn": [1]})", {18});
    expect(R"({"dt": 0, "spawn": [{"id": 1, "rig": "rig"}]})", {1});
  }
}

}  // namespace
}  // namespace sinew::test

// What goes into packets, and what the two readers make of bad ones.
#include "solvers/replication/packet.h"

#include <gmock/gmock.h>

#include "sinew/v1/replication.pb.h"
#include "tests/support/messages.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/games.h"

namespace sinew::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<uint64_t> IdsIn(const replication::View& view) {
  std::vector<uint64_t> ids;
  for (const replication::Pose& pose : view.poses) ids.push_back(pose.id);
  return ids;
}

TEST(RangeCoderTest, ReadsBackWhatWasWrittenAroundWhatWasTakenBack) {
  std::mt19937_64 random(5);
  for (int round = 0; round < 300; ++round) {
    std::string bytes;
    replication::RangeWriter writer(bytes);
    replication::CountOdds odds;
    std::vector<uint64_t> values(random() % 200);
    for (uint64_t& value : values) {
      // Runs of ones make runs of 0xFF, through which carries must pass.
      value = (round % 2 == 0 ? random() : UINT64_MAX) >> random() % 64;
      const replication::RangeWriter::Mark mark = writer.mark();
      replication::CodeBits(writer, 64, UINT64_MAX << random() % 8);
      writer.GoBack(mark);
      replication::CodeNumber(writer, odds, value);
    }
    const size_t size = writer.size();
    writer.Finish();
    ASSERT_EQ(bytes.size(), size);
    replication::RangeReader reader(bytes);
    odds = {};
    for (const uint64_t value : values) ASSERT_EQ(replication::CodeNumber(reader, odds, 0), value);
    EXPECT_TRUE(reader.at_end());
  }
}

TEST(ReplicationPacketTest, HoldsNothingOfSessionsThatTheViewerMayNotSee) {
  const auto packets = [](int characters, bool lists_the_visible) {
    const Game game = Shooters(MannequinShooter(), characters);
    Broadcast broadcast(game.scene, {.judged = false});
    if (lists_the_visible) broadcast.encoder.ShowOnly(std::array<uint64_t, 2>{1, 2});
    if (!lists_the_visible) broadcast.encoder.ShowAllBut(std::array<uint64_t, 3>{3, 4, 5});
    for (int i = 0; i < 90; ++i) {
      v1::Tick tick = game.tick(i);
      if (characters > 2) tick.mutable_updates(3)->set_teleport(i % 10 == 0);
      broadcast.Step(tick);
    }
    broadcast.packets.push_back(broadcast.encoder.Setup());
    return broadcast.packets;
  };
  EXPECT_EQ(packets(5, true), packets(2, true));
  EXPECT_EQ(packets(5, false), packets(2, true));
}

TEST(ReplicationPacketTest, ASessionThatIsHiddenGoesAndOneThatIsShownComesBack) {
  const Game game = Shooters(MannequinShooter(), 3);
  Broadcast broadcast(game.scene, {.conditions = {0.1, 0.05, 0.2}});
  int index = 0;
  const auto seen_with = [&](std::vector<uint64_t> visible, int ticks) {
    broadcast.encoder.ShowOnly(visible);
    while (--ticks > 0) broadcast.Step(game.tick(index++));
    return IdsIn(broadcast.Step(game.tick(index++)));
  };
  EXPECT_THAT(seen_with({1, 2, 3}, 40), ElementsAre(1, 2, 3));
  EXPECT_THAT(seen_with({2}, 40), ElementsAre(2));
  for (int flicker = 0; flicker < 10; ++flicker) seen_with({1U + flicker % 3}, 4);
  EXPECT_THAT(seen_with({1, 3}, 40), ElementsAre(1, 3));
  EXPECT_THAT(seen_with({}, 400), ElementsAre());
  EXPECT_THAT(seen_with({2, 9}, 40), ElementsAre(2));
}

TEST(ReplicationPacketTest, KeepsToItsBudgetWithTheNearestFreshestAndNoneLeftOut) {
  const Game game = Walkers(MannequinShooter(), 150);
  Broadcast broadcast(game.scene, {.max_bytes = 500, .most_packets = 2, .judged = false});
  const Vec3d viewer = {20, 0, -20};
  Must(broadcast.encoder.Place(viewer, 10));
  for (int i = 0; i < 300; ++i) broadcast.Step(game.tick(i));
  for (const std::string& packet : broadcast.packets) EXPECT_LE(packet.size(), 500);
  EXPECT_GT(broadcast.bytes_sent, 0.95 * 500 * 200);

  const replication::View& view = broadcast.Step(game.tick(300));
  ASSERT_EQ(view.poses.size(), 150);
  std::map<double, uint64_t> lag_at_distance;
  for (const replication::Pose& pose : view.poses) {
    lag_at_distance[Length(pose.root.translation - viewer)] = view.moment.tick - pose.moment.tick;
  }
  EXPECT_EQ(lag_at_distance.begin()->second, 0);
  EXPECT_GT(lag_at_distance.rbegin()->second, 6);
  EXPECT_LT(lag_at_distance.rbegin()->second, 90);
}

TEST(ReplicationPacketTest, ACharacterTooLargeForThePacketArrivesCoarser) {
  const Game game = Shooters(MannequinShooter(), 1);
  Broadcast broadcast(game.scene, {.max_bytes = replication::kLeastPacketBytes});
  for (int i = 0; i < 60; ++i) broadcast.Step(game.tick(i));
  for (const std::string& packet : broadcast.packets) EXPECT_LE(packet.size(), 64);
  EXPECT_LT(broadcast.ErrorOf(broadcast.Step(game.tick(60)).poses[0]), 0.1);
  EXPECT_THAT(broadcast.encoder.Encode(63).status().ToString(), HasSubstr("give at least 64"));
}

TEST(ReplicationPacketTest, NeedsNoAcknowledgements) {
  const Game game = Shooters(MannequinShooter(), 2);
  Broadcast broadcast(game.scene, {.ticks_per_packet = 1});
  for (int i = 0; i < 400; ++i) {
    broadcast.up.conditions.loss = i < 30 || i > 350 ? 0 : 1;
    broadcast.Step(game.tick(i));
  }
  EXPECT_LE(broadcast.worst_error, 0.01);
  EXPECT_GT(broadcast.poses_judged, 700);
}

TEST(ReplicationPacketTest, BothReadersRefuseEveryDamagedCopyAndGoOn) {
  const Game game = Shooters(MannequinShooter(), 2);
  Broadcast calm(game.scene, {.judged = false});
  Broadcast broadcast(game.scene);
  const auto damage = [](const std::string& bytes, const auto& read) {
    for (size_t i = 0; i < bytes.size(); ++i) {
      std::string changed = bytes;
      changed[i] = static_cast<char>(changed[i] ^ 1 << i % 8);
      EXPECT_TRUE(absl::IsInvalidArgument(read(changed)));
      EXPECT_TRUE(absl::IsInvalidArgument(read(bytes.substr(0, i))));
    }
    EXPECT_TRUE(absl::IsInvalidArgument(read(bytes + '\0')));
  };
  broadcast.on_packet = [&](const std::string& packet) {
    damage(packet, [&](const std::string& bytes) { return broadcast.decoder.Receive(bytes, 0); });
    EXPECT_FALSE(broadcast.encoder.Acknowledge(packet).ok());
  };
  broadcast.on_acknowledgement = [&](const std::string& acknowledgement) {
    damage(acknowledgement,
           [&](const std::string& bytes) { return broadcast.encoder.Acknowledge(bytes); });
    EXPECT_FALSE(broadcast.decoder.Receive(acknowledgement, 0).ok());
  };
  for (int i = 0; i < 60; ++i) {
    const v1::Tick tick = game.tick(i);
    EXPECT_EQ(broadcast.Step(tick).moment.fraction, calm.Step(tick).moment.fraction);
  }
  EXPECT_EQ(broadcast.packets, calm.packets);
  EXPECT_LE(broadcast.worst_error, 0.01);
}

TEST(ReplicationPacketTest, ForgedPacketsCannotFillADecodersMemory) {
  Broadcast broadcast(Shooters(MannequinShooter(), 0).scene);
  v1::ReplicationSetup setup;
  ASSERT_TRUE(setup.ParseFromString(broadcast.encoder.Setup()));
  const replication::Quantizer body = Must(replication::Quantizer::Read(setup.skeletons(0), {}));
  replication::Entry entry = {
      .id = 1, .pose = std::make_shared<replication::QuantizedPose>(), .epoch = 1, .tick = 1};
  absl::Status status;
  for (uint64_t sequence = 1; status.ok() && sequence < 100; ++sequence) {
    std::string packet;
    replication::PacketWriter writer({sequence, 1}, replication::kMostPacketBytes, packet);
    while (writer.Add(entry, nullptr, body)) ++entry.id;
    writer.Finish(setup.stream());
    status = broadcast.decoder.Receive(packet, 0);
  }
  EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
  EXPECT_GT(entry.id, 100'000);
}

TEST(ReplicationPacketTest, RefusesWhatIsMeantForAnotherOrIsTooNew) {
  const Game game = Shooters(MannequinShooter(), 1);
  Broadcast broadcast(game.scene, {.judged = false});
  broadcast.Step(game.tick(0));
  replication::Decoder& decoder = broadcast.decoder;
  replication::Encoder other(broadcast.source);
  EXPECT_THAT(decoder.Receive(Must(other.Encode(1200)), 0).ToString(), HasSubstr("another stream"));
  EXPECT_THAT(other.Acknowledge(decoder.Acknowledgement()).ToString(), HasSubstr("another stream"));
  EXPECT_THAT(decoder.Update(other.Setup()).ToString(), HasSubstr("another encoder's"));

  v1::ReplicationSetup setup;
  ASSERT_TRUE(setup.ParseFromString(broadcast.encoder.Setup()));
  EXPECT_THAT(broadcast.encoder.Acknowledge(replication::WriteAcknowledgement({2}, setup.stream()))
                  .ToString(),
              HasSubstr("never sent"));
  std::string newer = "\2 of a later release";
  replication::AppendChecksum(setup.stream(), newer);
  EXPECT_THAT(decoder.Receive(newer, 0).ToString(), HasSubstr("unknown-version: packet"));
  setup.set_version(2);
  EXPECT_THAT(decoder.Update(setup.SerializeAsString()).ToString(),
              HasSubstr("unknown-version: setup"));

  const auto tick = FromJson<v1::Tick>(
      R"({"rigs": {"pole": {"bones": [{"name": "a"}]}}, "spawn": [{"id": 5, "rig": "pole"}]})");
  Must(broadcast.source.Add(tick, *Must(broadcast.scene->Step(tick))));
  const std::string packet(Must(broadcast.encoder.Encode(1200)));
  EXPECT_THAT(decoder.Receive(packet, 0).ToString(), HasSubstr("unknown-rig"));
  Must(decoder.Update(broadcast.encoder.Setup()));
  Must(decoder.Receive(packet, 0));
  EXPECT_THAT(IdsIn(Must(decoder.SampleAt({2}))), ElementsAre(1, 5));
}

}  // namespace
}  // namespace sinew::test

// A scene at 60 Hz, replicated to one viewer over lossy links, and a judge of what arrives.
//
// The truth is the engine's own world positions. A decoded pose is placed by forward kinematics
// with matrices in double precision, which shares no code with the engine or the encoder. Anything
// that fails throws.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "sinew/engine/scene.h"
#include "sinew/replication.h"
#include "tests/support/replication/lossy_link.h"

namespace sinew::test {

inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename Value>
Value Must(absl::StatusOr<Value> value) {
  Must(value.status());
  return *std::move(value);
}

using Joints = std::map<std::string, Vec3d>;  // In world space.

Joints PlaceJoints(const v1::Rig& rig, const replication::Pose& pose);

struct BroadcastOptions {
  Conditions conditions;
  int ticks_per_packet = 3;
  size_t max_bytes = 1200;
  int most_packets = 1;          // For one tick.
  bool judged = true;            // Whether it measures errors, which is slow.
  std::vector<uint64_t> sample;  // The only sessions whose truth is kept. Default: all.
  uint32_t seed = 1;
  replication::SourceOptions source;
  replication::DecoderOptions decoder;
};

class Broadcast {
 public:
  static constexpr double kTickSeconds = 1.0 / 60;

  explicit Broadcast(const v1::Scene& description, const BroadcastOptions& options = {});

  // Steps the scene, sends what is due, takes what has arrived, and samples the decoder.
  const replication::View& Step(const v1::Tick& tick = {});

  double now() const { return static_cast<double>(scene->last_number()) * kTickSeconds; }
  const v1::Rig& rig(std::string_view name) const { return rigs_.at(std::string(name)); }
  // Where a session was at a moment, along straight lines between ticks, as rewinding has it.
  Joints TrueJoints(uint64_t id, const replication::Moment& moment) const;
  // In metres, of its worst joint.
  double ErrorOf(const replication::Pose& pose) const;

  std::unique_ptr<Scene> scene;
  replication::Source source;
  replication::Encoder encoder;
  replication::Decoder decoder;
  LossyLink down;
  LossyLink up;

  std::vector<std::string> packets;  // All that were sent.
  size_t bytes_sent = 0;
  double worst_error = 0;  // At the ticks of the packets that arrived.
  size_t poses_judged = 0;
  // Called with each packet that arrives, before the decoder has it; and so for the encoder.
  std::function<void(const std::string&)> on_packet;
  std::function<void(const std::string&)> on_acknowledgement;

 private:
  void RecordTruth();
  void Send();
  void Receive();

  BroadcastOptions options_;
  double metres_per_unit_;
  std::map<std::string, v1::Rig> rigs_;
  std::map<uint64_t, std::map<uint64_t, Joints>> truth_;  // By tick, and then by session.
  std::map<std::string, uint64_t> tick_of_packet_;
  replication::View view_;
};

}  // namespace sinew::test

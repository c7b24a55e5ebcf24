// Gets a scene's poses to players, over the game's own unreliable transport.
//
// On the game's server, a Source follows one scene, and an Encoder for each viewer turns its frames
// into packets. On the player's machine, a Decoder turns those into a pose for any time, and into
// acknowledgements. Each character is sent as its difference from a pose that the viewer has
// acknowledged, so no packet needs to be sent twice. docs/replication.md is the manual, and
// docs/replication-format.md has the bytes.
//
// One thread at a time may use a source with its encoders, or a decoder. Each error starts with a
// stable code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sinew/engine/geometry.h"
#include "sinew/v1/frame.pb.h"
#include "sinew/v1/scene.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew::replication {

inline constexpr size_t kLeastPacketBytes = 64;
inline constexpr size_t kMostPacketBytes = 65'536;

struct SourceOptions {
  // How far any bone or socket may arrive from its place in the world. From 1e-5 to 1.
  double tolerance_metres = 0.01;
};

class Source {
 public:
  // `scene` is the description that the scene was created from.
  static absl::StatusOr<Source> Create(const v1::Scene& scene, const SourceOptions& options = {});

  // Takes every tick, in order, with the frame that answered it. The last frame again, or a
  // heartbeat, changes nothing. A gap is FAILED_PRECONDITION, and nothing is taken. If a session's
  // result has no whole pose, the rest is taken, and the error names that session.
  absl::Status Add(const v1::Tick& tick, const v1::Frame& frame);

 private:
  friend class Encoder;
  struct State;

  explicit Source(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

class Encoder {
 public:
  // It may outlive `source`.
  explicit Encoder(Source& source);
  Encoder(Encoder&&) noexcept;
  Encoder& operator=(Encoder&&) noexcept;
  ~Encoder();

  // A binary v1::ReplicationSetup for this viewer's decoder. Send it reliably, first, and again
  // after a tick that has `rigs`.
  std::string Setup() const;

  // Where the viewer is, in world space. Default: the origin. Beyond `detail_distance` the
  // tolerance grows in proportion to the distance; with 0 it never does.
  absl::Status Place(const Vec3d& position, double detail_distance = 0);
  // Which sessions the viewer may see. Each call replaces the last. Default: all.
  void ShowOnly(std::span<const uint64_t> sessions);
  void ShowAllBut(std::span<const uint64_t> sessions);

  // A packet of the source's last frame, with the nearest and stalest characters that fit. It lasts
  // until the next call. More calls for the same frame give those that are left, and then no bytes.
  absl::StatusOr<std::string_view> Encode(size_t max_bytes);
  // INVALID_ARGUMENT, and nothing changes, unless it is from this encoder's decoder.
  absl::Status Acknowledge(std::string_view acknowledgement);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

// A time in the scene, as a v1::Ray asks about it.
struct Moment {
  uint64_t tick = 0;
  double fraction = 0;
};

// One character, as it is to be drawn.
struct Pose {
  uint64_t id = 0;
  Moment moment;  // The view's, unless this character is sent less often than packets are.
  Transformd root;
  uint32_t skeleton = 0;  // An index into ReplicationSetup.skeletons.
  std::string_view rig;   // A zero follows it.
  bool jumped = false;    // It appeared, or was teleported, since the last Sample.
  // For every bone, in its parent's space: x, y, z, w; x, y, z; and x, y, z.
  std::span<const float> rotations;
  std::span<const float> translations;
  std::span<const float> scales;
};

// It lasts until the decoder's next Sample or SampleAt.
struct View {
  Moment moment;                // Tick 0 before the first packet.
  std::span<const Pose> poses;  // By rising id.
};

struct DecoderOptions {
  // How far behind the arriving packets it draws, up to 1. With 0, it is 2.5 packets' time.
  double delay_seconds = 0;
};

// `now_seconds` is from any steady clock of the player's.
class Decoder {
 public:
  static absl::StatusOr<Decoder> Create(std::string_view setup, const DecoderOptions& options = {});
  Decoder(Decoder&&) noexcept;
  Decoder& operator=(Decoder&&) noexcept;
  ~Decoder();

  // Takes another setup of the same encoder's.
  absl::Status Update(std::string_view setup);

  // A packet that is doubled, or too late to be of use, is ignored. After an error, the decoder is
  // as it was.
  absl::Status Receive(std::string_view packet, double now_seconds);
  // Of the last 65 packets, so any may be lost. It is under 24 bytes.
  std::string Acknowledgement() const;

  // What to draw now. Its moment never goes back.
  absl::StatusOr<View> Sample(double now_seconds);
  // A moment within the last second of packets, or else the nearest. It moves no clock.
  absl::StatusOr<View> SampleAt(const Moment& moment);

 private:
  class Implementation;

  explicit Decoder(std::unique_ptr<Implementation> implementation);

  std::unique_ptr<Implementation> implementation_;
};

}  // namespace sinew::replication

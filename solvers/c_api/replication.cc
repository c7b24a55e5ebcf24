#include "sinew/replication.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sinew/sinew.h"
#include "solvers/c_api/call.h"

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct sinew_source {
  sinew::replication::Source source;
  // Kept, so that their memory is used again.
  sinew::v1::Tick tick;
  sinew::v1::Frame frame;
};

struct sinew_encoder {
  sinew::replication::Encoder encoder;
  std::string setup;
};

struct sinew_decoder {
  sinew::replication::Decoder decoder;
  std::string acknowledgement;
  std::vector<sinew_pose> poses;
};
// NOLINTEND(readability-identifier-naming)

static_assert(offsetof(sinew_pose, rig) == 88, "bindings read a pose by its offsets");

namespace sinew {
namespace {

std::string_view ViewOf(const void* bytes, size_t size) {
  return {static_cast<const char*>(bytes), size};
}

absl::Status GiveBytes(std::string_view bytes, sinew_bytes& answer) {
  answer = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  return absl::OkStatus();
}

// Clears an answer, so that after a failure there is none.
template <typename Value>
Pointer Cleared(const char* name, Value* answer) {
  if (answer != nullptr) *answer = {};
  return {name, answer != nullptr};
}

sinew_pose ToC(const replication::Pose& pose) {
  const Vec3d& position = pose.root.translation;
  const Quatf rotation = pose.root.rotation.As<float>();
  const Vec3f scale = pose.root.scale.As<float>();
  return {.id = pose.id,
          .tick = pose.moment.tick,
          .fraction = pose.moment.fraction,
          .root_position = {position.x, position.y, position.z},
          .root_rotation = {rotation.x, rotation.y, rotation.z, rotation.w},
          .root_scale = {scale.x, scale.y, scale.z},
          .skeleton = pose.skeleton,
          .bone_count = static_cast<uint32_t>(pose.rotations.size() / 4),
          .jumped = pose.jumped ? 1U : 0U,
          // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a zero follows it.
          .rig = pose.rig.data(),
          .rotations = pose.rotations.data(),
          .translations = pose.translations.data(),
          .scales = pose.scales.data()};
}

absl::Status GiveView(const absl::StatusOr<replication::View>& view, sinew_decoder& decoder,
                      sinew_view& answer) {
  if (!view.ok()) return view.status();
  decoder.poses.clear();
  for (const replication::Pose& pose : view->poses) decoder.poses.push_back(ToC(pose));
  answer = {view->moment.tick, view->moment.fraction, decoder.poses.data(), decoder.poses.size()};
  return absl::OkStatus();
}

}  // namespace
}  // namespace sinew

using sinew::Call;
using sinew::Cleared;
using sinew::GiveBytes;
using sinew::GiveView;
using sinew::Input;
using sinew::Parse;
using sinew::ViewOf;
using sinew::replication::Decoder;
using sinew::replication::Encoder;
using sinew::replication::Source;

sinew_status sinew_source_create(const void* scene, size_t size, double tolerance_metres,
                                 sinew_source** source) {
  return Call({Input("scene", scene, size), Cleared("source", source)}, [&] {
    sinew::v1::Scene message;
    if (absl::Status parsed = Parse(scene, size, "scene", "Scene", message); !parsed.ok())
      return parsed;
    sinew::replication::SourceOptions options;
    if (tolerance_metres != 0) options.tolerance_metres = tolerance_metres;
    absl::StatusOr<Source> created = Source::Create(message, options);
    if (!created.ok()) return created.status();
    *source = new sinew_source{*std::move(created)};
    return absl::OkStatus();
  });
}

void sinew_source_destroy(sinew_source* source) { delete source; }

sinew_status sinew_source_add(sinew_source* source, const void* tick, size_t tick_size,
                              const void* frame, size_t frame_size) {
  return Call({{"source", source != nullptr},
               Input("tick", tick, tick_size),
               Input("frame", frame, frame_size)},
              [&] {
                absl::Status parsed = Parse(tick, tick_size, "tick", "Tick", source->tick);
                parsed.Update(Parse(frame, frame_size, "frame", "Frame", source->frame));
                return parsed.ok() ? source->source.Add(source->tick, source->frame) : parsed;
              });
}

sinew_status sinew_encoder_create(sinew_source* source, sinew_encoder** encoder) {
  return Call({{"source", source != nullptr}, Cleared("encoder", encoder)}, [&] {
    *encoder = new sinew_encoder{Encoder(source->source)};
    return absl::OkStatus();
  });
}

void sinew_encoder_destroy(sinew_encoder* encoder) { delete encoder; }

sinew_status sinew_encoder_setup(sinew_encoder* encoder, sinew_bytes* setup) {
  return Call({{"encoder", encoder != nullptr}, Cleared("setup", setup)},
              [&] { return GiveBytes(encoder->setup = encoder->encoder.Setup(), *setup); });
}

sinew_status sinew_encoder_place(sinew_encoder* encoder, double x, double y, double z,
                                 double detail_distance) {
  return Call({{"encoder", encoder != nullptr}},
              [&] { return encoder->encoder.Place({x, y, z}, detail_distance); });
}

sinew_status sinew_encoder_show_only(sinew_encoder* encoder, const uint64_t* sessions,
                                     size_t count) {
  return Call({{"encoder", encoder != nullptr}, Input("sessions", sessions, count)}, [&] {
    encoder->encoder.ShowOnly({sessions, count});
    return absl::OkStatus();
  });
}

sinew_status sinew_encoder_show_all_but(sinew_encoder* encoder, const uint64_t* sessions,
                                        size_t count) {
  return Call({{"encoder", encoder != nullptr}, Input("sessions", sessions, count)}, [&] {
    encoder->encoder.ShowAllBut({sessions, count});
    return absl::OkStatus();
  });
}

sinew_status sinew_encoder_encode(sinew_encoder* encoder, size_t max_bytes, sinew_bytes* packet) {
  return Call({{"encoder", encoder != nullptr}, Cleared("packet", packet)}, [&] {
    const absl::StatusOr<std::string_view> bytes = encoder->encoder.Encode(max_bytes);
    return bytes.ok() ? GiveBytes(*bytes, *packet) : bytes.status();
  });
}

sinew_status sinew_encoder_acknowledge(sinew_encoder* encoder, const void* acknowledgement,
                                       size_t size) {
  return Call({{"encoder", encoder != nullptr}, Input("acknowledgement", acknowledgement, size)},
              [&] { return encoder->encoder.Acknowledge(ViewOf(acknowledgement, size)); });
}

sinew_status sinew_decoder_create(const void* setup, size_t size, double delay_seconds,
                                  sinew_decoder** decoder) {
  return Call({Input("setup", setup, size), Cleared("decoder", decoder)}, [&] {
    absl::StatusOr<Decoder> created = Decoder::Create(ViewOf(setup, size), {delay_seconds});
    if (!created.ok()) return created.status();
    *decoder = new sinew_decoder{*std::move(created)};
    return absl::OkStatus();
  });
}

void sinew_decoder_destroy(sinew_decoder* decoder) { delete decoder; }

sinew_status sinew_decoder_update(sinew_decoder* decoder, const void* setup, size_t size) {
  return Call({{"decoder", decoder != nullptr}, Input("setup", setup, size)},
              [&] { return decoder->decoder.Update(ViewOf(setup, size)); });
}

sinew_status sinew_decoder_receive(sinew_decoder* decoder, const void* packet, size_t size,
                                   double now_seconds) {
  return Call({{"decoder", decoder != nullptr}, Input("packet", packet, size)},
              [&] { return decoder->decoder.Receive(ViewOf(packet, size), now_seconds); });
}

sinew_status sinew_decoder_acknowledgement(sinew_decoder* decoder, sinew_bytes* acknowledgement) {
  return Call({{"decoder", decoder != nullptr}, Cleared("acknowledgement", acknowledgement)}, [&] {
    decoder->acknowledgement = decoder->decoder.Acknowledgement();
    return GiveBytes(decoder->acknowledgement, *acknowledgement);
  });
}

sinew_status sinew_decoder_sample(sinew_decoder* decoder, double now_seconds, sinew_view* view) {
  return Call({{"decoder", decoder != nullptr}, Cleared("view", view)},
              [&] { return GiveView(decoder->decoder.Sample(now_seconds), *decoder, *view); });
}

sinew_status sinew_decoder_sample_at(sinew_decoder* decoder, uint64_t tick, double fraction,
                                     sinew_view* view) {
  return Call({{"decoder", decoder != nullptr}, Cleared("view", view)}, [&] {
    return GiveView(decoder->decoder.SampleAt({tick, fraction}), *decoder, *view);
  });
}

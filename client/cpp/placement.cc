#include "client/cpp/placement.h"

#include <utility>

#include "client/cpp/errors.h"

namespace sinew::client_internal {
namespace {

absl::StatusOr<WriterStream> Handshake(const std::shared_ptr<const Transport>& transport,
                                       const grpc::ByteBuffer& heartbeat,
                                       std::chrono::milliseconds patience) {
  const Client client = Transport::ToClient(transport);
  auto stream = std::make_unique<RawStreams>(std::span(&client, 1));
  stream->Send(0, heartbeat);
  const auto answer = stream->Next(patience);
  if (!answer.ok()) return answer.status();
  if (!answer->has_value()) return Silence(patience);
  v1::Frame frame;
  if (!FromWire((*answer)->frame, frame) || !frame.heartbeat()) return NotAFrame();
  return WriterStream{transport, std::move(stream), frame.number(), frame.placement()};
}

}  // namespace

absl::StatusOr<WriterStream> Place(const std::shared_ptr<const Transport>& transport,
                                   const v1::Tick& opening, const v1::Claim& claim,
                                   std::chrono::milliseconds patience) {
  v1::Tick bare;
  bare.set_scene(opening.scene());
  bare.set_heartbeat(true);
  *bare.mutable_claim() = claim;
  absl::StatusOr<WriterStream> writer =
      Handshake(transport, MergedWith(ToWire(opening), bare), patience);
  if (!claim.has_answered() || LimitOf(writer.status()) != "memory_bytes") return writer;
  // The scene's own copy may be what fills the server. This takes it over, or else frees it.
  absl::StatusOr<WriterStream> alone = Handshake(transport, ToWire(bare), patience);
  return IsTransient(alone.status()) ? std::move(writer) : std::move(alone);
}

}  // namespace sinew::client_internal

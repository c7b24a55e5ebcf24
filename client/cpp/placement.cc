#include "client/cpp/placement.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "client/cpp/access.h"

namespace sinew::client_internal {

absl::StatusOr<Placement> Placement::Connect(const std::string& address,
                                             const ClientOptions& options,
                                             const v1::Tick& opening) {
  absl::StatusOr<Client> client = Client::Connect(address, options);
  if (!client.ok()) return client.status();
  return Placement(*std::move(client), options.call_timeout, opening);
}

Placement::Placement(Client client, std::chrono::milliseconds patience, const v1::Tick& opening)
    : client_(std::move(client)), patience_(patience), opening_(&opening) {}

// Create alone would not do: a server takes the same opening from someone else for a retry.
absl::Status Placement::CheckFree() const {
  const absl::Status found = LastNumber().status();
  if (!found.ok()) return absl::IsNotFound(found) ? absl::OkStatus() : found;
  return absl::AlreadyExistsError(
      absl::StrFormat("scene-exists: there is already a scene %s; delete it, or choose another id",
                      InQuotes(opening_->scene())));
}

absl::StatusOr<WriterStream> Placement::Create() const { return Handshake(*opening_); }

// It creates before it looks, since a proxy sends a look to the server that is being left.
absl::StatusOr<WriterStream> Placement::Resume(const TickWatermarks& watermarks) const {
  absl::StatusOr<WriterStream> writer = Create();
  if (absl::IsAlreadyExists(writer.status())) writer = Reclaim(watermarks);
  if (!writer.ok() ||
      writer->number == (writer->took_over ? watermarks.answered : watermarks.opening)) {
    return writer;
  }
  // A tick that was held up on the old stream has arrived. The next attempt will see it.
  return absl::UnavailableError(
      absl::StrFormat("conflict: the scene moved to tick %d as it was resumed", writer->number));
}

// Casting no rays is the cheapest call that leaves the writer alone.
absl::StatusOr<uint64_t> Placement::LastNumber() const {
  v1::RaycastRequest request;
  request.set_id(opening_->scene());
  const absl::StatusOr<v1::RaycastResponse> response = client_.Raycast(request);
  if (!response.ok()) return response.status();
  return response->last_number();
}

absl::StatusOr<WriterStream> Placement::Reclaim(const TickWatermarks& watermarks) const {
  const std::string& id = opening_->scene();
  const absl::StatusOr<uint64_t> found = LastNumber();
  if (!found.ok()) return found.status();
  if (*found > watermarks.sent) {
    return absl::AbortedError(absl::StrFormat(
        "taken-over: scene %s is at tick %d, and this writer sent none past %d; a scene has one "
        "writer",
        InQuotes(id), *found, watermarks.sent));
  }
  if (*found == watermarks.answered) {
    absl::StatusOr<WriterStream> writer = TakeOver();
    if (writer.ok()) writer->took_over = true;
    return writer;
  }

  // Either frames were lost on the way, or this is a copy that an earlier move left behind.
  if (!opening_->has_open()) {
    absl::Status replaced = client_.Restore(id, opening_->restore()).status();
    if (replaced.ok()) return TakeOver();
    // Replacing a scene takes room for two of it.
    if (!absl::IsResourceExhausted(replaced)) return replaced;
  }
  if (absl::Status deleted = client_.DeleteScene(id); !deleted.ok()) return deleted;
  return Create();
}

absl::StatusOr<WriterStream> Placement::TakeOver() const {
  v1::Tick heartbeat;
  heartbeat.set_scene(opening_->scene());
  heartbeat.set_heartbeat(true);
  return Handshake(heartbeat);
}

absl::StatusOr<WriterStream> Placement::Handshake(const v1::Tick& heartbeat) const {
  auto stream = std::make_unique<RawStreams>(std::span(&client_, 1));
  stream->Send(0, ToWire(heartbeat));
  const auto answer = stream->Next(patience_);
  if (!answer.ok()) return answer.status();
  if (!answer->has_value()) return Silence(patience_);
  v1::Frame frame;
  if (!FromWire((*answer)->frame, frame) || !frame.heartbeat()) return NotAFrame();
  return WriterStream{.client = client_, .stream = std::move(stream), .number = frame.number()};
}

bool IsTransient(const absl::Status& failure) {
  using enum absl::StatusCode;
  switch (failure.code()) {
    case kUnavailable:
    case kDeadlineExceeded:
    // These three are how a stream ends when a proxy resets it.
    case kCancelled:
    case kInternal:
    case kUnknown:
      return true;
    case kNotFound:
      return !absl::StartsWith(failure.message(), "scene-deleted");
    default:
      return false;
  }
}

absl::Status Silence(std::chrono::milliseconds patience) {
  return absl::DeadlineExceededError(absl::StrFormat(
      "timeout: no frame came for %g s", std::chrono::duration<double>(patience).count()));
}

absl::Status NotAFrame() {
  return absl::DataLossError("malformed: the answer is not the frame that was due");
}

}  // namespace sinew::client_internal

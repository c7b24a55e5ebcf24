#include "server/web/transcode.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/scheduling/workers.h"
#include "server/transport/wire.h"

namespace sinew {
namespace {

namespace pb = google::protobuf;

constexpr size_t kPieceBytes = 64 << 10;
constexpr char kTypePrefix[] = "type.googleapis.com";

pb::util::TypeResolver* Types() {
  static pb::util::TypeResolver* const kTypes =
      pb::util::NewTypeResolverForDescriptorPool(kTypePrefix, pb::DescriptorPool::generated_pool());
  return kTypes;
}

std::string UrlOf(const pb::Descriptor& type) {
  return absl::StrCat(kTypePrefix, "/", type.full_name());
}

absl::string_view TextOf(const grpc::Slice& slice) {
  return {reinterpret_cast<const char*>(slice.begin()), slice.size()};
}

std::string Flattened(const HttpBody& body, size_t size) {
  std::string all;
  all.reserve(size);
  for (const grpc::Slice& slice : body) absl::StrAppend(&all, TextOf(slice));
  return all;
}

// A sender may pad wherever it flushes, so the text is any number of runs of base64.
absl::StatusOr<std::string> FromBase64(absl::string_view text) {
  std::string bytes;
  std::string run;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_not_of('=', text.find('=')), text.size());
    if (!absl::Base64Unescape(text.substr(0, end), &run)) {
      return absl::InvalidArgumentError("malformed: the body is not base64, as grpc-web-text is");
    }
    bytes += run;
    text.remove_prefix(end);
  }
  return bytes;
}

// Protobuf bounds the depth of objects, but takes hundreds of bytes for each list in a list.
bool NestsTooDeep(absl::string_view json) {
  constexpr int kDeepest = 200;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < json.size() && depth <= kDeepest; ++i) {
    const char c = json[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    }
  }
  return depth > kDeepest;
}

absl::StatusOr<std::string> FromJson(const pb::Descriptor& type, absl::string_view json) {
  constexpr size_t kMostReasonBytes = 500;
  const auto malformed = [&](const std::string& why) {
    // The reason quotes the text, and may have cut a character of it in two.
    std::string line = why.substr(0, kMostReasonBytes);
    std::ranges::replace_if(line, std::not_fn(absl::ascii_isprint), '?');
    return absl::InvalidArgumentError(
        absl::StrCat("malformed: the JSON is not a ", type.full_name(), ": ", line));
  };
  json = absl::StripAsciiWhitespace(absl::StripPrefix(json, "\xEF\xBB\xBF"));
  if (json.empty()) return std::string();
  if (json.front() != '{') return malformed("give an object, in UTF-8");
  if (NestsTooDeep(json)) return malformed("it nests too deep");
  std::string message;
  const auto status =
      pb::util::JsonToBinaryString(Types(), UrlOf(type), {json.data(), json.size()}, &message);
  if (status.ok()) return message;
  std::string why(status.message());
  // The lines that follow show the place.
  std::ranges::replace(why, '\n', ' ');
  return malformed(why);
}

class CountedOutput final : public pb::io::CopyingOutputStream {
 public:
  explicit CountedOutput(CountedBody& body) : body_(body) {}

  bool Write(const void* bytes, int size) override {
    Workers::Pause();
    status = body_.Append({static_cast<const char*>(bytes), static_cast<size_t>(size)});
    return status.ok();
  }

  absl::Status status;

 private:
  CountedBody& body_;
};

absl::Status ToJson(const pb::Descriptor& type, grpc::ByteBuffer message, CountedBody& json) {
  grpc::ProtoBufferReader input(&message);
  CountedOutput counted(json);
  pb::io::CopyingOutputStreamAdaptor output(&counted);
  const auto printed = pb::util::BinaryToJsonStream(Types(), UrlOf(type), &input, &output);
  if (!output.Flush()) return counted.status;
  if (json.size() > INT_MAX) {
    return absl::ResourceExhaustedError(
        "limit-exceeded: the answer is over 2 GiB as JSON; ask for less, or for protobuf's bytes");
  }
  if (printed.ok()) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("malformed: the answer has no JSON form: ", std::string(printed.message())));
}

}  // namespace

absl::Status CountedBody::Append(absl::string_view bytes) {
  if (absl::Status room = Reserve(bytes.size()); !room.ok()) return room;
  size_ += bytes.size();
  absl::StrAppend(&tail_, bytes);
  if (tail_.size() >= kPieceBytes) {
    pieces_.emplace_back(tail_);
    tail_.clear();
  }
  return absl::OkStatus();
}

absl::Status CountedBody::Reserve(uint64_t bytes) {
  return memory_.Add(bytes, ForMessage(memory_.amount() + bytes, priority_));
}

HttpBody CountedBody::Take() {
  pieces_.emplace_back(std::exchange(tail_, {}));
  size_ = 0;
  return std::exchange(pieces_, {});
}

absl::StatusOr<grpc::ByteBuffer> RequestIn(const WebFormat& format, const pb::Descriptor& type,
                                           CountedBody& body) {
  // A copy in one piece, and the message as it grows: "0," becomes a tag and eight bytes.
  constexpr uint64_t kWorkForEachJsonByte = 12;
  constexpr uint64_t kWorkForEachBase64Byte = 3;
  size_t size = body.size();
  const uint64_t work = format.json     ? kWorkForEachJsonByte
                        : format.base64 ? kWorkForEachBase64Byte
                                        : 0;
  if (absl::Status room = body.Reserve(work * size); !room.ok()) return room;
  HttpBody pieces = body.Take();

  if (format.base64) {
    absl::StatusOr<std::string> bytes = FromBase64(Flattened(pieces, size));
    if (!bytes.ok()) return bytes.status();
    size = bytes->size();
    pieces = {SliceOwning(*std::move(bytes))};
  }
  if (format.enveloped()) {
    grpc::Slice& first = pieces.front();
    if (absl::Status whole = CheckEnvelope(TextOf(first), size); !whole.ok()) return whole;
    first = first.sub(kEnvelopeBytes, first.size());
  }
  if (format.json) {
    absl::StatusOr<std::string> message = FromJson(type, Flattened(pieces, size));
    if (!message.ok()) return message.status();
    pieces = {SliceOwning(*std::move(message))};
  }
  return grpc::ByteBuffer(pieces.data(), pieces.size());
}

absl::StatusOr<HttpBody> AnswerIn(const WebFormat& format, const pb::Descriptor& type,
                                  const grpc::ByteBuffer& message, CountedBody& room) {
  HttpBody pieces;
  size_t size = message.Length();
  if (format.json) {
    if (absl::Status printed = ToJson(type, message, room); !printed.ok()) return printed;
    size = room.size();
    pieces = room.Take();
  } else {
    std::ignore = message.Dump(&pieces);
  }
  if (format.enveloped()) pieces.insert(pieces.begin(), grpc::Slice(Envelope(0, size)));
  if (!format.base64) return pieces;
  // In one run, since not every client takes padding in the middle of a message.
  if (absl::Status counted = room.Reserve(size / 3 * 7); !counted.ok()) return counted;
  return HttpBody{SliceOwning(absl::Base64Escape(Flattened(pieces, size + kEnvelopeBytes)))};
}

}  // namespace sinew

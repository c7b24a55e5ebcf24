#include "client/importers/message_writer.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver.h>
#include <google/protobuf/util/type_resolver_util.h>

#include "absl/strings/str_cat.h"

namespace sinew {

std::string ToBinary(const google::protobuf::Message& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&stream);
  }
  return bytes;
}

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message, JsonLayout layout) {
  namespace util = google::protobuf::util;
  static constexpr const char* kPrefix = "type.googleapis.com";
  static util::TypeResolver* const kResolver = util::NewTypeResolverForDescriptorPool(
      kPrefix, google::protobuf::DescriptorPool::generated_pool());

  util::JsonPrintOptions options;
  options.add_whitespace = layout == JsonLayout::kIndented;
  // MessageToJsonString would print maps in the order of their hashes.
  std::string json;
  const auto status = util::BinaryToJsonString(
      kResolver, absl::StrCat(kPrefix, "/", message.GetDescriptor()->full_name()),
      ToBinary(message), &json, options);
  if (!status.ok()) return absl::InternalError("cannot write JSON: " + status.ToString());
  if (!json.ends_with('\n')) json += '\n';
  return json;
}

}  // namespace sinew

#include "tests/support/messages.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>

#include <stdexcept>

namespace sinew::test {

void ParseJson(const std::string& json, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (!status.ok()) throw std::invalid_argument(status.ToString() + " in " + json);
}

std::string Bits(const google::protobuf::Message& message) {
  std::string bits;
  {
    google::protobuf::io::StringOutputStream sink(&bits);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&stream);
  }
  return bits;
}

}  // namespace sinew::test

#include "tests/support/messages.h"

#include <google/protobuf/util/json_util.h>

#include <stdexcept>

#include "solvers/format/seal.h"

namespace sinew::test {

void ParseJson(const std::string& json, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (!status.ok()) throw std::invalid_argument(status.ToString() + " in " + json);
}

std::string Bits(const google::protobuf::Message& message) { return SortedBytes(message); }

}  // namespace sinew::test

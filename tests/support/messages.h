// Messages typed as JSON in tests, and compared bit for bit.
#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace sinew::test {

// Throws if `json` is not a valid `message`, which fails the test.
void ParseJson(const std::string& json, google::protobuf::Message& message);

template <typename Message>
Message FromJson(const std::string& json) {
  Message message;
  ParseJson(json, message);
  return message;
}

// The serialised message with its maps sorted: equal strings mean equal bits.
std::string Bits(const google::protobuf::Message& message);

}  // namespace sinew::test

// What the fuzzers of replication's two readers share.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "sinew/v1/replication.pb.h"
#include "solvers/replication/packet.h"

namespace sinew::fuzz {

inline void Insist(bool holds, const char* rule) {
  if (holds) return;
  std::cerr << "broken: " << rule << '\n';
  std::abort();
}

inline uint32_t StreamOf(const std::string& setup) {
  v1::ReplicationSetup message;
  Insist(message.ParseFromString(setup), "a setup is a message");
  return message.stream();
}

inline uint8_t TakeByte(std::string_view& input) {
  if (input.empty()) return 0;
  const char byte = input.front();
  input.remove_prefix(1);
  return static_cast<uint8_t>(byte);
}

// Takes the next forgery from `input`: a byte that is its length, and then bytes to flip in a
// genuine message, from an offset. Its checksum is made right, so that what is behind that is read.
inline std::string TakeForgery(std::string_view& input, std::string genuine, uint32_t seed) {
  const auto take = [&] { return TakeByte(input); };
  genuine.resize(genuine.size() - sizeof(uint32_t));
  if (const uint8_t size = take(); size != 0) genuine.resize(size);
  for (size_t at = take(), flips = take(); flips > 0 && at < genuine.size(); ++at, --flips) {
    genuine[at] = static_cast<char>(genuine[at] ^ take());
  }
  replication::AppendChecksum(seed, genuine);
  return genuine;
}

}  // namespace sinew::fuzz

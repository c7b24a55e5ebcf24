#include "solvers/format/seal.h"

#include <array>
#include <bit>
#include <cstring>

#include "solvers/format/crc32.h"
#include "solvers/format/fields.h"

namespace sinew {
namespace {

static_assert(std::endian::native == std::endian::little);

using SealHead = std::array<char, kSealHeadBytes>;

constexpr size_t kVersionAt = 4;
constexpr size_t kLengthAt = 5;
constexpr size_t kHeadCheckAt = 9;

uint32_t WordAt(std::string_view bytes, size_t at) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + at, sizeof(word));
  return word;
}

SealHead MakeSealHead(std::string_view mark, char version, uint32_t length) {
  SealHead head{};
  mark.copy(head.data(), kVersionAt);
  head[kVersionAt] = version;
  std::memcpy(&head[kLengthAt], &length, sizeof(length));
  const uint32_t check = Crc32({head.data(), kHeadCheckAt});
  std::memcpy(&head[kHeadCheckAt], &check, kSealHeadBytes - kHeadCheckAt);
  return head;
}

}  // namespace

void Seal(const Format& format, std::string& bytes) {
  const SealHead head = MakeSealHead(format.mark, static_cast<char>(format.version),
                                     static_cast<uint32_t>(bytes.size()));
  const auto tail = std::bit_cast<std::array<char, kSealTailBytes>>(Crc32(bytes));
  bytes.insert(0, head.data(), head.size()).append(tail.data(), tail.size());
}

Unsealed Unseal(const Format& format, std::string_view bytes) {
  using Fault = Unsealed::Fault;
  if (!format.mark.starts_with(bytes.substr(0, kVersionAt))) return {Fault::kOtherFormat};
  if (bytes.size() < kSealHeadBytes) return {Fault::kCutOff};
  const uint32_t length = WordAt(bytes, kLengthAt);
  const SealHead head = MakeSealHead(format.mark, bytes[kVersionAt], length);
  if (!bytes.starts_with({head.data(), head.size()}) || length > kMostSealedBytes) {
    return {Fault::kDamaged};
  }

  Unsealed opened = {.contents = bytes.substr(kSealHeadBytes, length),
                     .size = kSealHeadBytes + length + kSealTailBytes,
                     .version = static_cast<uint8_t>(bytes[kVersionAt])};
  if (opened.version > format.version) {
    opened.fault = Fault::kTooNew;
  } else if (bytes.size() < opened.size) {
    opened.fault = Fault::kCutOff;
  } else if (Crc32(opened.contents) != WordAt(bytes, kSealHeadBytes + length)) {
    opened.fault = Fault::kDamaged;
  }
  return opened;
}

bool WriteSorted(const google::protobuf::MessageLite& message, std::string& bytes) {
  const size_t size = message.ByteSizeLong();
  if (size > kMostSealedBytes) return false;
  bytes.reserve(kSealHeadBytes + size + kSealTailBytes);  // So that Seal copies nothing.
  bytes.resize(size);
  WriteMeasured(message, size, bytes.data());
  return true;
}

std::string SortedBytes(const google::protobuf::MessageLite& message) {
  std::string bytes;
  WriteSorted(message, bytes);
  return bytes;
}

}  // namespace sinew

// The envelope of everything that is saved: snapshots, sessions and the records of a recording. It
// is the same in every version, so that a reader can tell what is newer from what is broken.
//
//   4 bytes  the format's mark     3 bytes  of the CRC-32 of the nine before
//   1 byte   its version           N bytes  the contents
//   4 bytes  N                     4 bytes  the CRC-32 of the contents
#pragma once

#include <google/protobuf/message_lite.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sinew {

struct Format {
  std::string_view mark;
  uint8_t version;  // The one that is written, and the newest that is read.
};

inline constexpr Format kSnapshotFormat = {"SNWS", 1};
inline constexpr Format kSessionFormat = {"SNWC", 1};
inline constexpr Format kRecordFormat = {"SNWR", 1};

inline constexpr size_t kSealHeadBytes = 12;
inline constexpr size_t kSealTailBytes = 4;
// As much as protobuf can parse, or send as one field.
inline constexpr size_t kMostSealedBytes = (size_t{1} << 31) - 1024;

// Puts the envelope around `bytes`, which are at most kMostSealedBytes.
void Seal(const Format& format, std::string& bytes);

struct Unsealed {
  enum class Fault : uint8_t { kNone, kOtherFormat, kCutOff, kDamaged, kTooNew };

  Fault fault = Fault::kNone;
  std::string_view contents;
  size_t size = 0;  // With the envelope. 0 if the head is not whole and sound.
  int version = 0;
};

// Opens the envelope that `bytes` start with.
Unsealed Unseal(const Format& format, std::string_view bytes);

// Replaces `bytes`, unless there would be over kMostSealedBytes. Maps come out sorted, so equal
// messages give equal bytes.
bool WriteSorted(const google::protobuf::MessageLite& message, std::string& bytes);
// The same, for a message that is known to fit.
std::string SortedBytes(const google::protobuf::MessageLite& message);

}  // namespace sinew

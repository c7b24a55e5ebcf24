#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "absl/strings/escaping.h"
#include "tools/importers/gltf/meshopt_v1.h"

namespace sinew::test {
namespace {

// Two blocks, with a channel of each mode: bytes, pairs of bytes, and rotated bits.
std::string ThreeChannels() {
  std::string bytes;
  for (uint32_t i = 0; i < 300; ++i) {
    const auto add = [&](uint32_t value, int size) {
      for (int k = 0; k < size; ++k) bytes += static_cast<char>(value >> 8 * k);
    };
    for (const uint32_t byte : {i, i % 29 == 0 ? i * 7 : 3, i < 20 ? i * i * 37 : 0, 9U})
      add(byte, 1);
    add(250 + (i < 30 ? 101 * i : 0), 2);
    add(255 + i % 2, 2);
    add((i * i >> 3 & 3) << 7 | 0x40000000, 4);
  }
  return bytes;
}

// As meshoptimizer 1.3 packs them, at level 3.
std::string PackedChannels() {
  std::string packed;
  absl::Base64Unescape(
      "oYGQplVVVVUqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq"
      "qqqqqqqqRUQUEQIABgBgb3AADNnagAG8uzAAUlEGABcYAMCBggAY6+wAA6qpBQAAAP7/St6NBprRPVbqgRKmxTFi"
      "HwD2dR6yWQUAAAD+/8rKysrKysrKysrKysrKyv9/ysrKysrKysrKysrKysrhBAAAAABAFlVVVVUmZmZmZmZmZmZm"
      "ZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmVVVVVQHeq3QDAwMD"
      "Ad6rdAMDAwMB3qt0AwMDAwHeq3QDAwMDAd6rdAMDAwMB3qt0AwMDAwHeq3QDAwMDAd6rdAMDAwMB3qt0AwMDAwHe"
      "q3QDAwMDAd6rdAMDAwMB3qt0AwMDAwHeq3QDAwMDAd6rdAMDAwMB3qt0AwMDAwHeq3QDAwMDoZqmFaqqqqqqqqqq"
      "qqqqABFgAEA/DAApKhVmZmZmZmZmZmZmZgAVAd6rdAMDAwMB3qt0AwMDAwHeqwADAwMAAAAAAAAAAAAAAAAJ+gD/"
      "AAAAAEAAARI=",
      &packed);
  return packed;
}

TEST(MeshoptTest, Version1DecodesWhatTheLibraryPacked) {
  std::string bytes(ThreeChannels().size(), '\0');
  ASSERT_TRUE(IsMeshoptV1(PackedChannels()));
  ASSERT_TRUE(DecodeMeshoptV1(PackedChannels(), 12, bytes));
  EXPECT_EQ(bytes, ThreeChannels());
}

TEST(MeshoptTest, Version1RefusesDataOfAnyOtherLength) {
  const std::string packed = PackedChannels();
  std::string bytes(ThreeChannels().size(), '\0');
  for (size_t size = 0; size < packed.size(); ++size) {
    EXPECT_FALSE(DecodeMeshoptV1(packed.substr(0, size), 12, bytes)) << size;
  }
  EXPECT_FALSE(DecodeMeshoptV1(packed + '\0', 12, bytes));
}

}  // namespace
}  // namespace sinew::test

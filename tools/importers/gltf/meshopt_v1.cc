#include "tools/importers/gltf/meshopt_v1.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

namespace sinew {
namespace {

constexpr size_t kGroupElements = 16;
constexpr size_t kMostBlockElements = 256;
constexpr size_t kChannelBytes = 4;

// One byte of each of a block's elements, as its difference from the element before.
using ByteDeltas = std::array<uint8_t, kMostBlockElements>;

class DeltaReader {
 public:
  explicit DeltaReader(std::string_view blocks) : blocks_(blocks) {}

  bool overran() const { return next_ > blocks_.size(); }
  bool is_done() const { return next_ == blocks_.size(); }

  // Passes over `count` fields of `bits` each, and returns where they start.
  size_t Skip(size_t count, size_t bits) {
    const size_t start = next_;
    next_ += (count * bits + 7) / 8;
    return start;
  }
  unsigned TwoBits(size_t start, size_t index) const {
    return At(start + index / 4) >> (index % 4 * 2) & 3;
  }

  ByteDeltas Read(unsigned control, size_t count) {
    constexpr unsigned kAllZero = 2;
    constexpr unsigned kLiteral = 3;
    constexpr std::array<size_t, 5> kWidths = {0, 1, 2, 4, 8};
    ByteDeltas deltas = {};
    if (control == kLiteral) {
      std::generate_n(deltas.begin(), count, [&] { return At(next_++); });
    } else if (control != kAllZero) {
      const size_t groups = (count + kGroupElements - 1) / kGroupElements;
      const size_t header = Skip(groups, 2);
      for (size_t i = 0; i < groups; ++i) {
        ReadGroup(kWidths[control + TwoBits(header, i)], &deltas[i * kGroupElements]);
      }
    }
    return deltas;
  }

 private:
  uint8_t At(size_t place) const { return place < blocks_.size() ? blocks_[place] : 0; }

  // A field of all ones says that the delta did not fit, and is a whole byte after the fields.
  void ReadGroup(size_t bits, uint8_t* deltas) {
    if (bits == 0) return;
    const unsigned ones = (1U << bits) - 1;
    const size_t fields = Skip(kGroupElements, bits);
    for (size_t i = 0; i < kGroupElements; ++i) {
      const size_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
      const unsigned field = At(fields + i * bits / 8) >> shift & ones;
      deltas[i] = field == ones && bits < 8 ? At(next_++) : field;
    }
  }

  std::string_view blocks_;
  size_t next_ = 0;
};

// Adds each zigzag-coded part of `delta`, of `bits`, to the same part of `last`.
uint32_t AddParts(uint32_t last, uint32_t delta, int bits) {
  const uint32_t mask = (1U << bits) - 1;
  uint32_t sum = 0;
  for (int shift = 0; shift < 32; shift += bits) {
    const uint32_t part = delta >> shift & mask;
    const uint32_t step = part % 2 != 0 ? ~(part >> 1) : part >> 1;
    sum |= (((last >> shift) + step) & mask) << shift;
  }
  return sum;
}

bool IsChannelMode(uint8_t mode) { return mode <= 1 || mode % 16 == 2; }

uint32_t NextValue(uint32_t last, uint32_t delta, uint8_t mode) {
  return mode <= 1 ? AddParts(last, delta, 8 << mode) : last ^ std::rotr(delta, mode / 16);
}

}  // namespace

bool IsMeshoptV1(std::string_view packed) { return packed.starts_with('\xA1'); }

bool DecodeMeshoptV1(std::string_view packed, size_t stride, std::span<char> elements) {
  // The tail has the element before the first, and then the mode of each channel.
  constexpr size_t kLeastTailBytes = 24;
  const size_t channels = stride / kChannelBytes;
  const size_t tail = std::max(stride + channels, kLeastTailBytes);
  if (packed.size() < 1 + tail) return false;
  const std::string_view modes = packed.substr(packed.size() - channels);
  if (!std::ranges::all_of(modes, IsChannelMode)) return false;
  std::vector<uint32_t> last(channels);
  std::memcpy(last.data(), modes.data() - stride, stride);

  DeltaReader reader(packed.substr(1, packed.size() - 1 - tail));
  const size_t count = elements.size() / stride;
  const size_t per_block =
      std::min(8192 / stride / kGroupElements * kGroupElements, kMostBlockElements);
  for (size_t first = 0; first < count && !reader.overran(); first += per_block) {
    const size_t in_block = std::min(per_block, count - first);
    const size_t controls = reader.Skip(stride, 2);
    for (size_t channel = 0; channel < channels; ++channel) {
      std::array<uint32_t, kMostBlockElements> deltas = {};
      for (size_t byte = 0; byte < kChannelBytes; ++byte) {
        const ByteDeltas bytes =
            reader.Read(reader.TwoBits(controls, channel * kChannelBytes + byte), in_block);
        for (size_t i = 0; i < in_block; ++i) deltas[i] |= uint32_t{bytes[i]} << 8 * byte;
      }
      for (size_t i = 0; i < in_block; ++i) {
        last[channel] = NextValue(last[channel], deltas[i], modes[channel]);
        std::memcpy(&elements[(first + i) * stride + channel * kChannelBytes], &last[channel],
                    kChannelBytes);
      }
    }
  }
  return reader.is_done();
}

}  // namespace sinew

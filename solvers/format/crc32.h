#pragma once

#include <cstdint>
#include <string_view>

namespace sinew {

// The CRC-32 of zlib, PNG and Ethernet. `before` is that of the bytes that came before these.
uint32_t Crc32(std::string_view bytes, uint32_t before = 0);

}  // namespace sinew

// The table of the engine's limits, from which flags, metrics and refusals take their names.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "sinew/engine/limits.h"

namespace sinew {

struct NamedLimit {
  std::string_view name;
  uint64_t Limits::* value;
  uint64_t most;             // The greatest safe value. Scene::Create refuses more.
  std::string_view meaning;  // One line, for --help.
};

// Every field of Limits, in order.
extern const std::span<const NamedLimit> kNamedLimits;

// The sinewd flag that sets a limit: --max-clip-keys for clip_keys.
std::string LimitFlag(std::string_view name);
// How every refusal names one: "the limit `bones` of 2048 (--max-bones)".
std::string DescribeLimit(std::string_view name, uint64_t value);
// The name in the last such description in `text`, which follows any name of a user's. Empty if
// none.
std::string_view LimitNamedIn(std::string_view text);

}  // namespace sinew

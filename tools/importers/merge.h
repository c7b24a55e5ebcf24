// Lays one message over another, by names.
#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace sinew {

// The parts of a merged message that came from the overlay: for the path of each, its path there.
using MergeOrigins = std::map<std::string, std::string, std::less<>>;

// Where the overlay has what the merged message has at `path`, such as `sets[3].weight`. Nothing if
// that came from the base, in which it has the same path.
std::optional<std::string> PathInOverlay(const MergeOrigins& origins, std::string_view path);

// Lays `overlay` over `base`, which has the same type.
//
// - A field that the overlay sets replaces the base's. Messages merge field by field, except that a
//   Vec3, a Quat, a clip's keys, a layer's mask and a skin's lists are replaced whole.
// - In a list, an element merges into the base's element with the same `name` or, for types without
//   one, the same `bone`. Maps go by key. Other elements are appended, and so is the overlay's
//   second element of one name, which leaves it for the engine to report.
MergeOrigins MergeByNames(const google::protobuf::Message& overlay,
                          google::protobuf::Message& base);

}  // namespace sinew

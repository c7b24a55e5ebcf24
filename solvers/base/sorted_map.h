#pragma once

#include <google/protobuf/map.h>

#include <algorithm>
#include <string>
#include <vector>

namespace sinew {

// Calls `visit(key, value)` by rising key. A protobuf map's own order differs from run to run, and
// would show in the order of problems. `visit` must not walk another map of the same type.
template <typename Value, typename Visit>
void ForEachSorted(const google::protobuf::Map<std::string, Value>& map, const Visit& visit) {
  if (map.empty()) return;
  thread_local std::vector<const google::protobuf::MapPair<std::string, Value>*> entries;
  entries.clear();
  for (const auto& entry : map) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(), [](auto* a, auto* b) { return a->first < b->first; });
  for (const auto* entry : entries) visit(entry->first, entry->second);
}

}  // namespace sinew

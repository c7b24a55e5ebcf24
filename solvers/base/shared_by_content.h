// Equal messages are compiled once in a process, however many scenes are sent them.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "solvers/format/seal.h"

namespace sinew {

// Content is a message's SortedBytes, and the settings that its compiled form depends on. `value`
// must have no padding.
template <typename Value>
  requires std::is_trivially_copyable_v<Value>
void AppendContent(const Value& value, std::string& content) {
  content.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

namespace shared_by_content {

template <typename Thing>
class Table {
 public:
  // Never destroyed, since a scene may outlive main.
  static Table& Instance() {
    static auto* const kTable = new Table;
    return *kTable;
  }

  std::shared_ptr<const Thing> Find(std::string_view content) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(content);
    return entry == entries_.end() ? nullptr : entry->second.thing.lock();
  }

  std::shared_ptr<const Thing> Keep(std::string content, std::shared_ptr<const Thing> made) {
    const auto owner = std::make_shared<Owner>(std::move(content), std::move(made));
    std::shared_ptr<const Thing> thing(owner, owner->thing.get());
    const std::lock_guard lock(mutex_);
    entries_.erase(owner->content);
    entries_.emplace(owner->content, Entry{owner.get(), thing});
    return thing;
  }

 private:
  // Holds the text of its entry's key, and takes the entry out when its last user goes.
  struct Owner {
    Owner(std::string key, std::shared_ptr<const Thing> made)
        : content(std::move(key)), thing(std::move(made)) {}
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner() {
      Table& table = Instance();
      const std::lock_guard lock(table.mutex_);
      const auto entry = table.entries_.find(content);
      if (entry != table.entries_.end() && entry->second.owner == this) table.entries_.erase(entry);
    }

    std::string content;
    std::shared_ptr<const Thing> thing;
  };

  struct Entry {
    const Owner* owner;
    std::weak_ptr<const Thing> thing;
  };

  std::mutex mutex_;
  std::unordered_map<std::string_view, Entry> entries_;
};

}  // namespace shared_by_content

// What `make` gave for the same `content`, if anyone still holds that, or else what it gives now.
// Null is not kept. Threads that ask for something new at the same moment each make their own.
template <typename Thing, typename Make>
std::shared_ptr<const Thing> SharedByContent(std::string content, const Make& make) {
  auto& table = shared_by_content::Table<Thing>::Instance();
  if (std::shared_ptr<const Thing> known = table.Find(content)) return known;
  std::shared_ptr<const Thing> made = make();
  return made == nullptr ? nullptr : table.Keep(std::move(content), std::move(made));
}

}  // namespace sinew

#include "client/cpp/connection.h"

#include <map>
#include <mutex>

namespace sinew::client_internal {
namespace {

struct SharedConnections {
  // Never destroyed: a scene may still be running while the process exits.
  static SharedConnections& OfThisProcess() {
    static auto& shared = *new SharedConnections;
    return shared;
  }

  std::mutex mutex;
  std::multimap<std::string, std::weak_ptr<Connection>> by_key;
};

}  // namespace

std::shared_ptr<Connection> Connection::Join(const std::string& key,
                                             absl::FunctionRef<ChannelPointer()> open) {
  SharedConnections& shared = SharedConnections::OfThisProcess();
  const std::lock_guard lock(shared.mutex);
  std::erase_if(shared.by_key, [](const auto& entry) { return entry.second.expired(); });
  const auto [first, end] = shared.by_key.equal_range(key);
  for (auto entry = first; entry != end; ++entry) {
    if (entry->second.use_count() >= kMostScenesOnAConnection) continue;
    std::shared_ptr<Connection> connection = entry->second.lock();
    if (connection != nullptr && !connection->retired_) return connection;
  }
  // A channel connects at its first call, so this does not wait.
  auto connection = std::make_shared<Connection>(open());
  shared.by_key.emplace(key, connection);
  return connection;
}

void Connection::Retire() {
  const std::lock_guard lock(SharedConnections::OfThisProcess().mutex);
  retired_ = true;
}

bool Connection::TryToKeep() {
  const std::lock_guard lock(SharedConnections::OfThisProcess().mutex);
  if (IsShared()) return false;
  retired_ = true;
  return true;
}

}  // namespace sinew::client_internal

// The answers of one Watch.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

class Transport;

// From Client::Watch. One thread at a time may use it.
class WatchStream {
 public:
  WatchStream(WatchStream&&) noexcept;
  WatchStream& operator=(WatchStream&&) noexcept;
  // Cancels the watch.
  ~WatchStream();

  // The next answer, or nothing if none comes within `patience`, as while the scene stands still.
  // An error is why the watch has ended.
  absl::StatusOr<std::optional<v1::WatchResponse>> Next(std::chrono::milliseconds patience);

 private:
  friend class Client;
  class Call;

  WatchStream(std::shared_ptr<const Transport> transport, const v1::WatchRequest& request);

  std::unique_ptr<Call> call_;
};

}  // namespace sinew

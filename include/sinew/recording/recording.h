// Reads what RecordingWriter wrote.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/v1/frame.pb.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew {

struct Recording {
  // Its ticks have no numbers, one that was sent again is there once, and heartbeats are not there.
  // If it starts from a snapshot, that is the first tick's `restore`, and `scene` describes it.
  v1::Scenario scenario;
  std::vector<std::optional<v1::Frame>> frames;  // One for each tick.
  std::string version;                           // Of the Sinew that wrote it.
  // Not empty if the file ends in the middle of a record: what was lost, in words.
  std::string cut_off;
};

bool IsRecording(std::string_view bytes);

// A file that was cut off gives its whole records. One that is damaged or too new, or has no whole
// record, is INVALID_ARGUMENT, as `code: message`.
absl::StatusOr<Recording> ParseRecording(std::string_view bytes);

}  // namespace sinew

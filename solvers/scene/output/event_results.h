// Writes sessions' events into a frame, in both forms.
#pragma once

#include <memory>
#include <vector>

#include "solvers/scene/batch.h"

namespace sinew {

// Lists the rig's kinds of event.
void ListEventKinds(const Schema& schema, v1::EventColumns& out);
// Clears the other columns, and keeps their memory.
void ClearEventRows(v1::EventColumns& out);
// Both write the events of the session's update, or none if it had none on the last tick.
void AppendEvents(const Session& session, v1::EventColumns& out);

// A result has other events on every tick. Clearing one would free its position, so this keeps the
// messages that no result is using.
class ReadableEvents {
 public:
  void Write(const Session& session, v1::SessionResult& out);

 private:
  std::vector<std::unique_ptr<v1::Event>> spare_events_;
  std::vector<std::unique_ptr<v1::Vec3>> spare_positions_;
};

}  // namespace sinew

#include "solvers/scene/output/event_results.h"

#include "solvers/scene/group.h"
#include "solvers/scene/output/result_rows.h"

namespace sinew {
namespace {

std::span<const EmittedEvent> LatestEvents(const Session& session) {
  const Batch& batch = *session.batch;
  return batch.due ? EventsOf(batch.events, session.index) : std::span<const EmittedEvent>();
}

void NameEvent(const Schema& schema, const DeclaredEvent& event, v1::Event& out) {
  out.set_name(event.name);
  event.bone ? out.set_bone(schema.point_names[Number(*event.bone)]) : out.clear_bone();
}

template <typename Message>
Message* SpareOrNew(std::vector<std::unique_ptr<Message>>& spares) {
  if (spares.empty()) return new Message();
  Message* spare = spares.back().release();
  spares.pop_back();
  return spare;
}

}  // namespace

void ListEventKinds(const Schema& schema, v1::EventColumns& out) {
  out.clear_kinds();
  for (const DeclaredEvent& event : schema.events) NameEvent(schema, event, *out.add_kinds());
}

void ClearEventRows(v1::EventColumns& out) {
  out.clear_counts();
  out.clear_indices();
  out.clear_positions();
}

void AppendEvents(const Session& session, v1::EventColumns& out) {
  const std::span<const EmittedEvent> events = LatestEvents(session);
  AppendItem(static_cast<uint32_t>(events.size()), out.mutable_counts());
  for (const EmittedEvent& event : events) {
    AppendItem(event.kind, out.mutable_indices());
    AppendItem(event.position, out.mutable_positions());
  }
}

void ReadableEvents::Write(const Session& session, v1::SessionResult& out) {
  auto& listed = *out.mutable_events();
  while (!listed.empty()) {
    v1::Event& spare = *spare_events_.emplace_back(listed.ReleaseLast());
    if (spare.has_position()) spare_positions_.emplace_back(spare.release_position());
  }
  const Schema& schema = session.group->rig().schema;
  if (!schema.events.empty()) listed.Reserve(4);
  for (const EmittedEvent& event : LatestEvents(session)) {
    const DeclaredEvent& kind = schema.events[static_cast<size_t>(event.kind)];
    v1::Event* message = SpareOrNew(spare_events_);
    listed.AddAllocated(message);
    NameEvent(schema, kind, *message);
    if (!kind.bone) continue;
    message->set_allocated_position(SpareOrNew(spare_positions_));
    sinew::Write(event.position, *message->mutable_position());
  }
}

}  // namespace sinew

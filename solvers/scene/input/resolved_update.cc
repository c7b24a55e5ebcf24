#include "solvers/scene/input/resolved_update.h"

#include <cstring>

#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

void CheckSessionOutput(const UpdateReader& in) {
  const v1::Output& output = in.update.output();
  const Path path = in.path.Field("output");
  const uint64_t errors = in.problems.error_count();
  CheckOutput(output, in.limits, path, in.problems);
  if (in.problems.error_count() > errors) return;
  for (int i = 0; i < output.world_size(); ++i) {
    in.schema.point_names.Resolve(output.world(i), path.Item("world", i), in.problems);
  }
}

}  // namespace

bool IsGuarded(const Session& session, const v1::SessionUpdate& update, const Group& group) {
  if (!group.rig().schema.bad_numbers) return false;
  return update.has_guarded() ? update.guarded()
                              : session.lane().Get(session.group->rig().schema.guarded) != 0;
}

bool ResolvedUpdate::Read(const v1::SessionUpdate& update, const Group& group, bool guarded,
                          const Path& path) {
  const uint64_t errors = problems_.error_count();
  update_ = &update;
  writes_.clear();
  effects_ = {};
  bad_numbers_.Clear();
  if (!update.restore().empty()) {
    restored_.Read(update.restore(), group, limits_, path.Field("restore"), problems_);
  }
  UpdateReader reader = {{population_, group.rig().schema, limits_, path, problems_, effects_},
                         update,
                         writes_,
                         guarded ? &bad_numbers_ : nullptr};
  ReadInputs(reader);
  if (update.has_output()) CheckSessionOutput(reader);
  return problems_.error_count() == errors;
}

void ResolvedUpdate::Apply(Session& session) const {
  const Schema& schema = session.group->rig().schema;
  if (!update_->restore().empty()) restored_.Apply(session, population_);
  if (update_->teleport()) schema.layout.ResetState(session.lane());
  const LaneMask only = LaneMask::Only(session.index);
  bad_numbers_.Apply(schema, *session.batch, only, {}, [&] {
    effects_.Prepare(schema, only, *session.batch);
    const Lane lane = session.lane();
    for (const ScalarWrite& write : writes_) {
      auto* row = reinterpret_cast<std::byte*>(lane.memory + write.line);
      if (write.bytes == 4) {
        std::memcpy(row + 4 * lane.index, &write.bits, 4);
      } else {
        std::memcpy(row + 8 * lane.index, &write.bits, 8);
      }
    }
  });
  effects_.Tell(population_, session, 0);
  if (update_->has_output()) population_.SetOutput(session, update_->output());
}

uint64_t ResolvedUpdate::Work() const {
  return writes_.size() + (update_->has_output() ? update_->output().ByteSizeLong() : 0);
}

}  // namespace sinew

#include "solvers/scene/output/inspect.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "solvers/base/host.h"
#include "solvers/base/text.h"
#include "solvers/scene/output/result_layout.h"

namespace sinew {
namespace {

// The sessions that were asked for, and which of them have been found.
class Selection {
 public:
  explicit Selection(std::span<const uint64_t> ids) : ids_(ids) {
    for (const uint64_t id : ids) found_.emplace(id, false);
  }

  bool Has(uint64_t id) const { return ids_.empty() || found_.contains(id); }
  void MarkFound(uint64_t id) {
    if (!ids_.empty()) found_[id] = true;
  }

  void ReportMissing(Problems& problems) const {
    const Path top;
    for (size_t i = 0; i < ids_.size(); ++i) {
      if (found_.at(ids_[i])) continue;
      problems.set_session(ids_[i]);
      problems.Error(
          code::kUnknownSession, top.Item("sessions", static_cast<int64_t>(i)),
          absl::StrCat("no session ", ids_[i], "; name one that the scene has, or none"));
    }
  }

 private:
  std::span<const uint64_t> ids_;
  absl::flat_hash_map<uint64_t, bool> found_;
};

// A batch that has a selected session.
struct InspectedBatch {
  const Rig* rig = nullptr;
  std::array<ResultPlace, kLanes> results;
  std::vector<OffRest> off_rest;
};

void ReportUnknownPoints(const Population& population, const v1::Output& output,
                         Problems& problems) {
  const Path top;
  const Path path = top.Field("output");
  for (int i = 0; i < output.world_size(); ++i) {
    const bool known = std::ranges::any_of(population.groups(), [&](const auto& group) {
      return group.second->rig().schema.point_names.Find(output.world(i)).has_value();
    });
    if (known) continue;
    problems.Warning(code::kUnknownBone, path.Item("world", i),
                     absl::StrCat("no rig has a bone or socket ", Quoted(output.world(i)),
                                  ", so it is left out; check its spelling"));
  }
}

}  // namespace

absl::StatusOr<v1::Frame> InspectSessions(const InspectedScene& scene, const v1::Output& output,
                                          std::span<const uint64_t> ids) {
  Selection selection(ids);
  std::map<const Group*, OutputPlan> plans;
  std::map<const Batch*, InspectedBatch> batches;
  v1::Output whole = output;
  whole.clear_changed_only();

  uint64_t result_bytes = 0;
  for (const Session* session : scene.population.roster()) {
    if (!selection.Has(session->id)) continue;
    const auto plan = plans.try_emplace(session->group, whole, session->group->rig()).first;
    result_bytes += plan->second.frame_bytes + sizeof(ResultPlace);
  }
  const uint64_t bytes = std::min(result_bytes, scene.limits.frame_bytes) +
                         scene.last_frame.problems().SpaceUsedExcludingSelfLong() +
                         scene.last_frame.violations().SpaceUsedExcludingSelfLong();
  if (absl::Status room = scene.host.Borrow(2 * bytes); !room.ok()) return room;

  v1::Frame frame;
  frame.set_number(scene.last_frame.number());
  ResultLayout results;
  results.Begin(scene.limits, frame);
  for (const Session* session : scene.population.roster()) {
    if (!selection.Has(session->id)) continue;
    selection.MarkFound(session->id);
    const Batch& batch = *session->batch;
    const OutputPlan& plan = plans.at(session->group);
    InspectedBatch& inspected = batches[&batch];
    if (inspected.rig == nullptr) {
      inspected.rig = &session->group->rig();
      // A bone that the last update did not need is posed now, from the input.
      for (const PoseColumns& pose : {inspected.rig->schema.output, inspected.rig->schema.input}) {
        FindOffRest(pose, plan.resting, batch.memory.data(), batch.live(), inspected.off_rest);
      }
    }
    results.Add(*session, plan, inspected.results[session->index]);
  }
  results.End();
  results.FitMovingBlocks(
      [&](const Batch& batch) { return std::span(batches.at(&batch).off_rest); });
  for (const auto& [batch, inspected] : batches) {
    if (!Proceed(scene.host)) return SceneStopped();
    Batch copy = *batch;
    copy.results = inspected.results;
    DescribeBatch(*inspected.rig, scene.environment, *batch, copy);
    frame.set_checksum(frame.checksum() + copy.checksum);
  }
  if (scene.host.stopped()) return SceneStopped();
  results.Complete();

  for (const v1::Violation& violation : scene.last_frame.violations()) {
    if (selection.Has(violation.session())) *frame.add_violations() = violation;
  }
  for (const v1::Problem& problem : scene.last_frame.problems()) {
    if (problem.session() == 0 || selection.Has(problem.session())) *frame.add_problems() = problem;
  }
  Problems problems(scene.limits.problems);
  ReportUnknownPoints(scene.population, output, problems);
  selection.ReportMissing(problems);
  results.ReportLeftOut(scene.limits, problems);
  for (v1::Problem& problem : problems.Take()) *frame.add_problems() = std::move(problem);
  return frame;
}

}  // namespace sinew

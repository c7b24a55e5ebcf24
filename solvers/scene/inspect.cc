#include "solvers/scene/inspect.h"

#include <algorithm>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "solvers/core/text.h"
#include "solvers/scene/results.h"
#include "solvers/scene/run_block.h"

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

// A block that has a selected session, with stand-ins for its sessions that take the new output.
struct Visit {
  const Rig* rig;
  const Block* block;
  std::array<Session, kLanes> sessions;
};

void PlanVisits(const Group& group, const v1::Output& output, Selection& selection,
                std::deque<Visit>& visits, std::vector<ResultLayout::Entry>& entries) {
  std::shared_ptr<const OutputPlan> plan;
  for (size_t i = 0; i < group.size(); ++i) {
    const uint64_t id = group.SessionAt(i).id;
    if (!selection.Has(id)) continue;
    selection.MarkFound(id);
    if (plan == nullptr) plan = std::make_shared<const OutputPlan>(output, group.rig());
    const Block* block = &group.BlockOf(i);
    if (visits.empty() || visits.back().block != block) visits.push_back({&group.rig(), block});
    Session& stand_in = visits.back().sessions[i % kLanes];
    stand_in = {id, plan};
    entries.push_back({id, &group, &stand_in, group.Stands(i)});
  }
}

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

v1::Frame InspectSessions(const InspectedScene& scene, const v1::Output& output,
                          std::span<const uint64_t> ids) {
  Selection selection(ids);
  std::deque<Visit> visits;
  std::vector<ResultLayout::Entry> entries;
  for (const auto& [name, group] : scene.population.groups()) {
    PlanVisits(*group, output, selection, visits, entries);
  }

  v1::Frame frame;
  frame.set_number(scene.last_frame.number());
  ResultLayout results;
  results.Arrange(entries, scene.limits, frame);
  for (const Visit& visit : visits) {
    Block copy = *visit.block;
    copy.sessions = visit.sessions;
    DescribeBlock(*visit.rig, scene.anchors, scene.ground, *visit.block, copy);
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

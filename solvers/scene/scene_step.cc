// One tick of a Scene.

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/math/float_mode.h"
#include "solvers/scene/followed_points.h"
#include "solvers/scene/memory/tick_growth.h"
#include "solvers/scene/output/results.h"
#include "solvers/scene/run_batch.h"
#include "solvers/scene/scene_parts.h"

namespace sinew {
namespace {

// Less work than this is not worth waking a thread for.
constexpr size_t kBatchesForEachTask = 16;

absl::Status CheckIsForEngine(const v1::Tick& tick) {
  if (tick.repeat() > 1) {
    return absl::InvalidArgumentError(
        "conflict: repeat: only a scenario can repeat a tick; send each tick by itself");
  }
  if (tick.heartbeat()) {
    return absl::InvalidArgumentError(
        "conflict: heartbeat: only a server's Stream and Step take one; leave this tick out");
  }
  if (tick.snapshot()) {
    return absl::InvalidArgumentError(
        "conflict: snapshot: only a server's Stream and Step put one in a frame; clear it, and "
        "take a snapshot after the tick");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<const v1::Frame*> Scene::Step(const v1::Tick& tick) {
  SceneParts& scene = *parts_;
  const uint64_t last = last_number();
  if (scene.host.stopped()) return SceneStopped();
  if (absl::Status status = CheckIsForEngine(tick); !status.ok()) return status;
  if (tick.number() != 0 && tick.number() == last) {
    scene.stats = {.repeated = true};
    return &scene.frame;
  }
  if (tick.number() != 0 && tick.number() != last + 1) {
    return absl::FailedPreconditionError(absl::StrCat(
        "tick-out-of-order: number: tick ", tick.number(),
        tick.number() < last ? " is too old" : " leaves a gap", "; expected ", last + 1));
  }

  const StandardFloatMode float_mode;
  std::optional<TickGrowth> growth;
  if (scene.hosted) {
    if (absl::Status room = growth.emplace(scene).AskFor(tick); !room.ok()) return room;
  }
  if (std::exchange(scene.frame_is_restored, false)) scene.frame = v1::Frame();
  scene.frame.set_number(last + 1);
  // For the levels that the last tick measured, and then for the periods that this one gives.
  scene.population.Regroup(scene.detail);
  const double dt = scene.reader.Apply(tick);
  if (scene.population.periods_changed() || scene.population.may_have_followers)
    scene.reader.Flush();
  if (scene.population.periods_changed()) scene.population.Regroup(scene.detail);
  scene.Plan();
  scene.detail.FindObservers(scene.anchors);
  MeasureFollowedPoints(scene.population, scene.anchors);
  scene.Solve(dt);
  if (scene.host.stopped()) return SceneStopped();
  scene.reader.EndTick();
  scene.rewind.EndTick(last + 1, scene.problems);
  scene.rewind.Answer(tick.rays(), last + 1, scene.problems, *scene.frame.mutable_rays());
  if (scene.host.stopped()) return SceneStopped();
  scene.Summarise();
  const uint64_t hitbox_bytes = tick.rays().empty() ? 0 : scene.TallyAll(1).hitbox_bytes();
  scene.scratch_bytes = std::max(scene.scratch_bytes, scene.ScratchBytes(tick, hitbox_bytes));
  return &scene.frame;
}

void SceneParts::Plan() {
  if (population.TakeChanged()) {
    frame_has_everyone = false;
    rewind.Rearrange();
    batches.clear();
    for (const auto& entry : population.groups()) {
      const Rig* rig = &entry.second->rig();
      entry.second->ForEachBatch([&](Batch& batch) { batches.push_back({rig, &batch}); });
    }
  }
  if (frame_has_everyone) return;
  frame_has_everyone = true;
  for (const auto& [rig, batch] : batches) {
    batch->due = batch->cadence.Includes(frame.number());
    batch->results_are_new = true;
    frame_has_everyone = frame_has_everyone && batch->cadence.period == 1;
  }
  PlaceResults();
  // Results that have shrunk, or changed places, leave memory behind.
  constexpr uint64_t kNotWorthFreeing = 16 << 10;
  const uint64_t needed = std::min(population.result_bytes(), options.limits.frame_bytes);
  if (results.held_bytes() <= 2 * needed + kNotWorthFreeing) return;
  results.Release();
  PlaceResults();
}

void SceneParts::PlaceResults() {
  results.Begin(options.limits, frame);
  for (const Session* session : population.roster()) {
    Batch& batch = *session->batch;
    if (batch.due) results.Add(*session, *session->output, batch.results[session->index]);
  }
  results.End();
}

void SceneParts::Solve(double dt) {
  const BatchEnvironment environment = {anchors, ground, detail};
  threads.ForEach(batches.size(), kBatchesForEachTask, [&](size_t i, bool has_next) {
    RunBatch(environment, dt, batches[i], has_next ? &batches[i + 1] : nullptr);
  });
  bool off_rest_changed = false;
  for (const auto& [rig, batch] : batches) {
    off_rest_changed |= std::exchange(batch->off_rest_changed, false);
  }
  if (!off_rest_changed || host.stopped()) return;
  if (!results.FitMovingBlocks([](const Batch& batch) { return std::span(batch.off_rest); }))
    return;
  threads.ForEach(batches.size(), kBatchesForEachTask, [&](size_t i, bool /*has_next*/) {
    if (batches[i].batch->due) RewriteMovingPoses(*batches[i].rig, *batches[i].batch);
  });
}

void SceneParts::Summarise() {
  if (results.Complete()) frame_has_everyone = false;
  stats = {};
  invalid_sessions.clear();
  uint64_t checksum = 0;
  for (const auto& [rig, batch] : batches) {
    if (!batch->due) continue;
    stats.characters_solved += batch->count;
    stats.sets_skipped += batch->sets_skipped;
    checksum += batch->checksum;
    violations.Add(*rig, *batch);
    for (const size_t lane : batch->invalid) invalid_sessions.push_back(batch->sessions[lane]->id);
  }
  frame.set_checksum(checksum);
  std::ranges::sort(invalid_sessions);
  for (const uint64_t id : invalid_sessions) {
    problems.set_session(id);
    problems.Error(
        code::kSolveInvalid, Path(),
        "the solve overflowed or had no answer, so the last good pose was returned; look "
        "for a scale that is 0, or extreme, in the pose or the root, or for a custom stage that "
        "threw or gave NaN");
  }
  results.ReportLeftOut(options.limits, problems);
  stats.violations = violations.Write(options.limits, problems, frame);
  ListProblems();
}

void SceneParts::ListProblems() {
  if (!frame.problems().empty()) {
    google::protobuf::RepeatedPtrField<v1::Problem>().Swap(frame.mutable_problems());
  }
  if (frame.number() == 1) frame.mutable_problems()->Add(warnings.begin(), warnings.end());
  for (v1::Problem& problem : problems.Take()) *frame.add_problems() = std::move(problem);
  transient_bytes = frame.problems().empty() ? 0 : frame.problems().SpaceUsedExcludingSelfLong();
}

}  // namespace sinew

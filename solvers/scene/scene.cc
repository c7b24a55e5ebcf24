#include "solvers/scene/scene.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/core/text.h"
#include "solvers/ground/ground.h"
#include "solvers/math/float_mode.h"
#include "solvers/math/simd.h"
#include "solvers/scene/describe_inputs.h"
#include "solvers/scene/followed_points.h"
#include "solvers/scene/forecast.h"
#include "solvers/scene/inspect.h"
#include "solvers/scene/result_layout.h"
#include "solvers/scene/rewind.h"
#include "solvers/scene/run_block.h"
#include "solvers/scene/session_state.h"
#include "solvers/scene/snapshot.h"
#include "solvers/scene/thread_pool.h"
#include "solvers/scene/tick_reader.h"
#include "solvers/scene/violations.h"

namespace sinew {
namespace {

// Less work than this is not worth waking a thread for.
constexpr size_t kBlocksForEachTask = 16;
// A server has its own top.
constexpr Range kLeaseRange = {0.1, std::numeric_limits<double>::max()};

absl::Status CheckLimits(const Limits& limits) {
  for (const NamedLimit& limit : kNamedLimits) {
    if (limits.*limit.value <= limit.most) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("out-of-range: ", DescribeLimit(limit.name, limits.*limit.value),
                     " is not safe; set it to ", limit.most, " or less"));
  }
  return absl::OkStatus();
}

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

RigOptions ReadSceneSettings(const v1::Scene& scene, const SceneOptions& options,
                             Problems& problems) {
  const Path top;
  RigOptions read = {.types = options.types, .limits = options.limits};
  problems.WithinLimit(scene.id().size(), options.limits.name_bytes, "name_bytes", top.Field("id"));
  if (scene.has_up()) read.world_up = ReadDirection(scene.up(), top.Field("up"), problems);
  if (scene.has_metres_per_unit()) {
    read.metres_per_unit =
        ReadNumber(scene.metres_per_unit(), {1e-6, 1e6}, top.Field("metres_per_unit"), problems);
  }
  if (scene.has_lease_seconds()) {
    ReadNumber(scene.lease_seconds(), kLeaseRange, top.Field("lease_seconds"), problems);
  }
  CheckOutput(scene.output(), options.limits, top.Field("output"), problems);
  return read;
}

absl::Status ErrorsAsStatus(const std::vector<v1::Problem>& problems) {
  std::string lines;
  for (const v1::Problem& problem : problems) {
    if (problem.severity() != v1::Problem::SEVERITY_ERROR) continue;
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", ToLine(problem));
  }
  return lines.empty() ? absl::OkStatus() : absl::InvalidArgumentError(lines);
}

}  // namespace

struct Scene::Parts {
  Parts(const v1::Scene& description, const SceneOptions& scene_options)
      : settings(description),
        pool(scene_options.pool),
        problems(scene_options.limits.problems),
        options(ReadSceneSettings(description, scene_options, problems)),
        ground(anchors, options.limits, options.world_up, options.metres_per_unit),
        detail(description.level_of_detail(), options.limits, top.Field("level_of_detail"),
               problems),
        population(problems.error_count() == 0 ? description.output() : v1::Output(),
                   detail.periods(), options.limits, problems),
        reader(population, anchors, ground, options, problems),
        rewind(description.history(), population, ground, options.limits, pool, problems),
        settings_bytes(BytesOfSettings(description, options.limits)) {
    settings.clear_rigs();
    settings.clear_ground();
  }

  // Lists the blocks, finds those that are due, and gives their sessions room in the frame.
  void Plan();
  void PlaceResults();
  void Solve(double dt);
  void Summarise();
  void ListProblems();
  Holdings holdings() {
    return {population, anchors, ground, rewind.history(), peaks, options.limits};
  }
  v1::Scene SettingsAndRigs() const;
  SceneContents contents() {
    return {population, anchors, ground, rewind.history(), frame, frame_is_foreign};
  }
  // After the contents have been replaced.
  void Resume() {
    detail.FindObservers(anchors);
    rewind.Rearrange();
    stats = {};
  }

  const Path top;
  v1::Scene settings;
  ThreadPool* pool;
  Problems problems;
  RigOptions options;
  Anchors anchors;
  Ground ground;
  Detail detail;
  Population population;
  TickReader reader;
  Rewind rewind;
  std::vector<v1::Problem> warnings;

  std::vector<std::pair<const Rig*, Block*>> blocks;
  bool frame_has_everyone = false;  // And they are where the layout put them.
  std::vector<uint64_t> invalid_sessions;
  ResultLayout results;
  ViolationList violations;
  v1::Frame frame;
  bool frame_is_foreign = false;
  TickStats stats;

  // For memory_bytes.
  Peaks peaks;
  uint64_t settings_bytes;
  uint64_t passing_bytes =
      0;  // The frame's problems, or what a snapshot left. The next tick frees them.
};

v1::Scene Scene::Parts::SettingsAndRigs() const {
  v1::Scene description = settings;
  for (const auto& [name, group] : population.groups()) {
    (*description.mutable_rigs())[name] = group->rig().message;
  }
  return description;
}

void Scene::Parts::Plan() {
  if (population.TakeChanged()) {
    frame_has_everyone = false;
    rewind.Rearrange();
    blocks.clear();
    for (const auto& entry : population.groups()) {
      const Rig* rig = &entry.second->rig();
      entry.second->ForEachBlock([&](Block& block) { blocks.emplace_back(rig, &block); });
    }
  }
  if (frame_has_everyone) return;
  frame_has_everyone = true;
  for (const auto& [rig, block] : blocks) {
    block->due = block->cadence.Includes(frame.number());
    frame_has_everyone = frame_has_everyone && block->cadence.period == 1;
  }
  PlaceResults();
  // Results that have shrunk, or changed places, leave memory behind.
  constexpr uint64_t kNotWorthFreeing = 16 << 10;
  const uint64_t needed = std::min(population.result_bytes(), options.limits.frame_bytes);
  if (results.held_bytes() <= 2 * needed + kNotWorthFreeing) return;
  results.Release();
  PlaceResults();
}

void Scene::Parts::PlaceResults() {
  results.Begin(options.limits, frame);
  for (const Session* session : population.roster()) {
    Block& block = *session->block;
    if (block.due) results.Add(*session, *session->output, block.results[session->index]);
  }
  results.End();
}

void Scene::Parts::Solve(double dt) {
  const Surroundings surroundings = {anchors, ground, detail};
  const auto run = [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      RunBlock(*blocks[i].first, surroundings, dt, *blocks[i].second);
  };
  if (pool == nullptr) {
    run(0, blocks.size());
    return;
  }
  pool->ParallelFor(blocks.size(), kBlocksForEachTask, [&](size_t begin, size_t end) {
    const StandardFloatMode float_mode;
    run(begin, end);
  });
}

void Scene::Parts::Summarise() {
  if (results.Complete()) frame_has_everyone = false;
  stats = {};
  invalid_sessions.clear();
  uint64_t checksum = 0;
  for (const auto& [rig, block] : blocks) {
    if (!block->due) continue;
    stats.characters_solved += block->count;
    stats.sets_skipped += block->sets_skipped;
    checksum += block->checksum;
    violations.Add(*rig, *block);
    for (const size_t lane : block->invalid) invalid_sessions.push_back(block->sessions[lane]->id);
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

void Scene::Parts::ListProblems() {
  if (!frame.problems().empty()) {
    google::protobuf::RepeatedPtrField<v1::Problem>().Swap(frame.mutable_problems());
  }
  if (frame.number() == 1) frame.mutable_problems()->Add(warnings.begin(), warnings.end());
  for (v1::Problem& problem : problems.Take()) *frame.add_problems() = std::move(problem);
  passing_bytes = frame.problems().empty() ? 0 : frame.problems().SpaceUsedExcludingSelfLong();
}

Scene::Scene(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Scene::~Scene() = default;

absl::StatusOr<std::unique_ptr<Scene>> Scene::Create(const v1::Scene& description,
                                                     const SceneOptions& options) {
  if (absl::Status status = UseSimdTargetFromEnvironment(); !status.ok()) return status;
  if (absl::Status status = CheckLimits(options.limits); !status.ok()) return status;
  const StandardFloatMode float_mode;
  auto parts = std::make_unique<Parts>(description, options);
  parts->reader.SetRigs(description.rigs());
  parts->ground.Set(description.ground(), parts->top.Field("ground"), parts->problems);
  parts->warnings = parts->problems.Take();
  if (absl::Status status = ErrorsAsStatus(parts->warnings); !status.ok()) return status;
  return std::unique_ptr<Scene>(new Scene(std::move(parts)));
}

absl::StatusOr<std::string_view> Scene::OpenSnapshot(std::string_view snapshot) {
  const Path top;
  Problems problems(1);
  const std::optional<std::string_view> contents =
      OpenSaved(kSnapshotFormat, "snapshot", snapshot, top.Field("snapshot"), problems);
  if (!contents) return ErrorsAsStatus(problems.Take());
  return *contents;
}

absl::Status Scene::NotASnapshot() {
  return absl::InvalidArgumentError(
      "snapshot-damaged: snapshot: what it holds is not a scene; take the snapshot again");
}

absl::StatusOr<std::unique_ptr<Scene>> Scene::Restore(std::string_view snapshot,
                                                      const SceneOptions& options) {
  const absl::StatusOr<std::string_view> contents = OpenSnapshot(snapshot);
  if (!contents.ok()) return contents.status();
  v1::SavedScene saved;
  if (!saved.ParseFromArray(contents->data(), static_cast<int>(contents->size()))) {
    return NotASnapshot();
  }
  return Restore(saved, options);
}

absl::StatusOr<std::unique_ptr<Scene>> Scene::Restore(const v1::SavedScene& saved,
                                                      const SceneOptions& options) {
  absl::StatusOr<std::unique_ptr<Scene>> created = Create(saved.scene(), options);
  if (!created.ok()) return created;
  Parts& scene = *(*created)->parts_;
  const Limits& limits = scene.options.limits;
  const StandardFloatMode float_mode;
  LoadContents(saved, limits, scene.contents(), scene.problems);
  if (scene.problems.error_count() == 0) scene.population.Regroup(scene.detail);
  scene.passing_bytes = BytesOfLeftovers(saved);
  absl::Status status = ErrorsAsStatus(scene.problems.Take());
  if (status.ok() && saved.has_history()) {
    status = scene.rewind.history().Load(saved.history(), scene.frame.number(), limits);
  }
  if (!status.ok()) return status;
  scene.Resume();
  return created;
}

absl::StatusOr<std::string> Scene::Snapshot() const {
  const StandardFloatMode float_mode;
  v1::SavedScene saved;
  *saved.mutable_scene() = parts_->SettingsAndRigs();
  saved.mutable_scene()->clear_id();
  SaveContents(parts_->contents(), saved);
  if (saved.ByteSizeLong() > kMostSealedBytes) {
    return absl::ResourceExhaustedError(
        "limit-exceeded: the snapshot would be over 2 GiB; keep less history, or split the scene");
  }
  std::string bytes = SortedBytes(saved);
  Seal(kSnapshotFormat, bytes);
  return bytes;
}

void Scene::Save(Checkpoint& checkpoint) const { checkpoint.Take(parts_->contents()); }

absl::Status Scene::RollBack(const Checkpoint& checkpoint) {
  if (!checkpoint.PutBack(parts_->contents())) {
    return absl::InvalidArgumentError(
        "conflict: checkpoint: this scene did not save it; use a snapshot to go between scenes");
  }
  parts_->Resume();
  return absl::OkStatus();
}

absl::StatusOr<const v1::Frame*> Scene::Step(const v1::Tick& tick) {
  Parts& scene = *parts_;
  const uint64_t last = last_number();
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
  if (std::exchange(scene.frame_is_foreign, false)) scene.frame = v1::Frame();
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
  scene.reader.EndTick();
  scene.rewind.EndTick(last + 1, scene.problems);
  scene.rewind.Answer(tick.rays(), last + 1, scene.problems, *scene.frame.mutable_rays());
  scene.Summarise();
  scene.peaks.Include(tick, scene.options.limits);
  scene.peaks.entities = std::max<uint64_t>(scene.peaks.entities, scene.anchors.entity_count());
  return &scene.frame;
}

absl::StatusOr<v1::Frame> Scene::Inspect(const v1::Output& output,
                                         std::span<const uint64_t> sessions) const {
  const Parts& scene = *parts_;
  const Limits& limits = scene.options.limits;
  const Path& top = scene.top;
  Problems problems(limits.problems);
  CheckOutput(output, limits, top.Field("output"), problems);
  problems.WithinLimit(sessions.size(), limits.sessions, "sessions", top.Field("sessions"));
  if (absl::Status status = ErrorsAsStatus(problems.Take()); !status.ok()) return status;

  const StandardFloatMode float_mode;
  return InspectSessions(
      {scene.population, {scene.anchors, scene.ground, scene.detail}, scene.frame, limits}, output,
      sessions);
}

absl::StatusOr<v1::RaycastResponse> Scene::Raycast(const v1::RaycastRequest& request) const {
  Rewind& rewind = parts_->rewind;  // What it records and indexes here changes no answer.
  Problems problems(parts_->options.limits.problems);
  v1::RaycastResponse response;
  const StandardFloatMode float_mode;
  rewind.Answer(request.rays(), last_number(), problems, *response.mutable_rays());
  if (response.rays_size() != request.rays_size()) return ErrorsAsStatus(problems.Take());
  for (v1::Problem& problem : problems.Take()) *response.add_problems() = std::move(problem);
  const History& history = rewind.history();
  const bool recorded = history.last_number() == last_number();
  response.set_first_number(recorded ? history.first_number() : last_number());
  response.set_last_number(last_number());
  return response;
}

v1::Tick Scene::DescribeInputs(std::span<const uint64_t> sessions) const {
  return sinew::DescribeInputs(parts_->population, parts_->anchors, sessions);
}

std::vector<uint64_t> Scene::FirstSessions(size_t count) const {
  std::vector<uint64_t> ids;
  for (const Session* session :
       parts_->population.roster().first(std::min(count, session_count()))) {
    ids.push_back(session->id);
  }
  return ids;
}

uint64_t Scene::memory_bytes() const {
  return parts_->settings_bytes + parts_->passing_bytes +
         Census::Of(parts_->holdings()).Total(parts_->options.limits);
}

uint64_t Scene::MostGrowth(const v1::Tick& tick) const {
  const Holdings holdings = parts_->holdings();
  const uint64_t now = Census::Of(holdings).Total(holdings.limits);
  return std::max(MostBytesAfter(tick, holdings), now) - now;
}

uint64_t Scene::MostBytes(const v1::Scene& description, const Limits& limits) {
  return BytesOfSettings(description, limits) + MostBytesOfCreated(description, limits);
}

uint64_t Scene::MostBytes(const v1::SavedScene& saved, const Limits& limits) {
  return BytesOfSettings(saved.scene(), limits) + BytesOfLeftovers(saved) +
         MostBytesOfRestored(saved, limits);
}

v1::Scene Scene::Describe() const {
  v1::Scene description = parts_->SettingsAndRigs();
  v1::Ground ground;
  parts_->ground.Describe(ground);
  if (ground.ByteSizeLong() > 0) *description.mutable_ground() = std::move(ground);
  return description;
}

std::vector<std::string> Scene::RigNames() const {
  std::vector<std::string> names;
  for (const auto& [name, group] : parts_->population.groups()) names.push_back(name);
  return names;
}

const v1::Scene& Scene::settings() const { return parts_->settings; }
const std::vector<v1::Problem>& Scene::warnings() const { return parts_->warnings; }
uint64_t Scene::last_number() const { return parts_->frame.number(); }
uint64_t Scene::session_count() const { return parts_->population.size(); }
const TickStats& Scene::stats() const { return parts_->stats; }

}  // namespace sinew

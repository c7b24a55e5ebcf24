#include "sinew/engine/scene.h"

#include <google/protobuf/util/field_mask_util.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/limits.h"
#include "solvers/math/float_mode.h"
#include "solvers/math/simd.h"
#include "solvers/scene/input/session_inputs.h"
#include "solvers/scene/memory/tick_growth.h"
#include "solvers/scene/output/inspect.h"
#include "solvers/scene/scene_internals.h"
#include "solvers/scene/scene_parts.h"

namespace sinew {
namespace {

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

// The description, without the rigs and the ground, which are too large to copy for nothing.
v1::Scene SettingsOf(const v1::Scene& description) {
  using Masks = google::protobuf::util::FieldMaskUtil;
  google::protobuf::FieldMask mask = Masks::GetFieldMaskForAllFields<v1::Scene>();
  auto& fields = *mask.mutable_paths();
  for (const char* large : {"rigs", "ground"})
    fields.erase(std::find(fields.begin(), fields.end(), large));
  v1::Scene settings;
  Masks::MergeMessageTo(description, mask, {}, &settings);
  return settings;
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

}  // namespace

SceneParts::SceneParts(const v1::Scene& description, const SceneOptions& scene_options)
    : settings(SettingsOf(description)),
      host(scene_options.host != nullptr ? *scene_options.host : SceneHost::None()),
      hosted(scene_options.host != nullptr),
      threads{scene_options.pool, host},
      problems(scene_options.limits.problems),
      options(ReadSceneSettings(description, scene_options, problems)),
      ground(anchors, options.limits, options.world_up, options.metres_per_unit, host),
      detail(description.level_of_detail(), options.limits, top.Field("level_of_detail"), problems),
      population(problems.error_count() == 0 ? description.output() : v1::Output(),
                 detail.periods(), ground, options.limits, problems),
      reader(population, anchors, ground, options, problems),
      rewind(description.history(), population, ground, options.limits, threads, problems),
      settings_bytes(2 * settings.SpaceUsedLong()) {}

Tally SceneParts::TallyWithoutGroups() const {
  Tally tally(options.limits);
  const uint64_t loose = settings_bytes + scratch_bytes + transient_bytes;
  tally.Add({sizeof(SceneParts) + loose, loose});
  tally.AddEndedSessions(population.ended_count());
  tally.Add(ground.footprint());
  tally.AddPlatforms(ground.platform_count());
  tally.AddEntities(anchors.entity_count() + anchors.vector_count(), anchors.name_bytes());
  tally.AddResults(population.result_bytes());
  return tally;
}

Tally SceneParts::TallyAll(uint64_t cohorts) const {
  Tally tally = TallyWithoutGroups();
  for (const auto& [name, group] : population.groups())
    tally.AddGroup(*group, group->size(), cohorts);
  return tally;
}

uint64_t SceneParts::ScratchBytes(const v1::Tick& tick, uint64_t hitbox_bytes) const {
  uint64_t rows = 0;
  for (const v1::Block& block : tick.blocks()) rows += block.ids().size() / sizeof(uint64_t);
  rows -= std::min<uint64_t>(rows, population.size());  // Each session has room for one.
  return rows * RowPlan::kMostBytesForEachRow +
         tick.blocks().size() * (sizeof(CheckedBlock) + sizeof(RowPlan)) +
         MostAnswerBytes(tick.rays(), hitbox_bytes, options.limits);
}

v1::Scene SceneParts::SettingsAndRigs() const {
  v1::Scene description = settings;
  for (const auto& [name, group] : population.groups()) {
    (*description.mutable_rigs())[name] = group->rig().message;
  }
  return description;
}

Scene::Scene(std::unique_ptr<SceneParts> parts) : parts_(std::move(parts)) {}
Scene::~Scene() = default;

absl::StatusOr<std::unique_ptr<Scene>> Scene::Create(const v1::Scene& description,
                                                     const SceneOptions& options) {
  if (absl::Status status = UseSimdTargetFromEnvironment(); !status.ok()) return status;
  if (absl::Status status = CheckLimits(options.limits); !status.ok()) return status;
  const StandardFloatMode float_mode;
  auto parts = std::make_unique<SceneParts>(description, options);
  TickGrowth growth(*parts);
  if (parts->hosted) {
    if (absl::Status room = growth.AskFor(description.rigs(), description.ground()); !room.ok())
      return room;
  }
  parts->reader.SetRigs(description.rigs());
  parts->reader.SetGround(description.ground(), parts->top.Field("ground"));
  if (parts->host.stopped()) return SceneStopped();
  parts->warnings = parts->problems.Take();
  if (absl::Status status = ErrorsAsStatus(parts->warnings); !status.ok()) return status;
  return std::unique_ptr<Scene>(new Scene(std::move(parts)));
}

absl::StatusOr<v1::Frame> Scene::Inspect(const v1::Output& output,
                                         std::span<const uint64_t> sessions) const {
  const SceneParts& scene = *parts_;
  const Limits& limits = scene.options.limits;
  const Path& top = scene.top;
  Problems problems(limits.problems);
  CheckOutput(output, limits, top.Field("output"), problems);
  problems.WithinLimit(sessions.size(), limits.sessions, "sessions", top.Field("sessions"));
  if (absl::Status status = ErrorsAsStatus(problems.Take()); !status.ok()) return status;

  const StandardFloatMode float_mode;
  return InspectSessions({scene.population,
                          {scene.anchors, scene.ground, scene.detail},
                          scene.frame,
                          limits,
                          scene.host},
                         output, sessions);
}

absl::StatusOr<v1::RaycastResponse> Scene::Raycast(const v1::RaycastRequest& request) const {
  Rewind& rewind = parts_->rewind;  // What it records and indexes here changes no answer.
  const Limits& limits = parts_->options.limits;
  const uint64_t bytes =
      MostAnswerBytes(request.rays(), parts_->TallyAll(1).hitbox_bytes(), limits);
  if (absl::Status room = parts_->host.Borrow(2 * bytes); !room.ok()) return room;
  Problems problems(limits.problems);
  v1::RaycastResponse response;
  const StandardFloatMode float_mode;
  rewind.Answer(request.rays(), last_number(), problems, *response.mutable_rays());
  if (parts_->host.stopped()) return SceneStopped();
  if (response.rays_size() != request.rays_size()) return ErrorsAsStatus(problems.Take());
  for (v1::Problem& problem : problems.Take()) *response.add_problems() = std::move(problem);
  const History& history = rewind.history();
  const bool recorded = history.last_number() == last_number();
  response.set_first_number(recorded ? history.first_number() : last_number());
  response.set_last_number(last_number());
  return response;
}

absl::StatusOr<v1::Tick> SceneInternals::DescribeInputs(const Scene& scene,
                                                        std::span<const uint64_t> sessions) {
  const SceneParts& parts = *scene.parts_;
  return sinew::DescribeInputs(parts.population, parts.anchors, sessions, parts.host);
}

absl::StatusOr<v1::Scene> SceneInternals::Describe(const Scene& scene) {
  const SceneParts& parts = *scene.parts_;
  uint64_t bytes = parts.settings_bytes + parts.ground.footprint().saved;
  for (const auto& [name, group] : parts.population.groups()) bytes += group->rig().footprint.saved;
  if (absl::Status room = parts.host.Borrow(bytes); !room.ok()) return room;
  return scene.Describe();
}

std::vector<uint64_t> SceneInternals::FirstSessions(const Scene& scene, size_t count) {
  std::vector<uint64_t> ids;
  for (const Session* session : scene.parts_->population.roster() | std::views::take(count)) {
    ids.push_back(session->id);
  }
  return ids;
}

Footprint Scene::footprint() const { return parts_->Measure(); }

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

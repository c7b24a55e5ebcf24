#include "sinew/engine/scene.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/limits.h"
#include "solvers/math/float_mode.h"
#include "solvers/math/simd.h"
#include "solvers/scene/input/session_inputs.h"
#include "solvers/scene/memory/forecast.h"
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

Scene::Parts::Parts(const v1::Scene& description, const SceneOptions& scene_options)
    : settings(description),
      pool(scene_options.pool),
      problems(scene_options.limits.problems),
      options(ReadSceneSettings(description, scene_options, problems)),
      ground(anchors, options.limits, options.world_up, options.metres_per_unit),
      detail(description.level_of_detail(), options.limits, top.Field("level_of_detail"), problems),
      population(problems.error_count() == 0 ? description.output() : v1::Output(),
                 detail.periods(), options.limits, problems),
      reader(population, anchors, ground, options, problems),
      rewind(description.history(), population, ground, options.limits, pool, problems),
      settings_bytes(BytesOfSettings(description, options.limits)) {
  settings.clear_rigs();
  settings.clear_ground();
}

v1::Scene Scene::Parts::SettingsAndRigs() const {
  v1::Scene description = settings;
  for (const auto& [name, group] : population.groups()) {
    (*description.mutable_rigs())[name] = group->rig().message;
  }
  return description;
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

v1::Tick SceneInternals::DescribeInputs(const Scene& scene, std::span<const uint64_t> sessions) {
  return sinew::DescribeInputs(scene.parts_->population, scene.parts_->anchors, sessions);
}

std::vector<uint64_t> SceneInternals::FirstSessions(const Scene& scene, size_t count) {
  std::vector<uint64_t> ids;
  for (const Session* session : scene.parts_->population.roster() | std::views::take(count)) {
    ids.push_back(session->id);
  }
  return ids;
}

uint64_t Scene::memory_bytes() const {
  return parts_->settings_bytes + parts_->transient_bytes +
         Census::Of(parts_->memory_sources()).Total(parts_->options.limits);
}

uint64_t Scene::MostGrowth(const v1::Tick& tick) const {
  const MemorySources memory_sources = parts_->memory_sources();
  const uint64_t now = Census::Of(memory_sources).Total(memory_sources.limits);
  return std::max(MostBytesAfter(tick, memory_sources), now) - now;
}

uint64_t Scene::MostBytes(const v1::Scene& description, const Limits& limits) {
  return BytesOfSettings(description, limits) + MostBytesOfCreated(description, limits);
}

uint64_t SceneInternals::MostBytes(const v1::SavedScene& saved, const Limits& limits) {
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

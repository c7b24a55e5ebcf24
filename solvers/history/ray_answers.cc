#include "solvers/history/ray_answers.h"

#include <algorithm>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "solvers/base/host.h"
#include "solvers/base/limits.h"
#include "solvers/base/values.h"
#include "solvers/base/work_budget.h"

namespace sinew {
namespace {

constexpr Range kRayLengthRange = {0, 1e13};
constexpr Range kRayRadiusRange = {0, 1e9};

std::string WhatIsHeld(const History& history, uint64_t asked) {
  const uint64_t first = history.first_number();
  const uint64_t last = history.last_number();
  if (last == 0) return "is empty; send a tick first";
  const std::string limit = DescribeLimit("history_bytes", history.most_bytes());
  if (first == 0) {
    return absl::StrCat("is empty, as tick ", last, " alone is over ", limit,
                        "; use fewer hitboxes or sessions");
  }
  const bool too_large = last - first < history.past_ticks() && first > 1;
  const std::string advice = asked >= last ? "wait for a later tick"
                             : too_large
                                 ? "use fewer hitboxes or sessions: " + limit + " cut it short"
                                 : "raise the scene's `history.ticks`";
  return absl::StrCat("runs from tick ", first, " to tick ", last, "; ask within that, or ",
                      advice);
}

void WriteOutcome(v1::RayResult::Outcome outcome, v1::RayResult& result) {
  result.set_outcome(outcome);
  result.clear_session();
  result.clear_hitbox();
  result.clear_piece();
  if (outcome == v1::RayResult::HITBOX || outcome == v1::RayResult::GROUND) return;
  result.clear_point();
  result.clear_normal();
  result.clear_distance();
}

void WriteContact(const Ray& ray, double radius, const RayHit& hit, v1::RayResult& result) {
  const Vec3d normal = Normalized(hit.normal);  // Zeros if it started inside.
  Write(ray.origin + (ray.direction * hit.t - normal * radius), *result.mutable_point());
  Write(Length(normal) > 0 ? normal : Vec3d{} - ray.direction, *result.mutable_normal());
  result.set_distance(hit.t);
}

class RayAnswerer {
 public:
  RayAnswerer(History& history, const Ground& ground, const Limits& limits, Problems& problems)
      : history_(history),
        ground_(ground),
        limits_(limits),
        problems_(problems),
        budget_("ray_work", limits.ray_work,
                "this ray and all after it were refused; cast fewer, shorter or thinner rays") {}

  // False if it is refused.
  bool Answer(const v1::Ray& message, const Path& path, v1::RayResult& result) {
    if (budget_.exceeded()) return false;
    const uint64_t errors = problems_.error_count();
    const Ray ray = ReadRay(message, path);
    if (problems_.error_count() > errors) return false;
    const std::optional<HistorySample> sample = FindSample(message, path);
    if (!sample) return false;
    const uint64_t work = Cast(message, ray, *sample, result);
    return budget_.Spend(work, path, problems_) && Show(message, *sample, path, result);
  }

 private:
  // It checks the whole message.
  Ray ReadRay(const v1::Ray& message, const Path& path) {
    const Ray ray = {
        ReadVector(message.origin(), kPositionRange, path.Field("origin"), problems_),
        ReadDirection(message.direction(), path.Field("direction"), problems_), 0,
        ReadNumber(message.has_max_distance() ? message.max_distance() : kRayLengthRange.max,
                   kRayLengthRange, path.Field("max_distance"), problems_)};
    ReadNumber(message.radius(), kRayRadiusRange, path.Field("radius"), problems_);
    ReadNumber(message.fraction(), kUnitRange, path.Field("fraction"), problems_);
    problems_.WithinLimit(static_cast<uint64_t>(message.ignore_size()), limits_.ray_sessions,
                          "ray_sessions", path.Field("ignore"));
    problems_.WithinLimit(static_cast<uint64_t>(message.show_sessions_size()), limits_.ray_sessions,
                          "ray_sessions", path.Field("show_sessions"));
    return ray;
  }

  std::optional<HistorySample> FindSample(const v1::Ray& message, const Path& path) {
    const uint64_t number = message.tick() == 0 ? history_.last_number() : message.tick();
    const double fraction = message.fraction();
    std::optional<HistorySample> sample = history_.At(number, fraction);
    if (sample) return sample;
    problems_.Error(code::kOutsideHistory, path.Field("tick"),
                    absl::StrCat("tick ", number, fraction > 0 ? absl::StrCat(" + ", fraction) : "",
                                 " is outside the history, which ", WhatIsHeld(history_, number)));
    return std::nullopt;
  }

  // Returns its work.
  uint64_t Cast(const v1::Ray& message, const Ray& ray, const HistorySample& sample,
                v1::RayResult& result) {
    const double radius = message.radius();
    uint64_t work = 0;
    const std::optional<SessionHit> body = sample.Sweep(
        ray, radius, {message.ignore().data(), static_cast<size_t>(message.ignore_size())}, work);
    std::optional<Ground::Obstruction> ground;
    if (message.blocked_by_ground()) {
      ground = ground_.Sweep(
          {ray.origin, ray.direction, 0, body ? body->hit.t : ray.far}, radius,
          [&](uint64_t platform) { return sample.FindPlatform(platform); }, work);
    }
    if (ground && (!body || ground->hit.t < body->hit.t)) {
      WriteOutcome(v1::RayResult::GROUND, result);
      result.set_piece(*ground->piece);
      WriteContact(ray, radius, ground->hit, result);
    } else if (body) {
      WriteOutcome(v1::RayResult::HITBOX, result);
      result.set_session(body->session);
      result.set_hitbox(*body->hitbox);
      WriteContact(ray, radius, body->hit, result);
    } else {
      WriteOutcome(v1::RayResult::MISS, result);
    }
    return work;
  }

  bool Show(const v1::Ray& message, const HistorySample& sample, const Path& path,
            v1::RayResult& result) {
    absl::InlinedVector<uint64_t, 16> ids(message.show_sessions().begin(),
                                          message.show_sessions().end());
    if (message.show_hit() && result.session() != 0) ids.push_back(result.session());
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

    absl::InlinedVector<std::pair<uint64_t, BlendedHitboxes>, 16> shown;
    uint64_t total = shown_;
    for (const uint64_t id : ids) {
      const std::optional<BlendedHitboxes> hitboxes = sample.FindSession(id);
      if (!hitboxes) continue;
      shown.emplace_back(id, *hitboxes);
      total += hitboxes->list->entries().size();
    }
    if (!problems_.WithinLimit(total, limits_.shown_hitboxes, "shown_hitboxes", path)) return false;
    shown_ = total;
    ResizeMessages(*result.mutable_shown(), shown.size());
    for (int i = 0; i < result.shown_size(); ++i) {
      result.mutable_shown(i)->set_session(shown[i].first);
      shown[i].second.Describe(*result.mutable_shown(i)->mutable_hitboxes());
    }
    return true;
  }

  History& history_;
  const Ground& ground_;
  const Limits& limits_;
  Problems& problems_;
  WorkBudget budget_;
  uint64_t shown_ = 0;
};

}  // namespace

uint64_t MostAnswerBytes(const RayMessages& rays, uint64_t hitbox_bytes, const Limits& limits) {
  if (std::cmp_greater(rays.size(), limits.rays)) return 0;
  uint64_t shown = 0;
  for (const v1::Ray& ray : rays) shown += ray.show_sessions().size() + (ray.show_hit() ? 1 : 0);
  const uint64_t most_shown =
      limits.shown_hitboxes * (HitboxList::kEntryBytes + 2 * limits.name_bytes);
  return rays.size() * 2 * (sizeof(v1::RayResult) + 2 * sizeof(v1::Vec3)) +
         std::min(shown * hitbox_bytes, most_shown);
}

void AnswerRays(const RayMessages& rays, History& history, const Ground& ground,
                const Limits& limits, Problems& problems, RayResults& results, SceneHost& host) {
  const Path top;
  const auto count = static_cast<size_t>(rays.size());
  problems.set_session(0);
  ResizeMessages(results,
                 problems.WithinLimit(count, limits.rays, "rays", top.Field("rays")) ? count : 0);
  RayAnswerer answerer(history, ground, limits, problems);
  for (int i = 0; i < results.size() && Proceed(host); ++i) {
    if (answerer.Answer(rays[i], top.Item("rays", i), results[i])) continue;
    WriteOutcome(v1::RayResult::REFUSED, results[i]);
    ResizeMessages(*results[i].mutable_shown(), 0);
  }
}

}  // namespace sinew

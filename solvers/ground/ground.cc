#include "solvers/ground/ground.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/host.h"
#include "solvers/base/names.h"
#include "solvers/base/shared_by_content.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

bool IsFlattened(const Vec3d& scale) {
  return std::min({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)}) < 1e-12;
}

// A ray's t means the same in every frame.
std::optional<RayHit> CastAtPlatform(const GroundPiece& piece, const Transformd& frame,
                                     const Ray& ray, CastWork& work) {
  const Vec3d& scale = frame.scale;
  if (IsFlattened(scale)) return std::nullopt;
  const Vec3d shrink = {1 / scale.x, 1 / scale.y, 1 / scale.z};
  const auto inward = [&](const Vec3d& v) { return shrink * Rotate(Inverse(frame.rotation), v); };
  std::optional<RayHit> hit = piece.Cast(
      {inward(ray.origin - frame.translation), inward(ray.direction), ray.near, ray.far}, work);
  if (hit) hit->normal = Rotate(frame.rotation, shrink * hit->normal);
  return hit;
}

// The piece is scaled and not the ray, or the sphere would not stay round.
std::optional<RayHit> SweepAtPlatform(const GroundPiece& piece, const Transformd& frame,
                                      const Ray& ray, double radius, uint64_t& work) {
  if (IsFlattened(frame.scale)) return std::nullopt;
  const Quatd back = Inverse(frame.rotation);
  const Vec3d direction = Normalized(Rotate(back, ray.direction));
  std::optional<RayHit> hit =
      piece.Sweep({Rotate(back, ray.origin - frame.translation), direction, 0, ray.far}, radius,
                  frame.scale, work);
  if (hit) hit->normal = Rotate(frame.rotation, hit->normal);
  return hit;
}

}  // namespace

std::vector<Ground::Entry>::iterator Ground::Find(const std::string& name) {
  return name.empty() ? entries_.end() : std::ranges::find(entries_, name, &Entry::name);
}

template <typename Message>
void Ground::SetPiece(const Message& message, std::set<std::string>& named, const Path& path,
                      Problems& problems, WorkCheck bearable) {
  const std::string& name = message.name();
  const std::string& entity = message.entity();
  if ((!name.empty() && !CheckName(name, limits_, path.Field("name"), problems)) ||
      (!entity.empty() && !CheckName(entity, limits_, path.Field("entity"), problems))) {
    return;
  }
  if (!name.empty() && !named.insert(name).second) {
    problems.Error(
        code::kDuplicate, path.Field("name"),
        absl::StrCat("another of these pieces is called ", Quoted(name), "; rename one"));
    return;
  }
  const auto old = Find(name);
  const bool replaces = old != entries_.end();
  const uint64_t own = TriangleCount(message);
  const uint64_t triangles = triangles_ + own - (replaces ? old->triangles : 0);
  if (!problems.WithinLimit(entries_.size() + (replaces ? 0 : 1), limits_.ground_pieces,
                            "ground_pieces", path) ||
      !problems.WithinLimit(triangles, limits_.ground_triangles, "ground_triangles", path)) {
    return;
  }
  std::string content = SortedBytes(message).append(message.GetTypeName());
  AppendContent(up_, content);
  std::shared_ptr<const GroundPiece> piece = SharedByContent<GroundPiece>(
      std::move(content), [&] { return ReadPiece(message, up_, path, problems); });
  if (piece == nullptr) return;
  const uint64_t others = probe_work_ - (replaces ? 1 + old->piece->depth : 0);
  if (!bearable(others + 1 + piece->depth, path)) return;
  Entry& entry = replaces ? *old : entries_.emplace_back();
  entry = Entry{name, entity.empty() ? 0 : NameHash(entity), own, FootprintOfPiece(message, own),
                std::move(piece)};
  Recount();
}

void Ground::Set(const v1::Ground& ground, const Path& path, Problems& problems,
                 WorkCheck bearable) {
  const int count = ground.planes_size() + ground.meshes_size() + ground.height_fields_size();
  if (!problems.WithinLimit(static_cast<uint64_t>(count), limits_.ground_pieces, "ground_pieces",
                            path)) {
    return;
  }
  std::set<std::string> named;
  const auto set_each = [&](const auto& messages, std::string_view field) {
    for (int i = 0; i < messages.size() && Proceed(host_); ++i) {
      SetPiece(messages[i], named, path.Item(field, i), problems, bearable);
    }
  };
  set_each(ground.planes(), "planes");
  set_each(ground.meshes(), "meshes");
  set_each(ground.height_fields(), "height_fields");
}

void Ground::Remove(const std::string& name, const Path& path, Problems& problems) {
  const auto entry = Find(name);
  if (entry == entries_.end()) {
    problems.Warning(
        code::kUnknownGround, path,
        absl::StrCat("no piece of ground ", Quoted(name), " to remove; check its spelling"));
    return;
  }
  entries_.erase(entry);
  Recount();
}

void Ground::RollBack(const Pieces& pieces) {
  entries_ = pieces;
  Recount();
}

void Ground::Recount() {
  triangles_ = probe_work_ = platform_count_ = 0;
  footprint_ = {};
  for (const Entry& entry : entries_) {
    triangles_ += entry.triangles;
    footprint_ += entry.footprint;
    probe_work_ += 1 + entry.piece->depth;
    platform_count_ += entry.carrier == 0 ? 0 : 1;
  }
}

void Ground::Describe(v1::Ground& out) const {
  for (const Entry& entry : entries_) entry.piece->Describe(out);
}

std::optional<RayHit> Ground::Cast(const Ray& ray) const {
  // A pose or a root with a scale of 0 gives rays that go nowhere.
  if (!(Dot(ray.origin, ray.origin) < 1e60 && Dot(ray.direction, ray.direction) > 1e-60 &&
        ray.near <= ray.far)) {
    return std::nullopt;
  }
  if (host_.stopped()) return std::nullopt;
  std::optional<RayHit> first;
  CastWork work;
  for (const Entry& entry : entries_) {
    std::optional<RayHit> hit;
    if (entry.carrier == 0) {
      hit = entry.piece->Cast(ray, work);
    } else if (const Transformd* frame = anchors_.Find({entry.carrier})) {
      hit = CastAtPlatform(*entry.piece, *frame, ray, work);
    }
    if (hit && (!first || hit->t < first->t)) first = {hit->t, hit->normal, entry.carrier};
  }
  // On such ground, one batch can take far longer than its host means to wait.
  constexpr uint64_t kSlowCast = 256;
  if (entries_.size() + work.tested > kSlowCast) host_.Pause();
  if (first) {
    first->normal = Normalized(first->normal * (Dot(first->normal, ray.direction) > 0 ? -1 : 1));
  }
  return first;
}

std::optional<Ground::Obstruction> Ground::Sweep(const Ray& ray, double radius, FindCarrier find,
                                                 uint64_t& work) const {
  CastWork cast = {.crossed = entries_.size()};
  std::optional<Obstruction> first;
  for (const Entry& entry : entries_) {
    const std::optional<Transformd> frame = entry.carrier == 0 ? Transformd{} : find(entry.carrier);
    if (!frame) continue;
    const std::optional<RayHit> hit = radius > 0
                                          ? SweepAtPlatform(*entry.piece, *frame, ray, radius, work)
                                          : CastAtPlatform(*entry.piece, *frame, ray, cast);
    if (hit && (!first || hit->t < first->hit.t)) {
      const bool faces_away = radius == 0 && Dot(hit->normal, ray.direction) > 0;
      first = {{std::abs(hit->t), hit->normal * (faces_away ? -1 : 1), entry.carrier}, &entry.name};
    }
  }
  work += cast.crossed.value_or(0);
  return first;
}

void Ground::ForEachPlatform(absl::FunctionRef<void(uint64_t, const Transformd&)> visit) const {
  for (const Entry& entry : entries_) {
    const Transformd* frame = entry.carrier == 0 ? nullptr : anchors_.Find({entry.carrier});
    if (frame != nullptr) visit(entry.carrier, *frame);
  }
}

}  // namespace sinew

// A scene's ground: the planes, meshes and height fields that feet stand on and that block shots.
//
// The ground is a short list of pieces, and a ray tries each in turn. A piece that an entity
// carries is a platform, and the ray is taken into that entity's frame. Each mesh and height field
// has a BVH (triangle_index.h). A piece is immutable, so scenes and checkpoints share equal ones.
// The list changes only while a tick is read, so the threads that solve batches cast rays without a
// lock.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "sinew/engine/limits.h"
#include "solvers/batch/anchors.h"
#include "solvers/ground/piece.h"

namespace sinew {

class Ground {
 public:
  struct Entry {
    std::string name;
    uint64_t carrier;
    uint64_t triangles;
    Footprint footprint;
    std::shared_ptr<const GroundPiece> piece;
  };
  using Pieces = std::vector<Entry>;  // Oldest first.

  // `anchors` has the entities that carry platforms. It, `limits` and `host` must outlive this.
  Ground(const Anchors& anchors, const Limits& limits, const Vec3d& up, double metres_per_unit,
         SceneHost& host = SceneHost::None())
      : anchors_(anchors), limits_(limits), host_(host), up_(up), metre_(1 / metres_per_unit) {}

  // Whether the scene can bear such a probe_work. It reports why not.
  using WorkCheck = absl::FunctionRef<bool(uint64_t probe_work, const Path& path)>;
  // Adds pieces, or replaces them by name. A broken one is reported and changes nothing.
  void Set(
      const v1::Ground& ground, const Path& path, Problems& problems,
      WorkCheck bearable = [](uint64_t, const Path&) { return true; });
  void Remove(const std::string& name, const Path& path, Problems& problems);
  void Describe(v1::Ground& out) const;
  const Pieces& pieces() const { return entries_; }
  const Footprint& footprint() const { return footprint_; }
  // The pieces and triangles that one probe from above tests, for the limit `tick_work`.
  uint64_t probe_work() const { return probe_work_; }
  uint64_t platform_count() const { return platform_count_; }
  // Whether a foot could meet a step. One piece without a riser has none, and needs no looking
  // ahead.
  bool has_steps() const {
    return entries_.size() != 1 || entries_[0].piece->has_risers || entries_[0].carrier != 0;
  }
  // To what pieces() once was.
  void RollBack(const Pieces& pieces);

  // The first hit, in world space; of two at the same t, that of the older piece. It misses once
  // the host has stopped the scene.
  std::optional<RayHit> Cast(const Ray& ray) const;

  struct Obstruction {
    RayHit hit;
    const std::string* piece;  // Its name.
  };
  using FindCarrier = absl::FunctionRef<std::optional<Transformd>(uint64_t carrier)>;
  // The same for a sphere, as in sweep.h, with the platforms where `find` puts them. The radius may
  // be 0. It adds the pieces to `work`, and about how many triangles are tested.
  std::optional<Obstruction> Sweep(const Ray& ray, double radius, FindCarrier find,
                                   uint64_t& work) const;
  // Calls `visit(carrier, frame)` for each platform whose entity exists.
  void ForEachPlatform(absl::FunctionRef<void(uint64_t, const Transformd&)> visit) const;

  const Vec3d& up() const { return up_; }
  double metre() const { return metre_; }  // In world units.

 private:
  template <typename Message>
  void SetPiece(const Message& message, std::set<std::string>& named, const Path& path,
                Problems& problems, WorkCheck bearable);
  std::vector<Entry>::iterator Find(const std::string& name);
  void Recount();

  const Anchors& anchors_;
  const Limits& limits_;
  SceneHost& host_;
  Vec3d up_;
  double metre_;
  Pieces entries_;
  uint64_t triangles_ = 0;
  Footprint footprint_;
  uint64_t probe_work_ = 0;
  uint64_t platform_count_ = 0;
};

}  // namespace sinew

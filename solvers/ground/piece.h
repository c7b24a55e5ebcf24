// One piece of ground, checked and ready for rays.
#pragma once

#include <memory>

#include "sinew/engine/scene_host.h"
#include "sinew/v1/ground.pb.h"
#include "solvers/base/problems.h"
#include "solvers/ground/ray.h"

namespace sinew {

class GroundPiece {
 public:
  virtual ~GroundPiece() = default;

  // In the frame of the piece's entity, or the world's.
  virtual std::optional<RayHit> Cast(const Ray& ray, CastWork& work) const = 0;
  // A sphere, as in sweep.h, against the piece with `scale` applied. No factor of that is 0.
  // It adds about how many triangles it tests to `work`.
  virtual std::optional<RayHit> Sweep(const Ray& ray, double radius, const Vec3d& scale,
                                      uint64_t& work) const = 0;
  // Adds the message that it was made from.
  virtual void Describe(v1::Ground& out) const = 0;

  // About how many triangles lie over one another, and so what a foot's probe tests.
  uint64_t depth = 0;
  // False only if it is known to be one sheet with no face as steep as a riser.
  bool has_risers = true;
};

// Known before a piece is read, so that one past the limit is refused at once.
inline uint64_t TriangleCount(const v1::Ground::Plane& /*plane*/) { return 0; }
uint64_t TriangleCount(const v1::Ground::Mesh& mesh);
uint64_t TriangleCount(const v1::Ground::HeightField& field);

// About what a piece takes in memory, with its index.
Footprint FootprintOfPiece(const google::protobuf::Message& piece, uint64_t triangles);

// Each is null after an error. None reads the name or the entity. `up` is the scene's.
std::unique_ptr<GroundPiece> ReadPiece(const v1::Ground::Plane& plane, const Vec3d& up,
                                       const Path& path, Problems& problems);
std::unique_ptr<GroundPiece> ReadPiece(const v1::Ground::Mesh& mesh, const Vec3d& up,
                                       const Path& path, Problems& problems);
std::unique_ptr<GroundPiece> ReadPiece(const v1::Ground::HeightField& field, const Vec3d& up,
                                       const Path& path, Problems& problems);

}  // namespace sinew

// What custom stages draw their debug shapes on.
#pragma once

#include "sinew/engine/geometry.h"
#include "sinew/v1/frame.pb.h"

namespace sinew {

// Points and lengths are in character space. A shape that is not finite is dropped, and so are a
// session's shapes past kMostShapes.
class Canvas {
 public:
  static constexpr int kMostShapes = 256;

  Canvas(const Transformd& character_to_world, v1::SessionResult& result)
      : character_to_world_(character_to_world), result_(result) {}

  void Line(const Vec3d& from, const Vec3d& to);
  void Sphere(const Vec3d& centre, double radius);

 private:
  Transformd character_to_world_;
  v1::SessionResult& result_;
};

}  // namespace sinew

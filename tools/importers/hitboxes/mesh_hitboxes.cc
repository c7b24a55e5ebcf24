#include "tools/importers/hitboxes/mesh_hitboxes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/importers/hitboxes/body_parts.h"
#include "tools/importers/hitboxes/outline_fit.h"
#include "tools/importers/hitboxes/props.h"
#include "tools/importers/refusal.h"
#include "tools/importers/units.h"

namespace sinew {
namespace {

// A part has the skin on which it weighs at least this share of what any other part does. So
// neighbours overlap a little, and bending opens no gap between them.
constexpr double kSharedSkin = 0.8;
// For the same reason a box runs on this far into its neighbours, in the unit of a part's space.
constexpr double kBoxOverlap = 0.008;
// A capsule is cheaper to keep and to hit, and rolls smoothly at a joint.
constexpr double kCapsuleLead = 0.015;
// A box can score well on ears or a hairdo while it cuts off the face.
constexpr double kHeadCapsuleLead = 0.05;

using FittedShape = std::variant<FittedCapsule, FittedBox>;

struct PartSurface {
  std::vector<Edge> edges;  // In the part's space.
  double area = 0;
};

// A limb reaches both of its joints, whatever its skin weights say, so that no shot passes between
// two of them.
void Reach(const Vec3d& joint, FittedCapsule& capsule) {
  const Vec3d way = Normalized(capsule.end - capsule.start);
  const double slack = capsule.radius / 2;
  capsule.start = capsule.start + way * std::min(0.0, Dot(joint - capsule.start, way) + slack);
  capsule.end = capsule.end + way * std::max(0.0, Dot(joint - capsule.end, way) - slack);
}

void Reach(const Vec3d& joint, FittedBox& box) {
  const double along = Dot(joint - box.centre, box.axes[1]);
  const double growth = std::max(0.0, std::abs(along) - box.half_size[1]) / 2;
  box.half_size[1] += growth;
  box.centre = box.centre + box.axes[1] * std::copysign(growth, along);
}

class MeshFitter {
 public:
  MeshFitter(const BodyMesh& mesh, const RestSkeleton& rest, const BodyParts& body)
      : mesh_(mesh),
        rest_(rest),
        body_(body),
        surfaces_(body.parts.size()),
        carried_(rest.size()) {}

  // In the file's unit.
  std::vector<v1::Hitbox> Fit() && {
    for (const BodyMesh::Triangle& triangle : TrianglesOfBody(mesh_, body_)) Divide(triangle);
    for (const PartSurface& surface : surfaces_) {
      constexpr double kLeastArea = 1e-4;
      fits_.push_back(surface.area > kLeastArea ? std::optional(FitOutline(surface.edges))
                                                : std::nullopt);
    }
    std::vector<std::optional<FittedShape>> shapes;
    for (size_t i = 0; i < fits_.size(); ++i) shapes.push_back(BetterShape(i));

    std::vector<v1::Hitbox> hitboxes;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const std::optional<FittedShape> shape = shapes[i] ? shapes[i] : HiddenShape(i, shapes);
      const size_t bone = Carrier(i);
      const Eigen::Affine3d to_bone = rest_.Frame(bone).inverse();
      if (!shape || !to_bone.matrix().allFinite()) continue;
      v1::Hitbox& hitbox = hitboxes.emplace_back();
      hitbox.set_name(body_.parts[i].role);
      hitbox.set_bone(mesh_.skeleton.bones(static_cast<int>(bone)).name());
      std::visit([&](const auto& one) { Describe(one, body_.parts[i], bone, hitbox); }, *shape);
    }
    return hitboxes;
  }

 private:
  // From 0 up, the vertex is in the part.
  double Belonging(const BodyMesh::Vertex& vertex, size_t part) const {
    double own = 0;
    double rival = 0;
    for (const BodyMesh::Influence& influence : vertex.influences) {
      if (influence.weight == 0) break;
      const std::optional<size_t> its = body_.part_of_bone[influence.bone];
      double total = 0;
      for (const auto& [bone, weight] : vertex.influences) {
        if (body_.part_of_bone[bone] == its) total += weight;
      }
      double& most = its == part ? own : rival;
      most = std::max(most, total);
    }
    return own + rival == 0 ? -1 : own - kSharedSkin * rival;
  }

  void Divide(const BodyMesh::Triangle& triangle) {
    uint32_t done = 0;  // A bit for each part.
    for (const uint32_t vertex : triangle) {
      for (const auto& [bone, weight] : mesh_.vertices[vertex].influences) {
        const std::optional<size_t> part = body_.part_of_bone[bone];
        if (weight == 0 || !part || (done >> *part & 1) != 0) continue;
        done |= 1U << *part;
        AddToPart(triangle, *part);
      }
    }
  }

  // Clips the triangle to where it belongs to the part.
  void AddToPart(const BodyMesh::Triangle& triangle, size_t part) {
    std::array<Vec3d, 3> corners;
    std::array<double, 3> belonging;
    for (size_t i = 0; i < 3; ++i) {
      const BodyMesh::Vertex& vertex = mesh_.vertices[triangle[i]];
      corners[i] = body_.parts[part].FromCharacter(vertex.position);
      belonging[i] = Belonging(vertex, part);
    }
    std::array<Vec3d, 4> polygon;
    size_t count = 0;
    for (size_t i = 0; i < 3; ++i) {
      const size_t next = (i + 1) % 3;
      if (belonging[i] >= 0) polygon[count++] = corners[i];
      if ((belonging[i] >= 0) == (belonging[next] >= 0)) continue;
      const double share = belonging[i] / (belonging[i] - belonging[next]);
      polygon[count++] = corners[i] + (corners[next] - corners[i]) * share;
    }
    double area = 0;
    for (size_t i = 2; i < count; ++i) {
      area += Length(Cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0])) / 2;
    }
    if (area == 0) return;
    PartSurface& surface = surfaces_[part];
    surface.area += area;
    for (size_t i = 0; i < count; ++i)
      surface.edges.push_back({polygon[i], polygon[(i + 1) % count]});
    for (const uint32_t vertex : triangle) {
      for (const auto& [bone, weight] : mesh_.vertices[vertex].influences) {
        if (body_.part_of_bone[bone] == part) carried_[bone] += area * weight;
      }
    }
  }

  // The role's bone, unless it is only a link to one that moves most of the skin, as a wrist can
  // be.
  size_t Carrier(size_t part) const {
    double total = 0;
    size_t most = body_.parts[part].bone;
    for (size_t bone = 0; bone < carried_.size(); ++bone) {
      if (body_.part_of_bone[bone] != part) continue;
      total += carried_[bone];
      if (carried_[bone] > carried_[most]) most = bone;
    }
    return carried_[most] > 0.6 * total ? most : body_.parts[part].bone;
  }

  // A box cannot be written in the space of a bone that is scaled unevenly.
  bool KeepsRightAngles(size_t bone) const {
    const Eigen::Matrix3d axes = rest_.Frame(bone).linear();
    const Eigen::Matrix3d products = axes.transpose() * axes;
    return (products * (3 / products.trace())).isIdentity(0.05);
  }

  // Left and right get the same kind.
  std::optional<FittedShape> BetterShape(size_t index) const {
    if (!fits_[index]) return std::nullopt;
    const FittedPart& part = body_.parts[index];
    const auto unsided = [](std::string_view role) {
      return role.substr(role.starts_with("left") ? 4 : role.starts_with("right") ? 5 : 0);
    };
    const double capsule_lead =
        part.kind == FittedPart::Kind::kHead ? kHeadCapsuleLead : kCapsuleLead;
    double box_lead = 0;
    for (size_t i = 0; i < fits_.size(); ++i) {
      if (!fits_[i] || unsided(body_.parts[i].role) != unsided(part.role)) continue;
      box_lead += fits_[i]->box_score - fits_[i]->capsule_score - capsule_lead;
    }
    FittedCapsule capsule = fits_[index]->capsule;
    FittedBox box = fits_[index]->box;
    if (part.kind == FittedPart::Kind::kTrunk || part.kind == FittedPart::Kind::kLimb) {
      box.half_size[1] += kBoxOverlap;
    }
    if (part.kind == FittedPart::Kind::kLimb) {
      for (const Vec3d& joint : {Vec3d{}, Vec3d{0, part.length, 0}}) {
        Reach(joint, capsule);
        Reach(joint, box);
      }
    }
    if (box_lead > 0 && KeepsRightAngles(Carrier(index))) return box;
    return capsule;
  }

  // A part with no skin of its own is left to the engine, which gives it an adult's shape. But if
  // another part covers it, as a head can a neck, it gets a ball that stays within that one.
  std::optional<FittedShape> HiddenShape(size_t index,
                                         std::span<const std::optional<FittedShape>> shapes) const {
    const FittedPart& part = body_.parts[index];
    const Vec3d middle = {0, part.length / 2, 0};
    double depth = 0;
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (!shapes[i]) continue;
      const Vec3d there = body_.parts[i].FromCharacter(part.ToCharacter(middle));
      depth = std::max(depth,
                       std::visit([&](const auto& one) { return one.Depth(there); }, *shapes[i]));
    }
    if (depth < 1e-3 || part.kind == FittedPart::Kind::kHead) return std::nullopt;
    return FittedCapsule{middle, middle, depth};
  }

  v1::Vec3 InBone(const Vec3d& point, const FittedPart& part, size_t bone) const {
    return MessageOf(rest_.Frame(bone).inverse() * EigenVector(part.ToCharacter(point)));
  }

  void Describe(const FittedCapsule& shape, const FittedPart& part, size_t bone,
                v1::Hitbox& out) const {
    v1::Hitbox::Capsule& capsule = *out.mutable_capsule();
    *capsule.mutable_start() = InBone(shape.start, part, bone);
    *capsule.mutable_end() = InBone(shape.end, part, bone);
    const double largest_scale = rest_.Frame(bone).linear().colwise().norm().maxCoeff();
    capsule.set_radius(shape.radius * part.unit / largest_scale);
  }

  void Describe(const FittedBox& shape, const FittedPart& part, size_t bone,
                v1::Hitbox& out) const {
    const Eigen::Matrix3d to_bone = rest_.Frame(bone).linear().inverse();
    Eigen::Matrix3d axes;
    for (size_t i = 0; i < 3; ++i) {
      axes.col(static_cast<Eigen::Index>(i)) =
          to_bone * EigenVector(part.VectorToCharacter(shape.axes[i] * shape.half_size[i]));
    }
    v1::Hitbox::Box& box = *out.mutable_box();
    *box.mutable_centre() = InBone(shape.centre, part, bone);
    *box.mutable_half_size() = MessageOf(Eigen::Vector3d(axes.colwise().norm()));
    axes.colwise().normalize();
    axes.col(2) = axes.col(0).cross(axes.col(1));  // The bone may be mirrored.
    *box.mutable_rotation() = MessageOf(Eigen::Quaterniond(axes).normalized());
  }

  const BodyMesh& mesh_;
  const RestSkeleton& rest_;
  const BodyParts& body_;
  std::vector<PartSurface> surfaces_;
  std::vector<double> carried_;  // For each bone, the area of its part's skin that it moves.
  std::vector<std::optional<OutlineFit>> fits_;
};

}  // namespace

void FitMeshHitboxes(const BodyMeshReader& read_mesh, const ImportOptions& options,
                     ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  if (!HasHumanoidRoles(rig)) return;
  const absl::StatusOr<BodyMesh> mesh = read_mesh(options.max_triangles);
  if (!mesh.ok()) {
    const v1::Problem problem = ProblemsOf(mesh.status())[0];
    imported.warnings.push_back(WarningAt(
        code::kLeftOut, problem.path(),
        absl::StrCat("hitboxes will fit the skeleton and not the mesh: ", problem.message())));
    return;
  }
  const RestSkeleton rest(mesh->skeleton);
  const std::optional<BodyParts> body = FindBodyParts(rig, rest);
  if (!body) return;
  for (v1::Hitbox& hitbox : MeshFitter(*mesh, rest, *body).Fit()) {
    ScaleHitbox(options.scale, hitbox);
    *rig.add_mesh_hitboxes() = std::move(hitbox);
  }
  imported.notes.push_back(absl::StrCat("hitboxes fit the mesh of ", rig.mesh_hitboxes_size(),
                                        " of the body's ", body->parts.size(), " parts"));
}

}  // namespace sinew

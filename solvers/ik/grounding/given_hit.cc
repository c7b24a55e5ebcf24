#include "solvers/ik/grounding/given_hit.h"

namespace sinew {

HitColumns DeclareHit(BoneIndex foot, Compiler& compiler) {
  Schema& schema = compiler.schema();
  const std::string& name = schema.bone_names[Number(foot)];
  if (const std::optional<uint32_t> known = schema.foot_names.Find(name)) {
    return schema.ground_hits[*known];
  }
  const std::string key = ColumnKey("ground_hit", name);
  const HitColumns hit = {
      schema.layout.Add(key + "given", ColumnKind::kValue, uint32_t{0}, kUnitRange),
      schema.layout.Add(key + "found", ColumnKind::kValue, uint32_t{0}, kUnitRange),
      schema.layout.Add(key + "point", ColumnKind::kValue, Vec3d{}, kPositionRange),
      schema.layout.Add(key + "normal", ColumnKind::kValue, Vec3f{}, kPositionRange)};
  const std::string role = compiler.roles.RoleOf(foot);
  const uint32_t number = schema.foot_names.Intern(name);
  if (schema.bone_names.Find(role) == Number(foot)) schema.foot_names.Alias(role, number);
  schema.ground_hits.push_back(hit);
  return hit;
}

std::optional<RayHit> CastAtGivenHit(const HitColumns& hit, Lane session, const Ray& ray) {
  if (session.Get(hit.found) == 0) return std::nullopt;
  Vec3d normal = session.Get(hit.normal).As<double>();
  if (Length(normal) == 0) normal = ray.direction;
  if (Dot(normal, ray.direction) > 0) normal = normal * -1;
  return HitPlane(ray, session.Get(hit.point), normal);
}

}  // namespace sinew

// Humanoid roles: the VRM 1.0 names for the parts of a body.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/schema.h"

namespace sinew {

// The roles of a limb's bones.
struct LimbRoles {
  std::string limb;  // Such as "leftLeg".
  std::string root;
  std::string mid;
  std::string tip;
  std::string toes;  // Empty for an arm.
};

const std::vector<LimbRoles>& AllLimbRoles();
// Null if `name` is not one of the four limbs.
const LimbRoles* FindLimbRoles(const std::string& name);
// The same, with an error.
const LimbRoles* ResolveLimbRoles(const std::string& name, const Path& path, Problems& problems);

// A rig's `roles`, checked.
class Roles {
 public:
  Roles() = default;
  Roles(const v1::Rig& rig, const Schema& schema, const Path& path, Problems& problems);

  std::optional<BoneIndex> Find(const std::string& role) const;
  // Find, with an error unless the role has drawn one already.
  std::optional<BoneIndex> Require(const std::string& role, const Path& path,
                                   Problems& problems) const;
  // Empty if `bone` has none.
  std::string RoleOf(BoneIndex bone) const;

 private:
  void CheckBelow(const std::string& role, const std::string& above, const Schema& schema,
                  const Path& rig, Problems& problems);

  std::map<std::string, std::optional<BoneIndex>> bones_;  // Nothing for a role that is in error.
};

}  // namespace sinew

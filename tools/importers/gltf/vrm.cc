#include "tools/importers/gltf/vrm.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "solvers/format/quote.h"
#include "tools/importers/roles/roles.h"

namespace sinew {
namespace {

const JsonValue* HumanBones(const JsonValue& document, std::string_view extension) {
  const JsonValue* value = &document;
  for (const std::string_view key :
       std::initializer_list<std::string_view>{"extensions", extension, "humanoid", "humanBones"}) {
    if (value != nullptr) value = value->Find(key);
  }
  return value != nullptr && !value->items.empty() ? value : nullptr;
}

// VRM 1.0 moved the names of the thumb's bones along by one.
std::string RoleOfVrm0(const JsonValue& entry) {
  const JsonValue* bone = entry.Find("bone");
  if (bone == nullptr) return "";
  return absl::StrReplaceAll(
      bone->text, {{"ThumbProximal", "ThumbMetacarpal"}, {"ThumbIntermediate", "ThumbProximal"}});
}

}  // namespace

std::optional<VrmHumanoid> ReadVrmHumanoid(const JsonValue& document, std::string_view file,
                                           std::span<ModelNode> nodes) {
  const JsonValue* modern = HumanBones(document, "VRMC_vrm");
  const JsonValue* entries = modern != nullptr ? modern : HumanBones(document, "VRM");
  if (entries == nullptr) return std::nullopt;

  constexpr size_t kMaxWarnings = 20;
  VrmHumanoid vrm = modern != nullptr ? VrmHumanoid{"1.0", 1} : VrmHumanoid{"0.x", -1};
  const bool skinned = std::ranges::any_of(nodes, &ModelNode::is_joint);
  for (const JsonValue& entry : entries->items) {
    const std::string role = modern != nullptr ? entry.key : RoleOfVrm0(entry);
    const JsonValue* node = entry.Find("node");
    if (node == nullptr || node->text == "-1") continue;  // How exporters write an unused role.
    size_t index = 0;
    if (IsRoleName(role) && absl::SimpleAtoi(node->text, &index) && index < nodes.size() &&
        nodes[index].role.empty()) {
      nodes[index].role = role;
      nodes[index].is_joint = skinned;
    } else if (vrm.warnings.size() < kMaxWarnings) {
      vrm.warnings.push_back(WarningAt(
          code::kRolesUnsure, PlaceInFile(file, entry.line, "humanoid.humanBones"),
          absl::StrCat(Quoted(role), " on node ", node->Describe(),
                       " is left out: it is no role, or that is no free node; give --role")));
    }
  }
  return vrm;
}

}  // namespace sinew

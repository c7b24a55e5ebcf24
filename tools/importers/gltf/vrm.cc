#include "tools/importers/gltf/vrm.h"

#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "solvers/format/quote.h"
#include "tools/importers/roles/roles.h"

namespace sinew {
namespace {

constexpr std::string_view kVrmAnimation = "VRMC_vrm_animation";

// Null if any of the members on the way is absent.
const JsonValue* Below(const JsonValue& top, std::initializer_list<std::string_view> keys) {
  const JsonValue* value = &top;
  for (const std::string_view key : keys) {
    if (value != nullptr) value = value->Find(key);
  }
  return value;
}

// The items of the member `key`, to edit.
std::span<JsonValue> ItemsOf(JsonValue& object, std::string_view key) {
  const auto member = std::ranges::find(object.items, key, &JsonValue::key);
  return member == object.items.end() ? std::span<JsonValue>() : member->items;
}

const JsonValue* HumanBones(const JsonValue& document, std::string_view extension) {
  const JsonValue* value = Below(document, {"extensions", extension, "humanoid", "humanBones"});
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
  const JsonValue* animation = HumanBones(document, kVrmAnimation);
  const JsonValue* modern = animation != nullptr ? animation : HumanBones(document, "VRMC_vrm");
  const JsonValue* entries = modern != nullptr ? modern : HumanBones(document, "VRM");
  if (entries == nullptr) return std::nullopt;

  constexpr size_t kMaxWarnings = 20;
  VrmHumanoid vrm = modern != nullptr ? VrmHumanoid{"1.0", 1} : VrmHumanoid{"0.x", -1};
  if (animation != nullptr) vrm.version = "animation";
  // Otherwise every node is a bone.
  const bool has_joints = animation != nullptr || std::ranges::any_of(nodes, &ModelNode::is_joint);
  for (const JsonValue& entry : entries->items) {
    const std::string role = modern != nullptr ? entry.key : RoleOfVrm0(entry);
    const JsonValue* node = entry.Find("node");
    if (node == nullptr || node->text == "-1") continue;  // How exporters write an unused role.
    size_t index = 0;
    if (IsRoleName(role) && absl::SimpleAtoi(node->text, &index) && index < nodes.size() &&
        nodes[index].role.empty()) {
      nodes[index].role = role;
      nodes[index].is_joint = has_joints;
    } else if (vrm.warnings.size() < kMaxWarnings) {
      vrm.warnings.push_back(WarningAt(
          code::kRolesUnsure, PlaceInFile(file, entry.line, "humanoid.humanBones"),
          absl::StrCat(Quoted(role), " on node ", node->Describe(),
                       " is left out: it is no role, or that is no free node; give --role")));
    }
  }
  return vrm;
}

void LeaveOutVrmFace(JsonValue& document) {
  const JsonValue* extension = Below(document, {"extensions", kVrmAnimation});
  if (extension == nullptr) return;
  std::set<std::string> face;  // Nodes' indices.
  if (const JsonValue* gaze = Below(*extension, {"lookAt", "node"})) face.insert(gaze->text);
  for (const std::string_view group : {"preset", "custom"}) {
    const JsonValue* expressions = Below(*extension, {"expressions", group});
    if (expressions == nullptr) continue;
    for (const JsonValue& expression : expressions->items) {
      if (const JsonValue* node = expression.Find("node")) face.insert(node->text);
    }
  }
  for (JsonValue& animation : ItemsOf(document, "animations")) {
    for (JsonValue& channel : ItemsOf(animation, "channels")) {
      const JsonValue* node = Below(channel, {"target", "node"});
      if (node == nullptr || !face.contains(node->text)) continue;
      for (JsonValue& member : ItemsOf(channel, "target")) {
        if (member.key == "path") member.text = "weights";
      }
    }
  }
}

}  // namespace sinew

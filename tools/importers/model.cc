#include "tools/importers/model.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/format/quote.h"

namespace sinew {
namespace {

// It leaves out the nodes in or below a cycle, which no top node leads to.
std::vector<size_t> DepthFirst(std::span<const ModelNode> nodes) {
  std::vector<std::vector<size_t>> children(nodes.size());
  std::vector<size_t> stack;
  for (size_t i = nodes.size(); i-- > 0;) {
    const std::optional<size_t>& parent = nodes[i].parent;
    (parent ? children[*parent] : stack).push_back(i);
  }
  std::vector<size_t> order;
  while (!stack.empty()) {
    order.push_back(stack.back());
    stack.pop_back();
    stack.insert(stack.end(), children[order.back()].begin(), children[order.back()].end());
  }
  return order;
}

const ModelNode& NodeInCycle(std::span<const ModelNode> nodes, std::span<const size_t> reached) {
  std::vector<bool> seen(nodes.size());
  for (const size_t i : reached) seen[i] = true;
  auto i = static_cast<size_t>(std::find(seen.begin(), seen.end(), false) - seen.begin());
  for (; !seen[i]; i = nodes[i].parent.value_or(i)) seen[i] = true;
  return nodes[i];
}

void KeepJointsAndAncestors(std::span<const ModelNode> nodes, std::vector<size_t>& order) {
  if (std::ranges::none_of(nodes, &ModelNode::is_joint)) return;
  std::vector<bool> kept(nodes.size());
  for (const size_t i : std::views::reverse(order)) {
    const ModelNode& node = nodes[i];
    if (node.is_joint || node.is_animated) kept[i] = true;
    if (kept[i] && node.parent) kept[*node.parent] = true;
  }
  std::erase_if(order, [&](size_t i) { return !kept[i]; });
}

// One name for each node; empty unless it is among `bones`.
std::vector<std::string> UniqueNames(std::span<const ModelNode> nodes, std::vector<size_t> bones) {
  std::ranges::sort(bones, {}, [&](size_t i) { return std::pair(!nodes[i].is_joint, i); });
  std::vector<std::string> names(nodes.size());
  std::set<std::string> taken;
  // Real names first, so that no made-up name takes one.
  for (const size_t i : bones) {
    if (taken.insert(nodes[i].name).second) names[i] = nodes[i].name;
  }
  for (const size_t i : bones) {
    if (!names[i].empty()) continue;
    names[i] = absl::StrCat(nodes[i].name.empty() ? "node" : nodes[i].name, "_", i);
    while (!taken.insert(names[i]).second) names[i] += '_';
  }
  return names;
}

}  // namespace

absl::StatusOr<ImportedRig> RigFromNodes(std::span<const ModelNode> nodes, std::string_view file) {
  if (nodes.empty()) {
    return Refusal(code::kMissing, PlaceInFile(file),
                   "it has no nodes to make bones of; export it with its skeleton");
  }
  std::vector<size_t> bones = DepthFirst(nodes);
  if (bones.size() < nodes.size()) {
    const ModelNode& node = NodeInCycle(nodes, bones);
    return Refusal(
        code::kBoneCycle, PlaceInFile(file, 0, node.path),
        absl::StrFormat("node %s is its own ancestor; nodes must form a tree", Quoted(node.name)));
  }
  KeepJointsAndAncestors(nodes, bones);
  const std::vector<std::string> names = UniqueNames(nodes, bones);

  ImportedRig imported{.file = std::string(file), .bones_of_nodes = names};
  for (const size_t i : bones) {
    const ModelNode& node = nodes[i];
    v1::Bone& bone = *imported.rig.add_bones();
    bone.set_name(names[i]);
    if (node.parent) bone.set_parent(names[*node.parent]);
    if (node.rest.ByteSizeLong() != 0) *bone.mutable_rest() = node.rest;
    if (!node.role.empty()) (*imported.rig.mutable_roles())[node.role] = names[i];
    if (!node.name.empty() && names[i] != node.name) {
      imported.warnings.push_back(
          WarningAt(code::kRenamed, PlaceInFile(file, 0, node.path),
                    absl::StrFormat("another node is called %s, so this bone is %s",
                                    Quoted(node.name), Quoted(names[i]))));
    }
    if (node.sheared) {
      imported.warnings.push_back(
          WarningAt(code::kShearDropped, PlaceInFile(file, 0, node.path),
                    absl::StrFormat(
                        "the matrix of %s shears, which a bone cannot, so the bones below it have "
                        "moved; apply its scale before exporting",
                        Quoted(names[i]))));
    }
  }
  return imported;
}

}  // namespace sinew

#include "tools/importers/urdf/urdf.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sinew/engine/limits.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"
#include "tools/importers/urdf/unread_parts.h"
#include "tools/importers/urdf/urdf_mimics.h"

namespace sinew {
namespace {

// The first element that xacro would have to expand. `$(find ...)` in a mesh's name is left in
// many a finished file, but that is not read.
const XmlElement* FindXacro(const XmlElement& element) {
  const auto is_expression = [](const auto& attribute) {
    return absl::StrContains(attribute.second, "${") || absl::StrContains(attribute.second, "$(");
  };
  if (element.name.starts_with("xacro:") ||
      std::ranges::any_of(element.attributes, is_expression)) {
    return &element;
  }
  for (const XmlElement& child : element.children) {
    if (const XmlElement* found = FindXacro(child)) return found;
  }
  return nullptr;
}

class UrdfReader {
 public:
  UrdfReader(const std::string& file, const XmlElement& robot)
      : file_(file), robot_(robot), problems_(file) {}

  absl::StatusOr<ImportedRig> Read() {
    CheckRobot();
    if (problems_.failed()) return Refusal(problems_.list());
    ReadEach("link", &UrdfReader::ReadLink);
    ReadEach("joint", &UrdfReader::ReadJoint);
    if (problems_.failed()) return Refusal(problems_.list());

    absl::StatusOr<ImportedRig> imported = RigFromNodes(nodes_, file_);
    if (!imported.ok()) return imported;
    CheckOneRoot();
    TieMimics(joints_, problems_);
    if (problems_.failed()) return Refusal(problems_.list());

    v1::Rig& rig = imported->rig;
    for (const v1::Bone& bone : rig.bones()) {
      const std::optional<size_t> above = links_.at(bone.name()).joint;
      v1::Joint& joint = *rig.add_joints() = above ? joints_[*above].motion : FixedJoint();
      joint.set_bone(bone.name());
    }
    rig.mutable_forward()->set_x(1);
    rig.mutable_up()->set_z(1);
    imported->source = RigSource::kRobot;
    imported->warnings = problems_.list();
    return imported;
  }

 private:
  struct Link {
    size_t node;
    const XmlElement* element;
    std::optional<size_t> joint;  // The one above it.
  };

  void CheckRobot() {
    const auto links = std::ranges::count(robot_.children, "link", &XmlElement::name);
    if (std::cmp_greater(links, Limits().bones)) {
      Error(code::kLimitExceeded, robot_,
            absl::StrFormat("its %d links are over the limit `bones` of %d; split it", links,
                            Limits().bones));
    } else if (robot_.attributes.contains("version") &&
               !(absl::SimpleAtod(robot_.Attribute("version"), &version_) && version_ >= 1 &&
                 version_ <= 1.2)) {
      Error(code::kWrongFormat, robot_,
            absl::StrCat("its version is ", Quoted(robot_.Attribute("version")),
                         "; export it as URDF 1.0, 1.1 or 1.2"));
    } else if (links == 0) {
      Error(code::kMissing, robot_, "it has no links to make bones of; export the whole robot");
    }
  }

  void ReadEach(const char* name, void (UrdfReader::*read)(const XmlElement&)) {
    for (const XmlElement& element : robot_.children) {
      if (element.name == name && !problems_.full()) (this->*read)(element);
    }
  }

  void ReadLink(const XmlElement& element) {
    const std::string name = element.Attribute("name");
    if (name.empty()) return Error(code::kMissing, element, "it has no name; give it one");
    const auto [entry, added] = links_.emplace(name, Link{nodes_.size(), &element});
    if (!added) {
      return Error(code::kDuplicate, element,
                   absl::StrCat("the link of line ", entry->second.element->line,
                                " has that name too; rename or remove one"));
    }
    nodes_.push_back({.name = name, .path = UrdfProblems::PathOf(element), .is_joint = true});
    link_names_.push_back(name);
  }

  void ReadJoint(const XmlElement& element) {
    const Link* parent = FindLink(element, "parent");
    Link* child = FindLink(element, "child");
    if (parent == nullptr || child == nullptr) return;
    ModelNode& node = nodes_[child->node];
    if (child->joint) {
      return Error(code::kConflict, element,
                   absl::StrFormat("link %s already hangs from the joint of line %d; links must "
                                   "form a tree, so remove one of the two",
                                   Quoted(node.name), joints_[*child->joint].element->line));
    }
    if (element.Attribute("name").empty()) {
      Error(code::kMissing, element, "it has no name; give it one");
    }
    child->joint = joints_.size();
    UrdfJoint& joint = joints_.emplace_back(ReadUrdfJoint(element, version_, problems_));
    joint.motion.set_bone(node.name);
    node.parent = parent->node;
    node.rest = joint.rest;
  }

  // `role` is "parent" or "child".
  Link* FindLink(const XmlElement& joint, const char* role) {
    const XmlElement* element = joint.Find(role);
    const std::string name = element == nullptr ? "" : element->Attribute("link");
    if (const auto link = links_.find(name); link != links_.end()) return &link->second;
    if (name.empty()) {
      Error(code::kMissing, joint,
            absl::StrFormat("it has no %s; add <%s link=\"...\"/>", role, role));
    } else {
      Error(code::kUnknownBone, joint,
            absl::StrFormat("its %s %s is no link; %s", role, Quoted(name),
                            MendForUnknown(name, link_names_)));
    }
    return nullptr;
  }

  void CheckOneRoot() {
    const ModelNode* root = nullptr;
    for (const ModelNode& node : nodes_) {
      if (node.parent || problems_.full()) continue;
      if (root == nullptr) {
        root = &node;
        continue;
      }
      Error(code::kConflict, *links_.at(node.name).element,
            absl::StrFormat("neither it nor link %s hangs from a joint; a robot has one root, so "
                            "join them",
                            Quoted(root->name)));
    }
  }

  void Error(ProblemCode code, const XmlElement& element, std::string message) {
    problems_.Error(code, element, std::move(message));
  }

  const std::string& file_;
  const XmlElement& robot_;
  double version_ = 1;
  std::vector<ModelNode> nodes_;
  std::vector<std::string> link_names_;
  std::map<std::string, Link> links_;
  std::vector<UrdfJoint> joints_;
  UrdfProblems problems_;
};

}  // namespace

absl::StatusOr<ImportedRig> ImportUrdf(const File& file) {
  File read_parts = file;
  const std::string encoding = BlankUnreadParts(read_parts.bytes);
  const absl::StatusOr<XmlElement> top = ParseXmlTree(std::move(read_parts), encoding);
  if (!top.ok()) return top.status();
  if (const XmlElement* xacro = FindXacro(*top)) {
    return Refusal(code::kWrongFormat, PlaceInFile(file.name, xacro->line),
                   "it is xacro, with macros or expressions; expand it with `xacro FILE -o "
                   "robot.urdf`, and import that");
  }
  if (top->name != "robot") {
    return Refusal(
        code::kWrongFormat, PlaceInFile(file.name, top->line),
        absl::StrFormat("it is XML whose top element is %s, not the \"robot\" of a URDF; "
                        "export the model as URDF or glTF",
                        Quoted(top->name)));
  }
  return UrdfReader(file.name, *top).Read();
}

}  // namespace sinew

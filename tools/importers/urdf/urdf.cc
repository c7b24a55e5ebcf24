#include "tools/importers/urdf/urdf.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sinew/engine/chain_authoring.h"
#include "solvers/base/names.h"
#include "solvers/base/text.h"
#include "solvers/base/values.h"
#include "tools/importers/urdf/urdf_joint.h"
#include "tools/importers/urdf/xml.h"

namespace sinew {
namespace {

// The first element that xacro would have to expand. `$(find ...)` in a mesh's name is left in
// many a finished file, so expressions count only in the elements that are read.
const XmlElement* FindXacro(const XmlElement& element, bool is_read) {
  const auto is_expression = [](const auto& attribute) {
    return absl::StrContains(attribute.second, "${") || absl::StrContains(attribute.second, "$(");
  };
  if (element.name.starts_with("xacro:")) return &element;
  if (is_read && std::ranges::any_of(element.attributes, is_expression)) return &element;
  for (const XmlElement& child : element.children) {
    const bool child_is_read =
        is_read && (element.name == "joint" || child.name == "joint" || child.name == "link");
    if (const XmlElement* found = FindXacro(child, child_is_read)) return found;
  }
  return nullptr;
}

// urdfdom uses libm, whose last bit differs between machines. This drops that bit, and makes the
// cosine of a right angle 0.
float RoundedComponent(double value) {
  return static_cast<float>(std::round(value * 0x1p30) * 0x1p-30 + 0.0);
}

v1::Transform RestOf(const urdf::Pose& origin) {
  v1::Transform rest;
  const Vec3d position = Vec3d{origin.position.x, origin.position.y, origin.position.z} + Vec3d{};
  if (Length(position) != 0) Write(position, *rest.mutable_translation());
  if (const urdf::Rotation& turn = origin.rotation; turn.x != 0 || turn.y != 0 || turn.z != 0) {
    v1::Quat& rotation = *rest.mutable_rotation();
    rotation.set_x(RoundedComponent(turn.x));
    rotation.set_y(RoundedComponent(turn.y));
    rotation.set_z(RoundedComponent(turn.z));
    rotation.set_w(RoundedComponent(turn.w));
  }
  return rest;
}

class UrdfReader {
 public:
  UrdfReader(const std::string& file, const XmlElement& robot) : file_(file), robot_(robot) {}

  absl::StatusOr<ImportedRig> Read() {
    const auto links = std::ranges::count(robot_.children, "link", &XmlElement::name);
    if (std::cmp_greater(links, Limits().bones)) {
      return Refusal(code::kLimitExceeded, PlaceOf(robot_),
                     absl::StrFormat("its %d links are over the limit `bones` of %d; split it",
                                     links, Limits().bones));
    }
    ReadEach("link", &UrdfReader::ReadLink);
    if (links == 0) {
      Error(code::kMissing, robot_, "it has no links to make bones of; export the whole robot");
    }
    ReadEach("joint", &UrdfReader::ReadJoint);
    if (errors_ > 0) return Refusal(problems_);

    absl::StatusOr<ImportedRig> imported = RigFromNodes(nodes_, file_);
    if (!imported.ok()) return imported;
    CheckOneRoot();
    if (errors_ > 0) return Refusal(problems_);

    v1::Rig& rig = imported->rig;
    for (const v1::Bone& bone : rig.bones()) {
      v1::Joint& joint = *rig.add_joints();
      joint = links_.at(bone.name()).hinge;
      joint.set_bone(bone.name());
    }
    rig.mutable_forward()->set_x(1);
    rig.mutable_up()->set_z(1);
    imported->source = RigSource::kRobot;
    imported->warnings = std::move(problems_);
    return imported;
  }

 private:
  static constexpr int kMostErrors = 100;

  struct Link {
    size_t node;
    const XmlElement* element;
    const XmlElement* joint = nullptr;  // The one above it.
    v1::Joint hinge;
  };

  void ReadEach(const char* name, void (UrdfReader::*read)(const XmlElement&)) {
    for (const XmlElement& element : robot_.children) {
      if (element.name == name && errors_ < kMostErrors) (this->*read)(element);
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
    entry->second.hinge.set_hinge(v1::Joint::X);
    entry->second.hinge.mutable_limit();
    nodes_.push_back({.name = name, .path = PathOf(element), .is_joint = true});
    link_names_.push_back(name);
  }

  void ReadJoint(const XmlElement& element) {
    const Link* parent = FindLink(element, "parent");
    Link* child = FindLink(element, "child");
    if (parent == nullptr || child == nullptr) return;
    ModelNode& node = nodes_[child->node];
    if (child->joint != nullptr) {
      return Error(code::kConflict, element,
                   absl::StrFormat("link %s already hangs from the joint of line %d; links must "
                                   "form a tree, so remove one of the two",
                                   Quoted(node.name), child->joint->line));
    }
    child->joint = &element;
    node.parent = parent->node;

    const absl::StatusOr<urdf::Joint> joint = ReadUrdfJoint(robot_, element);
    if (!joint.ok()) {
      return Error(code::kMalformed, element, absl::StrCat(joint.status().message(), "; mend it"));
    }
    node.rest = RestOf(joint->parent_to_joint_origin_transform);
    if (joint->type == urdf::Joint::REVOLUTE || joint->type == urdf::Joint::CONTINUOUS) {
      child->hinge = ReadHinge(element, *joint);
    } else if (joint->type != urdf::Joint::FIXED) {
      Warn(code::kJointHeld, element,
           absl::StrFormat("solvers only turn bones, so this %s joint is held fixed at its origin",
                           element.Attribute("type")));
    }
    if (const XmlElement* mimic = element.Find("mimic")) {
      Warn(code::kMimicIgnored, element,
           absl::StrFormat("it will not follow joint %s", Quoted(mimic->Attribute("joint"))));
    }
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

  v1::Joint ReadHinge(const XmlElement& element, const urdf::Joint& joint) {
    v1::Joint hinge;
    const Vec3d axis = {joint.axis.x, joint.axis.y, joint.axis.z};
    if (Length(Normalized(axis)) == 0) {
      Error(code::kZeroLength, element,
            "its axis has no direction; give one, such as xyz=\"0 0 1\"");
    }
    SetHingeAxis(axis, hinge);
    if (joint.type == urdf::Joint::REVOLUTE) ReadLimit(element, *joint.limits, hinge);
    return hinge;
  }

  void ReadLimit(const XmlElement& element, const urdf::JointLimits& limits, v1::Joint& hinge) {
    double min = limits.lower / kRadiansPerDegree;
    double max = limits.upper / kRadiansPerDegree;
    const std::string range = absl::StrFormat("its range, %g to %g degrees,", min, max);
    if (min > max) return Error(code::kOutOfRange, element, range + " is backwards; swap its ends");
    if (min == 0 && max == 0) {
      Warn(code::kJointHeld, element,
           range + " holds it fixed; give its limit `lower` and `upper`");
    }

    if (!kDegreesRange.Holds(std::trunc(min)) || !kDegreesRange.Holds(std::trunc(max))) {
      const bool all_the_way = !(max - min < 360);
      Warn(code::kRangeChanged, element,
           absl::StrFormat("%s goes past the %g that a limit can have, so %s", range,
                           kDegreesRange.max,
                           all_the_way ? "it turns without one" : "whole turns are taken off it"));
      if (all_the_way) return;
      max = std::fmod(min, 360) + (max - min);
      min = std::fmod(min, 360);
    }
    if (std::ceil(min / 360) * 360 > max) {
      Warn(code::kRestOutsideLimit, element,
           range +
               " leaves out the rest pose, which is at 0; send a pose within it, or the joint "
               "will jump when a solver first acts");
    }
    const auto stop = [](double degrees) {
      return static_cast<float>(std::clamp(degrees, kDegreesRange.min, kDegreesRange.max) + 0.0);
    };
    hinge.mutable_limit()->set_min_degrees(stop(min));
    hinge.mutable_limit()->set_max_degrees(stop(max));
  }

  void CheckOneRoot() {
    const ModelNode* root = nullptr;
    for (const ModelNode& node : nodes_) {
      if (node.parent || errors_ >= kMostErrors) continue;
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

  static std::string PathOf(const XmlElement& element) {
    const std::string name = element.Attribute("name");
    return name.empty() ? element.name : absl::StrCat(element.name, " ", Quoted(name));
  }

  std::string PlaceOf(const XmlElement& element) const {
    return PlaceInFile(file_, element.line, PathOf(element));
  }

  void Error(ProblemCode code, const XmlElement& element, std::string message) {
    problems_.push_back(ErrorAt(code, PlaceOf(element), std::move(message)));
    ++errors_;
  }

  void Warn(ProblemCode code, const XmlElement& element, std::string message) {
    problems_.push_back(WarningAt(code, PlaceOf(element), std::move(message)));
  }

  const std::string& file_;
  const XmlElement& robot_;
  std::vector<ModelNode> nodes_;
  std::vector<std::string> link_names_;
  std::map<std::string, Link> links_;
  ProblemList problems_;
  int errors_ = 0;
};

}  // namespace

absl::StatusOr<ImportedRig> ImportUrdf(const File& file) {
  const absl::StatusOr<XmlElement> top = ParseXmlTree(file);
  if (!top.ok()) return top.status();
  if (const XmlElement* xacro = FindXacro(*top, /*is_read=*/true)) {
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

#include "tools/importers/urdf/urdf.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "sinew/engine/chain_authoring.h"
#include "solvers/base/names.h"
#include "solvers/base/values.h"
#include "solvers/format/quote.h"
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

// The last bit of libm's sine differs between machines. This drops that bit, and makes the
// cosine of a right angle 0.
float RoundedComponent(double value) {
  return static_cast<float>(std::round(value * 0x1p30) * 0x1p-30 + 0.0);
}

// Roll, pitch and yaw turn about the fixed axes X, Y and Z, in that order.
Quatd FromRollPitchYaw(const Vec3d& radians) {
  const Vec3d half = radians * 0.5;
  return Quatd{0, 0, std::sin(half.z), std::cos(half.z)} *
         Quatd{0, std::sin(half.y), 0, std::cos(half.y)} *
         Quatd{std::sin(half.x), 0, 0, std::cos(half.x)};
}

v1::Transform RestOf(const Vec3d& position, const Quatd& turn) {
  v1::Transform rest;
  // Adding 0 turns -0 into 0.
  if (Length(position) != 0) Write(position + Vec3d{}, *rest.mutable_translation());
  if (turn.x != 0 || turn.y != 0 || turn.z != 0) {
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
    if (double version = 0;
        robot_.attributes.contains("version") &&
        !(absl::SimpleAtod(robot_.Attribute("version"), &version) && version == 1)) {
      return Refusal(code::kWrongFormat, PlaceOf(robot_),
                     absl::StrCat("its version is ", Quoted(robot_.Attribute("version")),
                                  "; export it as URDF 1.0"));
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

    if (element.Attribute("name").empty()) {
      return Error(code::kMissing, element, "it has no name; give it one");
    }
    const std::optional<Vec3d> position = ReadVector(element, "origin", "xyz");
    const std::optional<Vec3d> angles = ReadVector(element, "origin", "rpy");
    if (!position || !angles) return;
    node.rest = RestOf(*position, FromRollPitchYaw(*angles));

    const std::string type(absl::StripAsciiWhitespace(element.Attribute("type")));
    if (type == "revolute" || type == "continuous") {
      child->hinge.Clear();
      ReadAxis(element, child->hinge);
      if (type == "revolute") ReadLimit(element, child->hinge);
    } else if (type == "prismatic" || type == "planar" || type == "floating") {
      Warn(code::kJointHeld, element,
           absl::StrFormat("solvers only turn bones, so this %s joint is held fixed at its origin",
                           type));
    } else if (type != "fixed") {
      Error(code::kMalformed, element,
            absl::StrCat("its type is ", Quoted(type),
                         "; use revolute, continuous, fixed, prismatic, planar or floating"));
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

  // The attribute `key` of the joint's element `tag`: zeros if it is absent, and nothing if faulty.
  std::optional<std::vector<double>> ReadNumbers(const XmlElement& joint, const char* tag,
                                                 const char* key, size_t count) {
    const XmlElement* element = joint.Find(tag);
    if (element == nullptr || !element->attributes.contains(key)) return std::vector<double>(count);
    const std::string text = element->Attribute(key);
    std::vector<double> numbers;
    bool finite = true;
    for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipWhitespace())) {
      double& number = numbers.emplace_back();
      finite = finite && absl::SimpleAtod(word, &number) && std::isfinite(number);
    }
    if (finite && numbers.size() == count) return numbers;
    Error(code::kMalformed, joint,
          absl::StrFormat("its %s has %s=%s; write %s, with a point for decimals", tag, key,
                          Quoted(text), count == 1 ? "a number" : "3 numbers between spaces"));
    return std::nullopt;
  }

  std::optional<Vec3d> ReadVector(const XmlElement& joint, const char* tag, const char* key) {
    const std::optional<std::vector<double>> xyz = ReadNumbers(joint, tag, key, 3);
    if (!xyz) return std::nullopt;
    return Vec3d{(*xyz)[0], (*xyz)[1], (*xyz)[2]};
  }

  void ReadAxis(const XmlElement& element, v1::Joint& hinge) {
    const std::optional<Vec3d> axis =
        element.Find("axis") == nullptr ? Vec3d{1, 0, 0} : ReadVector(element, "axis", "xyz");
    if (!axis) return;
    if (Length(Normalized(*axis)) == 0) {
      Error(code::kZeroLength, element,
            "its axis has no direction; give one, such as xyz=\"0 0 1\"");
    }
    SetHingeAxis(*axis, hinge);
  }

  void ReadLimit(const XmlElement& element, v1::Joint& hinge) {
    if (element.Find("limit") == nullptr) {
      return Error(code::kMalformed, element,
                   "it is revolute, but has no limit; add one, or make it continuous");
    }
    const std::optional<std::vector<double>> lower = ReadNumbers(element, "limit", "lower", 1);
    const std::optional<std::vector<double>> upper = ReadNumbers(element, "limit", "upper", 1);
    if (!lower || !upper) return;
    double min = lower->front() / kRadiansPerDegree;
    double max = upper->front() / kRadiansPerDegree;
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

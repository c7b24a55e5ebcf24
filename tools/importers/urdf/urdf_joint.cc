// urdfdom never sees the user's file. It has no line numbers, recurses without bound on deep XML,
// leaks on a cycle, and fails on faults in materials that a skeleton does not need. So it is given
// each joint alone, as a robot of two links.
#include "tools/importers/urdf/urdf_joint.h"

#include <console_bridge/console.h>
#include <urdf_parser/urdf_parser.h>

#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

// urdfdom says why it failed only in its log, which has one handler for the whole process.
class UrdfdomLog final : public console_bridge::OutputHandler {
 public:
  UrdfdomLog() { console_bridge::useOutputHandler(this); }
  ~UrdfdomLog() override {
    // Twice, because it also remembers the handler before the present one.
    console_bridge::useOutputHandler(host_);
    console_bridge::useOutputHandler(host_);
  }

  UrdfdomLog(const UrdfdomLog&) = delete;
  UrdfdomLog& operator=(const UrdfdomLog&) = delete;

  void log(const std::string& text, console_bridge::LogLevel level, const char* /*filename*/,
           int /*line*/) override {
    if (level == console_bridge::CONSOLE_BRIDGE_LOG_ERROR && cause_.empty()) cause_ = text;
  }

  // The first error: later ones only pass it up.
  std::string Cause() const { return cause_.empty() ? "it is not valid" : Printable(cause_); }

 private:
  static inline std::mutex one_at_a_time;

  const std::lock_guard<std::mutex> lock_{one_at_a_time};
  console_bridge::OutputHandler* const host_ = console_bridge::getOutputHandler();
  std::string cause_;
};

std::string AttributesAsXml(const XmlElement& element, std::initializer_list<const char*> keys) {
  std::string xml;
  for (const char* key : keys) {
    if (!element.attributes.contains(key)) continue;
    const std::string value(absl::StripAsciiWhitespace(element.Attribute(key)));
    absl::StrAppend(&xml, " ", key, "=\"",
                    absl::StrReplaceAll(value, {{"&", "&amp;"}, {"<", "&lt;"}, {"\"", "&quot;"}}),
                    "\"");
  }
  return xml;
}

std::string RobotOfOneJoint(const XmlElement& robot, const XmlElement& joint) {
  std::string xml = absl::StrCat("<robot name='r'", AttributesAsXml(robot, {"version"}),
                                 "><link name='a'/><link name='b'/><joint",
                                 AttributesAsXml(joint, {"name", "type"}),
                                 "><parent link='a'/><child link='b'/>");
  if (const XmlElement* origin = joint.Find("origin")) {
    absl::StrAppend(&xml, "<origin", AttributesAsXml(*origin, {"xyz", "rpy", "quat_xyzw"}), "/>");
  }
  if (const XmlElement* axis = joint.Find("axis")) {
    absl::StrAppend(&xml, "<axis", AttributesAsXml(*axis, {"xyz"}), "/>");
  }
  if (const XmlElement* limit = joint.Find("limit")) {
    absl::StrAppend(&xml, "<limit effort='0' velocity='0'",
                    AttributesAsXml(*limit, {"lower", "upper"}), "/>");
  }
  return xml + "</joint></robot>";
}

}  // namespace

absl::StatusOr<urdf::Joint> ReadUrdfJoint(const XmlElement& robot, const XmlElement& joint) {
  UrdfdomLog log;
  const urdf::ModelInterfaceSharedPtr model = urdf::parseURDF(RobotOfOneJoint(robot, joint));
  if (model == nullptr || model->joints_.empty()) {
    return absl::InvalidArgumentError(log.Cause());
  }
  return *model->joints_.begin()->second;
}

}  // namespace sinew

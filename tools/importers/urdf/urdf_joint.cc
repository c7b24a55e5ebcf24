#include "tools/importers/urdf/urdf_joint.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "sinew/engine/chain_authoring.h"
#include "solvers/base/values.h"
#include "solvers/core/joints.h"

namespace sinew {
namespace {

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

class JointReader {
 public:
  JointReader(const XmlElement& element, UrdfProblems& problems)
      : element_(element), problems_(problems) {}

  v1::Transform ReadOrigin(double version) {
    const std::optional<Vec3d> position = ReadVector("origin", "xyz");
    const std::optional<Quatd> turn = ReadTurn(version);
    return position && turn ? RestOf(*position, *turn) : v1::Transform();
  }

  // Nothing for a joint that is held fixed.
  std::optional<v1::Joint> ReadMotion() {
    const std::string type(absl::StripAsciiWhitespace(element_.Attribute("type")));
    v1::Joint joint;
    if (type == "revolute" || type == "continuous") {
      SetHingeAxis(ReadAxis(), joint);
      if (type == "revolute") ReadHingeLimit(joint);
    } else if (type == "prismatic") {
      Write(ReadAxis() + Vec3d{}, *joint.mutable_slide()->mutable_axis());
      ReadSlideLimit(*joint.mutable_slide());
    } else {
      if (type == "planar" || type == "floating") {
        Warn(code::kJointHeld,
             absl::StrFormat("a joint moves in one way only, so this %s one is held fixed at its "
                             "origin; write it as prismatic and revolute joints",
                             type));
      } else if (type != "fixed") {
        Error(code::kMalformed,
              absl::StrCat("its type is ", Quoted(type),
                           "; use revolute, continuous, fixed, prismatic, planar or floating"));
      }
      return std::nullopt;
    }
    ReadSpeed(joint);
    return joint;
  }

  std::optional<UrdfJoint::Mimic> ReadMimic() {
    const XmlElement* element = element_.Find("mimic");
    if (element == nullptr) return std::nullopt;
    return UrdfJoint::Mimic{element->Attribute("joint"), ReadNumber("mimic", "multiplier", 1),
                            ReadNumber("mimic", "offset", 0)};
  }

 private:
  bool Has(const char* tag, const char* key) const {
    const XmlElement* element = element_.Find(tag);
    return element != nullptr && element->attributes.contains(key);
  }

  // The attribute `key` of the joint's element `tag`: zeros if it is absent, and nothing if faulty.
  // Only a limit's numbers may be infinite.
  std::optional<std::vector<double>> ReadNumbers(const char* tag, const char* key, size_t count) {
    if (!Has(tag, key)) return std::vector<double>(count);
    const std::string text = element_.Find(tag)->Attribute(key);
    const bool may_be_infinite = std::string_view(tag) == "limit";
    std::vector<double> numbers;
    bool sound = true;
    for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipWhitespace())) {
      double& number = numbers.emplace_back();
      sound = sound && absl::SimpleAtod(word, &number) &&
              (std::isfinite(number) || (may_be_infinite && std::isinf(number)));
    }
    if (sound && numbers.size() == count) return numbers;
    Error(code::kMalformed,
          absl::StrFormat(
              "its %s has %s=%s; write %s, with a point for decimals", tag, key, Quoted(text),
              count == 1 ? "a number" : absl::StrCat(count, " numbers between spaces")));
    return std::nullopt;
  }

  double ReadNumber(const char* tag, const char* key, double otherwise) {
    const std::optional<std::vector<double>> number = ReadNumbers(tag, key, 1);
    return number && Has(tag, key) ? number->front() : otherwise;
  }

  std::optional<Vec3d> ReadVector(const char* tag, const char* key) {
    const std::optional<std::vector<double>> xyz = ReadNumbers(tag, key, 3);
    if (!xyz) return std::nullopt;
    return Vec3d{(*xyz)[0], (*xyz)[1], (*xyz)[2]};
  }

  std::optional<Quatd> ReadTurn(double version) {
    const bool has_quaternion = Has("origin", "quat_xyzw");
    if (has_quaternion && version < 1.1) {
      Warn(code::kLeftOut,
           "URDF 1.0 has no quat_xyzw, so it is ignored; give the robot version=\"1.1\"");
    } else if (has_quaternion && Has("origin", "rpy")) {
      Error(code::kConflict, "its origin has both rpy and quat_xyzw; remove one of the two");
    } else if (has_quaternion) {
      const std::optional<std::vector<double>> q = ReadNumbers("origin", "quat_xyzw", 4);
      if (!q) return std::nullopt;
      const Vec3d v = {(*q)[0], (*q)[1], (*q)[2]};
      const double length = std::sqrt(Dot(v, v) + (*q)[3] * (*q)[3]);
      if (std::isnormal(length))
        return Quatd{v.x / length, v.y / length, v.z / length, (*q)[3] / length};
      Error(code::kZeroLength, "its quat_xyzw is no rotation; give one of length 1");
    }
    const std::optional<Vec3d> angles = ReadVector("origin", "rpy");
    return angles ? std::optional(FromRollPitchYaw(*angles)) : std::nullopt;
  }

  Vec3d ReadAxis() {
    const std::optional<Vec3d> axis = Has("axis", "xyz") ? ReadVector("axis", "xyz") : std::nullopt;
    if (axis && Length(Normalized(*axis)) == 0) {
      Error(code::kZeroLength, "its axis has no direction; give one, such as xyz=\"0 0 1\"");
    }
    return axis.value_or(Vec3d{1, 0, 0});
  }

  // The stops, in `units` of which a radian or a metre has so `many`. Nothing if there are none, or
  // after an error.
  std::optional<Range> ReadStops(double many, const char* units) {
    if (element_.Find("limit") == nullptr) {
      Warn(code::kMissing,
           "it has no limit, so it moves without one; add one, or make a joint that turns "
           "continuous");
      return std::nullopt;
    }
    const std::optional<std::vector<double>> lower = ReadNumbers("limit", "lower", 1);
    const std::optional<std::vector<double>> upper = ReadNumbers("limit", "upper", 1);
    if (!lower || !upper) return std::nullopt;
    const Range stops = {lower->front() * many, upper->front() * many};
    range_ = absl::StrFormat("its range, %g to %g %s,", stops.min, stops.max, units);
    if (stops.min > stops.max) {
      Error(code::kOutOfRange, range_ + " is backwards; swap its ends");
      return std::nullopt;
    }
    if (stops.min == 0 && stops.max == 0 && !Follows()) {
      Warn(code::kJointHeld, range_ + " holds it fixed; give its limit `lower` and `upper`");
    }
    return stops;
  }

  void ReadHingeLimit(v1::Joint& hinge) {
    const std::optional<Range> stops = ReadStops(1 / kRadiansPerDegree, "degrees");
    if (!stops) return;
    double min = stops->min;
    double max = stops->max;
    if (!kHingeDegreesRange.Holds(std::trunc(min)) || !kHingeDegreesRange.Holds(std::trunc(max))) {
      const bool all_the_way = !(max - min < 360);
      Warn(code::kRangeChanged,
           absl::StrFormat("%s goes past the %g that a limit can have, so %s", range_,
                           kHingeDegreesRange.max,
                           all_the_way ? "it turns without one" : "whole turns are taken off it"));
      if (all_the_way) return;
      max = std::fmod(min, 360) + (max - min);
      min = std::fmod(min, 360);
    }
    if (std::ceil(min / 360) * 360 > max) WarnOfRest();
    const auto stop = [](double degrees) {
      return static_cast<float>(
          std::clamp(degrees, kHingeDegreesRange.min, kHingeDegreesRange.max) + 0.0);
    };
    hinge.mutable_limit()->set_min_degrees(stop(min));
    hinge.mutable_limit()->set_max_degrees(stop(max));
  }

  void ReadSlideLimit(v1::Joint::Slide& slide) {
    const std::optional<Range> stops = ReadStops(1, "m");
    if (!stops) return;
    if (stops->min > kPositionRange.max || stops->max < kPositionRange.min) {
      return Error(code::kOutOfRange, range_ + " lies too far from its origin; move the origin");
    }
    if (!stops->Holds(0.0)) WarnOfRest();
    if (stops->min > kPositionRange.min) slide.set_min(static_cast<float>(stops->min + 0.0));
    if (stops->max < kPositionRange.max) slide.set_max(static_cast<float>(stops->max + 0.0));
  }

  // Exporters write a velocity of 0 where none was given.
  void ReadSpeed(v1::Joint& joint) {
    if (!Has("limit", "velocity")) return;
    const std::string text = element_.Find("limit")->Attribute("velocity");
    double speed = 0;
    if (!absl::SimpleAtod(text, &speed) || std::isnan(speed)) {
      return Warn(
          code::kMalformed,
          absl::StrFormat("its limit has velocity=%s, so it has no top speed; write a number",
                          Quoted(text)));
    }
    if (speed > 1e-9 && speed < 1e9) {
      joint.set_max_speed(
          static_cast<float>(joint.has_slide() ? speed : speed / kRadiansPerDegree));
    }
  }

  bool Follows() const { return element_.Find("mimic") != nullptr; }

  void WarnOfRest() {
    if (Follows()) return;
    Warn(code::kRestOutsideLimit, range_ +
                                      " leaves out the rest pose, which is at 0; a chain starts "
                                      "from the nearer stop, unless you send a pose within it");
  }

  void Error(ProblemCode code, std::string message) {
    problems_.Error(code, element_, std::move(message));
  }

  void Warn(ProblemCode code, std::string message) {
    problems_.Warn(code, element_, std::move(message));
  }

  const XmlElement& element_;
  UrdfProblems& problems_;
  std::string range_;  // The stops, as a problem names them.
};

}  // namespace

v1::Joint FixedJoint() {
  v1::Joint joint;
  joint.set_hinge(v1::Joint::X);
  joint.mutable_limit();
  return joint;
}

UrdfJoint ReadUrdfJoint(const XmlElement& element, double version, UrdfProblems& problems) {
  JointReader reader(element, problems);
  UrdfJoint joint = {&element, reader.ReadOrigin(version), FixedJoint()};
  if (std::optional<v1::Joint> motion = reader.ReadMotion()) {
    joint.motion = *std::move(motion);
    joint.mimic = reader.ReadMimic();
  }
  return joint;
}

}  // namespace sinew

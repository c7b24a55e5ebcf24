// Writes small FBX files, in both forms.
#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace sinew::test {

class FbxFile {
 public:
  using Value = std::variant<int32_t, int64_t, double, std::string, std::vector<int32_t>,
                             std::vector<int64_t>, std::vector<float>, std::vector<double>>;
  struct Record {
    std::string name;
    std::vector<Value> values;
    std::vector<Record> children;
  };

  static constexpr int64_t kTicksASecond = 46186158000;

  static Record Vector(const std::string& name, const Eigen::Vector3d& v) {
    return {"P", {name, "Vector3D", "Vector", "", v.x(), v.y(), v.z()}};
  }
  static Record Integer(const std::string& name, int32_t value) {
    return {"P", {name, "int", "Integer", "", value}};
  }

  // These return the object's id. The scene's is 0.
  int64_t Model(const std::string& name, const std::string& type, int64_t parent,
                std::vector<Record> properties = {}) {
    return Object("Model", "Model::" + name, type, parent,
                  {{"Version", {232}}, {"Properties70", {}, std::move(properties)}});
  }
  // The id is that of its layer.
  int64_t Take(const std::string& name, int start_seconds, int stop_seconds) {
    const Record times = {
        "Properties70",
        {},
        {{"P", {"LocalStart", "KTime", "Time", "", start_seconds * kTicksASecond}},
         {"P", {"LocalStop", "KTime", "Time", "", stop_seconds * kTicksASecond}}}};
    const int64_t stack = Object("AnimationStack", "AnimStack::" + name, "", -1, {times});
    return Object("AnimationLayer", "AnimLayer::Base", "", stack, {{"Version", {100}}});
  }
  // Linear keys, by their seconds, on the components `axes` of a property.
  void Animate(int64_t layer, int64_t model, const std::string& property,
               const std::map<int, Eigen::Vector3d>& keys, const std::string& axes = "XYZ") {
    const int64_t node =
        Object("AnimationCurveNode", "AnimCurveNode::", "", layer, {{"Version", {1}}});
    connections_.push_back({"C", {"OP", node, model, property}});
    for (const char axis : axes) {
      std::vector<int64_t> times;
      std::vector<float> values;
      for (const auto& [seconds, value] : keys) {
        times.push_back(seconds * kTicksASecond);
        values.push_back(static_cast<float>(value[axis - 'X']));
      }
      const int64_t curve = Object("AnimationCurve", "AnimCurve::", "", -1,
                                   {{"KeyTime", {times}}, {"KeyValueFloat", {values}}});
      connections_.push_back({"C", {"OP", curve, node, std::string("d|") + axis}});
    }
  }
  // One triangle, which is bound to the last of `joints`. Each has its frame at that time.
  void Skin(int64_t model, const std::map<int64_t, Eigen::Affine3d>& joints) {
    const int64_t mesh = Object("Geometry", "Geometry::", "Mesh", model,
                                {{"Vertices", {std::vector<double>{0, 0, 0, 10, 0, 0, 0, 10, 0}}},
                                 {"PolygonVertexIndex", {std::vector<int32_t>{0, 1, -3}}}});
    const int64_t skin = Object("Deformer", "Deformer::", "Skin", mesh, {{"Version", {101}}});
    const auto numbers = [](const Eigen::Affine3d& m) {
      return std::vector(m.data(), m.data() + 16);
    };
    for (const auto& [joint, frame] : joints) {
      std::vector<Record> parts = {{"Transform", {numbers(frame.inverse())}},
                                   {"TransformLink", {numbers(frame)}}};
      if (joint == joints.rbegin()->first) {
        parts.push_back({"Indexes", {std::vector<int32_t>{0, 1, 2}}});
        parts.push_back({"Weights", {std::vector<double>{1, 1, 1}}});
      }
      Connect(joint, Object("Deformer", "SubDeformer::", "Cluster", skin, parts));
    }
  }
  void Connect(int64_t child, int64_t parent) {
    connections_.push_back({"C", {"OO", child, parent}});
  }

  std::string Ascii() const {
    std::string text = "; FBX project file\n";
    for (const Record& section : Sections()) WriteAscii(section, text);
    return text;
  }

  std::string Binary() const {
    std::string bytes = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + Raw(version);
    for (const Record& section : Sections()) WriteBinary(section, bytes);
    return bytes + std::string(3 * Word() + 1, '\0');
  }

  int32_t version = 7400;
  std::vector<Record> settings = {Integer("TimeMode", 6)};

 private:
  int64_t Object(const std::string& type, const std::string& name, const std::string& subtype,
                 int64_t parent, std::vector<Record> children) {
    const auto id = static_cast<int64_t>(1000 + objects_.size());
    objects_.push_back({type, {id, name, subtype}, std::move(children)});
    if (parent >= 0) Connect(id, parent);
    return id;
  }

  std::vector<Record> Sections() const {
    return {{"FBXHeaderExtension", {}, {{"FBXVersion", {version}}}},
            {"GlobalSettings", {}, {{"Properties70", {}, settings}}},
            {"Objects", {}, objects_},
            {"Connections", {}, connections_}};
  }

  static std::string Text(const std::string& value) { return '"' + value + '"'; }
  static std::string Text(double value) { return absl::StrFormat("%.17g", value); }
  template <typename Number>
  static std::string Text(const std::vector<Number>& values) {
    const auto add = [](std::string* out, Number x) { *out += Text(static_cast<double>(x)); };
    return absl::StrCat("*", values.size(), " {\na: ", absl::StrJoin(values, ",", add), "\n}");
  }

  static void WriteAscii(const Record& record, std::string& text) {
    const auto add = [](std::string* out, const Value& value) {
      *out += std::visit([](const auto& x) { return Text(x); }, value);
    };
    absl::StrAppend(&text, record.name, ": ", absl::StrJoin(record.values, ", ", add));
    if (!record.children.empty() || record.values.empty()) {
      text += " {\n";
      for (const Record& child : record.children) WriteAscii(child, text);
      text += "}";
    }
    text += "\n";
  }

  template <typename Number>
  static std::string Raw(Number value, size_t size = sizeof(Number)) {
    return {reinterpret_cast<const char*>(&value), size};
  }
  static std::string Raw(std::string text) {
    if (const size_t mark = text.find("::"); mark != std::string::npos) {
      text = text.substr(mark + 2) + std::string("\0\1", 2) + text.substr(0, mark);
    }
    return Raw(text.size(), 4) + text;
  }
  template <typename Number>
  static std::string Raw(const std::vector<Number>& values) {
    std::string bytes = Raw(values.size(), 4) + Raw(0) + Raw(values.size() * sizeof(Number), 4);
    for (const Number x : values) bytes += Raw(x);
    return bytes;
  }

  size_t Word() const { return version >= 7500 ? 8 : 4; }

  void WriteBinary(const Record& record, std::string& bytes) const {
    std::string values;
    for (const Value& value : record.values) {
      values += "ILDSilfd"[value.index()] + std::visit([](const auto& x) { return Raw(x); }, value);
    }
    const size_t start = bytes.size();
    bytes += std::string(Word(), '\0') + Raw(record.values.size(), Word()) +
             Raw(values.size(), Word()) + static_cast<char>(record.name.size()) + record.name +
             values;
    for (const Record& child : record.children) WriteBinary(child, bytes);
    if (!record.children.empty() || record.values.empty()) bytes.append(3 * Word() + 1, '\0');
    bytes.replace(start, Word(), Raw(bytes.size(), Word()));
  }

  std::vector<Record> objects_;
  std::vector<Record> connections_;
};

}  // namespace sinew::test

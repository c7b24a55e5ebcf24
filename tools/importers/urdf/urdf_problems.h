// The problems of one URDF file, each placed at an element.
#pragma once

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tools/importers/refusal.h"
#include "tools/importers/urdf/xml.h"

namespace sinew {

class UrdfProblems {
 public:
  explicit UrdfProblems(std::string file) : file_(std::move(file)) {}

  static std::string PathOf(const XmlElement& element) {
    const std::string name = element.Attribute("name");
    return name.empty() ? element.name : absl::StrCat(element.name, " ", Quoted(name));
  }

  void Error(ProblemCode code, const XmlElement& element, std::string message) {
    list_.push_back(ErrorAt(code, PlaceOf(element), std::move(message)));
    ++errors_;
  }

  void Warn(ProblemCode code, const XmlElement& element, std::string message) {
    list_.push_back(WarningAt(code, PlaceOf(element), std::move(message)));
  }

  bool failed() const { return errors_ > 0; }
  // There are so many errors that reading on would not help.
  bool full() const { return errors_ >= 100; }
  const ProblemList& list() const { return list_; }

 private:
  std::string PlaceOf(const XmlElement& element) const {
    return PlaceInFile(file_, element.line, PathOf(element));
  }

  std::string file_;
  ProblemList list_;
  int errors_ = 0;
};

}  // namespace sinew
